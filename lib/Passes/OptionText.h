//===- OptionText.h - Options in the syntax of a pass ---------------------===//

#ifndef GPU_VALIDATION_LIB_PASSES_OPTIONTEXT_H
#define GPU_VALIDATION_LIB_PASSES_OPTIONTEXT_H

#include "gpu-validation/Validation.h"

namespace mlir::gpu_validation {

/// Reads text such as "device=android15 assume=rows=1..256". The options are
/// those of `gpu-validation-pipeline` that `ValidationOptions` can hold.
llvm::Expected<ValidationOptions> parseValidationOptions(llvm::StringRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_OPTIONTEXT_H
