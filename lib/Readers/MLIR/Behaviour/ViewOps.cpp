//===- ViewOps.cpp - Allocations and views --------------------------------===//

#include "KernelReader.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::HostValue;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Space;
using reading::Scalars;
using Measure = HostValue::Measure;

/// The values of a constant table of integers are kept up to this size.
static constexpr int64_t maxTableElements = 256;

NodeId gpu_validation::addIndices(program::Builder &builder, NodeId left,
                                  NodeId right) {
  return builder.binary(Opcode::Add, left, right, /*isIndex=*/true);
}

NodeId gpu_validation::multiplyIndices(program::Builder &builder, NodeId left,
                                       NodeId right) {
  return builder.binary(Opcode::Mul, left, right, /*isIndex=*/true);
}

//===----------------------------------------------------------------------===//
// MemRefView
//===----------------------------------------------------------------------===//

NodeId MemRefView::getStride(program::Builder &builder,
                             size_t dimension) const {
  const Dimension &own = dimensions[dimension];
  return multiplyIndices(builder, own.scale, axes[own.axis].stride);
}

NodeId MemRefView::getOffset(program::Builder &builder) const {
  NodeId sum = builder.indexConstant(offset);
  for (const Axis &axis : axes)
    sum = addIndices(builder, sum,
                     multiplyIndices(builder, axis.start, axis.stride));
  return sum;
}

void MemRefView::flatten(program::Builder &builder, NodeId start) {
  offset = 0;
  axes = {{start, capacity, builder.indexConstant(1),
           builder.constant(elementBytes)}};
  dimensions.clear();
}

program::Address MemRefView::getAddress(program::Builder &builder,
                                        ArrayRef<NodeId> indices,
                                        uint32_t count) const {
  program::Address address{object.value_or(0)};
  address.offsetBytes = offset * elementBytes;
  address.path.append(prefix);
  for (const Axis &axis : axes)
    address.path.push_back({axis.start, axis.extent, axis.strideBytes});
  for (auto [dimension, index] : llvm::zip(dimensions, indices)) {
    uint32_t span = &dimension == &dimensions.back() ? count : 1;
    program::Index &step = address.path[prefix.size() + dimension.axis];
    step.form.span = std::max(step.form.span, span);
    if (dimension.isWholeAxis) {
      step.value = index;
      continue;
    }
    step.value = addIndices(builder, step.value,
                            multiplyIndices(builder, index, dimension.scale));
    address.path.push_back({index,
                            dimension.size,
                            noNode,
                            {/*isSigned=*/true, span, /*isCheckOnly=*/true}});
  }
  return address;
}

//===----------------------------------------------------------------------===//
// Allocations
//===----------------------------------------------------------------------===//

static int64_t getElementBytes(MemRefType type) {
  constexpr int64_t maxBytes = 1 << 16;
  Type element = type.getElementType();
  int64_t bytes = std::clamp<int64_t>(getStrideBytes(element), 1, maxBytes);
  if (auto vector = dyn_cast<VectorType>(element);
      vector && !isNativeVector(vector))
    for (int64_t size : vector.getShape())
      bytes = std::min(bytes * std::min(size, maxBytes), maxBytes);
  return bytes;
}

/// Gives `view` an axis for each dimension of `type`. `getDynamic` is asked for
/// the strides and the offset that the type's layout leaves open.
static void layOut(program::Builder &builder, MemRefView &view, MemRefType type,
                   ArrayRef<NodeId> sizes,
                   function_ref<NodeId(Measure, unsigned)> getDynamic) {
  SmallVector<int64_t, 4> strides;
  int64_t offset = ShapedType::kDynamic;
  if (failed(type.getStridesAndOffset(strides, offset)))
    strides.assign(sizes.size(), ShapedType::kDynamic);
  NodeId zero = builder.indexConstant(0), one = builder.indexConstant(1);
  NodeId elementBytes = builder.constant(view.elementBytes);
  bool isDense = type.getLayout().isIdentity();

  view.axes.resize(sizes.size());
  NodeId dense = one;
  for (size_t axis = sizes.size(); axis-- != 0;) {
    NodeId stride = noNode, bytes = noNode;
    if (llvm::isInt<40>(strides[axis])) {
      stride = builder.indexConstant(strides[axis]);
      bytes =
          reading::getSizeConstant(builder, strides[axis] * view.elementBytes);
    } else {
      stride = isDense ? dense : getDynamic(Measure::Stride, axis);
      bytes = builder.binary(Opcode::Mul, stride, elementBytes);
    }
    view.axes[axis] = {zero, sizes[axis], stride, bytes};
    dense = multiplyIndices(builder, stride, sizes[axis]);
  }
  for (auto [axis, size] : llvm::enumerate(sizes))
    view.dimensions.push_back(
        {size, unsigned(axis), one, /*isWholeAxis=*/true});
  if (llvm::isInt<40>(offset))
    view.offset = offset;
  else
    view.axes.push_back(
        {getDynamic(Measure::Offset, 0), noNode, one, elementBytes});
  if (std::optional<int64_t> span = getSpan(type))
    view.capacity = builder.indexConstant(*span);
  else if (isDense)
    view.capacity = dense;
}

static Scalars getSizes(program::Builder &builder, MemRefType type,
                        function_ref<NodeId(unsigned)> getDynamic) {
  Scalars sizes;
  unsigned dynamicCount = 0;
  for (int64_t size : type.getShape())
    sizes.push_back(ShapedType::isStatic(size) ? builder.indexConstant(size)
                                               : getDynamic(dynamicCount++));
  return sizes;
}

MemRefView KernelReader::makeUntrackedView(MemRefType type, Space space) {
  auto getUnknown = [&](auto...) {
    return builder.add(Opcode::Unknown, indexBits, {});
  };
  MemRefView view{std::nullopt, space, getElementBytes(type)};
  layOut(builder, view, type, getSizes(builder, type, getUnknown), getUnknown);
  return view;
}

MemRefView KernelReader::allocate(program::Object object, MemRefType type,
                                  ArrayRef<NodeId> dynamicSizes,
                                  std::optional<unsigned> argument) {
  auto addExtent = [&](Measure measure, unsigned dimension) {
    HostValue extent{HostValue::Kind::Extent, object.name};
    extent.argument = argument;
    extent.dimension = dimension;
    extent.measure = measure;
    return builder.hostValue(builder.addHostValue(std::move(extent)));
  };
  auto dynamic = llvm::filter_to_vector(
      llvm::seq<unsigned>(type.getRank()),
      [&](unsigned dimension) { return type.isDynamicDim(dimension); });
  Scalars sizes = getSizes(builder, type, [&](unsigned position) {
    return position < dynamicSizes.size()
               ? dynamicSizes[position]
               : addExtent(Measure::Length, dynamic[position]);
  });
  MemRefView view{std::nullopt, object.space, getElementBytes(type)};
  layOut(builder, view, type, sizes, addExtent);
  std::optional<uint64_t> count = getSpan(type);
  if (!count && view.capacity != noNode)
    count = builder.getConstant(view.capacity);
  if (count)
    object.bytes = reading::getSizeConstant(
        builder, std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(
                                        *count, view.elementBytes),
                                    INT64_MAX));
  view.object = builder.addObject(std::move(object));
  return view;
}

std::string KernelReader::getName(Value value, StringRef prefix) {
  if (Operation *op = value.getDefiningOp())
    if (auto name = op->getAttrOfType<StringAttr>("gpu_validation.name"))
      return name.str();
  if (auto named = dyn_cast<NameLoc>(value.getLoc()))
    return named.getName().str();
  return (prefix + Twine(unnamedCount++)).str();
}

/// Defines the result of `op` as the one view of the memory with `identity`.
static void defineStatic(KernelReader &reader, Operation *op,
                         const void *identity,
                         function_ref<MemRefView()> make) {
  const MemRefView *known = reader.staticViews.lookup(identity);
  reader.define(op->getResult(0), known ? *known : make());
  reader.staticViews[identity] = &reader.getView(op->getResult(0));
}

void KernelReader::readAllocation(Value memref, ValueRange dynamicSizes) {
  auto type = cast<MemRefType>(memref.getType());
  bool isShared = getSpace(type) == Space::Workgroup;
  define(memref, allocate({isShared ? Space::Workgroup : Space::Private,
                           getName(memref, isShared ? "workgroup" : "private")},
                          type, getIndices(dynamicSizes)));
  if (!isShared)
    builder.reset(*getView(memref).object);
}

/// Each invocation gets its own copy of a small table, with the values.
static void readTable(KernelReader &reader, memref::GetGlobalOp op,
                      DenseIntElementsAttr values) {
  MemRefType type = op.getType();
  MemRefView view =
      reader.allocate({Space::Private, op.getName().str()}, type, {});
  const reading::DataType &element = reader.getType(type.getElementType());
  program::Access form{program::Access::Kind::Write};
  form.partBytes = view.elementBytes;
  form.parts = values.size();
  reader.builder.access(
      {*view.object}, form, element.widths.front(),
      reader.getConstant(values, reader.types.addVector(element, form.parts)));
  reader.define(op, std::move(view));
}

static void readGlobal(KernelReader &reader, memref::GetGlobalOp op) {
  auto global = reader.facts.symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  if (!global)
    return reader.define(op, Scalars());
  Space space = *getSpace(op.getType());
  auto values = dyn_cast_if_present<DenseIntElementsAttr>(
      getDenseElements(global.getConstantInitValue()));
  if (values && !values.empty() && values.size() <= maxTableElements &&
      op.getType().getLayout().isIdentity())
    return readTable(reader, op, values);
  if (global.getConstant())
    space = Space::Constant;
  else if (space != Space::Buffer && !global.isExternal() &&
           !global.isUninitialized())
    return reader.define(op, Scalars());
  defineStatic(reader, op, global, [&] {
    reader.setPlace(global.getLoc());
    return reader.allocate({space, op.getName().str()}, op.getType(), {});
  });
}

/// The size of dynamic workgroup memory, if all launches agree on it.
static std::optional<int64_t> getLaunchedBytes(const Kernel &kernel) {
  std::optional<int64_t> common;
  for (const Launch &launch : kernel.launches) {
    std::optional<int64_t> bytes =
        launch.dynamicMemoryBytes.value_or(Quantity::unknown()).getValue();
    if (!launch.workgroupSize || !launch.groups)
      continue;
    if (!bytes || *bytes < 0 || (common && common != bytes))
      return std::nullopt;
    common = bytes;
  }
  return common;
}

static void readDynamicMemory(KernelReader &reader,
                              gpu::DynamicSharedMemoryOp op) {
  defineStatic(reader, op, op->getName().getAsOpaquePointer(), [&] {
    program::Builder &builder = reader.builder;
    program::Object object{Space::Workgroup, "dynamic_shared_memory"};
    std::optional<int64_t> bytes = getLaunchedBytes(reader.kernel);
    NodeId size = bytes ? builder.indexConstant(*bytes)
                        : builder.hostValue(builder.addHostValue(
                              {HostValue::Kind::Bytes, object.name}));
    object.bytes = size;
    return reader.allocate(std::move(object), op.getType(), size);
  });
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

static void readByteView(KernelReader &reader, memref::ViewOp op) {
  program::Builder &builder = reader.builder;
  const MemRefView &from = reader.getView(op.getSource());
  MemRefView view{from.object, from.space, getElementBytes(op.getType()),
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
  if (isNativeVector(source))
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
                   : builder.select(reading::combineWith(builder, Opcode::Equal,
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
  reader.define(op, sizes.empty()
                        ? reader.builder.undefined(indexBits)
                        : reading::pick(reader.builder, sizes,
                                        reader.getScalar(op.getIndex())));
}

static void readDistinctObjects(KernelReader &reader, Operation *op) {
  for (Value operand : op->getOperands())
    if (std::optional<program::ObjectId> object =
            reader.getView(operand).object)
      reader.builder.getObject(*object).mayAlias = false;
  reader.define(op->getResults(), reader.getAll(op->getOperands()));
}

void gpu_validation::addViewOps(OpTable &table) {
  table.add<memref::AllocOp, memref::AllocaOp>(
      [](KernelReader &reader, auto op) {
        reader.readAllocation(op, op.getDynamicSizes());
      });
  table.add<memref::GetGlobalOp>(readGlobal);
  table.add<gpu::DynamicSharedMemoryOp>(readDynamicMemory);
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
  table.addPlain<memref::DeallocOp, memref::PrefetchOp>(
      [](KernelReader &, Operation *) {});
}
