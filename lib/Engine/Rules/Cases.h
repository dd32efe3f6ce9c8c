//===- Cases.h - A proof for each number of one host value ----------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_CASES_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_CASES_H

#include "Engine/Run/Trace.h"
#include "Ledger.h"

namespace mlir::gpu_validation::engine {

/// Some numbers of a host value, and what each case needs.
struct Cases {
  /// The value to which the bounds of local memory leave the fewest numbers,
  /// and the axes along which some proof leaves one workgroup. It has at least
  /// one of these.
  static std::optional<Cases> find(const Ledger &ledger, const Survey &survey,
                                   const HostTerms &terms);
  /// The one host value that sizes a network in workgroup memory, such as a
  /// bitonic sort, with the powers of two that may fit.
  static std::optional<Cases> findNetwork(Trace &trace);

  void state(int64_t number, Dispatch &dispatch) const;
  /// Notes what `property` needs in the `ledger` of one case.
  void add(int64_t number, Property property, const Ledger &ledger);
  /// Notes a fault of one case, which the host may never dispatch.
  void addFault(int64_t number, Ledger::Entry fault, const HostTerms &terms);
  /// That the value is one of the cases, and what those need for `property`.
  std::vector<Condition> getConditions(Property property,
                                       const HostTerms &terms) const;

  std::optional<program::HostValueId> value = {};
  int64_t first = 0, last = 0;
  bool arePowersOfTwo = false;
  program::Origin origin = {};
  SmallVector<unsigned, 3> singleAxes = {};
  /// The cases in which a property needs a condition.
  std::map<std::pair<Property, Formula>, SmallVector<int64_t>> needs = {};
  std::vector<Ledger::Entry> faults = {};
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_CASES_H
