//===- Chips.cpp - CUDA's and ROCm's chips --------------------------------===//

#include "gpu-validation/Device/Chips.h"
#include "Device/Profiles.h"
#include "llvm/ADT/StringExtras.h"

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

// `cuda` and `rocm` stand for any chip that is not listed.
constexpr ChipFamily chipFamilies[] = {
    describeChips("cuda sm_50 sm_52 sm_53 sm_60 sm_61 sm_62", "49152", "32",
                  "32"),
    describeChips("sm_70 sm_72", "98304", "32", "32"),
    describeChips("sm_75", "65536", "32", "32"),
    describeChips("sm_80 sm_87", "166912", "32", "32"),
    describeChips("sm_86 sm_89 sm_120 sm_120a sm_120f sm_121 sm_121a sm_121f",
                  "101376", "32", "32"),
    describeChips("sm_90 sm_90a sm_100 sm_100a sm_100f sm_103 sm_103a sm_103f "
                  "sm_110 sm_110a sm_110f",
                  "232448", "32", "32"),
    describeChips("rocm", "65536", "32", "64"),
    describeChips("gfx803 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a "
                  "gfx90c gfx942",
                  "65536", "64", "64"),
    describeChips("gfx950", "163840", "64", "64"),
    describeChips("gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 "
                  "gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 "
                  "gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201",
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
        all.push_back(isCUDAName(name)
                          ? Profile{name, "a chip of CUDA", cudaSource,
                                    family.settings, cudaLimits}
                          : Profile{name, "a chip of ROCm", rocmSource,
                                    family.settings, rocmLimits});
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

Device gpu_validation::getChip(StringRef name, bool isCUDA) {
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
