//===- CheckCommand.cpp - gpu-validate check ------------------------------===//

#include "Commands.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// The report that the run is compared with, if there is one.
static llvm::Expected<std::optional<Report>>
getBaseline(const Session &session) {
  const Options &options = session.options;
  const std::string &path = session.plan.baseline;
  // This is how the baseline that a project file names is written.
  bool isRewritten = !options.request.baseline &&
                     options.format == Format::JSON &&
                     getAbsolutePath(path) == getAbsolutePath(options.output);
  if (path.empty() || isRewritten)
    return std::nullopt;
  if (llvm::Error error = refuseToOverwrite(path, "-o", options.output))
    return error;
  return readBaseline(path);
}

static void printForMake(StringRef path, raw_ostream &os) {
  for (char letter : path) {
    if (letter == ' ' || letter == '#')
      os << '\\';
    os << letter << (letter == '$' ? "$" : "");
  }
}

/// The rule's target is `path` without its extension.
static ExitStatus writeDepfile(StringRef path, const Workload &workload,
                               Console &console) {
  return console.writeTo(path, [&](raw_ostream &os) {
    printForMake(path.drop_back(llvm::sys::path::extension(path).size()), os);
    os << ':';
    for (const std::string &dependency : workload.getDependencies())
      printForMake(dependency, os << " \\\n  ");
    os << '\n';
  });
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
  if (std::optional<ExitStatus> status = printPrograms(session, workload))
    return *status;
  std::vector<Outcome> outcomes =
      checkJobs(workload, /*listRequirements=*/options.format == Format::JSON);
  workload.reportFailures();
  ExitStatus status =
      session.report(workload, std::move(outcomes), options.output,
                     *baseline ? &**baseline : nullptr);
  if (!options.depfile.empty())
    status = std::max(status, writeDepfile(options.depfile, workload, console));
  return status;
}
