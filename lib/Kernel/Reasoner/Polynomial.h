//===- Polynomial.h - Polynomials and intervals of unbounded integers -----===//

#ifndef GPU_VALIDATION_LIB_KERNEL_REASONER_POLYNOMIAL_H
#define GPU_VALIDATION_LIB_KERNEL_REASONER_POLYNOMIAL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/SmallVector.h"

#include <map>
#include <optional>

namespace mlir::gpu_validation::reasoner {

using Integer = llvm::DynamicAPInt;

Integer raiseTwo(unsigned exponent);
/// Whether `number` is so large that it is not worth computing with.
bool isHuge(const Integer &number);
std::optional<int64_t> toInt64(const Integer &number);

/// The integers from `low` to `high`. An absent end is infinite.
struct Interval {
  std::optional<Integer> low = {}, high = {};

  bool isEmpty() const { return low && high && *low > *high; }
  bool isPoint() const { return low && high && *low == *high; }
  bool isAtLeast(int64_t number) const { return low && *low >= number; }
  bool isAtMost(int64_t number) const { return high && *high <= number; }
  /// Intersects it with `other`, and returns whether that changed it.
  bool narrow(const Interval &other);
  Integer clamp(const Integer &number) const;
};
Interval operator+(const Interval &left, const Interval &right);
Interval operator*(const Interval &left, const Interval &right);

/// A product of atoms, which are numbered, in rising order.
using Monomial = llvm::SmallVector<unsigned, 4>;
/// `whole` without `part`, if `part` divides it.
std::optional<Monomial> getCofactor(const Monomial &whole,
                                    const Monomial &part);
/// `atoms` has the bounds of each atom.
Interval getBounds(const Monomial &monomial, llvm::ArrayRef<Interval> atoms);

struct Polynomial {
  Polynomial(int64_t number = 0) : Polynomial(Integer(number)) {}
  Polynomial(const Integer &factor, const Monomial &monomial = {}) {
    add(factor, monomial);
  }
  static Polynomial ofAtom(unsigned atom) { return {Integer(1), {atom}}; }

  void add(const Integer &factor, const Monomial &monomial);
  /// The number that it is, if it has no atom.
  std::optional<Integer> getConstant() const;
  /// The greatest common divisor of the factors of its atoms, or zero.
  Integer getContent() const;
  /// Divides each factor, and rounds down.
  Polynomial divideEach(const Integer &divisor) const;
  Interval getBounds(llvm::ArrayRef<Interval> atoms) const;
  Integer evaluate(llvm::ArrayRef<Integer> atoms) const;

  bool operator<(const Polynomial &other) const { return terms < other.terms; }

  /// No factor is zero. The empty monomial has the constant.
  std::map<Monomial, Integer> terms;
};
Polynomial operator+(Polynomial left, const Polynomial &right);
Polynomial operator-(Polynomial left, const Polynomial &right);
Polynomial operator*(const Polynomial &left, const Polynomial &right);

} // namespace mlir::gpu_validation::reasoner

#endif // GPU_VALIDATION_LIB_KERNEL_REASONER_POLYNOMIAL_H
