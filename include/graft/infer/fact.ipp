#pragma once

#include <graft/infer/fact.hpp>

namespace graft {

GRAFT_INLINE std::string to_string(const shape& dims) { return "[" + join(dims) + "]"; }

GRAFT_INLINE std::string to_string(const integer_list& items) { return "[" + join(items) + "]"; }

GRAFT_INLINE std::string to_string(const fact& inferred) {
  if (inferred.kind == value_kind::tensor || inferred.kind == value_kind::unknown)
    return concat({inferred.type == dtype::undefined ? "?" : to_string(inferred.type), "[",
                   inferred.ranked ? join(inferred.dims) : "...", "]"});
  if (inferred.items.empty()) return std::string(to_string(inferred.kind));
  return concat({inferred.kind, " of ", join(inferred.items.first(std::min<std::size_t>(inferred.items.size(), 4))),
                 inferred.items.size() > 4 ? ", ..." : ""});
}

GRAFT_INLINE std::optional<std::vector<std::int64_t>> constant_dims(const fact& inferred) {
  std::vector<std::int64_t> out;
  for (const expr dim : inferred.dims) {
    if (!dim.is_constant()) return std::nullopt;
    out.push_back(dim.offset());
  }
  return inferred.ranked ? std::optional(std::move(out)) : std::nullopt;
}

GRAFT_INLINE bool is_exact(const fact& inferred) {
  if (inferred.kind == value_kind::tensor)
    return inferred.type != dtype::undefined && inferred.ranked &&
           std::none_of(inferred.dims.begin(), inferred.dims.end(),
                        [](expr dim) { return origin_of(dim) == symbol_origin::lost; });
  return inferred.kind != value_kind::unknown &&
         std::all_of(inferred.items.begin(), inferred.items.end(), [](const fact& item) { return is_exact(item); });
}

}  // namespace graft
