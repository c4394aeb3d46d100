// Along which axes an operator can be cut, and what a cut means for its inputs.
#pragma once

#include <graft/infer/math/window.hpp>
#include <graft/registry/trait.hpp>
#include <graft/slice/region.hpp>

namespace graft {

/// How the results of the pieces make the whole result.
enum class combine : std::uint8_t { none, concatenate, sum, max, min, weighted_mean, product, select_again };

[[nodiscard]] constexpr std::string_view to_string(combine how) {
  constexpr std::array names{"none", "concatenate", "sum", "max", "min", "weighted mean", "product", "select again"};
  return names[static_cast<std::size_t>(how)];
}

/// What a window sees past the ends of its input.
struct border {
  enum class kind : std::uint8_t {
    unstated,
    constant,  // input `filler`, or zero if there is no such input
    lowest,    // something that never wins a maximum
    skipped,   // nothing: it takes the mean of the rest
    edge,
    reflection
  };
  kind sees = kind::unstated;
  std::size_t filler = std::numeric_limits<std::size_t>::max();
  /// How often some position may be mirrored: more than once where the overhang may be longer than the input.
  enum class mirroring : std::uint8_t { never, once, repeatedly } mirrors = mirroring::never;
};

/// The numbers that some kinds of axis need.
struct axis_geometry {
  window sweep{};
  /// `grow` output positions stand for `shrink` input positions, and may read `halo` more on each side.
  std::int64_t grow = 1, shrink = 1, halo = 0;
  border outside{};
  /// Whether a runtime may multiply the neighbours of a position by 0, so that a NaN among them spreads.
  bool touches_neighbours = false;
};

/// Specialize with `name`, `number`, `pieces` (a `combine`), and
/// `static range input_range(range output, expr input_extent, const axis_geometry&)`, and
/// `static constexpr bool overhangs = true` if that range may reach past the input.
template <class Kind> struct axis_rule : unspecialized {};

/// A kind at run time.
struct axis_kind {
  std::string_view name;
  int number = 0;
  combine pieces = combine::none;
  range (*input_range)(range, expr, const axis_geometry&) = nullptr;
  bool overhangs = false;
};

namespace detail {
template <class Kind>
concept has_axis_rule = requires(range part, expr extent, axis_geometry geometry) {
  axis_kind{axis_rule<Kind>::name, axis_rule<Kind>::number, axis_rule<Kind>::pieces};
  { axis_rule<Kind>::input_range(part, extent, geometry) } -> std::same_as<range>;
};

template <class Kind>
concept overhanging = axis_rule<Kind>::overhangs;

template <class Kind> [[nodiscard]] constexpr axis_kind make_axis_kind() {
  static_assert(has_axis_rule<Kind>,
                "graft: a kind of axis needs an axis_rule with name, number, pieces and input_range");
  using rule = axis_rule<Kind>;
  if constexpr (has_axis_rule<Kind>)
    return {rule::name, rule::number, rule::pieces, &rule::input_range, overhanging<Kind>};
  return {};
}
}  // namespace detail

template <class Kind> inline constexpr axis_kind axis_kind_of = detail::make_axis_kind<Kind>();

/// How an axis repeats: each time that its output moves on by `makes` positions, its inputs move on by `reads`. Those
/// outputs depend on `reach` positions, of which the first lies `before` the place that they stand for. Tiling and
/// streaming both go by this.
struct axis_cycle {
  std::int64_t reads = 1, makes = 1;
  expr before = 0, reach = 1;
};

/// A dim of the tensor at a port.
struct cut {
  std::size_t port = 0;
  std::size_t dim = 0;
  friend bool operator==(cut, cut) = default;
};

/// One axis of an operator. A tensor that is not listed lacks the axis, and every piece needs it whole.
struct axis_description {
  axis_kind kind;
  std::vector<cut> inputs, outputs;
  axis_geometry geometry{};
  /// Inputs that are cut where the output is, and not by the kind's rule, as the bias of a convolution in groups is.
  std::vector<cut> beside{};
  /// Inputs that apply once, after the pieces are combined, as a bias does to a sum. The pieces run without them.
  std::vector<std::size_t> once{};

  /// If there are any, the window sweeps a row of positions that is just as long as it needs, and position `p` of that
  /// row is `p + shifts[k]` of input `k`. A Slice so skips its start, and each input of a Concat has a part of the row.
  std::vector<expr> shifts{};

  template <class Kind> [[nodiscard]] bool is() const { return kind.number == axis_kind_of<Kind>.number; }
};

/// Whether the pieces of two axes read the same positions.
[[nodiscard]] inline bool has_same_geometry(const axis_description& a, const axis_description& b) {
  const axis_geometry &g = a.geometry, &h = b.geometry;
  return a.kind.pieces == b.kind.pieces && a.kind.overhangs == b.kind.overhangs && identical(a.shifts, b.shifts) &&
         std::tuple(g.grow, g.shrink, g.halo, g.sweep.stride) == std::tuple(h.grow, h.shrink, h.halo, h.sweep.stride) &&
         identical(g.sweep.reach(), h.sweep.reach()) && identical(g.sweep.before, h.sweep.before);
}

}  // namespace graft
