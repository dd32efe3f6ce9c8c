//===- BinaryCode.cpp - The blocks and effects of a binary's functions ----===//

#include "BinaryCode.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using readers::FlowBlock;

BinaryCode::BinaryCode(const Module &module)
    : module(module), types(module),
      functions(module.binary.getFunctions().size()) {
  for (const Instruction &global : module.binary.getGlobals()) {
    entryCount += global.opcode == Opcode::OpEntryPoint;
    usesVulkanMemoryModel |=
        global.opcode == Opcode::OpMemoryModel &&
        global.get<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan;
    hasRelaxedPrecision |=
        global.opcode == Opcode::OpDecorate &&
        global.get<spv::Decoration>(1) == spv::Decoration::RelaxedPrecision;
    for (const Scalar &scalar : module.constants.getComponents(global.result))
      hasZeroDivision |= scalar.zeroDivision != nullptr;
  }
}

size_t BinaryCode::getCaseWords(const Instruction &branch) const {
  return module.binary.getTypeOf(branch[0])[0] > 32 ? 2 : 1;
}

/// The default of a switch comes last.
static SmallVector<Id, 2> getSuccessors(const BinaryCode &code,
                                        const Instruction &branch) {
  if (branch.opcode == Opcode::OpBranch)
    return {branch[0]};
  if (branch.opcode == Opcode::OpBranchConditional)
    return {branch[1], branch[2]};
  if (branch.opcode != Opcode::OpSwitch)
    return {};
  SmallVector<Id, 2> successors;
  size_t words = code.getCaseWords(branch);
  for (size_t next = 2 + words; next < branch.operands.size();
       next += words + 1)
    successors.push_back(branch[next]);
  successors.push_back(branch[1]);
  return successors;
}

void BinaryCode::findBlocks(FunctionCode &code) const {
  ArrayRef<Instruction> rest = code.function->body.drop_front().drop_back();
  auto isLabel = [](const Instruction &instruction) {
    return instruction.opcode == Opcode::OpLabel;
  };
  code.parameters = rest.take_until(isLabel);
  for (rest = rest.drop_until(isLabel); !rest.empty();) {
    size_t length = 1 + rest.drop_front().take_until(isLabel).size();
    code.blockOfLabel[rest.front().result] = code.blocks.size();
    code.blocks.push_back(
        {rest.take_front(length), getSuccessors(*this, rest[length - 1])});
    rest = rest.drop_front(length);
  }

  auto find = [&](Id label) {
    return code.blockOfLabel.lookup_or(label, FlowBlock::none);
  };
  std::vector<FlowBlock> blocks;
  for (const FunctionCode::BasicBlock &block : code.blocks) {
    FlowBlock &flow = blocks.emplace_back();
    for (Id successor : block.successors)
      flow.successors.push_back(find(successor));
    if (llvm::is_contained(flow.successors, FlowBlock::none))
      return;
    const Instruction &merge = block.instructions.take_back(2).front();
    if (merge.opcode == Opcode::OpLoopMerge)
      flow.continueTarget = find(merge[1]);
    if (merge.opcode == Opcode::OpLoopMerge ||
        merge.opcode == Opcode::OpSelectionMerge)
      flow.merge = find(merge[0]);
  }
  if (!blocks.empty())
    code.graph.emplace(std::move(blocks));
}

void BinaryCode::findEffects(FunctionCode &code) const {
  const Binary &binary = module.binary;
  readers::FunctionEffects &effects = code.effects;
  effects.size = code.function->body.size();
  effects.branches = llvm::any_of(code.blocks, [](const auto &block) {
    return block.successors.size() > 1;
  });
  for (const Instruction *variable : code.function->variables) {
    auto storage = variable->get<spv::StorageClass>(0);
    Id block = module.types.get(binary.getPointee(*variable)).element;
    std::optional<uint32_t> builtIn =
        binary.getDecoration(variable->result, spv::Decoration::BuiltIn);
    if (storage == spv::StorageClass::Uniform &&
        !binary.getDecoration(block, spv::Decoration::BufferBlock))
      continue;
    if (auto space = readers::getSPIRVSpace((*variable)[0]))
      effects.addAccess(*space);
    else
      effects.varies |= !builtIn || !readers::isSPIRVUniformBuiltIn(*builtIn);
  }
  for (const Instruction &instruction : code.function->body) {
    const readers::DataType &type = types.get(instruction.type);
    if (type.space &&
        (type.isPhysical || instruction.opcode == Opcode::OpFunctionParameter))
      effects.addAccess(*type.space);
    uint32_t opcode = llvm::to_underlying(instruction.opcode);
    effects.usesSubgroup |=
        readers::isSPIRVSubgroupOperation(opcode) || type.holdsMatrices;
    if (readers::accessesSPIRVImage(opcode))
      effects.addAccess(program::Space::Image);
    if (instruction.isFromExtension() &&
        (readers::isSPIRVSplitBarrier(opcode) ||
         !readers::isSPIRVInstructionRead(opcode)))
      effects.addUnread();
    if (instruction.opcode != Opcode::OpControlBarrier)
      continue;
    auto get = [&](size_t operand) {
      return module.constants.get(instruction[operand]).bits.value;
    };
    effects.addBarrier(
        readers::getSPIRVBarrier(get(0), get(1), get(2), usesVulkanMemoryModel),
        getPlace(instruction));
  }
  for (const Instruction *call : code.function->calls)
    effects.addCallee(get(binary.getFunction(call->getCallee())).effects);
}

void BinaryCode::add(const EntryPoint &entry) {
  const Binary &binary = module.binary;
  for (const Function *function : entry.functions) {
    FunctionCode &code = functions[function - binary.getFunctions().data()];
    if (std::exchange(code.function, function))
      continue;
    // glslang appends the parameter types to a name, after a parenthesis.
    Id id = function->getHeader().result;
    code.name = binary.getName(id).split('(').first.str();
    if (code.name.empty())
      code.name = "%" + std::to_string(id);
    findBlocks(code);
    findEffects(code);
  }
}
