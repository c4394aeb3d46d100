// Definitions that reduce along some dims, or that normalize by what such a reduction gives.
#pragma once

#include <graft/infer/definition.hpp>
#include <graft/infer/math/reduce.hpp>

namespace graft::math {

using term_at = function_ref<scalar(const shape&)>;

/// `term` over all positions of input 0 that differ from `at` only along `axes`.
[[nodiscard]] scalar along_axes(defining_context c, reducer how, const integer_list& axes, const shape& at,
                                term_at term);

/// The position in input 0 of the first element that is reduced to the output's.
[[nodiscard]] shape first_reduced(defining_context c, const reduction& how);

/// What a reduction does with each element before it combines them, or with their total.
enum class reduced_as : std::uint8_t { plain, magnitudes, squares, root_of_squares, logarithm, log_of_exponentials };

[[nodiscard]] scalar reduced(defining_context c, const reduction& over, reducer how,
                             reduced_as form = reduced_as::plain);

/// Where the largest or the smallest element is. Of several it is the first, or the last.
[[nodiscard]] scalar place_of(defining_context c, const reduction& over, reducer how, bool takes_last = false);

/// A running total along the axis in input 1.
[[nodiscard]] scalar accumulated(defining_context c, reducer how, bool exclusive, bool reverse);

/// Input 0 less the largest along `axes`, and the sum of the exponentials of those differences.
struct softmax_parts {
  scalar shifted, total;
};
[[nodiscard]] softmax_parts softmax_of(defining_context c, const integer_list& axes, const shape& at);
[[nodiscard]] scalar softmax(defining_context c, const integer_list& axes, bool logarithmic);

struct moments {
  scalar mean, variance;
};
/// Of the elements of input 0 that `place` gives for the positions in a box of `extents`. Without `centres`, the mean
/// counts as 0.
[[nodiscard]] moments moments_of(defining_context c, const shape& extents, function_ref<shape(const shape&)> place,
                                 bool centres = true);
[[nodiscard]] moments moments_of(defining_context c, const integer_list& axes, const shape& at, bool centres = true);

/// Output 0 of a normalization before its scale and its bias.
[[nodiscard]] scalar standardized(defining_context c, const moments& of, double epsilon);

/// The ports of the scale and the bias of a layer normalization, which broadcast and may be left out.
struct layer_ports {
  std::size_t scale = 1, bias = 2;
};
/// Output 0 is the normalized input. The last output is the inverse of its deviation, and the one between its mean.
[[nodiscard]] scalar layer_normalized(defining_context c, const integer_list& axes, double epsilon, bool centres,
                                      layer_ports ports = {});

/// The loss of the labels in input 1, with the optional weights of input 2. `score` gets a position in input 0.
[[nodiscard]] scalar loss(defining_context c, std::string_view reduction, std::optional<std::int64_t> ignored_label,
                          term_at score);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/define/math/reductions.ipp>
#endif
