//===- Races.h - Finding accesses that nothing orders ---------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_RACES_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_RACES_H

#include "Engine/Time/Timeline.h"
#include "Ledger.h"
#include "Ordering.h"
#include "Plan.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::gpu_validation::engine::machine {

/// Remembers who has touched each word of four bytes in one space.
class RaceDetector {
public:
  /// What one invocation does to one word.
  struct Touch {
    unsigned lane = 0;
    Basis basis = 0;
    /// A mask of the bytes that it stores, and their bits. For a read, these
    /// are what the reader has itself just stored.
    uint8_t stored = 0;
    uint32_t bits = 0;
    /// It tells apart the reads whose values the program takes, or is zero.
    uint32_t serial = 0;
    uint32_t time = 0;
    /// The last write that was found to spoil the value.
    NodeId spoiledBy = noNode;
  };
  /// What the touches of one node in one workgroup have in common.
  struct Form {
    NodeId node = noNode;
    const Access *access = nullptr;
    /// A mask of the bytes that it may touch.
    uint8_t bytes = 0;
    bool writes = false;
  };
  struct Race {
    Incident::Actor later, earlier;
    Basis basis = 0;
    bool storesSameValue = false;
    bool doesEarlierWrite = false;
    /// The serial of the earlier access, if the later spoils what it read.
    uint32_t spoiled = 0;
    Timeline::Order order = Timeline::Order::None;
  };
  /// The list of a word's touches, which the word's owner keeps. Zero is empty.
  using History = uint32_t;

  RaceDetector(const Plan &plan, const Experiment &experiment, Meter &meter,
               Space space, unsigned laneCount);

  Space getSpace() const { return space; }
  /// The histories of workgroup memory are void afterwards. If there is a
  /// timeline, it alone says what is ordered.
  void beginGroup(unsigned index, Timeline *groupTimeline);
  void passSync() { ++time; }
  void passBarrier(const program::Barrier &promised,
                   llvm::ArrayRef<unsigned> active);
  void passAtomic(const Access &access, bool isValueTaken);
  /// From now on, the order of accesses rests on `more`.
  void restOn(Basis more) { basis |= more; }

  /// Reports the races of `touch` with `history`, and then adds it.
  void check(History &history, const Form &form, Touch touch,
             llvm::function_ref<void(const Race &)> report);

private:
  struct Site {
    Form form;
    unsigned group = 0;
    History next = 0;
    /// With so many touches, only the last of each invocation is kept.
    uint32_t room = 4;
    llvm::SmallVector<Touch, 1> touches = {};
  };

  void recallOwnStore(History history, Touch &read);
  void compare(Site &site, const Form &form, const Touch &touch,
               llvm::function_ref<void(const Race &)> report);
  Timeline::Order getOrder(const Site &site, const Touch &earlier,
                           const Access &access, unsigned lane) const;
  void nameOtherLane(Race &race, Scope earlier, Scope later) const;
  void remember(Site &site, const Touch &touch);
  bool isSettled(const Site &site) const;

  const Plan &plan;
  const Experiment &experiment;
  Meter &meter;
  Space space;
  unsigned laneCount, group = 0;
  uint32_t time = 0;
  Ordering inSubgroup, inWorkgroup;
  Timeline *timeline = nullptr;
  Basis basis = 0;
  /// What could order accesses through atomics, which is not modelled.
  bool takesAtomicValue = false, hasFence = false, hasBarrier = false;
  /// The first is not used.
  std::vector<Site> sites;
  std::vector<History> spareSites;
};

} // namespace mlir::gpu_validation::engine::machine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_RACES_H
