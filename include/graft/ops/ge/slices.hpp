#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/movement.hpp>

namespace graft {

namespace ge {
/// A slice as TensorFlow defines it, with bit masks over its entries.
struct masked_slice {};

inline constexpr attribute_specs slice_masks{
    {"begin_mask", 0}, {"end_mask", 0}, {"ellipsis_mask", 0}, {"new_axis_mask", 0}, {"shrink_axis_mask", 0}};

struct Slice {
  static constexpr schema decl = op("Slice", {"x", "offsets", "size"});
};
struct SliceD {
  static constexpr schema decl =
      unary("SliceD", {required("offsets", attribute_kind::integers), required("size", attribute_kind::integers)});
};
struct StridedSlice : masked_slice {
  static constexpr schema decl = op("StridedSlice", {"x", "begin", "end", "strides"}, {"y"}, slice_masks);
};
struct StridedSliceD : masked_slice {
  static constexpr schema decl =
      unary("StridedSliceD",
            slice_masks.with({required("begin", attribute_kind::integers), required("end", attribute_kind::integers),
                              required("strides", attribute_kind::integers)}));
};
struct StridedSliceV2 : mirrors<onnx::Slice> {
  static constexpr schema decl = op("StridedSliceV2", {"x", "begin", "end", "axes?", "strides?"}, {"y"}, slice_masks);
};
struct StridedSliceV3 : mirrors<onnx::Slice> {
  static constexpr schema decl = op("StridedSliceV3", {"x", "begin", "end", "axes?", "strides?"});
};

struct slice_bits {
  std::int64_t begin, end, ellipsis, new_axis, shrink;
};

[[nodiscard]] slice_bits masks_of(any_context auto c) {
  return {c.integer("begin_mask"), c.integer("end_mask"), c.integer("ellipsis_mask"), c.integer("new_axis_mask"),
          c.integer("shrink_axis_mask")};
}

void expect_no_masks(any_context auto c) {
  const slice_bits bits = masks_of(c);
  if ((bits.begin | bits.end | bits.ellipsis | bits.new_axis | bits.shrink) != 0) c.unsupported({"it has masks"});
}

/// What is taken from each dim of the input, and the dims that the result then has.
struct masked_plan {
  math::progressions taken;
  shape dims;
};

[[nodiscard]] inline masked_plan plan_masked(node_context c, const expr_list& begins, const expr_list& ends,
                                             const expr_list& steps, slice_bits bits) {
  const shape input = c.dims(0);
  masked_plan plan;
  const auto take = [&](math::progression part) {
    plan.taken.push_back(part);
    plan.dims.push_back(part.count);
  };
  const auto take_whole_until = [&](std::size_t remaining) {
    while (plan.taken.size() + remaining < input.size()) take({0, 1, input[plan.taken.size()]});
  };
  for (std::size_t k = 0; k < begins.size(); ++k) {
    const auto set = [&](std::int64_t mask, std::size_t bit) {
      return (static_cast<std::uint64_t>(mask) >> bit & 1U) != 0;
    };
    const expr extent = input[plan.taken.size()], first = select(begins[k] < 0, begins[k] + extent, begins[k]);
    if (set(bits.ellipsis, k)) {
      std::size_t later = 0;
      for (std::size_t next = k + 1; next < begins.size(); ++next) later += set(bits.new_axis, next) ? 0U : 1U;
      take_whole_until(later);
    } else if (set(bits.new_axis, k)) {
      plan.dims.push_back(1);
    } else if (set(bits.shrink, k)) {
      plan.taken.push_back({first, 1, 1});  // and its dim goes away
    } else {
      const bool forward = proved(steps[k] > 0);
      const expr open_begin = forward ? 0 : int64_max, open_end = forward ? int64_max : -int64_max;
      math::progression part = math::slice_of(extent, set(bits.begin, k) ? open_begin : begins[k],
                                              set(bits.end, k) ? open_end : ends[k], steps[k]);
      if (!forward && !set(bits.begin, k)) part.count = select(first < 0, 0, part.count);  // unlike in ONNX
      take(part);
    }
  }
  take_whole_until(0);
  c.check(plan.taken.size() == input.size(),
          {"expected a slice of at most ", input.size(), " dims, found ", plan.taken.size()});
  return plan;
}

template <any_context Context> [[nodiscard]] masked_plan plan_masked(Context c) {
  if constexpr (declares<typename Context::op>("begin"))
    return plan_masked(c, math::as_exprs(c.list("begin")), math::as_exprs(c.list("end")),
                       math::as_exprs(c.list("strides")), masks_of(c));
  else
    return plan_masked(c, c.integers(1), c.integers(2), c.integers(3), masks_of(c));
}

/// A size of -1 reaches to the end.
[[nodiscard]] inline math::progressions plan_block(node_context c, const expr_list& offsets, const expr_list& sizes) {
  const shape input = c.dims(0);
  math::progressions out;
  for (std::size_t k = 0; k < input.size(); ++k) {
    out.push_back({offsets[k], 1, select(equal(sizes[k], -1), input[k] - offsets[k], sizes[k])});
    c.require(offsets[k] >= 0 && out[k].count >= 0 && offsets[k] + out[k].count <= input[k],
              {"expected a block inside ", input});
  }
  return out;
}

[[nodiscard]] math::progressions fixed_block(any_context auto c) {
  return plan_block(c, math::as_exprs(c.list("offsets")), math::as_exprs(c.list("size")));
}
}  // namespace ge

template <> struct shape_rule<ge::Slice> {
  static void apply(context<ge::Slice> c) { math::slice_shape(c, ge::plan_block(c, c.integers(1), c.integers(2))); }
};
template <> struct symbolic_kernel<ge::Slice> {
  static void apply(context<ge::Slice> c) { math::slice_elements(c, ge::plan_block(c, c.integers(1), c.integers(2))); }
};
template <> struct definition<ge::Slice> {
  static scalar apply(definition_context<ge::Slice> c) {
    return math::strided(c, ge::plan_block(c, c.integers(1), c.integers(2)),
                         [&](std::size_t dim) { return c.load(1, {dim}); });
  }
};

template <std::derived_from<ge::masked_slice> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { c.set(0, ge::plan_masked(c).dims); }
};
template <std::derived_from<ge::masked_slice> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) {
    const ge::masked_plan plan = ge::plan_masked(c);
    math::slice_elements(c, plan.taken);
    c.set(0, c.space().tensor_of(c.type(0), plan.dims, c.output(0).value));
  }
};
template <std::derived_from<ge::masked_slice> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    if (c.integer("new_axis_mask") != 0 || c.integer("shrink_axis_mask") != 0) c.unsupported({"it changes the rank"});
    return math::strided(c, ge::plan_masked(c).taken);
  }
};

template <> struct shape_rule<ge::StridedSliceV2> {
  static void apply(context<ge::StridedSliceV2> c) {
    ge::expect_no_masks(c);
    shape_rule<ge::StridedSliceV3>::apply(c);
  }
};
template <> struct symbolic_kernel<ge::StridedSliceV2> {
  static void apply(context<ge::StridedSliceV2> c) {
    ge::expect_no_masks(c);
    math::slice_elements(c, math::slice_plan(c));
  }
};

template <> struct shape_rule<ge::SliceD> {
  static void apply(context<ge::SliceD> c) { math::slice_shape(c, ge::fixed_block(c)); }
};
template <> struct definition<ge::SliceD> {
  static scalar apply(definition_context<ge::SliceD> c) { return math::strided(c, ge::fixed_block(c)); }
};

namespace ge {
struct slice_family : family<Slice, SliceD, StridedSlice, StridedSliceD, StridedSliceV2, StridedSliceV3> {};
}  // namespace ge

}  // namespace graft
