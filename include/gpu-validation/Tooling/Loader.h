//===- Loader.h - Files as IR or as shaders -------------------------------===//

#ifndef GPU_VALIDATION_TOOLING_LOADER_H
#define GPU_VALIDATION_TOOLING_LOADER_H

#include "gpu-validation/Readers/MLIR/Kernels.h"
#include "gpu-validation/Tooling/Source.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/ThreadPool.h"

#include <mutex>

namespace mlir::gpu_validation {

/// How a host that is not written in MLIR dispatches the kernels.
struct HostOptions {
  bool empty() const {
    return workgroupSize.empty() && groups.empty() && problemSize.empty() &&
           bufferLabels.empty();
  }
  /// Says the same in a dispatch op at the end of `module`, unless it is empty.
  void addTo(ModuleOp module) const;
  /// Says the same in a launch of each compute kernel, unless it is empty.
  void addTo(ShaderFile &shaders) const;

  /// Each has one to three axes, or none if it was not given.
  SmallVector<int64_t, 3> workgroupSize, groups, problemSize;
  std::vector<std::string> bufferLabels;
};

/// What all the variants of a source share. It holds MLIR or shaders.
struct ParsedSource {
  StringRef path;
  std::shared_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  ParsedShaders shaders;
};

/// A source, specialized and with the host's options added. It holds verified
/// IR or shaders.
struct Input {
  Kernels analyze(const AnalysisOptions &options) const {
    return shaders ? Kernels(*shaders) : Kernels(*module, options);
  }

  std::shared_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  std::optional<ShaderFile> shaders;
  FoundConstants constants;
};

/// Turns sources into inputs. It may be used from several threads.
class Loader {
public:
  /// Zero `threads` stands for one for each core.
  Loader(const DialectRegistry &registry, unsigned threads);

  /// Tries each of `sources`, which are MLIR bytecode, in a child process. Its
  /// bytes become what the child wrote of the module, or else `fail` gets its
  /// index. No other thread may be at work, since the process is forked.
  void tryBytecode(ArrayRef<Source *> sources,
                   function_ref<void(size_t, llvm::Error)> fail);
  /// `source` is not GLSL, and outlives the result. Bytecode has been tried.
  llvm::Expected<ParsedSource> parse(const Source &source);
  /// With `isOnlyUse`, the MLIR of `parsed` is taken and not copied.
  llvm::Expected<Input> specialize(ParsedSource &parsed,
                                   const Specialization &values,
                                   const HostOptions &host, bool isOnlyUse);
  /// Runs `task` for each index below `count`, in parallel.
  void forEach(size_t count, function_ref<void(size_t)> task);

private:
  const DialectRegistry &registry;
  llvm::DefaultThreadPool pool;
  std::once_flag shaderContextCreated;
  std::shared_ptr<MLIRContext> shaderContext;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_LOADER_H
