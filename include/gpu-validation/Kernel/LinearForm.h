//===- LinearForm.h - Values as sums of other values ----------------------===//

#ifndef GPU_VALIDATION_KERNEL_LINEARFORM_H
#define GPU_VALIDATION_KERNEL_LINEARFORM_H

#include "gpu-validation/Kernel/Program.h"

namespace mlir::gpu_validation::program {

/// A constant plus multiples of atoms, which are nodes that are no such sums
/// themselves. It equals its value modulo the power of two at which that wraps.
struct LinearForm {
  struct Term {
    NodeId atom;
    int64_t coefficient;
  };
  /// In order of their atoms. No coefficient is zero.
  llvm::SmallVector<Term, 2> terms = {};
  int64_t constant = 0;

  /// The atom that the whole form is, or none.
  NodeId getAtom() const {
    return terms.size() == 1 && terms[0].coefficient == 1 && constant == 0
               ? terms[0].atom
               : noNode;
  }
  std::optional<int64_t> getConstant() const {
    return terms.empty() ? std::optional(constant) : std::nullopt;
  }
  /// This form plus `factor` times `other`.
  LinearForm plus(const LinearForm &other, int64_t factor = 1) const;
};

/// The form of each node of `program`. A `Default` is an atom, and so is a very
/// long sum. One multiple of an atom, such as a scaled id, is taken not to have
/// wrapped when it is extended from 32 bits.
std::vector<LinearForm> matchLinearForms(const Program &program);

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_KERNEL_LINEARFORM_H
