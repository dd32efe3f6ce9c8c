//===- Ledger.cpp - What each proof rests on ------------------------------===//

#include "Ledger.h"
#include "Contract.h"
#include "Engine/Budgets.h"
#include "Engine/Refute/HostValues.h"
#include "Engine/Refute/Testimony.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

void engine::addGoals(Goals &goals, ArrayRef<Goal> more) {
  for (Goal goal : more)
    if (!llvm::is_contained(goals, goal))
      goals.push_back(goal);
}

static bool meetsAny(ArrayRef<Goal> goals, Goal goal) {
  return llvm::any_of(goals, [&](Goal each) { return each.meets(goal); });
}

/// Whether the two tell of one race, each from the side of one access.
static bool isSameRace(const Witness &one, const Witness &other) {
  return one.kind == Witness::Kind::Race && other.kind == one.kind &&
         one.parties.front().origin == other.parties.back().origin &&
         one.parties.back().origin == other.parties.front().origin;
}

void Ledger::add(Entry entry) {
  for (Entry &known : entries) {
    if (known.finding.rule != entry.finding.rule ||
        (known.finding.origin.place != entry.finding.origin.place &&
         !isSameRace(*known.finding.witness, *entry.finding.witness)))
      continue;
    if (entry.getRank() < known.getRank())
      std::swap(known, entry);
    // A function may be called for several objects.
    if (entry.goal && !(entry.goal == known.goal))
      addGap(*entry.goal, entry.finding.origin, entry.gap);
    return;
  }
  entries.push_back(std::move(entry));
}

void Ledger::add(Condition condition) {
  for (Condition &known : conditions) {
    if (known.formula != condition.formula)
      continue;
    addGoals(known.goals, condition.goals);
    llvm::erase_if(known.given, [&](const Formula &given) {
      return !llvm::is_contained(condition.given, given);
    });
    return;
  }
  conditions.push_back(std::move(condition));
}

void Ledger::addGap(Goal goal, program::Origin origin, Gap gap) {
  auto isOfGoal = [&](const GoalGap &known) { return known.goal == goal; };
  if (llvm::none_of(gaps, isOfGoal) ||
      (gaps.size() < budget::gaps &&
       llvm::none_of(gaps, [&](const GoalGap &known) {
         return isOfGoal(known) && known.origin == origin;
       })))
    gaps.push_back({goal, origin, std::move(gap)});
}

void Ledger::addPremise(Goal goal, Goal premise, program::Origin origin) {
  if (!(goal == premise))
    premises.push_back({goal, premise, origin});
}

void Ledger::take(Ledger &other, Properties wanted) {
  auto isWanted = [&](Goal goal) {
    return wanted.test(getIndex(goal.property));
  };
  examined |= other.examined & wanted;
  isBudgetSpent |= other.isBudgetSpent;
  for (Entry &entry : other.entries)
    if (!entry.goal || isWanted(*entry.goal))
      add(std::move(entry));
  for (Condition &condition : other.conditions) {
    llvm::erase_if(condition.goals, std::not_fn(isWanted));
    if (!condition.goals.empty())
      add(std::move(condition));
  }
  for (GoalGap &gap : other.gaps)
    if (isWanted(gap.goal))
      addGap(gap.goal, gap.origin, std::move(gap.gap));
  for (const Premise &premise : other.premises)
    if (isWanted(premise.goal))
      premises.push_back(premise);
  for (auto [goal, block] : other.uniforms)
    if (isWanted(goal))
      addUniform(goal, block);
}

Proof Ledger::getOwnProof(Goal goal) const {
  Proof proof = Proof::Proved;
  for (const Entry &entry : entries) {
    if (!entry.goal || !entry.goal->meets(goal))
      continue;
    if (entry.finding.getCertainty() == Certainty::Certain ||
        entry.isHarmlessInRun ||
        entry.finding.witness->excuse != Witness::Excuse::None)
      return Proof::Violated;
    proof = Proof::Unproved;
  }
  if (proof == Proof::Unproved || llvm::any_of(gaps, [&](const GoalGap &gap) {
        return gap.goal.meets(goal);
      }))
    return Proof::Unproved;
  return llvm::any_of(conditions,
                      [&](const Condition &condition) {
                        return meetsAny(condition.goals, goal);
                      })
             ? Proof::Conditional
             : Proof::Proved;
}

bool Ledger::isDecided(Property property) const {
  return llvm::all_of(getReach(property), [&](Goal goal) {
    return getOwnProof(goal) <= Proof::Conditional;
  });
}

bool Ledger::leansOnOpenLocal(Property property) const {
  return llvm::any_of(getReach(property), [&](Goal goal) {
    return goal.property != Property::BufferRaces &&
           goal.property != Property::BufferBounds &&
           getOwnProof(goal) > Proof::Conditional;
  });
}

Properties Ledger::getConditional() const {
  Properties conditional;
  for (Property property : allProperties)
    conditional[getIndex(property)] =
        getOwnProof({property}) == Proof::Conditional && isDecided(property);
  return conditional;
}

bool Ledger::hasOnlyGaps(Property property) const {
  return getOwnProof({property}) == Proof::Unproved &&
         llvm::none_of(entries, [&](const Entry &entry) {
           return entry.finding.property == property;
         });
}

Properties Ledger::replaceProofs(Ledger &other, Properties wanted) {
  for (Property property : allProperties)
    if (other.getOwnProof({property}) > Proof::Conditional)
      wanted.reset(getIndex(property));
  auto isWanted = [&](Goal goal) {
    return wanted.test(getIndex(goal.property));
  };
  llvm::erase_if(gaps, [&](auto &gap) { return isWanted(gap.goal); });
  llvm::erase_if(premises, [&](auto &each) { return isWanted(each.goal); });
  for (Condition &condition : conditions)
    llvm::erase_if(condition.goals, isWanted);
  other.entries.clear();
  other.isBudgetSpent = false;
  take(other, wanted);
  return wanted;
}

std::vector<Formula>
Ledger::getOtherConditions(std::optional<Property> property) const {
  // Another property may lean on one object's share of this one.
  Goals borrowed;
  for (Property other : allProperties)
    if (other != property && isDecided(other))
      addGoals(borrowed, getReach(other));
  std::vector<Formula> formulas;
  for (const Condition &condition : conditions)
    if (llvm::any_of(condition.goals, [&](Goal goal) {
          return (goal.property != property || meetsAny(borrowed, goal)) &&
                 getOwnProof(goal) == Proof::Conditional;
        }))
      formulas.push_back(condition.formula);
  return formulas;
}

/// Gives a gap to each goal that leans on one that is not decided.
void Ledger::spreadGaps() {
  for (bool hasSpread = true; std::exchange(hasSpread, false);) {
    for (const auto &[goal, premise, origin] : premises) {
      if (goal.meets(premise) ||
          (examined.test(getIndex(premise.property)) &&
           getOwnProof(premise) <= Proof::Conditional) ||
          llvm::any_of(gaps, [&, goal = goal](const GoalGap &known) {
            return known.goal == goal;
          }))
        continue;
      Gap gap = {Gap::Reason::Premise};
      gap.premise = premise.property;
      if (premise.object < program->objects.size())
        gap.variable = getVariable(program->objects[premise.object]);
      gaps.push_back({goal, origin, std::move(gap)});
      hasSpread = true;
    }
  }
}

/// All the goals on which the proof of `property` leans, with its own first.
Goals Ledger::getReach(Property property) const {
  Goals reach = {{property}};
  for (size_t next = 0; next != reach.size(); ++next)
    for (const Premise &premise : premises)
      if (premise.goal.meets(reach[next]))
        addGoals(reach, premise.premise);
  if (getOwnProof({Property::BufferRaces}) > Proof::Conditional)
    for (auto [goal, block] : uniforms)
      if (meetsAny(reach, goal))
        addGoals(reach, Goal{Property::BufferRaces, block});
  return reach;
}

SmallVector<const Condition *> Ledger::getConditions(Property property) const {
  Goals reach = getReach(property);
  SmallVector<const Condition *> needed;
  for (const Condition &condition : conditions)
    if (llvm::any_of(
            reach, [&](Goal goal) { return meetsAny(condition.goals, goal); }))
      needed.push_back(&condition);
  return needed;
}

void Ledger::settle(const HostTerms &terms, Assessment &assessment) {
  auto getProof = [&](Property property) {
    return std::max(getOwnProof({property}), examined.test(getIndex(property))
                                                 ? Proof::Proved
                                                 : Proof::Unproved);
  };
  // A condition is of no use to a proof that fails anyway.
  Contract contract;
  while (true) {
    spreadGaps();
    contract = {};
    for (Property property : allProperties) {
      if (getProof(property) > Proof::Conditional)
        continue;
      for (const Condition *condition : getConditions(property))
        contract.add(*condition, property,
                     meetsAny(condition->goals, {property}));
    }
    contract.dropImplied(terms);
    std::optional<Contract::Refusal> refusal = contract.findRefusal(terms);
    if (!refusal)
      break;
    for (Property property : allProperties)
      if (refusal->properties.test(getIndex(property)))
        addGap({property, Goal::elsewhere}, refusal->origin, {refusal->reason});
  }

  assessment.conditions = contract.list();
  for (Property property : allProperties)
    if (Proof proof = getProof(property); proof > Proof::Conditional)
      assessment.proofs.weaken(property, proof);
  for (const Caveat &condition : assessment.conditions)
    assessment.proofs.weaken(condition.property, Proof::Conditional);
  // A gap that only follows from another is listed where there is no other.
  for (const GoalGap &each : gaps) {
    Property property = each.goal.property;
    bool isDerived = each.gap.reason == Gap::Reason::Premise;
    if (assessment.proofs[property] == Proof::Unproved &&
        !(isDerived && llvm::any_of(assessment.gaps, [&](const Caveat &listed) {
            return listed.property == property;
          })))
      assessment.gaps.push_back({property, {}, {}, {}, each.gap, each.origin});
  }
  for (Entry &entry : entries)
    assessment.findings.push_back(std::move(entry.finding));
}
