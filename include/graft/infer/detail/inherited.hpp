// The assumptions that an earlier rewrite has stored in a model.
#pragma once

#include <graft/expr/parse.hpp>
#include <graft/expr/print.hpp>
#include <graft/infer/analysis.hpp>
#include <graft/ir/assumptions.hpp>

namespace graft::detail {

/// Whether an item is one of those that record `inference_options::inputs` and `sizes`.
[[nodiscard]] inline bool fixes_size(std::string_view item) {
  const std::size_t sign = item.rfind(" == ");
  return item.ends_with(']') ||
         (sign != std::string_view::npos && item.find_first_of("%*+/") == std::string_view::npos &&
          item.find_first_not_of("0123456789", sign + 4) == std::string_view::npos);
}

/// An item with the names that the sizes have now; nothing if it has nothing left to say. One that is no condition on
/// the model's symbols is a remark, whose condition is unknown.
[[nodiscard]] inline std::optional<assumption> inherited(const std::string& item, symbol_lookup size_now) {
  bool renamed = false;
  const result<condition> stated = parse_condition(item, [&](std::string_view name) {
    const expr size = size_now(name);
    renamed = renamed || symbol_name(size) != name;
    return size;
  });
  if (!stated || !renamed) return assumption{stated ? *stated : condition(), item};
  return proved(*stated) ? std::nullopt : std::optional(assumption{*stated, to_string(*stated)});
}

}  // namespace graft::detail
