//===- RaceWitness.h - Two invocations that race --------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_RACEWITNESS_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_RACEWITNESS_H

#include "Engine/Prove/Ordering.h"
#include "Inquiry.h"

namespace mlir::gpu_validation::engine {

/// Two accesses to one object that a proof could not keep apart.
struct Conflict {
  const Event &earlier, &later;
  Goal goal = {};
  /// Lanes in one run of this many do not conflict. With zero, all lanes do.
  unsigned actorSize = 1;
  /// If set, the accesses are those of two workgroups that differ along it.
  std::optional<unsigned> axis = {};
  /// This fence or barrier would order them, but for the `weakness`.
  const Event *weakOrder = nullptr;
  Witness::Excuse weakness = Witness::Excuse::None;
  /// Both are atomic, so they do not race, but their order decides a result.
  bool isOfAtomics = false;
  /// Their order may rest on a wait or on a counting barrier. The search for a
  /// witness is then left to a plain run.
  bool isTimed = false;

  /// Whether an atomic tells one of the two, and only one, when to run.
  bool isHandoff() const {
    return earlier.guard.dependsOn(FromAtomic) !=
           later.guard.dependsOn(FromAtomic);
  }
};

/// Why `conflict` could not be ruled out.
Gap explainConflict(Inquiry &inquiry, Ordering &ordering,
                    const Conflict &conflict);

/// Where the other access is, and what would order the two. With `isUpdate`,
/// they read and write one element that data chooses.
std::vector<Hint> suggestMends(Inquiry &inquiry, Ordering &ordering,
                               const Conflict &conflict, bool isUpdate);

/// Whether the addresses of two accesses are known well enough for a witness.
bool mayHaveWitness(Trace &trace, const Event &earlier, const Event &later,
                    Level shared);

/// Looks for a witness of `conflict`, and reports it unless `isQuiet`. Returns
/// whether there is one.
bool reportRace(Inquiry &inquiry, Ordering &ordering, const Conflict &conflict,
                bool isQuiet = false);

/// Reports a write for which more invocations pick an element than there are
/// elements, so that two meet whatever the data. Returns whether it is one.
bool reportCrowding(Inquiry &inquiry, const Conflict &conflict);

/// The first of `accesses` that writes, or null.
const Event *findWrite(Trace &trace, ArrayRef<const Event *> accesses);

/// Asks the host not to bind a buffer that is written to any other binding.
/// Each object has its events in `accesses`.
void keepBuffersApart(Inquiry &inquiry,
                      ArrayRef<SmallVector<const Event *, 0>> accesses);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_RACEWITNESS_H
