// What `check` reports.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// For a caller that minds only some faults, as onnx's shape inference does.
enum class fault_topic : std::uint8_t { other, operands, stored_type, input_shape };

[[nodiscard]] constexpr std::string_view to_string(fault_topic topic) {
  constexpr std::array names{"other", "operands", "stored_type", "input_shape"};
  return names[static_cast<std::size_t>(topic)];
}

struct finding : error {
  finding(error fault, fault_topic about = fault_topic::other) : error(std::move(fault)), topic(about) {}

  fault_topic topic;
};

struct findings {
  /// None for a valid model. One that belongs to a node has its name.
  std::vector<finding> faults;
  /// Where the sizes that were given break a guard: the nearest that work, if there are any.
  std::optional<bindings> nearest{};
  /// What could not be checked, and what is amiss though neither onnx's checker nor onnxruntime refuses it.
  std::vector<std::string> warnings{};
};

}  // namespace graft
