//===- AdviseCommand.cpp - gpu-validate advise ----------------------------===//

#include "Commands.h"
#include "gpu-validation/Advisor/Advice.h"
#include "gpu-validation/Report/JSONParts.h"
#include "gpu-validation/Report/Variants.h"
#include "gpu-validation/Support/JSON.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using llvm::formatv;
namespace cl = llvm::cl;
namespace json = llvm::json;

static SingleFlag<std::string> opClass(
    "op-class", cl::value_desc("CLASS"), cl::sub(getCommands().advise),
    cl::cat(getCommands().category),
    cl::desc("buffer-1d, color-conversion, alpha-blend, "
             "tone-mapping,\nimage-2d, motion-estimation or convolution"));

namespace {
/// The advice for one kernel, or for none.
struct Answer {
  std::optional<std::string> kernel;
  std::string module;
  const Job *job = nullptr;
  /// Its file and variant, if the run has several.
  std::string input;
  std::vector<std::string> devices;
  Advice advice;
};
} // namespace

template <typename SizeType>
static std::optional<SizeType> toSize(ArrayRef<int64_t> axes) {
  if (axes.empty())
    return std::nullopt;
  SizeType size;
  llvm::copy(axes, size.axes.begin());
  return size;
}

static llvm::Expected<AdviceRequest> getRequest(const HostOptions &host) {
  if (llvm::any_of(host.workgroupSize, [](int64_t axis) { return axis < 0; }))
    return llvm::createStringError("--workgroup-size cannot be negative");
  AdviceRequest request;
  request.workgroupSize = toSize<WorkgroupSize>(host.workgroupSize);
  request.problemSize = toSize<Size>(host.problemSize);
  if (opClass.getNumOccurrences() == 0)
    return request;
  request.opClass = parseOpClass(opClass);
  if (!request.opClass)
    return llvm::createStringError(
        "unknown class '" + opClass + "'; did you mean '" +
        findNearestName(opClass, getOpClassNames()) + "'? The classes are " +
        llvm::join(getOpClassNames(), ", "));
  return request;
}

static llvm::Expected<Answer> answer(const AdviceRequest &request,
                                     std::vector<DeviceSelector> selectors) {
  Answer result;
  std::vector<Device> devices;
  for (DeviceSelector &selector : selectors) {
    llvm::Expected<Device> device =
        selector.select(request.kernel ? request.kernel->op : nullptr);
    if (!device)
      return device.takeError();
    result.devices.push_back(device->getName().str());
    devices.push_back(std::move(*device));
  }
  if (request.kernel) {
    result.kernel = request.kernel->name;
    result.module = request.kernel->moduleName;
  }
  result.advice = advise(request, devices);
  return result;
}

static void printText(const Answer &answer, raw_ostream &os) {
  const Advice &advice = answer.advice;
  if (!answer.input.empty())
    os << makePrintable(answer.input) << ": ";
  if (answer.kernel)
    os << "kernel '" << makePrintable(*answer.kernel) << "': ";
  os << "workgroup size " << advice.workgroupSize.str() << " on '"
     << makePrintable(llvm::join(answer.devices, "', '"))
     << (advice.fits ? "'\n" : "' (does not fit)\n");
  auto row = [&](StringRef label, const auto &text) {
    os << formatv("  {0,-18}{1}\n", label, text);
  };
  if (advice.groups) {
    row("groups", formatv("{0} for a problem of {1}", advice.groups->str(),
                          advice.problemSize->str()));
    if (advice.foldedGroups)
      row("folded", advice.foldedGroups->str());
    row("in all", formatv("{0} workgroups, {1} invocations",
                          advice.groups->getTotal(), *advice.totalInvocations));
    row("useful share", formatv("{0:P1}", *advice.usefulShare));
  }
  row("invocation share", formatv("{0:P1}", advice.invocationShare));
  row("lane share", formatv("{0:P1}", advice.laneShare));
  if (advice.workgroupsByMemory)
    row("workgroup memory",
        formatv("holds {0} at a time", *advice.workgroupsByMemory));
  row("why", makePrintable(advice.reason));
}

static json::Value toJSON(std::optional<Size> size) {
  return size ? json::Value(json::Array(size->axes)) : nullptr;
}

static void printJSON(const Answer &answer, json::OStream &out) {
  const Advice &advice = answer.advice;
  out.attribute("file", answer.job ? toJSONText(answer.job->file)
                                   : json::Value(nullptr));
  writeVariant(out, answer.job ? answer.job->variant : Variant());
  out.attribute("module", answer.module.empty() ? json::Value(nullptr)
                                                : toJSONText(answer.module));
  out.attribute("kernel", answer.kernel ? toJSONText(*answer.kernel)
                                        : json::Value(nullptr));
  out.attribute("devices", json::Array(answer.devices));
  out.attribute("workgroup_size", toJSON(advice.workgroupSize));
  out.attribute("fits", advice.fits);
  out.attribute("problem_size", toJSON(advice.problemSize));
  out.attribute("groups", toJSON(advice.groups));
  out.attribute("folded_groups", toJSON(advice.foldedGroups));
  out.attribute("total_workgroups", advice.groups
                                        ? json::Value(advice.groups->getTotal())
                                        : nullptr);
  out.attribute("total_invocations", advice.totalInvocations);
  out.attribute("invocation_share", advice.invocationShare);
  out.attribute("useful_share", advice.usefulShare);
  out.attribute("lane_share", advice.laneShare);
  out.attribute("workgroups_by_memory", advice.workgroupsByMemory);
  out.attribute("reason", advice.reason);
}

static void print(ArrayRef<Answer> answers, Format format, raw_ostream &os) {
  if (format == Format::Text) {
    llvm::interleave(
        answers, os, [&](const Answer &answer) { printText(answer, os); },
        "\n");
    return;
  }
  json::OStream out(os, /*IndentSize=*/2);
  out.object([&] {
    out.attribute("version", 1);
    out.attributeArray("advice", [&] {
      for (const Answer &answer : answers)
        out.object([&] { printJSON(answer, out); });
    });
  });
  os << '\n';
}

static llvm::Error adviseOnKernels(const std::deque<LoadedJob> &jobs,
                                   std::vector<Answer> &answers) {
  VariantNames names;
  for (const LoadedJob &loaded : jobs)
    names.add(loaded.job.file, loaded.job.variant);
  for (const auto &[job, input, kernels] : jobs) {
    llvm::Expected<AdviceRequest> request =
        getRequest(job.entry->settings.host);
    if (!request)
      return request.takeError();
    for (const Kernel &kernel : kernels.getKernels()) {
      if (kernel.stage != Stage::Compute)
        continue;
      request->kernel = &kernel;
      if (llvm::Error error = answer(*request, job.entry->devices)
                                  .moveInto(answers.emplace_back()))
        return error;
      answers.back().job = &job;
      if (jobs.size() > 1)
        answers.back().input = names.get(job.file, job.variant);
    }
  }
  if (answers.empty())
    return llvm::createStringError(
        (jobs.size() == 1 ? jobs.front().job.file + ": " : "") +
        "there is no compute kernel to give advice on");
  return llvm::Error::success();
}

ExitStatus gpu_validation::runAdvise(Session &session) {
  const Options &options = session.options;
  Console &console = session.console;
  llvm::Expected<AdviceRequest> request = getRequest(session.plan.shared.host);
  if (!request)
    return console.fail(request.takeError());

  Workload workload(session.plan, session.loader, console);
  std::vector<Answer> answers;
  if (session.hasInputs()) {
    std::optional<std::deque<LoadedJob>> jobs = session.load(workload);
    if (!jobs)
      return ExitStatus::Unusable;
    if (llvm::Error error = adviseOnKernels(*jobs, answers))
      return console.fail(std::move(error));
  } else if (llvm::Error error = answer(*request, session.plan.devices)
                                     .moveInto(answers.emplace_back())) {
    return console.fail(std::move(error));
  }
  return console.writeTo(
      "", [&](raw_ostream &os) { print(answers, options.format, os); });
}
