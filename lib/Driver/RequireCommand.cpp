//===- RequireCommand.cpp - gpu-validate require --------------------------===//

#include "Commands.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Checks/HostNames.h"
#include "gpu-validation/Checks/LeastDevice.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
struct AnalyzedFile {
  std::string path;
  Input input;
  Kernels kernels;
};
} // namespace

static std::vector<Result> checkAll(const std::deque<AnalyzedFile> &files,
                                    const Device &device,
                                    const CheckOptions &options) {
  std::vector<Result> all;
  DeviceSelector selector(device);
  for (const AnalyzedFile &file : files) {
    std::vector<Result> results = llvm::cantFail(
        checkKernels(*file.input.module, file.kernels, selector, options));
    setFile(results, file.path);
    llvm::move(results, std::back_inserter(all));
  }
  return all;
}

static void explain(const LeastDevice &least,
                    const std::deque<AnalyzedFile> &files,
                    ArrayRef<Result> onLeast, const CheckOptions &options,
                    raw_ostream &os) {
  os << "Vulkan " << least.device.getVulkanVersion().str()
     << (least.raised.empty() ? ", with nothing above the core minimum\n"
                              : ", with:\n");
  for (const RaisedField &raised : least.raised) {
    SourceLocation at = getSourceLocation(raised.kernel->location);
    os << "  " << raised.field << " = " << raised.value << ", for kernel '"
       << makePrintable(raised.kernel->name) << "' (" << makePrintable(at.file);
    if (at.line != 0)
      os << ':' << at.line;
    os << ")\n";
  }

  SmallVector<StringRef> meeting;
  for (StringRef name : Device::getProfileNames()) {
    std::vector<Result> results =
        checkAll(files, llvm::cantFail(Device::getProfile(name)), options);
    if (llvm::all_of_zip(results, onLeast,
                         [](const Result &result, const Result &best) {
                           return result.verdict <= best.verdict;
                         }))
      meeting.push_back(name);
  }
  os << "Built-in profiles that meet it: "
     << (meeting.empty() ? "none" : llvm::join(meeting, ", ")) << '\n';
}

ExitStatus gpu_validation::runRequire(Session &session) {
  const Options &options = session.options;
  Console &console = session.console;
  if (options.operands.empty())
    return console.fail("require needs a file or a folder");
  llvm::Expected<std::vector<std::string>> paths = session.findInputs();
  if (!paths)
    return console.fail(paths.takeError());

  std::deque<AnalyzedFile> files;
  std::vector<const Kernel *> kernels;
  FoundConstants constants;
  HostNames names;
  for (const std::string &path : *paths) {
    std::optional<Input> input = session.read(path);
    if (!input)
      continue;
    constants.append(input->constants);
    Kernels found(*input->module,
                  options.analysis.withBehaviours(input->behaviours));
    names.append(HostNames(found.getKernels()));
    files.push_back({path, std::move(*input), std::move(found)});
    llvm::append_range(
        kernels, llvm::make_pointer_range(files.back().kernels.getKernels()));
  }
  if (console.hasInputErrors())
    return ExitStatus::Unusable;
  if (llvm::Error error = llvm::joinErrors(
          constants.verifyKeys(options.specialization, "--spec"),
          names.verify(options.checks.assumptions)))
    return console.fail(std::move(error));

  AssessmentCache assessments;
  CheckOptions checks = options.checks;
  checks.assessments = &assessments;
  LeastDevice least = findLeastDevice(kernels, checks);
  llvm::cantFail(least.device.set("name", "the least device"));
  std::vector<Result> results = checkAll(files, least.device, checks);
  console.diagnose(results);
  if (isFailure(results, options))
    return ExitStatus::Findings;

  ExitStatus status = console.writeTo(options.output, [&](raw_ostream &os) {
    writeVulkanProfile(least.device, "VP_GPUVALIDATION_required", os);
  });
  if (status != ExitStatus::Success)
    return status;
  auto write = [&](raw_ostream &os) {
    explain(least, files, results, checks, os);
  };
  if (!options.output.empty() && options.output != "-")
    return console.writeTo("", write);
  write(console.getErrorStream());
  return status;
}
