//===- FileNames.cpp - The names of binaries ------------------------------===//

#include "Manifest.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Windows opens a device for these names, whatever their extension.
static bool isDeviceName(StringRef name) {
  std::string stem = name.split('.').first.lower();
  if (stem.size() == 4 && llvm::isDigit(stem.back()))
    stem.back() = '#';
  return llvm::is_contained({"aux", "con", "nul", "prn", "com#", "lpt#"}, stem);
}

/// A name that is a plain file on any system, and no option to any command.
static std::string sanitize(StringRef name) {
  std::string safe = name.take_front(100).str();
  for (char &c : safe)
    if (!llvm::isAlnum(c) && c != '-' && c != '.')
      c = '_';
  if (safe.empty() || safe.front() == '-' || safe.front() == '.' ||
      isDeviceName(safe))
    safe.insert(0, "_");
  return safe;
}

static std::string getStem(const Binary &binary) {
  const Kernel &first = *binary.jobs.front().kernel;
  bool isShared = binary.jobs.size() > 1 && !first.moduleName.empty();
  return sanitize(isShared ? first.moduleName : first.name);
}

void gpu_validation::chooseFileNames(MutableArrayRef<Binary> binaries) {
  llvm::StringMap<unsigned> claims;
  for (const Binary &binary : binaries)
    ++claims[StringRef(getStem(binary)).lower()];

  // Some file systems ignore letter case.
  llvm::StringSet<> taken;
  llvm::StringMap<unsigned> repeats;
  for (Binary &binary : binaries) {
    std::string stem = getStem(binary);
    StringRef module = binary.jobs.front().kernel->moduleName;
    if (claims[StringRef(stem).lower()] > 1 && !module.empty())
      stem = sanitize(module) + "." + stem;
    std::string name = stem;
    while (!taken.insert(StringRef(name).lower()).second)
      name =
          stem + "." + std::to_string(++repeats[StringRef(stem).lower()] + 1);
    binary.fileName = name + ".spv";
  }
}
