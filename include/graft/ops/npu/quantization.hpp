// torch_npu's quantization. Its `dtype` attributes hold GE's numbers for types, except for NPUQuantize's.
#pragma once

#include <graft/ops/ge/quantization.hpp>
#include <graft/ops/npu/common.hpp>

namespace graft {

namespace npu {
struct NPUAntiQuant {
  static constexpr schema decl = op("NPUAntiQuant", {"x", "scale", "offset?"}, {ge::typed_by_rule}, {{"dst_dtype", 1}});
};
struct NPUAscendQuantV2 {
  static constexpr schema decl =
      op("NPUAscendQuantV2", {"x", "scale", "offset?"}, {ge::typed_by_rule}, {{"axis", -1}, {"dtype", 2}});
};
struct NPUDynamicQuant : stands_for<ge::DynamicQuant> {
  static constexpr schema decl = named("NPUDynamicQuant");
};
struct NPUDynamicQuantV2 : stands_for<ge::DynamicQuantV2> {
  static constexpr schema decl = named("NPUDynamicQuantV2");
};
struct NPUGroupQuant : stands_for<ge::GroupQuant> {
  static constexpr schema decl = named("NPUGroupQuant");
};
struct NPUQuantize {
  static constexpr schema decl =
      op("NPUQuantize", {"x", "scales", "zero_points?"}, {ge::typed_by_rule}, {{"axis", 1}, {"dtype", 1}});
};
struct NPUSignBitsPack : stands_for<ge::SignBitsPack> {
  static constexpr schema decl = named("NPUSignBitsPack");
};
struct NPUSignBitsUnpack {
  static constexpr schema decl =
      op("NPUSignBitsUnpack", {"x"}, {ge::typed_by_rule},
         {required("size", attribute_kind::integer), required("dtype", attribute_kind::integer)});
};
struct NPUWeightQuantBatchMatmulV2 : stands_for<ge::WeightQuantBatchMatmulV2> {
  static constexpr schema decl = named("NPUWeightQuantBatchMatmulV2", {{"antiquant_group_size", 0}, {"dtype", -1}});
};
/// The name under which GE looks for it in this domain.
struct WeightQuantBatchMatmulV2 : stands_for<ge::WeightQuantBatchMatmulV2> {
  static constexpr schema decl = named("WeightQuantBatchMatmulV2", NPUWeightQuantBatchMatmulV2::decl.attributes);
};

[[nodiscard]] constexpr std::pair<std::string_view, dtype> torch_type(std::int64_t number) {
  return ge::torch_types[number == 2 || number == 3 ? to_index(number - 1) : 0];
}
}  // namespace npu

template <std::derived_from<npu::NPUAntiQuant> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::converted_shape(c, from_ge_number(c.integer("dst_dtype"))); }
};
template <std::derived_from<npu::NPUAscendQuantV2> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::converted_shape(c, from_ge_number(c.integer("dtype"))); }
};
template <std::derived_from<npu::NPUQuantize> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::converted_shape(c, npu::torch_type(c.integer("dtype")).second); }
};
template <std::derived_from<npu::NPUSignBitsUnpack> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    c.set_type(0, from_ge_number(c.integer("dtype")));
    ge::rows_shape(c, c.dims(0, 1, 1)[0] * 8, c.integer("size"));
  }
};

namespace npu {
struct quantization_family : in_both_domains<NPUAntiQuant, NPUAscendQuantV2, NPUDynamicQuant, NPUDynamicQuantV2,
                                             NPUQuantize, NPUSignBitsPack, NPUSignBitsUnpack> {};
}  // namespace npu

}  // namespace graft
