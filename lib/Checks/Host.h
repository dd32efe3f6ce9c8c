//===- Host.h - Holding a kernel's conditions against its host ------------===//
//
// The engine takes numbers and ranges. Relations, which the user states or a
// launch shows, are held against what it gives:
//
// - A condition that follows from them goes away.
// - Where they break one, the kernel is run on examples. A condition is
//   sufficient and need not be necessary, so only such a run can give an error.
// - A finding stands only if its witness keeps them.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_CHECKS_HOST_H
#define GPU_VALIDATION_LIB_CHECKS_HOST_H

#include "Statements.h"
#include "gpu-validation/Checks/AssessmentCache.h"

namespace mlir::gpu_validation {

/// All that is known of one launch of a kernel.
class Host {
public:
  /// Null if no relation bears on the launch.
  static std::unique_ptr<Host> create(const Kernel &kernel,
                                      const LocatedDispatch &launch,
                                      const Device *device,
                                      const Assumptions &assumptions,
                                      AssessmentCache &cache);
  Host(const Kernel &kernel, engine::Dispatch dispatch, const Device *device,
       const Specialization &constants, AssessmentCache &cache)
      : scope(kernel, constants), dispatch(std::move(dispatch)), device(device),
        cache(cache) {}

  std::shared_ptr<const engine::Assessment> assess(uint32_t subgroupSize);

private:
  /// Where a claim stands, given the relations.
  enum class Standing : uint8_t {
    Follows,
    /// The host can keep it, or nothing is known.
    Open,
    SometimesBroken,
    NeverKept,
  };
  class Inquest;

  /// The engine's best proofs, from the ways in which it can be told of the
  /// host.
  std::unique_ptr<Inquest> findBestProofs();
  std::optional<Formula> findParity();
  std::optional<engine::Assessment> proveByCases(bool maySplitParity = true);

  /// `stated` and `more`, with what holds of the terms of those and of `about`.
  Formulas getPremises(ArrayRef<Formula> more, ArrayRef<Formula> about) const;
  /// The premises under which an example is one that the engine can run.
  Formulas getExamplePremises(ArrayRef<Formula> more,
                              ArrayRef<Formula> about) const;
  /// That each buffer in `claim` whose size is the host's to choose is as large
  /// as it can be.
  Formulas getLargestSizes(const Formula &claim) const;
  /// `defaults` are conditions that stay listed, and so may be relied on.
  Standing getStanding(const Formula &claim, const Formulas &defaults);
  bool isLeftToHost(const Formula &claim, const Example &example) const;
  /// The dispatch for the engine. Only `withRanges` does it keep the ranges of
  /// related terms, for which the engine would give no conditions.
  engine::Dispatch narrow(bool withRanges) const;
  bool hasStatedRange(const Formula &term) const;
  bool isRelated(const Formula &term) const { return related.count(term) != 0; }

  HostScope scope;
  engine::Dispatch dispatch;
  /// Null if there is none, or if what is stated passes its limits.
  const Device *device;
  AssessmentCache &cache;
  /// The relations, and then the numbers of the dispatch.
  Formulas stated;
  /// The terms of the relations.
  std::set<Formula> related;
  /// Some relations were read from code, whose callers may keep more.
  bool isReadFromCode = false;
  bool hasAllRelations = true;
  std::map<std::pair<Formula, Formulas>, Standing> standings;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_CHECKS_HOST_H
