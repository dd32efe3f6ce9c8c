//===- Choice.cpp - Which of some barriers a kernel needs -----------------===//
//
// For each pair of accesses that conflict, the engine gives the barriers of
// which any one orders it. The barriers to have are a hitting set of those.
//
//===----------------------------------------------------------------------===//

#include "Choice.h"
#include "Checks/Dispatches.h"
#include "Checks/HostPrograms.h"
#include "Checks/Judge.h"
#include "Checks/Statements.h"
#include "HittingSet.h"
#include "gpu-validation/Engine/Conflicts.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Support/SubgroupSizes.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;

uint32_t gpu_validation::getPossibleSubgroupSizes(const Kernel &kernel,
                                                  const Device &device) {
  return getAskedSubgroupSize(kernel).value_or(getSubgroupSizes(device));
}

namespace {
/// The barriers to choose among, in the order in which they first run. One in a
/// function has a node for each call.
struct Candidates {
  Candidates(const Behaviour &behaviour, ArrayRef<Operation *> barriers);

  llvm::MapVector<Operation *, unsigned> loopDepths;
  std::vector<NodeId> nodes;
  DenseMap<NodeId, unsigned> indices;
};
} // namespace

Candidates::Candidates(const Behaviour &behaviour,
                       ArrayRef<Operation *> barriers) {
  llvm::DenseSet<Operation *> given(llvm::from_range, barriers);
  const program::Program &program = behaviour.program;
  unsigned depth = 0;
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    depth += node.opcode == Opcode::Loop;
    depth -= node.opcode == Opcode::End &&
             program[node.datum].opcode == Opcode::Loop;
    Operation *op = behaviour.getOp(node.origin);
    if (node.opcode != Opcode::Barrier || !given.contains(op))
      continue;
    auto *entry = loopDepths.try_emplace(op).first;
    entry->second = std::max(entry->second, depth);
    nodes.push_back(id);
    indices[id] = entry - loopDepths.begin();
  }
  // The others are in code that never runs.
  for (Operation *barrier : barriers)
    loopDepths.try_emplace(barrier);
}

/// The kernel with one object for the buffers that its host may make the same.
static std::shared_ptr<const Behaviour>
joinSameBuffers(const Kernel &kernel, const Assumptions &assumptions) {
  HostScope scope(kernel, assumptions.constants);
  Formulas claims = getFormulas(bindRelations(scope, assumptions));
  for (const Launch &launch : kernel.launches)
    for (const Formula &relation : launch.relations)
      claims.push_back(scope.bindPositions(relation));
  for (const Formula &claim : Formulas(claims))
    if (claim.getKind() == Formula::Kind::Or)
      for (const Formula &way : claim.getOperands())
        llvm::append_range(claims, getConjuncts(way));
  return joinBuffers(scope, claims);
}

/// The conflicts of every launch at every subgroup size.
static engine::Conflicts
findAllConflicts(const Kernel &kernel, const program::Program &program,
                 ArrayRef<NodeId> present, ArrayRef<NodeId> proposed,
                 ArrayRef<Device> devices, const Assumptions &assumptions) {
  std::vector<std::pair<engine::Dispatch, uint32_t>> launches;
  for (const Device &device : devices) {
    for (LocatedDispatch &each : getDispatches(kernel, &device, assumptions)) {
      auto known = llvm::find_if(launches, [&](const auto &launch) {
        return isSameLaunch(launch.first, each.dispatch);
      });
      if (known == launches.end())
        known = launches.emplace(known, std::move(each.dispatch), 0);
      known->second |= getPossibleSubgroupSizes(kernel, device);
    }
  }
  engine::Conflicts all;
  for (auto &[dispatch, sizes] : launches) {
    while (sizes != 0 && all.isComplete) {
      dispatch.subgroupSize = getSmallestSize(sizes);
      engine::Conflicts found =
          engine::findConflicts(program, dispatch, present, proposed);
      sizes = found.dependsOnSubgroupSize ? sizes & ~dispatch.subgroupSize : 0;
      all.isComplete = found.isComplete;
      llvm::move(found.pairs, std::back_inserter(all.pairs));
      llvm::append_range(all.divergent, found.divergent);
    }
  }
  return all;
}

/// To insert, one barrier in a loop is dearer than many outside it. To remove,
/// the count comes first, since no choice makes a barrier run more often.
static uint64_t getCost(unsigned loopDepth, bool isProposed) {
  uint64_t depth = std::min(loopDepth, 8U);
  return isProposed ? uint64_t{1} << 4 * depth : 1024 + depth;
}

static void setReason(BarrierChoice &choice, const Behaviour &behaviour,
                      const engine::ConflictingPair &pair) {
  const program::Program &program = behaviour.program;
  auto describe = [&](NodeId id) {
    return BarrierChoice::Access{behaviour.getOp(program[id].origin),
                                 program.getAccess(program[id]).writes()};
  };
  choice.earlier = describe(pair.earlier);
  choice.later = describe(pair.later);
  choice.memory = program.getName(program.getAccess(program[pair.later]));
}

std::optional<std::vector<BarrierChoice>> gpu_validation::chooseBarriers(
    const Kernel &kernel, ArrayRef<Operation *> barriers, bool areProposed,
    ArrayRef<Device> devices, const Assumptions &assumptions) {
  std::shared_ptr<const Behaviour> behaviour =
      joinSameBuffers(kernel, assumptions);
  Candidates candidates(*behaviour, barriers);
  ArrayRef<NodeId> present = candidates.nodes, proposed;
  if (areProposed)
    std::swap(present, proposed);
  engine::Conflicts conflicts = findAllConflicts(
      kernel, behaviour->program, present, proposed, devices, assumptions);
  if (!conflicts.isComplete)
    return std::nullopt;

  // One launch or one call in which a barrier diverges rules it out for all.
  llvm::BitVector diverges(barriers.size());
  for (NodeId node : conflicts.divergent)
    if (candidates.indices.contains(node))
      diverges.set(candidates.indices.lookup(node));
  std::map<std::vector<unsigned>, const engine::ConflictingPair *> pairs;
  for (const engine::ConflictingPair &pair : conflicts.pairs) {
    std::vector<unsigned> set;
    for (NodeId node : pair.barriers)
      if (unsigned index = candidates.indices.lookup(node); !diverges[index])
        set.push_back(index);
    llvm::sort(set);
    set.erase(llvm::unique(set), set.end());
    if (!set.empty())
      pairs.try_emplace(std::move(set), &pair);
  }

  SmallVector<uint64_t> costs;
  std::vector<BarrierChoice> choices;
  for (auto [barrier, depth] : candidates.loopDepths) {
    costs.push_back(getCost(depth, areProposed));
    choices.push_back({barrier});
  }
  llvm::BitVector chosen =
      findHittingSet(costs, llvm::to_vector_of<std::vector<unsigned>, 0>(
                                llvm::make_first_range(pairs)));
  for (const auto &[set, pair] : pairs) {
    auto needed = llvm::make_filter_range(
        set, [&](unsigned index) { return chosen[index]; });
    BarrierChoice &choice = choices[*needed.begin()];
    for (unsigned index : set)
      choices[index].substitute = choice.barrier;
    if (llvm::hasSingleElement(needed) && !std::exchange(choice.isNeeded, true))
      setReason(choice, *behaviour, *pair);
  }
  return choices;
}
