//===- Dependencies.cpp - What the results of a run rest on ---------------===//

#include "Unit.h"
#include "gpu-validation/Tooling/Workload.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"

#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;

/// The text of each `OpString`, among which are the paths of the sources.
static std::vector<StringRef> getStrings(StringRef binary) {
  constexpr size_t headerBytes = 20, textOffset = 8;
  constexpr uint32_t opString = 7;
  std::vector<StringRef> strings;
  for (StringRef rest = binary.substr(headerBytes); rest.size() >= 4;) {
    uint32_t word = llvm::support::endian::read32le(rest.data());
    size_t bytes = 4 * std::max(word >> 16, 1U);
    if ((word & 0xffff) == opString)
      strings.push_back(rest.slice(textOffset, bytes).split('\0').first);
    rest = rest.substr(bytes);
  }
  return strings;
}

std::vector<std::string> Workload::getDependencies() const {
  std::set<std::string> paths(plan.readFiles.begin(), plan.readFiles.end());
  paths.insert(plan.baseline);
  for (const std::unique_ptr<Unit> &unit : units) {
    if (!unit->build)
      continue;
    // An argument may name a script.
    for (StringRef word : unit->build->command)
      paths.insert(resolvePath(unit->build->folder, word));
    if (unit->source.kind == Source::Kind::SPIRV)
      for (StringRef text : getStrings(unit->source.bytes->getBuffer()))
        paths.insert(resolvePath(unit->build->folder, text));
  }
  std::set<std::string> found;
  for (const std::string &path : paths)
    if (llvm::sys::fs::is_regular_file(path))
      found.insert(getAbsolutePath(path));
  for (const std::string &folder : plan.listedFolders)
    found.insert(getAbsolutePath(folder));
  return {found.begin(), found.end()};
}
