// Kinds of operator whose rules are all alike. An operator gets them by deriving from one of these, and its own
// specialization of a trait prevails.
#pragma once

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

// These bring no rule. They tell the passes what they would otherwise have to know by name.

/// Its two inputs may change places.
struct commutative {};
/// Output 0 is input 0.
struct identity {};
/// Its attributes hold its output.
struct constant {};
/// Output 0 is input 0 with its dims in another order.
struct permuting {};
/// Output 0 is input 0 in another element type.
struct casting {};
/// Its output can be tiny everywhere, and then it turns an absolute error of its input into a relative one.
struct exponential {};
/// The last bit of a real input can change a real output by much. One that turns reals into another type need not say
/// so.
struct discontinuous {};
/// It turns reals into another type, but only by whether they are finite.
struct tests_finiteness {};
/// It reads the dims of input 0, and none of its elements.
struct measuring {};
/// It turns reals into their stored form, with a scale and a zero point as inputs 1 and 2.
struct quantizing {};
/// The inverse of `quantizing`.
struct dequantizing {};
/// Its schema says `random`, but it is so only where the node has the last of its inputs.
struct random_in_training {};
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

}  // namespace graft
