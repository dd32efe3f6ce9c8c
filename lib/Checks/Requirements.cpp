//===- Requirements.cpp - What a kernel needs, as reports list it ---------===//

#include "Judge.h"
#include "gpu-validation/Device/Chips.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Requirements gpu_validation::getRequirements(const Kernel &kernel,
                                             const Device &device) {
  Requirements found;
  Extent size = kernel.getWorkgroupSize().size;
  for (auto [value, length] : llvm::zip_equal(found.workgroupSize, size))
    value = length.getValue();
  found.invocations = kernel.getInvocations().getValue();
  found.workgroupMemoryBytes = (device.isWebGPU() ? kernel.memory.webgpuBytes
                                                  : kernel.memory.packedBytes)
                                   .getValue();
  if (isChip(device)) {
    found.workgroupMemoryBytes = getChipMemory(kernel).getTotal().getValue();
    return found;
  }
  Quantity pushed = Quantity::known(0);
  for (const PushConstants &block : kernel.needs.pushConstants)
    pushed = Quantity::larger(pushed, block.bytes);
  found.pushConstantBytes = pushed.getValue();
  found.subgroupFeatureMask = kernel.needs.getSubgroupMask();

  for (const FeatureNeed &need : kernel.needs.features) {
    if (!appliesTo(need, device))
      continue;
    // Of several that would serve, name one that the device has.
    const Feature *offered = llvm::find_if(need.anyOf, [&](Feature feature) {
      return device.supports(feature) == Support::Yes;
    });
    StringRef name =
        getName(offered == need.anyOf.end() ? need.anyOf.front() : *offered);
    if (!llvm::is_contained(found.features, name))
      found.features.push_back(name.str());
  }
  llvm::sort(found.features);
  for (const Binding &binding : kernel.needs.bindings)
    found.bindings.push_back({binding.set, binding.binding,
                              getName(binding.kind).str(), binding.name});
  llvm::sort(found.bindings, [](const auto &a, const auto &b) {
    return std::tie(a.set, a.binding, a.name, a.kind) <
           std::tie(b.set, b.binding, b.name, b.kind);
  });
  return found;
}
