//===- HostPrograms.h - A kernel as it runs for one host ------------------===//
//
// The engine takes no relations. Some can be built into the program, which then
// does the same as before in each dispatch that keeps them.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_CHECKS_HOSTPROGRAMS_H
#define GPU_VALIDATION_LIB_CHECKS_HOSTPROGRAMS_H

#include "gpu-validation/Checks/HostScope.h"

namespace mlir::gpu_validation {

/// The kernel with one object for the buffers of each `same` among `claims`.
/// It is the kernel's own behaviour if there is none.
std::shared_ptr<const Behaviour> joinBuffers(const HostScope &scope,
                                             ArrayRef<Formula> claims);

/// The kernel with its buffers joined, and with `4 * width` in place of `pitch`
/// if `claims` have `pitch == 4 * width`. A value that they make a multiple of
/// something becomes a product too. Null if that changes nothing.
std::shared_ptr<const Behaviour> buildInClaims(const HostScope &scope,
                                               ArrayRef<Formula> claims);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_CHECKS_HOSTPROGRAMS_H
