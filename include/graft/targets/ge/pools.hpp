// Pooling: with GE's pools where they can say it, and otherwise dim by dim from gathered windows.
#pragma once

#include <graft/define/numbers.hpp>
#include <graft/targets/ge/windows.hpp>
#include <graft/targets/standard/pools.hpp>

namespace graft {

namespace ge {
[[nodiscard]] inline bool is_dilated(const math::windows& sweep) {
  return std::ranges::any_of(sweep, [](const window& one) { return one.dilation != 1; });
}

/// The windows along one dim of `x`, and the padding after it.
[[nodiscard]] inline std::pair<taps, term> pool_taps(builder c, term x, const math::window_spec& spec,
                                                     std::size_t axis) {
  const window w = math::pool_windows(c, spec, math::channels::first)[axis - 2];
  const auto [before, after] = spec.keeps_size()
                                   ? same_padding(c, x, axis, w, spec.auto_pad == "SAME_UPPER")
                                   : std::pair{c.constant({w.before.offset()}), c.constant({w.after.offset()})};
  const term extent = dim_of(c, x, axis), stride = c.index(w.stride);
  const auto strides_over = [&](expr beyond) {  // rounded up, and still negative where it should be
    return shifted(c, divide(c, add(c, extent, c.index((beyond + w.stride + w.stride - 1).offset())), stride), -1);
  };
  const expr beyond = w.before + w.after - w.reach();
  term steps = term::none;
  if (spec.keeps_size())
    steps = strides_over(0);
  else if (spec.ceil_mode && spec.auto_pad == "NOTSET")
    steps = emit<Minimum>(c, {strides_over(beyond + w.stride), strides_over(w.before)});
  else
    steps = shifted(c, divide(c, add(c, extent, c.index(beyond.offset())), stride), 1);
  // The pool fails where the steps are negative, and so does this BroadcastTo. A Range alone would be empty.
  const term starts = emit<BroadcastTo>(c, {subtract(c, multiples(c, steps, w.stride), before), steps});
  return {taps(c, x, axis, starts, multiples(c, c.constant({w.size.offset()}), w.dilation)), after};
}

[[nodiscard]] inline term gathered_sum(builder c, term x, const math::window_spec& spec) {
  for (std::size_t axis = 2; axis < c.rank(0); ++axis) {
    const taps windows = pool_taps(c, x, spec, axis).first;
    x = windows.total(windows.read(x, 0));
  }
  return x;
}

[[nodiscard]] inline term gathered_average(builder c, term x, const math::window_spec& spec, bool counts_padding) {
  for (std::size_t axis = 2; axis < c.rank(0); ++axis) {
    const auto [windows, after] = pool_taps(c, x, spec, axis);
    const term counted = cast(c, counts_padding ? windows.within(after) : windows.inside(), c.type(0));
    const term cells = along(c, reduce<ReduceSum>(c, counted, {1}, false), axis, c.rank(0));
    // A dilated window can miss every cell, and runtimes then give 0.
    x = divide(c, windows.total(windows.read(x, 0)), emit<Maximum>(c, {cells, number(c, 1, cells)}));
  }
  return x;
}

/// The maxima and their flat indices. Going from the last dim to the first finds the first of equal ones.
[[nodiscard]] inline terms gathered_maxima(builder c, const math::window_spec& spec, double lowest, bool column_major) {
  integer_list order = math::count_up(0, c.rank(0));
  if (column_major && order.size() > 2) std::reverse(order.begin() + 2, order.end());
  const term dims = gather(c, shape_of(c, c.in(0)), c.constant(order), 0);
  const term flat = positions(c, reduce<ReduceProd>(c, dims, {0}));
  term x = c.in(0), indices = transpose(c, reshape_exactly(c, flat, dims), order);
  for (std::size_t axis = c.rank(0); axis-- > 2;) {
    const taps windows = pool_taps(c, x, spec, axis).first;
    const std::int64_t cell = windows.cell_axis();
    const term values = windows.read(x, lowest);
    const term best = unsqueeze(c, emit<ArgMaxV2>(c, {values, c.index(cell)}, {{"dtype", dtype::int64}}), {cell});
    x = reduce<ReduceMax>(c, values, {cell}, false);
    indices = squeeze(c, emit<GatherElements>(c, {windows.read(indices), best}, {{"dim", cell}}), {cell});
  }
  return {x, indices};
}

[[nodiscard]] inline term average(builder c, term x, const math::window_spec& spec, bool counts_padding) {
  const math::windows sweep = math::pool_windows(c, spec, math::channels::first);
  if (sweep.size() > 3 || is_dilated(sweep) || may_start_in_padding(c, spec))
    return gathered_average(c, x, spec, counts_padding);
  const window_lists w(c, sweep);
  const bool same = !w.fixed_pads && !counts_padding, ceil = spec.ceil_mode && spec.auto_pad == "NOTSET";
  if (same && (spec.auto_pad != "SAME_UPPER" || !w.planar())) return gathered_average(c, x, spec, counts_padding);
  if (!w.fixed_pads && counts_padding) x = padded_to_same(c, x, sweep, spec.auto_pad == "SAME_UPPER");
  x = unsqueeze(c, x, w.added);
  if (!w.planar())
    return emit<AvgPool3D>(c, {x},
                           {{"ksize", w.sizes},
                            {"strides", w.strides},
                            {"pads", w.pads},
                            {"ceil_mode", ceil},
                            {"count_include_pad", counts_padding},
                            {"data_format", w.format()}});
  return squeeze(c,
                 emit<AvgPoolV2>(c, {x},
                                 {{"ksize", w.sizes},
                                  {"strides", w.strides},
                                  {"pads", w.pads},
                                  {"padding_mode", same ? "SAME" : "CALCULATED"},
                                  {"ceil_mode", ceil},
                                  {"exclusive", !counts_padding},
                                  {"data_format", w.format()}}),
                 w.added);
}

/// The `p`-th root of what `total` makes of the `p`-th powers of the magnitudes.
[[nodiscard]] inline term norm(builder c, term x, std::int64_t p, function_ref<term(term)> total) {
  if (p < 1) c.invalid({"expected a positive p, found ", p});
  const term sum =
      total(p == 2 ? multiply(c, x, x) : emit<Pow>(c, {emit<Abs>(c, {x}), number(c, static_cast<double>(p), x)}));
  return p <= 1   ? sum
         : p == 2 ? term(emit<Sqrt>(c, {sum}))
                  : emit<Pow>(c, {sum, number(c, 1 / static_cast<double>(p), x)});
}
}  // namespace ge

template <> struct lowering<onnx::MaxPool, ge::target> {
  static void apply(lowering_context<onnx::MaxPool> c) {
    const math::window_spec spec = onnx::window_of(c);
    const math::windows sweep = math::pool_windows(c, spec, math::channels::first);
    const bool ceil = spec.ceil_mode && spec.auto_pad == "NOTSET";
    const double lowest =
        math::may_miss(c, spec) ? maximum_of_nothing(c.type(0)) : neutral_number(reducer::max, c.type(0)).real;
    if (sweep.size() > 3 || c.output(1).present())
      return c.results(ge::gathered_maxima(c, spec, lowest, c.flag("storage_order")));
    const ge::window_lists w(c, sweep, ge::is_dilated(sweep));
    const term x = ge::unsqueeze(c,
                                 w.fixed_pads ? c.in(0)
                                              : ge::padded_to_same(c, c.in(0), sweep, spec.auto_pad == "SAME_UPPER",
                                                                   ge::number(c, lowest, c.in(0))),
                                 w.added);
    c.result(ge::squeeze(c,
                         w.planar() ? term(emit<ge::MaxPoolV3>(c, {x},
                                                               {{"ksize", w.sizes},
                                                                {"strides", w.strides},
                                                                {"pads", w.pads},
                                                                {"ceil_mode", ceil},
                                                                {"data_format", w.format()}}))
                                    : emit<ge::MaxPool3D>(c, {x},
                                                          {{"ksize", w.sizes},
                                                           {"strides", w.strides},
                                                           {"padding", "CALCULATED"},
                                                           {"pads", w.pads},
                                                           {"dilation", w.dilations},
                                                           {"ceil_mode", ceil ? 1 : 0},
                                                           {"data_format", w.format()}}),
                         w.added));
  }
};

template <> struct lowering<onnx::AveragePool, ge::target> {
  static void apply(lowering_context<onnx::AveragePool> c) {
    const math::window_spec spec = onnx::window_of(c);
    const bool counts_padding = c.flag("count_include_pad");
    // From opset 19 on, onnxruntime counts no cell past the padding.
    c.result(counts_padding && c.opset() < 19 && onnx::may_overhang(c, spec)
                 ? onnx::average_of_whole_windows(c, c.in(0), spec)
                 : ge::average(c, c.in(0), spec, counts_padding));
  }
};

template <> struct lowering<onnx::LpPool, ge::target> {
  static void apply(lowering_context<onnx::LpPool> c) {
    const math::window_spec spec = onnx::window_of(c);
    c.result(ge::norm(c, c.in(0), c.integer("p"), [&](term powers) {
      // A window that overhangs has fewer cells than an average could be multiplied by.
      if (spec.ceil_mode || onnx::may_overhang(c, spec)) return ge::gathered_sum(c, powers, spec);
      return ge::scaled(c, ge::average(c, powers, spec, true),
                        static_cast<double>(checked_product(spec.kernel).value_or(0)));
    }));
  }
};

template <> struct lowering<onnx::GlobalMaxPool, ge::target> {
  static void apply(lowering_context<onnx::GlobalMaxPool> c) {
    c.result(ge::reduce<ge::ReduceMax>(c, c.in(0), math::count_up(2, c.rank(0))));
  }
};

template <> struct lowering<onnx::GlobalLpPool, ge::target> {
  static void apply(lowering_context<onnx::GlobalLpPool> c) {
    c.result(ge::norm(c, c.in(0), c.integer("p"),
                      [&](term powers) { return ge::reduce<ge::ReduceSum>(c, powers, math::count_up(2, c.rank(0))); }));
  }
};

template <> struct lowering<onnx::MaxUnpool, ge::target> {
  static void apply(lowering_context<onnx::MaxUnpool> c) {
    const math::window_spec spec = onnx::window_of(c);
    const std::size_t count = spec.kernel.size();
    integer_list factors{1, 1}, offsets{0, 0};
    for (std::size_t k = 0; k < count; ++k) {
      factors.push_back(spec.strides.empty() ? 1 : spec.strides[k]);
      offsets.push_back((expr(spec.kernel[k]) - factors.back() - spec.pads[k] - spec.pads[k + count]).offset());
    }
    const term dims =
        c.has(2) ? c.in(2)
                 : ge::add(c, ge::multiply(c, ge::shape_of(c, c.in(0)), c.constant(factors)), c.constant(offsets));
    const term zeros = emit<ge::Fill>(c, {ge::reduce<ge::ReduceProd>(c, dims, {0}), ge::number(c, 0, c.in(0))});
    c.result(ge::reshape(c, emit<ge::ScatterElements>(c, {zeros, ge::flattened(c, c.in(1)), ge::flattened(c, c.in(0))}),
                         dims));
  }
};

}  // namespace graft
