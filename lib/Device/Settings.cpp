//===- Settings.cpp - Fields as text --------------------------------------===//
//
// Parses the values of `--set`, and finds the settings that rebuild a device.
//
//===----------------------------------------------------------------------===//

#include "Profiles.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

// The fields that are not slots. The last two change features in bulk:
// `features` lists some that are present, and `unknownFeatures` all that stay
// unknown, so that every other one not yet stated is absent.
static constexpr StringRef nameField = "name";
static constexpr StringRef portableField = "portable";
static constexpr StringRef shapesField = "cooperativeMatrixShapes";
static constexpr StringRef featuresField = "features";
static constexpr StringRef unknownField = "unknownFeatures";

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

/// The items of "a, b" or "[a, b]". Both "" and "none" have none.
static SmallVector<StringRef> splitList(StringRef text) {
  text = text.trim();
  if (text.starts_with("[") && text.ends_with("]"))
    text = text.drop_front().drop_back().trim();
  SmallVector<StringRef> items;
  if (!text.empty() && text != "none")
    for (StringRef item : split(text, ','))
      items.push_back(item.trim());
  return items;
}

static Expected<uint32_t> parsePositive(StringRef text) {
  uint32_t number = 0;
  StringRef digits = text.trim();
  unsigned radix = digits.consume_front("0x") ? 16 : 10;
  if (digits.getAsInteger(radix, number) || number == 0)
    return makeError("expected a number from 1 to " + Twine(UINT32_MAX) +
                     ", not '" + text + "'");
  return number;
}

static Expected<Numbers> parseNumbers(ArrayRef<StringRef> items, size_t count) {
  if (items.size() != count)
    return makeError(formatv("expected {0}, but got {1}",
                             count == 1 ? "one number" : "three numbers",
                             items.size()));
  Numbers numbers = {};
  for (auto [item, number] : zip(items, numbers))
    if (Error error = parsePositive(item).moveInto(number))
      return error;
  return numbers;
}

static Expected<bool> parseBoolean(StringRef text) {
  text = text.trim();
  if (text == "1" || text.equals_insensitive("true"))
    return true;
  if (text == "0" || text.equals_insensitive("false"))
    return false;
  return makeError("expected true or false, not '" + text + "'");
}

static Expected<Numbers> parseFlags(FieldKind kind, StringRef text) {
  uint32_t mask = 0;
  for (StringRef item : splitList(text)) {
    std::optional<uint32_t> bit = parseFlag(kind, item.lower());
    if (!bit)
      return makeError("expected names among " +
                       join(getFlagNames(kind, UINT32_MAX), ", ") + ", not '" +
                       item + "'");
    mask |= *bit;
  }
  return Numbers{mask};
}

static Expected<Numbers> parseValue(Slot index, StringRef text) {
  switch (FieldKind kind = getField(index).kind) {
  case FieldKind::Version: {
    std::optional<Numbers> version = parseVersion(text.trim());
    if (!version || (index == slot::spirvVersion && (*version)[1] > 6))
      return makeError("expected a version such as 1.3, not '" + text + "'");
    return *version;
  }
  case FieldKind::Number:
    return parseNumbers(splitList(text), 1);
  case FieldKind::Axes:
    return parseNumbers(splitList(text), 3);
  case FieldKind::Operations:
  case FieldKind::Stages:
    return parseFlags(kind, text);
  case FieldKind::Feature:
  case FieldKind::Extension:
    break;
  }
  Expected<bool> present = parseBoolean(text);
  if (!present)
    return present.takeError();
  return Numbers{*present};
}

std::optional<Numbers> gpu_validation::parseVersion(StringRef text) {
  uint8_t minor = 0;
  uint32_t patch = 0;
  if (!text.consume_front("1.") || text.consumeInteger(10, minor))
    return std::nullopt;
  if (!text.empty() &&
      (!text.consume_front(".") || text.getAsInteger(10, patch)))
    return std::nullopt;
  return Numbers{1, minor};
}

/// Parses "16x8x16:f16:f16:f32:f32": M, N and K, then the types of A, B, C and
/// the result.
static Expected<MatrixShape> parseShape(StringRef text) {
  static constexpr StringRef types[] = {
      "f16",  "f32",  "f64",  "bf16", "f8E4M3FN", "f8E5M2", "si8",
      "si16", "si32", "si64", "ui8",  "ui16",     "ui32",   "ui64"};
  SmallVector<StringRef> parts(split(text, ':'));
  SmallVector<StringRef> sizes(split(text.split(':').first, 'x'));
  if (parts.size() != 5 || sizes.size() != 3)
    return makeError(
        "expected MxNxK and the types of A, B, C and the result, as in "
        "16x8x16:f16:f16:f32:f32, not '" +
        text + "'");
  for (StringRef type : drop_begin(parts))
    if (!is_contained(types, type))
      return makeError("expected types among " + join(ArrayRef(types), ", ") +
                       ", not '" + type + "'");
  Expected<Numbers> mnk = parseNumbers(sizes, 3);
  if (!mnk)
    return mnk.takeError();
  return MatrixShape{(*mnk)[0],      (*mnk)[1],      (*mnk)[2],
                     parts[1].str(), parts[2].str(), parts[3].str(),
                     parts[4].str()};
}

static SmallVector<StringRef> getNames(Slot first) {
  SmallVector<StringRef> names;
  for (Slot index = first; index < slot::count; ++index)
    names.push_back(getField(index).name);
  return names;
}

static Expected<SmallVector<Slot>> parseFeatures(StringRef text) {
  SmallVector<Slot> slots;
  for (StringRef item : splitList(text)) {
    std::optional<Feature> feature = parseFeature(item);
    if (!feature)
      return makeError("unknown feature '" + item + "'" +
                       suggestName(item, getNames(slot::firstFeature)));
    slots.push_back(getSlot(*feature));
  }
  return slots;
}

//===----------------------------------------------------------------------===//
// Setting
//===----------------------------------------------------------------------===//

/// Sets one subgroup size and moves the others so that they stay in order.
static void setSubgroupSize(DeviceFields &fields, Slot index, Numbers size) {
  for (Slot other :
       {slot::subgroupSize, slot::minSubgroupSize, slot::maxSubgroupSize}) {
    std::optional<Numbers> &value = fields.stated[other];
    bool outside = value && (index == slot::minSubgroupSize ? *value < size
                                                            : *value > size);
    if (other == index || index == slot::subgroupSize || outside)
      value = size;
  }
}

/// Sets a slot and those that follow from it.
static void setSlot(DeviceFields &fields, Slot index, Numbers value) {
  if (isSubgroupSize(index)) {
    setSubgroupSize(fields, index, value);
    return;
  }
  if (index == slot::subgroupSupportedOperations) {
    for (auto [bit, feature] : classesWithFeatures)
      if (Numbers present = {(value[0] & uint32_t(bit)) != 0};
          !fields.portable || present != fields.get(feature))
        setSlot(fields, feature, present);
    value[0] &= plainClasses;
  }
  fields.stated[index] = value;
  // A device cannot have a feature without the extension that brings it.
  if (StringRef name = getField(index).structure.extension;
      value[0] && !name.empty())
    if (std::optional<Slot> extension = findField(("VK_" + name).str());
        extension && !fields.get(*extension)[0])
      fields.stated[*extension] = value;
  // WebGPU's one feature `shader-f16` covers arithmetic and storage.
  if (fields.webgpu && index == slot::shaderFloat16)
    for (Slot storage :
         {slot::storageBuffer16BitAccess,
          slot::uniformAndStorageBuffer16BitAccess, slot::storagePushConstant16,
          slot::storageInputOutput16})
      fields.stated[storage] = value;
}

static Error setShapes(DeviceFields &fields, StringRef text) {
  fields.matrixShapes.clear();
  for (StringRef item : splitList(text))
    if (Error error =
            parseShape(item).moveInto(fields.matrixShapes.emplace_back()))
      return error;
  return Error::success();
}

static Error setFeatures(DeviceFields &fields, StringRef field,
                         StringRef text) {
  Expected<SmallVector<Slot>> listed = parseFeatures(text);
  if (!listed)
    return listed.takeError();
  if (field == featuresField) {
    for (Slot index : *listed)
      setSlot(fields, index, {1});
    return Error::success();
  }
  for (Slot index = slot::firstFeature; index < slot::count; ++index)
    if (fields.isOpen(index))
      fields.stated[index] = Numbers{0};
  for (Slot index : *listed)
    fields.stated[index].reset();
  return Error::success();
}

static Error setKnownField(DeviceFields &fields, StringRef field,
                           std::optional<Slot> index, StringRef text) {
  if (index) {
    Expected<Numbers> value = parseValue(*index, text);
    if (!value)
      return value.takeError();
    if (isSubgroupSize(*index))
      if (Error error = verifySubgroupSize((*value)[0]))
        return error;
    setSlot(fields, *index, *value);
    return Error::success();
  }
  if (field == nameField) {
    if (text.empty())
      return makeError("expected some text");
    fields.name = json::isUTF8(text) ? text.str() : json::fixUTF8(text);
    return Error::success();
  }
  if (field == portableField)
    return parseBoolean(text).moveInto(fields.portable);
  if (field == shapesField)
    return setShapes(fields, text);
  return setFeatures(fields, field, text);
}

Error DeviceFields::set(StringRef field, StringRef value) {
  static constexpr StringRef others[] = {nameField, portableField, shapesField,
                                         featuresField, unknownField};
  std::optional<Slot> index = findField(field);
  if (!index && !is_contained(others, field)) {
    SmallVector<StringRef> names = getNames(0);
    append_range(names, others);
    return makeError("unknown device field '" + field + "'" +
                     suggestName(field, names));
  }
  if (Error error = setKnownField(*this, field, index, value))
    return makeError("device field '" + field +
                     "': " + toString(std::move(error)));
  return Error::success();
}

Error gpu_validation::applyUnordered(Device &device,
                                     std::vector<TextSetting> settings) {
  auto getRank = [](StringRef field) -> Slot {
    if (field == featuresField)
      return slot::requiredSubgroupSizeStages;
    return findField(field).value_or(field == unknownField ? Slot(slot::count)
                                                           : 0);
  };
  sort(settings, [&](const TextSetting &a, const TextSetting &b) {
    return std::pair(getRank(a.first), a.first) <
           std::pair(getRank(b.first), b.first);
  });
  DeviceFields fields = DeviceFields::of(device);
  for (const auto &[field, value] : settings)
    if (Error error = fields.set(field, value))
      return error;
  device = fields.takeDevice();
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Listing
//===----------------------------------------------------------------------===//

static json::Value toJSON(const DeviceFields &fields, Slot index) {
  Numbers value = fields.get(index);
  switch (FieldKind kind = getField(index).kind) {
  case FieldKind::Version:
    return Version{value[0], value[1]}.str();
  case FieldKind::Number:
    return value[0];
  case FieldKind::Axes:
    return json::Array(value);
  case FieldKind::Operations:
    return json::Array(getFlagNames(kind, fields.getOperations()));
  case FieldKind::Stages:
    return json::Array(getFlagNames(kind, value[0]));
  case FieldKind::Feature:
  case FieldKind::Extension:
    break;
  }
  return value[0] != 0;
}

static json::Value listShapes(const DeviceFields &fields) {
  json::Array shapes;
  for (const MatrixShape &shape : fields.matrixShapes)
    shapes.push_back(formatv("{0}x{1}x{2}:{3}:{4}:{5}:{6}", shape.m, shape.n,
                             shape.k, shape.a, shape.b, shape.c, shape.result)
                         .str());
  return shapes;
}

std::vector<FieldValue> gpu_validation::listFields(const Device &device) {
  const DeviceFields &fields = DeviceFields::of(device);
  std::vector<FieldValue> values = {{nameField, fields.name},
                                    {portableField, fields.portable}};
  for (Slot index = 0; index < slot::count; ++index) {
    if (index == slot::firstFeature)
      values.push_back(
          {shapesField, listShapes(fields), !fields.matrixShapes.empty()});
    // These two follow from another field.
    bool derived =
        index == slot::spirvVersion ||
        (index == slot::subgroupSize && fields.stated[slot::minSubgroupSize]);
    values.push_back({getField(index).name, toJSON(fields, index),
                      derived || fields.stated[index]});
  }
  return values;
}

std::string gpu_validation::toSettingText(const json::Value &value) {
  if (const json::Array *items = value.getAsArray())
    return join(map_range(*items, toSettingText), ",");
  if (std::optional<StringRef> text = value.getAsString())
    return text->str();
  return formatv("{0}", value);
}

Recipe gpu_validation::getRecipe(const Device &device) {
  const DeviceFields &wanted = DeviceFields::of(device);
  // A file's device starts from a profile that states only its version.
  Recipe recipe = {wanted.profile.empty()
                       ? getCoreProfile(wanted.getVulkanMinor())
                       : wanted.profile};
  DeviceFields built =
      DeviceFields::of(cantFail(Device::getProfile(recipe.profile)));
  auto add = [&](StringRef field, json::Value value) {
    cantFail(built.set(field, toSettingText(value)));
    recipe.overrides.push_back({field, std::move(value)});
  };

  if (built.name != wanted.name)
    add(nameField, wanted.name);
  if (built.portable != wanted.portable)
    add(portableField, wanted.portable);
  if (listShapes(built) != listShapes(wanted))
    add(shapesField, listShapes(wanted));

  // A real device lacks most features, and it is shorter to name the few that
  // its description leaves open.
  json::Array open;
  size_t absent = 0;
  for (Slot index = slot::firstFeature; index < slot::count; ++index) {
    if (wanted.isOpen(index))
      open.push_back(getField(index).name);
    else if (built.isOpen(index) && !wanted.get(index)[0])
      ++absent;
  }
  bool inBulk = absent > open.size();

  bool reopens = false;
  json::Array unstated;
  for (Slot index = 0; index < slot::count; ++index) {
    const std::optional<Numbers> &value = wanted.stated[index];
    bool isFeature = index >= slot::firstFeature;
    if (!value && isFeature && (built.stated[index] || wanted.isOpen(index))) {
      unstated.push_back(getField(index).name);
      reopens |= built.stated[index].has_value();
    }
    if (value && value != built.stated[index] &&
        !(inBulk && isFeature && built.isOpen(index) && !(*value)[0]))
      add(getField(index).name, toJSON(wanted, index));
  }
  if (inBulk || reopens)
    add(unknownField, std::move(unstated));
  return recipe;
}

FeatureVersions gpu_validation::getVersions(Feature feature) {
  const Field &field = getField(getSlot(feature));
  FeatureVersions versions;
  // Extensions with features of their own are described through the structures
  // of Vulkan 1.1.
  if (field.kind == FieldKind::Feature)
    versions.available.minorNumber =
        field.structure.extension.empty() ? field.structure.coreMinor : 1;
  else if (feature == Feature::VK_KHR_spirv_1_4)
    versions.available.minorNumber = 1;
  if (field.guaranteedMinor != never)
    versions.guaranteed = Version{1, field.guaranteedMinor};
  return versions;
}
