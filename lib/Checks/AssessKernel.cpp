//===- AssessKernel.cpp - Running the engine on a kernel ------------------===//

#include "Dispatches.h"
#include "Judge.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// No device allows a larger workgroup.
static constexpr int64_t maxAssessedInvocations = 2048;

AssessmentCache::KernelEntries &
AssessmentCache::getEntries(const std::shared_ptr<const Behaviour> &behaviour) {
  std::scoped_lock lock(mutex);
  return kernels[behaviour];
}

std::vector<Fault> AssessmentCache::getMisalignedMatrices(
    const std::shared_ptr<const Behaviour> &behaviour) {
  KernelEntries &kernel = getEntries(behaviour);
  std::scoped_lock lock(kernel.mutex);
  if (!kernel.misalignedMatrices)
    kernel.misalignedMatrices = findMisalignedMatrices(*behaviour);
  return *kernel.misalignedMatrices;
}

std::shared_ptr<const engine::Assessment>
AssessmentCache::get(const std::shared_ptr<const Behaviour> &behaviour,
                     const engine::Dispatch &dispatch) {
  KernelEntries &kernel = getEntries(behaviour);
  std::scoped_lock lock(kernel.mutex);
  for (const Entry &entry : kernel.entries)
    if ((entry.dispatch.subgroupSize == dispatch.subgroupSize ||
         !entry.assessment->dependsOnSubgroupSize) &&
        isSameLaunch(entry.dispatch, dispatch))
      return entry.assessment;
  kernel.entries.push_back(
      {dispatch, std::make_shared<const engine::Assessment>(
                     engine::assess(behaviour->program, dispatch))});
  return kernel.entries.back().assessment;
}

bool gpu_validation::isStoredImport(const Kernel &kernel) {
  return !kernel.behaviour && (kernel.form == Kernel::Form::SPIRVBinary ||
                               kernel.form == Kernel::Form::WGSL);
}

static bool needsEngine(const CheckOptions &options) {
  static constexpr Family families[] = {
#define HAZARD(name, id, family, summary) Family::family,
#include "gpu-validation/Support/Rules.def"
  };
  return options.findHazards &&
         (!options.family || llvm::is_contained(families, *options.family));
}

/// Why the engine cannot run on `kernel`, or "" if it can.
static std::string findObstacle(const Kernel &kernel) {
  if (isStoredImport(kernel))
    return "a stored import holds no code; check the shader itself";
  if (!kernel.behaviour)
    return "its code could not be read";
  std::optional<std::array<int64_t, 3>> size =
      getValues(kernel.getWorkgroupSize().size);
  if (!size)
    return "";
  if (*llvm::min_element(*size) < 1)
    return "its workgroup size is not valid";
  if (kernel.getInvocations().getMin() > maxAssessedInvocations)
    return "its workgroup has more than " +
           std::to_string(maxAssessedInvocations) + " invocations";
  return "";
}

/// The engine takes a buffer of a fixed size to be as large as its type.
static std::vector<Clue> findShortBuffers(const Kernel &kernel,
                                          const Assumptions &assumptions) {
  const program::Program &program = kernel.behaviour->program;
  std::vector<Clue> buffers;
  for (const program::Object &object : program.objects) {
    const Assumption *stated = findStatedSize(object, kernel, assumptions);
    const program::Node &size = program[object.bytes];
    if (stated && size.opcode == program::Opcode::Constant &&
        stated->low < size.datum)
      buffers.push_back(
          {kernel.behaviour->locate(object.origin.place),
           ("the type of '" + object.name + "' has " + Twine(size.datum) +
            " bytes, but its buffer is stated to have only " +
            Twine(stated->low))
               .str()});
  }
  return buffers;
}

KernelAssessment gpu_validation::assessKernel(const Kernel &kernel,
                                              uint32_t offered,
                                              const CheckOptions &options) {
  KernelAssessment assessment;
  if (!needsEngine(options))
    return assessment;
  assessment.sizes = getAskedSubgroupSize(kernel).value_or(offered);
  assessment.obstacle = findObstacle(kernel);
  if (!assessment.obstacle.empty())
    return assessment;

  std::vector<LocatedDispatch> dispatches =
      getDispatches(kernel, options.assumptions);
  if (dispatches.size() > maxDispatches) {
    dispatches.pop_back();
    assessment.obstacle = "it has more than " + std::to_string(maxDispatches) +
                          " different launches, and only the first " +
                          std::to_string(maxDispatches) + " were checked";
  }
  assessment.shortBuffers = findShortBuffers(kernel, options.assumptions);

  AssessmentCache own;
  AssessmentCache &cache = options.assessments ? *options.assessments : own;
  for (auto &[dispatch, location] : dispatches) {
    AssessedLaunch &launch = assessment.launches.emplace_back();
    if (!isa<UnknownLoc>(location))
      launch.location = location;
    for (uint32_t size = 1; size <= largestSubgroupSize; size *= 2) {
      dispatch.subgroupSize = size;
      if (assessment.sizes & size)
        launch.bySize.emplace_back(size, cache.get(kernel.behaviour, dispatch));
    }
  }
  return assessment;
}

KernelAssessment gpu_validation::assessOn(const Kernel &kernel,
                                          const Device &device,
                                          const CheckOptions &options) {
  KernelAssessment assessment =
      assessKernel(kernel, getSubgroupSizes(device), options);
  if (isChip(device))
    for (AssessedLaunch &launch : assessment.launches)
      for (auto &assessed : llvm::make_second_range(launch.bySize))
        assessed = widenIndex(assessed);
  return assessment;
}
