//===- Ordering.h - Which barriers lie between two accesses ---------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_ORDERING_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_ORDERING_H

#include "Engine/Refute/Scenario.h"

namespace mlir::gpu_validation::engine {

/// The order that the barriers of a trace put on the accesses to one space. A
/// barrier orders two accesses if it waits for both invocations, and if it or a
/// fence before it names the space (Vulkan, "Synchronizes-With").
class Ordering {
public:
  Ordering(Trace &trace, Space space);

  /// An event such that all accesses before it are ordered before `later`.
  const Event *getHorizon(const Event &later);

  struct Order {
    /// The invocations among which the two accesses are surely ordered.
    program::Scope scope = program::Scope::Invocation;
    /// A fence, and not the barrier itself, names the space.
    const Event *fence = nullptr;
    const Event *barrier = nullptr;
  };
  Order getOrder(const Event &earlier, const Event &later);
  /// Whether no barrier orders two lanes in a scenario.
  bool isSurelyUnordered(Scenario &scenario, const Event &earlier,
                         const Event &later, unsigned first, unsigned second);
  /// The barriers, fences and pieces of unread code between two events.
  ArrayRef<const Event *> getBetween(const Event &earlier,
                                     const Event &later) const;
  /// Whether the two may be ordered by a release and an acquire through
  /// atomics, within a workgroup or between two.
  bool mayUseAtomics(const Event &later, bool isAcrossGroups);

  /// The barrier of an event, or null for unread code.
  const program::Barrier *getBarrier(const Event &event) const;

private:
  bool releases(const program::Barrier &barrier, program::Scope scope) const {
    return barrier.orders.contains(space) && barrier.visibleTo >= scope;
  }

  bool keepsSubgroupsWhole(const Fact *facts);

  Trace &trace;
  Space space;
  DenseMap<const Fact *, bool> wholeFacts;
  std::vector<const Event *> barriers, atomicReads;
  bool hasFence = false, hasOrderedAtomic = false,
       readsBufferAtomically = false;
  DenseMap<std::pair<size_t, const Fact *>, const Event *> horizons;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_ORDERING_H
