//===- Causes.h - Findings that have one cause ----------------------------===//

#ifndef GPU_VALIDATION_LIB_REPORT_CAUSES_H
#define GPU_VALIDATION_LIB_REPORT_CAUSES_H

#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Report/Variants.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace mlir::gpu_validation {

/// Keeps its keys in the order in which they came.
template <typename Value>
using OrderedMap =
    llvm::MapVector<std::string, Value, std::map<std::string, unsigned>>;

/// What the inputs, variants and devices of a report are called.
struct Names {
  explicit Names(const Report &report);
  /// Such as "sum.comp [HALF=1]".
  std::string getInput(const Result &result) const {
    return variants.get(result.file, result.variant);
  }

  VariantNames variants;
  /// By their index.
  std::vector<std::string> devices;
};

/// The findings of one rule at one place that differ only in their numbers and
/// their device.
struct Cause {
  struct Occurrence {
    const Result *result;
    const Finding *finding;
  };
  const Finding &getFirst() const { return *occurrences.front().finding; }
  /// Sentences that name the inputs and devices that have it, where the first
  /// finding alone does not tell.
  std::vector<std::string> describeSharers(const Names &names,
                                           bool verbose) const;

  std::vector<Occurrence> occurrences;
};

/// The causes of the findings that are in force, in the report's order.
std::vector<Cause> findCauses(const Report &report, const Names &names);

/// The causes that have one rule and one kind of need, wherever they lie.
struct Topic {
  /// One of its causes shows enough, and the others can be just listed.
  bool isFoldable() const;

  std::vector<const Cause *> causes;
  /// The rule's summary, if the findings name no need.
  std::string need;
  bool hasNeed = false;
};
std::vector<Topic> findTopics(llvm::ArrayRef<Cause> causes);
/// A row for each topic, with the worst and most common first.
void printTopics(llvm::ArrayRef<Topic> topics, const Names &names, size_t width,
                 llvm::raw_ostream &os);

/// `message` up to where it turns to what `device` offers.
llvm::StringRef dropDeviceClause(llvm::StringRef message,
                                 llvm::StringRef device);
/// Such as "a, b, c and 5 more".
std::string formatSome(llvm::ArrayRef<std::string> items, size_t most);
/// Each device of a longer list is not named.
constexpr size_t maxDevicesNamed = 32;

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_REPORT_CAUSES_H
