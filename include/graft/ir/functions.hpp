// Finding the function that a node calls, and the attributes that its body refers to.
#pragma once

#include <graft/ir/model.hpp>
#include <map>

namespace graft {

class function_index {
 public:
  explicit function_index(const model& source);

  /// Null if the model defines no function for this node.
  [[nodiscard]] const function* find(const node& op) const;

 private:
  std::map<std::array<std::string_view, 3>, const function*> by_name_;
};

/// `attributes` with each reference replaced by the caller's argument, or else the default, or else left out.
[[nodiscard]] attribute_list resolve_references(const attribute_list& attributes, const attribute_list& arguments,
                                                const attribute_list& defaults);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/functions.ipp>
#endif
