//===- Lanes.cpp - Lane indices and cluster sizes -------------------------===//
//
// Only code that runs whatever the subgroup size says anything of that size, so
// this leaves out dead code, and code under a test of the subgroup's shape.
//
//===----------------------------------------------------------------------===//

#include "SPIRV/Hazards/Hazards.h"
#include "SPIRV/Hazards/Variation.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

/// The largest value that the site's operand is seen to take: a constant, or a
/// function of the counter of the innermost loop around it.
static Bits findLargest(const HazardContext &context, const Site &site) {
  Bits largest = context.outcome.getValue(site.node);
  auto loops = llvm::reverse(context.loops);
  context.budget.spend(context.loops.size());
  auto loop = llvm::find_if(loops, [&](const Loop &candidate) {
    return candidate.blocks.contains(site.block);
  });
  if (largest.isKnown() || loop == loops.end())
    return largest;
  LoopRunner(context.graph, context.budget)
      .run(*loop, context.outcome, {}, [&](BlockId block, const Outcome &now) {
        Bits value = now.getValue(site.node);
        if (block == site.block && value.isKnown() &&
            value.value >= largest.value)
          largest = value;
      });
  return largest;
}

void import::addLaneUses(const HazardContext &context) {
  const Graph &graph = context.graph;
  auto isSource = [](const Node &node) {
    return node.kind == Node::Kind::SubgroupShape ||
           node.kind == Node::Kind::SubgroupId;
  };
  Variation bySubgroup(graph, context.outcome, {isSource}, context.budget);

  // The most demanding use of each kind, among those that rest on no default
  // and among those that do.
  std::map<std::pair<StringRef, bool>, std::pair<const Site *, Number>> uses;
  for (const Site &site : graph.laneUses) {
    if (context.budget.isSpent() || !bySubgroup.getBranches(site.block).empty())
      continue;
    StringRef kind = getLaneOperand(*site.instruction)->kind;
    bool isReached = context.outcome.isReached(site.block);
    // Code that is dead by default asks for the least, by default.
    Bits bits = isReached ? findLargest(context, site)
                          : Bits::get(kind == "cluster_size", 32);
    Number value(std::min<uint64_t>(bits.value, INT64_MAX),
                 isReached ? context.tracer.trace(site.node, site.block)
                           : context.tracer.trace({}, site.block));
    if (!bits.isKnown() || (!isReached && value.defaults.none()))
      continue;
    auto &[best, largest] = uses[{kind, value.defaults.any()}];
    if (value.value > largest.value)
      std::tie(best, largest) = std::pair(&site, value);
  }
  for (const auto &[key, use] : uses)
    if (!context.budget.isSpent())
      context.builder.addLaneUse(context.module.locate(*use.first->instruction),
                                 key.first, use.second);
}
