// Rewrites that fold padding, normalizations and constant scales into the layer beside them.
#pragma once

#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/windows.hpp>
#include <graft/rewrite/patterns/common.hpp>

namespace graft::rewrites {

namespace detail {
/// A layer whose input 1 has a part for each channel of its output, and whose input 2 is added to each channel.
inline constexpr auto weighted_layer = one_of(
    op<onnx::Conv>(), op<onnx::ConvTranspose>(), op<onnx::Gemm>(), op<onnx::MatMul>(), op<onnx::BatchNormalization>(),
    op<onnx::InstanceNormalization>(), op<onnx::LayerNormalization>(), op<onnx::RMSNormalization>());

/// Such a layer with constant float32 weights.
class scalable_layer {
 public:
  [[nodiscard]] static std::optional<scalable_layer> of(match_site m, value_id output) {
    constexpr std::int64_t most_copied = 1024;  // elements of weights that others read too
    scalable_layer out(*m.editor().producer(output));
    if (out.op_.outputs.size() != 1 || out.op_.inputs.size() < 2 || !m.about(output).ranked) return std::nullopt;
    const fact &weights = m.about(out.op_.inputs[1]),
               &bias = m.about(out.op_.inputs.size() > 2 ? out.op_.inputs[2] : value_id::none);
    if (weights.constant == nullptr || !(weights.count() > 0) ||
        (m.editor().uses(out.op_.inputs[1]) > 1 && weights.count() > most_copied))
      return std::nullopt;
    out.dims_ = weights.constant->dims;
    if (!out.find_layout(m, output)) return std::nullopt;
    const std::size_t channels = to_index(m.about(output).dims[out.axis_].constant().value_or(0));
    std::optional<std::vector<float>> numbers = floats_of(weights);
    if (!numbers || channels == 0 || numbers->size() % channels != 0) return std::nullopt;
    std::optional<std::vector<float>> offsets = bias.present() ? floats_of(bias) : std::vector<float>(channels);
    if (!offsets || offsets->size() != channels ||
        (!bias.dims.empty() && !identical(bias.dims.back(), to_signed(channels))))
      return std::nullopt;
    out.weights_ = std::move(*numbers);
    out.bias_ = std::move(*offsets);
    return out;
  }

  [[nodiscard]] std::size_t channels() const { return bias_.size(); }
  /// The dim of the output that has the channels.
  [[nodiscard]] std::size_t axis() const { return axis_; }

  /// Whether the bias of some channel would swallow this term.
  [[nodiscard]] bool absorbs_term(double term) const {
    constexpr double share = 0x1p-14;  // a bias has many channels, and the sum of products rounds as much
    return std::ranges::any_of(bias_, [&](float own) {
      return std::abs(term) < std::abs(static_cast<double>(own)) && absorbs(static_cast<double>(own), term, share);
    });
  }

  /// Makes the root this layer, with `scale(k) * old + shift(k)` in channel k.
  void fold(match_site m, function_ref<double(std::size_t)> scale, function_ref<double(std::size_t)> shift) && {
    for (std::size_t k = 0; k < channels(); ++k)
      if (!store(bias_[k], static_cast<double>(bias_[k]) * scale(k) + shift(k)) || (!takes_bias_ && bias_[k] != 0))
        return;
    for (std::size_t k = 0; k < weights_.size(); ++k)
      if (!store(weights_[k], static_cast<double>(weights_[k]) * scale(channel_of(k)))) return;
    if (!m.may_round()) return;
    op_.inputs.resize(std::max<std::size_t>(op_.inputs.size(), takes_bias_ ? 3 : 2));
    op_.inputs[1] = m.editor().constant(make_tensor(dims_, weights_), "folded_weight");
    if (takes_bias_) op_.inputs[2] = m.editor().constant(make_vector(bias_), "folded_bias");
    m.become(op_.type, op_.inputs, op_.attributes);
  }

 private:
  /// Where the weights have the channel: in their first dim, in their last, or in their second within each group of
  /// rows.
  enum class channel_place : std::uint8_t { first, last, second_in_group };

  explicit scalable_layer(node op) : op_(std::move(op)) {}

  [[nodiscard]] bool find_layout(match_site m, value_id output) {
    const std::size_t rank = m.about(output).dims.size();
    const bool is_small = to_index(checked_product(dims_).value_or(int64_max)) <= limits::folded_elements;
    if (m.producer<onnx::Conv>(output)) return rank >= 3;
    if (m.producer<onnx::ConvTranspose>(output)) {
      place_ = channel_place::second_in_group;
      return rank >= 3;
    }
    if (const auto gemm = m.producer<onnx::Gemm>(output)) {
      place_ = gemm->flag("transB") ? channel_place::first : channel_place::last;
      return rank == 2 && is_small && gemm->attr<float>("beta") == 1 && gemm->opset() >= 7;
    }
    if (const auto norm = m.producer<onnx::BatchNormalization>(output))
      return rank >= 2 && dims_.size() == 1 && !norm->flag("training_mode") && norm->opset() >= 7;
    if (m.producer<onnx::InstanceNormalization>(output)) return rank >= 2;
    axis_ = rank - 1;
    place_ = channel_place::last;
    takes_bias_ = m.producer<onnx::LayerNormalization>(output).has_value();
    if (m.producer<onnx::MatMul>(output)) return rank >= 1 && dims_.size() == 2 && is_small;
    // A bias has to have the dims of the scale, which are those that are normalized.
    const auto* first_normalized = op_.attributes.get<std::int64_t>("axis");
    return rank >= 1 && dims_.size() == 1 &&
           (first_normalized == nullptr || *first_normalized == -1 || *first_normalized == to_signed(axis_));
  }

  [[nodiscard]] std::size_t channel_of(std::size_t weight) const {
    if (place_ == channel_place::first) return weight / (weights_.size() / channels());
    if (place_ == channel_place::last) return weight % channels();
    const std::size_t rows = to_index(dims_[0]), columns = to_index(dims_[1]),
                      cells = weights_.size() / (rows * columns);
    const std::size_t rows_in_group = std::max<std::size_t>(1, rows * columns / channels());
    return weight / cells / columns / rows_in_group * columns + weight / cells % columns;
  }

  /// False if the number leaves the normal range of float32, at either end.
  [[nodiscard]] static bool store(float& target, double value) {
    const bool underflows = value != 0 && std::abs(value) < static_cast<double>(std::numeric_limits<float>::min()) &&
                            std::abs(value) < std::abs(static_cast<double>(target));
    const bool fits = !underflows && std::abs(value) <= static_cast<double>(std::numeric_limits<float>::max());
    if (fits) target = static_cast<float>(value);
    return fits;
  }

  node op_;
  std::vector<std::int64_t> dims_;
  std::vector<float> weights_, bias_;
  std::size_t axis_ = 1;
  channel_place place_ = channel_place::first;
  bool takes_bias_ = true;
};

/// Whether a constant is one number, or one for each position along `axis` of a tensor of this rank.
[[nodiscard]] inline bool is_per_channel(const fact& inferred, std::size_t rank, std::size_t axis) {
  const std::size_t from_end = rank - axis;
  return inferred.count() == 1 ||
         (inferred.dims.size() >= from_end &&
          identical(inferred.dims[inferred.dims.size() - from_end], inferred.count().value_or(0)));
}

/// The amounts of a Pad that adds zeros and crops nothing; otherwise none.
[[nodiscard]] inline integer_list zero_padding(rewrite_context<onnx::Pad> pad) {
  constexpr std::int64_t largest = 1 << 30;
  const bool adds_zeros =
      pad.has("constant_value") ? identical(pad.single("constant_value"), 0) : pad.attr<float>("value") == 0;
  if (pad.text("mode") != "constant" || !adds_zeros) return {};
  const math::padding amounts = onnx::padding_of(pad);
  integer_list out;
  for (const shape* side : {&amounts.before, &amounts.after})
    for (const expr amount : *side) out.push_back(amount.constant().value_or(-1));
  return std::ranges::all_of(out, [](std::int64_t amount) { return amount >= 0 && amount < largest; }) ? out
                                                                                                       : integer_list();
}

inline constexpr auto sole_layer = weighted_layer.as("layer").once();
}  // namespace detail

struct scale_into_weights {
  static constexpr std::string_view name = "scale-into-weights";
  static constexpr std::string_view summary =
      "Folds an Add, a Sub, a Mul or a Div by a constant into the layer before it";
  static constexpr auto matcher =
      one_of(op<onnx::Add>(detail::sole_layer, constant("c")), op<onnx::Sub>(detail::sole_layer, constant("c")),
             op<onnx::Mul>(detail::sole_layer, constant("c")), op<onnx::Div>(detail::sole_layer, constant("c")));

  static void apply(matched<scale_into_weights> m) {
    const bool shifts = m.is<onnx::Add>() || m.is<onnx::Sub>();
    if (!detail::same_dims(m.about(m["layer"]), m.output(0)) || (shifts && m.producer<onnx::MatMul>(m["layer"])))
      return;
    std::optional<detail::scalable_layer> layer = detail::scalable_layer::of(m, m["layer"]);
    if (!layer || !detail::is_per_channel(m.about(m["c"]), m.output(0).dims.size(), layer->axis())) return;
    const std::optional<std::vector<float>> numbers = detail::floats_of(m.about(m["c"]));
    const bool divides = m.is<onnx::Div>(), subtracts = m.is<onnx::Sub>();
    if (!numbers || numbers->empty() || (divides && std::ranges::count(*numbers, 0.0F) > 0)) return;
    const auto given = [&](std::size_t k) { return static_cast<double>((*numbers)[k % numbers->size()]); };
    const auto scale = [&](std::size_t k) { return shifts ? 1 : divides ? 1 / given(k) : given(k); };
    const auto shift = [&](std::size_t k) { return !shifts ? 0 : subtracts ? -given(k) : given(k); };
    // A term that is the same in every channel is no bias, but may be an epsilon.
    const bool is_uniform = std::ranges::adjacent_find(*numbers, std::not_equal_to()) == numbers->end();
    if (!is_uniform || !layer->absorbs_term(shift(0))) std::move(*layer).fold(m, scale, shift);
  }
};

struct batch_norm_into_weights {
  static constexpr std::string_view name = "batch-norm-into-weights";
  static constexpr std::string_view summary = "Folds a BatchNormalization into the layer before it";
  static constexpr auto matcher =
      op<onnx::BatchNormalization>(detail::sole_layer, constant(), constant(), constant(), constant())
          .with("training_mode", 0);

  static void apply(matched<batch_norm_into_weights> m) {
    std::optional<detail::scalable_layer> layer = detail::scalable_layer::of(m, m["layer"]);
    if (!layer || layer->axis() != 1 || m.output_count() > 1 || m.opset() < 7) return;
    const auto numbers = [&](input_key<onnx::BatchNormalization> port) {
      const std::vector<float> found = detail::floats_of(m.input(port)).value_or(std::vector<float>());
      return std::vector<double>(found.begin(), found.end());
    };
    const std::vector<double> gain = numbers("scale"), bias = numbers("B"), mean = numbers("input_mean"),
                              variance = numbers("input_var");
    for (const std::vector<double>* list : {&gain, &bias, &mean, &variance})
      if (list->size() != layer->channels()) return;
    const auto scale = [&](std::size_t k) {
      return gain[k] / std::sqrt(variance[k] + static_cast<double>(m.attr<float>("epsilon")));
    };
    std::move(*layer).fold(m, scale, [&](std::size_t k) { return bias[k] - mean[k] * scale(k); });
  }
};

struct pad_into_convolution {
  static constexpr std::string_view name = "pad-into-convolution";
  static constexpr std::string_view summary = "Folds a Pad that adds zeros into the convolution after it";
  static constexpr auto matcher = op<onnx::Conv>(op<onnx::Pad>(any("x")).as("pad"));

  static void apply(matched<pad_into_convolution> m) {
    if (m.text("auto_pad") != "NOTSET" && m.text("auto_pad") != "VALID") return;
    const integer_list added = detail::zero_padding(m.at<onnx::Pad>("pad")),
                       own = m.text("auto_pad") == "NOTSET" ? m.list("pads") : integer_list();
    const std::size_t rank = m.rank(0);
    if (added.size() != 2 * rank || (added[0] | added[1] | added[rank] | added[rank + 1]) != 0) return;
    std::vector<std::int64_t> pads;
    for (std::size_t k = 0; k < added.size(); ++k)
      if (k % rank >= 2) pads.push_back(own.value_or(pads.size(), 0) + added[k]);
    attribute_list attributes = m.self().attributes;
    attributes.remove("auto_pad");
    attributes.set("pads", pads);
    value_list inputs = m.self().inputs;
    inputs[0] = m["x"];
    m.change(inputs, attributes);
  }
};

/// Adding a real 0 turns -0 into 0. But the sign of a zero that is a sum of products depends on the order of that sum,
/// like its last bit.
struct drop_zero_bias {
  static constexpr std::string_view name = "drop-zero-bias";
  static constexpr std::string_view summary = "Drops a bias of zeros from a matrix product or a convolution";
  static constexpr auto matcher =
      one_of(op<onnx::Add>(one_of(op<onnx::MatMul>(), op<onnx::Mul>(op<onnx::MatMul>(), constant()),
                                  op<onnx::Div>(op<onnx::MatMul>(), constant()))
                               .as("product"),
                           number(0)),
             op<onnx::Gemm>().input("C", number(0)), op<onnx::Conv>().input("B", number(0)),
             op<onnx::ConvTranspose>().input("B", number(0)));

  static void apply(matched<drop_zero_bias> m) {
    if (m.is_exact() || (m.is<onnx::Gemm>() && m.opset() < 11)) return;
    if (m.is<onnx::Add>())
      detail::keep_only(m, m["product"]);
    else
      m.change({m.in(0), m.in(1)}, m.self().attributes);
  }
};

}  // namespace graft::rewrites
