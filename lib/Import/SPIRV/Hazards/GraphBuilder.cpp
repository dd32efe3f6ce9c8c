//===- GraphBuilder.cpp - Blocks, constructs and calls --------------------===//

#include "SPIRV/Hazards/GraphBuilder.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

std::optional<Graph> Graph::build(const Module &module, const EntryPoint &entry,
                                  const Survey &survey, Budget &budget) {
  return GraphBuilder(module, entry, survey, budget).build();
}

std::optional<Graph> GraphBuilder::build() {
  graph.constructs.push_back({none, 0});
  enterBlock(addBlock());
  exit = addBlock();
  graph.blocks[exit].ends = 0;
  unknown = addNode({Kind::Opaque});
  enterFunction(*entry.function, nullptr);
  while (!frames.empty() && budget.spend(stepsPerInstruction)) {
    ++instructionCount;
    visit(frames.back().rest.consume_front());
  }
  enterBlock(exit);
  finishNodes();
  if (budget.isSpent())
    return std::nullopt;
  return std::move(graph);
}

void GraphBuilder::visit(const Instruction &instruction) {
  budget.spend(instruction.operands.size());
  Frame &frame = frames.back();
  switch (instruction.opcode) {
  case Opcode::OpLabel:
    frame.label = instruction.result;
    return enterBlock(getBlock(instruction.result));
  case Opcode::OpSelectionMerge:
    return openConstruct(getBlock(instruction[0]));
  case Opcode::OpLoopMerge:
    graph.blocks[getBlock(frame.label)].isLoopHeader = true;
    openConstruct(getBlock(instruction[0]));
    if (instruction[1] != frame.label)
      openConstruct(getBlock(instruction[1]));
    return;
  case Opcode::OpBranch:
    return terminate(instruction, getBlock(instruction[0]));
  case Opcode::OpBranchConditional:
    return terminate(instruction,
                     {getBlock(instruction[1]), getBlock(instruction[2])});
  case Opcode::OpSwitch:
    return visitSwitch(instruction);
  case Opcode::OpReturnValue:
    store(frame.result, getNodes(instruction[0], frame.result.cellCount));
    [[fallthrough]];
  case Opcode::OpReturn:
    return terminate(instruction, frame.continuation);
  case Opcode::OpFunctionCall:
    return visitCall(instruction);
  case Opcode::OpFunctionEnd:
    return leaveFunction();
  case Opcode::OpUnreachable:
    return;
  default:
    if (endsInvocation(instruction.opcode))
      return terminate(instruction, exit);
    define(instruction, translate(instruction));
    noteSite(instruction);
  }
}

BlockId GraphBuilder::addBlock() {
  budget.spend(stepsPerNode);
  graph.blocks.emplace_back();
  return graph.blocks.size() - 1;
}

BlockId GraphBuilder::getBlock(Id label) {
  auto [place, isNew] = frames.back().firstBlocks.try_emplace(label);
  if (isNew)
    place->second = addBlock();
  return place->second;
}

void GraphBuilder::enterBlock(BlockId block) {
  current = block;
  enclose(block, frames.empty() ? 0 : frames.back().construct);
  if (graph.blocks[block].position != none)
    return;
  graph.blocks[block].position = graph.order.size();
  graph.order.push_back(block);
}

/// A header comes before its construct, so it is the first to place its merge
/// block, which a `break` then finds in place.
void GraphBuilder::enclose(BlockId block, ConstructId construct) {
  if (graph.blocks[block].construct == none)
    graph.blocks[block].construct = construct;
}

void GraphBuilder::openConstruct(BlockId end) {
  ConstructId parent = graph.blocks[current].construct;
  ConstructId construct = graph.constructs.size();
  graph.constructs.push_back({parent, graph.constructs[parent].depth + 1});
  enclose(end, parent);
  if (graph.blocks[end].ends == none)
    graph.blocks[end].ends = construct;
  graph.blocks[current].construct = construct;
}

void GraphBuilder::terminate(const Instruction &terminator,
                             ArrayRef<BlockId> successors) {
  if (graph.blocks[current].terminator)
    return;
  NodeId condition = none;
  if (terminator.isBetween(Opcode::OpBranchConditional, Opcode::OpSwitch))
    condition = getNodes(terminator[0], 1).front();
  FlowBlock &block = graph.blocks[current];
  block.terminator = &terminator;
  block.condition = condition;
  block.successors.assign(successors.begin(), successors.end());
  for (BlockId successor : successors) {
    enclose(successor, block.construct);
    SmallVector<BlockId, 2> &predecessors =
        graph.blocks[successor].predecessors;
    if (predecessors.empty() || predecessors.back() != current)
      predecessors.push_back(current);
  }
  if (!frames.empty())
    frames.back().lastBlocks[frames.back().label] = current;
}

void GraphBuilder::visitSwitch(const Instruction &instruction) {
  unsigned width = getWidth(binary.getTypeOf(instruction[0]));
  size_t stride = width > 32 ? 3 : 2;
  SmallVector<BlockId> successors{getBlock(instruction[1])};
  SmallVector<uint64_t, 0> cases;
  for (size_t i = 2; i + stride <= instruction.operands.size(); i += stride) {
    cases.push_back(
        Bits::get(llvm::Make_64(instruction[i + 1], instruction[i]), width)
            .value);
    successors.push_back(getBlock(instruction[i + stride - 1]));
  }
  if (!graph.blocks[current].terminator)
    graph.blocks[current].cases = std::move(cases);
  terminate(instruction, successors);
}

void GraphBuilder::visitCall(const Instruction &call) {
  const Function &callee = *binary.getFunction(call[0]);
  // Expanding a graph of calls can take exponential time.
  if (instructionCount >
      maxExpandedInstructions + binary.getInstructions().size())
    return skipCall(call, callee);
  enterFunction(callee, &call);
}

/// Assumes the worst of the values that the callee makes.
void GraphBuilder::skipCall(const Instruction &call, const Function &callee) {
  Summary summary = survey.get(&callee);
  graph.skipped.hasGuardedBarrier |= summary.hasGuardedBarrier;
  graph.skipped.hasStepOrDivisor |= summary.hasStepOrDivisor;
  graph.skipped.hasLaneUse |= summary.hasLaneUse;
  if (summary.hasBarrier)
    graph.barriers.push_back({&call, current});
  Nodes result = translateOther(call, /*isVarying=*/true);
  budget.spend(entry.variables.size());
  for (const Instruction *variable : entry.variables)
    if (variable->get<spv::StorageClass>(0) == spv::StorageClass::Private)
      store(get(variable->result), {result.front()});
  define(call, {result});
}

void GraphBuilder::enterFunction(const Function &function,
                                 const Instruction *call) {
  Frame frame{function.body.drop_front(), call, addBlock()};
  for (size_t i = 1; frame.rest.front().opcode == Opcode::OpFunctionParameter;
       ++i) {
    budget.spend(stepsPerInstruction);
    frame.operands[frame.rest.consume_front().result] =
        call ? get((*call)[i]) : Operand();
  }
  frame.result = allocate(function.getHeader().type, unknown);
  openConstruct(frame.continuation);
  frame.construct = graph.blocks[current].construct;

  // A function with no body returns at once.
  BlockId first = frame.continuation;
  if (frame.rest.front().opcode == Opcode::OpLabel)
    first = frame.firstBlocks[frame.rest.front().result] = addBlock();
  terminate(function.getHeader(), first);
  frames.push_back(std::move(frame));
}

void GraphBuilder::leaveFunction() {
  for (const Instruction *phi : frames.back().phis)
    connectPhi(*phi);
  Frame frame = std::move(frames.back());
  frames.pop_back();
  enterBlock(frame.continuation);
  if (frame.call)
    define(*frame.call,
           {load(frame.result, countCells(frame.call->type), frame.call)});
  else
    terminate(entry.function->body.back(), exit);
}

void GraphBuilder::connectPhi(const Instruction &phi) {
  Nodes results = get(phi.result).nodes;
  if (results.empty() || graph.nodes[results.front()].kind != Kind::Phi)
    return;
  DenseMap<BlockId, Id> incoming;
  for (size_t i = 0; i + 1 < phi.operands.size(); i += 2)
    incoming[frames.back().lastBlocks.lookup_or(phi[i + 1], none)] = phi[i];
  BlockId block = graph.nodes[results.front()].block;
  for (BlockId predecessor : graph.blocks[block].predecessors) {
    if (!budget.spend(4 * results.size()))
      return;
    current = predecessor;
    Nodes values = getNodes(incoming.lookup(predecessor), results.size());
    for (auto [result, value] : llvm::zip_equal(results, values))
      graph.nodes[result].operands.push_back(value);
  }
}
