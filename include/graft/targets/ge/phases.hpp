// A transposed convolution as a plain one, for the types that GE's lacks. Along a dim with the stride s, the places
// that leave the same remainder by s are one *phase*. Each phase is a convolution with every s-th cell of the kernel.
// So one convolution computes all phases as channels, and they are then interleaved.
#pragma once

#include <graft/targets/ge/windows.hpp>

namespace graft {

namespace ge {
class phased_convolution {
 public:
  phased_convolution(builder c, const math::window_spec& spec, math::window_ports ports)
      : c_(c), groups_(spec.groups), ports_(ports) {
    const math::windows sweep = math::convolution_windows(c, spec, ports, math::convolution::transposed);
    expr cells = 1;
    for (std::size_t k = 0; k < sweep.size() && c.ok(); ++k) {
      const window& w = sweep[k];
      const expr growth = w.steps - c.dims(ports.image)[k + 2] * w.stride;
      if (!w.size.is_constant() || !w.before.is_constant() || !growth.is_constant())
        c.unsupported({"the size of its kernel or of its padding is not known"});
      // Without a stride there is one phase, and the convolution itself can dilate.
      const expr taps = w.stride == 1 ? w.size : ceil_div(w.reach(), w.stride);
      cells *= taps * w.stride;
      if (!proved(cells <= largest_kernel)) c.unsupported({"its kernel or its strides are too large"});
      if (c.ok()) dims_.push_back(split(w, taps.offset(), growth));
    }
  }

  [[nodiscard]] term run() const {
    if (!c_.ok()) return term::none;
    integer_list strides = integer_list::filled(dims_.size() + 2, 1), dilations{1, 1}, pads, before{0, 0}, after{0, 0};
    for (const phased_dim& dim : dims_) {
      dilations.push_back(dim.stride == 1 ? dim.dilation : 1);
      pads.append(integer_list{dim.pad_before, dim.pad_after});
      before.push_back(-dim.crop_before);
      after.push_back(-dim.crop_after);
    }
    const term filter = phase_filters();
    const auto as = [&]<class To>(To, std::string_view format) -> term {
      return emit<To>(c_, {c_.in(ports_.image), filter},
                      {{"strides", strides},
                       {"pads", pads},
                       {"dilations", dilations},
                       {"groups", groups_},
                       {"data_format", format}});
    };
    term out = interleaved(dims_.size() == 2 ? as(Conv2D(), "NCHW") : as(Conv3D(), "NCDHW"));
    before.append(after);
    if (std::ranges::any_of(before, [](std::int64_t amount) { return amount != 0; }))
      out = pad(c_, out, c_.constant(before));
    return c_.has(ports_.bias) ? add(c_, out, along(c_, c_.in(ports_.bias), 1, dims_.size() + 2)) : out;
  }

 private:
  static constexpr std::int64_t largest_kernel = 1 << 22;  // cells

  struct phased_dim {
    std::int64_t size, stride, dilation;
    std::int64_t taps;                     // of one phase
    std::int64_t pad_before, pad_after;    // of the input
    std::int64_t crop_before, crop_after;  // of the interleaved phases; a negative one adds zeros
  };

  /// `growth` is what the output has beyond the input times the stride.
  [[nodiscard]] static phased_dim split(const window& w, std::int64_t taps, expr growth) {
    const expr full = w.stride == 1 ? w.reach() - 1 : expr(taps - 1);
    const expr surplus = full * w.stride - w.before - growth;
    // Whole strides need not be computed and then cropped.
    const expr front = min(floor_div(w.before, w.stride), full), back = min(floor_div(max(surplus, 0), w.stride), full);
    return {w.size.offset(),
            w.stride,
            w.dilation,
            taps,
            (full - front).offset(),
            (full - back).offset(),
            (w.before - front * w.stride).offset(),
            (surplus - back * w.stride).offset()};
  }

  [[nodiscard]] std::int64_t product_of(std::int64_t phased_dim::* member) const {
    std::int64_t out = 1;
    for (const phased_dim& dim : dims_) out *= dim.*member;
    return out;
  }

  /// Which cell of the flattened kernel a tap of a phase is. A tap that misses the kernel gets the cell after the last.
  [[nodiscard]] std::int64_t cell_of(std::int64_t phase, std::int64_t tap) const {
    std::int64_t cell = 0, weight = 1;
    for (std::size_t k = dims_.size(); k-- > 0;) {
      const phased_dim& dim = dims_[k];
      const std::int64_t gap = dim.stride == 1 ? 1 : dim.dilation;
      const std::int64_t place = (dim.taps - 1 - tap % dim.taps) * dim.stride + phase % dim.stride;
      if (place % gap != 0 || place / gap >= dim.size) return product_of(&phased_dim::size);
      cell += place / gap * weight;
      weight *= dim.size;
      tap /= dim.taps;
      phase /= dim.stride;
    }
    return cell;
  }

  /// A list of dims, with one of `x` in the middle.
  [[nodiscard]] term around(integer_list before, term x, std::size_t axis, const integer_list& after) const {
    const expr size = shape(c_.about(x).dims)[axis];
    if (!size.is_constant()) return concat(c_, {c_.constant(before), dim_of(c_, x, axis), c_.constant(after)}, 0);
    before.push_back(size.offset());
    before.append(after);
    return c_.constant(before);
  }

  /// One filter for each phase of each output channel.
  [[nodiscard]] term phase_filters() const {
    const std::int64_t phases = product_of(&phased_dim::stride), taps = product_of(&phased_dim::taps),
                       cells = product_of(&phased_dim::size);
    std::vector<std::int64_t> table;
    for (std::int64_t k = 0; k < phases * taps; ++k) table.push_back(cell_of(k / taps, k % taps));
    term filter = reshape(c_, c_.in(ports_.filter), around({groups_, -1}, c_.in(ports_.filter), 1, {cells}));
    if (phases * taps > cells) filter = pad(c_, filter, c_.constant({0, 0, 0, 0, 0, 0, 0, 1}));
    filter = transpose(c_, gather(c_, filter, c_.constant(make_tensor({phases, taps}, table)), 3), {0, 2, 3, 1, 4});
    integer_list kernel;
    for (const phased_dim& dim : dims_) kernel.push_back(dim.taps);
    return reshape(c_, filter, around({-1}, filter, 3, kernel));
  }

  [[nodiscard]] term interleaved(term phases) const {
    if (product_of(&phased_dim::stride) == 1) return phases;
    if (dims_.size() == 2 && dims_[0].stride == dims_[1].stride)
      return emit<DepthToSpace>(c_, {phases},
                                {{"block_size", dims_[0].stride}, {"mode", "CRD"}, {"data_format", "NCHW"}});
    integer_list strides, order{0, 1};
    for (std::size_t k = 0; k < dims_.size(); ++k) {
      strides.push_back(dims_[k].stride);
      order.append(integer_list{to_signed(2 + dims_.size() + k), to_signed(2 + k)});
    }
    const term sizes = shape_of(c_, phases), factors = c_.constant(strides);
    const term outer = divide(c_, slice(c_, sizes, 0, 0, 2), c_.constant({1, product_of(&phased_dim::stride)}));
    const term spatial = slice(c_, sizes, 0, 2, int64_max);
    const term apart = reshape_exactly(c_, phases, concat(c_, {outer, factors, spatial}, 0));
    const term moved = transpose(c_, apart, order);
    return reshape_exactly(c_, moved, concat(c_, {outer, multiply(c_, spatial, factors)}, 0));
  }

  builder c_;
  std::int64_t groups_;
  math::window_ports ports_;
  std::vector<phased_dim> dims_;
};

template <operator_type Op> struct in_phases {
  static void apply(lowering_context<Op> c) {
    expect_channels_first(c, c.text("data_format"));
    c.result(phased_convolution(c, window_of(c), ports_of(c)).run());
  }
};
}  // namespace ge

template <> struct lowering<ge::Conv2DTranspose, ge::target> : ge::in_phases<ge::Conv2DTranspose> {};
template <> struct lowering<ge::Conv3DTranspose, ge::target> : ge::in_phases<ge::Conv3DTranspose> {};

}  // namespace graft
