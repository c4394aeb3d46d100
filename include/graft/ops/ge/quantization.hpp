// Conversions to and from narrow integers, and products with quantized weights.
#pragma once

#include <graft/ops/ge/layers.hpp>

namespace graft {

namespace ge {
inline constexpr attribute_specs linear_quantization{
    required("scale", attribute_kind::real), required("offset", attribute_kind::real), {"sqrt_mode", false}};
inline constexpr input_ports dynamic_quantization{"x", "smooth_scales?", "group_index?"};

/// Its attribute `dst_type` gives the type, and its first input the dims.
struct quantizes {};

struct AscendAntiQuant : category::pointwise {
  static constexpr schema decl =
      op("AscendAntiQuant", {"x"}, {typed_by_rule}, linear_quantization.with({{"dtype", 0}}));
};
struct AscendAntiQuantV2 : quantizes {
  static constexpr schema decl =
      op("AscendAntiQuantV2", {"x", "scale", "offset?"}, {typed_by_rule}, {{"dst_type", 1}, {"sqrt_mode", false}});
};
struct AscendDequant : category::pointwise {
  static constexpr schema decl = op("AscendDequant", {"x", "deq_scale"}, {typed_by_rule},
                                    {{"sqrt_mode", false}, {"relu_flag", false}, {"dtype", 0}});
};
struct AscendDequantS16 : category::pointwise {
  static constexpr schema decl =
      op("AscendDequantS16", {"x0", "deq_scale", "x1?"}, {{"y", dtype::int16}}, {{"relu_flag", false}});
};
struct AscendQuant : quantizes {
  static constexpr schema decl =
      op("AscendQuant", {"x"}, {typed_by_rule}, linear_quantization.with({{"round_mode", "Round"}, {"dst_type", 2}}));
};
struct AscendQuantV2 : quantizes {
  static constexpr schema decl = op("AscendQuantV2", {"x", "scale", "offset?"}, {typed_by_rule},
                                    {{"sqrt_mode", false}, {"round_mode", "round"}, {"dst_type", 2}, {"axis", -1}});
};
struct AscendRequant : category::pointwise {
  static constexpr schema decl = op("AscendRequant", {"x", "req_scale"}, {{"y", dtype::int8}}, {{"relu_flag", false}});
};
struct AscendRequantS16 {
  static constexpr schema decl =
      op("AscendRequantS16", {"x0", "req_scale", "x1?"}, {{"y0", dtype::int8}, {"y1", dtype::int16}},
         {{"dual_output", false}, {"relu_flag", false}});
};
struct DynamicQuant {
  static constexpr schema decl =
      op("DynamicQuant", dynamic_quantization, {{"y", dtype::int8}, {"scale", dtype::float32}}, {{"dst_type", 2}});
};
struct DynamicQuantV2 {
  static constexpr schema decl =
      op("DynamicQuantV2", dynamic_quantization, DynamicQuant::decl.outputs.with({{"offset", dtype::float32}}),
         {{"dst_type", 2}, {"quant_mode", "pertoken"}})
          .ignoring("is_symmetrical dst_type_max");
};
struct FullyConnection {
  static constexpr schema decl =
      op("FullyConnection", {"x", "w", "b?", "offset_w?"}, {"y"},
         {required("num_output", attribute_kind::integer), {"transpose", false}, {"axis", 1}})
          .ignoring("offset_x=0");
};
struct GroupQuant : quantizes {
  static constexpr schema decl =
      op("GroupQuant", {"x", "scale", "group_index", "offset?"}, {typed_by_rule}, {{"dst_type", 2}});
};
struct Quantize {
  static constexpr schema decl = op("Quantize", {"x", "scales", "zero_points?"}, {typed_by_rule},
                                    {required("dtype", attribute_kind::string), {"axis", 1}});
};
struct SignBitsPack {
  static constexpr schema decl =
      op("SignBitsPack", {"x"}, {{"y", dtype::uint8}}, {required("size", attribute_kind::integer)});
};
struct SignBitsUnpack {
  static constexpr schema decl =
      op("SignBitsUnpack", {"x"}, {typed_by_rule},
         {required("size", attribute_kind::integer), required("dtype", attribute_kind::type)});
};
struct WeightQuantBatchMatmulV2 {
  static constexpr schema decl =
      op("WeightQuantBatchMatmulV2",
         {"x", "weight", "antiquant_scale", "antiquant_offset?", "quant_scale?", "quant_offset?", "bias?"}, {"y"},
         {{"transpose_x", false}, {"transpose_weight", false}, {"antiquant_group_size", 0}, {"dtype", -1}})
          .ignoring("inner_precise");
};

/// Quantize names its types as PyTorch does.
inline constexpr auto torch_types = std::to_array<std::pair<std::string_view, dtype>>(
    {{"torch.quint8", dtype::uint8}, {"torch.qint8", dtype::int8}, {"torch.qint32", dtype::int32}});

/// An int32 at `port` stands for eight int4, whose dims the prototypes do not give.
inline void expect_unpacked(node_context c, std::size_t port) {
  if (c.type(port) == dtype::int32) c.unsupported({"input ", port, " is packed"});
}

inline void converted_shape(node_context c, dtype to) {
  c.set_type(0, to);
  expect_unpacked(c, 0);
  if (to != dtype::undefined) c.set(0, c.dims(0));
}

/// One scale and one offset for each row.
inline void dynamic_quantization_shape(node_context c, std::int64_t to) {
  converted_shape(c, from_ge_number(to));
  for (const std::size_t port : {1U, 2U}) c.set(port, math::part_of(c.dims(0, 1), 0, c.rank(0) - 1));
}

/// A list of `count` elements, cut into `rows`.
inline void rows_shape(node_context c, expr count, std::int64_t rows) {
  c.check(rows > 0, {"expected a positive size, found ", rows});
  c.require(equal(floor_mod(count, rows), 0), {"expected a multiple of ", rows, " elements, found ", count});
  c.set(0, {rows, floor_div(count, rows)});
}
}  // namespace ge

template <std::derived_from<ge::quantizes> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::converted_shape(c, from_ge_number(c.integer("dst_type"))); }
};
template <std::derived_from<ge::quantizes> Op> struct slice_inferer<Op> : math::unary_inferer {};

template <> struct shape_rule<ge::AscendAntiQuant> {
  static void apply(context<ge::AscendAntiQuant> c) { ge::converted_shape(c, from_ge_number(c.integer("dtype"))); }
};
template <> struct shape_rule<ge::DynamicQuant> {
  static void apply(context<ge::DynamicQuant> c) { ge::dynamic_quantization_shape(c, c.integer("dst_type")); }
};
template <> struct shape_rule<ge::DynamicQuantV2> {
  static void apply(context<ge::DynamicQuantV2> c) {
    if (c.text("quant_mode") != "pertoken") c.unsupported({"it has no scale for each row"});
    ge::dynamic_quantization_shape(c, c.integer("dst_type"));
  }
};
template <> struct shape_rule<ge::FullyConnection> {
  static void apply(context<ge::FullyConnection> c) {
    if (c.type(0) == dtype::int8) c.set_type(0, dtype::int32);
    if (c.rank(0) != 2 || c.rank(1) != 2 || c.integer("axis") != 1) c.unsupported({"it flattens its operands"});
    math::gemm_shape(c, {.transpose_right = !c.attr<bool>("transpose")}, 2);
  }
};
template <> struct shape_rule<ge::Quantize> {
  static void apply(context<ge::Quantize> c) {
    for (const auto& [name, type] : ge::torch_types)
      if (name == c.text("dtype")) ge::converted_shape(c, type);
  }
};
template <> struct shape_rule<ge::SignBitsPack> {
  static void apply(context<ge::SignBitsPack> c) {
    ge::rows_shape(c, ceil_div(c.dims(0, 1, 1)[0], 8), c.integer("size"));
  }
};
template <> struct shape_rule<ge::SignBitsUnpack> {
  static void apply(context<ge::SignBitsUnpack> c) {
    c.set_type(0, *c.find<dtype>("dtype"));
    ge::rows_shape(c, c.dims(0, 1, 1)[0] * 8, c.integer("size"));
  }
};
template <> struct shape_rule<ge::WeightQuantBatchMatmulV2> {
  static void apply(context<ge::WeightQuantBatchMatmulV2> c) {
    if (ge::is_fed(c, 4)) c.set_type(0, dtype::int8);
    ge::expect_unpacked(c, 1);
    math::matmul_shape(c, {0, 1, c.attr<bool>("transpose_x"), c.attr<bool>("transpose_weight")});
  }
};

template <> struct shape_rule<ge::AscendDequant> {
  static void apply(context<ge::AscendDequant> c) {
    c.set_type(0, from_ge_number(c.integer("dtype")));
    c.set(0, c.dims(0));
  }
};

template <> struct shape_rule<ge::AscendRequantS16> {
  static void apply(context<ge::AscendRequantS16> c) {
    for (const std::size_t port : {0U, 1U}) c.set(port, c.dims(0));
  }
};

namespace ge {
struct quantization_family
    : family<AscendAntiQuant, AscendAntiQuantV2, AscendDequant, AscendDequantS16, AscendQuant, AscendQuantV2,
             AscendRequant, AscendRequantS16, DynamicQuant, DynamicQuantV2, FullyConnection, GroupQuant, Quantize,
             SignBitsPack, SignBitsUnpack, WeightQuantBatchMatmulV2> {};
}  // namespace ge

}  // namespace graft
