//===- Reasoner.cpp - What follows from formulas --------------------------===//

#include "System.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation {

using reasoner::Integer;
using reasoner::System;

/// Most proofs are short, and most claims that have none have an example. So a
/// long proof is tried last. A step takes some tens of nanoseconds.
static constexpr size_t shortProofSteps = 20'000, searchSteps = 400'000,
                        longProofSteps = 2'000'000;

bool holds(const Formula &claim, const Example &example) {
  std::optional<Integer> value =
      claim.evaluate([&](const Formula &term) -> std::optional<Integer> {
        auto found = example.find(term);
        if (found == example.end())
          return std::nullopt;
        return Integer(found->second);
      });
  return value && *value != 0;
}

Reasoner::Reasoner(llvm::ArrayRef<Formula> claims) {
  for (const Formula &claim : claims)
    llvm::append_range(premises, getConjuncts(claim));
  system = std::make_shared<const System>(premises);
}

/// An example of `system` in which the evaluator finds the `premises` true.
static std::optional<Example> findExampleOf(const System &system,
                                            llvm::ArrayRef<Formula> premises,
                                            unsigned seed) {
  auto atoms = reasoner::search(system, seed, Budget(searchSteps));
  if (!atoms)
    return std::nullopt;
  Example example;
  for (const auto &[term, value] : system.values) {
    if (!term.isTerm())
      continue;
    std::optional<int64_t> number = reasoner::toInt64(value.evaluate(*atoms));
    if (!number)
      return std::nullopt;
    example[term] = *number;
  }
  for (const Formula &premise : premises)
    if (!holds(premise, example))
      return std::nullopt;
  return example;
}

std::optional<Example> Reasoner::findExample(unsigned seed) const {
  return findExampleOf(*system, premises, seed);
}

std::optional<Example> Reasoner::findCounterexample(const Formula &claim,
                                                    unsigned seed) const {
  System question = *system;
  question.deny(claim);
  std::optional<Example> example = findExampleOf(question, premises, seed);
  return example && !holds(claim, *example) ? example : std::nullopt;
}

Reasoner::Judgement Reasoner::judge(const Formula &claim, unsigned seed) const {
  if (llvm::is_contained(premises, claim))
    return {Answer::Follows};
  System question = *system;
  question.deny(claim);
  if (reasoner::refute(question, Budget(shortProofSteps)))
    return {Answer::Follows};
  if (std::optional<Example> example = findCounterexample(claim, seed))
    return {Answer::Contradicted, std::move(*example)};
  // Of two equations for one term the first defines it, and the other may be
  // the one that the claim needs.
  System reversed(llvm::to_vector(llvm::reverse(premises)));
  reversed.deny(claim);
  return {reasoner::refute(reversed, Budget(shortProofSteps)) ||
                  reasoner::refute(question, Budget(longProofSteps))
              ? Answer::Follows
              : Answer::Unknown};
}

bool Reasoner::isContradictory() const {
  if (findExample())
    return false;
  System question = *system;
  for (reasoner::Knowledge::Fact &fact : question.knowledge.facts)
    fact.isAsked = true;
  return reasoner::refute(question, Budget(longProofSteps));
}

std::pair<std::optional<int64_t>, std::optional<int64_t>>
Reasoner::getBounds(const Formula &term) const {
  auto value = system->values.find(term);
  if (value == system->values.end())
    return {};
  auto [low, high] = value->second.getBounds(system->knowledge.bounds);
  return {low ? reasoner::toInt64(*low) : std::nullopt,
          high ? reasoner::toInt64(*high) : std::nullopt};
}

} // namespace mlir::gpu_validation
