//===- Ledger.h - What a run has found and has spent ----------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_LEDGER_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_LEDGER_H

#include "Value.h"
#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace mlir::gpu_validation::engine::machine {

/// The steps that a run may take, and the memory that it may fill with them.
class Meter {
public:
  explicit Meter(size_t limit)
      : mostSteps(std::min<size_t>(limit, INT32_MAX)),
        mostBytes(std::min<size_t>((32 << 20) + (32 * mostSteps), 1 << 30)) {}

  /// These two return whether the run may go on.
  bool spend(size_t count) {
    steps = llvm::SaturatingAdd(steps, count);
    return !isSpent();
  }
  bool allocate(size_t count) {
    bytes += count;
    return !isSpent();
  }
  bool isSpent() const { return steps > mostSteps || bytes > mostBytes; }
  size_t getSteps() const { return std::min(steps, mostSteps); }

private:
  size_t mostSteps, mostBytes, steps = 0, bytes = 0;
};

struct Occurrence {
  Incident incident;
  Basis basis = 0;
  /// The step at which it happened.
  size_t step = 0;
};

/// Keeps the best incident for each kind and pair of nodes, and follows the bad
/// values that incidents give to their uses.
class Ledger {
public:
  Ledger(const Program &program, const Experiment &experiment, Meter &meter)
      : program(program), experiment(experiment), meter(meter) {}

  void report(const Occurrence &occurrence);
  /// Reports an incident that gives a bad value, and returns the value's mark.
  Mark spoil(const Occurrence &occurrence);

  Mark unite(Mark left, Mark right) {
    if (left == 0 || right == 0 || left == right)
      return left | right;
    return add({left, right});
  }
  /// The same incidents, whose values came this far only on `basis`.
  Mark qualify(Mark mark, Basis basis) {
    return mark == 0 || (basis & ~sets[mark].basis) == 0
               ? mark
               : add({mark, 0, 0, basis});
  }
  /// Lets the incidents of `mark` reach `node` in invocation `lane`.
  void use(Mark mark, NodeId node, unsigned lane, Basis basis);

  llvm::ArrayRef<Occurrence> getKept() const { return kept; }
  std::vector<Incident> getIncidents() const;

private:
  struct Set {
    Mark left = 0, right = 0;
    /// One more than an index into `sources`, or zero.
    uint32_t source = 0;
    Basis basis = 0;
    /// A bit for each basis on which the set has been used.
    uint8_t uses = 0;
  };
  Mark add(Set set);
  /// The better witness has the lower rank.
  using Rank = std::tuple<bool, bool, bool, Basis, bool>;
  Rank getRank(const Occurrence &occurrence, bool isUsed = false) const;

  const Program &program;
  const Experiment &experiment;
  Meter &meter;
  /// The second set holds incidents that can no longer change the result.
  std::vector<Set> sets = {{}, {}};
  std::deque<Occurrence> sources;
  std::vector<Occurrence> kept;
  llvm::DenseMap<std::tuple<unsigned, NodeId, NodeId>, size_t> positions;
};

} // namespace mlir::gpu_validation::engine::machine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_LEDGER_H
