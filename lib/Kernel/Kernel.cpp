//===- Kernel.cpp - An entry point and its launches -----------------------===//

#include "gpu-validation/Kernel/Kernel.h"

using namespace mlir;
using namespace mlir::gpu_validation;

SizeDeclaration Kernel::getWorkgroupSize() const {
  if (!sizes.empty() && (form != Form::Source || getValues(sizes.front().size)))
    return sizes.front();
  std::optional<SizeDeclaration> partial;
  for (const Launch &launch : launches) {
    if (!launch.workgroupSize)
      continue;
    SizeDeclaration launched{*launch.workgroupSize, launch.location,
                             "the launch"};
    if (getValues(launched.size))
      return launched;
    if (!partial)
      partial = launched;
  }
  return partial.value_or(SizeDeclaration{Extent(), location, ""});
}

Quantity Kernel::getInvocations() const {
  Extent size = getWorkgroupSize().size;
  return size[0] * size[1] * size[2];
}

std::optional<std::array<int64_t, 3>> Kernel::getConstantGroups() const {
  std::optional<std::array<int64_t, 3>> common;
  for (const Launch &launch : launches) {
    auto count = launch.groups ? getValues(*launch.groups) : std::nullopt;
    // A dispatch op that states no count does not contradict one that does.
    if (!launch.groups)
      continue;
    if (!count || (common && common != count))
      return std::nullopt;
    common = count;
  }
  return common;
}

void Kernel::countWorkgroupMemory() {
  // Vulkan lets a driver order the variables as it likes. Rounding each up to
  // the largest alignment bounds every order.
  int64_t alignment = 1;
  for (const WorkgroupVariable &variable : needs.workgroupVariables)
    alignment = std::max(alignment, variable.alignment);

  memory = {};
  Quantity largestBlock = Quantity::known(0);
  for (const WorkgroupVariable &variable : needs.workgroupVariables) {
    Quantity copies =
        variable.perInvocation ? getInvocations() : Quantity::known(1);
    Quantity packed = variable.packedBytes * copies;
    Quantity std430 = variable.std430Bytes * copies;
    memory.webgpuBytes =
        memory.webgpuBytes + std430.alignTo(16) * variable.copies;
    if (variable.aliased) {
      largestBlock = Quantity::larger(largestBlock, packed);
      continue;
    }
    memory.packedBytes = memory.packedBytes + packed * variable.copies;
    memory.std430Bytes =
        memory.std430Bytes + std430.alignTo(alignment) * variable.copies;
  }
  memory.packedBytes = memory.packedBytes + largestBlock;
  memory.std430Bytes = memory.std430Bytes + largestBlock;
}
