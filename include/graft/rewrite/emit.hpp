// Adding a node by the type of its operator. Its ports and attributes are checked against the schema while compiling,
// and its contract says how it is spelled at the opset of the sink.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ir/sink.hpp>

namespace graft {

namespace detail {
[[nodiscard]] constexpr bool takes(const input_ports& ports, std::size_t count) {
  for (std::size_t k = count; k < ports.size(); ++k)
    if (!ports[k].optional) return false;
  return count == 0 || has_port(ports, count - 1);
}

template <class Op, std::size_t Count> struct check_input_count {
  static_assert(takes(Op::decl.inputs, Count), "graft: this operator has other input ports than those given");
};
}  // namespace detail

/// The inputs of an `Op`, in the order of its ports. Only one with a variadic port takes a list.
template <operator_type Op, class List = value_list> struct port_values {
  using value = typename List::value_type;

  template <std::convertible_to<value>... Value> port_values(const Value&... given) : values{value(given)...} {
    static_assert(sizeof(detail::check_input_count<Op, sizeof...(Value)>) != 0);
  }
  port_values(const List& given)  // NOLINT(modernize-pass-by-value): g++ 12 warns falsely of the move
    requires(detail::has_port(Op::decl.inputs, Op::decl.inputs.size()))
      : values(given) {}

  List values;
};

/// One attribute of an `Op`: `{"axis", 1}`.
template <operator_type Op> struct setting {
  setting(attribute_key<Op, std::int64_t> key, std::signed_integral auto given)
      : index(key.index), value(std::int64_t{given}) {}
  setting(attribute_key<Op, bool> key, std::same_as<bool> auto given) : index(key.index), value(given) {}
  setting(attribute_key<Op, float> key, std::floating_point auto given)
      : index(key.index), value(static_cast<float>(given)) {}
  setting(attribute_key<Op, std::string_view> key, std::string_view given)
      : index(key.index), value(std::string(given)) {}
  setting(attribute_key<Op, integer_list> key, const integer_list& given)
      : index(key.index), value(std::vector<std::int64_t>(given.begin(), given.end())) {}
  template <class T>
  setting(std::type_identity_t<attribute_key<Op, std::vector<T>>> key, std::vector<T> given)
      : index(key.index), value(std::move(given)) {}
  setting(attribute_key<Op, dtype> key, dtype given) : index(key.index), value(given) {}
  setting(attribute_key<Op, tensor> key, const tensor& given) : index(key.index), value(given) {}
  setting(attribute_key<Op, named_attributes> key, const named_attributes& given) : index(key.index), value(given) {}
  setting(attribute_key<Op, graph> key, graph given) : index(key.index), value(std::move(given)) {}

  std::size_t index;
  attribute_value value;
};

template <operator_type Op> using settings = std::initializer_list<setting<Op>>;

template <operator_type Op> [[nodiscard]] attribute_list attributes_of(settings<Op> given) {
  attribute_list out;
  for (const setting<Op>& entry : given) out.set(Op::decl.attributes[entry.index].name, entry.value);
  return out;
}

namespace detail {
/// ONNX has made inputs of many lists that were attributes, such as `axes`, under the same names.
[[nodiscard]] inline node spelled_for(node_sink& out, const schema& decl, std::span<const clause> all,
                                      const value_list& inputs, const attribute_list& attributes) {
  node op{.type = std::string(decl.name), .inputs = inputs, .domain = std::string(decl.domain)};
  for (const attribute& entry : attributes) {
    const std::size_t port = decl.inputs.find(entry.name);
    const auto* list = entry.value.get<std::vector<std::int64_t>>();
    if (list == nullptr || port == decl.inputs.size() ||
        opsets_with(all, clause::subject::attribute, entry.name).contains(out.opset())) {
      op.attributes.push_back(entry);
      continue;
    }
    op.inputs.resize(std::max(op.inputs.size(), port + 1), value_id::none);
    op.inputs[port] = out.shared_constant(make_vector(*list));
  }
  while (!op.inputs.empty() && op.inputs.back() == value_id::none) op.inputs.pop_back();
  return op;
}

/// An error if the opset lacks the operator, or an attribute or an input of this node.
inline result<> check_opset(const node& op, const schema& decl, std::span<const clause> all, std::int64_t opset) {
  constexpr std::int64_t first_to_broadcast = 7;  // before it, arithmetic has the same names and takes equal shapes
  const auto lacks = [&](std::string_view what) { return failure({"opset ", opset, " has no ", decl.name, what}); };
  if (!decl.domain.empty()) return {};
  if (decl.opsets.first > std::max(opset, first_to_broadcast)) return lacks("");
  for (const attribute& entry : op.attributes)
    if (!opsets_with(all, clause::subject::attribute, entry.name).contains(opset))
      return lacks(" with the attribute " + quote(entry.name));
  for (std::size_t port = 0; port < std::min(op.inputs.size(), decl.inputs.size()); ++port)
    if (!opsets_with(all, clause::subject::input, decl.inputs[port].name).contains(opset))
      return lacks(" with the input " + quote(decl.inputs[port].name));
  return {};
}
}  // namespace detail

/// A node of `Op` that has no outputs yet, for `insert`. Give a constant list as an attribute; at an opset that takes
/// it as an input, it becomes one.
template <operator_type Op>
[[nodiscard]] node node_of(node_sink& out, const std::type_identity_t<port_values<Op>>& inputs,
                           settings<Op> given = {}) {
  node op = detail::spelled_for(out, Op::decl, clauses_of<Op>(), inputs.values, attributes_of(given));
  if (const result<> fits = detail::check_opset(op, Op::decl, clauses_of<Op>(), out.opset()); !fits)
    out.refuse(fits.error());
  return op;
}

/// Adds an `Op` that defines these values.
template <operator_type Op>
void emit_into(node_sink& out, const value_list& outputs, const std::type_identity_t<port_values<Op>>& inputs,
               settings<Op> given = {}) {
  node op = node_of<Op>(out, inputs, given);
  op.outputs = outputs;
  out.insert(std::move(op));
}

/// Adds an `Op` with one output, and gives that.
template <operator_type Op>
value_id emit(node_sink& out, const std::type_identity_t<port_values<Op>>& inputs, settings<Op> given = {}) {
  const value_id output = out.new_value(Op::decl.name);
  emit_into<Op>(out, {output}, inputs, given);
  return output;
}

}  // namespace graft
