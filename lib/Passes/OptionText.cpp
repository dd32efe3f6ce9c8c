//===- OptionText.cpp - Options in the syntax of a pass -------------------===//

#include "OptionText.h"
#include "gpu-validation/Kernel/Assumptions.h"
#include "gpu-validation/Support/Specialization.h"
#include "gpu-validation/Tooling/DeviceSelector.h"
#include "mlir/Pass/PassOptions.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
struct OptionText : PassPipelineOptions<OptionText> {
  Option<std::string> device{*this, "device"};
  ListOption<std::string> overrides{*this, "set"};
  Option<bool> reportOnly{*this, "report-only"};
  Option<bool> pushConstants{*this, "push-constants"};
  Option<bool> prove{*this, "prove"};
  ListOption<std::string> spec{*this, "spec"};
  ListOption<std::string> assume{*this, "assume"};
  ListOption<std::string> bufferSizes{*this, "buffer-size"};
};
} // namespace

static llvm::Error readDevice(const OptionText &given,
                              std::optional<Device> &device) {
  if (given.device.empty())
    return given.overrides.empty()
               ? llvm::Error::success()
               : llvm::createStringError("the option 'set' needs a 'device'");
  if (llvm::Error error = Device::load(given.device).moveInto(device))
    return error;
  return DeviceSelector::applyOverrides(given.overrides, *device);
}

llvm::Expected<ValidationOptions>
gpu_validation::parseValidationOptions(StringRef text) {
  OptionText given;
  std::string complaint;
  llvm::raw_string_ostream os(complaint);
  if (failed(given.parseFromString(text.trim(), os)))
    return llvm::createStringError("the options '" + text + "' are malformed" +
                                   (complaint.empty() ? "" : ": ") +
                                   StringRef(complaint).trim());

  ValidationOptions options;
  options.reportOnly = given.reportOnly;
  options.pushConstants = given.pushConstants;
  options.prove = given.prove;
  Assumptions stated;
  if (llvm::Error error = readDevice(given, options.device))
    return error;
  if (llvm::Error error =
          parseSpecialization(*given.spec, "spec").moveInto(options.spec))
    return error;
  if (llvm::Error error = Assumptions::parse(*given.assume, *given.bufferSizes)
                              .moveInto(stated))
    return error;
  for (const Assumption &value : stated.values)
    options.assume[value.name] =
        (Twine(value.low) + ".." + Twine(value.high)).str();
  llvm::copy_if(*given.assume, std::back_inserter(options.relations),
                Assumptions::isFormula);
  for (const Assumption &size : stated.bufferBytes)
    options.bufferSizes[size.name] = size.low;
  return options;
}
