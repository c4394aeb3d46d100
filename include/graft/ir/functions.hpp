// Finding the function that a node calls, and the attributes that its body refers to.
#pragma once

#include <graft/ir/model.hpp>
#include <map>

namespace graft {

class function_index {
 public:
  explicit function_index(const model& source) {
    for (const function& entry : source.functions)
      by_name_[{canonical_domain(entry.domain), entry.name, entry.overload}] = &entry;
  }

  /// Null if the model defines no function for this node.
  [[nodiscard]] const function* find(const node& op) const {
    if (by_name_.empty()) return nullptr;
    const auto found = by_name_.find(
        {canonical_domain(op.domain), op.type, op.overload ? std::string_view(*op.overload) : std::string_view()});
    return found != by_name_.end() ? found->second : nullptr;
  }

 private:
  std::map<std::array<std::string_view, 3>, const function*> by_name_;
};

/// `attributes` with each reference replaced by the caller's argument, or else the default, or else left out.
[[nodiscard]] inline attribute_list resolve_references(const attribute_list& attributes,
                                                       const attribute_list& arguments,
                                                       const attribute_list& defaults) {
  attribute_list out;
  for (const attribute& entry : attributes) {
    const attribute* source = &entry;
    if (const auto* reference = entry.value.get<attribute_reference>()) {
      source = arguments.find(reference->name);
      if (source == nullptr) source = defaults.find(reference->name);
    }
    if (source != nullptr) out.push_back({entry.name, source->value});
  }
  return out;
}

}  // namespace graft
