//===- Extents.cpp - Which dynamic sizes a host must supply ---------------===//

#include "Extents.h"
#include "mlir/Dialect/Affine/IR/AffineMemoryOpInterfaces.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

/// Whether `user` may read the size of `dimension` of its memref operand.
static bool readsSize(Operation *user, unsigned dimension) {
  if (auto dim = dyn_cast<memref::DimOp>(user))
    return dim.getConstantIndex().value_or(dimension) == dimension;
  if (auto transfer = dyn_cast<VectorTransferOpInterface>(user))
    return transfer.hasOutOfBoundsDim();
  return !isa<affine::AffineReadOpInterface, affine::AffineWriteOpInterface,
              gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp,
              memref::AtomicRMWOp, memref::ExpandShapeOp,
              memref::GenericAtomicRMWOp, memref::LoadOp, memref::PrefetchOp,
              memref::RankOp, memref::ReinterpretCastOp, memref::StoreOp,
              memref::SubViewOp, vector::GatherOp, vector::LoadOp,
              vector::MaskedLoadOp, vector::MaskedStoreOp, vector::ScatterOp,
              vector::StoreOp>(user);
}

/// The value that stands for the same memref beyond `use`, or null.
static Value getAlias(OpOperand &use, SymbolTableCollection &symbols) {
  Operation *user = use.getOwner();
  if (isa<memref::AssumeAlignmentOp, memref::CastOp, memref::DistinctObjectsOp>(
          user))
    return user->getResult(use.getOperandNumber());
  if (auto call = dyn_cast<func::CallOp>(user))
    if (auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
            call, call.getCalleeAttr());
        callee && !callee.isExternal())
      return callee.getArgument(use.getOperandNumber());
  return nullptr;
}

bool gpu_validation::needsExtent(Value memref, unsigned dimension, Region &body,
                                 SymbolTableCollection &symbols) {
  // In row-major order an inner size is a factor of the outer strides.
  bool setsStride = dimension > 0 &&
                    cast<MemRefType>(memref.getType()).getLayout().isIdentity();
  llvm::SmallSetVector<Value, 4> aliases;
  aliases.insert(memref);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      // The host's own uses of a value that a launch captures do not count.
      if (next == 0 && !body.isAncestor(use.getOwner()->getParentRegion()))
        continue;
      if (Value alias = getAlias(use, symbols))
        aliases.insert(alias);
      else if (readsSize(use.getOwner(), dimension) ||
               (setsStride && !isa<memref::DimOp>(use.getOwner())))
        return true;
    }
  }
  return false;
}
