//===- Finding.h - A fault, a condition or a gap --------------------------===//
//
// Readers, the engine and the checks all give these. They outlive the IR.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_FINDING_H
#define GPU_VALIDATION_KERNEL_FINDING_H

#include "gpu-validation/Kernel/Witness.h"
#include "gpu-validation/Support/Proof.h"
#include "gpu-validation/Support/Rule.h"

#include <memory>
#include <variant>

namespace mlir::gpu_validation {

enum class Severity : uint8_t { Remark, Warning, Error };
llvm::StringRef getName(Severity severity);

/// How sure a finding is, from the surest down. It is another way to read
/// `Finding::severity` and `Finding::undecided`.
enum class Certainty : uint8_t {
  /// An error.
  Certain,
  /// A warning, with the verdict `undecided`.
  Possible,
  /// A warning, with the verdict `pass`.
  Tolerated,
  /// No defect, but something that the user should know: a remark.
  Noteworthy,
};

/// The devices on which a finding counts. `Shaders` are the devices of Vulkan
/// and WebGPU, and `Chips` those of CUDA and ROCm. For example, an op that
/// cannot be lowered to SPIR-V is no fault on a chip.
enum class Targets : uint8_t { Shaders, Chips, All };

struct Note {
  SourceLocation location;
  std::string message;
};

/// Why a property is unproved.
struct Gap {
  enum class Reason : uint8_t {
    /// An index into `variable` cannot be bounded, because of `obstacle`.
    Index,
    /// Two invocations, or two workgroups, may use one element of `variable`.
    Overlap,
    OverlapOfGroups,
    /// The size of `variable` is not known.
    Size,
    /// The addresses in `variable` may be less aligned than they claim.
    Alignment,
    /// `variable` may be used before it is written.
    Unwritten,
    /// A shuffle may read a lane that is missing or not active.
    IdleLane,
    /// A cooperative operation may be reached by only some of its lanes.
    PartialCooperation,
    /// The phases of the barriers that count depend on what is not known.
    UnknownPhases,
    /// An arrival or a wait may fall in another phase than is meant.
    UnorderedPhases,
    /// The proof leans on the property `premise`, which is not decided for
    /// `variable`.
    Premise,
    /// The only conditions that were found leave no ordinary dispatch.
    NoFairCondition,
    /// The workgroup size is the 1 that stands in until the host sets it.
    PlaceholderSize,
    /// `code` is not followed.
    NotFollowed,
    /// A warning was neither confirmed nor ruled out.
    OpenWarning,
    /// There is a fault at the subgroup sizes in the mask `number`.
    FaultAtSomeSizes,
    /// The type of `variable` has `number` bytes, and its buffer only `limit`.
    ShortBuffer,
    WideIndex,
    /// There is a fault, but the host's relations rule out the case that shows
    /// it.
    RuledOutFault,
    /// The host's relations never keep a condition.
    BrokenCondition,

    // A budget is spent.
    TooLarge,
    TooManyPairs,
    TooManyAccesses,
    TooManyConditions,
    /// Only the first `limit` launches were checked.
    TooManyLaunches,

    // The engine did not run.
    StoredImport,
    Unreadable,
    InvalidWorkgroup,
    /// The workgroup has more than `limit` invocations.
    HugeWorkgroup,
  };
  /// What keeps an address, or the order of two accesses, from being known.
  enum class Obstacle : uint8_t {
    Computation,
    Host,
    WorkgroupSize,
    OtherLanes,
    Data,
    Atomic,
    AtomicOrder,
    ElectedByData,
    Timing,
  };

  Reason reason;
  std::optional<NamedObject> variable = {};
  Obstacle obstacle = Obstacle::Computation;
  int64_t number = 0, limit = 0;
  Property premise = Property::Barriers;
  std::optional<program::Unread> code = {};

  bool operator==(const Gap &other) const;
};

/// The name of the JSON report, such as "too-large".
llvm::StringRef getName(Gap::Reason reason);
std::optional<Gap::Reason> parseGapReason(llvm::StringRef name);

/// Something that the proof of a property rests on, or that stands in its way.
struct Caveat {
  Property property;
  /// Such as "'entries' is at most 256". A report words it.
  std::string message = {};
  SourceLocation location = {};
  /// A condition has a formula, and a gap a reason. One that was read from the
  /// report of release 0.1 has neither.
  std::optional<Formula> formula = {};
  std::optional<Gap> gap = {};
  program::Origin origin = {};

  bool hasSameCause(const Caveat &other) const {
    return formula == other.formula && gap == other.gap;
  }
};

/// Nothing, a number, or a size with three axes.
using Figure = std::variant<std::monostate, int64_t, std::array<int64_t, 3>>;

struct Finding {
  Rule rule;
  Severity severity = Severity::Error;
  /// The finding rests on something unknown.
  bool undecided = false;
  /// Lower case, with no full stop. A report words it from the witness or the
  /// caveats, if the finding has those.
  std::string message = {};
  SourceLocation location = {};
  std::vector<Note> notes = {};

  /// These are absent or empty where they do not apply.
  std::optional<unsigned> axis = {};
  Figure actual = {};
  Figure limit = {};
  std::string feature = {};
  std::string vuid = {};
  /// The field of the device that `limit` is, and what it counts:
  /// "maxPushConstantsSize" and "bytes of push constants".
  std::string limitName = {};
  std::string unit = {};

  /// For a finding of the engine: the case, and the place in the program.
  std::shared_ptr<const Witness> witness = {};
  program::Origin origin = {};
  /// The property that it breaks.
  std::optional<Property> property = {};
  /// For `Rule::Unproved`: one condition or gap, once for each property.
  std::vector<Caveat> caveats = {};

  /// If not zero, it arises only at these subgroup sizes, which are powers of
  /// two and so form a mask. At `similarSizes`, its place has other figures.
  uint32_t subgroupSizes = 0, similarSizes = 0;
  Targets targets = Targets::Shaders;
  /// So many of the first notes mark the calls that lead to it.
  unsigned callNotes = 0;

  /// Identifies the finding from one run to the next, also after its line has
  /// moved. The driver fills in these two.
  std::string fingerprint = {};
  bool isInBaseline = false;

  Certainty getCertainty() const;
  void setCertainty(Certainty certainty);
  /// Whether it keeps the kernel from passing.
  bool isHarmful() const { return getCertainty() <= Certainty::Possible; }
  /// The condition that it tells of, or null.
  const Formula *getFormula() const {
    return caveats.empty() || !caveats.front().formula
               ? nullptr
               : &*caveats.front().formula;
  }
  /// Lets `change` edit each location in it, those of its witness too.
  void forEachLocation(llvm::function_ref<void(SourceLocation &)> change);
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_FINDING_H
