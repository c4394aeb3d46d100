#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/selection.hpp>

namespace graft {

namespace ge {
struct gathers {};
/// It writes into its first input; `reduction` is ONNX's word for how.
struct scatters : category::same_shape {};

struct finds_largest {};
/// It combines the rows of input 0 that input 1 gives the same number.
struct reduces_segments {};

inline constexpr attribute_specs gather_attributes{{"batch_dims", 0}, {"negative_index_support", false}};
[[nodiscard]] constexpr schema scatter(std::string_view name) {
  return op(name, {"var", "indices", "updates"}, {"var"});
}

struct DiagPartD {
  static constexpr schema decl = op("DiagPartD", {"x", "assist"});
};
struct DynamicStitch {
  static constexpr schema decl = op("DynamicStitch", {"indices_then_x..."}, {typed_by_rule}).ignoring("N");
};
struct Gather : gathers {
  static constexpr schema decl =
      op("Gather", {"x", "indices"}, {"y"}, gather_attributes).ignoring("validate_indices is_preprocessed=0");
};
struct GatherElements {
  static constexpr schema decl = op("GatherElements", {"x", "index"}, {"y"}, {{"dim", 0}});
};
struct GatherNd : mirrors<onnx::GatherND> {
  static constexpr schema decl = op("GatherNd", {"x", "indices"}, {"y"}, {{"negative_index_support", false}});
};
struct GatherV2 : gathers {
  static constexpr schema decl =
      op("GatherV2", {"x", "indices", "axis"}, {"y"}, gather_attributes).ignoring("is_preprocessed=0");
};
struct InplaceIndexAdd : category::same_shape {
  static constexpr schema decl =
      op("InplaceIndexAdd", {"var", "indices", "updates", "alpha?"}, {"var"}).ignoring("axis");
};
struct MatrixDiagV2 {
  static constexpr schema decl =
      op("MatrixDiagV2", {"diagonal", "k", "num_rows", "num_cols", "padding_value"}, {"output"});
};
struct NonMaxSuppressionV6 {
  static constexpr schema decl =
      op("NonMaxSuppressionV6", {"boxes", "scores", "max_output_size?", "iou_threshold?", "score_threshold?"},
         {{"selected_indices", dtype::int32}}, {{"center_point_box", 0}})
          .ignoring("max_boxes_size=0");
};
struct NonZero {
  static constexpr schema decl =
      op("NonZero", {"x"}, {{"y", dtype::int64}}, {{"transpose", false}, {"dtype", attribute_kind::type}});
};
struct OneHot {
  static constexpr schema decl =
      op("OneHot", {"x", "depth", "on_value", "off_value"}, {{"y", like{2}}}, {{"axis", -1}});
};
struct OneHotD {
  static constexpr schema decl = op("OneHotD", {"x", "on_value", "off_value"}, {{"y", like{1}}},
                                    {required("depth", attribute_kind::integer), {"axis", -1}});
};
struct ReverseSequence : category::same_shape {
  static constexpr schema decl = op("ReverseSequence", {"x", "seq_lengths"}, {"y"},
                                    {required("seq_dim", attribute_kind::integer), {"batch_dim", 0}});
};
struct ScatterAdd : category::same_shape {
  static constexpr schema decl = scatter("ScatterAdd").ignoring("use_locking");
};
struct ScatterElements : mirrors<onnx::ScatterElements> {
  static constexpr schema decl =
      op("ScatterElements", {"data", "indices", "updates"}, {"y"}, {{"axis", 0}, {"reduction", "none"}});
};
struct ScatterNdAdd : scatters {
  static constexpr schema decl = scatter("ScatterNdAdd").ignoring("use_locking");
  static constexpr std::string_view reduction = "add";
};
struct ScatterNdMax : scatters {
  static constexpr schema decl = scatter("ScatterNdMax").ignoring("use_locking");
  static constexpr std::string_view reduction = "max";
};
struct ScatterNdMin : scatters {
  static constexpr schema decl = scatter("ScatterNdMin").ignoring("use_locking");
  static constexpr std::string_view reduction = "min";
};
struct ScatterNdUpdate : scatters {
  static constexpr schema decl = scatter("ScatterNdUpdate").ignoring("use_locking");
  static constexpr std::string_view reduction = "none";
};
struct SparseToDense {
  static constexpr schema decl =
      op("SparseToDense", {"indices", "output_shape", "values", "default_value"}, {{"y", like{2}}})
          .ignoring("validate_indices");
};
struct TensorMove : mirrors<onnx::Identity> {
  static constexpr schema decl = unary("TensorMove");
};
struct TensorScatterUpdate : mirrors<onnx::ScatterND> {
  static constexpr schema decl = op("TensorScatterUpdate", {"x", "indices", "updates"});
};
struct TopK : finds_largest {
  static constexpr schema decl =
      op("TopK", {"x", "k"}, {"values", {"indices", dtype::int32}}, {{"sorted", true}, {"largest", true}, {"dim", -1}});
};
struct TopKV2 : finds_largest {
  static constexpr schema decl =
      op("TopKV2", TopK::decl.inputs, TopK::decl.outputs, TopK::decl.attributes.with({{"indices_dtype", 3}}));
};
struct Trilu {
  static constexpr schema decl = op("Trilu", {"x", "k?"}, {"y"}, {{"upper", 0}});
};
struct UniqueWithCountsAndSorting {
  static constexpr schema decl =
      op("UniqueWithCountsAndSorting", {"x"}, {"y", {"indices", dtype::int64}, {"counts", dtype::int64}},
         {{"return_inverse", false}, {"return_counts", false}, {"sorted", true}, {"out_idx", attribute_kind::type}});
};
struct UnsortedSegmentMax : reduces_segments {
  static constexpr schema decl = op("UnsortedSegmentMax", {"x", "segment_ids", "num_segments"});
};
struct UnsortedSegmentMin : reduces_segments {
  static constexpr schema decl = op("UnsortedSegmentMin", {"x", "segment_ids", "num_segments"});
};
struct UnsortedSegmentSum : reduces_segments {
  static constexpr schema decl =
      op("UnsortedSegmentSum", {"x", "segment_ids", "num_segments"}).ignoring("is_preprocessed check_ids");
};
/// A row of coordinates for each element that is not zero.
struct Where {
  static constexpr schema decl = op("Where", {"x"}, {{"y", dtype::int64}});
};

[[nodiscard]] std::int64_t gather_axis(any_context auto c) {
  if (c.flag("batch_dims")) c.unsupported({"it has batch dims"});
  return c.has(2) ? c.constants(2)[0] : 0;
}
}  // namespace ge

template <std::derived_from<ge::gathers> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::gather_shape(c, ge::gather_axis(c)); }
};
template <std::derived_from<ge::gathers> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) { math::gather_elements(c, ge::gather_axis(c)); }
};
template <std::derived_from<ge::gathers> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) { return math::gathered(c, ge::gather_axis(c)); }
};

template <> struct shape_rule<ge::GatherElements> {
  static void apply(context<ge::GatherElements> c) { math::take_shape(c, c.integer("dim")); }
};
template <> struct symbolic_kernel<ge::GatherElements> {
  static void apply(context<ge::GatherElements> c) { math::take_elements(c, c.integer("dim")); }
};
template <> struct definition<ge::GatherElements> {
  static scalar apply(definition_context<ge::GatherElements> c) { return math::taken(c, c.integer("dim")); }
};

template <std::derived_from<ge::scatters> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) { math::scatter_nd_elements(c, Op::reduction); }
};

template <> struct shape_rule<ge::NonMaxSuppressionV6> {
  static void apply(context<ge::NonMaxSuppressionV6> c) { math::suppression_shape(c); }
};

template <> struct shape_rule<ge::NonZero> {
  static void apply(context<ge::NonZero> c) {
    if (const auto* type = c.find<dtype>("dtype")) c.set_type(0, *type);
    math::nonzero_shape(c);
    if (!c.attr<bool>("transpose") && c.output(0).ranked) c.set(0, {c.output(0).dims[1], c.output(0).dims[0]});
  }
};

template <> struct shape_rule<ge::OneHot> {
  static void apply(context<ge::OneHot> c) { math::one_hot_shape(c, c.integer("axis"), c.scalar(1)); }
};
template <> struct symbolic_kernel<ge::OneHot> {
  static void apply(context<ge::OneHot> c) {
    shape_rule<ge::OneHot>::apply(c);
    math::one_hot_elements(c, c.integer("axis"), c.single(2), c.single(3), [](expr index, expr) { return index; });
  }
};
template <> struct definition<ge::OneHot> {
  static scalar apply(definition_context<ge::OneHot> c) {
    return where(math::is_hot(c, c.integer("axis"), false), c.load("on_value", {}, {}), c.load("off_value", {}, {}));
  }
};

template <> struct shape_rule<ge::OneHotD> {
  static void apply(context<ge::OneHotD> c) { math::one_hot_shape(c, c.integer("axis"), c.integer("depth")); }
};
template <> struct symbolic_kernel<ge::OneHotD> {
  static void apply(context<ge::OneHotD> c) {
    shape_rule<ge::OneHotD>::apply(c);
    math::one_hot_elements(c, c.integer("axis"), c.single(1), c.single(2), [](expr index, expr) { return index; });
  }
};
template <> struct definition<ge::OneHotD> {
  static scalar apply(definition_context<ge::OneHotD> c) {
    return where(math::is_hot(c, c.integer("axis"), false), c.load("on_value", {}, {}), c.load("off_value", {}, {}));
  }
};

template <std::derived_from<ge::finds_largest> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if constexpr (declares<Op>("indices_dtype")) c.set_type(1, from_ge_number(c.integer("indices_dtype")));
    math::top_k_shape(c, c.integer("dim"), c.scalar(1));
  }
};
template <std::derived_from<ge::finds_largest> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) {
    math::slice_reduction<axis::reduce_gather>(c, math::reduction_of(c, {c.integer("dim")}, math::reduced_dims::kept));
  }
};

template <> struct shape_rule<ge::Trilu> : math::same_shape_rule {};
template <> struct definition<ge::Trilu> {
  static scalar apply(definition_context<ge::Trilu> c) { return math::triangle(c, c.flag("upper")); }
};

template <> struct shape_rule<ge::UniqueWithCountsAndSorting> {
  static void apply(context<ge::UniqueWithCountsAndSorting> c) {
    const expr total = product(c.dims(0)), count = c.data_size("unique", total, proved(total > 0) ? 1 : 0);
    for (const std::size_t port : {1U, 2U})
      if (const auto* type = c.find<dtype>("out_idx")) c.set_type(port, *type);
    c.set(0, {count});
    if (c.attr<bool>("return_inverse")) c.set(1, c.dims(0));
    if (c.attr<bool>("return_counts")) c.set(2, {count});
  }
};

template <std::derived_from<ge::reduces_segments> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    c.set(0, math::joined(math::as_dims(c, {c.scalar(2)}), math::part_of(c.dims(0, c.rank(1)), c.rank(1))));
  }
};

template <> struct shape_rule<ge::Where> {
  static void apply(context<ge::Where> c) {
    math::nonzero_shape(c);
    if (c.output(0).ranked) c.set(0, {c.output(0).dims[1], c.output(0).dims[0]});
  }
};

template <> struct shape_rule<ge::SparseToDense> {
  static void apply(context<ge::SparseToDense> c) { c.set(0, math::as_dims(c, c.integers("output_shape"))); }
};

template <> struct shape_rule<ge::DynamicStitch> {
  static void apply(context<ge::DynamicStitch> c) {
    const std::size_t first_data = c.input_count() / 2;
    c.check(first_data > 0 && c.input_count() % 2 == 0, {"expected as many tensors as lists of indices"});
    if (!c.ok()) return;
    c.set_type(0, c.type(first_data));
    c.set(0, math::joined({c.data_size("stitched")}, math::part_of(c.dims(first_data, c.rank(0)), c.rank(0))));
  }
};

template <> struct shape_rule<ge::DiagPartD> {
  static void apply(context<ge::DiagPartD> c) {
    c.set(0, math::same(c, math::part_of(c.dims(0), 0, c.rank(0) / 2), math::part_of(c.dims(0), c.rank(0) / 2)));
  }
};

template <> struct shape_rule<ge::MatrixDiagV2> {
  static void apply(context<ge::MatrixDiagV2> c) {
    const integer_list offsets = c.constants("k");
    if (offsets.empty() || offsets[0] != offsets.back()) return c.unsupported({"it sets several diagonals"});
    const shape diagonal = c.dims(0, 1);
    const expr rows = c.scalar("num_rows"), columns = c.scalar("num_cols");
    const expr least_rows = diagonal.back() - min(offsets[0], 0), least_columns = diagonal.back() + max(offsets[0], 0);
    // A size of -1 is the least that fits, and two of them make a square.
    const condition square = rows < 0 && columns < 0;
    const expr side = max(least_rows, least_columns);
    c.set(0, math::joined(math::part_of(diagonal, 0, diagonal.size() - 1),
                          {select(square, side, select(rows < 0, least_rows, rows)),
                           select(square, side, select(columns < 0, least_columns, columns))}));
  }
};

template <std::derived_from<ge::scatters> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) { return math::scattered_nd(c, Op::reduction); }
};

namespace ge {
struct indexing_family
    : family<DiagPartD, DynamicStitch, Gather, GatherElements, GatherNd, GatherV2, InplaceIndexAdd, MatrixDiagV2,
             NonMaxSuppressionV6, NonZero, OneHot, OneHotD, ReverseSequence, ScatterAdd, ScatterElements, ScatterNdAdd,
             ScatterNdMax, ScatterNdMin, ScatterNdUpdate, SparseToDense, TensorMove, TensorScatterUpdate, TopK, TopKV2,
             Trilu, UniqueWithCountsAndSorting, UnsortedSegmentMax, UnsortedSegmentMin, UnsortedSegmentSum, Where> {};
}  // namespace ge

}  // namespace graft
