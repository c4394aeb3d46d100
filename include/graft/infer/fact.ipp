#pragma once

#include <graft/infer/fact.hpp>

namespace graft {

GRAFT_INLINE std::string to_string(const shape& dims) { return "[" + join(dims) + "]"; }

GRAFT_INLINE std::string to_string(const integer_list& items) { return "[" + join(items) + "]"; }

GRAFT_INLINE std::string to_string(const fact& known) {
  if (known.kind == value_kind::tensor || known.kind == value_kind::unknown)
    return concat({known.type == dtype::undefined ? "?" : to_string(known.type), "[",
                   known.ranked ? join(known.dims) : "...", "]"});
  if (known.items.empty()) return std::string(to_string(known.kind));
  return concat({known.kind, " of ", join(known.items.first(std::min<std::size_t>(known.items.size(), 4))),
                 known.items.size() > 4 ? ", ..." : ""});
}

GRAFT_INLINE std::optional<std::vector<std::int64_t>> constant_dims(const fact& known) {
  std::vector<std::int64_t> out;
  for (const expr dim : known.dims) {
    if (!dim.is_constant()) return std::nullopt;
    out.push_back(dim.offset());
  }
  return known.ranked ? std::optional(std::move(out)) : std::nullopt;
}

GRAFT_INLINE bool is_exact(const fact& known) {
  if (known.kind == value_kind::tensor)
    return known.type != dtype::undefined && known.ranked &&
           std::none_of(known.dims.begin(), known.dims.end(),
                        [](expr dim) { return origin_of(dim) == symbol_origin::lost; });
  return known.kind != value_kind::unknown &&
         std::all_of(known.items.begin(), known.items.end(), [](const fact& item) { return is_exact(item); });
}

}  // namespace graft
