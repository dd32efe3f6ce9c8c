//===- Phrases.h - Phrases that findings and gaps share -------------------===//

#ifndef GPU_VALIDATION_LIB_REPORT_WORDING_PHRASES_H
#define GPU_VALIDATION_LIB_REPORT_WORDING_PHRASES_H

#include "gpu-validation/Kernel/Finding.h"

namespace mlir::gpu_validation {

/// Such as "'tile'", or "a buffer" if it has no name.
std::string describe(const NamedObject &variable);
/// Such as "what 'my.op' does is not known".
std::string describe(const program::Unread &code);
/// Such as "rows" or "the size of 'out'".
std::string describeTerm(const Formula &term);
/// The message of a finding with `Rule::Unproved`.
std::string describeCaveats(llvm::ArrayRef<Caveat> caveats,
                            llvm::StringRef subject);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_REPORT_WORDING_PHRASES_H
