//===- StrongerConditions.cpp - Contracts against those of a baseline -----===//

#include "StrongerConditions.h"
#include "gpu-validation/Checks/HostScope.h"
#include "gpu-validation/Kernel/Reasoner.h"
#include "gpu-validation/Report/Wording.h"
#include "gpu-validation/Support/Prose.h"

#include <deque>

using namespace mlir;
using namespace mlir::gpu_validation;

/// `apart(b, a)` is `apart(a, b)`.
static Formula sortPairs(const Formula &formula) {
  return replaceTerms(formula, [](const Formula &term) {
    if (term.getKind() < Formula::Kind::Apart)
      return term;
    std::vector<std::string> names = term.getNames();
    llvm::sort(names);
    return Formula::getTerm(term.getKind(), names);
  });
}

/// All that a host keeps if it was right for `earlier`, and states what `later`
/// rests on.
static std::vector<Formula> getKeptClaims(const Result &earlier,
                                          const Result &later) {
  std::vector<Formula> kept;
  for (const Caveat &condition : earlier.conditions)
    if (condition.formula)
      kept.push_back(sortPairs(*condition.formula));
  for (const Result *result : {&earlier, &later}) {
    for (const Formula &statement : *result->statements)
      kept.push_back(sortPairs(statement));
    for (const auto &[name, spelling] : result->valueTypes) {
      std::optional<ValueType> type = ValueType::parse(spelling);
      if (!type || (result == &earlier && later.valueTypes.count(name) != 0))
        continue;
      Formula term = Formula::getTerm(Formula::Kind::Value, {name});
      kept.push_back(type->getLowerLimit(term));
      kept.push_back(type->getUpperLimit(term));
    }
  }
  return kept;
}

static Finding makeWarning(const Caveat &cause, std::string message) {
  Finding finding{Rule::StrongerCondition};
  finding.setCertainty(Certainty::Tolerated);
  finding.message = std::move(message);
  finding.location = cause.location;
  return finding;
}

static Finding describeStrongerClaim(const Caveat &condition,
                                     const Formula &claim,
                                     const Reasoner::Judgement &judgement,
                                     const Result &earlier) {
  bool isCertain = judgement.answer == Reasoner::Answer::Contradicted;
  Finding finding = makeWarning(
      condition,
      "kernel '" + *earlier.kernel + "' now needs that " + describe(claim) +
          (isCertain ? ", which does not follow" : ", which may not follow") +
          " from its conditions in the baseline");
  std::set<Formula> terms = getTerms(sortPairs(claim));
  std::vector<std::string> values;
  for (const auto &[term, number] : judgement.example)
    if (terms.count(term) != 0)
      values.push_back(term.isClaim()
                           ? (number != 0 ? "" : "!") + term.str()
                           : term.str() + " = " + std::to_string(number));
  if (!values.empty())
    finding.notes.push_back(
        {finding.location, "a dispatch with " + formatList(values) +
                               " keeps the old conditions, but not this one"});
  for (const Caveat &old : earlier.conditions)
    if (old.formula && old.property == condition.property &&
        getTerms(sortPairs(*old.formula)) == terms)
      finding.notes.push_back({finding.location, "it used to need only that " +
                                                     describe(*old.formula)});
  return finding;
}

static std::vector<Finding> compareContracts(const Result &earlier,
                                             const Result &later) {
  auto wasDecided = [&](const Caveat &caveat) {
    return (*earlier.proofs)[caveat.property] <= Proof::Conditional;
  };
  std::vector<Finding> findings;
  std::optional<Reasoner> reasoner;
  std::set<Formula> seen;
  for (const Caveat &old : earlier.conditions)
    if (old.formula)
      for (const Formula &claim : getConjuncts(*old.formula))
        seen.insert(claim);
  for (const Caveat &condition :
       llvm::make_filter_range(later.conditions, wasDecided)) {
    for (const Formula &claim : getConjuncts(*condition.formula)) {
      if (!seen.insert(claim).second)
        continue;
      if (!reasoner)
        reasoner.emplace(getKeptClaims(earlier, later));
      if (Reasoner::Judgement judgement = reasoner->judge(sortPairs(claim));
          judgement.answer != Reasoner::Answer::Follows)
        findings.push_back(
            describeStrongerClaim(condition, claim, judgement, earlier));
    }
  }
  std::set<Property> lost;
  for (const Caveat &gap : llvm::make_filter_range(later.gaps, wasDecided))
    if ((*later.proofs)[gap.property] == Proof::Unproved &&
        lost.insert(gap.property).second)
      findings.push_back(
          makeWarning(gap, ("the baseline has " + getName(gap.property) +
                            " of kernel '" + *later.kernel + "' as " +
                            getName((*earlier.proofs)[gap.property]) +
                            ", but it is now unproved, because " + gap.message)
                               .str()));
  return findings;
}

void gpu_validation::findStrongerConditions(const Report &earlier,
                                            const Fingerprinter &fingerprinter,
                                            const Workload &workload,
                                            MutableArrayRef<Outcome> outcomes) {
  // Kernels of one name, such as launches, are compared in order.
  llvm::StringMap<std::deque<const Result *>> known;
  for (const Result &result : earlier.results)
    if (result.kernel && result.proofs && result.statements)
      known[result.fingerprint.empty() ? fingerprinter.get(result)
                                       : result.fingerprint]
          .push_back(&result);

  for (Outcome &outcome : outcomes) {
    for (Result &result : outcome.results) {
      auto old = known.find(result.fingerprint);
      if (old == known.end() || old->second.empty() || !result.statements)
        continue;
      appendFindings(compareContracts(*old->second.front(), result),
                     workload.getCheckOptions(*outcome.job), result);
      old->second.pop_front();
    }
  }
}
