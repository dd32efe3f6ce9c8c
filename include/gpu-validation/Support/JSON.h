//===- JSON.h - JSON that comes from users or holds their text ------------===//

#ifndef GPU_VALIDATION_SUPPORT_JSON_H
#define GPU_VALIDATION_SUPPORT_JSON_H

#include "llvm/Support/JSON.h"

namespace mlir::gpu_validation {

/// Parses JSON, with a limit on its nesting. Trailing commas are accepted.
llvm::Expected<llvm::json::Value> parseJSON(llvm::StringRef source);

/// A copy of `text`, with anything that is not UTF-8 replaced.
llvm::json::Value toJSONText(llvm::StringRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_JSON_H
