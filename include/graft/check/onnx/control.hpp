// What ONNX's specification allows of control flow and containers.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/containers.hpp>
#include <graft/ops/onnx/control.hpp>

namespace graft {

template <> struct contract<onnx::ConcatFromSequence> : clauses {
  static constexpr std::array all{takes("input_sequence", {}).or_containers(), takes("output", classic)};
};
template <> struct contract<onnx::If> : clauses {
  static constexpr std::array all{takes("cond", boolean),
                                  takes("outputs", classic).apart().until(12),
                                  takes("outputs", classic).apart().or_containers().since(13),
                                  takes("outputs", bfloat16).apart().or_containers().since(16),
                                  takes("outputs", float8s).apart().or_containers().since(19),
                                  takes("outputs", nibbles).apart().or_containers().since(21),
                                  takes("outputs", float4e2m1).apart().or_containers().since(23),
                                  takes("outputs", float8e8m0).apart().or_containers().since(24),
                                  takes("outputs", bit_pairs).apart().or_containers().since(25)};
  static void apply(contract_context<onnx::If> c) {
    c.expect_one_element({0});
    const graph *first = c.find<graph>("then_branch"), *second = c.find<graph>("else_branch");
    c.check(first->outputs.size() == c.output_count() && second->outputs.size() == c.output_count(),
            {"expected ", c.output_count(), " outputs of each branch, found ", first->outputs.size(), " and ",
             second->outputs.size()});
    for (std::size_t k = 0; k < c.output_count(); ++k)
      c.expect_same_type(c.result_type(*first, k), c.result_type(*second, k), "the results of the branches");
  }
};
template <> struct contract<onnx::Loop> : clauses {
  static constexpr std::array all{
      takes("M", int64),
      takes("cond", boolean),
      takes("v_initial v_final_and_scan_outputs", classic).apart().until(12),
      takes("v_initial v_final_and_scan_outputs", classic).apart().or_containers().since(13),
      takes("v_initial v_final_and_scan_outputs", bfloat16).apart().or_containers().since(16),
      takes("v_initial v_final_and_scan_outputs", float8s).apart().or_containers().since(19),
      takes("v_initial v_final_and_scan_outputs", nibbles).apart().or_containers().since(21),
      takes("v_initial v_final_and_scan_outputs", float4e2m1).apart().or_containers().since(23),
      takes("v_initial v_final_and_scan_outputs", float8e8m0).apart().or_containers().since(24),
      takes("v_initial v_final_and_scan_outputs", bit_pairs).apart().or_containers().since(25)};
  static void apply(contract_context<onnx::Loop> c) {
    c.expect_one_element({0, 1});
    const graph& body = *c.find<graph>("body");
    const std::size_t carried = std::max<std::size_t>(c.input_count(), 2) - 2;
    c.check(body.inputs.size() == carried + 2,
            {"expected the body to take ", carried + 2, " inputs, found ", body.inputs.size()});
    c.expect_same_type(c.result_type(body, 0), dtype::boolean, "the body's first result and a condition");
    for (std::size_t k = 0; k < carried; ++k)
      c.expect_same_type(c.type(k + 2), c.result_type(body, k + 1), "what the body takes and what it passes on");
  }
};
template <> struct contract<onnx::Optional> : clauses {
  static constexpr std::array all{
      takes("input", classic).or_containers(),
      takes("input", float8s | float6s | nibbles | bit_pairs | bfloat16 | float4e2m1 | float8e8m0)
          .or_containers()
          .since(28),
      takes("output", {}).or_containers()};
};
template <> struct contract<onnx::OptionalGetElement> : clauses {
  static constexpr std::array all{
      takes("input", {}).or_containers().until(17), takes("input", classic).or_containers().since(18),
      takes("input", float8s | float6s | nibbles | bit_pairs | bfloat16 | float4e2m1 | float8e8m0)
          .or_containers()
          .since(28),
      takes("output", classic).or_containers(),
      takes("output", float8s | float6s | nibbles | bit_pairs | bfloat16 | float4e2m1 | float8e8m0)
          .or_containers()
          .since(28)};
};
template <> struct contract<onnx::OptionalHasElement> : clauses {
  static constexpr std::array all{
      takes("input", {}).or_containers().until(17),
      takes("input", classic).or_containers().since(18),
      takes("input", float8s | float6s | nibbles | bit_pairs | bfloat16 | float4e2m1 | float8e8m0)
          .or_containers()
          .since(28),
      takes("Y", boolean),
      has_input("input"),
      has_input("input").needed().until(17)};
};
template <> struct contract<onnx::Scan> : clauses {
  static constexpr std::array all{
      takes("initial_state_and_scan_inputs final_state_and_scan_outputs", classic).apart(),
      takes("initial_state_and_scan_inputs final_state_and_scan_outputs", bfloat16).apart().since(16),
      takes("initial_state_and_scan_inputs final_state_and_scan_outputs", float8s).apart().since(19),
      takes("initial_state_and_scan_inputs final_state_and_scan_outputs", nibbles).apart().since(21),
      takes("initial_state_and_scan_inputs final_state_and_scan_outputs", float4e2m1).apart().since(23),
      takes("initial_state_and_scan_inputs final_state_and_scan_outputs", float8e8m0).apart().since(24),
      takes("initial_state_and_scan_inputs final_state_and_scan_outputs", bit_pairs).apart().since(25)};
};
template <> struct contract<onnx::Scan8> : clauses {
  static constexpr std::array all{takes("sequence_lens", int64),
                                  takes("initial_state_and_scan_inputs final_state_and_scan_outputs", classic).apart()};
};
template <> struct contract<onnx::SequenceAt> : clauses {
  static constexpr std::array all{takes("input_sequence", {}).or_containers(), takes("position", indices),
                                  takes("output", classic)};
};
template <> struct contract<onnx::SequenceConstruct> : clauses {
  static constexpr std::array all{takes("inputs", classic), takes("output", {}).or_containers()};
};
template <> struct contract<onnx::SequenceEmpty> : clauses {
  static constexpr std::array all{takes("output", {}).or_containers()};
};
template <> struct contract<onnx::SequenceErase> : clauses {
  static constexpr std::array all{takes("input_sequence output", {}).or_containers(), takes("position", indices)};
};
template <> struct contract<onnx::SequenceInsert> : clauses {
  static constexpr std::array all{takes("input_sequence output", {}).or_containers(), takes("tensor", classic),
                                  takes("position", indices)};
  static void apply(contract_context<onnx::SequenceInsert> c) {
    const std::span<const fact> items = c.input(0).items;
    if (!items.empty()) c.expect_same_type(items[0].type, c.type(1), "the sequence and the tensor");
  }
};
template <> struct contract<onnx::SequenceLength> : clauses {
  static constexpr std::array all{takes("input_sequence", {}).or_containers(), takes("length", int64)};
};
template <> struct contract<onnx::SequenceMap> : clauses {
  static constexpr std::array all{takes("input_sequence", {}).or_containers(),
                                  takes("additional_inputs", classic).apart().or_containers(),
                                  takes("out_sequence", {}).or_containers()};
};
template <> struct contract<onnx::SplitToSequence> : clauses {
  static constexpr std::array all{takes("input", classic), takes("input", bfloat16).since(24), takes("split", indices),
                                  takes("output", {}).or_containers()};
};

}  // namespace graft
