// The trait that says how an operator runs on padded tensors, where its definition does not, and the shared rules.
//
// A padded model is written with ONNX's operators, so the context in pad/rule.hpp comes after their headers. A rule in
// one of those is therefore a template, which only a program that pads compiles.
#pragma once

#include <graft/infer/context.hpp>
#include <graft/infer/math/resize.hpp>
#include <graft/registry/trait.hpp>

namespace graft {

class padding_context;

template <operator_type Op> using pad_context = operator_context<Op, padding_context>;

/// Specialize with `static void apply(pad_context<Op>)`.
template <class Op> struct pad_rule : unspecialized {};

/// Ports are in ONNX's order. pad/rule.hpp brings the definitions.
namespace math {
GRAFT_INLINE void pad_recurrence(padding_context c, std::size_t time, bool runs_forward);
GRAFT_INLINE void pad_range(padding_context c);
GRAFT_INLINE void pad_resize(padding_context c, const resize_spec& spec);
GRAFT_INLINE void pad_nonzero(padding_context c);
GRAFT_INLINE void pad_compress(padding_context c, std::optional<std::size_t> axis);
GRAFT_INLINE void pad_top_k(padding_context c, std::size_t axis, bool takes_largest);
GRAFT_INLINE void pad_suppression(padding_context c);
/// Without an axis, the last dim of the indices holds coordinates.
GRAFT_INLINE void pad_scatter(padding_context c, std::optional<std::size_t> axis);
}  // namespace math

}  // namespace graft
