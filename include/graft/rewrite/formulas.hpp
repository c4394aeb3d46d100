// The nodes that compute a formula, at any opset.
#pragma once

#include <graft/expr/index.hpp>
#include <graft/expr/walk.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/rewrite/emit.hpp>

namespace graft {

inline value_id emit_cast(node_sink& out, value_id source, dtype type) {
  return emit<onnx::Cast>(out, {source}, {{"to", static_cast<std::int64_t>(type)}});
}

/// Some compilers for NPUs cannot take indices from a Where.
enum class choosing : std::uint8_t { by_where, by_arithmetic };

/// Writes the outermost operation of a formula in int64, and that of a condition in bool.
class formula_emitter {
 public:
  /// `value_of` gives the value of a smaller formula, which its caller may have already.
  formula_emitter(node_sink& out, function_ref<value_id(expr)> value_of, choosing how = choosing::by_where)
      : out_(out), value_of_(value_of), how_(how) {}

  /// None for a symbol, a constant, and what cannot be computed in integers.
  [[nodiscard]] value_id operator()(expr e) const {
    const expr_parts parts = decompose(e);
    const std::span<const expr> operands = parts.operands;
    switch (parts.kind) {
      case expr_kind::sum: return folded<onnx::Add>(operands);
      case expr_kind::product: return folded<onnx::Mul>(operands);
      case expr_kind::min: return extreme<onnx::Min>(operands, -1);
      case expr_kind::max: return extreme<onnx::Max>(operands, 1);
      case expr_kind::all: return folded<onnx::And>(operands);
      case expr_kind::any: return folded<onnx::Or>(operands);
      case expr_kind::mod: return remainder(operands[0], operands[1]);
      case expr_kind::floor_div: return quotient(operands[0], operands[1]);
      case expr_kind::select: return choice(value_of_(operands[0]), operands[1], operands[2]);
      case expr_kind::non_negative: return is_non_negative(operands[0]);
      case expr_kind::zero:
      case expr_kind::non_zero: return zero_test(operands[0], parts.kind);
      default: return value_id::none;
    }
  }

 private:
  /// Whether an operator takes int64 at its first port, at the opset of the sink.
  template <operator_type Op> [[nodiscard]] bool takes_int64() const {
    return Op::decl.opsets.contains(out_.opset()) && std::ranges::any_of(clauses_of<Op>(), [&](const clause& one) {
             return one.names.starts_with(Op::decl.inputs[0].name) && one.types_at(out_.opset()).contains(dtype::int64);
           });
  }

  template <operator_type Op> [[nodiscard]] value_id folded(std::span<const expr> operands) const {
    value_id out = value_of_(operands[0]);
    for (const expr next : operands.subspan(1)) out = emit<Op>(out_, {out, value_of_(next)});
    return out;
  }

  template <operator_type Op> [[nodiscard]] value_id extreme(std::span<const expr> operands, expr sign) const {
    if (takes_int64<Op>()) return folded<Op>(operands);
    expr rest = operands[1];
    for (const expr other : operands.subspan(2)) rest = sign * max(sign * rest, sign * other);
    return choice(is_non_negative(sign * (operands[0] - rest)), operands[0], rest);
  }

  /// A division by 0 would end the process. Where a formula has one, the rest of it says that it does not count.
  [[nodiscard]] value_id divisor(expr by) const {
    if (has_index(by)) {
      // In padding an index lies past its extent, where what is proved of it does not hold.
      const value_id is_zero = emit<onnx::Equal>(out_, {value_of_(by), value_of_(0)});
      return emit<onnx::Add>(out_, {value_of_(by), emit_cast(out_, is_zero, dtype::int64)});
    }
    return value_of_(refuted(equal(by, 0)) ? by : select(equal(by, 0), 1, by));
  }

  [[nodiscard]] value_id remainder(expr dividend, expr by) const {
    if (takes_int64<onnx::Mod>()) return emit<onnx::Mod>(out_, {value_of_(dividend), divisor(by)});
    const auto rest_of = [&](value_id x) {
      return emit<onnx::Sub>(out_, {x, emit<onnx::Mul>(out_, {emit<onnx::Div>(out_, {x, divisor(by)}), divisor(by)})});
    };
    return rest_of(emit<onnx::Add>(out_, {rest_of(value_of_(dividend)), divisor(by)}));
  }

  /// Div rounds towards zero, so the remainder goes first where that would be another way.
  [[nodiscard]] value_id quotient(expr dividend, expr by) const {
    value_id exact = value_of_(dividend);
    if (!proved(dividend >= 0 && by >= 0)) exact = emit<onnx::Sub>(out_, {exact, remainder(dividend, by)});
    return emit<onnx::Div>(out_, {exact, divisor(by)});
  }

  [[nodiscard]] value_id choice(value_id when, expr if_true, expr if_false) const {
    const value_id yes = value_of_(if_true), no = value_of_(if_false);
    if (how_ == choosing::by_where && onnx::Where::decl.opsets.contains(out_.opset()))
      return emit<onnx::Where>(out_, {when, yes, no});
    const value_id one_or_zero = emit_cast(out_, when, dtype::int64);
    return emit<onnx::Add>(out_, {no, emit<onnx::Mul>(out_, {one_or_zero, emit<onnx::Sub>(out_, {yes, no})})});
  }

  /// What `tested` subtracts. On the other side of a comparison it spares a negation.
  [[nodiscard]] static expr subtracted(expr tested) {
    expr out = -tested.offset();
    for (const detail::summand term : detail::terms_of(tested))
      if (term.coefficient < 0) out += detail::whole(term.factor) * -term.coefficient;
    return out;
  }

  [[nodiscard]] value_id is_non_negative(expr tested) const {
    const auto as_real = [&](expr e) { return emit_cast(out_, value_of_(e), dtype::float32); };
    if (!takes_int64<onnx::Greater>()) return emit<onnx::Greater>(out_, {as_real(tested), as_real(-1)});
    const expr other = subtracted(tested), own = tested + other;
    if (!own.is_constant()) return emit<onnx::Greater>(out_, {value_of_(own), value_of_(other - 1)});
    return emit<onnx::Less>(out_, {value_of_(other - other.offset()), value_of_(own - other.offset() + 1)});
  }

  [[nodiscard]] value_id zero_test(expr tested, expr_kind kind) const {
    constexpr std::int64_t runtimes_equate_int64 = 11;
    const expr other = subtracted(tested);
    const bool by_equal =
        out_.opset() >= runtimes_equate_int64 && (kind == expr_kind::zero || !other.is_same_formula(0));
    const value_id test = by_equal ? emit<onnx::Equal>(out_, {value_of_(tested + other), value_of_(other)})
                                   : emit_cast(out_, value_of_(tested), dtype::boolean);
    return by_equal == (kind == expr_kind::zero) ? test : emit<onnx::Not>(out_, {test});
  }

  node_sink& out_;
  function_ref<value_id(expr)> value_of_;
  choosing how_;
};

}  // namespace graft
