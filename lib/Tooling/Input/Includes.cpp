//===- Includes.cpp - The files that a source may include -----------------===//

#include "gpu-validation/Support/Paths.h"
#include "gpu-validation/Tooling/Build.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;
using namespace mlir::gpu_validation;

/// The names in the directives `#include "name"` and `#include <name>`.
static std::vector<StringRef> getIncludedNames(StringRef text) {
  std::vector<StringRef> names;
  while (!(text = text.split('#').second.ltrim(" \t")).empty()) {
    if (!text.consume_front("include"))
      continue;
    text = text.ltrim(" \t");
    if (!text.consume_front("\"") && !text.consume_front("<"))
      continue;
    names.push_back(text.take_front(text.find_first_of("\">\r\n")));
    text = text.drop_front(names.back().size());
  }
  return names;
}

std::vector<std::string>
mlir::gpu_validation::findIncludes(StringRef path, StringRef text,
                                   ArrayRef<std::string> folders,
                                   const UnsavedFiles &unsaved) {
  std::vector<std::string> found;
  // For each file that was found, the folders of those that lead to it.
  std::vector<std::vector<std::string>> chains;
  std::set<sys::fs::UniqueID> seen;
  auto scan = [&](StringRef includer, StringRef code,
                  std::vector<std::string> chain) {
    // `glslangValidator` also looks beside the files that include the includer.
    if (StringRef own = sys::path::parent_path(includer);
        !is_contained(chain, own))
      chain.insert(chain.begin(), own.str());
    for (StringRef name : getIncludedNames(code)) {
      for (StringRef place : concat<const std::string>(chain, folders)) {
        std::string file = resolvePath(place, name);
        sys::fs::file_status status;
        if (sys::fs::status(file, status) ||
            !sys::fs::is_regular_file(status) ||
            !seen.insert(status.getUniqueID()).second)
          continue;
        found.push_back(std::move(file));
        chains.push_back(chain);
      }
    }
  };
  scan(path, text, {});
  for (size_t next = 0; next < found.size(); ++next)
    if (std::unique_ptr<MemoryBuffer> file = unsaved.readText(found[next]))
      scan(file->getBufferIdentifier(), file->getBuffer(), chains[next]);
  return found;
}
