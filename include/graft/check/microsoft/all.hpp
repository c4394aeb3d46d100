// The contracts of onnxruntime's operators.
#pragma once

#include <graft/check/microsoft/attention.hpp>
#include <graft/check/microsoft/fused.hpp>
#include <graft/check/microsoft/generation.hpp>
#include <graft/check/microsoft/grouped_attention.hpp>
#include <graft/check/microsoft/language_models.hpp>
#include <graft/check/microsoft/nchwc.hpp>
#include <graft/check/microsoft/quantized.hpp>
#include <graft/check/microsoft/tensors.hpp>
