#pragma once

#include <graft/infer/annotate.hpp>

namespace graft {

GRAFT_INLINE value_type to_value_type(const fact& known) {
  value_type out{known.kind == value_kind::unknown ? value_kind::absent : known.kind, known.type};
  if (known.kind == value_kind::tensor && known.type == dtype::undefined) return {};
  if (known.ranked) {
    out.dims.emplace();
    for (const expr dim : known.dims)
      out.dims->push_back(dim.is_constant()                       ? dimension(dim.offset())
                          : origin_of(dim) == symbol_origin::lost ? dimension()
                                                                  : dimension(to_string(dim)));
  }
  if (known.kind == value_kind::tensor || known.kind == value_kind::unknown) return out;
  if (known.items.empty()) return {};
  out.item = to_value_type(known.items[0]);
  if (known.items.size() > 1) out.item->dims.reset();
  return out.item->kind != value_kind::absent ? out : value_type();
}

GRAFT_INLINE void describe_port(descriptor& port, const fact& known) {
  const auto spelled = [](const auto& items) {
    std::vector<std::string> out;
    out.reserve(items.size());
    for (const element item : items) {
      std::optional<std::string> text =
          origin_of(item.integer()) != symbol_origin::lost ? to_ge_string(item.integer()) : std::nullopt;
      if (!text) return std::vector<std::string>();
      out.push_back(std::move(*text));
    }
    return out;
  };
  port.type = known.type;
  port.dims = std::vector<std::int64_t>(known.ranked ? 0 : 1, -2);
  port.dims->reserve(known.dims.size());
  for (const expr dim : known.dims) port.dims->push_back(dim.constant().value_or(-1));
  port.symbolic_shape = constant_dims(known) ? std::vector<std::string>() : spelled(known.dims);
  port.symbolic_value = is_integer(known.type) && known.constant == nullptr && known.value.size() <= limits::rank
                            ? spelled(known.value)
                            : std::vector<std::string>();
}

namespace detail {

GRAFT_INLINE void annotate(model& out, const analysis& known) {
  graph& target = out.main;
  std::vector<bool> declared(target.values.size());
  for (std::vector<declaration>* list : {&target.inputs, &target.outputs, &target.value_info}) {
    for (declaration& entry : *list) {
      if (entry.value == value_id::none || out.dialect == dialect::ge) continue;
      declared[to_index(entry.value)] = true;
      value_type inferred = to_value_type(known[entry.value]);
      if (inferred.kind == value_kind::absent || (!inferred.dims && entry.type.kind != value_kind::absent)) continue;
      entry.type.kind = inferred.kind;
      entry.type.type = inferred.type;
      entry.type.item = std::move(inferred.item);
      entry.type.dims = std::move(inferred.dims);
    }
  }
  if (out.dialect == dialect::onnx) target.value_info.reserve(target.values.size());
  for (node& op : target.nodes) {
    for (std::size_t k = 0; k < op.outputs.size(); ++k) {
      const fact& about = known[op.outputs[k]];
      if (op.ge && k < op.ge->outputs.size() && about.ranked && !about.trusted) describe_port(op.ge->outputs[k], about);
      if (op.outputs[k] == value_id::none || op.ge || declared[to_index(op.outputs[k])]) continue;
      if (value_type inferred = to_value_type(known[op.outputs[k]]); inferred.kind != value_kind::absent)
        target.value_info.push_back({op.outputs[k], std::move(inferred)});
    }
  }
}

}  // namespace detail

GRAFT_INLINE model annotated(const analysis& known) {
  model out = known.source();
  detail::annotate(out, known);
  return out;
}

}  // namespace graft
