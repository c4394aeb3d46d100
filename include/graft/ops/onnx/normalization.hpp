// Normalizations and losses.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct loss_function {};

inline constexpr attribute_specs layer_attributes{{"axis", -1}, {"epsilon", 1e-5}, {"stash_type", 1}};
inline constexpr attribute_specs loss_attributes{{"ignore_index", attribute_kind::integer}, {"reduction", "mean"}};

struct BatchNormalization : category::piecewise {
  static constexpr schema decl =
      standard("BatchNormalization", {1}, {"X", "scale", "B", "input_mean", "input_var"},
               {"Y", {"running_mean?", like{3}}, {"running_var?", like{4}}, "saved_mean?", "saved_var?"},
               {{"epsilon", 1e-5}, {"is_test", 0}, {"momentum", 0.9}, {"spatial", 1}, {"training_mode", 0}});
};
struct GroupNormalization : category::same_shape, category::piecewise {
  static constexpr schema decl =
      standard("GroupNormalization", {18}, {"X", "scale", "bias"}, {"Y"},
               {{"epsilon", 1e-5}, required("num_groups", attribute_kind::integer), {"stash_type", 1}});
};
struct InstanceNormalization : category::piecewise {
  static constexpr schema decl =
      standard("InstanceNormalization", {1}, {"input", "scale", "B"}, {"output"}, {{"epsilon", 1e-5}});
};
struct LRN : category::same_shape, category::piecewise {
  static constexpr schema decl =
      unary("LRN", 1, {{"alpha", 1e-4}, {"beta", 0.75}, {"bias", 1.0}, required("size", attribute_kind::integer)});
};
/// onnxruntime has had it since before the standard did, at opset 17.
struct LayerNormalization : category::piecewise {
  static constexpr schema decl =
      standard("LayerNormalization", {1}, {"X", "Scale", "B?"}, {"Y", "Mean?", "InvStdDev?"}, layer_attributes);
};
struct LpNormalization : category::same_shape, category::piecewise {
  static constexpr schema decl = unary("LpNormalization", 1, {{"axis", -1}, {"p", 2}});
};
struct MeanVarianceNormalization : category::same_shape, category::piecewise {
  static constexpr schema decl =
      unary("MeanVarianceNormalization", 9, {{"axes", attribute_kind::integers}, {"epsilon", 1e-9}});
};
struct NegativeLogLikelihoodLoss : loss_function {
  static constexpr schema decl =
      standard("NegativeLogLikelihoodLoss", {12}, {"input", "target", "weight?"}, {"loss"}, loss_attributes);
};
struct RMSNormalization : category::piecewise {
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

inline void slice_layer(region_context c, const integer_list& axes) {
  if (c.port() == 0) return math::slice_mixing(c, axes, {1, 2});
  math::slice_mixing(c, axes);
  c.skip(1);
  c.skip(2);
}

[[nodiscard]] integer_list variance_axes(any_context auto c) {
  return c.axes(c.given("axes") ? c.list("axes") : integer_list{0, 2, 3}, c.rank(0));
}
}  // namespace onnx

template <> struct contract<onnx::NegativeLogLikelihoodLoss> : clauses {
  static constexpr std::array all{takes("input weight loss", reals), takes("input weight loss", bfloat16).since(22),
                                  takes("target", indices), one_of("reduction", "none sum mean").advised()};
  static void apply(contract_context<onnx::NegativeLogLikelihoodLoss> c) { math::expect_dims(c, 2, {c.dims(0, 2)[1]}); }
};
template <> struct contract<onnx::SoftmaxCrossEntropyLoss> : clauses {
  static constexpr std::array all{adopts("scores weights output log_prob", reals | bfloat16), takes("labels", indices),
                                  one_of("reduction", "none sum mean").advised()};
};

template <> struct contract<onnx::BatchNormalization> : clauses {
  static constexpr std::array all{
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
template <> struct slice_inferer<onnx::BatchNormalization> {
  static void apply(slice_context<onnx::BatchNormalization> c) {
    if (!c.flag("spatial") || onnx::trains_by_default(c)) return;
    if (!c.flag("training_mode") && c.output_count() == 1) return math::slice_per_channel(c, {}, 1, 1, 4);
    for (std::size_t port = 0; port <= 4; ++port) {
      c.need(port, port == 0 ? 1 : 0, c.wanted()[c.port() == 0 ? 1 : 0]);
      if (port > 0 && (c.port() == 0 ? port > 2 : port != c.port() + 2)) c.skip(port);
    }
  }
};

template <> struct contract<onnx::InstanceNormalization> : clauses {
  static constexpr std::array all{takes("input scale B output", reals),
                                  takes("input scale B output", bfloat16).since(22), onnx::consumes_inputs};
};
template <> struct shape_rule<onnx::InstanceNormalization> {
  static void apply(context<onnx::InstanceNormalization> c) {
    for (const std::size_t port : {1U, 2U}) math::expect_dims(c, port, {c.dims(0, 2)[1]});
    c.set(0, c.dims(0));
  }
};
template <> struct slice_inferer<onnx::InstanceNormalization> {
  static void apply(slice_context<onnx::InstanceNormalization> c) {
    math::slice_per_channel(c, math::count_up(2, c.rank(0)), 1, 1, 2);
  }
};

template <> struct contract<onnx::GroupNormalization> : clauses {
  static constexpr std::array all{takes("X scale bias Y", reals | bfloat16), has_attribute("stash_type").since(21)};
  static void apply(contract_context<onnx::GroupNormalization> c) {
    c.check(c.opset() >= 21, {"it is deprecated at opset ", c.opset()});
    const expr channels = c.dims(0, 2)[1], groups = c.integer("num_groups");
    c.require(groups >= 1 && equal(floor_mod(channels, groups), 0),
              {"expected a multiple of ", groups, " channels, found ", channels});
    for (const std::size_t port : {1U, 2U}) math::expect_dims(c, port, {channels});
  }
};
template <> struct slice_inferer<onnx::GroupNormalization> {
  static void apply(slice_context<onnx::GroupNormalization> c) {
    const expr width = floor_div(c.dims(0, 2)[1], c.integer("num_groups"));
    const range groups{floor_div(c.wanted()[1].begin, width), ceil_div(c.wanted()[1].end, width)};
    c.pass(0, 0, 0);
    c.need(0, 1, {groups.begin * width, groups.end * width});
    for (const std::size_t port : {1U, 2U}) c.need(port, 0, c.opset() >= 21 ? c.wanted()[1] : groups);
  }
};

template <> struct contract<onnx::LRN> : clauses {
  static constexpr std::array all{adopts("X Y", reals | bfloat16)};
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

template <> struct contract<onnx::LayerNormalization> : clauses {
  static constexpr std::array all{takes("X", reals | bfloat16).until(16),
                                  takes("Scale B Y", reals | bfloat16).until(16),
                                  takes("X Scale B Y", reals | bfloat16).since(17),
                                  takes("Mean InvStdDev", bfloat16 | float32), has_any_attribute()};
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
template <> struct slice_inferer<onnx::LayerNormalization> {
  static void apply(slice_context<onnx::LayerNormalization> c) { onnx::slice_layer(c, onnx::layer_axes(c)); }
};

template <> struct contract<onnx::RMSNormalization> : clauses {
  static constexpr std::array all{takes("X", reals | bfloat16), takes("scale Y", reals | bfloat16)};
  static void apply(contract_context<onnx::RMSNormalization> c) { math::stretch(c, 1, c.dims(0)); }
};
template <> struct shape_rule<onnx::RMSNormalization> {
  static void apply(context<onnx::RMSNormalization> c) { onnx::layer_shape(c, onnx::layer_axes(c), dtype::undefined); }
};
template <> struct slice_inferer<onnx::RMSNormalization> {
  static void apply(slice_context<onnx::RMSNormalization> c) { onnx::slice_layer(c, onnx::layer_axes(c)); }
};

template <> struct contract<onnx::LpNormalization> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
  static void apply(contract_context<onnx::LpNormalization> c) {
    c.check(c.integer("p") == 1 || c.integer("p") == 2, {"expected 1 or 2 as p, found ", c.integer("p")});
    (void)c.axis(c.integer("axis"), c.rank(0));
  }
};
template <> struct slice_inferer<onnx::LpNormalization> {
  static void apply(slice_context<onnx::LpNormalization> c) {
    math::slice_mixing(c, c.axes({c.integer("axis")}, c.rank(0)));
  }
};

template <> struct contract<onnx::MeanVarianceNormalization> : clauses {
  static constexpr std::array all{adopts("X Y", reals | bfloat16), has_attribute("epsilon").since(29)};
  static void apply(contract_context<onnx::MeanVarianceNormalization> c) {
    if (c.given("axes")) (void)onnx::variance_axes(c);
  }
};
template <> struct slice_inferer<onnx::MeanVarianceNormalization> {
  static void apply(slice_context<onnx::MeanVarianceNormalization> c) { math::slice_mixing(c, onnx::variance_axes(c)); }
};

template <std::derived_from<onnx::loss_function> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::loss_shape(c, c.text("reduction")); }
};
template <std::derived_from<onnx::loss_function> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) {
    if (c.port() == 1) {
      math::slice_mixing(c, {1});
      c.skip(1);
      return c.skip(2);
    }
    for (std::size_t dim = 0; dim < c.wanted().size(); ++dim)
      c.template along<axis::elementwise>({{0, dim == 0 ? 0 : dim + 1}, {1, dim}}, dim);
  }
};

namespace onnx {
struct normalization_family
    : family<BatchNormalization, GroupNormalization, InstanceNormalization, LRN, LayerNormalization, LpNormalization,
             MeanVarianceNormalization, NegativeLogLikelihoodLoss, RMSNormalization, SoftmaxCrossEntropyLoss> {};
}  // namespace onnx

}  // namespace graft
