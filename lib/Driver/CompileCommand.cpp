//===- CompileCommand.cpp - gpu-validate compile --------------------------===//

#include "Commands.h"
#include "gpu-validation/Target/Compile.h"
#include "gpu-validation/Transforms/Validate.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Reads `binary` back, and gives the first limit of its device that it breaks.
static std::optional<std::string>
recheck(const Binary &binary, MLIRContext &context, const Policy &policy) {
  StringRef bytes(reinterpret_cast<const char *>(binary.words.data()),
                  binary.words.size() * sizeof(uint32_t));
  llvm::Expected<ImportedShaders> shaders =
      importSPIRV({bytes, binary.fileName}, {}, context);
  if (!shaders)
    return toString(shaders.takeError());
  Kernels entries(*shaders->module);
  for (const CompileJob &job : binary.jobs) {
    const Kernel *entry =
        llvm::find_if(entries.getKernels(), [&](const Kernel &candidate) {
          return binary.jobs.size() == 1 ||
                 (candidate.name == job.kernel->name &&
                  candidate.stage == job.kernel->stage);
        });
    if (entry == entries.getKernels().end())
      return "it has no entry point '" + job.kernel->name + "'";
    CheckOptions options;
    options.listRequirements = false;
    options.findHazards = false;
    options.policy = lookupPolicy(job.kernel->op, policy);
    for (const Finding &finding :
         checkKernel(*entry, *job.device, options).findings)
      // What the code does was judged in the source, where guards that the
      // lowering adds cannot mislead.
      if (finding.severity == Severity::Error &&
          getFamily(finding.rule) != Family::Hazards &&
          finding.rule != Rule::SubgroupSize)
        return formatMessage(finding);
  }
  return std::nullopt;
}

namespace {
class Compiler {
public:
  Compiler(LoadedJob &loaded, DeviceSelector &device, CheckOptions checks)
      : settings(loaded.job.entry->settings), module(*loaded.input.module),
        kernels(loaded.kernels), device(device), checks(std::move(checks)) {}
  llvm::Error check(bool fit);
  bool hasFailed() const;
  /// Lowers what may be lowered, and adds a finding for each that fails.
  std::vector<Binary> lower();

  std::vector<Result> results;

private:
  Result &getResult(const Kernel &kernel) {
    return results.end()[&kernel - kernels.getKernels().end()];
  }
  void addFailure(const Kernel &kernel, Location location,
                  const Twine &message);

  const Settings &settings;
  ModuleOp module;
  Kernels &kernels;
  DeviceSelector &device;
  CheckOptions checks;
  std::vector<FitReport> fits;
  std::vector<Device> devices;
};
} // namespace

bool Compiler::hasFailed() const {
  return llvm::any_of(results, [&](const Result &result) {
    return llvm::any_of(result.findings, [&](const Finding &finding) {
      return settings.failsOn(finding);
    });
  });
}

llvm::Error Compiler::check(bool fit) {
  for (const Kernel &kernel : kernels.getKernels())
    if (kernel.form == Kernel::Form::SPIRVBinary ||
        kernel.form == Kernel::Form::WGSL)
      return llvm::createStringError("compile takes kernels in MLIR; SPIR-V "
                                     "and WGSL shaders can only be checked");
  if (fit) {
    if (llvm::Error error = fitKernels(kernels, device).moveInto(fits))
      return error;
    kernels = Kernels(module, settings.getAnalysisOptions());
  }
  checks.compiling = true;
  if (llvm::Error error =
          checkKernels(module, kernels, device, checks).moveInto(results))
    return error;
  addFitReports(fits, kernels, results);
  return llvm::Error::success();
}

void Compiler::addFailure(const Kernel &kernel, Location location,
                          const Twine &message) {
  Result &result = getResult(kernel);
  result.verdict = Verdict::Fail;
  result.findings.push_back(
      {Rule::UnsupportedOp,
       checks.reportOnly ? Severity::Warning : Severity::Error, false,
       ("kernel '" + kernel.name + "' was not compiled: " + message).str(),
       getSourceLocation(location)});
}

std::vector<Binary> Compiler::lower() {
  DenseMap<Operation *, std::optional<std::array<int64_t, 3>>> formerSizes;
  for (const FitReport &fit : fits)
    formerSizes[fit.kernel] = fit.resizedFrom;
  std::vector<CompileJob> jobs;
  devices.reserve(kernels.getKernels().size());
  for (const Kernel &kernel : kernels.getKernels()) {
    if (kernel.form == Kernel::Form::Source && kernel.stage != Stage::Compute)
      continue;
    devices.push_back(llvm::cantFail(device.select(kernel.op)));
    jobs.push_back(
        {&kernel, &devices.back(), getResult(kernel).requiredSubgroupSize,
         formerSizes.lookup(kernel.op), getResult(kernel).conditions});
  }

  Compilation compilation = compileKernels(jobs);
  for (const auto &[job, clue] : compilation.failures)
    addFailure(*job.kernel, clue.location, clue.message);
  std::vector<std::optional<std::string>> defects(compilation.binaries.size());
  parallelFor(module.getContext(), 0, defects.size(), [&](size_t index) {
    defects[index] = recheck(compilation.binaries[index], *module.getContext(),
                             checks.policy);
  });
  for (auto [binary, defect] : llvm::zip_equal(compilation.binaries, defects)) {
    // Under --report-only a binary may break what its source is known to break.
    bool isKnown = llvm::any_of(binary.jobs, [&](const CompileJob &job) {
      return getResult(*job.kernel).verdict == Verdict::Fail;
    });
    if (defect && !isKnown)
      addFailure(*binary.jobs.front().kernel,
                 binary.jobs.front().kernel->location,
                 "its binary fails the second check: " + *defect);
  }
  return std::move(compilation.binaries);
}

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
  Compiler compiler(*loaded, session.plan.devices.front(), std::move(checks));
  if (llvm::Error error = compiler.check(options.fit))
    return console.fail(std::move(error));
  if (!compiler.hasFailed()) {
    std::vector<Binary> binaries = compiler.lower();
    if (!compiler.hasFailed())
      if (llvm::Error error = writeOutput(binaries, options.output))
        return console.fail(std::move(error));
  }
  workload.label(job, compiler.results);
  // Freeing a large module takes longer than checking it.
  llvm::BuryPointer(new Input(std::move(loaded->input)));
  std::vector<Outcome> outcomes;
  outcomes.push_back({&job, std::move(compiler.results)});
  return session.report(workload, std::move(outcomes), "");
}
