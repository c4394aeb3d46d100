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

inline constexpr attribute_specs gather_attributes{{"batch_dims", 0}, {"negative_index_support", false}};
[[nodiscard]] constexpr schema scatter(std::string_view name) {
  return op(name, {"var", "indices", "updates"}, {"var"});
}

struct Gather : gathers {
  static constexpr schema decl = op("Gather", {"x", "indices"}, {"y"}, gather_attributes);
};
struct GatherElements {
  static constexpr schema decl = op("GatherElements", {"x", "index"}, {"y"}, {{"dim", 0}});
};
struct GatherNd : mirrors<onnx::GatherND> {
  static constexpr schema decl = op("GatherNd", {"x", "indices"}, {"y"}, {{"negative_index_support", false}});
};
struct GatherV2 : gathers {
  static constexpr schema decl = op("GatherV2", {"x", "indices", "axis"}, {"y"}, gather_attributes);
};
struct NonMaxSuppressionV6 {
  static constexpr schema decl =
      op("NonMaxSuppressionV6", {"boxes", "scores", "max_output_size?", "iou_threshold?", "score_threshold?"},
         {{"selected_indices", dtype::int32}}, {{"center_point_box", 0}});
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
struct ScatterElements : mirrors<onnx::ScatterElements> {
  static constexpr schema decl =
      op("ScatterElements", {"data", "indices", "updates"}, {"y"}, {{"axis", 0}, {"reduction", "none"}});
};
struct ScatterNdAdd : scatters {
  static constexpr schema decl = scatter("ScatterNdAdd");
  static constexpr std::string_view reduction = "add";
};
struct ScatterNdMax : scatters {
  static constexpr schema decl = scatter("ScatterNdMax");
  static constexpr std::string_view reduction = "max";
};
struct ScatterNdMin : scatters {
  static constexpr schema decl = scatter("ScatterNdMin");
  static constexpr std::string_view reduction = "min";
};
struct TensorMove : mirrors<onnx::Identity> {
  static constexpr schema decl = unary("TensorMove");
};
struct TensorScatterUpdate : mirrors<onnx::ScatterND> {
  static constexpr schema decl = op("TensorScatterUpdate", {"x", "indices", "updates"});
};
struct TopK {
  static constexpr schema decl =
      op("TopK", {"x", "k"}, {"values", {"indices", dtype::int32}}, {{"sorted", true}, {"largest", true}, {"dim", -1}});
};
struct Trilu {
  static constexpr schema decl = op("Trilu", {"x", "k?"}, {"y"}, {{"upper", 0}});
};
struct UniqueWithCountsAndSorting {
  static constexpr schema decl =
      op("UniqueWithCountsAndSorting", {"x"}, {"y", {"indices", dtype::int64}, {"counts", dtype::int64}},
         {{"return_inverse", false}, {"return_counts", false}, {"sorted", true}, {"out_idx", attribute_kind::type}});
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
template <std::derived_from<ge::gathers> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_gather(c, ge::gather_axis(c)); }
};

template <> struct shape_rule<ge::GatherElements> {
  static void apply(context<ge::GatherElements> c) { math::take_shape(c, c.integer("dim")); }
};
template <> struct symbolic_kernel<ge::GatherElements> {
  static void apply(context<ge::GatherElements> c) { math::take_elements(c, c.integer("dim")); }
};
template <> struct slice_inferer<ge::GatherElements> {
  static void apply(slice_context<ge::GatherElements> c) { math::slice_take(c, c.integer("dim")); }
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
template <> struct slice_inferer<ge::OneHot> {
  static void apply(slice_context<ge::OneHot> c) { math::slice_one_hot(c, c.integer("axis")); }
};

template <> struct shape_rule<ge::OneHotD> {
  static void apply(context<ge::OneHotD> c) { math::one_hot_shape(c, c.integer("axis"), c.integer("depth")); }
};
template <> struct slice_inferer<ge::OneHotD> {
  static void apply(slice_context<ge::OneHotD> c) { math::slice_one_hot(c, c.integer("axis")); }
};

template <> struct shape_rule<ge::TopK> {
  static void apply(context<ge::TopK> c) { math::top_k_shape(c, c.integer("dim"), c.scalar(1)); }
};
template <> struct slice_inferer<ge::TopK> {
  static void apply(slice_context<ge::TopK> c) {
    math::slice_reduction<axis::reduce_gather>(c, math::reduction_of(c, {c.integer("dim")}, true));
  }
};

template <> struct shape_rule<ge::Trilu> : math::same_shape_rule {};
template <> struct slice_inferer<ge::Trilu> {
  static void apply(slice_context<ge::Trilu> c) {
    for (std::size_t dim = 0; dim < c.rank(0); ++dim) c.need(0, dim, c.wanted()[dim]);
  }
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

namespace ge {
struct indexing_family : family<Gather, GatherElements, GatherNd, GatherV2, NonMaxSuppressionV6, NonZero, OneHot,
                                OneHotD, ReverseSequence, ScatterElements, ScatterNdAdd, ScatterNdMax, ScatterNdMin,
                                TensorMove, TensorScatterUpdate, TopK, Trilu, UniqueWithCountsAndSorting> {};
}  // namespace ge

}  // namespace graft
