//===- FileCode.h - What the entry points of a WGSL file share ------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_FILECODE_H
#define GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_FILECODE_H

#include "Readers/Common/Limits.h"
#include "Readers/WGSL/Tree.h"
#include "gpu-validation/Readers/Common/Inliner.h"

namespace mlir::gpu_validation::import::wgsl {

/// Works out each type and each function's effects once, when it is asked for.
class FileCode {
public:
  explicit FileCode(size_t entryCount) : entryCount(entryCount) {}

  /// `type` as the shared readers know it. Null gives the void type.
  const reading::DataType &lower(const DataType *type);
  /// A `binding_array` as an array, although its value is one handle.
  const reading::DataType &lowerDescriptors(const DataType &array);
  reading::FunctionEffects getEffects(const Function &function);

  const size_t entryCount;
  /// Each scalar that is computed or moved takes about two steps.
  Budget budget{maxTranslationSteps};

private:
  const reading::DataType &makeType(const DataType &type);
  void survey(Statements statements, reading::FunctionEffects &effects);
  void survey(const Expression *expression, reading::FunctionEffects &effects);

  reading::DataTypes types;
  DenseMap<const DataType *, const reading::DataType *> lowered;
  DenseMap<const Function *, reading::FunctionEffects> surveyed;
};

program::Space getSpace(AddressSpace space);
/// The barrier that `builtin` is or holds, if any.
std::optional<program::Barrier> getBarrier(Builtin builtin);

} // namespace mlir::gpu_validation::import::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_FILECODE_H
