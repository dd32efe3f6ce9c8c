//===- Statements.h - What is known of one dispatch, as formulas ----------===//

#ifndef GPU_VALIDATION_LIB_CHECKS_STATEMENTS_H
#define GPU_VALIDATION_LIB_CHECKS_STATEMENTS_H

#include "Dispatches.h"
#include "gpu-validation/Checks/CodeFindings.h"
#include "gpu-validation/Checks/HostScope.h"
#include "gpu-validation/Kernel/Reasoner.h"

namespace mlir::gpu_validation {

using Formulas = std::vector<Formula>;

inline Formulas operator+(Formulas left, ArrayRef<Formula> right) {
  llvm::append_range(left, right);
  return left;
}

/// Whether `claim` is about the kernel's layouts and nothing else.
bool isAboutLayouts(const Formula &claim);
/// The claims of the user's relations that apply to the kernel, bound. Each
/// keeps the spelling of its relation. None is about layouts alone.
std::vector<Relation> bindRelations(const HostScope &scope,
                                    const Assumptions &assumptions);
Formulas getFormulas(ArrayRef<Relation> relations);

/// The numbers and ranges that `dispatch` has.
Formulas getNumbers(const HostScope &scope, const engine::Dispatch &dispatch);
/// What holds of `terms` by their meaning: the least of each type, and what it
/// means for two buffers to be the same. `stated` only makes that simpler.
Formulas getMeanings(const HostScope &scope, const std::set<Formula> &terms,
                     ArrayRef<Formula> stated);
/// The most that the type of each of `terms` holds.
Formulas getTypeLimits(const HostScope &scope, const std::set<Formula> &terms);
/// The most that `device` allows of each of `terms`.
Formulas getDeviceLimits(const HostScope &scope, const std::set<Formula> &terms,
                         const Device &device);
/// `stated`, with all that holds of its terms on any device.
Formulas addOwnFacts(const HostScope &scope, const Formulas &stated);

/// The message for statements that no launch of the kernel can keep, or "".
std::string findConflict(const HostScope &scope,
                         const Assumptions &assumptions);

/// Adds to the `statements` and the `valueTypes` of `result`.
void listStatements(const Kernel &kernel, const Assumptions &assumptions,
                    ArrayRef<SizedProofs> proofs, Result &result);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_CHECKS_STATEMENTS_H
