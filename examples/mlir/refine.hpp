// Writing what graft has inferred into a function.
//
// Types are refined, and operations of other dialects get the old type through a `tensor.cast`. A `tensor.dim` is
// answered unless the data decides it. These attributes are attached:
// - `graft.symbols`, on the function, names the dynamic dims of its arguments. They are `s0`, `s1`, ... in every map.
// - `graft.guards` and `graft.presumes`, on the function, hold the guards and the presumptions as text.
// - `graft.shapes`, on an operation, has for each result an affine map from the symbols to its dims.
// - `graft.halos`, on an operation, has for each operand an affine map from the begin and end of each dim of the first
//   result to those of the operand. The range may overhang into the padding.
//
// A `unit` stands in place of a map that is not affine.
#pragma once

#include <mlir/IR/SymbolTable.h>
#include <graft/expr/presume.hpp>
#include <graft/expr/print.hpp>
#include "formulas.hpp"

namespace host {

class refiner {
 public:
  refiner(mlir::func::FuncOp function, std::int64_t opset)
      : function_(function), shapes_(function, opset), builder_(function) {}

  [[nodiscard]] mlir::LogicalResult run() {
    if (failed(shapes_.infer())) return mlir::failure();
    describe_function();
    for (mlir::Operation& op : llvm::make_early_inc_range(function_.front()))
      if (auto question = mlir::dyn_cast<mlir::tensor::DimOp>(op)) answer(question);
    // Nothing calls it, so no other function depends on the types that it returns.
    may_change_signature_ = function_.getBody().hasOneBlock() &&
                            mlir::SymbolTable::symbolKnownUseEmpty(function_, function_->getParentOp());
    std::vector<mlir::Operation*> refined;
    for (mlir::Operation& op : function_.front()) {
      if (!function_shapes::is_onnx(op) || op.getNumResults() == 0) continue;
      describe(op);
      refined.push_back(&op);
    }
    for (mlir::Operation* op : refined)
      for (const mlir::Value result : op->getResults())
        if (failed(refine(result))) return mlir::failure();
    if (auto back = mlir::dyn_cast<mlir::func::ReturnOp>(function_.front().back()); back && may_change_signature_)
      function_.setType(builder_.getFunctionType(function_.getArgumentTypes(), back.getOperandTypes()));
    return mlir::success();
  }

 private:
  void set_texts(mlir::Operation& op, llvm::StringRef name, const std::vector<std::string>& texts) {
    if (!texts.empty())
      op.setAttr(name, builder_.getStrArrayAttr(std::vector<llvm::StringRef>(texts.begin(), texts.end())));
  }

  void describe_function() {
    std::vector<std::string> symbols, guards, presumed;
    for (const input_size& size : shapes_.sizes()) symbols.push_back(to_string(size.symbol));
    for (const graft::guard& needed : shapes_.space().guards) guards.push_back(to_string(needed.holds));
    for (const graft::condition bound : presumptions(shapes_.space().symbols)) presumed.push_back(to_string(bound));
    set_texts(*function_, "graft.symbols", symbols);
    set_texts(*function_, "graft.guards", guards);
    set_texts(*function_, "graft.presumes", presumed);
  }

  void answer(mlir::tensor::DimOp question) {
    const std::optional<std::int64_t> dim = question.getConstantIndex();
    if (!dim || mlir::isa<mlir::BlockArgument>(question.getSource())) return;
    const graft::expr size = graft::shape(shapes_.about(question.getSource()).dims)[graft::to_index(*dim)];
    builder_.setInsertionPoint(question);
    size_builder sizes(builder_, question.getLoc(), shapes_.sizes());
    if (!sizes.can_build(size)) return;
    question.replaceAllUsesWith(sizes.build(size));
    question.erase();
  }

  /// A map over `positions`, with the sizes of the arguments as its symbols. A unit where a formula is not affine.
  [[nodiscard]] mlir::Attribute to_map(std::span<const graft::expr> formulas,
                                       std::span<const graft::expr> positions = {}) {
    const auto leaf = [&](graft::expr part) -> mlir::AffineExpr {
      for (unsigned k = 0; k < positions.size(); ++k)
        if (identical(positions[k], part)) return builder_.getAffineDimExpr(k);
      for (unsigned k = 0; k < shapes_.sizes().size(); ++k)
        if (identical(shapes_.sizes()[k].symbol, part)) return builder_.getAffineSymbolExpr(k);
      return {};
    };
    llvm::SmallVector<mlir::AffineExpr> results;
    for (const graft::expr formula : formulas) results.push_back(to_affine(formula, builder_.getContext(), leaf));
    if (llvm::is_contained(results, mlir::AffineExpr())) return builder_.getUnitAttr();
    return mlir::AffineMapAttr::get(mlir::AffineMap::get(static_cast<unsigned>(positions.size()),
                                                         static_cast<unsigned>(shapes_.sizes().size()), results,
                                                         builder_.getContext()));
  }

  void describe(mlir::Operation& op) {
    llvm::SmallVector<mlir::Attribute> maps;
    for (const mlir::Value result : op.getResults())
      maps.push_back(shapes_.about(result).ranked ? to_map(shapes_.about(result).dims) : builder_.getUnitAttr());
    if (!llvm::all_of(maps, llvm::IsaPred<mlir::UnitAttr>)) op.setAttr("graft.shapes", builder_.getArrayAttr(maps));
    if (const std::vector<graft::axis_description> axes = shapes_.axes_of(op); !axes.empty())
      op.setAttr("graft.halos", halos_of(op, axes));
  }

  /// For each operand, a map from the begin and end of each dim of the first result to those of the operand.
  [[nodiscard]] mlir::ArrayAttr halos_of(mlir::Operation& op, std::span<const graft::axis_description> axes) {
    while (positions_.size() < 2 * graft::limits::rank)
      positions_.push_back(shapes_.space().fresh("position", graft::symbol_origin::lost));
    const auto wanted = std::span(positions_).first(2 * shapes_.about(op.getResult(0)).dims.size());
    llvm::SmallVector<mlir::Attribute> maps;
    for (mlir::OpOperand& operand : op.getOpOperands()) {
      const graft::fact read = shapes_.about(operand.get());
      std::vector<graft::expr> ends;
      for (const graft::expr extent : read.dims) ends.insert(ends.end(), {0, extent});
      for (const graft::axis_description& along : axes) {
        for (const graft::cut at : along.inputs) {
          if (at.port != operand.getOperandNumber() || along.outputs.empty() || identical(read.dims[at.dim], 1))
            continue;
          const std::size_t dim = along.outputs[0].dim;
          const graft::range part =
              along.kind.input_range({wanted[2 * dim], wanted[2 * dim + 1]}, read.dims[at.dim], along.geometry);
          ends[2 * at.dim] = part.begin;
          ends[2 * at.dim + 1] = part.end;
        }
      }
      maps.push_back(read.ranked ? to_map(ends, wanted) : builder_.getUnitAttr());
    }
    return builder_.getArrayAttr(maps);
  }

  [[nodiscard]] mlir::LogicalResult refine(mlir::Value result) {
    const graft::fact known = shapes_.about(result);
    const auto old = mlir::dyn_cast<mlir::TensorType>(result.getType());
    if (!old || !known.ranked) return mlir::success();
    llvm::SmallVector<std::int64_t> dims;
    for (const graft::expr size : known.dims) dims.push_back(size.constant().value_or(mlir::ShapedType::kDynamic));
    if (old.hasRank() && failed(mlir::verifyCompatibleShape(old.getShape(), dims)))
      return mlir::emitError(result.getLoc()) << "the result is " << to_string(known) << ", not " << old;
    for (std::size_t k = 0; old.hasRank() && k < dims.size(); ++k)
      if (mlir::ShapedType::isDynamic(dims[k])) dims[k] = old.getShape()[k];
    const mlir::Type refined = old.clone(dims);
    if (refined == old) return mlir::success();

    result.setType(refined);
    // The operations of other dialects were verified with the old type.
    const auto needs_old_type = [&](mlir::OpOperand& use) {
      mlir::Operation& user = *use.getOwner();
      return !function_shapes::is_onnx(user) && !mlir::isa<mlir::tensor::DimOp>(user) &&
             !(may_change_signature_ && mlir::isa<mlir::func::ReturnOp>(user));
    };
    if (llvm::none_of(result.getUses(), needs_old_type)) return mlir::success();
    builder_.setInsertionPointAfterValue(result);
    auto cast = builder_.create<mlir::tensor::CastOp>(result.getLoc(), old, result);
    result.replaceUsesWithIf(cast, [&](mlir::OpOperand& use) { return use.getOwner() != cast && needs_old_type(use); });
    return mlir::success();
  }

  mlir::func::FuncOp function_;
  function_shapes shapes_;
  mlir::OpBuilder builder_;
  std::vector<graft::expr> positions_;
  bool may_change_signature_ = false;
};

}  // namespace host
