//===- Hazards.h - Divergent barriers and zero steps ----------------------===//

#ifndef GPU_VALIDATION_LIB_ANALYSIS_HAZARDS_H
#define GPU_VALIDATION_LIB_ANALYSIS_HAZARDS_H

#include "Summary.h"

namespace mlir::gpu_validation {

/// Adds the hazards of `kernel`, which reaches `functions`, callees first. It
/// does no analysis unless a barrier lies under control flow or after a return,
/// or a divisor is not a nonzero constant.
void addHazards(Kernel &kernel, ArrayRef<Operation *> functions,
                const Summaries &summaries, SymbolTableCollection &symbols);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ANALYSIS_HAZARDS_H
