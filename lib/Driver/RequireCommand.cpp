//===- RequireCommand.cpp - gpu-validate require --------------------------===//

#include "Commands.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Checks/LeastDevice.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Device/WebGPU.h"
#include "gpu-validation/Tooling/Validate.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
enum class API : uint8_t { Vulkan, WebGPU, WebGPUCompat };
} // namespace

static SingleFlag<API> api(
    "api", llvm::cl::sub(getCommands().require),
    llvm::cl::cat(getCommands().category), llvm::cl::desc("What to write"),
    llvm::cl::init(API::Vulkan),
    llvm::cl::values(clEnumValN(API::Vulkan, "vulkan",
                                "a Vulkan Profiles file (default)"),
                     clEnumValN(API::WebGPU, "webgpu",
                                "requiredFeatures and requiredLimits, as JSON"),
                     clEnumValN(API::WebGPUCompat, "webgpu-compat",
                                "the same for compatibility mode")));

static Device getWebGPUDefaults() {
  return llvm::cantFail(
      Device::getProfile(api == API::WebGPU ? "webgpu" : "webgpu-compat"));
}

namespace {
/// The kernels for which a device is sought.
struct Library {
  std::vector<Result> check(const Device &device);

  Workload &workload;
  std::deque<LoadedJob> jobs;
  AssessmentCache assessments = AssessmentCache();
};
} // namespace

std::vector<Result> Library::check(const Device &device) {
  std::vector<Result> all;
  DeviceSelector selector(device);
  for (const LoadedJob &loaded : jobs) {
    CheckOptions options = workload.getCheckOptions(loaded.job);
    options.assessments = &assessments;
    options.listRequirements = options.reportOnly = options.prove = false;
    std::vector<Result> results = llvm::cantFail(
        checkKernels(*loaded.input.module, loaded.kernels, selector, options));
    workload.label(loaded.job, results);
    llvm::move(results, std::back_inserter(all));
  }
  return all;
}

static void explain(const LeastDevice &least, Library &library,
                    ArrayRef<Result> onLeast, raw_ostream &os) {
  if (least.device.isWebGPU())
    os << "WebGPU"
       << (least.raised.empty() ? ", with nothing above its defaults\n"
                                : ", with:\n");
  else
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
        library.check(llvm::cantFail(Device::getProfile(name)));
    if (isAsGoodAs(results, onLeast))
      meeting.push_back(name);
  }
  os << "Built-in profiles that meet it: "
     << (meeting.empty() ? "none" : llvm::join(meeting, ", ")) << '\n';
}

ExitStatus gpu_validation::runRequire(Session &session) {
  const Options &options = session.options;
  Console &console = session.console;
  if (!session.hasInputs())
    return console.fail("require needs a file, a folder or a project file");
  Workload workload(session.plan, session.loader, console);
  // A device need run only one variant of a group, and the last is its
  // fallback.
  llvm::StringMap<const Job *> fallbacks;
  for (const Job &job : workload.getJobs())
    fallbacks[job.group] = &job;
  std::optional<std::deque<LoadedJob>> jobs =
      session.load(workload, [&](const Job &job) {
        return job.group.empty() || fallbacks[job.group] == &job;
      });
  if (!jobs)
    return ExitStatus::Unusable;
  Library library{workload, std::move(*jobs)};

  std::vector<const Kernel *> kernels;
  for (const LoadedJob &loaded : library.jobs)
    llvm::append_range(kernels,
                       llvm::make_pointer_range(loaded.kernels.getKernels()));
  CheckOptions checks = session.plan.shared.getCheckOptions();
  checks.assessments = &library.assessments;
  LeastDevice least =
      api == API::Vulkan
          ? findLeastDevice(kernels, checks)
          : findLeastWebGPUDevice(kernels, getWebGPUDefaults(), checks);
  llvm::cantFail(least.device.set("name", "the least device"));
  Report report{library.check(least.device)};
  const std::vector<Result> &results = report.results;
  TextOptions everything;
  everything.verbose = true;
  console.diagnose(TextReport(report, everything));
  if (llvm::any_of(results, [](const Result &result) {
        return result.verdict == Verdict::Fail;
      }))
    return ExitStatus::Findings;

  for (const Kernel *kernel : least.unsized)
    console.warn(getSourceLocation(kernel->location).file +
                 ": the workgroup size of kernel '" + kernel->name +
                 "' is only the default 1 of " +
                 llvm::join(kernel->getInvocations().getConstants(), ", ") +
                 ", so what follows from its size is left out; give the host's "
                 "value with --spec");
  ExitStatus status = console.writeTo(options.output, [&](raw_ostream &os) {
    if (least.device.isWebGPU())
      writeWebGPUDescriptor(least.device, getWebGPUDefaults(), os);
    else
      writeVulkanProfile(least.device, "VP_GPUVALIDATION_required", os);
  });
  if (status != ExitStatus::Success)
    return status;
  auto write = [&](raw_ostream &os) { explain(least, library, results, os); };
  if (!options.output.empty() && options.output != "-")
    return console.writeTo("", write);
  write(console.getErrorStream());
  return status;
}
