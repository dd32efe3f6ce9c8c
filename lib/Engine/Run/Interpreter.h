//===- Interpreter.h - Running a workgroup on symbols ---------------------===//
//
// All lanes step together. A value of `width` bits is an expression that equals
// it modulo two to the `width`: sums and products never wrap, and an operation
// that needs a number, such as a comparison, asks `read` for one. Whatever it
// takes for granted there becomes a `Premise` event.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_INTERPRETER_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_INTERPRETER_H

#include "FloatBounds.h"
#include "Trace.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::gpu_validation::engine {

class Interpreter {
public:
  Interpreter(Survey &survey, Trace &trace, const llvm::BitVector &mayAssume);
  void run();

private:
  /// An exit that some lanes took, and that has not yet arrived.
  struct Edge {
    NodeId target;
    Guard guard;
    SmallVector<Expr, 4> values;
  };

  /// What a summary takes a part of a loop to do.
  struct Guess {
    /// It changes by the same amount in each iteration.
    bool isLinear = true;
    bool isUniform = true;
    bool startsNotNegative = false;
    Symbol::Trend trend = Symbol::Free;
  };
  /// The loop that is being summarized.
  struct Summarized {
    NodeId loop;
    const LoopSurvey &survey;
    /// How many iterations one run of the summary covers.
    unsigned period = 1;
    /// By how much each part changed in the last such run.
    SmallVector<Expr, 4> steps = {};
    SmallVector<Guess, 4> guesses = {};
  };

  /// A run of a quiet loop, which a run with equal inputs would only repeat.
  struct QuietRun {
    size_t firstEvent;
    SmallVector<Expr, 4> inputs;
    /// All who start the loop take this exit.
    Edge exit;
  };

  /// One value that was stored at a constant address of private memory.
  struct Cell {
    Guard guard;
    Expr value;
    uint32_t version;
    const Cell *older;
  };
  struct Contents {
    DenseMap<int64_t, const Cell *> cells;
    /// What was last stored in all cells at once, unless it is forgotten.
    const Cell *background = nullptr;
    /// The versions of the last write, and of the last one to an unknown place.
    uint32_t version = 0, forgotten = 0;
    /// The number of events before it last started anew, unwritten.
    size_t lastReset = 0;
    /// While it is a table of constants that all lanes share: their range.
    std::optional<Range> table = Range{unbounded, -unbounded};
  };

  // Interpreter.cpp
  void runBody(NodeId id, Guard guard);
  Guard runIf(NodeId id, Guard guard);
  std::optional<Edge> join(NodeId target, Guard entry, size_t firstEdge);
  void setParts(NodeId first, ArrayRef<Expr> parts);
  void runNode(NodeId id, Guard guard);
  Event &record(Event::Kind kind, NodeId node, Guard guard, Expr value = {});
  ArrayRef<Expr> keep(ArrayRef<Expr> list) {
    return list.copy(algebra.allocator);
  }
  SmallVector<Expr, 4> getOperands(const Node &node) const;
  bool isNeeded(NodeId id) const {
    return trace.hasValues || survey.slice.contains(id);
  }

  // Loops.cpp
  void runLoop(NodeId loop, Guard guard);
  void unroll(NodeId loop, Guard guard);
  std::optional<Edge> runIteration(NodeId loop, const Edge &start);
  Expr checkProgress(const Summarized &loop, const Edge &before,
                     const Edge &after, bool isFirst);
  unsigned countBoundedTurns(Guard entry, Guard afterFirst);
  unsigned findPeriod(const LoopSurvey &loop, ArrayRef<Edge> starts);
  void rewind(size_t firstEvent, size_t firstEdge);
  void rollUp(Summarized &loop, const Edge &first);
  void summarize(Summarized &loop, const Edge &first);
  Edge beginSummary(const Summarized &loop, const Edge &first, bool isEcho);
  std::optional<Edge> runPeriod(const Summarized &loop, const Edge &start);
  void leaveSummary(const Summarized &loop, const Iteration &summary,
                    size_t firstEdge);
  std::optional<Expr> getTripCount(const Iteration &summary);

  // Guesses.cpp
  void makeGuesses(Summarized &loop, const Edge &first);
  bool checkGuesses(Summarized &loop, const Edge &start, const Edge &next);
  bool followsTrend(Symbol::Trend trend, Expr before, Expr after, Guard guard);

  // Invariants.cpp
  /// Bounds the symbols of the open iteration, which leads from `start` to
  /// `next`.
  void addInvariants(const Summarized &loop, const Edge &start,
                     const Edge &next);
  void boundCounter(NodeId loop);
  void boundByTurns(const Symbol &carried, Expr next);
  void boundByRest(const Symbol &carried, Expr next);
  void boundCarried(const Symbol &carried, Expr next, int64_t sign);
  /// The value that `symbol` had when each lane left `summary`.
  Expr escape(const Symbol &symbol, const Iteration &summary);

  // FastDivisions.cpp
  Expr runDivider(NodeId id, const Divider &divider, Guard guard);
  /// The quotient, if the host can see to it that it is one.
  std::optional<Expr> divideByHost(const Divider &divider, Guard guard);

  // Arithmetic.cpp
  Expr runLeaf(NodeId id);
  Expr getPosition(program::Position position);
  Expr getHostValue(program::HostValueId id);
  Expr runOpaque(const Node &node, Guard guard);
  Expr runArithmetic(NodeId id, Guard guard);
  Expr restoreSign(const Node &node, Expr result, Guard guard);
  Expr read(Expr value, unsigned width, bool isSigned, Guard guard);
  /// The same for `value`, which is what `operand` gave.
  Expr readOperand(NodeId operand, Expr value, bool isSigned, Guard guard);
  /// Whether `operand` gave the very number, with or without a sign, and not
  /// only its low bits.
  bool gaveNumber(NodeId operand, bool isSigned) const;
  bool isNotNegative(Expr value, Guard guard);
  bool isAtLeastOne(Expr divisor, Guard guard);
  bool mayAssume() const { return assumingNodes[current]; }
  void assume(Expr excess, Guard guard);
  Expr runDivision(NodeId id, Expr left, Expr right, Guard guard);
  /// Takes the test of `select` to hold, if its result is otherwise arbitrary.
  bool assumeDefined(const Node &select, Guard guard);
  Expr compareEqual(const Node &node, Expr left, Expr right, Guard guard);
  Expr getBits(const Node &node, Expr left, Expr right, Guard guard);
  Expr add(Expr left, Expr right);
  Expr subtract(Expr left, Expr right);
  Expr divide(const Node &node, Expr left, Expr right, Guard guard);
  Expr shift(const Node &node, Expr left, Expr right, Guard guard);
  std::optional<Expr> getPower(Expr exponent, unsigned width, Guard guard);
  Expr maskByHost(const Node &node, Expr value, Expr mask, Guard guard);
  Expr combineBits(const Node &node, Expr left, Expr right, Guard guard);
  Expr compareUnsigned(const Node &node, Expr left, Expr right, Guard guard);

  // TestedNumbers.cpp

  /// Whether `value` is meant to fit its type, once `guard` has bounded its
  /// data.
  bool isMeantToFit(Expr value, unsigned width, bool isSigned, Guard guard);
  Expr compare(const Node &node, Expr left, Expr right, Guard guard);

  // Subgroups.cpp
  Expr runSubgroupOperation(NodeId id, Guard guard);
  Lanes getLaneIds();
  Lanes getFirstLanes(Mask mask);
  Expr runShuffle(NodeId id, Guard guard);
  bool knowsActiveLanes(Guard guard) const;
  Mask findIdleSources(Expr source, Guard guard);
  Expr shuffle(Expr value, Expr source, unsigned width, Mask idle);
  Expr runBallot(const Node &node, Guard guard);
  Expr runReduction(const Node &node, Guard guard);
  Expr makeCollective(Expr value, unsigned neighbours, LaneRange range,
                      Guard guard);

  // Memory.cpp
  std::optional<Expr> findMode(const Node &node, Guard guard);
  void runAccessInModes(NodeId id, Guard guard, unsigned &splits);
  void runAccess(NodeId id, Guard guard);
  void runSync(NodeId id, Guard guard);
  void runUnread(NodeId id, Guard guard);
  Expr load(const Event &event, NodeId part);
  std::optional<Expr> findStored(const Contents &contents, int64_t address,
                                 Guard guard);
  std::optional<Expr> loadCell(const Event &event, Expr address);
  SmallVector<std::pair<int64_t, Expr>> getChosenCells(const Event &event);
  void store(const Event &event);
  bool hasCells(ObjectId object) const;
  void forget(ObjectId object);
  void forgetHistory(ObjectId object, NodeId node, Guard guard);

  Survey &survey;
  Trace &trace;
  const Program &program;
  Algebra &algebra;
  LaneTable &lanes;
  const llvm::BitVector &assumingNodes;
  size_t &steps;
  /// The node that is being run.
  NodeId current = noNode;
  /// How many numbers that node has read, and how often each such read has
  /// wrapped.
  unsigned readCount = 0;
  DenseMap<std::pair<NodeId, unsigned>, unsigned> failedReads;

  std::vector<Expr> values;
  std::vector<Edge> edges;
  std::vector<Contents> memory;
  Floats floats{trace};
  Iteration *iteration = nullptr;
  /// The guesses that held when each loop last ran.
  DenseMap<NodeId, SmallVector<Guess, 4>> lastGuesses;
  DenseMap<NodeId, std::vector<QuietRun>> quietRuns;
  /// The loops that were seen to split subgroups.
  llvm::DenseSet<NodeId> splitLoops;
  /// For each loop, whether its last iteration tested a known counter.
  DenseMap<NodeId, bool> isCounted;
  DenseMap<std::tuple<int, const Shape *, int64_t, const Shape *, int64_t>,
           Expr>
      folded;
  uint32_t lastVersion = 0;

  unsigned depth = 0;
  const bool mayCompareLanes = llvm::any_of(program.nodes, usesOtherLanes);
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_INTERPRETER_H
