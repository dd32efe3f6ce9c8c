//===- Hovers.h - What is shown over kernels, buffers and structs ---------===//

#ifndef GPU_VALIDATION_LIB_SERVER_HOVERS_H
#define GPU_VALIDATION_LIB_SERVER_HOVERS_H

#include "Analysis.h"

#include <mutex>

namespace mlir::gpu_validation::server {

class HoverCollector {
public:
  explicit HoverCollector(const Task &task) : task(task) {}

  /// Notes the layouts of a variant, and where its kernels are. Several threads
  /// may call it at once.
  void inspect(const Job &job, const Input &input);
  /// The texts for the kernels of `report`, and then those for the layouts.
  std::vector<HoverText> finish(const Report &report, Spans &spans);

private:
  struct Layouts {
    std::string file;
    Variant variant;
    std::vector<HoverText> texts = {};
  };

  const Task &task;
  std::mutex mutex;
  /// By their jobs, and so in the order of the variants.
  std::map<const Job *, Layouts> layouts;
  std::map<std::string, SourceLocation> kernelPlaces;
};

} // namespace mlir::gpu_validation::server

#endif // GPU_VALIDATION_LIB_SERVER_HOVERS_H
