//===- Statements.cpp - What a part of a device file states ---------------===//

#include "Statements.h"

#include "Profiles.h"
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
  uint32_t mask = 0;
  for (auto [bit, name] : enumerate(getFlagNames(kind, UINT32_MAX))) {
    std::string spelling = getVulkanFlagName(kind, name);
    auto namesBit = [&](const json::Value &item) {
      return item.getAsString().value_or("").starts_with(spelling);
    };
    if (number ? *number >> bit & 1 : any_of(*items, namesBit))
      mask |= 1u << bit;
  }
  return Numbers{mask};
}

/// On failure, the error says what was expected.
static Expected<Numbers> readValue(FieldKind kind, const json::Value &value) {
  switch (kind) {
  case FieldKind::Version:
    return readVersion(value);
  case FieldKind::Number:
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
  if (structure.ends_with("NV") || structure.starts_with("VK_NV_"))
    if (std::optional<Slot> index = findField((member + "NV").str()))
      return index;
  return findField(member);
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
  if (member == "limits" || member == "subgroupProperties")
    if (const json::Object *members = value.getAsObject())
      return readStructure(member, *members);

  std::optional<Slot> index = findMember(structure, member);
  if (!index || value == nullptr)
    return Error::success();
  FieldKind kind = getField(*index).kind;
  Expected<Numbers> numbers = readValue(kind, value);
  if (!numbers)
    return makeError("'" + member + "' should be " +
                     toString(numbers.takeError()));

  // Tools write zero for a limit that they did not query.
  if ((kind == FieldKind::Number && (*numbers)[0] == 0) ||
      (kind == FieldKind::Axes && is_contained(*numbers, 0)))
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

  for (StringRef name : names) {
    extensions.insert(name);
    std::optional<Slot> index = findField(name);
    if (index && getField(*index).kind == FieldKind::Extension)
      state(*index, {1});
    // Listing this extension is how Vulkan 1.0 offers the feature.
    if (index == slot::VK_KHR_shader_draw_parameters)
      state(slot::shaderDrawParameters, {1});
  }
  return Error::success();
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

void Statements::finishPortable(DeviceFields &fields) const {
  // A profile only adds to the core, and `false` is not a demand.
  for (auto [index, value] : enumerate(fields.stated)) {
    if (!value || isSubgroupSize(index))
      continue;
    if (getField(index).isBoolean() && !(*value)[0])
      value.reset();
    else
      value =
          combine(index, *value, fields.getCoreMinimum(index), /*more=*/true);
  }

  // In a profile, `subgroupSize` is a lower bound, and the other two sizes say
  // what a host may require. Merging devices can leave that range inverted.
  std::optional<Numbers> size = stated[slot::subgroupSize];
  std::optional<Numbers> least = stated[slot::minSubgroupSize];
  std::optional<Numbers> most = stated[slot::maxSubgroupSize];
  bool canRequire = least && most && *least <= *most &&
                    fields.get(slot::requiredSubgroupSizeStages)[0] &
                        uint32_t(Stage::Compute);
  fields.stated[slot::subgroupSize].reset();
  fields.stated[slot::minSubgroupSize] = size;
  if (!canRequire || size != least)
    fields.stated[slot::maxSubgroupSize].reset();
  if (!canRequire)
    fields.stated[slot::requiredSubgroupSizeStages].reset();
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

DeviceFields Statements::finish() const {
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
