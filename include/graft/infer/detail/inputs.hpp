// Turns the declared inputs of a model, and the user's options, into facts.
#pragma once

#include <graft/expr/parse.hpp>
#include <graft/expr/presume.hpp>
#include <graft/infer/analysis.hpp>
#include <graft/ir/assumptions.hpp>
#include <set>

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

class input_binder {
 public:
  input_binder(const model& source, const inference_options& options, const name_set& may_be_zero, workspace& space)
      : graph_(source.main),
        stored_(assumptions_of(source)),
        options_(options),
        may_be_zero_(may_be_zero),
        space_(space) {}

  result<bound_inputs> bind(std::span<fact> facts) && {
    for (const declaration& input : graph_.inputs) {
      if (input.value == value_id::none) return failure({"an input has no name"});
      if (input.type.dims) reserve(*input.type.dims);
    }
    if (const result<> verdict = read_overrides(); !verdict) return verdict.error();
    for (const auto& [name, dims] : options_.inputs) reserve(dims);
    for (const std::string& text : options_.assumptions) find_zero_sizes(text);
    for (const std::string& text : stored_) find_zero_sizes(text);
    for (const declaration& input : graph_.inputs) {
      const std::string_view name = graph_.values.name(input.value);
      value_type& type = out_.types.emplace_back(with_given_dims(input.type, name));
      fact& known = facts[to_index(input.value)];
      known =
          declared_fact(space_, type, [&](const dimension& dim, std::size_t axis) { return size_of(dim, name, axis); });
      known.input_dims = known.dims.data();
      declare_input(space_.symbols, known.items.empty() ? known.dims : known.items[0].dims);
      for (std::size_t k = 0; type.dims && k < known.dims.size(); ++k)
        if (known.dims[k].is_constant()) set_extent((*type.dims)[k], known.dims[k].offset());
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
    if (const result<> verdict = assume_all(); !verdict) return verdict.error();
    return std::move(out_);
  }

 private:
  /// The rest of the dim, such as its denotation, stays.
  static void set_extent(dimension& dim, const dimension& extent) {
    dim.size = extent.size;
    dim.name = extent.name;
  }

  [[nodiscard]] value_type with_given_dims(value_type type, std::string_view input) const {
    const auto given = options_.inputs.find(input);
    if (given != options_.inputs.end() && !type.dims) type.dims = given->second;
    for (std::size_t k = 0; type.dims && k < type.dims->size(); ++k) {
      if (given != options_.inputs.end()) set_extent((*type.dims)[k], given->second[k]);
      set_extent((*type.dims)[k], dimension(renaming_of((*type.dims)[k])));
    }
    return type;
  }

  [[nodiscard]] const dimension& renaming_of(const dimension& declared) const {
    const auto renamed = is_named(declared) ? renamed_.find(*declared.name) : renamed_.end();
    return renamed != renamed_.end() ? renamed->second : declared;
  }

  /// A name is made an identifier, so a formula would quietly become one new symbol.
  result<> check_given(const dimension& dim, const name_set& declared_names) const {
    if (dim.size && *dim.size < -1) return failure(error_kind::request, {"expected a size, found ", *dim.size});
    if (is_named(dim) && dim.name->find_first_of("+-*/%()<>=^") != std::string::npos &&
        !declared_names.contains(*dim.name))
      return failure(error_kind::request, {"expected a size or a name as a dim, found the formula ", quote(*dim.name),
                                           "; name the dim, and state the formula as an assumption"});
    return {};
  }

  void reserve(const std::vector<dimension>& dims) {
    for (const dimension& dim : dims)
      if (is_named(dim) && !taken_.contains(*dim.name) && to_identifier(*dim.name) == *dim.name)
        taken_.insert(*dim.name);
  }

  /// A name that the user replaces in one input is replaced in those that the user does not mention, too.
  result<> read_overrides() {
    std::unordered_map<std::string_view, const declaration*> by_name;
    name_set declared_names;
    for (const declaration& input : options_.inputs.empty() ? std::span<const declaration>() : graph_.inputs) {
      by_name[graph_.values.name(input.value)] = &input;
      for (const dimension& dim : input.type.dims.value_or(std::vector<dimension>()))
        if (dim.name) declared_names.insert(*dim.name);
    }
    for (const auto& [name, dims] : options_.inputs) {
      const auto input = by_name.find(name);
      if (input == by_name.end()) return failure(error_kind::request, {"the model has no input ", quote(name)});
      for (const dimension& dim : dims)
        if (result<> verdict = check_given(dim, declared_names); !verdict) return verdict;
      const std::optional<std::vector<dimension>>& declared = input->second->type.dims;
      if (!declared) continue;
      if (declared->size() != dims.size())
        return failure(error_kind::request,
                       {"input ", quote(name), " has ", declared->size(), " dims, but ", dims.size(), " were given"});
      for (std::size_t k = 0; k < dims.size(); ++k) {
        if (is_named((*declared)[k])) renamed_.emplace(*(*declared)[k].name, dims[k]);
        if (is_named(dims[k])) renamed_.insert_or_assign(*dims[k].name, dims[k]);
        out_.resized = out_.resized || ((*declared)[k].size >= 0 && (*declared)[k].size != dims[k].size);
      }
    }
    for (const auto& [name, dim] : renamed_)
      if (dim.name != name) out_.replaced_names.insert(name);
    if (out_.resized && std::any_of(stored_.begin(), stored_.end(), fixes_size))
      return failure(error_kind::request, {"the model was rewritten for the sizes that it declares (",
                                           printable(join(stored_, "; ")), "), so they cannot be replaced"});
    return {};
  }

  /// Whether a stored assumption is one of those that record `inference_options::inputs` and `sizes`.
  [[nodiscard]] static bool fixes_size(std::string_view item) {
    const std::size_t sign = item.rfind(" == ");
    return item.ends_with(']') ||
           (sign != std::string_view::npos && item.find_first_of("%*+/") == std::string_view::npos &&
            item.find_first_not_of("0123456789", sign + 4) == std::string_view::npos);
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
    if (added && entry->second != name) {
      entry->second = unused(entry->second);
      out_.spellings[entry->second] = name;
    }
    return entry->second;
  }

  [[nodiscard]] std::string unused(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second) name = concat({wanted, "_", ++suffix_});
    return name;
  }

  [[nodiscard]] expr size_of(const dimension& declared, std::string_view input, std::size_t axis) {
    const dimension& dim = renaming_of(declared);
    if (dim.size >= 0) return *dim.size;
    const std::string name =
        is_named(dim) ? identifier_for(*dim.name) : unused(to_identifier(concat({input, "_", axis})));
    for (const std::string& spelling : {name, dim.name.value_or(name)}) {
      used_.insert(spelling);
      if (const auto bound = options_.sizes.find(spelling); bound != options_.sizes.end()) return bound->second;
    }
    const bool may_be_zero =
        options_.purpose == analysis_purpose::probe || may_be_zero_.contains(name) || zero_by_request_.contains(name);
    return space_.symbols.symbol(name, {may_be_zero ? 0 : 1, int64_max});
  }

  [[nodiscard]] expr size_named(std::string_view name) const {
    if (const std::optional<std::int64_t> given = replaced_size(name)) return *given;
    const auto bound = options_.sizes.find(name);
    return bound != options_.sizes.end() ? expr(bound->second) : space_.symbols.find_symbol(name);
  }

  [[nodiscard]] static bool excludes_only_zero(std::string_view item) {
    arena positive;
    const result<condition> stated = parse_condition(item, positive);
    return stated && proved(*stated);
  }

  /// An item that is no condition on the model's symbols is a remark, which is only passed on.
  result<> assume_stored(const std::string& item) {
    bool changed = false;
    const result<condition> stated = parse_condition(item, [&](std::string_view name) {
      const auto renamed = renamed_.find(std::string(name));
      const bool has_new_name = renamed != renamed_.end() && is_named(renamed->second);
      const expr size = size_named(has_new_name ? identifier_for(*renamed->second.name) : std::string(name));
      changed = changed || symbol_name(size) != name;
      return size;
    });
    if (!stated || !changed)
      out_.assumptions.push_back(item);
    else if (!proved(*stated))
      out_.assumptions.push_back(to_string(*stated));
    // The model may fail at such a 0, but the next rewrite must not make it give other numbers there.
    const bool is_used = options_.purpose == analysis_purpose::report || !excludes_only_zero(item);
    if (stated && is_used && !assume(*stated))
      return failure(error_kind::request,
                     {"the model holds only where ", printable(item), ", which these sizes break"});
    return {};
  }

  result<> assume_all() {
    for (const std::string& text : options_.assumptions) {
      const result<condition> stated = parse_condition(text, [&](std::string_view name) { return size_named(name); });
      if (!stated)
        return failure(error_kind::request, {"in the assumption ", quote(text), ": ", stated.error().message});
      if (!assume(*stated)) return failure(error_kind::request, {"the assumption ", quote(text), " cannot hold"});
    }
    for (const std::string& item : stored_)
      if (result<> verdict = assume_stored(item); !verdict) return verdict;
    return {};
  }

  const graph& graph_;
  std::vector<std::string> stored_;
  bound_inputs out_;
  const inference_options& options_;
  const name_set& may_be_zero_;
  workspace& space_;
  name_set taken_, used_, zero_by_request_;
  std::map<std::string, std::string> identifiers_;
  std::map<std::string, dimension> renamed_;
  std::size_t suffix_ = 1;
};

}  // namespace graft::detail
