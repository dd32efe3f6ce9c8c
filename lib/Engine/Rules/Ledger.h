//===- Ledger.h - What each proof rests on --------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_LEDGER_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_LEDGER_H

#include "Engine/Prove/Formulas.h"

#include <bitset>

namespace mlir::gpu_validation::engine {

using Properties = std::bitset<allProperties.size()>;
inline size_t getIndex(Property property) {
  return static_cast<size_t>(property);
}

/// One property of one object.
struct Goal {
  /// All objects; memory that is no object, such as an image; and all private
  /// variables.
  static constexpr ObjectId everything = ~0U, elsewhere = everything - 1,
                            variables = everything - 2;

  bool operator==(const Goal &other) const {
    return property == other.property && object == other.object;
  }
  bool operator<(const Goal &other) const {
    return std::tie(property, object) < std::tie(other.property, other.object);
  }
  /// Whether what is said of either bears on the other.
  bool meets(const Goal &other) const {
    return property == other.property &&
           (object == other.object || object == everything ||
            other.object == everything);
  }

  Property property;
  ObjectId object = everything;
};
/// That `object` is written before it is used. All private variables have one
/// such goal, since copies hand on what is unwritten.
inline Goal getInitialization(const Program &program, ObjectId object) {
  return {Property::Initialization,
          program.objects[object].space == Space::Private ? Goal::variables
                                                          : object};
}
using Goals = SmallVector<Goal, 2>;
/// Adds those of `more` that `goals` lacks.
void addGoals(Goals &goals, ArrayRef<Goal> more);

struct Condition {
  Formula formula;
  program::Origin origin;
  Goals goals;
  /// The goals need it only where these hold.
  std::vector<Formula> given = {};
};

/// A property starts unproved. It is decided once a rule has examined it, has
/// left no gap, and leans on nothing that is not decided.
class Ledger {
public:
  explicit Ledger(const Program &program) : program(&program) {}

  struct Entry {
    Finding finding;
    /// What it breaks.
    std::optional<Goal> goal;
    /// What is left of it if its witness turns out not to count.
    Gap gap = {Gap::Reason::OpenWarning};
    /// A run has shown the fault, though no harm that comes of it.
    bool isHarmlessInRun = false;
    /// Ranges show the fault, but only a run can give the witness its numbers.
    bool lacksFigures = false;

    /// Of two findings at one place, the one with the lower rank is kept.
    std::pair<Certainty, bool> getRank() const {
      return {finding.getCertainty(), isHarmlessInRun};
    }
  };

  /// Keeps the surest finding for each rule and place.
  void add(Entry entry);
  void add(Condition condition);
  void addGap(Goal goal, program::Origin origin, Gap gap);
  void addPremise(Goal goal, Goal premise, program::Origin origin);
  /// The proof of `goal` reads `block`, which no written buffer may overlap.
  /// That condition is listed for `goal` only if the buffers' races are
  /// undecided, since it is otherwise listed for those.
  void addUniform(Goal goal, ObjectId block) {
    uniforms.emplace_back(goal, block);
  }
  /// Whether `property` and all that it leans on have a proof.
  bool isDecided(Property property) const;
  /// The conditions of `property` and of all that it leans on.
  SmallVector<const Condition *> getConditions(Property property) const;
  /// Whether `property` leans on barriers, initialization or local memory that
  /// have no proof.
  bool leansOnOpenLocal(Property property) const;
  /// Takes from `other` what it says of the `wanted` properties, and of none.
  void take(Ledger &other, Properties wanted);

  /// The proof by its own gaps, findings and conditions alone.
  Proof getOwnProof(Goal goal) const;
  /// The properties that have conditions, and lean on nothing that is open.
  Properties getConditional() const;
  /// Whether `property` is unproved, although nothing speaks against it.
  bool hasOnlyGaps(Property property) const;
  /// Takes from `other` the proof of each `wanted` property that it decides, in
  /// place of any that has failed here. Returns those properties.
  Properties replaceProofs(Ledger &other, Properties wanted);
  /// The conditions that the properties other than `property` need.
  std::vector<Formula>
  getOtherConditions(std::optional<Property> property) const;
  /// Follows the premises, and fills in all of `assessment` but its work.
  void settle(const HostTerms &terms, Assessment &assessment);

  Properties examined;
  /// Some rule left code unexamined for want of work.
  bool isBudgetSpent = false;
  std::vector<Entry> entries;
  std::vector<Condition> conditions;
  struct GoalGap {
    Goal goal;
    program::Origin origin;
    Gap gap;
  };
  std::vector<GoalGap> gaps;

private:
  struct Premise {
    Goal goal, premise;
    program::Origin origin;
  };
  void spreadGaps();
  Goals getReach(Property property) const;

  const Program *program;
  std::vector<Premise> premises;
  std::vector<std::pair<Goal, ObjectId>> uniforms;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_LEDGER_H
