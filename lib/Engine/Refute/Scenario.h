//===- Scenario.h - One concrete case of a trace --------------------------===//
//
// A scenario gives numbers to the host values, the workgroup id and the
// counters of loops. Whatever then evaluates to a number is certain for that
// case.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_SCENARIO_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_SCENARIO_H

#include "Engine/Run/Trace.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <memory>

namespace mlir::gpu_validation::engine {

/// Whether something happens in a scenario, from the weakest claim up.
enum class Truth : uint8_t { No, Unknown, WithSomeData, Yes };

/// A number, or why there is none.
struct Evaluation {
  /// `Yes` if the number is known.
  Truth truth = Truth::Yes;
  int64_t number = 0;

  explicit operator bool() const { return truth == Truth::Yes; }
};

/// The write that a read of workgroup or private memory sees.
struct Writer {
  /// `No` if nothing has written there.
  Truth truth = Truth::No;
  const Event *event = nullptr;
  unsigned lane = 0, part = 0;
  /// An atomic operation may have changed the value since.
  bool isUpdated = false;
};

class Scenario {
public:
  /// What a host value that is not set stands for.
  enum class Sizes : uint8_t { Unknown, Round, Ragged };

  Scenario(Trace &trace, Sizes sizes) : trace(&trace), sizes(sizes) {}

  void set(const Symbol &symbol, int64_t number);
  Scenario with(const Symbol &symbol, int64_t number) const;
  /// The same workgroup and iterations, as far as they are set, for any host.
  Scenario withoutHost() const;

  /// Whether all lanes have one evaluation. A value that a workgroup shares may
  /// still be missing in an idle lane.
  static bool isShared(const Traits &traits) {
    return traits.level != Level::Lane &&
           (traits.sources & (FromLocal | FromSubgroup)) == 0;
  }
  Evaluation evaluate(Expr value, unsigned lane);
  Truth holds(Expr condition, unsigned lane);
  Truth holds(Guard guard, unsigned lane);
  /// The lanes in which `condition` holds with at least the truth `least`.
  Mask findLanes(Expr condition, Truth least);
  Truth runs(const Event &event, unsigned lane);
  /// Whether an index is surely outside its fixed extent. What follows from
  /// that is no finding of its own.
  bool isOutOfBounds(const Event &access, unsigned lane);
  /// Whether the address of `load` is known to lie outside its object.
  bool liesOutside(const Symbol &load, unsigned lane);
  Writer findWriter(const Symbol &load, unsigned lane);
  /// The lane that `shuffled` reads, unless it is unknown or absent.
  std::optional<unsigned> getSourceLane(const Symbol &shuffled, unsigned lane);
  /// A hash that two values share if they are equal whatever the data.
  uint64_t getFingerprint(Expr value, unsigned lane, unsigned depth = 0);

  /// Whether some test that was read asks for more than a large problem.
  bool needsMode() const;
  /// Counts all that `other` has read as read here too.
  void addReadings(const Scenario &other);

  std::array<int64_t, 3> getGroup();
  Trace &getTrace() const { return *trace; }

  /// A dispatch whose group count is not stated has at least so many groups.
  std::array<int64_t, 3> leastGroups = {1, 1, 1};
  /// If set, each number in a buffer that is only read has these bits.
  std::optional<int64_t> datum;
  /// The first read that found it, and whether a read of another buffer did.
  const Symbol *datumRead = nullptr;
  bool readsSeveralBuffers = false;
  /// A test of something from these may go either way in each lane.
  Sources freeTests = 0;
  /// The host values that were read, with the numbers that they had.
  llvm::MapVector<const Symbol *, int64_t> hostValuesRead;

  /// The unstated values whose product was too large to be evaluated.
  llvm::SmallSetVector<const Symbol *, 4> tooLarge;
  /// Some test holds only because a host value has one of a few numbers.
  bool needsSpecialValue = false;
  /// A host value was chosen because the events do not run at a large size.
  bool avoidsLargeSize = false;

private:
  Evaluation evaluate(const Sum &sum, unsigned lane);
  Evaluation addTerms(const Sum &sum, unsigned lane);
  Truth holdsAsFact(Expr condition, unsigned lane);
  Evaluation compute(const Symbol &symbol, unsigned lane);
  /// What a comparison gives whatever its unknown terms are, if that is one
  /// thing.
  std::optional<bool> decideByRange(const Symbol &test, unsigned lane);
  Evaluation evaluateLeaf(const Symbol &symbol);
  Evaluation evaluateLoad(const Symbol &load, unsigned lane);
  void noteTest(const Symbol &test, bool isOperandZero);
  Truth reaches(const Iteration &iteration, unsigned lane);

  /// The lanes of one write, by the byte at which each starts.
  struct Footprint {
    std::vector<std::pair<int64_t, unsigned>> lanes;
    /// The weakest claim that can be made of a lane whose address is unknown.
    Truth elsewhere = Truth::Yes;
  };
  const Footprint &getFootprint(const Event &write);

  Trace *trace;
  Sizes sizes;
  DenseMap<const Symbol *, int64_t> numbers;
  DenseMap<std::pair<const Sum *, unsigned>, Evaluation> evaluations;
  /// The truth of those facts of a list that all lanes share.
  DenseMap<const Fact *, Truth> sharedFacts;
  DenseMap<std::pair<const Symbol *, unsigned>, uint64_t> fingerprints;
  /// Copies of a scenario share them.
  DenseMap<const Event *, std::shared_ptr<const Footprint>> footprints;
  /// How many writes and lanes `findWriter` has looked at.
  size_t writesSeen = 0;
  /// The tests of host values that were read, and the values in them.
  llvm::SmallPtrSet<const Symbol *, 4> tests, testedAsSize, testedAsMode;
  unsigned depth = 0;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_SCENARIO_H
