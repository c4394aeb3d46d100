#pragma once

#include <graft/ops/microsoft/attention.hpp>
#include <graft/ops/microsoft/attention_inputs.hpp>
#include <graft/ops/microsoft/fused.hpp>
#include <graft/ops/microsoft/generation.hpp>
#include <graft/ops/microsoft/grouped_attention.hpp>
#include <graft/ops/microsoft/language_models.hpp>
#include <graft/ops/microsoft/nchwc.hpp>
#include <graft/ops/microsoft/quantized.hpp>
#include <graft/ops/microsoft/tensors.hpp>

namespace graft::microsoft {

struct all
    : registry<attention_family, attention_input_family, fused_family, generation_family, grouped_attention_family,
               language_model_family, nchwc::blocked_family, quantized_family, tensor_family> {};

}  // namespace graft::microsoft
