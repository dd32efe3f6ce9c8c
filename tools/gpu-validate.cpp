//===- gpu-validate.cpp - The driver --------------------------------------===//

#include "gpu-validation/Driver/Driver.h"
#include "gpu-validation/Target/Compile.h"
#include "mlir/IR/DialectRegistry.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::gpu_validation::registerInputDialects(registry);
  mlir::gpu_validation::registerTargetDialects(registry);
  return mlir::gpu_validation::runDriver(argc, argv, registry);
}
