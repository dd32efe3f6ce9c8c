//===- Lanes.cpp - What ops assume of the subgroup size -------------------===//

#include "Lanes.h"
#include "gpu-validation/Analysis/Layout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using Kind = LaneUse::Kind;

void gpu_validation::findLaneSites(Operation *op,
                                   std::vector<LaneSite> &sites) {
  auto add = [&](Kind kind, Value value) {
    if (value)
      sites.push_back({op, kind, value});
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](gpu::SubgroupReduceOp reduce) {
        if (std::optional<uint32_t> size = reduce.getClusterSize())
          sites.push_back({op,
                           Kind::ClusterSize,
                           {},
                           int64_t(*size) * reduce.getClusterStride()});
      })
      .Case([&](gpu::RotateOp rotate) {
        sites.push_back({op, Kind::RotateWidth, {}, rotate.getWidth()});
      })
      .Case([&](gpu::ShuffleOp shuffle) {
        add(Kind::ShuffleWidth, shuffle.getWidth());
        // Code that looks at `valid` is ready for a lane that does not exist.
        if (shuffle.getMode() == gpu::ShuffleMode::IDX &&
            shuffle.getValid().use_empty())
          add(Kind::LaneIndex, shuffle.getOffset());
      })
      .Case([&](gpu::SubgroupBroadcastOp broadcast) {
        add(Kind::LaneIndex, broadcast.getLane());
      })
      .Case<spirv::GroupNonUniformBroadcastOp, spirv::GroupNonUniformShuffleOp,
            spirv::GroupNonUniformShuffleXorOp>([&](auto) {
        // So may be code that selects between the result and something else.
        if (op->use_empty() ||
            !llvm::all_of(op->getUsers(), llvm::IsaPred<spirv::SelectOp>))
          add(Kind::LaneIndex, op->getOperand(1));
      })
      .Case([&](spirv::GroupNonUniformRotateKHROp rotate) {
        add(Kind::RotateWidth, rotate.getClusterSize());
      })
      .Default([&](Operation *) {
        if (op->getNumOperands() == 2 &&
            isa_and_present<spirv::SPIRVDialect>(op->getDialect()))
          if (auto kind = op->getAttrOfType<spirv::GroupOperationAttr>(
                  "group_operation");
              kind && kind.getValue() == spirv::GroupOperation::ClusteredReduce)
            add(Kind::ClusterSize, op->getOperand(1));
      });
}

/// The last value of the counter that is the site's lane, if the site runs in
/// each iteration of a loop with constant bounds.
static std::optional<int64_t>
getLastLane(const LaneSite &site, const Frame *frame, Evaluator &evaluator) {
  auto loop = dyn_cast<scf::ForOp>(site.op->getParentOp());
  if (!loop || skipIndexCasts(site.value) != loop.getInductionVar())
    return std::nullopt;
  std::optional<uint64_t> runs =
      Guard{loop, {}, nullptr, {}, frame}.countRuns(evaluator);
  if (runs.value_or(0) == 0)
    return std::nullopt;
  return (*evaluator.getConstant(loop.getLowerBound(), frame) +
          *evaluator.getConstant(loop.getStep(), frame) * (*runs - 1))
      .getLimitedValue(UINT32_MAX);
}

static Quantity evaluate(const LaneSite &site, const Frame *frame,
                         Evaluator &evaluator) {
  if (!site.value)
    return Quantity::known(site.constant);
  Quantity found = evaluator.getQuantity(site.value, frame);
  if (site.kind != Kind::LaneIndex)
    return found;
  std::optional<int64_t> lane =
      found.getValue() ? found.getValue() : getLastLane(site, frame, evaluator);
  return lane ? Quantity::byDefault(uint32_t(*lane), evaluator.getDefaults())
              : Quantity();
}

SmallVector<LaneUse, 1>
gpu_validation::evaluateLaneSite(const LaneSite &site, const Frame *frame,
                                 const Guards &guards, const Scenario &dispatch,
                                 SymbolTableCollection &symbols) {
  bool readsSize = false;
  auto evaluateIn = [&](const Scenario &scenario) -> std::optional<LaneUse> {
    Evaluator evaluator(symbols, scenario);
    LaneUse use{site.kind, evaluate(site, frame, evaluator), site.op->getLoc()};
    readsSize |= evaluator.hasReadSubgroupSize();
    for (const Guard &guard : guards) {
      Evaluator own(symbols, scenario);
      std::optional<uint64_t> runs = guard.countRuns(own);
      if (runs == 0U && own.getDefaults().empty())
        return std::nullopt;
      readsSize |= own.hasReadSubgroupSize();
      use.isCertain &= runs != 0U && (runs || !own.hasReadSubgroupSize());
    }
    return use;
  };

  SmallVector<LaneUse, 1> uses;
  std::optional<LaneUse> general = evaluateIn(dispatch);
  if (general && !readsSize)
    uses.push_back(*general);
  for (uint32_t size = 1; general && readsSize && size <= largestSubgroupSize;
       size *= 2) {
    Scenario scenario = dispatch;
    scenario.subgroupSize = Quantity::known(size);
    std::optional<LaneUse> use = evaluateIn(scenario);
    if (!use)
      continue;
    if (!uses.empty() && uses.back().isCertain == use->isCertain &&
        uses.back().value.getMin() == use->value.getMin() &&
        uses.back().value.getMax() == use->value.getMax()) {
      uses.back().sizes |= size;
      continue;
    }
    use->sizes = size;
    uses.push_back(*use);
  }
  return uses;
}
