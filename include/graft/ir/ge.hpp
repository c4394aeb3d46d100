// GE's conventions for the boundary of a graph, for calls and for strings.
#pragma once

#include <charconv>
#include <graft/ir/ge_ports.hpp>
#include <graft/ir/model.hpp>
#include <map>

namespace graft {

/// On a subgraph's Data, the input of the calling operator; on the inputs of its NetOutput, the output.
inline constexpr std::string_view parent_index_attribute = "_parent_node_index";

[[nodiscard]] inline bool is_ge_input(const node& op) {
  return op.ge && (op.type == "Data" || op.type == "RefData") && !op.outputs.empty() && op.outputs[0] != value_id::none;
}
[[nodiscard]] inline bool is_ge_output(const node& op) { return op.ge && op.type == "NetOutput"; }

/// On a PartitionedCall that stands for an operator of another dialect: `domain::opset::type`.
inline constexpr std::string_view original_type_attribute = "original_type";

struct operator_name {
  std::string_view domain, type;
  std::optional<std::int64_t> opset;
};

[[nodiscard]] inline const std::string* original_type(const node& op) {
  return op.ge && op.type == "PartitionedCall" && op.ge->subgraphs.empty()
             ? op.attributes.get<std::string>(original_type_attribute)
             : nullptr;
}

/// The operator that a node applies, or that it stands for.
[[nodiscard]] inline operator_name identify(const node& op, std::span<const opset_import> imports) {
  const std::string* original = original_type(op);
  const std::string_view key = original != nullptr ? *original : std::string_view();
  const std::size_t first = key.find("::"), last = key.rfind("::");
  if (first == std::string_view::npos || last < first + 2)
    return {canonical_domain(op.domain), op.type, opset_of(imports, op.domain)};
  std::int64_t opset = 0;
  std::from_chars(key.data() + first + 2, key.data() + last, opset);
  return {canonical_domain(key.substr(0, first)), key.substr(last + 2), opset};
}

namespace detail {
/// The attributes that GE and its parsers put on nodes of any type, besides those that start with `_`.
[[nodiscard]] inline bool is_ge_bookkeeping(std::string_view attribute) {
  constexpr auto names =
      std::to_array<std::string_view>({original_type_attribute, "is_input_const", "is_last_node", "OUTPUT_IS_VAR",
                                       "OwnerGraphIsUnknown", "resize_original_type"});
  return std::ranges::find(names, attribute) != names.end();
}

/// For an input of a GE subgraph, the input of the calling node that it stands for; otherwise null.
[[nodiscard]] inline const std::int64_t* caller_port(const node& op) {
  return is_ge_input(op) ? op.attributes.get<std::int64_t>(parent_index_attribute) : nullptr;
}

/// A GE node holds only the names of its subgraphs, and the model holds the graphs. This refers to the model.
class ge_subgraph_index {
 public:
  explicit ge_subgraph_index(const model& source) {
    for (const graph& part : source.subgraphs) by_name_[part.name] = &part;
  }

  /// Null if the node has no subgraph at this position.
  [[nodiscard]] const graph* of(const node& op, std::size_t position) const {
    if (!op.ge || position >= op.ge->subgraphs.size()) return nullptr;
    const auto found = by_name_.find(op.ge->subgraphs[position]);
    return found != by_name_.end() ? found->second : nullptr;
  }

 private:
  std::map<std::string_view, const graph*> by_name_;
};
}  // namespace detail

/// GE's form of a string tensor: an offset and a length for each string, then the strings, each ending in NUL.
[[nodiscard]] inline std::string pack_ge_strings(const std::vector<std::string>& strings) {
  std::vector<std::int64_t> heads;
  std::string bodies;
  for (const std::string& text : strings) {
    heads.insert(heads.end(), {to_signed(16 * strings.size() + bodies.size()), to_signed(text.size())});
    bodies.append(text).push_back('\0');
  }
  return std::string(make_vector(heads).data.view()) + bodies;
}

/// Stops at the first string that the bytes do not hold.
[[nodiscard]] inline std::vector<std::string> unpack_ge_strings(std::string_view bytes, std::size_t count) {
  std::vector<std::string> out;
  for (std::size_t k = 0, left = bytes.size(); k < std::min(count, bytes.size() / 16); ++k) {
    const std::size_t offset = to_index(read_element<std::int64_t>(bytes, 2 * k)),
                      length = to_index(read_element<std::int64_t>(bytes, 2 * k + 1));
    if (offset > bytes.size() || length > std::min(left, bytes.size() - offset)) break;
    left -= out.emplace_back(bytes.substr(offset, length)).size();
  }
  return out;
}

/// The type that a descriptor states. A symbolic dim is named by its formula.
[[nodiscard]] inline value_type to_value_type(const descriptor& port) {
  value_type out{value_kind::tensor, port.type};
  if (!port.dims || *port.dims == std::vector<std::int64_t>{-2}) return out;
  out.dims.emplace(port.dims->begin(), port.dims->end());
  const auto* kept = port.attributes.get<std::vector<std::string>>(detail::dim_names_attribute);
  const std::vector<std::string>& names = kept != nullptr ? *kept : port.symbolic_shape;
  for (std::size_t k = 0; k < out.dims->size() && names.size() == out.dims->size(); ++k)
    if ((*port.dims)[k] < 0) (*out.dims)[k] = names[k];
  return out;
}

/// Sets the inputs and outputs of a GE graph from its Data and NetOutput operators.
inline void declare_ge_boundary(graph& target) {
  std::vector<std::pair<std::int64_t, declaration>> inputs, outputs;
  const auto index_in = [](const attribute_list& attributes, std::string_view name, std::size_t otherwise) {
    return attributes.get<std::int64_t>(name) != nullptr ? *attributes.get<std::int64_t>(name) : to_signed(otherwise);
  };
  for (const node& op : target.nodes) {
    if (is_ge_input(op))
      inputs.push_back({index_in(op.attributes, "index", inputs.size()),
                        {op.outputs[0], op.ge->outputs.empty() ? value_type() : to_value_type(*op.ge->outputs[0])}});
    for (std::size_t k = 0; is_ge_output(op) && k < op.inputs.size(); ++k)
      if (op.inputs[k] != value_id::none)
        outputs.push_back({k < op.ge->inputs.size() ? index_in(op.ge->inputs[k]->attributes, parent_index_attribute, k)
                                                    : to_signed(k),
                           {op.inputs[k]}});
  }
  for (auto [found, declared] : {std::pair(&inputs, &target.inputs), std::pair(&outputs, &target.outputs)}) {
    std::stable_sort(found->begin(), found->end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    declared->clear();
    for (auto& entry : *found) declared->push_back(std::move(entry.second));
  }
}

}  // namespace graft
