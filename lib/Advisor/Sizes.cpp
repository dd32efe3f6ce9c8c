//===- Sizes.cpp - Workgroup and dispatch arithmetic ----------------------===//

#include "gpu-validation/Advisor/Sizes.h"
#include "mlir/Support/LLVM.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

uint64_t Size::getTotal() const {
  return llvm::SaturatingMultiply(llvm::SaturatingMultiply(axes[0], axes[1]),
                                  axes[2]);
}

std::string Size::str() const {
  if (axes[2] != 1)
    return llvm::formatv("{0}x{1}x{2}", axes[0], axes[1], axes[2]);
  if (axes[1] != 1)
    return llvm::formatv("{0}x{1}", axes[0], axes[1]);
  return std::to_string(axes[0]);
}

uint64_t gpu_validation::getCommonLimit(ArrayRef<Device> devices, Limit limit,
                                        unsigned axis) {
  uint64_t common = UINT32_MAX;
  for (const Device &device : devices)
    common = std::min(common, device.get(limit, axis));
  return common;
}

static bool isWithin(Size size, ArrayRef<Device> devices, Limit limit) {
  for (unsigned axis = 0; axis < 3; ++axis)
    if (size[axis] > getCommonLimit(devices, limit, axis))
      return false;
  return true;
}

bool WorkgroupSize::fits(ArrayRef<Device> devices) const {
  return getTotal() != 0 &&
         isWithin(*this, devices, Limit::maxComputeWorkGroupSize) &&
         getTotal() <=
             getCommonLimit(devices, Limit::maxComputeWorkGroupInvocations);
}

bool DispatchSize::fits(ArrayRef<Device> devices) const {
  return isWithin(*this, devices, Limit::maxComputeWorkGroupCount);
}

std::optional<DispatchSize> DispatchSize::fold(ArrayRef<Device> devices) const {
  DispatchSize folded = *this;
  for (unsigned axis = 0; axis < 2; ++axis) {
    uint64_t rows = llvm::divideCeil(
        folded[axis],
        getCommonLimit(devices, Limit::maxComputeWorkGroupCount, axis));
    if (rows <= 1)
      continue;
    // Rows of equal length leave the least surplus.
    folded[axis] = llvm::divideCeil(folded[axis], rows);
    folded[axis + 1] = llvm::SaturatingMultiply(folded[axis + 1], rows);
    if (folded[axis + 1] == UINT64_MAX)
      return std::nullopt;
  }
  return folded.fits(devices) ? std::optional(folded) : std::nullopt;
}

std::string DispatchSize::str() const {
  return llvm::formatv("dispatch({0}x{1}x{2})", axes[0], axes[1], axes[2]);
}

std::optional<DispatchSize>
gpu_validation::getCoveringGroups(Size problem, WorkgroupSize size) {
  if (size.getTotal() == 0)
    return std::nullopt;
  return DispatchSize(llvm::divideCeil(problem[0], size[0]),
                      llvm::divideCeil(problem[1], size[1]),
                      llvm::divideCeil(problem[2], size[2]));
}

static uint64_t getUsualSubgroupSize(const Device &device) {
  constexpr uint32_t amd = 0x1002;
  SubgroupRange range = device.getSubgroupRange();
  if (range.min == range.max ||
      (!device.isPortable() && device.isCertain(Limit::subgroupSize)))
    return device.get(Limit::subgroupSize);
  return std::clamp(device.getVendorID() == amd ? 64u : 32u, range.min,
                    range.max);
}

uint64_t gpu_validation::getPreferredMultiple(ArrayRef<Device> devices) {
  uint64_t multiple = 1;
  for (const Device &device : devices)
    multiple = std::max(multiple, getUsualSubgroupSize(device));
  return multiple;
}
