//===- JSONText.h - Users' text in JSON -----------------------------------===//

#ifndef GPU_VALIDATION_LIB_REPORT_JSONTEXT_H
#define GPU_VALIDATION_LIB_REPORT_JSONTEXT_H

#include "llvm/Support/JSON.h"

namespace mlir::gpu_validation {

/// A copy of `text`, with anything that is not UTF-8 replaced.
inline llvm::json::Value toJSONText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_REPORT_JSONTEXT_H
