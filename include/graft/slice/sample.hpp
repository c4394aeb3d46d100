// Small tensors of numbers, on which `check_operator` tries an operator.
#pragma once

#include <graft/infer/math/dense.hpp>

namespace graft {

/// A tensor of numbers, row-major.
struct sample {
  integer_list dims;
  std::vector<double>
      values{};  // left empty, they are drawn at random; given, the input is a constant such as a list of axes
  dtype type = dtype::float32;

  [[nodiscard]] double at(const math::position& place) const {
    std::int64_t flat = 0;
    for (std::size_t k = 0; k < dims.size(); ++k) flat = flat * dims[k] + place[k];
    return values[to_index(flat)];
  }

  [[nodiscard]] shape sizes() const {
    shape out;
    for (const std::int64_t dim : dims) out.push_back(dim);
    return out;
  }
  [[nodiscard]] bool has_dims(const integer_list& others) const {
    return std::equal(dims.begin(), dims.end(), others.begin(), others.end());
  }

  /// A tensor of these dims, with `compute` of each position.
  [[nodiscard]] static sample of(const integer_list& dims, function_ref<double(const math::position&)> compute) {
    sample out{dims};
    math::position place = math::position::filled(dims.size(), 0);
    for (bool more = !dims.contains(0); more; more = math::advance(place, dims)) out.values.push_back(compute(place));
    return out;
  }
};

struct trial {
  std::vector<sample> inputs;
  attribute_list attributes{};
};

/// Computes output 0.
using reference_function = function_ref<sample(const trial&)>;

}  // namespace graft
