//===- Catalog.h - The ops that compile -----------------------------------===//

#ifndef GPU_VALIDATION_READERS_MLIR_CATALOG_H
#define GPU_VALIDATION_READERS_MLIR_CATALOG_H

#include "gpu-validation/Kernel/Needs.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::gpu_validation {

struct OpGroup;

/// The ops that `compile` lowers, and what each needs once it is lowered. It
/// may be used from several threads at once.
class Catalog {
public:
  /// Knows the ops of the dialects that `context` has loaded so far.
  explicit Catalog(MLIRContext *context);

  bool lists(Operation *op) const;

  /// Why `op` cannot be compiled and what to write instead, or nullopt if it
  /// can. The ops in its regions, and the function that it calls, are not
  /// judged.
  std::optional<std::string> refuse(Operation *op) const;

  /// Adds what an op outside the spirv dialect needs: features for its types,
  /// subgroup classes, lanes, matrices, stages and workgroup variables. It is
  /// also asked about ops that `refuse` turns down.
  void addNeeds(Operation *op, Needs &needs) const;

  /// Writes the list of supported ops as Markdown.
  static void printReference(llvm::raw_ostream &os);

  /// The symbol that `op` names, or null.
  Operation *lookup(Operation *op, StringAttr symbol) const;

private:
  bool isPlain(Type type) const { return llvm::is_contained(plainTypes, type); }

  DenseMap<OperationName, const OpGroup *> groups;
  /// The scalar types that every device has.
  std::array<Type, 4> plainTypes;
  SymbolTableCollection tables;
  mutable LockedSymbolTableCollection symbols{tables};
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_MLIR_CATALOG_H
