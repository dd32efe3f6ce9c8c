//===- Places.cpp - From places in a product to places in its source ------===//

#include "Tooling/Input/DebugFiles.h"
#include "Unit.h"
#include "gpu-validation/Tooling/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::gpu_validation;
namespace fs = llvm::sys::fs;

/// The lines of `text` by their numbers, so the first is unused.
static std::vector<StringRef> splitLines(StringRef text) {
  std::vector<StringRef> lines(1);
  for (StringRef line : llvm::split(text, '\n'))
    lines.push_back(line.rtrim());
  return lines;
}

/// The number of each line, or 0 for one that repeats.
static llvm::StringMap<unsigned> findUniqueLines(ArrayRef<StringRef> lines) {
  llvm::StringMap<unsigned> numbers;
  for (auto [number, line] : llvm::enumerate(lines))
    if (auto [found, isNew] = numbers.try_emplace(line, number); !isNew)
      found->second = 0;
  return numbers;
}

/// A line that occurs once in each text is taken to be the same, and so are its
/// equal neighbours. This is Heckel's way of comparing files.
void Unit::alignLines(StringRef original, StringRef built) {
  std::vector<StringRef> before = splitLines(original),
                         after = splitLines(built);
  llvm::StringMap<unsigned> inBefore = findUniqueLines(before),
                            inAfter = findUniqueLines(after);
  for (StringRef line : after)
    originalLines.push_back(inAfter[line] == 0 ? 0 : inBefore.lookup(line));
  auto follow = [&](size_t line, int step) {
    size_t neighbour = originalLines[line - step], guess = neighbour + step;
    if (originalLines[line] == 0 && neighbour != 0 && guess < before.size() &&
        before[guess] == after[line])
      originalLines[line] = guess;
  };
  for (size_t line = 1; line < after.size(); ++line)
    follow(line, 1);
  for (size_t line = after.size() - 1; line-- > 1;)
    follow(line, -1);
}

/// Debug information has the paths that the compiler was given, in whatever
/// folder it ran. `named` is returned if no such file is found.
static std::string findSource(const std::string &named, const Unit &unit) {
  std::string path = resolvePath(unit.build ? unit.build->folder : "", named);
  if (fs::equivalent(path, unit.path))
    return unit.path;
  if (fs::is_regular_file(path))
    return unit.build ? path : named;
  for (StringRef folder = llvm::sys::path::parent_path(unit.path);
       !folder.empty(); folder = llvm::sys::path::parent_path(folder))
    if (path = resolvePath(folder, named); fs::is_regular_file(path))
      return path;
  return named;
}

/// The names under which a compiler may have opened the sources of `unit`.
static std::vector<std::string> getCompiledPaths(const Unit &unit) {
  std::vector<std::string> paths{unit.path};
  if (unit.original)
    llvm::append_range(paths, unit.original->includes);
  for (const std::string &path : std::vector(paths)) {
    paths.push_back(getAbsolutePath(path));
    for (const CopyPaths &copy : unit.copies)
      paths.push_back(copy.root + getAbsolutePath(path));
  }
  return paths;
}

void Unit::relocate(SourceLocation &location) {
  if (isSpoiledPath(location.file))
    location.file = restorePath(location.file, getCompiledPaths(*this));
  for (const CopyPaths &copy : copies) {
    if (location.file == copy.input)
      location.file = path;
    else if (StringRef(location.file).starts_with(copy.root))
      location.file.erase(0, copy.root.size());
  }
  if (location.file.empty()) {
    location.file = path;
  } else if (location.file != path && source.kind == Source::Kind::SPIRV) {
    std::scoped_lock lock(sourcePathsMutex);
    auto [found, isNew] = sourcePaths.try_emplace(location.file);
    if (isNew)
      found->second = findSource(location.file, *this);
    location.file = found->second;
  }

  if (location.file != path || location.line == 0 ||
      location.line >= originalLines.size())
    return;
  if (unsigned original = originalLines[location.line])
    location.line = original;
  else
    location = {path, 0, 0,
                "line " + std::to_string(location.line) +
                    " of what its build wrote"};
}
