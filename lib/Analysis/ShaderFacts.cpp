//===- ShaderFacts.cpp - Kernels from shader ops --------------------------===//

#include "ShaderFacts.h"

using namespace mlir;
using namespace mlir::gpu_validation;

std::optional<Kernel> gpu_validation::readShader(Operation *op) {
  return std::nullopt;
}
