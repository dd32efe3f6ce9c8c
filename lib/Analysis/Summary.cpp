//===- Summary.cpp - The one walk over device code ------------------------===//

#include "Summary.h"
#include "ControlFlow.h"
#include "SPIRVFacts.h"
#include "gpu-validation/Analysis/Signature.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace mlir::gpu_validation;

StringRef gpu_validation::getFunctionName(Operation *function) {
  auto named = dyn_cast<FunctionOpInterface>(function);
  return named ? named.getName() : function->getName().getStringRef();
}

/// The operands by which the map of `apply` divides.
static SmallVector<Value, 1> getDivisors(affine::AffineApplyOp apply) {
  SmallVector<Value, 1> divisors;
  apply.getAffineMap().getResult(0).walk([&](AffineExpr part) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (binary && part.getKind() != AffineExprKind::Add &&
        part.getKind() != AffineExprKind::Mul)
      if (auto symbol = dyn_cast<AffineSymbolExpr>(binary.getRHS()))
        divisors.push_back(apply.getSymbolOperands()[symbol.getPosition()]);
  });
  return divisors;
}

static SmallVector<Value, 1> getDivisors(Operation *op) {
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return getDivisors(apply);
  if (auto split = dyn_cast<affine::AffineDelinearizeIndexOp>(op))
    return split.getDynamicBasis().drop_front(
        split.hasOuterBound() &&
        ShapedType::isDynamic(split.getStaticBasis().front()));
  if (op->getNumOperands() != 2)
    return {};
  if (isa<arith::DivUIOp, arith::DivSIOp, arith::CeilDivUIOp,
          arith::CeilDivSIOp, arith::FloorDivSIOp, arith::RemUIOp,
          arith::RemSIOp, index::DivUOp, index::DivSOp, index::CeilDivUOp,
          index::CeilDivSOp, index::FloorDivSOp, index::RemUOp, index::RemSOp>(
          op))
    return {op->getOperand(1)};
  return {getSPIRVDivisor(op)};
}

namespace {
class Summarizer {
public:
  Summarizer(Operation *function, const Catalog &catalog, const Policy &base,
             SymbolTableCollection &symbols, Summary &summary)
      : function(function), catalog(catalog),
        policy(lookupPolicy(function, base)), symbols(symbols),
        summary(summary), isSource(!isSPIRVOp(function)) {}
  void run();

private:
  void visit(Operation *op);
  void judge(Operation *op);
  void judgeBlocks(Operation *op);
  void addCall(CallOpInterface call);
  void addHazards(Operation *op);
  void addFault(Needs &needs, Rule kind, Operation *op, const Twine &message) {
    needs.faults.push_back({kind, op->getLoc(), message.str()});
  }

  Operation *function;
  const Catalog &catalog;
  Policy policy;
  SymbolTableCollection &symbols;
  Summary &summary;
  bool isSource;
};
} // namespace

/// Adds a fault unless `op` compiles or the policy allows it.
void Summarizer::judge(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (policy.strictHelpers && name.starts_with("gpu.") &&
      !isa<gpu::ReturnOp>(op))
    addFault(summary.helperNeeds, Rule::HelperFunction, op,
             "the policy allows no gpu op in a helper, but '" +
                 getFunctionName(function) + "' has '" + name +
                 "'; move it to the kernel");

  std::optional<std::string> refusal;
  if (policy.denies(name))
    refusal = ("the policy denies '" + name + "'").str();
  // A branch is reported once, as its function's several blocks.
  else if (isSource && op->getNumSuccessors() == 0 && !policy.allows(name))
    refusal = catalog.refuse(op);
  if (refusal)
    addFault(summary.needs, Rule::UnsupportedOp, op, *refusal);
}

void Summarizer::judgeBlocks(Operation *op) {
  for (Region &region : op->getRegions()) {
    if (region.empty() || region.hasOneBlock())
      continue;
    Operation *branch = &region.front().back();
    if (policy.allows(branch->getName().getStringRef()))
      continue;
    summary.needs.faults.push_back(
        {Rule::UnstructuredControlFlow, branch->getLoc(),
         ("'" + getFunctionName(function) +
          "' has several blocks, but SPIR-V needs structured control flow; use "
          "scf.if, scf.for and scf.while, or run --lift-cf-to-scf")
             .str()});
  }
}

void Summarizer::addCall(CallOpInterface call) {
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call.resolveCallableInTable(&symbols));
  if (!callee)
    return;
  if (!callee.isExternal()) {
    summary.calls.push_back({call, callee});
    return;
  }
  addFault(
      summary.needs, Rule::HelperFunction, call,
      "'" + callee.getName() +
          "' has no body, and Vulkan links nothing; define it in this module");
  summary.needs.faults.back().clues.push_back(
      {callee.getLoc(), "it is declared here"});
}

void Summarizer::addHazards(Operation *op) {
  auto addDivisor = [&](Value value, bool isLoopStep) {
    if (value && !matchPattern(value, m_NonZero()))
      summary.divisors.push_back({op, value, isLoopStep});
  };
  if (isa<gpu::BarrierOp, gpu::AllReduceOp>(op) || isSPIRVWorkgroupBarrier(op))
    summary.barriers.push_back(op);
  else if (op->getNumRegions() != 0)
    addDivisor(getLoopStep(op), /*isLoopStep=*/true);
  else if (op->getParentOp() != function && isReturn(op))
    summary.earlyReturns.push_back(op);
  else
    for (Value divisor : getDivisors(op))
      addDivisor(divisor, /*isLoopStep=*/false);
  findLaneSites(op, summary.laneSites);
}

void Summarizer::visit(Operation *op) {
  judge(op);
  if (isSPIRVOp(op)) {
    addSPIRVNeeds(op, summary.needs);
    if (Operation *global = getSPIRVGlobal(op, symbols))
      summary.globals.insert({global, op});
  } else {
    catalog.addNeeds(op, summary.needs);
    judgeBlocks(op);
  }
  if (auto call = dyn_cast<CallOpInterface>(op))
    addCall(call);
  addHazards(op);
}

void Summarizer::run() {
  if (isSource)
    judgeBlocks(function);
  function->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    // A nested module or function is one fault, whatever it holds.
    if (op->getNumRegions() != 0 &&
        op->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
        !isa<gpu::AllReduceOp>(op)) {
      judge(op);
      return WalkResult::skip();
    }
    visit(op);
    return WalkResult::advance();
  });
  for (PrivateVariable &variable : summary.needs.privateVariables)
    variable.function = getFunctionName(function);

  auto signature = dyn_cast<FunctionOpInterface>(function);
  if (signature && policy.strictHelpers && signature.getNumResults() > 1)
    addFault(summary.helperNeeds, Rule::HelperFunction, function,
             "the policy allows a helper one result, but '" +
                 signature.getName() + "' has " +
                 Twine(signature.getNumResults()) + "; split it");
}

Summaries::Summaries(ArrayRef<Operation *> roots, const Policy &policy,
                     SymbolTableCollection &symbols) {
  if (roots.empty())
    return;
  MLIRContext *context = roots.front()->getContext();
  Catalog catalog(context);
  for (Operation *root : roots)
    summaries.try_emplace(root);

  // Each round summarizes the functions that the last one found.
  llvm::DenseSet<Operation *> helpers;
  for (size_t begin = 0, end = 0; (end = summaries.size()) != begin;
       begin = end) {
    parallelFor(context, begin, end, [&](size_t index) {
      auto &[function, summary] = summaries.begin()[index];
      Summarizer(function, catalog, policy, symbols, summary).run();
    });
    SmallVector<Operation *> found;
    for (size_t index = begin; index != end; ++index)
      for (const Summary::Call &call : summaries.begin()[index].second.calls)
        if (helpers.insert(call.callee).second)
          found.push_back(call.callee);
    for (Operation *helper : found) {
      Summary &summary = summaries[helper];
      if (!isSPIRVOp(helper))
        addHelperSignature(helper, summary.helperNeeds);
    }
  }
}
