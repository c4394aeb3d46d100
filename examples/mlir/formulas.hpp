// graft's formulas as affine expressions, and as operations that compute them.
#pragma once

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <graft/expr/walk.hpp>
#include "shapes.hpp"

namespace host {

/// `leaf` is asked for each part that is not affine in its own parts. Null if it answers null.
[[nodiscard]] inline mlir::AffineExpr to_affine(graft::expr formula, mlir::MLIRContext* context,
                                                llvm::function_ref<mlir::AffineExpr(graft::expr)> leaf) {
  using kind = graft::expr_kind;
  const graft::expr_parts parts = graft::decompose(formula);
  if (parts.kind == kind::unknown) return {};
  if (parts.kind == kind::constant) return mlir::getAffineConstantExpr(parts.value, context);
  const bool divides = parts.kind == kind::floor_div && proved(parts.operands[1] > 0);
  if (parts.kind != kind::sum && parts.kind != kind::product && !divides) return leaf(formula);
  mlir::AffineExpr out;
  for (const graft::expr operand : parts.operands) {
    const mlir::AffineExpr next = to_affine(operand, context, leaf);
    if (!next) return {};
    if (!out)
      out = next;
    else if (divides)
      out = out.floorDiv(next);
    else
      out = parts.kind == kind::sum ? out + next : out * next;
  }
  return out;
}

/// Builds a formula in the sizes of a function's arguments, at the builder's place.
class size_builder {
 public:
  size_builder(mlir::OpBuilder& builder, mlir::Location where, std::span<const input_size> sizes)
      : builder_(builder), where_(where), sizes_(sizes) {}

  /// What is affine cannot fail, so a division by a formula that may be 0 is left alone. So is float32.
  [[nodiscard]] bool can_build(graft::expr formula) const {
    const graft::expr_parts parts = graft::decompose(formula);
    if (parts.kind == kind::symbol) return source_of(formula) != nullptr;
    if (parts.kind == kind::unknown || parts.kind >= kind::float_floor) return false;
    if ((parts.kind == kind::floor_div || parts.kind == kind::mod) && !proved(parts.operands[1] > 0)) return false;
    return llvm::all_of(parts.operands, [&](graft::expr operand) { return can_build(operand); });
  }

  [[nodiscard]] mlir::Value build(graft::expr formula) {
    const graft::expr_parts parts = graft::decompose(formula);
    const std::vector<graft::expr>& operands = parts.operands;
    switch (parts.kind) {
      case kind::constant: return builder_.create<mlir::arith::ConstantIndexOp>(where_, parts.value);
      case kind::symbol:
        return builder_.create<mlir::tensor::DimOp>(where_, source_of(formula)->tensor, source_of(formula)->dim);
      case kind::min: return affine<mlir::affine::AffineMinOp>(operands);
      case kind::max: return affine<mlir::affine::AffineMaxOp>(operands);
      case kind::mod: return build(operands[0] - operands[1] * floor_div(operands[0], operands[1]));
      case kind::select:
        return create<mlir::arith::SelectOp>({test(operands[0]), build(operands[1]), build(operands[2])});
      default: return affine<mlir::affine::AffineApplyOp>({formula});
    }
  }

 private:
  using kind = graft::expr_kind;

  [[nodiscard]] const input_size* source_of(graft::expr symbol) const {
    const auto found = llvm::find_if(sizes_, [&](const input_size& size) { return identical(size.symbol, symbol); });
    return found != sizes_.end() ? &*found : nullptr;
  }

  /// A braced list is evaluated in order, so the output is the same with every compiler.
  template <class Op> [[nodiscard]] mlir::Value create(std::initializer_list<mlir::Value> operands) {
    return builder_.create<Op>(where_, mlir::ValueRange(operands));
  }

  /// Each part that is not affine becomes a symbol of the map, and an operand.
  template <class Op> [[nodiscard]] mlir::Value affine(const std::vector<graft::expr>& formulas) {
    llvm::SmallVector<mlir::Value> operands;
    llvm::SmallVector<mlir::AffineExpr> results;
    for (const graft::expr formula : formulas)
      results.push_back(to_affine(formula, builder_.getContext(), [&](graft::expr part) {
        operands.push_back(build(part));
        return builder_.getAffineSymbolExpr(static_cast<unsigned>(operands.size() - 1));
      }));
    const auto map = mlir::AffineMap::get(0, static_cast<unsigned>(operands.size()), results, builder_.getContext());
    return builder_.create<Op>(where_, map, operands);
  }

  [[nodiscard]] mlir::Value test(graft::expr form) {
    using predicate = mlir::arith::CmpIPredicate;
    const graft::expr_parts parts = graft::decompose(form);
    if (parts.kind != kind::all && parts.kind != kind::any) {
      const mlir::Value tested = build(parts.operands[0]);
      const predicate unless_zero = parts.kind == kind::non_zero ? predicate::ne : predicate::sge;
      return builder_.create<mlir::arith::CmpIOp>(where_, parts.kind == kind::zero ? predicate::eq : unless_zero,
                                                  tested, build(0));
    }
    mlir::Value out = test(parts.operands[0]);
    for (const graft::expr operand : llvm::drop_begin(parts.operands))
      out = parts.kind == kind::all ? create<mlir::arith::AndIOp>({out, test(operand)})
                                    : create<mlir::arith::OrIOp>({out, test(operand)});
    return out;
  }

  mlir::OpBuilder& builder_;
  mlir::Location where_;
  std::span<const input_size> sizes_;
};

}  // namespace host
