// Operators that join, cut or pad tensors.
#pragma once

#include <graft/ops/onnx/common.hpp>
#include <graft/stream/math.hpp>

namespace graft {

namespace onnx {
struct CenterCropPad {
  static constexpr schema decl =
      standard("CenterCropPad", {18}, {"input_data", "shape"}, {"output_data"}, {{"axes", attribute_kind::integers}});
};
struct Concat {
  static constexpr schema decl =
      standard("Concat", {4}, {"inputs..."}, {"concat_result"}, {required("axis", attribute_kind::integer)});
};
struct Pad {
  static constexpr schema decl = standard("Pad", {2}, {"data", "pads?", "constant_value?", "axes?"}, {"output"},
                                          {{"mode", "constant"}, {"pads", attribute_kind::integers}, {"value", 0.0}});
};
struct Slice {
  static constexpr schema decl = standard(
      "Slice", {1}, {"data", "starts?", "ends?", "axes?", "steps?"}, {"output"},
      {{"starts", attribute_kind::integers}, {"ends", attribute_kind::integers}, {"axes", attribute_kind::integers}});
};
struct Split {
  static constexpr schema decl =
      standard("Split", {1}, {"input", "split?"}, {"outputs..."},
               {{"axis", 0}, {"num_outputs", attribute_kind::integer}, {"split", attribute_kind::integers}});
};

[[nodiscard]] math::padding padding_of(any_context auto c) {
  const integer_list axes = c.has(3) ? c.axes(c.constants(3), c.rank(0)) : math::count_up(0, c.rank(0));
  const expr_list amounts = !c.has(1)            ? math::as_exprs(c.list("pads"))
                            : c.input(1).count() ? c.integers(1)
                                                 : expr_list::filled(2 * axes.size(), expr());
  return math::padding_of(c, amounts, axes, c.text("mode"));
}

[[nodiscard]] math::padding centring_of(any_context auto c) {
  const shape dims = c.dims(0), sizes = math::as_dims(c, c.integers(1));
  const integer_list axes = c.given("axes") ? c.axes(c.list("axes"), dims.size()) : math::count_up(0, dims.size());
  c.check(sizes.size() == axes.size(), {"expected ", axes.size(), " sizes, found ", sizes});
  math::padding out{shape::filled(dims.size(), 0), shape::filled(dims.size(), 0)};
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const std::size_t axis = to_index(axes[k]);
    out.before[axis] = trunc_div(sizes[k] - dims[axis], 2);
    out.after[axis] = sizes[k] - dims[axis] - out.before[axis];
  }
  return out;
}

[[nodiscard]] math::progressions slices_of(any_context auto c) {
  if (c.opset() >= 10) return math::slice_plan(c);
  return math::slice_plan(c, math::as_exprs(c.list("starts")), math::as_exprs(c.list("ends")), c.list("axes"), {});
}

[[nodiscard]] math::split_plan split_of(any_context auto c) {
  math::split_plan plan{0, c.axis(c.integer("axis"), c.rank(0))};
  c.check(!c.given("num_outputs") || to_index(c.integer("num_outputs")) == c.output_count(),
          {"expected ", c.integer("num_outputs"), " outputs, found ", c.output_count()});
  if (const auto* sizes = c.template find<std::vector<std::int64_t>>("split"))
    plan.sizes.assign(sizes->begin(), sizes->end());
  else
    plan.sizes =
        c.has(1) ? math::listed_sizes(c, 1) : math::equal_sizes(c, c.dims(0)[plan.axis], c.given("num_outputs"));
  return plan;
}

/// onnxruntime reads the largest integer, as the end of a backward slice, as "to the beginning".
inline void warn_of_backward_end(node_context given) {
  const context<Slice> c(given);
  if (!c.has("steps")) return;
  const expr_list ends = c.integers("ends"), steps = c.integers("steps");
  for (std::size_t k = 0; k < ends.size(); ++k)
    if (proved(steps[k] < 0) && (identical(ends[k], int64_max) || identical(ends[k], math::past_any_end)))
      c.dispute({"by the specification this backward slice is empty; onnxruntime differs"});
}

/// The dims for which a Slice lists a start, in that order.
[[nodiscard]] integer_list sliced_axes(any_context auto c) {
  const std::size_t listed = c.opset() < 10 ? c.list("starts").size() : c.integers("starts").size();
  const integer_list given = c.opset() < 10 ? c.list("axes") : attribute_or_input(c, {}, 3);
  return given.empty() ? math::count_up(0, listed) : c.axes(given, c.rank(0));
}
}  // namespace onnx

template <> struct contract<onnx::Concat> : clauses {
  static constexpr auto all = std::array{adopts("inputs concat_result", classic | bfloat16)};
};
template <> struct shape_rule<onnx::Concat> {
  static void apply(context<onnx::Concat> c) { math::concat_shape(c, c.integer("axis")); }
};
template <> struct symbolic_kernel<onnx::Concat> {
  static void apply(context<onnx::Concat> c) { math::concat_elements(c, c.integer("axis")); }
};
template <> struct definition<onnx::Concat> {
  static scalar apply(definition_context<onnx::Concat> c) { return math::concatenated(c, c.integer("axis")); }
};

template <std::same_as<onnx::Concat> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) { math::stream_concat(c, c.axis(c.integer("axis"), c.rank(0))); }
};

template <> struct contract<onnx::Split> : clauses {
  static constexpr auto all = std::array{takes("input split outputs", reals).until(1),
                                         takes("input outputs", classic).since(2),
                                         takes("input outputs", bfloat16).since(13),
                                         takes("split", int64).since(13),
                                         has_input("split").until(1),
                                         has_input("split").since(13),
                                         has_attribute("split").until(12),
                                         has_attribute("num_outputs").since(18)};
  static void apply(contract_context<onnx::Split> c) {
    c.check(c.opset() < 18 || c.has("split") != c.given("num_outputs"), {"expected either the sizes or num_outputs"});
  }
};
template <> struct shape_rule<onnx::Split> {
  static void apply(context<onnx::Split> c) { math::split_shape(c, onnx::split_of(c)); }
};
template <> struct symbolic_kernel<onnx::Split> {
  static void apply(context<onnx::Split> c) { math::split_elements(c, onnx::split_of(c)); }
};
template <> struct definition<onnx::Split> {
  static scalar apply(definition_context<onnx::Split> c) { return math::split_part(c, onnx::split_of(c)); }
};

template <> struct piece_rule<onnx::Split> {
  static void apply(piece_context<onnx::Split> c) {
    if (c.is_cut(c.axis(c.integer("axis"), c.rank(0))))
      c.unsupported({"each of its outputs has another part of that dim"});
  }
};

template <> struct contract<onnx::Slice> : clauses {
  static constexpr auto all = std::array{adopts("data output", classic | bfloat16),
                                         takes("starts ends axes steps", indices).since(10),
                                         has_input("starts ends").needed().since(10),
                                         has_input("axes steps").since(10),
                                         has_attribute("axes").until(9),
                                         has_attribute("ends starts").needed().until(9)};
  static void apply(contract_context<onnx::Slice> c) { c.expect_rank({1, 2, 3, 4}, 1, 1); }
};
template <> struct shape_rule<onnx::Slice> {
  static void apply(context<onnx::Slice> c) {
    if (c.has("axes") && !c.is_constant("axes")) return c.set(0, shape::filled(c.rank(0), expr()));
    onnx::warn_of_backward_end(c);
    math::slice_shape(c, onnx::slices_of(c));
  }
};
template <> struct symbolic_kernel<onnx::Slice> {
  static void apply(context<onnx::Slice> c) {
    onnx::warn_of_backward_end(c);
    math::slice_elements(c, onnx::slices_of(c));
  }
};
template <> struct definition<onnx::Slice> {
  static scalar apply(definition_context<onnx::Slice> c) {
    return math::sliced(c, onnx::slices_of(c), onnx::sliced_axes(c));
  }
};
template <> struct piece_rule<onnx::Slice> {
  static void apply(piece_context<onnx::Slice> c) {
    // Along a dim that is cut, the piece of its input is cropped already.
    const integer_list axes = onnx::sliced_axes(c);
    if (std::ranges::none_of(axes, [&](std::int64_t dim) { return c.is_cut(to_index(dim)); })) return;
    if (c.opset() < 10) return c.unsupported({"it lists the dim that is cut"});
    expr_list starts = c.integers("starts"), ends = c.integers("ends");
    for (std::size_t k = 0; k < axes.size(); ++k) {
      if (!c.is_cut(to_index(axes[k]))) continue;
      starts[k] = 0;
      ends[k] = int64_max;
    }
    if (c.type("starts") != dtype::int64) c.unsupported({"its bounds are not int64"});
    c.set_sizes(1, starts);
    c.set_sizes(2, ends);
  }
};

template <std::same_as<onnx::Slice> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) { math::stream_slice(c, onnx::slices_of(c)); }
};

template <> struct contract<onnx::Pad> : clauses {
  // onnxruntime wraps before opset 19 too.
  static constexpr auto all =
      std::array{takes("data output", reals).until(10),
                 takes("data constant_value output", numbers).since(11),
                 takes("data constant_value output", complexes | bfloat16 | boolean | string).since(13),
                 takes("data constant_value output", float8s | nibbles).since(21),
                 adopts("data constant_value output", newest),
                 takes("pads", int64).since(11),
                 takes("axes", indices).since(18),
                 has_input("pads").needed().since(11),
                 has_input("constant_value").since(11),
                 has_input("axes").since(18),
                 one_of("mode", "constant reflect edge wrap"),
                 has_attribute("pads").needed().until(10),
                 has_attribute("value").until(10)};
};
template <> struct shape_rule<onnx::Pad> {
  static void apply(context<onnx::Pad> c) { math::pad_shape(c, onnx::padding_of(c)); }
};
template <> struct symbolic_kernel<onnx::Pad> {
  static void apply(context<onnx::Pad> c) {
    math::pad_elements(c, onnx::padding_of(c),
                       c.has(2) ? c.single(2) : element::real(static_cast<double>(c.attr<float>("value"))));
  }
};
template <> struct definition<onnx::Pad> {
  static scalar apply(definition_context<onnx::Pad> c) {
    const scalar filler = c.has("constant_value") ? c.load("constant_value", {}, {}) : cast(c.real("value"), c.type(0));
    const integer_list axes = c.has("axes") ? c.axes(c.constants("axes"), c.rank(0)) : math::count_up(0, c.rank(0));
    return math::padded(
        c, onnx::padding_of(c), c.has("constant_value") || c.given("value") ? filler : 0,
        [&](std::size_t dim) { return c.load("pads", {std::ranges::find(axes, to_signed(dim)) - axes.begin()}); });
  }
};
template <> struct piece_rule<onnx::Pad> {
  static void apply(piece_context<onnx::Pad> c) {
    const math::padding own = onnx::padding_of(c);
    std::vector<expr> pads(2 * c.rank(0));
    for (std::size_t dim = 0; dim < c.rank(0); ++dim) {
      const auto crops_padding = [&](expr crop, expr other) {
        return !proved(crop >= 0 || other <= 0 || c.dims(0)[dim] + crop >= 0);
      };
      if (c.is_cut(dim) &&
          (crops_padding(own.before[dim], own.after[dim]) || crops_padding(own.after[dim], own.before[dim])))
        return c.unsupported({"its crop may be longer than its input"});
      // Along a dim that is cut, the piece of its input is cropped already.
      const auto kept = [&](expr amount) { return c.is_cut(dim) ? max(amount, 0) : amount; };
      const margins amounts = c.padding(dim, {kept(own.before[dim]), kept(own.after[dim])});
      pads[dim] = amounts.before;
      pads[dim + c.rank(0)] = amounts.after;
    }
    c.drop_input(c.input_port("axes"));
    if (c.has("pads")) return c.set_sizes(c.input_port("pads"), pads);
    std::vector<std::int64_t> numbers;
    numbers.reserve(pads.size());
    for (const expr amount : pads) numbers.push_back(amount.offset());
    c.set_attribute("pads", numbers);
  }
};

template <std::same_as<onnx::Pad> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) { math::stream_padding(c, onnx::padding_of(c)); }
};

template <> struct contract<onnx::CenterCropPad> : clauses {
  static constexpr auto all = std::array{takes("input_data output_data", classic | bfloat16), takes("shape", indices)};
};
template <> struct shape_rule<onnx::CenterCropPad> {
  static void apply(context<onnx::CenterCropPad> c) { math::pad_shape(c, onnx::centring_of(c)); }
};
template <> struct definition<onnx::CenterCropPad> {
  static scalar apply(definition_context<onnx::CenterCropPad> c) { return math::padded(c, onnx::centring_of(c), 0); }
};

namespace onnx {
struct movement_family : family<CenterCropPad, Concat, Pad, Slice, Split> {};
}  // namespace onnx

}  // namespace graft
