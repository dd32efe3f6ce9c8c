//===- VectorOps.cpp - The vector ops that compile ------------------------===//

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "Types.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Refusal gpu_validation::refuseVectorAccess(Operation *op, const Catalog &) {
  for (Type type : op->getOperandTypes())
    if (isa<MemRefType>(type) && !isa<VectorType>(getElementTypeOrSelf(type)))
      return std::nullopt;
  return "it needs a memref of scalars; use 'memref.load' and 'memref.store' "
         "on a memref of vectors";
}

/// A vector from a memref of vectors must be taken apart.
static void addVectorStoreNeeds(Operation *op, Needs &needs, const Catalog &) {
  Value vector = op->getOperand(0);
  if (isa<BlockArgument>(vector) ||
      isa<affine::AffineLoadOp, memref::LoadOp>(vector.getDefiningOp()))
    addArithmeticNeeds(vector.getType(), op->getLoc(), needs);
}

static Refusal refuseGather(Operation *op, const Catalog &catalog) {
  if (cast<ShapedType>(op->getOperand(0).getType()).getRank() != 1)
    return "its base has several dimensions; collapse them into one";
  return refuseVectorAccess(op, catalog);
}

static Refusal refuseBitCast(Operation *op, const Catalog &) {
  if (getElementTypeOrSelf(op->getOperand(0)).isIndex() !=
      getElementTypeOrSelf(op->getResult(0)).isIndex())
    return "'index' has 32 bits here, not 64; use 'arith.index_cast'";
  auto [narrow, wide] =
      std::minmax({getScalarBits(op->getOperand(0).getType()),
                   getScalarBits(op->getResult(0).getType())});
  if (narrow == wide || (narrow > 1 && wide <= 4 * narrow))
    return std::nullopt;
  return "an element splits into at most four numbers; cast in two steps, or "
         "use shifts";
}

static Refusal refuseContraction(Operation *op, const Catalog &) {
  SmallVector<int64_t> bounds;
  cast<vector::ContractionOp>(op).getIterationBounds(bounds);
  uint64_t products = 1;
  for (int64_t bound : bounds)
    products = llvm::SaturatingMultiply<uint64_t>(products, bound);
  if (products > 4 * maxVectorElements)
    return "it would unroll to more than " +
           std::to_string(4 * maxVectorElements) +
           " products; loop over smaller tiles";
  Type result = getElementTypeOrSelf(op->getResult(0));
  for (Type type : op->getOperandTypes())
    if (isa<FloatType>(getElementTypeOrSelf(type)) != isa<FloatType>(result) ||
        getScalarBits(type) > getScalarBits(result))
      return "its operands do not widen to its result; convert them first";
  return std::nullopt;
}

static Refusal refuseMask(Operation *op, const Catalog &) {
  Operation *masked = cast<vector::MaskOp>(op).getMaskableOp();
  if (!masked ||
      isa<vector::ContractionOp, vector::GatherOp, vector::MultiDimReductionOp,
          vector::OuterProductOp, vector::ReductionOp, vector::TransferReadOp,
          vector::TransferWriteOp>(masked))
    return std::nullopt;
  return "what a mask does to this op is not known; use 'arith.select'";
}

ArrayRef<OpGroup> gpu_validation::getVectorOps() {
  static constexpr OpGroup groups[] = {
      {"vector",
       "broadcast constant_mask create_mask deinterleave extract "
       "extract_strided_slice fma from_elements insert insert_strided_slice "
       "interleave multi_reduction outerproduct reduction shape_cast shuffle "
       "step to_elements transpose yield"},
      {"vector", "mask",
       "Around a transfer, a gather, a product or a reduction", refuseMask},
      {"vector", "bitcast", "Widths differ at most four times", refuseBitCast},
      {"vector", "contract", "At most 4096 products", refuseContraction},
      {"vector", "load", "On a memref of scalars", refuseVectorAccess, nullptr,
       OpGroup::MovesData},
      {"vector", "store", "On a memref of scalars", refuseVectorAccess,
       addVectorStoreNeeds, OpGroup::MovesData},
      {"vector", "maskedload maskedstore transfer_read transfer_write",
       "On a memref of scalars", refuseVectorAccess},
      {"vector", "gather scatter", "On a memref of scalars with one dimension",
       refuseGather},
  };
  return groups;
}
