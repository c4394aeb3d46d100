// Operators that rearrange or repeat a whole tensor.
#pragma once

#include <graft/infer/math/tile.hpp>
#include <graft/ops/onnx/common.hpp>
#include <graft/stream/math.hpp>

namespace graft {

namespace onnx {
struct DepthToSpace {
  static constexpr schema decl =
      unary("DepthToSpace", 1, {required("blocksize", attribute_kind::integer), {"mode", "DCR"}});
};
struct Expand {
  static constexpr schema decl = standard("Expand", {8}, {"input", "shape"}, {"output"});
};
struct Flatten : category::reshaping, category::piecewise {
  static constexpr schema decl = unary("Flatten", 1, {{"axis", 1}});
};
struct Reshape : category::reshaping {
  static constexpr schema decl = standard("Reshape", {5}, {"data", "shape"}, {"reshaped"}, {{"allowzero", 0}});
};
struct SpaceToDepth {
  static constexpr schema decl =
      unary("SpaceToDepth", 1, {required("blocksize", attribute_kind::integer), {"mode", "DCR"}});
};
struct Squeeze : category::reshaping {
  static constexpr schema decl =
      standard("Squeeze", {1}, {"data", "axes?"}, {"squeezed"}, {{"axes", attribute_kind::integers}});
};
struct Tile {
  static constexpr schema decl = standard("Tile", {6}, {"input", "repeats"}, {"output"});
};
struct Transpose : category::permuting {
  static constexpr schema decl = unary("Transpose", 1, {{"perm", attribute_kind::integers}});
};
struct Unsqueeze : category::reshaping, category::piecewise {
  static constexpr schema decl =
      standard("Unsqueeze", {1}, {"data", "axes?"}, {"expanded"}, {{"axes", attribute_kind::integers}});
};

[[nodiscard]] integer_list order_of(any_context auto c) {
  const integer_list order = c.list("perm");
  if (std::ranges::any_of(order, [](std::int64_t axis) { return axis < 0; }))
    c.warn({"its perm ", order, " counts from the end, which ONNX does not allow"});
  return order;
}
}  // namespace onnx

template <> struct contract<onnx::Tile> : clauses {
  static constexpr auto all = std::array{adopts("input output", classic | bfloat16), takes("repeats", int64)};
  static void apply(contract_context<onnx::Tile> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct shape_rule<onnx::Tile> {
  static void apply(context<onnx::Tile> c) {
    math::tile_shape(c, c.input(1).count() ? c.integers(1) : expr_list::filled(c.rank(0), expr()),
                     math::rank_alignment::exact);
  }
};
template <> struct symbolic_kernel<onnx::Tile> {
  static void apply(context<onnx::Tile> c) { math::tile_elements(c, math::rank_alignment::exact); }
};
template <> struct definition<onnx::Tile> : math::repeats {};

/// An exporter spreads one vector over all of time in this way.
template <std::same_as<onnx::Tile> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) {
    const std::optional<std::size_t> dim = c.time_dim();
    if (!dim || !identical(c.dims(0)[*dim], 1)) return;
    expr_list repeats = c.integers(1);
    repeats[*dim] = 1;
    piece_edits edits = c.no_edits();
    edits.inputs.push_back({1, {repeats.begin(), repeats.end()}});
    c.give_repeated(c.add_copy({}, std::move(edits))[0], *dim);
  }
};

template <> struct contract<onnx::Expand> : clauses {
  static constexpr auto all = std::array{adopts("input output", classic | bfloat16), takes("shape", int64)};
};
template <> struct shape_rule<onnx::Expand> : math::expand_rule {};
template <> struct symbolic_kernel<onnx::Expand> : math::expand_kernel {};
template <> struct definition<onnx::Expand> : math::copies {};
template <> struct piece_rule<onnx::Expand> {
  static void apply(cut_context c) { c.set_sizes(1, c.piece_dims()); }
};

template <> struct contract<onnx::Flatten> : clauses {
  static constexpr auto all = std::array{adopts("X Y", reals | bfloat16 | newest),
                                         takes("X Y", integers | complexes | boolean | string).since(9),
                                         takes("X Y", float8s | nibbles).since(21)};
};
template <> struct shape_rule<onnx::Flatten> {
  static void apply(context<onnx::Flatten> c) { math::flatten(c, c.integer("axis")); }
};

template <> struct contract<onnx::Reshape> : clauses {
  static constexpr auto all =
      std::array{adopts("data reshaped", every_type), takes("shape", int64), has_attribute("allowzero").since(14)};
  static void apply(contract_context<onnx::Reshape> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct shape_rule<onnx::Reshape> {
  static void apply(context<onnx::Reshape> c) { math::reshape(c, c.integers(1), c.flag("allowzero")); }
};

template <> struct piece_rule<onnx::Reshape> {
  static void apply(cut_context c) {
    // A 0 copies the input's dim, which spares computing it. So a size that may itself be 0 needs `allowzero`.
    const shape from = c.dims(0), whole_dims = c.output(0).dims;
    shape target = c.piece_dims();
    bool may_be_zero = false;
    for (std::size_t dim = 0; dim < target.size(); ++dim) {
      const bool is_leading =
          dim < from.size() && identical(math::part_of(whole_dims, 0, dim + 1), math::part_of(from, 0, dim + 1));
      if (is_leading && !target[dim].is_constant() && !identical(whole_dims[dim], 1))
        target[dim] = 0;
      else if (!c.is_cut(dim) && !proved(target[dim] >= 1))
        may_be_zero = true;
    }
    if (may_be_zero && c.opset() < 14) return c.unsupported({"one of its sizes may be 0"});
    c.remove_attribute("allowzero");
    if (may_be_zero) c.set_attribute("allowzero", 1);
    c.set_sizes(1, may_be_zero ? c.piece_dims() : target);
  }
};

template <> struct contract<onnx::Squeeze> : clauses {
  static constexpr auto all = std::array{
      adopts("data squeezed", classic | bfloat16 | newest), takes("data squeezed", float8s | nibbles).since(21),
      takes("axes", int64).since(13), has_input("axes").since(13), has_attribute("axes").until(12)};
  static void apply(contract_context<onnx::Squeeze> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct shape_rule<onnx::Squeeze> {
  static void apply(context<onnx::Squeeze> c) { math::squeeze(c, onnx::attribute_or_input(c, c.list("axes"), 1)); }
};

template <> struct piece_rule<onnx::Squeeze> {
  static void apply(piece_context<onnx::Squeeze> c) {
    if (onnx::attribute_or_input(c, c.list("axes"), 1).empty())
      c.unsupported({"it has no axes, so it would also drop a piece's dim of 1"});
  }
};

template <> struct contract<onnx::Unsqueeze> : clauses {
  static constexpr auto all = std::array{
      adopts("data expanded", classic | bfloat16 | newest), takes("data expanded", float8s | nibbles).since(21),
      takes("axes", int64).since(13), has_input("axes").needed().since(13), has_attribute("axes").needed().until(12)};
  static void apply(contract_context<onnx::Unsqueeze> c) { c.expect_rank({1}, 0, 1); }
};
template <> struct shape_rule<onnx::Unsqueeze> {
  static void apply(context<onnx::Unsqueeze> c) {
    c.check(c.has(1) || c.given("axes"), {"expected axes, found none"});
    math::unsqueeze(c, onnx::attribute_or_input(c, c.list("axes"), 1));
  }
};

template <> struct contract<onnx::Transpose> : clauses {
  static constexpr auto all =
      std::array{adopts("X Y", classic | bfloat16 | newest), takes("X Y", float8s | nibbles).since(21)};
};
template <> struct shape_rule<onnx::Transpose> {
  static void apply(context<onnx::Transpose> c) { math::transpose_shape(c, onnx::order_of(c)); }
};
template <> struct symbolic_kernel<onnx::Transpose> {
  static void apply(context<onnx::Transpose> c) { math::transpose_elements(c, onnx::order_of(c)); }
};
template <> struct definition<onnx::Transpose> {
  static scalar apply(definition_context<onnx::Transpose> c) { return math::transposed(c, c.list("perm")); }
};

template <> struct contract<onnx::DepthToSpace> : clauses {
  static constexpr auto all =
      std::array{adopts("X Y", classic | bfloat16), has_attribute("mode").since(11), one_of("mode", "DCR CRD")};
};
template <> struct shape_rule<onnx::DepthToSpace> {
  static void apply(context<onnx::DepthToSpace> c) { math::depth_to_space(c, c.integer("blocksize")); }
};
template <> struct definition<onnx::DepthToSpace> {
  static scalar apply(definition_context<onnx::DepthToSpace> c) {
    return math::from_depth(c, c.integer("blocksize"), c.text("mode") == "CRD");
  }
};

template <> struct contract<onnx::SpaceToDepth> : clauses {
  static constexpr auto all =
      std::array{adopts("X Y", classic | bfloat16), has_attribute("mode").since(28), one_of("mode", "DCR CRD")};
};
template <> struct shape_rule<onnx::SpaceToDepth> {
  static void apply(context<onnx::SpaceToDepth> c) { math::space_to_depth(c, c.integer("blocksize")); }
};
template <> struct definition<onnx::SpaceToDepth> {
  static scalar apply(definition_context<onnx::SpaceToDepth> c) {
    return math::from_space(c, c.integer("blocksize"), c.text("mode") == "CRD");
  }
};

namespace onnx {
struct reshaping_family
    : family<DepthToSpace, Expand, Flatten, Reshape, SpaceToDepth, Squeeze, Tile, Transpose, Unsqueeze> {};
}  // namespace onnx

}  // namespace graft
