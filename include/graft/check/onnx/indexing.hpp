// What ONNX's specification allows of the operators that pick elements.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/selection.hpp>

namespace graft {

template <> struct contract<onnx::Compress> : clauses {
  static constexpr std::array all{takes("input output", classic), takes("input output", bfloat16).since(28),
                                  takes("condition", boolean)};
};
template <> struct contract<onnx::Gather> : clauses {
  static constexpr std::array all{takes("data output", classic), takes("data output", bfloat16).since(13),
                                  takes("indices", indices)};
};
template <> struct contract<onnx::GatherElements> : clauses {
  static constexpr std::array all{takes("data output", classic), takes("data output", bfloat16).since(13),
                                  takes("indices", indices)};
};
template <> struct contract<onnx::GatherND> : clauses {
  static constexpr std::array all{takes("data output", classic), takes("data output", bfloat16).since(13),
                                  takes("indices", int64), takes("indices", int32).since(29),
                                  has_attribute("batch_dims").since(12)};
};
template <> struct contract<onnx::NonMaxSuppression> : clauses {
  static constexpr std::array all{takes("boxes scores iou_threshold score_threshold", float32),
                                  takes("max_output_boxes_per_class selected_indices", int64)};
  static void apply(contract_context<onnx::NonMaxSuppression> c) {
    c.check(c.integer("center_point_box") == 0 || c.integer("center_point_box") == 1,
            {"expected 0 or 1 as center_point_box"});
  }
};
template <> struct contract<onnx::NonZero> : clauses {
  static constexpr std::array all{takes("X", classic), takes("X", bfloat16).since(13), takes("Y", int64)};
};
template <> struct contract<onnx::OneHot> : clauses {
  static constexpr std::array all{takes("indices", numbers), takes("depth", numbers), takes("values output", classic),
                                  takes("values output", bfloat16).since(28)};
  static void apply(contract_context<onnx::OneHot> c) {
    c.expect_one_element({1});
    math::expect_dims(c, c.input_port("values"), {2});
  }
};
template <> struct contract<onnx::ReverseSequence> : clauses {
  static constexpr std::array all{takes("input Y", classic), takes("input Y", bfloat16).since(28),
                                  takes("sequence_lens", int64)};
  static void apply(contract_context<onnx::ReverseSequence> c) {
    const std::int64_t batch = c.integer("batch_axis"), time = c.integer("time_axis");
    c.check((batch == 0 && time == 1) || (batch == 1 && time == 0),
            {"expected 0 and 1 as its axes, found ", batch, " and ", time});
    math::expect_dims(c, 1, {c.dims(0, 2)[batch == 0 ? 0 : 1]});
  }
};
template <> struct contract<onnx::Scatter> : clauses {
  static constexpr std::array all{takes("data updates output", classic), takes("indices", indices)};
  static void apply(contract_context<onnx::Scatter> c) {
    c.check(c.opset() < 11, {"it is deprecated at opset ", c.opset()});
  }
};
template <> struct contract<onnx::ScatterElements> : clauses {
  static constexpr std::array all{takes("data updates output", classic),
                                  takes("data updates output", bfloat16).since(13),
                                  takes("indices", indices),
                                  has_attribute("reduction").since(16),
                                  one_of("reduction", "none add mul").advised(),
                                  one_of("reduction", "max min").since(18),
                                  one_of("reduction", "mean").since(29)};
  static void apply(contract_context<onnx::ScatterElements> c) {
    math::expect_dims(c, c.input_port("updates"), c.dims("indices"));
  }
};
template <> struct contract<onnx::ScatterND> : clauses {
  static constexpr std::array all{takes("data updates output", classic),
                                  takes("data updates output", bfloat16).since(13),
                                  takes("indices", int64),
                                  takes("indices", int32).since(29),
                                  has_attribute("reduction").since(16),
                                  one_of("reduction", "none add mul").advised(),
                                  one_of("reduction", "max min").since(18),
                                  one_of("reduction", "mean").since(29)};
  static void apply(contract_context<onnx::ScatterND> c) {
    const shape indices = c.dims(1, 1);
    const std::size_t depth = math::index_depth(c, 0);
    if (c.ok())
      math::expect_dims(c, 2,
                        math::joined(math::part_of(indices, 0, indices.size() - 1), math::part_of(c.dims(0), depth)));
  }
};
template <> struct contract<onnx::TensorScatter> : clauses {
  static constexpr std::array all{
      takes("past_cache update present_cache", classic | float8s | nibbles | bfloat16 | float4e2m1 | float8e8m0),
      takes("write_indices", int64), one_of("mode", "linear circular")};
  static void apply(contract_context<onnx::TensorScatter> c) {
    math::expect_dims(c, c.input_port("write_indices"), {c.dims(0, 2)[0]});
  }
};
template <> struct contract<onnx::TopK> : clauses {
  static constexpr std::array all{takes("X Values", reals),
                                  takes("X Values", integers).since(11),
                                  takes("X Values", bfloat16).since(24),
                                  takes("Indices", int64),
                                  takes("K", int64).since(10),
                                  has_input("K").needed().since(10),
                                  has_attribute("k").needed().until(9),
                                  has_attribute("largest").since(11),
                                  has_attribute("sorted").since(11)};
  static void apply(contract_context<onnx::TopK> c) {
    c.expect_rank({1}, 1, 1);
    c.expect_one_element({1});
  }
};
template <> struct contract<onnx::Trilu> : clauses {
  static constexpr std::array all{takes("input output", classic | bfloat16), takes("k", int64)};
  static void apply(contract_context<onnx::Trilu> c) {
    c.expect_one_element({1});
    (void)c.dims(0, 2);
  }
};
template <> struct contract<onnx::Unique> : clauses {
  static constexpr std::array all{takes("X Y", classic), takes("X Y", bfloat16).since(28),
                                  takes("indices inverse_indices counts", int64)};
};

}  // namespace graft
