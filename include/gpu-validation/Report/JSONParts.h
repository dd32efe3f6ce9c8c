//===- JSONParts.h - What the report shares with other JSON files ---------===//

#ifndef GPU_VALIDATION_REPORT_JSONPARTS_H
#define GPU_VALIDATION_REPORT_JSONPARTS_H

#include "gpu-validation/Checks/Finding.h"
#include "llvm/Support/JSON.h"

namespace mlir::gpu_validation {

/// Writes the attribute `key`, with a `proof`, a `message` and a `location` for
/// each caveat.
void writeCaveats(llvm::json::OStream &out, llvm::StringRef key,
                  llvm::ArrayRef<Caveat> caveats);
/// Writes the attribute `variant`, which is null for an empty one.
void writeVariant(llvm::json::OStream &out, const Variant &variant);
/// Writes the `proofs`, `conditions` and `gaps` of a result that has proofs.
void writeProofs(llvm::json::OStream &out, const Result &result);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_JSONPARTS_H
