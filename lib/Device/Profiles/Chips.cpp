//===- Chips.cpp - CUDA's and ROCm's chips --------------------------------===//

#include "gpu-validation/Device/Chips.h"
#include "Device/Profiles.h"
#include "gpu-validation/Support/Prose.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
constexpr StringRef cudaSource =
    "CUDA C++ Programming Guide, \"Technical Specifications per Compute "
    "Capability\"";
constexpr Setting cudaLimits[] = {
    {"vendorID", "0x10de"},
    {"maxComputeWorkGroupSize", "1024,1024,64"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeWorkGroupCount", "2147483647,65535,65535"}};
constexpr Setting fermiLimits[] = {
    {"vendorID", "0x10de"},
    {"maxComputeWorkGroupSize", "1024,1024,64"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeWorkGroupCount", "65535,65535,65535"}};

// A dispatch packet counts the invocations of each axis in 32 bits.
constexpr StringRef rocmSource =
    "LLVM's \"User Guide for AMDGPU Backend\", and the limit on local memory "
    "that its code generator enforces";
constexpr Setting rocmLimits[] = {
    {"vendorID", "0x1002"},
    {"maxComputeWorkGroupSize", "1024,1024,1024"},
    {"maxComputeWorkGroupInvocations", "1024"},
    {"maxComputeWorkGroupCount", "4294967295,4294967295,4294967295"}};

/// Chips with the same workgroup memory and the same size of warp or wave.
struct ChipFamily {
  /// Separated by spaces.
  StringRef names;
  std::array<Setting, 3> settings;
};

constexpr ChipFamily describeChips(StringRef names, StringRef bytes,
                                   StringRef fewestLanes, StringRef mostLanes) {
  return {names,
          {{{"maxComputeSharedMemorySize", bytes},
            {"subgroupSize", mostLanes},
            {"minSubgroupSize", fewestLanes}}}};
}

// `cuda` and `rocm` stand for any chip that is not listed. NVIDIA's
// `cuda::arch_traits` gives sm_88 the figures of sm_86, and the PTX ISA says
// that sm_101 is the former name of sm_110.
constexpr ChipFamily chipFamilies[] = {
    describeChips("cuda sm_20 sm_21 sm_30 sm_32 sm_35 sm_37 sm_50 sm_52 sm_53 "
                  "sm_60 sm_61 sm_62",
                  "49152", "32", "32"),
    describeChips("sm_70 sm_72", "98304", "32", "32"),
    describeChips("sm_75", "65536", "32", "32"),
    describeChips("sm_80 sm_87", "166912", "32", "32"),
    describeChips(
        "sm_86 sm_88 sm_89 sm_120 sm_120a sm_120f sm_121 sm_121a sm_121f",
        "101376", "32", "32"),
    describeChips("sm_90 sm_90a sm_100 sm_100a sm_100f sm_103 sm_103a sm_103f "
                  "sm_101 sm_101a sm_101f sm_110 sm_110a sm_110f",
                  "232448", "32", "32"),
    describeChips("rocm", "65536", "32", "64"),
    describeChips("gfx600 gfx601 gfx602", "32768", "64", "64"),
    describeChips(
        "gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 gfx802 gfx803 gfx805 "
        "gfx810 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a "
        "gfx90c gfx942 gfx9-generic gfx9-4-generic",
        "65536", "64", "64"),
    describeChips("gfx950", "163840", "64", "64"),
    describeChips("gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 "
                  "gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 "
                  "gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201 "
                  "gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic",
                  "65536", "32", "32"),
    describeChips("gfx1250 gfx1251", "327680", "32", "32")};
} // namespace

static bool isCUDAName(StringRef name) {
  return name == "cuda" || name.starts_with("sm_");
}

ArrayRef<Profile> gpu_validation::getChips() {
  static const std::vector<Profile> chips = [] {
    std::vector<Profile> all;
    for (const ChipFamily &family : chipFamilies)
      for (StringRef name : split(family.names, ' '))
        all.push_back(
            isCUDAName(name)
                ? Profile{name, "a chip of CUDA", cudaSource, family.settings,
                          name.starts_with("sm_2") ? fermiLimits : cudaLimits}
                : Profile{name, "a chip of ROCm", rocmSource, family.settings,
                          rocmLimits});
    return all;
  }();
  return chips;
}

bool gpu_validation::isCUDA(const Device &device) {
  return isCUDAName(DeviceFields::of(device).profile);
}

bool gpu_validation::isChip(const Device &device) {
  StringRef profile = DeviceFields::of(device).profile;
  return isCUDAName(profile) || profile == "rocm" || profile.starts_with("gfx");
}

bool gpu_validation::isUnknownChip(const Device &device) {
  return is_contained({"cuda", "rocm"}, DeviceFields::of(device).profile);
}

/// LLVM also knows AMD's older chips by their code names.
static StringRef resolveCodeName(StringRef name) {
  return StringSwitch<StringRef>(name)
      .Case("tahiti", "gfx600")
      .Cases({"pitcairn", "verde"}, "gfx601")
      .Cases({"hainan", "oland"}, "gfx602")
      .Case("kaveri", "gfx700")
      .Case("hawaii", "gfx701")
      .Cases({"kabini", "mullins"}, "gfx703")
      .Case("bonaire", "gfx704")
      .Case("carrizo", "gfx801")
      .Cases({"iceland", "tonga"}, "gfx802")
      .Cases({"fiji", "polaris10", "polaris11"}, "gfx803")
      .Case("tongapro", "gfx805")
      .Case("stoney", "gfx810")
      .Default(name);
}

Device gpu_validation::getChip(StringRef name, bool isCUDA) {
  name = resolveCodeName(name);
  for (const Profile &chip : getChips())
    if (chip.name == name && isCUDAName(name) == isCUDA)
      return cantFail(Device::getProfile(name));
  Device unknown = cantFail(Device::getProfile(isCUDA ? "cuda" : "rocm"));
  if (!name.empty())
    cantFail(unknown.set("name", name));
  return unknown;
}

uint64_t gpu_validation::getStaticMemoryLimit(const Device &device) {
  uint64_t all = device.get(Limit::maxComputeSharedMemorySize);
  // ptxas lifts the limit for a target such as sm_90a (PTX ISA, "Shared State
  // Space").
  StringRef profile = DeviceFields::of(device).profile;
  bool isLifted = profile.starts_with("sm_") && profile.ends_with("a");
  return isCUDA(device) && !isLifted ? std::min(all, usualCUDAMemory) : all;
}

/// The stack is the guide's "local memory per thread". The sizes of clusters
/// are from NVIDIA's tuning guides for Hopper and Blackwell.
static ChipLimits getCUDALimits(StringRef profile) {
  ChipLimits limits;
  limits.isCUDA = true;
  limits.stackBytes = int64_t{512} * 1024;
  // A chip that is not listed is newer than those that are.
  unsigned capability = UINT_MAX;
  if (profile.consume_front("sm_"))
    profile.consumeInteger(10, capability);
  if (capability < 90)
    return limits;
  limits.portableClusterGroups = 8;
  limits.clusterGroups = capability == 90 || capability == 100
                             ? std::optional<int64_t>(16)
                             : std::nullopt;
  return limits;
}

/// LLVM's code generator limits the scratch memory of a wave, which its lanes
/// share, and Clang the size of a cluster.
static ChipLimits getROCmLimits(StringRef profile, uint32_t lanes) {
  int64_t waveBytes = int64_t{8191} * 1024;
  if (profile.starts_with("gfx11"))
    waveBytes = int64_t{32767} * 256;
  else if (profile.starts_with("gfx12"))
    waveBytes = int64_t{262143} * 256;
  int64_t groups = profile.starts_with("gfx125") ? 16 : 0;
  return {/*isCUDA=*/false, /*isROCm=*/true, waveBytes / lanes, groups, groups};
}

ChipLimits gpu_validation::getChipLimits(const Device &device) {
  const DeviceFields &fields = DeviceFields::of(device);
  if (fields.commonChipLimits)
    return *fields.commonChipLimits;
  return isCUDA(device)
             ? getCUDALimits(fields.profile)
             : getROCmLimits(fields.profile, device.getSubgroupRange().max);
}

/// Lowers the limits of `common` to those of `chip`, and adds its lanes.
static void narrow(Device &common, const Device &chip) {
  auto least = [&](Limit limit, unsigned axis = 0) {
    return std::min(common.get(limit, axis), chip.get(limit, axis));
  };
  auto set = [&](Limit limit, const Twine &value) {
    cantFail(common.set(getName(limit), value.str()));
  };
  for (Limit limit :
       {Limit::maxComputeWorkGroupSize, Limit::maxComputeWorkGroupCount})
    set(limit, formatv("{0},{1},{2}", least(limit, 0), least(limit, 1),
                       least(limit, 2)));
  for (Limit limit :
       {Limit::maxComputeSharedMemorySize, Limit::minSubgroupSize})
    set(limit, Twine(least(limit)));
  set(Limit::maxSubgroupSize, Twine(std::max(common.getSubgroupRange().max,
                                             chip.getSubgroupRange().max)));
}

static void narrow(ChipLimits &common, const ChipLimits &chip) {
  common.isCUDA |= chip.isCUDA;
  common.isROCm |= chip.isROCm;
  common.stackBytes = std::min(common.stackBytes, chip.stackBytes);
  common.portableClusterGroups =
      std::min(common.portableClusterGroups, chip.portableClusterGroups);
  if (chip.clusterGroups)
    common.clusterGroups =
        std::min(common.clusterGroups.value_or(INT64_MAX), *chip.clusterGroups);
}

Device gpu_validation::getCommonChip(ArrayRef<Device> chips) {
  // Whether a chip is known, and its limit on static memory, follow from its
  // profile and cannot be set. So start from an unknown chip if there is one,
  // and otherwise from the chip with the least static memory.
  Device common = *min_element(chips, [](const auto &a, const auto &b) {
    return std::pair(!isUnknownChip(a), getStaticMemoryLimit(a)) <
           std::pair(!isUnknownChip(b), getStaticMemoryLimit(b));
  });
  ChipLimits limits = getChipLimits(common);
  SmallVector<std::string> names;
  for (const Device &chip : chips) {
    narrow(common, chip);
    narrow(limits, getChipLimits(chip));
    if (!is_contained(names, chip.getName()))
      names.push_back(chip.getName().str());
  }
  DeviceFields fields = DeviceFields::of(common);
  fields.name = formatList(names, "and");
  if (chips.size() > 1)
    fields.commonChipLimits = limits;
  return fields.takeDevice();
}
