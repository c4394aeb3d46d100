// Writing nodes for tensors whose dims are named by the indices of a definition.
#pragma once

#include <graft/expr/index.hpp>
#include <graft/rewrite/emit.hpp>

namespace graft {

/// It has one dim for each of `axes`, and is alike along every other index.
struct indexed {
  value_id value = value_id::none;
  dtype type = dtype::undefined;
  std::vector<expr> axes{};
};

/// How the sizes of a definition stand in the graph that is written.
class stored_sizes {
 public:
  /// The extent of a dim of this size. If it is another formula, the positions past the size are *padding*.
  [[nodiscard]] virtual expr stored(expr size) = 0;
  /// An int64 scalar, or none if the graph cannot have it.
  [[nodiscard]] virtual value_id value_of(expr symbol) = 0;

  [[nodiscard]] bool is_padded(expr size) { return !identical(stored(size), size); }
  [[nodiscard]] shape stored_dims(std::span<const expr> dims) {
    shape out;
    for (const expr size : dims) out.push_back(stored(size));
    return out;
  }

 protected:
  ~stored_sizes() = default;
};

/// What is known of the numbers in some padding. Arithmetic masks the tamer ones, and is much faster than a Where.
enum class junk_kind : std::uint8_t { any, finite_or_lowest, finite };

/// It needs opset 13. A node that it has added before is not added again. The first fault sticks.
class indexed_writer final : public node_sink {
 public:
  indexed_writer(node_sink& out, stored_sizes& sizes) : out_(out), sizes_(sizes) {}
  indexed_writer(const indexed_writer&) = delete;
  indexed_writer& operator=(const indexed_writer&) = delete;
  ~indexed_writer() = default;

  [[nodiscard]] std::int64_t opset() const override { return out_.opset(); }
  [[nodiscard]] value_id new_value(std::string_view hint) override { return out_.new_value(hint); }
  void insert(node op) override { out_.insert(std::move(op)); }
  void define(value_id id, tensor data) override { out_.define(id, std::move(data)); }
  void refuse(const error& why) override {
    if (outcome_) outcome_ = why;
  }
  /// The first fault since the last call.
  result<> take_outcome() { return std::exchange(outcome_, {}); }

  [[nodiscard]] stored_sizes& sizes() const { return sizes_; }
  [[nodiscard]] expr stored_extent(expr index) const { return sizes_.stored(extent_of(index)); }

  // Plain values.

  /// As `emit`, for a node whose attributes are integers or lists of them.
  template <operator_type Op>
  [[nodiscard]] value_id shared(const std::type_identity_t<port_values<Op>>& inputs, settings<Op> given = {}) {
    return shared(node_of<Op>(*this, inputs, given));
  }
  [[nodiscard]] value_id shared(node op);
  /// A scalar. A number that the type cannot hold becomes the nearest that it can.
  [[nodiscard]] value_id literal(double number, dtype type);
  /// An int64 scalar, and a list of int64.
  [[nodiscard]] value_id number(expr size) { return formula(size).value; }
  [[nodiscard]] value_id list(std::span<const expr> numbers);
  [[nodiscard]] value_id list(std::initializer_list<expr> numbers) { return list({numbers.begin(), numbers.size()}); }
  /// The list from 0 up to `count`.
  [[nodiscard]] value_id counting(expr count);
  [[nodiscard]] value_id reshaped(value_id source, const shape& dims);
  [[nodiscard]] value_id sliced(value_id source, std::size_t dim, expr begin, expr end, std::int64_t step = 1);
  /// int64 positions, each brought into a dim of this extent.
  [[nodiscard]] value_id clamped(value_id positions, expr extent);

  // Indexed values.

  /// A tensor of these true dims, with an index for each.
  [[nodiscard]] static indexed with_indices(value_id value, const fact& about, arena& symbols);
  /// Of int64, or of bool for the form of a condition.
  [[nodiscard]] indexed formula(expr e);
  /// From here on, `index` stands for these int64 positions in a formula.
  void bind(expr index, indexed positions);
  void forget_bindings();
  [[nodiscard]] bool is_bound(expr index) const { return bound_.contains(index); }

  [[nodiscard]] indexed converted(const indexed& source, dtype type);
  /// The axes of both, in an order that suits the one with more.
  [[nodiscard]] std::vector<expr> merged(const std::vector<expr>& a, const std::vector<expr>& b);
  /// `source` as a value that broadcasts against one of these axes, which include its own.
  [[nodiscard]] value_id aligned(const indexed& source, const std::vector<expr>& axes);
  /// The same, with every dim whole.
  [[nodiscard]] indexed expanded(const indexed& source, const std::vector<expr>& axes);

  /// An operator that broadcasts. The result has the type of the first operand, unless one is given.
  template <operator_type Op>
  [[nodiscard]] indexed apply(std::initializer_list<indexed> operands, dtype type = dtype::undefined,
                              settings<Op> given = {}) {
    return apply(Op::decl, operands, type, attributes_of<Op>(given));
  }
  [[nodiscard]] indexed apply(const schema& decl, std::initializer_list<indexed> operands,
                              dtype type = dtype::undefined, attribute_list attributes = {});
  [[nodiscard]] indexed chosen(const indexed& test, const indexed& if_true, const indexed& if_false);

  /// Where none of these indices lies in padding. Nothing if none of them has any.
  [[nodiscard]] std::optional<indexed> inside(std::span<const expr> indices);
  /// `source` with `filler` in the padding along these indices.
  [[nodiscard]] indexed filled(const indexed& source, std::span<const expr> indices, double filler, junk_kind junk);
  /// The work of all masks so far, in elements that a product would take as long for.
  [[nodiscard]] double masking_work() const { return masking_work_; }

 private:
  [[nodiscard]] value_id unknown_formula(expr e, const std::vector<expr>& axes);
  [[nodiscard]] value_id from_table(expr e);
  [[nodiscard]] double elements_of(const std::vector<expr>& axes) const;

  node_sink& out_;
  stored_sizes& sizes_;
  std::unordered_map<std::string, value_id> nodes_;
  std::unordered_map<expr, value_id> formulas_, bound_formulas_;
  std::unordered_map<expr, indexed> bound_;
  double masking_work_ = 0;
  result<> outcome_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/indexed.ipp>
#endif
