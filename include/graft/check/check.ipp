#pragma once

#include <graft/check/check.hpp>
#include <graft/check/detail/form_check.hpp>
#include <graft/check/detail/stored_check.hpp>
#include <graft/check/nearest.hpp>
#include <graft/check/node_check.hpp>
#include <graft/expr/parse.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/node_call.hpp>

namespace graft {

namespace detail {

/// Each node against its operator's contract, and each stored type against its fact.
class model_check {
 public:
  /// `known` is null if inference has failed.
  model_check(const model& source, const inference_table& rules, const contract_table& contracts, const analysis* known,
              findings& out)
      : source_(source), operators_(source), rules_(rules), contracts_(contracts), known_(known), out_(out) {}

  void run(bool has_own_sizes) {
    compares_dims_ = has_own_sizes;
    check_graph(source_.main, {});
    for (const graph& part : source_.subgraphs) check_graph(part, {});
    for (const function& callee : source_.functions) check_graph(callee.body, callee.opsets);
    for (const std::string& name : unchecked_)
      out_.warnings.push_back(concat({"graft does not know ", name, ", and has not checked it"}));
  }

 private:
  static constexpr std::int64_t newest_ml_opset = 5;

  void fail(const graph& part, const node& op, std::string_view what, fault_topic topic = fault_topic::other) {
    out_.faults.emplace_back(failure_at(part, op, {": ", what}), topic);
  }
  void warn(const graph& part, const node& op, std::string_view what) {
    out_.warnings.push_back(concat({describe(part, op), ": ", what}));
  }

  void check_graph(const graph& part, std::span<const opset_import> imports) {
    const std::span<const fact> facts = known_ != nullptr ? known_->facts_in(part) : std::span<const fact>();
    for (const node& op : part.nodes) {
      check_operator(part, op, imports, facts);
      for_each_subgraph(op, [&](const graph& inner) { check_graph(inner, imports); });
    }
    check_stored(source_, part, facts, compares_dims_ && &part == &source_.main, out_);
  }

  void check_operator(const graph& part, const node& op, std::span<const opset_import> imports,
                      std::span<const fact> facts) {
    if (is_ge_input(op) || is_ge_output(op)) return;
    resolution<inference_entry> rule = operators_.resolve(op, rules_, imports);
    rule.row = rule.nominal;
    const auto& [domain, type, opset] = rule.name;
    if (!opset && !op.ge)
      return fail(part, op,
                  concat({"the model does not import the domain ", quote(domain.empty() ? "ai.onnx" : domain)}));
    if (rule.callee != nullptr) return;
    if (!rule.row && domain.empty() && opset <= newest_onnx_opset)
      return fail(part, op, concat({"ONNX has no such operator at opset ", rule.opset()}));
    if (!rule.row && domain == "ai.onnx.ml" && opset <= newest_ml_opset)
      return fail(part, op, concat({"ONNX has no such operator in ", domain, " at opset ", rule.opset()}));
    if (!rule.row) {
      unchecked_.insert(concat({printable(domain), domain.empty() ? "" : "::", printable(type)}));
      return;
    }
    resolution<contract_entry> found = operators_.resolve(op, contracts_, imports);
    found.row = found.nominal;
    // A newer opset may allow more, and a call that is kept in a GE graph has GE's attributes too.
    if (!found.row || found.row.entry->all.empty() || (domain.empty() && opset > newest_onnx_opset) ||
        original_type(op) != nullptr)
      return;
    // onnx's inference knows the types of its own operators only.
    const bool is_standard = domain.empty() || domain.starts_with("ai.onnx");
    const findings own = node_check(op, *found.row.decl, found.row.entry->all, found.opset(), facts).run();
    for (const finding& fault : own.faults)
      fail(part, op, fault.message, is_standard ? fault.topic : fault_topic::other);
    for (const std::string& warning : own.warnings) warn(part, op, warning);
    if (found.row.entry->conditions != nullptr && !facts.empty() && verify(*found.row.decl, op.attributes))
      check_conditions(part, op, found, facts);
  }

  void check_conditions(const graph& part, const node& op, const resolution<contract_entry>& found,
                        std::span<const fact> facts) {
    node_call asked(*known_, contracts_, op, [&](value_id id) { return facts[to_index(id)]; });
    asked.state.decl = found.row.decl;
    asked.state.opset = found.opset();
    const auto result_type = [&](const graph& body, std::size_t port) {
      if (port >= body.outputs.size()) return dtype::undefined;
      const declaration& stored = body.outputs[port];
      const std::span<const fact> inner = known_->facts_in(body);
      return to_index(stored.value) < inner.size() ? inner[to_index(stored.value)].type : stored.type.type;
    };
    found.row.entry->conditions(checking_context(asked.state, result_type));
    if (asked.state.state != status::invalid) return;
    // A runtime meets most of these only when it runs the node, and a subgraph may never run.
    if (&part == &source_.main || has_subgraphs(op))
      fail(part, op, asked.state.reason);
    else
      warn(part, op, asked.state.reason);
  }

  const model& source_;
  operator_resolver operators_;
  const inference_table& rules_;
  const contract_table& contracts_;
  const analysis* known_;
  findings& out_;
  bool compares_dims_ = true;
  name_set unchecked_;
};

/// Puts the guards that the user's sizes break into `out`. They say more than the faults that those sizes lead to.
inline void check_sizes(const model& source, const inference_table& rules, const inference_options& options,
                        findings& out) {
  const result<analysis> general = infer(source, rules, {.limits = options.limits, .monitor = options.monitor});
  const std::optional<bindings> sizes = general ? given_sizes(*general, options) : std::nullopt;
  if (!sizes) return;
  for (const error& broken : broken_conditions(general->guards(), *sizes, " needs ")) out.faults.emplace_back(broken);
  if (out.faults.empty()) return;
  std::vector<guard> wanted = general->guards();
  for (const std::string& text : options.assumptions)
    if (const result<condition> stated = parse_condition(text, general->space().symbols))
      wanted.push_back({*stated, {}, {}});
  out.nearest = nearest_sizes(wanted, *sizes);
}

}  // namespace detail

GRAFT_INLINE result<findings> check(const model& source, const inference_table& rules, const contract_table& contracts,
                                    const inference_options& sizes) {
  findings out;
  const bool has_sizes = !sizes.sizes.empty() || !sizes.inputs.empty();
  if (has_sizes) detail::check_sizes(source, rules, sizes, out);
  inference_options options =
      out.faults.empty() ? sizes : inference_options{.limits = sizes.limits, .monitor = sizes.monitor};
  std::vector<error> inferred;
  options.keep_subgraphs = true;
  options.mode.faults = &inferred;
  const result<analysis> known = infer(source, rules, options);
  if (!known && known.error().kind != error_kind::model) return known.error();
  if (!known) inferred.push_back(known.error());
  if (known) out.warnings = known->warnings();
  out.faults.insert(out.faults.end(), inferred.begin(), inferred.end());
  detail::form_check(source, rules, out).run();
  detail::model_check(source, rules, contracts, known ? &*known : nullptr, out).run(!has_sizes);
  detail::name_set seen;
  std::erase_if(out.faults, [&](const error& fault) { return !seen.insert(fault.message).second; });
  return out;
}

}  // namespace graft
