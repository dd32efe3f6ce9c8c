//===- Reporting.cpp - The report and the exit status of a run ------------===//

#include "Commands.h"
#include "gpu-validation/Report/FleetReport.h"
#include "gpu-validation/Support/Files.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static ExitStatus writeText(const Report &report, Session &session,
                            StringRef path) {
  const Options &options = session.options;
  Console &console = session.console;
  TextReport text(report, {console.getWidth(path), options.verbose,
                           !session.plan.shared.prove.value_or(false)});
  // The overview leads, also where both streams go to one place.
  bool isInFile = !path.empty() && path != "-";
  ExitStatus status = ExitStatus::Success;
  if (!isInFile && !options.quiet)
    status =
        console.writeTo(path, [&](raw_ostream &os) { text.printOverview(os); });
  console.diagnose(text);
  if (status != ExitStatus::Success)
    return status;
  return console.writeTo(path, [&](raw_ostream &os) {
    if (options.quiet)
      return;
    if (isInFile)
      text.printOverview(os);
    text.printTables(os);
    if (report.fleet)
      printFleetReport(*report.fleet, options.verbose,
                       os << (report.results.empty() ? "" : "\n"));
  });
}

/// The file that stands for the whole run.
static StringRef getMainFile(const Session &session, const Workload &workload) {
  StringRef project = session.options.request.projectFile;
  return project.empty() && !workload.getJobs().empty()
             ? StringRef(workload.getJobs().front().file)
             : project;
}

ExitStatus Session::report(Workload &workload, std::vector<Outcome> outcomes,
                           StringRef path, const Report *baseline) {
  llvm::Expected<Conclusion> conclusion = concludeRun(
      workload, std::move(outcomes), baseline, options.format != Format::Text);
  if (!conclusion)
    return console.fail(conclusion.takeError());
  Report &report = conclusion->report;
  report.errors = console.takeInputErrors();
  ExitStatus status = ExitStatus::Success;
  if (!report.errors.empty())
    status = ExitStatus::Unusable;
  else if (conclusion->fails)
    status = ExitStatus::Findings;

  if (refreshesBaseline() && console.hasFailed()) {
    console.warn("the run is not complete, so the baseline " + path.str() +
                 " is not written");
    return ExitStatus::Unusable;
  }
  if (keepsFile(path, workload))
    return ExitStatus::Unusable;
  if (options.format == Format::Text)
    return std::max(status, writeText(report, *this, path));
  // A report in a file would leave a build's log without the reason.
  if (status == ExitStatus::Findings && !options.depfile.empty())
    console.diagnose(TextReport(report, {}));
  return std::max(status, console.writeTo(path, [&](raw_ostream &os) {
    if (options.format == Format::JSON)
      writeJSON(report, os);
    else
      writeSARIF(report, findRepositoryRoot(), getMainFile(*this, workload),
                 console.getSources(), os);
  }));
}
