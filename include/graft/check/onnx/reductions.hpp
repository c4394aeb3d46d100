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
  static void apply(contract_context<onnx::CumProd> c) { c.expect_one_element({1}); }
};
template <> struct contract<onnx::CumSum> : clauses {
  static constexpr std::array all{takes("x y", wide_integers | float32 | float64),
                                  takes("x y", bfloat16 | float16).since(14), takes("axis", indices)};
  static void apply(contract_context<onnx::CumSum> c) {
    c.expect_flag("exclusive", c.integer("exclusive"));
    c.expect_flag("reverse", c.integer("reverse"));
    c.expect_one_element({1});
    if (c.is_constant(1)) (void)c.axis(c.constants(1)[0], c.rank(0));
  }
};
template <> struct contract<onnx::ReduceL1> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
  static void apply(contract_context<onnx::ReduceL1> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceL2> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
  static void apply(contract_context<onnx::ReduceL2> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceLogSum> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers).until(27),
                                  takes("data reduced", reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
  static void apply(contract_context<onnx::ReduceLogSum> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceLogSumExp> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers).until(27),
                                  takes("data reduced", reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
  static void apply(contract_context<onnx::ReduceLogSumExp> c) { c.expect_rank({1}, 1, 1); }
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
  static void apply(contract_context<onnx::ReduceMax> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceMean> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
  static void apply(contract_context<onnx::ReduceMean> c) { c.expect_rank({1}, 1, 1); }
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
  static void apply(contract_context<onnx::ReduceMin> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceProd> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
  static void apply(contract_context<onnx::ReduceProd> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceSum> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(13),
                                  has_input("axes").since(13),
                                  has_attribute("axes").until(12),
                                  has_attribute("noop_with_empty_axes").since(13)};
  static void apply(contract_context<onnx::ReduceSum> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::ReduceSumSquare> : clauses {
  static constexpr std::array all{takes("data reduced", wide_integers | reals),
                                  takes("data reduced", bfloat16).since(13),
                                  takes("axes", int64).since(18),
                                  has_input("axes").since(18),
                                  has_attribute("axes").until(17),
                                  has_attribute("noop_with_empty_axes").since(18)};
  static void apply(contract_context<onnx::ReduceSumSquare> c) { c.expect_rank({1}, 1, 1); }
};

}  // namespace graft
