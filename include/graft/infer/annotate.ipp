#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/infer/detail/given_dims.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/namesakes.hpp>
#include <graft/infer/stored.hpp>
#include <graft/ir/assumptions.hpp>

namespace graft {

GRAFT_INLINE value_type to_value_type(const fact& inferred) {
  value_type out{inferred.kind == value_kind::unknown ? value_kind::absent : inferred.kind, inferred.type};
  if (inferred.kind == value_kind::tensor && inferred.type == dtype::undefined) return {};
  if (inferred.ranked) {
    out.dims.emplace();
    for (const expr dim : inferred.dims)
      out.dims->push_back(dim.is_constant()                       ? dimension(dim.offset())
                          : origin_of(dim) == symbol_origin::lost ? dimension()
                                                                  : dimension(to_string(dim)));
  }
  if (inferred.kind == value_kind::tensor || inferred.kind == value_kind::unknown) return out;
  if (inferred.items.empty()) return {};
  out.item = to_value_type(inferred.items[0]);
  if (inferred.items.size() > 1) out.item->dims.reset();
  return out.item->kind != value_kind::absent ? out : value_type();
}

namespace detail {
GRAFT_INLINE std::vector<std::int64_t> to_ge_range(interval sizes) {
  // A bound past this comes from the size of an integer, and says nothing about the model.
  constexpr std::int64_t largest_bound = std::numeric_limits<std::int32_t>::max() - 1;
  return {std::max<std::int64_t>(sizes.lo, 0), sizes.hi <= largest_bound || sizes.lo == sizes.hi ? sizes.hi : -1};
}

inline void describe_origin(descriptor& port, const fact& inferred) {
  const bool has_ranges = inferred.ranked && !constant_dims(inferred);
  port.attributes.reserve(has_ranges ? 3 : 2);
  port.attributes.set(origin_dims_attribute, *port.dims);
  port.attributes.set(origin_known_attribute, true);
  port.attributes.remove(range_attribute);
  if (!has_ranges) return;
  dim_ranges ranges;
  for (const expr dim : inferred.dims) ranges.push_back(to_ge_range(bounds(dim)));
  port.attributes.set(range_attribute, std::move(ranges));
}
}  // namespace detail

GRAFT_INLINE void describe_port(descriptor& port, const fact& inferred) {
  const auto spelled = [](const auto& items) {
    std::vector<std::string> out;
    out.reserve(items.size());
    for (const element item : items) {
      std::optional<std::string> text = detail::spelled_for_ge(item.integer());
      if (!text) return std::vector<std::string>();
      out.push_back(std::move(*text));
    }
    return out;
  };
  port.type = inferred.type;
  port.dims = std::vector<std::int64_t>(inferred.ranked ? 0 : 1, -2);
  port.dims->reserve(inferred.dims.size());
  for (const expr dim : inferred.dims) port.dims->push_back(dim.constant().value_or(-1));
  port.symbolic_shape = constant_dims(inferred) ? std::vector<std::string>() : spelled(inferred.dims);
  port.symbolic_value =
      is_integer(inferred.type) && inferred.constant == nullptr && inferred.value.size() <= limits::rank
          ? spelled(inferred.value)
          : std::vector<std::string>();
  if (!detail::is_relaid(port)) detail::describe_origin(port, inferred);
}

namespace detail {

GRAFT_INLINE std::optional<std::string> spelled_for_ge(expr size) {
  return origin_of(size) != symbol_origin::lost ? to_ge_string(size) : std::nullopt;
}

GRAFT_INLINE void name_input_dims(descriptor& port, const fact& inferred) {
  std::vector<std::string> names = port.symbolic_shape;
  for (std::size_t k = 0; k < std::min(names.size(), inferred.dims.size()); ++k)
    if (const std::string_view name = symbol_name(inferred.dims[k]); !name.empty()) names[k] = name;
  port.attributes.remove(dim_names_attribute);
  if (!names.empty()) port.attributes.set(dim_names_attribute, std::move(names));
}

/// Writes facts into the declarations of a main graph.
class type_writer {
 public:
  /// Whether the ports get the inferred names, or keep those that they are declared with.
  enum class ports : std::uint8_t { renamed, kept };

  type_writer(const analysis& known, ports treatment)
      : known_(known), inputs_(known.bound_inputs()), reports_(treatment == ports::renamed) {}

  /// As `to_value_type`, with each input dim under its declared name.
  [[nodiscard]] value_type type_of(const fact& inferred) const {
    value_type out = reports_ || !inferred.trusted ? to_value_type(inferred) : value_type();
    for (std::size_t k = 0; out.dims && k < inferred.dims.size(); ++k)
      if (std::optional<std::string>& name = (*out.dims)[k].name) name = spelled(inferred.dims[k], *name);
    return out;
  }

  void write_input(value_type& declared, std::size_t position, const fact& inferred) const {
    declared = inputs_.types[position];
    // The formulas need names for the nameless dims.
    for (std::size_t k = 0; reports_ && declared.dims && k < inferred.dims.size(); ++k)
      if (dimension& dim = (*declared.dims)[k]; !inferred.dims[k].is_constant() && !is_named(dim))
        set_extent(dim, to_string(inferred.dims[k]));
  }

  void write_output(value_type& declared, const fact& inferred) const {
    write(declared, inferred, reports_ ? keep::nothing : keep::names);
    // No runtime plans its memory by the name of an output's dim, so a namesake can go by the name that it has.
    for (std::size_t k = 0; declared.dims && k < std::min(declared.dims->size(), inferred.dims.size()); ++k)
      if (std::optional<std::string>& name = (*declared.dims)[k].name; name == to_string(inferred.dims[k]))
        name = spelled(joining_namesakes(known_, inferred.dims[k]), *name);
  }

  void write_inner(value_type& declared, const fact& inferred) const { write(declared, inferred, keep::nothing); }

 private:
  enum class keep : std::uint8_t { nothing, names };

  /// A number would be taken on trust where namesakes differ, so such a size keeps its `own` name.
  [[nodiscard]] std::string spelled(expr size, const std::string& own) const {
    if (size.is_constant() || !size.known()) return own;
    const std::string name = to_string(size);
    const auto declared = inputs_.spellings.find(name);
    return declared != inputs_.spellings.end() ? declared->second : name;
  }

  void write(value_type& declared, const fact& found, keep kept) const {
    value_type inferred = type_of(found);
    if (inferred.kind == value_kind::absent || (!inferred.dims && declared.kind != value_kind::absent)) return;
    if (declared.kind != value_kind::sparse_tensor) declared.kind = inferred.kind;
    declared.type = inferred.type;
    declared.item = std::move(inferred.item);
    const bool same_rank = declared.dims && declared.dims->size() == inferred.dims->size();
    for (std::size_t k = 0; same_rank && k < declared.dims->size(); ++k) {
      const dimension& old = (*declared.dims)[k];
      dimension& dim = (*inferred.dims)[k];
      dim.rest = old.rest;
      const bool has_name = reports_ ? is_named(old) : old.name.has_value();
      if (kept == keep::names && has_name && !dim.size && !inputs_.replaced_names.contains(*old.name))
        dim.name = old.name;
    }
    declared.dims = std::move(inferred.dims);
  }

  const analysis& known_;
  const bound_inputs& inputs_;
  bool reports_;
};

inline void write_types(model& out, const analysis& known, function_ref<const fact&(value_id)> about,
                        const type_writer& writer) {
  graph& target = out.main;
  std::vector<bool> declared(target.values.size());
  if (out.dialect == dialect::onnx) {
    // Before IR version 4 an edit adds and drops the inputs that stand for weights. The others stay in their order.
    const std::vector<declaration>& original = known.source().main.inputs;
    for (std::size_t k = 0, next = 0; k < original.size() && next < target.inputs.size(); ++k)
      if (original[k].value == target.inputs[next].value)
        writer.write_input(target.inputs[next++].type, k, about(original[k].value));
    for (declaration& entry : target.outputs) writer.write_output(entry.type, about(entry.value));
    for (declaration& entry : target.value_info) writer.write_inner(entry.type, about(entry.value));
    for (const std::vector<declaration>* list : {&target.outputs, &target.value_info})
      for (const declaration& entry : *list)
        if (entry.value != value_id::none) declared[to_index(entry.value)] = true;
    target.value_info.reserve(target.values.size());
  }
  for (node& op : target.nodes) {
    for (std::size_t k = 0; k < op.outputs.size(); ++k) {
      const fact& output = about(op.outputs[k]);
      if (op.ge && k < op.ge->outputs.size() && output.ranked && !output.trusted) {
        descriptor& port = edit(op.ge->outputs[k]);
        describe_port(port, output);
        if (is_ge_input(op)) name_input_dims(port, output);
      }
      if (op.outputs[k] == value_id::none || op.ge || declared[to_index(op.outputs[k])]) continue;
      if (value_type inferred = writer.type_of(output); inferred.kind != value_kind::absent)
        target.value_info.push_back({op.outputs[k], std::move(inferred)});
    }
  }
}

GRAFT_INLINE void annotate(model& out, const analysis& known, function_ref<const fact&(value_id)> about) {
  write_types(out, known, about, {known, type_writer::ports::kept});
}

[[nodiscard]] inline bool has_stale_shape(const graph& part, const analysis& known) {
  const std::span<const fact> facts = known.facts_in(part);
  bool found = false;
  for (const std::vector<declaration>* list : {&part.outputs, &part.value_info})
    for (const declaration& stored : *list)
      found =
          found || (to_index(stored.value) < facts.size() && contradicts(stored.type, facts[to_index(stored.value)]));
  for (const node& op : part.nodes)
    for_each_subgraph(op, [&](const graph& inner) { found = found || has_stale_shape(inner, known); });
  return found;
}

/// What is left of a stored type where shapes may be stale: its rank and the dims that are proved, and names.
inline void keep_proved(value_type& stored, const fact& proved) {
  const bool checked = proved.kind == value_kind::tensor && !proved.trusted;
  if (checked && stored.kind == value_kind::tensor && proved.type != dtype::undefined) stored.type = proved.type;
  if (!checked || !proved.ranked || !stored.dims || stored.dims->size() != proved.dims.size()) {
    stored = without_dims(stored);
    return;
  }
  for (std::size_t k = 0; k < proved.dims.size(); ++k)
    if (dimension& dim = (*stored.dims)[k]; dim.size) dim.size = proved.dims[k].constant();
}

/// `target` is `part`, or a copy of it.
inline void keep_proved(graph& target, const graph& part, const analysis& known) {
  const std::span<const fact> facts = known.facts_in(part);
  for (std::vector<declaration>* list : {&target.inputs, &target.outputs, &target.value_info}) {
    if (list == &target.inputs && &part == &known.source().main) continue;
    for (declaration& stored : *list)
      keep_proved(stored.type, to_index(stored.value) < facts.size() ? facts[to_index(stored.value)] : fact{});
  }
  for (node& op : target.nodes) {
    for (attribute& entry : op.attributes) {
      const auto* inner = entry.value.get<graph>();
      if (inner == nullptr) continue;
      graph copy = *inner;
      keep_proved(copy, *inner, known);
      entry.value = std::move(copy);
    }
  }
}

GRAFT_INLINE bool has_stale_shapes(const analysis& known) {
  return known.source().dialect == dialect::onnx &&
         (known.bound_inputs().resized || has_stale_shape(known.source().main, known));
}

GRAFT_INLINE void keep_proved_shapes(model& out, const analysis& known) {
  keep_proved(out.main, known.source().main, known);
}

/// The analysis of the same model and inputs that takes nothing for granted.
inline result<analysis> general_form(const analysis& known) {
  inference_options options{.limits = known.space().limits,
                            .keep_subgraphs = true,
                            .mode = {.purpose = analysis_purpose::probe, .assumes = false}};
  const graph& main = known.source().main;
  for (std::size_t k = 0; k < main.inputs.size(); ++k)
    if (const auto& dims = known.bound_inputs().types[k].dims;
        dims && spelled(known.bound_inputs().types[k]) != spelled(main.inputs[k].type))
      options.inputs.emplace(main.values.name(main.inputs[k].value), *dims);
  return infer(known.source(), known.rules(), options);
}

/// GE takes a number for granted, and only shows a formula.
[[nodiscard]] inline fact with_general_numbers(workspace& space, fact usual, const fact& general) {
  if (!general.ranked || general.dims.size() != usual.dims.size()) return {.kind = usual.kind, .type = usual.type};
  const std::span<expr> dims = space.keep(usual.dims);
  for (std::size_t k = 0; k < dims.size(); ++k)
    if (dims[k].is_constant() && !general.dims[k].is_constant()) dims[k] = {};
  usual.dims = dims;
  return usual;
}

}  // namespace detail

GRAFT_INLINE model annotated(const analysis& known) {
  model out = known.source();
  const result<analysis> general = detail::general_form(known);
  if (!general) return out;
  if (detail::has_stale_shapes(*general)) detail::keep_proved_shapes(out, *general);
  fact described;
  const auto about = [&](value_id id) -> const fact& {
    if (out.dialect == dialect::onnx) return (*general)[id];
    return described = detail::with_general_numbers(known.space(), known[id], (*general)[id]);
  };
  detail::write_types(out, known, about, {*general, detail::type_writer::ports::renamed});
  return out;
}

}  // namespace graft
