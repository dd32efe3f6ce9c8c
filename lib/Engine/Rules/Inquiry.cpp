//===- Inquiry.cpp - What the rules share ---------------------------------===//

#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Certainty = Hazard::Certainty;

constexpr unsigned mostSearchesAtNode = 12;
constexpr size_t workForSearches = 400'000;
/// A reader gains nothing from more gaps than this.
constexpr size_t mostGaps = 32;

std::optional<Witness> Inquiry::findWitness(NodeId node,
                                            const Suspicion &suspicion) {
  if (!maySearch(node))
    return std::nullopt;
  // Early searches may try many cases. Late ones still try the usual case.
  size_t before = trace.getWork();
  size_t share = (workForSearches - std::min(searchWork, workForSearches)) / 4;
  std::optional<Witness> witness =
      engine::findWitness(trace, suspicion, share, lacksValues);
  ++searches[node];
  searchWork += (trace.getWork() - before) / (witness ? 8 : 1) + 1000;
  return witness;
}

bool Inquiry::maySearch(NodeId node) const {
  return !lacksValues && searches.lookup(node) < mostSearchesAtNode &&
         searchWork < 2 * workForSearches;
}

bool Inquiry::isSettled(NodeId node) const {
  return llvm::any_of(found.hazards, [&](const Hazard &hazard) {
    return hazard.certainty == Certainty::Certain &&
           hazard.origin.place == program[node].origin.place;
  });
}

Truth Inquiry::findLane(Scenario &scenario, const Event &event, Expr condition,
                        unsigned &lane) const {
  Truth surest = Truth::No;
  for (unsigned each = 0; each != algebra.lanes.size() && surest != Truth::Yes;
       ++each) {
    if (!event.guard.mask[each] ||
        scenario.holds(condition, each) != Truth::Yes)
      continue;
    if (Truth truth = scenario.runs(event, each); truth > surest) {
      surest = truth;
      lane = each;
    }
  }
  return surest;
}

Truth Inquiry::isUsed(Scenario &scenario, const Event &event, Mask lanes,
                      unsigned *user) {
  if (event.kind != Event::Kind::Access && !survey.isUsed(event.node))
    return Truth::No;
  Garbage garbage;
  if (!garbage.addResults(event, lanes, algebra.lanes))
    return Truth::Unknown;
  // What else the scenario is asked is no part of the witness.
  Scenario copy = scenario;
  Arrival arrival = findArrival(copy, garbage);
  if (user && arrival.source && arrival.truth > Truth::Unknown)
    *user = arrival.sourceLane;
  return arrival.truth;
}

void Inquiry::keep(Hazard hazard) {
  for (Hazard &known : found.hazards) {
    if (known.rule != hazard.rule || known.origin.place != hazard.origin.place)
      continue;
    if (hazard.certainty < known.certainty)
      known = std::move(hazard);
    return;
  }
  found.hazards.push_back(std::move(hazard));
}

void Inquiry::report(Finding finding, Certainty certainty) {
  if (finding.property)
    found.proofs.weaken(*finding.property, certainty == Certainty::Certain ||
                                                   !finding.excuse.empty()
                                               ? Proof::Violated
                                               : Proof::Unproved);
  keep({rule, certainty, program[finding.node].origin,
        std::move(finding.message), std::move(finding.notes), finding.lanes,
        ((finding.defaults | defaults.ofExecution(finding.node)) &
         Defaults::subgroups) != 0,
        finding.property, finding.restsOnIndexWidth});
}

void Inquiry::report(Finding finding, Witness &witness) {
  Defaults::Set set = (finding.defaults | defaults.ofExecution(finding.node)) &
                      Defaults::constants;
  std::string values = formatHostValues(witness.scenario);
  if (witness.needsData)
    values += "if the data leads there, ";
  finding.message = values + finding.message;
  Certainty certainty =
      witness.isCertain && set == 0 ? Certainty::Certain : Certainty::Possible;
  if (!finding.excuse.empty()) {
    finding.message += ("; " + finding.excuse).str();
    certainty = Certainty::Tolerated;
  }
  if (set != 0)
    finding.message += "; this rests on " + defaults.describe(set);
  report(std::move(finding), certainty);
}

void Inquiry::noteDefaults(NodeId node, Defaults::Set set,
                           const Twine &subject) {
  set &= Defaults::constants;
  if (set == 0)
    return;
  if (noted.set == 0)
    noted = {node, set, subject.str()};
  noted.set |= set;
}

void Inquiry::addGap(Property property, NodeId node, const Twine &reason) {
  found.proofs.weaken(property, Proof::Unproved);
  program::Origin origin = program[node].origin;
  if (found.gaps.size() != mostGaps &&
      llvm::none_of(found.gaps, [&](const Reservation &gap) {
        return gap.property == property && gap.origin == origin;
      }))
    found.gaps.push_back({property, origin, reason.str()});
}

bool Inquiry::hasMoved(const Event &access) {
  if (firstAccesses.empty())
    for (const Event &event : getEvents(Event::Kind::Access))
      firstAccesses.try_emplace(event.node, &event);
  return firstAccesses.lookup_or(access.node, &access)->value != access.value;
}

bool Inquiry::growsWithHost(const Event &access) {
  return hasMoved(access) && access.guard.dependsOn(FromHost) &&
         llvm::any_of(getEvents(Event::Kind::Access), [&](const Event &event) {
           return event.node == access.node && event.iteration &&
                  algebra.factorOut(event.value,
                                    *event.iteration->counter.getSymbol())
                          .first != 0 &&
                  event.iteration->next.dependsOn(FromHost) &&
                  event.iteration->next.facts != event.iteration->entry.facts;
         });
}

StringRef Inquiry::explainUnknown(Expr value) const {
  if (value.dependsOn(FromAtomic))
    return "comes from an atomic operation";
  if (value.dependsOn(FromData | FromLocal))
    return "comes from data";
  if (value.dependsOn(FromSubgroup))
    return "comes from other lanes";
  if (!trace.isWholeWorkgroup())
    return "depends on a workgroup size that is not known";
  if (value.dependsOn(FromHost))
    return "depends on values from the host; state them with --assume, "
           "--buffer-size or --groups";
  return "is computed in a way that cannot be followed";
}

void Inquiry::conclude(Assessment &assessment) {
  wordConditions();
  if (noted.set != 0 && found.hazards.empty())
    keep({Rule::SpecializationDefault, Certainty::Noteworthy,
          program[noted.node].origin,
          noted.subject + " with " + defaults.describe(noted.set) +
              "; check other values with --spec"});
  for (Property property : allProperties)
    assessment.proofs.weaken(property, found.proofs[property]);
  llvm::move(found.hazards, std::back_inserter(assessment.hazards));
  llvm::move(found.conditions, std::back_inserter(assessment.conditions));
  llvm::move(found.gaps, std::back_inserter(assessment.gaps));
}
