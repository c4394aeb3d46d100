// The dims that a tensor has once it is laid out for an Ascend chip.
#pragma once

#include <graft/infer/node_context.hpp>

namespace graft::math {

/// `from` has a letter for each of `dims`, as NCHW does, or is ND. The chip takes channels in blocks of `block`.
/// Nothing for a layout that graft does not know.
[[nodiscard]] inline std::optional<shape> laid_out(const shape& dims, std::string_view from, std::string_view to,
                                                   std::int64_t block) {
  constexpr std::int64_t rows = 16;  // of a fractal
  if (from == to || to == "ND") return dims;
  if (to == "FRACTAL_NZ" && dims.size() >= 2) {
    shape out = std::span<const expr>(dims).first(dims.size() - 2);
    for (const expr dim :
         {ceil_div(dims.back(), block), ceil_div(dims[dims.size() - 2], rows), expr(rows), expr(block)})
      out.push_back(dim);
    return out;
  }
  if (dims.size() == 1) from = "C";
  if (from.size() != dims.size() || from.find('C') == std::string_view::npos) return std::nullopt;
  const auto dim = [&](char letter) { return from.find(letter) < dims.size() ? dims[from.find(letter)] : expr(1); };
  const expr blocks = ceil_div(dim('C'), block);
  if (to == "NC1HWC0") return shape{dim('N'), blocks, dim('H'), dim('W'), block};
  if (to == "NDC1HWC0") return shape{dim('N'), dim('D'), blocks, dim('H'), dim('W'), block};
  if (to == "FRACTAL_Z" || to == "FRACTAL_Z_3D")
    return shape{dim('D') * blocks * dim('H') * dim('W'), ceil_div(dim('N'), rows), rows, block};
  if (!std::is_permutation(from.begin(), from.end(), to.begin(), to.end())) return std::nullopt;
  shape out;
  for (const char letter : to) out.push_back(dim(letter));
  return out;
}

}  // namespace graft::math
