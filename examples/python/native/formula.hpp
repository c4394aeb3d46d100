// Formulas and facts as Python sees them. Each formula keeps its arena alive, and is used only under the GIL.
#pragma once

#include <graft/expr/parse.hpp>
#include <graft/expr/print.hpp>
#include <graft/expr/walk.hpp>
#include <graft/infer/fact.hpp>
#include "interpreter.hpp"

namespace graft::python {

using arena_owner = std::shared_ptr<const void>;

/// Never a constant, which Python gets as an int. For a condition, `value` is its form.
struct formula {
  expr value;
  arena_owner owner;
};

/// An int, a formula, or None for unknown.
[[nodiscard]] inline nb::object to_object(expr value, const arena_owner& owner) {
  if (!value.known()) return nb::none();
  return value.is_constant() ? nb::int_(value.offset()) : nb::cast(formula{value, owner});
}

/// `owner` is that of the formulas so far, or null. The algebra must never see two arenas at once.
[[nodiscard]] inline expr from_object(nb::handle given, arena_owner& owner) {
  if (given.is_none()) return {};
  if (!nb::isinstance<formula>(given)) {
    const std::int64_t number = PyLong_AsLongLong(given.ptr());
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    return number;
  }
  const auto& symbolic = nb::cast<const formula&>(given);
  if (owner && owner != symbolic.owner)
    raise({"these formulas belong to different analyses; compare their texts, or evaluate them", error_kind::request});
  owner = symbolic.owner;
  return symbolic.value;
}

[[nodiscard]] inline bool is_condition(expr form) {
  const expr_kind kind = decompose(form).kind;
  return kind >= expr_kind::zero && kind <= expr_kind::any;
}

[[nodiscard]] inline expr apply_operation(std::string_view name, expr a, expr b) {
  if (name == "and") return (condition(a) && condition(b)).form();
  if (name == "or") return (condition(a) || condition(b)).form();
  if (name == "not") return (!condition(a)).form();
  if (name == "==") return equal(a, b).form();
  if (name == ">=") return (a >= b).form();
  if (name == "+") return a + b;
  if (name == "-") return a - b;
  if (name == "*") return a * b;
  if (name == "//") return floor_div(a, b);
  if (name == "%") return floor_mod(a, b);
  return name == "min" ? min(a, b) : max(a, b);
}

/// The algebra takes the form of a condition on trust, so Python's word for it is tested.
inline void expect_sort(expr given, bool is_truth) {
  const bool fits = given.is_constant() ? !is_truth || identical(given, 0) || identical(given, 1)
                                        : given.known() && is_condition(given) == is_truth;
  if (!fits) throw nb::type_error(is_truth ? "expected a condition" : "expected an int or a graft.Expr");
}

[[nodiscard]] inline nb::object combine(const std::string& operation, nb::handle left, nb::handle right) {
  arena_owner owner;
  const expr a = from_object(left, owner), b = from_object(right, owner);
  for (const expr operand : {a, b}) expect_sort(operand, operation == "and" || operation == "or" || operation == "not");
  return to_object(apply_operation(operation, a, b), owner);
}

[[nodiscard]] inline nb::object choose(nb::handle when, nb::handle if_true, nb::handle if_false) {
  arena_owner owner;
  const expr test = from_object(when, owner), a = from_object(if_true, owner), b = from_object(if_false, owner);
  expect_sort(test, true);
  for (const expr operand : {a, b}) expect_sort(operand, false);
  return to_object(select(condition(test), a, b), owner);
}

/// The name of the outermost operation, and its operands. What is computed in float32 has none.
[[nodiscard]] inline nb::tuple parts_of(const formula& whole) {
  constexpr std::array names{"unknown",      "constant", "symbol", "sum",     "product", "floor_div",
                             "mod",          "min",      "max",    "select",  "zero",    "non_zero",
                             "non_negative", "all",      "any",    "floor32", "ceil32"};
  expr_parts parts = decompose(whole.value);
  if (parts.kind >= expr_kind::float_floor) parts.operands.clear();
  return nb::make_tuple(names.at(static_cast<std::size_t>(parts.kind)),
                        to_tuple(parts.operands, [&](expr part) { return to_object(part, whole.owner); }));
}

/// A condition in an arena of its own, where every name is a size; None if the text is no condition.
[[nodiscard]] inline nb::object parse(nb::handle text) {
  const auto symbols = std::make_shared<arena>();
  const result<condition> parsed =
      parse_condition(from_str(text), [&](std::string_view name) { return symbols->symbol(name, {0, int64_max}); });
  return parsed ? to_object(parsed->form(), symbols) : nb::none();
}

[[nodiscard]] inline nb::object parse_size(nb::handle text) {
  const auto symbols = std::make_shared<arena>();
  const result<expr> parsed =
      parse_expr(from_str(text), [&](std::string_view name) { return symbols->symbol(name, {0, int64_max}); });
  return parsed ? to_object(*parsed, symbols) : nb::none();
}

/// The arguments of `graft.Value`, after the name. `convert` hands out each formula.
[[nodiscard]] inline nb::tuple describe_fact(const fact& known, function_ref<nb::object(expr)> convert) {
  const auto number = [&](element item) {
    if (is_real(known.type) || is_half(known.type))
      if (const std::optional<double> literal = item.literal()) return nb::object(nb::float_(*literal));
    return convert(item.integer());
  };
  return nb::make_tuple(to_str(to_string(known.kind)),
                        known.type == dtype::undefined ? nb::none() : to_str(to_string(known.type)),
                        known.ranked ? nb::object(to_tuple(known.dims, convert)) : nb::none(),
                        known.has_value ? nb::object(to_tuple(known.value, number)) : nb::none(), convert(known.length),
                        to_tuple(known.items, [&](const fact& item) { return describe_fact(item, convert); }),
                        is_exact(known), known.trusted);
}

inline void bind_formulas(nb::module_& module) {
  nb::class_<formula>(module, "Formula")
      .def("text", [](const formula& self) { return to_string(self.value); })
      .def("python", [](const formula& self) { return to_python(self.value); })
      .def("parts", parts_of)
      .def("symbols",
           [](const formula& self) {
             return to_tuple(symbols_of(self.value), [](expr symbol) { return to_str(symbol_name(symbol)); });
           })
      .def("evaluate", [](const formula& self, const bindings& sizes) { return evaluate(self.value, sizes); })
      .def("identity",
           [](const formula& self) {
             return std::pair(reinterpret_cast<std::uintptr_t>(self.value.node()), self.value.offset());
           })
      .def("same", [](const formula& self, nb::handle other) {
        arena_owner owner = self.owner;
        return identical(self.value, from_object(other, owner));
      });
  module.def("combine", combine).def("choose", choose).def("parse", parse).def("parse_size", parse_size);
  module.def("identifier", [](nb::handle name) { return to_identifier(from_str(name)); });
}

}  // namespace graft::python
