//===- AttributeFuzzer.cpp - Fuzzes the syntax of the attributes ----------===//
//
// The input is the text of one attribute. Whatever parses must print as text
// that parses to the same attribute.
//
//===----------------------------------------------------------------------===//

#include "Tooling/Input/InputKind.h"
#include "gpu-validation/Device/Device.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string text = llvm::toStringRef(ArrayRef(data, size)).str();
  // As in the driver, this scan keeps the parser from deep recursion.
  if (errorToBool(checkMLIRNesting({text, "input"})) ||
      !StringRef(text).starts_with("#gpu_validation."))
    return 0;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<GPUValidationDialect>();
  ScopedDiagnosticHandler quiet(&context, [](Diagnostic &) {});
  auto parse = [&](StringRef source) {
    size_t read = 0;
    return parseAttribute(source, &context, Type(), &read,
                          /*isKnownNullTerminated=*/true);
  };
  Attribute attribute = parse(text);
  if (!isa_and_present<DeviceAttr, PolicyAttr>(attribute))
    return 0;
  if (auto device = dyn_cast<DeviceAttr>(attribute))
    DeviceAttr::get(&context, device.getDevice());
  std::string printed;
  llvm::raw_string_ostream(printed) << attribute;
  if (parse(printed) != attribute)
    llvm::report_fatal_error("the printed attribute parses to another");
  return 0;
}
