// Every operator that graft knows. Include this in one translation unit, and pass tables to the others.
#pragma once

#include <graft/ops/ge/all.hpp>
#include <graft/ops/microsoft/all.hpp>
#include <graft/ops/npu/all.hpp>
#include <graft/ops/onnx/all.hpp>

namespace graft {

struct builtin : registry<onnx::all, microsoft::all, npu::all, ge::all> {};

}  // namespace graft
