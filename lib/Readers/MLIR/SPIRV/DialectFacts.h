//===- DialectFacts.h - What the spirv dialect needs ----------------------===//
//
// What a binary can hold is read once, by Readers/SPIRV. This folder spells ops
// as instructions for that reader, and adds what only the dialect leaves open
// or can get wrong.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_DIALECTFACTS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_DIALECTFACTS_H

#include "gpu-validation/Kernel/Kernel.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::gpu_validation {

bool isSPIRVOp(Operation *op);
/// The `spirv.module` that `function` is a member of, or null.
Operation *getSPIRVModule(Operation *function);
/// The `spirv.GlobalVariable` whose address `op` takes, or null.
Operation *getSPIRVGlobal(Operation *op, SymbolTableCollection &symbols);

/// The ops of the spirv dialect in a function or a `gpu.launch`, in order.
struct SPIRVCode {
  Operation *function;
  ArrayRef<Operation *> ops;
};

/// Each `spirv.GlobalVariable` that a kernel uses, and where it first does.
using GlobalUses = llvm::MapVector<Operation *, LocationAttr>;

/// Ops of the spirv dialect as the instructions of a binary, which the reader
/// in Readers/SPIRV reads. Several threads may use it at once.
class EncodedModule {
public:
  /// `module` is the `spirv.module` that holds `code`, or null if none does.
  EncodedModule(Operation *module, ArrayRef<SPIRVCode> code,
                SymbolTableCollection &symbols);
  ~EncodedModule();

  /// Adds what the code of one function needs, in any stage.
  void addCode(Operation *function, Needs &needs) const;
  /// Adds what the module's variables, types and execution modes need.
  void addGlobals(Needs &needs) const;
  /// Adds the variables that `kernel` uses, lists or takes as arguments.
  void addInterface(Kernel &kernel, const GlobalUses &uses) const;

private:
  struct Parts;
  std::unique_ptr<const Parts> parts;
};

// Capabilities.cpp: the dialect leaves a binary's declarations to `compile`.

/// Adds what the capabilities and the version for `op` need.
void addSPIRVCapabilities(Operation *op, Needs &needs);
/// The same for a value of `type`. Narrow scalars that are only moved or
/// converted need no arithmetic feature.
void addSPIRVTypeCapabilities(Type type, bool onlyMoved, Location location,
                              Needs &needs);
/// The same for what a `spirv.module` declares, and for its variables.
void addSPIRVModuleCapabilities(Operation *module, Needs &needs);

// DialectRules.cpp: a binary is taken to be valid, but the dialect is not.

/// Adds the faults of an op in a function.
void addSPIRVRules(Operation *op, Needs &needs);
/// Adds the faults of a `spirv.module` and of its declarations.
void addSPIRVModuleRules(Operation *module, Needs &needs);
/// Adds the faults of a `spirv.GlobalVariable` that `kernel` uses at `use`.
void addSPIRVUseRules(Operation *global, Location use, Needs &needs);
/// Adds a fault that says why Vulkan refuses `op`.
void refuseSPIRVOp(Operation *op, const Twine &reason, Needs &needs,
                   StringRef vuid = {});

// EntryPoints.cpp

/// The entry points of `op` with their declared sizes, if it is a
/// `spirv.module`.
std::optional<std::vector<Kernel>> readSPIRVEntryPoints(Operation *op);
/// Adds the faults and the capabilities of a `spirv.func`'s signature.
void addSPIRVSignature(Kernel &kernel);
/// The type of the variable that `compile` makes of an argument of an entry
/// point, or null if the argument cannot be bound.
Type getSPIRVArgumentVariable(BlockArgument argument);
/// Adds a fault that says why an argument of `kernel` cannot be bound.
void refuseSPIRVArgument(BlockArgument argument, const Twine &reason,
                         Kernel &kernel);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_DIALECTFACTS_H
