//===- Listing.cpp - A device as a list of settings -----------------------===//

#include "Profiles.h"
#include "Statements.h"
#include "gpu-validation/Device/Description.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

json::Value gpu_validation::getJSONValue(const DeviceFields &fields,
                                         Slot index) {
  Numbers value = fields.get(index);
  switch (FieldKind kind = getField(index).kind) {
  case FieldKind::Version:
    return Version{value[0], value[1]}.str();
  case FieldKind::Number:
  case FieldKind::Count:
    return value[0];
  case FieldKind::Negative:
    return -int64_t(value[0]);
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
    values.push_back({getField(index).name, getJSONValue(fields, index),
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
    erase_if(recipe.overrides,
             [&](const FieldValue &earlier) { return earlier.name == field; });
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

  // The second round takes back what an extension brought, for a driver that
  // lacks one of its mandatory features.
  for (unsigned round = 0; round < 2; ++round)
    for (Slot index = 0; index < slot::count; ++index)
      if (const std::optional<Numbers> &value = wanted.stated[index];
          value && value != built.stated[index] &&
          !(inBulk && index >= slot::firstFeature && built.isOpen(index) &&
            !(*value)[0]))
        add(getField(index).name, getJSONValue(wanted, index));

  bool reopens = false;
  json::Array unstated;
  for (Slot index = slot::firstFeature; index < slot::count; ++index) {
    if (!wanted.stated[index] &&
        (built.stated[index] || wanted.isOpen(index))) {
      unstated.push_back(getField(index).name);
      reopens |= built.stated[index].has_value();
    }
  }
  if (inBulk || reopens)
    add(unknownField, std::move(unstated));
  return recipe;
}

FeatureVersions gpu_validation::getVersions(Feature feature) {
  const SlotInfo &field = getField(getSlot(feature));
  FeatureVersions versions;
  // Extensions with features of their own are described through the structures
  // of Vulkan 1.1.
  if (field.kind == FieldKind::Feature && field.isVulkans())
    versions.available.minorNumber =
        field.structure.extension.empty() ? field.structure.coreMinor : 1;
  else if (feature == Feature::VK_KHR_spirv_1_4)
    versions.available.minorNumber = 1;
  if (field.guaranteedMinor != never)
    versions.guaranteed = Version{1, field.guaranteedMinor};
  return versions;
}
