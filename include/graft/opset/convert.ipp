// A node keeps its operator wherever the target has one that means the same. Its contract, and for a few operators an
// `opset_rule`, say how it is spelled there. Any other node is written out as its definition.
#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/node_call.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/ir/prune.hpp>
#include <graft/ir/references.hpp>
#include <graft/ir/splice.hpp>
#include <graft/opset/convert.hpp>
#include <graft/opset/detail/expansion.hpp>
#include <graft/opset/detail/spelling.hpp>
#include <graft/opset/onnx.hpp>
#include <graft/support/obstacles.hpp>

namespace graft {

namespace detail {

/// Takes the nodes that stand for one node of a graph. Their values are named apart from all others of the model.
class replacement_sink final : public node_sink {
 public:
  replacement_sink(graph& target, value_table& names, std::int64_t opset)
      : graph_(target), names_(names), opset_(opset) {}
  replacement_sink(const replacement_sink&) = delete;
  replacement_sink& operator=(const replacement_sink&) = delete;
  ~replacement_sink() = default;

  [[nodiscard]] std::int64_t opset() const override { return opset_; }
  [[nodiscard]] value_id new_value(std::string_view hint) override {
    const value_id unique = names_.add_unique(hint);
    return graph_.values[names_.name(unique)];
  }
  void insert(node op) override { nodes_.push_back(std::move(op)); }
  void define(value_id id, tensor data) override { graph_.initializers.push_back({id, std::move(data)}); }

  void discard() { nodes_.clear(); }
  /// Where an Identity at the end only gives a result its name, the node before it takes that name.
  void commit() {
    const std::size_t count = nodes_.size();
    if (count > 1 && nodes_.back().type == onnx::Identity::decl.name &&
        nodes_[count - 2].outputs == nodes_.back().inputs) {
      nodes_[count - 2].outputs = nodes_.back().outputs;
      nodes_.pop_back();
    }
    std::ranges::move(nodes_, std::back_inserter(graph_.nodes));
    nodes_.clear();
  }

 private:
  graph& graph_;
  value_table& names_;
  std::int64_t opset_;
  std::vector<node> nodes_;
};

class opset_converter {
 public:
  opset_converter(const analysis& known, const contract_table& contracts, std::int64_t target)
      : known_(known), contracts_(contracts), target_(target), names_(known.source().main.values) {
    for (const node& op : known.source().main.nodes) reserve_inner_names(names_, op);
  }

  result<converted_model> run() && {
    model out = with_main(known_.source(), converted(known_.source().main));
    if (const result<> clear = obstacles_.verdict({"the model has no equivalent at opset ", target_}); !clear)
      return clear.error();
    std::erase_if(out.opsets, [](const opset_import& entry) { return canonical_domain(entry.domain).empty(); });
    out.opsets.insert(out.opsets.begin(), {"", target_});
    return converted_model{std::move(out), std::move(written_out_)};
  }

 private:
  [[nodiscard]] graph converted(const graph& source) {
    const std::span<const fact> facts = known_.facts_in(source);
    const auto about = [&](value_id id) { return to_index(id) < facts.size() ? facts[to_index(id)] : fact{}; };
    graph out = without_nodes(source);
    for (const declaration& input : source.inputs) check_type("an input", input.type.type);
    for (const initializer& weight : source.initializers) check_type("an initializer", weight.data.type);
    replacement_sink sink(out, names_, target_);
    for (const node& op : source.nodes) {
      if (const result<> done = convert(op, about, facts, sink); !done) {
        obstacles_.add(printable(op.type), done.error().message);
        obstacles_.blame(node_name(source, op));
      }
    }
    if (&source != &known_.source().main) declare_ranks(out, about);
    // A list that has become an attribute is no longer read.
    const std::set<value_id> read = all_read(out), was_read = all_read(source);
    std::erase_if(out.initializers, [&](const initializer& weight) {
      return !read.contains(weight.value) &&
             (was_read.contains(weight.value) || to_index(weight.value) >= source.values.size());
    });
    return out;
  }

  /// onnxruntime needs those of a Scan's body, and infers fewer at an older opset.
  static void declare_ranks(graph& body, function_ref<fact(value_id)> about) {
    for (declaration& port : body.outputs)
      if (const fact known = about(port.value);
          !port.type.dims && known.ranked && known.kind == value_kind::tensor && known.type != dtype::undefined)
        port.type = tensor_type(known.type, std::vector<dimension>(known.dims.size()));
  }

  [[nodiscard]] static std::set<value_id> all_read(const graph& part) {
    std::set<value_id> out;
    for (const node& op : part.nodes)
      for (const value_id id : values_read(part, op)) out.insert(id);
    for (const std::vector<declaration>* ports : {&part.inputs, &part.outputs})
      for (const declaration& port : *ports) out.insert(port.value);
    return out;
  }

  void check_type(const char* what, dtype type) {
    if (arrival_of(type).opset > target_)
      obstacles_.add(what, concat({"ONNX has ", type, " only from opset ", arrival_of(type).opset, " on"}));
  }

  [[nodiscard]] node with_converted_subgraphs(const node& op) {
    node copy = op;
    for (const attribute& entry : op.attributes)
      if (const auto* body = entry.value.get<graph>()) copy.attributes.set(entry.name, converted(*body));
    return copy;
  }

  result<> convert(const node& op, function_ref<fact(value_id)> about, std::span<const fact> facts,
                   replacement_sink& sink) {
    node copy = with_converted_subgraphs(op);
    node_call asked(known_, known_.rules(), op, about);
    if (canonical_domain(op.domain).empty() && !asked.found.row) return error{asked.found.obstacle()};
    const result<> kept = canonical_domain(op.domain).empty() ? restate(asked, copy, facts, sink) : result<>();
    if (kept && !copy.outputs.empty()) sink.insert(std::move(copy));
    if (!kept) {
      sink.discard();
      if (const result<> written = node_expansion(asked.state, *asked.found.row.entry, op, sink).write(); !written) {
        sink.discard();
        return failure({kept.error().message, ", and ", written.error().message});
      }
      ++written_out_[op.type];
    }
    sink.commit();
    return {};
  }

  /// The error says why the node cannot keep its operator.
  result<> restate(node_call<>& asked, node& copy, std::span<const fact> facts, replacement_sink& sink) const {
    call state = asked.state;
    bool is_restated = false;
    if (const auto own = table_of<opset_entry, onnx::restated_operators>.find("", copy.type, state.opset);
        own && own.decl == state.decl)
      own.entry->rule(restating_context(state, copy, sink, is_restated));
    if (state.state != status::answered) return error{state.reason};
    if (copy.outputs.empty()) return {};
    const inference_table::row later = known_.rules().find("", copy.type, target_);
    if (!later) return failure({"opset ", target_, " does not have it"});
    if (later.decl != state.decl && !is_restated) return failure({"it means something else at opset ", target_});
    const contract_table::row contract = contracts_.find("", copy.type, target_);
    const std::span<const clause> all = contract ? contract.entry->all : std::span<const clause>();
    respelling(node_context(state), *later.decl, all, sink).apply(copy);
    if (const findings found = all.empty() ? findings() : node_check(copy, *later.decl, all, target_, facts).run();
        !found.faults.empty() || !found.warnings.empty())
      return error{found.faults.empty() ? found.warnings[0] : found.faults[0].message};
    return is_restated || means_the_same(asked) ? result<>() : failure({"it means something else at opset ", target_});
  }

  /// A definition may ask for the opset.
  [[nodiscard]] bool means_the_same(const node_call<>& asked) const {
    const inference_entry& rules = *asked.found.row.entry;
    if (rules.define == nullptr || !asked.outputs[0].present()) return true;
    call later = asked.state;
    later.opset = target_;
    const result<defined_tensor> before = define(rules.define, asked.state, 0), after = define(rules.define, later, 0);
    return !before || (after && is_same_tree(before->element(), after->element()));
  }

  const analysis& known_;
  const contract_table& contracts_;
  std::int64_t target_;
  value_table names_;
  obstacle_list obstacles_;
  std::map<std::string, std::size_t> written_out_;
};

/// The first that has the opset.
[[nodiscard]] constexpr std::int64_t ir_version_for(std::int64_t opset) {
  constexpr std::array first_opsets{13, 15, 19, 21, 23, 24, 25, 28};  // of the versions from 7 on
  return 6 + std::ranges::count_if(first_opsets, [&](int first) { return first <= opset; });
}

/// Fills in the dims that the outputs leave open. Some compilers need them.
inline void declare_outputs(model& made, const analysis& known) {
  const model typed = annotated(known);
  for (std::size_t k = 0; k < made.main.outputs.size(); ++k) {
    value_type& own = made.main.outputs[k].type;
    const value_type& found = typed.main.outputs[k].type;
    if (!own.dims && found.dims) own = found;
    for (std::size_t dim = 0; own.dims && found.dims && dim < std::min(own.dims->size(), found.dims->size()); ++dim)
      if (dimension& size = (*own.dims)[dim]; !size.size && !size.name) size = (*found.dims)[dim];
  }
}

}  // namespace detail

GRAFT_INLINE result<converted_model> convert_opset(model source, const inference_table& rules,
                                                   const contract_table& contracts, std::int64_t opset,
                                                   progress_monitor* monitor) {
  if (source.dialect != dialect::onnx)
    return failure(error_kind::request, {"only an ONNX model has an opset; lower this one to ONNX first"});
  if (opset < first_target_opset || opset > detail::newest_onnx_opset)
    return failure(error_kind::request, {"expected an opset from ", first_target_opset, " to ",
                                         detail::newest_onnx_opset, ", found ", opset});
  if (const std::int64_t own = opset_of(source.opsets, "").value_or(0); own > detail::newest_onnx_opset)
    return failure({"graft knows the opsets up to ", detail::newest_onnx_opset, ", and the model has ", own});
  std::vector<std::string> warnings;
  drop_training(source, warnings);
  if (const result<> inlined = inline_functions(source); !inlined) return inlined.error();
  if (!initializers_are_overridable(source)) (void)detail::drop_initialized_inputs(source.main);
  source.ir_version = detail::ir_version_for(opset);
  const result<prepared_model> origin =
      prepare(std::move(source), rules, {.mode = {.presumes_no_wrap = false}, .monitor = monitor});
  if (!origin) return origin.error();
  result<converted_model> out = detail::opset_converter(*origin->known, contracts, opset).run();
  if (!out) return out;
  out->warnings = std::move(warnings);
  const result<analysis> known = infer(origin->source(), rules, {.monitor = monitor});
  if (known) detail::declare_outputs(out->model, *known);
  mend_references(out->model, origin->source());
  return out;
}

}  // namespace graft
