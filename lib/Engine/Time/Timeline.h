//===- Timeline.h - One run of the barriers of a workgroup ----------------===//
//
// Given the barriers and waits that each invocation runs, this plays them in
// one order that hardware could take, with vector clocks. It also tells whether
// every other order gives each arrival and each wait the same phase. If so,
// what it finds holds for all of them.
//
// A position counts steps: an access at position `n` comes before step `n`.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_TIME_TIMELINE_H
#define GPU_VALIDATION_LIB_ENGINE_TIME_TIMELINE_H

#include "Flight.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::gpu_validation::engine {

/// One run of a `Barrier` or a `Sync` node.
struct Step {
  /// An invocation that takes the step, and its operands.
  struct Turn {
    unsigned lane;
    uint32_t barrier = 0;
    int32_t number = 0;
  };
  program::NodeId node;
  std::vector<Turn> turns = {};
  /// If not, it may hold invocations up, but orders nothing. A step of a
  /// counting barrier is always sure.
  bool isSure = true;
};

class Timeline {
public:
  /// An access of one invocation.
  struct Moment {
    uint32_t position;
    unsigned lane;
    const program::Access *access;
  };
  enum class Order : uint8_t {
    Ordered,
    /// The first is complete before the second, but no proxy fence is between.
    Unfenced,
    /// The first starts before the second, but may not be complete by then.
    InFlight,
    None,
  };
  /// An invocation that waits forever, and what its phase still lacks.
  struct Deadlock {
    program::NodeId node;
    unsigned lane;
    int64_t missingArrivals, arrivals, missingBytes;
  };
  /// Some actors make their accesses at a position.
  struct Stage {
    uint32_t position;
    llvm::SmallVector<unsigned> actors;
  };

  Timeline(const program::Program &program, llvm::ArrayRef<Step> steps,
           unsigned laneCount, unsigned subgroupSize, Trust trust);

  /// An actor is the invocations of one subgroup that take all steps alike.
  unsigned countActors() const { return actors.size(); }
  unsigned getActor(unsigned lane) const { return actorOf[lane]; }
  llvm::ArrayRef<unsigned> getLanes(unsigned actor) const {
    return actors[actor].lanes;
  }

  /// How the two are ordered, in either direction. If they are of one
  /// invocation, that invocation makes `first` first. An access that the run
  /// does not reach counts as ordered.
  Order getOrder(Moment first, Moment second);
  size_t getWork() const { return work; }

  /// The run, in the order of time.
  std::vector<Stage> stages;
  /// The step that ended the run, since its meaning is not defined, or since it
  /// was too much work.
  program::NodeId undefinedStep = program::noNode;
  /// The first step that another run could give another phase.
  program::NodeId unorderedStep = program::noNode;
  std::optional<Deadlock> deadlock;

private:
  /// For each actor, how many of its steps have been passed, and then for each
  /// counter, how many phases have started.
  using Times = std::vector<uint32_t>;
  struct Clock {
    /// What has surely happened, and the part of it whose accesses are visible.
    Times run, seen;
    void reset(size_t size);
    void merge(const Clock &other, bool isVisible);
  };
  struct Action {
    bool takesPart = false;
    uint32_t counter = 0;
    int32_t number = 0;
    /// The phase that it has counted in, from one on.
    uint32_t phase = 0;
  };
  struct Actor {
    llvm::SmallVector<unsigned> lanes;
    uint32_t position = 0;
    bool isStaged = false;
    Clock clock;
    /// What it has seen, from each position on at which that changed.
    std::vector<std::pair<uint32_t, Times>> views;
    /// The proxy fences for workgroup memory, and those for buffers.
    std::array<std::vector<uint32_t>, 2> fences;
  };
  /// A named barrier or an mbarrier.
  struct Counter {
    /// It is zero until an mbarrier is initialized.
    uint32_t phase = 0;
    int64_t count = 0, arrivals = 0, bytes = 0;
    uint32_t initializedAt = 0;
    /// What this phase has gathered, and what the last phase gave.
    Clock gathered, released;
    /// Actors and their steps, which must be over before this phase can end.
    llvm::SmallVector<std::pair<unsigned, uint32_t>> holds;
    llvm::SmallVector<unsigned> arrivers;
  };
  /// Where an access is complete, in its own invocation or with a phase.
  struct End {
    uint32_t position = UINT32_MAX;
    const Action *delivery = nullptr;
  };

  // Timeline.cpp
  void findActors(llvm::ArrayRef<Step> steps);
  void findActions(llvm::ArrayRef<Step> steps);
  const program::Sync *getSync(uint32_t step) const;
  Action &getAction(uint32_t step, unsigned actor) {
    return actions[size_t(step) * actors.size() + actor];
  }
  End getEnd(Moment moment);
  uint32_t getSeen(Moment moment, unsigned component) const;
  bool precedes(uint32_t position, unsigned lane, Moment later) const;
  bool endsBefore(Moment earlier, Moment later);
  bool hasFenceBetween(Moment earlier, Moment later);
  Order getOrderOneWay(Moment earlier, Moment later);

  // Counters.cpp. Those that return a flag say whether the actor goes on.
  void run();
  void runStep(uint32_t step, llvm::ArrayRef<unsigned> present);
  void runBarrier(uint32_t step, llvm::ArrayRef<unsigned> present);
  bool runNamedBarrier(uint32_t step, unsigned actor);
  bool runMBarrier(uint32_t step, unsigned actor);
  void arrive(uint32_t step, unsigned actor, int64_t count, bool releases);
  void endPhaseIfDue(Counter &counter);
  void acquire(uint32_t step, unsigned actor, const Clock &clock);
  void advance(unsigned actor);
  void expectOrder(bool isOrdered, uint32_t step);
  void findDeadlock();

  const program::Program &program;
  unsigned laneCount, subgroupSize;
  Trust trust;
  std::vector<program::NodeId> nodes;
  std::vector<bool> areSure;
  std::vector<unsigned> actorOf;
  std::vector<Actor> actors;
  std::vector<Action> actions;
  std::vector<Counter> counters;
  /// The named barrier 0, which the plain barriers of a workgroup use too.
  std::optional<uint32_t> sharedCounter;
  /// A phase has started since the waiting actors were last tried.
  bool hasNews = false;
  llvm::DenseMap<std::tuple<uint32_t, unsigned, program::Queue>, End> ends;
  size_t work = 0;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_TIME_TIMELINE_H
