#pragma once

#include <functional>
#include <graft/infer/explain.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ir/prune.hpp>
#include <graft/ir/references.hpp>
#include <graft/ops/onnx/control.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/rewrite/extract.hpp>
#include <graft/rewrite/formula_nodes.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/rewrite/writer.hpp>

namespace graft {

namespace detail {

/// For each value, whether it depends on one of `from`. All do if there is none.
[[nodiscard]] inline std::vector<bool> values_after(const analysis& known, std::span<const value_id> from) {
  const graph& source = known.source().main;
  std::vector<bool> follows(source.values.size(), from.empty());
  for (const value_id id : from) follows[to_index(id)] = true;
  for (const node_id id : known.order()) {
    const node& op = source.nodes[to_index(id)];
    const value_list read = values_read(source, op);
    if (std::ranges::none_of(read, [&](value_id input) { return follows[to_index(input)]; })) continue;
    for (const value_id output : op.outputs)
      if (output != value_id::none) follows[to_index(output)] = true;
  }
  return follows;
}

[[nodiscard]] inline std::vector<value_id> outputs_after(const analysis& known, std::span<const value_id> from) {
  const std::vector<bool> follows = values_after(known, from);
  std::vector<value_id> out;
  for (const declaration& output : known.source().main.outputs)
    if (output.value != value_id::none && follows[to_index(output.value)]) out.push_back(output.value);
  return out;
}

/// Each value once, with the type that `typed` declares for it. A size that was lost gets the name of its symbol.
inline result<std::vector<declaration>> declare_cuts(const analysis& known, const graph& typed,
                                                     std::span<const value_id> values) {
  std::unordered_map<value_id, const declaration*> stored;
  for (const std::vector<declaration>* list : {&typed.inputs, &typed.outputs, &typed.value_info})
    for (const declaration& entry : *list) stored.emplace(entry.value, &entry);
  std::vector<declaration> out;
  std::set<value_id> seen;
  for (const value_id id : values) {
    if (!seen.insert(id).second) continue;
    declaration& cut =
        out.emplace_back(stored.contains(id) ? *stored.at(id) : declaration{id, to_value_type(known[id])});
    if (cut.type.kind == value_kind::absent)
      return failure(error_kind::request, {"a cut needs a type, but ", explain(known, id)});
    for (std::size_t k = 0; cut.type.dims && k < std::min(cut.type.dims->size(), known[id].dims.size()); ++k)
      if (dimension& dim = (*cut.type.dims)[k]; !dim.size && !dim.name) dim.name = to_string(known[id].dims[k]);
  }
  return out;
}

/// Where a part only measures a value from before its cuts, it takes the sizes from inputs that it has anyway.
inline result<> measure_own_inputs(const analysis& known, std::span<const value_id> from, model& whole) {
  const std::vector<bool> follows = values_after(known, from);
  const auto measures_earlier = [&](const node& op) {
    return is_formula_node(known, op) && !follows[to_index(op.inputs[0])];
  };
  graph trial = whole.main;
  for (node& op : trial.nodes)
    if (measures_earlier(op)) op.inputs.clear();
  const std::vector<bool> needed = needed_values(trial);
  const auto is_replaced = [&](const node& op) {
    return measures_earlier(op) && needed[to_index(op.outputs[0])] && !needed[to_index(op.inputs[0])];
  };
  if (std::ranges::none_of(whole.main.nodes, is_replaced)) return {};

  graph_writer out(known);
  std::vector<declaration>& inputs = out.target().inputs = whole.main.inputs;
  std::stable_partition(inputs.begin(), inputs.end(),
                        [&](const declaration& input) { return needed[to_index(input.value)]; });
  const auto size_list = [&](expr size) {
    for (const declaration& input : whole.main.inputs) {
      const std::span<const expr> dims = known[input.value].dims;
      const auto own = std::ranges::find_if(dims, is_formula(size));
      if (own != dims.end() && needed[to_index(input.value)] && symbol_name(size).empty() && !size.is_constant())
        return emit<onnx::Gather>(out, {emit<onnx::Shape>(out, {input.value}), out.integers({own - dims.begin()})});
    }
    return out.integers({size});
  };
  for (const node& op : whole.main.nodes) {
    const fact& made = known[op.outputs.empty() ? value_id::none : op.outputs[0]];
    value_list sizes;
    for (const element size : is_replaced(op) ? made.value : std::span<const element>())
      sizes.push_back(size_list(size.integer()));
    if (sizes.empty())
      out.insert(op);
    else
      out.give_name(made.dims.empty() ? out.reshape(sizes[0], {}) : out.concat(sizes, 0), op.outputs[0]);
  }
  out.target().outputs = whole.main.outputs;
  out.target().value_info = whole.main.value_info;
  result<model> written = std::move(out).finish(graph_writer::unread_nodes::kept);
  if (!written) return written.error();
  whole.main = std::move(written->main);
  return {};
}

[[nodiscard]] inline bool computes(const graph& body, std::string_view name) {
  const value_id id = body.values.find(name);
  return std::ranges::any_of(body.nodes, [&](const node& op) {
    bool found = id != value_id::none && std::ranges::count(op.outputs, id) > 0;
    for_each_subgraph(op, [&](const graph& inner) { found = found || computes(inner, name); });
    return found;
  });
}
/// The inputs of a part are free of all that tied them in the whole, so its stored shapes are inferred anew. An output
/// keeps the formula that it had there, unless the part itself does not decide its size.
inline result<> retype(model& part, const inference_table& rules, bool cuts_a_size) {
  const result<analysis> known =
      infer(part, rules, {.keep_subgraphs = true, .mode = {.purpose = analysis_purpose::probe, .assumes = false}});
  if (!known) return known.error();
  model out = part;
  keep_proved_shapes(out, *known);
  // Only the file knows the shapes after an unknown operator.
  const auto is_needed = [&](const declaration& stored) { return (*known)[stored.value].trusted && !cuts_a_size; };
  out.main.value_info = part.main.value_info;
  std::erase_if(out.main.value_info, std::not_fn(is_needed));
  annotate(out, *known, [&](value_id id) -> const fact& { return (*known)[id]; });
  for (std::size_t k = 0; k < out.main.outputs.size(); ++k) {
    const declaration& old = part.main.outputs[k];
    value_type& type = out.main.outputs[k].type;
    const std::span<const expr> dims = (*known)[old.value].dims;
    if (is_needed(old)) type = old.type;
    if (is_needed(old) || !type.dims || !old.type.dims || old.type.dims->size() != dims.size()) continue;
    for (std::size_t dim = 0; dim < dims.size(); ++dim)
      if (cuts_a_size && !dims[dim].is_constant() && origin_of(dims[dim]) != symbol_origin::input)
        (*type.dims)[dim] = {};
  }
  part = std::move(out);
  return {};
}
}  // namespace detail

GRAFT_INLINE result<model> extract(const analysis& known, std::span<const value_id> from,
                                   std::span<const value_id> to) {
  if (known.source().dialect != dialect::onnx)
    return failure(error_kind::request,
                   {"only a part of an ONNX model can be extracted; lower this one to ONNX first"});
  model out = annotated(known);
  graph& part = out.main;
  result<std::vector<declaration>> inputs = detail::declare_cuts(known, part, from);
  if (!inputs) return inputs.error();
  result<std::vector<declaration>> outputs = to.empty()
                                                 ? detail::declare_cuts(known, part, detail::outputs_after(known, from))
                                                 : detail::declare_cuts(known, part, to);
  if (!outputs) return outputs.error();
  const std::set<value_id> cuts(from.begin(), from.end());
  std::copy_if(part.inputs.begin(), part.inputs.end(), std::back_inserter(*inputs),
               [&](const declaration& input) { return !cuts.contains(input.value); });
  part.inputs = std::move(*inputs);
  part.outputs = std::move(*outputs);
  const bool cuts_a_size =
      std::ranges::any_of(from, [&](value_id id) { return known[id].has_value || known[id].constant != nullptr; });
  if (const result<> measured = from.empty() || cuts_a_size ? result<>() : detail::measure_own_inputs(known, from, out);
      !measured)
    return measured.error();

  const std::vector<bool> needed = needed_values(part);
  for (const value_id id : from)
    if (!needed[to_index(id)])
      return failure(error_kind::request, {"no output of the part depends on ", quote(part.values.name(id))});
  std::erase_if(part.inputs, [&](const declaration& input) {
    return input.value == value_id::none || !needed[to_index(input.value)];
  });
  std::erase_if(part.initializers, [&](const initializer& weight) { return cuts.contains(weight.value); });
  prune(part);
  // A node may stay for another of its outputs, and must not define an input.
  for (node& op : part.nodes)
    for (value_id& output : op.outputs)
      if (cuts.contains(output)) output = part.values.add_unique(part.values.name(output));
  std::set<value_id> returned;
  for (const declaration& output : part.outputs) returned.insert(output.value);
  std::erase_if(part.value_info, [&](const declaration& stored) { return returned.contains(stored.value); });
  prune_functions(out);
  if (const result<> typed = from.empty() ? result<>() : detail::retype(out, known.rules(), cuts_a_size); !typed)
    return typed.error();
  std::vector<std::string> ignored;
  drop_training(out, ignored);
  mend_references(out, known.source());
  return out;
}

GRAFT_INLINE std::vector<value_id> outputs_before(const analysis& known, std::span<const value_id> from,
                                                  std::span<const value_id> to) {
  const std::vector<bool> is_later = detail::values_after(known, to);
  std::vector<value_id> out = detail::outputs_after(known, from);
  std::erase_if(out, [&](value_id id) { return is_later[to_index(id)]; });
  return out;
}

GRAFT_INLINE result<model> with_branch_of(const analysis& known, std::string_view name) {
  const graph& source = known.source().main;
  std::vector<std::pair<const node*, const graph*>> found;
  for (const node& op : source.nodes)
    for_each_subgraph(op, [&](const graph& inner) {
      if (detail::computes(inner, name)) found.emplace_back(&op, &inner);
    });
  if (found.empty()) return failure(error_kind::request, {"the model has no value ", quote(name)});
  if (found.size() > 1)
    return failure(error_kind::request,
                   {"several subgraphs have a value ", quote(name), "; choose a branch with --set, and simplify"});
  const auto [owner, branch] = found[0];
  if (const inference_table::row row = known.operator_of(*owner); !row || !detail::clash(*row.decl, onnx::If::decl))
    return failure_at(source, *owner, {" has ", quote(name), " in its body, and only a branch can be cut"});

  if (const fact& test = known[owner->inputs[0]];
      test.has_value && test.value.size() == 1 && test.value[0].literal() &&
      (test.value[0].literal() != 0) != (branch == owner->attributes.get<graph>("then_branch")))
    return failure(error_kind::request, {quote(name), " lies in a branch that does not run"});

  model out = known.source();
  const auto outer = [&, body = branch](value_id id) { return out.main.values[body->values.name(id)]; };
  std::vector<node> nodes = branch->nodes;
  for (node& op : nodes) {
    for (value_list* ports : {&op.inputs, &op.outputs})
      for (value_id& id : *ports) id = outer(id);
    for (const std::string_view captured : captures(op)) (void)out.main.values[captured];
  }
  for (const initializer& weight : branch->initializers)
    out.main.initializers.push_back({outer(weight.value), weight.data});
  for (std::size_t k = 0; k < std::min(owner->outputs.size(), branch->outputs.size()); ++k)
    if (const value_id made = outer(branch->outputs[k].value);
        made != owner->outputs[k] && owner->outputs[k] != value_id::none)
      nodes.push_back({std::string(onnx::Identity::decl.name), {made}, {owner->outputs[k]}});
  const auto place = out.main.nodes.erase(out.main.nodes.begin() + (owner - source.nodes.data()));
  out.main.nodes.insert(place, nodes.begin(), nodes.end());
  return out;
}

}  // namespace graft
