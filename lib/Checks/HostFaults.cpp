//===- HostFaults.cpp - An assessment, given the host's relations ---------===//

#include "Host.h"
#include "Judge.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using engine::Assessment;
using Term = Formula::Kind;

/// The engine runs on so many examples of one fault, and so many in all. A
/// claim that the host never keeps gets more, since nothing else will settle
/// it.
static constexpr unsigned examplesOfEachFault = 4, maxExampleRuns = 16;

/// Turns what the engine says of a dispatch into what holds for the host.
class Host::Inquest {
public:
  Inquest(Host &host, const engine::Dispatch &dispatch)
      : result(*host.cache.get(host.scope.kernel.behaviour, dispatch)),
        host(host), scope(host.scope), dispatch(dispatch) {
    vetFindings();
    addOwnConditions();
    settleConditions();
  }

  /// Seeks faults among examples, for the properties that have no proof.
  void trySamples();

  Assessment result;

private:
  /// One claim of a condition, which the host may break.
  struct Breach {
    Caveat condition;
    Formula claim;
    bool isCertain;
  };

  void vetFindings();
  void addOwnConditions();
  void settleConditions();
  void pursue(const Breach &breach);
  /// Null once too many have run. The example then has only what was fixed.
  std::shared_ptr<const Assessment> run(Example &example,
                                        ArrayRef<Formula> about);
  void adopt(Finding finding, const Example &example, bool isCertain);
  bool isKnown(const Finding &finding) const;
  void addGap(Property property, program::Origin origin, Gap::Reason reason);
  void setProof(Property property, Proof proof);

  Host &host;
  const HostScope &scope;
  const engine::Dispatch &dispatch;
  /// The claims of `addOwnConditions`.
  Formulas granted;
  /// The claims that the host can keep. An example keeps them.
  Formulas open;
  unsigned runs = 0;
};

void Host::Inquest::setProof(Property property, Proof proof) {
  Proofs before = std::exchange(result.proofs, {});
  for (Property each : allProperties)
    result.proofs.weaken(each, each == property ? proof : before[each]);
}

void Host::Inquest::addGap(Property property, program::Origin origin,
                           Gap::Reason reason) {
  result.proofs.weaken(property, Proof::Unproved);
  result.gaps.push_back({property, {}, {}, {}, Gap{reason}, origin});
}

/// The kernel as it runs when the host binds the buffers as in `example`.
static std::shared_ptr<const Behaviour> joinBuffers(const HostScope &scope,
                                                    const Example &example) {
  std::shared_ptr<Behaviour> joined;
  for (const auto &[term, isTrue] : example) {
    if (term.getKind() != Term::Same || isTrue == 0)
      continue;
    auto kept = scope.findObject(term.getNames()[0]);
    auto gone = scope.findObject(term.getNames()[1]);
    if (!kept || !gone || kept == gone ||
        llvm::any_of(std::array{*kept, *gone}, [&](program::ObjectId id) {
          const program::Object &object = scope.program.objects[id];
          return object.space != program::Space::Buffer ||
                 object.isDescriptorArray;
        }))
      continue;
    if (!joined)
      joined = std::make_shared<Behaviour>(*scope.kernel.behaviour);
    program::Program &program = joined->program;
    for (program::Access &access : program.accesses) {
      if (access.object != *gone)
        continue;
      std::vector<std::string> &aliases = program.objects[*kept].aliases;
      aliases.push_back(program.getName(access));
      access.object = *kept;
      access.variable = aliases.size();
    }
  }
  return joined ? joined : scope.kernel.behaviour;
}

std::shared_ptr<const Assessment> Host::Inquest::run(Example &example,
                                                     ArrayRef<Formula> about) {
  if (runs++ >= maxExampleRuns)
    return nullptr;
  std::set<Formula> asked = getTerms(about);
  engine::Dispatch fixed = dispatch;
  for (auto [term, number] : std::exchange(example, {})) {
    if (!host.isRelated(term) && asked.count(term) == 0)
      continue;
    example[term] = number;
    if (term.getKind() == Term::Groups)
      fixed.groups[term.getNumber()] = number;
    else if (std::optional<program::HostValueId> id = scope.findValue(term))
      fixed.hostValues[*id] = {number, number};
  }
  auto assessment = host.cache.get(joinBuffers(scope, example), fixed);
  result.dependsOnSubgroupSize |= assessment->dependsOnSubgroupSize;
  return assessment;
}

static bool isSameFault(const Finding &left, const Finding &right) {
  return left.rule == right.rule && left.origin.place == right.origin.place;
}

bool Host::Inquest::isKnown(const Finding &finding) const {
  return llvm::any_of(result.findings, [&](const Finding &known) {
    return isSameFault(known, finding);
  });
}

/// Takes a finding of a run on `example`, whose numbers join its witness.
void Host::Inquest::adopt(Finding finding, const Example &example,
                          bool isCertain) {
  Witness witness = *finding.witness;
  std::vector<std::pair<Formula, int64_t>> values;
  for (const auto &[term, number] : example) {
    std::optional<program::HostValueId> id = scope.findValue(term);
    bool isOwn = !term.getNames().empty() &&
                 StringRef(term.getNames().front()).starts_with("%");
    // A size matters only to the fault that states it or that rests on it.
    bool isIdle = term.getKind() == Term::Bytes &&
                  (finding.caveats.empty() ||
                   getTerms(*finding.getFormula()).count(term) == 0);
    if (!isOwn && !isIdle && (!id || dispatch.hostValues.count(*id) == 0) &&
        (term.getKind() != Term::Apart || number == 0) &&
        (term.getKind() != Term::Same || number != 0))
      values.emplace_back(term, number);
  }
  if (llvm::any_of(values, [](auto &value) {
        return value.first.getKind() == Term::Same;
      }))
    llvm::erase_if(values, [](auto &value) {
      return value.first.getKind() == Term::Apart;
    });
  llvm::erase_if(witness.values,
                 [&](auto &value) { return example.count(value.first) != 0; });
  witness.values.insert(witness.values.begin(), values.begin(), values.end());
  finding.witness = std::make_shared<const Witness>(std::move(witness));

  if (!isCertain && finding.getCertainty() == Certainty::Certain)
    finding.setCertainty(Certainty::Possible);
  if (finding.property && finding.getCertainty() == Certainty::Certain)
    result.proofs.weaken(*finding.property, Proof::Violated);
  else if (finding.property)
    addGap(*finding.property, finding.origin, Gap::Reason::OpenWarning);
  result.findings.push_back(std::move(finding));
}

/// Replaces each witness that the relations rule out, or drops its finding.
void Host::Inquest::vetFindings() {
  std::vector<Finding> doubtful;
  llvm::erase_if(result.findings, [&](const Finding &finding) {
    Formulas values;
    for (const auto &[term, number] : finding.witness->values)
      if (Formula bound = scope.bind(term); host.isRelated(bound))
        values.push_back(Formula::get(Term::Equal, {bound, number}));
    if (values.empty() || Reasoner(host.getPremises(values, {})).findExample())
      return false;
    doubtful.push_back(finding);
    return true;
  });
  for (const Finding &finding : doubtful)
    if (finding.property &&
        llvm::none_of(result.findings, [&](const Finding &other) {
          return other.property == finding.property &&
                 other.getCertainty() == Certainty::Certain;
        }))
      setProof(*finding.property, Proof::Unproved);

  for (unsigned seed = 0; seed != examplesOfEachFault && !doubtful.empty();
       ++seed) {
    std::optional<Example> example =
        Reasoner(host.getExamplePremises({}, {})).findExample(seed + 1);
    auto again = example ? run(*example, {}) : nullptr;
    if (!again)
      continue;
    llvm::erase_if(doubtful, [&](const Finding &finding) {
      auto found = llvm::find_if(again->findings, [&](const Finding &other) {
        return isSameFault(finding, other);
      });
      if (found != again->findings.end())
        adopt(*found, *example, /*isCertain=*/true);
      return found != again->findings.end();
    });
  }
  for (const Finding &finding : doubtful)
    if (finding.property)
      addGap(*finding.property, finding.origin, Gap::Reason::RuledOutFault);
}

/// The engine takes two things for granted that a relation may deny: that a
/// buffer is as large as its type, and that one which may not alias does not.
void Host::Inquest::addOwnConditions() {
  const program::Program &program = scope.program;
  auto add = [&](Property property, const Formula &claim,
                 const program::Object &object) {
    Standing standing = host.getStanding(claim, {});
    if (standing == Standing::Follows || standing == Standing::Open)
      return;
    granted.push_back(claim);
    result.proofs.weaken(property, Proof::Conditional);
    result.conditions.push_back({property, {}, {}, claim, {}, object.origin});
  };
  for (const Formula &term : host.related) {
    if (term.getKind() != Term::Bytes && term.getKind() != Term::Same)
      continue;
    auto first = scope.findObject(term.getNames().front());
    auto last = scope.findObject(term.getNames().back());
    if (!first || !last)
      continue;
    const program::Object &object = program.objects[*first];
    if (const program::Node &size = program[object.bytes]; first == last) {
      if (term.getKind() == Term::Bytes &&
          size.opcode == program::Opcode::Constant)
        add(Property::BufferBounds,
            Formula::get(Term::AtLeast, {term, size.datum}), object);
    } else if ((!object.mayAlias || !program.objects[*last].mayAlias) &&
               llvm::any_of(program.accesses, [&](const program::Access &each) {
                 return each.writes() &&
                        (each.object == first || each.object == last);
               })) {
      add(Property::BufferRaces, Formula::getTerm(Term::Apart, term.getNames()),
          object);
    }
  }
}

static bool isAboutConstants(const Formula &claim) {
  return llvm::all_of(getTerms(claim), [](const Formula &term) {
    return term.getKind() == Term::Spec;
  });
}

void Host::Inquest::settleConditions() {
  std::map<Property, Formulas> defaults;
  for (const Caveat &condition : result.conditions)
    for (const Formula &claim : getConjuncts(*condition.formula))
      if (isAboutConstants(claim) &&
          host.getStanding(scope.bind(claim), {}) == Standing::Open)
        defaults[condition.property].push_back(scope.bind(claim));

  std::vector<Breach> breaches;
  for (Caveat condition : std::exchange(result.conditions, {})) {
    Formulas left;
    for (const Formula &claim : getConjuncts(*condition.formula)) {
      Formula bound = scope.bind(claim);
      Standing standing = host.getStanding(
          bound,
          isAboutConstants(claim) ? Formulas() : defaults[condition.property]);
      if (standing == Standing::Follows)
        continue;
      left.push_back(claim);
      if (standing == Standing::Open) {
        open.push_back(bound);
        continue;
      }
      breaches.push_back({condition, bound, standing == Standing::NeverKept});
      breaches.back().condition.formula = claim;
    }
    if (left.empty())
      continue;
    condition.formula = Formula::get(Term::And, std::move(left));
    result.conditions.push_back(std::move(condition));
  }
  updateConditionalProofs(result.proofs, result.conditions);

  // A claim is listed first under the property that asks for it.
  std::set<Formula> pursued;
  for (const Breach &breach : breaches)
    if (pursued.insert(breach.claim).second)
      pursue(breach);
  for (const Breach &breach : breaches)
    if (Property property = breach.condition.property;
        breach.isCertain && result.proofs[property] == Proof::Conditional)
      addGap(property, breach.condition.origin, Gap::Reason::BrokenCondition);
}

/// The rule that a kernel may break where a condition of `property` is broken.
static Rule getLikelyRule(Property property) {
  switch (property) {
  case Property::Barriers:
    return Rule::DivergentBarrier;
  case Property::WorkgroupRaces:
  case Property::BufferRaces:
    return Rule::DataRace;
  case Property::LocalBounds:
  case Property::BufferBounds:
    return Rule::OutOfBounds;
  case Property::Initialization:
    return Rule::UninitializedRead;
  }
  llvm_unreachable("every property is handled");
}

/// Seeks a fault among the dispatches that break a claim. If the engine neither
/// finds one nor rules it out, the broken claim is itself the finding.
void Host::Inquest::pursue(const Breach &breach) {
  Property property = breach.condition.property;
  // The fault must not be one that the host can avoid by keeping another claim.
  Reasoner fair(host.getExamplePremises(open, breach.claim));
  std::optional<Example> unexcused;
  for (unsigned seed = 0; seed < examplesOfEachFault ||
                          (breach.isCertain && !unexcused &&
                           runs < maxExampleRuns && seed < maxExampleRuns);
       ++seed) {
    std::optional<Example> example =
        fair.findCounterexample(breach.claim, seed);
    bool isFair = example.has_value();
    if (!isFair && (breach.isCertain || !host.isReadFromCode))
      example = Reasoner(host.getExamplePremises({}, breach.claim))
                    .findCounterexample(breach.claim, seed);
    if (!example)
      continue;
    auto again = run(*example, breach.claim);
    if (!again) {
      unexcused = unexcused.value_or(*example);
      break;
    }
    bool isFound = false;
    for (const Finding &finding : again->findings) {
      if (!isFair || finding.severity == Severity::Remark ||
          finding.rule == Rule::UnreadCode)
        continue;
      bool isNew = !isKnown(finding);
      if (isNew)
        adopt(finding, *example, breach.isCertain || !host.isReadFromCode);
      isFound |= isNew || finding.property == property;
    }
    if (isFound)
      return;
    auto isBroken = [&](const Caveat &condition) {
      return condition.property == property &&
             llvm::any_of(
                 getConjuncts(*condition.formula), [&](const Formula &claim) {
                   return holds(Formula::get(Term::Not, {scope.bind(claim)}),
                                *example);
                 });
    };
    if (again->proofs[property] > Proof::Conditional ||
        llvm::any_of(again->conditions, isBroken) ||
        llvm::is_contained(granted, breach.claim))
      unexcused = unexcused.value_or(*example);
  }
  if (!unexcused)
    return;
  Finding finding{getLikelyRule(property)};
  finding.setCertainty(Certainty::Possible);
  finding.witness =
      std::make_shared<const Witness>(Witness{Witness::Kind::BrokenCondition});
  finding.origin = breach.condition.origin;
  finding.property = property;
  finding.caveats = {breach.condition};
  if (!isKnown(finding))
    adopt(std::move(finding), *unexcused, /*isCertain=*/false);
}

/// Only the host's values and the group counts are fixed, so that the sizes of
/// buffers are judged as in any other dispatch. The relations may allow values
/// that the host never gives, and so what is found is no error.
void Host::Inquest::trySamples() {
  Reasoner samples(host.getExamplePremises(open, {}));
  std::set<Example> tried;
  for (unsigned seed = 1; seed != examplesOfEachFault; ++seed) {
    Example numbers;
    Host sampled = host;
    sampled.standings.clear();
    for (const auto &[term, number] :
         samples.findExample(seed).value_or(Example())) {
      if (!host.isRelated(term) ||
          (term.getKind() != Term::Value && term.getKind() != Term::Groups))
        continue;
      numbers[term] = number;
      sampled.stated.push_back(Formula::get(Term::Equal, {term, number}));
    }
    engine::Dispatch fixed = sampled.narrow(/*withRanges=*/false);
    if (isSameLaunch(fixed, dispatch) || !tried.insert(numbers).second)
      continue;
    Assessment sample = Inquest(sampled, fixed).result;
    result.dependsOnSubgroupSize |= sample.dependsOnSubgroupSize;
    for (const Finding &finding : sample.findings)
      if (finding.property && finding.caveats.empty() &&
          result.proofs[*finding.property] == Proof::Unproved &&
          !isKnown(finding))
        adopt(finding, numbers, /*isCertain=*/false);
  }
}

static ptrdiff_t countUnproved(const Assessment &assessment) {
  return llvm::count_if(allProperties, [&](Property property) {
    return assessment.proofs[property] == Proof::Unproved;
  });
}

std::shared_ptr<const Assessment> Host::assess(uint32_t subgroupSize) {
  dispatch.subgroupSize = subgroupSize;
  engine::Dispatch loose = narrow(/*withRanges=*/false);
  Inquest inquest(*this, loose);
  Assessment &result = inquest.result;
  // Some proofs need a range, as that of a loop's count.
  if (engine::Dispatch tight = narrow(/*withRanges=*/true);
      countUnproved(result) != 0 && !isSameLaunch(loose, tight)) {
    Assessment other = Inquest(*this, tight).result;
    other.dependsOnSubgroupSize |= result.dependsOnSubgroupSize;
    result.dependsOnSubgroupSize = other.dependsOnSubgroupSize;
    if (countUnproved(other) < countUnproved(result) &&
        other.findings.size() <= result.findings.size() &&
        result.proofs.getWorst() != Proof::Violated)
      result = std::move(other);
  }
  if (countUnproved(result) != 0 && !isReadFromCode &&
      llvm::none_of(result.findings, std::mem_fn(&Finding::isHarmful)))
    inquest.trySamples();
  return std::make_shared<const Assessment>(std::move(result));
}
