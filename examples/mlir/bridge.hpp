// MLIR's types and attributes as graft's, and back.
#pragma once

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <graft/ir/attribute.hpp>

namespace host {

/// Undefined for a type that this host does not translate.
[[nodiscard]] inline graft::dtype to_dtype(mlir::Type type) {
  using graft::dtype;
  if (type.isF16()) return dtype::float16;
  if (type.isBF16()) return dtype::bfloat16;
  if (type.isF32()) return dtype::float32;
  if (type.isF64()) return dtype::float64;
  if (type.isInteger(1)) return dtype::boolean;
  if (!mlir::isa<mlir::IntegerType>(type)) return dtype::undefined;
  const std::string name = (type.isUnsignedInteger() ? "uint" : "int") + std::to_string(type.getIntOrFloatBitWidth());
  return graft::parse_dtype(name).value_or(dtype::undefined);
}

[[nodiscard]] inline std::int64_t to_integer(mlir::IntegerAttr number) {
  const bool is_signed = !number.getType().isUnsignedInteger() && !number.getType().isInteger(1);
  return (is_signed ? number.getValue().sextOrTrunc(64) : number.getValue().zextOrTrunc(64)).getSExtValue();
}

/// Only a tensor that is small enough for graft to follow gets its elements.
[[nodiscard]] inline graft::tensor to_tensor(mlir::ElementsAttr elements) {
  constexpr std::int64_t most_elements = 1024;
  const mlir::ShapedType type = elements.getShapedType();
  graft::tensor out{to_dtype(type.getElementType()), type.getShape().vec()};
  const auto dense = mlir::dyn_cast<mlir::DenseElementsAttr>(elements);
  const int bits = info(out.type).bits;
  if (!dense || bits < 8 || type.getNumElements() > most_elements) return out;
  std::string bytes;
  for (const mlir::Attribute item : dense.getValues<mlir::Attribute>()) {
    const auto real = mlir::dyn_cast<mlir::FloatAttr>(item);
    const std::uint64_t word =
        (real ? real.getValue().bitcastToAPInt() : mlir::cast<mlir::IntegerAttr>(item).getValue()).getZExtValue();
    bytes.append(reinterpret_cast<const char*>(&word), graft::to_index(bits / 8));
  }
  out.data = graft::blob(std::move(bytes));
  return out;
}

template <class Item, class Convert>
[[nodiscard]] graft::attribute_value to_list(mlir::ArrayAttr list, Convert convert) {
  std::vector<decltype(convert(Item()))> out;
  for (const Item item : list.getAsRange<Item>()) out.push_back(convert(item));
  return out;
}

/// Of no kind if ONNX has no such attribute.
[[nodiscard]] inline graft::attribute_value to_attribute(mlir::Attribute given) {
  const auto to_real = [](mlir::FloatAttr number) { return static_cast<float>(number.getValueAsDouble()); };
  if (const auto number = mlir::dyn_cast<mlir::IntegerAttr>(given)) return to_integer(number);
  if (const auto number = mlir::dyn_cast<mlir::FloatAttr>(given)) return to_real(number);
  if (const auto text = mlir::dyn_cast<mlir::StringAttr>(given)) return text.str();
  if (const auto type = mlir::dyn_cast<mlir::TypeAttr>(given))
    return static_cast<std::int64_t>(to_dtype(type.getValue()));
  if (const auto list = mlir::dyn_cast<mlir::DenseI64ArrayAttr>(given)) return list.asArrayRef().vec();
  if (const auto elements = mlir::dyn_cast<mlir::ElementsAttr>(given)) return to_tensor(elements);
  const auto list = mlir::dyn_cast<mlir::ArrayAttr>(given);
  if (!list) return {};
  if (llvm::all_of(list, llvm::IsaPred<mlir::IntegerAttr>)) return to_list<mlir::IntegerAttr>(list, to_integer);
  if (llvm::all_of(list, llvm::IsaPred<mlir::FloatAttr>)) return to_list<mlir::FloatAttr>(list, to_real);
  if (!llvm::all_of(list, llvm::IsaPred<mlir::StringAttr>)) return {};
  return to_list<mlir::StringAttr>(list, [](mlir::StringAttr text) { return text.str(); });
}

}  // namespace host
