//===- Machine.h - Running a program on plain numbers ---------------------===//
//
// The judge of every error. It knows only `Program`, and shares no
// approximation with the proofs: each value is a bit pattern that wraps.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_H

#include "gpu-validation/Kernel/Program.h"

#include <array>
#include <functional>

namespace mlir::gpu_validation::engine {

struct Incident;

/// One dispatch in numbers, of which a few workgroups are run.
struct Experiment {
  /// What a read finds in a buffer that the run has not written, and what a
  /// function that is not followed gives.
  enum class Data : uint8_t {
    /// Zero, and so false.
    Zeros,
    /// One, and so true.
    Ones,
    /// The number of the scalar in its buffer. A function gives a hash of its
    /// inputs.
    Counting,
  };

  /// A larger workgroup is not run, and its `Run` is not complete.
  static constexpr unsigned maxInvocations = 1 << 16;

  std::array<int64_t, 3> workgroupSize = {1, 1, 1};
  std::array<int64_t, 3> groupCounts = {1, 1, 1};
  /// The workgroups that run, one after another.
  llvm::SmallVector<std::array<int64_t, 3>, 2> groups = {{0, 0, 0}};
  unsigned subgroupSize = 32;
  /// One for each of `Program::hostValues`.
  std::vector<int64_t> hostValues;
  Data data = Data::Zeros;
  /// If this is false, `NegativeOperands::PoisonInVulkan` holds.
  bool definesNegativeRemainders = false;
  /// The run ends after so many steps. A step is one node in one invocation.
  /// An access takes one more for each part, and some for a crowded word.
  size_t steps = 0;
  /// Of two incidents that are otherwise as good, the run keeps one that this
  /// accepts. It may be null.
  std::function<bool(const Incident &)> prefers;
};

/// Something that went wrong in a run.
struct Incident {
  /// The comments say what `actor`, `other`, `number` and `limit` are.
  enum class Kind : uint8_t {
    /// The later access, and the earlier. Both lie within their bounds.
    Race,
    /// The access. The last index or byte that it needs, and the extent or the
    /// size. The number is negative for an access before the start.
    OutOfBounds,
    /// The access, or the node with an `isIndex` value of which more than the
    /// low bits are read and then the node that reads them. The value that
    /// needs more than 32 bits, and the largest that would do.
    IndexOverflow,
    /// The access. By how much its address passes a multiple of its alignment,
    /// and that alignment.
    Misaligned,
    /// The read, or the `Undefined` node. It is an incident only if it is used.
    Uninitialized,
    /// One who waits at the barrier, and one who does not.
    DivergentBarrier,
    /// One who runs a cooperative operation, and one of its scope who does not.
    PartialCooperation,
    /// The shuffle. The lane that it reads, which its subgroup does not have.
    MissingLane,
    /// The shuffle, and the invocation that it reads, which is not running it.
    InactiveLane,
    /// The `ClaimLanes`. The number that does not suit the subgroup.
    WrongLaneCount,
    ZeroDivisor,
    NegativeRemainder,
    /// The `ForwardStep`. The step.
    NegativeStep,
    /// The loop, which the invocation is shown never to leave.
    EndlessLoop,
    /// One who waits for a phase. The arrivals that it lacks, and all it needs.
    MissingArrivals,
    /// The same. The bytes that it lacks, or less than zero for too many.
    MissingBytes,
  };
  struct Actor {
    program::NodeId node = program::noNode;
    /// The local index.
    unsigned lane = 0;
    /// An index into `Experiment::groups`.
    unsigned group = 0;

    bool operator==(const Actor &other) const {
      return node == other.node && lane == other.lane && group == other.group;
    }
  };

  Kind kind;
  Actor actor, other = {};
  /// The indices of the element, for an access.
  llvm::SmallVector<int64_t, 2> element = {};
  int64_t number = 0, limit = 0;
  bool isInBytes = false;
  /// If the incident gives a bad value: the store to a buffer, the address, the
  /// branch or the `Use` that the value reaches, or none. The value of a race
  /// is the part of the read that the write overlaps.
  program::NodeId use = program::noNode;
  /// Two writes that race store the same bytes, or the reader has itself just
  /// stored the bytes that the other writes.
  bool storesSameValue = false;
  /// All that a race lacks is a wait, or a proxy fence.
  bool lacksWait = false, lacksProxyFence = false;
  /// Code that was not read, and that may touch this memory or hold a barrier,
  /// has run before, or an earlier fault has left behaviour undefined.
  bool isDoubtful = false;
  /// The path to it, its address or its operand depends on a number that was
  /// made up, for an `Opaque`, an `Unknown` or a harmless `Undefined`. The real
  /// code may never give that number, so such an incident alone shows no fault.
  bool restsOnGuess = false;
  /// Likewise for what the host left in a buffer.
  bool restsOnData = false;
};

struct Run {
  /// In the order in which they happen. Of those with the same kind and nodes
  /// it keeps one, and prefers one that does harm.
  std::vector<Incident> incidents;
  /// False if the steps ran out, or the memory that they allow: 32 MiB and 32
  /// bytes for each, up to 1 GiB.
  bool isComplete = true;
  /// At most `Experiment::steps`. If a read races with a later write, the run
  /// is repeated to follow what was read, and so may take twice as long.
  size_t steps = 0;
};

/// Whether the indices of the access `node` are only the terms of a pointer's
/// offset. Its element is then one number, which counts its own scalars.
bool isFlat(const program::Program &program, const program::Node &node);

Run execute(const program::Program &program, const Experiment &experiment);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_H
