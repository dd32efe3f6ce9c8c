//===- Positions.cpp - Where a kernel asks for its position ---------------===//

#include "Positions.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/SetVector.h"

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
  });
  return reads;
}

std::array<bool, 3> gpu_validation::findReadAxes(ArrayRef<Operation *> bodies) {
  std::array<bool, 3> isRead = {};
  for (Operation *body : bodies)
    for (const PositionRead &read : findPositionReads(body))
      isRead[read.axis] |= !read.value.use_empty();
  return isRead;
}

Operation *gpu_validation::getCallee(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call ? call.resolveCallable() : nullptr);
  return callee && !callee.isExternal() ? callee.getOperation() : nullptr;
}

SmallVector<Operation *> gpu_validation::findCallees(Operation *kernel) {
  llvm::SmallSetVector<Operation *, 8> bodies;
  bodies.insert(kernel);
  for (size_t index = 0; index < bodies.size(); ++index)
    bodies[index]->walk([&](Operation *op) {
      if (Operation *callee = getCallee(op))
        bodies.insert(callee);
    });
  return llvm::to_vector(llvm::drop_begin(bodies));
}
