//===- Inquiry.h - What the rules share -----------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_INQUIRY_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_INQUIRY_H

#include "Engine/Refute/Search.h"
#include "Engine/Refute/Testimony.h"
#include "Ledger.h"
#include "Study.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::gpu_validation::engine {

/// Collects what one rule finds in one trace. A rule that has looked at all
/// that could break a property says so with `examine`.
class Inquiry {
public:
  /// Unless `mayRefute`, it looks for no witness.
  Inquiry(Rule rule, Survey &survey, const Influences &influences,
          const HostTerms &terms, Study &study, Properties wanted,
          bool mayRefute)
      : program(survey.program), survey(survey), influences(influences),
        terms(terms), study(study), trace(*study.trace), algebra(trace.algebra),
        rule(rule), wanted(wanted), mayRefute(mayRefute), ledger(program) {}

  /// Whether `property` is still to be decided. If so, the rule takes it on.
  bool examine(Property property) {
    ledger.examined.set(getIndex(property));
    return wants(property);
  }
  bool wants(Property property) const {
    return wanted.test(getIndex(property));
  }

  /// Whether the trace has all values. If it does not, whatever the rule finds
  /// is dropped, and the rule is applied again to a trace that does.
  bool requireValues() {
    lacksValues |= !trace.hasValues;
    return trace.hasValues;
  }

  /// The same, if all that is needed are the uses of what `read` gives.
  bool requireUses(const Event &read) {
    return trace.hasValues || survey.slice.hasAllUses(survey, read.node) ||
           requireValues();
  }

  /// Gives up after a few tries at one node, or many in all.
  std::optional<Example> findExample(NodeId node, const Suspicion &suspicion);
  bool maySearch(NodeId node) const;
  /// Whether `goal` can no longer be proved, so that only a witness is of
  /// interest.
  bool isLost(Goal goal) const {
    return ledger.getOwnProof(goal) >= Proof::Unproved;
  }
  /// Whether a finding with at least this `certainty` is known at `node`.
  bool isSettled(NodeId node, Certainty certainty = Certainty::Certain) const;
  /// Whether a finding is known at the place of `event` that no witness of
  /// `event` could be surer than.
  bool isSettled(const Event &event) const;
  /// The lowest lane that surely runs `event` and in which `condition` holds,
  /// or failing that one that may. It is the usual test of a suspicion.
  Truth findLane(Scenario &scenario, const Event &event, Expr condition,
                 unsigned &lane) const;
  /// An example in which `condition` holds at `event`, unless it is for the
  /// host or the data to keep it from holding.
  std::optional<Example> findCase(const Event &event, Expr condition,
                                  unsigned &lane);
  /// Whether the `results` of `event` in `lanes` are used. It needs all their
  /// uses. If they are used, `user` gets a lane whose value that is.
  Truth isUsed(Scenario &scenario, const Event &event, ArrayRef<Expr> results,
               Mask lanes, unsigned *user);

  /// Whether they surely are not used, which is quicker to tell.
  bool isDropped(Scenario &scenario, const Event &event, ArrayRef<Expr> results,
                 Mask lanes) {
    return isUsed(scenario, event, results, lanes, /*user=*/nullptr) ==
           Truth::No;
  }

  /// Whether some host may have the `results` used where `condition` holds.
  bool mayBeUsed(const Scenario &scenario, const Event &event,
                 ArrayRef<Expr> results, Expr condition);

  /// A fault at a node.
  struct Charge {
    NodeId node;
    Witness witness;
    /// What it breaks, and why that is unproved if the witness does not count.
    std::optional<Goal> goal = {};
    Gap gap = {Gap::Reason::OpenWarning};
    /// More that it rests on than the defaults that reach `node`.
    Influence::Set defaults = 0;
    bool lacksFigures = false;
    /// The witness has an excuse, which another case of the fault may lack.
    bool mayHarmElsewhere = false;
  };
  /// Reports a finding with the severity that its example earns.
  void report(Charge charge, Example &example);
  void report(Charge charge, Certainty certainty);
  /// Reports a case in which `condition` leaves the results of `event`
  /// undefined.
  void reportUndefined(const Event &event, Expr condition, Witness witness);
  /// Remarks that no step or divisor is zero with the defaults of `set`. There
  /// is one such remark at most, and none if the rule finds a fault.
  void noteDefaults(NodeId node, Influence::Set set);
  Hint makeHint(Hint::Kind kind, NodeId node) const {
    return {kind, program[node].origin};
  }
  /// Why nothing is known of `value`.
  Gap::Obstacle explainUnknown(Expr value) const;

  void addGap(Goal goal, NodeId node, Gap gap) {
    ledger.addGap(goal, program[node].origin, std::move(gap));
  }
  void noteSpentBudget() { ledger.isBudgetSpent = true; }
  void addCondition(Goal goal, NodeId node, Formula formula) {
    ledger.add({std::move(formula), program[node].origin, {goal}});
  }
  void addLimits(Goal goal, const Event &event, const Limits &limits) {
    addLimits({goal}, event.node, event.guard, limits);
  }
  /// The proof of `goal` uses the address of `node`, or that it runs where it
  /// does. So it rests on the defaults and premises that reach there. With
  /// `usesReads`, it also takes what was read from memory to be settled. A node
  /// with no event counts too, since a default may be what keeps it from
  /// running.
  void restOn(Goal goal, NodeId node, bool usesReads = true);
  /// The same, if the proof uses only where `node` runs.
  void restOnPath(Goal goal, NodeId node);
  /// The same for every node with `opcode`.
  void restOnEach(Goal goal, Opcode opcode);
  void restOnWorkgroupSize(Goal goal, NodeId node) {
    getBasis(goal, node).defaults |= influences.sizeDefaults;
  }
  void leanOn(Goal goal, Goal premise, NodeId node) {
    ledger.addPremise(goal, premise, program[node].origin);
  }
  /// The proof of `goal` takes the accesses to `object` to be in bounds, or
  /// `only` some of them.
  void leanOnBounds(Goal goal, ObjectId object, NodeId node,
                    const llvm::DenseSet<NodeId> *only = nullptr);

  /// Hands over all that was found.
  Ledger &conclude();
  /// Whether some proof needs a limit for the host.
  bool hasLimits(Property property) const;

  const Program &program;
  Survey &survey;
  const Influences &influences;
  const HostTerms &terms;
  Study &study;
  Trace &trace;
  Algebra &algebra;
  bool lacksValues = false;

private:
  struct Limit {
    Goals goals;
    NodeId node;
    Expr excess;
    /// Where this limit is needed. It stands for limits of several events.
    Guard guard;
    /// The tests of the host's modes that are part of the condition.
    SmallVector<Expr, 1> modes;
  };
  /// What one proof rests on, apart from its own limits.
  struct Basis {
    NodeId first = noNode;
    Influence::Set defaults = 0, premises = 0, reads = 0;
  };

  // Conditions.cpp
  Basis &getBasis(Goal goal, NodeId node);
  void
  addBasis(Goal goal, NodeId node, bool usesReads,
           llvm::function_ref<Influence::Set(const Influence &)> getCauses);
  void addLimits(const Goals &goals, NodeId node, Guard guard,
                 const Limits &more);
  SmallVector<Expr, 1> getModes(Guard guard, Expr excess);
  bool implies(const Limit &stronger, const Limit &weaker);
  void absorb(Limit &stronger, const Limit &weaker);
  bool areTwins(const Limit &left, const Limit &right);
  bool joinTwins(Limit limit);
  void concludeBases();
  void leanOnContents(const Limit &limit);
  void concludeLimit(const Limit &limit);

  Rule rule;
  Properties wanted;
  bool mayRefute;
  Ledger ledger;
  std::vector<Limit> limits;
  std::map<Goal, Basis> bases;
  struct {
    NodeId node = noNode;
    Influence::Set set = 0;
  } noted;
  DenseMap<NodeId, unsigned> searches;
  /// For a node whose witness needs data, the tests that led to it.
  DenseMap<NodeId, const Fact *> testsOfData;
  size_t searchWork = 0, implicationWork = 0;
};

// Each of these is defined in the file of its name.
#define RULE(...)
#define HAZARD(name, ...) void find##name(Inquiry &inquiry);
#include "gpu-validation/Support/Rules.def"

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_INQUIRY_H
