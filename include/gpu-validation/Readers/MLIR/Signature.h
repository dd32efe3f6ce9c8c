//===- Signature.h - What entry points and helpers take -------------------===//

#ifndef GPU_VALIDATION_READERS_MLIR_SIGNATURE_H
#define GPU_VALIDATION_READERS_MLIR_SIGNATURE_H

#include "gpu-validation/Kernel/Kernel.h"
#include "mlir/IR/Value.h"

namespace mlir {
class SymbolTableCollection;
} // namespace mlir

namespace mlir::gpu_validation {

/// The values that the body of a function or a `gpu.launch` starts with.
struct KernelInputs {
  explicit KernelInputs(Operation *kernel);

  /// A function's arguments, or what a launch captures in order of first use.
  SmallVector<Value> arguments;
  /// The constants that a launch captures, which are no arguments.
  SmallVector<Value> constants;
  /// The ops outside a launch that allocate and view its workgroup memory, in
  /// order. Each workgroup has its own, so a host passes none of it.
  SmallVector<Operation *, 0> allocations;
  /// Workgroup and private attributions.
  ArrayRef<BlockArgument> workgroup, privates;
};

/// The constant that `value` is, if an `arith.constant` can list it.
TypedAttr getPlainConstant(Value value);

/// For a `Source` compute kernel, lays out `kernel.arguments` as `compile` will
/// emit them, and adds to `kernel.needs` their bindings, push constants and
/// features, the kernel's attributions, and any `EntrySignature` fault.
/// `symbols` is safe to use from several threads.
void addSignature(Kernel &kernel, ScalarArguments scalars,
                  SymbolTableCollection &symbols);

/// For a called function outside the spirv dialect that has a body, adds what
/// its signature needs, and any `HelperFunction` fault.
void addHelperSignature(Operation *function, Needs &needs);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_MLIR_SIGNATURE_H
