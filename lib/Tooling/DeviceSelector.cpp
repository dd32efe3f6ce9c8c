//===- DeviceSelector.cpp - The device for each kernel --------------------===//

#include "gpu-validation/Tooling/DeviceSelector.h"
#include "ChipTargets.h"
#include "Device/Fields.h"
#include "TargetEnv.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Dialect/Dialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;

llvm::Error DeviceSelector::applyOverrides(ArrayRef<std::string> overrides,
                                           Device &device) {
  for (StringRef setting : overrides) {
    if (!setting.contains('='))
      return llvm::createStringError("expected FIELD=VALUE, not '" + setting +
                                     "'");
    auto [field, value] = setting.split('=');
    if (llvm::Error error = device.set(field.trim(), value))
      return error;
  }
  return llvm::Error::success();
}

llvm::Expected<DeviceSelector>
DeviceSelector::create(StringRef description, ArrayRef<std::string> overrides) {
  DeviceSelector selector;
  selector.overrides = overrides;
  // Senseless overrides are refused at once, whatever they come to apply to.
  llvm::Expected<Device> device = description.empty()
                                      ? Device::getDefault()
                                      : loadDevice(description, selector.files);
  if (!device)
    return device.takeError();
  if (llvm::Error error = applyOverrides(overrides, *device))
    return error;
  if (description.empty())
    selector.built.try_emplace(Attribute(), *device);
  else
    selector.chosen = *device;
  return selector;
}

Digest DeviceSelector::hash() const {
  ArchiveWriter writer;
  writer(overrides, takesChips);
  if (chosen)
    writer(DeviceFields::of(*chosen));
  return getDigest(writer.bytes);
}

static Attribute findStatement(Operation *op, bool takesChips) {
  Attribute nearestEnv;
  for (; op; op = op->getParentOp()) {
    if (auto device = dyn_cast_if_present<DeviceAttr>(
            op->getDiscardableAttr(GPUValidationDialect::deviceAttrName)))
      return device;
    if (!nearestEnv)
      nearestEnv = getTargetEnv(op);
    if (!nearestEnv && takesChips)
      nearestEnv = getChipTargets(op);
  }
  return nearestEnv;
}

static llvm::Expected<Device> readStatement(Attribute statement) {
  if (!statement)
    return Device::getDefault();
  if (auto device = dyn_cast<DeviceAttr>(statement))
    return device.getDevice();
  if (auto targets = dyn_cast<ArrayAttr>(statement))
    return readChipTargets(targets);
  return readTargetEnv(statement);
}

llvm::Expected<Device> DeviceSelector::select(Operation *op) {
  if (chosen)
    return *chosen;
  Attribute statement = findStatement(op, takesChips);
  if (auto found = built.find(statement); found != built.end())
    return found->second;

  llvm::Expected<Device> device = readStatement(statement);
  if (!device)
    return device;
  if (llvm::Error error = applyOverrides(overrides, *device))
    return error;
  built.try_emplace(statement, *device);
  return device;
}
