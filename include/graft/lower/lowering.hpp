// The lowering trait: what an operator becomes in another dialect.
#pragma once

#include <graft/lower/builder.hpp>
#include <graft/registry/resolve.hpp>
#include <graft/registry/trait.hpp>

namespace graft {

/// A dialect to lower into: the domain of its operators, and the opset that the result imports.
template <class T>
concept lowering_target = requires {
  std::string_view(T::domain);
  std::int64_t{T::opset};
};

namespace ge {
struct target {
  static constexpr std::string_view domain = "ge";
  static constexpr int opset = 1;
};
}  // namespace ge

namespace onnx {
struct target {
  static constexpr std::string_view domain{};
  static constexpr int opset = 21;
};
}  // namespace onnx

template <operator_type Op> using lowering_context = operator_context<Op, builder>;

/// Specialize in two stages, `static Settings read(context<Op>)` and `static void build(builder, const Settings&)`, or
/// in one, `static void apply(lowering_context<Op>)`. A `static constexpr std::string_view original_type` fixes the key
/// under which a kept call names the operator.
template <class Op, class Target> struct lowering : unspecialized {};

/// What an operator is in standard ONNX operators, for every target that has no lowering of it. Specialize with
/// `static void apply(lowering_context<Op>)`. The operators that it emits are lowered in their turn.
/// Where a target of your own has no lowering for one of those, it stays in the result, whereas a node of the model
/// itself needs a lowering or an expansion.
template <class Op> struct expansion : unspecialized {};

/// A lowering to one operator with the same ports; see `builder::become`.
template <operator_type To> struct becomes {
  static void apply(builder c) { c.become(To::decl); }
};

/// `has_trait<lowering_to<ge::target>::trait, Op>`
template <lowering_target Target> struct lowering_to {
  template <class Op> struct trait : lowering<Op, Target> {};
};

namespace detail {
struct erased_lowering {
  void (*apply)(builder) = nullptr;
  std::string_view original_type{};
  bool expands = false;
};

struct resolved_lowering {
  operator_name name;
  const schema* decl;
  erased_lowering entry;
  std::string obstacle;  // if the node has more than its schema
};

/// A target and its table, behind a signature that names neither.
struct erased_target {
  std::string_view domain;
  std::int64_t opset;
  function_ref<resolved_lowering(const operator_resolver&, const node&)> resolve;
  function_ref<erased_lowering(const schema&, std::int64_t opset)> lowering_of;
};

template <class Trait, class Op>
concept has_two_stages = requires(context<Op> c, builder out) { Trait::build(out, Trait::read(c)); };

template <class Trait>
concept has_read = requires { &Trait::read; };
template <class Trait>
concept has_build = requires { &Trait::build; };
template <class Trait>
concept has_apply = requires { &Trait::apply; };
template <class Trait>
concept has_one_stage_of_two = !has_apply<Trait> && (has_read<Trait> || has_build<Trait>);

template <class Trait> struct check_stages {
  static_assert(!has_one_stage_of_two<Trait>,
                "graft: a lowering in two stages needs both `Settings read(context<Op>)` and `void build(builder, "
                "const Settings&)`");
};

/// True once the header with all lowerings into a built-in target has been included.
template <class Target> inline constexpr bool sees_builtin_lowerings = false;

/// The namespaces of built-in operators declare this function for the target that they lower into.
template <class Op, class Target>
concept lowers_by_header =
    (Op::decl.domain != Target::domain) && requires(Op* op, Target* target) { has_builtin_lowerings(op, target); };

/// Without this check the table would lack the lowering here, and have it in another translation unit.
template <class Op, class Target> struct check_target_header {
  static_assert(
      sees_builtin_lowerings<Target>,
      "graft: include <graft/targets/ge/all.hpp> or <graft/targets/onnx/all.hpp> before naming this lowering table");
};
}  // namespace detail

template <lowering_target Target> struct lowering_entry : detail::erased_lowering {
  template <operator_type Op> [[nodiscard]] static constexpr lowering_entry of() {
    using trait = lowering<Op, Target>;
    lowering_entry out;
    if constexpr (detail::has_two_stages<trait, Op>)
      out.apply = [](builder c) { trait::build(c, trait::read(context<Op>(c))); };
    else if constexpr (detail::has_one_stage_of_two<trait>)
      (void)sizeof(detail::check_stages<trait>);
    else if constexpr (is_unspecialized<trait> && has_trait<expansion, Op>)
      out = {{detail::erase_trait<expansion<Op>, lowering_context<Op>, builder>(), {}, true}};
    else if constexpr (is_unspecialized<trait> && detail::lowers_by_header<Op, Target>)
      (void)sizeof(detail::check_target_header<Op, Target>);
    else
      out.apply = detail::erase_trait<trait, lowering_context<Op>, builder>();
    if constexpr (requires { trait::original_type; }) out.original_type = trait::original_type;
    return out;
  }
};

template <lowering_target Target> using lowering_table = table<lowering_entry<Target>>;

}  // namespace graft
