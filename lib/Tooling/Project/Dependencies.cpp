//===- Dependencies.cpp - What the results of a run rest on ---------------===//

#include "Tooling/Input/DebugFiles.h"
#include "Unit.h"
#include "gpu-validation/Tooling/Workload.h"
#include "llvm/Support/FileSystem.h"

#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;

std::vector<std::string> Workload::getReadFiles() const {
  std::vector<std::string> paths = plan.readFiles;
  for (const std::unique_ptr<Unit> &unit : units) {
    if (!unit->build)
      continue;
    llvm::append_range(paths, unit->original->includes);
    // An argument may name a script.
    for (StringRef word : unit->build->command)
      paths.push_back(resolvePath(unit->build->folder, word));
    DebugFiles debug(unit->source);
    for (StringRef text : llvm::make_second_range(debug.strings))
      paths.push_back(resolvePath(unit->build->folder, text));
  }
  return paths;
}

void Workload::announceFiles() {
  observer.getGuard().protectAll(getReadFiles());
  for (const std::unique_ptr<Unit> &unit : units) {
    if (!unit->build)
      continue;
    observer.getSources().allow(unit->path);
    DebugFiles debug(unit->source);
    for (StringRef path : debug.opened)
      observer.getSources().allow(resolvePath(unit->build->folder, path));
  }
}

std::vector<std::string> Workload::getDependencies() const {
  std::vector<std::string> files = getReadFiles();
  std::set<std::string> paths(files.begin(), files.end()), found;
  paths.insert(plan.baseline);
  for (const std::string &path : paths)
    if (llvm::sys::fs::is_regular_file(path))
      found.insert(getAbsolutePath(path));
  for (const std::string &folder : plan.listedFolders)
    found.insert(getAbsolutePath(folder));
  return {found.begin(), found.end()};
}
