//===- DeviceFile.cpp - Reading device files ------------------------------===//
//
// Tells the shapes of device files apart, and follows a profile to its blocks
// and to the profiles that it requires.
//
//===----------------------------------------------------------------------===//

#include "DeviceFile.h"

#include "FleetSources.h"
#include "Statements.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Support/JSON.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

/// Bounds the work for a file that names a large block again and again.
static constexpr size_t maxReferences = 1000;

//===----------------------------------------------------------------------===//
// JSON
//===----------------------------------------------------------------------===//

/// Says what a file that does not start like a JSON object seems to be.
static Error explainOtherFormat(StringRef text, StringRef name) {
  if (text.ltrim().starts_with("```"))
    return makeError("the file starts with a Markdown fence; keep only the "
                     "JSON inside it");
  // The JSON of vulkaninfo has this word too, in the name of its profile.
  if ((text.contains("VULKANINFO") && !text.contains("VP_VULKANINFO")) ||
      text.contains("VkPhysicalDeviceProperties:"))
    return makeError("this is vulkaninfo's text, not its JSON; run "
                     "'vulkaninfo --json -o device.json'");
  static constexpr StringRef shaders[] = {".mlir",   ".mlirbc", ".spv",
                                          ".spvasm", ".wgsl",   ".comp",
                                          ".glsl",   ".hlsl"};
  if (text.starts_with("\x03\x02\x23\x07") ||
      text.starts_with("\x07\x23\x02\x03") ||
      is_contained(shaders, sys::path::extension(name)))
    return makeError("this is a shader, not a device; --device takes a "
                     "profile name or a JSON file");
  if (StringRef start = text.ltrim(); start.starts_with("//") ||
                                      start.starts_with("/*") ||
                                      start.starts_with("#"))
    return makeError("the file starts with a comment, which JSON does not "
                     "allow; remove what stands before its '{'");
  return makeError("this is not a device file: expected a JSON object, with "
                   "nothing before its '{'");
}

static Expected<json::Value> parseObject(const MemoryBuffer &file) {
  if (!file.getBuffer().ltrim().starts_with("{"))
    return explainOtherFormat(file.getBuffer(), file.getBufferIdentifier());
  return parseJSON(file.getBuffer());
}

/// Reads each member of `structures` whose name starts with "VkPhysicalDevice".
static Error readStructures(const json::Object &structures, Statements &into) {
  for (StringRef name : getSortedKeys(structures)) {
    if (!name.starts_with("VkPhysicalDevice"))
      continue;
    const json::Object *members = structures.getObject(name);
    if (!members)
      return makeError("'" + name + "' should be an object");
    if (Error error = into.readStructure(name, *members))
      return error;
  }
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Vulkan Profiles files
//===----------------------------------------------------------------------===//

namespace {
using NamedObjects = std::map<StringRef, const json::Object *>;

/// A parsed file, with its profiles and blocks by name.
struct Document {
  explicit Document(json::Value parsed);

  json::Value root;
  NamedObjects profiles;
  NamedObjects blocks;
};

/// Gathers what a profile guarantees, with all those that it requires.
class ProfileReader {
public:
  ProfileReader(const Document &document, StringRef folder)
      : first(document), folder(folder) {}

  Expected<Statements> read(StringRef name);

private:
  Error readProfile(const Document &document, const json::Object &profile);
  Error readAlternatives(const Document &document, ArrayRef<json::Value> names);
  Expected<const Statements *> readBlock(const Document &document,
                                         const json::Value &name);
  const Document *findRequired(const Document &from, StringRef name);
  void readFolder();

  const Document &first;
  /// Where other files are sought. It is emptied once it has been read.
  StringRef folder;
  /// By their paths.
  std::map<std::string, Document> neighbours;
  std::map<const json::Object *, Statements> blocks;
  /// How many times a block has been named so far.
  size_t references = 0;
  Statements result;
};
} // namespace

/// The objects in `{"a": {...}}` or, as the draft of 2021 has it, in
/// `[{"name": "a", ...}]`.
static NamedObjects getNamedObjects(const json::Value &root, StringRef key) {
  NamedObjects named;
  if (const json::Object *members = root.getAsObject()->getObject(key))
    for (const auto &[name, member] : *members)
      if (const json::Object *object = member.getAsObject())
        named[name] = object;
  if (const json::Array *items = root.getAsObject()->getArray(key))
    for (const json::Value &item : *items)
      if (const json::Object *object = item.getAsObject())
        named[object->getString("name").value_or("")] = object;
  return named;
}

Document::Document(json::Value parsed)
    : root(std::move(parsed)), profiles(getNamedObjects(root, "profiles")),
      blocks(getNamedObjects(root, "capabilities")) {}

Expected<const Statements *> ProfileReader::readBlock(const Document &document,
                                                      const json::Value &name) {
  std::optional<StringRef> text = name.getAsString();
  if (!text)
    return makeError("a profile's 'capabilities' should list names of blocks");
  auto found = document.blocks.find(*text);
  // Khronos's samples of the 2021 draft name their only block wrongly.
  if (found == document.blocks.end() && document.blocks.size() == 1 &&
      document.root.getAsObject()->getArray("capabilities"))
    found = document.blocks.begin();
  if (found == document.blocks.end())
    return makeError("there is no block of capabilities named '" + *text + "'");

  const json::Object &block = *found->second;
  auto [entry, isNew] = blocks.try_emplace(&block);
  Statements &statements = entry->second;
  if (!isNew)
    return &statements;
  if (const json::Value *extensions = block.get("extensions"))
    if (Error error = statements.readExtensions(*extensions))
      return error;
  for (StringRef part : {"features", "properties"})
    if (const json::Object *structures = block.getObject(part))
      if (Error error = readStructures(*structures, statements))
        return error;
  return &statements;
}

/// Adds what all of the named blocks share, since a device may have any one.
Error ProfileReader::readAlternatives(const Document &document,
                                      ArrayRef<json::Value> names) {
  std::optional<Statements> shared;
  for (const json::Value &name : names) {
    Expected<const Statements *> block = readBlock(document, name);
    if (!block)
      return block.takeError();
    Statements alternative = **block;
    if (names.size() > 1)
      alternative.addMandatoryFeatures();
    if (shared)
      shared->intersect(alternative);
    else
      shared = std::move(alternative);
  }
  if (shared)
    result.join(*shared);
  return Error::success();
}

/// Reads a profile's own blocks. Its `optionals` and `fallback` guarantee
/// nothing.
Error ProfileReader::readProfile(const Document &document,
                                 const json::Object &profile) {
  if (const json::Value *version = profile.get("api-version"))
    if (Error error = result.readMember("", "apiVersion", *version))
      return error;
  const json::Array *entries = profile.getArray("capabilities");
  if (!entries)
    return makeError("a profile should have a list of 'capabilities'");
  for (const json::Value &entry : *entries) {
    const json::Array *choice = entry.getAsArray();
    ArrayRef<json::Value> names =
        choice ? ArrayRef(choice->data(), choice->size()) : ArrayRef(entry);
    references += names.size();
    if (references > maxReferences)
      return makeError("the profile names more than " + Twine(maxReferences) +
                       " blocks");
    if (Error error = readAlternatives(document, names))
      return error;
  }
  return Error::success();
}

/// Parses the folder's JSON files. Those that are
/// not profiles are none of our business.
void ProfileReader::readFolder() {
  std::vector<std::string> paths;
  std::error_code error;
  for (sys::fs::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error))
    if (StringRef(entry->path()).ends_with_insensitive(".json") &&
        sys::fs::is_regular_file(entry->path()))
      paths.push_back(entry->path());
  for (const std::string &path : paths) {
    auto file = expectedToOptional(readTextFile(path, maxDeviceFileBytes));
    if (file && (*file)->getBuffer().contains("\"profiles\""))
      if (std::optional<json::Value> root =
              expectedToOptional(parseObject(**file)))
        neighbours.try_emplace(path, std::move(*root));
  }
  folder = "";
}

const Document *ProfileReader::findRequired(const Document &from,
                                            StringRef name) {
  for (const Document *document : {&from, &first})
    if (document->profiles.count(name))
      return document;
  if (!folder.empty())
    readFolder();
  for (const auto &[path, document] : neighbours) {
    if (document.profiles.count(name)) {
      result.identity.requiredFiles.push_back(path);
      return &document;
    }
  }
  return nullptr;
}

Expected<Statements> ProfileReader::read(StringRef name) {
  SmallVector<std::pair<const Document *, StringRef>> pending = {
      {&first, name}};
  DenseSet<StringRef> seen = {name};
  while (!pending.empty()) {
    auto [document, current] = pending.pop_back_val();
    const json::Object &profile = *document->profiles.at(current);
    if (Error error = readProfile(*document, profile))
      return makeError("in profile '" + current +
                       "': " + toString(std::move(error)));
    const json::Array *required = profile.getArray("profiles");
    if (!required)
      continue;
    for (const json::Value &item : *required) {
      StringRef next = item.getAsString().value_or("");
      if (!seen.insert(next).second)
        continue;
      const Document *home = findRequired(*document, next);
      if (!home)
        return makeError("profile '" + current + "' requires '" + next +
                         "', which no JSON file in the same folder defines");
      pending.emplace_back(home, next);
    }
  }
  return result;
}

/// Exports have a label such as "Apple M1 driver 0.2.2209 on Macos 26.5", and
/// the date of the export.
static void readIdentity(const json::Object &profile, Identity &identity) {
  auto [name, driver] =
      profile.getString("label").value_or("").split(" driver ");
  if (identity.name.empty() && !driver.empty())
    identity.name = name;
  identity.system = driver.split(" on ").second;
  if (const json::Array *history = profile.getArray("history"))
    for (const json::Value &entry : *history)
      if (const json::Object *revision = entry.getAsObject())
        identity.date = std::max(
            identity.date, revision->getString("date").value_or("").str());
}

static Expected<Statements> readProfiles(const Document &document,
                                         StringRef name, StringRef folder) {
  SmallVector<StringRef> names(make_first_range(document.profiles));
  if (names.empty())
    return makeError("the file defines no profile");
  // On macOS, vulkaninfo adds a profile for what the device lacks of Vulkan.
  if (name.empty() && names.size() == 2 &&
      names.back() == (names.front() + "_portability_subset").str())
    name = names.front();
  if (name.empty() && names.size() > 1)
    return makeError("the file holds several profiles; add '#' and one of "
                     "these to its name: " +
                     join(names, ", "));
  if (name.empty())
    name = names.front();
  if (!document.profiles.count(name))
    return makeError("there is no profile '" + name + "'; the file holds " +
                     join(names, ", "));
  Expected<Statements> statements = ProfileReader(document, folder).read(name);
  if (statements)
    readIdentity(*document.profiles.at(name), statements->identity);
  return statements;
}

//===----------------------------------------------------------------------===//
// Reports of one device
//===----------------------------------------------------------------------===//

/// What `vulkaninfo --json` wrote before version 1.3.209.
static Error readDevSim(const json::Object &root, Statements &into) {
  if (const json::Value *extensions = root.get("ArrayOfVkExtensionProperties"))
    if (Error error = into.readExtensions(*extensions))
      return error;
  return readStructures(root, into);
}

static Error refuseProfileName(StringRef profile) {
  return makeError("there is no profile '" + profile +
                   "'; the file describes one device");
}

static Expected<Statements> readDocument(const MemoryBuffer &file,
                                         StringRef profile, StringRef folder) {
  std::optional<Statements> report;
  if (Error error = readRawReport(file.getBuffer()).moveInto(report))
    return error;
  if (report && !profile.empty())
    return refuseProfileName(profile);
  if (report)
    return std::move(*report);

  Expected<json::Value> parsed = parseObject(file);
  if (!parsed)
    return parsed.takeError();
  Document document(std::move(*parsed));
  const json::Object &root = *document.root.getAsObject();
  if (root.get("profiles") && root.get("capabilities"))
    return readProfiles(document, profile, folder);
  if (root.get(condensedFleetKey))
    return makeError(
        "this is a fleet, not one device; only 'check' takes a fleet");
  if (!root.get("VkPhysicalDeviceProperties"))
    return makeError(
        "this JSON does not describe a device: expected the output of "
        "'vulkaninfo --json', a report of gpuinfo.org or a Vulkan Profiles "
        "file");
  if (!profile.empty())
    return refuseProfileName(profile);
  Statements statements;
  statements.markReal();
  if (Error error = readDevSim(root, statements))
    return error;
  return statements;
}

/// The system that a device's extensions give away, or "". `vulkaninfo` does
/// not name it.
static StringRef guessSystem(const Statements &statements) {
  static constexpr std::pair<StringRef, StringRef> signs[] = {
      {"VK_ANDROID_external_memory_android_hardware_buffer", "android"},
      {"VK_KHR_external_memory_win32", "windows"},
      {"VK_EXT_metal_objects", "macos"},
      {"VK_KHR_portability_subset", "macos"},
      {"VK_KHR_external_memory_fd", "linux"}};
  for (auto [extension, system] : signs)
    if (statements.lists(extension))
      return system;
  return "";
}

Expected<Device>
gpu_validation::parseDeviceFile(std::unique_ptr<MemoryBuffer> file,
                                StringRef profile, StringRef folder,
                                Identity *identity) {
  if (Error error = decodeText(std::move(file)).moveInto(file))
    return error;
  StringRef path = file->getBufferIdentifier();
  Expected<Statements> statements = readDocument(*file, profile, folder);
  if (!statements)
    return makeError(path + ": " + toString(statements.takeError()));
  if (identity) {
    *identity = statements->identity;
    // Some reports have stray bytes for a name.
    if (identity->system.empty() || !isAlpha(identity->system.front()))
      identity->system = guessSystem(*statements);
  }
  DeviceFields fields = statements->finish();
  if (Error error = fields.set(
          "name", (path + (profile.empty() ? "" : "#") + profile).str()))
    return error;
  return fields.takeDevice();
}

Expected<Device>
gpu_validation::loadDeviceFile(StringRef path, StringRef profile,
                               std::vector<std::string> &files) {
  Expected<std::unique_ptr<MemoryBuffer>> file =
      readFile(path, maxDeviceFileBytes);
  if (!file)
    return file.takeError();
  StringRef folder = sys::path::parent_path(path);
  Identity identity;
  Expected<Device> device = parseDeviceFile(
      std::move(*file), profile, folder.empty() ? "." : folder, &identity);
  files.push_back(path.str());
  append_range(files, identity.requiredFiles);
  return device;
}
