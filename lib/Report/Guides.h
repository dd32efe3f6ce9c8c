//===- Guides.h - Explanations and examples of the rules ------------------===//

#ifndef GPU_VALIDATION_LIB_REPORT_GUIDES_H
#define GPU_VALIDATION_LIB_REPORT_GUIDES_H

#include "gpu-validation/Report/Rules.h"

namespace mlir::gpu_validation {

/// The rules that compare a kernel with a device.
llvm::ArrayRef<RuleGuide> getDeviceGuides();
/// The rules that need no device.
llvm::ArrayRef<RuleGuide> getProgramGuides();
/// The rules of the memory family.
llvm::ArrayRef<RuleGuide> getMemoryGuides();
/// The rules about variants and settings.
llvm::ArrayRef<RuleGuide> getProjectGuides();

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_REPORT_GUIDES_H
