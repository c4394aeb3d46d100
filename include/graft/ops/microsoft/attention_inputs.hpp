// What prepares the inputs of attention: biases by position, and tokens without their padding.
#pragma once

#include <graft/ops/microsoft/common.hpp>

namespace graft {

namespace microsoft {
struct GatedRelativePositionBias {
  static constexpr schema decl = contrib(
      "GatedRelativePositionBias", {"query_layer", "query_bias", "rel_pos", "weight", "bias", "eco_a", "token_offset?"},
      {"output"}, {required("num_heads", attribute_kind::integer)});
};
struct RelativePositionBias {
  static constexpr schema decl =
      contrib("RelativePositionBias", {"bias_table", "query_length", "key_length"}, {"output"},
              {required("max_distance", attribute_kind::integer), {"is_bidirectional", 0}});
};
struct RemovePadding {
  static constexpr schema decl = contrib(
      "RemovePadding", {"input", "sequence_token_count"},
      {"output", {"token_offset", dtype::int32}, {"cumulated_seq_len", dtype::int32}, {"max_seq_len", dtype::int32}});
};
struct RestorePadding {
  static constexpr schema decl = contrib("RestorePadding", {"input", "token_offset"});
};
}  // namespace microsoft

template <> struct contract<microsoft::RelativePositionBias> : clauses {
  static constexpr auto all =
      std::array{takes("bias_table output", float16 | float32), takes("query_length key_length", int64)};
};
template <> struct shape_rule<microsoft::RelativePositionBias> {
  static void apply(context<microsoft::RelativePositionBias> c) {
    c.set(0, math::as_dims(c, {1, c.dims(0, 2, 2)[1], c.scalar(1), c.scalar(2)}));
  }
};

template <> struct contract<microsoft::GatedRelativePositionBias> : clauses {
  static constexpr auto all =
      std::array{takes("query_layer query_bias rel_pos weight bias eco_a output", float16 | float32),
                 takes("token_offset", int32)};
};
template <> struct shape_rule<microsoft::GatedRelativePositionBias> {
  static void apply(context<microsoft::GatedRelativePositionBias> c) {
    const shape tokens = c.has("token_offset") ? c.dims("token_offset", 2, 3) : c.dims(0, 2, 3);
    c.set(0, math::as_dims(c, {tokens[0], c.integer("num_heads"), tokens[1], tokens[1]}));
  }
};

template <> struct contract<microsoft::RemovePadding> : clauses {
  static constexpr auto all =
      std::array{takes("input output", float16 | float32),
                 takes("sequence_token_count token_offset cumulated_seq_len max_seq_len", int32)};
};
template <> struct shape_rule<microsoft::RemovePadding> {
  static void apply(context<microsoft::RemovePadding> c) {
    const shape x = c.dims(0, 3, 3);
    c.set(0, {c.data_size("tokens", x[0] * x[1]), x[2]});
    c.set(1, {x[0], x[1]});
    c.set(2, {x[0] + 1});
    c.set(3, {1});
  }
};

template <> struct contract<microsoft::RestorePadding> : clauses {
  static constexpr auto all = std::array{takes("input Y", float16 | float32), takes("token_offset", int32)};
};
template <> struct shape_rule<microsoft::RestorePadding> {
  static void apply(context<microsoft::RestorePadding> c) {
    c.set(0, math::joined(c.dims(1, 2, 2), {c.dims(0, 2, 2)[1]}));
  }
};

template <> struct cost_rule<microsoft::RelativePositionBias> : math::no_products {};
template <> struct cost_rule<microsoft::RemovePadding> : math::no_products {};
template <> struct cost_rule<microsoft::RestorePadding> : math::no_products {};

namespace microsoft {
struct attention_input_family : family<GatedRelativePositionBias, RelativePositionBias, RemovePadding, RestorePadding> {
};
}  // namespace microsoft

}  // namespace graft
