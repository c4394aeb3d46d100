#pragma once

#include <graft/ir/detail/kept_fields.hpp>
#include <graft/ir/order.hpp>
#include <graft/ir/references.hpp>
#include <graft/support/limits.hpp>

namespace graft {

namespace detail {
/// The numbers of fields in onnx.proto.
namespace field_of {
inline constexpr std::uint64_t model_training = 20, training_algorithm = 2, training_start = 3, training_update = 4;
inline constexpr std::uint64_t graph_node = 1, graph_output = 12, graph_annotation = 14, annotation_parameter = 2;
inline constexpr std::uint64_t node_input = 1, node_attribute = 5, node_devices = 10, devices_sharding = 2;
inline constexpr std::uint64_t attribute_graph = 6, attribute_graphs = 11, name = 1, key = 1, value = 2;
}  // namespace field_of

/// `message` with only those fields of this number that `stays` accepts.
[[nodiscard]] inline std::string filtered(std::string_view message, std::uint64_t number,
                                          function_ref<bool(std::string_view)> stays) {
  std::string out;
  for (const kept_field& field : fields_of(message))
    if (field.number != number || stays(field.contents)) out += field.whole;
  return out;
}

inline void mend_sharding(const graph& owner, node& op) {
  const auto is_at_port = [&](std::string_view spec) {
    const value_id id = owner.values.find(text_of(spec, field_of::name));
    return id != value_id::none && std::ranges::count(op.inputs, id) + std::ranges::count(op.outputs, id) > 0;
  };
  residue kept;
  for (const kept_field& field : fields_of(op.rest))
    kept += field.number == field_of::node_devices
                ? delimited_field(field.number, filtered(field.contents, field_of::devices_sharding, is_at_port))
                : std::string(field.whole);
  op.rest = std::move(kept);
}

/// `restore` tries to define a value of this name again.
inline void mend_annotations(graph& part, function_ref<bool(std::string_view)> restore) {
  if (contents_of(part.rest, field_of::graph_annotation).empty()) return;
  const std::vector<bool> given = given_values(part);
  const std::vector<node_id> made_by = producers(part);
  const auto is_defined = [&](std::string_view name) {
    const std::size_t at = to_index(part.values.find(name));
    return at < given.size() && (given[at] || made_by[at] != node_id::none);
  };
  const auto has_parameter = [&](std::string_view entry) {
    return is_defined(text_of(entry, field_of::value)) || restore(text_of(entry, field_of::value));
  };
  part.rest = residue(filtered(part.rest, field_of::graph_annotation, [&](std::string_view annotation) {
    return is_defined(text_of(annotation, field_of::name)) &&
           std::ranges::all_of(contents_of(annotation, field_of::annotation_parameter), has_parameter);
  }));
}

[[nodiscard]] inline bool keeps_bytes(const graph& part) {
  bool found = !part.rest.empty();
  for (const node& op : part.nodes) {
    found = found || !op.rest.empty();
    for_each_subgraph(op, [&](const graph& inner) { found = found || keeps_bytes(inner); });
  }
  return found;
}

inline void mend_graph(graph& part, function_ref<bool(std::string_view)> restore) {
  mend_annotations(part, restore);
  for (node& op : part.nodes) {
    if (!op.rest.empty()) mend_sharding(part, op);
    for (attribute& entry : op.attributes) {
      const auto* inner = entry.value.get<graph>();
      if (inner == nullptr || !keeps_bytes(*inner)) continue;
      graph copy = *inner;
      mend_graph(copy, [](std::string_view) { return false; });
      entry.value = std::move(copy);
    }
  }
}

inline void list_reads(std::string_view body, std::size_t depth, std::vector<std::string_view>& names) {
  for (const std::string_view output : contents_of(body, field_of::graph_output))
    names.push_back(text_of(output, field_of::name));
  for (const std::string_view op : contents_of(body, field_of::graph_node)) {
    std::ranges::copy(contents_of(op, field_of::node_input), std::back_inserter(names));
    for (const std::string_view entry : contents_of(op, field_of::node_attribute))
      for (const kept_field& field : fields_of(entry))
        if (depth < limits::nesting &&
            (field.number == field_of::attribute_graph || field.number == field_of::attribute_graphs))
          list_reads(field.contents, depth + 1, names);
  }
}
}  // namespace detail

GRAFT_INLINE void mend_references(model& made, const model& source) {
  std::map<std::string_view, const tensor*> weights;
  if (!made.main.rest.empty())
    for (const initializer& weight : source.main.initializers)
      weights[source.main.values.name(weight.value)] = &weight.data;
  detail::mend_graph(made.main, [&](std::string_view name) {
    const auto found = weights.find(name);
    if (found == weights.end()) return false;
    if (const tensor* data = std::exchange(found->second, nullptr))
      made.main.initializers.push_back({made.main.values[name], *data});
    return true;
  });
  for (function& callee : made.functions) detail::mend_graph(callee.body, [](std::string_view) { return false; });
}

GRAFT_INLINE training_needs training_needs_of(const model& source) {
  namespace field_of = detail::field_of;
  std::vector<std::string_view> read, updated;
  for (const std::string_view training : detail::contents_of(source.rest, field_of::model_training)) {
    detail::list_reads(detail::text_of(training, field_of::training_algorithm), 0, read);
    for (const std::uint64_t list : {field_of::training_start, field_of::training_update})
      for (const std::string_view entry : detail::contents_of(training, list))
        updated.push_back(detail::text_of(entry, field_of::key));
  }
  const auto values_named = [&](const std::vector<std::string_view>& names) {
    std::set<value_id> found;
    for (const std::string_view name : names) found.insert(source.main.values.find(name));
    found.erase(value_id::none);
    return std::vector(found.begin(), found.end());
  };
  return {values_named(read), values_named(updated)};
}

GRAFT_INLINE void drop_training(model& made, std::vector<std::string>& warnings) {
  if (made.dialect != dialect::onnx || detail::contents_of(made.rest, detail::field_of::model_training).empty()) return;
  made.rest =
      residue(detail::filtered(made.rest, detail::field_of::model_training, [](std::string_view) { return false; }));
  warnings.emplace_back("the result leaves out the model's training graphs, which would not fit it");
}

}  // namespace graft
