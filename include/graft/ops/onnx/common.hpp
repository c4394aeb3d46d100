// What the declarations of ONNX operators share.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/define/math/elementwise.hpp>
#include <graft/define/math/products.hpp>
#include <graft/define/math/reductions.hpp>
#include <graft/infer/math/layers.hpp>
#include <graft/infer/math/resize.hpp>
#include <graft/ops/categories.hpp>
#include <graft/registry/registry.hpp>

namespace graft::onnx {

[[nodiscard]] constexpr schema standard(std::string_view name, opset_range opsets, const input_ports& inputs,
                                        const output_ports& outputs, const attribute_specs& attributes = {},
                                        bool is_random = false) {
  return {"", name, opsets, inputs, outputs, attributes, is_random};
}
[[nodiscard]] constexpr schema unary(std::string_view name, int since, const attribute_specs& attributes = {}) {
  return {"", name, {since}, {"X"}, {"Y"}, attributes};
}
[[nodiscard]] constexpr schema binary(std::string_view name, int since, port output = "C",
                                      const attribute_specs& attributes = {}) {
  return {"", name, {since}, {"A", "B"}, {output}, attributes};
}

inline constexpr port bool_output{"Y", dtype::boolean};
inline constexpr port typed_by_rule{"output", dtype::undefined};

inline constexpr clause pads_automatically =
    clauses::one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty();
inline constexpr clause consumes_inputs = clauses::has_attribute("consumed_inputs", attribute_kind::integers).until(5);

/// The contract of a function of reals, which takes bfloat16 from some opset on.
template <int Opset> struct maps_reals : clauses {
  static constexpr auto all = std::array{takes("X Y", reals), takes("X Y", bfloat16).since(Opset)};
};
/// The same for one that ONNX has had from the start.
template <int Opset> struct always_mapped_reals : clauses {
  static constexpr auto all = std::array{takes("X Y", reals), takes("X Y", bfloat16).since(Opset), consumes_inputs};
};

/// The type that an attribute numbers, or `otherwise` where it is 0 or absent.
[[nodiscard]] constexpr dtype type_or(std::int64_t number, dtype otherwise = dtype::undefined) {
  return number > 0 && number < 100 ? static_cast<dtype>(number) : otherwise;
}

/// Before opset 7, Dropout and BatchNormalization train unless the node says otherwise.
[[nodiscard]] bool trains_by_default(any_context auto c) { return c.opset() < 7 && !c.flag("is_test"); }

/// A list that was an attribute in early opsets and is an input now.
[[nodiscard]] inline integer_list attribute_or_input(node_context c, const integer_list& attribute, std::size_t port) {
  return c.has(port) ? c.constants(port) : attribute;
}

}  // namespace graft::onnx
