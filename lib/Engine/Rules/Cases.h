//===- Cases.h - A proof for each number of one host value ----------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_CASES_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_CASES_H

#include "Ledger.h"

namespace mlir::gpu_validation::engine {

/// The numbers of a host value from zero to `last`, and what each case needs.
struct Cases {
  /// The value to which the bounds of local memory leave the fewest numbers,
  /// and the axes along which they leave one workgroup. It has at least one of
  /// these.
  static std::optional<Cases> find(const Ledger &ledger, const Program &program,
                                   const HostTerms &terms);

  void state(int64_t number, Dispatch &dispatch) const;
  void add(int64_t number, ArrayRef<Caveat> conditions);
  /// That the value is one of the cases, and what those need for `property`.
  std::vector<Condition> getConditions(Property property,
                                       const HostTerms &terms) const;

  std::optional<program::HostValueId> value = {};
  int64_t last = 0;
  program::Origin origin = {};
  SmallVector<unsigned, 3> singleAxes = {};
  /// The cases in which a property needs a condition.
  std::map<std::pair<Property, Formula>, SmallVector<int64_t>> needs = {};
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_CASES_H
