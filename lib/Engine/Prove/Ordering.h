//===- Ordering.h - Which barriers lie between two accesses ---------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_ORDERING_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_ORDERING_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

/// The steps that order one access before another, which must come in this
/// order: a release of their space, an arrival, a wait and an acquire (Vulkan,
/// "Synchronizes-With"). One barrier may take several.
class Handover {
public:
  explicit Handover(Space space) : space(space) {}
  /// Passes a barrier that the earlier access's invocation runs if `isAfter`,
  /// and that of the later access if `isBefore`.
  void pass(const Event &event, const program::Barrier &barrier, bool isAfter,
            bool isBefore);

  /// The invocations among which the two accesses are ordered.
  program::Scope scope = program::Scope::Invocation;
  /// The release that does so, and whether accesses need not be coherent.
  const Event *release = nullptr;
  bool makesAvailable = false, makesVisible = false;

private:
  Space space;
  program::Scope released = program::Scope::Invocation, arrived = released,
                 met = released;
  /// Whether writes are available now, and were so at the last wait.
  bool isAvailable = false, wasAvailable = false;
  /// GLSL orders buffers by a fence before the barrier, with none after it.
  struct Acquire {
    program::Scope scope;
    bool makesVisible;
  };
  std::optional<Acquire> fence;
};

/// The order that the barriers of a trace put on the accesses to one space. It
/// takes each barrier for the workgroup to be reached by all or by none.
class Ordering {
public:
  Ordering(Trace &trace, Space space);

  /// An event such that all accesses before it are ordered before `later`, if
  /// they are not private, and `areCoherent` is true of them.
  const Event *getHorizon(const Event &later, bool areCoherent);
  /// The event with which the invocation of `earlier` has surely completed it,
  /// and has fenced it if `later` needs that. Null if none comes before
  /// `later`.
  const Event *getEnd(const Event &earlier, const Event &later);
  /// What surely happens between the two, after the event `end`.
  Handover getHandover(const Event &earlier, const Event &end,
                       const Event &later);

  /// The barriers, fences and pieces of unread code between two events.
  ArrayRef<const Event *> getBetween(const Event &earlier,
                                     const Event &later) const;
  /// Whether the two may be ordered by a release and an acquire through
  /// atomics, within a workgroup or between two.
  bool mayUseAtomics(const Event &earlier, const Event &later,
                     bool isAcrossGroups);

  /// The barrier of an event, or null for unread code.
  const program::Barrier *getBarrier(const Event &event) const;

private:
  Trace &trace;
  Space space;
  std::vector<const Event *> barriers, atomicReads, syncs;
  /// The ends that need nothing of the later access, with and without a fence.
  DenseMap<std::pair<const Event *, unsigned>, const Event *> ends;
  bool hasFence = false, hasOrderedAtomic = false,
       readsBufferAtomically = false;
  DenseMap<std::tuple<size_t, const Fact *, unsigned>, const Event *> horizons;
  std::optional<std::pair<
      std::tuple<const Event *const *, const Event *const *, Guard, Guard>,
      Handover>>
      lastHandover;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_ORDERING_H
