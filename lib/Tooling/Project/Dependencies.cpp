//===- Dependencies.cpp - What the results of a run rest on ---------------===//

#include "Unit.h"
#include "gpu-validation/Tooling/Workload.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"

#include <map>
#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// What the debug information of a SPIR-V binary says of its sources.
struct DebugFiles {
  explicit DebugFiles(const Source &source);

  /// The text of each `OpString`, among which are the paths of the sources.
  std::map<uint32_t, StringRef> strings;
  /// The paths of those that the compiler opened. A `#line` adds none to these.
  std::vector<StringRef> opened;
};
} // namespace

DebugFiles::DebugFiles(const Source &source) {
  constexpr size_t headerBytes = 20;
  constexpr uint32_t opSource = 3, opString = 7;
  if (source.kind != Source::Kind::SPIRV)
    return;
  StringRef rest = source.bytes->getBuffer().substr(headerBytes);
  auto getWord = [&](size_t index) {
    return rest.size() / 4 > index
               ? llvm::support::endian::read32le(rest.data() + (4 * index))
               : 0;
  };
  while (!rest.empty()) {
    uint32_t opcode = getWord(0) & 0xffff,
             words = std::max(getWord(0) >> 16, 1U);
    if (opcode == opString)
      strings[getWord(1)] = rest.slice(8, 4 * words).split('\0').first;
    else if (opcode == opSource && words > 3)
      opened.push_back(strings[getWord(3)]);
    rest = rest.substr(4 * words);
  }
}

std::vector<std::string> Workload::getReadFiles() const {
  std::vector<std::string> paths = plan.readFiles;
  for (const std::unique_ptr<Unit> &unit : units) {
    if (!unit->build)
      continue;
    llvm::append_range(paths, unit->includes);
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
