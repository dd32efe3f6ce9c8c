//===- Barriers.cpp - Barriers that only some invocations reach -----------===//
//
// A first pass finds the barriers under a branch that may vary, and is usually
// the last. If there are any, each invocation of a workgroup is then followed
// by itself. That clears a condition such as `id < 64` in a workgroup of 64,
// and shows where invocations certainly differ. The rest depends on data.
//
//===----------------------------------------------------------------------===//

#include "SPIRV/Hazards/Census.h"
#include "SPIRV/Hazards/IdCanceller.h"
#include "SPIRV/Hazards/Variation.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

static bool isSource(const Node &node) {
  return node.kind == Node::Kind::LocalId ||
         node.kind == Node::Kind::SubgroupId ||
         node.kind == Node::Kind::Varying;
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

  void judge(ArrayRef<const Site *> suspects, const Variation &first);
  void report(ArrayRef<Verdict> verdicts, const Variation &variation);
  void addTrail(FaultOp fault, BlockId branch, const Variation &variation);
  void addRemark(const Site &site, const Defaults &defaults);
};
} // namespace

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
  IdCanceller canceller(*this);
  auto narrow = [&](const Node &node) { return canceller.narrow(node); };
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
  builder.addFault(module.locate(*site.instruction), Rule::DivergentBarrier,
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
        module.locate(*barrier), Rule::DivergentBarrier,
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
