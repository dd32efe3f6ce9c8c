//===- Translation.cpp - Instructions as nodes ----------------------------===//

#include "SPIRV/Hazards/GraphBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;
using spv::BuiltIn;
using spv::StorageClass;

NodeId GraphBuilder::addNode(Node node) {
  budget.spend(stepsPerNode + node.operands.size());
  graph.nodes.push_back(std::move(node));
  return graph.nodes.size() - 1;
}

NodeId GraphBuilder::addOpaque(ArrayRef<NodeId> operands,
                               const Instruction *source) {
  Node node{Kind::Opaque, current, source};
  for (NodeId operand : operands)
    if (operand != unknown && graph.nodes[operand].kind != Kind::Constant)
      node.operands.push_back(operand);
  return node.operands.empty() ? unknown : addNode(std::move(node));
}

NodeId GraphBuilder::addArithmetic(Opcode opcode, ArrayRef<NodeId> operands,
                                   unsigned width, const Instruction *source) {
  return addNode({Kind::Arithmetic, current, source,
                  llvm::to_vector<2>(operands), opcode,
                  static_cast<uint8_t>(width)});
}

GraphBuilder::Operand GraphBuilder::get(Id id) {
  if (!binary.isGlobal(id))
    return frames.back().operands.lookup(id);
  auto found = globals.find(id);
  if (found != globals.end())
    return found->second;
  llvm::SaveAndRestore<BlockId> inEntry(current, 0);
  Operand operand = translateGlobal(binary.get(id));
  return globals[id] = operand;
}

GraphBuilder::Nodes GraphBuilder::fit(Nodes nodes, size_t count) {
  return nodes.size() == count ? nodes
                               : Nodes(count, addOpaque(nodes, nullptr));
}

GraphBuilder::Nodes GraphBuilder::getNodes(Id id, size_t count) {
  return fit(get(id).nodes, count);
}

void GraphBuilder::define(const Instruction &instruction, Operand operand) {
  if (instruction.result)
    frames.back().operands[instruction.result] = std::move(operand);
}

GraphBuilder::Operand GraphBuilder::translateGlobal(const Instruction &global) {
  Nodes nodes;
  auto addConstants = [&](Id id) {
    for (const Scalar &scalar : module.constants.getComponents(id)) {
      nodes.push_back(addNode({Kind::Constant, current, &binary.get(id)}));
      graph.nodes.back().scalar = &scalar;
    }
  };
  if (!global.isVariable()) {
    addConstants(global.result);
    return {fit(nodes, countCells(global.type))};
  }
  Id type = binary.getPointee(global);
  switch (global.get<StorageClass>(0)) {
  case StorageClass::Private:
    addConstants(global[1]);
    return allocate(type, nodes);
  case StorageClass::Input:
    for (size_t i = 0; i < countCells(type); ++i)
      nodes.push_back(translateInput(global, i));
    return allocate(type, nodes);
  default:
    Operand pointer;
    pointer.memory = getMemory(global);
    return pointer;
  }
}

NodeId GraphBuilder::translateInput(const Instruction &variable,
                                    unsigned component) {
  auto add = [&](Kind kind, unsigned axis = 0) {
    NodeId id = addNode({kind, current, &variable});
    graph.nodes[id].index = axis;
    return id;
  };
  auto builtIn =
      binary.getDecoration(variable.result, spv::Decoration::BuiltIn);
  if (!builtIn || component >= entry.size.size())
    return add(Kind::Varying);
  switch (BuiltIn{*builtIn}) {
  case BuiltIn::LocalInvocationId:
    return add(Kind::LocalId, component);
  case BuiltIn::LocalInvocationIndex:
    return add(Kind::LocalId, 3);
  case BuiltIn::WorkgroupId:
    return add(Kind::WorkgroupId);
  case BuiltIn::GlobalInvocationId: {
    const Number &size = entry.size[component];
    NodeId extent = add(Kind::Constant);
    graph.scalars.push_back(std::make_unique<Scalar>(Scalar{
        size.value ? Bits::get(*size.value, 32) : Bits(), size.defaults}));
    graph.nodes[extent].scalar = graph.scalars.back().get();
    NodeId base = addArithmetic(Opcode::OpIMul,
                                {add(Kind::WorkgroupId), extent}, 32, nullptr);
    return addArithmetic(Opcode::OpIAdd, {base, add(Kind::LocalId, component)},
                         32, nullptr);
  }
  case BuiltIn::SubgroupSize:
    return add(Kind::SubgroupSize);
  case BuiltIn::NumSubgroups:
    return add(Kind::SubgroupCount);
  case BuiltIn::SubgroupId:
  case BuiltIn::SubgroupLocalInvocationId:
    return add(Kind::SubgroupId);
  case BuiltIn::NumWorkgroups:
  case BuiltIn::WorkgroupSize:
  case BuiltIn::DeviceIndex:
  case BuiltIn::DrawIndex:
  case BuiltIn::ViewIndex:
    return unknown;
  default:
    return add(Kind::Varying);
  }
}

void GraphBuilder::noteSite(const Instruction &instruction) {
  if (isWorkgroupBarrier(module, instruction))
    graph.barriers.push_back({&instruction, current});
  if (instruction.isDivision())
    for (NodeId division : get(instruction.result).nodes)
      graph.divisions.push_back({&instruction, current, division});
  if (std::optional<LaneOperand> lane = getLaneOperand(instruction))
    graph.laneUses.push_back({&instruction, current,
                              getNodes(lane->value, 1).front(),
                              getNodes(instruction.result, 1).front()});
  // These may leave the undefined operand aside.
  if (instruction.opcode == Opcode::OpSelect ||
      instruction.opcode == Opcode::OpPhi)
    return;
  instruction.forEachValue([&](Id id) {
    if (module.constants.getComponents(id).size() == 1 &&
        module.constants.getComponents(id).front().zeroDivision)
      graph.undefinedConstants.push_back(
          {&instruction, current, getNodes(id, 1).front()});
  });
}

/// Whether the result may differ between invocations with equal operands.
static bool isVarying(const Instruction &instruction) {
  if (instruction.opcode == Opcode::OpGroupNonUniformBallotBitCount ||
      instruction.isBetween(Opcode::OpGroupNonUniformIAdd,
                            Opcode::OpGroupNonUniformLogicalXor))
    return instruction.get<spv::GroupOperation>(1) !=
           spv::GroupOperation::Reduce;
  return (instruction.isAtomic() &&
          instruction.opcode != Opcode::OpAtomicLoad) ||
         instruction.opcode == Opcode::OpGroupNonUniformElect ||
         instruction.opcode == Opcode::OpGroupNonUniformInverseBallot ||
         instruction.opcode == Opcode::OpReadClockKHR;
}

GraphBuilder::Operand GraphBuilder::translate(const Instruction &instruction) {
  size_t count = countCells(instruction.type);
  switch (instruction.opcode) {
  case Opcode::OpVariable: {
    // The variable starts afresh in each call, even within a loop.
    Operand pointer = allocate(binary.getPointee(instruction), unknown);
    store(pointer, getNodes(instruction[1], pointer.cellCount));
    return pointer;
  }
  case Opcode::OpLoad:
    return {load(get(instruction[0]), count, &instruction)};
  case Opcode::OpStore:
    store(get(instruction[0]), get(instruction[1]).nodes);
    return {};
  case Opcode::OpCopyMemory: {
    Operand target = get(instruction[0]);
    store(target, load(get(instruction[1]), target.cellCount, &instruction));
    return {};
  }
  case Opcode::OpAccessChain:
  case Opcode::OpInBoundsAccessChain:
    return translateAccessChain(instruction);
  case Opcode::OpCopyObject:
  case Opcode::OpCopyLogical:
    return get(instruction[0]);
  case Opcode::OpPhi: {
    Nodes phis;
    while (phis.size() < count)
      phis.push_back(addNode({Kind::Phi, current, &instruction}));
    frames.back().phis.push_back(&instruction);
    return {phis};
  }
  case Opcode::OpExtInst: {
    StringRef set = binary.get(instruction[0]).getString(0);
    Opcode opcode = getExtendedOpcode(instruction[1]);
    if (set == "GLSL.std.450" && opcode != Opcode::OpNop)
      return {translateArithmetic(instruction, opcode, instruction.from(2))};
    break;
  }
  default:
    if (isFoldable(instruction.opcode) || isStep(instruction.opcode))
      return {translateArithmetic(instruction, instruction.opcode,
                                  instruction.operands)};
    if (std::optional<Nodes> nodes = translateComposite(instruction))
      return {*nodes};
  }
  return {translateOther(instruction, isVarying(instruction))};
}

GraphBuilder::Operand
GraphBuilder::translateAccessChain(const Instruction &chain) {
  Operand pointer = get(chain[0]);
  for (Id index : chain.from(1)) {
    Scalar constant = module.constants.get(index);
    std::optional<unsigned> offset;
    if (constant.bits.isKnown() && constant.defaults.none())
      offset = types.getCellOffset(pointer.exactType, constant.bits.value);
    if (!offset) {
      pointer.exactType = 0;
      llvm::append_range(pointer.nodes, get(index).nodes);
      continue;
    }
    pointer.exactType =
        types.getPartType(pointer.exactType, constant.bits.value);
    pointer.firstCell += *offset;
    pointer.cellCount = countCells(pointer.exactType);
  }
  if (pointer.nodes.size() > 1)
    pointer.nodes = {addOpaque(pointer.nodes, &chain)};
  return pointer;
}

/// Where a part's nodes start among those of `composite`, if it has its own.
std::optional<unsigned> GraphBuilder::findPart(Id composite,
                                               ArrayRef<uint32_t> indices) {
  Id type = binary.get(composite).type;
  unsigned start = 0;
  for (uint32_t index : indices) {
    std::optional<unsigned> offset = types.getCellOffset(type, index);
    if (!offset)
      return std::nullopt;
    start += *offset;
    type = types.getPartType(type, index);
  }
  return start;
}

std::optional<GraphBuilder::Nodes>
GraphBuilder::translateComposite(const Instruction &instruction) {
  const TypeFacts &type = types.get(instruction.type);
  auto getAll = [&](Id id) {
    return getNodes(id, countCells(binary.get(id).type));
  };
  Nodes nodes;
  if (instruction.opcode == Opcode::OpCompositeExtract) {
    std::optional<unsigned> start =
        findPart(instruction[0], instruction.from(1));
    if (!start)
      return std::nullopt;
    llvm::append_range(nodes, llvm::drop_begin(getAll(instruction[0]), *start));
    nodes.truncate(std::min<size_t>(nodes.size(), type.cellCount));
  } else if (!type.isSplit) {
    return std::nullopt;
  } else if (instruction.opcode == Opcode::OpCompositeConstruct) {
    for (Id part : instruction.operands)
      llvm::append_range(nodes, getAll(part));
  } else if (instruction.opcode == Opcode::OpCompositeInsert) {
    std::optional<unsigned> start =
        findPart(instruction[1], instruction.from(2));
    Nodes part = getAll(instruction[0]);
    nodes = getAll(instruction[1]);
    if (!start || *start + part.size() > nodes.size())
      return std::nullopt;
    llvm::copy(part, nodes.begin() + *start);
  } else if (instruction.opcode == Opcode::OpVectorShuffle) {
    Nodes both = getAll(instruction[0]);
    llvm::append_range(both, getAll(instruction[1]));
    for (uint32_t index : instruction.from(2))
      nodes.push_back(index < both.size() ? both[index] : unknown);
  } else {
    return std::nullopt;
  }
  return fit(nodes, type.cellCount);
}

GraphBuilder::Nodes
GraphBuilder::translateArithmetic(const Instruction &instruction, Opcode opcode,
                                  ArrayRef<Id> operands) {
  size_t count = countCells(instruction.type);
  size_t arity = opcode == Opcode::OpSelect ? 3 : 2;
  if (operands.size() != arity && (instruction.isDivision() || isStep(opcode)))
    return Nodes(count, unknown);
  SmallVector<Nodes, 3> inputs;
  for (Id id : operands.take_front(arity)) {
    // A selection of composites may have one condition for all their parts.
    bool isShared = opcode == Opcode::OpSelect && inputs.empty() &&
                    countCells(binary.get(id).type) == 1;
    inputs.push_back(isShared ? Nodes(count, getNodes(id, 1).front())
                              : getNodes(id, count));
  }
  unsigned width = getWidth(binary.getScalarType(instruction.type));
  Nodes results;
  for (size_t i = 0; i < count; ++i) {
    Nodes components;
    for (const Nodes &input : inputs)
      components.push_back(input[i]);
    results.push_back(addArithmetic(opcode, components, width, &instruction));
  }
  return results;
}

/// The result depends on every operand, and on all that they point to, which
/// the instruction may also write.
GraphBuilder::Nodes GraphBuilder::translateOther(const Instruction &instruction,
                                                 bool isVarying) {
  Nodes inputs;
  MemoryId written = noMemory;
  SmallVector<Operand, 1> pointers;
  instruction.forEachValue([&](Id id) {
    if (budget.isSpent())
      return;
    Operand operand = get(id);
    if (operand.cellCount == 0) {
      if (binary.getTypeOf(id).opcode == Opcode::OpTypePointer)
        written = written == noMemory ? operand.memory : anyMemory;
      return llvm::append_range(inputs, operand.nodes);
    }
    llvm::append_range(inputs, load(operand, 1, &instruction));
    pointers.push_back(operand);
  });

  // An instruction with no result is there for its effect. After a barrier or
  // an atomic, the writes of other invocations may show.
  if (!instruction.result || instruction.isAtomic() ||
      instruction.opcode == Opcode::OpFunctionCall)
    written = anyMemory;
  if (written != noMemory && instruction.opcode != Opcode::OpArrayLength)
    graph.blocks[current].written.push_back(written);
  if (isVarying || !instruction.result)
    noteEffect(inputs);

  NodeId result = none;
  if (isVarying)
    result = addNode({Kind::Varying, current, &instruction});
  else if (instruction.opcode == Opcode::OpAtomicLoad ||
           instruction.opcode == Opcode::OpImageRead)
    result = addRead(anyMemory, inputs, &instruction);
  else if (isSubgroupOperation(instruction))
    result = addRead(noMemory, inputs, &instruction);
  else
    result = addOpaque(inputs, &instruction);
  for (const Operand &pointer : pointers)
    store(pointer, {result});
  return Nodes(countCells(instruction.type), result);
}
