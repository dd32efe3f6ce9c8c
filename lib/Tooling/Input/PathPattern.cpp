//===- PathPattern.cpp - Paths with wildcards -----------------------------===//

#include "gpu-validation/Support/Spelling.h"
#include "gpu-validation/Tooling/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;
using namespace mlir::gpu_validation;
namespace fs = sys::fs;

Expected<PathPattern> PathPattern::create(StringRef text) {
  constexpr size_t maxAlternatives = 256;
  PathPattern pattern;
  pattern.text = std::make_shared<std::string>(text);
  for (StringRef name : split(*pattern.text, '/')) {
    if (name.empty() || name == ".")
      continue;
    Part &part = pattern.parts.emplace_back(Part{name});
    if (name.find_first_of("*?[{") == StringRef::npos)
      continue;
    if (Error error =
            GlobPattern::create(name, maxAlternatives).moveInto(part.glob))
      return createStringError(
          "'" + text + "' is not a pattern: " + toString(std::move(error)));
  }
  if (!pattern.parts.empty() && pattern.parts.back().isAnyFolders())
    pattern.parts.push_back({"*", cantFail(GlobPattern::create("*"))});
  return pattern;
}

bool PathPattern::matchesEnd(StringRef path) const {
  SmallVector<StringRef> names;
  path.split(names, '/', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  // Whether the parts so far can end just before each name.
  SmallVector<bool> reaches(names.size() + 1, true);
  for (const Part &part : parts) {
    if (part.isAnyFolders()) {
      std::fill(find(reaches, true), reaches.end(), true);
    } else if (part.text != "..") {
      for (size_t index = names.size(); index != 0; --index)
        reaches[index] = reaches[index - 1] && part.matches(names[index - 1]);
      reaches.front() = false;
    }
  }
  return reaches.back();
}

/// The names in `folder`, of which there are none if it is no folder.
static std::vector<std::string> list(const std::string &folder,
                                     FoundFiles &found) {
  std::vector<std::string> names;
  if (!fs::is_directory(folder))
    return names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    names.push_back(sys::path::filename(entry->path()).str());
  if (error)
    found.errors.push_back({folder, error.message()});
  found.folders.push_back(folder);
  sort(names);
  return names;
}

/// Adds the folders under those of `paths`, at any depth.
static void addSubfolders(std::set<std::string> &paths, FoundFiles &found) {
  std::vector<std::string> pending(paths.begin(), paths.end());
  while (!pending.empty()) {
    std::string folder = std::move(pending.back());
    pending.pop_back();
    for (StringRef name : list(folder, found)) {
      std::string path = resolvePath(folder, name);
      if (!name.starts_with(".") &&
          fs::get_file_type(path, /*Follow=*/false) ==
              fs::file_type::directory_file &&
          paths.insert(path).second)
        pending.push_back(path);
    }
  }
}

FoundFiles PathPattern::expand(StringRef folder, std::string &nearest) const {
  FoundFiles found;
  std::set<std::string> paths{
      resolvePath(folder, str().starts_with("/") ? "/" : ".")};
  for (const Part &part : parts) {
    if (part.isAnyFolders()) {
      addSubfolders(paths, found);
      continue;
    }
    std::set<std::string> matches;
    for (const std::string &parent : paths) {
      // A name may itself hold brackets or braces.
      if (std::string exact = resolvePath(parent, part.text);
          fs::exists(exact)) {
        matches.insert(exact);
      } else if (part.glob) {
        for (StringRef name : list(parent, found))
          if (part.matches(name) &&
              (!name.starts_with(".") || part.text.starts_with(".")))
            matches.insert(resolvePath(parent, name));
      }
    }
    if (matches.empty() && !part.glob && paths.size() == 1) {
      std::vector<std::string> names = list(*paths.begin(), found);
      StringRef name =
          findNearestName(part.text, to_vector_of<StringRef>(names));
      // A name that has little in common with the missing one is no help.
      if (name != part.text &&
          name.edit_distance_insensitive(part.text) <= part.text.size() / 2)
        nearest = resolvePath(*paths.begin(), name);
    }
    paths = std::move(matches);
  }
  for (const std::string &path : paths)
    if (!fs::is_directory(path))
      found.files.push_back(path);
  return found;
}
