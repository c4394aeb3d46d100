// The other operators of torch_npu and Caffe2.
#pragma once

#include <graft/ops/npu/caffe2.hpp>
#include <graft/ops/npu/torch.hpp>
#include <graft/targets/ge/terms.hpp>

namespace graft {

template <std::derived_from<npu::NPUAddRmsNorm> Op> struct lowering<Op, ge::target> : becomes<ge::AddRmsNorm> {};
template <std::derived_from<npu::NPUDynamicQuant> Op> struct lowering<Op, ge::target> : becomes<ge::DynamicQuant> {};
template <std::derived_from<npu::NPUFastGelu> Op> struct lowering<Op, ge::target> : becomes<ge::FastGelu> {};
template <std::derived_from<npu::NPUFormatCast> Op> struct lowering<Op, ge::target> : becomes<ge::Identity> {};
template <std::derived_from<npu::NPUGeglu> Op> struct lowering<Op, ge::target> : becomes<ge::GeGluV2> {};
template <std::derived_from<npu::NPUGeluV2> Op> struct lowering<Op, ge::target> : becomes<ge::GeluV2> {};
template <std::derived_from<npu::NPUMish> Op> struct lowering<Op, ge::target> : becomes<ge::Mish> {};
template <std::derived_from<npu::NPURmsNorm> Op> struct lowering<Op, ge::target> : becomes<ge::RmsNorm> {};
template <std::derived_from<npu::NPURoiAlign> Op> struct lowering<Op, ge::target> : becomes<ge::ROIAlign> {};
template <std::derived_from<npu::NPURotaryMul> Op> struct lowering<Op, ge::target> : becomes<ge::RotaryMul> {};
template <std::derived_from<npu::NPUSoftmaxCrossEntropyWithLogits> Op>
struct lowering<Op, ge::target> : becomes<ge::SoftmaxCrossEntropyWithLogits> {};

template <std::derived_from<npu::NPUGroupNormSilu> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.results(emit<ge::GroupNormSilu>(c, {c.in(0), c.in(1), c.in(2)},
                                      {{"num_groups", npu::group_count(c)}, {"eps", c.template attr<float>("eps")}})
                  .all);
  }
};

template <std::derived_from<npu::NPUIndexing> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const ge::slice_bits bits = ge::masks_of(c);
    c.result(emit<ge::StridedSlice>(
        c, {c.in(0), c.constant(c.list("begins")), c.constant(c.list("ends")), c.constant(c.list("strides"))},
        {{"begin_mask", bits.begin},
         {"end_mask", bits.end},
         {"ellipsis_mask", bits.ellipsis},
         {"new_axis_mask", bits.new_axis},
         {"shrink_axis_mask", bits.shrink}}));
  }
};

template <std::derived_from<npu::NPUSlice> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<ge::Slice>(c, {c.in(0), c.constant(c.list("offsetss")), c.constant(c.list("sizes"))}));
  }
};

template <> struct lowering<npu::Int8Quantize, ge::target> {
  static void apply(lowering_context<npu::Int8Quantize> c) {
    c.result(emit<ge::AscendQuant>(c, {c.in(0)},
                                   {{"scale", c.attr<float>("Y_scale")},
                                    {"offset", static_cast<float>(c.integer("Y_zero_point"))},
                                    {"round_mode", "Round"}}));
  }
};

template <> struct lowering<npu::Int8Dequantize, ge::target> {
  static void apply(lowering_context<npu::Int8Dequantize> c) {
    c.result(emit<ge::AscendAntiQuant>(c, {c.in(0)},
                                       {{"scale", c.attr<float>("Y_scale")},
                                        {"offset", -static_cast<float>(c.integer("Y_zero_point"))},
                                        {"dtype", info(dtype::float16).ge_number}}));
  }
};

template <> struct lowering<npu::Int8GivenIntTensorFill, ge::target> {
  static void apply(lowering_context<npu::Int8GivenIntTensorFill> c) {
    const std::vector<std::int64_t>& values = *c.find<std::vector<std::int64_t>>("values");
    c.result(c.constant(make_tensor(*c.find<std::vector<std::int64_t>>("shape"),
                                    std::vector<std::int32_t>(values.begin(), values.end()))));
  }
};

}  // namespace graft
