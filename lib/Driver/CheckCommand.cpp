//===- CheckCommand.cpp - gpu-validate check ------------------------------===//

#include "Commands.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// The report that the run is compared with, if there is one.
static llvm::Expected<std::optional<Report>>
getBaseline(const Session &session) {
  const Plan &plan = session.plan;
  if (plan.baseline.empty() ||
      (plan.baseline == plan.projectBaseline && session.refreshesBaseline()))
    return std::nullopt;
  return readBaseline(plan.baseline);
}

ExitStatus gpu_validation::runCheck(Session &session) {
  const Options &options = session.options;
  Console &console = session.console;
  if (!session.hasInputs())
    return console.fail(
        "check needs a file or a folder, '-' for standard input, or a " +
        defaultProjectFile + " in the current folder");
  llvm::Expected<std::optional<Report>> baseline = getBaseline(session);
  if (!baseline)
    return console.fail(baseline.takeError());

  Workload workload(session.plan, session.loader, console);
  if (llvm::Error error = session.verifyOutputs())
    return console.fail(std::move(error));
  if (std::optional<ExitStatus> status = printPrograms(session, workload))
    return *status;
  std::vector<Outcome> outcomes =
      checkJobs(workload, /*listRequirements=*/options.format == Format::JSON);
  workload.reportFailures();
  ExitStatus status = options.depfile.empty()
                          ? ExitStatus::Success
                          : writeDepfile(session, workload, options.depfile);
  return std::max(status,
                  session.report(workload, std::move(outcomes), options.output,
                                 *baseline ? &**baseline : nullptr));
}
