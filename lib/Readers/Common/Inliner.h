//===- Inliner.h - Which calls are inlined --------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_INLINER_H
#define GPU_VALIDATION_LIB_READERS_COMMON_INLINER_H

#include "DataType.h"

namespace mlir::gpu_validation::readers {

/// What a function and all that it calls may do.
struct FunctionEffects {
  /// Adds the effects of a function that this one calls.
  void addCallee(const FunctionEffects &callee);
  void addAccess(program::Space space);
  /// Adds all that code which is not read may do.
  void addUnread();
  /// Keeps the first barrier that waits for the workgroup.
  void addBarrier(const program::Barrier &found, uint64_t place);

  /// The number of its own instructions, without those of its callees.
  size_t size = 0;
  program::Spaces touches = {};
  /// It touches private memory other than its own variables.
  bool touchesPrivate = false;
  /// It reads something that may differ between invocations.
  bool varies = false;
  bool branches = false;
  bool usesSubgroup = false;
  std::optional<program::Barrier> barrier = {};
  uint64_t barrierPlace = 0;
};

/// Stands in for a part of a function that is not read. If the function has a
/// barrier, nothing shows that all invocations reach it.
void addSkippedBarrier(Builder &builder, const FunctionEffects &effects);

/// Keeps the program of a chain or a diamond of calls small.
class Inliner {
public:
  /// The input has `kernelCount` kernels, which share a budget.
  Inliner(Builder &builder, size_t kernelCount);

  /// Enters the call at the current place, if its callee is to be inlined.
  bool enter(llvm::StringRef callee, const FunctionEffects &effects);
  void leave();
  bool isInCall() const { return depth != 0; }

  /// Stands in for a call that was not entered. Its results are to be made by
  /// `getResult` from the node that this returns.
  NodeId summarize(llvm::StringRef callee, const FunctionEffects &effects,
                   llvm::ArrayRef<NodeId> arguments);
  Scalars getResult(NodeId summary, const DataType &type, unsigned index = 0);

private:
  Builder &builder;
  unsigned depth = 0;
  /// How many more instructions may be inlined.
  size_t room;
};

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_COMMON_INLINER_H
