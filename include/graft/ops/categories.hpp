// Kinds of operator whose rules are all alike. An operator gets them by deriving from one of these, and its own
// specialization of a trait prevails.
#pragma once

#include <graft/define/math/movement.hpp>
#include <graft/slice/math/elementwise.hpp>
#include <graft/slice/math/reshape.hpp>

namespace graft {

// These tell lower/lowering.hpp which operators get their lowerings from the headers of targets/.
namespace ge {
struct target;
}
namespace onnx {
struct target;
void has_builtin_lowerings(const void*, const ge::target*);
void sums_products_only_by_rule(const void*);  // for infer/cost_rule.hpp
}  // namespace onnx
namespace microsoft {
using onnx::has_builtin_lowerings;
}
namespace npu {
using onnx::has_builtin_lowerings;
}
namespace ge {
void has_builtin_lowerings(const void*, const onnx::target*);
}

namespace category {
/// Output 0 has the dims of input 0.
struct same_shape {};
/// Also, each element depends only on the element of input 0 at the same place, and on the other inputs as a whole.
struct pointwise : same_shape {};
/// All inputs broadcast against each other.
struct elementwise {};
/// Output 0 holds the elements of input 0 in their order. The operator has its own shape rule.
struct reshaping {};
/// Along each axis that its slice inferer declares, it runs on a piece just as it runs on the whole.
struct piecewise {};
}  // namespace category

namespace math {
struct same_shape_rule {
  static void apply(node_context c) { c.set(0, c.dims(0)); }
};
struct broadcast_rule {
  static void apply(node_context c) { broadcast_inputs(c); }
};
struct identity_rule {
  static void apply(node_context c) { c.set(0, c.input(0)); }
};
}  // namespace math

template <std::derived_from<category::same_shape> Op> struct shape_rule<Op> : math::same_shape_rule {};
template <std::derived_from<category::pointwise> Op> struct slice_inferer<Op> : math::unary_inferer {};

template <std::derived_from<category::elementwise> Op> struct shape_rule<Op> : math::broadcast_rule {};
template <std::derived_from<category::elementwise> Op> struct slice_inferer<Op> : math::broadcast_inferer {};

template <std::derived_from<category::reshaping> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) {
    shape_rule<Op>::apply(c);
    math::keep_elements(c);
  }
};
template <std::derived_from<category::reshaping> Op> struct slice_inferer<Op> : math::reshape_inferer {};
template <std::derived_from<category::reshaping> Op> struct definition<Op> : math::keeps_order {};

}  // namespace graft
