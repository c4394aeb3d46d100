#pragma once

#include <graft/check/check.hpp>
#include <graft/check/detail/node_check.hpp>
#include <graft/check/nearest.hpp>
#include <graft/expr/parse.hpp>
#include <graft/infer/detail/stored.hpp>
#include <graft/infer/infer.hpp>

namespace graft {

namespace detail {

/// What inference does not look at.
class model_check {
 public:
  /// `known` is null if inference has failed.
  model_check(const model& source, const inference_table& rules, const contract_table& contracts, const analysis* known,
              findings& out)
      : source_(source), operators_(source), rules_(rules), contracts_(contracts), known_(known), out_(out) {}

  void run(bool has_own_sizes) {
    compares_dims_ = has_own_sizes;
    if (source_.dialect == dialect::onnx && source_.ir_version < 1) fail({"the model has no IR version"});
    check_graph(source_.main, {});
    for (const graph& part : source_.subgraphs) check_graph(part, {});
    for (const function& callee : source_.functions) check_graph(callee.body, callee.opsets);
    for (const std::string& name : unchecked_)
      out_.warnings.push_back(concat({"graft does not know ", name, ", and has not checked it"}));
  }

 private:
  using name_views = std::set<std::string_view>;

  void fail(text_parts what) { out_.faults.push_back(failure(what)); }
  void fail(const graph& part, const node& op, std::string_view what) {
    out_.faults.push_back(failure_at(part, op, {": ", what}));
  }

  void check_graph(const graph& part, std::span<const opset_import> imports) {
    const std::span<const fact> facts = known_ != nullptr ? known_->facts_in(part) : std::span<const fact>();
    name_views inputs, weights, nodes;
    for (const declaration& input : part.inputs)
      if (!inputs.insert(part.values.name(input.value)).second)
        fail({"the input ", quote(part.values.name(input.value)), " is listed twice"});
    std::map<value_id, const value_type*> declared;
    for (const declaration& input : part.inputs) {
      declared.emplace(input.value, &input.type);
      if (&part == &source_.main && input.type.kind == value_kind::absent && source_.dialect == dialect::onnx)
        fail({"the input ", quote(part.values.name(input.value)), " has no type"});
    }
    for (const initializer& weight : part.initializers) {
      const std::string_view name = part.values.name(weight.value);
      if (const auto input = declared.find(weight.value); input != declared.end() && !fits(weight.data, *input->second))
        fail({"the initializer ", quote(name), " does not fit its input, which is ", spelled(*input->second)});
      if (!weights.insert(name).second) fail({"two initializers are named ", quote(name)});
      if (const std::string fault = fault_of(weight.data); !fault.empty())
        fail({"the initializer ", quote(name), " ", fault});
    }
    for (const node& op : part.nodes) {
      if (!op.name.empty() && !nodes.insert(op.name).second) fail(part, op, "another node has its name");
      check_attributes(part, op);
      check_operator(part, op, imports, facts);
      for_each_subgraph(op, [&](const graph& inner) { check_graph(inner, imports); });
    }
    for (const std::vector<declaration>* list : {&part.outputs, &part.value_info})
      for (const declaration& stored : *list)
        if (to_index(stored.value) < facts.size()) check_stored(part, stored, facts[to_index(stored.value)]);
  }

  [[nodiscard]] static bool fits(const tensor& data, const value_type& type) {
    const auto agrees = [](const dimension& dim, std::int64_t size) { return !(dim.size >= 0) || dim.size == size; };
    return type.kind != value_kind::tensor ||
           (type.type == data.type && (!type.dims || std::equal(type.dims->begin(), type.dims->end(), data.dims.begin(),
                                                                data.dims.end(), agrees)));
  }

  [[nodiscard]] static std::string fault_of(const tensor& data) {
    const result<blob> bytes = data.bytes();
    if (!bytes) return "cannot be read: " + bytes.error().message;
    if (data.type == dtype::string && !data.ge)
      return checked_product(data.dims) == to_signed(data.strings.size())
                 ? ""
                 : concat({"has ", data.strings.size(), " strings, which do not fit its dims"});
    const std::optional<std::int64_t> wanted = info(data.type).bits > 0 ? data.byte_size() : to_signed(bytes->size());
    return wanted == to_signed(bytes->size()) ? ""
                                              : concat({"has ", bytes->size(), " bytes, but its type and dims ",
                                                        wanted ? concat({"call for ", *wanted}) : "are not valid"});
  }

  void check_attributes(const graph& part, const node& op) {
    name_views seen;
    for (const attribute& given : op.attributes) {
      if (!seen.insert(given.name).second)
        fail(part, op, concat({"it has the attribute ", quote(given.name), " twice"}));
      const auto* data = given.value.get<tensor>();
      if (const std::string fault = data != nullptr ? fault_of(*data) : ""; !fault.empty())
        fail(part, op, concat({"its attribute ", quote(given.name), " ", fault}));
    }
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
    for (const std::string& fault :
         node_check(op, *found.row.decl, found.row.entry->all, found.opset(), facts).faults())
      fail(part, op, fault);
  }

  /// The dims inside a subgraph may differ from run to run.
  void check_stored(const graph& part, const declaration& stored, const fact& inferred) {
    const value_type said = compares_dims_ && &part == &source_.main ? stored.type : without_dims(stored.type);
    const bool is_other_kind = said.kind != value_kind::absent && said.kind != value_kind::unknown &&
                               said.kind != value_kind::sparse_tensor && inferred.present() &&
                               inferred.kind != value_kind::unknown && said.kind != inferred.kind;
    if ((is_other_kind && !inferred.trusted) || contradicts(said, inferred))
      fail({"the file stores ", quote(part.values.name(stored.value)), " as ", spelled(stored.type), ", but it is ",
            inferred});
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
  out.faults = broken_conditions(general->guards(), *sizes, " needs ");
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
  // A stale shape is a fault here, and is listed as one.
  for (const std::string& warning : known ? known->warnings() : std::vector<std::string>())
    if (!warning.starts_with("the file stores") && !warning.ends_with("are stale")) out.warnings.push_back(warning);
  out.faults.insert(out.faults.end(), inferred.begin(), inferred.end());
  detail::model_check(source, rules, contracts, known ? &*known : nullptr, out).run(!has_sizes);
  detail::name_set seen;
  std::erase_if(out.faults, [&](const error& fault) { return !seen.insert(fault.message).second; });
  return out;
}

}  // namespace graft
