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

[[nodiscard]] inline bool excludes_only_zero(std::string_view item) {
  arena positive;
  const result<condition> stated = parse_condition(item, positive);
  return stated && proved(*stated);
}

/// Assumes an item, and adds it to `kept` in the names that the sizes have now. One that is no condition on the model's
/// symbols is a remark, which is only passed on.
inline result<> inherit_assumption(const std::string& item, symbol_lookup size_now, analysis_purpose purpose,
                                   std::vector<std::string>& kept) {
  bool renamed = false;
  const result<condition> stated = parse_condition(item, [&](std::string_view name) {
    const expr size = size_now(name);
    renamed = renamed || symbol_name(size) != name;
    return size;
  });
  if (!stated || !renamed)
    kept.push_back(item);
  else if (!proved(*stated))
    kept.push_back(to_string(*stated));
  // The model may fail at such a 0, but the next rewrite must not make it give other numbers there.
  if (!stated || (purpose != analysis_purpose::report && excludes_only_zero(item)) || assume(*stated)) return {};
  return failure(error_kind::request, {"the model holds only where ", printable(item), ", which these sizes break"});
}

}  // namespace graft::detail
