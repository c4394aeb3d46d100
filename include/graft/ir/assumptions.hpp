// What a rewritten model takes for granted, as it is stored in the model.
#pragma once

#include <graft/ir/model.hpp>
#include <set>

namespace graft {

/// The key of ONNX's metadata, and the name of a GE model's attribute.
inline constexpr std::string_view assumptions_key = "graft.assumes";

/// Conditions on the input sizes, and remarks for a reader. In the file they are one text, with "; " between them.
[[nodiscard]] inline std::vector<std::string> assumptions_of(const model& source) {
  std::string_view text;
  for (const auto& [key, stored] : source.metadata)
    if (key == assumptions_key) text = stored;
  if (const auto* stored = source.attributes.get<std::string>(assumptions_key)) text = *stored;
  std::vector<std::string> items;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(';'), text.size()), begin = text.find_first_not_of(' ');
    if (begin < end) items.emplace_back(text.substr(begin, end - begin));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return items;
}

/// Stores each of `items` once, in place of what was stored.
inline void set_assumptions(model& target, std::span<const std::string> items) {
  std::set<std::string_view> seen;
  std::vector<std::string_view> distinct;
  for (const std::string& item : items)
    if (seen.insert(item).second) distinct.push_back(item);
  std::erase_if(target.metadata, [](const auto& entry) { return entry.first == assumptions_key; });
  target.attributes.remove(assumptions_key);
  if (distinct.empty()) return;
  if (target.dialect == dialect::ge)
    target.attributes.set(assumptions_key, join(distinct, "; "));
  else
    target.metadata.emplace_back(assumptions_key, join(distinct, "; "));
}

}  // namespace graft
