// The host's own IR. Its sizes and guards are graft's formulas.
#pragma once

#include <graft/expr/expr.hpp>
#include <string>
#include <vector>

namespace host {
struct buffer {
  graft::expr rows, columns;
  std::vector<float> data{};  // of a constant
};

/// Computes element `[r][c]` of `result` by a C expression over the buffers `b0`, `b1`, ...
struct step {
  std::size_t result;
  std::string element;
};

struct program {
  std::vector<std::string> sizes;  // the names of the input's dims
  std::vector<graft::condition> guards;
  std::vector<buffer> buffers;
  std::vector<step> steps;
  std::size_t input = 0, output = 0;
  graft::expr work = 0;
};

[[nodiscard]] std::string to_c(graft::expr formula);
/// Defines `long run(long size..., const float* input, float* output)`, which returns the size of its output, or -1.
[[nodiscard]] std::string to_c(const program& compiled);
}  // namespace host
