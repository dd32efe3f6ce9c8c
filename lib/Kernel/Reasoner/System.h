//===- System.h - Formulas as inequalities of polynomials -----------------===//
//
// Both halves of the reasoner work on this form. A term that a premise defines,
// as in `pitch == 4 * width`, is replaced by its definition. A quotient, a
// minimum and the like become atoms, with facts that pin them down.
//
// Here every operation has a value, even a division by zero. That a formula has
// one is a claim of its own.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_KERNEL_REASONER_SYSTEM_H
#define GPU_VALIDATION_LIB_KERNEL_REASONER_SYSTEM_H

#include "Polynomial.h"
#include "gpu-validation/Kernel/Reasoner.h"
#include "gpu-validation/Support/Budget.h"

namespace mlir::gpu_validation::reasoner {

struct Claim;
using ClaimRef = std::shared_ptr<const Claim>;

/// `All` of no parts is true, and `Any` of none is false.
struct Claim {
  enum class Kind : uint8_t { NotNegative, All, Any };
  /// These simplify what they make.
  static ClaimRef notNegative(Polynomial value);
  static ClaimRef zero(const Polynomial &value);
  static ClaimRef notZero(const Polynomial &value);
  static ClaimRef join(Kind kind, llvm::ArrayRef<ClaimRef> parts);
  static ClaimRef all(llvm::ArrayRef<ClaimRef> parts) {
    return join(Kind::All, parts);
  }
  static ClaimRef any(llvm::ArrayRef<ClaimRef> parts) {
    return join(Kind::Any, parts);
  }
  ClaimRef negate() const;

  /// Its truth, if the bounds of the atoms settle that.
  std::optional<bool> decide(llvm::ArrayRef<Interval> atoms) const;
  bool evaluate(llvm::ArrayRef<Integer> atoms) const;
  void forEachAtom(llvm::function_ref<void(unsigned)> visit) const;

  Kind kind;
  Polynomial value = {};
  std::vector<ClaimRef> parts = {};
  /// The number of terms in all its polynomials, which measures work.
  size_t size = 1;
};

/// An unknown integer. Its operands are made of earlier atoms.
struct Atom {
  enum class Kind : uint8_t {
    Free,
    /// `left / right` rounded down, or `left` if `right` is zero.
    Quotient,
    Minimum,
    /// Two to the power of `left`, which is first clamped to `0..maxExponent`.
    Power,
    /// One if `test` holds, and otherwise zero.
    Truth,
  };
  static constexpr int64_t maxExponent = Formula::maxBits;

  /// Its bounds and its value, from those of the earlier atoms.
  Interval getBounds(llvm::ArrayRef<Interval> atoms) const;
  Integer evaluate(llvm::ArrayRef<Integer> atoms) const;

  Kind kind = Kind::Free;
  Polynomial left = {}, right = {};
  ClaimRef test = {};
};

/// What is known of the atoms in one case of a proof.
struct Knowledge {
  struct Fact {
    /// It is never `All`.
    ClaimRef claim;
    /// It comes from the question, and not from the premises alone.
    bool isAsked;
  };

  void add(const ClaimRef &claim, bool isAsked);
  /// Narrows the bounds, and drops the facts and the alternatives that they
  /// settle. Returns false if the facts cannot all hold.
  bool propagate(llvm::ArrayRef<Atom> atoms, Budget &budget);

  std::vector<Interval> bounds;
  std::vector<Fact> facts;
};

class System {
public:
  explicit System(llvm::ArrayRef<Formula> premises);
  /// Adds the fact that `claim` is false or has no value.
  void deny(const Formula &claim);

  std::vector<Atom> atoms;
  Knowledge knowledge;
  /// Each term that has been read, each claim that served as a number, and each
  /// number that is too large to expand.
  std::map<Formula, Polynomial> values;

private:
  void readRange(const Formula &premise);
  void readDefinitions(llvm::ArrayRef<Formula> premises);
  Polynomial readNumber(const Formula &number);
  Polynomial readOperation(const Formula &number);
  Polynomial readLeaf(const Formula &leaf);
  Polynomial readTruth(const ClaimRef &test);
  ClaimRef readClaim(const Formula &claim);
  ClaimRef readLackOfValue(const Formula &formula);

  Polynomial addAtom(Atom atom, const Interval &bounds = {});
  Polynomial getAtom(Atom::Kind kind, const Polynomial &left,
                     const Polynomial &right = {});
  Polynomial divide(Polynomial dividend, Polynomial divisor);

  /// What the premises say of a term by comparing it with a number.
  std::map<Formula, Interval> ranges;
  std::map<std::tuple<Atom::Kind, Polynomial, Polynomial>, Polynomial> derived;
};

/// Whether the facts of `system` are proved to hold nowhere. The proof starts
/// from those that are asked.
bool refute(const System &system, Budget budget);

/// Values of the atoms that keep all the facts, if some are found.
std::optional<std::vector<Integer>> search(const System &system, unsigned seed,
                                           Budget budget);

} // namespace mlir::gpu_validation::reasoner

#endif // GPU_VALIDATION_LIB_KERNEL_REASONER_SYSTEM_H
