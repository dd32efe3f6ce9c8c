//===- Positions.h - Where a kernel asks for its position -----------------===//

#ifndef GPU_VALIDATION_LIB_ADVISOR_POSITIONS_H
#define GPU_VALIDATION_LIB_ADVISOR_POSITIONS_H

#include "gpu-validation/Advisor/Sizes.h"
#include "gpu-validation/Support/Quantity.h"
#include "mlir/IR/Value.h"

namespace mlir::gpu_validation {

/// A value that depends on how a dispatch is cut into workgroups.
struct PositionRead {
  enum class Kind : uint8_t { LocalId, GroupId, WorkgroupSize, GroupCount };
  Value value;
  Kind kind;
  unsigned axis;
};

/// The positions that the body of a function or a `gpu.launch` reads, through
/// ops or as the launch's arguments. Calls are not followed.
SmallVector<PositionRead> findPositionReads(Operation *body);

/// The axes on which any of `bodies` uses a position.
std::array<bool, 3> findReadAxes(ArrayRef<Operation *> bodies);

/// The function with a body that `op` calls, or null.
Operation *getCallee(Operation *op);
/// Each function with a body that `kernel` reaches.
SmallVector<Operation *> findCallees(Operation *kernel);

/// `extent` as a size, if each axis is known and not negative.
template <typename SizeType>
std::optional<SizeType> getKnownSize(const Extent &extent) {
  SizeType size;
  for (auto [axis, quantity] : llvm::zip(size.axes, extent)) {
    if (!quantity.isKnown() || quantity.getMin() < 0)
      return std::nullopt;
    axis = quantity.getMin();
  }
  return size;
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ADVISOR_POSITIONS_H
