//===- Settings.cpp - The values of `--set` -------------------------------===//

#include "Profiles.h"
#include "WebGPUNames.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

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

/// Parses a `Count` or a `Negative`, either of which may be zero.
static Expected<Numbers> parseMagnitude(StringRef text, bool isNegative) {
  uint32_t number = 0;
  StringRef digits = text.trim();
  if (digits == "0" || ((!isNegative || digits.consume_front("-")) &&
                        !digits.getAsInteger(10, number)))
    return Numbers{number};
  return makeError("expected a number from 0 to " +
                   Twine(isNegative ? "-" : "") + Twine(UINT32_MAX) +
                   ", not '" + text + "'");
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
  case FieldKind::Count:
  case FieldKind::Negative:
    return parseMagnitude(text, kind == FieldKind::Negative);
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
  for (const WebGPUFeature &feature : getWebGPUFeatures())
    names.push_back(feature.name);
  return names;
}

/// The row of WebGPU's limits or features that has `name`, or null.
template <typename Row>
static const Row *findRow(ArrayRef<Row> rows, StringRef name) {
  const Row *row = find_if(rows, [&](const Row &r) { return r.name == name; });
  return row == rows.end() ? nullptr : row;
}

static bool isWebGPUFeature(StringRef name) {
  return findRow(getWebGPUFeatures(), name) ||
         (name.contains('-') && is_contained(getUncheckedWebGPUNames(), name));
}

static Expected<SmallVector<Slot>> parseFeatures(ArrayRef<StringRef> names) {
  SmallVector<Slot> slots;
  for (StringRef item : names) {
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
    for (Slot storage : findRow(getWebGPUFeatures(), "shader-f16")->features)
      fields.stated[storage] = value;
}

static Error setChecked(DeviceFields &fields, Slot index, Numbers value) {
  if (isSubgroupSize(index))
    if (Error error = verifySubgroupSize(value[0]))
      return error;
  setSlot(fields, index, value);
  return Error::success();
}

static void setWebGPUFeature(DeviceFields &fields, StringRef name,
                             bool present) {
  const WebGPUFeature *feature = findRow(getWebGPUFeatures(), name);
  if (!feature)
    return;
  for (Slot index : feature->features)
    setSlot(fields, index, {present});
  if (feature->operations != 0 && (present || feature->features.empty()))
    fields.stated[slot::subgroupSupportedOperations] =
        Numbers{present ? fields.get(slot::subgroupSupportedOperations)[0] |
                              feature->operations
                        : 0};
}

static Error setWebGPULimit(DeviceFields &fields, const WebGPULimit &limit,
                            StringRef text) {
  // Adapters offer bindings of 4 GiB and more, which is as good as no limit.
  uint64_t large = 0;
  bool isLarge = !text.trim().getAsInteger(10, large) && large > UINT32_MAX;
  Expected<Numbers> value =
      isLarge ? Numbers{UINT32_MAX} : parseNumbers(splitList(text), 1);
  if (!value)
    return value.takeError();
  Numbers numbers = fields.get(limit.index);
  if (limit.axis)
    numbers[*limit.axis] = (*value)[0];
  else if (getField(limit.index).kind == FieldKind::Axes)
    numbers.fill((*value)[0]);
  else
    numbers = *value;
  return setChecked(fields, limit.index, numbers);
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
  SmallVector<StringRef> names = splitList(text);
  if (field == featuresField) {
    for (StringRef name : names)
      setWebGPUFeature(fields, name, true);
    erase_if(names, isWebGPUFeature);
  }
  Expected<SmallVector<Slot>> listed = parseFeatures(names);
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
    return setChecked(fields, *index, *value);
  }
  if (const WebGPULimit *limit = findRow(getWebGPULimits(), field))
    return setWebGPULimit(fields, *limit, text);
  if (isWebGPUFeature(field)) {
    Expected<bool> present = parseBoolean(text);
    if (present)
      setWebGPUFeature(fields, field, *present);
    return present.takeError();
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
  if (field == featuresField || field == unknownField)
    return setFeatures(fields, field, text);
  if (uint64_t unused = 0; text.trim().getAsInteger(10, unused))
    return makeError("expected a number, not '" + text + "'");
  return Error::success();
}

/// Turns on the features that have become mandatory since `before`. One that
/// was stated to be absent stays so, unless its cause was absent too.
static void addMandatoryFeatures(DeviceFields &fields, const Stated &before) {
  bool changed = false, wasAbsent = false;
  for (Slot index = 0; index < slot::count; ++index) {
    if (before[index] == fields.stated[index] ||
        (index != slot::apiVersion && index < slot::firstFeature))
      continue;
    changed = true;
    wasAbsent |= before[index] == Numbers{0};
  }
  if (!changed)
    return;
  SmallVector<Slot> earlier = getMandatoryFeatures(before);
  for (Slot index : getMandatoryFeatures(fields.stated)) {
    if (is_contained(earlier, index) || fields.get(index)[0] ||
        !(wasAbsent || fields.isOpen(index)))
      continue;
    // Outside the core a feature needs its own extension, but either of two
    // extensions gives device addresses.
    if (fields.getVulkanMinor() < getField(index).structure.coreMinor &&
        index != slot::bufferDeviceAddress)
      setSlot(fields, index, {1});
    else
      fields.stated[index] = Numbers{1};
  }
}

Error DeviceFields::set(StringRef field, StringRef value) {
  static constexpr StringRef others[] = {nameField, portableField, shapesField,
                                         featuresField, unknownField};
  std::optional<Slot> index = findField(field);
  if (!index && !is_contained(others, field)) {
    SmallVector<StringRef> names = getNames(0);
    append_range(names, others);
    append_range(names, getUncheckedWebGPUNames());
    for (const WebGPULimit &limit : getWebGPULimits())
      names.push_back(limit.name);
    if (!is_contained(names, field))
      return makeError("unknown device field '" + field + "'" +
                       suggestName(field, names));
  }
  Stated before = stated;
  if (Error error = setKnownField(*this, field, index, value))
    return makeError("device field '" + field +
                     "': " + toString(std::move(error)));
  addMandatoryFeatures(*this, before);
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
  // A feature that is denied stays so, whatever extension would bring it.
  for (const auto &[field, value] : settings)
    if (value == "false" && parseFeature(field))
      cantFail(fields.set(field, value));
  device = fields.takeDevice();
  return Error::success();
}
