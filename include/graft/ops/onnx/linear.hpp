// Linear algebra and signal processing.
#pragma once

#include <graft/ops/onnx/common.hpp>
#include <numbers>

namespace graft {

namespace onnx {
/// NumPy's `matmul` of the inputs that `operands` names.
struct multiplies : category::contracting {
  static constexpr math::matmul_spec operands{};
};

/// Of Gemm and the operators that are modelled on it.
template <std::derived_from<node_context> Context>
[[nodiscard]] math::matmul_spec gemm_operands(Context c, std::size_t right = 1) {
  return {0, right, c.flag("transA"), c.flag("transB"), true};
}

[[nodiscard]] expr gemm_work(any_context auto c) {
  const shape left = c.dims(0, 1);
  return c.output_size() * (c.flag("transA") && left.size() > 1 ? left[left.size() - 2] : left.back());
}
/// For the operators of other domains that are modelled on MatMul and on Gemm, and have no definition.
struct costs_as_product {
  static expr apply(work_context c) { return c.output_size() * c.dims(0, 1).back(); }
};
template <operator_type Op> struct costs_as_gemm {
  static expr apply(cost_context<Op> c) { return gemm_work(c); }
};

struct DFT {
  static constexpr schema decl = standard("DFT", {17}, {"input", "dft_length?", "axis?"}, {"output"},
                                          {{"axis", 1}, {"inverse", 0}, {"onesided", 0}});
};
struct Det : category::piecewise {
  static constexpr schema decl = unary("Det", 11);
};
struct Einsum : category::contracting {
  static constexpr schema decl =
      standard("Einsum", {12}, {"Inputs..."}, {"Output"}, {required("equation", attribute_kind::string)});
};
struct Gemm : category::contracting {
  static constexpr schema decl =
      standard("Gemm", {1}, {"A", "B", "C?"}, {"Y"},
               {{"alpha", 1.0}, {"beta", 1.0}, {"transA", 0}, {"transB", 0}, {"broadcast", 0}});
};
struct GroupedMatMul : category::contracting {
  static constexpr schema decl =
      standard("GroupedMatMul", {29}, {"input", "weights", "group_indices", "bias?"}, {"output"}, {{"transB", 0}});
};
struct MatMul : multiplies {
  static constexpr schema decl = binary("MatMul", 1, "Y");
};
struct MatMulInteger : multiplies {
  static constexpr schema decl =
      standard("MatMulInteger", {10}, {"A", "B", "a_zero_point?", "b_zero_point?"}, {{"Y", dtype::int32}});
};
struct MelWeightMatrix {
  static constexpr schema decl = standard(
      "MelWeightMatrix", {17}, {"num_mel_bins", "dft_length", "sample_rate", "lower_edge_hertz", "upper_edge_hertz"},
      {typed_by_rule}, {{"output_datatype", 1}});
};
struct QLinearMatMul : multiplies {
  static constexpr schema decl = standard(
      "QLinearMatMul", {10},
      {"a", "a_scale", "a_zero_point", "b", "b_scale", "b_zero_point", "y_scale", "y_zero_point"}, {{"y", like{7}}});
  static constexpr math::matmul_spec operands{.right = 3};
};
struct STFT {
  static constexpr schema decl =
      standard("STFT", {17}, {"signal", "frame_step", "window?", "frame_length?"}, {"output"}, {{"onesided", 1}});
};

[[nodiscard]] std::size_t transform_axis(any_context auto c) {
  return c.axis(c.opset() < 20 ? c.integer("axis") : c.has(2) ? c.constants(2)[0] : -2, c.rank(0));
}

[[nodiscard]] inline expr frame_length(node_context c) {
  return c.has(3) ? c.scalar(3) : c.has(2) ? c.dims(2, 1, 1)[0] : c.dims(0)[1];
}

/// Since opset 29, Gemm's first input may have any rank.
[[nodiscard]] inline bool multiplies_stack(node_context c) { return c.opset() >= 29 && c.rank(0) != 2; }

/// The real part of a signal's Fourier transform at `bin`, or its imaginary part. `sample` gets a position below
/// `count` and a part. `turn` is -1 for the transform and 1 for its inverse.
[[nodiscard]] inline scalar fourier_sum(defining_context c, expr count, expr length, expr bin, double turn,
                                        function_ref<std::optional<scalar>(expr, std::int64_t)> sample) {
  c.doubt({"a runtime's fast transform rounds in its own way"});
  const condition is_real_part = c.index().back() < 1;
  return c.sum(count, [&](expr k) {
    const scalar angle = scalar(floor_mod(k * bin, length)) / length * (2 * std::numbers::pi * turn);
    const scalar real = sample(k, 0).value_or(0) * where(is_real_part, cos(angle), sin(angle));
    const std::optional<scalar> imaginary = sample(k, 1);
    return imaginary ? real + *imaginary * where(is_real_part, -sin(angle), cos(angle)) : real;
  });
}
}  // namespace onnx

template <> struct contract<onnx::MatMulInteger> : clauses {
  static constexpr auto all =
      std::array{takes("A a_zero_point", bytes), takes("B b_zero_point", bytes), takes("Y", int32)};
};
template <> struct contract<onnx::QLinearMatMul> : clauses {
  static constexpr auto all = std::array{takes("a a_zero_point", bytes),
                                         takes("a a_zero_point", float8s).since(21),
                                         takes("a_scale b_scale y_scale", float32),
                                         takes("a_scale b_scale y_scale", bfloat16 | float16).since(21),
                                         takes("b b_zero_point", bytes),
                                         takes("b b_zero_point", float8s).since(21),
                                         takes("y_zero_point y", bytes),
                                         takes("y_zero_point y", float8s).since(21)};
  static void apply(contract_context<onnx::QLinearMatMul> c) { c.expect_one_element({6, 7}); }
};
template <> struct contract<onnx::Det> : onnx::maps_reals<22> {};

template <std::derived_from<onnx::multiplies> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::matmul_shape(c, Op::operands); }
};
template <> struct definition<onnx::MatMul> {
  static scalar apply(defining_context c) { return math::multiplied(c, {}); }
};

template <> struct contract<onnx::Gemm> : clauses {
  static constexpr auto all =
      std::array{adopts("A B C Y", reals | bfloat16), takes("A B C Y", wide_integers).since(9), has_input("C"),
                 has_input("C").needed().until(10), has_attribute("broadcast").until(6)};
  static void apply(contract_context<onnx::Gemm> c) {
    if (c.opset() >= 6 && c.opset() < 29) (void)c.dims("A", 2, 2);
  }
};
template <> struct shape_rule<onnx::Gemm> {
  static void apply(context<onnx::Gemm> c) {
    if (!onnx::multiplies_stack(c)) return math::gemm_shape(c, onnx::gemm_operands(c), 2);
    const shape out =
        math::matmul(c, c.dims(0, 1), c.dims(1, 2, 2), {0, 1, c.flag("transA") && c.rank(0) > 1, c.flag("transB")});
    math::stretch(c, c.input_port("C"), out);
    c.set(0, out);
  }
};
template <> struct definition<onnx::Gemm> {
  static scalar apply(definition_context<onnx::Gemm> c) {
    const auto scaled = [](double factor, const scalar& x) { return factor == 1 ? x : factor * x; };
    const scalar sum =
        scaled(c.real("alpha"), math::multiplied(c, {0, 1, c.flag("transA") && c.rank(0) > 1, c.flag("transB")}));
    return c.has("C") ? sum + scaled(c.real("beta"), c.load("C")) : sum;
  }
};

template <> struct contract<onnx::Einsum> : clauses {
  static constexpr auto all = std::array{takes("Inputs Output", numbers), takes("Inputs Output", bfloat16).since(28)};
};
template <> struct shape_rule<onnx::Einsum> {
  static void apply(context<onnx::Einsum> c) { math::einsum_shape(c, c.text("equation")); }
};
template <> struct definition<onnx::Einsum> {
  static scalar apply(definition_context<onnx::Einsum> c) {
    return math::contracted(c, math::parse_einsum(c, c.text("equation")), math::ports_of(c, {}),
                            [&](std::size_t port, const shape& at) { return c.load(port, at); });
  }
};

template <> struct shape_rule<onnx::Det> {
  static void apply(context<onnx::Det> c) { math::determinant_shape(c); }
};
template <> struct slice_inferer<onnx::Det> {
  static void apply(slice_context<onnx::Det> c) {
    math::slice_reduction<axis::unsplit>(c, math::reduction_of(c, {-2, -1}, math::reduced_dims::dropped));
  }
};

template <> struct contract<onnx::DFT> : clauses {
  static constexpr auto all =
      std::array{takes("input output", reals | bfloat16), takes("dft_length", indices), takes("axis", int64).since(20),
                 has_input("axis").since(20), has_attribute("axis").until(19)};
  static void apply(contract_context<onnx::DFT> c) {
    c.expect_one_element({1, 2});
    c.require(c.rank(0) < 3 || c.dims(0).back() <= 2,
              {"expected real or complex numbers in the last dim of ", c.dims(0)});
  }
};
template <> struct shape_rule<onnx::DFT> {
  static void apply(context<onnx::DFT> c) {
    shape out = c.dims(0, 2);
    const std::size_t axis = onnx::transform_axis(c);
    const bool to_real = c.flag("onesided") && c.flag("inverse");
    const expr length = c.has(1) ? c.scalar(1) : to_real ? 2 * (out[axis] - 1) : out[axis];
    c.require(length >= 1, {"expected a positive length, found ", length});
    out[axis] = c.flag("onesided") && !to_real ? floor_div(length, 2) + 1 : length;
    c.set(0, math::with(out, out.size() - 1, to_real ? 1 : 2));
  }
};
template <> struct definition<onnx::DFT> {
  static scalar apply(definition_context<onnx::DFT> c) {
    const std::size_t axis = onnx::transform_axis(c);
    const shape at = c.index(), dims = c.dims(0);
    const bool inverse = c.flag("inverse"), to_real = inverse && c.flag("onesided");
    const expr length = c.flag("onesided") && !inverse ? (c.has(1) ? c.scalar(1) : dims[axis]) : c.output_dims()[axis];
    const auto sample = [&](expr k, std::int64_t part) -> std::optional<scalar> {
      if (proved(dims.back() <= part)) return std::nullopt;
      const scalar own =
          where(dims.back() > part, c.load(0, math::with(math::with(at, axis, k), at.size() - 1, part)), 0);
      // Half a spectrum stands for its mirror image too.
      return to_real ? own * where(k == 0 || 2 * k == length, 1, 2) : own;
    };
    if (to_real && !proved(dims[axis] == floor_div(length, 2) + 1))
      c.unsupported({"runtimes differ unless half a spectrum has ", floor_div(length, 2) + 1, " frequencies"});
    const expr count = to_real ? dims[axis] : min(dims[axis], length);
    const scalar sum = onnx::fourier_sum(c, count, length, at[axis], inverse ? 1 : -1, sample);
    return inverse ? sum / length : sum;
  }
};

template <> struct contract<onnx::STFT> : clauses {
  static constexpr auto all =
      std::array{takes("signal window output", reals | bfloat16), takes("frame_step frame_length", indices)};
  static void apply(contract_context<onnx::STFT> c) {
    c.expect_one_element({1, 3});
    const shape signal = c.dims(0, 3, 3);
    c.require(signal[2] <= (c.flag("onesided") ? 1 : 2),
              {"expected real numbers, or complex ones on both sides, found ", signal});
  }
};
template <> struct shape_rule<onnx::STFT> {
  static void apply(context<onnx::STFT> c) {
    const shape signal = c.dims(0, 2, 3);
    const expr frame = onnx::frame_length(c), step = c.scalar(1);
    c.require(step >= 1 && frame >= 1 && frame <= signal[1],
              {"expected a frame of ", frame, " to fit into ", signal[1], ", with a positive step"});
    c.set(0,
          {signal[0], floor_div(signal[1] - frame, step) + 1, c.flag("onesided") ? floor_div(frame, 2) + 1 : frame, 2});
  }
};
template <> struct definition<onnx::STFT> {
  static scalar apply(definition_context<onnx::STFT> c) {
    const shape at = c.index(), dims = c.dims(0);
    const expr frame = onnx::frame_length(c), step = c.scalar("frame_step");
    return onnx::fourier_sum(c, frame, frame, at[2], -1, [&](expr k, std::int64_t part) -> std::optional<scalar> {
      const expr parts = dims.value_or(2, 1);
      if (proved(parts <= part)) return std::nullopt;
      const bool sweeps = step.constant() > 0 && (c.has("window") || c.has("frame_length"));
      const expr place = sweeps ? c.swept_from(at[1], k, {frame, step.offset()}, dims[1]).position : at[1] * step + k;
      const scalar own = where(parts > part, c.load(0, math::part_of({at[0], place, part}, 0, dims.size())), 0);
      return c.has("window") ? own * c.load("window", {k}) : own;
    });
  }
};

template <> struct contract<onnx::MelWeightMatrix> : clauses {
  static constexpr auto all =
      std::array{takes("num_mel_bins dft_length sample_rate", indices),
                 takes("lower_edge_hertz upper_edge_hertz", reals | bfloat16), takes("output", numbers | bfloat16)};
  static void apply(contract_context<onnx::MelWeightMatrix> c) { c.expect_one_element({0, 1, 2, 3, 4}); }
};
template <> struct shape_rule<onnx::MelWeightMatrix> {
  static void apply(context<onnx::MelWeightMatrix> c) {
    c.set_type(0, onnx::type_or(c.integer("output_datatype")));
    c.set(0, math::as_dims(c, {floor_div(c.scalar(1), 2) + 1, c.scalar(0)}));
  }
};

template <> struct contract<onnx::GroupedMatMul> : clauses {
  static constexpr auto all =
      std::array{takes("input weights bias output", reals | bfloat16), takes("group_indices", indices)};
};
template <> struct shape_rule<onnx::GroupedMatMul> {
  static void apply(context<onnx::GroupedMatMul> c) {
    const shape x = c.dims(0, 2, 2), weights = c.dims(1, 3, 3), groups = c.dims(2, 2, 2);
    c.same(x[1], weights[c.flag("transB") ? 2 : 1], "inner dims");
    c.set(0, {c.same(x[0], groups[0], "numbers of tokens"), groups[1], weights[c.flag("transB") ? 1 : 2]});
  }
};
template <> struct definition<onnx::GroupedMatMul> {
  static scalar apply(definition_context<onnx::GroupedMatMul> c) {
    const shape at = c.index();
    return c.lookup(c.load("group_indices", {at[0], at[1]}), c.dims("weights")[0], [&](expr group) {
      const scalar sum = c.sum(c.dims(0)[1], [&](expr k) {
        return c.load(0, {at[0], k}) *
               c.load("weights", c.flag("transB") ? shape{group, at[2], k} : shape{group, k, at[2]});
      });
      return c.has("bias") ? sum + c.load("bias", {group, at[2]}) : sum;
    });
  }
};

template <std::derived_from<onnx::multiplies> Op> struct piece_rule<Op> {
  static void apply(cut_context c) {
    // Scales, zero points and biases come for each row of the left operand, or for each column of the right one.
    const std::size_t columns = c.output(0).dims.size() - 1;
    for (std::size_t port = 1; port < c.input_count(); ++port) {
      if (port == Op::operands.right || !c.has(port) || c.input(port).count() == 1) continue;
      if (c.is_cut(columns) || c.input(port).dims.size() != 1 || !identical(c.dims(port)[0], c.output(0).dims.back()))
        c.unsupported({"input ", port, " runs along the dim that is cut"});
    }
  }
};

template <> struct cost_rule<onnx::Einsum> {
  static expr apply(cost_context<onnx::Einsum> c) {
    if (c.input_count() > 2) return math::unknown_cost::apply(c);  // the runtime chooses the order of the products
    return c.input_count() < 2 ? 0 : math::product_work(c, math::parse_einsum(c, c.text("equation")));
  }
};

template <> struct cost_rule<onnx::Det> : math::unknown_work {};
template <> struct cost_rule<onnx::DFT> : math::unknown_work {};
template <> struct cost_rule<onnx::STFT> : math::unknown_work {};

template <> struct contract<onnx::MatMul> : clauses {
  static constexpr auto all = std::array{adopts("A B Y", reals | bfloat16), takes("A B Y", wide_integers).since(9)};
};

template <> struct definition<onnx::MatMulInteger> {
  static scalar apply(defining_context c) { return math::quantized_product(c, {}, {2}, {3}); }
};
template <> struct definition<onnx::QLinearMatMul> {
  static scalar apply(definition_context<onnx::QLinearMatMul> c) {
    const scalar sum = math::quantized_product(c, onnx::QLinearMatMul::operands, {2, 1}, {5, 4});
    return math::quantized(c, sum, c.load("y_scale", {}, {}), c.load("y_zero_point", {}, {}));
  }
};

namespace onnx {
struct linear_family
    : family<DFT, Det, Einsum, Gemm, GroupedMatMul, MatMul, MatMulInteger, MelWeightMatrix, QLinearMatMul, STFT> {};
}  // namespace onnx

}  // namespace graft
