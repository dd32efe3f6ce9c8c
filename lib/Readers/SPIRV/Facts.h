//===- Facts.h - What SPIR-V needs of a device ----------------------------===//
//
// These read a binary, and the spirv dialect once Readers/MLIR/SPIRV has
// spelled it as instructions. Only `InvalidSizes` and `Declarations` are for
// binaries alone.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_FACTS_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_FACTS_H

#include "BlockLayouts.h"
#include "Reach.h"
#include "gpu-validation/Kernel/Kernel.h"
#include "gpu-validation/Vulkan/Features.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::gpu_validation::spirv_reader {

/// The workgroup variables, bindings, push constants and builtins.
void addInterface(const Module &module, const EntryPoint &entry,
                  Kernel &kernel);

/// The kind of a resource that holds `element`, or nullopt for a type that
/// the reader does not know.
std::optional<Binding::Kind>
getDescriptorKind(const Binary &binary, spv::StorageClass storage, Id element);

/// The subgroup operations, matrices, barriers, stores and choices among
/// descriptors in `functions`, whose callees come first. What depends on the
/// stage is left to `Needs::requireInStage`.
void addUses(const Module &module, ArrayRef<const Function *> functions,
             Needs &needs);

/// The offsets with which `functions` read images.
void addTexelOffsets(const Module &module, ArrayRef<const Function *> functions,
                     Needs &needs);

/// How much an entry point uses of what its stage has: locations, mesh outputs
/// and the task payload.
class StageAmounts {
public:
  explicit StageAmounts(const Module &module);
  void addTo(const EntryPoint &entry, Kernel &kernel) const;

private:
  void measureTypes();
  Quantity getLocations(Id type) const;
  Quantity findEnd(const Instruction &variable, Stage stage) const;
  void addLocations(const EntryPoint &entry, spv::StorageClass storage,
                    Kernel &kernel) const;

  const Module &module;
  /// The locations that each type takes, if anything has a location.
  DenseMap<uint64_t, Quantity> locations;
  /// For a block whose members have locations, one more than the highest.
  DenseMap<uint64_t, Quantity> blockEnds;
};

/// The variables of which each invocation has its own.
class PrivateVariables {
public:
  explicit PrivateVariables(const Module &module);
  /// Those of `entry` at module scope.
  void addGlobals(const EntryPoint &entry, Needs &needs) const;
  void addLocals(const Function &function, Needs &needs) const;

private:
  struct Locals {
    std::string function;
    SmallVector<const Instruction *> variables;
  };
  void add(const Instruction &variable, StringRef function, Needs &needs) const;

  const Module &module;
  /// The variables that count, at module scope and in functions.
  llvm::DenseSet<const Instruction *> written;
  DenseMap<const Function *, Locals> locals;
};

/// A variable, or a pointer type, that leads to a block or an array of them.
struct BlockUse {
  vulkan::Storage storage;
  Id type;
};

/// The features that Vulkan's "Runtime SPIR-V Validation" asks of single
/// instructions, in any stage and beyond their capabilities.
class Requirements {
public:
  using List = SmallVector<vulkan::FeatureRequirement, 2>;
  explicit Requirements(const Module &module);
  /// Some may be empty.
  List ofGlobal(const Instruction &global) const;
  List ofCode(const Instruction &instruction) const;
  std::optional<BlockUse> getBlock(const Instruction &global) const;
  /// Adds a doubt if `entry` has float controls that not every device can mix.
  void addMixedFloatControls(const EntryPoint &entry, Needs &needs) const;

  const BlockLayouts layouts;

private:
  List ofBlock(const Instruction &global, BlockUse use) const;
  vulkan::FeatureRequirement ofAtomic(const Instruction &atomic) const;
  vulkan::FeatureRequirement ofMemoryScope(Id scope) const;
  List ofSubgroupOperation(const Instruction &operation) const;

  const Module &module;
  const Binary &binary;
  bool usesVulkanMemoryModel = false;
};

/// The type of a scalar, or of the components of a vector.
vulkan::NumberType getNumberType(const Binary &binary, Id type);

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
  void visitGlobal(const Instruction &global);
  void visitBlock(const Instruction &cause, BlockUse use);
  void require(const Instruction &cause,
               vulkan::FeatureRequirement requirement);

  const Module &module;
  Requirements requirements{module};
  /// Each capability, and the first instruction that is seen to use it.
  llvm::MapVector<uint64_t, const Instruction *> capabilities;
  std::vector<StringRef> extensions;
  /// Each requirement, and the first instruction that has it.
  std::vector<std::pair<vulkan::FeatureRequirement, const Instruction *>> needs;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_FACTS_H
