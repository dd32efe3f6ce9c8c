//===- Reach.h - What an entry point reaches ------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_REACH_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_REACH_H

#include "Module.h"
#include "Readers/Common/Limits.h"
#include "gpu-validation/Device/Vocabulary.h"

namespace mlir::gpu_validation::spirv_reader {

/// An entry point, and all that it reaches through its calls.
struct EntryPoint {
  bool hasWorkgroups() const { return gpu_validation::hasWorkgroups(stage); }

  StringRef name;
  Stage stage;
  const Function *function;
  Location location;

  /// The workgroup size and what declares it, which is "" if nothing does.
  std::array<Quantity, 3> size = {};
  StringRef sizeOrigin = {};

  /// Callees come before their callers.
  SmallVector<const Function *> functions = {};
  /// In the order of the binary.
  SmallVector<const Instruction *> variables = {};
  /// The variables that its `OpEntryPoint` lists, whether or not code uses
  /// them.
  SmallVector<const Instruction *> interface = {};
  /// Where code first uses a variable, if messages should show that and not the
  /// variable.
  DenseMap<const Instruction *, LocationAttr> uses =
      DenseMap<const Instruction *, LocationAttr>();
  /// A call that closes a cycle, if there is one.
  const Instruction *recursiveCall = nullptr;
};

/// Follows the `OpEntryPoint` in `declaration`, and charges `budget` for all
/// the code that it reaches.
llvm::Expected<EntryPoint> exploreEntryPoint(const Module &module,
                                             const Instruction &declaration,
                                             Budget &budget);

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_REACH_H
