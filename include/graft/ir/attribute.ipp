#pragma once

#include <graft/ir/attribute.hpp>

namespace graft {

GRAFT_INLINE attribute_value::~attribute_value() = default;

GRAFT_INLINE attribute_value::attribute_value(const char* value) : attribute_value(std::string(value)) {}

GRAFT_INLINE attribute_list::attribute_list(std::initializer_list<attribute> entries) : vector(entries) {}
GRAFT_INLINE attribute_list::attribute_list(const attribute_list& other) = default;
GRAFT_INLINE attribute_list& attribute_list::operator=(const attribute_list& other) = default;
GRAFT_INLINE attribute_list::~attribute_list() = default;

GRAFT_INLINE void attribute_list::set(std::string_view name, attribute_value value) {
  const attribute* old = find(name);
  attribute& place = old != nullptr ? (*this)[to_index(old - data())] : emplace_back();
  place = attribute{std::string(name), std::move(value)};
}

GRAFT_INLINE void attribute_list::remove(std::string_view name) {
  std::erase_if(*this, [&](const attribute& entry) { return entry.name == name; });
}

}  // namespace graft
