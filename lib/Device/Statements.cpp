//===- Statements.cpp - What a part of a device file states ---------------===//

#include "Statements.h"

#include "Profiles.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

/// A whole number, which files also write as a decimal or hexadecimal string.
/// One beyond 32 bits is as good as no limit, and saturates.
static std::optional<uint32_t> readNumber(const json::Value &value) {
  if (std::optional<StringRef> text = value.getAsString()) {
    uint64_t number = 0;
    unsigned radix = text->consume_front_insensitive("0x") ? 16 : 10;
    if (text->getAsInteger(radix, number))
      return std::nullopt;
    return std::min<uint64_t>(number, UINT32_MAX);
  }
  std::optional<double> number = value.getAsNumber();
  if (!number || *number < 0 || *number != std::floor(*number))
    return std::nullopt;
  return uint32_t(std::min<double>(*number, UINT32_MAX));
}

/// A number below zero, without its sign. Some tools write it as if it were
/// unsigned.
static Expected<Numbers> readNegative(const json::Value &value) {
  std::optional<int64_t> number = value.getAsInteger();
  if (std::optional<uint32_t> bits = readNumber(value))
    number = int32_t(*bits);
  else if (int64_t parsed = 0;
           !value.getAsString().value_or("").getAsInteger(10, parsed))
    number = parsed;
  if (!number || *number > 0 || *number < INT32_MIN)
    return makeError("a whole number that is not positive");
  return Numbers{uint32_t(-*number)};
}

static Expected<Numbers> readAxes(const json::Value &value) {
  const json::Array *items = value.getAsArray();
  if (!items || items->size() != 3 || !all_of(*items, readNumber))
    return makeError("three whole numbers");
  Numbers axes = {};
  for (auto [axis, item] : zip(axes, *items))
    axis = readNumber(item).value_or(0);
  return axes;
}

static Expected<Numbers> readBoolean(const json::Value &value) {
  if (value == true || value == "true" || readNumber(value) == 1u)
    return Numbers{1};
  if (value == false || value == "false" || readNumber(value) == 0u)
    return Numbers{0};
  return makeError("true or false");
}

/// "1.3.230", or the same packed as `VK_MAKE_API_VERSION` does.
static Expected<Numbers> readVersion(const json::Value &value) {
  if (std::optional<uint32_t> packed = readNumber(value);
      packed && *packed >> 22 == 1)
    return Numbers{1, std::min(*packed >> 12 & 0x3ff, 255u)};
  if (std::optional<Numbers> version =
          parseVersion(value.getAsString().value_or("")))
    return *version;
  return makeError("a Vulkan version such as \"1.3.204\"");
}

std::string gpu_validation::getVulkanFlagName(FieldKind kind, StringRef name) {
  if (kind == FieldKind::Operations)
    return "VK_SUBGROUP_FEATURE_" + name.upper() + "_BIT";
  return "VK_SHADER_STAGE_" +
         (name == "ray_generation" ? "RAYGEN" : name.upper()) + "_BIT";
}

/// A mask, or a list of its bits' names with any vendor suffix. Other names are
/// skipped, among them VK_SHADER_STAGE_ALL and VK_SHADER_STAGE_ALL_GRAPHICS,
/// which gpuinfo.org lists as soon as one of their stages is supported.
static Expected<Numbers> readFlags(FieldKind kind, const json::Value &value) {
  std::optional<uint32_t> number = readNumber(value);
  const json::Array *items = value.getAsArray();
  if (!number && !items)
    return makeError("a list of flags");
  SmallVector<StringRef> names = getFlagNames(kind, UINT32_MAX);
  if (number)
    return Numbers{*number & maskTrailingOnes<uint32_t>(names.size())};
  uint32_t mask = 0;
  for (auto [bit, name] : enumerate(names)) {
    std::string spelling = getVulkanFlagName(kind, name);
    auto namesBit = [&](const json::Value &item) {
      return item.getAsString().value_or("").starts_with(spelling);
    };
    if (any_of(*items, namesBit))
      mask |= 1u << bit;
  }
  return Numbers{mask};
}

Expected<Numbers> gpu_validation::readJSONValue(FieldKind kind,
                                                const json::Value &value) {
  switch (kind) {
  case FieldKind::Version:
    return readVersion(value);
  case FieldKind::Negative:
    return readNegative(value);
  case FieldKind::Number:
  case FieldKind::Count:
    if (std::optional<uint32_t> number = readNumber(value))
      return Numbers{*number};
    return makeError("a whole number");
  case FieldKind::Axes:
    return readAxes(value);
  case FieldKind::Operations:
  case FieldKind::Stages:
    return readFlags(kind, value);
  case FieldKind::Feature:
  case FieldKind::Extension:
    break;
  }
  return readBoolean(value);
}

//===----------------------------------------------------------------------===//
// Structures
//===----------------------------------------------------------------------===//

static std::optional<Slot> findMember(StringRef structure, StringRef member) {
  if (structure.ends_with_insensitive("SubgroupProperties"))
    member = StringSwitch<StringRef>(member)
                 .Case("supportedOperations", "subgroupSupportedOperations")
                 .Case("supportedStages", "subgroupSupportedStages")
                 .Case("quadOperationsInAllStages",
                       "subgroupQuadOperationsInAllStages")
                 .Default(member);
  std::optional<Slot> index = findField(member);
  if (!structure.ends_with("NV") && !structure.starts_with("VK_NV_"))
    return index;
  // NV's mesh shaders have lower limits under the same names as EXT's.
  if (index && *index < slot::endOfLimits)
    return std::nullopt;
  std::optional<Slot> twin = findField((member + "NV").str());
  return twin ? twin : index;
}

bool Statements::isWanted(StringRef structure, StringRef member) {
  return member == "deviceName" || member == "driverVersion" ||
         findMember(structure, member);
}

SmallVector<StringRef>
gpu_validation::getSortedKeys(const json::Object &object) {
  SmallVector<StringRef> keys(make_first_range(object));
  sort(keys);
  return keys;
}

Error Statements::readMember(StringRef structure, StringRef member,
                             const json::Value &value) {
  if (member == "deviceName" || member == "vendorID")
    markReal();
  if (member == "deviceName")
    identity.name = value.getAsString().value_or("");
  if (member == "driverVersion")
    identity.driverVersion = readNumber(value).value_or(0);
  if (member == "limits" || member == "subgroupProperties")
    if (const json::Object *members = value.getAsObject())
      return readStructure(member, *members);

  std::optional<Slot> index = findMember(structure, member);
  if (!index || value == nullptr)
    return Error::success();
  FieldKind kind = getField(*index).kind;
  Expected<Numbers> numbers = readJSONValue(kind, value);
  if (!numbers)
    return makeError("'" + member + "' should be " +
                     toString(numbers.takeError()));

  if (isUnqueried(kind, *numbers))
    return Error::success();
  if (isSubgroupSize(*index))
    if (Error error = verifySubgroupSize((*numbers)[0]))
      return makeError("'" + member + "': " + toString(std::move(error)));
  // A bit that is set proves its feature. One that is not proves nothing, since
  // drivers and gpuinfo.org leave these bits out.
  if (kind == FieldKind::Operations) {
    for (auto [bit, feature] : classesWithFeatures)
      if ((*numbers)[0] & uint32_t(bit))
        state(feature, {1});
    (*numbers)[0] &= plainClasses;
  }
  state(*index, *numbers);
  return Error::success();
}

Error Statements::readStructure(StringRef structure,
                                const json::Object &members) {
  for (StringRef member : getSortedKeys(members))
    if (Error error = readMember(structure, member, *members.get(member)))
      return error;
  return Error::success();
}

Error Statements::readExtensions(const json::Value &list) {
  SmallVector<StringRef> names;
  if (const json::Object *versions = list.getAsObject()) {
    names = getSortedKeys(*versions);
  } else if (const json::Array *items = list.getAsArray()) {
    for (const json::Value &item : *items) {
      const json::Object *object = item.getAsObject();
      if (auto name =
              object ? object->getString("extensionName") : item.getAsString())
        names.push_back(*name);
    }
  } else {
    return makeError("'extensions' should be an object or a list");
  }

  for (StringRef name : names)
    addExtension(name);
  return Error::success();
}

void Statements::addExtension(StringRef name) {
  extensions.insert(name);
  std::optional<Slot> index = findField(name);
  if (index && getField(*index).kind == FieldKind::Extension)
    state(*index, {1});
}

//===----------------------------------------------------------------------===//
// Combining
//===----------------------------------------------------------------------===//

/// The value that promises more than the other, or else less.
static Numbers combine(Slot index, Numbers a, Numbers b, bool more) {
  FieldKind kind = getField(index).kind;
  if (kind == FieldKind::Operations || kind == FieldKind::Stages)
    return {more ? a[0] | b[0] : a[0] & b[0]};
  bool larger = more != (index == slot::minSubgroupSize);
  for (auto [left, right] : zip(a, b))
    left = larger ? std::max(left, right) : std::min(left, right);
  return a;
}

void Statements::state(Slot index, Numbers value) {
  stated[index] =
      combine(index, stated[index].value_or(value), value, /*more=*/true);
}

void Statements::join(const Statements &other) {
  for (auto [index, value] : enumerate(other.stated))
    if (value)
      state(index, *value);
  extensions.insert_range(other.extensions.keys());
  real |= other.real;
  if (identity.name.empty())
    identity = other.identity;
}

void Statements::intersect(const Statements &other) {
  for (auto [index, mine, theirs] : enumerate(stated, other.stated))
    mine = mine && theirs
               ? std::optional(combine(index, *mine, *theirs, /*more=*/false))
               : std::nullopt;
  StringSet<> shared;
  for (StringRef name : extensions.keys())
    if (other.extensions.contains(name))
      shared.insert(name);
  extensions = std::move(shared);
  real &= other.real && stated[slot::vendorID];
}

//===----------------------------------------------------------------------===//
// Finishing
//===----------------------------------------------------------------------===//

void Statements::addMandatoryFeatures() {
  // A real device's own word stands, even where it breaks the rule.
  for (Slot index : getMandatoryFeatures(
           stated, [&](StringRef name) { return lists(name); }))
    if (!real || !stated[index])
      stated[index] = Numbers{1};
}

/// In a profile, `subgroupSize` is the least that a device's usual size may be,
/// and the other two sizes say what a host may require. Merging devices can
/// leave that range inverted.
static void finishPortableSizes(Stated &stated) {
  std::optional<Numbers> &size = stated[slot::subgroupSize];
  std::optional<Numbers> &least = stated[slot::minSubgroupSize];
  std::optional<Numbers> &most = stated[slot::maxSubgroupSize];
  std::optional<Numbers> &stages = stated[slot::requiredSubgroupSizeStages];
  bool hasRange = least && most && *least <= *most;
  if (!hasRange ||
      !(stages.value_or(Numbers{})[0] & uint32_t(Stage::Compute))) {
    most.reset();
    stages.reset();
  }
  // No known device whose usual size is 4 or more has a size below 4.
  if (!hasRange)
    least = std::min(size, std::optional(Numbers{4}));
  if (size <= least)
    size.reset();
  else
    most = std::max(*size, most.value_or(Numbers{SubgroupRange().max}));
}

Device gpu_validation::withLeastUsualSubgroupSize(const Device &device,
                                                  uint32_t size) {
  DeviceFields fields = DeviceFields::of(device);
  fields.stated[slot::subgroupSize] = Numbers{size};
  finishPortableSizes(fields.stated);
  return fields.takeDevice();
}

void Statements::finishPortable(DeviceFields &fields) const {
  // A profile only adds to the core, and `false` is not a demand.
  for (auto [index, value] : enumerate(fields.stated)) {
    if (!value || isSubgroupSize(index))
      continue;
    // The least `maxPerStageResources` follows the other limits.
    if ((getField(index).isBoolean() && !(*value)[0]) ||
        (index == slot::maxPerStageResources &&
         value < fields.getCoreMinimum(index)))
      value.reset();
    else
      value =
          combine(index, *value, fields.getCoreMinimum(index), /*more=*/true);
  }

  finishPortableSizes(fields.stated);
}

/// Makes the three subgroup sizes of a real device agree.
static void finishRealSizes(Stated &stated) {
  std::optional<Numbers> &size = stated[slot::subgroupSize];
  std::optional<Numbers> &least = stated[slot::minSubgroupSize];
  std::optional<Numbers> &most = stated[slot::maxSubgroupSize];
  if (least && most && *most < *least)
    least = most = std::nullopt;
  if (!size)
    return;
  least = std::min(least.value_or(*size), *size);
  most = std::max(most.value_or(*size), *size);
}

void Statements::finishReal(DeviceFields &fields) const {
  finishRealSizes(fields.stated);
  uint32_t minor = fields.getVulkanMinor();
  // Vulkan 1.0 has no subgroup operations, whatever the hardware can do.
  if (minor == 0 && stated[slot::apiVersion])
    for (Slot index :
         {slot::subgroupSupportedOperations, slot::subgroupSupportedStages})
      fields.stated[index] = Numbers{0};

  // A device's list of extensions is complete, so it lacks the others, and the
  // features that only they would bring.
  bool listed = !extensions.empty() && stated[slot::apiVersion];
  for (Slot index = slot::firstFeature; listed && index < slot::count;
       ++index) {
    const Structure &structure = getField(index).structure;
    if (fields.isOpen(index) && minor < structure.coreMinor &&
        !extensions.contains(("VK_" + structure.extension).str()))
      fields.stated[index] = Numbers{0};
  }
}

DeviceFields Statements::finish() {
  addMandatoryFeatures();
  DeviceFields fields;
  fields.stated = stated;
  fields.portable = !real;
  if (real)
    finishReal(fields);
  else
    finishPortable(fields);
  fields.stated[slot::apiVersion] = fields.get(slot::apiVersion);
  return fields;
}
