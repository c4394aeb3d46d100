// One attempt at the analysis of a model: it binds the inputs, walks the graphs, and tidies up the guards.
//
// A reader wants formulas that take input sizes to be positive, because they are much shorter. But a cache is empty in
// the first step of a decoder, and only a rule can tell that an input is one. The facts so far may then rest on a false
// bound. So the attempt ends with a `restart`, and `infer` makes another in which that size may be 0.
#pragma once

#include <graft/infer/detail/inputs.hpp>
#include <graft/infer/detail/walk.hpp>
#include <variant>

namespace graft::detail {

struct restart {
  std::vector<std::string> caches;  // the input sizes that have turned out to be those of a cache
};

/// When an attempt gives up after it has found a cache. Going on finds all the others that it can.
enum class restart_timing : std::uint8_t { at_once, at_the_end };

class inference_pass {
 public:
  inference_pass(const model& source, const inference_table& rules, const inference_options& options,
                 const name_set& may_be_zero)
      : source_(source), options_(options), may_be_zero_(may_be_zero) {
    out_.source_ = &source;
    out_.operators_.emplace(source);
    out_.rules_ = rules;
    space().limits = options.limits;
    space().set_purpose(options.mode.purpose);
    if (options.mode.presumes_exact_floats) space().symbols.presumed.allows_rounding = true;
    if (options.mode.bounds_data_sizes) space().symbols.presumed.must_be_computable = false;
    space().symbols.presumed.allows_wrapping = options.mode.presumes_no_wrap;
  }

  [[nodiscard]] std::variant<result<analysis>, restart> run(restart_timing timing) && {
    if (options_.mode.faults != nullptr) options_.mode.faults->clear();
    if (const result<> bound = bind_inputs(); !bound) return bound.error();
    const result<> walked = walk(timing);
    // A fault may come from the false bound too, so a restart goes before it.
    if (has_found_cache()) {
      restart again;
      for (const expr symbol : space().may_be_zero) again.caches.emplace_back(symbol_name(symbol));
      return again;
    }
    if (!walked) return walked.error();
    const bool needs_every_size = options_.mode.purpose != analysis_purpose::rewrite && !options_.mode.most_nodes;
    for (const std::string& text : out_.inputs_.later)
      if (const result<> taken = assume_of_data(text); !taken && needs_every_size) return taken.error();
    tidy_up();
    return std::move(out_);
  }

 private:
  [[nodiscard]] workspace& space() const { return out_.space(); }
  [[nodiscard]] bool is_report() const { return options_.mode.purpose == analysis_purpose::report; }
  [[nodiscard]] bool has_found_cache() const { return is_report() && !space().may_be_zero.empty(); }

  result<> bind_inputs() {
    out_.facts_.resize(source_.main.values.size());
    result<bound_inputs> bound = input_binder(source_, options_, may_be_zero_, space()).bind(out_.facts_);
    if (!bound) return bound.error();
    out_.inputs_ = std::move(*bound);
    if (const std::int64_t opset = opset_of(source_.opsets, "").value_or(0); opset > newest_onnx_opset)
      space().warnings.push_back(
          concat({"opset ", opset, " is newer than ", newest_onnx_opset, ", whose rules are used"}));
    return {};
  }

  result<> walk(restart_timing timing) {
    // The guards are assumed only for the walk, so that `tidy_up` can ask which of them the others imply.
    const arena::scope guards_assumed(space().symbols);
    ledger books(space(), out_.coverage_, out_.losses_);
    graph_walk walker(out_, options_, books);
    frame main{&source_.main, out_.facts_, nullptr, source_.opsets};
    result<> verdict = walker.open(main);
    std::vector<std::string> later = out_.inputs_.later;
    if (verdict)
      verdict = walker.visit_until(options_.mode.most_nodes.value_or(main.plan->size()), [&] {
        std::erase_if(later, [&](const std::string& text) { return static_cast<bool>(assume_of_data(text)); });
        return timing == restart_timing::at_once && has_found_cache();
      });
    if (walker.stop().is_raised()) return walker.stop().reason();
    if (!verdict || has_found_cache()) return verdict;
    books.close(main);
    out_.order_ = std::move(*main.plan).order();
    found_ = std::move(walker.findings());
    return {};
  }

  /// Only a report relies on it, since other analyses may number those sizes in another way.
  result<> assume_of_data(const std::string& text) const {
    const result<condition> stated = parse_condition(text, [&](std::string_view name) {
      const auto bound = options_.sizes.find(name);
      return bound != options_.sizes.end() ? expr(bound->second) : space().symbols.find_symbol(name);
    });
    if (!stated) return failure(error_kind::request, {"in the assumption ", quote(text), ": ", stated.error().message});
    if (is_report() && !assume(*stated))
      return failure(error_kind::request, {"the assumption ", quote(text), " cannot hold"});
    return {};
  }

  void tidy_up() {
    settle_guards(space().guards);
    for (const auto& [name, most] : space().symbols.data_bounds)
      (void)assume(space().symbols.find_symbol(name) <= most);
    settle_presumptions(found_.presumptions, options_.mode.purpose);
    std::erase_if(found_.subgraphs,
                  [&](const auto& kept) { return found_.runs.excludes(*kept.first, space().symbols); });
    out_.presumptions_ = std::move(found_.presumptions);
    out_.subgraphs_ = std::move(found_.subgraphs);
    out_.has_seen_every_call_ = found_.has_seen_every_call;
    if (options_.inputs.empty() && options_.sizes.empty())
      warn_of_stale_shapes(source_.main, out_.facts_, space().warnings);
    name_set seen;
    std::erase_if(space().warnings, [&](const std::string& warning) { return !seen.insert(warning).second; });
  }

  const model& source_;
  const inference_options& options_;
  const name_set& may_be_zero_;
  analysis out_;
  walk_findings found_;
};

}  // namespace graft::detail
