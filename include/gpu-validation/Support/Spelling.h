//===- Spelling.h - Mending misspelled names ------------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_SPELLING_H
#define GPU_VALIDATION_SUPPORT_SPELLING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::gpu_validation {

/// The candidate nearest to a misspelled `name`, or "" if there is none.
llvm::StringRef findNearestName(llvm::StringRef name,
                                llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_SPELLING_H
