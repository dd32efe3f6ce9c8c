//===- Wording.h - Phrases that messages share ----------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RULES_WORDING_H
#define GPU_VALIDATION_LIB_ENGINE_RULES_WORDING_H

#include "Engine/Refute/Scenario.h"
#include "gpu-validation/Support/Prose.h"

namespace mlir::gpu_validation::engine {

/// Such as "'tile'", or "a buffer" if the object has no name.
std::string formatObject(const program::Object &object);
/// Such as "invocation (3, 0, 0)". It names any workgroup but the first, and
/// with `withGroup` the first too.
std::string formatInvocation(Scenario &scenario, unsigned lane,
                             bool withGroup = false);
/// Such as "element [2, 5] of 'tile'". Of an access to several elements, it
/// names the element that lies `bytesIn` from the first.
std::string formatElement(Scenario &scenario, const Event &access,
                          unsigned lane, int64_t bytesIn = 0);
/// Such as "with rows = 5, ", or nothing if the scenario read no host value.
std::string formatHostValues(Scenario &scenario);
/// Such as "'rows' and 'columns' are not zero".
std::string formatNonzero(Trace &trace, ArrayRef<const Symbol *> values);
/// The sentence for `excess <= 0`, such as "'entries' is at most 256".
std::string formatLimit(Trace &trace, Expr excess);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RULES_WORDING_H
