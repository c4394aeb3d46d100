// Long formulas with names for their parts.
#pragma once

#include <graft/expr/arena.hpp>
#include <graft/expr/float32.hpp>
#include <graft/expr/print.hpp>
#include <set>

namespace graft {

/// Prints the formulas of one arena, and gives each long part of a long formula a name, the same in all of them.
class abbreviator {
 public:
  static constexpr std::size_t longest_whole = 100;  // in characters

  struct part {
    std::string name, formula;
  };

  /// As `to_string`. A formula that fits into a line comes whole.
  [[nodiscard]] std::string operator()(expr e) {
    if (e.node() == nullptr) return to_string(e);
    if (e.node()->size <= surely_long)
      if (std::string text = to_string(e); text.size() <= longest_whole) return text;
    name_parts_of(*e.node());
    return brief(e);
  }
  [[nodiscard]] std::string operator()(condition c) {
    return c.form().is_constant() ? to_string(c) : (*this)(c.form());
  }

  /// A part uses only the names of those before it.
  [[nodiscard]] const std::vector<part>& parts() const { return parts_; }

 private:
  static constexpr std::size_t longest_part = 40;  // in characters
  static constexpr std::size_t surely_long = 150;  // in symbols and operations

  [[nodiscard]] std::string brief(expr e) const { return detail::print(e, {detail::floats::named, &names_}).text; }

  void name_parts_of(const detail::expr_node& node) {
    for (const expr operand : node.operands) consider(operand.node());
    for (const detail::summand term : node.terms) consider(term.factor);
  }

  void consider(const detail::expr_node* node) {
    if (node == nullptr || !seen_.insert(node).second || detail::is_float_kind(node->kind)) return;
    name_parts_of(*node);
    const bool is_number = !detail::is_condition_kind(node->kind);
    if (!is_number || node->kind == expr_kind::sum || node->kind == expr_kind::symbol) return;
    std::string text = brief(detail::whole(node));
    if (text.size() <= longest_part) return;
    std::string name;
    do name = concat({"t", ++numbered_});
    while (node->owner->find_symbol(name).known());
    names_.emplace(node, name);
    parts_.push_back({std::move(name), std::move(text)});
  }

  std::set<const detail::expr_node*> seen_;
  std::map<const detail::expr_node*, std::string> names_;
  std::vector<part> parts_;
  std::size_t numbered_ = 0;
};

}  // namespace graft
