//===- Input.h - Files as modules -----------------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_INPUT_H
#define GPU_VALIDATION_LIB_DRIVER_INPUT_H

#include "Options.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ThreadPool.h"

#include <mutex>

namespace mlir::gpu_validation {

/// The bytes of one file, and what they are.
struct Source {
  enum class Kind : uint8_t { MLIR, MLIRBytecode, SPIRV, WGSL };
  Kind kind;
  /// Text is UTF-8, whatever the file's encoding. The identifier is the path.
  std::unique_ptr<llvm::MemoryBuffer> bytes;

  bool isText() const { return kind == Kind::MLIR || kind == Kind::WGSL; }
  bool isShader() const { return kind == Kind::SPIRV || kind == Kind::WGSL; }
};

/// An error's message starts with the path.
llvm::Expected<Source> readSource(StringRef path);

/// A source as verified IR, specialized, with a dispatch op for the host's
/// flags.
struct Input {
  /// Null for a shader, which lives in the loader's context.
  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  FoundConstants constants;
  Behaviours behaviours = Behaviours();
};

/// An error in the input, at a place whose line can be shown.
class LocatedError : public llvm::ErrorInfo<LocatedError> {
public:
  explicit LocatedError(std::vector<Note> messages)
      : messages(std::move(messages)) {}
  void log(raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  /// The error, then its notes.
  std::vector<Note> messages;
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM's name for it.
  static char ID;
};

/// Turns sources into IR. It may be used from several threads.
class Loader {
public:
  Loader(const DialectRegistry &registry, const Options &options);

  llvm::Expected<Input> load(const Source &source,
                             const Specialization &specialization);
  /// Runs `task` for each index below `count`, in parallel.
  void forEach(size_t count, function_ref<void(size_t)> task);

private:
  const DialectRegistry &registry;
  const Options &options;
  llvm::DefaultThreadPool pool;
  std::once_flag shaderContextCreated;
  std::unique_ptr<MLIRContext> shaderContext;
};

/// Lets a context that was made without threads use those of `pool`.
inline void enableThreads(MLIRContext &context,
                          llvm::ThreadPoolInterface &pool) {
  if (pool.getMaxConcurrency() > 1)
    context.setThreadPool(pool);
}

/// Reads and verifies MLIR text or bytecode into the context of `input`, and
/// then enables its threads: they would slow the parser, which uses one.
llvm::Error parseMLIR(const Source &source, llvm::ThreadPoolInterface &pool,
                      Input &input);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_INPUT_H
