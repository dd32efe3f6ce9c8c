//===- Prose.h - Pieces of sentences --------------------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_PROSE_H
#define GPU_VALIDATION_SUPPORT_PROSE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::gpu_validation {

/// Such as "a, b and c".
inline std::string formatList(llvm::ArrayRef<std::string> items,
                              llvm::StringRef conjunction = "and") {
  if (items.size() < 2)
    return llvm::join(items, "");
  return llvm::join(items.drop_back(), ", ") + " " + conjunction.str() + " " +
         items.back();
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_PROSE_H
