//===- Paths.cpp - The same file from another folder ----------------------===//

#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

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
  return absolute.str().str();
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
