#pragma once

#include <graft/rewrite/rewrite.hpp>

namespace graft {

GRAFT_INLINE value_id rewrite_site::in(std::size_t port) const {
  return port < op_->inputs.size() ? op_->inputs[port] : value_id::none;
}

GRAFT_INLINE void rewrite_site::replace_with(value_id value) const {
  if (ok()) editor_->replace(op_->outputs[0], value);
}

GRAFT_INLINE void rewrite_site::become(std::string_view type, value_list inputs, attribute_list attributes) const {
  if (!ok()) return;
  editor_->insert({std::string(type), std::move(inputs), op_->outputs, std::move(attributes), op_->name});
  editor_->erase();
}

}  // namespace graft
