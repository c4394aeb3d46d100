// Convolution and pooling. GE has them in two and three dims, so fewer get unit dims in front.
#pragma once

#include <graft/targets/ge/movement.hpp>

namespace graft {

namespace ge {
/// Windows in GE's spelling.
struct window_lists {
  integer_list sizes{1, 1}, strides{1, 1}, dilations{1, 1}, pads{};
  integer_list added{};  // the unit dims
  bool fixed_pads = true;

  window_lists(builder c, math::windows sweep, bool in_three_dims = false) {
    if (sweep.size() > 3) c.unsupported({"GE has no windows in ", sweep.size(), " dims"});
    while (sweep.size() < (in_three_dims ? 3U : 2U)) {
      added.push_back(to_signed(added.size()) + 2);
      sweep.insert(0, window());
    }
    for (const window& w : sweep) {
      sizes.push_back(w.size.constant().value_or(0));
      strides.push_back(w.stride);
      dilations.push_back(w.dilation);
      pads.append(integer_list{w.before.offset(), w.after.offset()});
      fixed_pads = fixed_pads && w.before.is_constant() && w.after.is_constant();
    }
    if (!fixed_pads) pads = integer_list::filled(pads.size(), 0);
  }

  [[nodiscard]] bool planar() const { return sizes.size() == 4; }
  [[nodiscard]] std::string_view format() const { return planar() ? "NCHW" : "NCDHW"; }
};

/// `x` with SAME padding, where its amount depends on the sizes.
[[nodiscard]] inline term padded_to_same(builder c, term x, const math::windows& sweep, bool upper,
                                         term filler = term::none) {
  terms before{c.constant({0, 0})}, after = before;
  for (std::size_t k = 0; k < sweep.size(); ++k) {
    if (!sweep[k].size.is_constant()) c.unsupported({"its padding depends on a kernel size that is not known"});
    const term overhang = emit<FloorMod>(c, {shifted(c, dim_of(c, x, k + 2), -1), c.index(sweep[k].stride)});
    const term total = emit<Maximum>(c, {subtract(c, c.index(sweep[k].reach().offset() - 1), overhang), c.index(0)}),
               half = divide(c, total, c.index(2));
    (upper ? before : after).push_back(half);
    (upper ? after : before).push_back(subtract(c, total, half));
  }
  before.insert(before.end(), after.begin(), after.end());
  return pad(c, x, concat(c, before, 0), filler);
}

[[nodiscard]] inline term convolve(builder c, const math::window_spec& spec, math::window_ports ports, term x,
                                   term filter, term bias) {
  const math::windows sweep = math::convolution_windows(c, spec, ports, false);
  const window_lists w(c, sweep);
  if (!w.fixed_pads) x = padded_to_same(c, x, sweep, spec.auto_pad == "SAME_UPPER");
  const auto as = [&]<class To>(To) -> term {
    return emit<To>(c, {unsqueeze(c, x, w.added), unsqueeze(c, filter, w.added), bias},
                    {{"strides", w.strides},
                     {"pads", w.pads},
                     {"dilations", w.dilations},
                     {"groups", spec.groups},
                     {"data_format", w.format()}});
  };
  return squeeze(c, w.planar() ? as(Conv2D()) : as(Conv3D()), w.added);
}

[[nodiscard]] inline term average(builder c, term x, const math::window_spec& spec, bool counts_padding) {
  const math::windows sweep = math::pool_windows(c, spec, false);
  const window_lists w(c, sweep);
  if (std::any_of(sweep.begin(), sweep.end(), [](const window& one) { return one.dilation != 1; }))
    c.unsupported({"GE's average pools have no dilation"});
  const bool same = !w.fixed_pads && !counts_padding, ceil = spec.ceil_mode && spec.auto_pad == "NOTSET";
  if (same && (spec.auto_pad != "SAME_UPPER" || !w.planar()))
    c.unsupported({"its padding depends on the size of its input"});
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

template <> struct lowering<onnx::Conv, ge::target> {
  static void apply(lowering_context<onnx::Conv> c) {
    c.result(ge::convolve(c, onnx::window_of(c), {}, c.in(0), c.in(1), c.in(2)));
  }
};

template <> struct lowering<onnx::ConvTranspose, ge::target> {
  static void apply(lowering_context<onnx::ConvTranspose> c) {
    const math::windows sweep = math::convolution_windows(c, onnx::window_of(c), {}, true);
    const ge::window_lists w(c, sweep);
    integer_list extra = integer_list::filled(2 + w.added.size(), 0);
    for (std::size_t k = 0; k < sweep.size(); ++k) {
      const expr rest = sweep[k].steps - ((c.dims(0)[k + 2] - 1) * sweep[k].stride + sweep[k].reach() -
                                          sweep[k].before - sweep[k].after);
      if (!w.fixed_pads || !rest.is_constant()) c.unsupported({"its padding depends on the size of its input"});
      extra.push_back(rest.offset());
    }
    const auto as = [&]<class To>(To) -> term {
      return emit<To>(c,
                      {c.constant(integer_list::filled(extra.size(), 0)), ge::unsqueeze(c, c.in(0), w.added),
                       ge::unsqueeze(c, c.in(1), w.added), c.in(2)},
                      {{"strides", w.strides},
                       {"pads", w.pads},
                       {"dilations", w.dilations},
                       {"groups", c.integer("group")},
                       {"data_format", w.format()},
                       {"output_padding", extra}});
    };
    c.result(ge::squeeze(c, w.planar() ? as(ge::Conv2DTranspose()) : as(ge::Conv3DTranspose()), w.added));
  }
};

template <> struct lowering<onnx::MaxPool, ge::target> {
  static void apply(lowering_context<onnx::MaxPool> c) {
    const math::window_spec spec = onnx::window_of(c);
    const math::windows sweep = math::pool_windows(c, spec, false);
    const ge::window_lists w(
        c, sweep, std::any_of(sweep.begin(), sweep.end(), [](const window& one) { return one.dilation != 1; }));
    const bool ceil = spec.ceil_mode && spec.auto_pad == "NOTSET";
    const double lowest = is_unsigned(c.type(0))     ? 0
                          : c.type(0) == dtype::int8 ? -128
                                                     : -std::numeric_limits<double>::infinity();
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
    c.result(ge::average(c, c.in(0), onnx::window_of(c), c.flag("count_include_pad")));
  }
};

template <> struct lowering<onnx::LpPool, ge::target> {
  static void apply(lowering_context<onnx::LpPool> c) {
    const math::window_spec spec = onnx::window_of(c);
    if (spec.ceil_mode) c.unsupported({"a window that overhangs has fewer cells than an average can undo"});
    c.result(ge::norm(c, c.in(0), c.integer("p"), [&](term powers) {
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

template <> struct lowering<onnx::Col2Im, ge::target> {
  static void apply(lowering_context<onnx::Col2Im> c) {
    const auto pair = [](const integer_list& given, std::int64_t otherwise) {
      return given.empty() ? integer_list{otherwise, otherwise} : integer_list{given[0], given[1]};
    };
    const integer_list pads = c.list("pads");
    if (c.input(1).count() != 2 || pads[0] != pads[2] || pads[1] != pads[3])
      c.unsupported({"GE folds columns in two dims, with equal pads at both ends"});
    c.result(emit<ge::Col2ImV2>(c, {c.in(0), ge::cast(c, c.in(1), dtype::int32), c.in(2)},
                                {{"dilation", pair(c.list("dilations"), 1)},
                                 {"padding", pair(pads, 0)},
                                 {"stride", pair(c.list("strides"), 1)}}));
  }
};

}  // namespace graft
