//===- Census.cpp - Following each invocation of a workgroup --------------===//

#include "SPIRV/Hazards/Census.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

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
