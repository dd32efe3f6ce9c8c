//===- Barriers.cpp - Barriers that only some invocations reach -----------===//
//
// A first pass finds the barriers under a branch that may vary, and is usually
// the last. If there are any, each invocation of a workgroup is then followed
// by itself. That clears a condition such as `id < 64` in a workgroup of 64,
// and shows where invocations certainly differ. The rest depends on data.
//
//===----------------------------------------------------------------------===//

#include "SPIRV/Hazards/Hazards.h"
#include "SPIRV/Hazards/Variation.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

static bool isSource(const Node &node) {
  return node.kind == Node::Kind::LocalId ||
         node.kind == Node::Kind::SubgroupId ||
         node.kind == Node::Kind::Varying;
}

namespace {
/// What is learned from following each invocation of one workgroup.
class Census {
public:
  Census(const HazardContext &context, ArrayRef<const Site *> suspects,
         bool isFirstWorkgroup);

  /// How the invocations differ at `barrier`, or "" if that is not certain.
  std::string describe(BlockId barrier) const;
  /// Whether all the invocations that reach it leave its loop together.
  bool isUniformExit(BlockId block) const { return uniformExits[block]; }

  /// What holds for every invocation.
  Outcome common;
  /// The branches that some invocation's own id decides.
  llvm::BitVector decided;

private:
  struct Range {
    void add(size_t value) {
      min = std::min(min, value);
      max = std::max(max, value);
    }
    size_t min = SIZE_MAX, max = 0;
  };
  struct LoopTally {
    const Loop *loop;
    bool isComplete = true;
    Range iterations = {}, exit = {};
    /// How often each barrier in the loop is reached.
    llvm::SmallMapVector<BlockId, Range, 2> visits = {};
  };
  void follow(const Assumptions &assumptions);
  void runLoop(LoopTally &tally, const Outcome &outcome,
               const Assumptions &assumptions);

  const HazardContext &context;
  LoopRunner runner;
  size_t invocations = 0;
  /// How many invocations may reach each block.
  std::vector<uint32_t> arrivals;
  std::vector<LoopTally> tallies;
  llvm::BitVector uniformExits;
};
} // namespace

Census::Census(const HazardContext &context, ArrayRef<const Site *> suspects,
               bool isFirstWorkgroup)
    : common(context.graph), decided(context.graph.blocks.size()),
      context(context), runner(context.graph, context.budget),
      arrivals(decided.size()), uniformExits(decided.size()) {
  for (const Loop &loop : context.loops) {
    LoopTally tally{&loop};
    if (!context.budget.spend(suspects.size()))
      return;
    for (const Site *suspect : suspects)
      if (loop.blocks.contains(suspect->block))
        tally.visits[suspect->block];
    if (!tally.visits.empty())
      tallies.push_back(std::move(tally));
  }

  auto &[x, y, z] = context.entry.size;
  uint32_t width = *x.value, height = *y.value;
  invocations = *(x * y * z).value;
  for (uint32_t i = 0; i < invocations && !context.budget.isSpent(); ++i)
    follow({/*defaultsHold=*/true,
            {{i % width, i / width % height, i / width / height, i}},
            isFirstWorkgroup});

  for (const LoopTally &tally : tallies)
    if (tally.isComplete && tally.exit.min == tally.exit.max &&
        tally.iterations.min == tally.iterations.max)
      for (BlockId exit : tally.loop->exits)
        uniformExits[exit] = context.graph.blocks[exit].successors.size() == 2;
}

void Census::follow(const Assumptions &assumptions) {
  Outcome outcome =
      Outcome::propagate(context.graph, assumptions, context.budget);
  common.join(outcome);
  for (BlockId block : context.graph.order) {
    arrivals[block] += outcome.isReached(block);
    if (outcome.isDecided(block))
      decided.set(block);
  }
  for (LoopTally &tally : tallies)
    if (tally.isComplete && outcome.isReached(tally.loop->header))
      runLoop(tally, outcome, assumptions);
}

void Census::runLoop(LoopTally &tally, const Outcome &outcome,
                     const Assumptions &assumptions) {

  llvm::SmallDenseMap<BlockId, size_t, 16> visits;
  BlockId exit = runner.run(*tally.loop, outcome, assumptions,
                            [&](BlockId block, auto &) { ++visits[block]; });
  tally.isComplete = exit != none;
  tally.exit.add(exit);
  tally.iterations.add(visits.lookup(tally.loop->header));
  for (auto &[barrier, range] : tally.visits)
    range.add(visits.lookup(barrier));
}

std::string Census::describe(BlockId barrier) const {
  if (arrivals[barrier] != 0 && arrivals[barrier] != invocations)
    return llvm::formatv(
        "only {0} of the workgroup's {1} invocations can reach "
        "this barrier",
        arrivals[barrier], invocations);
  context.budget.spend(tallies.size());
  for (const LoopTally &tally : tallies) {
    Range range = tally.visits.lookup(barrier);
    if (tally.isComplete && range.min < range.max &&
        !runner.wasSkipped(barrier))
      return llvm::formatv("the workgroup's invocations reach this barrier "
                           "between {0} and {1} times",
                           range.min, range.max);
  }
  return "";
}

namespace {
class BarrierFinder : public HazardContext {
public:
  explicit BarrierFinder(const HazardContext &context)
      : HazardContext(context) {}
  void run();

private:
  struct Verdict {
    const Site *site;
    /// The branch to blame.
    BlockId branch;
    /// Empty where it depends on data.
    std::string difference = {};
    Defaults defaults = {};
  };

  bool isMultiple(NodeId node, int64_t size, int64_t offset = 0) const;
  std::optional<SmallVector<NodeId, 2>> narrowGlobalId(const Node &node) const;
  void judge(ArrayRef<const Site *> suspects, const Variation &first);
  void report(ArrayRef<Verdict> verdicts, const Variation &variation);
  void addTrail(FaultOp fault, BlockId branch, const Variation &variation);
  void addRemark(const Site &site, const Defaults &defaults);
};
} // namespace

/// Whether the node's value, plus `offset`, is a multiple of `size`.
bool BarrierFinder::isMultiple(NodeId id, int64_t size, int64_t offset) const {
  auto isConstantMultiple = [&](NodeId other) {
    Bits bits = outcome.getValue(other);
    return bits.isKnown() && (bits.value + offset) % size == 0;
  };
  const Node &node = graph.nodes[id];
  return isConstantMultiple(id) ||
         (offset == 0 && node.opcode == Opcode::OpIMul &&
          llvm::any_of(node.operands, isConstantMultiple));
}

/// The ids of a workgroup all lie between two neighbouring multiples of its
/// size. So comparing a global id with such a multiple, or dividing it by one,
/// gives a result that does not depend on the local id.
std::optional<SmallVector<NodeId, 2>>
BarrierFinder::narrowGlobalId(const Node &node) const {
  if (node.kind != Node::Kind::Arithmetic || node.operands.size() != 2)
    return std::nullopt;
  const Node *sum = &graph.nodes[node.operands[0]];
  if (sum->opcode == Opcode::OpBitcast && sum->operands.size() == 1)
    sum = &graph.nodes[sum->operands[0]];
  if (sum->opcode != Opcode::OpIAdd)
    return std::nullopt;
  NodeId base = sum->operands[0], local = sum->operands[1];
  if (graph.nodes[base].kind == Node::Kind::LocalId)
    std::swap(base, local);
  if (graph.nodes[local].kind != Node::Kind::LocalId)
    return std::nullopt;
  auto &[x, y, z] = entry.size;
  int64_t size =
      *std::array{x, y, z, x * y * z}[graph.nodes[local].index].value;

  NodeId bound = node.operands[1];
  Bits shift = outcome.getValue(bound);
  Instruction operation{node.opcode};
  bool isAligned = false;
  if (operation.isBetween(Opcode::OpUDiv, Opcode::OpSDiv) ||
      operation.isBetween(Opcode::OpUGreaterThanEqual, Opcode::OpSLessThan))
    isAligned = isMultiple(bound, size);
  else if (operation.isBetween(Opcode::OpUGreaterThan,
                               Opcode::OpSLessThanEqual))
    isAligned = isMultiple(bound, size, 1);
  else if (operation.isBetween(Opcode::OpShiftRightLogical,
                               Opcode::OpShiftRightArithmetic))
    isAligned = shift.isKnown() && shift.value < 32 &&
                (int64_t{1} << shift.value) % size == 0;
  if (!isAligned || !isMultiple(base, size))
    return std::nullopt;
  return SmallVector<NodeId, 2>{base, bound};
}

void BarrierFinder::run() {
  auto &[x, y, z] = entry.size;
  bool isSized = llvm::all_of(
      entry.size, [](const Number &size) { return size.value > 0; });
  Number invocations = isSized ? x * y * z : Number();
  if (invocations.value == 1 && invocations.defaults.none())
    return;

  Outcome anyValues =
      Outcome::propagate(graph, {/*defaultsHold=*/false}, budget);
  Variation first(graph, anyValues, {isSource}, budget);
  SmallVector<const Site *> suspects;
  for (const Site &site : graph.barriers)
    if (!first.getBranches(site.block).empty())
      suspects.push_back(&site);
  if (suspects.empty() || budget.isSpent())
    return;
  if (invocations.value == 1)
    return addRemark(*suspects.front(), invocations.defaults);
  if (invocations.value && invocations.value <= maxFollowedInvocations)
    return judge(suspects, first);

  SmallVector<Verdict> verdicts;
  for (const Site *site : suspects)
    verdicts.push_back({site, first.getBranches(site->block).front()});
  report(verdicts, first);
}

void BarrierFinder::judge(ArrayRef<const Site *> suspects,
                          const Variation &first) {
  Census any(*this, suspects, /*isFirstWorkgroup=*/false);
  auto narrow = [&](const Node &node) { return narrowGlobalId(node); };
  auto isUniform = [&](BlockId block) { return any.isUniformExit(block); };
  Variation variation(graph, any.common, {isSource, narrow, isUniform}, budget);
  DefaultTracer byInvocation(graph, entry, budget,
                             [&](BlockId block) { return any.decided[block]; });

  // Every dispatch has a first workgroup, in which the global ids are known.
  std::optional<Census> inFirst;
  SmallVector<Verdict> verdicts;
  SmallVector<NodeId> clearedConditions;
  SmallVector<BlockId> clearedBlocks;
  for (const Site *site : suspects) {
    ArrayRef<BlockId> branches = variation.getBranches(site->block);
    if (branches.empty()) {
      clearedBlocks.push_back(site->block);
      for (BlockId branch : first.getBranches(site->block))
        clearedConditions.push_back(graph.blocks[branch].condition);
      continue;
    }
    const Census *witness = &any;
    if (any.describe(site->block).empty())
      witness = inFirst ? &*inFirst : &inFirst.emplace(*this, suspects, true);
    const BlockId *culprit = llvm::find_if(
        branches, [&](BlockId branch) { return witness->decided[branch]; });
    Verdict verdict{site,
                    culprit == branches.end() ? branches.front() : *culprit,
                    witness->describe(site->block)};
    verdict.defaults =
        verdict.difference.empty()
            ? tracer.trace({}, site->block)
            : byInvocation.trace(graph.blocks[verdict.branch].condition,
                                 site->block);
    verdicts.push_back(std::move(verdict));
  }
  Defaults defaults = byInvocation.trace(clearedConditions, clearedBlocks);
  if (budget.isSpent())
    return;
  report(verdicts, variation);
  if (verdicts.empty() && defaults.any())
    addRemark(*suspects.front(), defaults);
}

void BarrierFinder::addRemark(const Site &site, const Defaults &defaults) {
  builder.addFault(module.locate(*site.instruction), "divergent-barrier",
                   "remark",
                   "all the invocations reach each barrier together with " +
                       builder.describe(defaults) +
                       ", but might not with other values; check those with "
                       "--spec");
}

void BarrierFinder::report(ArrayRef<Verdict> verdicts,
                           const Variation &variation) {
  // A barrier in a function gets the worst verdict of all the calls.
  auto getRank = [](const Verdict *verdict) {
    return std::pair(verdict->defaults.none(), !verdict->difference.empty());
  };
  llvm::MapVector<const Instruction *, const Verdict *> worst;
  for (const Verdict &verdict : verdicts) {
    const Verdict *&kept = worst[verdict.site->instruction];
    if (!kept || getRank(kept) < getRank(&verdict))
      kept = &verdict;
  }
  for (auto [barrier, verdict] : worst) {
    bool isCertain = !verdict->difference.empty();
    std::string message =
        isCertain ? verdict->difference
                  : "whether an invocation reaches this barrier depends on a "
                    "value that may differ within the workgroup";
    if (verdict->defaults.any())
      message += ", with " + builder.describe(verdict->defaults);
    FaultOp fault = builder.addFault(
        module.locate(*barrier), "divergent-barrier",
        verdict->defaults.any() ? "undecided"
        : isCertain             ? "certain"
                                : "likely",
        message + "; the workgroup may hang unless all reach it together");
    if (!budget.isSpent())
      addTrail(fault, verdict->branch, variation);
  }
}

void BarrierFinder::addTrail(FaultOp fault, BlockId branch,
                             const Variation &variation) {
  constexpr size_t maxWaypoints = 3;
  SmallVector<NodeId> trail =
      variation.getTrail(graph.blocks[branch].condition);
  budget.spend(trail.size());
  const Instruction &source = *graph.nodes[trail.front()].instruction;
  std::string name = getName(source.opcode);
  if (auto builtIn =
          module.binary.getDecoration(source.result, spv::Decoration::BuiltIn))
    name = getName(spv::BuiltIn{*builtIn}).str();
  // A builtin variable has no line of its own, so show its first use.
  const Instruction *shown = &source;
  const Instruction *terminator = graph.blocks[branch].terminator;
  SmallVector<const Instruction *> waypoints;
  for (NodeId node : llvm::drop_begin(trail)) {
    const Instruction *next = graph.nodes[node].instruction;
    if (!next || !next->line)
      continue;
    if (shown->isVariable())
      shown = next;
    if (next->line != (waypoints.empty() ? shown : waypoints.back())->line &&
        next->line != terminator->line && waypoints.size() < maxWaypoints)
      waypoints.push_back(next);
  }
  builder.addClue(fault, module.locate(*shown),
                  "the value of '" + name + "' differs between invocations");
  for (const Instruction *waypoint : waypoints)
    builder.addClue(fault, module.locate(*waypoint),
                    "it flows into this value");
  builder.addClue(fault, module.locate(*terminator),
                  "the invocations part at this branch");
}

void import::addDivergentBarriers(const HazardContext &context) {
  BarrierFinder(context).run();
}
