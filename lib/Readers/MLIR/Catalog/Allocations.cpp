//===- Allocations.cpp - The memory behind a memref -----------------------===//

#include "gpu-validation/Readers/MLIR/Allocations.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

bool gpu_validation::isStoredAsScalars(Type element) {
  return isa<VectorType>(element) &&
         (!isNativeVector(element) || getScalarBits(element) == 1);
}

bool gpu_validation::isInWorkgroup(Value memref) {
  return getMemorySpace(cast<BaseMemRefType>(memref.getType())) ==
         MemorySpace::Workgroup;
}

Value gpu_validation::skipMemRefCasts(Value memref) {
  while (isa_and_present<memref::CastOp, memref::AssumeAlignmentOp>(
      memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

static bool isAttribution(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *owner = argument ? argument.getOwner()->getParentOp() : nullptr;
  if (auto function = dyn_cast_if_present<gpu::GPUFuncOp>(owner))
    return argument.getArgNumber() >= function.getNumArguments();
  return isa_and_present<gpu::LaunchOp>(owner);
}

static bool isAllocation(Value value) {
  return isAttribution(value) ||
         isa_and_present<memref::AllocOp, memref::AllocaOp>(
             value.getDefiningOp());
}

Type gpu_validation::getViewedElement(Value allocation) {
  if (!getElementTypeOrSelf(allocation).isInteger(8) ||
      !isAllocation(allocation))
    return {};
  Type viewed;
  SmallVector<Operation *> users(allocation.getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    if (isa<memref::CastOp, memref::AssumeAlignmentOp>(user)) {
      llvm::append_range(users, user->getUsers());
    } else if (auto view = dyn_cast<memref::ViewOp>(user)) {
      Type element = view.getType().getElementType();
      if (!element.isIntOrIndexOrFloat() || getScalarBits(element) == 0 ||
          (viewed && getScalarBits(viewed) != getScalarBits(element)))
        return {};
      viewed = element;
    } else if (!isa<memref::DeallocOp, memref::DimOp>(user)) {
      return {};
    }
  }
  return viewed;
}

StoredArray gpu_validation::getStoredArray(Value allocation) {
  auto type = cast<MemRefType>(allocation.getType());
  Operation *op = allocation.getDefiningOp();
  StoredArray array{
      type.getElementType(),
      getSpan(type, isa_and_present<memref::AllocOp, memref::AllocaOp>(op)
                        ? op->getOperands()
                        : ValueRange())};
  if (Type viewed = getViewedElement(allocation)) {
    array.element = viewed;
    if (array.count)
      array.count =
          llvm::divideCeilSigned(*array.count, getStrideBytes(viewed));
  } else if (isStoredAsScalars(array.element)) {
    auto vector = cast<VectorType>(array.element);
    array.element = vector.getElementType();
    for (int64_t size : vector.getShape())
      if (array.count)
        array.count = std::min<uint64_t>(
            llvm::SaturatingMultiply<uint64_t>(*array.count, size), INT64_MAX);
  }
  return array;
}

/// The memref that `memref` is a view of, or null.
static Value getViewSource(Value memref) {
  Operation *op = memref.getDefiningOp();
  if (isa_and_present<memref::DistinctObjectsOp>(op))
    return op->getOperand(cast<OpResult>(memref).getResultNumber());
  if (isa_and_present<ViewLikeOpInterface, memref::TransposeOp>(op))
    return op->getOperand(0);
  return {};
}

/// The calls of the function whose argument `value` is, if it is one.
static SmallVector<func::CallOp> findCalls(Value value) {
  SmallVector<func::CallOp> calls;
  auto function =
      dyn_cast<func::FuncOp>(value.getParentRegion()->getParentOp());
  if (!function || !isa<BlockArgument>(value) || !function->getParentOp())
    return calls;
  if (auto uses = SymbolTable::getSymbolUses(function, function->getParentOp()))
    for (const SymbolTable::SymbolUse &use : *uses)
      if (auto call = dyn_cast<func::CallOp>(use.getUser()))
        calls.push_back(call);
  return calls;
}

SmallVector<MemorySpace, 2> gpu_validation::findMemorySpaces(Value memref,
                                                             Operation *user) {
  SmallVector<MemorySpace, 2> spaces;
  llvm::SmallSetVector<std::pair<Value, Operation *>, 4> pending;
  pending.insert({memref, user});
  for (size_t next = 0; next != pending.size(); ++next) {
    auto [value, reader] = pending[next];
    auto type = dyn_cast<BaseMemRefType>(value.getType());
    MemorySpace space = type ? getMemorySpace(type) : MemorySpace::Unsupported;
    // What a launch captures is a buffer, however the host allocated it.
    auto launch = reader->getParentOfType<gpu::LaunchOp>();
    if (space == MemorySpace::Default &&
        (!launch || launch.getBody().isAncestor(value.getParentRegion()))) {
      if (Value source = getViewSource(value)) {
        pending.insert({source, reader});
        continue;
      }
      SmallVector<func::CallOp> calls = findCalls(value);
      for (func::CallOp call : calls)
        pending.insert(
            {call.getOperand(cast<BlockArgument>(value).getArgNumber()), call});
      if (!calls.empty())
        continue;
      if (isAllocation(value) || value.getDefiningOp<memref::GetGlobalOp>())
        space = MemorySpace::Private;
      Operation *owner = value.getParentRegion()->getParentOp();
      if (isAttribution(value) &&
          llvm::is_contained(KernelInputs(owner).workgroup, value))
        space = MemorySpace::Workgroup;
    }
    if (!llvm::is_contained(spaces, space))
      spaces.push_back(space);
  }
  return spaces;
}
