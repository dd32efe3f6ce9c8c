//===- GPUBinaries.cpp - The kernels inside a gpu.binary ------------------===//

#include "Inventory.h"
#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// OpenCL's SPIR-V has the capability `Kernel`.
static bool isForVulkan(gpu::ObjectAttr object) {
  auto env = dyn_cast<spirv::TargetEnvAttr>(object.getTarget());
  return env &&
         !llvm::is_contained(env.getCapabilities(), spirv::Capability::Kernel);
}

std::vector<Kernel>
gpu_validation::readGPUBinary(Operation *op,
                              std::vector<StrayFinding> &faults) {
  auto binary = cast<gpu::BinaryOp>(op);
  auto addFault = [&](Certainty certainty, const Twine &reason) {
    Finding fault = makeFinding(
        Rule::UnsupportedOp, op->getLoc(),
        "gpu.binary '" + binary.getName() + "' " + reason, certainty);
    fault.targets = Targets::All;
    faults.push_back({std::move(fault)});
  };
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  StringRef path = place ? place.getFilename().getValue() : binary.getName();

  std::vector<Kernel> kernels;
  for (auto object : binary.getObjects().getAsRange<gpu::ObjectAttr>()) {
    if (!isForVulkan(object)) {
      addFault(Certainty::Possible,
               "holds an object that is not SPIR-V for Vulkan, so its kernels "
               "are not checked; check the gpu.module before it is serialized");
      continue;
    }
    llvm::Expected<ShaderFile> shaders =
        readSPIRV({object.getObject(), path}, *op->getContext());
    if (!shaders) {
      addFault(Certainty::Certain, "holds SPIR-V that cannot be read: " +
                                       toString(shaders.takeError()));
      continue;
    }
    for (Kernel &shader : shaders->kernels) {
      Kernel &kernel = kernels.emplace_back(std::move(shader));
      kernel.op = op;
      kernel.location = op->getLoc();
      kernel.moduleName = binary.getName();
      for (SizeDeclaration &size : kernel.sizes)
        size.location = op->getLoc();
    }
  }
  return kernels;
}
