// Operators that move, pick or pad elements.
#pragma once

#include <graft/targets/ge/terms.hpp>

namespace graft {

namespace ge {
/// The list `given`, whose entries belong at `places` of the list `base`.
[[nodiscard]] inline term placed(builder c, term base, const integer_list& places, term given) {
  return emit<ScatterElements>(c, {base, c.constant(places), given});
}

[[nodiscard]] inline term pad(builder c, term x, term amounts, term filler = term::none,
                              std::string_view mode = "constant") {
  return emit<PadV3>(c, {x, amounts, filler},
                     {{"mode", mode == "wrap" ? "circular" : mode}, {"paddings_contiguous", false}});
}

[[nodiscard]] inline term flattened(builder c, term x) { return reshape(c, x, c.constant({-1})); }

/// ScatterND with a reduction that only ScatterElements has: the indexed dims become rows, and the others columns.
[[nodiscard]] inline term scattered_rows(builder c, std::string_view reduction) {
  const std::optional<std::int64_t> depth = c.dims(1, 1).back().constant();
  if (!depth || to_index(*depth) > c.rank(0)) c.unsupported({"the depth of its indices is not known"});
  term rows = c.index(0);
  for (std::int64_t k = 0; c.ok() && k < *depth; ++k) {
    const term extent = dim_of(c, c.in(0), to_index(k));
    rows = add(c, multiply(c, rows, extent), emit<FloorMod>(c, {slice(c, c.in(1), -1, k, k + 1), extent}));
  }
  const term table = emit<Flatten>(c, {c.in(0)}, {{"axis", depth.value_or(0)}});
  const term updates = emit<Flatten>(c, {c.in(2)}, {{"axis", to_signed(c.rank(1)) - 1}});
  rows = emit<BroadcastTo>(c, {reshape(c, rows, c.constant({-1, 1})), shape_of(c, updates)});
  return reshape(c, emit<ScatterElements>(c, {table, rows, updates}, {{"reduction", reduction}}), shape_of(c, c.in(0)));
}

/// For each slice along `axis`, how many slices come before it in lexical order. It compares every pair.
[[nodiscard]] inline term lexical_ranks(builder c, term x, std::size_t axis) {
  integer_list order = math::count_up(0, c.about(x).dims.size());
  std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + 1);
  const term rows = emit<Flatten>(c, {transpose(c, x, order)}, {{"axis", 1}});
  const term own = unsqueeze(c, rows, {1}), other = unsqueeze(c, rows, {0});
  const term differs = cast(c, emit<NotEqual>(c, {own, other}), dtype::int32);
  const term first = unsqueeze(c, emit<ArgMaxV2>(c, {differs, c.index(2)}, {{"dtype", dtype::int64}}), {2});
  const term below = cast(c, emit<Less>(c, {other, own}), dtype::int64);
  return reduce<ReduceSum>(c, emit<GatherElements>(c, {below, first}, {{"dim", 2}}), {1, 2}, false);
}

/// The axes at input 1, in order, as positions among the dims of `ranked`; empty unless both are known.
[[nodiscard]] inline integer_list constant_axes(builder c, const fact& ranked) {
  if (!c.has(1) || !ranked.ranked || !c.is_constant(1)) return {};
  integer_list axes = c.axes(c.constants(1), ranked.dims.size());
  std::sort(axes.begin(), axes.end());
  return axes;
}

/// The dims that Expand gives, if BroadcastTo can be told them; otherwise `none`. That one stretches only its input.
[[nodiscard]] inline term broadcast_target(builder c) {
  const fact& out = c.output(0);
  if (!out.ranked || !c.has_value(1)) return term::none;
  const expr_list asked = c.integers(1);
  const auto is_same = [](expr a, expr b) { return proved(equal(a, b)); };
  if (std::equal(asked.begin(), asked.end(), out.dims.begin(), out.dims.end(), is_same)) return c.in(1);
  const std::optional<std::vector<std::int64_t>> fixed = constant_dims(out);
  return fixed && c.is_constant(1) && c.input(0).count() ? c.constant(make_vector(*fixed)) : term::none;
}
}  // namespace ge

// GE can fuse Squeeze, Unsqueeze and BroadcastTo with their neighbours, but not SqueezeV3, UnsqueezeV3 and Expand.

template <> struct lowering<onnx::Squeeze, ge::target> {
  static void apply(lowering_context<onnx::Squeeze> c) {
    // The shape function of GE's Squeeze can refuse a dim that it does not know to be 1.
    const integer_list axes = ge::constant_axes(c, c.input(0));
    const auto is_unit = [&](std::int64_t axis) { return identical(c.dims(0)[to_index(axis)], 1); };
    if (!axes.empty() && std::ranges::all_of(axes, is_unit)) return c.result(ge::squeeze(c, c.in(0), axes));
    c.result(c.has(1) ? term(emit<ge::SqueezeV3>(c, {c.in(0), c.in(1)}))
                      : emit<ge::Squeeze>(c, {c.in(0)}, {{"axis", c.list("axes")}}));
  }
};

template <> struct lowering<onnx::Unsqueeze, ge::target> {
  static void apply(lowering_context<onnx::Unsqueeze> c) {
    const integer_list axes = c.has(1) ? ge::constant_axes(c, c.output(0)) : c.list("axes");
    c.result(c.has(1) && axes.empty() ? emit<ge::UnsqueezeV3>(c, {c.in(0), c.in(1)}) : ge::unsqueeze(c, c.in(0), axes));
  }
};

template <> struct lowering<onnx::Transpose, ge::target> {
  static void apply(lowering_context<onnx::Transpose> c) {
    c.result(ge::transpose(c, c.in(0), c.given("perm") ? c.list("perm") : math::permutation(c, {})));
  }
};

template <> struct lowering<onnx::DepthToSpace, ge::target> {
  static void apply(lowering_context<onnx::DepthToSpace> c) {
    c.result(emit<ge::DepthToSpace>(
        c, {c.in(0)}, {{"block_size", c.integer("blocksize")}, {"mode", c.text("mode")}, {"data_format", "NCHW"}}));
  }
};

template <> struct lowering<onnx::SpaceToDepth, ge::target> {
  static void apply(lowering_context<onnx::SpaceToDepth> c) {
    if (c.text("mode") != "DCR") c.unsupported({"its mode is ", printable(c.text("mode"))});
    c.result(emit<ge::SpaceToDepth>(c, {c.in(0)}, {{"block_size", c.integer("blocksize")}, {"data_format", "NCHW"}}));
  }
};

template <> struct lowering<onnx::Concat, ge::target> {
  static void apply(lowering_context<onnx::Concat> c) { c.result(ge::concat(c, c.all_inputs(), c.integer("axis"))); }
};

template <> struct lowering<onnx::Split, ge::target> {
  static void apply(lowering_context<onnx::Split> c) {
    const std::int64_t count = to_signed(c.output_count());
    const term axis = c.constant(make_scalar(static_cast<std::int32_t>(c.integer("axis"))));
    term sizes = c.given("split") ? c.constant(make_vector(*c.find<std::vector<std::int64_t>>("split"))) : c.in(1);
    const std::vector<expr> planned = c.given("num_outputs") ? onnx::split_of(c).sizes : std::vector<expr>();
    if (!planned.empty() && !identical(planned.front(), planned.back())) {
      const term total = ge::dim_of(c, c.in(0), c.axis(c.integer("axis"), c.rank(0)));
      terms each(c.output_count(), ge::divide(c, ge::add(c, total, c.index(count - 1)), c.index(count)));
      each.back() = ge::subtract(c, total, ge::multiply(c, each[0], c.index(count - 1)));
      sizes = ge::concat(c, each, 0);
    }
    if (sizes == term::none)
      return c.results(emit<ge::Split>(c, {axis, c.in(0)}, {{"num_split", count}}, c.output_count()).all);
    c.results(emit<ge::SplitV>(c, {c.in(0), sizes, axis}, {{"num_split", count}}, c.output_count()).all);
  }
};

template <> struct lowering<onnx::Slice, ge::target> {
  static void apply(lowering_context<onnx::Slice> c) {
    if (c.opset() >= 10) return c.result(emit<ge::StridedSliceV2>(c, {c.in(0), c.in(1), c.in(2), c.in(3), c.in(4)}));
    c.result(emit<ge::StridedSliceV2>(c, {c.in(0), c.constant(c.list("starts")), c.constant(c.list("ends")),
                                          c.given("axes") ? c.constant(c.list("axes")) : term::none}));
  }
};

template <> struct lowering<onnx::Pad, ge::target> {
  static void apply(lowering_context<onnx::Pad> c) {
    term amounts = c.has(1) ? c.in(1) : c.constant(c.list("pads"));
    if (c.has(3)) {
      integer_list places = c.axes(c.constants(3), c.rank(0));
      for (const std::int64_t axis : integer_list(places)) places.push_back(axis + to_signed(c.rank(0)));
      amounts = ge::placed(c, c.constant(integer_list::filled(2 * c.rank(0), 0)), places, amounts);
    }
    c.result(ge::pad(c, c.in(0), amounts,
                     c.given("value") ? ge::number(c, static_cast<double>(c.attr<float>("value")), c.in(0)) : c.in(2),
                     c.text("mode")));
  }
};

template <> struct lowering<onnx::CenterCropPad, ge::target> {
  static void apply(lowering_context<onnx::CenterCropPad> c) {
    const term from = ge::shape_of(c, c.in(0)), sizes = ge::cast(c, c.in(1), dtype::int64);
    const term growth =
        ge::subtract(c, c.given("axes") ? ge::placed(c, from, c.axes(c.list("axes"), c.rank(0)), sizes) : sizes, from);
    const term before = ge::divide(c, growth, c.index(2));
    c.result(ge::pad(c, c.in(0), ge::concat(c, {before, ge::subtract(c, growth, before)}, 0)));
  }
};

template <> struct lowering<onnx::Gather, ge::target> {
  static void apply(lowering_context<onnx::Gather> c) { c.result(ge::gather(c, c.in(0), c.in(1), c.integer("axis"))); }
};

template <> struct lowering<onnx::GatherElements, ge::target> {
  static void apply(lowering_context<onnx::GatherElements> c) {
    c.result(emit<ge::GatherElements>(c, {c.in(0), c.in(1)}, {{"dim", c.integer("axis")}}));
  }
};

template <> struct lowering<onnx::GatherND, ge::target> {
  static void apply(lowering_context<onnx::GatherND> c) {
    // Each batch dim becomes one more coordinate, which counts along it.
    terms coordinates;
    for (std::size_t k = 0; k < (c.flag("batch_dims") ? c.axis(c.integer("batch_dims"), c.rank(1)) : 0); ++k) {
      const term zeros = emit<ge::ZerosLike>(c, {ge::slice(c, c.in(1), -1, 0, 1)});
      coordinates.push_back(ge::add(c, zeros, ge::along(c, ge::positions(c, ge::dim_of(c, c.in(1), k)), k, c.rank(1))));
    }
    coordinates.push_back(c.in(1));
    c.result(emit<ge::GatherNd>(c, {c.in(0), ge::concat(c, coordinates, -1)}, {{"negative_index_support", true}}));
  }
};

template <> struct lowering<onnx::ScatterElements, ge::target> {
  static void apply(lowering_context<onnx::ScatterElements> c) {
    if (c.text("reduction") == "mean") c.unsupported({"its reduction is mean"});
    c.become(ge::ScatterElements::decl);
  }
};

template <> struct lowering<onnx::ScatterND, ge::target> {
  static void apply(lowering_context<onnx::ScatterND> c) {
    const std::string_view how = c.text("reduction");
    if (how == "none") return c.result(emit<ge::TensorScatterUpdate>(c, {c.in(0), c.in(1), c.in(2)}));
    if (how == "mul") return c.result(ge::scattered_rows(c, how));
    if (how != "add" && how != "max" && how != "min") return c.unsupported({"its reduction is ", printable(how)});
    c.results(c.add(how == "add"   ? ge::ScatterNdAdd::decl
                    : how == "max" ? ge::ScatterNdMax::decl
                                   : ge::ScatterNdMin::decl,
                    {emit<ge::TensorMove>(c, {c.in(0)}), c.in(1), c.in(2)}, {}));
  }
};

template <> struct lowering<onnx::TensorScatter, ge::target> {
  static void apply(lowering_context<onnx::TensorScatter> c) {
    const std::size_t rank = c.rank(0), axis = c.axis(c.integer("axis"), rank);
    term places = ge::along(c, ge::positions(c, ge::dim_of(c, c.in(1), axis)), axis, rank);
    if (c.has(2)) places = ge::add(c, places, ge::along(c, c.in(2), 0, rank));
    if (c.text("mode") == "circular") places = emit<ge::FloorMod>(c, {places, ge::dim_of(c, c.in(0), axis)});
    places = emit<ge::BroadcastTo>(c, {places, ge::shape_of(c, c.in(1))});
    c.result(emit<ge::ScatterElements>(c, {c.in(0), places, c.in(1)}, {{"axis", to_signed(axis)}}));
  }
};

template <> struct lowering<onnx::OneHot, ge::target> {
  static void apply(lowering_context<onnx::OneHot> c) {
    const term indices = ge::cast(c, c.in(0), dtype::int64),
               depth = ge::reshape(c, ge::cast(c, c.in(1), dtype::int64), c.constant(integer_list()));
    const term wrapped =
        emit<ge::SelectV2>(c, {emit<ge::Less>(c, {indices, c.index(0)}), ge::add(c, indices, depth), indices});
    c.result(emit<ge::OneHot>(
        c, {wrapped, depth, ge::gather(c, c.in(2), c.index(1), 0), ge::gather(c, c.in(2), c.index(0), 0)},
        {{"axis", c.integer("axis")}}));
  }
};

template <> struct lowering<onnx::ReverseSequence, ge::target> {
  static void apply(lowering_context<onnx::ReverseSequence> c) {
    c.result(emit<ge::ReverseSequence>(c, {c.in(0), c.in(1)},
                                       {{"seq_dim", c.integer("time_axis")}, {"batch_dim", c.integer("batch_axis")}}));
  }
};

template <> struct lowering<onnx::NonZero, ge::target> {
  static void apply(lowering_context<onnx::NonZero> c) {
    c.result(emit<ge::NonZero>(c, {c.in(0)}, {{"transpose", true}}));
  }
};

template <> struct lowering<onnx::Expand, ge::target> {
  static void apply(lowering_context<onnx::Expand> c) {
    if (const term target = ge::broadcast_target(c); target != term::none)
      return c.result(emit<ge::BroadcastTo>(c, {c.in(0), target}));
    // GE wants at least as many dims as the input has.
    const std::size_t rank = c.input(0).dims.size(), given = to_index(c.input(1).count().value_or(to_signed(rank)));
    const term dims =
        given < rank ? ge::concat(c, {c.constant(integer_list::filled(rank - given, 1)), c.in(1)}, 0) : c.in(1);
    c.result(emit<ge::Expand>(c, {c.in(0), dims}));
  }
};

template <> struct lowering<onnx::Compress, ge::target> {
  static void apply(lowering_context<onnx::Compress> c) {
    const term chosen = ge::squeeze(c, emit<ge::NonZero>(c, {c.in(1)}), {1});
    c.result(ge::gather(c, c.given("axis") ? c.in(0) : ge::flattened(c, c.in(0)), chosen, c.integer("axis")));
  }
};

template <> struct lowering<onnx::NonMaxSuppression, ge::target> {
  static void apply(lowering_context<onnx::NonMaxSuppression> c) {
    // Exporters write the largest int64 for no limit.
    const term most =
        c.has(2) ? ge::cast(c, emit<ge::Minimum>(c, {c.in(2), c.index(std::numeric_limits<std::int32_t>::max())}),
                            dtype::int32)
                 : term::none;
    c.result(ge::cast(c,
                      emit<ge::NonMaxSuppressionV6>(c, {c.in(0), c.in(1), most, c.in(3), c.in(4)},
                                                    {{"center_point_box", c.integer("center_point_box")}}),
                      dtype::int64));
  }
};

template <> struct lowering<onnx::TopK, ge::target> {
  static void apply(lowering_context<onnx::TopK> c) {
    const term k = ge::cast(c, c.has(1) ? ge::squeeze(c, c.in(1), {0}) : c.index(c.integer("k")), dtype::int32);
    const auto top = emit<ge::TopK>(
        c, {c.in(0), k}, {{"sorted", c.flag("sorted")}, {"largest", c.flag("largest")}, {"dim", c.integer("axis")}});
    c.results({top["values"], ge::cast(c, top["indices"], dtype::int64)});
  }
};

template <> struct lowering<onnx::Unique, ge::target> {
  static void apply(lowering_context<onnx::Unique> c) {
    const bool slices = c.given("axis") && c.rank(0) > 1;
    const term flat =
        slices ? ge::lexical_ranks(c, c.in(0), c.axis(c.integer("axis"), c.rank(0))) : ge::flattened(c, c.in(0));
    const auto found = emit<ge::UniqueWithCountsAndSorting>(
        c, {flat}, {{"return_inverse", true}, {"return_counts", true}, {"sorted", c.flag("sorted")}});
    c.results({found["y"], term::none, found["indices"], found["counts"]});
    if (!c.output(1).present() && !slices) return;
    // The first occurrence of each is the least position that maps to it.
    const term total = ge::dim_of(c, flat, 0),
               start = emit<ge::Fill>(c, {ge::shape_of(c, found["y"]), ge::squeeze(c, total, {0})});
    const term firsts =
        emit<ge::ScatterElements>(c, {start, found["indices"], ge::positions(c, total)}, {{"reduction", "min"}});
    c.result(1, firsts);
    if (slices) c.result(0, ge::gather(c, c.in(0), firsts, c.integer("axis")));
  }
};

}  // namespace graft
