//===- Devices.cpp - The devices of a run ---------------------------------===//

#include "Devices.h"
#include "gpu-validation/Device/Fleet.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static const DeviceRequest *findKey(ArrayRef<DeviceRequest> devices,
                                    StringRef key) {
  for (const DeviceRequest &device : devices)
    if (device.getKey() == key)
      return &device;
  return nullptr;
}

const DeviceRequest *DeviceLoader::findDeclared(StringRef key) const {
  if (const DeviceRequest *found = findKey(project.devices, key))
    return found;
  for (const ProjectFile::Entry &entry : project.entries)
    if (const DeviceRequest *found = findKey(entry.devices, key))
      return found;
  return nullptr;
}

std::vector<DeviceRequest>
DeviceLoader::expand(ArrayRef<DeviceRequest> devices) const {
  std::vector<DeviceRequest> expanded;
  for (const DeviceRequest &device : devices) {
    bool isAll = device.name.empty() &&
                 StringRef(device.description).equals_insensitive("all");
    StringRef own = device.description;
    for (StringRef description :
         isAll ? Device::getProfileNames() : ArrayRef(own)) {
      const DeviceRequest *declared =
          device.name.empty() && device.overrides.empty()
              ? findDeclared(description)
              : nullptr;
      expanded.push_back(declared ? *declared
                                  : DeviceRequest{description.str(),
                                                  device.name, device.overrides,
                                                  device.location});
    }
  }
  return expanded;
}

std::vector<DeviceRequest>
DeviceLoader::getRequests(const ProjectFile::Entry &written) const {
  std::vector<DeviceRequest> own = expand(written.devices);
  if (request.devices.empty()) {
    if (!own.empty())
      return own;
    return project.devices.empty() ? std::vector<DeviceRequest>(1)
                                   : expand(project.devices);
  }
  std::vector<DeviceRequest> flagged;
  for (const std::string &description : request.devices)
    flagged.push_back({description});
  flagged = expand(flagged);
  // An entry is not checked on a device of the project that it leaves out.
  llvm::erase_if(flagged, [&](const DeviceRequest &device) {
    return !own.empty() && findDeclared(device.getKey()) &&
           !findKey(own, device.getKey());
  });
  return flagged;
}

static llvm::Expected<DeviceSelector> load(const DeviceRequest &device,
                                           const Settings &settings,
                                           const SourceLocation &location) {
  std::vector<std::string> overrides = device.overrides;
  if (!device.name.empty())
    overrides.push_back("name=" + device.name);
  llvm::append_range(overrides, settings.deviceOverrides);
  llvm::Expected<DeviceSelector> selector =
      DeviceSelector::create(device.description, overrides);
  if (!selector)
    return makeErrorAt(location, toString(selector.takeError()));
  return selector;
}

llvm::Expected<unsigned> DeviceLoader::add(const DeviceRequest &device) {
  if (const DeviceRequest *known = findKey(loaded, device.getKey())) {
    if (known->description != device.description ||
        known->overrides != device.overrides)
      return makeErrorAt(device.location,
                         "two different devices are called '" +
                             device.getKey() +
                             "'; give this one a 'name' of its own");
    return known - loaded.data();
  }
  if (llvm::Error error = load(device, plan.shared, device.location)
                              .moveInto(plan.devices.emplace_back()))
    return error;
  llvm::append_range(plan.readFiles, plan.devices.back().getFiles());
  loaded.push_back(device);
  return loaded.size() - 1;
}

llvm::Error DeviceLoader::addFleet(const DeviceRequest &fleet, Entry &entry) {
  if (!plan.fleetDescription.empty() &&
      plan.fleetDescription != fleet.description)
    return makeErrorAt(fleet.location, "a run takes one fleet, but has both '" +
                                           plan.fleetDescription + "' and '" +
                                           fleet.description + "'");
  plan.fleetDescription = fleet.description;
  entry.fleetOverrides = fleet.overrides;
  llvm::append_range(*entry.fleetOverrides, entry.settings.deviceOverrides);
  return llvm::Error::success();
}

llvm::Error DeviceLoader::assign(const ProjectFile::Entry &written,
                                 Entry &entry) {
  for (const DeviceRequest &device : getRequests(written)) {
    bool isFleet = !findKey(loaded, device.getKey()) &&
                   Fleet::isDescribedBy(device.description);
    if (llvm::Error error =
            isFleet ? addFleet(device, entry)
                    : add(device).moveInto(entry.deviceIndices.emplace_back()))
      return error;
  }
  llvm::sort(entry.deviceIndices);
  entry.deviceIndices.erase(llvm::unique(entry.deviceIndices),
                            entry.deviceIndices.end());

  for (unsigned index : entry.deviceIndices) {
    DeviceSelector &selector = entry.devices.emplace_back(plan.devices[index]);
    if (!written.settings.deviceOverrides.empty())
      if (llvm::Error error =
              load(loaded[index], entry.settings, written.location)
                  .moveInto(selector))
        return error;
  }
  return llvm::Error::success();
}
