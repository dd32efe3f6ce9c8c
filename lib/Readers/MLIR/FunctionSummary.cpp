//===- FunctionSummary.cpp - The walk that finds what device code needs ---===//

#include "FunctionSummary.h"
#include "ChipAttributes.h"
#include "OwnOps.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace mlir::gpu_validation;

StringRef gpu_validation::getFunctionName(Operation *function) {
  auto named = dyn_cast<FunctionOpInterface>(function);
  return named ? named.getName() : function->getName().getStringRef();
}

namespace {
class Summarizer {
public:
  Summarizer(Operation *function, const Catalog &catalog, const Policy &base,
             SymbolTableCollection &symbols, FunctionSummary &summary)
      : function(function), catalog(catalog),
        policy(lookupPolicy(function, base)), symbols(symbols),
        summary(summary), isSource(!isSPIRVOp(function)) {}
  void run();

private:
  void visit(Operation *op);
  void judge(Operation *op);
  void judgeBlocks(Operation *op);
  void addCall(CallOpInterface call);
  void addFault(Needs &needs, Rule kind, Operation *op, const Twine &message,
                Targets targets = Targets::Shaders) {
    needs.faults.push_back(makeFinding(kind, op->getLoc(), message));
    needs.faults.back().targets = targets;
  }

  Operation *function;
  const Catalog &catalog;
  Policy policy;
  SymbolTableCollection &symbols;
  FunctionSummary &summary;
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
                 "'; move it to the kernel",
             Targets::All);

  std::optional<std::string> refusal;
  if (policy.denies(name))
    refusal = ("the policy denies '" + name + "'").str();
  // A branch is reported once, as its function's several blocks.
  else if (isSource && op->getNumSuccessors() == 0 && !policy.allows(name))
    refusal = catalog.refuse(op);
  if (refusal)
    addFault(summary.needs, Rule::UnsupportedOp, op, *refusal,
             policy.denies(name) ? Targets::All : Targets::Shaders);
}

void Summarizer::judgeBlocks(Operation *op) {
  for (Region &region : op->getRegions()) {
    if (region.empty() || region.hasOneBlock())
      continue;
    Operation *branch = &region.front().back();
    if (policy.allows(branch->getName().getStringRef()))
      continue;
    summary.needs.faults.push_back(makeFinding(
        Rule::UnstructuredControlFlow, branch->getLoc(),
        "'" + getFunctionName(function) +
            "' has several blocks, but SPIR-V needs structured control flow; "
            "use scf.if, scf.for and scf.while, or " +
            (isa<func::FuncOp>(function)
                 ? "run --lift-cf-to-scf"
                 : "move the blocks to a func.func that it calls and run "
                   "--lift-cf-to-scf, which changes only a func.func")));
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
  addNote(summary.needs.faults.back(), callee.getLoc(), "it is declared here");
}

void Summarizer::visit(Operation *op) {
  judge(op);
  if (isSPIRVOp(op)) {
    addSPIRVCapabilities(op, summary.needs);
    addSPIRVRules(op, summary.needs);
    summary.spirvOps.push_back(op);
    if (Operation *global = getSPIRVGlobal(op, symbols))
      summary.globals.insert({global, op});
  } else {
    catalog.addNeeds(op, summary.needs);
    judgeBlocks(op);
    if (!catalog.lists(op)) {
      addOwnOpNeeds(op, policy, symbols, summary.needs);
      if (!summary.needs.clusterUse && usesClusters(op))
        summary.needs.clusterUse = op->getLoc();
    }
  }
  if (auto call = dyn_cast<CallOpInterface>(op))
    addCall(call);
}

void Summarizer::run() {
  if (isSource)
    judgeBlocks(function);
  if (isa<gpu::LaunchOp>(function))
    for (Operation *allocation : KernelInputs(function).allocations)
      visit(allocation);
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

  auto signature = dyn_cast<FunctionOpInterface>(function);
  if (signature && policy.strictHelpers && signature.getNumResults() > 1)
    addFault(summary.helperNeeds, Rule::HelperFunction, function,
             "the policy allows a helper one result, but '" +
                 signature.getName() + "' has " +
                 Twine(signature.getNumResults()) + "; split it",
             Targets::All);
}

FunctionSummaries::FunctionSummaries(ArrayRef<Operation *> roots,
                                     const Policy &policy,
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
      for (const FunctionSummary::Call &call :
           summaries.begin()[index].second.calls)
        if (helpers.insert(call.callee).second)
          found.push_back(call.callee);
    for (Operation *helper : found) {
      FunctionSummary &summary = summaries[helper];
      if (!isSPIRVOp(helper))
        addHelperSignature(helper, summary.helperNeeds);
    }
  }
  readSPIRVOps(symbols);
  for (auto &[function, summary] : summaries)
    for (PrivateVariable &variable : summary.needs.privateVariables)
      variable.function = getFunctionName(function);
}

void FunctionSummaries::readSPIRVOps(SymbolTableCollection &symbols) {
  llvm::MapVector<Operation *, std::vector<SPIRVCode>> modules;
  for (const auto &[function, summary] : summaries)
    if (isSPIRVOp(function) || !summary.spirvOps.empty())
      modules[getSPIRVModule(function)].push_back({function, summary.spirvOps});
  for (Operation *module : modules.keys())
    encoded.try_emplace(module);
  parallelForEach(
      summaries.front().first->getContext(), modules, [&](const auto &entry) {
        const auto &[module, code] = entry;
        std::unique_ptr<EncodedModule> &result = encoded.find(module)->second;
        result = std::make_unique<EncodedModule>(module, code, symbols);
        for (const SPIRVCode &each : code)
          result->addCode(each.function,
                          summaries.find(each.function)->second.needs);
      });
}

const EncodedModule *FunctionSummaries::getEncoded(Operation *op) const {
  auto found = encoded.find(getSPIRVModule(op));
  return found == encoded.end() ? nullptr : found->second.get();
}
