//===- FleetFolder.cpp - A fleet from a folder of device files ------------===//

#include "DeviceFile.h"
#include "FleetSources.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>
#include <mutex>

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

/// Reports name a distribution, and its version may follow.
static StringRef classifySystem(StringRef written) {
  std::string name = written.split(' ').first.lower();
  if (name.empty() || name == "unknown")
    return "unknown";
  if (name == "osx" || name == "darwin")
    return "macos";
  if (name == "ipados" || name == "tvos" || name == "visionos")
    return "ios";
  if (StringRef(name).ends_with("bsd"))
    return "bsd";
  const StringRef *found = find(systemNames, name);
  return found == std::end(systemNames) ? "linux" : *found;
}

/// What is left of a GPU's name without the parts that change with the driver:
/// trademarks, the vendor's name, and the version of LLVM.
static std::string getModelKey(StringRef name) {
  std::string lower = name.lower(), key;
  StringRef rest = lower;
  if (!rest.consume_front("nvidia "))
    rest.consume_front("amd ");
  while (!rest.empty()) {
    if (rest.consume_front("llvm ")) {
      rest = rest.ltrim("0123456789.");
    } else if (!rest.consume_front("(r)") && !rest.consume_front("(tm)")) {
      if (isAlnum(rest.front()) || !isASCII(rest.front()))
        key += rest.front();
      rest = rest.drop_front();
    }
  }
  return key;
}

namespace {
/// A device file, and what tells how new it is.
struct Candidate {
  /// The files of gpuinfo.org are named by their numbers, which grow with time.
  auto getAge() const {
    uint64_t number = 0;
    if (sys::path::stem(path).getAsInteger(10, number))
      number = 0;
    return std::tuple(number, StringRef(identity.date), identity.driverVersion,
                      device.getVulkanVersion(), path);
  }

  StringRef path;
  Identity identity;
  Device device;
  size_t fileCount = 0;
};
} // namespace

static Expected<Candidate> readCandidate(StringRef path) {
  Expected<std::unique_ptr<MemoryBuffer>> file =
      readFile(path, maxDeviceFileBytes);
  if (!file)
    return file.takeError();
  Identity identity;
  Expected<Device> device =
      parseDeviceFile(std::move(*file), "", "", &identity);
  if (!device)
    return device.takeError();
  return Candidate{path, std::move(identity), std::move(*device)};
}

/// Adds the JSON files under `folder`, and the folders that cannot be listed.
static void findFiles(StringRef folder, std::vector<std::string> &paths,
                      std::vector<std::string> &unreadable) {
  std::error_code error;
  for (sys::fs::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    StringRef path = entry->path();
    if (sys::path::filename(path).starts_with("."))
      continue;
    if (path.ends_with_insensitive(".json") && !sys::fs::is_directory(path))
      paths.push_back(path.str());
    else if (sys::fs::get_file_type(path, /*Follow=*/false) ==
             sys::fs::file_type::directory_file)
      findFiles(path, paths, unreadable);
  }
  if (error)
    unreadable.push_back((folder + ": " + error.message()).str());
}

Expected<Fleet> gpu_validation::readFleetFolder(StringRef folder,
                                                Fleet::ForEach forEach) {
  Fleet fleet;
  std::vector<std::string> &paths = fleet.files;
  findFiles(folder, paths, fleet.unreadable);

  // By system, model and vendor. Only the newest file of each is kept.
  std::map<std::tuple<StringRef, std::string, uint32_t>, Candidate> newest;
  std::mutex mutex;
  forEach(paths.size(), [&](size_t index) {
    StringRef path = paths[index];
    // Reading a pipe might never end.
    Expected<Candidate> read =
        sys::fs::is_regular_file(path)
            ? readCandidate(path)
            : makeError(path + ": this is not a regular file");
    std::scoped_lock lock(mutex);
    if (!read)
      return fleet.unreadable.push_back(toString(read.takeError()));
    // A file that does not name its device stands for one of its own.
    std::string key = getModelKey(read->identity.name);
    if (key.empty())
      key = read->identity.name =
          path.drop_front(folder.size()).ltrim('/').str();
    auto [place, isNew] =
        newest.try_emplace({classifySystem(read->identity.system), key,
                            read->device.getVendorID()},
                           *read);
    read->fileCount = ++place->second.fileCount;
    if (!isNew && place->second.getAge() < read->getAge())
      place->second = std::move(*read);
  });

  sort(fleet.unreadable);
  if (newest.empty())
    return makeError(
        folder + ": the folder holds no device file that can be read" +
        (fleet.unreadable.empty()
             ? ""
             : "; the first fails with: " + fleet.unreadable.front()));
  for (const auto &[key, file] : newest) {
    fleet.members.push_back(makeMember(StringRef(file.identity.name).trim(),
                                       std::get<0>(key), file.device));
    fleet.members.back().fileCount = file.fileCount;
  }
  return fleet;
}
