//===- HostValues.cpp - A dispatch that keeps the conditions --------------===//

#include "HostValues.h"
#include "Engine/Budgets.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

int64_t HostValues::get(const Formula &term) const {
  if (auto found = numbers.find(term); found != numbers.end())
    return found->second;
  // Buffers lie apart and have room for a few structs, and one workgroup runs.
  int64_t number = term.getKind() == Formula::Kind::Bytes   ? 256 * usual
                   : term.getKind() == Formula::Kind::Value ? usual
                                                            : 1;
  Range range = terms.getRange(term);
  return std::clamp(number, range.low, range.high);
}

void HostValues::fix(const Formula &term, int64_t number) {
  set(term, number);
  fixed.insert(term);
}

bool HostValues::holds(const Formula &claim) const {
  std::optional<llvm::DynamicAPInt> value = claim.evaluate(
      [&](const Formula &term) { return llvm::DynamicAPInt(get(term)); });
  return value && *value != 0;
}

const Formula *HostValues::keep(ArrayRef<Formula> claims) {
  auto isBroken = [&](const Formula &claim) { return !holds(claim); };
  std::set<std::pair<Formula, int64_t>> tried;
  for (unsigned changes = 0;; ++changes) {
    const Formula *broken = llvm::find_if(claims, isBroken);
    if (broken == claims.end())
      return nullptr;
    // Of the changes that mend this claim, take one that breaks fewest others.
    std::optional<std::pair<Formula, int64_t>> best;
    ptrdiff_t fewest = PTRDIFF_MAX;
    broken->forEachTerm([&](const Formula &term) {
      if (fixed.count(term) != 0 || fewest == 0)
        return;
      int64_t before = get(term);
      Range range = terms.getRange(term);
      auto mends = [&](int64_t number) {
        set(term, number);
        if (tried.count({term, number}) != 0 || !holds(*broken))
          return false;
        if (ptrdiff_t count = llvm::count_if(claims, isBroken); count < fewest)
          std::tie(best, fewest) = std::pair(std::pair(term, number), count);
        return true;
      };
      for (int64_t number = std::max<int64_t>(before, 1);
           number < range.high;) {
        number = std::min(2 * number, range.high);
        if (mends(number))
          break;
      }
      for (int64_t number = before / 2;
           number >= std::max<int64_t>(range.low, 1); number /= 2)
        if (mends(number))
          break;
      set(term, before);
    });
    if (!best || changes == budget::hostChanges)
      return broken;
    set(best->first, best->second);
    tried.insert(std::move(*best));
  }
}
