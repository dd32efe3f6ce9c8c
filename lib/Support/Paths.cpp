//===- Paths.cpp - Other names for a file, and what they tell -------------===//

#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

std::string mlir::gpu_validation::resolvePath(StringRef folder,
                                              StringRef path) {
  SmallString<256> joined(sys::path::is_absolute(path) ? "" : folder);
  sys::path::append(joined, path);
  sys::path::remove_dots(joined);
  if (joined.empty())
    return ".";
  // A lone dash would stand for standard input.
  return joined == "-" ? "./-" : joined.str().str();
}

std::string mlir::gpu_validation::getAbsolutePath(StringRef path) {
  SmallString<256> absolute(path);
  if (!sys::fs::make_absolute(absolute))
    sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  // After a link to a folder, `..` leads elsewhere than it seems to.
  if (SmallString<256> real; path.contains("..") &&
                             !sys::fs::equivalent(path, absolute) &&
                             !sys::fs::real_path(path, real))
    return real.str().str();
  return absolute.str().str();
}

std::string mlir::gpu_validation::getRealPath(StringRef path) {
  SmallString<256> real;
  return sys::fs::real_path(path, real) ? getAbsolutePath(path)
                                        : real.str().str();
}

std::string mlir::gpu_validation::getRelativePath(StringRef path,
                                                  StringRef folder) {
  std::string target = getAbsolutePath(path), start = getAbsolutePath(folder),
              ups;
  for (StringRef base = start; !base.empty();
       base = sys::path::parent_path(base), ups += "../")
    if (StringRef rest = target;
        rest.consume_front(base.rtrim('/')) && rest.consume_front("/"))
      return ups + rest.str();
  return target;
}

std::string mlir::gpu_validation::followLinks(StringRef path) {
  // Linux follows no more than this.
  constexpr unsigned maxLinks = 40;
  std::string current = path.str();
  for (unsigned count = 0; count < maxLinks; ++count) {
    std::error_code error;
    std::string target = std::filesystem::read_symlink(current, error);
    SmallString<256> folder;
    if (error ||
        sys::fs::real_path(resolvePath(sys::path::parent_path(current), "."),
                           folder) ||
        folder.starts_with("/proc/"))
      break;
    current = resolvePath(folder, target);
  }
  return current;
}

bool mlir::gpu_validation::isSameFile(StringRef first, StringRef second) {
  auto locate = [](StringRef path) {
    std::error_code error;
    return std::filesystem::weakly_canonical(
        std::filesystem::absolute(followLinks(path), error), error);
  };
  if (sys::fs::exists(first) || sys::fs::exists(second))
    return sys::fs::equivalent(first, second);
  std::filesystem::path place = locate(first);
  return !place.empty() && place == locate(second);
}

StringRef mlir::gpu_validation::getGLSLStage(StringRef path) {
  static constexpr StringLiteral stages[] = {
      "comp", "vert", "frag", "geom",  "tesc",  "tese",  "mesh",
      "task", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"};
  path.consume_back_insensitive(".glsl");
  for (StringRef stage : stages)
    if (sys::path::extension(path).substr(1).equals_insensitive(stage))
      return stage;
  return "";
}

bool mlir::gpu_validation::isSourceFile(StringRef path) {
  static constexpr StringLiteral suffixes[] = {
      ".c",   ".cc",  ".cl",    ".cpp",    ".cu",   ".cuh",   ".cxx",  ".f90",
      ".fx",  ".fxh", ".glsl",  ".h",      ".hh",   ".hip",   ".hlsl", ".hlsli",
      ".hpp", ".hxx", ".inc",   ".inl",    ".jl",   ".metal", ".mlir", ".mojo",
      ".py",  ".rs",  ".slang", ".spvasm", ".wesl", ".wgsl",  ".zig"};
  std::string file = followLinks(path);
  return (is_contained(suffixes, sys::path::extension(file).lower()) ||
          !getGLSLStage(file).empty()) &&
         sys::fs::is_regular_file(file);
}
