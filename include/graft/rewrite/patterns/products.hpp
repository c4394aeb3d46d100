// Rewrites of matrix products.
#pragma once

#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/rewrite/patterns/movement.hpp>

namespace graft::rewrites {

namespace detail {
/// Matrices with the same number of rows, side by side.
[[nodiscard]] inline std::optional<tensor> side_by_side(const std::vector<const fact*>& matrices) {
  std::vector<std::vector<float>> parts;
  for (const fact* matrix : matrices) {
    std::optional<std::vector<float>> numbers = floats_of(*matrix);
    if (!numbers) return std::nullopt;
    parts.push_back(std::move(*numbers));
  }
  const std::int64_t rows = matrices[0]->dims[0].offset();
  std::vector<float> out;
  for (std::int64_t row = 0; row < rows; ++row)
    for (const std::vector<float>& part : parts) {
      const std::int64_t columns = std::ssize(part) / rows;
      out.insert(out.end(), part.begin() + row * columns, part.begin() + (row + 1) * columns);
    }
  return make_tensor({rows, std::ssize(out) / rows}, out);
}
}  // namespace detail

struct matmul_to_gemm {
  static constexpr std::string_view name = "matmul-to-gemm";
  static constexpr std::string_view summary = "Makes a Gemm of a product of two matrices and a constant bias";
  static constexpr auto matcher =
      op<onnx::Add>(op<onnx::MatMul>(any("a"), any("b")).as("product").once(), constant("bias"));

  static void apply(matched<matmul_to_gemm> m) {
    const bool has_matrices = m.about(m["a"]).dims.size() == 2 && m.about(m["b"]).dims.size() == 2;
    if (has_matrices && m.output(0).type == dtype::float32 && detail::same_dims(m.about(m["product"]), m.output(0)) &&
        m.may_round())
      m.become<onnx::Gemm>({m["a"], m["b"], m["bias"]});
  }
};

struct transpose_into_gemm {
  static constexpr std::string_view name = "transpose-into-gemm";
  static constexpr std::string_view summary = "Folds a Transpose into the Gemm that reads it";
  static constexpr auto turned = op<onnx::Transpose>(any("x")).as("turned").once();
  static constexpr auto matcher = one_of(op<onnx::Gemm>(turned), op<onnx::Gemm>(any(), turned)).as("gemm");

  static void apply(matched<transpose_into_gemm> m) {
    const auto gemm = *m.producer<onnx::Gemm>(m["gemm"]);
    const integer_list order =
        math::permutation(m.at<onnx::Transpose>("turned"), m.at<onnx::Transpose>("turned").list("perm"));
    if (order.size() != 2 || order[0] != 1 || m.editor().properties_of(m.editor().producer_id(m["x"])).dequantizing ||
        !m.may_round())
      return;
    const bool is_left = m.in(0) == m["turned"];
    value_list inputs = m.self().inputs;
    inputs[is_left ? 0 : 1] = m["x"];
    attribute_list attributes = m.self().attributes;
    attributes.set(is_left ? "transA" : "transB", (is_left ? gemm.flag("transA") : gemm.flag("transB")) ? 0 : 1);
    m.change(inputs, attributes);
  }
};

struct reshaped_gemm_to_matmul {
  static constexpr std::string_view name = "reshaped-gemm-to-matmul";
  static constexpr std::string_view summary = "Makes a MatMul of a Gemm whose rows were only flattened for it";
  static constexpr auto matcher =
      having(detail::reshaping, op<onnx::Gemm>(having(detail::reshaping, any("x")).once(), constant("weights"))
                                    .with("transA", 0)
                                    .with("transB", 0)
                                    .as("gemm")
                                    .once());

  static void apply(matched<reshaped_gemm_to_matmul> m) {
    const auto gemm = m.at<onnx::Gemm>("gemm");
    const shape wanted = m.output(0).dims, weights = gemm.dims("B");
    if (wanted.size() < 2 || !identical(wanted.back(), weights[1]) || gemm.attr<float>("alpha") != 1 ||
        !is_portable(m.output(0).type) || !m.can_add<onnx::MatMul>() || !m.can_add<onnx::Add>())
      return;
    if (gemm.has("C") && (gemm.attr<float>("beta") != 1 || gemm.rank("C") > 1)) return;
    const fact rows = m.space().tensor_of(m.output(0).type, math::with(wanted, wanted.size() - 1, weights[0]));
    value_id left = m["x"];
    if (!detail::same_dims(m.about(left), rows)) {
      // With a bias and a Reshape there would be three nodes again.
      const auto target = gemm.has("C") ? std::nullopt : detail::constant_target(m.about(left), rows);
      if (!target) return;
      left = m.add<onnx::Reshape>({left, m.editor().integers(*target)});
    }
    if (!m.may_round()) return;
    if (gemm.has("C"))
      m.become<onnx::Add>({m.add<onnx::MatMul>({left, m["weights"]}), gemm.in(2)});
    else
      m.become<onnx::MatMul>({left, m["weights"]});
  }
};

/// Only at fixed sizes: at dynamic ones, onnxruntime finds an attention by its three projections.
struct merge_projections {
  static constexpr std::string_view name = "merge-projections";
  static constexpr std::string_view summary =
      "Makes one MatMul and a Split of three or more that multiply one tensor by small weights";
  static constexpr auto matcher = op<onnx::MatMul>(any("x"), constant());

  static void apply(matched<merge_projections> m) {
    constexpr std::size_t fewest = 3, most_readers = 64;
    graph_editor& editor = m.editor();
    const std::size_t uses = editor.uses(m["x"]);
    if (uses < fewest || uses > most_readers || !m.input(0).count() || m.type(0) != dtype::float32 ||
        !m.can_add<onnx::Split>())
      return;
    std::vector<const fact*> matrices;
    std::vector<std::int64_t> widths;
    value_list products;
    std::int64_t elements = 0;
    for (const node_id id : editor.readers(m["x"])) {
      const node& sibling = editor.at(id);
      if (!editor.applies(id, onnx::MatMul::decl) || sibling.inputs[0] != m["x"] || editor.uses(sibling.inputs[1]) != 1)
        continue;
      const fact& weights = m.about(sibling.inputs[1]);
      if (weights.constant == nullptr || weights.dims.size() != 2 || !(weights.count() > 0)) continue;
      // A bias of zeros goes first, while it is still behind a product.
      static constexpr auto zero_bias = op<onnx::Add>(any(), number(0));
      if (editor.uses(sibling.outputs[0]) == 1)
        for (const node_id reader : editor.readers(sibling.outputs[0]))
          if (!editor.at(reader).outputs.empty() && m.fits(editor.at(reader).outputs[0], zero_bias)) return;
      matrices.push_back(&weights);
      widths.push_back(weights.dims[1].offset());
      products.push_back(sibling.outputs[0]);
      elements += *weights.count();
    }
    if (products.size() < fewest || to_index(elements) > limits::folded_elements || !m.may_round()) return;
    std::optional<tensor> joined = detail::side_by_side(matrices);
    if (!joined) return;
    const value_id whole = m.add<onnx::MatMul>({m["x"], editor.constant(std::move(*joined), "merged_weight")});
    const value_list parts = detail::add_split(editor, whole, m.rank(0) - 1, widths);
    for (std::size_t k = 0; k < parts.size(); ++k) editor.replace(products[k], parts[k]);
  }
};

}  // namespace graft::rewrites
