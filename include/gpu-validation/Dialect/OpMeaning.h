//===- OpMeaning.h - What a compiler's own op is --------------------------===//

#ifndef GPU_VALIDATION_DIALECT_OPMEANING_H
#define GPU_VALIDATION_DIALECT_OPMEANING_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace mlir::gpu_validation {

/// The ids have the meaning of the gpu dialect's ops of the same names.
struct OpMeaning {
  enum class Kind : uint8_t {
    ThreadId,
    BlockId,
    BlockDim,
    GridDim,
    GlobalId,
    LaneId,
    SubgroupId,
    SubgroupSize,
    NumSubgroups,
    /// It orders buffers and workgroup memory.
    Barrier,
    /// It orders only workgroup memory.
    WorkgroupBarrier,
    /// Its result is a storage buffer.
    Binding,
    /// Its result is new memory, in the space that its type names.
    Allocation,
    /// Its results depend on its operands alone.
    Pure,
    /// It reads or writes its memrefs, and does nothing else: the element or
    /// the vector at the indices that follow one, or else all of it.
    Reads,
    Writes,
  };

  /// Parses a name such as "barrier" or "thread_id.x".
  static std::optional<OpMeaning> parse(llvm::StringRef name);
  bool isId() const { return kind <= Kind::NumSubgroups; }
  bool isBarrier() const {
    return kind == Kind::Barrier || kind == Kind::WorkgroupBarrier;
  }

  Kind kind;
  unsigned axis = 0;
};

/// Fails unless `description` has the form OP=MEANING.
llvm::Error verifyOpDescription(llvm::StringRef description);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DIALECT_OPMEANING_H
