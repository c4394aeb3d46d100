// The definitions of RNN, GRU and LSTM. Ports and gates are in ONNX's order.
#pragma once

#include <graft/infer/definition.hpp>
#include <graft/infer/math/layers.hpp>

namespace graft::math {

enum class cell_kind : std::uint8_t { simple, gated, long_short };

/// A list that is null takes its default.
struct recurrent_spec {
  cell_kind cell = cell_kind::simple;
  std::string_view direction = "forward";
  leading_dim leader = leading_dim::time;
  const std::vector<std::string>* activations = nullptr;
  const std::vector<float>*alphas = nullptr, *betas = nullptr;
  const float* clip = nullptr;
  bool resets_after_product = false, couples_gates = false;
};

[[nodiscard]] scalar recurred(defining_context c, const recurrent_spec& spec);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/define/math/recurrent.ipp>
#endif
