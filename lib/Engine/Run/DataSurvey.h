//===- DataSurvey.h - The data that steers a kernel -----------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_DATASURVEY_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_DATASURVEY_H

#include "Engine/Values/Lanes.h"
#include "gpu-validation/Kernel/Program.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::gpu_validation::engine {

class Survey;

/// What a condition can say of a resource, other than its size.
struct ResourceTerm {
  /// `Highest`, `Lowest`, `Distinct` or `Robust`.
  Formula::Kind kind;
  program::ObjectId object;
  /// As in `Access::member`. It is empty for `Robust`.
  StringRef member;
  Range range;
};

/// Finds the reads whose values become indices. The numbers that their buffers
/// hold when the dispatch starts are for the host to keep, as its values are.
class DataSurvey {
public:
  DataSurvey() = default;
  explicit DataSurvey(const Survey &survey);

  /// Whether the value of `node` reaches an index through nothing but plain
  /// arithmetic, or is compared with such a value. A mask ends that way.
  bool isIndex(program::NodeId node) const { return indices[node]; }
  /// The same, without the values that are only compared.
  bool isInAddress(program::NodeId node) const { return inAddresses[node]; }
  /// Whether an index comes from an atomic sum in `object`, or from a read of
  /// it if it is workgroup memory.
  bool holdsIndices(program::ObjectId object) const { return holders[object]; }

  /// Whether the access `read` takes numbers that have terms, and that no write
  /// of the kernel can touch as long as both are in bounds.
  bool isUnchanged(program::NodeId read) const { return unchanged[read]; }
  /// The datum of the `Host` symbol for a term. These follow the ids of the
  /// program's own host values.
  std::optional<int64_t> findTerm(Formula::Kind kind, program::ObjectId object,
                                  StringRef member = {}) const;
  /// Null for a host value of the program.
  const ResourceTerm *getTerm(int64_t datum) const {
    return datum < firstDatum ? nullptr : &terms[datum - firstDatum];
  }
  ArrayRef<ResourceTerm> getTerms() const { return terms; }

private:
  void findIndices(const Survey &survey);

  llvm::BitVector indices, inAddresses, holders, unchanged;
  std::vector<ResourceTerm> terms;
  int64_t firstDatum = 0;
};

/// Whether `access` adds to a counter, and gives the value before that.
inline bool drawsTicket(const program::Access &access) {
  return access.kind == program::Access::Kind::AtomicUpdate &&
         access.combiner == program::Opcode::Add;
}

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_DATASURVEY_H
