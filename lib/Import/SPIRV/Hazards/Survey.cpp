//===- Survey.cpp - Whether code can hold a hazard ------------------------===//

#include "SPIRV/Hazards/Survey.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

bool import::isWorkgroupBarrier(const Module &module,
                                const Instruction &instruction) {
  return instruction.opcode == Opcode::OpControlBarrier &&
         module.constants.is(instruction[0], spv::Scope::Workgroup);
}

bool import::isSubgroupOperation(const Instruction &instruction) {
  return instruction.opcode >= Opcode::OpGroupNonUniformElect &&
         (!getSubgroupClass(instruction).empty() ||
          instruction.opcode == Opcode::OpSubgroupReadInvocationKHR ||
          instruction.isBetween(Opcode::OpSubgroupBallotKHR,
                                Opcode::OpSubgroupAllEqualKHR));
}

bool import::isStep(Opcode opcode) {
  Instruction instruction{opcode};
  return instruction.isBetween(Opcode::OpIAdd, Opcode::OpFSub) ||
         instruction.isBetween(Opcode::OpShiftRightLogical,
                               Opcode::OpShiftLeftLogical);
}

bool import::endsInvocation(Opcode opcode) {
  return opcode == Opcode::OpKill || opcode == Opcode::OpTerminateInvocation ||
         opcode == Opcode::OpEmitMeshTasksEXT ||
         opcode == Opcode::OpTerminateRayKHR ||
         opcode == Opcode::OpIgnoreIntersectionKHR;
}

std::optional<LaneOperand>
import::getLaneOperand(const Instruction &instruction) {
  if (instruction.opcode < Opcode::OpGroupNonUniformBroadcast)
    return std::nullopt;
  // A mask or a distance that is as large as the subgroup leaves it from every
  // lane.
  if (instruction.opcode == Opcode::OpGroupNonUniformBroadcast ||
      instruction.isBetween(Opcode::OpGroupNonUniformShuffle,
                            Opcode::OpGroupNonUniformShuffleDown))
    return LaneOperand{"lane_index", instruction[2]};
  if (instruction.opcode == Opcode::OpSubgroupReadInvocationKHR)
    return LaneOperand{"lane_index", instruction[1]};
  StringRef kind = getSubgroupClass(instruction);
  if ((kind == "clustered" || kind == "rotate") && instruction[3] != 0)
    return LaneOperand{"cluster_size", instruction[3]};
  return std::nullopt;
}

Survey::Survey(const Module &module) : module(module) {
  for (const Instruction &global : module.binary.getGlobals())
    for (const Scalar &scalar : module.constants.getComponents(global.result))
      hasUndefinedConstant |= scalar.zeroDivision != nullptr;
}

void Survey::add(const EntryPoint &entry) {
  for (const Function *function : entry.functions)
    if (!summaries.contains(function))
      summaries.insert({function, summarize(*function)});
}

bool Survey::mayBeZero(Id id) const {
  const Binary &binary = module.binary;
  if (binary.isGlobal(id))
    return llvm::any_of(module.constants.getComponents(id),
                        [](const Scalar &scalar) {
                          return scalar.bits.is(0) || scalar.defaults.any();
                        });
  const Instruction &value = binary.get(id);
  if (value.opcode == Opcode::OpLoad) {
    auto storage = binary.getTypeOf(value[0]).get<spv::StorageClass>(0);
    return storage == spv::StorageClass::Function ||
           storage == spv::StorageClass::Private;
  }
  return binary.getScalarType(value.type).opcode == Opcode::OpTypeInt;
}

bool Survey::mayBeZeroStep(Id step, function_ref<bool(Id)> isCounter) const {
  const Instruction &sum = module.binary.get(step);
  return isStep(sum.opcode) && ((isCounter(sum[0]) && mayBeZero(sum[1])) ||
                                (isCounter(sum[1]) && mayBeZero(sum[0])));
}

bool Survey::isStepOrDivisor(const Instruction &instruction,
                             bool isInLoop) const {
  const Binary &binary = module.binary;
  if (instruction.isDivision())
    return mayBeZero(instruction[1]);
  if (!isInLoop)
    return false;
  if (instruction.opcode == Opcode::OpStore)
    return mayBeZeroStep(instruction[1], [&](Id id) {
      return binary.get(id).opcode == Opcode::OpLoad;
    });
  return isStep(instruction.opcode) &&
         mayBeZeroStep(instruction.result, [&](Id id) {
           return binary.get(id).opcode == Opcode::OpPhi;
         });
}

Summary Survey::summarize(const Function &function) const {
  Summary summary;
  summary.hasStepOrDivisor = hasUndefinedConstant;
  // The blocks outside every construct form a chain, of which this is the next.
  Id nextOuterBlock = 0;
  bool isNested = false, hasBranched = false, hasLoop = false;
  bool blockHasBarrier = false, hasLateBarrier = false, hasEarlyExit = false;
  for (const Instruction &instruction : function.body) {
    Summary callee;
    switch (instruction.opcode) {
    case Opcode::OpLabel:
      blockHasBarrier = false;
      isNested = nextOuterBlock != 0 && instruction.result != nextOuterBlock;
      break;
    case Opcode::OpLoopMerge:
      hasLoop = true;
      // The header belongs to the loop, with any barrier that it holds.
      summary.hasGuardedBarrier |= blockHasBarrier;
      [[fallthrough]];
    case Opcode::OpSelectionMerge:
      hasBranched = true;
      [[fallthrough]];
    case Opcode::OpBranch:
      if (!std::exchange(isNested, true))
        nextOuterBlock = instruction[0];
      break;
    case Opcode::OpReturn:
    case Opcode::OpReturnValue:
      hasEarlyExit |= isNested;
      break;
    case Opcode::OpFunctionCall:
      callee = get(module.binary.getFunction(instruction[0]));
      break;
    default:
      callee = {isWorkgroupBarrier(module, instruction), false,
                isStepOrDivisor(instruction, hasLoop),
                getLaneOperand(instruction).has_value(),
                endsInvocation(instruction.opcode)};
    }
    summary.hasBarrier |= callee.hasBarrier;
    blockHasBarrier |= callee.hasBarrier;
    summary.hasGuardedBarrier |=
        callee.hasGuardedBarrier || (callee.hasBarrier && isNested);
    summary.hasStepOrDivisor |= callee.hasStepOrDivisor;
    summary.hasLaneUse |= callee.hasLaneUse;
    hasLateBarrier |=
        callee.hasBarrier && (hasBranched || summary.mayEndInvocation);
    hasEarlyExit |= callee.mayEndInvocation;
    summary.mayEndInvocation |= callee.mayEndInvocation;
  }
  summary.hasGuardedBarrier |= hasLateBarrier && hasEarlyExit;
  return summary;
}
