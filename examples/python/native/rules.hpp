// Shape rules that are Python functions.
#pragma once

#include <deque>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/infer/element.hpp>
#include "formula.hpp"

namespace graft::python {

/// The rule of a table is a plain function. It finds its Python function through the schema of the call.
struct python_operator : schema {
  std::string domain_text, name_text;
  nb::handle rule;  // the caller's list keeps it alive
  native_call* call;
};

/// A rule may keep the formulas that it is shown, long after the analysis is gone. So it gets copies in an arena of
/// their own, and its answer is copied back.
class rule_arena {
 public:
  explicit rule_arena(node_context c) : c_(c) {}

  [[nodiscard]] nb::object hand_out(expr size) const {
    const auto twin = [&](expr symbol) {
      const expr earlier = symbols_->find_symbol(symbol_name(symbol));
      return earlier.known() ? earlier : symbols_->symbol(symbol_name(symbol), bounds(symbol), origin_of(symbol));
    };
    return to_object(substitute(size, twin), symbols_);
  }

  [[nodiscard]] expr take_back(nb::handle given, bool is_truth = false) const {
    arena_owner owner = symbols_;
    const expr size = from_object(given, owner);
    if (size.known()) expect_sort(size, is_truth);
    return substitute(size, [&](expr symbol) { return c_.space().symbols.find_symbol(symbol_name(symbol)); });
  }

 private:
  node_context c_;
  std::shared_ptr<arena> symbols_ = std::make_shared<arena>();
};

class python_rule : node_context {
 public:
  static void apply(node_context c) {
    const auto& op = static_cast<const python_operator&>(c.declaration());
    for (std::size_t port = 0; port < c.input_count(); ++port) {
      // A rule need not allow for a missing rank.
      if (c.has(port) && c.input(port).items.empty()) (void)c.dims(port);
      (void)c.has_value(port);
    }
    if (c.ok() && !op.call->in_python([&] { python_rule(c).ask(op.rule); }))
      c.invalid({"its rule raised an exception"});
  }

 private:
  explicit python_rule(node_context c) : node_context(c), symbols_(c) {}

  /// The answer is a fault or None, the conditions with their messages, and the type and dims of each output.
  void ask(nb::handle rule) const {
    nb::dict named;
    for (const attribute& entry : attributes()) named[to_str(entry.name)] = value_of(entry.value);
    const auto describe = [&](const fact& given) {
      return given.present() ? nb::object(describe_fact(given, [&](expr size) { return symbols_.hand_out(size); }))
                             : nb::none();
    };
    const nb::object answer = rule(to_tuple(inputs(), describe), named, opset(), output_count());
    if (const nb::object fault = answer[0]; !fault.is_none()) return invalid({printable(from_str(fault))});
    for (const nb::handle needed : nb::object(answer[1]))
      require(condition(symbols_.take_back(needed[0], true)), {printable(from_str(needed[1]))});
    std::size_t port = 0;
    for (const nb::handle given : nb::object(answer[2])) set_output(port++, given[0], given[1]);
  }

  void set_output(std::size_t port, nb::handle type_name, nb::handle sizes) const {
    if (!type_name.is_none()) {
      const std::optional<dtype> named = parse_dtype(from_str(type_name));
      if (!named)
        throw nb::value_error(
            concat({"the rule of ", declaration(), " gave the unknown dtype ", quote(from_str(type_name))}).c_str());
      set_type(port, *named);
    }
    if (sizes.is_none()) return set(port, fact{.kind = value_kind::tensor, .type = output(port).type});
    shape dims;
    for (const nb::handle size : sizes) {
      dims.push_back(symbols_.take_back(size));
      require(dims.back() >= 0, {"expected a size from its rule, found ", dims.back()});
    }
    set(port, dims);
  }

  [[nodiscard]] nb::object value_of(const attribute_value& value) const {
    if (const auto* number = value.get<std::int64_t>()) return nb::int_(*number);
    if (const auto* number = value.get<float>()) return nb::float_(static_cast<double>(*number));
    if (const auto* flag = value.get<bool>()) return nb::bool_(*flag);
    if (const auto* text = value.get<std::string>()) return to_str(*text);
    if (const auto* list = value.get<std::vector<std::int64_t>>()) return nb::cast(*list);
    if (const auto* list = value.get<std::vector<float>>()) return nb::cast(*list);
    if (const auto* list = value.get<std::vector<std::string>>()) return nb::list(to_tuple(*list, to_str));
    if (const auto* data = value.get<tensor>())
      return describe_fact(space().with_value(space().constant_of(*data)),
                           [&](expr size) { return symbols_.hand_out(size); });
    return nb::none();
  }

  rule_arena symbols_;
};

/// The built-in operators, and over them `rules`: for each its domain, name, first and last opset, whether it replaces
/// a built-in one, and its function. `rules` and `call` must outlive every use of the result.
[[nodiscard]] inline driver::toolchain toolchain_with(const nb::tuple& rules, native_call& call) {
  driver::toolchain out = driver::builtin_toolchain();
  if (rules.empty()) return out;
  if (rules.size() >= detail::empty_slot) throw nb::value_error("too many operators");
  const auto schemas = std::make_shared<std::deque<python_operator>>();
  std::vector<registration> operators;
  for (const nb::handle row : rules) {
    python_operator& op = schemas->emplace_back(python_operator{{}, from_str(row[0]), from_str(row[1]), row[5], &call});
    // A shape rule does not say what a node computes, so no rewrite may merge or drop one.
    static_cast<schema&>(op) = {op.domain_text,
                                op.name_text,
                                {nb::cast<int>(row[2]), nb::cast<int>(row[3])},
                                {"inputs..."},
                                {"outputs..."},
                                {},
                                true};
    op.ignored = "*";
    const auto clashes = [&](inference_table::row builtin) { return detail::clash(*builtin.decl, op); };
    if (const auto rows = out.rules->rows(); !nb::cast<bool>(row[4]) && std::any_of(rows.begin(), rows.end(), clashes))
      raise(
          failure(error_kind::request, {to_string(op), " has a built-in rule; pass replace=True to stand in for it"}));
    operators.push_back({&op, true});
  }
  const std::vector<inference_entry> entries(operators.size(), {python_rule::apply});
  out.rules = or_raise(table_stack<inference_entry>::of(operators, entries, schemas).over(out.rules));
  return out;
}

}  // namespace graft::python
