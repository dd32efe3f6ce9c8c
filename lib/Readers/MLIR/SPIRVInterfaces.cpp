//===- SPIRVInterfaces.cpp - What a spirv.EntryPoint lists ----------------===//

#include "SPIRVFacts.h"
#include "Vocabulary.h"
#include "gpu-validation/Support/Budget.h"
#include "gpu-validation/Vulkan/Interfaces.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::StorageClass;

/// A type with more parts than this takes an unknown number of locations.
static constexpr size_t maxParts = 10000;

static Quantity countLocations(Type type, Budget &budget) {
  if (!budget.spend())
    return Quantity::bounded(1, Quantity::highest);
  if (auto vector = dyn_cast<VectorType>(type))
    return vulkan::countLocations(getNumberType(vector.getElementType()).bits,
                                  vector.getNumElements());
  if (auto matrix = dyn_cast<spirv::MatrixType>(type))
    return countLocations(matrix.getColumnType(), budget) *
           matrix.getNumColumns();
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    return countLocations(array.getElementType(), budget) *
           array.getNumElements();
  auto record = dyn_cast<spirv::StructType>(type);
  if (!record)
    return 1;
  Quantity count = 0;
  for (Type member : record.getElementTypes())
    count = count + countLocations(member, budget);
  return count;
}

static void addVariable(spirv::GlobalVariableOp variable, Kernel &kernel) {
  Type type = cast<spirv::PointerType>(variable.getType()).getPointeeType();
  StorageClass storage = variable.storageClass();
  auto add = [&](StageAmount::Kind kind, const Quantity &value) {
    kernel.needs.amounts.push_back({kind, value, variable.getLoc()});
  };
  if (storage == StorageClass::TaskPayloadWorkgroupEXT)
    add(StageAmount::Kind::PayloadBytes, getSPIRVSize(type).layout.packedBytes);

  bool isInput = storage == StorageClass::Input;
  std::optional<uint32_t> first = variable.getLocation();
  if (!first || (!isInput && storage != StorageClass::Output))
    return;
  if (auto array = dyn_cast<spirv::ArrayType>(type);
      array && vulkan::hasArrayedInterface(kernel.stage, isInput) &&
      !variable->hasAttr("patch"))
    type = array.getElementType();
  Budget budget(maxParts);
  add(isInput ? StageAmount::Kind::InputLocations
              : StageAmount::Kind::OutputLocations,
      countLocations(type, budget) + *first);
}

void gpu_validation::addSPIRVInterface(Kernel &kernel,
                                       ArrayRef<Operation *> used,
                                       SymbolTableCollection &symbols) {
  llvm::SmallSetVector<Operation *, 8> variables(llvm::from_range, used);
  for (StringAttr name : kernel.listedVariables) {
    auto variable = symbols.lookupSymbolIn<spirv::GlobalVariableOp>(
        kernel.op->getParentOp(), name);
    // Vulkan takes a variable that is listed to be used.
    if (variable && variables.insert(variable) &&
        variable.storageClass() == StorageClass::Workgroup)
      addSPIRVGlobal(variable, variable.getLoc(), kernel.needs);
  }
  for (Operation *variable : variables)
    addVariable(cast<spirv::GlobalVariableOp>(variable), kernel);
}
