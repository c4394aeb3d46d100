#pragma once

#include <graft/ir/attribute.hpp>

namespace graft {

GRAFT_INLINE void attribute_list::set(std::string_view name, attribute_value value) {
  const attribute* old = find(name);
  attribute& place = old != nullptr ? (*this)[to_index(old - data())] : emplace_back();
  place = attribute{std::string(name), std::move(value)};
}

GRAFT_INLINE void attribute_list::remove(std::string_view name) {
  std::erase_if(*this, [&](const attribute& entry) { return entry.name == name; });
}

}  // namespace graft
