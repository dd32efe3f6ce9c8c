//===- DeviceTest.cpp - Profiles, settings and capabilities ---------------===//

#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Vulkan/Capabilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace mlir::gpu_validation;

static Device make(StringRef profile, ArrayRef<TextSetting> settings = {}) {
  Device device = cantFail(Device::load(profile));
  for (const auto &[field, value] : settings)
    EXPECT_EQ(toString(device.set(field, value)), "");
  return device;
}

static std::string printAsJSON(const Device &device) {
  std::string text;
  raw_string_ostream os(text);
  printDevicesAsJSON(device, os);
  return text;
}

TEST(Profiles, HaveTheFiguresOfTheirSources) {
  struct Row {
    StringRef name;
    unsigned spirvMinor;
    uint64_t x, invocations, memory, push, sets, buffers;
    uint32_t leastSubgroup, mostSubgroup;
  };
  const Row rows[] = {
      {"vulkan1.0", 0, 128, 128, 16384, 128, 4, 4, 1, 128},
      {"vulkan1.1", 3, 128, 128, 16384, 128, 4, 4, 1, 128},
      {"vulkan1.2", 5, 128, 128, 16384, 128, 4, 4, 1, 128},
      {"vulkan1.3", 6, 128, 128, 16384, 128, 4, 4, 1, 128},
      {"vulkan1.4", 6, 256, 256, 16384, 256, 7, 4, 1, 128},
      {"roadmap2022", 6, 256, 256, 16384, 128, 4, 30, 4, 128},
      {"roadmap2024", 6, 256, 256, 16384, 128, 7, 30, 4, 128},
      {"roadmap2026", 6, 256, 256, 32768, 256, 7, 200, 4, 128},
      {"android2021", 0, 128, 128, 16384, 128, 4, 4, 1, 128},
      {"android2022", 3, 128, 128, 16384, 128, 4, 4, 1, 128},
      {"android2025", 3, 256, 256, 16384, 128, 4, 35, 1, 128},
      {"android15", 6, 128, 128, 16384, 128, 4, 12, 1, 128},
      {"android16", 6, 256, 256, 16384, 128, 4, 12, 1, 128},
      {"android17", 6, 256, 256, 16384, 256, 7, 35, 1, 128},
      {"desktop", 5, 1024, 1024, 32768, 128, 8, 31, 4, 128},
      {"desktop2026", 6, 1024, 1024, 32768, 256, 8, 31, 4, 128},
      {"webgpu", 6, 256, 256, 16384, 64, 4, 8, 4, 128},
      {"webgpu-compat", 6, 128, 128, 16384, 64, 4, 8, 4, 128},
      {"lavapipe", 6, 1024, 1024, 32768, 128, 8, 32, 8, 8},
      {"swiftshader", 6, 256, 256, 32768, 128, 4, 30, 4, 4},
      {"nvidia-rtx5090", 6, 1024, 1024, 49152, 256, 32, 1048576, 32, 32},
      {"amd-rx9070xt", 6, 1024, 1024, 65536, 256, 32, 8388606, 32, 64},
      {"intel-a770", 6, 1024, 1024, 49152, 256, 32, 33554432, 8, 32},
      {"intel-iris-xe", 6, 1024, 1024, 32768, 256, 32, 200, 8, 32},
      {"apple-m1", 6, 1024, 1024, 32768, 4096, 8, 31, 4, 32},
      {"adreno650", 4, 1024, 1024, 32768, 128, 4, 524288, 64, 128},
      {"adreno740", 6, 1024, 2048, 32768, 256, 7, 16777216, 64, 128},
      {"mali-g57", 4, 512, 512, 32768, 256, 4, 500000, 16, 16},
      {"powervr-ge8320", 3, 512, 512, 16384, 128, 4, 64, 1, 1},
      {"raspberrypi", 6, 256, 256, 32768, 256, 16, 8, 16, 16},
  };
  EXPECT_EQ(Device::getProfileNames().size(), std::size(rows));
  for (const Row &row : rows) {
    SCOPED_TRACE(row.name.str());
    Device device = make(row.name);
    EXPECT_EQ(device.getSPIRVVersion().minorNumber, row.spirvMinor);
    EXPECT_EQ(device.get(Limit::maxComputeWorkGroupSize), row.x);
    EXPECT_EQ(device.get(Limit::maxComputeWorkGroupInvocations),
              row.invocations);
    EXPECT_EQ(device.get(Limit::maxComputeSharedMemorySize), row.memory);
    EXPECT_EQ(device.get(Limit::maxPushConstantsSize), row.push);
    EXPECT_EQ(device.get(Limit::maxBoundDescriptorSets), row.sets);
    EXPECT_EQ(device.get(Limit::maxPerStageDescriptorStorageBuffers),
              row.buffers);
    EXPECT_EQ(device.getSubgroupRange().min, row.leastSubgroup);
    EXPECT_EQ(device.getSubgroupRange().max, row.mostSubgroup);
  }
}

TEST(Profiles, GuaranteeWhatTheirVersionDoes) {
  EXPECT_EQ(make("vulkan1.0").supports(SubgroupFeature::Basic), Support::No);
  EXPECT_EQ(make("vulkan1.1").supports(SubgroupFeature::Basic), Support::Yes);
  EXPECT_EQ(make("vulkan1.1").supportsSubgroupsIn(Stage::Fragment),
            Support::No);
  EXPECT_EQ(make("vulkan1.3").supports(Feature::shaderInt8), Support::No);
  EXPECT_EQ(make("vulkan1.3").canRequireSubgroupSize(), Support::No);
  Device newest = make("vulkan1.4");
  EXPECT_EQ(newest.supports(Feature::shaderInt8), Support::Yes);
  EXPECT_EQ(newest.supports(Feature::VK_KHR_8bit_storage), Support::Yes);
  EXPECT_EQ(newest.supports(SubgroupFeature::Rotate), Support::Yes);
  EXPECT_EQ(newest.supports(SubgroupFeature::Arithmetic), Support::No);
  EXPECT_EQ(newest.supports(Feature::shaderFloat16), Support::No);
}

TEST(Profiles, RealDevicesMayLeaveThingsOpen) {
  EXPECT_FALSE(
      make("raspberrypi").isCertain(Limit::maxPerStageDescriptorSamplers));
  EXPECT_TRUE(
      make("vulkan1.3").isCertain(Limit::maxPerStageDescriptorSamplers));
  EXPECT_EQ(make("lavapipe").supports(Feature::cooperativeMatrix), Support::No);
  EXPECT_EQ(make("lavapipe").canRequireSubgroupSize(), Support::Yes);
  EXPECT_EQ(make("apple-m1").canRequireSubgroupSize(), Support::No);
  Device bare = make("vulkan1.1", {{"portable", "false"}});
  EXPECT_EQ(bare.supports(Feature::shaderFloat64), Support::Unknown);
  EXPECT_EQ(bare.supports(SubgroupFeature::Vote), Support::Unknown);
  EXPECT_EQ(bare.supports(SubgroupFeature::Basic), Support::Yes);
  EXPECT_FALSE(bare.isSubgroupRangeCertain());
}

TEST(Profiles, AreFoundByNameOrOfferTheNearest) {
  EXPECT_EQ(Device::getDefault().getName(), "vulkan1.1");
  EXPECT_EQ(make("DeskTop").getName(), "desktop");
  for (auto [typed, meant] :
       {std::pair("vulcan1.1", "vulkan1.1"),
        std::pair("rtx5090", "nvidia-rtx5090"), std::pair("m1", "apple-m1")})
    EXPECT_EQ(toString(Device::load(typed).takeError()),
              formatv("unknown device '{0}'; did you mean '{1}'?", typed, meant)
                  .str());
}

TEST(Settings, ChangeOnlyTheirOwnCopy) {
  Device original = make("desktop");
  Device copy = original;
  cantFail(copy.set("maxComputeWorkGroupSize", "4, 2, 1"));
  EXPECT_EQ(copy.get(Limit::maxComputeWorkGroupSize, 1), 2u);
  EXPECT_EQ(original.get(Limit::maxComputeWorkGroupSize, 1), 1024u);
}

TEST(Settings, KeepSubgroupSizesInOrder) {
  auto range = [](StringRef profile, StringRef field, const char *size) {
    SubgroupRange result = make(profile, {{field, size}}).getSubgroupRange();
    return std::pair(result.min, result.max);
  };
  EXPECT_EQ(range("desktop", "subgroupSize", "64"), std::pair(64u, 64u));
  EXPECT_EQ(range("desktop", "maxSubgroupSize", "64"), std::pair(4u, 64u));
  EXPECT_EQ(range("desktop", "maxSubgroupSize", "8"), std::pair(4u, 8u));
  EXPECT_EQ(range("lavapipe", "minSubgroupSize", "16"), std::pair(16u, 16u));
  EXPECT_EQ(range("lavapipe", "minSubgroupSize", "4"), std::pair(4u, 8u));

  Device device = make("desktop");
  cantFail(applyUnordered(device,
                          {{"minSubgroupSize", "8"}, {"subgroupSize", "16"}}));
  EXPECT_EQ(device.getSubgroupRange().min, 8u);
}

TEST(Settings, KeepRotateAndItsFeatureTogether) {
  EXPECT_EQ(
      make("vulkan1.4", {{"subgroupSupportedOperations", "basic,shuffle"}})
          .supports(Feature::shaderSubgroupRotate),
      Support::No);
  EXPECT_EQ(make("vulkan1.3", {{"shaderSubgroupRotate", "true"}})
                .supports(SubgroupFeature::Rotate),
            Support::Yes);
}

TEST(Settings, BringTheExtensionThatAFeatureComesWith) {
  Device device =
      make("vulkan1.1", {{"storageBuffer8BitAccess", "true"},
                         {"subgroupSupportedOperations", "basic,rotate"}});
  EXPECT_EQ(device.supports(Feature::VK_KHR_8bit_storage), Support::Yes);
  EXPECT_EQ(device.supports(Feature::VK_KHR_shader_subgroup_rotate),
            Support::Yes);
}

TEST(Settings, WebGPUHasOneFeatureForHalfFloats) {
  EXPECT_EQ(make("webgpu").supports(Feature::shaderFloat16), Support::No);
  EXPECT_EQ(make("webgpu", {{"shaderFloat16", "true"}})
                .supports(Feature::storageBuffer16BitAccess),
            Support::Yes);
  EXPECT_EQ(make("vulkan1.1", {{"shaderFloat16", "true"}})
                .supports(Feature::storageBuffer16BitAccess),
            Support::No);
}

TEST(Settings, ListMatrixShapes) {
  Device device = make("roadmap2026",
                       {{"cooperativeMatrixShapes",
                         "16x8x4:f16:f16:f32:f32,8x8x32:si8:ui8:si32:si32"}});
  ASSERT_EQ(device.getMatrixShapes().size(), 2u);
  EXPECT_EQ(device.getMatrixShapes()[0].k, 4u);
  EXPECT_EQ(device.getMatrixShapes()[1].b, "ui8");
}

TEST(Settings, RefuseNonsense) {
  const std::array<StringRef, 3> cases[] = {
      {"maxComputeWorkgroupSize", "1,1,1",
       "did you mean 'maxComputeWorkGroupSize'?"},
      {"maxComputeWorkGroupSize", "4,4", "expected three numbers, but got 2"},
      {"maxComputeWorkGroupSize", "4,0,1", "from 1 to 4294967295, not '0'"},
      {"maxPushConstantsSize", "4294967296", "not '4294967296'"},
      {"maxPushConstantsSize", "-1", "not '-1'"},
      {"maxPushConstantsSize", "", "expected one number"},
      {"shaderInt8", "yes", "expected true or false"},
      {"subgroupSize", "48", "power of two up to 128"},
      {"subgroupSize", "256", "power of two up to 128"},
      {"subgroupSupportedOperations", "basic,shufle", "not 'shufle'"},
      {"apiVersion", "2.0", "expected a version"},
      {"spirvVersion", "1.7", "expected a version"},
      {"cooperativeMatrixShapes", "16x16:f16", "expected MxNxK"},
      {"features", "shaderInt8,shaderInt9", "unknown feature 'shaderInt9'"},
  };
  for (auto [field, value, message] : cases) {
    Device device = Device::getDefault();
    std::string error = toString(device.set(field, value));
    EXPECT_TRUE(StringRef(error).contains(message)) << error;
    EXPECT_EQ(printAsJSON(device), printAsJSON(Device::getDefault()));
  }
}

/// A profile in which a few fields have the values of other profiles.
static Device makeRandomDevice(std::mt19937 &random) {
  auto pick = [&] {
    return make(
        Device::getProfileNames()[random() % Device::getProfileNames().size()]);
  };
  Device device = pick();
  for (unsigned changes = random() % 8; changes > 0; --changes) {
    std::vector<FieldValue> fields = listFields(pick());
    // The fields that are not features come first.
    const FieldValue &field =
        fields[random() % (random() % 2 ? 68 : fields.size())];
    if (field.stated)
      cantFail(device.set(field.name, toSettingText(field.value)));
  }
  return device;
}

TEST(Recipes, RebuildAnyDevice) {
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 300; ++trial) {
    Device device = makeRandomDevice(random);
    Recipe recipe = getRecipe(device);
    std::vector<TextSetting> settings;
    for (const FieldValue &field : recipe.overrides)
      settings.emplace_back(field.name, toSettingText(field.value));
    ASSERT_EQ(printAsJSON(make(recipe.profile, settings)), printAsJSON(device));

    std::shuffle(settings.begin(), settings.end(), random);
    Device rebuilt = make(recipe.profile);
    cantFail(applyUnordered(rebuilt, settings));
    ASSERT_EQ(printAsJSON(rebuilt), printAsJSON(device));
  }
}

TEST(Recipes, SayWhetherTheDeviceIsRealFirst) {
  Device device = make("vulkan1.1");
  cantFail(applyUnordered(device, {{"subgroupSupportedOperations", "basic"},
                                   {"portable", "false"}}));
  EXPECT_EQ(device.supports(SubgroupFeature::Rotate), Support::No);
}

TEST(Recipes, AreEmptyForProfiles) {
  for (StringRef name : Device::getProfileNames())
    EXPECT_TRUE(getRecipe(make(name)).overrides.empty()) << name.str();
}

TEST(Features, KnowTheirVersions) {
  EXPECT_EQ(getVersions(Feature::shaderFloat64).available.str(), "1.0");
  EXPECT_FALSE(getVersions(Feature::shaderFloat64).guaranteed);
  EXPECT_EQ(getVersions(Feature::shaderInt8).available.str(), "1.1");
  EXPECT_EQ(getVersions(Feature::shaderInt8).guaranteed, (Version{1, 4}));
  EXPECT_EQ(getVersions(Feature::subgroupBroadcastDynamicId).available.str(),
            "1.2");
}

TEST(Capabilities, NameWhatEnablesThem) {
  EXPECT_TRUE(lookupCapability(1).value().features.empty());
  EXPECT_FALSE(lookupCapability(1).value().forbidden);
  EXPECT_EQ(lookupCapability(9).value().features.front(),
            Feature::shaderFloat16);
  EXPECT_EQ(lookupCapability(63).value().subgroupFeature,
            SubgroupFeature::Arithmetic);
  EXPECT_EQ(lookupCapability(5357).value().features.front(),
            Feature::cooperativeMatrixNV);
  EXPECT_TRUE(lookupCapability(18).value().forbidden);
  EXPECT_FALSE(lookupCapability(99999));
  EXPECT_EQ(lookupExtension("SPV_KHR_8bit_storage").value().features.front(),
            Feature::VK_KHR_8bit_storage);
  EXPECT_FALSE(lookupExtension("SPV_EXAMPLE_unknown"));
}
