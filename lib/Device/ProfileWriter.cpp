//===- ProfileWriter.cpp - Writing a Vulkan Profiles file -----------------===//

#include "Statements.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

/// The member `key` of `parent`, which is made an object if it is missing.
static json::Object &getChild(json::Object &parent, const Twine &key) {
  return *parent.try_emplace(key.str(), json::Object())
              .first->second.getAsObject();
}

static json::Array getVulkanFlags(FieldKind kind, uint32_t mask) {
  json::Array flags;
  for (StringRef name : getFlagNames(kind, mask)) {
    std::string flag = getVulkanFlagName(kind, name);
    if (kind == FieldKind::Stages &&
        parseFlag(kind, name) > uint32_t(Stage::Compute))
      flag += name == "task" || name == "mesh" ? "_EXT" : "_KHR";
    flags.push_back(std::move(flag));
  }
  return flags;
}

namespace {
/// Builds the block of capabilities that asks for a device.
class BlockWriter {
public:
  explicit BlockWriter(const Device &device)
      : device(device), fields(DeviceFields::of(device)) {}

  json::Object write() {
    writeLimits();
    writeSubgroups();
    for (Slot index = slot::firstFeature; index < slot::count; ++index)
      if (isRaised(index))
        writeFeature(index);
    if (fields.getVulkanMinor() == 1 && fields.get(slot::spirvVersion)[1] == 4)
      writeFeature(slot::VK_KHR_spirv_1_4);
    return std::move(block);
  }

private:
  bool isRaised(Slot index) const {
    Numbers core = fields.getCoreMinimum(index);
    if (getField(index).isBoolean())
      return fields.get(index) > core;
    return fields.get(index) != core;
  }

  json::Object &getStructure(const Structure &structure);
  void writeLimits();
  void writeSubgroups();
  void writeFeature(Slot index);

  const Device &device;
  const DeviceFields &fields;
  json::Object block;
};
} // namespace

/// Before the version that took it in, a structure needs its extension, and has
/// that extension's suffix.
json::Object &BlockWriter::getStructure(const Structure &structure) {
  StringRef suffix;
  if (fields.getVulkanMinor() < structure.coreMinor &&
      !structure.extension.empty()) {
    getChild(block, "extensions")[("VK_" + structure.extension).str()] = 1;
    if (structure.coreMinor != never)
      suffix = structure.extension.split('_').first;
  }
  StringRef part =
      structure.name.contains("Features") ? "features" : "properties";
  return getChild(getChild(block, part),
                  "VkPhysicalDevice" + structure.name + suffix);
}

void BlockWriter::writeLimits() {
  for (Slot index = slot::firstLimit; index < slot::endOfLimits; ++index) {
    const SlotInfo &field = getField(index);
    if (!isRaised(index) || !field.isVulkans() || isSubgroupSize(index))
      continue;
    json::Object &structure = getStructure(field.structure);
    (field.structure.name == "Properties" ? getChild(structure, "limits")
                                          : structure)[field.name] =
        getJSONValue(fields, index);
  }
}

/// Khronos's tools read `subgroupSize` and `maxSubgroupSize` as "at least", and
/// `minSubgroupSize` as "at most". So a range asks that the host can require
/// each size in it.
void BlockWriter::writeSubgroups() {
  const Structure &subgroups =
      getField(slot::subgroupQuadOperationsInAllStages).structure;
  for (auto [index, member] :
       {std::pair(slot::subgroupSupportedOperations, "supportedOperations"),
        std::pair(slot::subgroupSupportedStages, "supportedStages")})
    if (isRaised(index))
      getStructure(subgroups)[member] =
          getVulkanFlags(getField(index).kind, fields.get(index)[0]);

  if (!isRaised(slot::requiredSubgroupSizeStages)) {
    if (uint32_t usual = fields.get(slot::subgroupSize)[0]; usual > 1)
      getStructure(subgroups)["subgroupSize"] = usual;
    return;
  }
  writeFeature(slot::subgroupSizeControl);
  json::Object &control =
      getStructure(getField(slot::minSubgroupSize).structure);
  control["minSubgroupSize"] = device.getSubgroupRange().min;
  control["maxSubgroupSize"] = device.getSubgroupRange().max;
  control["requiredSubgroupSizeStages"] = getVulkanFlags(
      FieldKind::Stages, fields.get(slot::requiredSubgroupSizeStages)[0]);
}

void BlockWriter::writeFeature(Slot index) {
  const SlotInfo &field = getField(index);
  if (field.kind == FieldKind::Extension) {
    getChild(block, "extensions")[field.name] = 1;
    return;
  }
  // Where the structure does not exist yet, an extension stands for the
  // feature.
  if (field.structure.extension.empty() &&
      fields.getVulkanMinor() < field.structure.coreMinor)
    return;
  StringRef member = field.name;
  member.consume_back("NV");
  if (index == slot::subgroupQuadOperationsInAllStages)
    member = "quadOperationsInAllStages";
  getStructure(field.structure)[member] = true;
}

void gpu_validation::writeVulkanProfile(const Device &device,
                                        StringRef profileName,
                                        raw_ostream &os) {
  json::Object profile{
      {"version", 1},
      {"api-version", device.getVulkanVersion().str() + ".0"},
      {"label", device.getName()},
      {"description", "What a set of kernels needs, as gpu-validate found it"},
      {"capabilities", json::Array{"required"}}};
  json::Value root = json::Object{
      {"$schema",
       "https://schema.khronos.org/vulkan/profiles-0.8-latest.json#"},
      {"capabilities", json::Object{{"required", BlockWriter(device).write()}}},
      {"profiles", json::Object{{profileName, std::move(profile)}}}};
  os << formatv("{0:2}\n", root);
}
