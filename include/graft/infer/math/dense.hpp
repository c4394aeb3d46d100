// Reading and writing the elements of small tensors by position. Every kernel is built on these.
#pragma once

#include <graft/infer/context.hpp>

namespace graft::math {

using position = integer_list;

/// The elements of an input of constant dims. Where it has no value they read as unknown.
class dense {
 public:
  dense(node_context c, std::size_t port) : elements_(c.has_value(port) ? c.value(port) : std::span<const element>()) {
    for (const expr dim : c.dims(port)) {
      if (!dim.is_constant()) c.unsupported({"input ", port, " is not a small tensor"});
      dims_.push_back(dim.constant().value_or(0));
    }
    if (!checked_product(dims_)) c.unsupported({"input ", port, " is not a small tensor"});
  }

  [[nodiscard]] const integer_list& dims() const { return dims_; }

  /// The element at `at`, which is aligned at the last dim and broadcasts.
  [[nodiscard, gnu::noinline]] element operator()(const position& at) const {
    if (elements_.empty()) return {};
    std::int64_t flat = 0;
    for (std::size_t k = 0; k < dims_.size(); ++k) {
      const std::int64_t index = dims_[k] == 1 ? 0 : at[at.size() - dims_.size() + k];
      if (index < 0 || index >= dims_[k]) return {};
      flat = flat * dims_[k] + index;
    }
    return elements_[to_index(flat)];
  }

 private:
  integer_list dims_;
  std::span<const element> elements_;
};

/// Steps to the next position in row-major order; false after the last.
inline bool advance(position& at, const integer_list& dims) {
  for (std::size_t k = at.size(); k-- > 0;) {
    if (++at[k] < dims[k]) return true;
    at[k] = 0;
  }
  return false;
}

/// Computes each element of an output whose dims have been set.
[[gnu::noinline]] inline void fill(node_context c, std::size_t port, function_ref<element(const position&)> compute) {
  if (!c.output(port).present()) return;
  if (!c.output(port).ranked) return c.unsupported({"the rank of the result is not known"});
  const shape dims = c.output(port).dims;
  integer_list extents;
  for (const expr dim : dims) extents.push_back(dim.constant().value_or(0));
  position at = position::filled(dims.size(), 0);
  for (element& out : c.set_value(port, dims)) {
    out = compute(at);
    advance(at, extents);
  }
}

/// Output 0, whose dims have been set, holds the elements of input 0 in the same order.
inline void keep_elements(node_context c) {
  const std::span<const element> in = c.value(0);
  std::size_t next = 0;
  fill(c, 0, [&](const position&) { return next < in.size() ? in[next++] : element(); });
}

/// The smallest and the largest element of an integer input; either may be unknown.
[[nodiscard]] inline std::pair<expr, expr> extremes(node_context c, std::size_t port) {
  const fact& in = c.input(port);
  if (!is_integer(in.type) || !c.has_value(port) || in.value.empty()) return {in.least(), in.most()};
  std::pair out{in.value[0].integer(), in.value[0].integer()};
  for (const element item : in.value.subspan(1))
    out = {min(out.first, item.integer()), max(out.second, item.integer())};
  return out;
}

/// Output 0 has these dims, and each element of input 0 occurs in it unless it is empty.
inline void rearrange(node_context c, const shape& dims) {
  c.set(0, dims);
  const auto [least, most] =
      c.input(0).has_value && !c.output(0).count() ? extremes(c, 0) : std::pair(c.input(0).least(), c.input(0).most());
  c.set_extremes(0, least, most);
}

[[nodiscard]] inline shape part_of(const shape& dims, std::size_t first, std::size_t last = limits::rank) {
  last = std::min(last, dims.size());
  return std::span(dims.begin() + std::min(first, last), dims.begin() + last);
}

[[nodiscard]] inline shape joined(shape first, const shape& second) {
  first.append(second);
  return first;
}

[[nodiscard]] inline shape with(shape dims, std::size_t axis, expr size) {
  dims[axis] = size;
  return dims;
}

[[nodiscard]] inline integer_list count_up(std::size_t first, std::size_t last) {
  integer_list out;
  for (std::size_t k = first; k < last && !out.overflowed(); ++k) out.push_back(to_signed(k));
  return out;
}

[[nodiscard]] inline expr_list as_exprs(const integer_list& numbers) {
  expr_list out;
  for (const std::int64_t number : numbers) out.push_back(number);
  return out;
}

/// Sizes that a model computes, as dims.
[[nodiscard]] inline shape as_dims(node_context c, const expr_list& sizes) {
  for (const expr size : sizes) c.require(size >= 0, {"expected a size, found ", size});
  return std::span<const expr>(sizes);
}

}  // namespace graft::math
