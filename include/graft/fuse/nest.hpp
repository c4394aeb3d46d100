// Loops that compute one buffer, and what a host can ask about them.
#pragma once

#include <graft/fuse/program.hpp>

namespace graft {

struct loop_nest {
  std::vector<node_id> nodes{};  // whose work it does, in the order of the program; a view may be in several nests
  /// As a step has them. A host may append scratch buffers to `writes`, which then last as long as the nest.
  std::vector<buffer_id> reads{}, writes{};
  /// Indices, the outermost first. A dim that is divided by a factor of its size has one for each part.
  std::vector<expr> loops{};
  std::vector<expr> position{};  // of the element in `writes[0]`, as formulas in the loops
  /// If some reduction depends on only the first loops, this counts them; those after them sweep one *row*. Such a
  /// reduction is computed once for each row, before any of it is stored.
  std::optional<std::size_t> rows{};
  /// Of a recurrence: how many of the first loops have to run in order.
  std::size_t ordered = 0;
  /// The element, whose loads read buffers. Where a row needs something costly twice, a first pass stores that in the
  /// row itself, and a second loads it from there. A kernel has none.
  std::vector<scalar> passes{};
  std::size_t levels = 0;
  bool is_claimed = false;  // as a contraction; its two factors are then bare loads wherever its node has those
  std::string obstacle{};

  [[nodiscard]] bool is_kernel() const { return passes.empty(); }
  [[nodiscard]] const scalar& body() const { return passes.back(); }
};

/// A sum of products in which an element of a factor serves several outputs, as in a matrix product or a convolution.
struct contraction {
  scalar sum;
  std::array<scalar, 2> factors;
  std::array<std::vector<expr>, 2> own;  // the loops on which only that factor depends
  std::vector<expr> shared;              // all others
};

/// Nothing unless it is the one reduction of `body`, which always computes it.
[[nodiscard]] std::optional<contraction> contraction_of(const scalar& body, std::span<const expr> loops);

/// Whether a nest would only copy a buffer in the order of its memory, so that both can be the same bytes.
[[nodiscard]] bool is_view(const loop_program& program, const loop_nest& nest);

/// Whether a nest may store its result over a buffer that it reads. It has to read that only at its own position, or in
/// the reductions of its row.
[[nodiscard]] bool may_overwrite(const loop_program& program, const loop_nest& nest, buffer_id read);

/// Runs a loop, or an index of a reduction, as two: `formula` of `parts` takes its place.
void split_loop(loop_nest& nest, expr index, const std::vector<expr>& parts, expr formula);

/// The quotients and remainders that are in a formula and depend on an index.
[[nodiscard]] std::vector<expr_parts> divisions_in(expr formula);

/// Its loops, and a line for each pass.
[[nodiscard]] std::string to_string(const loop_program& program, const loop_nest& nest);

namespace detail {
/// Whether the result of a function takes many cycles.
[[nodiscard]] constexpr bool is_costly(const scalar_parts& parts) {
  return parts.kind == scalar_kind::operation &&
         ((parts.function >= scalar_function::sqrt && parts.function <= scalar_function::atanh) ||
          (parts.function >= scalar_function::divide && parts.function <= scalar_function::power));
}

/// The position of a nest's element that a reduction over its whole row has reached; nothing for another reduction.
[[nodiscard]] std::optional<std::vector<expr>> position_in_row(const loop_nest& nest, const scalar_parts& reduction);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/fuse/nest.ipp>
#endif
