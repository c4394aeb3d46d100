// Typed descriptions of a few connected nodes:
//
//     op<onnx::Add>(op<onnx::MatMul>(any("x"), constant("weights")).once(), constant("bias"))
//
// A matcher is a constant. Its type knows the operator at its root, so that the names of ports and attributes are
// checked while compiling. Its value is a flat list of steps, which one function interprets for all matchers.
#pragma once

#include <array>
#include <graft/infer/context.hpp>
#include <graft/registry/properties.hpp>

namespace graft {

namespace detail {
enum class step_kind : std::uint8_t { any, constant, number, node, attribute, choice };

/// One vertex of a matcher's tree. The steps of its operands follow it.
struct match_step {
  step_kind kind = step_kind::any;
  std::uint8_t size = 1;  // of its subtree
  std::uint8_t port = 0;  // of the node that reads it
  bool is_read_once = false;
  const schema* decl = nullptr;  // a node has this or `property`
  bool operator_properties::* property = nullptr;
  std::string_view name{};  // of a capture, or of an attribute
  double number = 0;
};

template <class Op, std::size_t Operands> struct check_operands {
  static_assert(Operands == 0 || has_port(Op::decl.inputs, Operands - 1),
                "graft: the matcher has more operands than the schema has inputs");
};
}  // namespace detail

/// `Op` is the operator at the root, or `void`.
template <class Op, std::size_t Size> struct matcher {
  using root = Op;
  std::array<detail::match_step, Size> steps{};

  /// Captures the value under this name. Where a name occurs twice, both places must hold the same value.
  [[nodiscard]] constexpr matcher as(std::string_view name) const {
    matcher out = *this;
    out.steps[0].name = name;
    return out;
  }

  /// Nothing else may read the value, so that its node goes when the match is replaced.
  [[nodiscard]] constexpr matcher once() const {
    matcher out = *this;
    out.steps[0].is_read_once = true;
    return out;
  }

  /// An integer attribute must have this value, if only by default.
  template <operator_type Root = Op>
  [[nodiscard]] constexpr matcher<Op, Size + 1> with(std::type_identity_t<attribute_key<Root, std::int64_t>> key,
                                                     int value) const {
    const detail::match_step test{.kind = detail::step_kind::attribute,
                                  .name = Root::decl.attributes[key.index].name,
                                  .number = static_cast<double>(value)};
    return joined(matcher<void, 1>{{test}}, 0);
  }

  /// The input of this name must match too.
  template <class Inner, std::size_t More, operator_type Root = Op>
  [[nodiscard]] constexpr matcher<Op, Size + More> input(std::type_identity_t<input_key<Root>> key,
                                                         const matcher<Inner, More>& operand) const {
    return joined(operand, key.index);
  }

  /// As `input`, by number.
  template <class Inner, std::size_t More>
  [[nodiscard]] constexpr matcher<Op, Size + More> joined(const matcher<Inner, More>& operand, std::size_t port) const {
    static_assert(Size + More < 256, "graft: the matcher is too large");
    matcher<Op, Size + More> out;
    for (std::size_t k = 0; k < Size; ++k) out.steps[k] = steps[k];
    for (std::size_t k = 0; k < More; ++k) out.steps[Size + k] = operand.steps[k];
    out.steps[0].size = Size + More;
    out.steps[Size].port = static_cast<std::uint8_t>(port);
    return out;
  }
};

namespace detail {
template <class Root> [[nodiscard]] constexpr Root with_operands(std::size_t, const Root& root) { return root; }
template <class Root, class First, class... Rest>
[[nodiscard]] constexpr auto with_operands(std::size_t port, const Root& root, const First& first,
                                           const Rest&... rest) {
  return with_operands(port + 1, root.joined(first, port), rest...);
}
}  // namespace detail

namespace matchers {

/// Any value.
[[nodiscard]] constexpr matcher<void, 1> any(std::string_view name = {}) {
  return {{detail::match_step{.name = name}}};
}

/// A constant tensor.
[[nodiscard]] constexpr matcher<void, 1> constant(std::string_view name = {}) {
  return {{detail::match_step{.kind = detail::step_kind::constant, .name = name}}};
}

/// A constant of any dims that is full of this number. A fraction may be off by as much as float32 rounds it.
[[nodiscard]] constexpr matcher<void, 1> number(double value) {
  return {{detail::match_step{.kind = detail::step_kind::number, .number = value}}};
}

/// Output 0 of a node of `Op`, whose first inputs match. Those of a commutative operator match in either order.
template <operator_type Op, class... Operand> [[nodiscard]] constexpr auto op(const Operand&... operands) {
  static_assert(sizeof(detail::check_operands<Op, sizeof...(Operand)>) != 0);
  return detail::with_operands(
      0, matcher<Op, 1>{{detail::match_step{.kind = detail::step_kind::node, .decl = &Op::decl}}}, operands...);
}

/// As `op`, for every pure operator that has a property: `having(&operator_properties::reshaping, any("x"))`.
template <class... Operand>
[[nodiscard]] constexpr auto having(bool operator_properties::* property, const Operand&... operands) {
  return detail::with_operands(
      0, matcher<void, 1>{{detail::match_step{.kind = detail::step_kind::node, .property = property}}}, operands...);
}

/// The first of these that leads to a rewrite.
template <class... Choice> [[nodiscard]] constexpr auto one_of(const Choice&... choices) {
  return detail::with_operands(0, matcher<void, 1>{{detail::match_step{.kind = detail::step_kind::choice}}},
                               choices...);
}

}  // namespace matchers

}  // namespace graft
