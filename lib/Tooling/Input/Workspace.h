//===- Workspace.h - A temporary folder in which a program writes ---------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_INPUT_WORKSPACE_H
#define GPU_VALIDATION_LIB_TOOLING_INPUT_WORKSPACE_H

#include "gpu-validation/Support/Interrupts.h"
#include "gpu-validation/Tooling/Build.h"
#include "llvm/ADT/SmallString.h"

namespace mlir::gpu_validation {

/// The folder is removed with this object. A signal that would end the process
/// first stops the program and its children, and then waits for that.
class Workspace {
public:
  Workspace() = default;
  Workspace(const Workspace &) = delete;
  ~Workspace();

  llvm::Error create();
  std::string getPath(llvm::StringRef name) const {
    return (path + "/" + name).str();
  }
  /// Writes the `copies` of `options`, and then `text` as the copy of `input`.
  /// Has `options` look for includes among the copies first.
  llvm::Expected<CopyPaths> writeCopies(llvm::StringRef input,
                                        llvm::StringRef text,
                                        BuildOptions &options) const;
  /// Runs a program, with no shell, in `folder` or else the current one. If it
  /// fails, the message holds what it printed. Given a `product`, its standard
  /// output goes to that file instead.
  llvm::Error run(llvm::ArrayRef<std::string> arguments,
                  llvm::StringRef folder = "",
                  llvm::StringRef product = "") const;

  /// Stops a program that runs away, as `glslc` does on a file that includes
  /// itself.
  bool limitsPrograms = false;

private:
  InterruptHold hold;
  llvm::SmallString<128> path;
};

/// Reads the file that `program` wrote at `product`, under the name `input`.
llvm::Expected<Source> readProduct(llvm::StringRef product,
                                   llvm::StringRef input,
                                   llvm::StringRef program);

std::vector<std::string> getDefineFlags(const BuildOptions &options);

/// What a compiler printed, with the names of the originals for its copies.
std::string nameOriginals(llvm::StringRef log, const CopyPaths &copies,
                          llvm::StringRef input);

/// The name of the GLSL compiler on the PATH, or "".
llvm::StringRef findGLSLCompiler();

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_INPUT_WORKSPACE_H
