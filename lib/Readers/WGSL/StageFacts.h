//===- StageFacts.h - A WGSL stage's interface and textures ---------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_STAGEFACTS_H
#define GPU_VALIDATION_LIB_READERS_WGSL_STAGEFACTS_H

#include "Readers/Common/Limits.h"
#include "Resolver.h"
#include "gpu-validation/Kernel/Needs.h"

namespace mlir::gpu_validation::wgsl {

/// Writes what an entry point passes between stages, how it pairs textures with
/// samplers, and what it does that WebGPU's compatibility mode lacks.
struct StageFacts {
  void add(const Declaration &function, const EntryPoint &entry,
           const Dependencies &reach) const;

  /// These are the parts of `add`. The last is in TextureUses.cpp.
  void addInterface(const Declaration &function, const Function &resolved,
                    bool isVertex, bool isInput) const;
  void addNames(const Declaration &declaration) const;
  void addTextureUses(const EntryPoint &entry) const;

  Location locate(StringRef place) const {
    return source.locate(place, context);
  }
  /// Says that `subject` needs `core-features-and-limits`.
  void requireCore(Location location, const Twine &subject) const {
    needs.require(Feature::coreFeaturesAndLimits, location, subject);
  }

  const Source &source;
  const TranslationUnit &unit;
  const Resolver &resolver;
  Needs &needs;
  MLIRContext &context;
  Budget &budget;
};

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_STAGEFACTS_H
