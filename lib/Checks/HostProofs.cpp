//===- HostProofs.cpp - What is proved, given the host's relations --------===//

#include "HostPrograms.h"
#include "Inquest.h"
#include "Judge.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using engine::Assessment;
using Term = Formula::Kind;

/// So many statements are split into their cases, each of which doubles the
/// work.
static constexpr unsigned maxSplitStatements = 3;

Host::Inquest::Inquest(Host &host,
                       const std::shared_ptr<const Behaviour> &behaviour,
                       engine::Dispatch dispatch)
    : result(*host.cache.get(behaviour, dispatch)), host(host),
      scope(host.scope), dispatch(std::move(dispatch)) {
  addOwnConditions();
  settleConditions();
  vetFindings();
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
}

ptrdiff_t Host::Inquest::countUndecided() const {
  return llvm::count_if(allProperties, [&](Property property) {
    return result.proofs[property] == Proof::Unproved ||
           llvm::any_of(breaches, [&](const Breach &breach) {
             return breach.condition.property == property;
           });
  });
}

bool Host::Inquest::hasError(std::optional<Property> property) const {
  return llvm::any_of(result.findings, [&](const Finding &finding) {
    return finding.getCertainty() == Certainty::Certain &&
           (!property || finding.property == property);
  });
}

std::unique_ptr<Host::Inquest> Host::findBestProofs() {
  const std::shared_ptr<const Behaviour> &own = scope.kernel.behaviour;
  engine::Dispatch loose = narrow(/*withRanges=*/false);
  auto best = std::make_unique<Inquest>(*this, own, loose);
  auto isWanting = [&] {
    return best->countUndecided() != 0 && !best->hasError();
  };
  auto attempt = [&](const std::shared_ptr<const Behaviour> &behaviour,
                     const engine::Dispatch &stated) {
    auto other = std::make_unique<Inquest>(*this, behaviour, stated);
    best->result.dependsOnSubgroupSize |= other->result.dependsOnSubgroupSize;
    other->result.dependsOnSubgroupSize = best->result.dependsOnSubgroupSize;
    if (other->countUndecided() < best->countUndecided() &&
        llvm::all_of(other->result.findings, [&](const Finding &finding) {
          return best->isKnown(finding) ||
                 (behaviour == own && !finding.isHarmful());
        }))
      best = std::move(other);
  };
  if (!isWanting())
    return best;
  // Some proofs need a range, as that of a loop's count.
  engine::Dispatch tight = narrow(/*withRanges=*/true);
  if (!isSameLaunch(loose, tight))
    attempt(own, tight);
  if (auto changed = isWanting() ? buildInClaims(scope, stated) : nullptr) {
    attempt(changed, loose);
    if (isWanting() && !isSameLaunch(loose, tight))
      attempt(changed, tight);
  }
  return best;
}

/// Whether `claim` lets the host choose between running in place and not.
static bool mayRunInPlace(const Formula &claim) {
  return claim.getKind() == Term::Or && claim.getOperands().size() == 2 &&
         llvm::any_of(claim.getOperands(), [](const Formula &way) {
           return llvm::any_of(getConjuncts(way), [](const Formula &part) {
             return part.getKind() == Term::Same;
           });
         });
}

/// The remainder by two of a host value that the kernel takes, if there is one
/// that the relations leave open.
std::optional<Formula> Host::findParity() {
  const program::Program &program = scope.program;
  for (const program::Node &node : program.nodes) {
    bool isMask = node.opcode == program::Opcode::And;
    if (!isMask && node.opcode != program::Opcode::RemU)
      continue;
    const program::Node &value = program[node.operands[0]];
    const program::Node &other = program[node.operands[1]];
    if (value.opcode != program::Opcode::HostValue ||
        other.opcode != program::Opcode::Constant ||
        other.datum != (isMask ? 1 : 2))
      continue;
    const Formula &term = scope.getTerm(value.datum);
    Formula parity = Formula::get(Term::Remainder, {term, 2});
    if (isRelated(term) && llvm::none_of(std::array{0, 1}, [&](int64_t rest) {
          return getStanding(Formula::get(Term::Equal, {parity, rest}), {}) ==
                 Standing::Follows;
        }))
      return parity;
  }
  return std::nullopt;
}

/// Takes `apart(a, b) || same(a, b)` as two hosts, since only a `same` that is
/// sure can be built into the program. It does the same for an even and an odd
/// size, which `maySplitParity` allows once. Nothing if a property stays open.
std::optional<Assessment> Host::proveByCases(bool maySplitParity) {
  Formulas common = stated, ways;
  if (auto choice = llvm::find_if(common, mayRunInPlace);
      choice != common.end()) {
    if (llvm::count_if(common, mayRunInPlace) > maxSplitStatements)
      return std::nullopt;
    ways = choice->getOperands();
    common.erase(choice);
  } else if (std::optional<Formula> parity =
                 maySplitParity ? findParity() : std::nullopt) {
    for (int64_t rest : {0, 1})
      ways.push_back(Formula::get(Term::Equal, {*parity, rest}));
    maySplitParity = false;
  } else {
    return std::nullopt;
  }
  Assessment all;
  for (const Formula &way : ways) {
    Host one = *this;
    one.standings.clear();
    one.stated = common + getConjuncts(way);
    std::optional<Assessment> part;
    if (llvm::none_of(one.stated, mayRunInPlace))
      if (auto best = one.findBestProofs(); best->countUndecided() == 0)
        part = std::move(best->result);
    if (!part)
      part = one.proveByCases(maySplitParity);
    if (!part || !part->findings.empty())
      return std::nullopt;
    for (Property property : allProperties)
      all.proofs.weaken(property, part->proofs[property]);
    llvm::append_range(all.conditions, part->conditions);
    all.dependsOnSubgroupSize |= part->dependsOnSubgroupSize;
  }
  return all;
}

std::shared_ptr<const Assessment> Host::assess(uint32_t subgroupSize) {
  dispatch.subgroupSize = subgroupSize;
  std::unique_ptr<Inquest> inquest = findBestProofs();
  Assessment &result = inquest->result;
  if (inquest->countUndecided() != 0 && result.findings.empty() &&
      !inquest->mayOverwriteValues())
    if (std::optional<Assessment> cases = proveByCases()) {
      cases->dependsOnSubgroupSize |= result.dependsOnSubgroupSize;
      return std::make_shared<const Assessment>(std::move(*cases));
    }
  inquest->pursueBreaches();
  if (inquest->countUndecided() != 0 && !isReadFromCode &&
      llvm::none_of(result.findings, std::mem_fn(&Finding::isHarmful)))
    inquest->trySamples();
  inquest->doubtHostValues();
  return std::make_shared<const Assessment>(std::move(result));
}
