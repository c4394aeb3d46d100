// What onnxruntime allows of its operators on blocked channels.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/microsoft/nchwc.hpp>

namespace graft {

template <> struct contract<nchwc::AveragePool> : clauses {
  static constexpr std::array all{takes("X Y", float32), has_attribute("kernel_shape").needed()};
};
template <> struct contract<nchwc::Conv> : clauses {
  static constexpr std::array all{takes("X W B Sum Y", float32)};
};
template <> struct contract<nchwc::GlobalAveragePool> : clauses {
  static constexpr std::array all{takes("X Y", float32)};
};
template <> struct contract<nchwc::GlobalMaxPool> : clauses {
  static constexpr std::array all{takes("X Y", float32)};
};
template <> struct contract<nchwc::MaxPool> : clauses {
  static constexpr std::array all{takes("X Y", float32), has_attribute("kernel_shape").needed()};
};
template <> struct contract<nchwc::ReorderInput> : clauses {
  static constexpr std::array all{takes("X Y", float32)};
};
template <> struct contract<nchwc::ReorderOutput> : clauses {
  static constexpr std::array all{takes("X Y", float32)};
};
template <> struct contract<nchwc::Upsample> : clauses {
  static constexpr std::array all{takes("X Y", float32)};
};

}  // namespace graft
