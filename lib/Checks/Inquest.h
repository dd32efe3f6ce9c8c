//===- Inquest.h - One assessment, held against the host's relations ------===//

#ifndef GPU_VALIDATION_LIB_CHECKS_INQUEST_H
#define GPU_VALIDATION_LIB_CHECKS_INQUEST_H

#include "Host.h"
#include "Rehearsal.h"

namespace mlir::gpu_validation {

/// Turns what the engine says of a dispatch into what holds for the host.
class Host::Inquest {
public:
  /// Drops the conditions that follow, and the findings that cannot arise.
  /// `behaviour` is the kernel's, or one that does the same for this host.
  Inquest(Host &host, const std::shared_ptr<const Behaviour> &behaviour,
          engine::Dispatch dispatch);

  /// The properties that have no proof, or one whose condition is broken.
  ptrdiff_t countUndecided() const;
  /// Seeks a fault behind each condition that the host may break.
  void pursueBreaches();
  bool mayOverwriteValues();
  /// If the kernel may overwrite the host's values, no proof stands, and no
  /// fault that such a value leads to is certain.
  void doubtHostValues();
  /// Seeks faults among examples, for the properties that have no proof.
  void trySamples();
  bool isKnown(const Finding &finding) const;
  bool hasError(std::optional<Property> property = {}) const;

  engine::Assessment result;

private:
  /// One claim of a condition, which the host may break.
  struct Breach {
    Caveat condition;
    Formula claim;
    bool isCertain;
  };
  /// A dispatch of the host, and the kernel as it runs there.
  struct Case {
    Example example;
    engine::Dispatch dispatch;
    std::shared_ptr<const Behaviour> behaviour;
  };

  bool leavesRelatedValueOpen(const Finding &finding) const;
  void vetFindings();
  void addOwnConditions();
  void settleConditions();
  void pursue(const Breach &breach);
  /// Keeps of `example` the related terms, and those of `about`.
  Case makeCase(const Example &example, ArrayRef<Formula> about) const;
  /// Null once too many have run.
  std::shared_ptr<const engine::Assessment> run(const Case &which);
  const Rehearsal &rehearse(const Case &which);
  /// Whether the relations allow the data that `witness` needs.
  bool allowsData(const Witness &witness) const;
  /// Whether what a run on `example` has found can arise for a host that keeps
  /// the `open` claims.
  bool canArise(const Finding &finding, const Example &example) const;
  bool isTelling(const Formula &term, int64_t number,
                 const Finding &finding) const;
  bool wantsRehearsal(unsigned seed) const;
  void adopt(Finding finding, const Example &example, bool isCertain);
  void addGap(Property property, program::Origin origin, Gap::Reason reason);

  Host &host;
  const HostScope &scope;
  engine::Dispatch dispatch;
  /// The claims of `addOwnConditions`.
  Formulas granted;
  /// The claims that the host can keep. An example keeps them.
  Formulas open;
  std::vector<Breach> breaches;
  unsigned runs = 0;
  std::map<Example, Rehearsal> rehearsals;
  /// The properties that held in a run that broke one of their conditions.
  std::set<Property> excused;
  /// For all rehearsals together.
  Budget steps{24'000'000};
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_CHECKS_INQUEST_H
