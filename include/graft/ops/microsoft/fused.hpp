// What onnxruntime's optimizers fuse: activations, normalizations and products.
#pragma once

#include <graft/ops/microsoft/common.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/windows.hpp>

namespace graft {

namespace microsoft {
/// A normalization of the sum of an input and a skip connection.
struct normalizes_sum : category::piecewise {};

inline constexpr output_ports skip_outputs{
    "output", {"mean?", dtype::float32}, {"inv_std_var?", dtype::float32}, "input_skip_bias_sum?"};

inline constexpr attribute_specs expert_attributes{{"activation_alpha", 1.0},
                                                   {"activation_beta", 0.0},
                                                   {"activation_type", "relu"},
                                                   {"k", 1},
                                                   {"normalize_routing_weights", 0},
                                                   {"swiglu_fusion", 0},
                                                   {"swiglu_limit", attribute_kind::real},
                                                   {"swiglu_limit_after_activation", 0},
                                                   {"use_sparse_mixer", 0}};
inline constexpr attribute_specs group_norm_attributes{required("activation", attribute_kind::integer),
                                                       {"channels_last", 1},
                                                       {"epsilon", 1e-5},
                                                       required("groups", attribute_kind::integer)};

struct BiasAdd : category::elementwise {
  static constexpr schema decl = contrib("BiasAdd", {"X", "bias", "skip"});
};
struct BiasDropout {
  static constexpr schema decl{"com.microsoft",
                               "BiasDropout",
                               {1},
                               {"data", "bias", "residual?", "ratio?", "training_mode?"},
                               {"output", {"mask?", dtype::boolean}},
                               {{"seed", attribute_kind::integer}},
                               true};
};
struct BiasGelu : category::elementwise {
  static constexpr schema decl = contrib("BiasGelu", {"A", "B"});
};
struct BiasSoftmax : category::same_shape {
  static constexpr schema decl = contrib("BiasSoftmax", {"data", "bias"}, {"Y"},
                                         {{"axis", 1}, required("is_inner_broadcast", attribute_kind::integer)});
};
struct BiasSplitGelu {
  static constexpr schema decl = contrib("BiasSplitGelu", {"X", "bias"});
};
struct EmbedLayerNormalization {
  static constexpr schema decl =
      contrib("EmbedLayerNormalization",
              {"input_ids", "segment_ids?", "word_embedding", "position_embedding", "segment_embedding?", "gamma",
               "beta", "mask?", "position_ids?"},
              {{"output", like{2}}, {"mask_index?", dtype::int32}, {"embedding_sum?", like{2}}},
              {{"epsilon", 1e-12}, {"mask_index_type", attribute_kind::integer}});
};
struct FastGelu : category::elementwise {
  static constexpr schema decl = contrib("FastGelu", {"X", "bias?"});
};
struct FusedConv {
  static constexpr schema decl =
      contrib("FusedConv", {"X", "W", "B?", "Z?"}, {"Y"},
              onnx::convolution_attributes.with({{"activation", ""}, {"activation_params", attribute_kind::reals}}));
};
struct FusedGemm {
  static constexpr schema decl = contrib("FusedGemm", {"A", "B", "C?"}, {"Y"},
                                         {{"transA", 0},
                                          {"transB", 0},
                                          {"alpha", 1.0},
                                          {"beta", 1.0},
                                          {"activation", ""},
                                          {"activation_alpha", attribute_kind::real},
                                          {"activation_beta", attribute_kind::real}});
};
struct FusedMatMul {
  static constexpr schema decl =
      contrib("FusedMatMul", {"A", "B"}, {"Y"},
              {{"transA", 0}, {"transB", 0}, {"transBatchA", 0}, {"transBatchB", 0}, {"alpha", 1.0}});
};
struct Gelu : category::pointwise {
  static constexpr schema decl = contrib("Gelu", {"X"});
};
struct GemmFastGelu : onnx::multiplies {
  static constexpr schema decl = contrib("GemmFastGelu", {"X", "W", "bias?"});
};
struct GroupNorm : category::same_shape {
  static constexpr schema decl = contrib("GroupNorm", {"X", "gamma", "beta"}, {"Y"}, group_norm_attributes);
};
struct MoE : category::same_shape, category::discontinuous {
  static constexpr schema decl =
      contrib("MoE",
              {"input", "router_probs", "fc1_experts_weights", "fc1_experts_bias?", "fc2_experts_weights",
               "fc2_experts_bias?", "fc3_experts_weights?", "fc3_experts_bias?"},
              {"output"}, expert_attributes);
};
struct QuickGelu : category::pointwise {
  static constexpr schema decl = contrib("QuickGelu", {"X"}, {"Y"}, {{"alpha", 1.702}});
};
/// onnxruntime puts this one into the default domain.
struct SimplifiedLayerNormalization : category::piecewise {
  static constexpr schema decl{"",
                               "SimplifiedLayerNormalization",
                               {1},
                               {"X", "scale"},
                               {{"Y", like{1}}, "inv_std_var?"},
                               onnx::layer_attributes};
};
struct SkipGroupNorm {
  static constexpr schema decl =
      contrib("SkipGroupNorm", {"X", "gamma", "beta", "skip", "bias?"}, {"Y", "S?"}, group_norm_attributes);
};
struct SkipLayerNormalization : normalizes_sum {
  static constexpr schema decl = contrib("SkipLayerNormalization", {"input", "skip", "gamma", "beta?", "bias?"},
                                         skip_outputs, {{"epsilon", 1e-12}});
};
struct SkipSimplifiedLayerNormalization : normalizes_sum {
  static constexpr schema decl = contrib("SkipSimplifiedLayerNormalization", {"input", "skip", "gamma", "bias?"},
                                         skip_outputs, {{"epsilon", 1e-12}});
};

struct all_like_input {
  static void apply(node_context c) {
    for (std::size_t port = 0; port < c.output_count(); ++port) c.set(port, c.dims(0));
  }
};

/// Each token goes through `k` experts, each of which has this many weights. The runtime gathers the tokens of all
/// experts, and holds what each layer makes of them.
[[nodiscard]] expr expert_cost(any_context auto c, expr weights) {
  const expr width = c.dims(0, 2, 3).back(), rows = floor_div(c.output_size(), width) * c.integer("k");
  c.needs_scratch(4 * rows * (2 * width + floor_div(weights, width)));
  return rows * weights;
}

[[nodiscard]] inline expr size_of_expert(node_context c, std::size_t port) {
  return c.has(port) ? product(math::part_of(c.dims(port, 3, 3), 1)) : 0;
}

inline void embedding_shape(node_context c, bool counts_positions) {
  const shape ids = c.dims(0, 2, 2), out = math::joined(ids, {c.dims(2, 2, 2)[1]});
  if (counts_positions)
    c.require(ids[1] <= c.dims(3, 2, 2)[0], {"expected at most ", c.dims(3)[0], " positions, found ", ids[1]});
  c.set(0, out);
  c.set(1, {ids[0]});
  c.set(2, out);
}

inline void expect_weights_along_last_dim(node_context c) {
  for (std::size_t port = 2; port < c.input_count(); ++port) math::expect_dims(c, port, {c.dims(0, 1).back()});
}
}  // namespace microsoft

template <> struct contract<microsoft::BiasAdd> : clauses {
  static constexpr auto all = std::array{takes("X bias skip Y", float16 | float32)};
};
template <> struct contract<microsoft::BiasGelu> : clauses {
  static constexpr auto all = std::array{takes("A B Y", reals | bfloat16)};
};
template <> struct contract<microsoft::FastGelu> : clauses {
  static constexpr auto all = std::array{takes("X bias Y", reals | bfloat16)};
};
template <> struct contract<microsoft::SkipLayerNormalization> : clauses {
  static constexpr auto all = std::array{takes("input skip gamma beta bias output input_skip_bias_sum", short_reals),
                                         takes("mean inv_std_var", float32)};
  static void apply(checking_context c) { microsoft::expect_weights_along_last_dim(c); }
};
template <> struct contract<microsoft::SkipSimplifiedLayerNormalization> : clauses {
  static constexpr auto all = std::array{takes("input skip gamma bias output input_skip_bias_sum", short_reals),
                                         takes("mean inv_std_var", float32)};
  static void apply(checking_context c) { microsoft::expect_weights_along_last_dim(c); }
};
template <> struct contract<microsoft::FusedMatMul> : contract<microsoft::BiasGelu> {};
template <> struct contract<microsoft::Gelu> : onnx::maps_reals<1> {};
template <> struct contract<microsoft::QuickGelu> : onnx::maps_reals<1> {};

template <> struct contract<microsoft::BiasDropout> : clauses {
  static constexpr auto all =
      std::array{takes("data bias residual output", reals | bfloat16), takes("ratio", reals | bfloat16),
                 takes("training_mode mask", boolean), has_any_attribute()};
};
template <> struct shape_rule<microsoft::BiasDropout> : microsoft::all_like_input {};
template <> struct contract<microsoft::SkipGroupNorm> : clauses {
  static constexpr auto all =
      std::array{takes("X skip bias Y S", float16 | float32), takes("gamma beta", float16 | float32)};
};
template <> struct shape_rule<microsoft::SkipGroupNorm> : microsoft::all_like_input {};

template <> struct contract<microsoft::BiasSplitGelu> : clauses {
  static constexpr auto all = std::array{takes("X bias Y", float16 | float32)};
};
template <> struct shape_rule<microsoft::BiasSplitGelu> {
  static void apply(context<microsoft::BiasSplitGelu> c) {
    c.set(0, microsoft::ending_in(c.dims(0, 1), floor_div(c.dims(0).back(), 2)));
  }
};

template <> struct contract<microsoft::EmbedLayerNormalization> : clauses {
  static constexpr auto all = std::array{
      takes("input_ids segment_ids mask position_ids mask_index", int32),
      takes("word_embedding position_embedding segment_embedding gamma beta output embedding_sum", float16 | float32)};
};
template <> struct shape_rule<microsoft::EmbedLayerNormalization> {
  static void apply(context<microsoft::EmbedLayerNormalization> c) {
    microsoft::embedding_shape(c, !c.has("position_ids"));
  }
};

template <> struct contract<microsoft::FusedConv> : clauses {
  static constexpr auto all = std::array{takes("X W B Z Y", reals)};
};
template <> struct shape_rule<microsoft::FusedConv> {
  static void apply(context<microsoft::FusedConv> c) { math::convolution_shape(c, onnx::window_of(c)); }
};
template <> struct slice_inferer<microsoft::FusedConv> {
  static void apply(slice_context<microsoft::FusedConv> c) {
    if (c.has("Z")) return c.unsupported({"it adds another tensor"});
    // Its activation comes after the sum over the channels, as this one does.
    c.follow([&](defining_context d) { return abs(math::convolved(d, onnx::window_of(c))); }, true);
  }
};
template <> struct piece_rule<microsoft::FusedConv> {
  static void apply(piece_context<microsoft::FusedConv> c) { math::convolution_piece(c, onnx::window_of(c)); }
};

template <> struct contract<microsoft::FusedGemm> : clauses {
  static constexpr auto all =
      std::array{takes("A B C Y", reals | wide_integers), has_attribute("activation_gamma", attribute_kind::real)};
};
template <> struct shape_rule<microsoft::FusedGemm> {
  static void apply(context<microsoft::FusedGemm> c) { math::gemm_shape(c, onnx::gemm_operands(c), 2); }
};

template <> struct shape_rule<microsoft::FusedMatMul> {
  static void apply(context<microsoft::FusedMatMul> c) {
    const auto operand = [&](std::size_t port, bool rows_first) {
      shape dims = c.dims(port, 1);
      if (rows_first && dims.size() > 2) std::rotate(dims.begin(), dims.begin() + 1, dims.end() - 1);
      return dims;
    };
    c.set(0, math::matmul(c, operand(0, c.flag("transBatchA")), operand(1, c.flag("transBatchB")),
                          {0, 1, c.flag("transA"), c.flag("transB")}));
  }
};

template <> struct shape_rule<microsoft::SimplifiedLayerNormalization> {
  static void apply(context<microsoft::SimplifiedLayerNormalization> c) {
    onnx::layer_shape(c, onnx::layer_axes(c), onnx::type_or(c.integer("stash_type")));
  }
};
template <> struct definition<microsoft::SimplifiedLayerNormalization> {
  static scalar apply(definition_context<microsoft::SimplifiedLayerNormalization> c) {
    return math::layer_normalized(c, onnx::layer_axes(c), c.real("epsilon"), false);
  }
};

template <std::derived_from<microsoft::normalizes_sum> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    const shape x = c.dims(0, 1);
    for (const std::size_t port : {0U, 3U}) c.set(port, x);
    for (const std::size_t port : {1U, 2U}) c.set(port, microsoft::ending_in(x, 1));
  }
};
template <std::derived_from<microsoft::normalizes_sum> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_broadcast(c, std::array<std::size_t, 2>{0, 1}, c.rank(0) - 1); }
};

template <> struct contract<microsoft::GemmFastGelu> : clauses {
  static constexpr auto all = std::array{takes("X W bias Y", short_reals)};
};

template <> struct definition<microsoft::GemmFastGelu> {
  static scalar apply(definition_context<microsoft::GemmFastGelu> c) {
    return math::gelu(math::multiplied(c, {}, c.input_port("bias")), true);
  }
};

template <> struct cost_rule<microsoft::FusedConv> {
  static expr apply(work_context c) { return math::convolution_work(c); }
};
template <> struct cost_rule<microsoft::FusedGemm> : onnx::costs_as_gemm<microsoft::FusedGemm> {};
template <> struct cost_rule<microsoft::FusedMatMul> {
  static expr apply(cost_context<microsoft::FusedMatMul> c) {
    return c.flag("transBatchA") ? expr() : onnx::gemm_work(c);
  }
};
template <> struct contract<microsoft::MoE> : clauses {
  static constexpr auto all =
      std::array{takes("input router_probs fc1_experts_weights fc1_experts_bias fc2_experts_weights fc2_experts_bias "
                       "fc3_experts_weights fc3_experts_bias output",
                       short_reals)};
};
template <> struct cost_rule<microsoft::MoE> {
  static expr apply(cost_context<microsoft::MoE> c) {
    expr weights = 0;
    for (const std::size_t port : {2U, 4U, 6U}) weights += microsoft::size_of_expert(c, port);
    return microsoft::expert_cost(c, weights);
  }
};
template <std::derived_from<microsoft::normalizes_sum> Op> struct cost_rule<Op> : math::no_products {};
template <> struct cost_rule<microsoft::BiasDropout> : math::no_products {};
template <> struct contract<microsoft::BiasSoftmax> : clauses {
  static constexpr auto all = std::array{takes("data bias Y", reals)};
};
template <> struct cost_rule<microsoft::BiasSoftmax> : math::no_products {};
template <> struct cost_rule<microsoft::BiasSplitGelu> : math::no_products {};
template <> struct cost_rule<microsoft::EmbedLayerNormalization> : math::no_products {};
template <> struct contract<microsoft::GroupNorm> : clauses {
  static constexpr auto all = std::array{takes("X Y", float16 | float32), takes("gamma beta", float16 | float32)};
};
template <> struct cost_rule<microsoft::GroupNorm> : math::no_products {};
template <> struct cost_rule<microsoft::SimplifiedLayerNormalization> : math::no_products {};
template <> struct cost_rule<microsoft::SkipGroupNorm> : math::no_products {};

template <> struct definition<microsoft::Gelu> {
  static scalar apply(defining_context c) { return math::gelu(c.load(0), false); }
};
template <> struct definition<microsoft::FastGelu> {
  static scalar apply(definition_context<microsoft::FastGelu> c) {
    return math::gelu(c.has("bias") ? c.load(0) + c.load(1) : c.load(0), true);
  }
};
template <> struct definition<microsoft::BiasGelu> {
  static scalar apply(defining_context c) { return math::gelu(c.load(0) + c.load(1), false); }
};
template <> struct definition<microsoft::QuickGelu> {
  static scalar apply(definition_context<microsoft::QuickGelu> c) {
    const scalar x = c.load(0);
    return x * logistic(c.real("alpha") * x);
  }
};

namespace microsoft {
struct fused_family
    : family<BiasAdd, BiasDropout, BiasGelu, BiasSoftmax, BiasSplitGelu, EmbedLayerNormalization, FastGelu, FusedConv,
             FusedGemm, FusedMatMul, Gelu, GemmFastGelu, GroupNorm, MoE, QuickGelu, SimplifiedLayerNormalization,
             SkipGroupNorm, SkipLayerNormalization, SkipSimplifiedLayerNormalization> {};
}  // namespace microsoft

}  // namespace graft
