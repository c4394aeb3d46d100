// What onnxruntime allows of its fused operators.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/microsoft/fused.hpp>

namespace graft {

namespace microsoft {
inline void expect_weights_along_last_dim(node_context c) {
  for (std::size_t port = 2; port < c.input_count(); ++port) math::expect_dims(c, port, {c.dims(0, 1).back()});
}
}  // namespace microsoft

template <> struct contract<microsoft::BiasAdd> : clauses {
  static constexpr std::array all{takes("X bias skip Y", float16 | float32)};
};
template <> struct contract<microsoft::BiasDropout> : clauses {
  static constexpr std::array all{takes("data bias residual output", reals | bfloat16),
                                  takes("ratio", reals | bfloat16), takes("training_mode mask", boolean),
                                  has_any_attribute()};
};
template <> struct contract<microsoft::BiasGelu> : clauses {
  static constexpr std::array all{takes("A B Y", reals | bfloat16)};
};
template <> struct contract<microsoft::BiasSoftmax> : clauses {
  static constexpr std::array all{takes("data bias Y", reals)};
};
template <> struct contract<microsoft::BiasSplitGelu> : clauses {
  static constexpr std::array all{takes("X bias Y", float16 | float32)};
};
template <> struct contract<microsoft::EmbedLayerNormalization> : clauses {
  static constexpr std::array all{
      takes("input_ids segment_ids mask position_ids mask_index", int32),
      takes("word_embedding position_embedding segment_embedding gamma beta output embedding_sum", float16 | float32)};
};
template <> struct contract<microsoft::FastGelu> : clauses {
  static constexpr std::array all{takes("X bias Y", reals | bfloat16)};
};
template <> struct contract<microsoft::FusedConv> : clauses {
  static constexpr std::array all{takes("X W B Z Y", reals)};
};
template <> struct contract<microsoft::FusedGemm> : clauses {
  static constexpr std::array all{takes("A B C Y", reals | wide_integers),
                                  has_attribute("activation_gamma", attribute_kind::real)};
};
template <> struct contract<microsoft::FusedMatMul> : clauses {
  static constexpr std::array all{takes("A B Y", reals | bfloat16)};
};
template <> struct contract<microsoft::Gelu> : clauses {
  static constexpr std::array all{takes("X Y", reals | bfloat16)};
};
template <> struct contract<microsoft::GemmFastGelu> : clauses {
  static constexpr std::array all{takes("X W bias Y", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::GroupNorm> : clauses {
  static constexpr std::array all{takes("X Y", float16 | float32), takes("gamma beta", float16 | float32)};
};
template <> struct contract<microsoft::MoE> : clauses {
  static constexpr std::array all{
      takes("input router_probs fc1_experts_weights fc1_experts_bias fc2_experts_weights fc2_experts_bias "
            "fc3_experts_weights fc3_experts_bias output",
            bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::QuickGelu> : clauses {
  static constexpr std::array all{takes("X Y", reals | bfloat16)};
};
template <> struct contract<microsoft::SkipGroupNorm> : clauses {
  static constexpr std::array all{takes("X skip bias Y S", float16 | float32), takes("gamma beta", float16 | float32)};
};
template <> struct contract<microsoft::SkipLayerNormalization> : clauses {
  static constexpr std::array all{
      takes("input skip gamma beta bias output input_skip_bias_sum", bfloat16 | float16 | float32),
      takes("mean inv_std_var", float32)};
  static void apply(checking_context c) { microsoft::expect_weights_along_last_dim(c); }
};
template <> struct contract<microsoft::SkipSimplifiedLayerNormalization> : clauses {
  static constexpr std::array all{
      takes("input skip gamma bias output input_skip_bias_sum", bfloat16 | float16 | float32),
      takes("mean inv_std_var", float32)};
  static void apply(checking_context c) { microsoft::expect_weights_along_last_dim(c); }
};

}  // namespace graft
