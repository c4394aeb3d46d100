// What is known about one value.
#pragma once

#include <graft/infer/element.hpp>
#include <graft/ir/value_type.hpp>
#include <graft/support/fixed_vector.hpp>

namespace graft {

using shape = fixed_vector<expr, limits::rank>;
/// Axes, pads, strides and the like.
using integer_list = fixed_vector<std::int64_t, 2 * limits::rank>;
using expr_list = fixed_vector<expr, 2 * limits::rank>;

/// A view into the memory of the workspace that made it, and into the model.
struct fact {
  value_kind kind = value_kind::unknown;
  dtype type = dtype::undefined;  // of a tensor's elements, or a map's keys
  bool ranked = false;
  bool has_value = false;  // `value` is there, though single elements may be unknown
  bool trusted = false;    // rests on a shape that the file states and graft could not check
  std::span<const expr> dims{};
  std::span<const element> value{};  // row-major
  const tensor* constant = nullptr;  // the data, for a constant of any size
  /// The smallest and the largest element of an integer tensor, unless it is empty. For a list of coordinates, such a
  /// pair for each position of the last dim.
  std::span<const expr> extremes{};
  /// No unknown element is above this. A report keeps it for a mask, its sums, and what comes out of float16.
  expr ceiling{};
  /// Of a sequence; 0 or 1 for an optional.
  expr length{};
  /// One fact for each item of a sequence if their number equals `length`; otherwise one that covers them all.
  std::span<const fact> items{};
  /// Of a graph input that has reached this point unchanged: its dims as they were declared.
  const expr* input_dims = nullptr;
  /// The pass over a graph sets these two. Facts with the same serial, other than 0, are of the same value.
  std::uint32_t serial = 0;
  bool from_data = false;  // its elements depend on those of an input, or on chance

  [[nodiscard]] bool present() const { return kind != value_kind::absent; }
  /// The number of elements, if it is a constant.
  [[nodiscard]] std::optional<std::int64_t> count() const { return ranked ? product(dims).constant() : std::nullopt; }
  [[nodiscard]] expr least() const { return extremes.size() == 2 ? extremes[0] : expr(); }
  [[nodiscard]] expr most() const { return extremes.size() == 2 ? extremes[1] : expr(); }
  [[nodiscard]] bool lists_items() const { return identical(length, to_signed(items.size())); }
};

[[nodiscard]] inline std::string to_string(const shape& dims) { return "[" + join(dims) + "]"; }
[[nodiscard]] inline std::string to_string(const integer_list& items) { return "[" + join(items) + "]"; }

/// `float32[batch, 3]`, `int64[...]` or `sequence of float32[n]`.
[[nodiscard]] inline std::string to_string(const fact& inferred) {
  if (inferred.kind == value_kind::tensor || inferred.kind == value_kind::unknown)
    return concat({inferred.type == dtype::undefined ? "?" : to_string(inferred.type), "[",
                   inferred.ranked ? join(inferred.dims) : "...", "]"});
  if (inferred.items.empty()) return std::string(to_string(inferred.kind));
  return concat({inferred.kind, " of ", join(inferred.items.first(std::min<std::size_t>(inferred.items.size(), 4))),
                 inferred.items.size() > 4 ? ", ..." : ""});
}

/// The dims, if all are constants.
[[nodiscard]] inline std::optional<std::vector<std::int64_t>> constant_dims(const fact& inferred) {
  std::vector<std::int64_t> out;
  for (const expr dim : inferred.dims) {
    if (!dim.is_constant()) return std::nullopt;
    out.push_back(dim.offset());
  }
  return inferred.ranked ? std::optional(std::move(out)) : std::nullopt;
}

/// Whether the type and every dim are known, in terms of input sizes and sizes that the data decides.
[[nodiscard]] inline bool is_exact(const fact& inferred) {
  if (inferred.kind == value_kind::tensor)
    return inferred.type != dtype::undefined && inferred.ranked &&
           std::ranges::none_of(inferred.dims, [](expr dim) { return origin_of(dim) == symbol_origin::lost; });
  return inferred.kind != value_kind::unknown &&
         std::ranges::all_of(inferred.items, [](const fact& item) { return is_exact(item); });
}

}  // namespace graft
