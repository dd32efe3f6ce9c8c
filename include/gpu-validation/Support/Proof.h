//===- Proof.h - What is proved of a kernel -------------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_PROOF_H
#define GPU_VALIDATION_SUPPORT_PROOF_H

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace mlir::gpu_validation {

enum class Property : uint8_t {
  /// Every invocation of a workgroup reaches each barrier, or none does.
  Barriers,
  WorkgroupRaces,
  BufferRaces,
  /// Accesses to workgroup and private memory stay in bounds.
  LocalBounds,
  BufferBounds,
  /// No value that was never written reaches a store to a buffer, an address or
  /// a branch.
  Initialization,
};

inline constexpr std::array allProperties = {
    Property::Barriers,    Property::WorkgroupRaces, Property::BufferRaces,
    Property::LocalBounds, Property::BufferBounds,   Property::Initialization};

/// From best to worst.
enum class Proof : uint8_t {
  /// This is also the answer where there is nothing to prove.
  Proved,
  /// It holds as long as the host keeps the conditions.
  Conditional,
  Unproved,
  Violated,
};

/// The keys and values of the JSON report: "buffer_bounds", "conditional".
llvm::StringRef getName(Property property);
llvm::StringRef getName(Proof proof);
std::optional<Property> parseProperty(llvm::StringRef name);
std::optional<Proof> parseProof(llvm::StringRef name);

/// A proof for each property.
class Proofs {
public:
  Proof operator[](Property property) const {
    return proofs[static_cast<size_t>(property)];
  }
  /// Makes the proof of `property` no worse than unproved, since the finding
  /// that broke it is in doubt.
  void doubt(Property property) {
    Proof &current = proofs[static_cast<size_t>(property)];
    current = std::min(current, Proof::Unproved);
  }
  /// Makes the proof of `property` no better than `proof`.
  void weaken(Property property, Proof proof) {
    Proof &current = proofs[static_cast<size_t>(property)];
    current = std::max(current, proof);
  }
  Proof getWorst() const {
    return *std::max_element(proofs.begin(), proofs.end());
  }

private:
  std::array<Proof, allProperties.size()> proofs = {};
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_PROOF_H
