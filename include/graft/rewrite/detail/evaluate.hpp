// Running one operator on constant tensors.
#pragma once

#include <cmath>
#include <graft/define/interpret.hpp>
#include <graft/ir/tensors.hpp>
#include <graft/rewrite/editor.hpp>

namespace graft::detail {

/// Of the elements, wherever they lie.
[[nodiscard]] inline std::int64_t bytes_of(const tensor& data) {
  constexpr std::int64_t most = std::int64_t{1} << 40;  // so that no sum overflows
  return std::min(data.storage == tensor_storage::external ? data.byte_size().value_or(0) : to_signed(data.data.size()),
                  most);
}

enum class kernel_choice : std::uint8_t { exact, any };

struct evaluation {
  std::vector<tensor> outputs{};  // none if no kernel could compute them
  bool is_exact = true;           // every runtime gives these bits
};

/// Whether some real of `other` differs by more than a few roundings can explain, as it does behind a Log of nearly 0.
[[nodiscard]] inline bool strays(const tensor& nominal, const tensor& other) {
  constexpr double tolerance = 1e-4;
  if (!is_real(nominal.type) || nominal.data.size() != other.data.size()) return false;
  for (std::size_t k = 0; k < nominal.data.size() / to_index(info(nominal.type).bits / 8); ++k) {
    const double own = decode_element(nominal.type, nominal.data.view(), k).literal().value_or(0),
                 moved = decode_element(other.type, other.data.view(), k).literal().value_or(0);
    const bool is_near = std::abs(own - moved) <= tolerance * std::max(std::abs(own), 1.0);
    if (std::isfinite(own) && !is_near) return true;
  }
  return false;
}

/// By the definition of a call whose outputs have their dims. What has to round is computed twice, in float64 and in
/// its own type, and is left to the runtime if the two differ by more than roundings.
[[nodiscard]] inline evaluation evaluate_definition(const inference_entry& entry, const call& state,
                                                    std::span<const tensor* const> inputs) {
  evaluation out;
  for (std::size_t port = 0; port < state.outputs.size(); ++port) {
    // A kernel that has declined integers, or what jumps, knows of a case in which runtimes differ.
    if (entry.kernel != nullptr && (!is_real(state.outputs[port].type) || entry.properties.discontinuous)) return {};
    const result<defined_tensor> defined = define(entry.define, state, port);
    result<interpreted> nominal = defined && defined->doubt.empty() ? interpret(*defined, inputs) : error{};
    if (!nominal || !nominal->is_ordinary) return {};
    if (!nominal->is_exact) {
      const result<interpreted> rounded = interpret(*defined, inputs, {.rounds_each_step = true});
      if (!rounded || !rounded->is_ordinary) return {};
      if (is_real(nominal->data.type) ? strays(nominal->data, rounded->data) : nominal->data.data != rounded->data.data)
        return {};
    }
    out.is_exact = out.is_exact && nominal->is_exact;
    out.outputs.push_back(std::move(nominal->data));
  }
  return out;
}

/// A null input is one that the node leaves out.
[[nodiscard]] inline evaluation evaluate_node(inference_table::row op, std::int64_t opset,
                                              const attribute_list& attributes, std::span<const tensor* const> inputs,
                                              std::size_t output_count, kernel_choice kernels) {
  workspace scratch;
  scratch.limits.elements = limits::folded_elements;
  scratch.set_purpose(analysis_purpose::rewrite);
  std::vector<fact> given, outputs(output_count);
  for (const tensor* data : inputs)
    given.push_back(data != nullptr ? scratch.constant_of(*data) : fact{.kind = value_kind::absent});
  call state{&scratch, op.decl, opset, &attributes, given, outputs};
  const auto encoded = [&](bool is_exact) {
    evaluation out{.is_exact = is_exact};
    for (const fact& output : outputs) {
      const std::optional<std::vector<std::int64_t>> dims =
          state.state == status::answered && output.has_value ? constant_dims(output) : std::nullopt;
      std::optional<tensor> data = dims ? encode_elements(output.type, *dims, output.value) : std::nullopt;
      if (!data) return evaluation{};
      out.outputs.push_back(std::move(*data));
    }
    return out;
  };
  apply_rules(*op.entry, state);
  if (evaluation out = encoded(true); !out.outputs.empty()) return out;
  if (kernels == kernel_choice::exact || state.state != status::answered || state.disputed) return {};
  if (op.entry->reference == nullptr && op.entry->define != nullptr)
    return evaluate_definition(*op.entry, state, inputs);
  if (op.entry->reference == nullptr || outputs.size() != 1) return {};
  op.entry->reference(node_context(state));
  return encoded(false);
}

/// `data` with each element a few units in the last place further from 0, or with a negative `sign` nearer to it. Below
/// 1 the units are those of 1, since a runtime's Sigmoid is no better than that in its tail.
[[nodiscard]] inline tensor nudged(const tensor& data, int sign) {
  const double step = 2 * sign *
                      (data.type == dtype::float32 ? static_cast<double>(std::numeric_limits<float>::epsilon())
                                                   : std::numeric_limits<double>::epsilon());
  std::vector<element> elements(data.data.size() / to_index(info(data.type).bits / 8));
  for (std::size_t k = 0; k < elements.size(); ++k) {
    const double own = decode_element(data.type, data.data.view(), k).literal().value_or(0);
    elements[k] = element::real(own == 0 ? own : own + step * std::copysign(std::max(std::abs(own), 1.0), own));
  }
  return encode_elements(data.type, data.dims, elements).value_or(data);
}

/// Whether `nominal` holds whole numbers, of which one is another in `other`.
[[nodiscard]] inline bool jumps(const tensor& nominal, const tensor& other) {
  if (nominal.data == other.data) return false;
  if (!is_real(nominal.type) || nominal.data.size() != other.data.size()) return true;
  bool has_jump = false;
  for (std::size_t k = 0; k < nominal.data.size() / to_index(info(nominal.type).bits / 8); ++k) {
    const double own = decode_element(nominal.type, nominal.data.view(), k).literal().value_or(0);
    if (own != std::floor(own)) return false;
    has_jump = has_jump || std::abs(own - decode_element(other.type, other.data.view(), k).literal().value_or(0)) >= 1;
  }
  return has_jump;
}

}  // namespace graft::detail
