#pragma once

#include <graft/registry/schema.hpp>

namespace graft {

GRAFT_INLINE std::string to_string(const schema& decl) {
  return concat({decl.domain, decl.domain.empty() ? "" : "::", decl.name});
}

GRAFT_INLINE std::string to_string(opset_range range) {
  if (range.last == opset_range::open) return concat({range.first, "+"});
  return range.first == range.last ? concat({range.first}) : concat({range.first, "-", range.last});
}

GRAFT_INLINE result<> verify(const schema& decl, const attribute_list& given) {
  for (const attribute& entry : given)
    if (const std::size_t at = decl.attributes.find(entry.name);
        at < decl.attributes.size() && entry.value.kind() != decl.attributes[at].kind)
      return failure({"expected attribute ", quote(entry.name), " to be ", decl.attributes[at].kind, ", found ",
                      entry.value.kind()});
  for (const attribute_spec& spec : decl.attributes)
    if (spec.required && given.find(spec.name) == nullptr)
      return failure({"expected the attribute ", quote(spec.name), ", found none"});
  return {};
}

}  // namespace graft
