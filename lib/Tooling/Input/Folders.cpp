//===- Folders.cpp - The files that a folder stands for -------------------===//

#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"
#include "gpu-validation/Target/Compile.h"
#include "gpu-validation/Tooling/Cache.h"
#include "gpu-validation/Tooling/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <deque>
#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;
namespace fs = llvm::sys::fs;

static bool isKernelFile(StringRef path) {
  if (llvm::is_contained({".spv", ".wgsl", ".mlir", ".mlirbc"},
                         llvm::sys::path::extension(path).lower()) ||
      !getGLSLStage(path).empty())
    return true;
  auto start =
      llvm::MemoryBuffer::getFileSlice(path, /*MapSize=*/4, /*Offset=*/0);
  return start && isSPIRV((*start)->getBuffer());
}

namespace {
/// Finds the shaders and MLIR files under one folder. It follows links, and
/// enters each folder once.
class FolderWalk {
public:
  explicit FolderWalk(StringRef root);

  FoundFiles found;

private:
  void list(const std::string &folder);
  void visit(const std::string &path);

  std::deque<std::string> pending;
  std::set<fs::UniqueID> entered;
};
} // namespace

FolderWalk::FolderWalk(StringRef root) : pending{root.str()} {
  while (!pending.empty()) {
    std::string folder = std::move(pending.front());
    pending.pop_front();
    list(folder);
  }
  llvm::sort(found.files);
  if (found.files.empty() && found.errors.empty())
    found.errors.push_back(
        {root.str(), "the folder holds no SPIR-V, WGSL, GLSL or MLIR file"});
}

void FolderWalk::list(const std::string &folder) {
  fs::UniqueID id;
  std::error_code error = fs::getUniqueID(folder, id);
  if (!error && !entered.insert(id).second)
    return;
  found.folders.push_back(folder);
  std::vector<std::string> paths;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (!Cache::ownsFile(llvm::sys::path::filename(entry->path())))
      paths.push_back(entry->path());
  if (error)
    found.errors.push_back({folder, error.message()});
  llvm::sort(paths);
  for (const std::string &path : paths)
    visit(path);
}

void FolderWalk::visit(const std::string &path) {
  fs::file_status status;
  bool isLink = fs::is_symlink_file(path);
  if (std::error_code error = fs::status(path, status)) {
    found.errors.push_back(
        {path,
         (isLink ? "the link cannot be followed: " : "") + error.message()});
  } else if (fs::is_directory(status)) {
    if (isStagingFolder(path))
      return;
    // Links come last, so that a file goes by its own path if it has one.
    pending.insert(isLink ? pending.end() : pending.begin(), path);
  } else if (fs::is_regular_file(status) && isKernelFile(path)) {
    found.files.push_back(path);
  }
}

FoundFiles gpu_validation::findKernelFiles(StringRef folder) {
  return FolderWalk(folder).found;
}
