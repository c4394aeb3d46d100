// Asking for the definition of a node or of an operator, joining two definitions, and printing one.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// An output of a node of the main graph. The error says why it has no definition.
result<defined_tensor> definition_of(const analysis& known, const node& op, std::size_t port = 0);

namespace detail {
result<defined_tensor> define_call(workspace& space, const schema& decl, const inference_entry& entry,
                                   const operator_call& given, std::size_t port);
}

/// The same for an operator in a host's own IR. It takes what `infer_operator` does, and leaves `space` as it was.
template <operator_type Op>
result<defined_tensor> define_operator(workspace& space, const operator_call& given, std::size_t port = 0) {
  return detail::define_call(space, Op::decl, inference_entry::of<Op>(), given, port);
}

result<defined_tensor> define_operator(workspace& space, const inference_table& rules, std::string_view domain,
                                       std::string_view name, const operator_call& given, std::size_t port = 0);

/// `reader`, with the element of `producer` in place of each load of its input `port`. The inputs of the producer get
/// the ports from `first_port` on. A producer that recalls its own elements becomes a stage.
result<defined_tensor> compose(const defined_tensor& reader, std::size_t port, const defined_tensor& producer,
                               std::size_t first_port);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/define/define.ipp>
#endif
