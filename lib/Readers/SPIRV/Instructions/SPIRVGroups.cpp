//===- SPIRVGroups.cpp - SPIR-V's builtins and subgroup operations --------===//

#include "SPIRVNumbers.h"
#include "SPIRVTranslator.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using llvm::ArrayRef;
using program::LaneClaim;
using program::Opcode;
using program::Position;
using program::Reduction;
using program::ShuffleKind;
using spv::BuiltIn;
using spv::GroupOperation;

//===----------------------------------------------------------------------===//
// Builtins
//===----------------------------------------------------------------------===//

bool readers::isSPIRVUniformBuiltIn(uint32_t builtIn) {
  return llvm::is_contained({BuiltIn::WorkgroupId, BuiltIn::WorkgroupSize,
                             BuiltIn::NumWorkgroups, BuiltIn::SubgroupSize,
                             BuiltIn::NumSubgroups, BuiltIn::DeviceIndex,
                             BuiltIn::DrawIndex, BuiltIn::ViewIndex},
                            BuiltIn{builtIn});
}

/// One component of a builtin that is no set of lanes, or none if it is not
/// followed.
static NodeId getComponent(Builder &builder, BuiltIn builtIn, unsigned axis) {
  auto getAxis = [&](Position x) {
    return builder.position(
        static_cast<Position>(llvm::to_underlying(x) + axis));
  };
  switch (builtIn) {
  case BuiltIn::LocalInvocationId:
    return getAxis(Position::LocalX);
  case BuiltIn::WorkgroupId:
    return getAxis(Position::GroupX);
  case BuiltIn::NumWorkgroups:
    return getAxis(Position::GroupCountX);
  case BuiltIn::WorkgroupSize:
    return getAxis(Position::SizeX);
  case BuiltIn::GlobalInvocationId:
    return builder.globalId(axis);
  case BuiltIn::LocalInvocationIndex:
    return builder.localIndex();
  case BuiltIn::SubgroupId:
    return builder.position(Position::Subgroup);
  case BuiltIn::NumSubgroups:
    return builder.position(Position::SubgroupCount);
  case BuiltIn::SubgroupSize:
    return builder.position(Position::SubgroupSize);
  case BuiltIn::SubgroupLocalInvocationId:
    return builder.position(Position::Lane);
  default:
    return noNode;
  }
}

/// The set of lanes that `builtIn` is, or nothing.
static Scalars getLaneMask(Builder &builder, BuiltIn builtIn) {
  auto getLane = [&](uint64_t addend) {
    return combineWith(builder, Opcode::Add, builder.position(Position::Lane),
                       addend);
  };
  auto getRange = [&](NodeId first, NodeId end) {
    Scalars set = getLanesBelow(builder, end);
    for (auto [word, before] : llvm::zip(set, getLanesBelow(builder, first)))
      word = builder.binary(Opcode::Xor, word, before);
    return set;
  };
  switch (builtIn) {
  case BuiltIn::SubgroupLtMask:
  case BuiltIn::SubgroupLeMask:
    return getLanesBelow(builder, getLane(builtIn == BuiltIn::SubgroupLeMask));
  case BuiltIn::SubgroupEqMask:
    return getRange(builder.position(Position::Lane), getLane(1));
  case BuiltIn::SubgroupGeMask:
  case BuiltIn::SubgroupGtMask: {
    NodeId first = getLane(builtIn == BuiltIn::SubgroupGtMask);
    return getRange(first, builder.position(Position::SubgroupSize));
  }
  default:
    return {};
  }
}

Scalars SPIRVTranslator::loadBuiltIn(const Pointee &input) {
  BuiltIn builtIn{*input.builtIn};
  const DataType &type = *input.type;
  bool isPart = input.component != noNode;
  std::optional<uint64_t> axis =
      isPart ? builder.getConstant(input.component) : std::nullopt;

  Scalars scalars = getLaneMask(builder, builtIn);
  if (scalars.empty() && axis && *axis < 3)
    scalars = {getComponent(builder, builtIn, *axis)};
  else if (scalars.empty())
    while (scalars.size() != (isPart || type.isSequence() ? 3 : 1))
      scalars.push_back(getComponent(builder, builtIn, scalars.size()));
  if (scalars.front() == noNode || type.widths.empty())
    return isSPIRVUniformBuiltIn(*input.builtIn)
               ? getOpaque(builder, type, *input.builtIn, {})
               : getUnknown(builder, type);
  if (isPart)
    scalars = {pick(builder, scalars, input.component)};
  for (NodeId &scalar : scalars)
    scalar = builder.resize(scalar, type.widths.front(), /*isSigned=*/false);
  return scalars;
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

/// How a reduction or a scan combines values, if `opcode` is one.
static std::optional<Opcode> getCombiner(Op opcode) {
  switch (opcode) {
  case Op::OpGroupNonUniformIAdd:
  case Op::OpGroupIAdd:
  case Op::OpGroupIAddNonUniformAMD:
    return Opcode::Add;
  case Op::OpGroupNonUniformIMul:
  case Op::OpGroupIMulKHR:
    return Opcode::Mul;
  case Op::OpGroupNonUniformSMin:
  case Op::OpGroupSMin:
  case Op::OpGroupSMinNonUniformAMD:
    return Opcode::MinS;
  case Op::OpGroupNonUniformUMin:
  case Op::OpGroupUMin:
  case Op::OpGroupUMinNonUniformAMD:
    return Opcode::MinU;
  case Op::OpGroupNonUniformSMax:
  case Op::OpGroupSMax:
  case Op::OpGroupSMaxNonUniformAMD:
    return Opcode::MaxS;
  case Op::OpGroupNonUniformUMax:
  case Op::OpGroupUMax:
  case Op::OpGroupUMaxNonUniformAMD:
    return Opcode::MaxU;
  case Op::OpGroupNonUniformBitwiseAnd:
  case Op::OpGroupNonUniformLogicalAnd:
    return Opcode::And;
  case Op::OpGroupNonUniformBitwiseOr:
  case Op::OpGroupNonUniformLogicalOr:
    return Opcode::Or;
  case Op::OpGroupNonUniformBitwiseXor:
  case Op::OpGroupNonUniformLogicalXor:
    return Opcode::Xor;
  case Op::OpGroupNonUniformFAdd:
  case Op::OpGroupNonUniformFMul:
  case Op::OpGroupNonUniformFMin:
  case Op::OpGroupNonUniformFMax:
  case Op::OpGroupFAdd:
  case Op::OpGroupFMulKHR:
  case Op::OpGroupFMin:
  case Op::OpGroupFMax:
  case Op::OpGroupFAddNonUniformAMD:
  case Op::OpGroupFMinNonUniformAMD:
  case Op::OpGroupFMaxNonUniformAMD:
    return Opcode::Opaque;
  default:
    return std::nullopt;
  }
}

bool readers::takesSPIRVGroupOperation(uint32_t opcode) {
  return Op{opcode} == Op::OpGroupNonUniformBallotBitCount ||
         getCombiner(Op{opcode});
}

/// Whether `opcode` is of the extensions that came before SPIR-V 1.3, whose
/// instructions have no execution scope.
static bool isUnscoped(Op opcode) {
  return llvm::is_contained(
      {Op::OpSubgroupBallotKHR, Op::OpSubgroupFirstInvocationKHR,
       Op::OpSubgroupAllKHR, Op::OpSubgroupAnyKHR, Op::OpSubgroupAllEqualKHR,
       Op::OpSubgroupReadInvocationKHR},
      opcode);
}

static bool isGroupOperation(Op opcode) {
  return Op::OpGroupAll <= opcode && opcode <= Op::OpGroupSMax;
}

static bool isNonUniformOperation(Op opcode) {
  return (Op::OpGroupNonUniformElect <= opcode &&
          opcode <= Op::OpGroupNonUniformQuadSwap) ||
         opcode == Op::OpGroupNonUniformRotateKHR;
}

bool readers::isSPIRVSubgroupOperation(uint32_t number) {
  Op opcode{number};
  return isGroupOperation(opcode) || isNonUniformOperation(opcode) ||
         isUnscoped(opcode) || getCombiner(opcode);
}

static GroupOperation getGroupOperation(const SPIRVOperation &operation) {
  return GroupOperation{operation.literals.empty() ? 0 : operation.literals[0]};
}

Scalars SPIRVTranslator::translateReduction(const SPIRVOperation &operation,
                                            Opcode combiner) {
  Reduction reduction{combiner};
  NodeId cluster = noNode;
  switch (getGroupOperation(operation)) {
  case GroupOperation::Reduce:
    break;
  case GroupOperation::InclusiveScan:
    reduction.kind = Reduction::Kind::InclusiveScan;
    break;
  case GroupOperation::ExclusiveScan:
    reduction.kind = Reduction::Kind::ExclusiveScan;
    break;
  case GroupOperation::ClusteredReduce:
    cluster = builder.resize(getOperand(operation, 2), 32, /*isSigned=*/false);
    claimLanes(builder, LaneClaim::ClusterSize, cluster);
    break;
  default:
    return translateOther(operation);
  }
  if (spv::Scope{getEnumerator(operation, 0)} == spv::Scope::Workgroup) {
    reduction.scope = program::Scope::Workgroup;
    builder.barrier({program::Scope::Workgroup,
                     {},
                     program::Scope::Workgroup,
                     "reduction over the workgroup"});
  }
  return mapComponents(
      operation, 1,
      [&](const Scalars &in) {
        return builder.reduce(reduction, in[0], cluster);
      },
      /*first=*/1);
}

SPIRVTranslator::Result
SPIRVTranslator::translateLaneSet(const SPIRVOperation &operation) {
  if (operation.operands.size() < 2 ||
      operation.operands[1].scalars.size() != laneSetWords)
    return std::nullopt;
  ArrayRef<NodeId> set = operation.operands[1].scalars;
  auto getLane = [&] { return builder.position(Position::Lane); };
  switch (Op opcode{operation.opcode}; opcode) {
  case Op::OpGroupNonUniformInverseBallot:
    return Scalars{containsLane(builder, set, getLane())};
  case Op::OpGroupNonUniformBallotBitExtract: {
    NodeId lane = getOperand(operation, 2);
    NodeId exists = combine(builder, Opcode::LessU, lane,
                            builder.position(program::Position::SubgroupSize));
    return Scalars{leaveUndefinedIf(builder, builder.invert(exists),
                                    containsLane(builder, set, lane))};
  }
  case Op::OpGroupNonUniformBallotFindLSB:
  case Op::OpGroupNonUniformBallotFindMSB:
    return Scalars{
        findLane(builder, set, opcode == Op::OpGroupNonUniformBallotFindMSB)};
  case Op::OpGroupNonUniformBallotBitCount: {
    GroupOperation kind = getGroupOperation(operation);
    NodeId limit = kind == GroupOperation::Reduce
                       ? builder.position(Position::SubgroupSize)
                       : combineWith(builder, Opcode::Add, getLane(),
                                     kind == GroupOperation::InclusiveScan);
    return Scalars{countLanes(builder, set, limit)};
  }
  default:
    return std::nullopt;
  }
}

SPIRVTranslator::Result
SPIRVTranslator::translateGroup(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  if (std::optional<Opcode> combiner = getCombiner(opcode))
    return translateReduction(operation, *combiner);
  size_t first = isUnscoped(opcode) ? 0 : 1;
  if (first != 0 &&
      spv::Scope{getEnumerator(operation, 0)} != spv::Scope::Subgroup)
    return translateUnread(operation);
  auto broadcastFirst = [&](NodeId value) {
    return builder.add(Opcode::BroadcastFirst, builder.getWidth(value), value);
  };
  auto mapShuffle = [&](ShuffleKind kind) {
    return mapComponents(
        operation, 2,
        [&](const Scalars &in) { return shuffle(builder, kind, in[0], in[1]); },
        first);
  };

  switch (opcode) {
  case Op::OpGroupNonUniformElect:
    return Scalars{builder.add(Opcode::Elect, 1, {})};
  case Op::OpGroupNonUniformAll:
  case Op::OpSubgroupAllKHR:
  case Op::OpGroupAll:
    return Scalars{
        vote(builder, getOperand(operation, first), /*needsAll=*/true)};
  case Op::OpGroupNonUniformAny:
  case Op::OpSubgroupAnyKHR:
  case Op::OpGroupAny:
    return Scalars{
        vote(builder, getOperand(operation, first), /*needsAll=*/false)};
  case Op::OpGroupNonUniformAllEqual:
  case Op::OpSubgroupAllEqualKHR: {
    if (first >= operation.operands.size())
      return std::nullopt;
    Scalars same{builder.constant(1, 1)};
    // The two zeros are equal floats, and NaN equals nothing.
    const Term &operand = operation.operands[first];
    for (NodeId value : operand.scalars)
      same.push_back(
          operand.type->holdsIntegers
              ? builder.binary(Opcode::Equal, value, broadcastFirst(value))
              : builder.add(Opcode::Opaque, 1, {value, broadcastFirst(value)},
                            getFunction(operation)));
    return Scalars{vote(builder, combineAll(builder, Opcode::And, same),
                        /*needsAll=*/true)};
  }
  case Op::OpGroupNonUniformBallot:
  case Op::OpSubgroupBallotKHR:
    return ballot(builder, getOperand(operation, first));
  case Op::OpGroupNonUniformBroadcastFirst:
  case Op::OpSubgroupFirstInvocationKHR:
    return mapComponents(
        operation, 1, [&](const Scalars &in) { return broadcastFirst(in[0]); },
        first);
  case Op::OpGroupNonUniformBroadcast:
  case Op::OpSubgroupReadInvocationKHR:
  case Op::OpGroupBroadcast:
    return mapComponents(
        operation, 2,
        [&](const Scalars &in) { return broadcast(builder, in[0], in[1]); },
        first);
  case Op::OpGroupNonUniformShuffle:
    return mapShuffle(ShuffleKind::Index);
  case Op::OpGroupNonUniformShuffleXor:
    return mapShuffle(ShuffleKind::Xor);
  case Op::OpGroupNonUniformShuffleUp:
    return mapShuffle(ShuffleKind::Up);
  case Op::OpGroupNonUniformShuffleDown:
    return mapShuffle(ShuffleKind::Down);
  case Op::OpGroupNonUniformQuadBroadcast:
    return mapComponents(
        operation, 2,
        [&](const Scalars &in) {
          return broadcastInQuad(builder, in[0], in[1]);
        },
        first);
  case Op::OpGroupNonUniformQuadSwap:
    // The directions 0, 1 and 2 flip the bits 1, 2 and 3 of the lane.
    return mapComponents(
        operation, 2,
        [&](const Scalars &in) {
          return shuffle(builder, ShuffleKind::Xor, in[0],
                         combineWith(builder, Opcode::Add, in[1], 1));
        },
        first);
  case Op::OpGroupNonUniformRotateKHR:
    if (operation.operands.size() < 4)
      return mapShuffle(ShuffleKind::Rotate);
    claimLanes(builder, LaneClaim::RotateWidth, getOperand(operation, 3));
    return mapComponents(
        operation, 3,
        [&](const Scalars &in) {
          return rotateWithin(builder, in[0], in[1], in[2]);
        },
        first);
  default:
    return translateLaneSet(operation);
  }
}
