//===- StoreHazards.cpp - Findings that outlive a shader's code -----------===//

#include "gpu-validation/Checks/KernelHazards.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Tooling/Validate.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static void limitToSubgroupSizes(Operation *op, uint32_t sizes) {
  if (sizes != 0 && sizes != allSubgroupSizes)
    op->setDiscardableAttr("subgroup_sizes",
                           Builder(op->getContext()).getI64IntegerAttr(sizes));
}

static void store(OpBuilder &builder, const Fault &fault) {
  static constexpr StringLiteral certainties[] = {"certain", "likely",
                                                  "undecided", "remark"};
  auto op = FaultOp::create(
      builder, fault.location, getName(fault.rule),
      certainties[llvm::to_underlying(fault.certainty)], fault.message,
      fault.vuid.empty() ? nullptr : builder.getStringAttr(fault.vuid));
  limitToSubgroupSizes(op, fault.subgroupSizes);
  if (fault.clues.empty())
    return;
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&op.getClues());
  for (const Clue &clue : fault.clues)
    ClueOp::create(builder, clue.location, builder.getStringAttr(clue.message));
}

static void store(OpBuilder &builder, const LaneHazard &hazard,
                  const Kernel &kernel) {
  const LaneUse &use = hazard.use;
  std::optional<int64_t> value = use.value.getValue();
  bool isLane = use.kind == LaneUse::Kind::LaneIndex;
  // A `lane_use` has no certainty, and only two kinds.
  if (!value || hazard.certainty != Fault::Certainty::Certain ||
      (!isLane && use.kind != LaneUse::Kind::ClusterSize))
    return store(builder,
                 {Rule::SubgroupSize, use.location,
                  describe(kernel, use) + ", which may not suit the subgroup",
                  hazard.clues, hazard.certainty, /*vuid=*/{}, use.sizes});
  limitToSubgroupSizes(LaneUseOp::create(builder, use.location,
                                         isLane ? "lane_index" : "cluster_size",
                                         builder.getI64IntegerAttr(*value),
                                         /*value_constants=*/nullptr),
                       use.sizes);
}

void gpu_validation::storeHazards(const Kernels &kernels,
                                  const CheckOptions &options) {
  for (const Kernel &kernel : kernels.getKernels()) {
    auto shader = dyn_cast<ShaderOp>(kernel.op);
    if (!shader || !kernel.behaviour)
      continue;
    KernelHazards hazards =
        collectHazards(kernel, assessKernel(kernel, allSubgroupSizes, options));
    auto builder = OpBuilder::atBlockEnd(&shader.getFacts().front());
    for (const Fault &fault : hazards.faults)
      store(builder, fault);
    for (const Fault &fault : kernel.needs.faults)
      if (fault.rule == Rule::MatrixAlignment)
        store(builder, fault);
    for (const LaneHazard &hazard : hazards.lanes)
      store(builder, hazard, kernel);
  }
}
