//===- SPIRVPrivateMemory.cpp - The variables of one invocation -----------===//
//
// This counts what the reader of binaries does: arrays and structs, unless they
// only ever hold a constant.
//
//===----------------------------------------------------------------------===//

#include "SPIRVFacts.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Whether anything but a whole constant may be written to `variable`.
static bool isWritten(Value variable) {
  for (SmallVector<Value> pending{variable}; !pending.empty();) {
    Value pointer = pending.pop_back_val();
    for (Operation *user : pointer.getUsers()) {
      auto store = dyn_cast<spirv::StoreOp>(user);
      bool fillsTable = store && pointer == variable &&
                        store.getValue().getDefiningOp<spirv::ConstantOp>();
      if (auto chain = dyn_cast<spirv::AccessChainOp>(user))
        pending.push_back(chain);
      else if (!fillsTable && !isa<spirv::LoadOp>(user))
        return true;
    }
  }
  return false;
}

static bool isWritten(spirv::GlobalVariableOp global) {
  return global->getParentOp()
      ->walk([&](spirv::AddressOfOp address) {
        return address.getVariable() == global.getSymName() &&
                       isWritten(address.getPointer())
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

void gpu_validation::addSPIRVPrivateVariable(Operation *variable,
                                             Needs &needs) {
  auto global = dyn_cast<spirv::GlobalVariableOp>(variable);
  Type type = cast<spirv::PointerType>(
                  global ? global.getType() : variable->getResult(0).getType())
                  .getPointeeType();
  if (!isa<spirv::ArrayType, spirv::StructType>(type))
    return;
  // A cooperative matrix has no size.
  Quantity bytes = getSPIRVSize(type).layout.bytes;
  if (bytes.value &&
      (global ? isWritten(global) : isWritten(variable->getResult(0))))
    needs.privateVariables.push_back(
        {variable->getLoc(), global ? global.getSymName().str() : "", bytes});
}
