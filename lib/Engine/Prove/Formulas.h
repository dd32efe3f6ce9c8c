//===- Formulas.h - Between expressions and formulas ----------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_FORMULAS_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_FORMULAS_H

#include "Engine/Run/Trace.h"

#include <map>

namespace mlir::gpu_validation::engine {

/// How formulas name the numbers of one dispatch.
class HostTerms {
public:
  HostTerms(const Survey &survey, const Dispatch &dispatch);

  const Formula &getValue(program::HostValueId id) const { return values[id]; }
  /// The term for a `Host` or a `GroupCount` symbol.
  Formula getTerm(const Symbol &symbol) const;
  /// The name that tells a buffer from all others.
  std::string getName(ObjectId object) const;
  /// Whether the stated values make the two one element of an array of
  /// descriptors.
  bool isSameElement(ObjectId one, ObjectId other) const;
  static Formula getTerm(const SpecConstant &constant);
  /// The numbers that `term` may have, by its type and by what is stated.
  Range getRange(const Formula &term) const;

  /// Whether `term` is the address of an object.
  bool isAddress(const Formula &term) const {
    return llvm::any_of(program.objects, [&](const program::Object &object) {
      return object.address && values[*object.address] == term;
    });
  }

  /// A number that the host alone settles.
  Formula toNumber(Expr value) const;
  /// The claim that `excess` is at most zero, as a reader would put it.
  Formula toLimit(Algebra &algebra, Expr excess) const;
  /// The claim that `condition` holds, if the host alone settles that.
  std::optional<Formula> toClaim(Algebra &algebra, Expr condition) const;

private:
  bool isClaim(const Symbol &symbol) const;
  Formula toFactor(const Symbol &symbol) const;
  Formula toProduct(int64_t factor, ArrayRef<Expr> factors) const;

  const Program &program;
  std::vector<Formula> values;
  std::map<Formula, Range> ranges;
};

/// Turns formulas into expressions, with a symbol for each term. A claim
/// becomes a condition.
class FormulaReader {
public:
  FormulaReader(Algebra &algebra,
                std::function<Range(const Formula &)> getRange)
      : algebra(algebra), getRange(std::move(getRange)) {}
  Expr read(const Formula &formula);

private:
  Expr getSymbol(const Formula &formula, Range range);

  Algebra &algebra;
  std::function<Range(const Formula &)> getRange;
  std::map<Formula, Expr> symbols;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_FORMULAS_H
