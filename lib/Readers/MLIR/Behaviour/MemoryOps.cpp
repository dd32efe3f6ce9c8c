//===- MemoryOps.cpp - Loads, stores and atomics --------------------------===//

#include "KernelReader.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using readers::DataType;
using readers::Scalars;
using Kind = program::Access::Kind;

Scalars KernelReader::access(Value memref, ArrayRef<NodeId> indices,
                             program::Access form, ArrayRef<NodeId> values,
                             uint32_t count) {
  const MemRefView &view = getView(memref);
  const DataType &element =
      getType(cast<MemRefType>(memref.getType()).getElementType());
  unsigned width = element.widths.front();
  form.partBytes = llvm::divideCeil(width, 8);
  // A chip gives each `index` more bytes than the bits that are followed.
  if (getElementTypeOrSelf(getElementTypeOrSelf(memref)).isIndex())
    form.partBytes = std::max<int64_t>(
        form.partBytes,
        view.elementBytes / llvm::PowerOf2Ceil(element.widths.size()));
  form.parts = count * element.widths.size();
  if (view.windowBytes != program::noNode)
    return pointers.access(pointers.locate(view, indices), form, width, values);
  // A view of bytes holds other numbers than its buffer does.
  if (form.kind == Kind::Read && view.object && view.prefix.empty() &&
      view.space == program::Space::Buffer && element.holdsIntegers) {
    form.member = builder.getObject(*view.object).name;
    form.isMemberSigned = element.isSigned;
  }
  if (view.object && !(form.writes() && view.space == program::Space::Constant))
    return builder.access(view.getAddress(builder, indices, count), form, width,
                          values);

  Scalars inputs(indices), read;
  llvm::append_range(inputs, values);
  touchUnread(view, Cause::ChosenMemRef, inputs);
  while (form.reads() && read.size() != form.parts)
    read.push_back(builder.add(Opcode::Unknown, width, indices));
  return read;
}

void KernelReader::expose(ValueRange values) {
  for (Value value : values) {
    const Meaning &meaning = get(value);
    readers::expose(builder, meaning);
    pointers.release(value.getType(), Scalars(meaning.scalars));
    if (meaning.view && meaning.view->object)
      builder.getObject(*meaning.view->object).isExposed = true;
  }
}

void KernelReader::touchUnread(const MemRefView &view, Cause cause,
                               ArrayRef<NodeId> inputs, StringRef subject) {
  if (view.object)
    builder.getObject(*view.object).isExposed = true;
  // The default memory space holds allocas as well as buffers.
  if (!view.object && view.space == program::Space::Buffer)
    readers::touchUnread(builder, program::Space::Private, cause, inputs,
                         subject.str());
  readers::touchUnread(builder, view.space, cause, inputs, subject.str());
}

/// Emits the loops that follow those of `indices`.
static void emitLoopNest(KernelReader &reader, ArrayRef<NodeId> sizes,
                         Scalars indices,
                         function_ref<void(ArrayRef<NodeId>)> visit) {
  if (indices.size() == sizes.size())
    return visit(indices);
  program::Builder &builder = reader.builder;
  reader.emitLoop(builder.indexConstant(0), sizes[indices.size()],
                  builder.indexConstant(1), /*isSigned=*/true, /*isIndex=*/true,
                  [&](NodeId index) {
                    indices.push_back(index);
                    emitLoopNest(reader, sizes, indices, visit);
                  });
}

void KernelReader::forEachIndex(ArrayRef<NodeId> sizes,
                                function_ref<void(ArrayRef<NodeId>)> visit) {
  constexpr size_t maxRank = 32;
  if (sizes.size() > maxRank)
    builder.unread({Cause::TooDeep});
  else
    emitLoopNest(*this, sizes, {}, visit);
}

void KernelReader::forEachElement(Value memref,
                                  function_ref<void(ArrayRef<NodeId>)> visit) {
  Scalars sizes;
  for (const MemRefView::Dimension &dimension : getView(memref).dimensions)
    sizes.push_back(dimension.size);
  forEachIndex(sizes, visit);
}

static void readCopy(KernelReader &reader, memref::CopyOp op) {
  reader.forEachElement(op.getSource(), [&](ArrayRef<NodeId> indices) {
    reader.access(op.getTarget(), indices, {Kind::Write},
                  reader.access(op.getSource(), indices, {Kind::Read}));
  });
}

static Opcode getAtomicCombiner(arith::AtomicRMWKind kind) {
  switch (kind) {
  case arith::AtomicRMWKind::addi:
    return Opcode::Add;
  case arith::AtomicRMWKind::muli:
    return Opcode::Mul;
  case arith::AtomicRMWKind::mins:
    return Opcode::MinS;
  case arith::AtomicRMWKind::minu:
    return Opcode::MinU;
  case arith::AtomicRMWKind::maxs:
    return Opcode::MaxS;
  case arith::AtomicRMWKind::maxu:
    return Opcode::MaxU;
  case arith::AtomicRMWKind::andi:
    return Opcode::And;
  case arith::AtomicRMWKind::ori:
    return Opcode::Or;
  case arith::AtomicRMWKind::xori:
    return Opcode::Xor;
  default:
    return Opcode::Opaque;
  }
}

static void readAtomic(KernelReader &reader, memref::AtomicRMWOp op) {
  program::Access form{op.getKind() == arith::AtomicRMWKind::assign
                           ? Kind::AtomicExchange
                           : Kind::AtomicUpdate};
  form.combiner = getAtomicCombiner(op.getKind());
  reader.define(op, reader.access(op.getMemref(),
                                  reader.getIndices(op.getIndices()), form,
                                  reader.getScalars(op.getValue())));
}

/// The body computes what is written from what is read, and has no effects.
static void readGenericAtomic(KernelReader &reader,
                              memref::GenericAtomicRMWOp op) {
  const DataType &type = reader.getType(op.getType());
  Scalars any = readers::getUnknown(reader.builder, type);
  Scalars read =
      reader.access(op.getMemref(), reader.getIndices(op.getIndices()),
                    {Kind::AtomicUpdate}, any);
  reader.define(op, read);
  for (const Meaning &written :
       reader.readRegion(op.getRegion(), reader.getAll(op.getResult()), {}))
    reader.builder.add(Opcode::Use, 0, written.scalars);
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

namespace {
/// Where the elements of a vector lie in a memref.
struct VectorAccess {
  KernelReader &reader;
  Value memref;
  Scalars start;
  /// Null, or the elements to access.
  Value mask = {};
  /// For a gather or a scatter, how far each element is from `start`.
  Value offsets = {};
  VectorTransferOpInterface transfer = {};

  /// Reads the result of `op`, with `otherwise` where nothing is accessed.
  void read(Operation *op, Value otherwise = {});
  void write(Operation *op, Value vector);

  AffineMap getMap(VectorType type) const;
  uint32_t getRunLength(VectorType type) const;
  /// Visits each run of elements with its first, its indices and its condition.
  void forEachRun(VectorType type,
                  function_ref<void(size_t, ArrayRef<NodeId>, NodeId)> visit);
};
} // namespace

/// From the dimensions of the memref to the last dimensions of the vector.
AffineMap VectorAccess::getMap(VectorType type) const {
  if (auto op = transfer)
    return op.getPermutationMap();
  return AffineMap::getMinorIdentityMap(
      start.size(), std::min<size_t>(type.getRank(), start.size()),
      type.getContext());
}

/// How many elements one access covers.
uint32_t VectorAccess::getRunLength(VectorType type) const {
  auto memrefType = cast<MemRefType>(memref.getType());
  auto op = transfer;
  if (mask || offsets || type.getRank() == 0 || start.empty() ||
      (op && op.hasOutOfBoundsDim()) || !getMap(type).isMinorIdentity() ||
      !memrefType.isLastDimUnitStride())
    return 1;
  return type.getShape().back();
}

void VectorAccess::forEachRun(
    VectorType type,
    function_ref<void(size_t, ArrayRef<NodeId>, NodeId)> visit) {
  program::Builder &builder = reader.builder;
  AffineMap map = getMap(type);
  SmallVector<int64_t> strides = computeSuffixProduct(type.getShape());
  int64_t count = type.getNumElements(), length = getRunLength(type);
  for (int64_t element = 0; element < count; element += length) {
    Scalars indices = start;
    NodeId isActive = builder.constant(1, 1);
    if (offsets) {
      NodeId offset = reader.get(offsets).scalars[element];
      indices.back() = addIndices(builder, indices.back(),
                                  toIndex(builder, offset, /*isSigned=*/true));
      visit(element, indices, reader.get(mask).scalars[element]);
      continue;
    }
    SmallVector<int64_t> position = delinearize(element, strides);
    // A transfer's mask follows the order of the memref's dimensions.
    std::map<unsigned, std::pair<int64_t, int64_t>> steps;
    for (auto [axis, result] : llvm::enumerate(map.getResults())) {
      auto dimension = dyn_cast<AffineDimExpr>(result);
      if (!dimension)
        continue;
      unsigned to = dimension.getPosition();
      size_t own = position.size() - map.getNumResults() + axis;
      steps[to] = {position[own], type.getDimSize(own)};
      indices[to] = addIndices(builder, indices[to],
                               builder.indexConstant(position[own]));
      // A transfer is padded only past the end, and not before the start.
      if (transfer && !transfer.isDimInBounds(axis))
        isActive = builder.binary(
            Opcode::And, isActive,
            builder.binary(Opcode::LessS, indices[to],
                           reader.getView(memref).dimensions[to].size));
    }
    if (mask) {
      size_t bit = 0;
      for (auto [step, size] : llvm::make_second_range(steps))
        bit = (bit * size) + step;
      isActive =
          builder.binary(Opcode::And, isActive, reader.get(mask).scalars[bit]);
    }
    visit(element, indices, isActive);
  }
}

/// Whether a vector lies in `memref` in some other way than element by element.
/// For example, lowering packs a vector of `i4`, but gives each `i4` of a
/// memref a whole byte.
static bool hasOtherLayout(Value memref) {
  Type element = cast<MemRefType>(memref.getType()).getElementType();
  return isa<VectorType>(element) ||
         (element.isIntOrFloat() && element.getIntOrFloatBitWidth() % 8 != 0);
}

void VectorAccess::read(Operation *op, Value otherwise) {
  program::Builder &builder = reader.builder;
  auto type = cast<VectorType>(op->getResult(0).getType());
  if (hasOtherLayout(memref))
    return reader.readOtherOp(op);
  Scalars result,
      fallback = otherwise ? reader.getScalars(otherwise) : Scalars();
  uint32_t length = getRunLength(type);
  forEachRun(type, [&](size_t first, ArrayRef<NodeId> indices,
                       NodeId isActive) {
    if (fallback.empty() || builder.getConstant(isActive) == 1U)
      return result.append(
          reader.access(memref, indices, {Kind::Read}, {}, length));
    NodeId unread = fallback[first < fallback.size() ? first : 0];
    program::Builder::Variable element =
        builder.addVariable(builder.getWidth(unread));
    builder.set(element, unread);
    builder.beginIf(isActive);
    builder.set(element, reader.access(memref, indices, {Kind::Read}).front());
    builder.end();
    result.push_back(builder.get(element));
  });
  reader.define(op->getResult(0), std::move(result));
}

void VectorAccess::write(Operation *op, Value vector) {
  program::Builder &builder = reader.builder;
  auto type = cast<VectorType>(vector.getType());
  if (hasOtherLayout(memref))
    return reader.readOtherOp(op);
  Scalars values = reader.getScalars(vector);
  uint32_t length = getRunLength(type);
  forEachRun(type,
             [&](size_t first, ArrayRef<NodeId> indices, NodeId isActive) {
               builder.beginIf(isActive);
               reader.access(memref, indices, {Kind::Write},
                             ArrayRef(values).slice(first, length), length);
               builder.end();
             });
}

template <typename Op>
static VectorAccess locate(KernelReader &reader, Op op, Value mask = {}) {
  return {reader, op.getBase(), reader.getIndices(op.getIndices()), mask};
}

template <typename Op>
static VectorAccess locateIndexed(KernelReader &reader, Op op) {
  return {reader, op.getBase(), reader.getIndices(op.getOffsets()),
          op.getMask(), op.getIndices()};
}

template <typename Op>
static VectorAccess locateTransfer(KernelReader &reader, Op op) {
  Value enclosing = getEnclosingMask(op);
  VectorAccess access =
      locate(reader, op, enclosing ? enclosing : op.getMask());
  access.transfer = op;
  return access;
}

template <typename Op>
static VectorAccess locateAffine(KernelReader &reader, Op op) {
  return {reader, op.getMemRef(),
          reader.applyMap(op.getAffineMap(), op.getMapOperands())};
}

/// An offset into a memref of several dimensions may leave its row.
static bool isIndexedInRow(Value base) {
  return cast<MemRefType>(base.getType()).getRank() == 1;
}

static void addVectorAccesses(OpTable &table) {
  using Reader = KernelReader;
  table.add<vector::LoadOp>(
      [](Reader &reader, vector::LoadOp op) { locate(reader, op).read(op); });
  table.add<vector::StoreOp>([](Reader &reader, vector::StoreOp op) {
    locate(reader, op).write(op, op.getValueToStore());
  });
  table.add<vector::MaskedLoadOp>([](Reader &reader, vector::MaskedLoadOp op) {
    locate(reader, op, op.getMask()).read(op, op.getPassThru());
  });
  table.add<vector::MaskedStoreOp>(
      [](Reader &reader, vector::MaskedStoreOp op) {
        locate(reader, op, op.getMask()).write(op, op.getValueToStore());
      });
  table.add<vector::GatherOp>([](Reader &reader, vector::GatherOp op) {
    if (!isIndexedInRow(op.getBase()))
      return reader.readOtherOp(op);
    locateIndexed(reader, op).read(op, op.getPassThru());
  });
  table.add<vector::ScatterOp>([](Reader &reader, vector::ScatterOp op) {
    if (!isIndexedInRow(op.getBase()))
      return reader.readOtherOp(op);
    locateIndexed(reader, op).write(op, op.getValueToStore());
  });
  table.add<vector::TransferReadOp>(
      [](Reader &reader, vector::TransferReadOp op) {
        locateTransfer(reader, op).read(op, op.getPadding());
      });
  table.add<vector::TransferWriteOp>(
      [](Reader &reader, vector::TransferWriteOp op) {
        locateTransfer(reader, op).write(op, op.getValueToStore());
      });
  table.add<affine::AffineVectorLoadOp>(
      [](Reader &reader, affine::AffineVectorLoadOp op) {
        locateAffine(reader, op).read(op);
      });
  table.add<affine::AffineVectorStoreOp>(
      [](Reader &reader, affine::AffineVectorStoreOp op) {
        locateAffine(reader, op).write(op, op.getValueToStore());
      });
}

void gpu_validation::addMemoryOps(OpTable &table) {
  table.add<memref::LoadOp>([](KernelReader &reader, memref::LoadOp op) {
    reader.define(op, reader.access(op.getMemref(),
                                    reader.getIndices(op.getIndices()),
                                    {Kind::Read}));
  });
  table.add<memref::StoreOp>([](KernelReader &reader, memref::StoreOp op) {
    Scalars indices = reader.getIndices(op.getIndices());
    reader.access(op.getMemref(), indices, {Kind::Write},
                  reader.getScalars(op.getValue()));
  });
  table.add<affine::AffineLoadOp>([](KernelReader &reader,
                                     affine::AffineLoadOp op) {
    reader.define(op,
                  reader.access(op.getMemRef(), locateAffine(reader, op).start,
                                {Kind::Read}));
  });
  table.add<affine::AffineStoreOp>(
      [](KernelReader &reader, affine::AffineStoreOp op) {
        Scalars indices = locateAffine(reader, op).start;
        reader.access(op.getMemRef(), indices, {Kind::Write},
                      reader.getScalars(op.getValueToStore()));
      });
  table.add<memref::CopyOp>(readCopy);
  table.add<memref::AtomicRMWOp>(readAtomic);
  table.add<memref::GenericAtomicRMWOp>(readGenericAtomic);
  addVectorAccesses(table);
}
