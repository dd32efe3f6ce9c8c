//===- FileCode.h - What the entry points of a WGSL file share ------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_FILECODE_H
#define GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_FILECODE_H

#include "Readers/Common/Inliner.h"
#include "Readers/Common/Limits.h"
#include "Readers/WGSL/Tree.h"

namespace mlir::gpu_validation::wgsl {

/// Works out each type and each function's effects once, when it is asked for.
class FileCode {
public:
  explicit FileCode(size_t entryCount) : entryCount(entryCount) {}

  /// `type` as the shared readers know it. Null gives the void type.
  const readers::DataType &lower(const DataType *type);
  /// A `binding_array` as an array, although its value is one handle.
  const readers::DataType &lowerDescriptors(const DataType &array);
  readers::FunctionEffects getEffects(const Function &function);

  const size_t entryCount;
  /// Each scalar that is computed or moved takes about two steps.
  Budget budget{maxTranslationSteps};

private:
  const readers::DataType &makeType(const DataType &type);
  void survey(Statements statements, readers::FunctionEffects &effects);
  void survey(const Expression *expression, readers::FunctionEffects &effects);

  readers::DataTypes types;
  DenseMap<const DataType *, const readers::DataType *> lowered;
  DenseMap<const Function *, readers::FunctionEffects> surveyed;
};

program::Space getSpace(AddressSpace space);
/// The barrier that `builtin` is or holds, if any.
std::optional<program::Barrier> getBarrier(Builtin builtin);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_FILECODE_H
