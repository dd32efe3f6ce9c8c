//===- Import.h - Shaders as shader ops -----------------------------------===//

#ifndef GPU_VALIDATION_IMPORT_IMPORT_H
#define GPU_VALIDATION_IMPORT_IMPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <map>

namespace mlir::gpu_validation {

/// Values for specialization constants and overrides, as the user wrote them,
/// keyed by number or name.
using Specialization = std::map<std::string, std::string>;

struct ImportedShaders {
  /// One `gpu_validation.shader` for each entry point.
  OwningOpRef<ModuleOp> module;
  /// The keys of the specialization that named a constant of this file.
  std::vector<std::string> usedKeys;
  /// The file's own constants, as messages show them.
  std::vector<std::string> constants;
};

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
bool isSPIRV(StringRef bytes);

/// These may run on several threads with one context, in which the dialect must
/// be loaded. An error's message starts with the place in the file.
llvm::Expected<ImportedShaders>
importSPIRV(llvm::MemoryBufferRef binary, const Specialization &specialization,
            MLIRContext &context);
/// `text` is UTF-8 with no byte-order mark.
llvm::Expected<ImportedShaders> importWGSL(llvm::MemoryBufferRef text,
                                           const Specialization &specialization,
                                           MLIRContext &context);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_IMPORT_IMPORT_H
