//===- SpecConstant.h - A constant that the host may set ------------------===//

#ifndef GPU_VALIDATION_SUPPORT_SPECCONSTANT_H
#define GPU_VALIDATION_SUPPORT_SPECCONSTANT_H

#include <cstdint>
#include <optional>
#include <string>

namespace mlir::gpu_validation {

/// A specialization constant or an override. It has a name, an id or both.
struct SpecConstant {
  /// As messages show it: "rows (id 3)", "rows" or "id 3".
  std::string spell() const {
    if (!id)
      return name;
    std::string number = "id " + std::to_string(*id);
    return name.empty() ? number : name + " (" + number + ")";
  }

  std::string name;
  std::optional<uint32_t> id = {};
  /// The default, with its type's sign. A boolean is 0 or 1, and a float is its
  /// bits.
  int64_t value = 0;
  /// The default of a float as a decimal number, and otherwise empty.
  std::string floatValue = {};
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_SPECCONSTANT_H
