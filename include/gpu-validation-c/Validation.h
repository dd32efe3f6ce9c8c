//===- Validation.h - Checking kernels from C ---------------------*- C -*-===//
//
// The entry points for bindings to other languages, in the conventions of
// MLIR's C API. docs/embedding.md has an example.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_C_VALIDATION_H
#define GPU_VALIDATION_C_VALIDATION_H

#include "mlir-c/IR.h"
#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-*, performance-enum-size,
// readability-identifier-naming): This is C.

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(GPUValidation, gpu_validation);

/// Makes the `gpu-validation-*` passes known to textual pipelines.
MLIR_CAPI_EXPORTED void mlirRegisterGPUValidationPasses(void);

/// The worst verdict of a check. These numbers will not change.
typedef enum MlirGPUValidationStatus {
  MlirGPUValidationStatusPass = 0,
  MlirGPUValidationStatusFail = 1,
  /// The input or the options are wrong. The report's `errors` say how.
  MlirGPUValidationStatusInvalid = 2,
  MlirGPUValidationStatusUndecided = 3,
} MlirGPUValidationStatus;

/// Checks the kernels under `op`, which is left as it is, and calls `callback`
/// once with the JSON report, unless it is null. The text lasts until the
/// callback returns.
///
/// `options` are written as those of a pass, as in
/// "device=android15 assume=rows=1..256", and may be empty. They are `device`,
/// `set`, `spec`, `assume`, `buffer-size`, `push-constants`, `prove` and
/// `report-only`.
MLIR_CAPI_EXPORTED MlirGPUValidationStatus
mlirGPUValidationCheckOperation(MlirOperation op, MlirStringRef options,
                                MlirStringCallback callback, void *userData);

/// Does the same for MLIR text, WGSL text or a SPIR-V binary, in a context of
/// its own. `name` is the file that the report names.
MLIR_CAPI_EXPORTED MlirGPUValidationStatus mlirGPUValidationCheckBuffer(
    MlirStringRef contents, MlirStringRef name, MlirStringRef options,
    MlirStringCallback callback, void *userData);

// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif // GPU_VALIDATION_C_VALIDATION_H
