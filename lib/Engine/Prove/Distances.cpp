//===- Distances.cpp - Pairs that differ only by a shift ------------------===//

#include "Distances.h"
#include "Overlap.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

Distances::Place Distances::getPlace(const Event &access) {
  auto [first, bytes] = getStretch(trace, access);
  SmallVector<Term> terms;
  llvm::copy_if(
      first.getTerms(), std::back_inserter(terms), [](const Term &term) {
        return term.factor.isUniform() && term.symbol->expr.isOfHost();
      });
  Expr shift = trace.algebra.makeSum(terms, first.rest.offset);
  Expr own = trace.algebra.subtract(first, shift);
  auto form = forms.try_emplace(
      {own.sum, own.rest.shape, access.guard.mask.shape, access.guard.facts,
       access.guard.mask.offset, bytes, trace.getAccess(access).kind},
      forms.size());
  return {form.first->second, shift};
}

bool Distances::check(const Event &left, const Event &right, unsigned question,
                      llvm::function_ref<bool()> areApart) {
  // A texel's coordinates are not one number.
  if (trace.getObject(left).space == Space::Image)
    return areApart();
  Place one = getPlace(left), other = getPlace(right);
  Expr distance = trace.algebra.subtract(one.shift, other.shift);
  std::tuple key(one.form, other.form, question, distance.sum,
                 distance.rest.offset);
  if (apart.contains(key))
    return true;
  if (!areApart())
    return false;
  apart.insert(key);
  return true;
}
