// The fused layers behind torch_npu's operators.
#pragma once

#include <graft/ops/ge/layers.hpp>
#include <graft/ops/ge/windows.hpp>

namespace graft {

namespace ge {
/// It normalizes the sum of its first two inputs, and returns that sum too.
struct adds_and_normalizes {};

struct AddLayerNorm {
  static constexpr schema decl = op("AddLayerNorm", {"x1", "x2", "gamma", "beta", "bias?"},
                                    {"y", {"mean", dtype::float32}, {"rstd", dtype::float32}, "x"})
                                     .ignoring("epsilon additional_output");
};
struct AddRmsNorm : adds_and_normalizes {
  static constexpr schema decl =
      op("AddRmsNorm", {"x1", "x2", "gamma"}, {"y", {"rstd", dtype::float32}, "x"}, {{"epsilon", 1e-6}});
};
struct ArgMaxGrad : category::same_shape {
  static constexpr schema decl =
      op("ArgMaxGrad", {"var", "indices", "updates"}, {"y"}, {required("dimension", attribute_kind::integer)});
};
struct DeformableConv2D {
  static constexpr schema decl = op("DeformableConv2D", {"x", "filter", "offsets", "bias?"}, {"y"},
                                    Conv2D::decl.attributes.with({{"deformable_groups", 1}, {"modulated", true}}));
};
struct FlashAttentionScore {
  static constexpr schema decl =
      op("FlashAttentionScore", {"query", "key", "value", "options..."},
         {{"softmax_max", dtype::float32}, {"softmax_sum", dtype::float32}, "softmax_out", "attention_out"},
         {required("head_num", attribute_kind::integer), required("input_layout", attribute_kind::string)})
          .ignoring("scale_value keep_prob pre_tockens next_tockens inner_precise sparse_mode");
};
struct FusedAddRmsNorm : adds_and_normalizes {
  static constexpr schema decl =
      op("FusedAddRmsNorm", AddRmsNorm::decl.inputs, AddRmsNorm::decl.outputs, {{"epsilon", 1e-6}, {"scale", 1.0}});
};
/// Its keys and its values are lists, and 28 optional ports follow them.
struct FusedInferAttentionScore {
  static constexpr schema decl =
      op("FusedInferAttentionScore", {"query", "rest..."}, {"attention_out", {"softmax_lse", dtype::float32}},
         {{"input_layout", "BSH"}})
          .ignoring(
              "num_heads scale pre_tokens next_tokens num_key_value_heads sparse_mode inner_precise block_size=0 "
              "antiquant_mode softmax_lse_flag=0 key_antiquant_mode value_antiquant_mode query_quant_mode pse_type "
              "out_dtype=0");
};
struct GeGluV2 {
  static constexpr schema decl =
      op("GeGluV2", {"x"}, {"y", "gelu"}, {{"dim", -1}, {"approximate", 1}, {"activate_left", false}});
};
struct GroupNormSilu {
  static constexpr schema decl = op("GroupNormSilu", {"x", "gamma?", "beta?"}, {"y", "mean", "rstd"},
                                    {required("num_groups", attribute_kind::integer), {"eps", 1e-5}})
                                     .ignoring("activate_silu");
};
struct RotaryMul : category::elementwise {
  static constexpr schema decl = op("RotaryMul", {"x", "r1", "r2"});
};
struct SoftmaxCrossEntropyWithLogits {
  static constexpr schema decl = op("SoftmaxCrossEntropyWithLogits", {"features", "labels"}, {"loss", "backprop"});
};

/// The lists are spelled as a Conv2D's.
inline void deformed_shape(node_context c, const integer_list& strides, const integer_list& pads,
                           const integer_list& dilations, std::int64_t groups) {
  const math::window_spec spec{
      .strides = spatial(strides), .dilations = spatial(dilations), .pads = beginnings_first(pads), .groups = groups};
  math::convolution_shape(c, spec, {.bias = is_fed(c, 3) ? 3U : 4U});
}

inline void group_statistics_shape(node_context c, std::int64_t groups) {
  c.set(0, c.dims(0, 2));
  for (const std::size_t port : {1U, 2U}) c.set(port, math::as_dims(c, {c.dims(0)[0], groups}));
}
}  // namespace ge

template <std::derived_from<ge::adds_and_normalizes> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    const shape x = c.dims(0, c.rank(2));
    c.set(0, x);
    c.set(1, math::joined(math::part_of(x, 0, x.size() - c.rank(2)), shape::filled(c.rank(2), 1)));
    c.set(2, x);
  }
};
template <> struct shape_rule<ge::DeformableConv2D> {
  static void apply(context<ge::DeformableConv2D> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    ge::deformed_shape(c, c.list("strides"), c.list("pads"), c.list("dilations"), c.integer("groups"));
  }
};
template <> struct shape_rule<ge::GeGluV2> {
  static void apply(context<ge::GeGluV2> c) {
    const std::size_t axis = c.axis(c.integer("dim"), c.rank(0));
    for (const std::size_t port : {0U, 1U}) c.set(port, math::with(c.dims(0), axis, floor_div(c.dims(0)[axis], 2)));
  }
};
template <> struct shape_rule<ge::GroupNormSilu> {
  static void apply(context<ge::GroupNormSilu> c) { ge::group_statistics_shape(c, c.integer("num_groups")); }
};
template <> struct shape_rule<ge::SoftmaxCrossEntropyWithLogits> {
  static void apply(context<ge::SoftmaxCrossEntropyWithLogits> c) {
    const shape both = math::broadcast(c, c.dims(0, 1), c.dims(1));
    c.set(0, math::part_of(both, 0, both.size() - 1));
    c.set(1, both);
  }
};

template <> struct slice_inferer<ge::RotaryMul> {
  static void apply(slice_context<ge::RotaryMul> c) { math::slice_mixing(c, {to_signed(c.rank(0)) - 1}, {1, 2}); }
};

template <> struct shape_rule<ge::AddLayerNorm> {
  static void apply(context<ge::AddLayerNorm> c) {
    if (c.type(0) != c.type(1)) return c.unsupported({"its inputs have different types"});
    const shape x = c.dims(0, c.rank("gamma")),
                statistics =
                    math::joined(math::part_of(x, 0, x.size() - c.rank("gamma")), shape::filled(c.rank("gamma"), 1));
    for (const std::size_t port : {0U, 3U}) c.set(port, x);
    for (const std::size_t port : {1U, 2U}) c.set(port, statistics);
  }
};

template <> struct shape_rule<ge::FlashAttentionScore> {
  static void apply(context<ge::FlashAttentionScore> c) {
    const std::string_view layout = c.text("input_layout");
    if (layout != "BSH" && layout != "SBH" && layout != "BSND" && layout != "BNSD")
      return c.unsupported({"its layout is ", printable(layout)});
    const shape query = c.dims(0, layout.size(), layout.size());
    // The chip repeats each statistic eight times.
    for (const std::size_t port : {0U, 1U})
      c.set(port, math::as_dims(c, {query[layout.find('B')], c.integer("head_num"), query[layout.find('S')], 8}));
    if (identical(c.dims("key", 1).back(), c.dims("value", 1).back())) c.set("attention_out", query);
  }
};

template <> struct shape_rule<ge::FusedInferAttentionScore> {
  static void apply(context<ge::FusedInferAttentionScore> c) {
    const std::string_view layout = c.text("input_layout");
    // With few inputs nothing is quantized or paged, and with equal widths it does not matter which of them are the
    // values.
    constexpr std::size_t plain_inputs = 7;
    bool plain = (layout == "BSH" || layout == "BSND" || layout == "BNSD") && c.input_count() <= plain_inputs &&
                 !is_integer(c.type(0));
    for (std::size_t port = 2; port < c.input_count(); ++port)
      plain = plain && (c.type(port) != c.type(1) || identical(c.dims(port, 1).back(), c.dims(1, 1).back()));
    if (!plain) return c.unsupported({"it is quantized or paged, or changes the layout or the width"});
    c.set(0, c.dims(0));
  }
};

namespace ge {
struct fused_family
    : family<AddLayerNorm, AddRmsNorm, ArgMaxGrad, DeformableConv2D, FlashAttentionScore, FusedAddRmsNorm,
             FusedInferAttentionScore, GeGluV2, GroupNormSilu, RotaryMul, SoftmaxCrossEntropyWithLogits> {};
}  // namespace ge

}  // namespace graft
