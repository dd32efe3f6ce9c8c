//===- Rule.h - The rules and their ids -----------------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_RULE_H
#define GPU_VALIDATION_SUPPORT_RULE_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace mlir::gpu_validation {

enum class Rule : uint8_t {
#define RULE(name, ...) name,
#include "gpu-validation/Support/Rules.def"
};

/// Such as "workgroup-dimension".
llvm::StringRef getName(Rule rule);
std::optional<Rule> parseRule(llvm::StringRef name);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_RULE_H
