#pragma once

#include <graft/ops/ge/common.hpp>

namespace graft {

namespace ge {
/// Unlike ONNX's, these drop the reduced dims by default, and do nothing without axes.
struct reduces {};
template <class Kind> struct reduces_by : reduces { using axis_type = Kind; };
struct finds_index {};

[[nodiscard]] constexpr schema reduction(std::string_view name, bool noop = true) {
  return op(name, {"x", "axes"}, {"y"}, {{"keep_dims", false}, {"noop_with_empty_axes", noop}});
}
[[nodiscard]] constexpr schema index_reduction(std::string_view name) {
  return op(name, {"x", "dimension"}, {{"y", dtype::int64}}, {{"dtype", attribute_kind::type}});
}

struct ArgMaxV2 : finds_index {
  static constexpr schema decl = index_reduction("ArgMaxV2");
};
struct ArgMin : finds_index {
  static constexpr schema decl = index_reduction("ArgMin");
};
struct Cumsum : category::same_shape {
  static constexpr schema decl = op("Cumsum", {"x", "axis"}, {"y"}, {{"exclusive", false}, {"reverse", false}});
};
struct ReduceLogSumExp : reduces_by<axis::unsplit> {
  static constexpr schema decl = reduction("ReduceLogSumExp", false);
};
struct ReduceMax : reduces_by<axis::reduce_max> {
  static constexpr schema decl = reduction("ReduceMax");
};
struct ReduceMean : reduces_by<axis::reduce_mean> {
  static constexpr schema decl = reduction("ReduceMean");
};
struct ReduceMin : reduces_by<axis::reduce_min> {
  static constexpr schema decl = reduction("ReduceMin");
};
struct ReduceProd : reduces_by<axis::reduce_prod> {
  static constexpr schema decl = reduction("ReduceProd");
};
struct ReduceSum : reduces_by<axis::reduce_sum> {
  static constexpr schema decl = reduction("ReduceSum");
};

[[nodiscard]] math::reduction reduction_of(any_context auto c) {
  return math::reduction_of(c, c.constants(1), c.template attr<bool>("keep_dims"),
                            c.template attr<bool>("noop_with_empty_axes"));
}
}  // namespace ge

template <std::derived_from<ge::reduces> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (!math::reduces_unknown_axes(c, c.template attr<bool>("keep_dims"))) math::reduce_shape(c, ge::reduction_of(c));
  }
};
template <std::derived_from<ge::reduces> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_reduction<typename Op::axis_type>(c, ge::reduction_of(c)); }
};

template <> struct symbolic_kernel<ge::ReduceMax> : math::reduction_kernel<ge::ReduceMax, math::larger> {};
template <> struct symbolic_kernel<ge::ReduceMin> : math::reduction_kernel<ge::ReduceMin, math::smaller> {};
template <> struct symbolic_kernel<ge::ReduceProd> : math::reduction_kernel<ge::ReduceProd, math::multiply> {};
template <> struct symbolic_kernel<ge::ReduceSum> : math::reduction_kernel<ge::ReduceSum, math::add> {};

template <std::derived_from<ge::finds_index> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (const auto* type = c.template find<dtype>("dtype")) c.set_type(0, *type);
    math::reduce_shape(c, math::reduction_of(c, c.constants(1), false));
  }
};
template <std::derived_from<ge::finds_index> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) {
    math::slice_reduction<axis::reduce_gather>(c, math::reduction_of(c, c.constants(1), false));
  }
};

template <> struct symbolic_kernel<ge::Cumsum> {
  static void apply(context<ge::Cumsum> c) {
    math::accumulate_elements(c, math::add, 0, c.attr<bool>("exclusive"), c.attr<bool>("reverse"));
  }
};
template <> struct slice_inferer<ge::Cumsum> {
  static void apply(slice_context<ge::Cumsum> c) {
    math::slice_accumulation(c, c.attr<bool>("exclusive"), c.attr<bool>("reverse"));
  }
};

namespace ge {
struct reduction_family
    : family<ArgMaxV2, ArgMin, Cumsum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum> {};
}  // namespace ge

}  // namespace graft
