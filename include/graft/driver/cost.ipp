#pragma once

#include <graft/cost/onnxruntime.hpp>
#include <graft/driver/cost.hpp>
#include <graft/driver/detail/fused_report.hpp>
#include <graft/driver/detail/memory_plot.hpp>
#include <graft/driver/detail/output.hpp>
#include <graft/expr/parse.hpp>
#include <graft/formats/file.hpp>
#include <graft/infer/explain.hpp>
#include <graft/ir/splice.hpp>

namespace graft::driver {

namespace detail {

inline result<cost_report> cost_with(const toolchain& tools, const model& source, expr weight_bytes,
                                     inference_options sizes, const cost_request& asked) {
  sizes.keep_subgraphs = true;
  const result<analysed_model> subject = analyse(source, *tools.rules, sizes);
  if (!subject) return subject.error();
  cost_report out{*subject, estimate_cost(subject->known()), {}, {}, subject->known().warnings()};
  out.cost.weight_bytes = weight_bytes;
  if (asked.in_onnxruntime) out.copied_bytes = bytes_copied_by_onnxruntime(subject->known(), out.cost);
  return out;
}

/// The weights, the inputs and the peak together, or what the runtime needs.
[[nodiscard]] inline std::optional<std::int64_t> total_bytes(const cost_report& report, const bindings& sizes) {
  const cost_estimate& cost = report.cost;
  if (report.copied_bytes) return bytes_in_onnxruntime(cost, *report.copied_bytes, sizes);
  const std::optional<std::int64_t> running = cost.memory.at_most(sizes),
                                    held = at_most(cost.weight_bytes + cost.input_bytes, sizes);
  return running && held && cost.knows_memory() ? checked_add(*running, *held) : std::nullopt;
}

[[nodiscard]] inline std::string node_text(const cost_report& report, node_id id) {
  const graph& source = report.subject.model().main;
  return describe(source, source.nodes[to_index(id)]);
}

/// Why the memory is not known; empty if it is.
[[nodiscard]] inline std::string memory_gap(const cost_report& report) {
  const cost_estimate& cost = report.cost;
  if (cost.knows_memory()) return {};
  if (cost.unknown_sizes.empty())
    return cost.unknown_scratch.empty()
               ? "its formula is too large"
               : "graft cannot count the memory inside " + node_text(report, cost.unknown_scratch[0]);
  const value_id first = cost.unknown_sizes[0];
  return is_exact(report.subject[first]) ? concat({quote(report.subject.name(first)), " is ", report.subject[first],
                                                   ", which has no size in bytes"})
                                         : explain(report.subject.known(), first);
}

/// The most that the guards let a size be.
[[nodiscard]] inline std::int64_t guarded_bound(const analysis& known, expr symbol) {
  const arena::scope supposed(known.space().symbols);
  for (const guard& needed : known.guards()) (void)assume(needed.holds);
  return bounds(symbol).hi;
}

/// One size, and the others that the guards then leave no choice in, such as the length of a mask.
[[nodiscard]] inline bindings with_tied_sizes(const cost_report& open, expr symbol, std::int64_t size) {
  const analysis& known = open.subject.known();
  bindings out{{std::string(symbol_name(symbol)), size}};
  const arena::scope supposed(known.space().symbols);
  if (!assume(equal(symbol, size))) return out;
  for (const guard& needed : known.guards()) (void)assume(needed.holds);
  for (const expr other : known.input_sizes())
    if (const std::optional<std::int64_t> tied = simplified(other).constant()) out.emplace(symbol_name(other), *tied);
  // An assumed equality may have taken a size out of every formula, but a request still has to agree with it.
  for (const assumption& stated : known.bound_inputs().conditions)
    for (const expr other : symbols_of(stated.holds.form()))
      if (const std::optional<std::int64_t> tied = simplified(other).constant()) out.emplace(symbol_name(other), *tied);
  return out;
}

/// Those that the memory depends on, other than the ones that are given.
[[nodiscard]] inline std::set<std::string_view> open_sizes(const cost_report& report, const bindings& given) {
  std::set<std::string_view> out;
  for (const expr amount : report.cost.memory.cases())
    for (const expr size : symbols_of(amount + report.cost.input_bytes))
      if (!given.contains(symbol_name(size)) && (origin_of(size) == symbol_origin::input || !data_bound(size).known()))
        out.insert(symbol_name(size));
  return out;
}

/// Memory grows with a size, so a bisection finds the largest that fits. From there it goes down to one that passes the
/// guards.
inline result<bindings> largest_size(const cost_report& open, const std::string& name, std::int64_t budget,
                                     function_ref<result<cost_report>(const bindings&)> cost_at_sizes) {
  constexpr std::int64_t farthest = 1 << 16, unbounded = std::int64_t{1} << 48;
  const analysis& known = open.subject.known();
  const expr symbol = known.space().symbols.find_symbol(name);
  const auto refuse = [](text_parts why) { return failure(error_kind::request, why); };
  if (!symbol.known() || origin_of(symbol) != symbol_origin::input)
    return refuse({"no input has an open size ", quote(name)});
  if (!open.cost.knows_memory()) return failure({"the memory is not known: ", memory_gap(open)});
  // The bound on a size that the data decides is a number only once the input sizes are.
  const auto bytes = [&](std::int64_t size) -> std::optional<std::int64_t> {
    const bindings sizes = with_tied_sizes(open, symbol, size);
    if (const std::optional<std::int64_t> plain = total_bytes(open, sizes)) return plain;
    const result<cost_report> fixed = cost_at_sizes(sizes);
    return fixed ? total_bytes(*fixed, {}) : std::nullopt;
  };
  std::int64_t least = std::max<std::int64_t>(bounds(symbol).lo, 1),
               most = std::min(guarded_bound(known, symbol), unbounded);
  if (!bytes(least))
    return refuse({"the memory also depends on ", join(open_sizes(open, with_tied_sizes(open, symbol, least))),
                   "; bound each with --assume, or give that of an input a size with --bind"});
  if (*bytes(least) > budget) return refuse({"even ", name, " = ", least, " needs ", human_bytes(*bytes(least))});
  while (least < most) {
    const std::int64_t middle = most - (most - least) / 2;
    if (bytes(middle).value_or(int64_max) <= budget)
      least = middle;
    else
      most = middle - 1;
  }
  const auto passes = [&](std::int64_t size) { return known.check(with_tied_sizes(open, symbol, size)); };
  for (std::int64_t size = least; size > std::max<std::int64_t>(least - farthest, 0); --size)
    if (passes(size) && bytes(size).value_or(int64_max) <= budget) return with_tied_sizes(open, symbol, size);
  return refuse({"no ", name, " near ", least, " passes the guards: ", passes(least).error().message});
}

inline result<> write_plot(const cost_report& report, const destination& output) {
  if (!report.cost.knows_memory()) return failure({"the memory is not known: ", memory_gap(report)});
  std::vector<std::int64_t> bytes;
  for (const node_cost& one : report.cost.nodes) {
    if (!at_most(one.alive))
      return failure(error_kind::request, {"a plot needs every size, but the memory is ", one.alive, "; bind them"});
    bytes.push_back(*at_most(one.alive));
  }
  return output.save_text(memory_plot(report.subject.model().main, report.cost.nodes, bytes));
}

/// The nodes with the largest figure, the largest first. Of open sizes, each counts as large.
[[nodiscard]] inline std::vector<const node_cost*> largest_nodes(const cost_estimate& cost, expr node_cost::* figure) {
  constexpr std::size_t listed = 5;
  std::vector<std::pair<std::int64_t, const node_cost*>> ranked;
  for (const node_cost& one : cost.nodes)
    if ((one.*figure).known() && !identical(one.*figure, 0)) ranked.emplace_back(at_large_sizes(one.*figure), &one);
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<const node_cost*> out;
  for (std::size_t k = 0; k < std::min(ranked.size(), listed); ++k) out.push_back(ranked[k].second);
  return out;
}

}  // namespace detail

GRAFT_INLINE result<cost_report> cost(const toolchain& tools, const cost_request& asked) {
  if (asked.largest.empty() == asked.max_memory.has_value())
    return failure(error_kind::request, {"a size to maximize and a memory budget go together"});
  if (!asked.output.empty() && lower_case(asked.output.extension().string()) != ".svg")
    return failure(error_kind::request, {"expected an .svg file for the plot, found ", quote(asked.output.string())});
  result<model> source = asked.source.load();
  if (!source) return source.error();
  // Each call of a function has sizes of its own, but all calls share its weights.
  const expr weight_bytes = weight_bytes_of(*source);
  if (!source->functions.empty())
    if (model inlined = *source; inline_functions(inlined)) *source = std::move(inlined);
  result<cost_report> report = detail::cost_with(tools, *source, weight_bytes, asked.sizes, asked);
  if (report && asked.max_memory) {
    const std::string name = to_identifier(asked.largest);
    const auto cost_at_sizes = [&](const bindings& chosen) {
      inference_options sizes = asked.sizes;
      sizes.sizes.insert(chosen.begin(), chosen.end());
      return detail::cost_with(tools, *source, weight_bytes, sizes, asked);
    };
    const result<bindings> sizes = detail::largest_size(*report, name, *asked.max_memory, cost_at_sizes);
    if (!sizes) return sizes.error();
    report = cost_at_sizes(*sizes);
    if (report) report->largest = {*sizes->find(name)};
  }
  if (report && asked.fused) report->fused = detail::fused_cost_of(report->subject.known());
  if (!report || asked.output.empty()) return report;
  report->output = asked.output;
  if (const result<> written = detail::write_plot(*report, {tools, asked, *source}); !written) return written.error();
  return report;
}

namespace detail {
/// A number in its units, or else a formula.
[[nodiscard]] inline std::string shown(abbreviator& brief, expr amount, std::string (*in_units)(std::int64_t),
                                       const char* unit) {
  if (!amount.known()) return "unknown";
  if (const std::optional<std::int64_t> number = at_most(amount))
    return (amount.is_constant() ? "" : "at most ") + in_units(*number);
  return brief(amount) + unit;
}

[[nodiscard]] inline text_rows totals_of(const cost_report& report, abbreviator& brief) {
  const cost_estimate& cost = report.cost;
  const auto bytes = [&](expr amount) { return shown(brief, amount, human_bytes, " bytes"); };
  const auto partly = [](const std::string& known, expr part, const std::string& gap) {
    return gap.empty()
               ? known
               : concat({"unknown", !identical(part, 0) && part.known() ? ", and at least " + known : "", ": ", gap});
  };
  const std::string work_gap =
      cost.unknown_work.empty()
          ? ""
          : concat({"graft cannot count ", detail::node_text(report, cost.unknown_work[0]),
                    cost.unknown_work.size() > 1 ? concat({" and ", cost.unknown_work.size() - 1, " more"}) : ""});
  const expr highest = cost.memory.at_large_sizes();
  const bool has_cases = cost.memory.cases().size() > 1 && !cost.memory.at_most();
  detail::text_rows totals{
      {"multiply-adds", partly(shown(brief, cost.multiply_adds, human_count, ""), cost.multiply_adds, work_gap)},
      {"weights", bytes(cost.weight_bytes)},
      {"inputs", bytes(cost.input_bytes)},
      {"outputs", bytes(cost.output_bytes)},
      {"peak memory", partly(bytes(has_cases ? highest : cost.memory.formula()) + (has_cases ? ", at large sizes" : ""),
                             highest, detail::memory_gap(report))}};
  if (const std::optional<std::int64_t> all = detail::total_bytes(report, {}))
    totals.push_back({report.copied_bytes ? "in onnxruntime" : "with weights and inputs", human_bytes(*all)});
  else if (report.copied_bytes)
    totals.push_back({"in onnxruntime", "unknown: it needs the memory, and every size"});
  return totals;
}
}  // namespace detail

GRAFT_INLINE std::string to_text(const cost_report& report) {
  abbreviator brief;
  std::string out =
      report.copied_bytes ? "" : "this leaves out a runtime's freed blocks and its copies of weights; see --runtime\n";
  for (const auto& [name, size] : report.largest) out += concat({"the largest ", name, " that fits is ", size, "\n"});
  out += "total\n" + detail::columns(detail::totals_of(report, brief));
  const auto list = [&](const char* title, expr node_cost::* figure, auto in_units, const char* unit) {
    detail::text_rows rows;
    for (const node_cost* one : detail::largest_nodes(report.cost, figure))
      rows.push_back({detail::shown(brief, one->*figure, in_units, unit), detail::node_text(report, one->id)});
    if (!rows.empty()) out += title + detail::columns(rows);
  };
  list("most multiply-adds\n", &node_cost::multiply_adds, human_count, "");
  if (report.cost.knows_memory()) list("most memory alive\n", &node_cost::alive, human_bytes, " bytes");
  if (report.fused) out += detail::fused_text(*report.fused, report.subject.model().main, brief);
  return out + detail::where(brief) + (report.output.empty() ? "" : detail::wrote(report.output) + "\n");
}

GRAFT_INLINE std::string to_json(const cost_report& report) {
  const cost_estimate& cost = report.cost;
  const graph& source = report.subject.model().main;
  const auto name = [&](node_id id) { return node_name(source, source.nodes[to_index(id)]); };
  json nodes = json::array(), unknown_work = json::array(), unknown_scratch = json::array(),
       unknown_sizes = json::array();
  for (const node_cost& one : cost.nodes)
    nodes.push_back({{"name", name(one.id)},
                     {"type", source.nodes[to_index(one.id)].type},
                     {"multiply_adds", detail::formula_to_json(one.multiply_adds)},
                     {"alive_bytes", detail::formula_to_json(cost.knows_memory() ? one.alive : expr())}});
  for (const node_id id : cost.unknown_work) unknown_work.push_back(name(id));
  for (const node_id id : cost.unknown_scratch) unknown_scratch.push_back(name(id));
  for (const value_id id : cost.unknown_sizes) unknown_sizes.push_back(report.subject.name(id));
  const json highest =
      cost.memory.cases().size() == 1 ? detail::formula_to_json(cost.memory.cases()[0]) : json(to_python(cost.memory));
  const std::optional<std::int64_t> in_runtime = report.copied_bytes ? detail::total_bytes(report, {}) : std::nullopt;
  return detail::one_line(
      {{"multiply_adds", detail::formula_to_json(cost.unknown_work.empty() ? cost.multiply_adds : expr())},
       {"weight_bytes", detail::formula_to_json(cost.weight_bytes)},
       {"input_bytes", detail::formula_to_json(cost.input_bytes)},
       {"output_bytes", detail::formula_to_json(cost.output_bytes)},
       {"peak_bytes", cost.knows_memory() ? highest : json()},
       {"runtime_bytes", in_runtime ? json(*in_runtime) : json()},
       {"largest", report.largest},
       {"unknown_work", unknown_work},
       {"unknown_scratch", unknown_scratch},
       {"unknown_sizes", unknown_sizes},
       {"nodes", nodes},
       {"fused", report.fused ? detail::fused_json(*report.fused, source) : json()},
       {"warnings", report.warnings}});
}

}  // namespace graft::driver
