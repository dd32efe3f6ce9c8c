//===- Build.h - Running the compilers of other languages -----------------===//

#ifndef GPU_VALIDATION_TOOLING_BUILD_H
#define GPU_VALIDATION_TOOLING_BUILD_H

#include "gpu-validation/Tooling/Source.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::gpu_validation {

struct BuildOptions {
  /// A macro may have an empty value.
  Variant::Values defines;
  /// As seen from the current folder.
  std::vector<std::string> includes;
  /// Such as "vulkan1.2".
  std::string targetEnv;
  /// A later Vulkan version is taken if the shader needs it.
  bool mayRaiseTarget = false;
  /// The user's program and its arguments, and the folder in which it runs.
  std::vector<std::string> command;
  std::string folder;
};

/// Replaces the names in braces that have `values`, and adds them to `used`.
/// What is put in is not searched again.
std::string substitute(llvm::StringRef text,
                       const llvm::StringMap<std::string> &values,
                       llvm::StringSet<> &used);

/// The files that `text`, which is that of `path`, may include, directly or
/// not. Conditions and comments are not heeded, so none is missed. Unlike a
/// compiler's own list, this one is there when the build fails.
std::vector<std::string> findIncludes(llvm::StringRef path,
                                      llvm::StringRef text,
                                      llvm::ArrayRef<std::string> folders);

/// What a build made of a file.
struct Product {
  /// It goes by the path of that file.
  Source source;
  /// If a copy of the file was compiled, the path that the copy had.
  std::string copyPath = {};
};

/// Compiles with `glslc`, or else with `glslangValidator`. The message of an
/// error of these starts with the path, and holds what the program printed.
llvm::Expected<Product> compileGLSL(const Source &source,
                                    const BuildOptions &options);
/// Runs the user's command on `path`. In an argument, `{input}`, `{output}` and
/// the name of a macro in braces are replaced, and the arguments `{defines}`
/// and `{includes}` become `-D` and `-I` flags. Without `{output}`, the product
/// is what the command prints.
llvm::Expected<Source> runBuildCommand(llvm::StringRef path,
                                       const BuildOptions &options);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_BUILD_H
