//===- Signature.h - What entry points and helpers take -------------------===//

#ifndef GPU_VALIDATION_ANALYSIS_SIGNATURE_H
#define GPU_VALIDATION_ANALYSIS_SIGNATURE_H

#include "gpu-validation/Analysis/Kernel.h"

namespace mlir {
class SymbolTableCollection;
} // namespace mlir

namespace mlir::gpu_validation {

/// For a `Source` compute kernel, lays out `kernel.arguments` as `compile` will
/// emit them, and adds to `kernel.needs` their bindings, push constants and
/// features, the kernel's attributions, and any `EntrySignature` fault.
/// `symbols` is safe to use from several threads.
void addSignature(Kernel &kernel, ScalarArguments scalars,
                  SymbolTableCollection &symbols);

/// For a called function outside the spirv dialect that has a body, adds what
/// its signature and attributions need, and any `HelperFunction` fault.
void addHelperSignature(Operation *function, Needs &needs);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_ANALYSIS_SIGNATURE_H
