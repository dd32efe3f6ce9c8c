//===- Plan.cpp - What a run is to check ----------------------------------===//

#include "gpu-validation/Tooling/Plan.h"
#include "Devices.h"
#include "Selection.h"
#include "gpu-validation/Tooling/Build.h"
#include "gpu-validation/Tooling/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::gpu_validation;
namespace fs = llvm::sys::fs;

namespace {
class Planner {
public:
  Planner(const Request &request, const ProjectFile &project, Plan &plan)
      : request(request), project(project), plan(plan),
        devices(project, request, plan) {}
  llvm::Error run();

private:
  std::vector<std::string> take(FoundFiles found);
  std::vector<std::string> findInputs();
  llvm::Expected<std::vector<std::string>>
  match(const PathPattern &pattern, const SourceLocation &location);
  llvm::Expected<std::vector<std::string>>
  findFiles(const ProjectFile::Entry &written);
  llvm::Error addEntry(const ProjectFile::Entry &written,
                       std::vector<std::string> files);
  void refuseUnchecked();

  const Request &request;
  const ProjectFile &project;
  Plan &plan;
  DeviceLoader devices;
  FolderLister lister;
  uint64_t variants = 0;
  /// Each input of the command line, with the files that it stands for.
  std::vector<std::pair<std::string, std::vector<std::string>>> named;
};
} // namespace

std::vector<std::string> Planner::take(FoundFiles found) {
  llvm::append_range(plan.listedFolders, found.folders);
  llvm::append_range(plan.errors, found.errors);
  return std::move(found.files);
}

/// The inputs of the command line, with each folder replaced by its files.
std::vector<std::string> Planner::findInputs() {
  std::vector<std::string> files;
  for (const std::string &path : request.inputs) {
    if (path != "-" && fs::is_directory(path))
      named.emplace_back(path, take(findKernelFiles(path)));
    else
      named.emplace_back(path, std::vector{path});
    llvm::append_range(files, named.back().second);
  }
  return files;
}

llvm::Expected<std::vector<std::string>>
Planner::match(const PathPattern &pattern, const SourceLocation &location) {
  SmallVector<StringRef, 2> roots{project.folder};
  if (!request.generatedFolder.empty())
    roots.push_back(request.generatedFolder);
  std::string nearest;
  for (StringRef root : roots) {
    std::string path = resolvePath(root, pattern.str());
    FoundFiles found = fs::is_directory(path)
                           ? findKernelFiles(path)
                           : FoundFiles{pattern.expand(root, lister, nearest)};
    if (!found.files.empty())
      return take(std::move(found));
  }
  return makeErrorAt(
      location,
      "'" + pattern.str() + "' matches no file" +
          (nearest.empty() ? "" : "; did you mean '" + nearest + "'?"));
}

llvm::Expected<std::vector<std::string>>
Planner::findFiles(const ProjectFile::Entry &written) {
  std::vector<std::string> files;
  llvm::StringSet<> seen;
  // A file meets only the patterns that name a part of its path, or none.
  llvm::StringMap<std::vector<const PathPattern *>> excluded;
  for (const PathPattern &pattern : written.excluded) {
    std::vector<std::string> parts = pattern.getPlainParts();
    excluded[parts.empty() ? "" : parts.back()].push_back(&pattern);
  }
  auto isExcluded = [&](StringRef file) {
    SmallVector<StringRef> parts{""};
    file.split(parts, '/');
    return llvm::any_of(parts, [&](StringRef part) {
      return llvm::any_of(excluded[part], [&](const PathPattern *pattern) {
        return pattern->matchesEnd(file);
      });
    });
  };
  for (const auto &[pattern, location] : written.files) {
    llvm::Expected<std::vector<std::string>> matches = match(pattern, location);
    if (!matches)
      return matches.takeError();
    for (const std::string &file : *matches)
      if (seen.insert(file).second && !isExcluded(file))
        files.push_back(file);
  }
  if (files.empty())
    return makeErrorAt(written.location, "'exclude' leaves this entry no file");
  return files;
}

llvm::Error Planner::addEntry(const ProjectFile::Entry &written,
                              std::vector<std::string> files) {
  Entry &entry = plan.entries.emplace_back();
  entry.location = written.location;
  Settings &settings = entry.settings = project.settings;
  settings.merge(written.settings);
  // Most compilers take -D, so the entry's own macros need not be asked for.
  if (!settings.build.empty() && !written.settings.defines.getAxes().empty() &&
      !settings.passesDefines())
    settings.build.emplace_back("{defines}");
  settings.merge(request.settings);

  uint64_t each =
      llvm::SaturatingMultiply(settings.defines.count(), settings.spec.count());
  if (each > 1)
    variants =
        llvm::SaturatingMultiplyAdd<uint64_t>(each, files.size(), variants);
  if (variants > maxVariants)
    return makeErrorAt(written.location,
                       "the lists of values multiply into more than " +
                           Twine(maxVariants) +
                           " variants, which is the limit");
  if (llvm::Error error = devices.assign(written, entry))
    return error;
  if (!entry.devices.empty() || entry.fleetOverrides)
    entry.files = std::move(files);
  plan.statements.push_back(
      {written.settings, plan.entries.size() - 1, plan.entries.size()});
  return llvm::Error::success();
}

/// An entry is skipped if the flags leave it no device. That must not pass for
/// a check of an input that was named, or of the whole project.
void Planner::refuseUnchecked() {
  if (request.selection == Selection::Changed ||
      llvm::all_of(plan.entries, [](const Entry &entry) {
        return !entry.devices.empty() || entry.fleetOverrides;
      }))
    return;
  llvm::StringSet<> checked;
  for (const Entry &entry : plan.entries)
    for (const std::string &file : entry.files) {
      checked.insert(getRealPath(file));
      if (auto text = named.empty() ? nullptr : plan.unsaved.readText(file))
        for (StringRef include :
             findIncludes(file, text->getBuffer(), entry.settings.includes))
          checked.insert(getRealPath(include));
    }
  std::string devices = "'" + llvm::join(request.devices, "' or '") + "'";
  for (const auto &[input, files] : named)
    if (!files.empty() && llvm::none_of(files, [&](const std::string &file) {
          return checked.contains(getRealPath(file));
        }))
      plan.errors.push_back(
          {input, "this input is not checked, since its entries in " +
                      request.projectFile + " do not list " + devices +
                      " among their devices"});
  if (named.empty() && checked.empty())
    plan.errors.push_back(
        {request.projectFile, "nothing is checked, since no entry lists " +
                                  devices + " among its devices"});
}

llvm::Error Planner::run() {
  // The project's own devices come first, in their order.
  if (Entry unused; !project.devices.empty() || !request.devices.empty())
    if (llvm::Error error = devices.assign({}, unused))
      return error;

  std::vector<std::string> inputs = findInputs();
  std::vector<std::vector<std::string>> files;
  for (const ProjectFile::Entry &written : project.entries) {
    if (llvm::Error error = findFiles(written).moveInto(files.emplace_back()))
      return error;
    llvm::append_range(plan.readFiles, files.back());
  }
  take(std::move(lister.found));
  selectFiles(request, project, files, inputs);
  for (auto [written, own] : llvm::zip_equal(project.entries, files))
    if (llvm::Error error = addEntry(written, std::move(own)))
      return error;

  llvm::append_range(plan.readFiles, inputs);
  if (!inputs.empty() || project.entries.empty())
    if (llvm::Error error = addEntry({}, std::move(inputs)))
      return error;
  refuseUnchecked();
  plan.statements.push_back({project.settings, 0, plan.entries.size()});
  plan.statements.push_back(
      {request.settings, 0, plan.entries.size(), /*isFromFlags=*/true});
  return llvm::Error::success();
}

llvm::Expected<Plan> Plan::create(const Request &request) {
  Plan plan;
  ProjectFile project;
  if (!request.projectFile.empty()) {
    if (llvm::Error error =
            readProjectFile(request.projectFile).moveInto(project))
      return error;
    if (project.entries.empty() && request.inputs.empty())
      return llvm::createStringError(request.projectFile +
                                     ": the project file lists no 'inputs'");
    plan.folder = project.folder;
    plan.readFiles.push_back(request.projectFile);
    plan.isPartial = request.selection != Selection::WholeProject ||
                     (!request.devices.empty() && !project.devices.empty());
  }
  plan.baseline = request.baseline.value_or(project.baseline);
  plan.projectBaseline = project.baseline;
  plan.unsaved = request.unsaved;
  plan.shared = project.settings;
  plan.shared.merge(request.settings);
  if (llvm::Error error = Planner(request, project, plan).run())
    return error;
  if (std::string folder = request.cacheFolder.value_or(project.cacheFolder);
      !folder.empty())
    if (llvm::Error error =
            Cache::open(folder, request.cachePolicy).moveInto(plan.cache))
      return error;
  return plan;
}
