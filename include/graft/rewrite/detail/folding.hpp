// Folding what constants and fixed sizes decide.
#pragma once

#include <graft/ir/tensors.hpp>
#include <graft/rewrite/editor.hpp>

namespace graft::detail {

/// The largest tensor that a kernel computes while folding.
inline constexpr std::size_t most_folded_elements = std::size_t{1} << 20;

/// Of the elements, wherever they lie.
[[nodiscard]] inline std::int64_t bytes_of(const tensor& data) {
  constexpr std::int64_t most = std::int64_t{1} << 40;  // so that no sum overflows
  return std::min(data.storage == tensor_storage::external ? data.byte_size().value_or(0) : to_signed(data.data.size()),
                  most);
}

[[nodiscard]] inline std::int64_t bytes_of_tensors(const model& source) {
  std::int64_t total = 0;
  for_each_tensor(source, [&](const tensor& data) { total += bytes_of(data); });
  return total;
}

class constant_folder {
 public:
  /// All folds together may add `room` bytes to the model's tensors.
  constant_folder(graph_editor& editor, std::int64_t room) : editor_(editor), room_(room) {}

  /// True if every output has been replaced by a constant.
  bool fold(const node& op) {
    if (std::count(op.outputs.begin(), op.outputs.end(), value_id::none) > 0 || !editor_.can_replace_outputs(op))
      return false;
    const bool only_moves = op.type == "Constant";
    if (only_moves && (op.outputs.empty() || editor_.keeps_name(op.outputs[0]) ||
                       !initializers_are_overridable(editor_.known().source())))
      return false;
    const operands given = operands_of(op);
    std::int64_t allowed = std::max(room_ + given.freed, always_folded);
    if (given.least_shared > 0) allowed = std::min(allowed, given.least_shared - 1);
    std::int64_t added = 0;
    std::vector<tensor> results;
    for (const value_id id : op.outputs) {
      std::optional<tensor> data = known_data(op, editor_.about(id));
      if (!data && given.all_constant && op.outputs.size() == 1) data = computed(op, to_index(allowed));
      if (data && !only_moves) added += bytes_of(*data);
      if (!data || added > allowed) return false;
      results.push_back(std::move(*data));
    }
    room_ += (op.outputs.empty() ? 0 : given.freed) - added;
    for (std::size_t k = 0; k < results.size(); ++k) editor_.define(op.outputs[k], std::move(results[k]));
    editor_.erase();
    return true;
  }

 private:
  /// A result this small takes no more room than the node that it replaces.
  static constexpr std::int64_t always_folded = 64;
  /// A larger weight that others read too is not copied, however much room there is.
  static constexpr std::int64_t always_copied = 1024;

  struct operands {
    bool all_constant = true;
    std::int64_t freed = 0;         // the bytes of the constants that only this node reads
    std::int64_t least_shared = 0;  // of the smallest large one that others read too
  };

  [[nodiscard]] operands operands_of(const node& op) const {
    operands out;
    for (const value_id id : op.inputs) {
      const tensor* data = editor_.about(id).constant;
      out.all_constant = out.all_constant && (data != nullptr || id == value_id::none);
      const std::int64_t bytes = data != nullptr ? bytes_of(*data) : 0;
      if (data != nullptr && editor_.uses(id) <= 1)
        out.freed += bytes;
      else if (bytes > always_copied && (out.least_shared == 0 || bytes < out.least_shared))
        out.least_shared = bytes;
    }
    return out;
  }

  [[nodiscard]] std::optional<tensor> known_data(const node& op, const fact& known) const {
    const std::optional<std::vector<std::int64_t>> dims = known.trusted ? std::nullopt : constant_dims(known);
    if (!dims) return std::nullopt;
    if (known.constant != nullptr) return *known.constant;
    const tensor* source = op.inputs.empty() ? nullptr : editor_.about(op.inputs[0]).constant;
    if (source != nullptr &&
        (op.type == "Reshape" || op.type == "Flatten" || op.type == "Squeeze" || op.type == "Unsqueeze")) {
      tensor reshaped = *source;
      reshaped.dims = *dims;
      return reshaped;
    }
    return known.has_value ? encode_elements(known.type, *dims, known.value) : std::nullopt;
  }

  /// Runs the node's kernel on tensors that are too large for the analysis.
  [[nodiscard]] std::optional<tensor> computed(const node& op, std::size_t budget) const {
    const fact& wanted = editor_.about(op.outputs[0]);
    const inference_table::row found = editor_.operator_of(op);
    if (!has_elements(wanted.type) || !wanted.count() ||
        to_index(*wanted.count()) > budget / to_index(info(wanted.type).bits / 8))
      return std::nullopt;
    workspace scratch;
    scratch.limits.elements = most_folded_elements;
    scratch.set_purpose(analysis_purpose::rewrite);
    operator_call given{{}, op.attributes, 1, editor_.opset()};
    for (const value_id id : op.inputs)
      given.inputs.push_back(id == value_id::none ? editor_.about(id)
                                                  : scratch.constant_of(*editor_.about(id).constant));
    const result<operator_outputs> out = infer_call(scratch, *found.decl, *found.entry, given);
    return out && out->front().has_value ? encode_elements(wanted.type, *constant_dims(wanted), out->front().value)
                                         : std::nullopt;
  }

  graph_editor& editor_;
  std::int64_t room_;
};

}  // namespace graft::detail
