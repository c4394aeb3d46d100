#pragma once

#include <graft/ops/microsoft/attention.hpp>
#include <graft/ops/microsoft/fused.hpp>
#include <graft/ops/microsoft/quantized.hpp>

namespace graft::microsoft {

struct all : registry<attention_family, fused_family, quantized_family> {};

}  // namespace graft::microsoft
