// Convolution and pooling.
#pragma once

#include <graft/define/numbers.hpp>
#include <graft/ops/onnx/common.hpp>
#include <graft/ops/onnx/overlap.hpp>
#include <graft/slice/math/window.hpp>
#include <graft/stream/math.hpp>

namespace graft {

namespace onnx {
/// `ports` says where the image, the filter and the bias are.
struct convolves : category::contracting {
  static constexpr math::window_ports ports{};
};
struct pools {};
struct pools_globally {};

inline constexpr attribute_specs stride_attributes{{"kernel_shape", attribute_kind::integers},
                                                   {"pads", attribute_kind::integers},
                                                   {"strides", attribute_kind::integers}};
inline constexpr attribute_specs window_attributes =
    stride_attributes.with({{"auto_pad", "NOTSET"}, {"dilations", attribute_kind::integers}});
inline constexpr attribute_specs convolution_attributes = window_attributes.with({{"group", 1}});
inline constexpr attribute_specs pool_attributes = window_attributes.with({{"ceil_mode", 0}});
inline constexpr input_ports quantized_convolution_inputs{
    "x", "x_scale", "x_zero_point", "w", "w_scale", "w_zero_point", "y_scale", "y_zero_point", "B?"};

struct AveragePool : pools {
  static constexpr schema decl = unary("AveragePool", 1, pool_attributes.with({{"count_include_pad", 0}}));
};
struct Conv : convolves {
  static constexpr schema decl = standard("Conv", {1}, {"X", "W", "B?"}, {"Y"}, convolution_attributes);
};
struct ConvInteger : convolves {
  static constexpr schema decl = standard("ConvInteger", {10}, {"x", "w", "x_zero_point?", "w_zero_point?"},
                                          {{"y", dtype::int32}}, convolution_attributes);
  static constexpr math::window_ports ports{.bias = 4};
};
struct ConvTranspose : category::contracting {
  static constexpr schema decl = standard("ConvTranspose", {1}, {"X", "W", "B?"}, {"Y"},
                                          convolution_attributes.with({{"output_padding", attribute_kind::integers},
                                                                       {"output_shape", attribute_kind::integers}}));
};
struct DeformConv {
  static constexpr schema decl =
      standard("DeformConv", {19}, {"X", "W", "offset", "B?", "mask?"}, {"Y"},
               stride_attributes.with({{"dilations", attribute_kind::integers}, {"group", 1}, {"offset_group", 1}}));
};
struct GlobalAveragePool : pools_globally {
  static constexpr schema decl = unary("GlobalAveragePool", 1);
};
struct GlobalLpPool : pools_globally {
  static constexpr schema decl = unary("GlobalLpPool", 2, {{"p", 2}});
};
struct GlobalMaxPool : pools_globally {
  static constexpr schema decl = unary("GlobalMaxPool", 1);
};
struct LpPool : pools {
  static constexpr schema decl = unary("LpPool", 2, pool_attributes.with({{"p", 2}}));
};
struct MaxPool : pools {
  static constexpr schema decl =
      standard("MaxPool", {1}, {"X"}, {"Y", {"Indices?", dtype::int64}}, pool_attributes.with({{"storage_order", 0}}));
};
struct MaxUnpool {
  static constexpr schema decl = standard("MaxUnpool", {9}, {"X", "I", "output_shape?"}, {"output"}, stride_attributes);
};
struct QLinearConv : convolves {
  static constexpr schema decl =
      standard("QLinearConv", {10}, quantized_convolution_inputs, {{"y", like{7}}}, convolution_attributes);
  static constexpr math::window_ports ports{.filter = 3, .bias = 8};
};

template <any_context Context> [[nodiscard]] math::window_spec window_of(Context c) {
  using Op = typename Context::op;
  math::window_spec spec{.kernel = c.list("kernel_shape"), .strides = c.list("strides")};
  if constexpr (declares<Op>("dilations")) spec.dilations = c.list("dilations");
  if constexpr (declares<Op>("pads")) spec.pads = c.list("pads");
  if constexpr (declares<Op>("auto_pad")) spec.auto_pad = c.text("auto_pad");
  if constexpr (declares<Op>("ceil_mode")) spec.ceil_mode = c.flag("ceil_mode");
  if constexpr (declares<Op>("group")) spec.groups = c.integer("group");
  if constexpr (declares<Op>("output_padding")) spec.output_padding = c.list("output_padding");
  if constexpr (declares<Op>("output_shape")) spec.output_size = c.list("output_shape");
  return spec;
}

inline void pool_shape(node_context c, const math::window_spec& spec) {
  if (spec.keeps_size() && std::ranges::any_of(spec.dilations, [](std::int64_t gap) { return gap > 1; }))
    c.dispute({"by the specification SAME padding allows for the dilation; onnxruntime differs"});
  if (spec.auto_pad == "VALID" && spec.ceil_mode)
    c.dispute({"by the specification ceil_mode does not change a VALID pool; onnxruntime differs"});
  math::pool_shape(c, spec);
}

template <any_context Context> void pool_piece(Context c, math::channels order) {
  const bool channels_last = order == math::channels::last;
  if (c.output(1).present()) return c.unsupported({"its indices count from the start of the whole tensor"});
  const math::windows sweep = math::pool_windows(c, window_of(c), order);
  if constexpr (declares<typename Context::op>("count_include_pad")) {
    for (std::size_t k = 0; k < sweep.size() && c.flag("count_include_pad"); ++k) {
      const margins pads = c.padding(k + (channels_last ? 1 : 2), {sweep[k].before, sweep[k].after});
      const bool is_new = !identical(pads.before, sweep[k].before) || !identical(pads.after, sweep[k].after);
      if (is_new && !identical(pads.before, pads.after))
        c.unsupported({"runtimes disagree on a mean that counts uneven pads"});
    }
  }
  math::set_window_padding(c, sweep, {.channels_last = channels_last}, math::convolution::plain);
}

/// For a quantized operator, whose axes do not list the scales and zero points that it may have for each channel.
inline void keep_channels_whole(cut_context c, std::size_t channel) {
  if (c.is_cut(channel)) c.unsupported({"it may have a scale for each channel"});
}

void expect_one_padding(any_context auto c) {
  c.check(!c.given("pads") || c.text("auto_pad") == "NOTSET" || c.text("auto_pad").empty(),
          {"expected pads or auto_pad, found both"});
}

void expect_padding_in_window(any_context auto c) {
  const integer_list kernel = c.list("kernel_shape"), pads = c.list("pads");
  for (std::size_t k = 0; k < pads.size() && pads.size() == 2 * kernel.size(); ++k)
    c.check(pads[k] < kernel[k % kernel.size()],
            {"expected pads below the kernel's size of ", kernel, ", found ", pads});
}

/// For the operators that are modelled on Conv, and have no definition.
struct costs_as_convolution {
  static expr apply(work_context c) { return math::convolution_work(c); }
};

[[nodiscard]] scalar pooled(any_context auto c, reducer how,
                            function_ref<reduced_term(const math::window_cell&)> term) {
  const math::window_spec spec = window_of(c);
  if (spec.ceil_mode || spec.keeps_size()) c.doubt({"runtimes differ on what such a window takes in at the ends"});
  return math::pooled(c, math::pool_windows(c, spec, math::channels::first), math::channels::first, how, term);
}

[[nodiscard]] inline math::reduction spatial_reduction(node_context c) { return {math::count_up(2, c.rank(0))}; }
}  // namespace onnx

template <> struct contract<onnx::AveragePool> : clauses {
  static constexpr auto all = std::array{takes("X Y", reals),
                                         takes("X Y", bfloat16).since(22),
                                         onnx::pads_automatically,
                                         has_attribute("kernel_shape").needed(),
                                         has_attribute("count_include_pad").since(7),
                                         has_attribute("ceil_mode").since(10),
                                         has_attribute("dilations").since(19)};
  static void apply(contract_context<onnx::AveragePool> c) { onnx::expect_padding_in_window(c); }
};
template <> struct contract<onnx::Conv> : clauses {
  static constexpr auto all =
      std::array{takes("X W B Y", reals), takes("X W B Y", bfloat16).since(22), onnx::pads_automatically};
  static void apply(checking_context c) { onnx::expect_one_padding(contract_context<onnx::Conv>(c)); }
};
template <> struct contract<onnx::ConvInteger> : clauses {
  static constexpr auto all = std::array{takes("x x_zero_point", bytes), takes("w w_zero_point", bytes),
                                         takes("y", int32), onnx::pads_automatically};
  static void apply(contract_context<onnx::ConvInteger> c) {
    c.expect_one_element({2});
    onnx::expect_one_padding(c);
  }
};
template <> struct contract<onnx::ConvTranspose> : contract<onnx::Conv> {};
template <> struct contract<onnx::LpPool> : clauses {
  static constexpr auto all =
      std::array{takes("X Y", reals), takes("X Y", bfloat16).since(22), onnx::pads_automatically,
                 has_attribute("kernel_shape").needed(), has_attribute("ceil_mode dilations").since(18)};
  static void apply(contract_context<onnx::LpPool> c) { onnx::expect_padding_in_window(c); }
};
template <> struct contract<onnx::MaxPool> : clauses {
  static constexpr auto all = std::array{takes("X Y", reals),
                                         takes("X Y", bytes).since(12),
                                         takes("X Y", bfloat16).since(22),
                                         takes("Indices", int64).since(8),
                                         has_output("Indices").since(8),
                                         onnx::pads_automatically,
                                         has_attribute("kernel_shape").needed(),
                                         has_attribute("storage_order").since(8),
                                         has_attribute("ceil_mode dilations").since(10)};
  static void apply(contract_context<onnx::MaxPool> c) {
    c.expect_flag("storage_order", c.integer("storage_order"));
    onnx::expect_padding_in_window(c);
  }
};
template <> struct contract<onnx::QLinearConv> : clauses {
  static constexpr auto all = std::array{takes("x x_zero_point", bytes),
                                         takes("x_scale w_scale y_scale", float32),
                                         takes("w w_zero_point", bytes),
                                         takes("y_zero_point y", bytes),
                                         takes("B", int32),
                                         onnx::pads_automatically};
  static void apply(contract_context<onnx::QLinearConv> c) {
    c.expect_one_element({1, 2, 6, 7});
    c.expect_rank({1, 2, 4, 5, 6, 7}, 0, 1);
    onnx::expect_one_padding(c);
  }
};
template <> struct contract<onnx::GlobalAveragePool> : onnx::maps_reals<22> {};
template <> struct contract<onnx::GlobalLpPool> : onnx::maps_reals<22> {};
template <> struct contract<onnx::GlobalMaxPool> : onnx::maps_reals<22> {};

template <std::derived_from<onnx::convolves> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::convolution_shape(c, onnx::window_of(c), Op::ports); }
};
template <> struct definition<onnx::Conv> {
  static scalar apply(definition_context<onnx::Conv> c) { return math::convolved(c, onnx::window_of(c)); }
};
template <std::derived_from<onnx::convolves> Op> struct piece_rule<Op> {
  static void apply(piece_context<Op> c) {
    if (is_integer(c.type(0))) onnx::keep_channels_whole(c, 1);
    math::convolution_piece(c, onnx::window_of(c), Op::ports);
  }
};

template <> struct shape_rule<onnx::ConvTranspose> {
  static void apply(context<onnx::ConvTranspose> c) {
    math::convolution_shape(c, onnx::window_of(c), {}, math::convolution::transposed);
  }
};
template <> struct definition<onnx::ConvTranspose> {
  static scalar apply(definition_context<onnx::ConvTranspose> c) {
    return math::convolved(c, onnx::window_of(c), {}, math::convolution::transposed);
  }
};
template <> struct piece_rule<onnx::ConvTranspose> {
  static void apply(piece_context<onnx::ConvTranspose> c) {
    math::convolution_piece(c, onnx::window_of(c), {}, math::convolution::transposed);
  }
};

template <> struct contract<onnx::DeformConv> : clauses {
  static constexpr auto all =
      std::array{takes("X W offset B mask Y", reals), takes("X W offset B mask Y", bfloat16).since(22)};
  static void apply(contract_context<onnx::DeformConv> c) {
    const shape kernel = c.dims("W", 3), out = c.output(0).dims;
    const expr taps = product(math::part_of(kernel, 2)) * c.integer("offset_group");
    if (out.size() != kernel.size()) return;
    math::expect_dims(c, c.input_port("offset"), math::with(out, 1, taps * (to_signed(out.size()) - 2)));
    math::expect_dims(c, c.input_port("mask"), math::with(out, 1, taps));
  }
};
template <> struct shape_rule<onnx::DeformConv> {
  static void apply(context<onnx::DeformConv> c) { math::convolution_shape(c, onnx::window_of(c), {.bias = 3}); }
};
template <> struct cost_rule<onnx::DeformConv> : onnx::costs_as_convolution {};
template <> struct slice_inferer<onnx::DeformConv> {
  static void apply(slice_context<onnx::DeformConv> c) {
    c.along<axis::elementwise>({{0, 0}, {2, 0}, {4, 0}}, 0);
    for (const std::size_t port : {1U, 3U}) c.need(port, 0, c.wanted()[1]);
    for (std::size_t dim = 2; dim < c.wanted().size(); ++dim)
      for (const std::size_t port : {2U, 4U}) c.need(port, dim, c.wanted()[dim]);
  }
};

template <std::derived_from<onnx::pools> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { onnx::pool_shape(c, onnx::window_of(c)); }
};
template <std::derived_from<onnx::pools> Op> struct piece_rule<Op> {
  static void apply(piece_context<Op> c) { onnx::pool_piece(c, math::channels::first); }
};

template <std::derived_from<onnx::pools_globally> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::global_pool_shape(c); }
};

template <> struct contract<onnx::MaxUnpool> : clauses {
  static constexpr auto all = std::array{takes("X output", reals), takes("X output", bfloat16).since(22),
                                         takes("I output_shape", int64), has_attribute("kernel_shape").needed()};
  static void apply(contract_context<onnx::MaxUnpool> c) {
    math::expect_dims(c, c.input_port("I"), c.dims(0));
    math::expect_dims(c, c.input_port("output_shape"), {to_signed(c.rank(0))});
    c.check(c.list("kernel_shape").size() + 2 == c.rank(0), {"expected a kernel for each spatial dim of ", c.dims(0)});
  }
};
template <> struct shape_rule<onnx::MaxUnpool> {
  static void apply(context<onnx::MaxUnpool> c) {
    if (c.has(2)) return c.set(0, math::as_dims(c, c.integers(2)));
    const shape x = c.dims(0, 3);
    const math::window_spec spec = onnx::window_of(c);
    math::set_image(c, 0, x[0], x[1], math::spread(c, spec, math::part_of(x, 2), shape::filled(x.size() - 2, expr())),
                    math::channels::first);
    c.check(!spec.kernel.empty(), {"expected kernel_shape, found none"});
  }
};

template <std::same_as<onnx::ConvTranspose> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) {
    math::stream_transposed_convolution(
        c, math::convolution_windows(c, onnx::window_of(c), {}, math::convolution::transposed));
  }
};

template <> struct definition<onnx::ConvInteger> {
  static scalar apply(definition_context<onnx::ConvInteger> c) {
    return math::convolved(c, onnx::window_of(c), onnx::ConvInteger::ports, math::convolution::plain, {{{2}, {3}}});
  }
};
template <> struct definition<onnx::QLinearConv> {
  static scalar apply(definition_context<onnx::QLinearConv> c) {
    return math::quantized_convolution(c, onnx::window_of(c), math::channels::first);
  }
};
template <> struct definition<onnx::AveragePool> {
  static scalar apply(definition_context<onnx::AveragePool> c) {
    return onnx::pooled(c, reducer::mean, [&](const math::window_cell& cell) {
      if (!c.flag("count_include_pad")) return reduced_term(c.load(0, cell.at), cell.exists);
      // A window that overhangs counts the padding, but not what lies past it.
      return reduced_term(where(cell.exists, c.load(0, cell.at), 0), !c.flag("ceil_mode") || cell.is_padded);
    });
  }
};
template <> struct definition<onnx::LpPool> {
  static scalar apply(definition_context<onnx::LpPool> c) {
    const auto term = [&](const math::window_cell& cell) {
      return reduced_term(pow(abs(c.load(0, cell.at)), c.integer("p")), cell.exists);
    };
    return pow(onnx::pooled(c, reducer::sum, term), scalar(1) / c.integer("p"));
  }
};
template <> struct definition<onnx::MaxPool> {
  static scalar apply(definition_context<onnx::MaxPool> c) {
    const scalar largest = onnx::pooled(
        c, reducer::max, [&](const math::window_cell& cell) { return reduced_term(c.load(0, cell.at), cell.exists); });
    if (c.port() == 0) {
      const bool may_miss = is_real(c.type(0)) && math::may_miss(c, onnx::window_of(c));
      return may_miss ? max(largest, maximum_of_nothing(c.type(0))) : largest;
    }
    // Of several largest elements it takes the first in row-major order, whichever way it counts.
    const shape dims = c.dims(0);
    const scalar first = onnx::pooled(c, reducer::min, [&](const math::window_cell& cell) {
      return reduced_term(where(c.load(0, cell.at) == largest, math::flat_position(cell.at, dims), product(dims) - 1),
                          cell.exists);
    });
    if (!c.flag("storage_order")) return first;
    return c.lookup(first, product(dims), [&](expr flat) {
      shape at = math::position_at(flat, dims), turned = dims;
      for (shape* list : {&at, &turned}) std::reverse(list->begin() + 2, list->end());
      return scalar(math::flat_position(at, turned));
    });
  }
};
template <> struct definition<onnx::GlobalAveragePool> {
  static scalar apply(definition_context<onnx::GlobalAveragePool> c) {
    return math::reduced(c, onnx::spatial_reduction(c), reducer::mean);
  }
};
template <> struct definition<onnx::GlobalMaxPool> {
  static scalar apply(definition_context<onnx::GlobalMaxPool> c) {
    return math::reduced(c, onnx::spatial_reduction(c), reducer::max);
  }
};
template <> struct definition<onnx::GlobalLpPool> {
  static scalar apply(definition_context<onnx::GlobalLpPool> c) {
    const auto term = [&](const shape& at) { return pow(abs(c.load(0, at)), c.integer("p")); };
    return pow(math::along_axes(c, reducer::sum, onnx::spatial_reduction(c).axes, c.index(), term),
               scalar(1) / c.integer("p"));
  }
};

namespace onnx {
struct window_family : family<AveragePool, Col2Im, Conv, ConvInteger, ConvTranspose, DeformConv, GlobalAveragePool,
                              GlobalLpPool, GlobalMaxPool, LpPool, MaxPool, MaxUnpool, QLinearConv> {};
}  // namespace onnx

}  // namespace graft
