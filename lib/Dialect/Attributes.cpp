//===- Attributes.cpp - Device and policy attributes ----------------------===//

#include "gpu-validation/Dialect/Dialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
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

LogicalResult DeviceAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringAttr profile, DictionaryAttr overrides) {
  return success();
}

LogicalResult PolicyAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 bool strictHelpers, ArrayAttr allowOps,
                                 ArrayAttr denyOps, ArrayAttr reservedLabels,
                                 ArrayAttr reservedSuffixes, ArrayAttr silence,
                                 ArrayAttr raise) {
  return success();
}
