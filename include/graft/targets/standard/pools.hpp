// Pools whose one window is larger than the padded input. onnxruntime runs them, but divides an average either by the
// whole window or by the part that fits, depending on the operator, the opset and its optimizations.
//
// Before opset 19, an AveragePool with `count_include_pad` divides by the whole window. Unless the sizes rule that case
// out, the lowered pool is followed by a Mul, whose factor is 1 at every other size.
#pragma once

#include <graft/targets/standard/terms.hpp>

namespace graft::onnx {

/// For a pool that rounds down. Without a stride such a window takes no step, and no pool runs on an empty image.
[[nodiscard]] inline bool may_overhang(builder c, const math::window_spec& spec, bool channels_last = false) {
  if (spec.ceil_mode || spec.keeps_size()) return false;
  const math::windows sweep = math::pool_windows(c, spec, math::channels{channels_last});
  for (std::size_t k = 0; k < sweep.size(); ++k) {
    const window& w = sweep[k];
    const expr size = max(c.dims(0)[k + (channels_last ? 1 : 2)], 1);
    if (w.stride > 1 && !proved(size + w.before + w.after >= w.reach())) return true;
  }
  return false;
}

/// The sums of undilated windows, divided by the size of a whole window. All runtimes agree on an average of the cells
/// that fit, so that is scaled by their share.
[[nodiscard]] inline term average_of_whole_windows(builder c, term x, const math::window_spec& spec) {
  const term axes = c.constant(math::count_up(2, spec.kernel.size() + 2));
  if (spec.auto_pad != "VALID" && std::ranges::any_of(spec.pads, [](std::int64_t amount) { return amount != 0; }))
    x = emit<Pad>(c, {x, c.constant(spec.pads), term::none, axes});
  const term means = emit<AveragePool>(c, {x}, {{"kernel_shape", spec.kernel}, {"strides", spec.strides}});
  const term sizes = emit<Gather>(c, {emit<Shape>(c, {x}), axes});
  const term fitting = emit<Min>(c, {sizes, c.constant(spec.kernel)});
  const term cells = as_float(c, emit<ReduceProd>(c, {fitting, c.constant({0})}, {{"keepdims", 0}}));
  const dtype type = c.about(x).type;
  const term count = type == dtype::float64 ? cast(c, cells, type) : cells;
  const term whole = number(c, static_cast<float>(checked_product(spec.kernel).value_or(0)), count);
  return multiply(c, means, cast(c, divide(c, count, whole), type));
}

}  // namespace graft::onnx
