//===- Simplex.h - Linear inequalities over the rationals -----------------===//
//
// The method of Dutertre and de Moura, "A Fast Linear-Arithmetic Solver for
// DPLL(T)", on sparse rows. MLIR's own simplex cannot be stopped, and one of
// its calls can take minutes once the numbers in the tableau have grown.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_KERNEL_REASONER_SIMPLEX_H
#define GPU_VALIDATION_LIB_KERNEL_REASONER_SIMPLEX_H

#include "Polynomial.h"
#include "gpu-validation/Support/Budget.h"

#include <vector>

namespace mlir::gpu_validation::reasoner {

/// Takes each monomial for a variable of its own.
class Simplex {
public:
  explicit Simplex(Budget &budget) : budget(&budget) {}

  void addInequality(const Polynomial &notNegative);
  /// Whether the inequalities are proved to have no solution.
  bool isEmpty() const { return isInfeasible; }
  /// The value of `monomial` in the present solution, rounded down, unless it
  /// is a whole number.
  std::optional<Integer> findFraction(const Monomial &monomial) const;

private:
  /// The variable with the number zero is always one.
  using Variable = unsigned;
  /// A basic variable as a sum of the others, each of which is zero in the
  /// present solution.
  struct Row {
    /// In order of their variables. No factor is zero.
    std::vector<std::pair<Variable, Integer>> terms;
    Integer denominator = Integer(1);

    Integer get(Variable variable) const;
  };

  Variable addVariable(bool isSlack);
  void substitute(Row &row, Variable variable, const Row &value);
  void pivot(Variable leaving, Variable entering);

  Budget *budget;
  std::map<Monomial, Variable> variables = {{{}, 0}};
  /// A slack variable stands for an inequality, and may not be negative. Its
  /// row holds only others of its kind.
  std::vector<bool> areSlack = {false};
  std::map<Variable, Row> rows;
  bool isInfeasible = false;
};

} // namespace mlir::gpu_validation::reasoner

#endif // GPU_VALIDATION_LIB_KERNEL_REASONER_SIMPLEX_H
