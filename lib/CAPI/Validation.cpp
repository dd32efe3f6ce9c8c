//===- Validation.cpp - The calls of the C interface ----------------------===//

#include "gpu-validation-c/Validation.h"
#include "Passes/OptionText.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Kernel/Locations.h"
#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Tooling/Loader.h"
#include "gpu-validation/Validation.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"

using namespace mlir;
using namespace mlir::gpu_validation;

using Results = llvm::Expected<std::vector<Result>>;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(GPUValidation, gpu_validation,
                                      GPUValidationDialect)

void mlirRegisterGPUValidationPasses() { registerPasses(); }

/// Bindings build IR op by op, so it need not be valid.
static Results checkOperation(Operation *op, const ValidationOptions &options) {
  if (!op)
    return llvm::createStringError("the operation is null");
  std::vector<Note> messages;
  ScopedDiagnosticHandler handler(op->getContext(), [&](Diagnostic &found) {
    messages.push_back({getSourceLocation(found.getLocation()), found.str()});
  });
  if (succeeded(verify(op)))
    return validate(op, options);
  messages.push_back({{}, "this is not valid MLIR"});
  return llvm::make_error<LocatedError>(std::move(messages));
}

static Results checkBuffer(StringRef contents, StringRef name,
                           const ValidationOptions &options) {
  llvm::Expected<Source> source =
      identifySource(llvm::MemoryBuffer::getMemBufferCopy(contents, name));
  if (!source)
    return source.takeError();
  if (source->isShader())
    return validateShader(*source->bytes, options);
  // The driver starts a process for each of these, and a library should not.
  if (source->kind == Source::Kind::GLSL)
    return llvm::createStringError(
        name + ": this is GLSL; compile it, and check the SPIR-V");
  if (source->kind == Source::Kind::MLIRBytecode)
    return llvm::createStringError(
        name + ": this is MLIR bytecode; parse it, and check the operation");

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  Loader loader(registry, /*threads=*/1);
  llvm::Expected<ParsedSource> parsed = loader.parse(*source);
  if (!parsed)
    return parsed.takeError();
  return validate(*parsed->module, options);
}

static MlirGPUValidationStatus getStatus(const Report &report) {
  auto has = [&](Verdict verdict) {
    return llvm::any_of(report.results, [&](const Result &result) {
      return result.verdict == verdict;
    });
  };
  if (!report.errors.empty())
    return MlirGPUValidationStatusInvalid;
  if (has(Verdict::Fail))
    return MlirGPUValidationStatusFail;
  return has(Verdict::Undecided) ? MlirGPUValidationStatusUndecided
                                 : MlirGPUValidationStatusPass;
}

static MlirGPUValidationStatus
report(function_ref<Results(const ValidationOptions &)> check, StringRef file,
       MlirStringRef optionText, MlirStringCallback callback, void *userData) {
  Report report;
  llvm::Expected<ValidationOptions> options =
      parseValidationOptions(unwrap(optionText));
  if (llvm::Error error = options ? check(*options).moveInto(report.results)
                                  : options.takeError())
    report.errors.push_back({file.str(), toString(std::move(error))});
  for (Result &result : report.results)
    result.file = file;
  if (callback) {
    std::string text;
    llvm::raw_string_ostream os(text);
    writeJSON(report, os);
    callback(wrap(StringRef(text)), userData);
  }
  return getStatus(report);
}

MlirGPUValidationStatus
mlirGPUValidationCheckOperation(MlirOperation op, MlirStringRef options,
                                MlirStringCallback callback, void *userData) {
  Operation *root = unwrap(op);
  return report(
      [&](const ValidationOptions &given) {
        return checkOperation(root, given);
      },
      root ? getSourceLocation(root->getLoc()).file : "", options, callback,
      userData);
}

MlirGPUValidationStatus
mlirGPUValidationCheckBuffer(MlirStringRef contents, MlirStringRef name,
                             MlirStringRef options, MlirStringCallback callback,
                             void *userData) {
  return report(
      [&](const ValidationOptions &given) {
        return checkBuffer(unwrap(contents), unwrap(name), given);
      },
      unwrap(name), options, callback, userData);
}
