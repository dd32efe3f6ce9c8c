//===- SPIRVFacts.h - What the analyses know of the spirv dialect ---------===//
//
// Keeps the dialect's op header, which is slow to compile, in a few files.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_SPIRVFACTS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_SPIRVFACTS_H

#include "gpu-validation/Kernel/Kernel.h"
#include "gpu-validation/Vulkan/BlockLayout.h"
#include "gpu-validation/Vulkan/MemoryLayout.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::gpu_validation {

bool isSPIRVOp(Operation *op);

// Global variables, in SPIRVGlobals.cpp.

/// The number of the builtin that a `spirv.GlobalVariable` is.
std::optional<uint32_t> getSPIRVBuiltIn(Operation *global);
/// The `spirv.GlobalVariable` whose address `op` takes, or null.
Operation *getSPIRVGlobal(Operation *op, SymbolTableCollection &symbols);

// Types, in SPIRVTypes.cpp.

struct SPIRVTypeSize {
  vulkan::MemoryLayout layout;
  /// To the end of the last member, by the type's own offsets and strides.
  Quantity explicitBytes;
};
SPIRVTypeSize getSPIRVSize(Type type);
/// The kind of block that a pointer or a variable of `type` leads to, if any.
std::optional<vulkan::Storage> getSPIRVBlockStorage(Type type);
/// A struct's member with its decorations, but without its layout.
vulkan::BlockLayout::Member getSPIRVMember(Type record, unsigned index);
/// Adds the features that a value of `type` needs. Narrow scalars that are only
/// moved or converted need no arithmetic feature.
void addSPIRVTypeNeeds(Type type, bool onlyMoved, Location location,
                       Needs &needs);

// Needs, in the other SPIRV*.cpp files.

void addSPIRVNeeds(Operation *op, Needs &needs);
/// Adds what Vulkan's own rules ask of an op, a variable or a declaration.
void addSPIRVRules(Operation *op, Needs &needs);
/// Adds the feature that the offsets and strides of the block behind `pointer`
/// need, if it is one. If no feature would help, it gives the reason.
StringRef addSPIRVLayoutNeeds(Type pointer, Location location, Needs &needs);
/// Adds what an entry point needs for using a `spirv.GlobalVariable`.
void addSPIRVGlobal(Operation *global, Location use, Needs &needs);
/// Adds a `spirv.Variable`, or a `spirv.GlobalVariable` that is private.
void addSPIRVPrivateVariable(Operation *variable, Needs &needs);
/// Adds the locations and the memory of the variables that an entry point
/// lists, and of the `spirv.GlobalVariable` ops that its code has `used`.
void addSPIRVInterface(Kernel &kernel, ArrayRef<Operation *> used,
                       SymbolTableCollection &symbols);
/// Adds what the arguments of a `spirv.func` with an ABI attribute need.
void addSPIRVSignature(Kernel &kernel);
/// The entry points of `op` with their declared sizes, if it is a
/// `spirv.module`.
std::optional<std::vector<Kernel>> readSPIRVEntryPoints(Operation *op);
/// What a `spirv.module` declares, and what its variables' types need.
Needs getSPIRVDeclarations(Operation *module);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_SPIRVFACTS_H
