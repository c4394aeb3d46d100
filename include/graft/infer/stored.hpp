// The shapes that a file stores: used where no rule can answer, and compared with what is proved everywhere else.
#pragma once

#include <graft/expr/parse.hpp>
#include <graft/infer/declared.hpp>
#include <graft/infer/rules.hpp>
#include <graft/ir/ge.hpp>
#include <graft/ir/ge_ports.hpp>

namespace graft::detail {

/// For each value, its stored type or null.
[[nodiscard]] inline std::vector<const value_type*> stored_types(const graph& source) {
  std::vector<const value_type*> out(source.values.size());
  for (const std::vector<declaration>* list : {&source.value_info, &source.outputs})
    for (const declaration& stored : *list)
      if (stored.value != value_id::none && stored.type.kind != value_kind::absent &&
          (stored.type.dims || out[to_index(stored.value)] == nullptr))
        out[to_index(stored.value)] = &stored.type;
  return out;
}

/// A stored name counts only as a formula in the symbols that exist; any other says nothing about the size.
[[nodiscard]] inline fact trusted_fact(workspace& space, const value_type& stored) {
  fact out = declared_fact(space, stored, [&](const dimension& dim, std::size_t) {
    if (!is_named(dim)) return dim.size >= 0 ? expr(*dim.size) : expr();
    const auto input_symbol = [&](std::string_view name) {
      const expr symbol = space.symbols.find_symbol(name);
      return origin_of(symbol) == symbol_origin::input ? symbol : expr();
    };
    const expr renamed = input_symbol(to_identifier(*dim.name));
    const result<expr> formula = renamed.known() ? renamed : parse_expr(*dim.name, input_symbol);
    return formula ? *formula : expr();
  });
  out.trusted = true;
  name_unknown_dims(space, out);
  return out;
}

[[nodiscard]] inline bool contradicts(const value_type& stored, const fact& proved) {
  if (stored.kind != value_kind::tensor || proved.kind != value_kind::tensor || proved.trusted) return false;
  if (stored.type != proved.type && stored.type != dtype::undefined && proved.type != dtype::undefined) return true;
  if (!stored.dims || !proved.ranked) return false;
  return !std::equal(stored.dims->begin(), stored.dims->end(), proved.dims.begin(), proved.dims.end(),
                     [](const dimension& dim, expr size) {
                       return !(dim.size >= 0) || identical(size, *dim.size) || origin_of(size) != symbol_origin::input;
                     });
}

[[nodiscard]] inline std::string spelled(const value_type& stored) {
  if (stored.kind != value_kind::tensor) return concat({"a ", to_string(stored.kind)});
  std::vector<std::string> dims;
  for (const dimension& dim : stored.dims.value_or(std::vector<dimension>()))
    dims.push_back(dim.size ? std::to_string(*dim.size) : printable(dim.name.value_or("?")));
  return concat({stored.type, "[", stored.dims ? join(dims) : "...", "]"});
}

inline void warn_of_stale_shapes(const graph& source, std::span<const fact> facts, std::vector<std::string>& warnings) {
  constexpr std::size_t named = 3;
  std::size_t stale = 0;
  for (const std::vector<declaration>* list : {&source.outputs, &source.value_info}) {
    for (const declaration& stored : *list) {
      if (stored.value == value_id::none || !contradicts(stored.type, facts[to_index(stored.value)]) || ++stale > named)
        continue;
      warnings.push_back(concat({"the file stores ", quote(source.values.name(stored.value)), " as ",
                                 spelled(stored.type), ", but it is ", facts[to_index(stored.value)]}));
    }
  }
  if (stale > named) warnings.push_back(concat({stale - named, " more stored shapes are stale"}));
}

}  // namespace graft::detail
