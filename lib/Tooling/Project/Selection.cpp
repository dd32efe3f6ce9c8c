//===- Selection.cpp - The files that named inputs stand for --------------===//

#include "Selection.h"
#include "gpu-validation/Tooling/Build.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
class FileSelector {
public:
  FileSelector(const Request &request, const ProjectFile &project,
               ArrayRef<std::string> inputs)
      : request(request), project(project) {
    for (const std::string &input : inputs)
      isUsed[getRealPath(input)] = false;
  }

  void select(MutableArrayRef<std::vector<std::string>> files);
  bool isUsedByProject(StringRef input) const {
    return isUsed.lookup(getRealPath(input));
  }

private:
  /// Whether `path` is an input, which the project then uses.
  bool use(StringRef path);
  bool usesAny(ArrayRef<DeviceRequest> devices);
  bool includesAny(StringRef file, const Settings &settings);
  bool isEntryChanged(const ProjectFile::Entry &entry,
                      const Settings &settings);

  const Request &request;
  const ProjectFile &project;
  /// By the real paths of the inputs.
  llvm::StringMap<bool> isUsed;
};
} // namespace

bool FileSelector::use(StringRef path) {
  auto found = isUsed.find(getRealPath(path));
  if (found != isUsed.end())
    found->second = true;
  return found != isUsed.end();
}

bool FileSelector::usesAny(ArrayRef<DeviceRequest> devices) {
  return llvm::any_of(devices, [&](const DeviceRequest &device) {
    return use(device.description) ||
           use(StringRef(device.description).rsplit('#').first);
  });
}

bool FileSelector::includesAny(StringRef file, const Settings &settings) {
  if (settings.build.empty() &&
      llvm::is_contained({".spv", ".wgsl", ".mlir", ".mlirbc"},
                         llvm::sys::path::extension(file)))
    return false;
  std::unique_ptr<llvm::MemoryBuffer> text = request.unsaved.readText(file);
  return text && llvm::count_if(
                     findIncludes(file, text->getBuffer(), settings.includes),
                     [&](StringRef include) { return use(include); }) != 0;
}

/// Whether an input is something that all the files of `entry` rest on.
bool FileSelector::isEntryChanged(const ProjectFile::Entry &entry,
                                  const Settings &settings) {
  return use(request.projectFile) || use(project.baseline) ||
         usesAny(project.devices) || usesAny(entry.devices) ||
         llvm::any_of(settings.build, [&](StringRef word) {
           return use(resolvePath(project.folder, word));
         });
}

/// What a file has in common with all that may be in a group with it, or "".
/// Names with values in braces are taken to be alike from there on.
static std::string getGroupStem(const Settings &settings, StringRef file) {
  StringRef group = settings.group;
  if (group.contains("{input}"))
    return file.str();
  return group.empty() ? "" : "{" + group.split('{').first.str();
}

void FileSelector::select(MutableArrayRef<std::vector<std::string>> files) {
  Selection selection = request.selection;
  std::vector<std::vector<std::pair<bool, std::string>>> marks(files.size());
  llvm::StringSet<> groups;
  for (auto [entry, own, marked] :
       llvm::zip_equal(project.entries, files, marks)) {
    Settings settings = project.settings;
    settings.merge(entry.settings);
    settings.merge(request.settings);
    bool takesAll =
        selection == Selection::WholeProject ||
        (selection == Selection::Changed && isEntryChanged(entry, settings));
    for (const std::string &file : own) {
      bool isNamed = use(file);
      bool isIncluder =
          selection != Selection::Edited && includesAny(file, settings);
      auto &[isSelected, group] = marked.emplace_back(
          takesAll || isNamed || isIncluder, getGroupStem(settings, file));
      // Without its fallbacks, a variant would seem to leave devices with none.
      if (isSelected && !group.empty() &&
          (selection != Selection::Named || !isNamed))
        groups.insert(group);
    }
  }
  for (auto [own, marked] : llvm::zip_equal(files, marks)) {
    std::vector<std::string> kept;
    for (auto [file, mark] : llvm::zip_equal(own, marked))
      if (mark.first || groups.contains(mark.second))
        kept.push_back(std::move(file));
    own = std::move(kept);
  }
}

void gpu_validation::selectFiles(
    const Request &request, const ProjectFile &project,
    MutableArrayRef<std::vector<std::string>> files,
    std::vector<std::string> &inputs) {
  if (project.entries.empty() ||
      (inputs.empty() && request.selection == Selection::WholeProject))
    return;
  FileSelector selector(request, project, inputs);
  selector.select(files);
  llvm::erase_if(inputs, [&](const std::string &input) {
    return request.selection == Selection::Changed ||
           selector.isUsedByProject(input);
  });
}
