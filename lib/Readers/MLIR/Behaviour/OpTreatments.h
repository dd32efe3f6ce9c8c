//===- OpTreatments.h - Which ops are read, by their names ----------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_OPTREATMENTS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_OPTREATMENTS_H

#include "mlir/IR/OperationSupport.h"

namespace mlir::gpu_validation {

/// What becomes of an op that nobody has described.
enum class OpTreatment : uint8_t {
  /// A reader is made for it, or it only passes control and values on.
  Modelled,
  /// It is declared to have no effect, no region and no undefined case.
  Pure,
  /// It is listed as one whose effects no property covers.
  Harmless,
  /// It is unread code, as far as its interfaces do not say what it does.
  Unread,
};
OpTreatment getTreatment(OperationName name);

/// Whether a result may depend on other lanes, although the op is called pure.
bool mayReadOtherLanes(OperationName name);
/// Whether it is a vendor's op on matrices, which a whole subgroup must run.
bool isVendorMatrixOp(OperationName name);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_OPTREATMENTS_H
