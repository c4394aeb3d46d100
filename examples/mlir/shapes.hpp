// graft's shape rules and slice inferers, applied to the operations of one function.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/expr/parse.hpp>
#include <graft/slice/inferer.hpp>
#include "bridge.hpp"

namespace host {

/// A symbol, and the dim of an argument that it stands for.
struct input_size {
  graft::expr symbol;
  mlir::Value tensor;
  std::int64_t dim;
};

class function_shapes {
 public:
  function_shapes(mlir::func::FuncOp function, std::int64_t opset) : function_(function), opset_(opset) {}

  /// Reports an invalid operation as an error of MLIR's.
  [[nodiscard]] mlir::LogicalResult infer() {
    for (const mlir::BlockArgument argument : function_.getArguments()) facts_[argument] = fact_of_argument(argument);
    const graft::result<> verdict = infer_block(function_.front());
    return verdict ? mlir::success() : current_->emitError(verdict.error().message);
  }

  [[nodiscard]] static bool is_onnx(mlir::Operation& op) { return op.getName().getDialectNamespace() == "onnx"; }
  [[nodiscard]] std::span<const input_size> sizes() const { return sizes_; }
  [[nodiscard]] graft::workspace& space() { return space_; }

  /// The dims of a value that another dialect makes are whatever its type says.
  [[nodiscard]] graft::fact about(mlir::Value value) {
    const auto [entry, is_new] = facts_.try_emplace(value);
    if (is_new) entry->second = merged({}, value.getType());
    return space_.refreshed(entry->second);
  }

  /// The axes along which the first result of an operation can be cut.
  [[nodiscard]] std::vector<graft::axis_description> axes_of(mlir::Operation& op) {
    const graft::workspace::checkpoint before = space_.mark();
    const auto answer = graft::slice_operator(space_, *tools_.rules, *tools_.inferers, "", op.getName().stripDialect(),
                                              call_of(op), graft::whole(about(op.getResult(0)).dims));
    space_.roll_back(before);
    return answer ? answer->axes : std::vector<graft::axis_description>();
  }

 private:
  /// The regions of one operation stand for its graph attributes.
  struct regions_of final : graft::region_inferer {
    regions_of(function_shapes& owner, mlir::Operation& op) : owner_(owner), op_(op) {}

    graft::result<std::vector<graft::fact>> infer(std::string_view attribute,
                                                  std::span<const graft::fact> arguments) override {
      return owner_.infer_region(op_.getRegion(attribute == "else_branch" ? 1 : 0), arguments);
    }

   private:
    function_shapes& owner_;
    mlir::Operation& op_;
  };

  /// An argument's attribute `onnx.dim_params = "0:batch,1:seq"` names its dims, as onnx-mlir writes it.
  [[nodiscard]] std::string name_of(mlir::BlockArgument argument, std::int64_t dim) {
    const auto names = function_.getArgAttrOfType<mlir::StringAttr>(argument.getArgNumber(), "onnx.dim_params");
    for (const llvm::StringRef pair : llvm::split(names ? names.getValue() : "", ','))
      if (pair.split(':').first.trim() == std::to_string(dim))
        return graft::to_identifier(pair.split(':').second.trim());
    return graft::concat({"arg", argument.getArgNumber(), "_", dim});
  }

  [[nodiscard]] graft::fact fact_of_argument(mlir::BlockArgument argument) {
    const auto type = mlir::dyn_cast<mlir::RankedTensorType>(argument.getType());
    if (!type) return merged({}, argument.getType());
    graft::shape dims;
    for (std::int64_t k = 0; k < type.getRank(); ++k) {
      // A size may be 0, so that what the pass writes is right for empty tensors too.
      const graft::expr size = type.isDynamicDim(static_cast<unsigned>(k))
                                   ? space_.symbols.symbol(name_of(argument, k), {0, graft::int64_max})
                                   : type.getShape()[graft::to_index(k)];
      if (!size.is_constant() &&
          llvm::none_of(sizes_, [&](const input_size& old) { return identical(old.symbol, size); }))
        sizes_.push_back({size, argument, k});
      dims.push_back(size);
    }
    return space_.tensor_of(to_dtype(type.getElementType()), dims);
  }

  /// What graft found if that has a rank, and otherwise what the type states.
  [[nodiscard]] graft::fact merged(const graft::fact& found, mlir::Type stated) {
    if (mlir::isa<mlir::NoneType>(stated)) return {.kind = graft::value_kind::absent};
    const auto tensor = mlir::dyn_cast<mlir::TensorType>(stated);
    if (found.ranked || !tensor) return found;
    if (!tensor.hasRank()) return {.kind = graft::value_kind::tensor, .type = to_dtype(tensor.getElementType())};
    graft::shape dims;
    for (const std::int64_t size : tensor.getShape())
      dims.push_back(mlir::ShapedType::isDynamic(size) ? space_.fresh("unknown", graft::symbol_origin::lost) : size);
    return space_.tensor_of(to_dtype(tensor.getElementType()), dims);
  }

  [[nodiscard]] graft::operator_call call_of(mlir::Operation& op) {
    graft::operator_call call{.inputs = {}, .outputs = op.getNumResults(), .opset = opset_};
    for (const mlir::Value operand : op.getOperands()) call.inputs.push_back(about(operand));
    while (!call.inputs.empty() && !call.inputs.back().present()) call.inputs.pop_back();
    for (const mlir::NamedAttribute entry : op.getAttrs())
      if (const graft::attribute_value value = to_attribute(entry.getValue());
          value.kind() != graft::attribute_kind::none)
        call.attributes.set(entry.getName().strref(), value);
    return call;
  }

  graft::result<> infer_block(mlir::Block& block) {
    for (mlir::Operation& op : block) {
      const llvm::StringRef name = op.getName().stripDialect();
      if (!is_onnx(op) || !tools_.rules->find("", name, opset_)) continue;
      regions_of regions(*this, op);
      graft::operator_call call = call_of(op);
      if (op.getNumRegions() == 1) call.region_names = {"body"};
      if (op.getNumRegions() == 2) call.region_names = {"then_branch", "else_branch"};
      call.regions = &regions;
      const auto outputs = graft::infer_operator(space_, *tools_.rules, "", name, call);
      current_ = &op;
      if (!outputs) return outputs.error();
      if (!outputs->unsupported.empty() && &block == &function_.front())
        mlir::emitRemark(op.getLoc(), "not refined: " + outputs->unsupported);
      for (const mlir::OpResult result : op.getResults())
        facts_[result] = merged((*outputs)[result.getResultNumber()], result.getType());
    }
    return {};
  }

  graft::result<std::vector<graft::fact>> infer_region(mlir::Region& region, std::span<const graft::fact> arguments) {
    if (!region.hasOneBlock() || region.front().empty() || region.getNumArguments() != arguments.size())
      return graft::failure({"expected a region of one block with ", arguments.size(), " arguments"});
    region.walk([&](mlir::Operation* op) {  // what an earlier iteration left
      for (const mlir::Value result : op->getResults()) facts_.erase(result);
    });
    for (const mlir::BlockArgument argument : region.getArguments())
      facts_[argument] = arguments[argument.getArgNumber()];
    if (const graft::result<> verdict = infer_block(region.front()); !verdict) return verdict.error();
    std::vector<graft::fact> results;
    for (const mlir::Value yielded : region.front().back().getOperands()) results.push_back(about(yielded));
    return results;
  }

  mlir::func::FuncOp function_;
  std::int64_t opset_;
  graft::driver::toolchain tools_ = graft::driver::builtin_toolchain();
  graft::workspace space_;
  llvm::DenseMap<mlir::Value, graft::fact> facts_;
  std::vector<input_size> sizes_;
  mlir::Operation* current_ = nullptr;
};

}  // namespace host
