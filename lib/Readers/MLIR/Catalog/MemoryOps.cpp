//===- MemoryOps.cpp - The memref ops that compile ------------------------===//

#include "Readers/MLIR/Vocabulary.h"
#include "Types.h"
#include "gpu-validation/Readers/MLIR/Allocations.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// A constant table is one instruction, which has at most 65535 words.
constexpr int64_t maxTableElements = 65532;

static MemRefType getResultType(Operation *op) {
  return cast<MemRefType>(op->getResult(0).getType());
}

static void addWorkgroupMemoryUse(Operation *op, Needs &needs) {
  if (isInWorkgroup(op->getResult(0)))
    needs.require(vulkan::restrictWorkgroupMemory(quote(op)), op->getLoc());
}

static Refusal refuseAlloc(Operation *op, const Catalog &) {
  if (isa<memref::AllocOp>(op) && !isInWorkgroup(op->getResult(0)))
    return "a kernel has no heap; use 'memref.alloca', workgroup memory or a "
           "buffer argument";
  return refuseAllocation(getResultType(op), op->getOperands());
}

static void addAllocNeeds(Operation *op, Needs &needs, const Catalog &) {
  Value result = op->getResult(0);
  addAllocationNeeds(result, isInWorkgroup(result), op, needs);
  if (isa<memref::AllocaOp>(op) && !isInWorkgroup(result))
    addPrivateArray(result, needs);
  addWorkgroupMemoryUse(op, needs);
}

static memref::GlobalOp lookupGlobal(Operation *op, const Catalog &catalog) {
  return dyn_cast_if_present<memref::GlobalOp>(catalog.lookup(
      op, cast<memref::GetGlobalOp>(op).getNameAttr().getAttr()));
}

static Refusal refuseGlobal(Operation *op, const Catalog &catalog) {
  memref::GlobalOp global = lookupGlobal(op, catalog);
  if (!global)
    return "the global is not in this module; define it here";
  MemRefType type = global.getType();
  if (Refusal refusal = refuseWholeElement(type.getElementType()))
    return refusal;
  bool hasValue = !global.isExternal() && !global.isUninitialized();
  if (getMemorySpace(type) == MemorySpace::Workgroup)
    return hasValue ? Refusal("workgroup memory cannot be initialized; store "
                              "the values in the kernel")
                    : refuseAllocation(type);
  if (!global.getConstant() || !hasValue)
    return "a global is workgroup memory or a constant with a value; pass "
           "this one as a buffer argument";
  DenseElementsAttr table = getDenseElements(global.getInitialValueAttr());
  if (!table || !type.getLayout().isIdentity() ||
      getSpan(type).value_or(INT64_MAX) > maxTableElements)
    return "a constant table lists at most " +
           std::to_string(maxTableElements) +
           " dense elements in row-major order; pass this one as a buffer "
           "argument";
  return refuseIndices(table);
}

static void addGlobalNeeds(Operation *op, Needs &needs,
                           const Catalog &catalog) {
  if (memref::GlobalOp global = lookupGlobal(op, catalog))
    addAllocationNeeds(op->getResult(0), isInWorkgroup(op->getResult(0)),
                       global, needs, global.getSymName());
  addWorkgroupMemoryUse(op, needs);
}

static Refusal refuseDynamicMemory(Operation *op, const Catalog &) {
  if (llvm::all_of(op->getUsers(), llvm::IsaPred<memref::ViewOp>))
    return std::nullopt;
  return "its bytes cannot be used directly; take a 'memref.view' of them";
}

static void addDynamicMemoryNeeds(Operation *op, Needs &needs,
                                  const Catalog &) {
  // It holds at least each of its views.
  int64_t words = 0;
  for (Operation *user : op->getUsers())
    if (auto view = dyn_cast<memref::ViewOp>(user);
        view && !refuseMemRefType(view.getType()))
      words =
          std::max(words, getSpan(view.getType(), view.getSizes()).value_or(0));
  WorkgroupVariable variable = describeWorkgroupArray(
      IndexType::get(op->getContext()),
      Quantity::bounded(words, Quantity::highest), op->getLoc());
  variable.sizedByLaunch = true;
  variable.identity = op->getName().getAsOpaquePointer();
  needs.workgroupVariables.push_back(std::move(variable));
  addWorkgroupMemoryUse(op, needs);
}

static Refusal refuseView(Operation *op, const Catalog &) {
  Type element = getResultType(op).getElementType();
  Value bytes = skipMemRefCasts(op->getOperand(0));
  if (!bytes.getDefiningOp<gpu::DynamicSharedMemoryOp>()) {
    if (!getViewedElement(bytes))
      return "only an allocation can be viewed, if it has no other use and "
             "all its views hold scalars of one width; allocate memory of the "
             "type that is needed";
  } else if (getScalarBits(element) != 32 || isa<VectorType>(element)) {
    return "'gpu.dynamic_shared_memory' can be viewed only as 32-bit scalars; "
           "allocate memory of the type that is needed";
  }
  if (getConstantIntValue(op->getOperand(1)).value_or(0) %
          getStrideBytes(element) !=
      0)
    return "its offset is no multiple of the size of " + quote(element) +
           "; align it";
  return std::nullopt;
}

static Refusal refuseTypeCast(Operation *op, const Catalog &) {
  Type element = getElementTypeOrSelf(op->getOperand(0));
  if (isStoredAsScalars(element) || !isa<VectorType>(element))
    return std::nullopt;
  return "a memref of " + quote(element) +
         " keeps its vectors whole; use a memref of scalars";
}

/// The elements of such a view are converted or put together.
static void addElementNeeds(Operation *op, Needs &needs, const Catalog &) {
  addArithmeticNeeds(getResultType(op).getElementType(), op->getLoc(), needs);
}

/// The elements of a vector from a memref of scalars must be put together.
void gpu_validation::addStoreNeeds(Operation *op, Needs &needs,
                                   const Catalog &) {
  if (op->getNumResults() == 0 &&
      op->getOperand(0).getDefiningOp<vector::LoadOp>())
    addArithmeticNeeds(op->getOperand(0).getType(), op->getLoc(), needs);
}

static Refusal refuseAtomic(Operation *op, const Catalog &) {
  Type type = op->getResult(0).getType();
  if (!isa<VectorType>(type) && getScalarBits(type) >= 32)
    return std::nullopt;
  return "Vulkan has no atomics on " + quote(type) +
         "; use elements of 32 or 64 bits";
}

/// A float is exchanged as the integer that has its bits.
static void addAtomicNeeds(Operation *op, Needs &needs, const Catalog &) {
  Value memref = op->getOperand(isa<memref::AtomicRMWOp>(op) ? 1 : 0);
  if (getScalarBits(op->getResult(0).getType()) != 64)
    return;
  for (MemorySpace space : findMemorySpaces(memref, op)) {
    if (space == MemorySpace::Private)
      continue;
    needs.require(Feature::shaderInt64, op->getLoc(), "a 64-bit atomic");
    needs.require(vulkan::forAtomic(space == MemorySpace::Workgroup
                                        ? vulkan::Storage::Workgroup
                                        : vulkan::Storage::StorageBuffer,
                                    {/*isFloat=*/false, 64},
                                    vulkan::AtomicKind::Other, quote(op)),
                  op->getLoc());
  }
}

ArrayRef<OpGroup> gpu_validation::getMemoryOps() {
  constexpr unsigned view = OpGroup::GivesMemRef;
  static constexpr OpGroup groups[] = {
      {"memref", "load", "", nullptr, nullptr, OpGroup::MovesData},
      {"memref", "store", "", nullptr, addStoreNeeds, OpGroup::MovesData},
      {"memref", "alloca_scope alloca_scope.return atomic_yield copy dealloc "
                 "dim prefetch rank"},
      {"memref",
       "assume_alignment cast collapse_shape distinct_objects expand_shape "
       "extract_strided_metadata reinterpret_cast subview transpose",
       "", nullptr, nullptr, view},
      {"memref", "alloc", "In workgroup memory", refuseAlloc, addAllocNeeds,
       view},
      {"memref", "alloca", "Of constant size, or in workgroup memory",
       refuseAlloc, addAllocNeeds, view},
      {"memref", "get_global", "Uninitialized workgroup memory, or a constant",
       refuseGlobal, addGlobalNeeds, view},
      {"memref", "atomic_rmw generic_atomic_rmw",
       "32 or 64 bits; floats need no extension", refuseAtomic, addAtomicNeeds},
      {"memref", "view",
       "Of an allocation, as scalars of one width; or of "
       "`gpu.dynamic_shared_memory`, as 32-bit scalars",
       refuseView, addElementNeeds, view},
      {"vector", "type_cast", "Not of a memref of vectors of 2 to 4 numbers",
       refuseTypeCast, addElementNeeds, view},
      {"gpu", "dynamic_shared_memory", "Used only by `memref.view`",
       refuseDynamicMemory, addDynamicMemoryNeeds, view},
  };
  return groups;
}
