//===- Proof.cpp - What is proved of a kernel -----------------------------===//

#include "gpu-validation/Support/Proof.h"
#include "llvm/ADT/STLForwardCompat.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

StringRef gpu_validation::getName(Property property) {
  static constexpr StringLiteral names[] = {"barriers",      "workgroup_races",
                                            "buffer_races",  "local_bounds",
                                            "buffer_bounds", "initialization"};
  return names[to_underlying(property)];
}

StringRef gpu_validation::getName(Proof proof) {
  static constexpr StringLiteral names[] = {"proved", "conditional", "unproved",
                                            "violated"};
  return names[to_underlying(proof)];
}

std::optional<Property> gpu_validation::parseProperty(StringRef name) {
  for (Property property : allProperties)
    if (getName(property) == name)
      return property;
  return std::nullopt;
}

std::optional<Proof> gpu_validation::parseProof(StringRef name) {
  for (Proof proof :
       {Proof::Proved, Proof::Conditional, Proof::Unproved, Proof::Violated})
    if (getName(proof) == name)
      return proof;
  return std::nullopt;
}
