//===- Race.h - The search for a witness of one conflict ------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_RACE_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_RACE_H

#include "Engine/Prove/Overlap.h"
#include "RaceWitness.h"

namespace mlir::gpu_validation::engine {

class Race {
public:
  Race(Inquiry &inquiry, Ordering &ordering, const Conflict &conflict);
  bool run(bool isQuiet);

private:
  /// A lane of the earlier access, and one of the later.
  struct Pair {
    unsigned first, second;
    Truth truth;
    /// How many bytes after the later access the earlier one starts.
    int64_t lead;
  };

  bool mayFindLanes();
  Truth test(Scenario &scenario);
  void findPairs(Scenario &early, Scenario &late);
  bool isSurelyUnordered(Scenario &scenario, Pair pair);

  // RaceExcuses.cpp
  bool storesByGroup();
  bool storeSameValue(Scenario &early, Scenario &late, const Event &left,
                      const Event &right, Pair pair);
  bool alwaysStoreAlike(const Event &left, const Event &right);
  Witness::Excuse findExcuse(Scenario &early, Scenario &late);

  Inquiry &inquiry;
  Trace &trace;
  Ordering &ordering;
  const Conflict &conflict;
  const Event &earlier, &later;
  Stretch first, second;
  /// The read whose address comes from data, if there is one.
  const Event *lookup = nullptr;
  /// The two update one element that data chooses, and the data is all equal.
  bool isUpdate = false;
  /// There are barriers between the two, and they treat all lanes alike.
  bool hasEvenBarriers = false;
  /// The pairs of the last scenario, the best first.
  std::vector<Pair> pairs;
  /// The other workgroup, and whether it makes the earlier access.
  std::optional<Scenario> neighbour;
  bool isNeighbourEarlier = false;
  /// The excuse may not hold in other workgroups, or for other values of the
  /// host.
  bool mayHarmElsewhere = false;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_RACE_H
