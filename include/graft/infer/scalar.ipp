#pragma once

#include <cmath>
#include <graft/infer/scalar.hpp>

namespace graft {

namespace detail {

[[nodiscard]] inline dtype common_type(const scalar_parts& a, const scalar_parts& b) {
  const auto strength = [](const scalar_parts& one) {
    return std::tuple(is_floating(one.type), one.type != dtype::boolean, !one.adapts, info(one.type).bits);
  };
  // A literal takes the type even of a bool or of a narrow integer, unless it is a fraction.
  if (a.adapts != b.adapts && !is_floating((a.adapts ? a : b).type) && (a.adapts ? b : a).type != dtype::boolean)
    return (a.adapts ? b : a).type;
  return strength(a) >= strength(b) ? a.type : b.type;
}

[[nodiscard]] inline scalar item_among(expr position, std::span<const scalar> items, std::size_t first) {
  if (items.size() <= 1) return items.empty() ? scalar() : items[0];
  const std::size_t half = items.size() / 2;
  return where(position < first + half, item_among(position, items.first(half), first),
               item_among(position, items.subspan(half), first + half));
}

GRAFT_INLINE scalar converted(const scalar& value, dtype to) {
  scalar_parts parts = decompose(value);
  if (parts.type == to) return value;
  if (parts.kind == scalar_kind::formula && parts.formula.is_constant() && is_floating(to))
    parts = {.kind = scalar_kind::number, .number = static_cast<double>(parts.formula.offset()), .adapts = true};
  const bool is_literal = parts.kind == scalar_kind::number
                              ? is_floating(to)
                              : parts.kind == scalar_kind::formula && is_integer(to) && parts.formula.is_constant();
  if (!parts.adapts || !is_literal) return cast(value, to);
  parts.type = to;
  return scalar(std::move(parts));
}

}  // namespace detail

GRAFT_INLINE scalar::scalar() : scalar(scalar_parts{}) {}
GRAFT_INLINE scalar::scalar(const scalar&) = default;
GRAFT_INLINE scalar& scalar::operator=(const scalar&) = default;
GRAFT_INLINE scalar::~scalar() = default;

[[gnu::noinline]] GRAFT_INLINE scalar::scalar(double number)
    : scalar(scalar_parts{.kind = scalar_kind::number, .type = dtype::float64, .number = number, .adapts = true}) {}

[[gnu::noinline]] GRAFT_INLINE scalar::scalar(expr formula)
    : scalar(scalar_parts{.kind = scalar_kind::formula, .type = dtype::int64, .formula = formula, .adapts = true}) {}

[[gnu::noinline]] GRAFT_INLINE scalar::scalar(condition truth)
    : scalar(scalar_parts{
          .kind = scalar_kind::formula, .type = dtype::boolean, .formula = truth.form(), .adapts = true}) {}

[[gnu::noinline]] GRAFT_INLINE scalar::scalar(scalar_parts parts) {
  bool is_whole = parts.formula.known() && parts.when.known() &&
                  std::ranges::all_of(parts.indices, [](expr index) { return index.known(); });
  parts.size = parts.depth = 1;
  for (const scalar& operand : parts.operands) {
    is_whole = is_whole && operand.known();
    parts.size += operand.parts_->size;
    parts.depth = std::max(parts.depth, operand.parts_->depth + 1);
  }
  if (!is_whole || parts.size > limits::definition_size || parts.depth > limits::definition_depth) parts = {};
  parts_ = std::make_shared<const scalar_parts>(std::move(parts));
}

GRAFT_INLINE bool scalar::known() const { return parts_->kind != scalar_kind::unknown; }
GRAFT_INLINE dtype scalar::type() const { return parts_->type; }

[[gnu::noinline]] GRAFT_INLINE scalar scalar::of(scalar_function function, const scalar& a) {
  const dtype type = function >= f::sqrt && !is_floating(a.type()) ? dtype::float64 : a.type();
  return scalar(scalar_parts{.kind = scalar_kind::operation,
                             .type = type,
                             .operands = {detail::converted(a, type)},
                             .function = function,
                             .adapts = a.parts_->adapts});
}

[[gnu::noinline]] GRAFT_INLINE scalar scalar::of(scalar_function function, const scalar& a, const scalar& b) {
  const bool adapts = a.parts_->adapts && b.parts_->adapts;
  // Nobody who writes `scalar(1) / n` means 0.
  const dtype type = adapts && function == f::divide ? dtype::float64 : detail::common_type(*a.parts_, *b.parts_);
  return scalar(scalar_parts{.kind = scalar_kind::operation,
                             .type = function >= f::equal ? dtype::boolean : type,
                             .operands = {detail::converted(a, type), detail::converted(b, type)},
                             .function = function,
                             .adapts = adapts});
}

[[gnu::noinline]] GRAFT_INLINE scalar cast(const scalar& value, dtype to) {
  return scalar(scalar_parts{.kind = scalar_kind::cast, .type = to, .operands = {value}});
}

[[gnu::noinline]] GRAFT_INLINE scalar where(const scalar& test, const scalar& if_true, const scalar& if_false) {
  const scalar_parts &asked = decompose(test), &first = decompose(if_true), &second = decompose(if_false);
  const dtype type = detail::common_type(first, second);
  if (asked.kind == scalar_kind::formula && asked.formula.is_constant())
    return asked.formula.offset() != 0 ? if_true : if_false;
  return scalar(scalar_parts{.kind = scalar_kind::choice,
                             .type = type,
                             .operands = {detail::converted(test, dtype::boolean), detail::converted(if_true, type),
                                          detail::converted(if_false, type)},
                             .adapts = first.adapts && second.adapts});
}

GRAFT_INLINE scalar item_at(expr position, const std::vector<scalar>& items) {
  return detail::item_among(position, items, 0);
}

}  // namespace graft
