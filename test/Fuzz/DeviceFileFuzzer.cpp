//===- DeviceFileFuzzer.cpp - Fuzzes device files and settings ------------===//
//
// Whatever loads must print, and its recipe must rebuild it. Text after a null
// byte is a list of settings, one a line. Seeds: test/Device/Inputs.
//
//===----------------------------------------------------------------------===//

#include "Device/DeviceFile.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static std::string printAsJSON(const Device &device) {
  std::string text;
  raw_string_ostream os(text);
  printDevicesAsJSON(device, os);
  return text;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  StringRef input = toStringRef(ArrayRef(data, size));
  auto [file, settings] = input.split(StringRef("\n\0", 2));
  auto buffer = MemoryBuffer::getMemBufferCopy(file, "input.json");
  std::optional<Device> device = expectedToOptional(parseDeviceFile(
      std::move(buffer),
      file.contains("VP_EXAMPLE_new") ? "VP_EXAMPLE_new" : "", /*folder=*/""));
  if (!device)
    device = expectedToOptional(Device::getProfile(file));
  if (!device)
    return 0;
  for (StringRef line : split(settings, '\n'))
    consumeError(device->set(line.split('=').first, line.split('=').second));

  printDevice(*device, nulls());
  writeVulkanProfile(*device, "VP_FUZZ_profile", nulls());
  Recipe recipe = getRecipe(*device);
  std::vector<TextSetting> overrides;
  for (const FieldValue &field : recipe.overrides)
    overrides.emplace_back(field.name, toSettingText(field.value));
  Device rebuilt = cantFail(Device::getProfile(recipe.profile));
  if (errorToBool(applyUnordered(rebuilt, overrides)) ||
      printAsJSON(rebuilt) != printAsJSON(*device))
    report_fatal_error("the recipe does not rebuild the device");
  return 0;
}
