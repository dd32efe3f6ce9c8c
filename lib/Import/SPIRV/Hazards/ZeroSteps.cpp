//===- ZeroSteps.cpp - Loop steps and divisors that are zero --------------===//

#include "SPIRV/Hazards/Hazards.h"
#include "SPIRV/Hazards/Variation.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

/// `subject` is zero, and `effect` follows. If `subgroupSizes` is not zero,
/// that holds only at those, and the check names them at the end of the
/// message.
static FaultOp addZero(ShaderBuilder &builder, Location location,
                       const Twine &subject, const Twine &effect,
                       const Defaults &defaults, bool isCertain = true,
                       uint32_t subgroupSizes = 0) {
  FaultOp fault =
      defaults.none()
          ? builder.addFault(location, Rule::ZeroStep,
                             isCertain ? "certain" : "likely",
                             subject + " is zero, so " + effect)
          : builder.addFault(
                location, Rule::ZeroStep, "undecided",
                subject + " is zero with " + builder.describe(defaults) +
                    ", so " + effect +
                    (subgroupSizes ? ""
                                   : "; give the host's values with --spec"));
  builder.limitToSubgroupSizes(fault, subgroupSizes);
  return fault;
}

void import::addUndefinedConstant(const Module &module, const Scalar &constant,
                                  Location location, ShaderBuilder &builder) {
  FaultOp fault =
      addZero(builder, location, "a divisor in a specialization constant",
              "its value is undefined", constant.defaults);
  builder.addClue(fault, module.locate(*constant.zeroDivision),
                  "this constant divides by zero");
}

namespace {
class ZeroFinder : public HazardContext {
public:
  explicit ZeroFinder(const HazardContext &context) : HazardContext(context) {}
  void run();

private:
  /// What a loop's exit condition depends on.
  struct ExitInputs {
    llvm::SmallSetVector<NodeId, 2> counters;
    /// Something else that can change, such as an atomic's result.
    bool hasOther = false;
    /// Memory that the loop may change.
    bool hasMemory = false;
  };

  /// An operand of `user` that is zero.
  struct Zero {
    NodeId operand, user;
    StringRef subject, effect;
    Defaults defaults;
    bool isCertain;
  };

  void findZeros();
  void trySubgroupSizes();
  bool isNewZero(NodeId operand, NodeId user);
  bool isDiscarded(NodeId division) const;
  void checkDivision(const Site &site);
  ExitInputs findInputs(const Loop &loop, BlockId exit,
                        const DenseSet<MemoryId> &written) const;
  void checkLoop(const Loop &loop);
  void note(NodeId operand, NodeId user, StringRef subject, StringRef effect,
            bool isCertain);
  void report(const Zero &found, uint32_t subgroupSizes = 0);

  SmallVector<Zero, 0> zeros;
  llvm::SmallPtrSet<const Instruction *, 4> reported;
  /// What the passes rest on: operands that are not zero, and dead blocks.
  SmallVector<NodeId> passingValues;
  SmallVector<BlockId> passingBlocks;
};
} // namespace

/// Whether `operand` of `user` is zero, in live code that is not yet reported.
bool ZeroFinder::isNewZero(NodeId operand, NodeId user) {
  const Node &node = graph.nodes[user];
  if (!outcome.isReached(node.block)) {
    const Scalar *scalar = graph.nodes[operand].scalar;
    if (scalar && (scalar->bits.is(0) || scalar->defaults.any()))
      passingBlocks.push_back(node.block);
    return false;
  }
  Bits value = outcome.getValue(operand);
  if (value.isKnown() && value.value != 0)
    passingValues.push_back(operand);
  return value.is(0) && !reported.contains(node.instruction);
}

void ZeroFinder::note(NodeId operand, NodeId user, StringRef subject,
                      StringRef effect, bool isCertain) {
  const Node &node = graph.nodes[user];
  Defaults defaults = tracer.trace(operand, node.block);
  if (budget.isSpent())
    return;
  reported.insert(node.instruction);
  zeros.push_back({operand, user, subject, effect, defaults, isCertain});
}

void ZeroFinder::report(const Zero &found, uint32_t subgroupSizes) {
  FaultOp fault =
      addZero(builder, module.locate(*graph.nodes[found.user].instruction),
              found.subject, found.effect, found.defaults, found.isCertain,
              subgroupSizes);
  const Node &zero = graph.nodes[found.operand];
  if (zero.instruction && zero.instruction->opcode == Opcode::OpSpecConstantOp)
    builder.addClue(fault, module.locate(*zero.instruction),
                    "this constant is zero after specialization");
  else if (zero.kind == Node::Kind::Arithmetic && zero.instruction)
    builder.addClue(fault, module.locate(*zero.instruction),
                    "this '" + getName(zero.instruction->opcode) +
                        "' gives zero");
}

/// Compilers turn `n == 0 ? 0 : a / n` into a selection that computes both.
bool ZeroFinder::isDiscarded(NodeId division) const {
  const Instruction &instruction = *graph.nodes[division].instruction;
  llvm::SmallDenseSet<Id, 4> results{instruction.result};
  bool isSelected = false, isUsed = false;
  const Instruction *end = module.binary.getParent(instruction)->body.end();
  budget.spend(end - &instruction);
  for (const Instruction &user : llvm::make_range(&instruction + 1, end)) {
    user.forEachValue([&](Id id) {
      if (id > maxIdBound || !results.contains(id))
        return;
      if (user.opcode == Opcode::OpSelect && user[0] != id)
        isSelected = true;
      else if (isFoldable(user.opcode) ||
               user.opcode == Opcode::OpConvertUToF ||
               user.opcode == Opcode::OpConvertSToF)
        results.insert(user.result);
      else
        isUsed = true;
    });
  }
  return isSelected && !isUsed;
}

void ZeroFinder::checkDivision(const Site &site) {
  const Node &division = graph.nodes[site.node];
  if (division.kind == Node::Kind::Arithmetic &&
      isNewZero(division.operands[1], site.node) && !isDiscarded(site.node))
    note(division.operands[1], site.node, "this divisor",
         "the result is undefined", /*isCertain=*/true);
}

ZeroFinder::ExitInputs
ZeroFinder::findInputs(const Loop &loop, BlockId exit,
                       const DenseSet<MemoryId> &written) const {
  ExitInputs inputs;
  llvm::SmallSetVector<NodeId, 16> seen;
  seen.insert(graph.blocks[exit].condition);
  for (size_t i = 0; i < seen.size(); ++i) {
    const Node &node = graph.nodes[seen[i]];
    if (!budget.spend(2 * (1 + node.operands.size())) ||
        !loop.blocks.contains(node.block))
      continue;
    if (node.kind == Node::Kind::Phi && node.block == loop.header) {
      inputs.counters.insert(seen[i]);
      continue;
    }
    inputs.hasOther |= node.kind == Node::Kind::Varying;
    if (node.memory != noMemory && !written.empty())
      inputs.hasMemory |= node.memory == anyMemory ||
                          written.contains(node.memory) ||
                          written.contains(anyMemory);
    seen.insert_range(node.operands);
    // The phi of `a && b` depends on `a` only through a branch.
    if (node.kind == Node::Kind::Phi)
      for (BlockId from : graph.blocks[node.block].predecessors)
        if (graph.blocks[from].condition != none)
          seen.insert(graph.blocks[from].condition);
  }
  return inputs;
}

void ZeroFinder::checkLoop(const Loop &loop) {
  DenseSet<MemoryId> written;
  for (BlockId block : loop.blocks)
    if (budget.spend(1 + graph.blocks[block].written.size()))
      written.insert_range(graph.blocks[block].written);
  // A counter is a variable that by itself decides one of the exits.
  llvm::SmallSetVector<NodeId, 2> counters, variables;
  bool hasOtherExit = false;
  for (BlockId exit : loop.exits) {
    ExitInputs inputs = findInputs(loop, exit, written);
    if (inputs.counters.size() == 1 && !inputs.hasOther)
      counters.insert(inputs.counters.front());
    variables.insert_range(inputs.counters);
    hasOtherExit |= inputs.hasOther || inputs.hasMemory;
  }
  hasOtherExit |= variables.size() > 1;
  for (NodeId phi : counters) {
    std::optional<Counter> counter = graph.findCounter(loop, phi);
    if (counter && isNewZero(counter->step, counter->next))
      note(counter->step, counter->next, "this loop's step",
           hasOtherExit ? "its counter never advances" : "the loop never ends",
           !hasOtherExit);
  }
}

void ZeroFinder::findZeros() {
  for (const Site &site : graph.divisions)
    if (!budget.isSpent())
      checkDivision(site);
  for (const Loop &loop : loops)
    if (!budget.isSpent())
      checkLoop(loop);
}

/// Reports what is zero only at some subgroup sizes, such as `size / 16`.
void ZeroFinder::trySubgroupSizes() {
  if (llvm::none_of(graph.blocks.front().nodes, [&](NodeId id) {
        return graph.nodes[id].kind == Node::Kind::SubgroupSize;
      }))
    return;
  llvm::BitVector isExit(graph.blocks.size());
  for (const Loop &loop : loops)
    for (BlockId exit : loop.exits)
      isExit.set(exit);
  auto isShape = [&](const Node &node) {
    return showsSubgroupShape(module, node);
  };
  auto isLoopTest = [&](BlockId block) { return isExit.test(block); };

  // Each zero and its sizes, by instruction and by how sure it is.
  llvm::MapVector<std::pair<const Instruction *, unsigned>,
                  std::pair<Zero, uint32_t>>
      found;
  Assumptions assumptions;
  for (uint32_t size = 1; size <= maxSubgroupSize; size *= 2) {
    assumptions.subgroupSize = size;
    Outcome sized = Outcome::propagate(graph, assumptions, budget);
    DefaultTracer sizedTracer(graph, entry, budget, [&](BlockId block) {
      return sized.isDecided(block);
    });
    ZeroFinder finder(
        {module, entry, graph, loops, sized, sizedTracer, budget, builder});
    finder.reported = reported;
    finder.findZeros();
    if (budget.isSpent())
      return;
    if (finder.zeros.empty())
      continue;
    // A test of the shape that the size does not decide may still rule it out.
    Variation byShape(graph, sized, {isShape, {}, isLoopTest}, budget);
    for (Zero &zero : finder.zeros) {
      const Node &user = graph.nodes[zero.user];
      zero.isCertain &= byShape.getBranches(user.block).empty();
      unsigned doubt = zero.defaults.any() ? 2 : !zero.isCertain;
      found.insert({{user.instruction, doubt}, {zero, 0}})
          .first->second.second |= size;
    }
  }
  for (const auto &[zero, sizes] : llvm::make_second_range(found))
    if (!budget.isSpent())
      report(zero, sizes);
}

void ZeroFinder::run() {
  findZeros();
  for (const Zero &zero : zeros)
    report(zero);
  trySubgroupSizes();
  for (const Site &site : graph.undefinedConstants) {
    const Scalar *scalar = graph.nodes[site.node].scalar;
    if (!outcome.isReached(site.block))
      passingBlocks.push_back(site.block);
    if (!scalar || !outcome.isReached(site.block) ||
        !reported.insert(scalar->zeroDivision).second)
      continue;
    Scalar constant = *scalar;
    constant.defaults |= tracer.trace({}, site.block);
    if (!budget.isSpent())
      addUndefinedConstant(module, constant, module.locate(*site.instruction),
                           builder);
  }

  Defaults defaults = tracer.trace(passingValues, passingBlocks);
  if (defaults.any() && reported.empty() && !budget.isSpent())
    builder.addFault(entry.location, Rule::SpecializationDefault, "remark",
                     "no loop step or divisor is zero with " +
                         builder.describe(defaults) +
                         "; check other values with --spec");
}

void import::addZeroSteps(const HazardContext &context) {
  ZeroFinder(context).run();
}
