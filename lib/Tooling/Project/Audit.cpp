//===- Audit.cpp - Settings that name nothing -----------------------------===//

#include "Unit.h"
#include "gpu-validation/Tooling/Workload.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// Compares one statement with what its jobs were found to have.
class Auditor {
public:
  Auditor(const Statement &statement, const Settings &inForce,
          std::vector<ProjectFinding> &remarks)
      : statement(statement), inForce(inForce), remarks(remarks) {}
  void add(const Job &job);
  llvm::Error run();

private:
  void remark(const SourceLocation &location, const Twine &message) {
    remarks.push_back({{Rule::UnusedSetting, Severity::Remark, false,
                        message.str(), location},
                       &inForce});
  }

  const Statement &statement;
  const Settings &inForce;
  std::vector<ProjectFinding> &remarks;
  llvm::StringSet<> usedKeys, labels;
  /// It has only the labels, each once.
  FoundConstants constants;
  HostNames names;
  bool hasBinary = false;
  bool hasMacros = false;
};
} // namespace

void Auditor::add(const Job &job) {
  usedKeys.insert_range(job.constants.usedKeys);
  for (const std::string &label : job.constants.labels)
    if (labels.insert(label).second)
      constants.labels.push_back(label);
  names.append(job.names);
  hasBinary |= job.unit->source.kind == Source::Kind::SPIRV;
  hasMacros |= !job.variant.defines.empty();
}

llvm::Error Auditor::run() {
  const Settings &settings = statement.settings;
  for (const Combinations::Axis *axis : settings.spec.getAxes()) {
    if (usedKeys.contains(axis->name))
      continue;
    if (statement.isFromFlags || !hasBinary)
      return makeErrorAt(axis->location,
                         toString(constants.verifyKeys(
                             {{axis->name, ""}},
                             statement.isFromFlags ? "--spec" : "'spec'")));
    remark(axis->location, "no shader here has the constant '" + axis->name +
                               "'; an optimizer may have dropped it, and "
                               "Vulkan then ignores its value");
  }
  if (std::vector<const Combinations::Axis *> macros =
          settings.defines.getAxes();
      !hasMacros && !macros.empty())
    remark(macros.front()->location,
           "the macro '" + macros.front()->name +
               "' has no effect, since no file here is GLSL or has a 'build' "
               "that takes it");
  for (const Exception *exception : settings.exceptions.getAll())
    if (!exception->isUsed() && exception->rule != Rule::UnusedSetting)
      remark(exception->location, "the exception for " + exception->describe() +
                                      " matches no finding");
  return names.verify(settings.assumptions);
}

llvm::Expected<std::vector<ProjectFinding>> Workload::audit() const {
  std::vector<ProjectFinding> remarks;
  for (const Statement &statement : plan.statements) {
    const Entry *first = &plan.entries[statement.firstEntry];
    auto findFirstJob = [&](size_t entry) {
      return llvm::partition_point(ArrayRef(jobs), [&](const Job &job) {
        return job.entry < plan.entries.data() + entry;
      });
    };
    ArrayRef<Job> covered(findFirstJob(statement.firstEntry),
                          findFirstJob(statement.endEntry));
    // A file that was not read may hold whatever seems to be missing.
    if (covered.empty() || !plan.errors.empty() ||
        (plan.isPartial && !statement.isFromFlags) ||
        llvm::any_of(covered, [](const Job &job) { return !job.isLoaded; }))
      continue;
    Auditor auditor(statement,
                    statement.endEntry - statement.firstEntry == 1
                        ? first->settings
                        : plan.shared,
                    remarks);
    for (const Job &job : covered)
      auditor.add(job);
    if (llvm::Error error = auditor.run())
      return error;
  }
  return remarks;
}
