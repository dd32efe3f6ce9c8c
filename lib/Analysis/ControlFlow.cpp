//===- ControlFlow.cpp - What decides whether an op runs ------------------===//

#include "ControlFlow.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::gpu_validation;

bool gpu_validation::isReturn(Operation *op) {
  if (isa<spirv::ReturnOp, spirv::ReturnValueOp>(op))
    return true;
  return op->hasTrait<OpTrait::IsTerminator>() && op->getNumSuccessors() == 0 &&
         isa<FunctionOpInterface>(op->getParentOp());
}

/// The step, if `condition` compares an argument of `header` with a bound from
/// outside `loop`, and `next` gives that argument as itself plus a step.
static Value matchCounter(Operation *loop, Value condition, Block *header,
                          ValueRange next,
                          function_ref<Value(Value)> toHeader) {
  Operation *compare = condition.getDefiningOp();
  if (!compare || compare->getNumOperands() != 2)
    return {};
  for (unsigned side : {0U, 1U}) {
    auto counter = dyn_cast<BlockArgument>(compare->getOperand(side));
    Value bound = compare->getOperand(1 - side);
    bool isFixed = !loop->isAncestor(bound.getParentBlock()->getParentOp()) ||
                   matchPattern(bound, m_Constant());
    if (!counter || counter.getOwner() != header || !isFixed)
      continue;
    Operation *sum = next[counter.getArgNumber()].getDefiningOp();
    if (!isa_and_present<arith::AddIOp, arith::SubIOp, spirv::IAddOp,
                         spirv::ISubOp>(sum))
      continue;
    if (toHeader(sum->getOperand(0)) == counter)
      return sum->getOperand(1);
    if (toHeader(sum->getOperand(1)) == counter &&
        sum->hasTrait<OpTrait::IsCommutative>())
      return sum->getOperand(0);
  }
  return {};
}

Value gpu_validation::getLoopStep(Operation *loop) {
  if (auto counted = dyn_cast<scf::ForOp>(loop))
    return counted.getStep();
  if (auto tested = dyn_cast<scf::WhileOp>(loop)) {
    scf::ConditionOp test = tested.getConditionOp();
    return matchCounter(
        loop, test.getCondition(), tested.getBeforeBody(),
        tested.getYieldOp().getOperands(), [&](Value value) -> Value {
          auto argument = dyn_cast<BlockArgument>(value);
          return argument && argument.getOwner() == tested.getAfterBody()
                     ? test.getArgs()[argument.getArgNumber()]
                     : value;
        });
  }
  auto structured = dyn_cast<spirv::LoopOp>(loop);
  if (!structured || structured.getBody().empty())
    return {};
  auto test = dyn_cast<spirv::BranchConditionalOp>(
      structured.getHeaderBlock()->getTerminator());
  auto back =
      dyn_cast<spirv::BranchOp>(structured.getContinueBlock()->getTerminator());
  if (!test || !back)
    return {};
  return matchCounter(loop, test.getCondition(), structured.getHeaderBlock(),
                      back.getOperands(), [](Value value) { return value; });
}

SmallVector<Value, 3> gpu_validation::getControls(Operation *op) {
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return {loop.getConditionOp().getCondition()};
  // A branch of several ways has its condition or selector first.
  if (op->getNumSuccessors() != 0)
    return op->getOperands().take_front(op->getNumSuccessors() > 1 ? 1 : 0);
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  return op->getOperands().drop_back(loop ? loop.getInits().size() : 0);
}

static std::optional<uint64_t> countIterations(std::optional<APInt> lower,
                                               std::optional<APInt> upper,
                                               std::optional<APInt> step,
                                               bool isUnsigned) {
  if (!lower || !upper)
    return std::nullopt;
  if (isUnsigned ? upper->ule(*lower) : upper->sle(*lower))
    return 0;
  if (!step || step->isZero())
    return std::nullopt;
  return llvm::APIntOps::RoundingUDiv(*upper - *lower, *step,
                                      APInt::Rounding::UP)
      .getLimitedValue();
}

static std::optional<uint64_t> countIterations(affine::AffineForOp loop,
                                               Evaluator &evaluator,
                                               const Frame *frame) {
  auto evaluate = [&](affine::AffineBound bound) -> std::optional<APInt> {
    AffineMap map = bound.getMap();
    if (map.getNumResults() != 1)
      return std::nullopt;
    return evaluator
        .getRange(map.getResult(0), map.getNumDims(), bound.getOperands(),
                  frame)
        .getConstantValue();
  };
  return countIterations(evaluate(loop.getLowerBound()),
                         evaluate(loop.getUpperBound()), loop.getStep(),
                         /*isUnsigned=*/false);
}

static std::optional<bool> holds(affine::AffineIfOp branch,
                                 Evaluator &evaluator, const Frame *frame) {
  IntegerSet set = branch.getIntegerSet();
  std::optional<bool> all = true;
  for (auto [constraint, isEquality] :
       llvm::zip_equal(set.getConstraints(), set.getEqFlags())) {
    ConstantIntRanges range = evaluator.getRange(constraint, set.getNumDims(),
                                                 branch.getOperands(), frame);
    if (range.smax().isNegative() ||
        (isEquality && range.smin().isStrictlyPositive()))
      return false;
    if (range.smin().isNegative() || (isEquality && !range.smax().isZero()))
      all = std::nullopt;
  }
  return all;
}

std::optional<uint64_t> Guard::countRuns(Evaluator &evaluator) const {
  auto constant = [&](Value value) {
    return evaluator.getConstant(value, frame);
  };
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return countIterations(constant(loop.getLowerBound()),
                           constant(loop.getUpperBound()),
                           constant(loop.getStep()), loop.getUnsignedCmp());
  if (auto loop = dyn_cast<affine::AffineForOp>(op))
    return countIterations(loop, evaluator, frame);
  if (auto branch = dyn_cast<affine::AffineIfOp>(op)) {
    std::optional<bool> taken = holds(branch, evaluator, frame);
    return taken ? std::optional<uint64_t>(*taken ==
                                           (region == &branch.getThenRegion()))
                 : std::nullopt;
  }

  std::optional<APInt> value =
      controls.size() == 1 ? constant(controls.front()) : std::nullopt;
  if (!value)
    return std::nullopt;
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return value->isZero() == (region == &branch.getElseRegion());
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return value->getZExtValue() + (region == &loop.getBefore() ? 1 : 0);
  if (auto choice = dyn_cast<scf::IndexSwitchOp>(op)) {
    size_t index = llvm::find(choice.getCases(), value->getSExtValue()) -
                   choice.getCases().begin();
    return region == (index == choice.getNumCases()
                          ? &choice.getDefaultRegion()
                          : &choice.getCaseRegions()[index]);
  }
  if (successor && value->getBitWidth() == 1 && op->getNumSuccessors() == 2)
    return value->isZero() == (*successor == 1);
  return std::nullopt;
}

/// A block depends on a branch if it lies between that branch and the block at
/// which all of its ways meet again.
const Guards &ControlFlow::getGuards(Block *block) {
  Region *region = block->getParent();
  if (region->hasOneBlock() || !analyzed.insert(region).second)
    return blockGuards[block];

  for (Block &fork : *region) {
    auto *node = fork.getNumSuccessors() > 1
                     ? postDominance.getDomTree(region).getNode(&fork)
                     : nullptr;
    if (!node)
      continue;
    Block *join = node->getIDom() ? node->getIDom()->getBlock() : nullptr;
    Operation *branch = fork.getTerminator();
    for (auto [index, successor] : llvm::enumerate(fork.getSuccessors())) {
      llvm::SmallSetVector<Block *, 8> between;
      between.insert(successor);
      for (size_t next = 0; next != between.size(); ++next) {
        Block *inner = between[next];
        if (inner == join)
          continue;
        Guards &guards = blockGuards[inner];
        if (!guards.empty() && guards.back().op == branch)
          guards.back().successor.reset();
        else
          guards.push_back({branch, getControls(branch), nullptr,
                            dominance.properlyDominates(&fork, inner)
                                ? std::optional<unsigned>(index)
                                : std::nullopt});
        if (inner != &fork)
          between.insert_range(inner->getSuccessors());
      }
    }
  }
  return blockGuards[block];
}

Guards ControlFlow::getGuards(Operation *op) {
  Guards guards;
  for (; op != function; op = op->getParentOp()) {
    llvm::append_range(guards, getGuards(op->getBlock()));
    Operation *parent = op->getParentOp();
    if (parent != function &&
        (parent->getNumOperands() != 0 || isa<scf::WhileOp>(parent)))
      guards.push_back({parent, getControls(parent), op->getParentRegion()});
  }
  return guards;
}

bool ControlFlow::follows(Operation *op, Operation *earlyReturn) const {
  for (Operation *holder = earlyReturn->getParentOp(); holder != function;
       holder = holder->getParentOp()) {
    Operation *peer = holder->getParentRegion()->findAncestorOpInRegion(*op);
    if (!peer)
      continue;
    if (holder->getBlock() == peer->getBlock() && holder->isBeforeInBlock(peer))
      return true;
    if (holder->getBlock()->isReachable(peer->getBlock()))
      return true;
  }
  return false;
}
