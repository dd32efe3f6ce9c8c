//===- Unit.h - What the jobs of one file share ---------------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_UNIT_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_UNIT_H

#include "gpu-validation/Kernel/Archive.h"
#include "gpu-validation/Tooling/Build.h"
#include "gpu-validation/Tooling/Loader.h"

namespace mlir::gpu_validation {

/// A file that is built, which all its sets of macros share.
struct Original {
  /// The first build reads the rest.
  std::once_flag isRead;
  /// Null if it cannot be read, as may be the case for the input of a command.
  std::unique_ptr<llvm::MemoryBuffer> text;
  /// The files that the text may include.
  std::vector<std::string> includes;
};

/// A file as it is, or as it is built with one set of macros.
struct Unit {
  /// Makes `source` what the build makes of the file.
  llvm::Error runBuild(const UnsavedFiles &unsaved, Cache *cache);
  /// Makes `location`, which is a place in `source` or one that its debug
  /// information gives, name a file that the user has.
  void relocate(SourceLocation &location);
  /// Finds `originalLines` for text that a build made of the file.
  void alignLines(StringRef original, StringRef built);

  std::string path;
  /// Present if it is built. Without a command, `glsl` is compiled.
  std::optional<BuildOptions> build;
  const Unit *glsl = nullptr;
  std::shared_ptr<Original> original;

  Source source;
  /// The parts of `source` under `--split-input-file`, made on first use.
  std::vector<std::unique_ptr<Unit>> parts;
  /// If there are any, `source` is missing or does not parse.
  std::vector<Note> failure;
  /// The copies that its compilers were given.
  SmallVector<CopyPaths, 0> copies;
  /// The digest of `source`, once a cache has asked for it.
  std::optional<Digest> digest;
  /// For each line of built text, its number in the file, or 0.
  std::vector<unsigned> originalLines;

  /// Where each file that the debug information names was found.
  llvm::StringMap<std::string> sourcePaths;
  std::mutex sourcePathsMutex;

  /// The first job that needs it parses it, and the last frees the parse.
  std::mutex mutex;
  std::optional<ParsedSource> parsed;
  size_t jobCount = 0;
  size_t jobsDone = 0;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_UNIT_H
