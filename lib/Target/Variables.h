//===- Variables.h - The global variables of a binary ---------------------===//
//
// Vulkan has no pointers that can be chosen at run time, so every memref is
// traced to the one variable that it views, and indexes that.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_TARGET_VARIABLES_H
#define GPU_VALIDATION_LIB_TARGET_VARIABLES_H

#include "Emitter.h"
#include "gpu-validation/Kernel/Kernel.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace mlir::gpu_validation {

/// A flat array in a buffer, in workgroup memory or in private memory.
struct Memory {
  StringAttr name;
  spirv::StorageClass storage;
  /// An access may use another type of the same width.
  Type element;
  /// Zero for a buffer whose length the host chooses.
  int64_t count = 0;
  const Argument *argument = nullptr;
  /// The contents of a constant table.
  DenseElementsAttr table = {};
  bool isWritten = false;
  SmallVector<spirv::AccessChainOp> accesses = {};
};

/// A memref, as `i32` values that count elements of its memory.
struct View {
  Memory *memory = nullptr;
  /// Where a `memref.view` starts, from which `offset` counts; else null.
  Value base;
  Value offset;
  Values sizes, strides;
};

/// Hands out the variables that code refers to, and declares them at the end,
/// when it is known how they are used.
class Variables {
public:
  /// Reserves `entryName`.
  Variables(MLIRContext *context, StringRef entryName);

  /// A symbol that nothing else in the binary has.
  StringAttr makeName(StringRef stem);

  /// The same `identity` gives the same memory, and a null one new memory.
  Memory &getMemory(const void *identity, StringRef name,
                    spirv::StorageClass storage, Type element, int64_t count);
  /// A pointer to element `index`.
  static Value address(Emitter &b, Memory &memory, Value index);

  Value loadBuiltIn(Emitter &b, spirv::BuiltIn builtIn, Type type);
  /// The values of all the push constants among `arguments`, in order.
  Values loadPushConstants(Emitter &b, ArrayRef<Argument> arguments);

  /// Declares everything at the start of `module`, and fills the constant
  /// tables at the start of `entry`. With `coherent`, what one invocation
  /// writes to a buffer can be made visible to others.
  void declare(spirv::ModuleOp module, spirv::FuncOp entry, bool coherent);

private:
  MLIRContext *context;
  llvm::StringSet<> names;
  std::deque<Memory> memories;
  DenseMap<const void *, Memory *> identities;
  llvm::SmallMapVector<spirv::BuiltIn, std::pair<StringAttr, Type>, 4> builtIns;
  StringAttr pushName;
  Type pushType;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TARGET_VARIABLES_H
