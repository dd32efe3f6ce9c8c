//===- PathPattern.cpp - Paths with wildcards -----------------------------===//

#include "gpu-validation/Support/Spelling.h"
#include "gpu-validation/Tooling/Cache.h"
#include "gpu-validation/Tooling/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace mlir::gpu_validation;
namespace fs = sys::fs;

Expected<PathPattern> PathPattern::create(StringRef text) {
  constexpr size_t maxAlternatives = 256;
  PathPattern pattern;
  pattern.text = std::make_shared<std::string>(text);
  for (StringRef name : split(*pattern.text, '/')) {
    if (name.empty() || name == "." ||
        (name == "**" && !pattern.parts.empty() &&
         pattern.parts.back().isAnyFolders()))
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

std::vector<std::string> PathPattern::getPlainParts() const {
  std::vector<std::string> names;
  for (const Part &part : parts)
    if (!part.glob && part.text != "..")
      names.push_back(part.text.str());
  return names;
}

ArrayRef<std::string> FolderLister::list(const std::string &folder) {
  auto [listing, isNew] = listings.try_emplace(folder);
  std::vector<std::string> &names = listing->second;
  if (!isNew || !fs::is_directory(folder))
    return names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (StringRef name = sys::path::filename(entry->path());
        !Cache::ownsFile(name))
      names.push_back(name.str());
  if (error)
    found.errors.push_back({folder, error.message()});
  found.folders.push_back(folder);
  sort(names);
  return names;
}

const FolderLister::Tree &FolderLister::getTree(const std::string &root) {
  Tree &tree = trees[root];
  if (!tree.folders.empty())
    return tree;
  tree.folders.push_back(root);
  for (size_t next = 0; next != tree.folders.size(); ++next) {
    for (StringRef name : list(tree.folders[next])) {
      tree.names.emplace_back(name, next);
      std::string path = resolvePath(tree.folders[next], name);
      if (!name.starts_with(".") && fs::get_file_type(path, /*Follow=*/false) ==
                                        fs::file_type::directory_file)
        tree.folders.push_back(path);
    }
  }
  sort(tree.names);
  return tree;
}

/// Those of the sorted `items` whose names start with `prefix`.
template <typename Item, typename GetName>
static ArrayRef<Item> takePrefixed(ArrayRef<Item> items, StringRef prefix,
                                   GetName getName) {
  const Item *first = partition_point(
      items, [&](const Item &item) { return getName(item) < prefix; });
  return ArrayRef(first, items.end()).take_while([&](const Item &item) {
    return getName(item).starts_with(prefix);
  });
}

PathPattern::Paths PathPattern::findHolders(const Paths &roots,
                                            const Part &next,
                                            FolderLister &lister) {
  Paths holders;
  StringSet<> covered;
  for (const std::string &root : roots) {
    if (covered.contains(root))
      continue;
    const FolderLister::Tree &tree = lister.getTree(root);
    if (roots.size() > 1)
      covered.insert_range(tree.folders);
    // No listing has "..", and a lone folder may have a name to offer.
    if (next.text == ".." || tree.folders.size() == 1)
      holders.insert(tree.folders.begin(), tree.folders.end());
    else
      for (auto [name, folder] :
           takePrefixed(ArrayRef(tree.names), next.getPrefix(),
                        [](const auto &item) { return item.first; }))
        if (next.matches(name))
          holders.insert(tree.folders[folder]);
  }
  return holders;
}

std::vector<std::string> PathPattern::expand(StringRef folder,
                                             FolderLister &lister,
                                             std::string &nearest) const {
  Paths paths{resolvePath(folder, str().starts_with("/") ? "/" : ".")};
  for (auto [index, part] : enumerate(parts)) {
    if (part.isAnyFolders()) {
      paths = findHolders(paths, parts[index + 1], lister);
      continue;
    }
    Paths matches;
    for (const std::string &parent : paths) {
      // A name may itself hold brackets or braces.
      if (std::string exact = resolvePath(parent, part.text);
          fs::exists(exact)) {
        matches.insert(exact);
      } else if (part.glob) {
        for (StringRef name :
             takePrefixed(lister.list(parent), part.getPrefix(),
                          [](StringRef item) { return item; }))
          if (part.matches(name) &&
              (!name.starts_with(".") || part.text.starts_with(".")))
            matches.insert(resolvePath(parent, name));
      }
    }
    if (matches.empty() && !part.glob && paths.size() == 1) {
      StringRef name = findNearestName(
          part.text, to_vector_of<StringRef>(lister.list(*paths.begin())));
      // A name that has little in common with the missing one is no help.
      if (name != part.text &&
          name.edit_distance_insensitive(part.text) <= part.text.size() / 2)
        nearest = resolvePath(*paths.begin(), name);
    }
    paths = std::move(matches);
  }
  std::vector<std::string> files;
  copy_if(paths, std::back_inserter(files),
          [](StringRef path) { return !fs::is_directory(path); });
  return files;
}
