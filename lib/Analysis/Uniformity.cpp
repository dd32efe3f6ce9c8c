//===- Uniformity.cpp - Which values vary within a workgroup --------------===//

#include "Uniformity.h"
#include "SPIRVFacts.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
class VarianceState : public AnalysisState {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(VarianceState)
  using AnalysisState::AnalysisState;

  ChangeResult join(Variance other) {
    if ((variance.always || !other.always) &&
        (other.arguments & ~variance.arguments) == 0)
      return ChangeResult::NoChange;
    variance = {variance.always || other.always,
                variance.arguments | other.arguments};
    return ChangeResult::Change;
  }
  void print(raw_ostream &os) const override {
    os << variance.always << ' ' << variance.arguments;
  }

  Variance variance;
};
} // namespace

/// Propagates variance along data and control dependences.
class gpu_validation::UniformityAnalysis : public DataFlowAnalysis {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UniformityAnalysis)
  UniformityAnalysis(DataFlowSolver &solver, Evaluator &evaluator,
                     SymbolTableCollection &symbols)
      : DataFlowAnalysis(solver), evaluator(evaluator), symbols(symbols) {}

  LogicalResult initialize(Operation *function) override;
  LogicalResult visit(ProgramPoint *point) override;

  /// The values whose variance flows to each value.
  DenseMap<Value, llvm::SmallSetVector<Value, 2>> sources;
  /// The values that decide each function's results.
  DenseMap<Operation *, llvm::SmallSetVector<Value, 2>> outcomes;

private:
  void visitCall(CallOpInterface call);
  void visitBranch(Operation *op);
  void visitRegions(Operation *op);
  void visitPlainOp(Operation *op);
  void join(Value value, Variance variance);
  void flow(ValueRange from, ValueRange to);
  /// Makes `to` depend on whether `op` runs.
  void flowFromGuards(Operation *op, ValueRange to);
  SmallVector<Value> getPrivateMemory(ValueRange pointers);

  Evaluator &evaluator;
  SymbolTableCollection &symbols;
  Operation *function = nullptr;
  std::optional<ControlFlow> controlFlow;
  ProgramPoint *current = nullptr;
};

void UniformityAnalysis::join(Value value, Variance variance) {
  auto *state = getOrCreate<VarianceState>(value);
  // A value that range inference pins down is the same everywhere.
  if ((variance.always || variance.arguments) &&
      !(value.getType().isIntOrIndex() && evaluator.getConstant(value)))
    propagateIfChanged(state, state->join(variance));
}

void UniformityAnalysis::flow(ValueRange from, ValueRange to) {
  for (Value target : to) {
    for (Value source : from) {
      sources[target].insert(source);
      join(target, getOrCreateFor<VarianceState>(current, source)->variance);
    }
  }
}

void UniformityAnalysis::flowFromGuards(Operation *op, ValueRange to) {
  if (to.empty())
    return;
  for (const Guard &guard : controlFlow->getGuards(op))
    flow(guard.controls, to);
}

static bool isPrivateMemory(Value root) {
  auto type = dyn_cast<MemRefType>(root.getType());
  if (!type)
    return isSPIRVPrivatePointer(root.getType());
  if (auto space =
          dyn_cast_if_present<gpu::AddressSpaceAttr>(type.getMemorySpace()))
    return space.getValue() == gpu::AddressSpace::Private;
  auto number = dyn_cast_if_present<IntegerAttr>(type.getMemorySpace());
  if (number && number.getValue() == 3)
    return false;
  return root.getDefiningOp<memref::AllocaOp>() ||
         (number && number.getValue() == 6);
}

/// The private variables behind any of `pointers`.
SmallVector<Value> UniformityAnalysis::getPrivateMemory(ValueRange pointers) {
  SmallVector<Value> roots;
  for (Value root : pointers) {
    while (Operation *view = root.getDefiningOp()) {
      if (!isa<ViewLikeOpInterface>(view) &&
          view->getName().getStringRef() != "spirv.AccessChain")
        break;
      root = view->getOperand(0);
    }
    if (isPrivateMemory(root))
      roots.push_back(root);
  }
  return roots;
}

void UniformityAnalysis::visitCall(CallOpInterface call) {
  Variance outcome;
  for (Value value : outcomes.lookup(call.resolveCallableInTable(&symbols))) {
    Variance variance = getOrCreate<VarianceState>(value)->variance;
    outcome = {outcome.always || variance.always,
               outcome.arguments | variance.arguments};
  }
  SmallVector<Value> written = getPrivateMemory(call.getArgOperands());
  flowFromGuards(call, written);
  llvm::append_range(written, call->getResults());
  for (Value value : written)
    join(value, {outcome.always});
  for (auto [number, operand] : llvm::enumerate(call.getArgOperands()))
    if (outcome.arguments & getArgumentBit(number))
      flow(operand, written);
}

void UniformityAnalysis::visitBranch(Operation *op) {
  auto branch = dyn_cast<BranchOpInterface>(op);
  for (auto [index, successor] : llvm::enumerate(op->getSuccessors())) {
    for (BlockArgument argument : successor->getArguments())
      if (Value passed = branch ? branch.getSuccessorOperands(
                                      index)[argument.getArgNumber()]
                                : Value())
        flow(passed, argument);
    // Which way led here matters only for the branches that meet here.
    flow(getControls(op), successor->getArguments());
    for (const Guard &guard : controlFlow->getGuards(op))
      if (guard.op->getParentRegion() == op->getParentRegion())
        flow(guard.controls, successor->getArguments());
  }
}

void UniformityAnalysis::visitRegions(Operation *op) {
  SmallVector<Value, 3> controls = getControls(op);
  flow(controls, op->getResults());
  auto branch = dyn_cast<RegionBranchOpInterface>(op);
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    flow(controls, region.getArguments());
    if (branch || region.back().empty())
      continue;
    for (auto [yielded, result] :
         llvm::zip(region.back().back().getOperands(), op->getResults()))
      flow(yielded, result);
  }
  if (!branch)
    return;
  RegionBranchSuccessorMapping mapping;
  branch.getSuccessorOperandInputMapping(mapping);
  auto forward = [&](Operation *from) {
    for (OpOperand &operand : from->getOpOperands())
      flow(operand.get(), mapping.lookup(&operand));
  };
  forward(op);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      forward(&block.back());
}

/// Whether the last result of `op` may vary, even if its operands do not.
static bool isPerInvocation(Operation *op) {
  // These count the lanes, of which the last subgroup may have fewer.
  if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op))
    return llvm::is_contained({gpu::AllReduceOperation::ADD,
                               gpu::AllReduceOperation::MUL,
                               gpu::AllReduceOperation::XOR},
                              reduce.getOp());
  return isa<gpu::ThreadIdOp, gpu::GlobalIdOp, gpu::LaneIdOp, gpu::SubgroupIdOp,
             gpu::ShuffleOp, gpu::RotateOp, memref::AtomicRMWOp,
             memref::GenericAtomicRMWOp>(op);
}

void UniformityAnalysis::visitPlainOp(Operation *op) {
  flow(op->getOperands(), op->getResults());
  if (op->getNumResults() != 0 &&
      (isPerInvocation(op) || isSPIRVPerInvocation(op, symbols)))
    join(op->getResults().back(), {/*always=*/true});
  bool mayWrite = op->getNumResults() == 0 ||
                  isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op);
  if (!mayWrite || op->hasTrait<OpTrait::IsTerminator>() ||
      isa<memref::DeallocOp>(op))
    return;
  // What the region of an atomic computes is not followed.
  if (op->getNumRegions() != 0)
    for (Value memory : getPrivateMemory(op->getOperands()))
      join(memory, {/*always=*/true});
  SmallVector<Value> written = getPrivateMemory(op->getOperands());
  flow(op->getOperands(), written);
  flowFromGuards(op, written);
}

LogicalResult UniformityAnalysis::visit(ProgramPoint *point) {
  current = point;
  Operation *op = point->getPrevOp();
  if (isa<gpu::AllReduceOp>(op))
    return success();
  if (isReturn(op)) {
    outcomes[function].insert_range(op->getOperands());
    if (op->getNumOperands() != 0)
      for (const Guard &guard : controlFlow->getGuards(op))
        outcomes[function].insert_range(guard.controls);
  } else if (auto call = dyn_cast<CallOpInterface>(op)) {
    visitCall(call);
  } else if (op->getNumSuccessors() != 0) {
    visitBranch(op);
  } else if (op->getNumRegions() != 0 && !isa<memref::GenericAtomicRMWOp>(op)) {
    visitRegions(op);
  } else {
    visitPlainOp(op);
  }
  return success();
}

LogicalResult UniformityAnalysis::initialize(Operation *top) {
  function = top;
  controlFlow.emplace(top);
  for (BlockArgument argument : top->getRegion(0).getArguments()) {
    std::optional<Position> position = matchPosition(argument, symbols);
    join(argument, {position && position->kind == Position::Kind::LocalId,
                    getArgumentBit(argument.getArgNumber())});
    if (isPrivateMemory(argument))
      outcomes[top].insert(argument);
  }
  top->getRegion(0).walk<WalkOrder::PreOrder>(
      [&](Operation *op) { (void)visit(getProgramPointAfter(op)); });
  return success();
}

Uniformity::Uniformity(Evaluator &evaluator, SymbolTableCollection &symbols)
    : analysis(solver.load<UniformityAnalysis>(evaluator, symbols)) {}

void Uniformity::solve(Operation *function) {
  (void)solver.initializeAndRun(function);
}

Variance Uniformity::get(Value value) const {
  const auto *state = solver.lookupState<VarianceState>(value);
  return state ? state->variance : Variance();
}

SmallVector<Value> Uniformity::trace(Value value, ArgumentMask varying) const {
  // A search backwards, to the nearest value that no other makes vary.
  llvm::MapVector<Value, Value> reached;
  reached.insert({value, Value()});
  Value origin = value;
  for (size_t next = 0; next != reached.size(); ++next) {
    origin = reached.begin()[next].first;
    bool hasSource = false;
    for (Value source : analysis->sources.lookup(origin)) {
      if (source == origin || !get(source).holdsFor(varying))
        continue;
      hasSource = true;
      reached.insert({source, origin});
    }
    if (!hasSource)
      break;
  }
  SmallVector<Value> path;
  for (; origin; origin = reached.lookup(origin))
    path.push_back(origin);
  return path;
}
