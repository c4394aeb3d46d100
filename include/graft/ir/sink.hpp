// What everything that builds a graph has in common. rewrite/emit.hpp adds nodes to any sink by their operator's type.
#pragma once

#include <graft/ir/graph.hpp>
#include <graft/support/function_ref.hpp>
#include <unordered_map>

namespace graft {

/// Builders ask for the same few axes and sizes all the time, so the nodes of a graph share those.
template <class Value> class constant_pool {
 public:
  /// Where the value for this tensor is kept, which is `none` at first. Null if the tensor is too large to share.
  [[nodiscard]] Value* slot(const tensor& data) {
    constexpr std::size_t largest = 128;  // bytes
    if (data.data.size() > largest || data.byte_size() != to_signed(data.data.size())) return nullptr;
    std::string key = concat({data.type, join(data.dims), ":", data.data.view()});
    return &values_.try_emplace(std::move(key), Value::none).first->second;
  }

 private:
  std::unordered_map<std::string, Value> values_;
};

class node_sink {
 public:
  /// The version of ai.onnx for which nodes are spelled.
  [[nodiscard]] virtual std::int64_t opset() const = 0;
  /// A value that no node defines yet.
  [[nodiscard]] virtual value_id new_value(std::string_view hint) = 0;
  /// Adds a node whose outputs are given.
  virtual void insert(node op) = 0;
  /// Makes `id` a constant.
  virtual void define(value_id id, tensor data) = 0;

  /// Hears of a node that `opset` cannot have. A sink that can fail does so.
  virtual void refuse(const error& /*why*/) {}

  value_id constant(tensor data, std::string_view hint = "constant") {
    const value_id id = new_value(hint);
    define(id, std::move(data));
    return id;
  }

  /// A constant that other nodes may read too.
  [[nodiscard]] value_id shared_constant(tensor data) {
    value_id* shared = constants_.slot(data);
    if (shared == nullptr) return constant(std::move(data));
    return *shared = *shared != value_id::none ? current(*shared) : constant(std::move(data));
  }

  /// Adds a node by the name of its operator, which nothing checks. It is of ai.onnx unless spelled `domain::Type`.
  void add(std::string_view type, value_list inputs, attribute_list attributes, value_list outputs) {
    const std::size_t split = type.rfind("::");
    node op{std::string(type), std::move(inputs), std::move(outputs), std::move(attributes)};
    if (split != std::string_view::npos) {
      op.domain = type.substr(0, split);
      op.type = type.substr(split + 2);
    }
    insert(std::move(op));
  }

  /// The same with one output, which is named after the operator.
  value_id add(std::string_view type, value_list inputs, attribute_list attributes = {}) {
    const value_id output = new_value(type);
    add(type, std::move(inputs), std::move(attributes), {output});
    return output;
  }

 protected:
  ~node_sink() = default;

  /// What stands for a value now, in a sink that can replace values.
  [[nodiscard]] virtual value_id current(value_id id) const { return id; }

 private:
  constant_pool<value_id> constants_;
};

}  // namespace graft
