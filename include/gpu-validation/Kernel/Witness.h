//===- Witness.h - The case in which a kernel goes wrong ------------------===//
//
// The engine's findings are data, which a pass can act on. Report/Wording.h
// turns them into sentences.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_WITNESS_H
#define GPU_VALIDATION_KERNEL_WITNESS_H

#include "gpu-validation/Kernel/Formula.h"
#include "gpu-validation/Kernel/Program.h"

#include <array>

namespace mlir::gpu_validation {

/// A place in the input. A line of zero is unknown, as in a binary without
/// debug information, where `name` says what is meant instead.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string name;
};

/// A variable or a buffer of the kernel.
struct NamedObject {
  /// Empty if it has none.
  std::string name;
  program::Space space = program::Space::Buffer;
  std::optional<std::pair<uint32_t, uint32_t>> binding = {};

  bool operator==(const NamedObject &other) const {
    return std::tie(name, space, binding) ==
           std::tie(other.name, other.space, other.binding);
  }
};

/// One invocation, and what it does.
struct Party {
  enum class Action : uint8_t { Run, Read, Write, Wait, Skip };
  Action action = Action::Run;
  bool isAtomic = false;
  /// The local id. If the workgroup size is not known, there is only the
  /// invocation's `lane` in its subgroup.
  std::optional<std::array<int64_t, 3>> invocation = {};
  unsigned lane = 0;
  std::array<int64_t, 3> workgroup = {};
  program::Origin origin = {};
  SourceLocation location = {};
};

/// A place that helps to explain a fault, or to mend it.
struct Hint {
  enum class Kind : uint8_t {
    // The other access of a race.
    OtherAccess,
    OtherAccessInLastIteration,
    // What would mend a race.
    NeedsBarrier,
    NeedsAtomic,
    NeedsAtomicOrOneWriter,
    NeedsAtomicOrDispatch,
    NeedsMatchingAtomics,
    NeedsFences,
    NeedsWait,
    NeedsProxyFence,
    // Why a barrier does not order two accesses.
    OnlyFence,
    OnlySubgroup,
    OtherMemory,
    OnlyReleases,
    OnlyAcquires,
    NotOrdering,
    // Where invocations part.
    PartingTest,
    UnevenTest,
    // Where a bad value comes from, and where it goes.
    Declaration,
    Divisor,
    Step,
    ReachesBranch,
    ReachesAddress,
    ReachesStore,
    /// The read that a waiting loop repeats.
    Poll,
    /// The launch, where a kernel has several.
    Launch,
    /// The finding's own place, where its location does not tell the op.
    Subject,
  };
  Kind kind;
  program::Origin origin = {};
  SourceLocation location = {};
  /// The text of the op, if another op of the finding has the same location.
  std::string op = {};
};

struct Witness {
  /// The comments say who the parties are, and then what the figures mean.
  enum class Kind : uint8_t {
    /// The later access and the earlier.
    Race,
    /// The same for two atomics, whose order decides a result.
    UnorderedAtomic,
    /// A weak compare-and-exchange on `variable`.
    UncheckedExchange,
    /// The access. Its offset passes a multiple of `limit` by `number`.
    Misaligned,
    /// `number` invocations write to at most `limit` places.
    Crowding,
    /// The access. It needs `number`, in the unit of `measure`, of which there
    /// are `limit`. The number is negative for an access before the start.
    OutOfBounds,
    /// The type of a buffer has `number` bytes, and its stated size is `limit`.
    ShortBuffer,
    /// Who computes `number`, which is above `limit`.
    IndexOverflow,
    /// The read.
    Uninitialized,
    /// The use of a variable that has no read of its own.
    UnwrittenValue,
    /// One who waits and one who does not, or nobody if none were found.
    DivergentBarrier,
    /// A barrier in code that is too large to be followed.
    UnfollowedBarrier,
    /// One who runs a cooperative operation, and one who does not.
    PartialCooperation,
    SpinWait,
    /// One who waits for a phase that lacks `number` of its `limit` arrivals.
    MissingArrivals,
    /// One who waits for a phase that lacks `number` bytes.
    MissingBytes,
    /// These four need `number` lanes, or the lane with that number, which a
    /// subgroup lacks. The number is absent if it is known only at run time.
    ShuffleWidth,
    RotateWidth,
    ClusterSize,
    LaneIndex,
    /// The kernel needs full subgroups, and has `number` invocations along x.
    PartialSubgroup,
    /// Who reads lane `number` of a subgroup that ends with lane `limit`.
    EmptyLane,
    /// Who reads lane `number`, and the invocation in that lane.
    InactiveLane,
    /// The invocation in lane `number`, whose vote is not read.
    LostVote,
    /// Who shifts a number of `limit` bits by `number`.
    WideShift,
    /// A constant divided by the subgroup size is zero, and ends a loop.
    VanishingCount,
    ZeroDivisor,
    NegativeRemainder,
    EndlessLoop,
    IdleCounter,
    /// Who gives a loop the step `number`.
    NegativeStep,
    /// No fault: steps and divisors are right with the `defaults`.
    DefaultSteps,
    /// The `values` break the finding's condition, but no fault was shown.
    BrokenCondition,
    /// No fault is known in `code`, since it was not read.
    UnreadCode,
  };
  /// Why known hardware comes to no harm.
  enum class Excuse : uint8_t {
    None,
    SameValue,
    UnusedValue,
    /// The write stores what its invocation has read from the same place.
    WritesBack,
    SeedsExchange,
    NotCoherent,
    Private,
    /// A shuffle is narrower than the subgroup, and not wider.
    Narrower,
  };
  enum class Measure : uint8_t { Bytes, Elements, Index };

  Kind kind;
  /// The first is at the finding's own place.
  llvm::SmallVector<Party, 2> parties = {};
  /// The terms that it fixes: host values, sizes and group counts.
  std::vector<std::pair<Formula, int64_t>> values = {};
  /// The specialization constants on whose defaults it rests.
  std::vector<SpecConstant> defaults = {};
  /// It also needs particular contents of a buffer.
  bool needsData = false;
  /// If it names those: a buffer, and the number that is read from it.
  std::optional<std::pair<NamedObject, int64_t>> datum = {};
  /// The subgroup size at which it was found, if that may matter.
  std::optional<uint32_t> subgroupSize = {};

  std::optional<NamedObject> variable = {};
  /// The indices of the element, unless they are not known.
  std::optional<llvm::SmallVector<int64_t, 2>> element = {};
  std::optional<int64_t> number = {};
  int64_t limit = 0;
  Measure measure = Measure::Elements;
  /// The name of a barrier, as in `program::Barrier`.
  std::string operation = {};
  std::optional<program::Unread> code = {};

  Excuse excuse = Excuse::None;
  std::vector<Hint> hints = {};
  /// A write to one component races because it may touch the whole vector.
  bool touchesVector = false;
  /// Its values, or the tests that lead to it, depend on the subgroups.
  bool involvesSubgroups = false;
  /// It might not arise if MLIR's `index` had more than 32 bits.
  bool restsOnIndexWidth = false;

  /// Whether its fault is the size of the subgroups itself.
  bool needsLanes() const {
    return kind >= Kind::ShuffleWidth && kind <= Kind::PartialSubgroup;
  }
  /// Whether the two tell the same case, apart from the subgroup size.
  bool isSameCase(const Witness &other) const;
};

/// The names of the JSON report: "out-of-bounds", "write".
llvm::StringRef getName(Witness::Kind kind);
llvm::StringRef getName(Party::Action action);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_WITNESS_H
