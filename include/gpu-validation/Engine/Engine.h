//===- Engine.h - Finding hazards, or proving that there are none ---------===//
//
// The engine runs a whole workgroup of a program. docs/engine.md says how.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_ENGINE_ENGINE_H
#define GPU_VALIDATION_ENGINE_ENGINE_H

#include "gpu-validation/Kernel/Program.h"
#include "gpu-validation/Support/Proof.h"
#include "gpu-validation/Support/Rule.h"

#include <array>
#include <map>

namespace mlir::gpu_validation::engine {

/// The numbers from `low` to `high`, with both.
struct Range {
  int64_t low = 0;
  int64_t high = 0;

  bool isPoint() const { return low == high; }
  bool operator==(const Range &other) const {
    return low == other.low && high == other.high;
  }
};

/// What is stated about one dispatch of a kernel.
struct Dispatch {
  /// Absent if it is unknown, and in a stage that has no workgroups.
  std::optional<std::array<int64_t, 3>> workgroupSize;
  /// The specialization constants on whose defaults that size rests.
  std::vector<std::string> sizeDefaults;
  std::array<std::optional<int64_t>, 3> groups;
  std::map<program::HostValueId, Range> hostValues;
  uint32_t subgroupSize = 32;
};

/// A sentence about a place, in lower case and with no full stop.
struct Remark {
  program::Origin origin;
  std::string message;
};

/// An operation that needs more lanes than a subgroup has, or fewer.
struct LaneMisuse {
  /// Absent if the operation reads the lane with the number `value`.
  std::optional<program::LaneClaim> claim;
  /// Absent if it is known only at run time.
  std::optional<int64_t> value;
};

struct Hazard {
  /// The rows of the table of severities in docs/engine.md.
  enum class Certainty : uint8_t {
    /// An error.
    Certain,
    /// A warning, with the verdict `undecided`.
    Possible,
    /// A warning, with the verdict `pass`.
    Tolerated,
    /// No defect, but something that the user should know.
    Noteworthy,
  };
  Rule rule;
  Certainty certainty = Certainty::Certain;
  program::Origin origin;
  /// It names the witness, but neither a device nor the subgroup size.
  std::string message;
  std::vector<Remark> notes = {};
  /// If this is set, the caller words the finding in terms of its device, and
  /// `message` is only the witness: "invocation (8, 0, 0) reads it".
  std::optional<LaneMisuse> lanes = {};
  /// Its values, or the tests that lead to it, depend on the subgroups.
  bool involvesSubgroups = false;
  /// The property that it breaks.
  std::optional<Property> property = {};
  /// It might not arise if MLIR's `index` had more than 32 bits.
  bool restsOnIndexWidth = false;
};

/// Something that a proof rests on, or that stands in its way.
struct Reservation {
  Property property;
  program::Origin origin;
  std::string message;
};

struct Assessment {
  /// At most one for each rule and place, however many calls lead there.
  std::vector<Hazard> hazards;
  Proofs proofs;
  /// What the host must keep: "'entries' is at most 256".
  std::vector<Reservation> conditions;
  /// Why a property is unproved, and what would close the gap.
  std::vector<Reservation> gaps;
  /// If this is false, every subgroup size has the same assessment.
  bool dependsOnSubgroupSize = false;
};

/// Applies every rule to one dispatch. It may run on several threads at once.
Assessment assess(const program::Program &program, const Dispatch &dispatch);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_ENGINE_ENGINE_H
