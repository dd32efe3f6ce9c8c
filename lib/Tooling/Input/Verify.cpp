//===- Verify.cpp - MLIR's verifier, in linear time -----------------------===//
//
// The verifier of `gpu.container_module` searches a whole gpu.module for each
// launch, which takes a third of a run on 10,000 kernels. Here it is left out
// once a symbol table shows that it would find nothing.
//
//===----------------------------------------------------------------------===//

#include "Verify.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Threading.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

/// Whether each launch names a `gpu.func` kernel that takes its operands.
static bool areLaunchesSound(ModuleOp module) {
  SymbolTableCollection symbols;
  auto visit = [&](Operation *op) {
    if (isa<gpu::GPUModuleOp>(op))
      return WalkResult::skip();
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    if (!launch)
      return WalkResult::advance();
    auto kernel =
        symbols.lookupSymbolIn<gpu::GPUFuncOp>(module, launch.getKernel());
    return WalkResult(
        success(kernel && kernel.isKernel() &&
                kernel->getParentOp()->getParentOp() == module &&
                llvm::equal(kernel.getArgumentTypes(),
                            launch.getKernelOperands().getTypes())));
  };
  return !module.walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

/// Whether verifying `op` alone misses nothing.
static bool standsAlone(Operation &op) {
  return op.hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         op.getNumOperands() == 0;
}

LogicalResult gpu_validation::verifyModule(ModuleOp module) {
  StringRef name = gpu::GPUDialect::getContainerModuleAttrName();
  if (!module->getAttrOfType<UnitAttr>(name) ||
      !module.getRegion().hasOneBlock() ||
      !llvm::all_of(module.getOps(), standsAlone))
    return verify(module);

  if (failed(failableParallelForEach(
          module.getContext(),
          llvm::to_vector(llvm::make_pointer_range(module.getOps())),
          [](Operation *op) { return verify(op); })))
    return failure();
  Attribute mark = module->removeAttr(name);
  LogicalResult outcome = verify(module, /*verifyRecursively=*/false);
  module->setAttr(name, mark);
  return failed(outcome) || areLaunchesSound(module) ? outcome : verify(module);
}
