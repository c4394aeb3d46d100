// The operators of ONNX that have changed in more than a contract can say.
#pragma once

#include <graft/ops/onnx/all.hpp>
#include <graft/opset/rule.hpp>
#include <graft/rewrite/formulas.hpp>

namespace graft {

namespace onnx {
[[nodiscard]] inline value_id listed(node_sink& out, const integer_list& numbers) {
  return out.shared_constant(make_vector(std::vector<std::int64_t>(numbers.begin(), numbers.end())));
}

/// `all`, with `some` at these places.
[[nodiscard]] inline value_id placed_in(node_sink& out, value_id all, const integer_list& places, value_id some) {
  return emit<ScatterElements>(out, {all, listed(out, places), some});
}

/// The places of the two ends of these dims, in a list of all beginnings and then all ends.
[[nodiscard]] inline integer_list both_ends(const integer_list& axes, std::size_t rank) {
  integer_list out = axes;
  for (const std::int64_t axis : axes) out.push_back(axis + to_signed(rank));
  return out;
}

/// For an operator that runtimes had before the standard did, or that the standard has withdrawn for a time.
template <int Opset> struct is_standard_since {
  static void apply(restating_context c) {
    if (c.target() < Opset) c.unsupported({"opset ", c.target(), " does not have it"});
  }
};
}  // namespace onnx

template <> struct opset_rule<onnx::LayerNormalization> : onnx::is_standard_since<17> {};
template <> struct opset_rule<onnx::GroupNormalization> : onnx::is_standard_since<21> {};

template <std::derived_from<onnx::softmax_like> Op> struct opset_rule<Op> {
  static void apply(opset_context<Op> c) {
    if (!c.crosses(13)) return;
    if (c.integer("axis") != -1 && onnx::softmax_axes(c).size() > 1)
      return c.unsupported({"it runs over several dims"});
    c.copy().attributes.set("axis", -1);
  }
};

template <> struct opset_rule<onnx::BatchNormalization> {
  static void apply(opset_context<onnx::BatchNormalization> c) {
    if (onnx::trains_by_default(c) || (c.crosses(14) && c.output_count() > 1)) return c.unsupported({"it trains"});
    c.copy().attributes.remove("is_test");
  }
};

template <> struct opset_rule<onnx::Dropout> {
  static void apply(opset_context<onnx::Dropout> c) {
    if (onnx::trains_by_default(c)) return c.unsupported({"it trains"});
    c.copy().attributes.remove("is_test");
  }
};

template <> struct opset_rule<onnx::Bernoulli> {
  static void apply(opset_context<onnx::Bernoulli> c) {
    if (c.target() >= onnx::Bernoulli::decl.opsets.first) return;
    node draw = node_of<onnx::RandomUniformLike>(c.out(), {c.in(0)});
    if (const auto* seed = c.find<float>("seed")) draw.attributes.set("seed", *seed);
    const value_id drawn = draw.outputs.emplace_back(c.out().new_value("drawn"));
    c.out().insert(std::move(draw));
    c.become(node_of<onnx::Cast>(c.out(), {emit<onnx::Less>(c.out(), {drawn, c.in(0)})},
                                 {{"to", static_cast<std::int64_t>(c.output(0).type)}}));
  }
};

template <> struct opset_rule<onnx::DFT> {
  static void apply(opset_context<onnx::DFT> c) {
    if (!c.crosses(20) || c.target() < onnx::DFT::decl.opsets.first) return;
    const std::int64_t axis = to_signed(onnx::transform_axis(c));
    c.set_input(2, c.target() >= 20 ? c.out().shared_constant(make_scalar(axis)) : value_id::none);
    c.copy().attributes.remove("axis");
    if (c.target() < 20) c.copy().attributes.set("axis", axis);
  }
};

template <> struct opset_rule<onnx::Gemm> {
  static void apply(opset_context<onnx::Gemm> c) { c.copy().attributes.remove("broadcast"); }
};

template <> struct opset_rule<onnx::GridSample> {
  static void apply(opset_context<onnx::GridSample> c) {
    if (!c.crosses(20)) return;
    if (c.target() < 20 && c.rank(0) != 4) return c.unsupported({"opset ", c.target(), " samples only images"});
    const std::string_view mode = c.text("mode");
    if (mode != "nearest")
      c.copy().attributes.set("mode",
                              concat({c.target() < 20 ? "bi" : "", mode.ends_with("cubic") ? "cubic" : "linear"}));
  }
};

template <> struct opset_rule<onnx::Identity> {
  static void apply(restating_context c) {
    const value_kind kind = c.input(0).kind;
    if (c.target() < (kind == value_kind::optional ? 16 : kind == value_kind::sequence ? 14 : 1))
      c.unsupported({"it takes no ", kind, " at opset ", c.target()});
  }
};

template <> struct opset_rule<onnx::Mod> {
  static void apply(opset_context<onnx::Mod> c) {
    if (c.target() < 28 && !c.flag("fmod") && is_floating(c.type(0)))
      c.unsupported({"it needs fmod for reals at opset ", c.target()});
  }
};

/// Before opset 22, `ceil_mode` also gives a window that starts in the padding.
template <std::derived_from<onnx::pools> Op> struct opset_rule<Op> {
  static void apply(opset_context<Op> c) {
    if (!c.flag("ceil_mode") || c.opset() < 22 || c.target() >= 22 || !c.input(0).ranked) return;
    const math::windows sweep = math::pool_windows(c, onnx::window_of(c), math::channels::first);
    for (std::size_t k = 0; k < sweep.size(); ++k) {
      const window& w = sweep[k];
      if (refuted(w.steps == ceil_div(c.dims(0)[k + 2] + w.before + w.after - w.reach(), w.stride) + 1))
        c.unsupported({"it has one more window at opset ", c.target()});
    }
  }
};

template <> struct opset_rule<onnx::Pad> {
  static void apply(opset_context<onnx::Pad> c) {
    if (c.text("mode") == "wrap" && c.target() < 19)
      return c.unsupported({"opset ", c.target(), " cannot wrap around"});
    if (c.given("value")) {
      c.set_input(2, emit_cast(c.out(), c.out().constant(make_scalar(c.attr<float>("value"))), c.type(0)));
      c.copy().attributes.remove("value");
    }
    if (!c.has("axes") || c.target() >= 18) return;
    const integer_list places = onnx::both_ends(c.axes(c.constants("axes"), c.rank(0)), c.rank(0));
    c.set_input(
        1, onnx::placed_in(c.out(), onnx::listed(c.out(), integer_list::filled(2 * c.rank(0), 0)), places, c.in(1)));
    c.set_input(3, value_id::none);
  }
};

template <std::derived_from<onnx::recurs> Op> struct opset_rule<Op> {
  static void apply(opset_context<Op> c) {
    c.copy().attributes.remove("output_sequence");
    if (!c.flag("layout") || c.target() >= 14) return;
    c.copy().attributes.remove("layout");
    const integer_list swapped{1, 0, 2};
    for (const std::size_t port : {0U, 5U, 6U})
      if (c.has(port)) c.set_input(port, emit<onnx::Transpose>(c.out(), {c.in(port)}, {{"perm", swapped}}));
    node by_time = c.copy();
    for (value_id& made : by_time.outputs) made = made != value_id::none ? c.out().new_value("by_time") : made;
    while (by_time.inputs.back() == value_id::none) by_time.inputs.pop_back();
    c.out().insert(by_time);
    for (std::size_t port = 0; port < by_time.outputs.size(); ++port)
      if (c.output(port).present())
        emit_into<onnx::Transpose>(c.out(), {c.copy().outputs[port]}, {by_time.outputs[port]},
                                   {{"perm", port == 0 ? integer_list{2, 0, 1, 3} : swapped}});
    c.copy().outputs.clear();
  }
};

/// Without `allowzero` a 0 copies the dim of the input. So the input first gets a dim of 0 wherever the target has one.
template <> struct opset_rule<onnx::Reshape> {
  static void apply(opset_context<onnx::Reshape> c) {
    if (!c.flag("allowzero") || c.target() >= 14) return;
    c.copy().attributes.remove("allowzero");
    const expr_list sizes = c.integers("shape");
    bool copies_alike = true;
    for (std::size_t dim = 0; dim < sizes.size(); ++dim)
      copies_alike = copies_alike &&
                     (refuted(sizes[dim] == 0) || identical(sizes[dim], shape(c.input(0).dims).value_or(dim, expr())));
    if (copies_alike) return;
    integer_list column = integer_list::filled(sizes.size(), 1), first = integer_list::filled(sizes.size(), 0);
    column[0] = -1;
    first[0] = 1;
    node_sink& out = c.out();
    const value_id has_any = emit_cast(out, emit_cast(out, c.in(1), dtype::boolean), dtype::int64);
    const value_id flat = emit<onnx::Reshape>(out, {c.in(0), onnx::listed(out, column)});
    c.set_input(0, emit<onnx::Expand>(out, {flat, emit<onnx::Max>(out, {has_any, onnx::listed(out, first)})}));
  }
};

template <> struct opset_rule<onnx::Resize> {
  static void apply(opset_context<onnx::Resize> c) {
    if (c.crosses(13) && c.text("coordinate_transformation_mode") == "tf_half_pixel_for_nn")
      return c.unsupported({"opset ", c.target(), " does not have its coordinates"});
    if (!c.given("axes") || c.target() >= 18 || c.flag("antialias") || c.text("keep_aspect_ratio_policy") != "stretch")
      return;
    node_sink& out = c.out();
    const integer_list axes = c.axes(c.list("axes"), c.rank(0));
    const auto is_used = [&](std::size_t port) { return c.has(port) && c.input(port).count() != 0; };
    std::vector<float> ones(c.rank(0), 1), box(c.rank(0), 0);
    box.insert(box.end(), ones.begin(), ones.end());
    if (is_used(1))
      c.set_input(1, onnx::placed_in(out, emit_cast(out, out.constant(make_vector(box)), c.type(1)),
                                     onnx::both_ends(axes, c.rank(0)), c.in(1)));
    if (is_used(2)) c.set_input(2, onnx::placed_in(out, out.constant(make_vector(ones)), axes, c.in(2)));
    if (is_used(3)) c.set_input(3, onnx::placed_in(out, emit<onnx::Shape>(out, {c.in(0)}), axes, c.in(3)));
    c.copy().attributes.remove("axes");
  }
};

template <std::derived_from<onnx::upsamples> Op> struct opset_rule<Op> {
  static void apply(opset_context<Op> c) {
    const math::resize_spec spec = onnx::resize_of(c);
    const auto grows = [](element scale) { return scale.literal() >= 1; };
    if (spec.mode == "nearest" && c.opset() >= 10 && !std::ranges::all_of(c.value(1), grows))
      return c.unsupported({"it rounds up along a dim that shrinks"});
    std::vector<float> stated;
    for (const double scale : spec.stated_scales) stated.push_back(static_cast<float>(scale));
    const value_id scales = c.has(1) ? c.in(1) : c.out().constant(make_vector(stated));
    const std::string_view mode = spec.mode == "nearest" ? "nearest" : "linear";
    c.become(node_of<onnx::Resize>(
        c.out(), {c.in(0), value_id::none, scales},
        {{"mode", mode}, {"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}}));
  }
};

template <> struct opset_rule<onnx::RoiAlign> {
  static void apply(opset_context<onnx::RoiAlign> c) {
    if (!c.crosses(16)) return;
    if (c.target() >= 16) return c.copy().attributes.set("coordinate_transformation_mode", "output_half_pixel");
    if (c.text("coordinate_transformation_mode") != "output_half_pixel")
      return c.unsupported({"opset ", c.target(), " does not have its coordinates"});
    c.copy().attributes.remove("coordinate_transformation_mode");
  }
};

template <> struct opset_rule<onnx::Scatter> {
  static void apply(opset_context<onnx::Scatter> c) {
    c.become(node_of<onnx::ScatterElements>(c.out(), {c.in(0), c.in(1), c.in(2)}, {{"axis", c.integer("axis")}}));
  }
};

template <> struct opset_rule<onnx::Shape> {
  static void apply(opset_context<onnx::Shape> c) {
    if (c.target() >= 15 || (c.integer("start") == 0 && !c.given("end"))) return;
    const integer_list start{c.integer("start")}, end{c.given("end") ? c.integer("end") : int64_max};
    c.become(
        node_of<onnx::Slice>(c.out(), {emit<onnx::Shape>(c.out(), {c.in(0)})}, {{"starts", start}, {"ends", end}}));
  }
};

template <> struct opset_rule<onnx::Split> {
  static void apply(opset_context<onnx::Split> c) {
    if (!c.crosses(18) || c.has("split") || c.given("split")) return;
    const std::int64_t count = to_signed(c.output_count());
    if (c.target() >= 18) return c.copy().attributes.set("num_outputs", count);
    c.copy().attributes.remove("num_outputs");
    const std::int64_t axis = c.integer("axis");
    if (c.input(0).ranked && proved(floor_mod(c.dims(0)[c.axis(axis, c.rank(0))], count) == 0)) return;
    // All parts are rounded up, and the last has what is left.
    node_sink& out = c.out();
    const value_id extent = emit<onnx::Gather>(out, {emit<onnx::Shape>(out, {c.in(0)}), onnx::listed(out, {axis})});
    const value_id rest = onnx::listed(out, {count - 1});
    const value_id part = emit<onnx::Div>(out, {emit<onnx::Add>(out, {extent, rest}), onnx::listed(out, {count})});
    const value_id last = emit<onnx::Sub>(out, {extent, emit<onnx::Mul>(out, {part, rest})});
    c.set_input(1, emit<onnx::Concat>(out, {emit<onnx::Expand>(out, {part, rest}), last}, {{"axis", 0}}));
  }
};

template <> struct opset_rule<onnx::TopK> {
  static void apply(opset_context<onnx::TopK> c) {
    if (!c.given("k")) return;
    c.set_input(1, onnx::listed(c.out(), {c.integer("k")}));
    c.copy().attributes.remove("k");
  }
};

template <std::derived_from<onnx::withdrawn> Op> struct opset_rule<Op> {
  static void apply(opset_context<Op> c) { c.unsupported({"opset ", c.target(), " does not have it"}); }
};

namespace onnx {
struct restated_operators
    : registry<family<AveragePool, BatchNormalization, Bernoulli, DFT, Dropout, GRU, Gemm, GridSample,
                      GroupNormalization, Hardmax, Identity, LSTM, LayerNormalization, LogSoftmax, LpPool>,
               family<MaxPool, Mod, Pad, RNN, Reshape, Resize, Resize10, RoiAlign, Scatter, Shape, Softmax, Split, TopK,
                      Upsample>,
               family<Affine, Crop, DynamicSlice, ImageScaler, ParametricSoftplus, Scale, ScaledTanh>> {};
}  // namespace onnx

}  // namespace graft
