//===- VectorOps.cpp - The ops that rearrange and reduce vectors ----------===//
//
// A vector's scalars are its elements in row-major order.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "KernelReader.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using readers::Scalars;
using Coordinates = SmallVector<int64_t>;

/// A contraction with more products is an opaque function.
static constexpr uint64_t maxProducts = 4096;

static ArrayRef<int64_t> getShape(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

static size_t flatten(ArrayRef<int64_t> shape, ArrayRef<int64_t> position) {
  size_t index = 0;
  for (auto [size, step] : llvm::zip(shape, position))
    index = (index * size) + step;
  return index;
}

static void forEachPosition(ArrayRef<int64_t> shape,
                            function_ref<void(Coordinates)> visit) {
  Coordinates strides = computeSuffixProduct(shape);
  for (int64_t index : llvm::seq(ShapedType::getNumElements(shape)))
    visit(delinearize(index, strides));
}

static NodeId getElement(KernelReader &reader, Value vector,
                         ArrayRef<int64_t> position) {
  return reader.get(vector).scalars[flatten(getShape(vector), position)];
}

/// Defines `result` by the element at each of its positions.
static void generate(KernelReader &reader, Value result,
                     function_ref<NodeId(Coordinates)> getAt) {
  Scalars elements;
  forEachPosition(getShape(result), [&](Coordinates position) {
    elements.push_back(getAt(std::move(position)));
  });
  reader.define(result, std::move(elements));
}

static Coordinates getIntegers(ArrayAttr array) {
  Coordinates integers;
  for (const APInt &value : array.getAsValueRange<IntegerAttr>())
    integers.push_back(value.getSExtValue());
  return integers;
}

//===----------------------------------------------------------------------===//
// Rearranging
//===----------------------------------------------------------------------===//

static void readBroadcast(KernelReader &reader, vector::BroadcastOp op) {
  ArrayRef<int64_t> shape = getShape(op.getSource());
  generate(reader, op, [&](Coordinates position) {
    position.erase(position.begin(), position.end() - shape.size());
    for (auto [step, size] : llvm::zip_equal(position, shape))
      step %= size;
    return getElement(reader, op.getSource(), position);
  });
}

static void readMask(KernelReader &reader, Value mask, ArrayRef<NodeId> sizes) {
  program::Builder &builder = reader.builder;
  generate(reader, mask, [&](Coordinates position) {
    // A mask of rank 0 has one size.
    position.resize(sizes.size());
    NodeId isSet = builder.constant(1, 1);
    for (auto [step, size] : llvm::zip_equal(position, sizes))
      isSet = builder.binary(
          Opcode::And, isSet,
          builder.binary(Opcode::LessS, builder.indexConstant(step), size));
    return isSet;
  });
}

/// Which of the parts of `vector` a position names, counted in row-major order.
static NodeId getPartIndex(KernelReader &reader, Value vector,
                           ArrayRef<OpFoldResult> position) {
  program::Builder &builder = reader.builder;
  NodeId index = builder.constant(0);
  for (auto [step, size] : llvm::zip(position, getShape(vector)))
    index = builder.binary(
        Opcode::Add, readers::combineWith(builder, Opcode::Mul, index, size),
        reader.getIndex(step));
  return index;
}

/// The verifier has seen to the positions that are attributes.
static void checkPosition(KernelReader &reader, Value vector,
                          ArrayRef<OpFoldResult> position) {
  for (auto [step, size] : llvm::zip(position, getShape(vector)))
    if (isa<Value>(step))
      reader.builder.checkIndex(
          {reader.getIndex(step), reader.builder.indexConstant(size)});
}

static void readExtract(KernelReader &reader, vector::ExtractOp op) {
  program::Builder &builder = reader.builder;
  checkPosition(reader, op.getSource(), op.getMixedPosition());
  if (!reader.isFollowed(op))
    return reader.readOtherOp(op);
  NodeId index = getPartIndex(reader, op.getSource(), op.getMixedPosition());
  std::optional<uint64_t> known = builder.getConstant(index);
  ArrayRef<NodeId> source = reader.get(op.getSource()).scalars;
  const readers::DataType &type = reader.getType(op.getType());
  size_t size = type.widths.size();
  if (known)
    return reader.define(op, *known < source.size() / size
                                 ? Scalars(source.slice(*known * size, size))
                                 : readers::getUndefined(builder, type));
  Scalars result;
  for (size_t part = 0; part != size; ++part) {
    Scalars candidates;
    for (size_t next = part; next < source.size(); next += size)
      candidates.push_back(source[next]);
    result.push_back(readers::pick(builder, candidates, index));
  }
  reader.define(op, std::move(result));
}

static void readInsert(KernelReader &reader, vector::InsertOp op) {
  program::Builder &builder = reader.builder;
  checkPosition(reader, op.getDest(), op.getMixedPosition());
  if (!reader.isFollowed(op))
    return reader.readOtherOp(op);
  NodeId index = getPartIndex(reader, op.getDest(), op.getMixedPosition());
  std::optional<uint64_t> known = builder.getConstant(index);
  Scalars part = reader.getScalars(op.getValueToStore());
  Scalars result = reader.getScalars(op.getDest());
  for (auto [position, element] : llvm::enumerate(result)) {
    size_t slot = position / part.size();
    NodeId inserted = part[position % part.size()];
    if (!known)
      element = builder.select(
          readers::combineWith(builder, Opcode::Equal, index, slot), inserted,
          element);
    else if (*known == slot)
      element = inserted;
  }
  reader.define(op, std::move(result));
}

static void readExtractSlice(KernelReader &reader,
                             vector::ExtractStridedSliceOp op) {
  Coordinates offsets = getIntegers(op.getOffsets());
  generate(reader, op, [&](Coordinates position) {
    for (auto [step, offset] : llvm::zip(position, offsets))
      step += offset;
    return getElement(reader, op.getSource(), position);
  });
}

static void readInsertSlice(KernelReader &reader,
                            vector::InsertStridedSliceOp op) {
  Coordinates offsets = getIntegers(op.getOffsets());
  Scalars result = reader.getScalars(op.getDest());
  forEachPosition(getShape(op.getValueToStore()), [&](Coordinates position) {
    Coordinates target = offsets;
    for (auto [to, step] :
         llvm::zip(llvm::reverse(target), llvm::reverse(position)))
      to += step;
    result[flatten(getShape(op.getDest()), target)] =
        getElement(reader, op.getValueToStore(), position);
  });
  reader.define(op, std::move(result));
}

static void readShuffle(KernelReader &reader, vector::ShuffleOp op) {
  Scalars both = reader.getInputs(op.getOperands()), result;
  const readers::DataType &type = reader.getType(op.getType());
  size_t size = type.widths.size() / op.getMask().size();
  for (int64_t index : op.getMask())
    for (size_t part = 0; part != size; ++part)
      result.push_back(index < 0 ? reader.builder.undefined(type.widths.front())
                                 : both[(index * size) + part]);
  reader.define(op, std::move(result));
}

static void readTranspose(KernelReader &reader, vector::TransposeOp op) {
  generate(reader, op, [&](Coordinates position) {
    Coordinates source(position.size());
    for (auto [step, axis] : llvm::zip_equal(position, op.getPermutation()))
      source[axis] = step;
    return getElement(reader, op.getVector(), source);
  });
}

static void readInterleave(KernelReader &reader, vector::InterleaveOp op) {
  Scalars left = reader.getScalars(op.getLhs()), result;
  for (auto [first, second] : llvm::zip(left, reader.getScalars(op.getRhs())))
    result.append({first, second});
  reader.define(op, std::move(result));
}

static void readDeinterleave(KernelReader &reader, vector::DeinterleaveOp op) {
  Scalars halves[2];
  for (auto [index, element] :
       llvm::enumerate(reader.getScalars(op.getSource())))
    halves[index % 2].push_back(element);
  reader.define(op.getRes1(), halves[0]);
  reader.define(op.getRes2(), halves[1]);
}

//===----------------------------------------------------------------------===//
// Reducing
//===----------------------------------------------------------------------===//

static Opcode getCombiner(vector::CombiningKind kind) {
  using Kind = vector::CombiningKind;
  static constexpr std::pair<Kind, Opcode> combiners[] = {
      {Kind::ADD, Opcode::Add},    {Kind::MUL, Opcode::Mul},
      {Kind::MINUI, Opcode::MinU}, {Kind::MINSI, Opcode::MinS},
      {Kind::MAXUI, Opcode::MaxU}, {Kind::MAXSI, Opcode::MaxS},
      {Kind::AND, Opcode::And},    {Kind::OR, Opcode::Or},
      {Kind::XOR, Opcode::Xor}};
  for (auto [known, opcode] : combiners)
    if (known == kind)
      return opcode;
  return Opcode::Opaque;
}

namespace {
/// Collects the terms of each element of an op's result, and combines them.
class Accumulator {
public:
  /// `initial` may be null.
  Accumulator(KernelReader &reader, Operation *op, vector::CombiningKind kind,
              Value initial)
      : reader(reader), op(op),
        type(reader.getType(op->getResult(0).getType())),
        combiner(type.holdsIntegers ? getCombiner(kind) : Opcode::Opaque),
        terms(type.widths.size()) {
    if (initial)
      for (auto [list, first] : llvm::zip(terms, reader.getScalars(initial)))
        list.push_back(first);
  }

  /// The terms come in the order of the bits of the op's mask, if it has one.
  void add(ArrayRef<int64_t> position, NodeId term);
  void addProduct(ArrayRef<int64_t> position, NodeId left, NodeId right);
  void define();

private:
  KernelReader &reader;
  Operation *op;
  const readers::DataType &type;
  Opcode combiner;
  SmallVector<Scalars> terms;
  size_t termCount = 0;
};
} // namespace

/// The value that `combiner` leaves any other as it is with.
static uint64_t getIdentity(Opcode combiner, unsigned width) {
  switch (combiner) {
  case Opcode::Mul:
    return 1;
  case Opcode::And:
  case Opcode::MinU:
    return llvm::maxUIntN(width);
  case Opcode::MinS:
    return llvm::maxIntN(width);
  case Opcode::MaxS:
    return uint64_t{1} << (width - 1);
  default:
    return 0;
  }
}

void Accumulator::add(ArrayRef<int64_t> position, NodeId term) {
  if (Value mask = getEnclosingMask(op)) {
    ArrayRef<NodeId> bits = reader.get(mask).scalars;
    unsigned width = type.widths.front();
    term = reader.builder.select(
        bits[termCount++ % bits.size()], term,
        combiner == Opcode::Opaque
            ? reader.builder.add(Opcode::Opaque, width, {},
                                 reader.getFunction(op))
            : reader.builder.constant(getIdentity(combiner, width), width));
  }
  terms[flatten(getShape(op->getResult(0)), position)].push_back(term);
}

void Accumulator::addProduct(ArrayRef<int64_t> position, NodeId left,
                             NodeId right) {
  program::Builder &builder = reader.builder;
  if (combiner == Opcode::Opaque)
    return add(position, builder.add(Opcode::Opaque, type.widths.front(),
                                     {left, right}, reader.getFunction(op)));
  left = builder.resize(left, type.widths.front(), /*isSigned=*/true);
  right = builder.resize(right, type.widths.front(), /*isSigned=*/true);
  add(position, builder.binary(Opcode::Mul, left, right));
}

void Accumulator::define() {
  bool isIndex = getElementTypeOrSelf(op->getResult(0)).isIndex();
  auto combine = [&](NodeId left, NodeId right) {
    return reader.builder.binary(
        combiner, left,
        reader.builder.resize(right, reader.builder.getWidth(left),
                              /*isSigned=*/false),
        isIndex);
  };
  Scalars result;
  for (const Scalars &list : terms)
    result.push_back(combiner == Opcode::Opaque
                         ? reader.builder.add(Opcode::Opaque,
                                              type.widths.front(), list,
                                              reader.getFunction(op))
                         : std::accumulate(list.begin() + 1, list.end(),
                                           list.front(), combine));
  reader.define(op->getResult(0), std::move(result));
}

static void readReduction(KernelReader &reader, vector::ReductionOp op) {
  Accumulator sum(reader, op, op.getKind(), op.getAcc());
  for (NodeId element : reader.getScalars(op.getVector()))
    sum.add({}, element);
  sum.define();
}

static void readMultiReduction(KernelReader &reader,
                               vector::MultiDimReductionOp op) {
  Accumulator sum(reader, op, op.getKind(), op.getAcc());
  forEachPosition(getShape(op.getSource()), [&](Coordinates position) {
    Coordinates kept;
    for (auto [axis, step] : llvm::enumerate(position))
      if (!op.isReducedDim(axis))
        kept.push_back(step);
    sum.add(kept, getElement(reader, op.getSource(), position));
  });
  sum.define();
}

static void readOuterProduct(KernelReader &reader, vector::OuterProductOp op) {
  Accumulator sum(reader, op, op.getKind(), op.getAcc());
  forEachPosition(getShape(op), [&](Coordinates position) {
    NodeId left = getElement(reader, op.getLhs(), position.front());
    sum.addProduct(position, left,
                   getElement(reader, op.getRhs(), position.back()));
  });
  sum.define();
}

static void readContraction(KernelReader &reader, vector::ContractionOp op) {
  Coordinates bounds;
  op.getIterationBounds(bounds);
  uint64_t products = 1;
  for (int64_t bound : bounds)
    products = llvm::SaturatingMultiply<uint64_t>(products, bound);
  if (products > maxProducts)
    return reader.readOtherOp(op);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Accumulator sum(reader, op, op.getKind(), op.getAcc());
  forEachPosition(bounds, [&](Coordinates point) {
    auto project = [&](size_t map) {
      return applyPermutationMap<int64_t>(maps[map], point);
    };
    NodeId left = getElement(reader, op.getLhs(), project(0));
    sum.addProduct(project(2), left,
                   getElement(reader, op.getRhs(), project(1)));
  });
  sum.define();
}

Value gpu_validation::getEnclosingMask(Operation *op) {
  auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
  return masking ? masking.getMask() : Value();
}

/// The ops that can be masked look for the mask themselves.
static void readMasked(KernelReader &reader, vector::MaskOp op) {
  if (isa_and_present<vector::GatherOp>(op.getMaskableOp()))
    return reader.readOtherOp(op);
  reader.readOnce(op);
  if (!op.getPassthru())
    return;
  Scalars result = reader.getScalars(op.getResult(0));
  for (auto [element, isSet, other] :
       llvm::zip(result, reader.getScalars(op.getMask()),
                 reader.getScalars(op.getPassthru())))
    element = reader.builder.select(isSet, element, other);
  reader.define(op.getResult(0), std::move(result));
}

void gpu_validation::addVectorOps(OpTable &table) {
  table.add<vector::MaskOp>(readMasked);
  table.add<vector::BroadcastOp>(readBroadcast);
  table.add<vector::ExtractOp>(readExtract, /*takesAnyType=*/true);
  table.add<vector::InsertOp>(readInsert, /*takesAnyType=*/true);
  table.add<vector::ExtractStridedSliceOp>(readExtractSlice);
  table.add<vector::InsertStridedSliceOp>(readInsertSlice);
  table.add<vector::ShuffleOp>(readShuffle);
  table.add<vector::TransposeOp>(readTranspose);
  table.add<vector::InterleaveOp>(readInterleave);
  table.add<vector::DeinterleaveOp>(readDeinterleave);
  table.add<vector::ReductionOp>(readReduction);
  table.add<vector::MultiDimReductionOp>(readMultiReduction);
  table.add<vector::OuterProductOp>(readOuterProduct);
  table.add<vector::ContractionOp>(readContraction);
  table.addPlain<vector::ShapeCastOp, vector::FromElementsOp>(
      [](KernelReader &reader, Operation *op) {
        reader.define(op->getResult(0), reader.getInputs(op->getOperands()));
      });
  table.addPlain<vector::ToElementsOp>([](KernelReader &reader, Operation *op) {
    for (auto [result, element] :
         llvm::zip(op->getResults(), reader.getScalars(op->getOperand(0))))
      reader.define(result, element);
  });
  table.add<vector::BitCastOp>([](KernelReader &reader, vector::BitCastOp op) {
    reader.define(op, readers::repack(reader.builder,
                                      reader.getScalars(op.getSource()),
                                      getScalarBits(op.getType())));
  });
  table.add<vector::StepOp>([](KernelReader &reader, vector::StepOp op) {
    generate(reader, op, [&](Coordinates position) {
      return reader.builder.indexConstant(position.front());
    });
  });
  table.add<vector::CreateMaskOp>(
      [](KernelReader &reader, vector::CreateMaskOp op) {
        readMask(reader, op, reader.getIndices(op.getOperands()));
      });
  table.add<vector::ConstantMaskOp>(
      [](KernelReader &reader, vector::ConstantMaskOp op) {
        Scalars sizes;
        for (int64_t size : op.getMaskDimSizes())
          sizes.push_back(reader.builder.indexConstant(size));
        readMask(reader, op, sizes);
      });
}
