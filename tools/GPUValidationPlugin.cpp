//===- GPUValidationPlugin.cpp - The plugin for mlir-opt ------------------===//

#include "gpu-validation/Validation.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

// mlir-opt turns passes into flags before it loads plugins. Under LD_PRELOAD
// this registers them in time for that.
[[maybe_unused]] static const bool registeredAtLoad =
    (gpu_validation::registerPasses(), true);

extern "C" LLVM_ATTRIBUTE_WEAK DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GPUValidation", GPU_VALIDATION_VERSION,
          [](DialectRegistry *registry) {
            gpu_validation::registerDialect(*registry);
          }};
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GPUValidation", GPU_VALIDATION_VERSION,
          gpu_validation::registerPasses};
}
