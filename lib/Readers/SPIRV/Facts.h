//===- Facts.h - The facts about a binary's entry points ------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_FACTS_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_FACTS_H

#include "BlockLayouts.h"
#include "Reach.h"
#include "gpu-validation/Kernel/Kernel.h"
#include "gpu-validation/Vulkan/Features.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::gpu_validation::import {

/// The size, workgroup variables, bindings, push constants and builtins.
void addInterface(const Module &module, const EntryPoint &entry,
                  Kernel &kernel);

/// The kind of a resource that holds `element`, or nullopt for a type that
/// the reader does not know.
std::optional<Binding::Kind>
getDescriptorKind(const Binary &binary, spv::StorageClass storage, Id element);

/// The subgroup operations, matrices, barriers, stores and choices among
/// descriptors that the entry point reaches.
void addUses(const Module &module, const EntryPoint &entry, Kernel &kernel);

/// How much an entry point uses of what its stage has: locations, mesh outputs,
/// the task payload and texel offsets.
class StageAmounts {
public:
  explicit StageAmounts(const Module &module) : module(module) {}
  void addTo(const EntryPoint &entry, Kernel &kernel);

private:
  void measureTypes();
  Quantity getLocations(Id type) const;
  Quantity findEnd(const Instruction &variable, Stage stage) const;
  void addLocations(const EntryPoint &entry, spv::StorageClass storage,
                    Kernel &kernel);

  const Module &module;
  /// The locations that each type takes, once a stage has needed them.
  DenseMap<uint64_t, Quantity> locations;
  /// For a block whose members have locations, one more than the highest.
  DenseMap<uint64_t, Quantity> blockEnds;
};

/// The variables of which each invocation has its own.
class PrivateVariables {
public:
  explicit PrivateVariables(const Module &module);
  void addTo(const EntryPoint &entry, Kernel &kernel) const;

private:
  struct Locals {
    std::string function;
    SmallVector<const Instruction *> variables;
  };
  const Module &module;
  /// The variables that count, at module scope and in functions.
  llvm::DenseSet<const Instruction *> written;
  DenseMap<const Function *, Locals> locals;
};

/// The array lengths and workgroup sizes that specialization leaves without a
/// valid value. They make each entry point of the binary faulty.
class InvalidSizes {
public:
  explicit InvalidSizes(const Module &module);
  void addTo(const EntryPoint &entry, Kernel &kernel) const;

private:
  const Module &module;
  /// The sizes that divide by zero, one for each division.
  std::vector<Scalar> undefinedSizes;
  /// The first array type whose length is not positive, of those that rest on
  /// no default and of those that do.
  std::array<const Instruction *, 2> emptyArrays = {};
};

/// What the binary as a whole needs. Vulkan judges a binary by all that it
/// holds, so these are facts about each of its entry points.
class Declarations {
public:
  explicit Declarations(const Module &module);
  void addTo(const EntryPoint &entry, Kernel &kernel) const;

private:
  bool declares(uint32_t capability) const {
    return capabilities.contains(capability);
  }
  void noteUse(uint32_t capability, const Instruction &use);
  void visitVariable(const Instruction &variable);
  void visitBlock(const Instruction &cause, vulkan::Storage storage, Id type);
  void visitMatrixType(const Instruction &type);
  void visitCode(const Instruction &instruction);
  void visitAtomic(const Instruction &atomic);
  void visitMemoryScope(const Instruction &instruction, Id scope);
  void visitSubgroupOperation(const Instruction &operation);
  void require(const Instruction &cause,
               vulkan::FeatureRequirement requirement);

  const Module &module;
  BlockLayouts layouts{module};
  bool usesVulkanMemoryModel = false;
  /// Each capability, and the first instruction that is seen to use it.
  llvm::MapVector<uint64_t, const Instruction *> capabilities;
  std::vector<StringRef> extensions;
  /// Each requirement, and the first instruction that has it.
  std::vector<std::pair<vulkan::FeatureRequirement, const Instruction *>> needs;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_FACTS_H
