#pragma once

#include <algorithm>
#include <graft/registry/schema.hpp>

namespace graft {

GRAFT_INLINE std::string to_string(const schema& decl) {
  return concat({decl.domain, decl.domain.empty() ? "" : "::", decl.name});
}

GRAFT_INLINE std::string to_string(opset_range range) {
  if (range.last == opset_range::open) return concat({range.first, "+"});
  return range.first == range.last ? concat({range.first}) : concat({range.first, "-", range.last});
}

namespace detail {
/// A list counts as 0 if it holds nothing else.
[[nodiscard]] inline std::optional<std::int64_t> number_in(const attribute_value& value) {
  if (const auto* reals = value.get<std::vector<float>>())
    return std::ranges::all_of(*reals, [](float x) { return x == 0; }) ? std::optional(0) : std::nullopt;
  if (const auto* flag = value.get<bool>()) return *flag ? 1 : 0;
  return value.get<std::int64_t>() != nullptr ? std::optional(*value.get<std::int64_t>()) : std::nullopt;
}
}  // namespace detail

GRAFT_INLINE bool accounts_for(const schema& decl, const attribute& given) {
  if (decl.attributes.find(given.name) < decl.attributes.size() || given.name.starts_with('_') || decl.ignored == "*")
    return true;
  const std::string words = concat({" ", decl.ignored, " "});
  const auto lists = [&](std::string_view ending) {
    return words.find(concat({" ", given.name, ending})) != std::string::npos;
  };
  const std::optional<std::int64_t> number = detail::number_in(given.value);
  return lists(" ") || (number && lists(concat({"=", *number, " "})));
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
