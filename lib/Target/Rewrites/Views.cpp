//===- Views.cpp - Allocations and views ----------------------------------===//
//
// Upstream lowers no view and no `memref.dim`, indexes only memrefs with static
// strides, and allocates only in memory spaces that are spelled SPIR-V's way.
//
//===----------------------------------------------------------------------===//

#include "Target/Lowering.h"
#include "Target/Manifest.h"
#include "gpu-validation/Readers/MLIR/Allocations.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Values getRowMajorStrides(Emitter &b, ValueRange sizes,
                                 Value innermost) {
  Values strides(sizes.size(), innermost);
  for (size_t axis = sizes.size(); axis-- > 1;)
    strides[axis - 1] = b.multiply(strides[axis], sizes[axis]);
  return strides;
}

View Lowering::makeView(Memory &memory, MemRefType type,
                        ValueRange dynamicSizes) {
  View view{&memory, {}, integer(0)};
  auto nextSize = dynamicSizes.begin();
  for (int64_t size : type.getShape())
    view.sizes.push_back(ShapedType::isStatic(size) ? integer(size)
                                                    : *nextSize++);
  if (type.getLayout().isIdentity()) {
    view.strides = getRowMajorStrides(*this, view.sizes, integer(1));
    return view;
  }
  auto [strides, offset] = type.getStridesAndOffset();
  view.offset = integer(offset);
  for (int64_t stride : strides)
    view.strides.push_back(integer(stride));
  return view;
}

SmallVector<Value *> Lowering::getDynamicParts(View &view, MemRefType type) {
  SmallVector<Value *> parts;
  if (view.base)
    parts.push_back(&view.base);
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    parts.push_back(&view.offset);
  for (unsigned axis : llvm::seq(type.getRank())) {
    if (type.isDynamicDim(axis))
      parts.push_back(&view.sizes[axis]);
    if (ShapedType::isDynamic(strides[axis]))
      parts.push_back(&view.strides[axis]);
  }
  return parts;
}

/// How many elements a workgroup array of unknown size is given.
static int64_t getDynamicCount(const CompileJob &job, Type element) {
  return getDynamicWorkgroupBytes(job).value_or(0) /
         getStrideBytes(getHostType(element));
}

View Lowering::allocate(const void *identity, StringRef name, Value source,
                        bool inWorkgroup, ValueRange dynamicSizes) {
  auto type = cast<MemRefType>(source.getType());
  StoredArray array = getStoredArray(source);
  int64_t count =
      array.count ? *array.count : getDynamicCount(job, array.element);
  Memory &memory =
      variables.getMemory(identity, name,
                          inWorkgroup ? spirv::StorageClass::Workgroup
                                      : spirv::StorageClass::Private,
                          array.element, std::min<int64_t>(count, INT32_MAX));
  if (type.hasStaticShape() || !dynamicSizes.empty())
    return makeView(memory, type, dynamicSizes);
  // A dynamic attribution has as many rows as fit.
  int64_t row = ShapedType::getNumElements(type.getShape().drop_front());
  return makeView(memory, type, integer(count / std::max<int64_t>(row, 1)));
}

static View viewGlobal(memref::GetGlobalOp op, Lowering &b) {
  auto global = cast<memref::GlobalOp>(b.lookup(op.getNameAttr().getAttr()));
  View view = b.allocate(global, global.getSymName(), op, isInWorkgroup(op));
  view.memory->table = getDenseElements(global.getInitialValueAttr());
  return view;
}

static View viewDynamicMemory(Operation *op, Lowering &b) {
  int64_t count = getDynamicCount(b.job, b.getI32Type());
  for (const WorkgroupVariable &variable :
       b.job.kernel->needs.workgroupVariables)
    if (variable.sizedByLaunch && variable.packedBytes.isKnown())
      count = std::max<int64_t>(variable.packedBytes.getMin() / 4, 1);
  Memory &words = b.variables.getMemory(
      op->getName().getAsOpaquePointer(), "dynamic_shared_memory",
      spirv::StorageClass::Workgroup, b.getI32Type(), count);
  return {&words};
}

static View viewBytes(memref::ViewOp op, const View &from, Lowering &b) {
  View view = b.makeView(*from.memory, op.getType(), op.getSizes());
  view.base = b.emit<arith::ShRUIOp>(
      op->getOperand(1),
      b.integer(llvm::Log2_64(getStrideBytes(from.memory->element))));
  return view;
}

static View viewPart(memref::SubViewOp op, const View &from, Lowering &b) {
  View view{from.memory, from.base, from.offset};
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [axis, start, size, step] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
    Value stride = from.strides[axis];
    view.offset = b.add(view.offset, b.multiply(b.materialize(start), stride));
    if (dropped[axis])
      continue;
    view.sizes.push_back(b.materialize(size));
    view.strides.push_back(b.multiply(b.materialize(step), stride));
  }
  return view;
}

static View reinterpret(memref::ReinterpretCastOp op, const View &from,
                        Lowering &b) {
  View view{from.memory, from.base, b.materialize(op.getMixedOffsets()[0])};
  for (auto [size, stride] :
       llvm::zip(op.getMixedSizes(), op.getMixedStrides())) {
    view.sizes.push_back(b.materialize(size));
    view.strides.push_back(b.materialize(stride));
  }
  return view;
}

static View collapse(memref::CollapseShapeOp op, const View &from,
                     Lowering &b) {
  View view{from.memory, from.base, from.offset};
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    Value size = from.sizes[group[0]], stride = from.strides[group[0]];
    // The stride of a dimension of size 1 means nothing.
    for (int64_t axis : llvm::drop_begin(group)) {
      size = b.multiply(size, from.sizes[axis]);
      if (op.getSrcType().getLayout().isIdentity() ||
          op.getSrcType().getDimSize(axis) > 1)
        stride = from.strides[axis];
      else
        stride = b.select(b.compare(IntPredicate::eq, from.sizes[axis], 1),
                          stride, from.strides[axis]);
    }
    view.sizes.push_back(size);
    view.strides.push_back(stride);
  }
  return view;
}

static View expandShape(memref::ExpandShapeOp op, const View &from,
                        Lowering &b) {
  View view{from.memory, from.base, from.offset};
  for (OpFoldResult size : op.getMixedOutputShape())
    view.sizes.push_back(b.materialize(size));
  for (auto [group, stride] :
       llvm::zip(op.getReassociationIndices(), from.strides))
    view.strides.append(getRowMajorStrides(
        b, ArrayRef(view.sizes).slice(group[0], group.size()), stride));
  // A memref of rank 0 expands to dimensions of size 1, in no group.
  view.strides.resize(view.sizes.size(), b.integer(1));
  return view;
}

static View transpose(memref::TransposeOp op, const View &from) {
  return {
      from.memory, from.base, from.offset,
      Values(applyPermutationMap<Value>(op.getPermutation(), from.sizes)),
      Values(applyPermutationMap<Value>(op.getPermutation(), from.strides))};
}

/// The view that `op` gives, if that is all it does.
static std::optional<View> getView(Operation *op, Lowering &b) {
  if (op->getNumResults() != 1 || !isa<MemRefType>(op->getResultTypes()[0]))
    return std::nullopt;
  View from = op->getNumOperands() ? b.views.lookup(op->getOperand(0)) : View();
  return TypeSwitch<Operation *, View>(op)
      .Case<memref::AllocOp, memref::AllocaOp>([&](auto alloc) {
        // A function that allocates workgroup memory is copied for each call.
        Operation *origin = b.origins.lookup(op);
        bool isShared = isInWorkgroup(alloc);
        return b.allocate(isShared ? nullptr : origin, "memory",
                          origin->getResult(0), isShared,
                          alloc.getDynamicSizes());
      })
      .Case([&](vector::TypeCastOp op) {
        View view = b.makeView(*from.memory, op.getResultMemRefType(), {});
        view.base = from.base;
        return view;
      })
      .Case([&](memref::GetGlobalOp op) { return viewGlobal(op, b); })
      .Case([&](gpu::DynamicSharedMemoryOp op) {
        return viewDynamicMemory(op, b);
      })
      .Case([&](memref::ViewOp op) { return viewBytes(op, from, b); })
      .Case([&](memref::SubViewOp op) { return viewPart(op, from, b); })
      .Case([&](memref::ReinterpretCastOp op) {
        return reinterpret(op, from, b);
      })
      .Case([&](memref::CollapseShapeOp op) { return collapse(op, from, b); })
      .Case([&](memref::ExpandShapeOp op) { return expandShape(op, from, b); })
      .Case([&](memref::TransposeOp op) { return transpose(op, from); })
      // Casts and assumptions change nothing.
      .Default(from);
}

static Value getSize(memref::DimOp op, Lowering &b) {
  Values sizes = b.views.lookup(op.getSource()).sizes;
  Value axis = op->getOperand(1);
  if (std::optional<int64_t> known = getConstantIntValue(axis))
    return uint64_t(*known) < sizes.size() ? sizes[*known] : b.integer(0);
  Value size = b.integer(0);
  for (auto [index, candidate] : llvm::enumerate(sizes))
    size = b.select(b.compare(IntPredicate::eq, axis, index), candidate, size);
  return size;
}

static bool extractMetadata(Operation *op, Lowering &b) {
  View from = b.views.lookup(op->getOperand(0));
  b.views[op->getResult(0)] = {from.memory, from.base, b.integer(0)};
  Values parts{nullptr, from.offset};
  parts.append(from.sizes);
  parts.append(from.strides);
  return b.replace(op, parts);
}

bool gpu_validation::rewriteView(Operation *op, Lowering &b) {
  if (std::optional<View> view = getView(op, b)) {
    b.views[op->getResult(0)] = *view;
    return b.replace(op);
  }
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](memref::DimOp dim) { return b.replace(op, getSize(dim, b)); })
      .Case([&](memref::RankOp rank) {
        return b.replace(op, b.integer(rank.getMemref().getType().getRank()));
      })
      .Case([&](memref::ExtractStridedMetadataOp) {
        return extractMetadata(op, b);
      })
      .Case([&](memref::DistinctObjectsOp) {
        op->replaceAllUsesWith(op->getOperands());
        return b.replace(op);
      })
      .Case<memref::DeallocOp, memref::PrefetchOp>(
          [&](auto) { return b.replace(op); })
      .Default(false);
}
