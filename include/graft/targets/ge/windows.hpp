// Convolution and its inverses. GE has them in two and three dims, so fewer get unit dims in front.
#pragma once

#include <graft/targets/ge/movement.hpp>
#include <graft/targets/ge/taps.hpp>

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

/// The SAME padding before and after a dim of `x`, as lists of one.
[[nodiscard]] inline std::pair<term, term> same_padding(builder c, term x, std::size_t axis, const window& w,
                                                        bool upper) {
  if (!w.size.is_constant()) c.unsupported({"its padding depends on a kernel size that is not known"});
  const term overhang = emit<FloorMod>(c, {shifted(c, dim_of(c, x, axis), -1), c.index(w.stride)});
  const term total = emit<Maximum>(c, {subtract(c, c.index(w.reach().offset() - 1), overhang), c.index(0)});
  const term half = divide(c, total, c.index(2)), rest = subtract(c, total, half);
  return upper ? std::pair(half, rest) : std::pair(rest, half);
}

/// `x` with SAME padding, where its amount depends on the sizes.
[[nodiscard]] inline term padded_to_same(builder c, term x, const math::windows& sweep, bool upper,
                                         term filler = term::none) {
  terms before{c.constant({0, 0})}, after = before;
  for (std::size_t k = 0; k < sweep.size(); ++k)
    std::tie(before.emplace_back(), after.emplace_back()) = same_padding(c, x, k + 2, sweep[k], upper);
  before.insert(before.end(), after.begin(), after.end());
  return pad(c, x, concat(c, before, 0), filler);
}

[[nodiscard]] inline term convolve(builder c, const math::window_spec& spec, math::window_ports ports, term x,
                                   term filter, term bias) {
  const math::windows sweep = math::convolution_windows(c, spec, ports, math::convolution::plain);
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

/// Col2Im in any dims and with any pads: each cell of each block is added at its place in the padded image.
[[nodiscard]] inline term scattered_columns(builder c, const integer_list& strides, const integer_list& dilations,
                                            const integer_list& pads) {
  const std::size_t count = c.integers(1).size();
  const auto entry = [&](std::size_t port, std::size_t k) {
    return gather(c, c.in(port), c.constant({to_signed(k)}), 0);
  };
  term places = c.index(0);
  terms padded;
  integer_list crop = integer_list::filled(2 * count + 4, 0);
  for (std::size_t k = 0; k < count; ++k) {
    const std::int64_t stride = std::max<std::int64_t>(strides[k], 1),
                       dilation = std::max<std::int64_t>(dilations[k], 1);
    const term extent = padded.emplace_back(add(c, entry(1, k), c.index(pads[k] + pads[k + count]))),
               size = entry(2, k);
    const term room = subtract(c, shifted(c, extent, -1), multiply(c, shifted(c, size, -1), c.index(dilation)));
    const term blocks = multiples(c, shifted(c, divide(c, room, c.index(stride)), 1), stride);
    const term here =
        add(c, along(c, multiples(c, size, dilation), k, 2 * count), along(c, blocks, count + k, 2 * count));
    places = add(c, multiply(c, places, extent), here);
    crop[k + 2] = -pads[k];
    crop[count + k + 4] = -pads[k + count];
  }
  const term image = concat(c, padded, 0), batch = dim_of(c, c.in(0), 0);
  const term channels = divide(c, dim_of(c, c.in(0), 1), reduce<ReduceProd>(c, c.in(2), {0}));
  const term cells =
      reshape(c, c.in(0),
              concat(c, {batch, channels, multiply(c, reduce<ReduceProd>(c, c.in(2), {0}), dim_of(c, c.in(0), 2))}, 0));
  const term zeros =
      emit<Fill>(c, {concat(c, {batch, channels, reduce<ReduceProd>(c, image, {0})}, 0), number(c, 0, cells)});
  const term sums =
      emit<ScatterElements>(c, {zeros, emit<BroadcastTo>(c, {flattened(c, places), shape_of(c, cells)}), cells},
                            {{"axis", 2}, {"reduction", "add"}});
  return pad(c, reshape(c, sums, concat(c, {batch, channels, image}, 0)), c.constant(crop));
}
}  // namespace ge

template <> struct lowering<onnx::Conv, ge::target> {
  static void apply(lowering_context<onnx::Conv> c) {
    c.result(ge::convolve(c, onnx::window_of(c), {}, c.in(0), c.in(1), c.in(2)));
  }
};

template <> struct lowering<onnx::ConvTranspose, ge::target> {
  static void apply(lowering_context<onnx::ConvTranspose> c) {
    const math::windows sweep = math::convolution_windows(c, onnx::window_of(c), {}, math::convolution::transposed);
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

template <> struct lowering<onnx::Col2Im, ge::target> {
  static void apply(lowering_context<onnx::Col2Im> c) {
    const auto pair = [](const integer_list& given, std::int64_t otherwise) {
      return given.empty() ? integer_list{otherwise, otherwise} : integer_list{given[0], given[1]};
    };
    const integer_list pads = c.list("pads");
    if (c.input(1).count() != 2 || pads[0] != pads[2] || pads[1] != pads[3])
      return c.result(ge::scattered_columns(c, c.list("strides"), c.list("dilations"), pads));
    c.result(emit<ge::Col2ImV2>(c, {c.in(0), ge::cast(c, c.in(1), dtype::int32), ge::cast(c, c.in(2), dtype::int32)},
                                {{"dilation", pair(c.list("dilations"), 1)},
                                 {"padding", pair(pads, 0)},
                                 {"stride", pair(c.list("strides"), 1)}}));
  }
};

}  // namespace graft
