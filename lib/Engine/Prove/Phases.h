//===- Phases.h - The order that counting barriers give to a trace --------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_PHASES_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_PHASES_H

#include "Engine/Run/Trace.h"
#include "Engine/Time/Timeline.h"

#include <deque>

namespace mlir::gpu_validation::engine {

/// Counting barriers are followed if the trace spells out each of their steps
/// in numbers, and if no run can hang or give a step another phase.
class Phases {
public:
  explicit Phases(Trace &trace);

  /// Whether the trace has such barriers, and they are followed.
  bool areKnown() const { return timeline.has_value(); }
  /// Lanes of `earlier`, each set with the lanes of `later` against which it is
  /// not ordered in either direction.
  SmallVector<std::pair<Mask, Mask>, 1> getUnordered(const Event &earlier,
                                                     const Event &later);
  /// The accesses in an order in which they could happen. An event is split
  /// where some of its lanes are ahead of others.
  std::vector<const Event *> sortAccesses();

  /// If they are not followed: the step that is to blame, and why.
  NodeId obstacle = noNode;
  Gap::Reason reason = Gap::Reason::UnknownPhases;

private:
  std::optional<Step> makeStep(const Event &event);
  uint32_t getPosition(const Event &event) const {
    return llvm::lower_bound(steps, &event) - steps.begin();
  }
  ArrayRef<unsigned> getActors(Mask mask);

  Trace &trace;
  /// All counting barriers run under these, and so all or none of them do.
  const Fact *facts = nullptr;
  std::vector<const Event *> steps;
  std::optional<Timeline> timeline;
  /// The lanes of each actor, and the actors of each mask.
  std::vector<Mask> masks;
  std::map<const Shape *, SmallVector<unsigned>> actors;
  std::deque<Event> pieces;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_PHASES_H
