#pragma once

#include <graft/infer/math/layout.hpp>
#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/reshaping.hpp>

namespace graft {

namespace ge {
inline constexpr attribute_specs block_attributes{required("block_size", attribute_kind::integer),
                                                  {"data_format", "NHWC"}};

struct BroadcastTo : mirrors<onnx::Expand> {
  static constexpr schema decl = op("BroadcastTo", {"x", "shape"});
};
struct DepthToSpace {
  static constexpr schema decl = unary("DepthToSpace", block_attributes.with({{"mode", "DCR"}}));
};
struct Expand : mirrors<onnx::Expand> {
  static constexpr schema decl = op("Expand", {"x", "shape"});
};
struct ExpandDims : mirrors<onnx::Unsqueeze> {
  static constexpr schema decl = op("ExpandDims", {"x", "axis"});
};
struct Flatten : mirrors<onnx::Flatten> {
  static constexpr schema decl = unary("Flatten", {{"axis", 1}});
};
struct FlattenV2 : category::reshaping {
  static constexpr schema decl = unary("FlattenV2", {{"axis", 1}, {"end_axis", -1}});
};
/// `allowzero` is not in the prototype, but GE's own ONNX plugin sets it. A compiler may remove the shape.
struct Reshape : category::reshaping {
  static constexpr schema decl =
      op("Reshape", {"x", "shape?"}, {"y"}, {{"axis", 0}, {"num_axes", -1}, {"allowzero", 0}});
};
struct SpaceToDepth {
  static constexpr schema decl = unary("SpaceToDepth", block_attributes);
};
struct Squeeze : category::reshaping {
  static constexpr schema decl =
      unary("Squeeze", {{"axis", attribute_kind::integers}}).ignoring("auto_pad fixed_shift_value=0 output_shape");
};
struct SqueezeV3 : mirrors<onnx::Squeeze> {
  static constexpr schema decl = op("SqueezeV3", {"x", "axes?"});
};
struct Tile {
  static constexpr schema decl = op("Tile", {"x", "multiples"});
};
struct TileD {
  static constexpr schema decl = unary("TileD", {required("multiples", attribute_kind::integers)});
};
struct TransData {
  static constexpr schema decl = op("TransData", {"src"}, {"dst"},
                                    {required("src_format", attribute_kind::string),
                                     required("dst_format", attribute_kind::string),
                                     {"groups", 1}})
                                     .ignoring("src_subformat=0 dst_subformat=0");
};
struct Transpose {
  static constexpr schema decl = op("Transpose", {"x", "perm"});
};
struct TransposeD {
  static constexpr schema decl = unary("TransposeD", {required("perm", attribute_kind::integers)});
};
struct Unsqueeze : category::reshaping {
  static constexpr schema decl = unary("Unsqueeze", {{"axes", attribute_kind::integers}});
};
struct UnsqueezeV3 : mirrors<onnx::Unsqueeze> {
  static constexpr schema decl = op("UnsqueezeV3", {"x", "axes"});
};
}  // namespace ge

template <> struct shape_rule<ge::Reshape> {
  static void apply(context<ge::Reshape> c) {
    if (c.integer("axis") != 0 || c.integer("num_axes") != -1) c.unsupported({"it reshapes only some dims"});
    if (!c.has("shape")) return c.unsupported({"it has no shape input"});
    math::reshape(c, c.integers(1), c.flag("allowzero"));
  }
};

template <> struct shape_rule<ge::Squeeze> {
  static void apply(context<ge::Squeeze> c) { math::squeeze(c, c.list("axis")); }
};
template <> struct shape_rule<ge::Unsqueeze> {
  static void apply(context<ge::Unsqueeze> c) { math::unsqueeze(c, c.list("axes")); }
};

template <> struct shape_rule<ge::Tile> {
  static void apply(context<ge::Tile> c) { math::tile_shape(c, c.integers(1), math::rank_alignment::pad); }
};
template <> struct symbolic_kernel<ge::Tile> {
  static void apply(context<ge::Tile> c) { math::tile_elements(c, math::rank_alignment::pad); }
};
template <> struct definition<ge::Tile> : math::repeats {};

template <> struct shape_rule<ge::Transpose> {
  static void apply(context<ge::Transpose> c) { math::transpose_shape(c, c.constants(1)); }
};
template <> struct symbolic_kernel<ge::Transpose> {
  static void apply(context<ge::Transpose> c) { math::transpose_elements(c, c.constants(1)); }
};
template <> struct definition<ge::Transpose> {
  static scalar apply(defining_context c) { return math::transposed(c, c.constants(1)); }
};

template <> struct shape_rule<ge::DepthToSpace> {
  static void apply(context<ge::DepthToSpace> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    math::depth_to_space(c, c.integer("block_size"));
  }
};
template <> struct definition<ge::DepthToSpace> {
  static scalar apply(definition_context<ge::DepthToSpace> c) {
    return math::from_depth(c, c.integer("block_size"), c.text("mode") == "CRD");
  }
};

template <> struct shape_rule<ge::SpaceToDepth> {
  static void apply(context<ge::SpaceToDepth> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    math::space_to_depth(c, c.integer("block_size"));
  }
};
template <> struct definition<ge::SpaceToDepth> {
  static scalar apply(definition_context<ge::SpaceToDepth> c) {
    return math::from_space(c, c.integer("block_size"), false);
  }
};

template <> struct shape_rule<ge::FlattenV2> {
  static void apply(context<ge::FlattenV2> c) {
    const shape x = c.dims(0);
    const std::size_t first = c.axis(c.integer("axis"), x.size()), end = c.axis(c.integer("end_axis"), x.size()) + 1;
    if (first >= end) return c.invalid({"expected its axis to come before its end axis"});
    c.set(0, math::joined(math::joined(math::part_of(x, 0, first), {product(math::part_of(x, first, end))}),
                          math::part_of(x, end)));
  }
};

template <> struct shape_rule<ge::TileD> {
  static void apply(context<ge::TileD> c) {
    math::tile_shape(c, math::as_exprs(c.list("multiples")), math::rank_alignment::pad);
  }
};
template <> struct definition<ge::TileD> : math::repeats {};

template <> struct shape_rule<ge::TransposeD> {
  static void apply(context<ge::TransposeD> c) { math::transpose_shape(c, c.list("perm")); }
};
template <> struct symbolic_kernel<ge::TransposeD> {
  static void apply(context<ge::TransposeD> c) { math::transpose_elements(c, c.list("perm")); }
};
template <> struct definition<ge::TransposeD> {
  static scalar apply(definition_context<ge::TransposeD> c) { return math::transposed(c, c.list("perm")); }
};

template <> struct shape_rule<ge::TransData> {
  static void apply(context<ge::TransData>
                        c) {  // Where the descriptors give the layouts, a rule sees only the origin dims, which stay.
    for (const descriptor* port : {c.input_descriptor(0), c.output_descriptor(0)})
      if (port != nullptr && detail::is_relaid(*port)) return c.set(0, c.dims(0));
    const std::string_view from = c.text("src_format"), to = c.text("dst_format");
    const int bits = info(c.type(0)).bits;  // for other types the size of a block depends on the chip
    const bool is_plain = from == "ND" || from.size() == c.rank(0), is_blocked = to.size() > 5;
    const std::optional<shape> out = math::laid_out(c.dims(0), from, to, bits == 8 ? 32 : 16);
    if (!out || !is_plain || from.size() > 5 || c.integer("groups") > 1 || (is_blocked && bits != 8 && bits != 16))
      return c.unsupported({"its dims in ", printable(to), " do not follow from those in ", printable(from)});
    c.set(0, *out);
  }
};

namespace ge {
struct reshaping_family
    : family<BroadcastTo, DepthToSpace, Expand, ExpandDims, Flatten, FlattenV2, Reshape, SpaceToDepth, Squeeze,
             SqueezeV3, Tile, TileD, TransData, Transpose, TransposeD, Unsqueeze, UnsqueezeV3> {};
}  // namespace ge

}  // namespace graft
