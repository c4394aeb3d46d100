// Computing a definition on given tensors, element by element. It is the reference for tests, and folds constants.
//
// It knows every numeric element type of ONNX but the complex ones and those of 6 bits.
#pragma once

#include <graft/infer/rules.hpp>

namespace graft {

struct interpreter_options {
  /// Reals are computed in float64, and rounded at each cast and at the end. With this, every step rounds.
  bool rounds_each_step = false;
  /// It refuses a definition that has more elements and terms of reductions.
  std::int64_t most_terms = limits::folded_terms;
};

struct interpreted {
  tensor data;
  bool is_exact = true;  // no step had to round, so every runtime gives these bits
  /// It met no NaN, chose between no two zeros, wrapped no integer around, and has no infinite result. Runtimes differ
  /// in those cases.
  bool is_ordinary = true;
};

/// Every size of the definition has to be a number. `inputs` has a tensor for each port that it loads. A position
/// outside its tensor is an error.
result<interpreted> interpret(const defined_tensor& defined, std::span<const tensor* const> inputs,
                              const interpreter_options& options = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/define/interpret.ipp>
#endif
