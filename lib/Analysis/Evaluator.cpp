//===- Evaluator.cpp - Integer ranges on demand ---------------------------===//

#include "Evaluator.h"
#include "ControlFlow.h"
#include "SPIRVFacts.h"
#include "gpu-validation/Analysis/Layout.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Values further than this from the one asked for count as unbounded.
static constexpr unsigned maxDepth = 256;
/// So do the results of calls once this many have been entered.
static constexpr unsigned maxFrames = 256;

static bool hasSingleReturn(FunctionOpInterface function) {
  Region &body = function.getFunctionBody();
  if (!body.hasOneBlock() || !isReturn(&body.front().back()))
    return false;
  // Only the spirv dialect can return from within a region.
  return !isSPIRVOp(function) || llvm::none_of(body.front(), [](Operation &op) {
    return op.getNumRegions() != 0;
  });
}

std::optional<Position>
gpu_validation::matchPosition(Value value, SymbolTableCollection &symbols) {
  using Kind = Position::Kind;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    static constexpr Kind launchArguments[] = {
        Kind::GroupId, Kind::LocalId, Kind::GroupCount, Kind::WorkgroupSize};
    unsigned number = argument.getArgNumber();
    Block *block = argument.getOwner();
    if (isa<gpu::LaunchOp>(block->getParentOp()) && block->isEntryBlock() &&
        number < gpu::LaunchOp::kNumConfigRegionAttributes)
      return Position{launchArguments[number / 3], number % 3};
    return std::nullopt;
  }
  auto along = [](Kind kind) {
    return [kind](auto op) {
      return Position{kind, static_cast<unsigned>(op.getDimension())};
    };
  };
  return llvm::TypeSwitch<Operation *, std::optional<Position>>(
             value.getDefiningOp())
      .Case<gpu::ThreadIdOp>(along(Kind::LocalId))
      .Case<gpu::GlobalIdOp>(along(Kind::GlobalId))
      .Case<gpu::BlockIdOp>(along(Kind::GroupId))
      .Case<gpu::BlockDimOp>(along(Kind::WorkgroupSize))
      .Case<gpu::GridDimOp>(along(Kind::GroupCount))
      .Case([](gpu::SubgroupSizeOp) { return Position{Kind::SubgroupSize}; })
      .Case([](gpu::NumSubgroupsOp) { return Position{Kind::SubgroupCount}; })
      .Case([](gpu::LaneIdOp) { return Position{Kind::Lane}; })
      .Default([&](Operation *op) { return matchSPIRVPosition(op, symbols); });
}

Scenario Scenario::whole(const Extent &workgroupSize,
                         const Extent &groupCount) {
  constexpr int64_t most = std::numeric_limits<int32_t>::max();
  Scenario scenario;
  for (unsigned axis = 0; axis < 3; ++axis) {
    auto positive = [&](const Quantity &count) {
      return Quantity::bounded(std::clamp<int64_t>(count.getMin(), 1, most),
                               std::clamp<int64_t>(count.getMax(), 1, most));
    };
    scenario.workgroupSize[axis] = positive(workgroupSize[axis]);
    scenario.groupCount[axis] = positive(groupCount[axis]);
    scenario.localId[axis] =
        Quantity::bounded(0, scenario.workgroupSize[axis].getMax() - 1);
    scenario.groupId[axis] =
        Quantity::bounded(0, scenario.groupCount[axis].getMax() - 1);
  }
  return scenario;
}

Quantity Evaluator::read(Position position) {
  const Extent &id = scenario.localId;
  const Extent &size = scenario.workgroupSize;
  const Quantity &lanes = scenario.subgroupSize;
  unsigned axis = position.axis;
  readGroupId[axis] |= position.kind == Position::Kind::GlobalId ||
                       position.kind == Position::Kind::GroupId;
  readSubgroupSize |= position.kind >= Position::Kind::SubgroupSize;
  switch (position.kind) {
  case Position::Kind::LocalId:
    return id[axis];
  case Position::Kind::LocalIndex:
    return (id[2] * size[1] + id[1]) * size[0] + id[0];
  case Position::Kind::GlobalId:
    return scenario.groupId[axis] * size[axis] + id[axis];
  case Position::Kind::GroupId:
    return scenario.groupId[axis];
  case Position::Kind::WorkgroupSize:
    return size[axis];
  case Position::Kind::GroupCount:
    return scenario.groupCount[axis];
  case Position::Kind::SubgroupSize:
    return lanes;
  case Position::Kind::Lane:
    return Quantity::bounded(0, lanes.getMax() - 1);
  case Position::Kind::SubgroupCount: {
    Quantity invocations = size[0] * size[1] * size[2];
    return Quantity::bounded(
        llvm::divideCeilSigned(invocations.getMin(), lanes.getMax()),
        llvm::divideCeilSigned(invocations.getMax(), lanes.getMin()));
  }
  }
  llvm_unreachable("unknown position");
}

IntegerValueRange Evaluator::getRange(Value value, const Frame *frame) {
  IntegerValueRange any = IntegerValueRange::getMaxRange(value);
  if (any.isUninitialized() || depth == maxDepth || scenario.isSpent())
    return any;
  if (scenario.steps)
    --*scenario.steps;
  // A value that depends on itself meets this entry, and so is unbounded.
  auto [entry, isNew] = cache.try_emplace({value, frame}, any);
  if (!isNew)
    return entry->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  IntegerValueRange range = compute(value, frame);
  if (range.isUninitialized() || range.getValue().umin().getBitWidth() !=
                                     any.getValue().umin().getBitWidth())
    return any;
  // On a device an index has 32 bits. Global ids are taken to fit in them.
  if (value.getType().isIndex() && !isHost()) {
    const ConstantIntRanges &wide = range.getValue();
    if (std::optional<APInt> constant = wide.getConstantValue())
      range = ConstantIntRanges::constant(
          constant->trunc(indexBits).sext(constant->getBitWidth()));
    else if (!llvm::is_contained(readGroupId, true) &&
             !(wide.smin().isSignedIntN(indexBits) &&
               wide.smax().isSignedIntN(indexBits)))
      return any;
  }
  return cache[{value, frame}] = range;
}

ConstantIntRanges Evaluator::getRange(AffineExpr expression,
                                      unsigned dimensions, ValueRange operands,
                                      const Frame *frame) {
  SmallVector<ConstantIntRanges> ranges;
  for (Value operand : operands)
    ranges.push_back(getRange(operand, frame).getValue());
  auto infer = [&](AffineExpr part) {
    return intrange::inferAffineExpr(part,
                                     ArrayRef(ranges).take_front(dimensions),
                                     ArrayRef(ranges).drop_front(dimensions));
  };
  // Upstream would divide by zero. Inner parts are met first.
  WalkResult divisions = expression.walk([&](AffineExpr part) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    bool divides = binary && part.getKind() != AffineExprKind::Add &&
                   part.getKind() != AffineExprKind::Mul;
    return WalkResult(success(
        !divides || infer(binary.getRHS()).smin().isStrictlyPositive()));
  });
  return divisions.wasInterrupted()
             ? ConstantIntRanges::maxRange(IndexType::kInternalStorageBitWidth)
             : infer(expression);
}

std::optional<APInt> Evaluator::getConstant(Value value, const Frame *frame) {
  IntegerValueRange range = getRange(value, frame);
  return range.isUninitialized() ? std::nullopt
                                 : range.getValue().getConstantValue();
}

Quantity Evaluator::getQuantity(Value value, const Frame *frame) {
  IntegerValueRange range = getRange(value, frame);
  if (range.isUninitialized() || range.getValue().smin().getBitWidth() > 64)
    return Quantity::unknown();
  if (std::optional<APInt> constant = range.getValue().getConstantValue())
    return Quantity::byDefault(constant->getSExtValue(), defaults);
  if (!defaults.empty())
    return Quantity::unknown(defaults);
  return Quantity::bounded(range.getValue().smin().getSExtValue(),
                           range.getValue().smax().getSExtValue());
}

IntegerValueRange Evaluator::compute(Value value, const Frame *frame) {
  if (APInt constant; value.getType().isIntOrIndex() &&
                      matchPattern(value, m_ConstantInt(&constant)))
    return ConstantIntRanges::constant(constant);
  if (std::optional<Position> position = matchPosition(value, symbols)) {
    Quantity bounds = read(*position);
    unsigned width = ConstantIntRanges::getStorageBitwidth(value.getType());
    if (bounds.getMin() < 0 || !llvm::isUIntN(width, bounds.getMax()))
      return IntegerValueRange();
    return ConstantIntRanges::fromUnsigned(APInt(width, bounds.getMin()),
                                           APInt(width, bounds.getMax()));
  }
  if (auto argument = dyn_cast<BlockArgument>(value))
    return computeArgument(argument, frame);
  return computeResult(cast<OpResult>(value), frame);
}

IntegerValueRange Evaluator::computeArgument(BlockArgument argument,
                                             const Frame *frame) {
  Block *block = argument.getOwner();
  Operation *parent = block->getParentOp();
  unsigned number = argument.getArgNumber();

  if (isa<FunctionOpInterface>(parent) && block->isEntryBlock()) {
    auto passedBy = [&](CallOpInterface call, const Frame *caller) {
      OperandRange operands = call.getArgOperands();
      return number < operands.size() ? getRange(operands[number], caller)
                                      : IntegerValueRange();
    };
    if (frame)
      return passedBy(frame->call, frame->caller);
    IntegerValueRange range;
    if (callers)
      for (CallOpInterface call : callers->lookup(parent))
        range = IntegerValueRange::join(range, passedBy(call, nullptr));
    return range;
  }

  if (auto loop = dyn_cast<scf::ForOp>(parent); loop && number == 0) {
    IntegerValueRange lower = getRange(loop.getLowerBound(), frame);
    if (scenario.firstIteration)
      return lower;
    APInt first = lower.getValue().smin();
    APInt end = getRange(loop.getUpperBound(), frame).getValue().smax();
    if (loop.getUnsignedCmp() || end.sle(first))
      return IntegerValueRange();
    return ConstantIntRanges::fromSigned(first, end - 1);
  }
  if (auto loop = dyn_cast<scf::WhileOp>(parent);
      loop && block == loop.getAfterBody())
    return getRange(loop.getConditionOp().getArgs()[number], frame);
  if (!scenario.firstIteration)
    return IntegerValueRange();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(parent))
    if (OpOperand *initial = loop.getTiedLoopInit(argument))
      return getRange(initial->get(), frame);
  if (Value initial = getSPIRVLoopInit(argument))
    return getRange(initial, frame);
  return IntegerValueRange();
}

IntegerValueRange Evaluator::computeResult(OpResult result,
                                           const Frame *frame) {
  Operation *op = result.getOwner();
  auto yielded = [&](Region &region, const Frame *inner) {
    return getRange(
        region.front().getTerminator()->getOperand(result.getResultNumber()),
        inner);
  };

  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    if (std::optional<APInt> taken = getConstant(branch.getCondition(), frame))
      return yielded(op->getRegion(taken->isZero() ? 1 : 0), frame);
    return IntegerValueRange::join(yielded(op->getRegion(0), frame),
                                   yielded(op->getRegion(1), frame));
  }

  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto callee = dyn_cast_if_present<FunctionOpInterface>(
        call.resolveCallableInTable(&symbols));
    if (!callee || frames.size() == maxFrames || !hasSingleReturn(callee))
      return IntegerValueRange();
    frames.push_back(std::make_unique<Frame>(Frame{call, frame}));
    return yielded(callee.getFunctionBody(), frames.back().get());
  }

  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          op)) {
    AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
    auto pick = isa<affine::AffineMinOp>(op) ? intrange::inferMinS
                                             : intrange::inferMaxS;
    IntegerValueRange range;
    for (AffineExpr expression : map.getResults()) {
      ConstantIntRanges next =
          getRange(expression, map.getNumDims(), op->getOperands(), frame);
      range = range.isUninitialized() ? next : pick({range.getValue(), next});
    }
    return range;
  }

  auto rangeOf = [&](Value operand) { return getRange(operand, frame); };
  auto inferable = dyn_cast<InferIntRangeInterface>(op);
  if (!inferable || op->getNumRegions() != 0)
    return inferSPIRVRange(op, rangeOf, symbols, defaults);
  IntegerValueRange range;
  inferable.inferResultRangesFromOptional(
      llvm::map_to_vector(op->getOperands(), rangeOf),
      [&](Value value, const IntegerValueRange &inferred) {
        if (value == result)
          range = inferred;
      });
  return range;
}
