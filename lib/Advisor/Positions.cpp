//===- Positions.cpp - Where a kernel asks for its position ---------------===//

#include "Positions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::gpu_validation;

SmallVector<PositionRead> gpu_validation::findPositionReads(Operation *body) {
  using Kind = PositionRead::Kind;
  SmallVector<PositionRead> reads;
  if (auto launch = dyn_cast<gpu::LaunchOp>(body)) {
    for (auto [kind, ids] :
         {std::pair(Kind::LocalId, launch.getThreadIds()),
          std::pair(Kind::GroupId, launch.getBlockIds()),
          std::pair(Kind::WorkgroupSize, launch.getBlockSize()),
          std::pair(Kind::GroupCount, launch.getGridSize())})
      reads.append({{ids.x, kind, 0}, {ids.y, kind, 1}, {ids.z, kind, 2}});
    llvm::erase_if(
        reads, [](const PositionRead &read) { return read.value.use_empty(); });
  }
  auto add = [&](auto op, Kind kind) {
    if (op)
      reads.push_back({op.getResult(), kind, unsigned(op.getDimension())});
  };
  body->walk([&](Operation *op) {
    add(dyn_cast<gpu::ThreadIdOp>(op), Kind::LocalId);
    add(dyn_cast<gpu::BlockIdOp>(op), Kind::GroupId);
    add(dyn_cast<gpu::BlockDimOp>(op), Kind::WorkgroupSize);
    add(dyn_cast<gpu::GridDimOp>(op), Kind::GroupCount);
    add(dyn_cast<gpu::GlobalIdOp>(op), Kind::GlobalId);
  });
  return reads;
}

std::optional<int64_t> gpu_validation::getConstant(Value value) {
  APInt constant;
  if (!matchPattern(value, m_ConstantInt(&constant)))
    return std::nullopt;
  return constant.trySExtValue();
}

bool gpu_validation::isWideCast(Operation *op) {
  if (!isa<arith::IndexCastOp, arith::IndexCastUIOp, index::CastSOp,
           index::CastUOp>(op))
    return false;
  Type type = op->getResult(0).getType();
  return type.isIndex() || type.isInteger(32) || type.isInteger(64);
}

Operation *gpu_validation::getCallee(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call ? call.resolveCallable() : nullptr);
  return callee && !callee.isExternal() ? callee.getOperation() : nullptr;
}
