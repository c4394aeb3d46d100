// Turns the declared inputs of a model, and the user's options, into facts.
#pragma once

#include <graft/expr/presume.hpp>
#include <graft/infer/detail/given_dims.hpp>
#include <graft/infer/detail/inherited.hpp>
#include <graft/ir/ge.hpp>
#include <graft/ir/ge_ports.hpp>

namespace graft::detail {

/// Gives each dim of the inputs an identifier: its name if that is one, and otherwise one that is free.
class symbol_namer {
 public:
  void reserve(const value_type& type) {
    for (std::size_t k = 0; type.dims && k < type.dims->size(); ++k)
      if (const dimension& dim = (*type.dims)[k];
          is_named(dim) && !taken_.contains(*dim.name) && to_identifier(*dim.name) == *dim.name)
        taken_.insert(*dim.name);
  }

  [[nodiscard]] std::string name_of(const dimension& dim, std::string_view input, std::size_t axis) {
    if (!is_named(dim)) return name_by_place(input, axis);
    const auto [entry, added] = identifiers_.try_emplace(*dim.name);
    if (added) entry->second = to_identifier(*dim.name);
    if (added && entry->second != *dim.name) entry->second = unused(entry->second);
    return entry->second;
  }

  /// For a dim that goes by no name, or must not go by the one that it has.
  [[nodiscard]] std::string name_by_place(std::string_view input, std::size_t axis) {
    return unused(to_identifier(concat({input, "_", axis})));
  }

 private:
  [[nodiscard]] std::string unused(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second) name = concat({wanted, "_", ++suffix_});
    return name;
  }

  name_set taken_;
  std::map<std::string, std::string> identifiers_;
  std::size_t suffix_ = 1;
};

class input_binder {
 public:
  input_binder(const model& source, const inference_options& options, const name_set& may_be_zero, workspace& space)
      : graph_(source.main),
        stored_(assumptions_of(source)),
        options_(options),
        given_(options),
        may_be_zero_(may_be_zero),
        space_(space) {}

  result<bound_inputs> bind(std::span<fact> facts) && {
    if (const result<> verdict = given_.read(graph_, out_); !verdict) return verdict.error();
    if (out_.resized && std::ranges::any_of(stored_, fixes_size))
      return failure(error_kind::request, {"the model was rewritten for the sizes that it declares (",
                                           printable(join(stored_, "; ")), "), so they cannot be replaced"});
    for (const declaration& input : graph_.inputs) {
      if (input.value == value_id::none) return failure({"an input has no name"});
      names_.reserve(out_.types.emplace_back(given_.applied_to(input.type, graph_.values.name(input.value))));
    }
    for (const value_type& type : out_.types)
      for (const dimension& dim : type.dims.value_or(std::vector<dimension>()))
        if (is_named(dim) && to_identifier(*dim.name) == *dim.name) declared_.insert(*dim.name);
    for (const std::string& text : options_.assumptions) find_zero_sizes(text);
    for (const std::string& text : stored_) find_zero_sizes(text);
    for (std::size_t k = 0; k < graph_.inputs.size(); ++k)
      facts[to_index(graph_.inputs[k].value)] = fact_of(out_.types[k], graph_.values.name(graph_.inputs[k].value));

    result<> verdict = check_bindings();
    if (verdict) verdict = assume_given();
    if (verdict && !stored_.empty()) verdict = assume_stored(facts);
    for (const node& op : graph_.nodes)
      if (verdict && is_ge_input(op) && !op.ge->outputs.empty())
        verdict = assume_ranges(*op.ge->outputs[0], facts[to_index(op.outputs[0])]);
    if (!verdict) return verdict.error();
    return std::move(out_);
  }

 private:
  /// Finds the symbols whose lower bound an assumption sets to 0, or would set if it were assumed.
  void find_zero_sizes(std::string_view text) {
    arena scratch;
    const result<condition> stated =
        parse_condition(text, [&](std::string_view name) { return scratch.symbol(name, {}); });
    if (!stated || !assume(*stated)) return;
    for (const expr symbol : symbols_of(stated->form()))
      if (bounds(simplified(symbol)).lo == 0 || !options_.mode.assumes) zero_by_request_.emplace(symbol_name(symbol));
  }

  /// It also writes the bound sizes into `type`.
  [[nodiscard]] fact fact_of(value_type& type, std::string_view input) {
    fact inferred =
        declared_fact(space_, type, [&](const dimension& dim, std::size_t axis) { return size_of(dim, input, axis); });
    inferred.input_dims = inferred.dims.data();
    inferred.from_data = true;
    declare_input(space_.symbols, inferred.items.empty() ? inferred.dims : inferred.items[0].dims);
    write_fixed_sizes(type, inferred);
    return inferred;
  }

  static void write_fixed_sizes(value_type& type, const fact& inferred) {
    for (std::size_t k = 0; type.dims && k < inferred.dims.size(); ++k)
      if (inferred.dims[k].is_constant()) set_extent((*type.dims)[k], inferred.dims[k].offset());
    if (type.item) write_fixed_sizes(*type.item, inferred.items[0]);
  }

  [[nodiscard]] expr size_of(const dimension& dim, std::string_view input, std::size_t axis) {
    if (dim.size >= 0) return *dim.size;
    const std::string name = names_.name_of(dim, input, axis);
    if (is_named(dim) && name != *dim.name) out_.spellings[name] = *dim.name;
    for (const std::string& spelling : {name, dim.name.value_or(name)}) {
      used_.insert(spelling);
      if (const auto bound = options_.sizes.find(spelling); bound != options_.sizes.end()) return bound->second;
    }
    if (const expr formula = is_named(dim) && name != *dim.name ? formula_named(*dim.name) : expr(); formula.known())
      return out_.formulas[name] = formula;
    const expr first = space_.symbols.find_symbol(name);
    if (!first.known()) return new_size(name, false);
    // Exporters give unrelated dims one name, and no runtime holds them to it.
    const std::string own = names_.name_by_place(input, axis);
    out_.namesakes.emplace(own, first);
    return options_.mode.purpose == analysis_purpose::report ? first : new_size(own, zero_by_request_.contains(name));
  }

  /// Unknown unless a name is a formula in those of other dims.
  [[nodiscard]] expr formula_named(const std::string& text) {
    if (options_.mode.purpose != analysis_purpose::report || !options_.mode.reads_formula_names) return {};
    arena scratch;
    const result<expr> form = parse_expr(
        text, [&](std::string_view name) { return declared_.contains(name) ? scratch.symbol(name, {}) : expr(); });
    // Exporters call the length of a mask `past + 1`, even where a step takes any number of tokens.
    if (!form || form->is_constant() || !symbol_name(*form - 1).empty()) return {};
    const result<expr> size =
        parse_expr(text, [&](std::string_view name) { return size_of(dimension(std::string(name)), "", 0); });
    return size && assume(*size >= 0) ? *size : expr();
  }

  [[nodiscard]] expr new_size(const std::string& name, bool is_requested) const {
    const bool may_be_zero = is_requested || options_.mode.purpose == analysis_purpose::probe ||
                             may_be_zero_.contains(name) || zero_by_request_.contains(name);
    return space_.symbols.symbol(name, {may_be_zero ? 0 : 1, int64_max});
  }

  result<> check_bindings() const {
    for (const auto& [name, size] : options_.sizes) {
      if (size < 0) return failure(error_kind::request, {"expected a size for ", quote(name), ", found ", size});
      const std::optional<std::int64_t> given = given_.size_in_place_of(name);
      if (given && *given != size)
        return failure(error_kind::request,
                       {quote(name), " is bound to ", size, ", but the dims given for an input make it ", *given});
      const bool was_bound = std::ranges::find(stored_, concat({name, " == ", size})) != stored_.end();
      if (!given && !was_bound && !used_.contains(name))
        return failure(error_kind::request, {"no input has a dim named ", quote(name),
                                             used_.empty() ? "" : "; there are ", printable(join(used_))});
    }
    return {};
  }

  [[nodiscard]] expr size_named(std::string_view name) const {
    if (const std::optional<std::int64_t> given = given_.size_in_place_of(name)) return *given;
    if (const auto formula = out_.formulas.find(name); formula != out_.formulas.end()) return formula->second;
    const auto bound = options_.sizes.find(name);
    return bound != options_.sizes.end() ? expr(bound->second) : space_.symbols.find_symbol(name);
  }

  /// False if it cannot hold.
  [[nodiscard]] bool take_for_all(const assumption& stated) {
    return take(stated) && take_for_namesakes(stated.holds.form());
  }

  /// A condition on one name is meant for all dims of that name.
  [[nodiscard]] bool take_for_namesakes(expr form) {
    if (options_.mode.purpose == analysis_purpose::report) return true;
    const std::vector<expr> sizes = symbols_of(form);
    if (const expr_parts parts = decompose(form); sizes.size() != 1)
      return parts.kind != expr_kind::all ||
             std::ranges::all_of(parts.operands, [&](expr part) { return take_for_namesakes(part); });
    return std::ranges::all_of(out_.namesakes, [&](const auto& namesake) {
      if (!namesake.second.is_same_formula(sizes[0])) return true;
      const condition holds(substitute(form, sizes[0], space_.symbols.find_symbol(namesake.first)));
      return take({holds, to_string(holds)});
    });
  }

  [[nodiscard]] bool take(assumption stated) {
    if (!stated.holds.known()) return true;
    const condition holds = out_.conditions.emplace_back(std::move(stated)).holds;
    return options_.mode.assumes ? assume(holds) : !refuted(holds);
  }

  result<> assume_given() {
    const auto size_or_namesake = [&](std::string_view name) {
      const auto namesake = out_.namesakes.find(name);
      return size_named(name).known() || namesake == out_.namesakes.end() ? size_named(name) : namesake->second;
    };
    for (const std::string& text : options_.assumptions) {
      bool awaits_data = false;
      const result<condition> stated = parse_condition(text, [&](std::string_view name) {
        const expr size = size_or_namesake(name);
        awaits_data = awaits_data || (!size.known() && name.find_first_of("0123456789") != std::string_view::npos);
        return size;
      });
      if (!stated && awaits_data) {
        out_.later.push_back(text);
        continue;
      }
      if (!stated)
        return failure(error_kind::request, {"in the assumption ", quote(text), ": ", stated.error().message});
      if (!take_for_all({*stated, text}))
        return failure(error_kind::request, {"the assumption ", quote(text), " cannot hold"});
    }
    return {};
  }

  /// The stored assumptions speak of the dims as the model declares them, whatever the user has put in their place.
  result<> assume_stored(std::span<const fact> facts) {
    symbol_namer declared_names;
    std::map<std::string, expr, std::less<>> sizes;
    for (const declaration& input : graph_.inputs) declared_names.reserve(input.type);
    for (const declaration& input : graph_.inputs) {
      const std::span<const expr> now = facts[to_index(input.value)].dims;
      for (std::size_t k = 0; input.type.dims && k < now.size(); ++k)
        if (const dimension& dim = (*input.type.dims)[k]; !(dim.size >= 0))
          sizes.emplace(declared_names.name_of(dim, graph_.values.name(input.value), k), now[k]);
    }
    const auto size_now = [&](std::string_view name) {
      return sizes.contains(name) ? sizes.find(name)->second : size_named(name);
    };
    for (const std::string& item : stored_) {
      const bool is_restated = item.ends_with(']') && options_.inputs.contains(item.substr(0, item.rfind(" is [")));
      const std::optional<assumption> stated = is_restated ? std::nullopt : inherited(item, size_now);
      if (!stated) continue;
      out_.assumptions.push_back(stated->text);
      if (!take_for_all(*stated))
        return failure(error_kind::request,
                       {"the model holds only where ", printable(item), ", which these sizes break"});
    }
    return {};
  }

  /// GE compiles a model for the ranges of its inputs' dims. Every size is at least 1 anyway, so that says nothing.
  result<> assume_ranges(const descriptor& port, const fact& input) {
    const auto* ranges = port.attributes.get<dim_ranges>(range_attribute);
    if (ranges == nullptr || !port.dims || ranges->size() != port.dims->size() || ranges->size() != input.dims.size())
      return {};
    for (std::size_t k = 0; k < ranges->size(); ++k) {
      const std::vector<std::int64_t>& range = (*ranges)[k];
      if ((*port.dims)[k] >= 0 || range.size() != 2) continue;
      const expr size = simplified(input.dims[k]);
      for (const condition bound :
           {size >= (range[0] > 1 ? range[0] : 0), range[1] > 0 ? size <= range[1] : size >= 0}) {
        if (proved(bound)) continue;
        out_.assumptions.push_back(to_string(bound));
        if (!take({bound, to_string(bound)}))
          return failure(error_kind::request, {"the model holds only where dim ", k, " of an input is in the range [",
                                               range[0], ", ", range[1], "], and it is ", size});
      }
    }
    return {};
  }

  const graph& graph_;
  std::vector<std::string> stored_;
  const inference_options& options_;
  given_dims given_;
  const name_set& may_be_zero_;
  workspace& space_;
  symbol_namer names_;
  name_set declared_, used_, zero_by_request_;
  bound_inputs out_;
};

}  // namespace graft::detail
