//===- Device.cpp - What a device offers ----------------------------------===//

#include "gpu-validation/Device/Device.h"

#include "DeviceFile.h"
#include "Profiles.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace mlir::gpu_validation;

Expected<Device> Device::load(StringRef description) {
  std::vector<std::string> files;
  return loadDevice(description, files);
}

Expected<Device>
mlir::gpu_validation::loadDevice(StringRef description,
                                 std::vector<std::string> &files) {
  if (findProfile(description))
    return Device::getProfile(description);
  if (sys::fs::is_directory(description))
    return makeError(
        description +
        ": a folder is a fleet, not one device; only 'check' takes a fleet");
  if (sys::fs::exists(description))
    return loadDeviceFile(description, "", files);

  // Both a folder's name and a profile's may hold a '#'.
  for (size_t at = description.find('#'); at != StringRef::npos;
       at = description.find('#', at + 1)) {
    StringRef path = description.take_front(at);
    if (sys::fs::exists(path) && !sys::fs::is_directory(path))
      return loadDeviceFile(path, description.drop_front(at + 1), files);
  }
  if (description.contains_insensitive(".json") ||
      sys::path::has_parent_path(description))
    return makeError(description + ": no such device file");
  return Device::getProfile(description);
}

Error Device::set(StringRef field, StringRef value) {
  DeviceFields changed = *fields;
  if (Error error = changed.set(field, value))
    return error;
  *this = changed.takeDevice();
  return Error::success();
}

StringRef Device::getName() const { return fields->name; }
bool Device::isPortable() const { return fields->portable; }
bool Device::isWebGPU() const { return fields->webgpu; }
uint32_t Device::getVendorID() const { return fields->get(slot::vendorID)[0]; }

Version Device::getVulkanVersion() const {
  return {1, fields->getVulkanMinor()};
}

Version Device::getSPIRVVersion() const {
  return {1, fields->get(slot::spirvVersion)[1]};
}

uint64_t Device::get(Limit limit, unsigned axis) const {
  Slot index = getSlot(limit);
  return fields->get(index)[getField(index).kind == FieldKind::Axes ? axis : 0];
}

bool Device::isCertain(Limit limit) const {
  return fields->portable || fields->stated[getSlot(limit)] ||
         get(limit) == UINT32_MAX;
}

/// Whether the mask or truth value in `index` has `bit`.
static Support getSupport(const DeviceFields &fields, Slot index,
                          uint32_t bit) {
  if (fields.get(index)[0] & bit)
    return Support::Yes;
  return fields.portable || fields.stated[index] ? Support::No
                                                 : Support::Unknown;
}

Support Device::supports(Feature feature) const {
  return getSupport(*fields, getSlot(feature), 1);
}

Support Device::supports(SubgroupFeature feature) const {
  for (auto [bit, index] : classesWithFeatures)
    if (bit == feature)
      return getSupport(*fields, index, 1);
  return getSupport(*fields, slot::subgroupSupportedOperations,
                    uint32_t(feature));
}

Support Device::supportsSubgroupsIn(Stage stage) const {
  return getSupport(*fields, slot::subgroupSupportedStages, uint32_t(stage));
}

Support Device::canRequireSubgroupSize() const {
  return std::min(supports(Feature::subgroupSizeControl),
                  getSupport(*fields, slot::requiredSubgroupSizeStages,
                             uint32_t(Stage::Compute)));
}

SubgroupRange Device::getSubgroupRange() const {
  return {fields->get(slot::minSubgroupSize)[0],
          fields->get(slot::maxSubgroupSize)[0]};
}

bool Device::isSubgroupRangeCertain() const {
  return isCertain(Limit::minSubgroupSize) && isCertain(Limit::maxSubgroupSize);
}

ArrayRef<MatrixShape> Device::getMatrixShapes() const {
  return fields->matrixShapes;
}
