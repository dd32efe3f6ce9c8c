//===- HostRanges.cpp - The ranges of integers in host code ---------------===//

#include "HostRanges.h"
#include "gpu-validation/Readers/MLIR/Allocations.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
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
  return body.hasOneBlock() &&
         body.front().back().hasTrait<OpTrait::ReturnLike>();
}

IntegerValueRange HostRanges::getRange(Value value, const Frame *frame) {
  IntegerValueRange any = IntegerValueRange::getMaxRange(value);
  if (any.isUninitialized() || depth == maxDepth)
    return any;
  // A value that depends on itself meets this entry, and so is unbounded.
  auto [entry, isNew] = cache.try_emplace({value, frame}, any);
  if (!isNew)
    return entry->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  IntegerValueRange range = compute(value, frame);
  if (range.isUninitialized() || range.getValue().umin().getBitWidth() !=
                                     any.getValue().umin().getBitWidth())
    return any;
  return cache[{value, frame}] = range;
}

ConstantIntRanges HostRanges::getRange(AffineExpr expression,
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

std::optional<APInt> HostRanges::getConstant(Value value, const Frame *frame) {
  IntegerValueRange range = getRange(value, frame);
  return range.isUninitialized() ? std::nullopt
                                 : range.getValue().getConstantValue();
}

Quantity HostRanges::getQuantity(Value value) {
  IntegerValueRange range = getRange(value, nullptr);
  if (range.isUninitialized() || range.getValue().smin().getBitWidth() > 64)
    return Quantity::unknown();
  if (std::optional<APInt> constant = range.getValue().getConstantValue())
    return Quantity::known(constant->getSExtValue());
  return Quantity::bounded(range.getValue().smin().getSExtValue(),
                           range.getValue().smax().getSExtValue());
}

IntegerValueRange HostRanges::getExtent(Value memref, uint64_t dimension,
                                        const Frame *frame) {
  memref = skipMemRefCasts(memref);
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || dimension >= uint64_t(type.getRank()))
    return IntegerValueRange();
  if (!type.isDynamicDim(dimension))
    return ConstantIntRanges::constant(
        APInt(IndexType::kInternalStorageBitWidth, type.getDimSize(dimension)));
  if (!memref.getDefiningOp())
    return IntegerValueRange();
  // Each of these ops has an operand for each dynamic dimension of its result.
  ValueRange sizes =
      llvm::TypeSwitch<Operation *, ValueRange>(memref.getDefiningOp())
          .Case<memref::AllocOp, memref::AllocaOp, gpu::AllocOp>(
              [](auto op) { return op.getDynamicSizes(); })
          .Case<memref::SubViewOp, memref::ViewOp>(
              [](auto op) { return op.getSizes(); })
          .Default(ValueRange());
  if (sizes.size() != type.getNumDynamicDims())
    return IntegerValueRange();
  return getRange(sizes[type.getDynamicDimIndex(dimension)], frame);
}

std::optional<int64_t> HostRanges::getExtent(Value memref, uint64_t dimension) {
  IntegerValueRange range = getExtent(memref, dimension, nullptr);
  std::optional<APInt> size = range.isUninitialized()
                                  ? std::nullopt
                                  : range.getValue().getConstantValue();
  return size ? size->trySExtValue() : std::nullopt;
}

IntegerValueRange HostRanges::compute(Value value, const Frame *frame) {
  if (APInt constant; value.getType().isIntOrIndex() &&
                      matchPattern(value, m_ConstantInt(&constant)))
    return ConstantIntRanges::constant(constant);
  if (auto argument = dyn_cast<BlockArgument>(value))
    return computeArgument(argument, frame);
  return computeResult(cast<OpResult>(value), frame);
}

IntegerValueRange HostRanges::computeArgument(BlockArgument argument,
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
    for (CallOpInterface call : callers.lookup(parent))
      range = IntegerValueRange::join(range, passedBy(call, nullptr));
    return range;
  }

  if (auto loop = dyn_cast<scf::ForOp>(parent); loop && number == 0) {
    IntegerValueRange lower = getRange(loop.getLowerBound(), frame);
    APInt first = lower.getValue().smin();
    APInt end = getRange(loop.getUpperBound(), frame).getValue().smax();
    if (loop.getUnsignedCmp() || end.sle(first))
      return IntegerValueRange();
    return ConstantIntRanges::fromSigned(first, end - 1);
  }
  if (auto loop = dyn_cast<scf::WhileOp>(parent);
      loop && block == loop.getAfterBody())
    return getRange(loop.getConditionOp().getArgs()[number], frame);
  return IntegerValueRange();
}

IntegerValueRange HostRanges::computeResult(OpResult result,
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

  // Lowering leaves such casts between an `index` and its 64 bits.
  if (isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
      op->getNumResults() == 1 && op->getOperand(0).getType().isIntOrIndex())
    return getRange(op->getOperand(0), frame);

  if (auto dim = dyn_cast<memref::DimOp>(op))
    if (std::optional<APInt> axis = getConstant(dim.getIndex(), frame))
      if (IntegerValueRange extent =
              getExtent(dim.getSource(), axis->getLimitedValue(), frame);
          !extent.isUninitialized())
        return extent;

  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto callee = dyn_cast_if_present<FunctionOpInterface>(
        call.resolveCallableInTable(&symbols));
    if (!callee || frames.size() == maxFrames || !hasSingleReturn(callee))
      return IntegerValueRange();
    return yielded(callee.getFunctionBody(),
                   &frames.emplace_back(Frame{call, frame}));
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
    return IntegerValueRange();
  IntegerValueRange range;
  inferable.inferResultRangesFromOptional(
      llvm::map_to_vector(op->getOperands(), rangeOf),
      [&](Value value, const IntegerValueRange &inferred) {
        if (value == result)
          range = inferred;
      });
  return range;
}
