// Every operator that graft knows. Include this in one translation unit, and pass tables to the others.
#pragma once

#include <graft/ops/microsoft/all.hpp>
#include <graft/ops/npu/int8_transpose.hpp>
#include <graft/ops/npu/one_hot.hpp>
#include <graft/ops/onnx/all.hpp>

namespace graft {

struct npu_family : family<npu::Int8Transpose, npu::NPUOneHot, npu::DefaultDomainNPUOneHot> {};
struct builtin : registry<onnx::all, microsoft::all, npu_family> {};

}  // namespace graft
