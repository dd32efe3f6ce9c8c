//===- HostScope.h - What the terms of formulas mean for one kernel -------===//

#ifndef GPU_VALIDATION_CHECKS_HOSTSCOPE_H
#define GPU_VALIDATION_CHECKS_HOSTSCOPE_H

#include "gpu-validation/Kernel/Assumptions.h"
#include "gpu-validation/Kernel/DataBlock.h"
#include "gpu-validation/Kernel/Kernel.h"

#include <set>

namespace mlir::gpu_validation {

/// The integers of a host value's type.
struct ValueType {
  explicit ValueType(const program::HostValue &value);
  /// Reads what `getName` gives.
  static std::optional<ValueType> parse(StringRef name);
  /// Such as "i32". An extent is a "u31".
  std::string getName() const;
  /// The claims that `term` is not too low, and not too high.
  Formula getLowerLimit(const Formula &term) const;
  Formula getUpperLimit(const Formula &term) const;

  bool isSigned = false;
  unsigned width = 32;

private:
  ValueType() = default;
};

/// A user may call one thing by several names. This gives each thing one term,
/// so that a `Reasoner` can compare names as text.
class HostScope {
public:
  /// Names are looked up among those of one sort.
  enum class Sort : uint8_t {
    Value,
    Constant,
    Resource,
    Contents,
    Offset,
    Stride
  };
  using Name = std::pair<Sort, std::string>;

  /// The offset of a member, or the stride of an array.
  struct Placement {
    int64_t bytes;
    /// The struct that has the member, or the array. Null for a memref.
    const Field *field;
    Location location;
  };

  /// `kernel` has a behaviour, and outlives this.
  HostScope(const Kernel &kernel, const Specialization &constants = {});

  /// The names that `term` needs.
  static SmallVector<Name, 2> getNeededNames(const Formula &term);
  /// All the names that mean one thing.
  std::vector<Name> getKnownNames() const;
  bool knows(const Formula &formula) const;
  /// `formula` with the one term for each thing, and with numbers for layouts
  /// and for constants that are set. A term that is not known stays as it is.
  Formula bind(const Formula &formula) const;
  /// The same for one of `Launch::relations`.
  Formula bindPositions(const Formula &formula) const;

  // These take bound terms and names.
  std::optional<program::HostValueId> findValue(const Formula &term) const;
  std::optional<program::ObjectId> findObject(StringRef name) const;
  /// The argument of an MLIR kernel that is this buffer, or null.
  const Argument *findArgument(StringRef name) const;
  std::optional<int64_t> findDefault(const Formula &term) const;

  const Formula &getTerm(program::HostValueId id) const { return terms[id]; }
  Formula getSize(program::ObjectId id) const;
  /// Null unless `term` is a known `offset` or `stride`.
  const Placement *findPlacement(const Formula &term) const;

  const Kernel &kernel;
  const program::Program &program;

private:
  void addName(Sort sort, StringRef name, const Formula &meaning);
  void addObjects();
  void addValues();
  void addConstants(const Specialization &constants);
  void addPlacement(Sort sort, ArrayRef<std::string> names,
                    const Placement &placement);
  void addPlacements(const Field &field, ArrayRef<std::string> names,
                     int64_t offsetBytes, Location location);
  const Formula *lookup(const Name &name) const;
  Formula bindTerm(const Formula &term) const;

  /// A resource means its `bytes`. A name of two things means nothing.
  std::map<Name, std::optional<Formula>> meanings;
  std::map<Name, Placement> placements;
  std::vector<Formula> terms;
  std::vector<std::string> objectNames;
  std::map<Formula, program::HostValueId> values;
};

/// `formula` with each term replaced by what `replace` makes of it.
Formula replaceTerms(const Formula &formula,
                     function_ref<Formula(const Formula &)> replace);
/// The terms of `formulas`.
std::set<Formula> getTerms(ArrayRef<Formula> formulas);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_HOSTSCOPE_H
