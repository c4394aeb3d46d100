#pragma once

#include <graft/ir/ge.hpp>
#include <graft/ir/ge_ports.hpp>

namespace graft {

GRAFT_INLINE operator_name identify(const node& op, std::span<const opset_import> imports) {
  const std::string_view key = original_type(op) != nullptr ? *original_type(op) : std::string_view();
  const std::size_t first = key.find("::"), last = key.rfind("::");
  if (first == std::string_view::npos || last < first + 2)
    return {canonical_domain(op.domain), op.type, opset_of(imports, op.domain)};
  std::int64_t opset = 0;
  std::from_chars(key.data() + first + 2, key.data() + last, opset);
  return {canonical_domain(key.substr(0, first)), key.substr(last + 2), opset};
}

GRAFT_INLINE std::string pack_ge_strings(const std::vector<std::string>& strings) {
  std::vector<std::int64_t> heads;
  std::string bodies;
  for (const std::string& text : strings) {
    heads.insert(heads.end(), {to_signed(16 * strings.size() + bodies.size()), to_signed(text.size())});
    bodies.append(text).push_back('\0');
  }
  return std::string(make_vector(heads).data.view()) + bodies;
}

GRAFT_INLINE std::vector<std::string> unpack_ge_strings(std::string_view bytes, std::size_t count) {
  std::vector<std::string> out;
  for (std::size_t k = 0, left = bytes.size(); k < std::min(count, bytes.size() / 16); ++k) {
    const std::size_t offset = to_index(read_element<std::int64_t>(bytes, 2 * k)),
                      length = to_index(read_element<std::int64_t>(bytes, 2 * k + 1));
    if (offset > bytes.size() || length > std::min(left, bytes.size() - offset)) break;
    left -= out.emplace_back(bytes.substr(offset, length)).size();
  }
  return out;
}

GRAFT_INLINE value_type to_value_type(const descriptor& port) {
  value_type out{value_kind::tensor, port.type};
  if (!port.dims || *port.dims == std::vector<std::int64_t>{-2}) return out;
  out.dims.emplace(port.dims->begin(), port.dims->end());
  const auto* kept = port.attributes.get<std::vector<std::string>>(detail::dim_names_attribute);
  const std::vector<std::string>& names = kept != nullptr ? *kept : port.symbolic_shape;
  for (std::size_t k = 0; k < out.dims->size() && names.size() == out.dims->size(); ++k)
    if ((*port.dims)[k] < 0) (*out.dims)[k] = names[k];
  return out;
}

GRAFT_INLINE void declare_ge_boundary(graph& target) {
  std::vector<std::pair<std::int64_t, declaration>> inputs, outputs;
  const auto index_in = [](const attribute_list& attributes, std::string_view name, std::size_t otherwise) {
    return attributes.get<std::int64_t>(name) != nullptr ? *attributes.get<std::int64_t>(name) : to_signed(otherwise);
  };
  for (const node& op : target.nodes) {
    if (is_ge_input(op))
      inputs.push_back({index_in(op.attributes, "index", inputs.size()),
                        {op.outputs[0], op.ge->outputs.empty() ? value_type() : to_value_type(op.ge->outputs[0])}});
    for (std::size_t k = 0; is_ge_output(op) && k < op.inputs.size(); ++k)
      if (op.inputs[k] != value_id::none)
        outputs.push_back(
            {k < op.ge->inputs.size() ? index_in(op.ge->inputs[k].attributes, parent_index_attribute, k) : to_signed(k),
             {op.inputs[k]}});
  }
  for (auto [found, declared] : {std::pair(&inputs, &target.inputs), std::pair(&outputs, &target.outputs)}) {
    std::stable_sort(found->begin(), found->end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    declared->clear();
    for (auto& entry : *found) declared->push_back(std::move(entry.second));
  }
}

}  // namespace graft
