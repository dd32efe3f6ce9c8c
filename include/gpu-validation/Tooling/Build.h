//===- Build.h - Running the compilers of other languages -----------------===//

#ifndef GPU_VALIDATION_TOOLING_BUILD_H
#define GPU_VALIDATION_TOOLING_BUILD_H

#include "gpu-validation/Tooling/Source.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::gpu_validation {

class Cache;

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
  /// The paths and the texts of files that the compiler is to get copies of.
  /// They are the input and then its includes, if an editor has changed any of
  /// them.
  std::vector<std::pair<std::string, std::string>> copies = {};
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
                                      llvm::ArrayRef<std::string> folders,
                                      const UnsavedFiles &unsaved = {});

/// Where a compiler was given copies of files.
struct CopyPaths {
  /// The path of the input's copy. Both are empty if there was none.
  std::string input;
  /// Each copy lies at the absolute path of its original under this folder.
  std::string root;
};

/// What a build made of a file.
struct Product {
  /// It goes by the path of that file.
  Source source;
  CopyPaths copies = {};
};

/// Compiles with `glslc`, or else with `glslangValidator`. The message of an
/// error of these starts with the path, and holds what the program printed.
llvm::Expected<Product> compileGLSL(const Source &source,
                                    const BuildOptions &options);
/// The same, unless `cache` has the product. `includes` are those of `source`.
llvm::Expected<Product> compileGLSL(const Source &source,
                                    const BuildOptions &options,
                                    llvm::ArrayRef<std::string> includes,
                                    Cache &cache);
/// Runs the user's command on `path`. In an argument, `{input}`, `{output}` and
/// the name of a macro in braces are replaced, and the arguments `{defines}`
/// and `{includes}` become `-D` and `-I` flags. Without `{output}`, the product
/// is what the command prints.
llvm::Expected<Product> runBuildCommand(llvm::StringRef path,
                                        const BuildOptions &stated);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_BUILD_H
