// Normalizations and losses.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct loss_function {};

inline constexpr attribute_specs layer_attributes{{"axis", -1}, {"epsilon", 1e-5}, {"stash_type", 1}};
inline constexpr attribute_specs loss_attributes{{"ignore_index", attribute_kind::integer}, {"reduction", "mean"}};

struct BatchNormalization {
  static constexpr schema decl =
      standard("BatchNormalization", {1}, {"X", "scale", "B", "input_mean", "input_var"},
               {"Y", {"running_mean?", like{3}}, {"running_var?", like{4}}, "saved_mean?", "saved_var?"},
               {{"epsilon", 1e-5}, {"is_test", 0}, {"momentum", 0.9}, {"spatial", 1}, {"training_mode", 0}});
};
struct GroupNormalization : category::same_shape {
  static constexpr schema decl =
      standard("GroupNormalization", {18}, {"X", "scale", "bias"}, {"Y"},
               {{"epsilon", 1e-5}, required("num_groups", attribute_kind::integer), {"stash_type", 1}});
};
struct InstanceNormalization {
  static constexpr schema decl =
      standard("InstanceNormalization", {1}, {"input", "scale", "B"}, {"output"}, {{"epsilon", 1e-5}});
};
struct LRN : category::same_shape, category::piecewise {
  static constexpr schema decl =
      unary("LRN", 1, {{"alpha", 1e-4}, {"beta", 0.75}, {"bias", 1.0}, required("size", attribute_kind::integer)});
};
/// onnxruntime has had it since before the standard did, at opset 17.
struct LayerNormalization {
  static constexpr schema decl =
      standard("LayerNormalization", {1}, {"X", "Scale", "B?"}, {"Y", "Mean?", "InvStdDev?"}, layer_attributes);
};
struct LpNormalization : category::same_shape {
  static constexpr schema decl = unary("LpNormalization", 1, {{"axis", -1}, {"p", 2}});
};
struct MeanVarianceNormalization : category::same_shape {
  static constexpr schema decl =
      unary("MeanVarianceNormalization", 9, {{"axes", attribute_kind::integers}, {"epsilon", 1e-9}});
};
struct NegativeLogLikelihoodLoss : loss_function {
  static constexpr schema decl =
      standard("NegativeLogLikelihoodLoss", {12}, {"input", "target", "weight?"}, {"loss"}, loss_attributes);
};
struct RMSNormalization {
  static constexpr schema decl = standard("RMSNormalization", {23}, {"X", "scale"}, {{"Y", like{1}}}, layer_attributes);
};
struct SoftmaxCrossEntropyLoss : loss_function {
  static constexpr schema decl = standard("SoftmaxCrossEntropyLoss", {12}, {"scores", "labels", "weights?"},
                                          {"output", "log_prob?"}, loss_attributes);
};

[[nodiscard]] integer_list layer_axes(any_context auto c) {
  return math::count_up(c.axis(c.integer("axis"), c.rank(0)), c.rank(0));
}

/// Outputs after the first are statistics, of `statistics_type`, with 1 for each normalized dim.
inline void layer_shape(node_context c, const integer_list& axes, dtype statistics_type) {
  shape dims = c.dims(0);
  c.set(0, dims);
  for (const std::int64_t axis : axes) dims[to_index(axis)] = 1;
  for (std::size_t port = 1; port < c.output_count(); ++port) {
    c.set_type(port, statistics_type);
    c.set(port, dims);
  }
}

[[nodiscard]] integer_list variance_axes(any_context auto c) {
  return c.axes(c.given("axes") ? c.list("axes") : integer_list{0, 2, 3}, c.rank(0));
}

/// Input 0 less its mean, over its deviation. Unlike in the other normalizations, `epsilon` is added after the root.
[[nodiscard]] inline scalar over_deviation(defining_context c, const integer_list& axes, double epsilon) {
  c.doubt({"runtimes differ on where epsilon is added"});
  const math::moments of = math::moments_of(c, axes, c.index());
  return (c.load(0) - of.mean) / (sqrt(of.variance) + epsilon);
}

[[nodiscard]] std::optional<std::int64_t> ignored_label(any_context auto c) {
  return c.given("ignore_index") ? std::optional(c.integer("ignore_index")) : std::nullopt;
}
}  // namespace onnx

template <> struct contract<onnx::NegativeLogLikelihoodLoss> : clauses {
  static constexpr auto all =
      std::array{takes("input weight loss", reals), takes("input weight loss", bfloat16).since(22),
                 takes("target", indices), one_of("reduction", "none sum mean").advised()};
  static void apply(contract_context<onnx::NegativeLogLikelihoodLoss> c) { math::expect_dims(c, 2, {c.dims(0, 2)[1]}); }
};
template <> struct contract<onnx::SoftmaxCrossEntropyLoss> : clauses {
  static constexpr auto all = std::array{adopts("scores weights output log_prob", reals | bfloat16),
                                         takes("labels", indices), one_of("reduction", "none sum mean").advised()};
};

template <> struct contract<onnx::BatchNormalization> : clauses {
  static constexpr auto all = std::array{
      takes("X scale B input_mean input_var Y running_mean running_var saved_mean saved_var", reals).until(13),
      takes("X scale B Y", reals | bfloat16).since(14).until(14),
      takes("input_mean input_var running_mean running_var", reals | bfloat16).since(14),
      takes("X Y", reals | bfloat16).since(15),
      takes("scale B", reals | bfloat16).since(15),
      has_output("saved_mean saved_var").until(13),
      has_attribute("consumed_inputs", attribute_kind::integers).needed().until(5),
      has_attribute("is_test").until(6),
      has_attribute("spatial").until(8),
      has_attribute("training_mode").since(14)};
  static void apply(contract_context<onnx::BatchNormalization> c) {
    if (c.opset() < 14) return;
    const std::size_t wanted = c.flag("training_mode") ? 3 : 1;
    c.check(c.output_count() == wanted, {"expected ", wanted, " outputs in this mode, found ", c.output_count()});
  }
};
template <> struct shape_rule<onnx::BatchNormalization> {
  static void apply(context<onnx::BatchNormalization> c) {
    const shape x = c.dims(0, 1);
    for (std::size_t port = 1; port <= 4 && x.size() > 1 && c.flag("spatial"); ++port)
      math::expect_dims(c, port, {x[1]});
    c.set(0, x);
    for (std::size_t port = 1; port < c.output_count(); ++port) c.set(port, c.dims(3));
  }
};
template <> struct definition<onnx::BatchNormalization> {
  static scalar apply(definition_context<onnx::BatchNormalization> c) {
    const shape at = c.index();
    const shape own = c.port() != 0    ? at
                      : c.rank(0) == 1 ? shape{0}
                                       : math::part_of(at, 1, c.flag("spatial") ? 2 : at.size());
    math::moments of{c.load("input_mean", own), c.load("input_var", own)};
    if (c.flag("training_mode") || c.output_count() > 1 || onnx::trains_by_default(c)) {
      if (!c.flag("spatial") || c.port() > 2 || c.rank(0) < 2) c.unsupported({"runtimes differ on these statistics"});
      c.doubt({"runtimes differ on whether it trains"});
      integer_list axes = math::count_up(0, c.rank(0));
      axes.erase(1);
      const math::moments running =
          std::exchange(of, math::moments_of(c, axes, math::with(shape::filled(c.rank(0), 0), 1, own[0])));
      for (std::size_t port = 1; port <= 4; ++port)
        if (c.port() == 0 ? port > 2 : port != c.port() + 2) c.ignore(port);
      const auto blended = [&](const scalar& old, const scalar& now) {
        return old * c.real("momentum") + now * (1 - c.real("momentum"));
      };
      if (c.port() != 0) return c.port() == 1 ? blended(running.mean, of.mean) : blended(running.variance, of.variance);
    }
    return math::standardized(c, of, c.real("epsilon")) * c.load("scale", own) + c.load("B", own);
  }
};

template <> struct contract<onnx::InstanceNormalization> : clauses {
  static constexpr auto all = std::array{takes("input scale B output", reals),
                                         takes("input scale B output", bfloat16).since(22), onnx::consumes_inputs};
};
template <> struct shape_rule<onnx::InstanceNormalization> {
  static void apply(context<onnx::InstanceNormalization> c) {
    for (const std::size_t port : {1U, 2U}) math::expect_dims(c, port, {c.dims(0, 2)[1]});
    c.set(0, c.dims(0));
  }
};
template <> struct definition<onnx::InstanceNormalization> {
  static scalar apply(definition_context<onnx::InstanceNormalization> c) {
    const shape at = c.index();
    const math::moments of = math::moments_of(c, math::count_up(2, c.rank(0)), at);
    return math::standardized(c, of, c.real("epsilon")) * c.load("scale", {at[1]}) + c.load("B", {at[1]});
  }
};

template <> struct contract<onnx::GroupNormalization> : clauses {
  static constexpr auto all =
      std::array{takes("X scale bias Y", reals | bfloat16), has_attribute("stash_type").since(21)};
  static void apply(contract_context<onnx::GroupNormalization> c) {
    c.check(c.opset() >= 21, {"it is deprecated at opset ", c.opset()});
    const expr channels = c.dims(0, 2)[1], groups = c.integer("num_groups");
    c.require(groups >= 1 && equal(floor_mod(channels, groups), 0),
              {"expected a multiple of ", groups, " channels, found ", channels});
    for (const std::size_t port : {1U, 2U}) math::expect_dims(c, port, {channels});
  }
};
template <> struct definition<onnx::GroupNormalization> {
  static scalar apply(definition_context<onnx::GroupNormalization> c) {
    const shape at = c.index(), dims = c.dims(0, 2);
    const expr width = floor_div(dims[1], c.integer("num_groups")), group = floor_div(at[1], width);
    const auto place = [&](const shape& k) { return math::joined({at[0], group * width + k[0]}, math::part_of(k, 1)); };
    const math::moments of = math::moments_of(c, math::joined({width}, math::part_of(dims, 2)), place);
    const expr own = c.opset() >= 21 ? at[1] : group;
    return math::standardized(c, of, c.real("epsilon")) * c.load("scale", {own}) + c.load("bias", {own});
  }
};

template <> struct contract<onnx::LRN> : clauses {
  static constexpr auto all = std::array{adopts("X Y", reals | bfloat16)};
  static void apply(contract_context<onnx::LRN> c) {
    c.check(c.integer("size") >= 1, {"expected a positive size, found ", c.integer("size")});
  }
};
template <> struct slice_inferer<onnx::LRN> {
  static void apply(slice_context<onnx::LRN> c) {
    math::slice_mixing(c, {1});
    // Runtimes keep a running sum over the channels, through which rounding and NaN reach on from all earlier ones.
    c.need(0, 1, {0, c.wanted()[1].end + floor_div(c.integer("size"), 2)});
  }
};
template <> struct definition<onnx::LRN> {
  static scalar apply(definition_context<onnx::LRN> c) {
    const std::int64_t size = c.integer("size");
    const scalar squares = c.sum(size, [&](expr k) {
      const expr channel = c.index()[1] + k - (size - 1) / 2;
      const scalar x = c.load(0, math::with(c.index(), 1, channel));
      return reduced_term(x * x, channel >= 0 && channel < c.dims(0, 2)[1]);
    });
    return c.load(0) / pow(c.real("bias") + squares * c.real("alpha") / size, c.real("beta"));
  }
};

template <> struct contract<onnx::LayerNormalization> : clauses {
  static constexpr auto all =
      std::array{takes("X", reals | bfloat16).until(16), takes("Scale B Y", reals | bfloat16).until(16),
                 takes("X Scale B Y", reals | bfloat16).since(17), takes("Mean InvStdDev", bfloat16 | float32),
                 has_any_attribute()};
  static void apply(contract_context<onnx::LayerNormalization> c) {
    for (const std::size_t port : {1U, 2U}) math::stretch(c, port, c.dims(0));
  }
};
template <> struct shape_rule<onnx::LayerNormalization> {
  static void apply(context<onnx::LayerNormalization> c) {
    // Before opset 17 this is onnxruntime's own operator, whose result has the type of the scale.
    if (c.opset() < 17) c.set_type(0, c.type(1));
    onnx::layer_shape(c, onnx::layer_axes(c), onnx::type_or(c.integer("stash_type")));
  }
};
template <> struct definition<onnx::LayerNormalization> {
  static scalar apply(definition_context<onnx::LayerNormalization> c) {
    return math::layer_normalized(c, onnx::layer_axes(c), c.real("epsilon"), true);
  }
};

template <> struct contract<onnx::RMSNormalization> : clauses {
  static constexpr auto all = std::array{takes("X", reals | bfloat16), takes("scale Y", reals | bfloat16)};
  static void apply(contract_context<onnx::RMSNormalization> c) { math::stretch(c, 1, c.dims(0)); }
};
template <> struct shape_rule<onnx::RMSNormalization> {
  static void apply(context<onnx::RMSNormalization> c) { onnx::layer_shape(c, onnx::layer_axes(c), dtype::undefined); }
};
template <> struct definition<onnx::RMSNormalization> {
  static scalar apply(definition_context<onnx::RMSNormalization> c) {
    return math::layer_normalized(c, onnx::layer_axes(c), c.real("epsilon"), false);
  }
};

template <> struct contract<onnx::LpNormalization> : clauses {
  static constexpr auto all = std::array{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
  static void apply(contract_context<onnx::LpNormalization> c) {
    c.check(c.integer("p") == 1 || c.integer("p") == 2, {"expected 1 or 2 as p, found ", c.integer("p")});
    (void)c.axis(c.integer("axis"), c.rank(0));
  }
};
template <> struct definition<onnx::LpNormalization> {
  static scalar apply(definition_context<onnx::LpNormalization> c) {
    const bool squares = c.integer("p") == 2;
    const scalar sum =
        math::along_axes(c, reducer::sum, c.axes({c.integer("axis")}, c.rank(0)), c.index(), [&](const shape& at) {
          const scalar x = c.load(0, at);
          return squares ? x * x : abs(x);
        });
    return where(sum == 0, 0, c.load(0) / (squares ? sqrt(sum) : sum));
  }
};

template <> struct contract<onnx::MeanVarianceNormalization> : clauses {
  static constexpr auto all = std::array{adopts("X Y", reals | bfloat16), has_attribute("epsilon").since(29)};
  static void apply(contract_context<onnx::MeanVarianceNormalization> c) {
    if (c.given("axes")) (void)onnx::variance_axes(c);
  }
};
template <> struct definition<onnx::MeanVarianceNormalization> {
  static scalar apply(definition_context<onnx::MeanVarianceNormalization> c) {
    return onnx::over_deviation(c, onnx::variance_axes(c), c.real("epsilon"));
  }
};

template <std::derived_from<onnx::loss_function> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::loss_shape(c, c.text("reduction")); }
};
template <> struct definition<onnx::NegativeLogLikelihoodLoss> {
  static scalar apply(definition_context<onnx::NegativeLogLikelihoodLoss> c) {
    return math::loss(c, c.text("reduction"), onnx::ignored_label(c), [&](const shape& at) { return c.load(0, at); });
  }
};

template <> struct definition<onnx::SoftmaxCrossEntropyLoss> {
  static scalar apply(definition_context<onnx::SoftmaxCrossEntropyLoss> c) {
    const auto score = [&](const shape& at) {
      const math::softmax_parts parts = math::softmax_of(c, {1}, at);
      return parts.shifted - log(parts.total);
    };
    if (c.port() == 0) return math::loss(c, c.text("reduction"), onnx::ignored_label(c), score);
    c.ignore("labels");
    c.ignore("weights");
    return score(c.index());
  }
};

namespace onnx {
struct normalization_family
    : family<BatchNormalization, GroupNormalization, InstanceNormalization, LRN, LayerNormalization, LpNormalization,
             MeanVarianceNormalization, NegativeLogLikelihoodLoss, RMSNormalization, SoftmaxCrossEntropyLoss> {};
}  // namespace onnx

}  // namespace graft
