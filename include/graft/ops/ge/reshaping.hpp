#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/reshaping.hpp>

namespace graft {

namespace ge {
inline constexpr attribute_specs block_attributes{required("block_size", attribute_kind::integer),
                                                  {"data_format", "NHWC"}};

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
/// `allowzero` is not in the prototype, but GE's own ONNX plugin sets it.
struct Reshape : category::reshaping {
  static constexpr schema decl =
      op("Reshape", {"x", "shape"}, {"y"}, {{"axis", 0}, {"num_axes", -1}, {"allowzero", 0}});
};
struct SpaceToDepth {
  static constexpr schema decl = unary("SpaceToDepth", block_attributes);
};
struct Squeeze : category::reshaping {
  static constexpr schema decl = unary("Squeeze", {{"axis", attribute_kind::integers}});
};
struct SqueezeV3 : mirrors<onnx::Squeeze> {
  static constexpr schema decl = op("SqueezeV3", {"x", "axes?"});
};
struct Tile {
  static constexpr schema decl = op("Tile", {"x", "multiples"});
};
struct Transpose {
  static constexpr schema decl = op("Transpose", {"x", "perm"});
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
template <> struct slice_inferer<ge::Tile> : math::tile_inferer {};

template <> struct shape_rule<ge::Transpose> {
  static void apply(context<ge::Transpose> c) { math::transpose_shape(c, c.constants(1)); }
};
template <> struct symbolic_kernel<ge::Transpose> {
  static void apply(context<ge::Transpose> c) { math::transpose_elements(c, c.constants(1)); }
};
template <> struct slice_inferer<ge::Transpose> {
  static void apply(slice_context<ge::Transpose> c) { math::slice_transpose(c, c.constants(1)); }
};

template <> struct shape_rule<ge::DepthToSpace> {
  static void apply(context<ge::DepthToSpace> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    math::depth_to_space(c, c.integer("block_size"));
  }
};
template <> struct slice_inferer<ge::DepthToSpace> {
  static void apply(slice_context<ge::DepthToSpace> c) {
    math::slice_depth_to_space(c, c.integer("block_size"), c.text("mode") == "CRD");
  }
};

template <> struct shape_rule<ge::SpaceToDepth> {
  static void apply(context<ge::SpaceToDepth> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    math::space_to_depth(c, c.integer("block_size"));
  }
};
template <> struct slice_inferer<ge::SpaceToDepth> {
  static void apply(slice_context<ge::SpaceToDepth> c) { math::slice_space_to_depth(c, c.integer("block_size")); }
};

namespace ge {
struct reshaping_family : family<DepthToSpace, Expand, ExpandDims, Flatten, Reshape, SpaceToDepth, Squeeze, SqueezeV3,
                                 Tile, Transpose, Unsqueeze, UnsqueezeV3> {};
}  // namespace ge

}  // namespace graft
