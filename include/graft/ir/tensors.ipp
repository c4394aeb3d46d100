#pragma once

#include <graft/ir/tensors.hpp>

namespace graft {

namespace detail {

/// `Tensor` is `const tensor` for a walk that only reads.
template <class Tensor> class tensor_walk {
  template <class T> using part = std::conditional_t<std::is_const_v<Tensor>, const T, T>;

 public:
  explicit tensor_walk(function_ref<void(Tensor&)> visit) : visit_(visit) {}

  void operator()(part<model>& whole) const {
    (*this)(whole.main);
    each(whole.subgraphs);
    each(whole.attributes);
    for (auto& entry : whole.functions) {
      (*this)(entry.body);
      each(entry.defaults);
    }
  }

 private:
  void each(auto& items) const {
    for (auto& item : items) (*this)(item);
  }
  void operator()(Tensor& data) const { visit_(data); }
  void operator()(part<sparse_tensor>& data) const {
    visit_(data.values);
    visit_(data.indices);
  }
  void operator()(part<named_attributes>& group) const { each(group.attributes); }
  void operator()(part<graph>& body) const {
    for (auto& weight : body.initializers) visit_(weight.data);
    each(body.sparse_initializers);
    for (auto& op : body.nodes) each(op.attributes);
    each(body.attributes);
  }
  void operator()(part<attribute>& entry) const { inside<tensor, sparse_tensor, graph, named_attributes>(entry.value); }

  template <class... T> void inside(part<attribute_value>& value) const {
    const auto one = [&](auto& held) { (*this)(held); };
    const auto many = [&](auto& held) { each(held); };
    ((enter<T>(value, one), enter<std::vector<T>>(value, many)), ...);
  }

  /// Attribute values are shared, so an edit goes to a copy.
  template <class T> static void enter(part<attribute_value>& value, auto walk) {
    const T* held = value.template get<T>();
    if (held == nullptr) return;
    if constexpr (std::is_const_v<Tensor>) {
      walk(*held);
    } else {
      T copy = *held;
      walk(copy);
      value = std::move(copy);
    }
  }

  function_ref<void(Tensor&)> visit_;
};

}  // namespace detail

GRAFT_INLINE void for_each_tensor(const model& source, function_ref<void(const tensor&)> visit) {
  detail::tensor_walk<const tensor>{visit}(source);
}

GRAFT_INLINE result<> detach_tensors(model& target) {
  result<> verdict;
  edit_tensors(target, [&](tensor& data) {
    if (data.storage == tensor_storage::external && !data.source) return;  // only its reader knows where it is
    const result<blob> bytes = data.bytes();
    if (!bytes) {
      verdict = bytes.error();
      return;
    }
    data.data = blob(std::string(bytes->view()));
    if (!std::exchange(data.source, nullptr)) return;
    data.storage = tensor_storage::raw;
    data.external.clear();
  });
  return verdict;
}

GRAFT_INLINE void edit_tensors(model& target, function_ref<void(tensor&)> edit) {
  detail::tensor_walk<tensor>{edit}(target);
}

}  // namespace graft
