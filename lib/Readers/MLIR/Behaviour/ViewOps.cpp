//===- ViewOps.cpp - The ops that take views of memrefs -------------------===//

#include "KernelReader.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::noNode;
using program::Opcode;
using readers::Scalars;

std::optional<bool> gpu_validation::isBuiltForChips(Operation *op) {
  auto module = op->getParentOfType<gpu::GPUModuleOp>();
  if (!module || !module.getTargetsAttr())
    return std::nullopt;
  return llvm::any_of(module.getTargetsAttr(), [](Attribute target) {
    return target.getDialect().getNamespace() != "spirv";
  });
}

/// The size of an element in a view of bytes. Of the types that a shader can
/// view, only `index` has another size on a chip.
static int64_t getViewedBytes(KernelReader &reader, memref::ViewOp op) {
  MemRefType type = op.getType();
  std::optional<bool> isForChips = isBuiltForChips(op);
  if (!type.getElementType().isIndex() || isForChips == true)
    return getChipElementBytes(type);
  if (!isForChips)
    reader.touchUnread(reader.getView(op.getSource()),
                       KernelReader::Cause::UnknownSize, {}, "index");
  return getElementBytes(type);
}

static void readByteView(KernelReader &reader, memref::ViewOp op) {
  program::Builder &builder = reader.builder;
  const MemRefView &from = reader.getView(op.getSource());
  if (from.windowBytes != noNode)
    return reader.skipOp(op);
  MemRefView view{from.object, from.space, getViewedBytes(reader, op),
                  from.prefix};
  NodeId shift = addIndices(builder, from.getOffset(builder),
                            reader.getScalar(op.getByteShift()));
  view.prefix.push_back({shift, noNode, builder.constant(1)});
  Scalars sizes = getSizes(builder, op.getType(), [&](unsigned position) {
    return reader.getScalar(op.getSizes()[position]);
  });
  layOut(builder, view, op.getType(), sizes,
         [&](auto...) { return builder.add(Opcode::Unknown, indexBits, {}); });
  reader.define(op, std::move(view));
}

/// The same scalars, with more or fewer of them in each element.
static void readTypeCast(KernelReader &reader, vector::TypeCastOp op) {
  const MemRefView &from = reader.getView(op.getMemref());
  MemRefType type = op.getResultMemRefType();
  auto countScalars = [&](MemRefType memref) -> int64_t {
    return reader.getType(memref.getElementType()).widths.size();
  };
  // A vector of three has padding, so its scalars do not follow each other.
  Type source = op.getMemRefType().getElementType();
  auto target = cast<VectorType>(type.getElementType());
  bool hasPaddedRows =
      target.getRank() > 1 && !llvm::isPowerOf2_64(target.getShape().back());
  if (isNativeVector(source) || hasPaddedRows || from.windowBytes != noNode)
    return reader.readOtherOp(op);
  MemRefView view{from.object, from.space,
                  from.elementBytes / countScalars(op.getMemRefType()) *
                      countScalars(type),
                  from.prefix};
  auto getNone = [](auto...) { return noNode; };
  layOut(reader.builder, view, type, getSizes(reader.builder, type, getNone),
         getNone);
  reader.define(op, std::move(view));
}

static void readSubView(KernelReader &reader, memref::SubViewOp op) {
  program::Builder &builder = reader.builder;
  const MemRefView &from = reader.getView(op.getSource());
  MemRefView view = from;
  view.dimensions.clear();
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [index, old, start, size, step] :
       llvm::enumerate(from.dimensions, op.getMixedOffsets(),
                       op.getMixedSizes(), op.getMixedStrides())) {
    NodeId &first = view.axes[old.axis].start;
    first =
        addIndices(builder, first,
                   multiplyIndices(builder, reader.getIndex(start), old.scale));
    if (!dropped[index])
      view.dimensions.push_back(
          {reader.getIndex(size), old.axis,
           multiplyIndices(builder, reader.getIndex(step), old.scale),
           /*isWholeAxis=*/false});
  }
  reader.define(op, std::move(view));
}

static void readReinterpretation(KernelReader &reader,
                                 memref::ReinterpretCastOp op) {
  MemRefView view = reader.getView(op.getSource());
  view.flatten(reader.builder, reader.getIndex(op.getMixedOffsets()[0]));
  for (auto [size, stride] :
       llvm::zip(op.getMixedSizes(), op.getMixedStrides()))
    view.dimensions.push_back({reader.getIndex(size), 0,
                               reader.getIndex(stride),
                               /*isWholeAxis=*/false});
  reader.define(op, std::move(view));
}

static void readCollapse(KernelReader &reader, memref::CollapseShapeOp op) {
  program::Builder &builder = reader.builder;
  const MemRefView &from = reader.getView(op.getSrc());
  MemRefView view = from;
  view.flatten(builder, from.getOffset(builder));
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    NodeId size = from.dimensions[group[0]].size;
    NodeId stride = from.getStride(builder, group[0]);
    for (int64_t inner : llvm::drop_begin(group)) {
      NodeId innerSize = from.dimensions[inner].size;
      NodeId innerStride = from.getStride(builder, inner);
      size = multiplyIndices(builder, size, innerSize);
      // The stride of a dimension of size 1 means nothing.
      stride = op.getSrcType().getLayout().isIdentity()
                   ? innerStride
                   : builder.select(readers::combineWith(builder, Opcode::Equal,
                                                         innerSize, 1),
                                    stride, innerStride);
    }
    view.dimensions.push_back({size, 0, stride, /*isWholeAxis=*/false});
  }
  reader.define(op, std::move(view));
}

static void readExpansion(KernelReader &reader, memref::ExpandShapeOp op) {
  program::Builder &builder = reader.builder;
  const MemRefView &from = reader.getView(op.getSrc());
  MemRefView view = from;
  // A memref of rank 0 expands to dimensions of size 1, in no group.
  if (from.dimensions.empty())
    view.flatten(builder, from.getOffset(builder));
  view.dimensions.clear();
  for (OpFoldResult size : op.getMixedOutputShape())
    view.dimensions.push_back({reader.getIndex(size), 0,
                               builder.indexConstant(1),
                               /*isWholeAxis=*/false});
  for (auto [group, old] :
       llvm::zip(op.getReassociationIndices(), from.dimensions)) {
    NodeId scale = old.scale;
    for (int64_t part : llvm::reverse(group)) {
      view.dimensions[part].axis = old.axis;
      view.dimensions[part].scale = scale;
      scale = multiplyIndices(builder, scale, view.dimensions[part].size);
    }
  }
  reader.define(op, std::move(view));
}

static void readTransposedView(KernelReader &reader, memref::TransposeOp op) {
  const MemRefView &from = reader.getView(op.getIn());
  MemRefView view = from;
  for (auto [index, dimension] : llvm::enumerate(view.dimensions))
    dimension = from.dimensions[op.getPermutation().getDimPosition(index)];
  reader.define(op, std::move(view));
}

static void readMetadata(KernelReader &reader,
                         memref::ExtractStridedMetadataOp op) {
  program::Builder &builder = reader.builder;
  const MemRefView &from = reader.getView(op.getSource());
  MemRefView base = from;
  base.flatten(builder, builder.indexConstant(0));
  reader.define(op.getBaseBuffer(), std::move(base));
  reader.define(op.getOffset(), from.getOffset(builder));
  for (auto [index, dimension] : llvm::enumerate(from.dimensions)) {
    reader.define(op.getSizes()[index], dimension.size);
    reader.define(op.getStrides()[index], from.getStride(builder, index));
  }
}

static void readDim(KernelReader &reader, memref::DimOp op) {
  Scalars sizes;
  for (const MemRefView::Dimension &dimension :
       reader.getView(op.getSource()).dimensions)
    sizes.push_back(dimension.size);
  reader.builder.checkIndex(
      {reader.getScalar(op.getIndex()), reader.builder.constant(sizes.size())});
  reader.define(op, sizes.empty()
                        ? reader.builder.undefined(indexBits)
                        : readers::pick(reader.builder, sizes,
                                        reader.getScalar(op.getIndex())));
}

static void readDistinctObjects(KernelReader &reader, Operation *op) {
  llvm::SmallSetVector<program::ObjectId, 4> listed;
  for (Value operand : op->getOperands())
    if (const MemRefView &view = reader.getView(operand);
        view.object && view.space == program::Space::Buffer &&
        reader.builder.getObject(*view.object).binding)
      listed.insert(*view.object);
  // The op does not keep its operands apart from a buffer that it leaves out,
  // so it is of use only if it lists all the kernel's buffers.
  auto isBuffer = [](const Argument &argument) {
    return argument.kind == Argument::Kind::Buffer;
  };
  if (int64_t(listed.size()) ==
      llvm::count_if(reader.kernel.arguments, isBuffer))
    for (program::ObjectId object : listed)
      reader.builder.getObject(object).mayAlias = false;
  reader.define(op->getResults(), reader.getAll(op->getOperands()));
}

void gpu_validation::addViewOps(OpTable &table) {
  table.add<memref::ViewOp>(readByteView);
  table.add<vector::TypeCastOp>(readTypeCast);
  table.add<memref::SubViewOp>(readSubView);
  table.add<memref::ReinterpretCastOp>(readReinterpretation);
  table.add<memref::CollapseShapeOp>(readCollapse);
  table.add<memref::ExpandShapeOp>(readExpansion);
  table.add<memref::TransposeOp>(readTransposedView);
  table.add<memref::ExtractStridedMetadataOp>(readMetadata);
  table.add<memref::DimOp>(readDim);
  table.add<memref::RankOp>([](KernelReader &reader, memref::RankOp op) {
    reader.define(op, reader.builder.indexConstant(
                          reader.getView(op.getMemref()).dimensions.size()));
  });
  table.addPlain<memref::DistinctObjectsOp>(readDistinctObjects);
  table.addPlain<memref::CastOp, memref::MemorySpaceCastOp,
                 memref::AssumeAlignmentOp>(
      [](KernelReader &reader, Operation *op) {
        reader.define(op->getResults(), reader.getAll(op->getOperands()));
      });
}
