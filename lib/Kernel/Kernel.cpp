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

/// Adds what a capability needs, unless a use needs one of its enablers, which
/// says the same and more.
static void addCapability(Needs &needs, const SPIRVDeclaration &capability) {
  std::vector<FeatureNeed> &features = needs.features;
  size_t known = features.size();
  needs.requireCapability(capability.number, capability.location);
  if (features.size() > known &&
      llvm::any_of(ArrayRef(features).drop_back(), [&](const FeatureNeed &use) {
        return use.anyOf.size() == 1 &&
               llvm::is_contained(features.back().anyOf, use.anyOf.front());
      }))
    features.pop_back();
}

void Kernel::settle() {
  // A need keeps its first cause. A builtin comes before the code that reads
  // it, and any use tells more than a capability or an extension.
  Needs builtIns;
  for (const SPIRVDeclaration &declared : declarations)
    if (declared.kind == SPIRVDeclaration::Kind::BuiltIn)
      builtIns.requireBuiltIn(declared.number, declared.location);
  if (!builtIns.empty()) {
    builtIns.merge(needs);
    needs = std::move(builtIns);
  }
  for (const SPIRVDeclaration &declared : declarations)
    if (declared.kind == SPIRVDeclaration::Kind::Capability)
      addCapability(needs, declared);
    else if (declared.kind == SPIRVDeclaration::Kind::Extension)
      needs.requireExtension(declared.name, declared.location);
  countWorkgroupMemory();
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
