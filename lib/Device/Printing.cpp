//===- Printing.cpp - Devices as text, JSON and Markdown ------------------===//

#include "Profiles.h"
#include "WebGPUNames.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

static std::string formatLimit(const Device &device, Limit limit) {
  if (getField(getSlot(limit)).kind != FieldKind::Axes)
    return utostr(device.get(limit));
  return formatv("{0}x{1}x{2}", device.get(limit, 0), device.get(limit, 1),
                 device.get(limit, 2));
}

static std::string formatSubgroupRange(const Device &device) {
  auto [least, most] = device.getSubgroupRange();
  if (!device.isSubgroupRangeCertain())
    return "unknown";
  return least == most ? utostr(least)
                       : formatv("{0} to {1}", least, most).str();
}

static std::string formatAPI(const Device &device) {
  return device.isWebGPU() ? "WebGPU" : device.getVulkanVersion().str();
}

/// A value as `--set` takes it.
static std::string formatValue(const json::Value &value) {
  std::string text = toSettingText(value);
  return text.empty() ? "none" : text;
}

void gpu_validation::printProfileList(raw_ostream &os) {
  constexpr const char *row = "{0,-16}{1,-8}{2,-16}{3,11}{4,8}  {5}\n";
  os << formatv(row, "name", "API", "workgroup size", "invocations", "memory",
                "stands for");
  for (StringRef name : Device::getProfileNames()) {
    Device device = cantFail(Device::getProfile(name));
    os << formatv(row, name, formatAPI(device),
                  formatLimit(device, Limit::maxComputeWorkGroupSize),
                  device.get(Limit::maxComputeWorkGroupInvocations),
                  device.get(Limit::maxComputeSharedMemorySize),
                  findProfile(name)->summary);
  }
  os << "\nCUDA's and ROCm's chips go by their own names, such as sm_80 and "
        "gfx90a.\n";
}

/// The names of the features for which `device` answers `support`.
static SmallVector<StringRef> getFeatureNames(const Device &device,
                                              Support support) {
  SmallVector<StringRef> names;
  for (const WebGPUFeature &feature : getWebGPUFeatures())
    if (device.isWebGPU() && support == Support::Yes &&
        feature.isIn(DeviceFields::of(device)))
      names.push_back(feature.name);
  for (Slot index = slot::firstFeature; index < slot::count; ++index)
    if (!device.isWebGPU() && getField(index).isVulkans() &&
        device.supports(Feature(index - slot::firstFeature)) == support)
      names.push_back(getField(index).name);
  sort(names, [](StringRef a, StringRef b) {
    return std::pair(a.starts_with("VK_"), a) <
           std::pair(b.starts_with("VK_"), b);
  });
  return names;
}

static std::vector<FieldValue> getWebGPURows(const DeviceFields &fields) {
  std::vector<FieldValue> rows;
  for (const auto &[name, index, axis] : getWebGPULimits())
    if (fields.stated[index])
      rows.push_back({name, fields.get(index)[axis.value_or(0)]});
  return rows;
}

/// Whether the limit in `index` is for something that `device` lacks.
static bool isMoot(const Device &device, Slot index) {
  StringRef name = getField(index).name;
  auto lacks = [&](Feature feature) {
    return device.supports(feature) != Support::Yes;
  };
  if (isUpdateAfterBindLimit(index))
    return DeviceFields::of(device).get(index)[0] == 0;
  return !getField(index).isVulkans() ||
         (name.starts_with("maxTessellation") &&
          lacks(Feature::tessellationShader)) ||
         (name.starts_with("maxGeometry") && lacks(Feature::geometryShader)) ||
         ((name.starts_with("maxMesh") || name.starts_with("maxTask")) &&
          lacks(Feature::VK_EXT_mesh_shader));
}

/// The fields that have a row of their own: not the features, and nothing that
/// has no meaning for `device`.
static std::vector<FieldValue> getRows(const Device &device) {
  if (device.isWebGPU())
    return getWebGPURows(DeviceFields::of(device));
  std::vector<FieldValue> rows = listFields(device);
  erase_if(rows, [&](const FieldValue &row) {
    std::optional<Slot> index = findField(row.name);
    if (isChip(device))
      return !index || !row.stated || *index == slot::spirvVersion;
    if (!index)
      return !row.stated || !row.value.getAsArray();
    if (*index == slot::vendorID)
      return !row.stated;
    return *index >= slot::firstFeature ||
           (*index >= slot::firstLimit && *index < slot::endOfLimits &&
            isMoot(device, *index));
  });
  return rows;
}

static void printWrapped(StringRef title, ArrayRef<StringRef> names,
                         raw_ostream &os) {
  constexpr size_t width = 80;
  os << '\n' << title << ':';
  size_t column = width;
  for (StringRef name : names) {
    if (column + 1 + name.size() > width) {
      os << "\n ";
      column = 1;
    }
    os << ' ' << name;
    column += 1 + name.size();
  }
  os << (names.empty() ? " none\n" : "\n");
}

void gpu_validation::printDevice(const Device &device, raw_ostream &os) {
  os << device.getName() << ": "
     << (device.isPortable() ? "a portable profile" : "a real device") << '\n';
  if (const Profile *profile = findProfile(DeviceFields::of(device).profile))
    os << "stands for: " << profile->summary << "\nsource: " << profile->source
       << '\n';
  os << '\n';

  bool anyUnstated = false;
  for (const FieldValue &row : getRows(device)) {
    std::string value =
        row.name == "vendorID"
            ? "0x" + utohexstr(device.getVendorID(), /*LowerCase=*/true)
            : formatValue(row.value);
    os << formatv("  {0,-36} {1}{2}\n", row.name, value,
                  row.stated ? "" : " *");
    anyUnstated |= !row.stated;
  }
  if (anyUnstated)
    os << "\n  * not stated: the core minimum of Vulkan "
       << device.getVulkanVersion().str() << '\n';

  if (isChip(device))
    return;
  printWrapped("features and extensions", getFeatureNames(device, Support::Yes),
               os);
  SmallVector<StringRef> unknown = getFeatureNames(device, Support::Unknown);
  if (unknown.empty())
    return;
  // Of the two lists that remain, the shorter says it all.
  SmallVector<StringRef> absent = getFeatureNames(device, Support::No);
  if (unknown.size() <= absent.size())
    printWrapped("not stated, so unknown", unknown, os);
  else
    printWrapped("absent (all others are not stated, so unknown)", absent, os);
}

void gpu_validation::printDevicesAsJSON(ArrayRef<Device> devices,
                                        raw_ostream &os) {
  json::OStream out(os, /*IndentSize=*/2);
  auto printOne = [&](const Device &device) {
    json::Array unstated;
    for (const FieldValue &field : listFields(device)) {
      out.attribute(field.name, field.value);
      if (!field.stated)
        unstated.push_back(field.name);
    }
    out.attribute("unstated", std::move(unstated));
  };
  out.object([&] {
    out.attribute("version", 1);
    out.attributeArray("devices", [&] {
      for (const Device &device : devices)
        out.object([&] { printOne(device); });
    });
  });
  os << '\n';
}

static void printReferenceSection(const Device &device, raw_ostream &os) {
  const Profile &profile = *findProfile(device.getName());
  os << formatv("\n## {0}\n\nStands for: {1}. Source: {2}.\n\n| Field | Value "
                "|\n|---|---|\n",
                profile.name, profile.summary, profile.source);
  for (const FieldValue &row : getRows(device)) {
    std::string value = formatValue(row.value);
    os << formatv("| `{0}` | {1}{2} |\n", row.name,
                  join(split(value, ','), ", "), row.stated ? "" : " †");
  }
  SmallVector<StringRef> features = getFeatureNames(device, Support::Yes);
  if (!features.empty())
    os << formatv("\n<details><summary>Features and extensions "
                  "({0})</summary>\n\n`{1}`\n\n</details>\n",
                  features.size(), join(features, "`, `"));
}

void gpu_validation::printProfileReference(raw_ostream &os) {
  os << "# Built-in profiles\n\n"
        "`gpu-validate devices NAME` prints the same figures. A † marks a "
        "field that the\n"
        "source does not state, which holds the core minimum of the Vulkan "
        "version.\n"
        "[Devices](../devices.md) tells how to choose one.\n\n"
        "| Name | Kind | API | Workgroup size | Invocations | Workgroup memory "
        "| Subgroup size |\n"
        "|---|---|---|---|--:|--:|---|\n";
  std::vector<Device> devices;
  for (StringRef name : Device::getProfileNames()) {
    const Device &device =
        devices.emplace_back(cantFail(Device::getProfile(name)));
    os << formatv("| [`{0}`](#{1}) | {2} | {3} | {4} | {5} | {6} | {7} |\n",
                  name, join(split(name, '.'), ""),
                  device.isPortable() ? "portable" : "real", formatAPI(device),
                  formatLimit(device, Limit::maxComputeWorkGroupSize),
                  device.get(Limit::maxComputeWorkGroupInvocations),
                  device.get(Limit::maxComputeSharedMemorySize),
                  formatSubgroupRange(device));
  }
  for (const Device &device : devices)
    printReferenceSection(device, os);
}
