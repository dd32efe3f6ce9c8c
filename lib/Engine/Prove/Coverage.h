//===- Coverage.h - Which cells of an object are surely written -----------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_COVERAGE_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_COVERAGE_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

/// Follows the writes to one workgroup or private object, in the trace's order.
/// Whether a barrier lies between a write and a read is for another rule.
class Coverage {
public:
  /// Every access to the object covers whole cells of `cellBytes`.
  Coverage(Trace &trace, ObjectId object, int64_t cellBytes);

  void addWrite(const Event &write);
  /// Makes the cells that `write` fills as much written as those that `read`
  /// takes from `source`. It fails if a cell would be less written than before.
  bool addCopy(const Event &write, Coverage &source, const Event &read);
  void clear();
  /// Whether every cell is written, whatever happens.
  bool isFull() const;
  /// The lanes in which `read` may touch a cell that nobody has written.
  Mask getUncoveredLanes(const Event &read, unsigned splits = 0);
  /// What the host must keep for `read` to stay within a filled prefix.
  std::optional<Limits> findPrefixLimits(const Event &read);

private:
  /// A write to one cell. In workgroup memory it has one lane, which may stand
  /// for the `team` of lanes from there on that all pass its tests or fail
  /// them.
  struct Entry {
    Guard guard;
    unsigned lane = 0, team = 1;
    const Entry *next = nullptr;
  };
  /// The first `bytes` bytes are written, but for those after the byte `last`.
  struct Prefix {
    Expr last;
    /// The facts before the first of its writes, and those of the last.
    const Fact *facts, *newest;
    int64_t bytes;
  };

  /// Whether the tests of `entry` speak for any lane that passes them.
  bool holdsForAll(const Entry &entry) const {
    return entry.guard.mask == 1 &&
           (isPrivate || entry.guard.hasUniformFacts());
  }
  void add(const Entry *&list, Entry entry);
  bool merge(Entry &entry, const Entry &other);
  Expr getCondition(const Entry &entry, const Fact *base);
  bool holdsForWriter(Expr needed, unsigned writer, const Event &read,
                      unsigned lane, int64_t address);
  bool followsFrom(const Entry &write, const Event &read, unsigned lane,
                   int64_t address);
  bool isImplied(const Fact *known, const Fact *needed);
  /// Whether `cell` is already known to be written for every lane of `read`.
  bool isCoveredForAll(int64_t cell, const Event &read);
  bool isCovered(int64_t cell, const Event &read, unsigned lane,
                 int64_t address);
  Mask findUncoveredCells(const Event &read);
  void addToCell(int64_t cell, Entry entry);
  bool isWrittenUnder(int64_t cell, Guard guard);
  void addPrefix(const Event &write);
  bool isInPrefix(const Event &read);
  bool isInFilledList(const Event &read);
  bool repeatsWrite(const Event &read);

  Trace &trace;
  Algebra &algebra;
  bool isPrivate;
  int64_t cellBytes;
  std::vector<const Entry *> cells;
  /// The cells that are written whatever happens, and how many they are.
  llvm::BitVector certain;
  size_t certainCount = 0;
  /// For each cell, some facts under which it was found written for all lanes.
  std::vector<const Fact *> coveredUnder;
  /// The newest writes whose address is not known in each lane.
  SmallVector<const Event *> symbolicWrites;
  SmallVector<Prefix> prefixes;
  DenseMap<std::pair<const Fact *, const Fact *>, bool> implications;
  std::pair<std::pair<const Fact *, const Fact *>, bool> lastImplication = {
      {}, true};
  DenseMap<std::pair<const Fact *, const Fact *>, unsigned> failedMerges;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_COVERAGE_H
