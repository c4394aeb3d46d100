// Holding a matcher against a graph.
//
// The search keeps a list of goals, each a step and the value that has to match it. A goal for a node puts goals for
// its inputs in front of the rest. Choices and swapped operands are tried in turn, each with all the remaining goals,
// so a name that is captured early can rule out an order that is chosen later.
#pragma once

#include <cmath>
#include <graft/rewrite/editor.hpp>
#include <graft/rewrite/matcher.hpp>

namespace graft::detail {

struct capture {
  std::string_view name;
  value_id value = value_id::none;
};
using capture_list = fixed_vector<capture, 16>;

[[nodiscard]] inline value_id captured(const capture_list& found, std::string_view name) {
  for (const capture& entry : found)
    if (entry.name == name) return entry.value;
  return value_id::none;
}

/// Whether a constant has elements, and all are `number`. A -0.0 is no 0.
[[nodiscard]] inline bool is_full_of(const fact& inferred, double number) {
  const double slack = number == std::floor(number) ? 0 : 1e-6 * std::abs(number);
  const auto fits = [&](element item) {
    const std::optional<double> found = item.literal();
    return found && std::abs(*found - number) <= slack && std::signbit(*found) == std::signbit(number);
  };
  if (inferred.has_value)
    return !inferred.trusted && !inferred.value.empty() && std::ranges::all_of(inferred.value, fits);
  if (inferred.constant == nullptr || !(has_elements(inferred.type) || is_half(inferred.type)) ||
      !(inferred.count() > 0))
    return false;
  const result<blob> bytes = inferred.constant->bytes();
  if (!bytes || inferred.constant->byte_size() != to_signed(bytes->size())) return false;
  for (std::size_t k = 0; k < to_index(*inferred.count()); ++k)
    if (!fits(decode_element(inferred.type, bytes->view(), k))) return false;
  return true;
}

/// Whether a node is of the operator that the step of a node, or one of a choice, asks for.
[[nodiscard]] inline bool fits_operator(const graph_editor& editor, const match_step* step, node_id id) {
  if (step->kind == step_kind::choice) {
    for (const match_step* choice = step + 1; choice < step + step->size; choice += choice->size)
      if (fits_operator(editor, choice, id)) return true;
    return false;
  }
  if (step->kind != step_kind::node) return true;
  return step->decl != nullptr ? editor.applies(id, *step->decl) : editor.properties_of(id).*step->property;
}

class match_search {
 public:
  /// `accept` sees each way in which the matcher fits, until it says true.
  match_search(const graph_editor& editor, function_ref<bool(const capture_list&)> accept)
      : editor_(editor), accept_(accept) {}

  [[nodiscard]] bool run(std::span<const match_step> steps, value_id value) {
    const goal whole{steps.data(), value, nullptr};
    return reach(&whole);
  }

 private:
  struct goal {
    const match_step* step;
    value_id value;
    const goal* next;
  };

  [[nodiscard]] bool reach(const goal* first) {
    if (first == nullptr) return accept_(found_);
    const auto& [step, value, next] = *first;
    if (value == value_id::none || (step->is_read_once && editor_.uses(value) != 1)) return false;
    if (step->name.empty()) return fit(*first);
    if (const value_id earlier = captured(found_, step->name); earlier != value_id::none)
      return earlier == value && fit(*first);
    found_.push_back({step->name, value});
    if (fit(*first)) return true;
    found_.erase(found_.size() - 1);
    return false;
  }

  [[nodiscard]] bool fit(const goal& wanted) {
    const auto& [step, value, next] = wanted;
    switch (step->kind) {
      case step_kind::constant: return editor_.about(value).constant != nullptr && reach(next);
      case step_kind::number: return is_full_of(editor_.about(value), step->number) && reach(next);
      case step_kind::node: return fit_node(wanted);
      case step_kind::choice:
        for (const match_step* choice = step + 1; choice < step + step->size; choice += choice->size)
          if (const goal chosen{choice, value, next}; reach(&chosen)) return true;
        return false;
      default: return reach(next);
    }
  }

  [[nodiscard]] bool fit_node(const goal& wanted) {
    const node_id id = editor_.producer_id(wanted.value);
    if (id == node_id::none || !fits_operator(editor_, wanted.step, id) || editor_.at(id).outputs[0] != wanted.value)
      return false;
    if ((wanted.step->decl == nullptr && !editor_.is_pure(id)) || editor_.has_new_subgraphs(id)) return false;
    const bool commutes =
        editor_.properties_of(id).commutative && editor_.at(id).inputs.size() == 2 && wanted.step->size > 1;
    return fit_operands(wanted, id, 0) || (commutes && fit_operands(wanted, id, 1));
  }

  /// `swap` is 1 if the first two inputs change places, and otherwise 0.
  [[nodiscard]] bool fit_operands(const goal& wanted, node_id id, std::size_t swap) {
    const node& op = editor_.at(id);
    fixed_vector<goal, 16> goals;
    for (const match_step* operand = wanted.step + 1; operand < wanted.step + wanted.step->size;
         operand += operand->size) {
      if (operand->kind == step_kind::attribute) {
        const attribute_specs& specs = wanted.step->decl->attributes;
        const auto* given = op.attributes.get<std::int64_t>(operand->name);
        const attribute_spec& spec = specs[specs.find(operand->name)];
        if (given != nullptr ? static_cast<double>(*given) != operand->number
                             : !spec.has_default || spec.number != operand->number)
          return false;
        continue;
      }
      const std::size_t port = operand->port ^ swap;
      if (port >= op.inputs.size()) return false;
      goals.push_back({operand, op.inputs[port], wanted.next});
    }
    for (std::size_t k = 1; k < goals.size(); ++k) goals[k - 1].next = goals.begin() + k;
    return reach(goals.empty() ? wanted.next : goals.begin());
  }

  const graph_editor& editor_;
  function_ref<bool(const capture_list&)> accept_;
  capture_list found_;
};

}  // namespace graft::detail
