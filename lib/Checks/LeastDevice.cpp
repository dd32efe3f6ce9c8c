//===- LeastDevice.cpp - The weakest device that serves -------------------===//

#include "gpu-validation/Checks/LeastDevice.h"
#include "Judge.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Device/WebGPU.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Device getCore(Version version) {
  return llvm::cantFail(Device::getProfile("vulkan" + version.str()));
}

/// The sizes at which `kernel` breaks, of all that a device may have.
static uint32_t getBreakingSizes(const Kernel &kernel,
                                 const CheckOptions &options) {
  uint32_t sizes = getAskedSubgroupSize(kernel).value_or(allSubgroupSizes);
  std::vector<Finding> findings =
      assessKernel(kernel, sizes, nullptr, options).findings;
  joinSubgroupSizes(findings, sizes);
  llvm::append_range(findings, findStatedLaneFaults(kernel));
  llvm::append_range(findings, kernel.needs.faults);
  return getBreakingSubgroupSizes(findings);
}

static Version getLeastVersion(const Kernel &kernel,
                               const CheckOptions &options) {
  constexpr unsigned newestMinor = 4;
  Version version;
  if (!kernel.needs.subgroups.empty() ||
      getBreakingSizes(kernel, options) != 0 || kernel.requiredSubgroupSize)
    version = {1, 1};
  for (const FeatureNeed &need : kernel.needs.features)
    version = std::max(version, getVersions(need.anyOf.front()).available);
  for (const VersionNeed &need : kernel.needs.versions)
    while (version.minorNumber < newestMinor &&
           getCore(version).getSPIRVVersion() < need.version)
      ++version.minorNumber;
  return version;
}

/// `kernel`, with each axis of its size unknown that is only a placeholder.
/// Nullopt if it has no such axis.
static std::optional<Kernel> dropPlaceholders(const Kernel &kernel) {
  auto isPlaceholder = [](const Quantity &axis) {
    return axis.isDefault() && axis.value == 1;
  };
  if (kernel.sizes.empty() ||
      llvm::none_of(kernel.sizes.front().size, isPlaceholder))
    return std::nullopt;
  Kernel unsized = kernel;
  for (Quantity &axis :
       llvm::make_filter_range(unsized.sizes.front().size, isPlaceholder))
    axis.value.reset();
  return unsized;
}

namespace {
/// The subgroup sizes at which a kernel is right, if that is not all of them.
struct SizeChoice {
  const Kernel *kernel;
  uint32_t serving;
};

class DeviceBuilder {
public:
  DeviceBuilder(const Device &base, const CheckOptions &options)
      : least{base, {}}, options(options) {}
  void raise(StringRef field, const Twine &value, const Kernel *kernel,
             StringRef label = {}, const Twine &shown = {});
  void addFeatures(const Kernel &kernel);
  void addWebGPUFeatures(const Kernel &kernel);
  void addLimits(const Kernel &kernel);
  void addSubgroupSizes(ArrayRef<const Kernel *> kernels);

  LeastDevice least;

private:
  void requireSizeControl(ArrayRef<SizeChoice> choices);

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
      if ((need.anyOf.size() > 1) == hasChoice && appliesTo(need, device) &&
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

void DeviceBuilder::addWebGPUFeatures(const Kernel &kernel) {
  auto request = [&](auto feature) {
    if (StringRef name = getWebGPUName(feature);
        !name.empty() && least.device.supports(feature) != Support::Yes)
      raise(name, "true", &kernel);
  };
  for (const SubgroupNeed &need : kernel.needs.subgroups)
    request(need.feature);
  for (const FeatureNeed &need : kernel.needs.features)
    request(need.anyOf.front());
}

void DeviceBuilder::addLimits(const Kernel &kernel) {
  std::vector<Demand> demands;
  Device before = least.device;
  std::optional<Kernel> unsized = dropPlaceholders(kernel);
  if (unsized)
    least.unsized.push_back(&kernel);
  Judge judge(unsized ? *unsized : kernel, before, options);
  judge.demands = &demands;
  checkWorkgroups(judge);
  checkRequiredSubgroupSize(judge);
  checkResources(judge);

  for (const Demand &demand : demands) {
    // No limit can be larger; the check that follows reports what is.
    int64_t amount = std::min<int64_t>(demand.amount.getMin(), UINT32_MAX);
    if (amount <=
        int64_t(least.device.get(demand.limit, demand.axis.value_or(0))))
      continue;
    if (before.isWebGPU()) {
      if (StringRef name = getWebGPUName(demand.limit, demand.axis.value_or(0));
          !name.empty())
        raise(name, Twine(amount), &kernel);
      continue;
    }
    StringRef field = getName(demand.limit);
    if (!demand.axis) {
      raise(field, Twine(field.starts_with("min") ? -amount : amount), &kernel);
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

/// The size in `serving` that most devices can be asked for.
static uint32_t pickSubgroupSize(uint32_t serving) {
  constexpr uint32_t commonest = 32;
  uint32_t smaller = serving & ((2 * commonest) - 1);
  return smaller != 0 ? llvm::bit_floor(smaller) : getSmallestSize(serving);
}

/// Asks that the host can require a size for each kernel, and the same one for
/// all if there is such a size.
void DeviceBuilder::requireSizeControl(ArrayRef<SizeChoice> choices) {
  uint32_t common = allSubgroupSizes;
  for (const SizeChoice &choice : choices)
    common &= choice.serving;
  SizeChoice smallest{nullptr, UINT32_MAX}, largest{nullptr, 0};
  for (auto [kernel, serving] : choices) {
    uint32_t size = pickSubgroupSize(common != 0 ? common : serving);
    if (size < smallest.serving)
      smallest = {kernel, size};
    if (size > largest.serving)
      largest = {kernel, size};
    uint64_t subgroups = llvm::divideCeil(
        std::clamp<int64_t>(kernel->getInvocations().getMin(), 1, UINT32_MAX),
        size);
    if (subgroups > least.device.get(Limit::maxComputeWorkgroupSubgroups))
      raise(getName(Limit::maxComputeWorkgroupSubgroups), Twine(subgroups),
            kernel);
  }
  raise(getName(Limit::minSubgroupSize), Twine(smallest.serving),
        smallest.kernel);
  raise(getName(Limit::maxSubgroupSize), Twine(largest.serving),
        largest.kernel);
  raise(getName(Feature::subgroupSizeControl), "true", choices.front().kernel);
  raise("requiredSubgroupSizeStages", "compute", choices.front().kernel);
}

/// A profile can bound the usual size from below, and nothing else. Where that
/// does not keep a kernel from the sizes that break it, the host must choose.
void DeviceBuilder::addSubgroupSizes(ArrayRef<const Kernel *> kernels) {
  SmallVector<SizeChoice> choices;
  for (const Kernel *kernel : kernels) {
    std::optional<Kernel> unsized = dropPlaceholders(*kernel);
    const Kernel &judged = unsized ? *unsized : *kernel;
    uint32_t serving = getAskedSubgroupSize(judged).value_or(allSubgroupSizes) &
                       ~getBreakingSizes(judged, options);
    if (serving != 0 && serving != allSubgroupSizes)
      choices.push_back({kernel, serving});
  }
  if (choices.empty())
    return;

  const SizeChoice &widest = *llvm::max_element(choices, [](auto a, auto b) {
    return getSmallestSize(a.serving) < getSmallestSize(b.serving);
  });
  Device bounded =
      withLeastUsualSubgroupSize(least.device, getSmallestSize(widest.serving));
  if (llvm::any_of(choices, [&](const SizeChoice &choice) {
        return choice.kernel->stage == Stage::Compute &&
               (getUnaskedSubgroupSizes(*choice.kernel, bounded) &
                ~choice.serving) != 0;
      }))
    return requireSizeControl(choices);
  least.device = bounded;
  least.raised.push_back({getName(Limit::subgroupSize).str(),
                          std::to_string(getSmallestSize(widest.serving)),
                          widest.kernel});
}

LeastDevice gpu_validation::findLeastDevice(ArrayRef<const Kernel *> kernels,
                                            const CheckOptions &options) {
  Version version;
  const Kernel *forcesVersion = nullptr;
  for (const Kernel *kernel : kernels)
    if (Version needed = getLeastVersion(*kernel, options); version < needed)
      std::tie(version, forcesVersion) = std::pair(needed, kernel);

  DeviceBuilder builder(getCore(version), options);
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

LeastDevice
gpu_validation::findLeastWebGPUDevice(ArrayRef<const Kernel *> kernels,
                                      const Device &base,
                                      const CheckOptions &options) {
  DeviceBuilder builder(base, options);
  for (const Kernel *kernel : kernels)
    builder.addWebGPUFeatures(*kernel);
  for (const Kernel *kernel : kernels)
    builder.addLimits(*kernel);
  return std::move(builder.least);
}

bool gpu_validation::isAsGoodAs(ArrayRef<Result> results,
                                ArrayRef<Result> onLeast) {
  auto getKey = [](const Finding &finding) {
    const SourceLocation &at = finding.location;
    return std::tie(finding.rule, finding.severity, finding.axis,
                    finding.feature, at.line, at.column, at.name);
  };
  return llvm::all_of_zip(
      results, onLeast, [&](const Result &result, const Result &best) {
        return result.verdict <= best.verdict &&
               llvm::all_of(result.findings, [&](const Finding &finding) {
                 return !finding.undecided ||
                        llvm::is_contained(
                            llvm::map_range(best.findings, getKey),
                            getKey(finding));
               });
      });
}
