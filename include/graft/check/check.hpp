// All that makes a model invalid.
//
// A model is invalid if onnx's full check or onnxruntime refuses it. graft accepts three things that one of them
// refuses: an output without a stored type or shape, the normalizations that onnxruntime adds to the default domain,
// and what the specification allows but onnxruntime has no kernel for. It refuses one thing that both accept: a pool
// whose window is larger than its padded input.
//
// It does not find these faults:
// - wrong types in a branch that cannot run;
// - wrong indices in a sparse tensor;
// - a function whose opset gives an operator another version than the model's does;
// - lists of attributes that do not fit each other, as in a tree ensemble;
// - some misfits of an operator's smaller inputs, such as the zero points of QLinearMatMul.
//
// After a fault in a node its outputs are unknown, so what follows from it is not listed again. Inside a subgraph or a
// function, inference stops at the first fault.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/check/findings.hpp>
#include <graft/infer/analysis.hpp>

namespace graft {

/// An error means that the request is at fault, or a rule.
result<findings> check(const model& source, const inference_table& rules, const contract_table& contracts,
                       const inference_options& sizes = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/check/check.ipp>
#endif
