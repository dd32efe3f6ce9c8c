//===- Lanes.cpp - Lane indices and cluster sizes -------------------------===//
//
// Only code that runs whatever the subgroup size says anything of that size, so
// this leaves out dead code, code under a test of the subgroup's shape, and
// shuffles whose results such a test may discard.
//
//===----------------------------------------------------------------------===//

#include "SPIRV/Hazards/LaneResults.h"
#include "llvm/ADT/SmallVectorExtras.h"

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

bool import::showsSubgroupShape(const Module &module, const Node &node) {
  if (node.kind == Node::Kind::SubgroupSize ||
      node.kind == Node::Kind::SubgroupCount ||
      node.kind == Node::Kind::SubgroupId)
    return true;
  if (!node.instruction)
    return false;
  const Instruction &source = *node.instruction;
  if (source.isVariable()) {
    auto builtIn = spv::BuiltIn{
        module.binary.getDecoration(source.result, spv::Decoration::BuiltIn)
            .value_or(0)};
    return spv::BuiltIn::SubgroupEqMask <= builtIn &&
           builtIn <= spv::BuiltIn::SubgroupLtMask;
  }
  // Ballots, votes and reductions take in every lane that there is.
  return isSubgroupOperation(source) && !getLaneOperand(source) &&
         getSubgroupClass(source) != "quad";
}

/// If `node` compares a value that the host passes with a constant that could
/// be a subgroup size, that constant, and otherwise 0.
static uint64_t getHostTestSize(const HazardContext &context,
                                const Node &node) {
  if (node.operands.size() != 2 ||
      !Instruction{node.opcode}.isBetween(Opcode::OpIEqual,
                                          Opcode::OpSLessThanEqual))
    return 0;
  for (size_t i : {0, 1}) {
    const Node &value = context.graph.nodes[node.operands[i]];
    uint64_t size = context.outcome.getValue(node.operands[1 - i]).value;
    if (value.kind == Node::Kind::Opaque && !value.instruction &&
        value.operands.empty() && llvm::isPowerOf2_64(size) &&
        size <= maxSubgroupSize)
      return size;
  }
  return 0;
}

namespace {
struct LaneSite {
  const Site *site;
  Number value;
  bool isReached;
};
} // namespace

/// The last of `uses` whose result is used, or else one that is dead by
/// default.
static const LaneSite *findLastUsed(ArrayRef<LaneSite> uses,
                                    const LaneResults &results) {
  auto nodes = llvm::map_to_vector(
      uses, [](const LaneSite &use) { return use.site->result; });
  if (std::optional<size_t> last = results.findLastUsed(nodes))
    return &uses[*last];
  return uses.front().isReached ? nullptr : &uses.front();
}

void import::addLaneUses(const HazardContext &context) {
  const Graph &graph = context.graph;
  auto isShape = [&](const Node &node) {
    return showsSubgroupShape(context.module, node);
  };
  auto isHostTest = [&](const Node &node) {
    return getHostTestSize(context, node) != 0;
  };
  Variation byShape(graph, context.outcome, {isShape}, context.budget);
  Variation byHost(graph, context.outcome, {isHostTest}, context.budget);
  // The host may pass the subgroup size, as for `if (push.lanes >= 32)`.
  auto isHostGuarded = [&](const Site &site, uint64_t lane) {
    return llvm::any_of(byHost.getBranches(site.block), [&](BlockId branch) {
      if (context.budget.isSpent())
        return true;
      auto trail = byHost.getTrail(graph.blocks[branch].condition);
      context.budget.spend(trail.size());
      return getHostTestSize(context, graph.nodes[trail.front()]) >= lane;
    });
  };

  // The uses of each kind that rest on no default, and those that do.
  std::map<std::pair<StringRef, bool>, SmallVector<LaneSite, 0>> groups;
  for (const Site &site : graph.laneUses) {
    if (context.budget.isSpent() || !byShape.getBranches(site.block).empty())
      continue;
    StringRef kind = getLaneOperand(*site.instruction)->kind;
    bool isReached = context.outcome.isReached(site.block);
    // Code that is dead by default asks for the least, by default.
    Bits bits = isReached ? findLargest(context, site)
                          : Bits::get(kind == "cluster_size", 32);
    Number value(std::min<uint64_t>(bits.value, INT64_MAX),
                 isReached ? context.tracer.trace(site.node, site.block)
                           : context.tracer.trace({}, site.block));
    if (bits.isKnown() && (isReached || value.defaults.any()) &&
        !isHostGuarded(site, bits.value))
      groups[{kind, value.defaults.any()}].push_back({&site, value, isReached});
  }
  if (groups.empty())
    return;

  LaneResults results(context, byShape);
  for (auto &[key, uses] : groups) {
    // The most demanding comes last, and of several such the first in the code.
    llvm::sort(uses, [](const LaneSite &a, const LaneSite &b) {
      return std::pair(a.value.value, b.site) <
             std::pair(b.value.value, a.site);
    });
    // A cluster that is too large leaves more than the result undefined.
    const LaneSite *use = key.first == "cluster_size"
                              ? &uses.back()
                              : findLastUsed(uses, results);
    if (use && !context.budget.isSpent())
      context.builder.addLaneUse(context.module.locate(*use->site->instruction),
                                 key.first, use->value);
  }
}
