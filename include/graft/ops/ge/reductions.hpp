#pragma once

#include <graft/ops/ge/common.hpp>

namespace graft {

namespace ge {
/// Unlike ONNX's, these drop the reduced dims by default, and do nothing without axes.
struct reduces {};
template <reducer How, math::reduced_as Form = math::reduced_as::plain> struct reduces_by : reduces {
  static constexpr reducer how = How;
  static constexpr math::reduced_as form = Form;
};
struct finds_index {};
/// It gives the index and the element.
struct finds_extreme {};

[[nodiscard]] constexpr schema reduction(std::string_view name, bool noop = true) {
  return op(name, {"x", "axes"}, {"y"}, {{"keep_dims", false}, {"noop_with_empty_axes", noop}});
}
/// The form that GE's compiler leaves, with the axes as an attribute.
[[nodiscard]] constexpr schema fixed_reduction(std::string_view name) {
  return unary(name,
               {required("axes", attribute_kind::integers), {"keep_dims", false}, {"noop_with_empty_axes", false}});
}
[[nodiscard]] constexpr schema extreme_reduction(std::string_view name) {
  return op(
      name, {"x"}, {{"indice", dtype::int32}, "values"},
      {required("dimension", attribute_kind::integer), {"keep_dims", false}, {"indice_dtype", attribute_kind::type}});
}
[[nodiscard]] constexpr schema index_reduction(std::string_view name) {
  return op(name, {"x", "dimension"}, {{"y", dtype::int64}}, {{"dtype", attribute_kind::type}});
}

struct ArgMaxV2 : finds_index {
  static constexpr reducer how = reducer::place_of_max;
  static constexpr schema decl = index_reduction("ArgMaxV2");
};
struct ArgMaxWithValue : finds_extreme {
  static constexpr reducer how = reducer::place_of_max;
  static constexpr schema decl = extreme_reduction("ArgMaxWithValue");
};
struct ArgMin : finds_index {
  static constexpr reducer how = reducer::place_of_min;
  static constexpr schema decl = index_reduction("ArgMin");
};
struct ArgMinWithValue : finds_extreme {
  static constexpr reducer how = reducer::place_of_min;
  static constexpr schema decl = extreme_reduction("ArgMinWithValue");
};
struct Cumsum : category::same_shape {
  static constexpr schema decl = op("Cumsum", {"x", "axis"}, {"y"}, {{"exclusive", false}, {"reverse", false}});
};
struct L2Loss {
  static constexpr schema decl = unary("L2Loss");
};
struct LpNormV2 {
  static constexpr schema decl =
      unary("LpNormV2", {{"p", 2.0}, {"axes", attribute_kind::integers}, {"keepdim", false}, {"epsilon", 1e-12}});
};
struct ReduceAll : reduces_by<reducer::min> {
  static constexpr schema decl = reduction("ReduceAll");
};
struct ReduceAllD : reduces_by<reducer::min> {
  static constexpr schema decl = fixed_reduction("ReduceAllD");
};
struct ReduceAny : reduces_by<reducer::max> {
  static constexpr schema decl = reduction("ReduceAny");
};
struct ReduceAnyD : reduces_by<reducer::max> {
  static constexpr schema decl = fixed_reduction("ReduceAnyD");
};
struct ReduceLogSumExp : reduces_by<reducer::sum, math::reduced_as::log_of_exponentials> {
  static constexpr schema decl = reduction("ReduceLogSumExp", false).lacking({dtype::float64});
};
struct ReduceMax : reduces_by<reducer::max> {
  static constexpr schema decl = reduction("ReduceMax").lacking({dtype::boolean});
};
struct ReduceMaxD : reduces_by<reducer::max> {
  static constexpr schema decl = fixed_reduction("ReduceMaxD");
};
struct ReduceMean : reduces_by<reducer::mean> {
  static constexpr schema decl = reduction("ReduceMean");
};
struct ReduceMeanD : reduces_by<reducer::mean> {
  static constexpr schema decl = fixed_reduction("ReduceMeanD");
};
struct ReduceMin : reduces_by<reducer::min> {
  static constexpr schema decl = reduction("ReduceMin").lacking({dtype::boolean});
};
struct ReduceMinD : reduces_by<reducer::min> {
  static constexpr schema decl = fixed_reduction("ReduceMinD");
};
struct ReduceProd : reduces_by<reducer::product> {
  static constexpr schema decl = reduction("ReduceProd");
};
struct ReduceProdD : reduces_by<reducer::product> {
  static constexpr schema decl = fixed_reduction("ReduceProdD");
};
struct ReduceSum : reduces_by<reducer::sum> {
  static constexpr schema decl = reduction("ReduceSum");
};
struct ReduceSumD : reduces_by<reducer::sum> {
  static constexpr schema decl = fixed_reduction("ReduceSumD");
};
struct SquareSumV1 : reduces_by<reducer::sum, math::reduced_as::squares> {
  static constexpr schema decl =
      unary("SquareSumV1",
            {required("axis", attribute_kind::integers), {"keep_dims", false}, {"noop_with_empty_axes", false}});
};

template <any_context Context> [[nodiscard]] math::reduction reduction_of(Context c) {
  const bool keep_dims = c.template attr<bool>("keep_dims");
  if constexpr (declares<typename Context::op>("dimension")) {
    return math::reduction_of(c, {c.integer("dimension")}, math::reduced_dims{keep_dims});
  } else {
    integer_list axes;
    if constexpr (declares<typename Context::op>("axes"))
      axes = c.list("axes");
    else if constexpr (declares<typename Context::op>("axis"))
      axes = c.list("axis");
    else
      axes = c.constants(1);
    return math::reduction_of(c, axes, math::reduced_dims{keep_dims}, c.template attr<bool>("noop_with_empty_axes"));
  }
}

[[nodiscard]] math::reduction norm_of(any_context auto c) {
  return math::reduction_of(c, c.list("axes"), math::reduced_dims{c.template attr<bool>("keepdim")});
}
}  // namespace ge

template <std::derived_from<ge::reduces> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (!math::reduces_unknown_axes(c, c.template attr<bool>("keep_dims"))) math::reduce_shape(c, ge::reduction_of(c));
  }
};
template <std::derived_from<ge::reduces> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) { return math::reduced(c, ge::reduction_of(c), Op::how, Op::form); }
};

template <> struct symbolic_kernel<ge::ReduceMax> : math::reduction_kernel<ge::ReduceMax, math::larger> {};
template <> struct symbolic_kernel<ge::ReduceMin> : math::reduction_kernel<ge::ReduceMin, math::smaller> {};
template <> struct symbolic_kernel<ge::ReduceProd> : math::reduction_kernel<ge::ReduceProd, math::multiply> {};
template <> struct symbolic_kernel<ge::ReduceSum> : math::reduction_kernel<ge::ReduceSum, math::add> {};

template <std::derived_from<ge::finds_index> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (const auto* type = c.template find<dtype>("dtype")) c.set_type(0, *type);
    math::reduce_shape(c, math::reduction_of(c, c.constants(1), math::reduced_dims::dropped));
  }
};
template <std::derived_from<ge::finds_index> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    return math::place_of(c, math::reduction_of(c, c.constants(1), math::reduced_dims::dropped), Op::how);
  }
};

template <> struct symbolic_kernel<ge::Cumsum> {
  static void apply(context<ge::Cumsum> c) {
    math::accumulate_elements(c, math::add, 0, c.attr<bool>("exclusive"), c.attr<bool>("reverse"));
  }
};
template <> struct definition<ge::Cumsum> {
  static scalar apply(definition_context<ge::Cumsum> c) {
    return math::accumulated(c, reducer::sum, c.attr<bool>("exclusive"), c.attr<bool>("reverse"));
  }
};

template <std::derived_from<ge::finds_extreme> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (const auto* type = c.template find<dtype>("indice_dtype")) c.set_type(0, *type);
    math::reduce_shape(c, ge::reduction_of(c));
    if (c.output(0).ranked) c.set(1, c.output(0).dims);
  }
};
template <std::derived_from<ge::finds_extreme> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    if (c.port() == 0) return math::place_of(c, ge::reduction_of(c), Op::how);
    return math::reduced(c, ge::reduction_of(c), Op::how == reducer::place_of_max ? reducer::max : reducer::min);
  }
};

template <> struct shape_rule<ge::L2Loss> {
  static void apply(context<ge::L2Loss> c) { c.set(0, shape()); }
};

template <> struct shape_rule<ge::LpNormV2> {
  static void apply(context<ge::LpNormV2> c) { math::reduce_shape(c, ge::norm_of(c)); }
};
template <> struct slice_inferer<ge::LpNormV2> {
  static void apply(slice_context<ge::LpNormV2> c) { math::slice_reduction<axis::unsplit>(c, ge::norm_of(c)); }
};

namespace ge {
struct reduction_family
    : family<ArgMaxV2, ArgMaxWithValue, ArgMin, ArgMinWithValue, Cumsum, L2Loss, LpNormV2, ReduceAll, ReduceAllD,
             ReduceAny, ReduceAnyD, ReduceLogSumExp, ReduceMax, ReduceMaxD, ReduceMean, ReduceMeanD, ReduceMin,
             ReduceMinD, ReduceProd, ReduceProdD, ReduceSum, ReduceSumD, SquareSumV1> {};
}  // namespace ge

}  // namespace graft
