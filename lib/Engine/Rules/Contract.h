//===- Contract.h - The conditions that are listed in the end -------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_CONTRACT_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_CONTRACT_H

#include "Ledger.h"

namespace mlir::gpu_validation::engine {

/// Keeps the list short, and sees to it that some host can keep it.
class Contract {
public:
  /// `property` needs `condition` itself, or else through a premise.
  void add(const Condition &condition, Property property, bool isOwn);
  /// Drops each condition that another implies, which then takes its place.
  void dropImplied(const HostTerms &terms);

  /// Properties whose conditions cannot be asked of a host.
  struct Refusal {
    Properties properties;
    program::Origin origin;
    Gap::Reason reason;
  };
  std::optional<Refusal> findRefusal(const HostTerms &terms) const;

  /// One caveat for each condition and each property that needs it. Those that
  /// a property needs itself come first.
  std::vector<Caveat> list() const;

private:
  struct Clause {
    Condition condition;
    Properties own, all;
  };
  std::vector<Clause> clauses;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_CONTRACT_H
