// The operators that Huawei's quantizer, AMCT, puts into ONNX's default domain.
#pragma once

#include <graft/ops/ge/quantization.hpp>
#include <graft/ops/npu/common.hpp>

namespace graft {

namespace npu {
[[nodiscard]] constexpr schema quantizer_op(const schema& kernel, const attribute_specs& attributes) {
  return {"", kernel.name, {8, 22}, kernel.inputs, kernel.outputs, attributes};
}

inline constexpr attribute_specs scale_and_offset{
    required("scale", attribute_kind::real), required("offset", attribute_kind::real), {"sqrt_mode", 0}};

struct AscendAntiQuant : category::pointwise {
  static constexpr schema decl = quantizer_op(ge::AscendAntiQuant::decl, scale_and_offset.with({{"dtype", 0}}));
};
struct AscendDequant : stands_for<ge::AscendDequant> {
  static constexpr schema decl = quantizer_op(kernel::decl, {{"sqrt_mode", 0}, {"relu_flag", 0}, {"dtype", 0}});
};
struct AscendDequantS16 : stands_for<ge::AscendDequantS16> {
  static constexpr schema decl = quantizer_op(kernel::decl, {{"relu_flag", 0}});
};
struct AscendQuant : category::pointwise {
  static constexpr schema decl =
      quantizer_op(ge::AscendQuant::decl, scale_and_offset.with({{"round_mode", "Round"}, {"dst_type", "INT8"}}));
};
struct AscendRequant : stands_for<ge::AscendRequant> {
  static constexpr schema decl = quantizer_op(kernel::decl, {{"relu_flag", 0}});
};
struct AscendRequantS16 : stands_for<ge::AscendRequantS16> {
  static constexpr schema decl = quantizer_op(kernel::decl, {{"relu_flag", 0}, {"dual_output", 0}});
};

[[nodiscard]] constexpr dtype quantized_type(std::string_view name) {
  return name == "INT16" ? dtype::int16 : name == "INT4" ? dtype::int4 : dtype::int8;
}
}  // namespace npu

template <> struct shape_rule<npu::AscendAntiQuant> {
  static void apply(context<npu::AscendAntiQuant> c) { ge::converted_shape(c, from_ge_number(c.integer("dtype"))); }
};
template <> struct shape_rule<npu::AscendQuant> {
  static void apply(context<npu::AscendQuant> c) { ge::converted_shape(c, npu::quantized_type(c.text("dst_type"))); }
};

namespace npu {
struct ascend_family
    : family<AscendAntiQuant, AscendDequant, AscendDequantS16, AscendQuant, AscendRequant, AscendRequantS16> {};
}  // namespace npu

}  // namespace graft
