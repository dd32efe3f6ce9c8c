//===- AccessPattern.cpp - How a kernel's indices move through memory -----===//
//
// Estimates for each integer how far it moves between neighbouring invocations,
// and from that, the stride of each access to a buffer.
//
//===----------------------------------------------------------------------===//

#include "AccessPattern.h"

#include "Positions.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::gpu_validation;

/// Stands for a factor that is not known, such as the length of a row.
static constexpr double unknownFactor = 1 << 16;
/// Strides up to this many elements share cache lines, as interleaved colour
/// channels do.
static constexpr double nearStride = 8;
/// Stands for the trip count of a loop that has no constant one.
static constexpr double unknownTrips = 16;
/// A function is read anew at each call, so calls are rationed.
static constexpr unsigned maxCallDepth = 8, maxCalls = 64;

namespace {
/// How much a value changes from an invocation to the next, on each axis.
struct Slope {
  std::array<double, 3> steps = {};

  bool isFlat() const { return steps == Slope().steps; }
  /// This slope plus `factor` times `other`.
  Slope plus(const Slope &other, double factor) const {
    Slope sum = *this;
    for (auto [mine, theirs] : llvm::zip(sum.steps, other.steps))
      mine = std::clamp(mine + factor * theirs, -1e18, 1e18);
    return sum;
  }
  Slope times(double factor) const { return Slope().plus(*this, factor); }
  /// The steeper of the two on each axis.
  Slope steeper(const Slope &other) const {
    Slope result = *this;
    for (auto [mine, theirs] : llvm::zip(result.steps, other.steps))
      mine = std::abs(mine) < std::abs(theirs) ? theirs : mine;
    return result;
  }
};

/// How often each axis is the one that runs along memory.
using Votes = std::array<double, 3>;

class PatternReader {
public:
  AccessPattern read(Operation *kernel);

private:
  void visitBody(Operation *body, double weight, unsigned depth);
  void visitRegion(Region &region, double weight, unsigned depth);
  void visitOp(Operation *op, double weight, unsigned depth);
  void visitAccess(Operation *op, double weight);
  void boundByTile(MemRefType tile, ValueRange indices);
  Slope getSteepest(ValueRange values) const;
  Slope getResultSlope(Operation *op) const;
  Slope getYieldedSlope(Operation *op, unsigned index) const;
  Slope getSlope(AffineExpr expression, unsigned dimensions,
                 ValueRange operands) const;

  AccessPattern pattern;
  DenseMap<Value, Slope> slopes;
  DenseMap<Value, unsigned> localIdAxes;
  unsigned calls = 0;
  Votes reads = {}, writes = {};
};
} // namespace

Slope PatternReader::getSteepest(ValueRange values) const {
  Slope slope;
  for (Value value : values)
    slope = slope.steeper(slopes.lookup(value));
  return slope;
}

Slope PatternReader::getSlope(AffineExpr expression, unsigned dimensions,
                              ValueRange operands) const {
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return slopes.lookup(operands[dimension.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return slopes.lookup(operands[dimensions + symbol.getPosition()]);
  auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
  if (!binary)
    return {};
  Slope left = getSlope(binary.getLHS(), dimensions, operands);
  Slope right = getSlope(binary.getRHS(), dimensions, operands);
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  double factor = constant && constant.getValue() ? double(constant.getValue())
                                                  : unknownFactor;
  switch (binary.getKind()) {
  case AffineExprKind::Add:
    return left.plus(right, 1);
  case AffineExprKind::Mul:
    return left.steeper(right).times(factor);
  case AffineExprKind::Mod:
    return left;
  default:
    return left.times(1 / factor);
  }
}

Slope PatternReader::getResultSlope(Operation *op) const {
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return getSlope(apply.getAffineMap().getResult(0),
                    apply.getAffineMap().getNumDims(), apply.getOperands());
  // A choice follows what it chooses from, and a loaded value jumps about.
  if (isa<arith::SelectOp>(op))
    return getSteepest(op->getOperands().drop_front());
  Slope steepest = getSteepest(op->getOperands());
  if (!isMemoryEffectFree(op))
    return steepest.times(unknownFactor);
  if (op->getNumOperands() != 2 || steepest.isFlat())
    return steepest;

  Value left = op->getOperand(0), right = op->getOperand(1);
  if (isa<arith::AddIOp, index::AddOp>(op))
    return slopes.lookup(left).plus(slopes.lookup(right), 1);
  if (isa<arith::SubIOp, index::SubOp>(op))
    return slopes.lookup(left).plus(slopes.lookup(right), -1);
  std::optional<int64_t> constant = getConstant(right);
  if (isa<arith::MulIOp, index::MulOp>(op))
    return steepest.times(
        double(constant.value_or(getConstant(left).value_or(unknownFactor))));
  if (isa<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp, index::DivUOp,
          index::DivSOp>(op))
    return steepest.times(
        1 / (constant && *constant ? double(*constant) : unknownFactor));
  int shift = int(std::clamp<int64_t>(constant.value_or(16), 0, 63));
  if (isa<arith::ShLIOp, index::ShlOp>(op))
    return steepest.times(std::ldexp(1, shift));
  if (isa<arith::ShRUIOp, arith::ShRSIOp, index::ShrUOp, index::ShrSOp>(op))
    return steepest.times(std::ldexp(1, -shift));
  // Clamps, masks, remainders and casts keep a slope almost everywhere.
  return steepest;
}

void PatternReader::boundByTile(MemRefType tile, ValueRange indices) {
  for (auto [extent, index] : llvm::zip(tile.getShape(), indices))
    if (auto local = localIdAxes.find(index);
        local != localIdAxes.end() && extent > 0)
      pattern.largestSize[local->second] =
          std::min<uint64_t>(pattern.largestSize[local->second], extent);
}

/// Whether `memory` is allocated by the kernel, and so is no buffer.
static bool isOnChip(Value memory) {
  auto type = cast<MemRefType>(memory.getType());
  auto space =
      dyn_cast_if_present<gpu::AddressSpaceAttr>(type.getMemorySpace());
  return (space && space.getValue() != gpu::AddressSpace::Global) ||
         isa_and_present<memref::AllocOp, memref::AllocaOp,
                         memref::GetGlobalOp>(memory.getDefiningOp());
}

/// The slope of the address of the element whose indices have `slopes`.
static Slope linearize(MemRefType type, ArrayRef<Slope> slopes) {
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (failed(type.getStridesAndOffset(strides, offset)))
    return {};
  Slope address;
  for (auto [slope, stride] : llvm::zip(slopes, strides))
    address = address.plus(
        slope, ShapedType::isDynamic(stride) ? unknownFactor : double(stride));
  return address;
}

/// Loads and stores of every dialect name a memref and then its indices.
void PatternReader::visitAccess(Operation *op, double weight) {
  OperandRange operands = op->getOperands();
  auto memory = llvm::find_if(
      operands, [](Value value) { return isa<MemRefType>(value.getType()); });
  if (memory == operands.end() || isa<CallOpInterface>(op) ||
      isMemoryEffectFree(op))
    return;
  auto type = cast<MemRefType>((*memory).getType());
  OperandRange indices = operands.drop_front(memory - operands.begin() + 1);
  auto map = op->getAttrOfType<AffineMapAttr>("map");
  if (isOnChip(*memory)) {
    if (!map || map.getValue().isIdentity())
      boundByTile(type, indices);
    return;
  }

  SmallVector<Slope> indexSlopes;
  if (isa<affine::AffineReadOpInterface, affine::AffineWriteOpInterface>(op))
    for (AffineExpr result : map.getValue().getResults())
      indexSlopes.push_back(
          getSlope(result, map.getValue().getNumDims(), indices));
  else
    for (Value index : indices)
      indexSlopes.push_back(slopes.lookup(index));

  std::optional<unsigned> nearest;
  double least = nearStride;
  for (auto [axis, step] :
       llvm::enumerate(linearize(type, indexSlopes).steps)) {
    if (step != 0 &&
        (nearest ? std::abs(step) < least : std::abs(step) <= least)) {
      nearest = axis;
      least = std::abs(step);
    }
  }
  if (nearest)
    (hasEffect<MemoryEffects::Write>(op) ? writes : reads)[*nearest] += weight;
}

/// What the terminators of the regions of `op` pass on as its result `index`.
Slope PatternReader::getYieldedSlope(Operation *op, unsigned index) const {
  Slope slope;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (!block.empty() && index < block.back().getNumOperands())
        slope = slope.steeper(slopes.lookup(block.back().getOperand(index)));
  return slope;
}

void PatternReader::visitOp(Operation *op, double weight, unsigned depth) {
  Operation *callee =
      depth < maxCallDepth && calls < maxCalls ? getCallee(op) : nullptr;
  if (!callee && op->getNumRegions() == 0) {
    visitAccess(op, weight);
    // An op without operands is a constant, or a position that has its slope.
    if (op->getNumOperands() != 0)
      for (Value result : op->getResults())
        slopes.insert_or_assign(result, getResultSlope(op));
    return;
  }

  if (callee) {
    ++calls;
    for (auto [parameter, argument] :
         llvm::zip(callee->getRegion(0).getArguments(), op->getOperands()))
      slopes.insert_or_assign(parameter, slopes.lookup(argument));
    visitBody(callee, weight, depth + 1);
  }
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    weight = std::min(weight * (trips ? trips->roundToDouble() : unknownTrips),
                      1e18);
  }
  // What a region receives, such as a loop's counter, starts from the operands.
  for (Region &region : op->getRegions()) {
    for (Value argument : region.getArguments())
      slopes.insert_or_assign(argument, getSteepest(op->getOperands()));
    visitRegion(region, weight, depth);
  }
  for (OpResult result : op->getResults())
    slopes.insert_or_assign(result, getYieldedSlope(callee ? callee : op,
                                                    result.getResultNumber()));
}

void PatternReader::visitRegion(Region &region, double weight, unsigned depth) {
  for (Operation &op : region.getOps())
    visitOp(&op, weight, depth);
}

void PatternReader::visitBody(Operation *body, double weight, unsigned depth) {
  using Kind = PositionRead::Kind;
  for (const PositionRead &read : findPositionReads(body)) {
    if (read.value.use_empty() ||
        (read.kind != Kind::LocalId && read.kind != Kind::GlobalId))
      continue;
    pattern.usesAxis[read.axis] = true;
    slopes[read.value].steps[read.axis] = 1;
    if (read.kind == Kind::LocalId)
      localIdAxes[read.value] = read.axis;
  }
  visitRegion(body->getRegion(0), weight, depth);
}

static std::optional<unsigned> getWinner(const Votes &votes) {
  const double *most = llvm::max_element(votes);
  return *most > 0 ? std::optional<unsigned>(most - votes.data())
                   : std::nullopt;
}

AccessPattern PatternReader::read(Operation *kernel) {
  visitBody(kernel, /*weight=*/1, /*depth=*/0);
  pattern.writeAxis = getWinner(writes);
  // Reads that cross the writes are slow enough to count for four.
  constexpr double crossingWeight = 4;
  if (pattern.writeAxis)
    reads[*pattern.writeAxis] /= crossingWeight;
  pattern.readAxis = getWinner(reads);
  return pattern;
}

AccessPattern gpu_validation::readAccessPattern(Operation *kernel) {
  return PatternReader().read(kernel);
}
