// Joining tensors along an axis, splitting them, and padding them.
#pragma once

#include <graft/infer/math/dense.hpp>

namespace graft::math {

/// Which inputs hold the tensors: every `step`-th from `first` on, but for `trailing` at the end.
struct port_run {
  std::size_t first = 0, step = 1, trailing = 0;
};

[[nodiscard]] std::vector<std::size_t> ports_of(node_context c, port_run run);

void concat_shape(node_context c, std::int64_t given_axis, port_run run = {});

void concat_elements(node_context c, std::int64_t given_axis, port_run run = {});

/// A tensor cut into consecutive pieces, one for each output.
struct split_plan {
  std::size_t source = 0;  // the port
  std::size_t axis = 0;
  std::vector<expr> sizes{};
};

/// The sizes that an input lists; unknown if it has no value.
[[nodiscard]] std::vector<expr> listed_sizes(node_context c, std::size_t port);

/// With `ragged`, the last piece is the shorter one where the size does not divide.
[[nodiscard]] std::vector<expr> equal_sizes(node_context c, expr total, bool ragged);

void split_shape(node_context c, const split_plan& plan);

void split_elements(node_context c, const split_plan& plan);

/// How much is added at each end of each dim of input 0. A negative amount crops.
struct padding {
  shape before, after;
  std::string_view mode = "constant";
};

/// `amounts` holds the beginnings of all `axes`, then their ends.
[[nodiscard]] padding padding_of(node_context c, const expr_list& amounts, const integer_list& axes,
                                 std::string_view mode);

void pad_shape(node_context c, const padding& pads);

void pad_elements(node_context c, const padding& pads, element filler);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/concat.ipp>
#endif
