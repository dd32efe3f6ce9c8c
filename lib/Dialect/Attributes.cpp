//===- Attributes.cpp - Device and policy attributes ----------------------===//

#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Dialect/OpMeaning.h"
#include "gpu-validation/Support/RuleTable.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;

#define GET_ATTRDEF_CLASSES
#include "gpu-validation/Dialect/Attributes.cpp.inc"

void GPUValidationDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "gpu-validation/Dialect/Attributes.cpp.inc"
      >();
}

Attribute DeviceAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  std::string profile;
  if (parser.parseLess() || parser.parseString(&profile))
    return {};
  NamedAttrList overrides;
  while (succeeded(parser.parseOptionalComma())) {
    SMLoc location = parser.getCurrentLocation();
    StringRef field;
    Attribute value;
    if (parser.parseKeyword(&field) || parser.parseEqual() ||
        parser.parseAttribute(value))
      return {};
    if (overrides.get(field)) {
      parser.emitError(location) << "field '" << field << "' is given twice";
      return {};
    }
    overrides.append(field, value);
  }
  if (parser.parseGreater())
    return {};
  MLIRContext *context = parser.getContext();
  return parser.getChecked<DeviceAttr>(start, context,
                                       StringAttr::get(context, profile),
                                       overrides.getDictionary(context));
}

void DeviceAttr::print(AsmPrinter &printer) const {
  printer << '<' << getProfile();
  for (NamedAttribute field : getOverrides()) {
    printer << ", " << field.getName().getValue() << " = ";
    if (auto number = dyn_cast<IntegerAttr>(field.getValue());
        number && number.getType().isSignlessInteger(64))
      printer.printAttributeWithoutType(number);
    else
      printer << field.getValue();
  }
  printer << '>';
}

/// A number, a boolean or a string as `Device::set` takes it.
static std::optional<std::string> toText(Attribute value) {
  if (auto truth = dyn_cast<BoolAttr>(value))
    return truth.getValue() ? "true" : "false";
  if (auto number = dyn_cast<IntegerAttr>(value))
    return toString(number.getValue(), 10,
                    /*Signed=*/!number.getType().isUnsignedInteger());
  if (auto text = dyn_cast<StringAttr>(value))
    return text.str();
  return std::nullopt;
}

static llvm::Expected<Device> buildDevice(StringAttr profile,
                                          DictionaryAttr overrides) {
  llvm::Expected<Device> device = Device::getProfile(profile);
  if (!device || overrides.empty())
    return device;
  std::vector<TextSetting> settings;
  for (NamedAttribute field : overrides) {
    Attribute value = field.getValue();
    auto list = dyn_cast<ArrayAttr>(value);
    SmallVector<std::string> items;
    for (Attribute item : list ? list.getValue() : ArrayRef(value)) {
      std::optional<std::string> text = toText(item);
      if (!text)
        return llvm::createStringError(
            "device field '" + field.getName().getValue() +
            "' must be a number, a boolean, a string or a list of them");
      items.push_back(std::move(*text));
    }
    settings.emplace_back(field.getName(), llvm::join(items, ","));
  }
  if (llvm::Error error = applyUnordered(*device, std::move(settings)))
    return error;
  return device;
}

LogicalResult DeviceAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringAttr profile, DictionaryAttr overrides) {
  llvm::Expected<Device> device = buildDevice(profile, overrides);
  if (!device)
    return emitError() << toString(device.takeError());
  return success();
}

Device DeviceAttr::getDevice() const {
  return llvm::cantFail(buildDevice(getProfile(), getOverrides()));
}

static Attribute toAttribute(const llvm::json::Value &value, Builder &builder) {
  if (const llvm::json::Array *items = value.getAsArray())
    return builder.getArrayAttr(
        llvm::map_to_vector(*items, [&](const llvm::json::Value &item) {
          return toAttribute(item, builder);
        }));
  if (std::optional<bool> truth = value.getAsBoolean())
    return builder.getBoolAttr(*truth);
  if (std::optional<int64_t> number = value.getAsInteger())
    return builder.getI64IntegerAttr(*number);
  return builder.getStringAttr(*value.getAsString());
}

DeviceAttr DeviceAttr::get(MLIRContext *context, const Device &device) {
  Builder builder(context);
  Recipe recipe = getRecipe(device);
  NamedAttrList overrides;
  for (const FieldValue &field : recipe.overrides)
    overrides.append(field.name, toAttribute(field.value, builder));
  return get(context, builder.getStringAttr(recipe.profile),
             overrides.getDictionary(context));
}

LogicalResult PolicyAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 bool strictHelpers, ArrayAttr allowOps,
                                 ArrayAttr denyOps, ArrayAttr reservedLabels,
                                 ArrayAttr reservedSuffixes, ArrayAttr silence,
                                 ArrayAttr raise, ArrayAttr describeOps) {
  auto isName = [](Attribute item) {
    return isa<StringAttr>(item) && !cast<StringAttr>(item).empty();
  };
  for (ArrayAttr list : {allowOps, denyOps, reservedLabels, reservedSuffixes,
                         silence, raise, describeOps})
    if (list && !llvm::all_of(list, isName))
      return emitError() << "a policy's lists hold strings that are not empty";
  for (ArrayAttr list : {silence, raise})
    for (Attribute rule : list ? list.getValue() : ArrayRef<Attribute>())
      if (llvm::Error error = verifyRuleId(cast<StringAttr>(rule)))
        return emitError() << toString(std::move(error));
  if (describeOps)
    for (StringRef description : describeOps.getAsValueRange<StringAttr>())
      if (llvm::Error error = verifyOpDescription(description))
        return emitError() << toString(std::move(error));
  return success();
}
