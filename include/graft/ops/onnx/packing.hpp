// Small numbers packed into words.
#pragma once

#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct DequantizePacked {
  static constexpr schema decl = standard(
      "DequantizePacked", {29}, {"x"}, {{"y", dtype::undefined}},
      {required("shape", attribute_kind::integers), {"output_dtype", 1}, required("format", attribute_kind::string)});
};
struct Pack {
  static constexpr schema decl =
      standard("Pack", {29}, {"X"}, {{"Y", dtype::undefined}},
               {{"axis", -1}, {"bits", attribute_kind::integer}, {"radix", 2}, {"group_size", 1}, {"output_type", 2}});
};
struct Unpack {
  static constexpr schema decl = standard("Unpack", {29}, {"X", "count"}, {{"Y", dtype::uint8}},
                                          {{"axis", -1},
                                           {"bits", attribute_kind::integer},
                                           {"group_size", attribute_kind::integer},
                                           {"radix", attribute_kind::integer}});
};

/// The bits that `digits` digits of this radix take together; 0 if they are past an int64.
[[nodiscard]] inline std::int64_t bits_of_group(std::int64_t radix, std::int64_t digits) {
  expr numbers = 1;
  for (std::int64_t k = 0; k < digits && radix >= 2 && numbers.known(); ++k) numbers *= radix;
  return numbers.known() ? static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(numbers.offset() - 1)))
                         : 0;
}
}  // namespace onnx

template <> struct contract<onnx::DequantizePacked> : clauses {
  static constexpr auto all = std::array{takes("x", uint8), takes("y", reals | bfloat16)};
};
template <> struct shape_rule<onnx::DequantizePacked> {
  static void apply(context<onnx::DequantizePacked> c) {
    c.set_type(0, onnx::type_or(c.integer("output_dtype")));
    c.set(0, math::as_dims(c, math::as_exprs(c.list("shape"))));
  }
};

template <> struct contract<onnx::Pack> : clauses {
  static constexpr auto all = std::array{takes("X", uint8), takes("Y", uint32 | uint8)};
};
template <> struct shape_rule<onnx::Pack> {
  static void apply(context<onnx::Pack> c) {
    const dtype word = onnx::type_or(c.integer("output_type"));
    const std::size_t axis = c.axis(c.integer("axis"), c.rank(0));
    const std::int64_t group = c.integer("group_size"),
                       bits = c.given("bits") ? c.integer("bits") : onnx::bits_of_group(c.integer("radix"), group);
    if (bits < 1 || group < 1 || info(word).bits < 1)
      return c.invalid({"expected groups that take from 1 to 63 bits, and a type of words"});
    c.set_type(0, word);
    c.set(0, math::with(c.dims(0), axis, ceil_div(ceil_div(c.dims(0)[axis], group) * bits, info(word).bits)));
  }
};

template <> struct contract<onnx::Unpack> : clauses {
  static constexpr auto all = std::array{takes("X", uint32 | uint8), takes("count", int64), takes("Y", uint8)};
};
template <> struct shape_rule<onnx::Unpack> {
  static void apply(context<onnx::Unpack> c) {
    c.set(0, math::with(c.dims(0), c.axis(c.integer("axis"), c.rank(0)), math::as_dims(c, {c.scalar("count")})[0]));
  }
};

namespace onnx {
struct packing_family : family<DequantizePacked, Pack, Unpack> {};
}  // namespace onnx

}  // namespace graft
