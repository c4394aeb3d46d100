// The two traits of inference, and their application to one operator.
#pragma once

#include <graft/infer/context.hpp>
#include <graft/infer/cost_rule.hpp>
#include <graft/infer/definition.hpp>
#include <graft/registry/properties.hpp>
#include <graft/registry/table.hpp>
#include <graft/registry/trait.hpp>

namespace graft {

/// Specialize with `static void apply(context<Op>)`, which sets the dims of the outputs.
template <class Op> struct shape_rule : unspecialized {};

/// Specialize with `static void apply(context<Op>)`, which sets dims and elements. It is tried before the shape rule,
/// and only if all inputs have constant dims and some a value, unless it declares `static constexpr bool reads_values =
/// false`.
template <class Op> struct symbolic_kernel : unspecialized {};

/// Specialize with `static void apply(context<Op>)`, which computes output 0 from constant inputs. The shape rule has
/// set its dims. Only constant folding calls it, so its last bits may differ from those of a runtime. An operator with
/// a definition needs none.
template <class Op> struct reference_kernel : unspecialized {};

/// The base of an operator that has neither trait on purpose. Its outputs are unknown.
struct without_shape_rule {};

namespace detail {
template <class Op>
concept ignores_values = !symbolic_kernel<Op>::reads_values;

template <class Op>
[[deprecated(
    "graft: no shape rule is visible here; specialize shape_rule first, or derive from "
    "without_shape_rule")]] constexpr void
lacks_shape_rule() {}

// It stays a warning under -Werror, since such a program may be right.
#pragma GCC diagnostic push
#pragma GCC diagnostic warning "-Wdeprecated-declarations"
/// Where one translation unit sees a specialization and another does not, the linker picks either table.
template <class Op> constexpr void check_shape_rule() {
  if constexpr (!has_trait<shape_rule, Op> && !has_trait<symbolic_kernel, Op> &&
                !std::derived_from<Op, without_shape_rule>)
    lacks_shape_rule<Op>();
}
#pragma GCC diagnostic pop
}  // namespace detail

struct inference_entry {
  void (*rule)(node_context) = nullptr;
  void (*kernel)(node_context) = nullptr;
  bool reads_values = true;
  void (*reference)(node_context) = nullptr;
  operator_properties properties{};
  detail::erased_cost_rule work = nullptr;
  detail::erased_definition define = nullptr;

  template <operator_type Op> [[nodiscard]] static constexpr inference_entry of() {
    static_assert(sizeof(detail::check_schema<Op>) != 0);
    static_assert(sizeof(detail::check_categories<Op>) != 0);
    detail::check_shape_rule<Op>();
    return {detail::erase_trait<shape_rule<Op>, context<Op>, node_context>(),
            detail::erase_trait<symbolic_kernel<Op>, context<Op>, node_context>(),
            !detail::ignores_values<Op>,
            detail::erase_trait<reference_kernel<Op>, context<Op>, node_context>(),
            operator_properties::of<Op>(),
            detail::erase_cost_rule<Op>(),
            detail::erase_definition<Op>()};
  }
};

using inference_table = table<inference_entry>;

namespace detail {

/// Gives each unknown dim a symbol of its own.
void name_unknown_dims(workspace& space, fact& inferred);
}  // namespace detail

/// Verifies the call, then tries the kernel and, if that is unsupported, the rule. `state.state` tells the outcome.
void apply_rules(const inference_entry& entry, call& state);

/// The subgraphs of a host's own IR, for the rules of If, Loop and their like.
class region_inferer {
 public:
  /// The results of the region that stands for this attribute. Infer its operators in the same workspace. Whatever
  /// holds only inside the region is withdrawn afterwards. A loop asks several times.
  [[nodiscard]] virtual result<std::vector<fact>> infer(std::string_view attribute,
                                                        std::span<const fact> arguments) = 0;

 protected:
  ~region_inferer() = default;
};

/// What a host passes to infer an operator that is in no graft graph.
struct operator_call {
  std::vector<fact> inputs;
  attribute_list attributes{};
  std::size_t outputs = 1;
  std::int64_t opset = opset_range::open;  // the newest that the operator has
  /// The graph attributes that `regions` stands in for, such as `then_branch`.
  std::vector<std::string> region_names{};
  region_inferer* regions = nullptr;
};

/// The facts of an operator's outputs.
struct operator_outputs : std::vector<fact> {
  std::string unsupported{};  // why no rule could answer; empty if one did
};

namespace detail {

/// A `call` with the storage that it points into. `given` must outlive it.
struct owned_call {
  owned_call(workspace& space, const schema& decl, const operator_call& given)
      : inputs(given.inputs),
        outputs(given.outputs),
        state{&space, &decl,  std::min<std::int64_t>(given.opset, decl.opsets.last), &given.attributes,
              inputs, outputs} {}
  owned_call(const owned_call&) = delete;
  owned_call& operator=(const owned_call&) = delete;
  ~owned_call() = default;

  [[nodiscard]] error fault() const {
    return failure(state.rule_at_fault ? error_kind::rule : error_kind::model, {*state.decl, ": ", state.reason});
  }

  std::vector<fact> inputs, outputs;
  call state;
};

/// For a host's call, which no `operator_resolver` has seen: says which attribute no rule accounts for, or is empty.
[[nodiscard]] std::string unaccounted_attribute(const call& state);

result<operator_outputs> infer_call(workspace& space, const schema& decl, const inference_entry& entry,
                                    const operator_call& given);
}  // namespace detail

/// The outputs of one operator. Guards are added to `space`; where no rule can answer, an output is not `ranked`.
/// After an error, `space` is as it was.
template <operator_type Op> result<operator_outputs> infer_operator(workspace& space, const operator_call& given) {
  return detail::infer_call(space, Op::decl, inference_entry::of<Op>(), given);
}

result<operator_outputs> infer_operator(workspace& space, const inference_table& rules, std::string_view domain,
                                        std::string_view name, const operator_call& given);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/rules.ipp>
#endif
