// Rewrites that fold padding, normalization and constant scales into a convolution.
#pragma once

#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/windows.hpp>
#include <graft/rewrite/detail/no_ops.hpp>

namespace graft {

namespace detail {
[[nodiscard]] inline std::optional<std::vector<float>> floats_of(const fact& known) {
  if (known.constant == nullptr || known.type != dtype::float32) return std::nullopt;
  result<std::vector<float>> elements = elements_of<float>(*known.constant);
  return elements && std::all_of(elements->begin(), elements->end(), [](float x) { return std::isfinite(x); })
             ? std::optional(std::move(*elements))
             : std::nullopt;
}

/// A convolution with a constant filter of its own, whose output is read by nothing else.
class foldable_convolution {
 public:
  [[nodiscard]] static std::optional<foldable_convolution> behind(graph_editor& editor, value_id value) {
    std::optional<std::vector<node>> found = editor.match(value, {"Conv"});
    if (!found) found = editor.match(value, {"ConvTranspose"});
    if (!found || editor.uses(value) != 1 || !editor.about(value).ranked) return std::nullopt;
    const node& op = found->front();
    if (editor.uses(op.inputs[1]) != 1) return std::nullopt;  // the filter would have to be copied
    const fact &filter = editor.about(op.inputs[1]),
               &bias = editor.about(op.inputs.size() > 2 ? op.inputs[2] : value_id::none);
    const std::size_t channels = to_index(editor.about(value).dims[1].constant().value_or(0));
    std::optional<std::vector<float>> weights = floats_of(filter),
                                      offsets =
                                          bias.present()
                                              ? floats_of(bias)
                                              : std::vector<float>(weights ? std::min(channels, weights->size()) : 0);
    if (!weights || weights->empty() || !offsets || offsets->size() != channels) return std::nullopt;
    return foldable_convolution(op, filter.constant->dims, std::move(*weights), std::move(*offsets));
  }

  [[nodiscard]] std::size_t channels() const { return bias_.size(); }

  /// Makes the visited node a convolution whose channel k is `scale(k) * old + shift(k)`.
  void fold(rewrite_site c, function_ref<double(std::size_t)> scale, function_ref<double(std::size_t)> shift) && {
    if (!c.editor().may_round()) return;
    const std::size_t cells = weights_.size() / to_index(dims_[0] * dims_[1]), columns = to_index(dims_[1]);
    const std::size_t rows_in_group = std::max<std::size_t>(1, to_index(dims_[0]) * columns / channels());
    for (std::size_t k = 0; k < weights_.size(); ++k) {
      const std::size_t row = k / cells / columns,
                        channel = op_.type == "Conv" ? row : row / rows_in_group * columns + k / cells % columns;
      if (!store(weights_[k], static_cast<double>(weights_[k]) * scale(channel))) return;
    }
    for (std::size_t k = 0; k < channels(); ++k)
      if (!store(bias_[k], static_cast<double>(bias_[k]) * scale(k) + shift(k))) return;
    c.become(op_.type,
             {op_.inputs[0], c.editor().constant(make_tensor(dims_, weights_), "folded_weight"),
              c.editor().constant(make_vector(bias_), "folded_bias")},
             op_.attributes);
  }

 private:
  foldable_convolution(node op, std::vector<std::int64_t> dims, std::vector<float> weights, std::vector<float> bias)
      : op_(std::move(op)), dims_(std::move(dims)), weights_(std::move(weights)), bias_(std::move(bias)) {}

  [[nodiscard]] static bool store(float& target, double value) {
    const bool fits = std::abs(value) <= static_cast<double>(std::numeric_limits<float>::max());
    if (fits) target = static_cast<float>(value);
    return fits;
  }

  node op_;
  std::vector<std::int64_t> dims_;
  std::vector<float> weights_, bias_;
};

/// Folds `+`, `*` or `/` by a constant that is one number, or one for each channel.
inline void fold_arithmetic(rewrite_site c, char operation) {
  for (std::size_t port = 0; port < (operation == '/' ? 1U : 2U); ++port) {
    const fact& factor = c.input(1 - port);
    const std::size_t rank = c.input(port).dims.size();
    if (rank < 3 || factor.constant == nullptr || factor.dims.size() > rank || !same_dims(c.input(port), c.output(0)))
      continue;
    if (factor.count() != 1 &&
        (factor.dims.size() + 1 < rank || factor.dims[factor.dims.size() + 1 - rank] != factor.count().value_or(0)))
      continue;
    std::optional<foldable_convolution> convolution = foldable_convolution::behind(c.editor(), c.in(port));
    const std::optional<std::vector<float>> numbers = convolution ? floats_of(factor) : std::nullopt;
    if (!numbers || numbers->empty() || (operation == '/' && std::count(numbers->begin(), numbers->end(), 0.0F) > 0))
      continue;
    const auto number = [&](std::size_t k) { return static_cast<double>((*numbers)[k % numbers->size()]); };
    return std::move(*convolution)
        .fold(
            c, [&](std::size_t k) { return operation == '+'   ? 1
                                           : operation == '*' ? number(k)
                                                              : 1 / number(k); },
            [&](std::size_t k) { return operation == '+' ? number(k) : 0; });
  }
  if (operation == '+' && !is_integer(c.type(0))) return drop_zero_bias(c);
  drop_neutral(c, operation == '+' ? 0 : 1, operation != '/');
}

/// The amounts of a Pad that adds zeros, or none.
[[nodiscard]] inline integer_list zero_padding(graph_editor& editor, const node& pad) {
  const auto input = [&](std::size_t port) {
    return editor.known().space().with_value(
        editor.about(port < pad.inputs.size() ? pad.inputs[port] : value_id::none));
  };
  const auto* mode = pad.attributes.get<std::string>("mode");
  const auto* filler = pad.attributes.get<float>("value");
  if ((mode != nullptr && *mode != "constant") || (filler != nullptr && *filler != 0) || input(3).present()) return {};
  if (input(2).present() && (input(2).value.size() != 1 || input(2).value[0] != 0)) return {};
  integer_list amounts;
  if (const auto* listed = pad.attributes.get<std::vector<std::int64_t>>("pads")) amounts = std::span(*listed);
  for (const element item : input(1).value) amounts.push_back(item.integer().constant().value_or(-1));
  return std::all_of(amounts.begin(), amounts.end(),
                     [](std::int64_t amount) { return amount >= 0 && amount < 1 << 30; })
             ? amounts
             : integer_list();
}
}  // namespace detail

template <> struct rewrite_rule<onnx::Add, simplification> {
  static void apply(rewrite_context<onnx::Add> c) { detail::fold_arithmetic(c, '+'); }
};
template <> struct rewrite_rule<onnx::Mul, simplification> {
  static void apply(rewrite_context<onnx::Mul> c) { detail::fold_arithmetic(c, '*'); }
};
template <> struct rewrite_rule<onnx::Div, simplification> {
  static void apply(rewrite_context<onnx::Div> c) { detail::fold_arithmetic(c, '/'); }
};

template <> struct rewrite_rule<onnx::BatchNormalization, simplification> {
  static void apply(rewrite_context<onnx::BatchNormalization> c) {
    std::optional<detail::foldable_convolution> convolution = detail::foldable_convolution::behind(c.editor(), c.in(0));
    if (!convolution || c.flag("training_mode") || c.output_count() > 1 || c.opset() < 7) return;
    std::array<std::vector<double>, 5> given;  // scale, bias, mean and variance, by port
    for (std::size_t port = 1; port <= 4; ++port) {
      const std::optional<std::vector<float>> numbers = detail::floats_of(c.input(port));
      if (!numbers || numbers->size() != convolution->channels()) return;
      given[port].assign(numbers->begin(), numbers->end());
    }
    const auto scale = [&](std::size_t k) {
      return given[1][k] / std::sqrt(given[4][k] + static_cast<double>(c.attr<float>("epsilon")));
    };
    std::move(*convolution).fold(c, scale, [&](std::size_t k) { return given[2][k] - given[3][k] * scale(k); });
  }
};

template <> struct rewrite_rule<onnx::Conv, simplification> {
  static void apply(rewrite_context<onnx::Conv> c) {
    const std::optional<std::vector<node>> pad = c.editor().match(c.in(0), {"Pad"});
    if (!pad || (c.text("auto_pad") != "NOTSET" && c.text("auto_pad") != "VALID")) return;
    const integer_list added = detail::zero_padding(c.editor(), pad->front()),
                       own = c.text("auto_pad") == "NOTSET" ? c.list("pads") : integer_list();
    const std::size_t rank = c.rank(0);
    if (added.size() != 2 * rank || (added[0] | added[1] | added[rank] | added[rank + 1]) != 0) return;
    std::vector<std::int64_t> pads;
    for (std::size_t k = 0; k < added.size(); ++k)
      if (k % rank >= 2) pads.push_back(own[pads.size()] + added[k]);
    attribute_list attributes = c.self().attributes;
    attributes.remove("auto_pad");
    attributes.set("pads", pads);
    value_list inputs = c.self().inputs;
    inputs[0] = pad->front().inputs[0];
    c.become("Conv", inputs, attributes);
  }
};

}  // namespace graft
