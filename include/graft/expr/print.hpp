// Expressions as Python text. Operands are sorted by their text, so the result does not depend on the order in which
// things were made.
#pragma once

#include <graft/expr/expr.hpp>
#include <graft/support/text.hpp>
#include <map>
#include <string>

namespace graft {
namespace detail {

enum class binding { choice, any, all, comparison, sum, quotient, product, atom };

struct printed {
  std::string text;
  binding strength = binding::atom;

  [[nodiscard]] std::string within(binding needed) const;
};

/// How `floor32` and `ceil32` are written.
enum class floats { named, spelled_out };

struct print_style {
  print_style(floats how, const std::map<const expr_node*, std::string>* parts = nullptr)
      : rounding(how), names(parts) {}
  floats rounding;
  const std::map<const expr_node*, std::string>* names;  // that stand for these nodes
};

[[nodiscard]] printed print(expr e, print_style style);

[[nodiscard]] printed print(float32 x);

}  // namespace detail

/// An unknown prints as `?`. `parse_expr` reads the text back.
[[nodiscard]] std::string to_string(expr e);

[[nodiscard]] std::string to_string(condition c);

/// For a program that evaluates formulas: as `to_string`, but `floor32` and `ceil32` are spelled out in integer
/// arithmetic, which takes some thousand characters each.
[[nodiscard]] std::string to_python(expr e);

[[nodiscard]] std::string to_python(condition c);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/print.ipp>
#endif
