//===- ImportWGSL.cpp - WGSL files as shader ops --------------------------===//

#include "Specializer.h"

using namespace mlir;
using namespace mlir::gpu_validation;

llvm::Expected<ImportedShaders>
gpu_validation::importWGSL(llvm::MemoryBufferRef text,
                           const Specialization &specialization,
                           MLIRContext &context) {
  return import::makeError(text.getBufferIdentifier(), "WGSL is not read yet");
}
