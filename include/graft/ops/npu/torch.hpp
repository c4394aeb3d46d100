// torch_npu's layers, activations and slices.
#pragma once

#include <graft/ops/ge/activations.hpp>
#include <graft/ops/ge/fused.hpp>
#include <graft/ops/ge/slices.hpp>
#include <graft/ops/npu/common.hpp>

namespace graft {

namespace npu {
struct NPUAddRmsNorm : stands_for<ge::AddRmsNorm> {
  static constexpr schema decl = named("NPUAddRmsNorm");
};
struct NPUDeformableConv2d {
  static constexpr schema decl = op("NPUDeformableConv2d", {"x", "filter", "offsets", "bias?"}, {"y", "samples?"},
                                    {required("strides", attribute_kind::integers),
                                     required("paddings", attribute_kind::integers),
                                     {"dilations", attribute_kind::integers},
                                     {"groups", 1},
                                     {"deformable_groups", 1},
                                     {"modulated", 1}});
};
/// The softmax of `x1 + alpha*self`, before and after a dropout that inference leaves out.
struct NPUDropoutWithAddSoftmax {
  static constexpr schema decl =
      op("NPUDropoutWithAddSoftmax", {"self", "x1"}, {{"mask", dtype::uint8}, "softmax", "y"},
         {required("alpha", attribute_kind::real), {"dim", -1}});
};
struct NPUFastGelu : stands_for<ge::FastGelu> {
  static constexpr schema decl = named("NPUFastGelu");
};
struct NPUFormatCast : category::pointwise {
  static constexpr schema decl = op("NPUFormatCast", {"x"});
};
struct NPUFusedAddRmsNorm : stands_for<ge::FusedAddRmsNorm> {
  static constexpr schema decl = named("NPUFusedAddRmsNorm");
};
struct NPUGeglu : stands_for<ge::GeGluV2> {
  static constexpr schema decl = named("NPUGeglu", {{"dim", -1}, {"approximate", 1}, {"activate_left", 0}});
};
struct NPUGeluV2 : stands_for<ge::GeluV2> {
  static constexpr schema decl = named("NPUGeluV2");
};
struct NPUGroupNormSilu {
  static constexpr schema decl =
      op("NPUGroupNormSilu", {"x", "gamma?", "beta?"}, {"y", "mean?", "rstd?"},
         {{"group", attribute_kind::integer}, {"num_groups", attribute_kind::integer}, {"eps", 1e-5}});
};
struct NPUIndexing {
  static constexpr schema decl =
      op("NPUIndexing", {"x"}, {"y"},
         ge::slice_masks.with({required("begins", attribute_kind::integers), required("ends", attribute_kind::integers),
                               required("strides", attribute_kind::integers)}));
};
struct NPUMish : stands_for<ge::Mish> {
  static constexpr schema decl = named("NPUMish");
};
struct NPURmsNorm : stands_for<ge::RmsNorm> {
  static constexpr schema decl = named("NPURmsNorm");
};
struct NPURotaryMul : stands_for<ge::RotaryMul> {
  static constexpr schema decl = named("NPURotaryMul");
};
struct NPUScatter : category::same_shape {
  static constexpr schema decl =
      op("NPUScatter", {"x", "indices", "updates"}, {"y"}, {required("dim", attribute_kind::integer)});
};
/// `offsetss` is the real spelling.
struct NPUSlice {
  static constexpr schema decl =
      op("NPUSlice", {"x"}, {"y"},
         {required("offsetss", attribute_kind::integers), required("sizes", attribute_kind::integers)});
};
struct NPUSoftmaxCrossEntropyWithLogits : stands_for<ge::SoftmaxCrossEntropyWithLogits> {
  static constexpr schema decl = named("NPUSoftmaxCrossEntropyWithLogits");
};

[[nodiscard]] std::int64_t group_count(any_context auto c) {
  c.check(c.given("group") || c.given("num_groups"), {"expected the attribute 'group' or 'num_groups', found neither"});
  return c.given("group") ? c.integer("group") : c.integer("num_groups");
}
}  // namespace npu

template <std::derived_from<npu::NPUDeformableConv2d> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    ge::deformed_shape(c, c.list("strides"), c.list("paddings"), c.list("dilations"), c.integer("groups"));
  }
};
template <std::derived_from<npu::NPUDropoutWithAddSoftmax> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    for (const std::size_t port : {1U, 2U}) c.set(port, math::same(c, c.dims(0), c.dims(1)));
  }
};
template <std::derived_from<npu::NPUGroupNormSilu> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::group_statistics_shape(c, npu::group_count(c)); }
};
template <std::derived_from<npu::NPUIndexing> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    c.set(0, ge::plan_masked(c, math::as_exprs(c.list("begins")), math::as_exprs(c.list("ends")),
                             math::as_exprs(c.list("strides")), ge::masks_of(c))
                 .dims);
  }
};
template <std::derived_from<npu::NPUSlice> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    math::slice_shape(c, ge::plan_block(c, math::as_exprs(c.list("offsetss")), math::as_exprs(c.list("sizes"))));
  }
};

namespace npu {
struct torch_family : in_both_domains<NPUAddRmsNorm, NPUDropoutWithAddSoftmax, NPUFastGelu, NPUFormatCast,
                                      NPUFusedAddRmsNorm, NPUGeglu, NPUGroupNormSilu, NPUIndexing, NPUMish, NPURmsNorm,
                                      NPURotaryMul, NPUScatter, NPUSlice, NPUSoftmaxCrossEntropyWithLogits> {};
}  // namespace npu

}  // namespace graft
