//===- DeviceFileTest.cpp - Reading and writing device files --------------===//
//
// The shapes of file that load are in test/Device/files.test.
//
//===----------------------------------------------------------------------===//

#include "Device/DeviceFile.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace mlir::gpu_validation;

static Expected<Device> parse(StringRef text, StringRef name = "d.json") {
  return parseDeviceFile(MemoryBuffer::getMemBufferCopy(text, name), "", "");
}

static std::string withLimits(StringRef limits) {
  return (R"({"VkPhysicalDeviceProperties": {"limits": {)" + limits + "}}}")
      .str();
}

static std::string widen(StringRef text, bool bigEndian) {
  std::string wide;
  for (char c : text)
    wide += bigEndian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

TEST(DeviceFiles, MayHaveAnyUsualEncoding) {
  std::string text = withLimits("\r\n\"maxPushConstantsSize\": 512\r\n");
  for (const std::string &bytes :
       {text, "\xef\xbb\xbf" + text, "\xff\xfe" + widen(text, false),
        "\xfe\xff" + widen(text, true), widen(text, false), widen(text, true)})
    EXPECT_EQ(cantFail(parse(bytes)).get(Limit::maxPushConstantsSize), 512u);
}

TEST(DeviceFiles, TakeZeroAsUnstated) {
  Device device = cantFail(parse(withLimits(R"("maxPushConstantsSize": 0)")));
  EXPECT_EQ(device.get(Limit::maxPushConstantsSize), 128u);
  EXPECT_FALSE(device.isCertain(Limit::maxPushConstantsSize));
}

TEST(DeviceFiles, MayRequireEachOther) {
  Device device = cantFail(parse(R"({"capabilities": {}, "profiles": {"a":
      {"api-version": "1.3.0", "profiles": ["a"], "capabilities": []}}})"));
  EXPECT_EQ(device.getVulkanVersion().str(), "1.3");
}

TEST(DeviceFiles, AreRefusedWithTheReason) {
  std::string manyNames = join(std::vector<std::string>(1001, "\"b\""), ",");
  const std::pair<std::string, StringRef> cases[] = {
      {"==========\nVULKANINFO\n", "vulkaninfo's text, not its JSON"},
      {"\x03\x02\x23\x07", "a shader, not a device"},
      {"[1]", "expected a JSON object"},
      {R"({"version": 1})", "does not describe a device"},
      {"{\n\"a\": ", "invalid JSON: [2:"},
      {"{\"a\": " + std::string(100000, '['), "nested more than 64 deep"},
      {"\xff\xfe{", "damaged UTF-16"},
      {std::string("\xff\xfe\0\0", 4), "UTF-32"},
      {"\xef\xbb\xbf", "empty"},
      {withLimits(R"("maxComputeWorkGroupSize": [1, 1])"),
       "should be three whole numbers"},
      {withLimits(R"("maxPushConstantsSize": -4)"), "should be a whole number"},
      {withLimits(R"("maxPushConstantsSize": 1.5)"),
       "should be a whole number"},
      {withLimits(R"("subgroupSize": 24)"), "power of two"},
      {R"({"capabilities": {}, "profiles": {}})", "defines no profile"},
      {R"({"capabilities": {}, "profiles": {"p": {"capabilities": ["b"]}}})",
       "no block of capabilities named 'b'"},
      {R"({"capabilities": {}, "profiles": {"p": {"api-version": "new"}}})",
       "should be a Vulkan version"},
      {R"({"capabilities": {"b": {}}, "profiles": {"p": {"capabilities": [)" +
           manyNames + "]}}}",
       "more than 1000 blocks"},
  };
  for (const auto &[text, message] : cases) {
    std::string error = toString(parse(text).takeError());
    EXPECT_TRUE(StringRef(error).starts_with("d.json: ")) << error;
    EXPECT_TRUE(StringRef(error).contains(message)) << error;
  }
  EXPECT_TRUE(StringRef(toString(parse("module {}", "k.mlir").takeError()))
                  .contains("a shader, not a device"));
}

TEST(Files, AreReadUpToTheirLimit) {
  SmallString<128> path;
  int descriptor = 0;
  ASSERT_FALSE(sys::fs::createTemporaryFile("limit", "txt", descriptor, path));
  FileRemover remover(path);
  EXPECT_EQ(toString(readFile(path).takeError()),
            (path + ": the file is empty").str());
  raw_fd_ostream(descriptor, /*shouldClose=*/true) << "12345";
  EXPECT_EQ(cantFail(readFile(path, 5))->getBuffer(), "12345");
  EXPECT_EQ(toString(readFile(path, 4).takeError()),
            (path + ": the file has more than 4 bytes").str());
}

/// A core profile with some limits raised and some features added.
static Device makeDemand(std::mt19937 &random) {
  Device device =
      cantFail(Device::getProfile(Device::getProfileNames()[1 + random() % 4]));
  for (const FieldValue &field : listFields(device)) {
    // The first two are not Vulkan's. The others follow from further fields.
    if (random() % 8 != 0 || field.name == "coreFeaturesAndLimits" ||
        field.name == "allowVaryingSubgroupSize" ||
        field.name.contains("UpdateAfterBind") ||
        field.name.ends_with("Resources"))
      continue;
    std::optional<Feature> feature = parseFeature(field.name);
    if (feature &&
        !(device.getVulkanVersion() < getVersions(*feature).available))
      cantFail(device.set(field.name, "true"));
    else if (field.name.starts_with("maxPerStage") ||
             field.name.ends_with("Range"))
      cantFail(device.set(
          field.name,
          utostr(field.value.getAsInteger().value_or(0) + random() % 100)));
    else if (field.name == "maxComputeWorkGroupSize")
      cantFail(device.set(field.name, "512,256,65"));
    else if (field.name == "minSubgroupSize")
      device = withLeastUsualSubgroupSize(device, 16);
    else if (field.name == "subgroupSupportedOperations")
      cantFail(device.set(field.name,
                          toSettingText(field.value) + ",ballot,rotate"));
    else if (field.name == "subgroupSupportedStages")
      cantFail(device.set(field.name, "compute,mesh,ray_generation"));
  }
  if (random() % 4 == 0)
    cantFail(
        applyUnordered(device, {{"subgroupSize", "32"},
                                {"subgroupSizeControl", "true"},
                                {"requiredSubgroupSizeStages", "compute"}}));
  return device;
}

TEST(WrittenProfiles, AreReadBackTheSame) {
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 200; ++trial) {
    Device device = makeDemand(random);
    std::string text;
    raw_string_ostream os(text);
    writeVulkanProfile(device, "VP_EXAMPLE_demand", os);
    Device read = cantFail(parse(text, device.getName()));
    for (auto [written, back] :
         zip_equal(listFields(device), listFields(read))) {
      // An extension that the file must name may bring further features. Of
      // the two that give device addresses, the file names KHR's.
      if (written.value == false && parseFeature(written.name) &&
          (!written.name.starts_with("VK_") ||
           written.name == "VK_KHR_buffer_device_address"))
        continue;
      ASSERT_EQ(toSettingText(back.value), toSettingText(written.value))
          << written.name.str() << '\n'
          << text;
    }
  }
}
