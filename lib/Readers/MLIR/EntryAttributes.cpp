//===- EntryAttributes.cpp - What attributes say of an entry point --------===//

#include "EntryAttributes.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static spirv::EntryPointABIAttr getABI(Operation *function) {
  return function->getAttrOfType<spirv::EntryPointABIAttr>(
      spirv::getEntryPointABIAttrName());
}

static bool isMarkedKernel(Operation *function) {
  auto convention = function->getAttrOfType<LLVM::CConvAttr>("CConv");
  return gpu::GPUDialect::isKernel(function) || getABI(function) ||
         function->hasAttr("nvvm.kernel") ||
         function->hasAttr("rocdl.kernel") ||
         (convention && llvm::is_contained({LLVM::CConv::PTX_Kernel,
                                            LLVM::CConv::AMDGPU_KERNEL},
                                           convention.getCallingConv()));
}

static std::optional<Stage> getStageAttribute(Operation *function) {
  auto name =
      function->getAttrOfType<StringAttr>(GPUValidationDialect::stageAttrName);
  return name ? parseStage(name) : std::nullopt;
}

std::optional<Stage> gpu_validation::getMarkedStage(Operation *function) {
  return isMarkedKernel(function) ? Stage::Compute
                                  : getStageAttribute(function);
}

static SizeDeclaration declareSize(DenseI32ArrayAttr size, Location location,
                                   StringRef origin) {
  return {makeExtent(llvm::to_vector_of<int64_t>(size.asArrayRef())), location,
          origin};
}

void gpu_validation::readEntryAttributes(Kernel &kernel) {
  Operation *function = kernel.op;
  auto fault = [&](const Twine &message) {
    kernel.needs.faults.push_back(
        makeFinding(Rule::EntrySignature, kernel.location,
                    "'" + kernel.name + "' " + message));
  };
  Stage stage = getStageAttribute(function).value_or(kernel.stage);
  if (stage != kernel.stage)
    fault("is marked as both a " + getName(kernel.stage) + " and a " +
          getName(stage) + " entry point; remove one of the marks");

  if (spirv::EntryPointABIAttr abi = getABI(function)) {
    DenseI32ArrayAttr size = abi.getWorkgroupSize();
    if (size && !size.empty())
      kernel.sizes.push_back(
          declareSize(size, kernel.location, "spirv.entry_point_abi"));
    if (size && size.size() > 3)
      fault("has a workgroup size of " + Twine(size.size()) +
            " axes; give three");
    if (abi.getSubgroupSize())
      kernel.requiredSubgroupSize = Quantity::known(*abi.getSubgroupSize());
  }
  for (StringRef name : {"known_block_size", "gpu.known_block_size"})
    if (auto size = function->getAttrOfType<DenseI32ArrayAttr>(name))
      kernel.sizes.push_back(declareSize(size, kernel.location, name));
  for (StringRef name : {"known_grid_size", "gpu.known_grid_size"})
    if (auto size = function->getAttrOfType<DenseI32ArrayAttr>(name))
      kernel.groups = declareSize(size, kernel.location, name);
}
