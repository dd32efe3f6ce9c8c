//===- AfterEach.cpp - Naming the pass that brings a finding --------------===//

#include "KernelChanges.h"
#include "PassOutput.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Kernel/Locations.h"
#include "gpu-validation/Tooling/Validate.h"
#include "gpu-validation/Validation.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// The findings that have been reported.
class KnownFindings {
public:
  /// Adds `finding` of `kernel`, and returns whether it is new. A pass may
  /// rename a kernel or relocate an op, so a name or a location that is gone
  /// matches any other.
  bool insert(const Finding &finding, StringRef kernel,
              function_ref<bool(StringRef)> hasKernel,
              function_ref<bool(Location)> hasLocation, MLIRContext *context);

private:
  struct Entry {
    std::string kernel;
    Location location;
    Certainty certainty;
  };
  std::map<std::pair<Rule, std::string>, std::vector<Entry>> entries;
};

class AfterEach final : public PassInstrumentation {
public:
  AfterEach(const ValidationOptions &options, CheckOptions checks)
      : device(options.device), analysis(getAnalysisOptions(options)),
        checks(std::move(checks)) {}

  void runBeforePass(Pass *pass, Operation *op) override;
  void runAfterPass(Pass *pass, Operation *op) override;
  void runAfterPassFailed(Pass *pass, Operation *op) override { leave(pass); }

private:
  /// What is known of the IR of one run.
  struct State {
    KernelChanges changes;
    KnownFindings known;
    /// The kernels whose work has been seen spread over their invocations.
    llvm::StringSet<> distributed;
  };

  bool leave(Pass *pass);
  llvm::Expected<std::vector<Result>> findNew(Operation *edited);
  void inspect(Operation *edited, Pass *pass);

  DeviceSelector device;
  AnalysisOptions analysis;
  CheckOptions checks;

  Operation *root = nullptr;
  State state;
  /// The root after the last outermost pass, and the op of the running pass.
  std::optional<OperationFingerPrint> rootPrint, opPrint;
  /// The passes that are running, and those of them that are no adaptors.
  unsigned depth = 0, working = 0;
};
} // namespace

bool KnownFindings::insert(const Finding &finding, StringRef kernel,
                           function_ref<bool(StringRef)> hasKernel,
                           function_ref<bool(Location)> hasLocation,
                           MLIRContext *context) {
  Location location = toLocation(finding.location, context);
  std::vector<Entry> &alike = entries[{finding.rule, finding.feature}];
  if (llvm::any_of(alike, [&](const Entry &entry) {
        return entry.certainty <= finding.getCertainty() &&
               (entry.kernel == kernel || !hasKernel(entry.kernel)) &&
               (entry.location == location || !hasLocation(entry.location));
      }))
    return false;
  alike.push_back({kernel.str(), location, finding.getCertainty()});
  return true;
}

/// Whether `pass` only runs other passes on nested ops. MLIR keeps the class to
/// itself.
static bool isAdaptor(Pass *pass) {
  return pass->getName().ends_with("OpToOpPassAdaptor");
}

/// Whether a later pass is plainly meant to deal out the iterations of `op`.
static bool awaitsDistribution(Operation *op) {
  auto forall = dyn_cast<scf::ForallOp>(op);
  return isa<scf::ParallelOp>(op) || (forall && !forall.getMapping());
}

static bool tellsInvocationsApart(const program::Node &node) {
  using program::Position;
  return node.opcode == program::Opcode::Position &&
         llvm::is_contained({Position::LocalX, Position::LocalY,
                             Position::LocalZ, Position::Subgroup,
                             Position::Lane},
                            Position(node.datum));
}

/// Whether `node` is a linalg op's write to memory that invocations share.
static bool isStructuredWrite(const Behaviour &behaviour,
                              const program::Node &node) {
  if (node.opcode != program::Opcode::Access)
    return false;
  const program::Access &access = behaviour.program.getAccess(node);
  Operation *op = behaviour.getOp(node.origin);
  return access.writes() && op &&
         op->getName().getDialectNamespace() == "linalg" &&
         behaviour.program.objects[access.object].space !=
             program::Space::Private;
}

/// A linalg op that does the same in all invocations has yet to be tiled over
/// them.
static bool isDistributed(const Kernel &kernel) {
  if (!kernel.behaviour ||
      llvm::any_of(kernel.behaviour->ops,
                   [](Operation *op) { return op && awaitsDistribution(op); }))
    return false;
  const program::Program &program = kernel.behaviour->program;
  llvm::BitVector varies(program.nodes.size());
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    varies[id] = tellsInvocationsApart(node) ||
                 llvm::any_of(node.operands, [&](program::NodeId operand) {
                   return operand != program::noNode && varies[operand];
                 });
    if (!varies[id] && isStructuredWrite(*kernel.behaviour, node))
      return false;
  }
  return varies.any();
}

/// Whether `finding` may mean only that the lowering is not finished.
static bool isPremature(const Finding &finding, bool isDistributed) {
  return getFamily(finding.rule) == Family::Structure ||
         finding.rule == Rule::UnreadCode ||
         finding.rule == Rule::WorkgroupSizeUnknown ||
         (finding.rule == Rule::DataRace && !isDistributed);
}

static bool verifiesQuietly(Operation *op) {
  ScopedDiagnosticHandler quiet(op->getContext(), [](Diagnostic &) {});
  return succeeded(verify(op));
}

llvm::Expected<std::vector<Result>> AfterEach::findNew(Operation *edited) {
  MLIRContext *context = root->getContext();
  llvm::DenseSet<Location> locations;
  auto hasLocation = [&](Location location) {
    if (locations.empty())
      root->walk([&](Operation *op) {
        locations.insert(toLocation(getSourceLocation(op->getLoc()), context));
      });
    return locations.contains(location);
  };
  auto hasKernel = [&](StringRef name) {
    return state.changes.hasKernel(name);
  };

  std::vector<Result> results;
  Kernels kernels = state.changes.takeChanged(root, edited, analysis);
  for (const Kernel &kernel : kernels.getKernels()) {
    llvm::Expected<Device> selected = device.select(kernel.op);
    if (!selected)
      return selected.takeError();
    if (isDistributed(kernel))
      state.distributed.insert(kernel.name);
    results.push_back(checkAndAdvise(kernel, *selected, checks));
    llvm::erase_if(results.back().findings, [&](const Finding &finding) {
      return isPremature(finding, state.distributed.contains(kernel.name)) ||
             !state.known.insert(finding, kernel.name, hasKernel, hasLocation,
                                 context);
    });
  }
  return results;
}

/// Without a `pass`, the IR is the input. Its faults fail nothing, since a pass
/// may be about to mend them.
void AfterEach::inspect(Operation *edited, Pass *pass) {
  if (!verifiesQuietly(edited))
    return;
  llvm::Expected<std::vector<Result>> results = findNew(edited);
  if (!results) {
    std::string message = toString(results.takeError());
    if (pass) {
      emitError(edited->getLoc(), message);
      signalPassFailure(pass);
    }
    return;
  }

  std::string origin = "the input already has this, before any pass";
  if (pass) {
    StringRef name = pass->getArgument();
    origin = ("this first appears after the pass '" +
              (name.empty() ? pass->getName() : name) + "'")
                 .str();
  }
  for (Result &result : *results) {
    for (Finding &finding : result.findings) {
      finding.notes.push_back({finding.location, origin});
      if (!pass)
        finding.severity = std::min(finding.severity, Severity::Warning);
    }
  }
  if (failed(emitFindings(*results, checks, root->getContext())))
    signalPassFailure(pass);
}

void AfterEach::runBeforePass(Pass *pass, Operation *op) {
  if (depth++ == 0) {
    root = op;
    if (OperationFingerPrint print(op); rootPrint != print) {
      state = {};
      inspect(op, nullptr);
    }
  }
  if (!isAdaptor(pass) && working++ == 0)
    opPrint.emplace(op);
}

/// Returns whether the IR is at rest. It is not after the passes that another
/// runs as part of its own work, or while other threads may be running passes.
bool AfterEach::leave(Pass *pass) {
  working -= !isAdaptor(pass);
  return --depth == 0 ||
         (working == 0 && !root->getContext()->isMultithreadingEnabled());
}

void AfterEach::runAfterPass(Pass *pass, Operation *op) {
  if (!leave(pass))
    return;
  OperationFingerPrint print(op);
  if (depth == 0)
    rootPrint = print;
  if (isAdaptor(pass) || opPrint != print)
    inspect(op, pass);
}

llvm::Error
gpu_validation::enableValidationAfterEach(PassManager &manager,
                                          const ValidationOptions &options) {
  if (!options.spec.empty())
    return llvm::createStringError(
        "a check after each pass takes no 'spec'; specialize the input first");
  llvm::Expected<CheckOptions> checks = getCheckOptions(options);
  if (!checks)
    return checks.takeError();
  checks->listRequirements = false;
  manager.getContext()->disableMultithreading();
  manager.addInstrumentation(
      std::make_unique<AfterEach>(options, std::move(*checks)));
  return llvm::Error::success();
}
