//===- ProjectFile.cpp - What gpu-validation.yaml says --------------------===//

#include "ProjectFile.h"
#include "SettingsReader.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static constexpr uint64_t maxProjectBytes = 4 << 20;

namespace {
class ProjectReader : public SettingsReader {
public:
  explicit ProjectReader(ProjectFile &project)
      : SettingsReader(project.folder), project(project) {}
  void read(const YAMLNode &root);

private:
  std::string getDescription(const YAMLNode &node);
  std::vector<DeviceRequest> getDevices(const YAMLNode &node);
  void addOverrides(ArrayRef<Note> overrides, DeviceRequest &device);
  void readEntry(const YAMLNode &node, ProjectFile::Entry &entry);

  ProjectFile &project;
};
} // namespace

/// A path is made relative to the current folder, and a name stays as it is.
std::string ProjectReader::getDescription(const YAMLNode &node) {
  std::string text = getText(node);
  if (text == "all" || expectedToOptional(Device::getProfile(text)))
    return text;
  std::string path = resolvePath(project.folder, text);
  bool isPath = StringRef(text).contains_insensitive(".json") ||
                llvm::sys::path::has_parent_path(text) ||
                llvm::sys::fs::exists(path) ||
                llvm::sys::fs::exists(StringRef(path).rsplit('#').first);
  return isPath ? path : text;
}

/// Each is tried here, where an error can still point at its line.
void ProjectReader::addOverrides(ArrayRef<Note> overrides,
                                 DeviceRequest &device) {
  std::optional<Device> trial;
  if (!overrides.empty())
    trial = expectedToOptional(Device::load(device.description));
  for (const auto &[location, setting] : overrides) {
    device.overrides.push_back(setting);
    auto [field, value] = StringRef(setting).split('=');
    if (trial)
      check(location, trial->set(field, value));
  }
}

std::vector<DeviceRequest> ProjectReader::getDevices(const YAMLNode &node) {
  std::vector<DeviceRequest> devices;
  for (const YAMLNode *item : getItems(node)) {
    DeviceRequest &device = devices.emplace_back();
    device.location = item->location;
    if (item->kind != YAMLNode::Kind::Map) {
      device.description = getDescription(*item);
      // A file's name in reports must not depend on the current folder.
      if (device.description != item->text &&
          !llvm::sys::fs::is_directory(device.description))
        device.name = item->text;
      continue;
    }
    const YAMLNode *name = nullptr;
    std::vector<Note> overrides;
    readMap(*item, "a device",
            {{"name",
              [&](const YAMLNode &value) {
                device.name = getText(value);
                name = &value;
              }},
             {"from",
              [&](const YAMLNode &value) {
                device.description = getDescription(value);
              }},
             {"set",
              [&](const YAMLNode &value) { overrides = getSettings(value); }}});
    if (device.description.empty() && name)
      device.description = getDescription(*name);
    if (device.description.empty())
      fail(item->location, "a device needs 'from', with a profile or a file");
    addOverrides(overrides, device);
  }
  if (devices.empty())
    fail(node.location, "the list of devices is empty");
  return devices;
}

void ProjectReader::readEntry(const YAMLNode &node, ProjectFile::Entry &entry) {
  entry.location = node.location;
  auto readDevices = [&](const YAMLNode &value) {
    entry.devices = getDevices(value);
  };
  std::vector<Key> keys{
      {"files",
       [&](const YAMLNode &value) {
         for (const YAMLNode *item : getItems(value))
           if (std::optional<PathPattern> pattern = getPattern(*item))
             entry.files.emplace_back(*pattern, item->location);
       }},
      {"exclude",
       [&](const YAMLNode &value) {
         for (const YAMLNode *item : getItems(value))
           if (std::optional<PathPattern> pattern = getPattern(*item))
             entry.excluded.push_back(*pattern);
       }},
      {"devices", readDevices},
      // The flag's own spelling.
      {"device", readDevices}};
  llvm::append_range(keys, getKeys(entry.settings));
  readMap(node, "an entry of 'inputs'", keys);
  if (entry.files.empty())
    fail(node.location, "an entry of 'inputs' needs 'files'");
}

void ProjectReader::read(const YAMLNode &root) {
  bool hasVersion = false;
  std::vector<Key> keys{
      {"version",
       [&](const YAMLNode &value) {
         hasVersion = true;
         if (getText(value) != "1")
           fail(value.location,
                "this release reads only version 1 of the project file, not '" +
                    value.text + "'");
       }},
      {"devices",
       [&](const YAMLNode &value) { project.devices = getDevices(value); }},
      {"inputs",
       [&](const YAMLNode &value) {
         for (const YAMLNode *item : getItems(value))
           readEntry(*item, project.entries.emplace_back());
       }},
      {"cache",
       [&](const YAMLNode &value) {
         project.cacheFolder = resolvePath(project.folder, getText(value));
       }},
      {"baseline", [&](const YAMLNode &value) {
         project.baseline = resolvePath(project.folder, getText(value));
       }}};
  llvm::append_range(keys, getKeys(project.settings));
  readMap(root, "a project file", keys);
  if (!hasVersion)
    fail(root.location, "a project file needs the key 'version: 1'");
}

llvm::Expected<ProjectFile>
gpu_validation::parseProjectFile(llvm::MemoryBufferRef text) {
  llvm::Expected<YAMLNode::Pointer> root = parseYAML(text);
  if (!root)
    return root.takeError();

  ProjectFile project;
  project.folder = llvm::sys::path::parent_path(text.getBufferIdentifier());
  ProjectReader reader(project);
  reader.read(**root);
  if (llvm::Error error = reader.takeError())
    return error;
  return project;
}

llvm::Expected<ProjectFile> gpu_validation::readProjectFile(StringRef path) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> text =
      readTextFile(path, maxProjectBytes);
  if (!text)
    return text.takeError();
  return parseProjectFile(**text);
}
