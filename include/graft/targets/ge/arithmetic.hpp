// Elementwise operators that need more than a change of name, and reductions.
#pragma once

#include <graft/ops/onnx/legacy.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/targets/ge/terms.hpp>

namespace graft {

namespace ge {
template <operator_type Binary> struct chain_of {
  static void apply(builder c) {
    term out = c.in(0);
    for (std::size_t k = 1; k < c.input_count(); ++k) out = emit<Binary>(c, {out, c.in(k)});
    c.result(out);
  }
};

/// GE's Softmax works along single axes, so several are first flattened into one.
template <operator_type To> struct softmax_as {
  static term along_axis(builder c, term x, std::int64_t axis) {
    if constexpr (declares<To>("axes"))
      return emit<To>(c, {x}, {{"axes", integer_list{axis}}});
    else
      return emit<To>(c, {x}, {{"axis", axis}});
  }
  static void lower(builder c, const integer_list& axes) {
    if (axes.size() == 1) return c.result(along_axis(c, c.in(0), axes[0]));
    const term flat = along_axis(c, emit<Flatten>(c, {c.in(0)}, {{"axis", axes[0]}}), 1);
    c.result(reshape_exactly(c, flat, shape_of(c, c.in(0))));
  }
};

/// `x` reduced as the node says. GE's defaults are the opposite of ONNX's, so both flags are always set.
template <operator_type To> [[nodiscard]] term reduced(any_context auto c, term x) {
  return emit<To>(c, {x, c.has(1) ? c.in(1) : c.constant(c.list("axes"))},
                  {{"keep_dims", c.flag("keepdims")}, {"noop_with_empty_axes", c.flag("noop_with_empty_axes")}});
}

/// A function that takes only reals, applied to a tensor that may hold integers.
template <operator_type Function> [[nodiscard]] term in_reals(builder c, term x) {
  const dtype type = c.about(x).type;
  return is_integer(type) ? cast(c, emit<Function>(c, {cast(c, x, dtype::float64)}), type) : emit<Function>(c, {x});
}

/// The last index is the first one of the reversed axis, counted from the other end.
template <operator_type To> void find_index(any_context auto c) {
  const std::int64_t axis = c.integer("axis");
  const bool last = c.flag("select_last_index");
  term found = emit<To>(c, {last ? ge::slice(c, c.in(0), axis, -1, -int64_max, -1) : c.in(0), c.index(axis)},
                        {{"dtype", dtype::int64}});
  if (last) found = subtract(c, squeeze(c, shifted(c, dim_of(c, c.in(0), c.axis(axis, c.rank(0))), -1), {0}), found);
  c.result(c.flag("keepdims") ? ge::unsqueeze(c, found, {axis}) : found);
}

/// The scale or zero point at `port`, shaped to broadcast against input 0.
[[nodiscard]] inline term quantization_parameter(builder c, std::size_t port, std::int64_t given_axis,
                                                 std::int64_t block, dtype type) {
  const term value = cast(c, c.in(port), type);
  if (c.rank(port) == 0 || (block <= 0 && c.input(port).count() == 1))
    return c.rank(port) > c.rank(0) ? squeeze(c, value, {0}) : value;
  const std::size_t axis = c.axis(given_axis, c.rank(0));
  return block <= 0
             ? along(c, value, axis, c.rank(0))
             : gather(c, value, divide(c, positions(c, dim_of(c, c.in(0), axis)), c.index(block)), to_signed(axis));
}

void expect_saturation(any_context auto c) {
  const dtype to = c.output(0).type;
  if (!c.flag("saturate") && (to == dtype::undefined || (info(to).bits == 8 && !is_integer(to))))
    c.unsupported({"GE's Cast has no choice of saturation"});
}

[[nodiscard]] inline term saturated(builder c, term x, dtype to) {
  const int bits = info(to).bits;
  const bool is_signed = !is_unsigned(to) && to != dtype::uint2;
  const double count = std::ldexp(1.0, bits);
  return cast(c,
              emit<ClipByValue>(
                  c, {x, number(c, is_signed ? -count / 2 : 0, x), number(c, (is_signed ? count / 2 : count) - 1, x)}),
              to);
}
}  // namespace ge

template <> struct lowering<onnx::Max, ge::target> : ge::chain_of<ge::Maximum> {};
template <> struct lowering<onnx::Min, ge::target> : ge::chain_of<ge::Minimum> {};
template <> struct lowering<onnx::Sum, ge::target> : ge::chain_of<ge::Add> {};

template <> struct lowering<onnx::Mean, ge::target> {
  static void apply(lowering_context<onnx::Mean> c) {
    const term total = emit<ge::AccumulateNV2>(c, c.all_inputs(), {{"N", to_signed(c.input_count())}});
    c.result(ge::divide(c, total, ge::number(c, static_cast<double>(c.input_count()), total)));
  }
};

template <> struct lowering<onnx::Div, ge::target> {
  static void apply(lowering_context<onnx::Div> c) {
    if (c.type(0) == dtype::undefined) c.unsupported({"its element type is not known"});
    c.result(ge::divide(c, c.in(0), c.in(1)));
  }
};

template <> struct lowering<onnx::Xor, ge::target> {
  static void apply(lowering_context<onnx::Xor> c) {
    const term bits = emit<ge::BitwiseXor>(c, {ge::cast(c, c.in(0), dtype::int32), ge::cast(c, c.in(1), dtype::int32)});
    c.result(ge::cast(c, bits, dtype::boolean));
  }
};

template <> struct lowering<onnx::Mod, ge::target> {
  static void apply(lowering_context<onnx::Mod> c) {
    c.results(c.add(c.flag("fmod") ? ge::Mod::decl : ge::FloorMod::decl, c.all_inputs(), {}));
  }
};

template <> struct lowering<onnx::BitShift, ge::target> {
  static void apply(lowering_context<onnx::BitShift> c) {
    c.results(c.add(c.text("direction") == "LEFT" ? ge::LeftShift::decl : ge::RightShift::decl, c.all_inputs(), {}));
  }
};

template <> struct lowering<onnx::Pow, ge::target> {
  static void apply(lowering_context<onnx::Pow> c) {
    // GE wants one type. An integer base with a real exponent is raised as a real.
    const dtype common = is_integer(c.type(0)) && !is_integer(c.type(1)) ? c.type(1) : c.type(0);
    c.result(ge::cast(c, emit<ge::Pow>(c, {ge::cast(c, c.in(0), common), ge::cast(c, c.in(1), common)}), c.type(0)));
  }
};

template <> struct lowering<onnx::IsInf, ge::target> {
  static void apply(lowering_context<onnx::IsInf> c) {
    term out = emit<ge::IsInf>(c, {c.in(0)});
    if (!c.flag("detect_negative"))
      out = emit<ge::LogicalAnd>(c, {out, emit<ge::Greater>(c, {c.in(0), ge::number(c, 0, c.in(0))})});
    if (!c.flag("detect_positive"))
      out = emit<ge::LogicalAnd>(c, {out, emit<ge::Less>(c, {c.in(0), ge::number(c, 0, c.in(0))})});
    c.result(out);
  }
};

template <> struct lowering<onnx::Clip, ge::target> {
  static void apply(lowering_context<onnx::Clip> c) {
    // A float bound that is left out is the type's largest number, which still clips infinity.
    const auto bound = [&](std::size_t port, double sign) {
      const double largest = largest_finite(c.type(0));
      return c.has(port) || largest == 0 ? c.in(port) : ge::number(c, sign * largest, c.in(0));
    };
    const term least =
        c.given("min") ? ge::number(c, static_cast<double>(c.attr<float>("min")), c.in(0)) : bound(1, -1);
    const term most = c.given("max") ? ge::number(c, static_cast<double>(c.attr<float>("max")), c.in(0)) : bound(2, 1);
    if (least != term::none && most != term::none) return c.result(emit<ge::ClipByValue>(c, {c.in(0), least, most}));
    c.result(least != term::none  ? emit<ge::Maximum>(c, {c.in(0), least})
             : most != term::none ? emit<ge::Minimum>(c, {c.in(0), most})
                                  : c.in(0));
  }
};

template <> struct lowering<onnx::Celu, ge::target> {
  static void apply(lowering_context<onnx::Celu> c) {
    c.result(emit<ge::Celu>(c, {c.in(0)},
                            {{"alpha1", c.attr<float>("alpha")}, {"alpha2", c.attr<float>("alpha")}, {"alpha3", 1.0}}));
  }
};
template <> struct lowering<onnx::LeakyRelu, ge::target> {
  static void apply(lowering_context<onnx::LeakyRelu> c) {
    c.result(emit<ge::LeakyRelu>(c, {c.in(0)}, {{"negative_slope", c.attr<float>("alpha")}}));
  }
};
template <> struct lowering<onnx::Swish, ge::target> {
  static void apply(lowering_context<onnx::Swish> c) {
    c.result(emit<ge::Swish>(c, {c.in(0)}, {{"scale", c.attr<float>("alpha")}}));
  }
};

template <> struct lowering<onnx::PRelu, ge::target> {
  static void apply(lowering_context<onnx::PRelu> c) {
    // GE's notes put a list of weights along the channels, and its shape function along the last dim. With the input's
    // rank there is no doubt. ONNX means the channels before opset 7, and the last dim since.
    integer_list missing = c.rank(1) == 1 && c.rank(0) > 2 ? math::count_up(0, c.rank(0)) : integer_list();
    if (!missing.empty()) missing.erase(c.opset() < 7 ? 1 : missing.size() - 1);
    c.result(emit<ge::PRelu>(c, {c.in(0), ge::unsqueeze(c, c.in(1), missing)}));
  }
};

template <> struct lowering<onnx::Selu, ge::target> {
  static void apply(lowering_context<onnx::Selu> c) {
    if (!c.given("alpha") && !c.given("gamma")) return c.become(ge::Selu::decl);
    c.result(ge::scaled(c, emit<ge::Elu>(c, {c.in(0)}, {{"alpha", c.attr<float>("alpha")}}),
                        static_cast<double>(c.attr<float>("gamma"))));
  }
};

template <> struct lowering<onnx::ThresholdedRelu, ge::target> {
  static void apply(lowering_context<onnx::ThresholdedRelu> c) {
    const term passes =
        emit<ge::Greater>(c, {c.in(0), ge::number(c, static_cast<double>(c.attr<float>("alpha")), c.in(0))});
    c.result(emit<ge::SelectV2>(c, {passes, c.in(0), ge::number(c, 0, c.in(0))}));
  }
};

template <> struct lowering<onnx::Softmax, ge::target> {
  static void apply(lowering_context<onnx::Softmax> c) {
    ge::softmax_as<ge::SoftmaxV2>::lower(c, onnx::softmax_axes(c));
  }
};
template <> struct lowering<onnx::LogSoftmax, ge::target> {
  static void apply(lowering_context<onnx::LogSoftmax> c) {
    ge::softmax_as<ge::LogSoftmaxV2>::lower(c, onnx::softmax_axes(c));
  }
};
template <> struct lowering<onnx::Hardmax, ge::target> {
  static void apply(lowering_context<onnx::Hardmax> c) { ge::softmax_as<ge::HardMax>::lower(c, onnx::softmax_axes(c)); }
};

template <> struct lowering<onnx::Cast, ge::target> {
  static void apply(lowering_context<onnx::Cast> c) {
    ge::expect_saturation(c);
    if (c.output(0).type == dtype::float8e8m0 && c.text("round_mode") != "up")
      c.unsupported({"GE's Cast has no choice of rounding"});
    c.result(emit<ge::Cast>(c, {c.in(0)}, {{"dst_type", info(onnx::type_or(c.integer("to"))).ge_number}}));
  }
};
template <> struct lowering<onnx::CastLike, ge::target> {
  static void apply(lowering_context<onnx::CastLike> c) {
    ge::expect_saturation(c);
    c.result(ge::cast_like(c, c.in(0), c.in(1)));
  }
};

template <> struct lowering<onnx::QuantizeLinear, ge::target> {
  static void apply(lowering_context<onnx::QuantizeLinear> c) {
    const dtype to = c.output(0).type, real = is_integer(c.type(0)) ? dtype::float32 : c.type(0);
    const bool whole = is_integer(to) || to == dtype::int4 || to == dtype::int2 || to == dtype::uint2;
    if (!whole) c.unsupported({"it quantizes to ", to});
    if (onnx::type_or(c.integer("precision"), real) != real)
      c.unsupported({"it divides in another type than its input's"});
    term out = emit<ge::Round>(
        c, {ge::divide(c, ge::cast(c, c.in(0), real),
                       ge::quantization_parameter(c, 1, c.integer("axis"), c.integer("block_size"), real))});
    out = ge::cast(c, out, dtype::float32);
    if (c.has(2))
      out =
          ge::add(c, out, ge::quantization_parameter(c, 2, c.integer("axis"), c.integer("block_size"), dtype::float32));
    c.result(ge::saturated(c, out, to));
  }
};

template <> struct lowering<onnx::DequantizeLinear, ge::target> {
  static void apply(lowering_context<onnx::DequantizeLinear> c) {
    term out = ge::cast(c, c.in(0), dtype::float32);
    if (c.has(2))
      out = ge::subtract(c, out,
                         ge::quantization_parameter(c, 2, c.integer("axis"), c.integer("block_size"), dtype::float32));
    c.result(ge::cast(
        c,
        ge::multiply(c, out,
                     ge::quantization_parameter(c, 1, c.integer("axis"), c.integer("block_size"), dtype::float32)),
        c.output(0).type));
  }
};

template <> struct lowering<onnx::DynamicQuantizeLinear, ge::target> {
  static void apply(lowering_context<onnx::DynamicQuantizeLinear> c) {
    const term x = c.in(0), zero = ge::number(c, 0, x);
    const integer_list all = math::count_up(0, c.rank(0));
    const term least = emit<ge::Minimum>(c, {ge::reduce<ge::ReduceMin>(c, x, all, false), zero}),
               most = emit<ge::Maximum>(c, {ge::reduce<ge::ReduceMax>(c, x, all, false), zero});
    const term step = ge::divide(c, ge::subtract(c, most, least), ge::number(c, 255, x));
    const term scale = emit<ge::SelectV2>(c, {emit<ge::Equal>(c, {step, zero}), ge::number(c, 1, x), step});
    const term origin = emit<ge::Round>(c, {ge::divide(c, ge::subtract(c, zero, least), scale)});
    c.results({ge::saturated(c, ge::add(c, emit<ge::Round>(c, {ge::divide(c, x, scale)}), origin), dtype::uint8), scale,
               ge::saturated(c, origin, dtype::uint8)});
  }
};

template <> struct lowering<onnx::ReduceLogSumExp, ge::target> {
  static void apply(lowering_context<onnx::ReduceLogSumExp> c) {
    c.result(ge::reduced<ge::ReduceLogSumExp>(c, c.in(0)));
  }
};
template <> struct lowering<onnx::ReduceMax, ge::target> {
  static void apply(lowering_context<onnx::ReduceMax> c) { c.result(ge::reduced<ge::ReduceMax>(c, c.in(0))); }
};
template <> struct lowering<onnx::ReduceMean, ge::target> {
  static void apply(lowering_context<onnx::ReduceMean> c) { c.result(ge::reduced<ge::ReduceMean>(c, c.in(0))); }
};
template <> struct lowering<onnx::ReduceMin, ge::target> {
  static void apply(lowering_context<onnx::ReduceMin> c) { c.result(ge::reduced<ge::ReduceMin>(c, c.in(0))); }
};
template <> struct lowering<onnx::ReduceProd, ge::target> {
  static void apply(lowering_context<onnx::ReduceProd> c) { c.result(ge::reduced<ge::ReduceProd>(c, c.in(0))); }
};
template <> struct lowering<onnx::ReduceSum, ge::target> {
  static void apply(lowering_context<onnx::ReduceSum> c) { c.result(ge::reduced<ge::ReduceSum>(c, c.in(0))); }
};
template <> struct lowering<onnx::ReduceL1, ge::target> {
  static void apply(lowering_context<onnx::ReduceL1> c) {
    c.result(ge::reduced<ge::ReduceSum>(c, emit<ge::Abs>(c, {c.in(0)})));
  }
};
template <> struct lowering<onnx::ReduceL2, ge::target> {
  static void apply(lowering_context<onnx::ReduceL2> c) {
    c.result(ge::in_reals<ge::Sqrt>(c, ge::reduced<ge::ReduceSum>(c, ge::multiply(c, c.in(0), c.in(0)))));
  }
};
template <> struct lowering<onnx::ReduceLogSum, ge::target> {
  static void apply(lowering_context<onnx::ReduceLogSum> c) {
    c.result(ge::in_reals<ge::Log>(c, ge::reduced<ge::ReduceSum>(c, c.in(0))));
  }
};
template <> struct lowering<onnx::ReduceSumSquare, ge::target> {
  static void apply(lowering_context<onnx::ReduceSumSquare> c) {
    c.result(ge::reduced<ge::ReduceSum>(c, ge::multiply(c, c.in(0), c.in(0))));
  }
};
template <> struct lowering<onnx::ArgMax, ge::target> {
  static void apply(lowering_context<onnx::ArgMax> c) { ge::find_index<ge::ArgMaxV2>(c); }
};
template <> struct lowering<onnx::ArgMin, ge::target> {
  static void apply(lowering_context<onnx::ArgMin> c) { ge::find_index<ge::ArgMin>(c); }
};

}  // namespace graft
