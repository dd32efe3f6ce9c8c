//===- Inquiry.h - What the rules share -----------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_INQUIRY_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_INQUIRY_H

#include "Engine/Refute/Flow.h"
#include "Engine/Refute/Witness.h"
#include "Engine/Run/Defaults.h"
#include "Wording.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::gpu_validation::engine {

/// Collects what one rule finds in one trace. A property is proved unless the
/// rule says otherwise.
class Inquiry {
public:
  Inquiry(Rule rule, Survey &survey, const Defaults &defaults, Trace &trace)
      : program(survey.program), survey(survey), defaults(defaults),
        trace(trace), algebra(trace.algebra), rule(rule) {}

  /// The events of one kind, without those of echoes.
  auto getEvents(Event::Kind kind) const {
    return llvm::make_filter_range(trace.events, [kind](const Event &event) {
      return event.kind == kind && !event.isEcho();
    });
  }
  /// Whether the trace has all values. If it does not, whatever the rule finds
  /// is dropped, and the rule is applied again to a trace that does.
  bool requireValues() {
    lacksValues |= !trace.hasValues;
    return trace.hasValues;
  }

  /// Gives up after a few tries at one node, or many in all.
  std::optional<Witness> findWitness(NodeId node, const Suspicion &suspicion);
  bool maySearch(NodeId node) const;
  /// Whether `property` can no longer be proved, so that only a witness is of
  /// interest.
  bool isLost(Property property) const {
    return found.proofs[property] >= Proof::Unproved;
  }
  /// Whether a certain hazard is known at `node`, so that no other is needed.
  bool isSettled(NodeId node) const;
  /// The lowest lane that surely runs `event` and in which `condition` holds,
  /// or failing that one that may. It is the usual test of a suspicion.
  Truth findLane(Scenario &scenario, const Event &event, Expr condition,
                 unsigned &lane) const;
  /// Whether what `event` gives in `lanes` is used. It needs all values.
  /// If it is used, `user` gets a lane whose value that is.
  Truth isUsed(Scenario &scenario, const Event &event, Mask lanes,
               unsigned *user = nullptr);

  struct Finding {
    NodeId node;
    std::string message;
    /// The property that it breaks.
    std::optional<Property> property = {};
    std::vector<Remark> notes = {};
    /// Completes ", which ...", if known hardware comes to no harm.
    StringRef excuse = {};
    /// More that it rests on than the defaults that reach `node`.
    Defaults::Set defaults = 0;
    std::optional<LaneMisuse> lanes = {};
    bool restsOnIndexWidth = false;
  };
  /// Reports a finding with the severity that its witness earns.
  void report(Finding finding, Witness &witness);
  void report(Finding finding, Hazard::Certainty certainty);
  /// Remarks that `subject` holds with the defaults of `set`. A rule gives one
  /// such remark at most, and none if it finds a hazard.
  void noteDefaults(NodeId node, Defaults::Set set, const Twine &subject);
  Remark makeNote(NodeId node, const Twine &message) const {
    return {program[node].origin, message.str()};
  }

  void addGap(Property property, NodeId node, const Twine &reason);
  void addCondition(Property property, NodeId node, const Twine &condition);
  void addLimits(Property property, const Event &event, const Limits &limits);
  /// The proof of `property` rests on the defaults of `set`.
  void addDefaults(Property property, NodeId node, Defaults::Set set);
  /// The proof of `property` rests on all that `access` takes for granted.
  void addPremises(Property property, const Event &access);
  /// Whether the node of `access` had another address when it first ran.
  bool hasMoved(const Event &access);
  /// Whether `access` is a later step of a walk through memory whose length the
  /// host chooses. A smaller problem may then be all that the kernel is for.
  bool growsWithHost(const Event &access);
  /// Why nothing is known of `value`, and what would help. It completes a
  /// sentence whose subject is the value.
  StringRef explainUnknown(Expr value) const;

  /// Adds all that was found to `assessment`.
  void conclude(Assessment &assessment);

  const Program &program;
  Survey &survey;
  const Defaults &defaults;
  Trace &trace;
  Algebra &algebra;
  bool lacksValues = false;

private:
  struct Limit {
    Property property;
    const Event *event;
    Expr excess;
    /// Where this limit is needed. It stands for limits of several events.
    Guard guard;
  };
  /// What one proof rests on, apart from limits.
  struct Premises {
    NodeId first = noNode;
    Defaults::Set defaults = 0;
    llvm::SmallSetVector<const Symbol *, 4> divisors;
    llvm::SmallPtrSet<const Symbol *, 8> seen;
  };
  void keep(Hazard hazard);
  void wordConditions();
  bool implies(const Limit &stronger, const Limit &weaker);

  Rule rule;
  Assessment found;
  std::vector<Limit> limits;
  std::array<Premises, allProperties.size()> premises;
  DenseMap<NodeId, const Event *> firstAccesses;
  struct {
    NodeId node = noNode;
    Defaults::Set set = 0;
    std::string subject;
  } noted;
  DenseMap<NodeId, unsigned> searches;
  size_t searchWork = 0;
};

inline Property getBoundsProperty(Space space) {
  return space == Space::Private || space == Space::Workgroup
             ? Property::LocalBounds
             : Property::BufferBounds;
}

// Each of these is defined in the file of its name in Rules/.
#define RULE(...)
#define HAZARD(name, ...) void find##name(Inquiry &inquiry);
#include "gpu-validation/Support/Rules.def"

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_INQUIRY_H
