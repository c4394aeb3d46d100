// The dims that the user gives in place of the declared ones.
#pragma once

#include <graft/infer/declared.hpp>

namespace graft::detail {

/// The rest of the dim, such as its denotation, stays.
inline void set_extent(dimension& dim, const dimension& extent) {
  dim.size = extent.size;
  dim.name = extent.name;
}

/// A name that the user replaces in one input is replaced in those that the user does not mention, too.
class given_dims {
 public:
  explicit given_dims(const inference_options& options) : given_(options.inputs) {}

  result<> read(const graph& main, bound_inputs& out) {
    if (given_.empty()) return {};
    std::unordered_map<std::string_view, const declaration*> by_name;
    for (const declaration& input : main.inputs) {
      by_name[main.values.name(input.value)] = &input;
      for (const dimension& dim : input.type.dims.value_or(std::vector<dimension>()))
        if (dim.name) declared_names_.insert(*dim.name);
    }
    for (const auto& [name, dims] : given_) {
      const auto input = by_name.find(name);
      if (input == by_name.end()) return failure(error_kind::request, {"the model has no input ", quote(name)});
      for (const dimension& dim : dims)
        if (result<> verdict = admit(dim); !verdict) return verdict;
      const std::optional<std::vector<dimension>>& declared = input->second->type.dims;
      if (!declared) continue;
      if (declared->size() != dims.size())
        return failure(error_kind::request,
                       {"input ", quote(name), " has ", declared->size(), " dims, but ", dims.size(), " were given"});
      for (std::size_t k = 0; k < dims.size(); ++k) note_replacement((*declared)[k], dims[k], out);
    }
    return {};
  }

  [[nodiscard]] value_type applied_to(value_type type, std::string_view input) const {
    const auto given = given_.find(input);
    if (given != given_.end() && !type.dims) type.dims = given->second;
    for (std::size_t k = 0; type.dims && k < type.dims->size(); ++k) {
      dimension& dim = (*type.dims)[k];
      const auto renamed = is_named(dim) ? renamed_.find(*dim.name) : renamed_.end();
      if (given != given_.end())
        set_extent(dim, given->second[k]);
      else if (renamed != renamed_.end())
        set_extent(dim, renamed->second);
    }
    if (type.item) *type.item = applied_to(*type.item, {});
    return type;
  }

  /// The number that stands where the model has this name, unless the user has given the name to another dim.
  [[nodiscard]] std::optional<std::int64_t> size_in_place_of(std::string_view name) const {
    const auto found = renamed_.find(name);
    return found != renamed_.end() && found->second.size >= 0 && !given_names_.contains(name) ? found->second.size
                                                                                              : std::nullopt;
  }

 private:
  /// A name is made an identifier, so a formula would quietly become one new symbol.
  result<> admit(const dimension& dim) {
    if (dim.size && *dim.size < -1) return failure(error_kind::request, {"expected a size, found ", *dim.size});
    if (!is_named(dim)) return {};
    given_names_.insert(*dim.name);
    if (dim.name->find_first_of("+-*/%()<>=^") == std::string::npos || declared_names_.contains(*dim.name)) return {};
    return failure(error_kind::request, {"expected a size or a name as a dim, found the formula ", quote(*dim.name),
                                         "; name the dim, and state the formula as an assumption"});
  }

  void note_replacement(const dimension& declared, const dimension& given, bound_inputs& out) {
    if (!is_named(declared)) {
      out.resized = out.resized || (declared.size >= 0 && declared.size != given.size);
      return;
    }
    const auto [entry, is_first] = renamed_.emplace(*declared.name, given);
    const bool stays_tied =
        entry->second.size == given.size && entry->second.name == given.name && (given.size >= 0 || is_named(given));
    out.resized = out.resized || (!is_first && !stays_tied);
    if (given.name != declared.name) out.replaced_names.insert(*declared.name);
  }

  const decltype(inference_options::inputs)& given_;
  name_set declared_names_, given_names_;
  std::map<std::string, dimension, std::less<>> renamed_;
};

}  // namespace graft::detail
