// What the declarations of GE's operators share. Ports and attributes follow GE's published prototypes.
#pragma once

#include <graft/ir/ge_ports.hpp>
#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace ge {
[[nodiscard]] constexpr schema op(std::string_view name, const input_ports& inputs, const output_ports& outputs = {"y"},
                                  const attribute_specs& attributes = {}) {
  return {"ge", name, {}, inputs, outputs, attributes};
}
[[nodiscard]] constexpr schema unary(std::string_view name, const attribute_specs& attributes = {}) {
  return op(name, {"x"}, {"y"}, attributes);
}
[[nodiscard]] constexpr schema binary(std::string_view name, port output = "y") {
  return op(name, {"x1", "x2"}, {output}).with_operands(operand_fit::broadcast);
}

inline constexpr port bool_output{"y", dtype::boolean};
inline constexpr port typed_by_rule{"y", dtype::undefined};

/// An operator with the ports and the meaning of an ONNX one. It shares that one's rule, kernel, inferer and
/// definition.
template <operator_type Twin> struct mirrors {
  using twin = Twin;
};
/// One that also has the same name, and no attribute.
template <operator_type Twin> struct unary_twin : mirrors<Twin> {
  static constexpr schema decl = unary(Twin::decl.name);
};
template <operator_type Twin> struct binary_twin : mirrors<Twin> {
  static constexpr schema decl = binary(Twin::decl.name);
};

template <class Op>
concept mirror = requires { typename Op::twin; };

/// Pads that give both ends of one dim after the other, as all beginnings and then all ends.
template <class T, std::size_t Capacity>
[[nodiscard]] fixed_vector<T, Capacity> beginnings_first(const fixed_vector<T, Capacity>& pads) {
  fixed_vector<T, Capacity> out = pads;
  for (std::size_t k = 0; k < pads.size(); ++k) out[k / 2 + k % 2 * pads.size() / 2] = pads[k];
  return out;
}

/// Whether an optional input is there. torch_npu exports an empty tensor for one that is not.
[[nodiscard]] inline bool is_fed(node_context c, std::size_t port) { return c.has(port) && c.input(port).count() != 0; }

/// The order of an input's dims, such as NCHW, if its descriptor gives one; otherwise empty.
[[nodiscard]] inline std::string_view format_of(node_context c, std::size_t port) {
  const std::string_view format =
      c.input_descriptor(port) != nullptr ? detail::origin_format(*c.input_descriptor(port)) : "";
  const std::string_view letters = c.rank(port) == 5 ? "NCDHW" : "NCHW";
  return format.size() == c.rank(port) &&
                 std::is_permutation(format.begin(), format.end(), letters.begin(), letters.end())
             ? format
             : "";
}

/// For an operator that has no attribute to say where the channels of input 0 are.
[[nodiscard]] inline std::size_t channel_axis(node_context c) {
  if (format_of(c, 0).empty()) c.unsupported({"the format of its input is not known"});
  return c.ok() ? format_of(c, 0).find('C') : 0;
}

/// For a rule that is written for channels-first tensors only.
inline void expect_channels_first(node_context c, std::string_view format) {
  if (!format.starts_with("NC")) c.unsupported({"its data format is ", printable(format)});
}

/// A twin's definition knows only its own attributes and its own defaults, so any other has to make no difference.
inline void expect_meaning_of(defining_context c, const schema& twin, const attribute_list& given) {
  for (const attribute_spec& own : c.declaration().attributes) {
    const attribute* stated = given.find(own.name);
    const std::size_t shared = twin.attributes.find(own.name);
    if (shared < twin.attributes.size()) {
      const attribute_spec& other = twin.attributes[shared];
      const bool has_same_default =
          other.has_default && other.number == own.number && std::string_view(other.text) == own.text;
      if (stated != nullptr || !own.has_default || has_same_default) continue;
    } else {
      const auto* real = stated != nullptr ? stated->value.get<float>() : nullptr;
      const bool is_default =
          stated == nullptr || (real != nullptr ? *real == static_cast<float>(own.number)
                                                : graft::detail::number_in(stated->value) == own.number);
      if (is_default || own.name == "N" || own.name == "negative_index_support" ||
          own.name == "incompatible_shape_error")
        continue;
    }
    c.unsupported({"its attribute ", quote(own.name), " gives it another meaning than ", twin.name, " has"});
  }
}
}  // namespace ge

namespace detail {
template <class Trait, class Context, class Base> struct forwards_to {
  static constexpr bool reads_values = !requires { requires !Trait::reads_values; };
  static void apply(Base c) { Trait::apply(Context(c)); }
};
template <template <class> class Trait, class Twin, class Base>
using twin_trait = std::conditional_t<has_trait<Trait, Twin>,
                                      forwards_to<Trait<Twin>, operator_context<Twin, Base>, Base>, unspecialized>;
}  // namespace detail

template <ge::mirror Op> struct shape_rule<Op> : detail::twin_trait<shape_rule, typename Op::twin, node_context> {};
template <ge::mirror Op>
struct symbolic_kernel<Op> : detail::twin_trait<symbolic_kernel, typename Op::twin, node_context> {};
template <ge::mirror Op>
  requires(has_trait<cost_rule, typename Op::twin> || detail::sums_no_products<typename Op::twin>)
struct cost_rule<Op> {
  static expr apply(work_context c) { return detail::erase_cost_rule<typename Op::twin>()(c); }
};
template <ge::mirror Op>
struct slice_inferer<Op> : detail::twin_trait<slice_inferer, typename Op::twin, region_context> {};
template <ge::mirror Op>
  requires has_trait<definition, typename Op::twin>
struct definition<Op> {
  static scalar apply(defining_context c) {
    ge::expect_meaning_of(c, Op::twin::decl, *call_of(c).attributes);
    return detail::erase_definition<typename Op::twin>()(c);
  }
};

}  // namespace graft
