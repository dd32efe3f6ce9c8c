//===- FitObstacles.cpp - What keeps a kernel from being resized ----------===//
//
// Advice may go by what the program shows. A rewrite needs a proof, so this
// also refuses what a program does not show: ops that are known only by their
// interfaces, and attributes that describe the dispatch.
//
//===----------------------------------------------------------------------===//

#include "Positions.h"
#include "Resizing.h"
#include "SizeReliance.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Why the kernel may not be resized around `op`; nullopt if it may.
static std::optional<Clue> findUnknownOp(Operation *op) {
  static constexpr StringRef independent[] = {
      "affine", "arith",  "cf",  "func", "index",
      "math",   "memref", "scf", "ub",   "vector"};
  if (isa<CallOpInterface>(op) && !getCallee(op))
    return Clue{op->getLoc(), "what the called function does is not known"};
  if (llvm::is_contained(independent, op->getName().getDialectNamespace()) ||
      isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp,
          gpu::GlobalIdOp, gpu::ReturnOp, gpu::TerminatorOp, gpu::PrintfOp>(op))
    return std::nullopt;
  return Clue{op->getLoc(), ("'" + op->getName().getStringRef() +
                             "' may depend on the workgroup size")
                                .str()};
}

/// Other kernels may call the same function, so it cannot be brought up to
/// date with the new size.
static std::optional<Clue> findStatedDispatch(Operation *callee,
                                              WorkgroupSize size) {
  for (StringRef name : {"gpu.known_block_size", "gpu.known_grid_size"})
    if (callee->hasAttr(name))
      return Clue{callee->getLoc(),
                  ("a called function has the attribute " + name).str()};
  for (const PositionRead &read : findPositionReads(callee))
    if (auto id = read.value.getDefiningOp<gpu::BlockIdOp>();
        id && id.getUpperBound() && size[read.axis] != 1)
      return Clue{id.getLoc(),
                  "a called function bounds the number of workgroups"};
  return std::nullopt;
}

/// The first code through which the program may have lost track of a position.
static std::optional<Clue> findUnfollowedCode(const Behaviour &behaviour) {
  for (const program::Node &node : behaviour.program.nodes)
    if (node.opcode == program::Opcode::Unread ||
        node.opcode == program::Opcode::Unknown)
      return Clue{behaviour.locate(node.origin.place),
                  "what this does with the invocation's position is not known"};
  return std::nullopt;
}

std::optional<Clue> gpu_validation::findBodyObstacle(const Kernel &kernel,
                                                     WorkgroupSize size) {
  if (kernel.form != Kernel::Form::Source)
    return Clue{kernel.getWorkgroupSize().location,
                "only kernels in the gpu dialect are resized; change the size "
                "in the shader's source"};
  if (!kernel.op->getRegion(0).hasOneBlock())
    return Clue{kernel.location, "this function does not consist of one block"};

  // An axis of size 1 stays as it is, and its group id is its global index.
  std::optional<Clue> clue = findSizeReliance(
      kernel, size, /*other=*/WorkgroupSize(), findRewrittenAxes(kernel, size));
  auto visit = [&](Operation *op) {
    if (!clue)
      clue = findUnknownOp(op);
  };
  kernel.op->getRegion(0).walk(visit);
  SmallVector<Operation *> bodies = findCallees(kernel.op);
  for (Operation *callee : bodies) {
    callee->getRegion(0).walk(visit);
    if (!clue)
      clue = findStatedDispatch(callee, size);
  }
  bodies.push_back(kernel.op);
  if (!clue && llvm::is_contained(findReadAxes(bodies), true))
    clue = findUnfollowedCode(*kernel.behaviour);
  return clue;
}
