// Turns the declared inputs of a model, and the user's options, into facts.
#pragma once

#include <graft/expr/parse.hpp>
#include <graft/infer/analysis.hpp>
#include <set>

namespace graft::detail {

using name_set = std::set<std::string, std::less<>>;

[[nodiscard]] inline bool is_named(const dimension& dim) {
  return !dim.size && dim.name && !dim.name->empty() && *dim.name != "?" && *dim.name != "-1";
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

class input_binder {
 public:
  input_binder(const model& source, const inference_options& options, const name_set& may_be_zero, workspace& space)
      : graph_(source.main), options_(options), may_be_zero_(may_be_zero), space_(space) {}

  result<> bind(std::span<fact> facts) {
    for (const declaration& input : graph_.inputs) {
      if (input.value == value_id::none) return failure({"an input has no name"});
      if (input.type.dims) reserve(*input.type.dims);
    }
    for (const auto& [name, dims] : options_.inputs) reserve(dims);
    if (result<> verdict = read_overrides(); !verdict) return verdict;
    for (const std::string& text : options_.assumptions) find_zero_sizes(text);
    for (const declaration& input : graph_.inputs) {
      const std::string_view name = graph_.values.name(input.value);
      value_type type = input.type;
      if (const auto given = options_.inputs.find(name); given != options_.inputs.end()) type.dims = given->second;
      fact& out = facts[to_index(input.value)];
      out =
          declared_fact(space_, type, [&](const dimension& dim, std::size_t axis) { return size_of(dim, name, axis); });
      out.input_dims = out.dims.data();
    }
    for (const auto& [name, size] : options_.sizes) {
      if (const std::optional<std::int64_t> given = replaced_size(name)) {
        if (*given != size)
          return failure(error_kind::request,
                         {quote(name), " is bound to ", size, ", but the dims given for an input make it ", *given});
      } else if (!used_.contains(name))
        return failure(error_kind::request, {"no input has a dim named ", quote(name),
                                             used_.empty() ? "" : "; there are ", printable(join(used_))});
      if (size < 0) return failure(error_kind::request, {"expected a size for ", quote(name), ", found ", size});
    }
    return assume_all();
  }

 private:
  void reserve(const std::vector<dimension>& dims) {
    for (const dimension& dim : dims)
      if (is_named(dim) && !taken_.contains(*dim.name) && to_identifier(*dim.name) == *dim.name)
        taken_.insert(*dim.name);
  }

  /// A name that the user replaces in one input is replaced in those that the user does not mention, too.
  result<> read_overrides() {
    std::unordered_map<std::string_view, const declaration*> by_name;
    for (const declaration& input : graph_.inputs) by_name[graph_.values.name(input.value)] = &input;
    for (const auto& [name, dims] : options_.inputs) {
      const auto input = by_name.find(name);
      if (input == by_name.end()) return failure(error_kind::request, {"the model has no input ", quote(name)});
      const std::optional<std::vector<dimension>>& declared = input->second->type.dims;
      if (!declared) continue;
      if (declared->size() != dims.size())
        return failure(error_kind::request,
                       {"input ", quote(name), " has ", declared->size(), " dims, but ", dims.size(), " were given"});
      for (std::size_t k = 0; k < dims.size(); ++k) {
        if (is_named((*declared)[k])) renamed_.emplace(*(*declared)[k].name, dims[k]);
        if (is_named(dims[k])) renamed_.insert_or_assign(*dims[k].name, dims[k]);
      }
    }
    return {};
  }

  [[nodiscard]] std::optional<std::int64_t> replaced_size(std::string_view name) const {
    const auto found = renamed_.find(std::string(name));
    return found != renamed_.end() && found->second.size >= 0 ? found->second.size : std::nullopt;
  }

  /// Finds the symbols whose lower bound an assumption sets to 0.
  void find_zero_sizes(std::string_view text) {
    arena scratch;
    const result<condition> stated =
        parse_condition(text, [&](std::string_view name) { return scratch.symbol(name, {}); });
    if (!stated || !assume(*stated)) return;
    for (const expr symbol : symbols_of(stated->form()))
      if (bounds(simplified(symbol)).lo == 0) zero_by_request_.emplace(symbol_name(symbol));
  }

  [[nodiscard]] std::string identifier_for(const std::string& name) {
    const auto [entry, added] = identifiers_.try_emplace(name);
    if (added) entry->second = to_identifier(name);
    if (added && entry->second != name) entry->second = unused(entry->second);
    return entry->second;
  }

  [[nodiscard]] std::string unused(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second) name = concat({wanted, "_", ++suffix_});
    return name;
  }

  [[nodiscard]] expr size_of(const dimension& declared, std::string_view input, std::size_t axis) {
    const auto renamed = is_named(declared) ? renamed_.find(*declared.name) : renamed_.end();
    const dimension& dim = renamed != renamed_.end() ? renamed->second : declared;
    if (dim.size >= 0) return *dim.size;
    const std::string name =
        is_named(dim) ? identifier_for(*dim.name) : unused(to_identifier(concat({input, "_", axis})));
    for (const std::string& spelling : {name, dim.name.value_or(name)}) {
      used_.insert(spelling);
      if (const auto bound = options_.sizes.find(spelling); bound != options_.sizes.end()) return bound->second;
    }
    return space_.symbols.symbol(name,
                                 {may_be_zero_.contains(name) || zero_by_request_.contains(name) ? 0 : 1, int64_max});
  }

  result<> assume_all() {
    for (const std::string& text : options_.assumptions) {
      const result<condition> stated = parse_condition(text, [&](std::string_view name) {
        if (const std::optional<std::int64_t> given = replaced_size(name)) return expr(*given);
        const auto bound = options_.sizes.find(name);
        return bound != options_.sizes.end() ? expr(bound->second) : space_.symbols.find_symbol(name);
      });
      if (!stated)
        return failure(error_kind::request, {"in the assumption ", quote(text), ": ", stated.error().message});
      if (!assume(*stated)) return failure(error_kind::request, {"the assumption ", quote(text), " cannot hold"});
    }
    return {};
  }

  const graph& graph_;
  const inference_options& options_;
  const name_set& may_be_zero_;
  workspace& space_;
  name_set taken_, used_, zero_by_request_;
  std::map<std::string, std::string> identifiers_;
  std::map<std::string, dimension> renamed_;
  std::size_t suffix_ = 1;
};

}  // namespace graft::detail
