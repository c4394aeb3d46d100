// Visiting every tensor of a model, however deep it lies.
#pragma once

#include <graft/ir/model.hpp>
#include <graft/support/function_ref.hpp>

namespace graft {

using tensor_edit = function_ref<void(tensor&)>;

void edit_tensors(graph& target, tensor_edit edit);
void edit_tensors(attribute_list& attributes, tensor_edit edit);

namespace detail {
inline void edit_inside(tensor& target, tensor_edit edit) { edit(target); }
inline void edit_inside(sparse_tensor& target, tensor_edit edit) {
  edit(target.values);
  edit(target.indices);
}
inline void edit_inside(graph& target, tensor_edit edit) { edit_tensors(target, edit); }
inline void edit_inside(named_attributes& target, tensor_edit edit) { edit_tensors(target.attributes, edit); }
template <class T> void edit_inside(std::vector<T>& items, tensor_edit edit) {
  for (T& item : items) edit_inside(item, edit);
}

/// Attribute values are shared, so an edit goes to a copy.
template <class... T> void edit_value(attribute_value& value, tensor_edit edit) {
  const auto attempt = [&]<class Held>(const Held* held) {
    if (held == nullptr) return;
    Held copy = *held;
    edit_inside(copy, edit);
    value = std::move(copy);
  };
  ((attempt(value.get<T>()), attempt(value.get<std::vector<T>>())), ...);
}
}  // namespace detail

inline void edit_tensors(attribute_list& attributes, tensor_edit edit) {
  for (attribute& entry : attributes)
    detail::edit_value<tensor, sparse_tensor, graph, named_attributes>(entry.value, edit);
}

inline void edit_tensors(graph& target, tensor_edit edit) {
  for (initializer& weight : target.initializers) edit(weight.data);
  detail::edit_inside(target.sparse_initializers, edit);
  for (node& op : target.nodes) edit_tensors(op.attributes, edit);
  edit_tensors(target.attributes, edit);
}

inline void edit_tensors(model& target, tensor_edit edit) {
  edit_tensors(target.main, edit);
  detail::edit_inside(target.subgraphs, edit);
  edit_tensors(target.attributes, edit);
  for (function& entry : target.functions) {
    edit_tensors(entry.body, edit);
    edit_tensors(entry.defaults, edit);
  }
}

}  // namespace graft
