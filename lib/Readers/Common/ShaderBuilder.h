//===- ShaderBuilder.h - Writing shader ops -------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_SHADERBUILDER_H
#define GPU_VALIDATION_LIB_READERS_COMMON_SHADERBUILDER_H

#include "Specializer.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Support/Rule.h"
#include "gpu-validation/Vulkan/Features.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::gpu_validation::import {

/// A name from the input, cut short if it is too long for a message.
StringRef abbreviate(StringRef name);

/// The contents of a `gpu_validation.binding`.
struct Resource {
  Location location;
  StringRef name;
  StringRef kind;
  uint32_t set = 0;
  uint32_t binding = 0;
  Quantity count = 1;
  Quantity bytes = 0;
};

/// Builds the module of one file, a shader at a time. Strings that stand for
/// kinds and stages are spelled as in ShaderOps.td.
class ShaderBuilder {
public:
  ShaderBuilder(MLIRContext &context, StringRef file,
                const Specializer &specializer);

  /// The facts that follow belong to this shader.
  void beginShader(Location location, StringRef name, StringRef stage,
                   StringRef language);

  void setBehaviour(std::shared_ptr<const Behaviour> behaviour);
  void addWorkgroupSize(Location location, const std::array<Quantity, 3> &size,
                        StringRef origin);
  void addSubgroupSize(Location location, const Quantity &size);
  void addWorkgroupVariable(Location location, StringRef name,
                            const vulkan::MemoryLayout &layout,
                            bool aliased = false);
  /// `function` declares the variable, and is empty for one at module scope.
  void addPrivateVariable(Location location, StringRef name,
                          const Quantity &bytes, StringRef function = {});
  void addBinding(const Resource &resource);
  void addPushConstants(Location location, const Quantity &bytes);
  void addFeature(Location location, ArrayRef<StringRef> anyOf,
                  const Twine &purpose, StringRef vuid = {});
  /// Adds nothing for a requirement that every device meets.
  void addFeature(Location location,
                  const vulkan::FeatureRequirement &requirement);
  void addAmount(Location location, StringRef kind, const Quantity &value);
  void addMatrixUse(Location location, const std::array<Quantity, 3> &shape,
                    ArrayRef<StringRef> components, bool workgroupScope);
  void addStageUse(Location location, StringRef subject,
                   ArrayRef<StringRef> stages, StringRef vuid = {});
  void addStageUse(Location location,
                   const vulkan::StageRestriction &restriction);
  FaultOp addFault(Location location, Rule rule, StringRef certainty,
                   const Twine &message, StringRef vuid = {});
  void addClue(FaultOp fault, Location location, const Twine &message);
  /// Adds a fact whose builder needs no help.
  template <typename FactOp, typename... Args>
  FactOp add(Location location, Args &&...args) {
    ++factCount;
    return FactOp::create(builder, location, std::forward<Args>(args)...);
  }

  /// Null for an empty string.
  StringAttr getOptionalString(StringRef text);
  /// Such as "the defaults of A (id 0) and B (id 1)".
  std::string describe(const Defaults &defaults) const;
  /// Whether there are more facts than a file may have.
  bool isFull() const;
  /// The error for a file that is full, or that takes too long to explore.
  llvm::Error refuseAsTooLarge() const;
  ImportedShaders finish();

private:
  IntegerAttr getValue(const Quantity &number);
  ArrayAttr getConstants(const Defaults &defaults);

  OpBuilder builder;
  StringRef file;
  const Specializer &specializer;
  OwningOpRef<ModuleOp> module;
  Behaviours behaviours;
  /// Each symbol, and how many names were derived from it.
  llvm::StringMap<unsigned> symbols;
  size_t factCount = 0;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_READERS_COMMON_SHADERBUILDER_H
