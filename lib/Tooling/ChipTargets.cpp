//===- ChipTargets.cpp - A module's targets as a device -------------------===//

#include "ChipTargets.h"
#include "gpu-validation/Device/Chips.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;

ArrayAttr gpu_validation::getChipTargets(Operation *op) {
  auto module = dyn_cast<gpu::GPUModuleOp>(op);
  ArrayAttr targets = module ? module.getTargetsAttr() : nullptr;
  auto namesChip = llvm::IsaPred<NVVM::NVVMTargetAttr, ROCDL::ROCDLTargetAttr>;
  return targets && llvm::any_of(targets, namesChip) ? targets : nullptr;
}

static Device readAMDTarget(ROCDL::ROCDLTargetAttr target) {
  // A name may go on with features, as in "gfx90a:xnack-".
  Device chip = getChip(target.getChip().split(':').first, /*isCUDA=*/false);
  if (target.getFeatures().contains("+wavefrontsize64"))
    llvm::cantFail(chip.set("subgroupSize", "64"));
  return chip;
}

Device gpu_validation::readChipTargets(ArrayAttr targets) {
  SmallVector<Device> chips;
  for (Attribute target : targets) {
    if (auto nvidia = dyn_cast<NVVM::NVVMTargetAttr>(target))
      chips.push_back(getChip(nvidia.getChip(), /*isCUDA=*/true));
    else if (auto amd = dyn_cast<ROCDL::ROCDLTargetAttr>(target))
      chips.push_back(readAMDTarget(amd));
  }
  return getCommonChip(chips);
}
