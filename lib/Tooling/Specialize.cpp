//===- Specialize.cpp - Setting the constants of the spirv dialect --------===//

#include "gpu-validation/Tooling/Specialize.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// `text` as a value of `type`, or null.
static Attribute parseValue(StringRef text, Type type) {
  if (isa<FloatType>(type)) {
    std::optional<double> number = expectedToOptional(parseFloatValue(text));
    return number ? FloatAttr::get(type, *number) : nullptr;
  }
  unsigned width = type.isInteger() ? type.getIntOrFloatBitWidth() : 0;
  if (width == 0 || width > 64)
    return {};
  std::optional<uint64_t> bits =
      expectedToOptional(parseIntegerValue(text, width, Signedness::Signless));
  if (!bits)
    return {};
  return IntegerAttr::get(
      type, APInt(width, *bits, /*isSigned=*/false, /*implicitTrunc=*/true));
}

llvm::Expected<FoundConstants>
gpu_validation::specializeMLIR(Operation *root, const Specialization &values) {
  FoundConstants found;
  if (values.empty())
    return found;
  SmallVector<Operation *> constants;
  root->walk([&](Operation *op) {
    if (op->getName().getStringRef() == "spirv.SpecConstant" &&
        op->getAttrOfType<IntegerAttr>("spec_id"))
      constants.push_back(op);
  });

  for (Operation *constant : constants) {
    std::string name = SymbolTable::getSymbolName(constant).str();
    std::string id =
        std::to_string(constant->getAttrOfType<IntegerAttr>("spec_id")
                           .getValue()
                           .getLimitedValue());
    found.labels.push_back(name + " (id " + id + ")");
    for (const std::string &key : {name, id}) {
      auto given = values.find(key);
      if (given == values.end())
        continue;
      Attribute value = parseValue(
          given->second,
          constant->getAttrOfType<TypedAttr>("default_value").getType());
      if (!value)
        return llvm::createStringError("'" + given->second +
                                       "' is no value of the type of " +
                                       found.labels.back());
      // Without its id the constant is fixed, in a compiled binary too.
      constant->setAttr("default_value", value);
      constant->removeAttr("spec_id");
      found.usedKeys.push_back(key);
    }
  }
  return found;
}
