// Operators whose output has a size that the data decides.
#pragma once

#include <graft/ops/onnx/common.hpp>
#include <graft/pad/trait.hpp>

namespace graft {

namespace onnx {
struct Compress {
  static constexpr schema decl =
      standard("Compress", {9}, {"input", "condition"}, {"output"}, {{"axis", attribute_kind::integer}});
};
struct NonMaxSuppression {
  static constexpr schema decl =
      standard("NonMaxSuppression", {10},
               {"boxes", "scores", "max_output_boxes_per_class?", "iou_threshold?", "score_threshold?"},
               {{"selected_indices", dtype::int64}}, {{"center_point_box", 0}});
};
struct NonZero {
  static constexpr schema decl = standard("NonZero", {9}, {"X"}, {{"Y", dtype::int64}});
};
struct TopK : category::piecewise {
  static constexpr schema decl =
      standard("TopK", {1}, {"X", "K?"}, {"Values", {"Indices", dtype::int64}},
               {{"axis", -1}, {"largest", 1}, {"sorted", 1}, {"k", attribute_kind::integer}});
};
struct Unique : category::discontinuous {
  static constexpr schema decl =
      standard("Unique", {11}, {"X"},
               {"Y", {"indices?", dtype::int64}, {"inverse_indices?", dtype::int64}, {"counts?", dtype::int64}},
               {{"axis", attribute_kind::integer}, {"sorted", 1}});
};
}  // namespace onnx

template <> struct contract<onnx::NonZero> : clauses {
  static constexpr auto all = std::array{adopts("X", classic | bfloat16), takes("Y", int64)};
};
template <> struct shape_rule<onnx::NonZero> {
  static void apply(context<onnx::NonZero> c) { math::nonzero_shape(c); }
};

template <> struct contract<onnx::NonMaxSuppression> : clauses {
  static constexpr auto all = std::array{takes("boxes scores iou_threshold score_threshold", float32),
                                         takes("max_output_boxes_per_class selected_indices", int64)};
  static void apply(contract_context<onnx::NonMaxSuppression> c) {
    c.check(c.integer("center_point_box") == 0 || c.integer("center_point_box") == 1,
            {"expected 0 or 1 as center_point_box"});
  }
};
template <> struct shape_rule<onnx::NonMaxSuppression> {
  static void apply(context<onnx::NonMaxSuppression> c) { math::suppression_shape(c); }
};

template <> struct contract<onnx::Compress> : clauses {
  static constexpr auto all = std::array{takes("input output", classic), takes("input output", bfloat16).since(28),
                                         takes("condition", boolean)};
};
template <> struct shape_rule<onnx::Compress> {
  static void apply(context<onnx::Compress> c) {
    const shape dims = c.given("axis") ? c.dims(0) : shape{c.input(0).ranked ? product(c.dims(0)) : expr()};
    const std::size_t axis = c.axis(c.integer("axis"), dims.size());
    expr kept = dims[axis].constant() >= c.input(1).count() ? math::count_true(c, 1) : expr();
    if (!kept.known() && c.input(1).ranked && proved(product(c.dims(1)) <= dims[axis]))
      kept = math::detail::size_of_mask(c, 1, "kept");
    c.set(0, math::with(dims, axis,
                        kept.known() ? kept
                                     : c.data_size("kept", min(dims[axis],
                                                               c.input(1).ranked ? product(c.dims(1)) : dims[axis]))));
  }
};

template <> struct contract<onnx::TopK> : clauses {
  static constexpr auto all = std::array{takes("X Values", reals),
                                         takes("X Values", integers).since(11),
                                         takes("X Values", bfloat16).since(24),
                                         takes("Indices", int64),
                                         takes("K", int64).since(10),
                                         has_input("K").needed().since(10),
                                         has_attribute("k").needed().until(9),
                                         has_attribute("largest sorted").since(11)};
  static void apply(contract_context<onnx::TopK> c) {
    c.expect_rank({1}, 1, 1);
    c.expect_one_element({1});
  }
};
template <> struct shape_rule<onnx::TopK> {
  static void apply(context<onnx::TopK> c) {
    c.check(c.has(1) || c.given("k"), {"expected k, found none"});
    math::top_k_shape(c, c.integer("axis"), c.has(1) ? c.scalar(1) : c.integer("k"));
  }
};
template <> struct slice_inferer<onnx::TopK> {
  static void apply(slice_context<onnx::TopK> c) {
    math::slice_reduction<axis::reduce_gather>(c, math::reduction_of(c, {c.integer("axis")}, math::reduced_dims::kept));
  }
};

template <> struct contract<onnx::Unique> : clauses {
  static constexpr auto all = std::array{takes("X Y", classic), takes("X Y", bfloat16).since(28),
                                         takes("indices inverse_indices counts", int64)};
};
template <> struct shape_rule<onnx::Unique> {
  static void apply(context<onnx::Unique> c) {
    const shape dims = c.given("axis") ? c.dims(0) : shape{c.input(0).ranked ? product(c.dims(0)) : expr()};
    const std::size_t axis = c.axis(c.integer("axis"), dims.size());
    const expr count = c.data_size("unique", dims[axis], proved(dims[axis] > 0) ? 1 : 0);
    c.set(0, math::with(dims, axis, count));
    c.set(1, {count});
    c.set(2, {dims[axis]});
    c.set(3, {count});
  }
};

template <std::same_as<onnx::NonZero> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) { math::pad_nonzero(c); }
};
template <std::same_as<onnx::NonMaxSuppression> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) { math::pad_suppression(c); }
};
template <std::same_as<onnx::Compress> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) {
    math::pad_compress(c, c.given("axis") ? std::optional(c.axis(c.integer("axis"), c.rank(0))) : std::nullopt);
  }
};
template <std::same_as<onnx::TopK> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) { math::pad_top_k(c, c.axis(c.integer("axis"), c.rank(0)), c.flag("largest")); }
};

namespace onnx {
struct selection_family : family<Compress, NonMaxSuppression, NonZero, TopK, Unique> {};
}  // namespace onnx

}  // namespace graft
