//===- ShaderOps.cpp - Interfaces of imported shaders ---------------------===//

#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Support/RuleTable.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Fails if `shader` holds two ops of type `FactOp`.
template <typename FactOp>
static LogicalResult verifyAtMostOne(ShaderOp shader) {
  auto facts = shader.getFacts().getOps<FactOp>();
  if (llvm::hasNItemsOrLess(facts, 1))
    return success();
  return (*std::next(facts.begin())).emitOpError("appears twice in one shader");
}

LogicalResult ShaderOp::verifyRegions() {
  for (Operation &op : getFacts().getOps())
    if (!op.hasTrait<OpTrait::HasParent<ShaderOp>::Impl>())
      return op.emitOpError("is not a fact about a shader");
  return success(succeeded(verifyAtMostOne<WorkgroupSizeOp>(*this)) &&
                 succeeded(verifyAtMostOne<SubgroupSizeOp>(*this)));
}

LogicalResult MatrixUseOp::verify() {
  for (int64_t extent : getShape())
    if (!llvm::isUInt<32>(extent))
      return emitOpError("has the extent ")
             << extent << ", which is not an unsigned 32-bit number";
  return success();
}

LogicalResult FaultOp::verify() {
  if (llvm::Error error = verifyRuleId(getRule()))
    return emitOpError("names an ") << toString(std::move(error));
  return success();
}

LogicalResult FaultOp::verifyRegions() {
  for (Operation &op : getClues().getOps())
    if (!isa<ClueOp>(op))
      return op.emitOpError("is not a clue");
  return success();
}
