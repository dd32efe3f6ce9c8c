//===- HostFaults.cpp - The faults among the dispatches of a host ---------===//

#include "HostPrograms.h"
#include "Inquest.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using engine::Assessment;
using Term = Formula::Kind;

/// The engine runs on so many examples of one fault, and so many in all. A
/// claim that the host never keeps gets more, since nothing else will settle
/// it.
static constexpr unsigned examplesOfEachFault = 4, maxExampleRuns = 16;
/// Rehearsals are cheaper, so they go on to more examples while steps are left.
static constexpr unsigned leastRehearsals = 6, maxRehearsals = 32;
/// An overrun with more values than this names only those that lead to it.
static constexpr size_t maxValuesShown = 6;

void Host::Inquest::addGap(Property property, program::Origin origin,
                           Gap::Reason reason) {
  result.proofs.weaken(property, Proof::Unproved);
  result.gaps.push_back({property, {}, {}, {}, Gap{reason}, origin});
}

Host::Inquest::Case Host::Inquest::makeCase(const Example &example,
                                            ArrayRef<Formula> about) const {
  std::set<Formula> asked = getTerms(about);
  Case made = {{}, dispatch, {}};
  Formulas claims;
  for (const auto &[term, number] : example) {
    if (!host.isRelated(term) && asked.count(term) == 0)
      continue;
    made.example[term] = number;
    if (term.getKind() == Term::Groups)
      made.dispatch.groups[term.getNumber()] = number;
    else if (std::optional<program::HostValueId> id = scope.findValue(term))
      made.dispatch.hostValues[*id] = {number, number};
    else if (term.isClaim() && number != 0)
      claims.push_back(term);
  }
  made.behaviour = joinBuffers(scope, claims);
  return made;
}

std::shared_ptr<const Assessment> Host::Inquest::run(const Case &which) {
  if (runs++ >= maxExampleRuns)
    return nullptr;
  auto assessment = host.cache.get(which.behaviour, which.dispatch);
  result.dependsOnSubgroupSize |= assessment->dependsOnSubgroupSize;
  return assessment;
}

const Rehearsal &Host::Inquest::rehearse(const Case &which) {
  auto [entry, isNew] = rehearsals.try_emplace(which.example);
  Rehearsal &rehearsal = entry->second;
  if (!isNew)
    return rehearsal;
  SmallVector<program::ObjectId> fragileImages;
  for (const auto &[term, number] : which.example)
    if (term.getKind() == Term::Robust && number == 0 && host.isRelated(term))
      if (auto id = scope.findObject(term.getNames().front());
          id && !scope.program.objects[*id].isRobust)
        fragileImages.push_back(*id);
  rehearsal = gpu_validation::rehearse(which.behaviour->program, which.dispatch,
                                       fragileImages, steps);
  result.dependsOnSubgroupSize |= rehearsal.dependsOnSubgroupSize;
  return rehearsal;
}

bool Host::Inquest::wantsRehearsal(unsigned seed) const {
  return seed < (steps.isSpent() ? leastRehearsals : maxRehearsals);
}

static bool isAboutContents(const Formula &term) {
  return llvm::is_contained({Term::Highest, Term::Lowest, Term::Distinct},
                            term.getKind());
}

bool Host::Inquest::allowsData(const Witness &witness) const {
  if (!witness.needsData && !witness.datum)
    return true;
  Formulas needs;
  for (const Formula &term :
       llvm::make_filter_range(host.related, isAboutContents)) {
    if (!witness.datum || term.getKind() == Term::Distinct)
      return false;
    // A member, such as `nodes.left`, may or may not be what was read.
    if (StringRef(term.getNames().front()).split('.').first ==
        witness.datum->first.name)
      needs.push_back(Formula::get(
          term.getKind() == Term::Highest ? Term::AtLeast : Term::AtMost,
          {term, witness.datum->second}));
  }
  return needs.empty() || Reasoner(host.getPremises(needs, {})).findExample();
}

bool Host::Inquest::canArise(const Finding &finding,
                             const Example &example) const {
  if (!allowsData(*finding.witness))
    return false;
  Formulas numbers;
  for (const auto &[term, number] : finding.witness->values)
    numbers.push_back(Formula::get(Term::Equal, {scope.bind(term), number}));
  if (numbers.empty() || open.empty())
    return true;
  for (const auto &[term, number] : example)
    numbers.push_back(Formula::get(Term::Equal, {term, number}));
  return !Reasoner(host.getPremises(open + numbers, {})).isContradictory();
}

static bool isSameFault(const Finding &left, const Finding &right) {
  return left.rule == right.rule && left.origin.place == right.origin.place;
}

bool Host::Inquest::isKnown(const Finding &finding) const {
  return llvm::any_of(result.findings, [&](const Finding &known) {
    return isSameFault(known, finding);
  });
}

/// Whether the kernel computes with the host value `id`.
static bool isRead(const program::Program &program, program::HostValueId id) {
  return llvm::any_of(program.nodes, [&](const program::Node &node) {
    return llvm::any_of(node.operands, [&](program::NodeId operand) {
      return program[operand].opcode == program::Opcode::HostValue &&
             program[operand].datum == id;
    });
  });
}

/// Whether a reader needs to know that `term` is `number` to follow `finding`.
bool Host::Inquest::isTelling(const Formula &term, int64_t number,
                              const Finding &finding) const {
  std::optional<program::HostValueId> id = scope.findValue(term);
  bool isInCondition =
      finding.getFormula() && getTerms(*finding.getFormula()).count(term) != 0;
  if ((id && dispatch.hostValues.count(*id) != 0) ||
      (!term.getNames().empty() &&
       StringRef(term.getNames().front()).starts_with("%")))
    return false;
  switch (term.getKind()) {
  case Term::Bytes:
    return isInCondition || (id && isRead(scope.program, *id));
  case Term::Apart:
    return isInCondition && number == 0;
  case Term::Same:
    return number != 0;
  default:
    return true;
  }
}

/// Takes a finding of a run on `example`, whose numbers join its witness.
void Host::Inquest::adopt(Finding finding, const Example &example,
                          bool isCertain) {
  Witness witness = *finding.witness;
  std::vector<std::pair<Formula, int64_t>> values;
  for (const auto &[term, number] : example)
    if (isTelling(term, number, finding))
      values.emplace_back(term, number);
  llvm::erase_if(witness.values,
                 [&](auto &value) { return example.count(value.first) != 0; });
  if (values.size() > maxValuesShown && finding.caveats.empty() &&
      witness.kind == Witness::Kind::OutOfBounds) {
    llvm::BitVector steers = findSteeringValues(scope.program, finding);
    llvm::erase_if(values, [&](auto &value) {
      std::optional<program::HostValueId> id = scope.findValue(value.first);
      return id && !steers[*id];
    });
  }
  witness.values.insert(witness.values.begin(), values.begin(), values.end());
  finding.witness = std::make_shared<const Witness>(std::move(witness));

  if (!isCertain && finding.getCertainty() == Certainty::Certain)
    finding.setCertainty(Certainty::Possible);
  bool isViolation =
      finding.getCertainty() == Certainty::Certain ||
      (isCertain && finding.witness->excuse != Witness::Excuse::None);
  if (finding.property && isViolation)
    result.proofs.weaken(*finding.property, Proof::Violated);
  else if (finding.property)
    addGap(*finding.property, finding.origin, Gap::Reason::OpenWarning);
  result.findings.push_back(std::move(finding));
}

/// The engine replays an error with usual numbers for the values that its
/// witness leaves open, and the statements may rule those out.
bool Host::Inquest::leavesRelatedValueOpen(const Finding &finding) const {
  if (finding.getCertainty() != Certainty::Certain || host.isReadFromCode)
    return false;
  return llvm::any_of(
      findSteeringValues(scope.program, finding).set_bits(), [&](unsigned id) {
        const Formula &term = scope.getTerm(id);
        return term.getKind() == Term::Value && host.isRelated(term) &&
               dispatch.hostValues.count(id) == 0 &&
               llvm::none_of(finding.witness->values, [&](const auto &value) {
                 return scope.bind(value.first) == term;
               });
      });
}

/// Replaces each witness that the relations rule out, or drops its finding.
void Host::Inquest::vetFindings() {
  std::vector<Finding> doubtful;
  llvm::erase_if(result.findings, [&](const Finding &finding) {
    Formulas values;
    for (const auto &[term, number] : finding.witness->values)
      if (Formula bound = scope.bind(term); host.isRelated(bound))
        values.push_back(Formula::get(Term::Equal, {bound, number}));
    if (allowsData(*finding.witness) && !leavesRelatedValueOpen(finding) &&
        (values.empty() ||
         Reasoner(host.getPremises(values, {})).findExample()))
      return false;
    doubtful.push_back(finding);
    return true;
  });
  for (const Finding &finding : doubtful) {
    if (!finding.property || hasError(finding.property))
      continue;
    result.proofs.weaken(*finding.property, Proof::Unproved);
    result.proofs.doubt(*finding.property);
  }

  for (unsigned seed = 0; seed != examplesOfEachFault && !doubtful.empty();
       ++seed) {
    std::optional<Example> example =
        Reasoner(host.getExamplePremises(open, {})).findExample(seed + 1);
    if (!example)
      continue;
    Case tried = makeCase(*example, {});
    auto again = run(tried);
    llvm::erase_if(doubtful, [&](const Finding &finding) {
      auto found = llvm::find_if(again->findings, [&](const Finding &other) {
        return isSameFault(finding, other) && canArise(other, tried.example);
      });
      if (found != again->findings.end())
        adopt(*found, tried.example, /*isCertain=*/true);
      return found != again->findings.end();
    });
  }
  for (const Finding &finding : doubtful)
    if (finding.property)
      addGap(*finding.property, finding.origin, Gap::Reason::RuledOutFault);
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

/// Whether a rehearsal runs the kernel with that value of `term`.
static bool isRehearsed(const Formula &term) {
  return llvm::is_contained({Term::Value, Term::Groups, Term::Bytes},
                            term.getKind());
}

/// Seeks a fault among the dispatches that break a claim. If a run neither
/// shows one nor comes to a good end, the broken claim is itself the finding.
void Host::Inquest::pursue(const Breach &breach) {
  Property property = breach.condition.property;
  // Beside an error, a doubt about the same property says nothing new.
  bool isViolated = hasError(property);
  auto adoptAll = [&](ArrayRef<Finding> findings, const Case &tried) {
    bool isFound = false;
    for (const Finding &finding : findings) {
      if (finding.severity == Severity::Remark ||
          finding.rule == Rule::UnreadCode ||
          !canArise(finding, tried.example) ||
          (isViolated && finding.getCertainty() != Certainty::Certain))
        continue;
      bool isNew = !isKnown(finding);
      if (isNew)
        adopt(finding, tried.example, breach.isCertain || !host.isReadFromCode);
      isFound |= (isNew && finding.isHarmful()) || finding.property == property;
    }
    return isFound;
  };
  auto rulesOut = [&](const Assessment &assessment, const Case &tried) {
    auto isBroken = [&](const Caveat &condition) {
      return condition.property == property &&
             llvm::any_of(
                 getConjuncts(*condition.formula), [&](const Formula &claim) {
                   return holds(Formula::get(Term::Not, {scope.bind(claim)}),
                                tried.example);
                 });
    };
    return assessment.proofs[property] <= Proof::Conditional &&
           llvm::none_of(assessment.conditions, isBroken);
  };

  // The fault must not be one that the host can avoid by keeping another claim.
  Formulas roomy = host.getLargestSizes(breach.claim);
  Reasoner fair(host.getExamplePremises(open + roomy, breach.claim));
  bool isGranted = llvm::is_contained(granted, breach.claim);
  bool canRehearse =
      !isGranted && llvm::all_of(getTerms(breach.claim), isRehearsed);
  bool isExcusedByRun = false;
  std::optional<Example> unexcused;
  for (unsigned seed = 0;
       seed < examplesOfEachFault ||
       (isExcusedByRun ? wantsRehearsal(seed)
                       : breach.isCertain && !unexcused &&
                             runs < maxExampleRuns && seed < maxExampleRuns);
       ++seed) {
    std::optional<Example> example =
        fair.findCounterexample(breach.claim, seed);
    bool isFair = example.has_value();
    if (!isFair && (breach.isCertain || !host.isReadFromCode))
      example = Reasoner(host.getExamplePremises(roomy, breach.claim))
                    .findCounterexample(breach.claim, seed);
    if (!example)
      continue;
    Case tried = makeCase(*example, breach.claim);
    auto again =
        isExcusedByRun && seed >= examplesOfEachFault ? nullptr : run(tried);
    if (again && isFair && adoptAll(again->findings, tried))
      return;
    if (again && !isGranted && rulesOut(*again, tried)) {
      isExcusedByRun |= canRehearse;
      continue;
    }
    const Rehearsal &rehearsal = rehearse(tried);
    if (isFair && adoptAll(rehearsal.findings, tried))
      return;
    if (llvm::is_contained(rehearsal.kept, property) && canRehearse)
      isExcusedByRun = true;
    else if (!unexcused)
      unexcused = tried.example;
  }
  if (isExcusedByRun)
    excused.insert(property);
  // Once the steps are spent, the runs for the property's other claims stand
  // in.
  if (!unexcused || isExcusedByRun || isViolated ||
      (steps.isSpent() && excused.count(property) != 0))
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

/// Whether the relations let the kernel write, through another binding, a
/// buffer from which it reads host values.
bool Host::Inquest::mayOverwriteValues() {
  const program::Program &program = scope.program;
  auto overwrites = [&](const std::string &target, const std::string &source) {
    auto written = scope.findObject(target), read = scope.findObject(source);
    return written && read &&
           llvm::any_of(
               program.hostValues,
               [&](const auto &value) { return value.buffer == read; }) &&
           llvm::any_of(program.accesses, [&](const program::Access &access) {
             return access.writes() && access.object == written;
           });
  };
  return llvm::any_of(host.related, [&](const Formula &term) {
    ArrayRef<std::string> names = term.getNames();
    if ((term.getKind() != Term::Same && term.getKind() != Term::Apart) ||
        !(overwrites(names[0], names[1]) || overwrites(names[1], names[0])))
      return false;
    Standing standing =
        host.getStanding(Formula::getTerm(Term::Apart, names), {});
    return standing == Standing::NeverKept ||
           (standing == Standing::SometimesBroken && !host.isReadFromCode);
  });
}

void Host::Inquest::doubtHostValues() {
  if (!mayOverwriteValues())
    return;
  for (Finding &finding : result.findings)
    if (finding.getCertainty() == Certainty::Certain &&
        findSteeringValues(scope.program, finding).any())
      finding.setCertainty(Certainty::Possible);
  for (Property property : allProperties) {
    if (result.proofs[property] == Proof::Unproved ||
        (result.proofs[property] == Proof::Violated && hasError(property)))
      continue;
    result.proofs.doubt(property);
    addGap(property, {}, Gap::Reason::BrokenCondition);
  }
}

void Host::Inquest::pursueBreaches() {
  // A claim is listed first under the property that asks for it.
  std::set<Formula> pursued;
  for (const Breach &breach : breaches)
    if (pursued.insert(breach.claim).second)
      pursue(breach);
  // The callers of a host's code may keep what the code itself does not.
  for (const Breach &breach : breaches)
    if (Property property = breach.condition.property;
        (breach.isCertain || !host.isReadFromCode) &&
        result.proofs[property] == Proof::Conditional)
      addGap(property, breach.condition.origin, Gap::Reason::BrokenCondition);
}

/// The relations may allow values that the host never gives, and so what is
/// found is no error.
void Host::Inquest::trySamples() {
  auto adoptAll = [&](ArrayRef<Finding> findings, const Example &example) {
    for (const Finding &finding : findings)
      if (finding.property && finding.caveats.empty() &&
          result.proofs[*finding.property] == Proof::Unproved &&
          !isKnown(finding) && canArise(finding, example))
        adopt(finding, example, /*isCertain=*/false);
  };
  Reasoner samples(host.getExamplePremises(open, {}));
  std::set<Example> tried;
  for (unsigned seed = 0; wantsRehearsal(seed); ++seed) {
    std::optional<Example> example = samples.findExample(seed);
    if (!example && seed >= leastRehearsals)
      return;
    if (!example || !tried.insert(*example).second)
      continue;
    Case sample = makeCase(*example, {});
    if (auto again = seed < examplesOfEachFault ? run(sample) : nullptr)
      adoptAll(again->findings, sample.example);
    adoptAll(rehearse(sample).findings, sample.example);
  }
}
