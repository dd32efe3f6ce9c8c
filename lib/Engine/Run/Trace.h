//===- Trace.h - What one workgroup does ----------------------------------===//
//
// The interpreter runs a program once, for a workgroup whose id and inputs are
// symbols, and records all that a rule may care about. The rules read only
// this.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_TRACE_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_TRACE_H

#include "Engine/Values/Prover.h"
#include "Survey.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::gpu_validation::engine {

/// One run of a loop's body that stands for all its remaining iterations.
struct Iteration {
  Expr counter;
  /// Who starts the first of those iterations, and who goes on after this one.
  Guard entry, next;
  const Iteration *outer = nullptr;
  /// It, or a loop around it, runs the body a second time, as some later
  /// iteration. That shows what one iteration does to another, and no more.
  bool isEcho = false;
  bool hasBarrier = false;
  /// Lanes may leave in different iterations.
  bool isUneven = false;
  /// It or a loop around it may have lost some of the lanes of a subgroup,
  /// which no guard shows. Only a loop that uses other lanes is marked.
  bool isSplit = false;
  /// Each symbol that a part of the loop carries, with its next value.
  ArrayRef<std::pair<Expr, Expr>> carried = {};
};

struct Event {
  /// The comments say what `value` is.
  enum class Kind : uint8_t {
    /// The first byte. The operands are those of the node, before they wrap.
    Access,
    Barrier,
    /// Which barrier. The one operand is the number.
    Sync,
    /// The divisor.
    Division,
    /// Whether a shift whose amount comes from the subgroup is by the width or
    /// more. The operand is the amount.
    Shift,
    /// Whether an operand of a remainder is negative, which makes it poison.
    Poison,
    /// A number that the trace takes to be at most zero, so that a sum does not
    /// wrap or a divisor is not zero. Prove/Premises.h must bear it out.
    Premise,
    /// The team, if the node names one.
    Cooperation,
    /// The lane of the subgroup that is read. The operands are the amount, and
    /// the lanes whose source may be missing or not active.
    Shuffle,
    Ballot,
    /// The number of lanes.
    Claim,
    /// The step.
    Step,
    /// A loop starts.
    Loop,
    /// Whether an iteration left all that ends the loop as it was. The operands
    /// are the changes of the loop's parts.
    Stall,
    /// An `index` of which the node reads more than the low bits. The one
    /// operand is the largest value that the node reads rightly.
    WideIndex,
    /// The operands decide a branch, or leave the kernel.
    Use,
    /// The operands go to the next iteration, and are followed no further.
    Carry,
    /// Earlier iterations may have written an object.
    Forget,
    Unread,
  };
  Kind kind;
  NodeId node;
  Guard guard;
  /// The innermost summarized loop, if any.
  const Iteration *iteration = nullptr;
  Expr value = {};
  ArrayRef<Expr> operands = {};
  /// What a read, a division or a shuffle gives.
  ArrayRef<Expr> results = {};

  bool isEcho() const { return iteration && iteration->isEcho; }
};

/// The numbers that the host can give to the value `id`.
LaneRange getRangeOfType(const Survey &survey, program::HostValueId id);

/// How an index that is not known becomes a number.
enum class Reading : uint8_t {
  Plain,
  Unsigned,
  Signed,
  /// In terms of the wrapped numbers that its guard bounds.
  Tested
};

/// The number that an atomic sum found in a counter. No other sum finds any of
/// the `amount` numbers from there on, unless `excess` is positive.
struct Ticket {
  const Event *draw;
  Expr amount, excess;
  /// All invocations of a workgroup have this one ticket.
  bool isOfWorkgroup = false;
};

/// A list in workgroup memory that has an entry for each ticket of a counter.
struct FilledList {
  ObjectId object;
  /// Each entry has `bytes`, and starts at `offset` plus its number times
  /// `stride`.
  int64_t offset, stride, bytes;
  /// The number of entries, once `lastWrite` has run.
  Expr count;
  const Event *lastWrite;
};

/// How much of a program a trace spells out.
enum class Detail : uint8_t {
  /// The slice, with each plain counted loop as one iteration. Its few events
  /// stand for all the accesses of a nest of loops.
  Rolled,
  Slice,
  AllValues,
};

class Trace {
public:
  Trace(const Survey &survey, const Dispatch &dispatch, Detail detail);

  /// The events of one kind, without those of echoes.
  auto getEvents(Event::Kind kind) const {
    return llvm::make_filter_range(events, [kind](const Event &event) {
      return event.kind == kind && !event.isEcho();
    });
  }
  /// The first event with the kind and the node of `event`.
  const Event &getFirstRun(const Event &event);
  void print(llvm::raw_ostream &out);

  const Access &getAccess(const Event &event) const {
    return program.getAccess(program[event.node]);
  }
  const program::Object &getObject(const Event &event) const {
    return program.objects[getAccess(event).object];
  }
  /// One index of an access, its extent, and the first byte that it touches.
  Expr getIndex(const Event &access, size_t position, Reading reading);
  /// A polynomial with the same `width` bits as `value`, in terms of the
  /// wrapped numbers that `guard` bounds. It replaces only data, unless it
  /// `takesAny` term.
  Expr respell(Expr value, unsigned width, Guard guard, bool takesAny = false);
  /// The largest value that an index may have before it counts as overflowing.
  int64_t getLargestIndex(const Event &access, size_t position) const;
  std::optional<Expr> getExtent(const Event &access, size_t position);
  Expr getAddress(const Event &access, Reading reading);
  /// What an access stores in one of its parts.
  Expr getStored(const Event &access, size_t part) const;

  /// The work that was spent on this trace so far. A step is about one
  /// operation on a value that all lanes share.
  size_t getWork() const {
    return steps + algebra.getWork() + 8 * prover.getWork();
  }

  /// Whoever asks makes the assessment one for this size only.
  unsigned getSubgroupSize() {
    dependsOnSubgroupSize = true;
    return dispatch.subgroupSize;
  }
  /// Whether the lanes are a whole workgroup. Else they are one subgroup.
  bool isWholeWorkgroup() const { return dispatch.workgroupSize.has_value(); }
  /// Whether the size is the 1 that a shader has until its host sets one. What
  /// goes wrong for want of invocations is then no fault.
  bool hasPlaceholderSize() const;
  /// Whether `facts` hold for all lanes of a subgroup or for none.
  bool keepsSubgroupsWhole(const Fact *facts);
  bool keepsSubgroupsWhole(Lanes numbers);
  /// Whether some lanes of a subgroup may leave `loop` before the others.
  bool splitsSubgroups(const Iteration &loop);

  Expr getGroupCount(unsigned axis);
  Expr getGroup(unsigned axis);
  /// It needs a whole workgroup.
  Lanes getLocalId(unsigned axis);
  /// The symbol of a `ResourceTerm`, if the program has that term.
  std::optional<Expr> getTerm(Formula::Kind kind, ObjectId object,
                              StringRef member = {});
  /// The value of an `Undefined` node.
  Expr getUndefined(NodeId node);

  const Survey &survey;
  const Program &program;
  const Dispatch &dispatch;
  Algebra algebra;
  Guards guards;
  Prover prover;

  std::vector<Event> events;
  /// For each object, the events that write it or forget it.
  std::vector<std::vector<uint32_t>> histories;
  /// The size of each object in bytes, if it has one.
  std::vector<std::optional<Expr>> sizes;
  DenseMap<const Symbol *, Ticket> tickets;
  /// Who computes each value of an `Unknown` node that has inputs.
  DenseMap<const Symbol *, Guard> guardsOfUnknowns;
  std::vector<FilledList> filledLists;
  /// The reads whose value was taken to be that of an earlier read, and with
  /// them those whose value other invocations may be taken to share. Both are
  /// true only of memory that is free of races.
  llvm::BitVector repeatedReads, sharedReads;
  /// The objects of which Prove/Contents.h has taken a read to find what some
  /// write has stored.
  llvm::SmallDenseSet<ObjectId> trustedContents;
  void restOnContents(const Event &read) {
    repeatedReads.set(read.node);
    sharedReads.set(read.node);
    trustedContents.insert(getAccess(read).object);
  }
  /// Every value was computed, and not only those of the slice.
  const bool hasValues;
  const bool isRolled;
  /// False if the budget ran out before the end of the program.
  bool isComplete = true;
  /// False if the budget left no room for the echo of some loop.
  bool hasAllEchoes = true;
  bool dependsOnSubgroupSize = false;
  /// The steps of the interpreter and of scenarios.
  size_t steps = 0;

private:
  DenseMap<std::pair<NodeId, Event::Kind>, const Event *> firstRuns;
  DenseMap<const Fact *, bool> wholeFacts;
};

/// Runs the program of `survey`, and fills `trace`. It takes a premise only at
/// the nodes in `mayAssume`. At any other, a value wraps as it really does.
void interpret(Survey &survey, Trace &trace, const llvm::BitVector &mayAssume);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_TRACE_H
