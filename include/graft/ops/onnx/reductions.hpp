#pragma once

#include <graft/ops/onnx/common.hpp>
#include <graft/stream/math.hpp>

namespace graft {

namespace onnx {
/// `axes` is an attribute in early opsets and an input in later ones.
struct reduces {};
template <reducer How, math::reduced_as Form = math::reduced_as::plain> struct reduces_by : reduces {
  static constexpr reducer how = How;
  static constexpr math::reduced_as form = Form;
};
struct finds_index {};
struct accumulates : category::same_shape {};

[[nodiscard]] constexpr schema reduction(std::string_view name) {
  return {"",          name,
          {1},         {"data", "axes?"},
          {"reduced"}, {{"axes", attribute_kind::integers}, {"keepdims", 1}, {"noop_with_empty_axes", 0}}};
}
[[nodiscard]] constexpr schema index_reduction(std::string_view name) {
  return {
      "", name, {1}, {"data"}, {{"reduced", dtype::int64}}, {{"axis", 0}, {"keepdims", 1}, {"select_last_index", 0}}};
}

struct ArgMax : finds_index {
  static constexpr reducer how = reducer::place_of_max;
  static constexpr schema decl = index_reduction("ArgMax");
};
struct ArgMin : finds_index {
  static constexpr reducer how = reducer::place_of_min;
  static constexpr schema decl = index_reduction("ArgMin");
};
struct CumProd : accumulates {
  static constexpr reducer how = reducer::product;
  static constexpr schema decl = standard("CumProd", {26}, {"x", "axis"}, {"y"}, {{"exclusive", 0}, {"reverse", 0}});
};
struct CumSum : accumulates {
  static constexpr reducer how = reducer::sum;
  static constexpr schema decl = standard("CumSum", {11}, {"x", "axis"}, {"y"}, {{"exclusive", 0}, {"reverse", 0}});
};
struct ReduceL1 : reduces_by<reducer::sum, math::reduced_as::magnitudes> {
  static constexpr schema decl = reduction("ReduceL1");
};
struct ReduceL2 : reduces_by<reducer::sum, math::reduced_as::root_of_squares> {
  static constexpr schema decl = reduction("ReduceL2");
};
struct ReduceLogSum : reduces_by<reducer::sum, math::reduced_as::logarithm> {
  static constexpr schema decl = reduction("ReduceLogSum");
};
struct ReduceLogSumExp : reduces_by<reducer::sum, math::reduced_as::log_of_exponentials> {
  static constexpr schema decl = reduction("ReduceLogSumExp");
};
struct ReduceMax : reduces_by<reducer::max> {
  static constexpr schema decl = reduction("ReduceMax");
};
struct ReduceMean : reduces_by<reducer::mean> {
  static constexpr schema decl = reduction("ReduceMean");
};
struct ReduceMin : reduces_by<reducer::min> {
  static constexpr schema decl = reduction("ReduceMin");
};
struct ReduceProd : reduces_by<reducer::product> {
  static constexpr schema decl = reduction("ReduceProd");
};
struct ReduceSum : reduces_by<reducer::sum> {
  static constexpr schema decl = reduction("ReduceSum");
};
struct ReduceSumSquare : reduces_by<reducer::sum, math::reduced_as::squares> {
  static constexpr schema decl = reduction("ReduceSumSquare");
};

[[nodiscard]] math::reduction reduction_of(any_context auto c) {
  if (c.given("axes") && c.opset() >= 18 && c.opset() != opset_range::open)
    c.warn({"at opset ", c.opset(), " its axes are an input, and runtimes refuse the attribute"});
  return math::reduction_of(c, attribute_or_input(c, c.list("axes"), 1), math::reduced_dims{c.flag("keepdims")},
                            c.flag("noop_with_empty_axes"));
}
}  // namespace onnx

template <> struct contract<onnx::ArgMax> : clauses {
  static constexpr auto all = std::array{adopts("data", numbers | bfloat16), takes("reduced", int64),
                                         has_attribute("select_last_index").since(12)};
};
template <> struct contract<onnx::ReduceL1> : clauses {
  static constexpr auto all = std::array{
      adopts("data reduced", wide_integers | reals | bfloat16), takes("axes", int64).since(18),
      has_input("axes").since(18), has_attribute("axes").until(17), has_attribute("noop_with_empty_axes").since(18)};
  static void apply(checking_context c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceLogSum> : clauses {
  static constexpr auto all = std::array{takes("data reduced", wide_integers).until(27),
                                         adopts("data reduced", reals | bfloat16),
                                         takes("axes", int64).since(18),
                                         has_input("axes").since(18),
                                         has_attribute("axes").until(17),
                                         has_attribute("noop_with_empty_axes").since(18)};
  static void apply(checking_context c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceMax> : clauses {
  static constexpr auto all = std::array{adopts("data reduced", wide_integers | reals | bfloat16),
                                         takes("data reduced", bytes).since(12),
                                         takes("data reduced", boolean).since(20),
                                         takes("axes", int64).since(18),
                                         has_input("axes").since(18),
                                         has_attribute("axes").until(17),
                                         has_attribute("noop_with_empty_axes").since(18)};
  static void apply(checking_context c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ArgMin> : contract<onnx::ArgMax> {};
template <> struct contract<onnx::ReduceL2> : contract<onnx::ReduceL1> {};
template <> struct contract<onnx::ReduceLogSumExp> : contract<onnx::ReduceLogSum> {};
template <> struct contract<onnx::ReduceMean> : contract<onnx::ReduceL1> {};
template <> struct contract<onnx::ReduceMin> : contract<onnx::ReduceMax> {};
template <> struct contract<onnx::ReduceProd> : contract<onnx::ReduceL1> {};
template <> struct contract<onnx::ReduceSumSquare> : contract<onnx::ReduceL1> {};

template <std::derived_from<onnx::reduces> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (math::reduces_unknown_axes(c, c.flag("keepdims"))) return;
    const math::reduction how = onnx::reduction_of(c);
    math::reduce_shape(c, how);
    if constexpr (std::same_as<Op, onnx::ReduceSum>) math::bound_sum(c, how);
  }
};
template <std::derived_from<onnx::reduces> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) { return math::reduced(c, onnx::reduction_of(c), Op::how, Op::form); }
};

template <> struct symbolic_kernel<onnx::ReduceMax> : math::reduction_kernel<onnx::ReduceMax, math::larger> {};
template <> struct symbolic_kernel<onnx::ReduceMin> : math::reduction_kernel<onnx::ReduceMin, math::smaller> {};
template <> struct symbolic_kernel<onnx::ReduceProd> : math::reduction_kernel<onnx::ReduceProd, math::multiply> {};
template <> struct contract<onnx::ReduceSum> : clauses {
  static constexpr auto all = std::array{
      adopts("data reduced", wide_integers | reals | bfloat16), takes("axes", int64).since(13),
      has_input("axes").since(13), has_attribute("axes").until(12), has_attribute("noop_with_empty_axes").since(13)};
  static void apply(contract_context<onnx::ReduceSum> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct symbolic_kernel<onnx::ReduceSum> : math::reduction_kernel<onnx::ReduceSum, math::add> {};

template <std::derived_from<onnx::finds_index> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    math::reduce_shape(c, math::reduction_of(c, {c.integer("axis")}, math::reduced_dims{c.flag("keepdims")}));
  }
};
template <std::derived_from<onnx::finds_index> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    return math::place_of(c, math::reduction_of(c, {c.integer("axis")}, math::reduced_dims{c.flag("keepdims")}),
                          Op::how, c.flag("select_last_index"));
  }
};

template <> struct contract<onnx::CumSum> : clauses {
  static constexpr auto all = std::array{takes("x y", wide_integers | float32 | float64),
                                         takes("x y", bfloat16 | float16).since(14), takes("axis", indices)};
  static void apply(contract_context<onnx::CumSum> c) {
    c.expect_flag("exclusive", c.integer("exclusive"));
    c.expect_flag("reverse", c.integer("reverse"));
    c.expect_one_element({1});
    if (c.is_constant(1)) (void)c.axis(c.constants(1)[0], c.rank(0));
  }
};
template <> struct symbolic_kernel<onnx::CumSum> {
  static void apply(context<onnx::CumSum> c) {
    math::accumulate_elements(c, math::add, 0, c.flag("exclusive"), c.flag("reverse"));
  }
};

template <std::same_as<onnx::CumSum> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) {
    const std::optional<std::size_t> dim = c.time_dim();
    if (!dim || !c.is_constant("axis") || c.axis(c.constants("axis")[0], c.rank(0)) != *dim) return;
    if (c.flag("reverse")) return c.unsupported({"it runs backwards, so it needs the whole signal"});
    math::stream_running_sum(c, *dim, c.flag("exclusive"));
  }
};
template <> struct contract<onnx::CumProd> : clauses {
  static constexpr auto all = std::array{takes("x y", wide_integers | reals | bfloat16), takes("axis", indices)};
  static void apply(contract_context<onnx::CumProd> c) { c.expect_one_element({1}); }
};
template <> struct symbolic_kernel<onnx::CumProd> {
  static void apply(context<onnx::CumProd> c) {
    math::accumulate_elements(c, math::multiply, 1, c.flag("exclusive"), c.flag("reverse"));
  }
};
template <std::derived_from<onnx::accumulates> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    return math::accumulated(c, Op::how, c.flag("exclusive"), c.flag("reverse"));
  }
};

namespace onnx {
struct reduction_family : family<ArgMax, ArgMin, CumProd, CumSum, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp,
                                 ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare> {};
}  // namespace onnx

}  // namespace graft
