//===- CompileCommand.cpp - gpu-validate compile --------------------------===//

#include "Commands.h"
#include "gpu-validation/Tooling/Compiler.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace mlir::gpu_validation;

ExitStatus gpu_validation::runCompile(Session &session) {
  const Options &options = session.options;
  Console &console = session.console;
  if (options.request.inputs.size() != 1 || options.output.empty())
    return console.fail("compile needs one file, and a folder to write to: "
                        "compile FILE -o DIR");
  if (options.output == "-")
    return console.fail("compile writes several files, so it cannot write to "
                        "standard output; give -o a folder");
  if (session.plan.devices.size() != 1)
    return console.fail("compile takes one device; choose the weakest, and use "
                        "check for the others");
  Workload workload(session.plan, session.loader, console);
  std::optional<LoadedJob> loaded = session.loadOnly(workload, "compile");
  if (!loaded)
    return ExitStatus::Unusable;

  const Job &job = loaded->job;
  CheckOptions checks = workload.getCheckOptions(job);
  checks.listRequirements = options.format == Format::JSON;
  Compiler compiler(
      *loaded->input.module, loaded->kernels, session.plan.devices.front(),
      job.entry->settings.getAnalysisOptions(), std::move(checks));
  if (llvm::Error error = compiler.run(options.fit))
    return console.fail(std::move(error));
  if (!compiler.hasFailed()) {
    for (StringRef path : getOutputPaths(compiler.binaries, options.output))
      if (llvm::Error error =
              console.getGuard().verifyKind(path, "-o", {".spv"}))
        return console.fail(std::move(error));
    if (llvm::Error error = writeOutput(compiler.binaries, options.output))
      return console.fail(std::move(error));
  }
  workload.label(job, compiler.results);
  // Freeing a large module takes longer than checking it.
  llvm::BuryPointer(new Input(std::move(loaded->input)));
  std::vector<Outcome> outcomes;
  outcomes.push_back({&job, std::move(compiler.results)});
  return session.report(workload, std::move(outcomes), "");
}
