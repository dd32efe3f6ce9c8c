//===- LeastDevice.cpp - The weakest device that serves -------------------===//

#include "gpu-validation/Checks/LeastDevice.h"
#include "Judge.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Device getCore(Version version) {
  return llvm::cantFail(Device::getProfile("vulkan" + version.str()));
}

/// The hazards of `kernel` at every subgroup size that a device may have.
static KernelHazards getHazards(const Kernel &kernel,
                                const CheckOptions &options) {
  return withStatedHazards(
      kernel,
      collectHazards(kernel, assessKernel(kernel, allSubgroupSizes, options)));
}

static Version getLeastVersion(const Kernel &kernel,
                               const CheckOptions &options) {
  constexpr unsigned newestMinor = 4;
  Version version;
  if (!kernel.needs.subgroups.empty() ||
      getBreakingSubgroupSizes(kernel, getHazards(kernel, options)) != 0 ||
      kernel.requiredSubgroupSize)
    version = {1, 1};
  for (const FeatureNeed &need : kernel.needs.features)
    version = std::max(version, getVersions(need.anyOf.front()).available);
  for (const VersionNeed &need : kernel.needs.versions)
    while (version.minorNumber < newestMinor &&
           getCore(version).getSPIRVVersion() < need.version)
      ++version.minorNumber;
  return version;
}

namespace {
class DeviceBuilder {
public:
  DeviceBuilder(Version version, const CheckOptions &options)
      : least{getCore(version), {}}, options(options) {}
  void raise(StringRef field, const Twine &value, const Kernel *kernel,
             StringRef label = {}, const Twine &shown = {});
  void addFeatures(const Kernel &kernel);
  void addLimits(const Kernel &kernel);
  void addSubgroupSizes(ArrayRef<const Kernel *> kernels);

  LeastDevice least;

private:
  const CheckOptions &options;
  std::string subgroupStages = "compute";
};
} // namespace

/// Sets `field`, and records it, or the part of it that `label` names.
void DeviceBuilder::raise(StringRef field, const Twine &value,
                          const Kernel *kernel, StringRef label,
                          const Twine &shown) {
  llvm::cantFail(least.device.set(field, value.str()));
  RaisedField raised{(label.empty() ? field : label).str(),
                     label.empty() ? value.str() : shown.str(), kernel};
  llvm::erase_if(least.raised, [&](const RaisedField &earlier) {
    return earlier.field == raised.field;
  });
  least.raised.push_back(std::move(raised));
}

/// The first of `features` that brings the fewest extensions to `device`.
static Feature findCheapest(ArrayRef<Feature> features, const Device &device) {
  auto getCost = [&](Feature feature) {
    Device raised = device;
    llvm::cantFail(raised.set(getName(feature), "true"));
    return llvm::count_if(listFields(raised), [](const FieldValue &field) {
      return field.value == true;
    });
  };
  return *llvm::min_element(
      features, [&](Feature a, Feature b) { return getCost(a) < getCost(b); });
}

void DeviceBuilder::addFeatures(const Kernel &kernel) {
  const Device &device = least.device;
  // Needs with a choice go last, since the others may settle it.
  for (bool hasChoice : {false, true})
    for (const FeatureNeed &need : kernel.needs.features)
      if ((need.anyOf.size() > 1) == hasChoice &&
          llvm::none_of(need.anyOf, [&](Feature feature) {
            return device.supports(feature) == Support::Yes;
          }))
        raise(getName(findCheapest(need.anyOf, device)), "true", &kernel);

  for (const SubgroupNeed &need : kernel.needs.subgroups) {
    if (device.supports(need.feature) != Support::Yes) {
      SmallVector<StringRef> classes;
      for (SubgroupFeature feature : getSubgroupFeatures(UINT32_MAX))
        if (feature == need.feature || device.supports(feature) == Support::Yes)
          classes.push_back(getName(feature));
      raise("subgroupSupportedOperations", llvm::join(classes, ","), &kernel,
            ("subgroupSupportedOperations." + getName(need.feature)).str(),
            "true");
    }
    if (need.declaredOnly)
      continue;
    if (device.supportsSubgroupsIn(kernel.stage) != Support::Yes) {
      subgroupStages += "," + getName(kernel.stage).str();
      raise("subgroupSupportedStages", subgroupStages, &kernel,
            ("subgroupSupportedStages." + getName(kernel.stage)).str(), "true");
    }
    if (need.feature == SubgroupFeature::Quad &&
        kernel.stage != Stage::Compute && kernel.stage != Stage::Fragment)
      raise(getName(Feature::subgroupQuadOperationsInAllStages), "true",
            &kernel);
  }
}

void DeviceBuilder::addLimits(const Kernel &kernel) {
  std::vector<Demand> demands;
  Device before = least.device;
  Judge judge(kernel, before, options);
  judge.demands = &demands;
  checkWorkgroups(judge);
  checkSubgroupSizes(judge);
  checkResources(judge);

  for (const Demand &demand : demands) {
    // No limit can be larger; the check that follows reports what is.
    int64_t amount = std::min<int64_t>(demand.amount.getMin(), UINT32_MAX);
    if (amount <=
        int64_t(least.device.get(demand.limit, demand.axis.value_or(0))))
      continue;
    StringRef field = getName(demand.limit);
    if (!demand.axis) {
      raise(field, Twine(amount), &kernel);
      continue;
    }
    SmallVector<std::string> axes;
    for (unsigned axis = 0; axis < 3; ++axis)
      axes.push_back(std::to_string(
          axis == demand.axis ? amount
                              : int64_t(least.device.get(demand.limit, axis))));
    raise(field, llvm::join(axes, ","), &kernel,
          (field + "." + Twine("xyz"[*demand.axis])).str(), Twine(amount));
  }
}

/// Narrows the range to the sizes that serve every kernel. Where a kernel names
/// its size, or none serves all, the host must be able to choose.
void DeviceBuilder::addSubgroupSizes(ArrayRef<const Kernel *> kernels) {
  SubgroupRange range = least.device.getSubgroupRange();
  const Kernel *forcesMin = nullptr, *forcesMax = nullptr, *chooser = nullptr;
  for (const Kernel *kernel : kernels) {
    KernelHazards hazards = getHazards(*kernel, options);
    SubgroupPlan plan = planSubgroupSizes(*kernel, hazards, least.device);
    uint32_t serving = plan.sizes & ~getBreakingSubgroupSizes(*kernel, hazards);
    if (serving == 0)
      continue;
    if (uint32_t smallest = getSmallestSize(serving); smallest > range.min)
      std::tie(range.min, forcesMin) = std::pair(smallest, kernel);
    if (uint32_t largest = llvm::bit_floor(serving); largest < range.max)
      std::tie(range.max, forcesMax) = std::pair(largest, kernel);
    if (!chooser && (plan.required || range.min > range.max))
      chooser = kernel;
  }
  if (range.min > range.max) {
    std::swap(range.min, range.max);
    std::swap(forcesMin, forcesMax);
  }
  if (forcesMin)
    raise(getName(Limit::minSubgroupSize), Twine(range.min), forcesMin);
  if (forcesMax)
    raise(getName(Limit::maxSubgroupSize), Twine(range.max), forcesMax);
  if (chooser) {
    raise(getName(Feature::subgroupSizeControl), "true", chooser);
    raise("requiredSubgroupSizeStages", "compute", chooser);
  }
}

LeastDevice gpu_validation::findLeastDevice(ArrayRef<const Kernel *> kernels,
                                            const CheckOptions &options) {
  Version version;
  const Kernel *forcesVersion = nullptr;
  for (const Kernel *kernel : kernels)
    if (Version needed = getLeastVersion(*kernel, options); version < needed)
      std::tie(version, forcesVersion) = std::pair(needed, kernel);

  DeviceBuilder builder(version, options);
  if (forcesVersion)
    builder.least.raised.push_back(
        {"apiVersion", version.str(), forcesVersion});
  for (const Kernel *kernel : kernels)
    builder.addFeatures(*kernel);
  builder.addSubgroupSizes(kernels);
  for (const Kernel *kernel : kernels)
    builder.addLimits(*kernel);
  return std::move(builder.least);
}
