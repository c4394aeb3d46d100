// What ONNX's specification allows of reductions.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/reductions.hpp>

namespace graft {

template <> struct contract<onnx::ArgMax> : clauses {
  static constexpr std::array all{takes("data", numbers), takes("data", bfloat16).since(13), takes("reduced", int64),
                                  has_attribute("select_last_index").since(12)};
};
template <> struct contract<onnx::ArgMin> : clauses {
  static constexpr std::array all{takes("data", numbers), takes("data", bfloat16).since(13), takes("reduced", int64),
                                  has_attribute("select_last_index").since(12)};
};
template <> struct contract<onnx::CumProd> : clauses {
  static constexpr std::array all{takes("x y", wide_integers | reals | bfloat16), takes("axis", indices)};
};
template <> struct contract<onnx::CumSum> : clauses {
  static constexpr std::array all{takes("x y", wide_integers | float32 | float64),
                                  takes("x y", bfloat16 | float16).since(14), takes("axis", indices)};
};
template <> struct contract<onnx::ReduceL1> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};
template <> struct contract<onnx::ReduceL2> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};
template <> struct contract<onnx::ReduceLogSum> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers).until(27),
                                  takes("data reduced", reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};
template <> struct contract<onnx::ReduceLogSumExp> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers).until(27),
                                  takes("data reduced", reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};
template <> struct contract<onnx::ReduceMax> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bytes).since(12),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("data reduced", boolean).since(20),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};
template <> struct contract<onnx::ReduceMean> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};
template <> struct contract<onnx::ReduceMin> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bytes).since(12),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("data reduced", boolean).since(20),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};
template <> struct contract<onnx::ReduceProd> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};
template <> struct contract<onnx::ReduceSum> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(13),
                                  has_input("axes").since(13),
                                  has_attribute("axes").until(12),
                                  has_attribute("noop_with_empty_axes").since(13)};
};
template <> struct contract<onnx::ReduceSumSquare> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
};

}  // namespace graft
