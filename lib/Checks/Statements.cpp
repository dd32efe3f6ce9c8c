//===- Statements.cpp - What is known of one dispatch, as formulas --------===//

#include "Statements.h"
#include "Judge.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::HostValue;
using Term = Formula::Kind;

bool gpu_validation::isAboutLayouts(const Formula &claim) {
  std::set<Formula> terms = getTerms(claim);
  return !terms.empty() && llvm::all_of(terms, [](const Formula &term) {
    return term.getKind() == Term::Offset || term.getKind() == Term::Stride;
  });
}

std::vector<Relation>
gpu_validation::bindRelations(const HostScope &scope,
                              const Assumptions &assumptions) {
  std::vector<Relation> bound;
  for (const Relation &relation : assumptions.relations)
    for (const Formula &claim : getConjuncts(relation.formula))
      if (scope.knows(claim) && !isAboutLayouts(claim))
        bound.push_back({scope.bind(claim), relation.spelling});
  return bound;
}

Formulas gpu_validation::getFormulas(ArrayRef<Relation> relations) {
  Formulas formulas;
  for (const Relation &relation : relations)
    formulas.push_back(relation.formula);
  return formulas;
}

static void addRange(Formulas &claims, const Formula &term,
                     engine::Range range) {
  if (range.isPoint())
    return claims.push_back(Formula::get(Term::Equal, {term, range.low}));
  claims.push_back(Formula::get(Term::AtLeast, {term, range.low}));
  claims.push_back(Formula::get(Term::AtMost, {term, range.high}));
}

static Formulas getGroupCounts(const engine::Dispatch &dispatch) {
  Formulas claims;
  for (auto [axis, count] : llvm::enumerate(dispatch.groups))
    if (count)
      addRange(claims, Formula::getGroups(axis), {*count, *count});
  return claims;
}

Formulas gpu_validation::getNumbers(const HostScope &scope,
                                    const engine::Dispatch &dispatch) {
  Formulas claims = getGroupCounts(dispatch);
  // An argument in MLIR may be stated with the sign that its type lacks.
  for (auto [id, range] : dispatch.hostValues)
    if (range.low >= 0 || ValueType(scope.program.hostValues[id]).isSigned)
      addRange(claims, scope.getTerm(id), range);
  return claims;
}

/// That a dense memref holds its elements, if its `size` has that meaning.
static std::optional<Formula> relateSizeToShape(const HostScope &scope,
                                                const Formula &size) {
  const Argument *buffer = scope.findArgument(size.getNames().front());
  auto type = buffer ? dyn_cast<MemRefType>(buffer->type) : nullptr;
  if (!type || !type.getLayout().isIdentity() || type.hasStaticShape())
    return std::nullopt;
  Formula bytes = buffer->elementBytes;
  for (int64_t extent : type.getShape())
    if (ShapedType::isStatic(extent) && extent != 1)
      bytes = Formula::get(Term::Multiply, {bytes, extent});
  for (auto [id, value] : llvm::enumerate(scope.program.hostValues))
    if (value.kind == HostValue::Kind::Extent &&
        value.measure == HostValue::Measure::Length &&
        value.argument == buffer->index)
      bytes = Formula::get(Term::Multiply, {bytes, scope.getTerm(id)});
  return Formula::get(Term::Equal, {size, bytes});
}

/// What follows for `terms` where the claim `same` holds.
static Formulas getConsequences(const Formula &same,
                                const std::set<Formula> &terms) {
  ArrayRef<std::string> pair = same.getNames();
  Formulas claims = {
      Formula::get(Term::Not, {Formula::getTerm(Term::Apart, pair)})};
  for (const Formula &term : terms) {
    bool isOfBuffers = term.getKind() == Term::Bytes ||
                       term.getKind() == Term::Apart ||
                       term.getKind() == Term::Same;
    if (!isOfBuffers || !llvm::is_contained(term.getNames(), pair[0]))
      continue;
    std::vector<std::string> names = term.getNames();
    llvm::replace(names, pair[0], pair[1]);
    llvm::sort(names);
    if (Formula twin = Formula::getTerm(term.getKind(), names);
        terms.count(twin) != 0)
      claims.push_back(Formula::get(Term::Equal, {term, twin}));
  }
  return claims;
}

Formulas gpu_validation::getMeanings(const HostScope &scope,
                                     const std::set<Formula> &terms,
                                     ArrayRef<Formula> stated) {
  Formulas claims;
  for (const Formula &term : terms) {
    if (std::optional<program::HostValueId> id = scope.findValue(term))
      claims.push_back(
          ValueType(scope.program.hostValues[*id]).getLowerLimit(term));
    if (term.getKind() == Term::Bytes)
      if (std::optional<Formula> shape = relateSizeToShape(scope, term))
        claims.push_back(std::move(*shape));
    if (term.getKind() != Term::Same)
      continue;
    Formula all = Formula::get(Term::And, getConsequences(term, terms));
    claims.push_back(
        llvm::is_contained(stated, term)
            ? all
            : Formula::get(Term::Or, {Formula::get(Term::Not, {term}), all}));
  }
  return claims;
}

Formulas gpu_validation::getTypeLimits(const HostScope &scope,
                                       const std::set<Formula> &terms) {
  Formulas claims;
  for (const Formula &term : terms) {
    if (term.getKind() == Term::Groups)
      claims.push_back(Formula::get(Term::AtMost, {term, UINT32_MAX}));
    std::optional<program::HostValueId> id = scope.findValue(term);
    // A buffer may be larger than the kernel can measure.
    if (id && term.getKind() != Term::Bytes)
      claims.push_back(
          ValueType(scope.program.hostValues[*id]).getUpperLimit(term));
  }
  return claims;
}

Formulas gpu_validation::getDeviceLimits(const HostScope &scope,
                                         const std::set<Formula> &terms,
                                         const Device &device) {
  Formulas claims;
  for (const Formula &term : terms) {
    // No limit of a descriptor holds for the memory behind a device address.
    if (term.getKind() == Term::Bytes)
      if (auto id = scope.findObject(term.getNames().front());
          !id || !scope.program.objects[*id].binding ||
          scope.program.objects[*id].space != program::Space::Buffer)
        continue;
    if (std::optional<uint64_t> most = getLargest(term, device);
        most && llvm::isUInt<63>(*most))
      claims.push_back(Formula::get(Term::AtMost, {term, int64_t(*most)}));
  }
  return claims;
}

Formulas gpu_validation::addOwnFacts(const HostScope &scope,
                                     const Formulas &stated) {
  std::set<Formula> terms = getTerms(stated);
  return stated + getMeanings(scope, terms, stated) +
         getTypeLimits(scope, terms);
}

/// The spellings of a few `relations` that cannot all hold with `numbers`, or
/// none if they may.
static std::vector<std::string> findClash(const HostScope &scope,
                                          std::vector<Relation> relations,
                                          const Formulas &numbers) {
  /// Each relation that is left out of the message costs a proof.
  constexpr size_t maxTrials = 64;
  auto isContradictory = [&](ArrayRef<Relation> some) {
    return Reasoner(addOwnFacts(scope, getFormulas(some) + numbers))
        .isContradictory();
  };
  if (relations.empty() || !isContradictory(relations))
    return {};
  for (size_t index = std::min(relations.size(), maxTrials); index-- != 0;) {
    std::vector<Relation> fewer = relations;
    fewer.erase(fewer.begin() + ptrdiff_t(index));
    if (!fewer.empty() && isContradictory(fewer))
      relations = std::move(fewer);
  }
  std::vector<std::string> spellings;
  for (const Relation &relation : relations)
    spellings.push_back(relation.spelling);
  spellings.erase(llvm::unique(spellings), spellings.end());
  std::set<Formula> terms = getTerms(getFormulas(relations));
  for (const Formula &number : numbers)
    if (terms.count(number.getOperands().front()) != 0)
      spellings.push_back(number.str());
  return spellings;
}

std::string gpu_validation::findConflict(const HostScope &scope,
                                         const Assumptions &assumptions) {
  std::vector<Relation> relations = bindRelations(scope, assumptions);
  std::vector<std::string> clash;
  for (const LocatedDispatch &located :
       getDispatches(scope.kernel, nullptr, assumptions)) {
    clash = findClash(scope, relations, getNumbers(scope, located.dispatch));
    if (clash.empty())
      return "";
  }
  std::string subject = getSubject(scope.kernel);
  if (clash.size() == 1)
    return clash.front() + ": no dispatch of " + subject + " can keep this";
  return clash.front() + ": no dispatch of " + subject +
         " can keep this together with " +
         formatList(ArrayRef(clash).drop_front());
}

/// That the group counts are those of one of the kernel's launches.
static Formulas listGroupCounts(const Kernel &kernel) {
  Formulas ways;
  std::vector<LocatedDispatch> dispatches = getDispatches(kernel, nullptr, {});
  for (const LocatedDispatch &located : dispatches) {
    Formulas counts = getGroupCounts(located.dispatch);
    if (counts.empty() || dispatches.size() > maxDispatches)
      return {};
    if (Formula way = Formula::get(Term::And, counts);
        !llvm::is_contained(ways, way))
      ways.push_back(std::move(way));
  }
  return {Formula::get(Term::Or, ways)};
}

void gpu_validation::listStatements(const Kernel &kernel,
                                    const Assumptions &assumptions,
                                    ArrayRef<SizedProofs> proofs,
                                    Result &result) {
  if (!result.statements)
    result.statements.emplace();
  if (!kernel.behaviour)
    return;
  Formulas stated = listGroupCounts(kernel);
  if (!assumptions.empty()) {
    HostScope scope(kernel, assumptions.constants);
    stated = stated + getNumbers(scope, getStatedValues(kernel, assumptions));
    stated = stated + getFormulas(bindRelations(scope, assumptions));
  }
  for (const Formula &claim : stated)
    if (!llvm::is_contained(*result.statements, claim))
      result.statements->push_back(claim);

  for (const SizedProofs &each : proofs)
    for (const Caveat &condition : each.conditions)
      stated.push_back(*condition.formula);
  if (stated.empty())
    return;
  std::set<Formula> terms = getTerms(stated);
  for (const HostValue &value : kernel.behaviour->program.hostValues)
    if (terms.count(Formula::getTerm(Term::Value, {value.uniqueName})) != 0)
      result.valueTypes[value.uniqueName] = ValueType(value).getName();
}
