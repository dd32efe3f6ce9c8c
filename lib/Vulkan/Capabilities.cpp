//===- Capabilities.cpp - SPIR-V capabilities in Vulkan -------------------===//

#include "gpu-validation/Vulkan/Capabilities.h"

#include <array>

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
// Lets the tables name features without their scope.
#define FEATURE(name) [[maybe_unused]] constexpr Feature name = Feature::name;
#include "gpu-validation/Device/Fields.def"

template <Feature... features>
constexpr std::array<Feature, sizeof...(features)> anyOf = {features...};

struct CapabilityRow {
  uint32_t number;
  Enablers enablers;
};
} // namespace

static constexpr CapabilityRow capabilities[] = {
#define ALWAYS(number, name) {number, {#name}},
#define CAPABILITY(number, name, ...) {number, {#name, anyOf<__VA_ARGS__>}},
#define SUBGROUP(number, name, bit) {number, {#name, {}, SubgroupFeature::bit}},
#define FORBIDDEN(number, name) {number, {#name, {}, std::nullopt, true}},
#include "Capabilities.def"
};

static constexpr Enablers extensions[] = {
#define SPIRV_EXTENSION(name, ...) {#name, anyOf<__VA_ARGS__>},
#define FORBIDDEN_EXTENSION(name) {#name, {}, std::nullopt, true},
#include "Capabilities.def"
};

std::optional<Enablers> gpu_validation::lookupCapability(uint32_t capability) {
  for (const CapabilityRow &row : capabilities)
    if (row.number == capability)
      return row.enablers;
  return std::nullopt;
}

std::optional<Enablers> gpu_validation::lookupExtension(StringRef extension) {
  for (const Enablers &row : extensions)
    if (row.name == extension)
      return row;
  return std::nullopt;
}
