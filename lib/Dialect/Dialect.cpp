//===- Dialect.cpp - The dialect and its dispatch op ----------------------===//

#include "gpu-validation/Dialect/Dialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::gpu_validation;

#include "gpu-validation/Dialect/Dialect.cpp.inc"

/// Inside an `oilist`, the generated parser would take `[1, 2]` for an array of
/// attributes.
static ParseResult parseAxes(OpAsmParser &parser, DenseI64ArrayAttr &axes) {
  return parser.parseCustomAttributeWithFallback(axes);
}

static void printAxes(OpAsmPrinter &printer, Operation *,
                      DenseI64ArrayAttr axes) {
  printer.printStrippedAttrOrType(axes);
}

#define GET_OP_CLASSES
#include "gpu-validation/Dialect/Ops.cpp.inc"

void GPUValidationDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "gpu-validation/Dialect/Ops.cpp.inc"
      >();
}

LogicalResult
GPUValidationDialect::verifyOperationAttribute(Operation *op,
                                               NamedAttribute attribute) {
  StringRef name = attribute.getName();
  Attribute value = attribute.getValue();
  auto expect = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return op->emitError() << "'" << name << "' must be " << what;
  };
  if (name == deviceAttrName)
    return expect(isa<DeviceAttr>(value), "a #gpu_validation.device");
  if (name == policyAttrName)
    return expect(isa<PolicyAttr>(value), "a #gpu_validation.policy");
  if (name == requirementsAttrName)
    return expect(isa<DictionaryAttr>(value), "a dictionary");
  if (name == keepAttrName)
    return expect(isa<UnitAttr>(value) &&
                      op->getName().getStringRef() == "gpu.barrier",
                  "a unit attribute, on a gpu.barrier");
  if (name == "gpu_validation.box_bytes") {
    auto bytes = dyn_cast<IntegerAttr>(value);
    return expect(bytes && bytes.getValue().isStrictlyPositive() &&
                      op->getName().getStringRef().starts_with(
                          "nvvm.cp.async.bulk.tensor."),
                  "a positive integer, on an nvvm.cp.async.bulk.tensor op");
  }
  if (name == stageAttrName) {
    auto stage = dyn_cast<StringAttr>(value);
    return expect(
        isa<FunctionOpInterface>(op) && stage &&
            (stage == "vertex" || stage == "fragment" || stage == "compute"),
        R"("vertex", "fragment" or "compute", on a function)");
  }
  return op->emitError() << "unknown attribute '" << name << "'";
}

LogicalResult GPUValidationDialect::verifyRegionArgAttribute(
    Operation *op, unsigned regionIndex, unsigned argIndex,
    NamedAttribute attribute) {
  if (attribute.getName() != nameAttrName)
    return op->emitError() << "unknown argument attribute '"
                           << attribute.getName().getValue() << "'";
  if (!isa<StringAttr>(attribute.getValue()))
    return op->emitError() << "'" << nameAttrName << "' must be a string";
  return success();
}

LogicalResult DispatchOp::verify() {
  for (DenseI64ArrayAttr size :
       {getWorkgroupSizeAttr(), getGroupsAttr(), getProblemSizeAttr()})
    if (size && (size.empty() || size.size() > 3))
      return emitOpError("needs one to three axes in each size, but has ")
             << size.size();
  if (getProblemSize() && *llvm::min_element(*getProblemSize()) < 0)
    return emitOpError("has a negative problem size");
  return success();
}
