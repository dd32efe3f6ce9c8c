//===- Vectors.cpp - Vectors, element by element --------------------------===//
//
// Upstream lowers only vectors of 2 to 4 elements, and only some ops on those.
//
//===----------------------------------------------------------------------===//

#include "Target/Lowering.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;

using Place = SmallVector<int64_t, 4>;

/// Whether an elementwise op is one instruction on the whole vector.
static bool staysWhole(Operation *op) {
  Value operand = op->getOperand(0), result = op->getResult(0);
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return true;
  if (!isNativeVector(result.getType()) ||
      getScalarBits(result.getType()) == 1 ||
      getScalarBits(operand.getType()) == 1)
    return false;
  // To assemble or split a narrow vector would need arithmetic on its type.
  if (isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp, arith::TruncFOp,
          arith::TruncIOp>(op))
    return getScalarBits(operand.getType()) < 32
               ? !operand.getDefiningOp<spirv::CompositeConstructOp>()
               : llvm::none_of(op->getUsers(), llvm::IsaPred<vector::StoreOp>);
  if (isBrainFloat(result.getType()))
    return false;
  return isa<arith::AddFOp, arith::AddIOp, arith::AndIOp, arith::DivFOp,
             arith::MulFOp, arith::MulIOp, arith::NegFOp, arith::OrIOp,
             arith::SubFOp, arith::SubIOp, arith::XOrIOp>(op);
}

static bool unroll(Operation *op, Lowering &b) {
  SmallVector<Values> parts(op->getNumResults());
  auto type = cast<VectorType>(op->getResult(0).getType());
  for (int64_t index : llvm::seq(type.getNumElements())) {
    Values operands =
        llvm::map_to_vector<4>(op->getOperands(), [&](Value value) {
          return b.element(value, index);
        });
    Operation *scalar = b.clone(*op);
    scalar->setOperands(operands);
    for (auto [result, list] : llvm::zip_equal(scalar->getResults(), parts)) {
      result.setType(getElementTypeOrSelf(result));
      list.push_back(result);
    }
  }
  Values results;
  for (auto [type, list] : llvm::zip_equal(op->getResultTypes(), parts))
    results.push_back(b.assemble(type, list));
  return b.replace(op, results);
}

/// Whether a position with dynamic parts is `prefix`: false, or a condition
/// that is null if it always holds.
static std::optional<Value> matches(ArrayRef<OpFoldResult> position,
                                    Coordinates prefix, Emitter &b) {
  for (auto [step, wanted] : llvm::zip(position, prefix))
    if (getConstantIntValue(step).value_or(wanted) != wanted)
      return std::nullopt;
  Value condition;
  for (auto [step, wanted] : llvm::zip(position, prefix))
    if (!getConstantIntValue(step))
      condition = b.both(
          condition, b.compare(IntPredicate::eq, cast<Value>(step), wanted));
  return condition;
}

static Value extract(vector::ExtractOp op, Coordinates rest, Emitter &b) {
  SmallVector<OpFoldResult> position = op.getMixedPosition();
  Value found;
  forEachPosition(
      op.getSourceVectorType().getShape().take_front(position.size()),
      [&](Coordinates prefix) {
        std::optional<Value> hit = matches(position, prefix, b);
        if (!hit)
          return;
        Place whole(prefix);
        llvm::append_range(whole, rest);
        Value element = b.element(op.getSource(), whole);
        found = found ? b.select(*hit, element, found) : element;
      });
  return found ? found
               : b.emit<spirv::UndefOp>(getElementTypeOrSelf(op.getType()));
}

static Value insert(vector::InsertOp op, Coordinates at, Emitter &b) {
  SmallVector<OpFoldResult> position = op.getMixedPosition();
  std::optional<Value> hit = matches(position, at, b);
  if (!hit)
    return b.element(op.getDest(), at);
  Value element =
      b.element(op.getValueToStore(), at.drop_front(position.size()));
  return *hit ? b.select(*hit, element, b.element(op.getDest(), at)) : element;
}

static Value broadcast(vector::BroadcastOp op, Coordinates at, Emitter &b) {
  auto type = dyn_cast<VectorType>(op.getSourceType());
  if (!type)
    return op.getSource();
  Place from(at.take_back(type.getRank()));
  for (auto [step, size] : llvm::zip_equal(from, type.getShape()))
    step = std::min(step, size - 1);
  return b.element(op.getSource(), from);
}

static Value shuffle(vector::ShuffleOp op, Coordinates at, Emitter &b) {
  VectorType first = op.getV1VectorType();
  int64_t rows = first.getRank() ? first.getDimSize(0) : 1;
  Place from(at);
  from[0] = op.getMask()[at[0]];
  if (from[0] < 0)
    return b.emit<spirv::UndefOp>(first.getElementType());
  if (from[0] < rows)
    return b.element(op.getV1(), from);
  from[0] -= rows;
  return b.element(op.getV2(), from);
}

static Value extractSlice(vector::ExtractStridedSliceOp op, Coordinates at,
                          Emitter &b) {
  Place from(at);
  for (auto [step, offset] : llvm::zip(from, getI64SubArray(op.getOffsets())))
    step += offset;
  return b.element(op.getSource(), from);
}

static Value insertSlice(vector::InsertStridedSliceOp op, Coordinates at,
                         Emitter &b) {
  ArrayRef<int64_t> shape = op.getSourceVectorType().getShape();
  Place from(at), sizes(at.size() - shape.size(), 1);
  llvm::append_range(sizes, shape);
  for (auto [step, offset, size] :
       llvm::zip_equal(from, getI64SubArray(op.getOffsets()), sizes)) {
    step -= offset;
    if (step < 0 || step >= size)
      return b.element(op.getDest(), at);
  }
  return b.element(op.getValueToStore(),
                   ArrayRef(from).take_back(shape.size()));
}

/// Whether `at` lies below `bounds` in each dimension.
static Value mask(ArrayRef<OpFoldResult> bounds, Coordinates at, Emitter &b) {
  Value inside;
  for (auto [axis, bound] : llvm::enumerate(bounds))
    inside = b.both(inside, b.compare(IntPredicate::sgt, b.materialize(bound),
                                      at.empty() ? 0 : at[axis]));
  return inside;
}

static Value combine(vector::CombiningKind kind, Value a, Value c, Emitter &b) {
  return vector::makeArithReduction(b, b.getLoc(), kind, a, c);
}

/// The mask of the `vector.mask` around `op`, or null.
static Value getMask(Operation *op) {
  auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
  return masking ? masking->getOperand(0) : Value();
}

/// `active` if `op` has no mask or its mask is set at `at`, else `inactive`.
static Value applyMask(Operation *op, Coordinates at, Value active,
                       Value inactive, Emitter &b) {
  Value mask = getMask(op);
  return mask ? b.select(b.element(mask, at), active, inactive) : active;
}

static Value outerProduct(vector::OuterProductOp op, Coordinates at,
                          Emitter &b) {
  Value x = b.element(op.getLhs(), at.front());
  Value y = b.element(op.getRhs(), at.back());
  Value sum = op.getAcc() ? b.element(op.getAcc(), at) : nullptr;
  if (!sum)
    return combine(vector::CombiningKind::MUL, x, y, b);
  Value next =
      op.getKind() == vector::CombiningKind::ADD && isa<FloatType>(x.getType())
          ? b.emit<math::FmaOp>(x, y, sum)
          : combine(op.getKind(), combine(vector::CombiningKind::MUL, x, y, b),
                    sum, b);
  return applyMask(op, at, next, sum, b);
}

/// Folds `term` at each position of `bounds` into the element of the
/// accumulator of `op` that `target` maps the position to.
template <typename Op>
static Value accumulate(Op op, ArrayRef<int64_t> bounds, AffineMap target,
                        function_ref<Value(Coordinates)> term, Emitter &b) {
  Value initial = op.getAcc();
  Values sums = b.elements(initial);
  SmallVector<int64_t> strides =
      computeStrides(applyPermutationMap(target, bounds));
  forEachPosition(bounds, [&](Coordinates at) {
    Value &sum = sums[linearize(applyPermutationMap(target, at), strides)];
    sum = applyMask(op, at, combine(op.getKind(), sum, term(at), b), sum, b);
  });
  return b.assemble(initial.getType(), sums);
}

static Value contract(vector::ContractionOp op, Emitter &b) {
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto factor = [&](unsigned side, Coordinates at) {
    return b.resize(
        b.element(op->getOperand(side), applyPermutationMap(maps[side], at)),
        getElementTypeOrSelf(op.getType()), /*isSigned=*/true);
  };
  auto product = [&](Coordinates at) {
    Value x = factor(0, at), y = factor(1, at);
    return combine(vector::CombiningKind::MUL, x, y, b);
  };
  return accumulate(op, bounds, maps[2], product, b);
}

static Value reduceDimensions(vector::MultiDimReductionOp op, Emitter &b) {
  ArrayRef<int64_t> shape = op.getSourceVectorType().getShape();
  AffineMap kept =
      b.getMultiDimIdentityMap(shape.size()).dropResults(op.getReductionDims());
  return accumulate(
      op, shape, kept,
      [&](Coordinates at) { return b.element(op.getSource(), at); }, b);
}

/// What a reduction of no elements gives.
static Value getNeutral(vector::CombiningKind kind, Type type, Emitter &b) {
  using From = vector::CombiningKind;
  using To = arith::AtomicRMWKind;
  static constexpr std::tuple<From, To, To> kinds[] = {
      {From::ADD, To::addi, To::addf},
      {From::MUL, To::muli, To::mulf},
      {From::MINUI, To::minu, To::minu},
      {From::MINSI, To::mins, To::mins},
      {From::MAXUI, To::maxu, To::maxu},
      {From::MAXSI, To::maxs, To::maxs},
      {From::AND, To::andi, To::andi},
      {From::OR, To::ori, To::ori},
      {From::XOR, To::xori, To::xori},
      {From::MINNUMF, To::minimumf, To::minimumf},
      {From::MINIMUMF, To::minimumf, To::minimumf},
      {From::MAXNUMF, To::maximumf, To::maximumf},
      {From::MAXIMUMF, To::maximumf, To::maximumf}};
  for (auto [from, onIntegers, onFloats] : kinds)
    if (from == kind)
      return b.constant(arith::getIdentityValueAttr(
          isa<FloatType>(type) ? onFloats : onIntegers, type, b, b.getLoc()));
  llvm_unreachable("every kind is listed");
}

static Value reduce(vector::ReductionOp op, Emitter &b) {
  Value sum = op.getAcc();
  if (!sum && getMask(op))
    sum = getNeutral(op.getKind(), op->getResult(0).getType(), b);
  for (auto [index, element] : llvm::enumerate(b.elements(op.getVector())))
    sum = sum ? applyMask(op, int64_t(index),
                          combine(op.getKind(), sum, element, b), sum, b)
              : element;
  return sum;
}

/// Casts each wide element from or to a vector of narrow ones.
static Value bitCast(vector::BitCastOp op, Emitter &b) {
  Values from = b.elements(op.getSource()), to;
  Type source = from.front().getType(), result = op.getType().getElementType();
  auto groupOf = [&](Type element) {
    int64_t count = std::max(getScalarBits(source), getScalarBits(result)) /
                    getScalarBits(element);
    return std::pair(count,
                     count == 1 ? element : VectorType::get(count, element));
  };
  auto [count, sourceGroup] = groupOf(source);
  for (ArrayRef<Value> rest = from; !rest.empty();
       rest = rest.drop_front(count)) {
    Value group = b.assemble(sourceGroup, rest.take_front(count));
    if (source != result)
      group = b.emit<spirv::BitcastOp>(groupOf(result).second, group);
    to.append(b.elements(group));
  }
  return b.assemble(op.getType(), to);
}

static Values deinterleave(Operation *op, Emitter &b) {
  Values halves[2];
  for (auto [index, element] : llvm::enumerate(b.elements(op->getOperand(0))))
    halves[index % 2].push_back(element);
  Type type = op->getResult(0).getType();
  return {b.assemble(type, halves[0]), b.assemble(type, halves[1])};
}

/// The element at `at` of the result of an op that makes each on its own, or
/// null for any other op. `index` is the row-major number of `at`.
static Value getElement(Operation *op, Coordinates at, int64_t index,
                        Emitter &b) {
  auto operand = [&](unsigned number, int64_t element) {
    return b.element(op->getOperand(number), element);
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](vector::BroadcastOp op) { return broadcast(op, at, b); })
      .Case([&](vector::ConstantMaskOp op) {
        return mask(
            getAsIndexOpFoldResult(b.getContext(), op.getMaskDimSizes()), at,
            b);
      })
      .Case([&](vector::CreateMaskOp op) {
        return mask(getAsOpFoldResult(op->getOperands()), at, b);
      })
      .Case([&](vector::ExtractOp op) { return extract(op, at, b); })
      .Case([&](vector::ExtractStridedSliceOp op) {
        return extractSlice(op, at, b);
      })
      .Case([&](vector::FMAOp) {
        return b.emit<math::FmaOp>(
            Values{operand(0, index), operand(1, index), operand(2, index)});
      })
      .Case([&](vector::FromElementsOp) { return op->getOperand(index); })
      .Case([&](vector::InsertOp op) { return insert(op, at, b); })
      .Case([&](vector::InsertStridedSliceOp op) {
        return insertSlice(op, at, b);
      })
      .Case([&](vector::InterleaveOp) { return operand(index % 2, index / 2); })
      .Case([&](vector::OuterProductOp op) { return outerProduct(op, at, b); })
      .Case([&](vector::ShapeCastOp) { return operand(0, index); })
      .Case([&](vector::ShuffleOp op) { return shuffle(op, at, b); })
      .Case([&](vector::StepOp) { return b.integer(index); })
      .Case([&](vector::TransposeOp op) {
        return b.element(
            op.getVector(),
            applyPermutation(at, invertPermutationVector(op.getPermutation())));
      });
}

/// The results of a vector op that touches no memory.
static Values compute(Operation *op, Emitter &b) {
  return TypeSwitch<Operation *, Values>(op)
      .Case([&](vector::BitCastOp op) { return Values{bitCast(op, b)}; })
      .Case([&](vector::ContractionOp op) { return Values{contract(op, b)}; })
      .Case([&](vector::DeinterleaveOp) { return deinterleave(op, b); })
      .Case([&](vector::MultiDimReductionOp op) {
        return Values{reduceDimensions(op, b)};
      })
      .Case([&](vector::ReductionOp op) { return Values{reduce(op, b)}; })
      .Case([&](vector::ToElementsOp op) { return b.elements(op.getSource()); })
      .Default([&](Operation *) {
        int64_t index = 0;
        return Values{
            b.generate(op->getResult(0).getType(), [&](Coordinates at) {
              return getElement(op, at, index++, b);
            })};
      });
}

/// A masked access gets the mask as an operand. A masked product or reduction
/// reads the mask through `applyMask`.
static Values lowerMask(vector::MaskOp op, Emitter &b) {
  Operation *masked = op.getMaskableOp();
  Value mask = op->getOperand(0);
  if (auto read = dyn_cast_if_present<vector::TransferReadOp>(masked))
    read.getMaskMutable().assign(mask);
  else if (auto write = dyn_cast_if_present<vector::TransferWriteOp>(masked))
    write.getMaskMutable().assign(mask);
  else if (auto gather = dyn_cast_if_present<vector::GatherOp>(masked))
    gather.getMaskMutable().assign(b.both(gather.getMask(), mask));
  else if (masked)
    return compute(masked, b);
  Values results = b.inlineBlock(*op.getMaskBlock());
  if (Value passed = op.getPassthru())
    results.front() = b.select(mask, results.front(), passed);
  return results;
}

bool gpu_validation::rewriteVector(Operation *op, Lowering &b) {
  if (!isa<vector::VectorDialect>(op->getDialect()))
    return op->getNumResults() && isa<VectorType>(op->getResultTypes()[0]) &&
           op->hasTrait<OpTrait::Elementwise>() && !staysWhole(op) &&
           unroll(op, b);
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return false;
  auto masking = dyn_cast<vector::MaskOp>(op);
  return b.replace(op, masking ? lowerMask(masking, b) : compute(op, b));
}
