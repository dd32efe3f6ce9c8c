//===- Facts.h - The facts about a binary's entry points ------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_FACTS_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_FACTS_H

#include "SPIRV/BlockLayouts.h"
#include "SPIRV/Reach.h"
#include "ShaderBuilder.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::gpu_validation::import {

/// The size, workgroup variables, bindings, push constants and builtins.
void addInterface(const Module &module, const EntryPoint &entry,
                  ShaderBuilder &builder);

/// The kind of a resource that holds `element`, as ShaderOps.td spells it.
/// Empty for a type that the reader does not know.
StringRef getDescriptorKind(const Binary &binary, spv::StorageClass storage,
                            Id element);

/// The subgroup operations, matrices, barriers, stores and choices among
/// descriptors that the entry point reaches.
void addUses(const Module &module, const EntryPoint &entry,
             ShaderBuilder &builder);

/// The variables of which each invocation has its own.
class PrivateVariables {
public:
  explicit PrivateVariables(const Module &module);
  void addTo(const EntryPoint &entry, ShaderBuilder &builder) const;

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

/// What the binary as a whole needs. Vulkan judges a binary by all that it
/// holds, so these are facts about each of its entry points.
class Declarations {
public:
  explicit Declarations(const Module &module);
  void addTo(const EntryPoint &entry, ShaderBuilder &builder) const;

private:
  bool declares(spv::Capability capability) const;
  void noteUse(spv::Capability capability, const Instruction &use);
  void visitMode(const Instruction &mode);
  void visitFloatControl(const Instruction &mode, StringRef name,
                         unsigned firstVUID);
  void visitVariable(const Instruction &variable);
  void visitStorage(const Instruction &cause, StringRef memory, Id type);
  void visitLayout(const Instruction &cause, StringRef memory, Id block);
  void visitMatrixType(const Instruction &type);
  void visitCode(const Instruction &instruction);
  void visitAtomic(const Instruction &atomic);
  void visitMemoryScope(const Instruction &instruction, Id scope);
  void visitSubgroupOperation(const Instruction &operation);
  void require(const Instruction &cause, ArrayRef<StringRef> anyOf,
               const Twine &purpose, const Twine &vuid);

  struct Need {
    const Instruction *cause;
    SmallVector<std::string, 2> anyOf;
    std::string purpose, vuid;
  };
  const Module &module;
  BlockLayouts baseLayouts{module, BlockLayouts::Alignment::Base};
  BlockLayouts extendedLayouts{module, BlockLayouts::Alignment::Extended};
  bool usesVulkanMemoryModel = false;
  /// Each capability, and the first instruction that is seen to use it.
  llvm::MapVector<uint64_t, const Instruction *> capabilities;
  std::vector<StringRef> extensions;
  std::vector<Need> needs;
  llvm::StringSet<> neededFeatures;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_FACTS_H
