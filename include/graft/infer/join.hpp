// What is known of a value that is one of two.
#pragma once

#include <graft/infer/workspace.hpp>

namespace graft {

/// `a` where `when` holds and `b` elsewhere. If `when` is unknown, only what they agree on.
[[nodiscard]] inline expr either(condition when, expr a, expr b) {
  return identical(a, b) ? a : when.known() && a.known() && b.known() ? select(when, a, b) : expr();
}

/// One fact that covers all of `items`.
[[nodiscard]] inline fact summary(workspace& space, std::span<const fact> items);

[[nodiscard]] inline fact either(workspace& space, condition when, const fact& a, const fact& b) {
  if (a.kind != b.kind) return {};
  fact out{.kind = a.kind, .type = a.type == b.type ? a.type : dtype::undefined, .trusted = a.trusted || b.trusted};
  out.constant = a.constant == b.constant ? a.constant : nullptr;
  out.length = either(when, a.length, b.length);
  if (a.lists_items() && b.lists_items() && identical(a.length, b.length)) {
    const std::span<fact> items = space.keep(a.items);
    for (std::size_t k = 0; k < items.size(); ++k) items[k] = either(space, when, a.items[k], b.items[k]);
    out.items = items;
  } else if (!a.items.empty() || !b.items.empty()) {
    const fact first = summary(space, identical(a.length, 0) ? b.items : a.items);
    const fact both = either(space, {}, first, summary(space, identical(b.length, 0) ? a.items : b.items));
    out.items = space.keep(std::span(&both, 1));
  }
  if (!a.ranked || !b.ranked || a.dims.size() != b.dims.size()) return out;
  const std::span<expr> dims = space.keep(a.dims);
  for (std::size_t k = 0; k < dims.size(); ++k) dims[k] = either(when, a.dims[k], b.dims[k]);
  out.ranked = true;
  out.dims = dims;
  if (!a.has_value || !b.has_value || !identical(a.dims, b.dims)) return out;
  const std::span<element> value = space.keep(a.value);
  for (std::size_t k = 0; k < value.size(); ++k)
    if (!identical(a.value[k], b.value[k])) value[k] = either(when, a.value[k].integer(), b.value[k].integer());
  out.has_value = std::ranges::any_of(value, [](element item) { return item.known(); });
  if (out.has_value) out.value = value;
  return out;
}

[[nodiscard]] inline fact summary(workspace& space, std::span<const fact> items) {
  fact out = items.empty() ? fact{} : items[0];
  for (const fact& item : items) out = either(space, {}, out, item);
  return out;
}

/// `inferred` with `change` applied to every formula in it.
[[nodiscard]] inline fact transformed(workspace& space, const fact& inferred, function_ref<expr(expr)> change) {
  fact out = inferred;
  const std::span<expr> dims = space.keep(inferred.dims);
  for (expr& dim : dims) dim = change(dim);
  const std::span<element> value = space.keep(inferred.value);
  for (element& item : value)
    if (!item.literal()) item = change(item.integer());
  const std::span<fact> items = space.keep(inferred.items);
  for (fact& item : items) item = transformed(space, item, change);
  out.dims = dims;
  out.value = value;
  out.items = items;
  out.length = change(inferred.length);
  out.extremes = {};
  out.ceiling = {};
  return out;
}

}  // namespace graft
