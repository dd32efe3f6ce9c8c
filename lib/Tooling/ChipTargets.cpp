//===- ChipTargets.cpp - A module's targets as a device -------------------===//

#include "ChipTargets.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Support/Prose.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/Support/FormatVariadic.h"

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

/// Lowers the limits of `common` to those of `chip`, and adds its lanes.
static void narrow(Device &common, const Device &chip) {
  auto least = [&](Limit limit, unsigned axis = 0) {
    return std::min(common.get(limit, axis), chip.get(limit, axis));
  };
  auto set = [&](Limit limit, const Twine &value) {
    llvm::cantFail(common.set(getName(limit), value.str()));
  };
  for (Limit limit :
       {Limit::maxComputeWorkGroupSize, Limit::maxComputeWorkGroupCount})
    set(limit, llvm::formatv("{0},{1},{2}", least(limit, 0), least(limit, 1),
                             least(limit, 2)));
  for (Limit limit :
       {Limit::maxComputeSharedMemorySize, Limit::minSubgroupSize})
    set(limit, Twine(least(limit)));
  set(Limit::maxSubgroupSize, Twine(std::max(common.getSubgroupRange().max,
                                             chip.getSubgroupRange().max)));
}

Device gpu_validation::readChipTargets(ArrayAttr targets) {
  SmallVector<Device> chips;
  SmallVector<std::string> names;
  for (Attribute target : targets) {
    if (auto nvidia = dyn_cast<NVVM::NVVMTargetAttr>(target))
      chips.push_back(getChip(nvidia.getChip(), /*isCUDA=*/true));
    else if (auto amd = dyn_cast<ROCDL::ROCDLTargetAttr>(target))
      chips.push_back(readAMDTarget(amd));
    if (!chips.empty() && !llvm::is_contained(names, chips.back().getName()))
      names.push_back(chips.back().getName().str());
  }
  // Whether a chip is known, and its limit on static memory, follow from its
  // profile and cannot be set. So start from an unknown chip if there is one,
  // and otherwise from the chip with the least static memory.
  Device common = *llvm::min_element(chips, [](const auto &a, const auto &b) {
    return std::pair(!isUnknownChip(a), getStaticMemoryLimit(a)) <
           std::pair(!isUnknownChip(b), getStaticMemoryLimit(b));
  });
  for (const Device &chip : chips)
    narrow(common, chip);
  llvm::cantFail(common.set("name", formatList(names, "and")));
  return common;
}
