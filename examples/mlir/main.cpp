// graft-opt: an `opt` tool with one pass, which refines the shapes of generic `onnx.*` operations.
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/Passes.h>
#include "refine.hpp"

namespace {

/// It has no operations of its own, so that any is accepted in its generic form.
struct onnx_dialect : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(onnx_dialect)

  explicit onnx_dialect(mlir::MLIRContext* owner)
      : Dialect(getDialectNamespace(), owner, mlir::TypeID::get<onnx_dialect>()) {
    allowUnknownOperations();
  }
  // NOLINTNEXTLINE(readability-identifier-naming): MLIR's name
  static constexpr llvm::StringLiteral getDialectNamespace() { return "onnx"; }
};

struct refine_shapes : mlir::PassWrapper<refine_shapes, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(refine_shapes)

  refine_shapes() = default;
  refine_shapes(const refine_shapes& other) : PassWrapper(other) {}  // MLIR copies the options itself

  llvm::StringRef getArgument() const override { return "graft-refine-shapes"; }
  llvm::StringRef getDescription() const override {
    return "Refine the types of onnx.* operations, and answer tensor.dim";
  }
  void getDependentDialects(mlir::DialectRegistry& dialects) const override {
    dialects.insert<mlir::affine::AffineDialect, mlir::arith::ArithDialect, mlir::tensor::TensorDialect>();
  }

  void runOnOperation() override {
    for (mlir::func::FuncOp function : getOperation().getOps<mlir::func::FuncOp>())
      if (!function.isExternal() && failed(host::refiner(function, opset).run())) return signalPassFailure();
  }

  Option<std::int64_t> opset{*this, "opset", llvm::cl::desc("The opset of the operations"), llvm::cl::init(21)};
};

}  // namespace

int main(int count, char** words) {
  mlir::DialectRegistry dialects;
  dialects.insert<onnx_dialect, mlir::affine::AffineDialect, mlir::arith::ArithDialect, mlir::func::FuncDialect,
                  mlir::tensor::TensorDialect>();
  mlir::PassRegistration<refine_shapes>();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  return mlir::asMainReturnCode(mlir::MlirOptMain(count, words, "graft's shapes for ONNX in MLIR\n", dialects));
}
