// What a declared type states.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft::detail {

using name_set = std::set<std::string, std::less<>>;

[[nodiscard]] inline bool is_named(const dimension& dim) {
  return !dim.size && dim.name && !dim.name->empty() && *dim.name != "?" && *dim.name != "-1" && *dim.name != "None";
}

/// The fact that a declared type states. `dim_of` gives each dim of the outermost tensor.
[[nodiscard]] inline fact declared_fact(workspace& space, const value_type& type,
                                        function_ref<expr(const dimension&, std::size_t)> dim_of) {
  fact out{.kind = type.kind == value_kind::absent ? value_kind::unknown : type.kind, .type = type.type};
  if (type.kind == value_kind::sparse_tensor) out.kind = value_kind::tensor;
  if (type.dims) {
    shape dims;
    for (const dimension& dim : *type.dims) dims.push_back(dim_of(dim, dims.size()));
    out = space.tensor_of(type.type, dims);
  }
  if (type.item) {
    // The items of a sequence may differ in every dim that is not a number.
    const auto numbers_only = [](const dimension& dim, std::size_t) {
      return dim.size >= 0 ? expr(*dim.size) : expr();
    };
    const fact item = type.kind == value_kind::optional ? declared_fact(space, *type.item, dim_of)
                                                        : declared_fact(space, *type.item, numbers_only);
    out.items = space.keep(std::span(&item, 1));
  }
  return out;
}

}  // namespace graft::detail
