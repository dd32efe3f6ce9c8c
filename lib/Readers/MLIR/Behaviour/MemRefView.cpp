//===- MemRefView.cpp - Memrefs as views of objects -----------------------===//

#include "MemRefView.h"
#include "Readers/Common/Memory.h"
#include "Readers/MLIR/Catalog/Types.h"
#include "gpu-validation/Readers/MLIR/Layout.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::noNode;
using program::Opcode;
using readers::Scalars;
using Measure = program::HostValue::Measure;

NodeId gpu_validation::addIndices(program::Builder &builder, NodeId left,
                                  NodeId right) {
  return builder.binary(Opcode::Add, left, right, /*isIndex=*/true);
}

NodeId gpu_validation::multiplyIndices(program::Builder &builder, NodeId left,
                                       NodeId right) {
  return builder.binary(Opcode::Mul, left, right, /*isIndex=*/true);
}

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

/// A larger element is not followed, so its size does not matter.
static constexpr int64_t maxElementBytes = 1 << 16;

int64_t gpu_validation::getElementBytes(MemRefType type) {
  Type element = type.getElementType();
  int64_t bytes =
      std::clamp<int64_t>(getStrideBytes(element), 1, maxElementBytes);
  if (auto vector = dyn_cast<VectorType>(element);
      vector && !isNativeVector(vector))
    for (int64_t size : vector.getShape())
      bytes =
          std::min(bytes * std::min(size, maxElementBytes), maxElementBytes);
  return bytes;
}

int64_t gpu_validation::getChipElementBytes(MemRefType type) {
  std::optional<int64_t> bytes = getChipBytes(type.getElementType()).getValue();
  return std::clamp<int64_t>(bytes.value_or(1), 1, maxElementBytes);
}

void gpu_validation::layOut(
    program::Builder &builder, MemRefView &view, MemRefType type,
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
          readers::getSizeConstant(builder, strides[axis] * view.elementBytes);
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

Scalars gpu_validation::getSizes(program::Builder &builder, MemRefType type,
                                 function_ref<NodeId(unsigned)> getDynamic) {
  Scalars sizes;
  unsigned dynamicCount = 0;
  for (int64_t size : type.getShape())
    sizes.push_back(ShapedType::isStatic(size) ? builder.indexConstant(size)
                                               : getDynamic(dynamicCount++));
  return sizes;
}
