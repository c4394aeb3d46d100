// GE's 13 kinds of axis, under its names and numbers.
#pragma once

#include <graft/slice/axis.hpp>
#include <graft/support/type_map.hpp>

namespace graft {

namespace axis {
struct unsplit;
struct elementwise;
struct reduce_sum;
struct reduce_max;
struct reduce_min;
struct reduce_mean;
struct transpose;
struct sliding_window;
struct reduce_gather;
struct sliding_window_grad;
struct element_with_shape_value;
struct reduce_prod;
struct elementwise_with_factor;
}  // namespace axis

namespace detail {
template <int Number> struct same_positions {
  static constexpr int number = Number;
  static constexpr combine pieces = combine::concatenate;
  static range input_range(range output, expr, const axis_geometry&) { return output; }
};

template <int Number, combine Pieces> struct all_positions {
  static constexpr int number = Number;
  static constexpr combine pieces = Pieces;
  static range input_range(range, expr extent, const axis_geometry&) { return {0, extent}; }
};
}  // namespace detail

template <> struct axis_rule<axis::unsplit> : detail::all_positions<0, combine::none> {
  static constexpr std::string_view name = "UNSPLIT";
};
template <> struct axis_rule<axis::elementwise> : detail::same_positions<1> {
  static constexpr std::string_view name = "ELEMENTWISE";
};
template <> struct axis_rule<axis::reduce_sum> : detail::all_positions<2, combine::sum> {
  static constexpr std::string_view name = "REDUCESUM";
};
template <> struct axis_rule<axis::reduce_max> : detail::all_positions<3, combine::max> {
  static constexpr std::string_view name = "REDUCEMAX";
};
template <> struct axis_rule<axis::reduce_min> : detail::all_positions<4, combine::min> {
  static constexpr std::string_view name = "REDUCEMIN";
};
template <> struct axis_rule<axis::reduce_mean> : detail::all_positions<5, combine::weighted_mean> {
  static constexpr std::string_view name = "REDUCEMEAN";
};
template <> struct axis_rule<axis::transpose> : detail::same_positions<6> {
  static constexpr std::string_view name = "TRANSPOSE";
};
template <> struct axis_rule<axis::reduce_gather> : detail::all_positions<8, combine::select_again> {
  static constexpr std::string_view name = "REDUCEGATHER";
};
template <> struct axis_rule<axis::element_with_shape_value> : detail::same_positions<10> {
  static constexpr std::string_view name = "ELEMENTWITHSHAPEVALUE";
};
template <> struct axis_rule<axis::reduce_prod> : detail::all_positions<11, combine::product> {
  static constexpr std::string_view name = "REDUCEPROD";
};

template <> struct axis_rule<axis::sliding_window> {
  static constexpr std::string_view name = "SLIDINGWINDOW";
  static constexpr int number = 7;
  static constexpr bool overhangs = true;
  static constexpr combine pieces = combine::concatenate;
  /// What overhangs the input is the padding that the piece needs.
  static range input_range(range output, expr, const axis_geometry& geometry) {
    const window& w = geometry.sweep;
    return {output.begin * w.stride - w.before, (output.end - 1) * w.stride - w.before + w.reach()};
  }
};

template <> struct axis_rule<axis::sliding_window_grad> {
  static constexpr std::string_view name = "SLIDINGWINDOWGRAD";
  static constexpr int number = 9;
  static constexpr bool overhangs = true;
  static constexpr combine pieces = combine::concatenate;
  static range input_range(range output, expr, const axis_geometry& geometry) {
    const window& w = geometry.sweep;
    return {ceil_div(output.begin + w.before - w.reach() + 1, w.stride),
            floor_div(output.end - 1 + w.before, w.stride) + 1};
  }
};

template <> struct axis_rule<axis::elementwise_with_factor> {
  static constexpr std::string_view name = "ELEMENTWISEWITHFACTOR";
  static constexpr int number = 12;
  static constexpr bool overhangs = true;
  static constexpr combine pieces = combine::concatenate;
  static range input_range(range output, expr, const axis_geometry& g) {
    return {floor_div(output.begin, g.grow) * g.shrink - g.halo, ceil_div(output.end, g.grow) * g.shrink + g.halo};
  }
};

namespace detail {
template <class Kind, int Sharing> struct check_axis_number {
  static_assert(Sharing == 1, "graft: two kinds of axis have the same number");
};
}  // namespace detail

/// Kinds found by type at compile time, and by number at run time. `with<Kind>` adds one.
template <class... Kind> struct axis_kinds {
  template <int Number> static constexpr int sharing = (0 + ... + (axis_kind_of<Kind>.number == Number ? 1 : 0));
  static_assert((sizeof(detail::check_axis_number<Kind, sharing<axis_kind_of<Kind>.number>>) + ... + 1) != 0);
  static constexpr detail::type_map<detail::map_entry<Kind, axis_rule<Kind>>...> map{};

  template <class... More> using with = axis_kinds<Kind..., More...>;
  template <class Wanted> static constexpr bool contains = detail::has_key<Wanted, decltype(map)>;

  [[nodiscard]] static constexpr std::optional<axis_kind> find(int number) {
    const auto kinds = boost::hana::unpack(
        map, []<class... Pair>(Pair...) { return std::array{axis_kind_of<typename Pair::key>...}; });
    for (const axis_kind& kind : kinds)
      if (kind.number == number) return kind;
    return std::nullopt;
  }
};

using ge_axis_kinds =
    axis_kinds<axis::unsplit, axis::elementwise, axis::reduce_sum, axis::reduce_max, axis::reduce_min,
               axis::reduce_mean, axis::transpose, axis::sliding_window, axis::reduce_gather, axis::sliding_window_grad,
               axis::element_with_shape_value, axis::reduce_prod, axis::elementwise_with_factor>;

}  // namespace graft
