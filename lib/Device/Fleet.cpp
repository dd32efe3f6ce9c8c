//===- Fleet.cpp - Loading and filtering a fleet --------------------------===//

#include "FleetSources.h"
#include "Profiles.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

/// All of gpuinfo.org condenses to about a hundredth of this.
static constexpr uint64_t maxCondensedBytes = 64 << 20;

/// PCI's identifiers, and from 0x10000 on those of Khronos.
static constexpr std::pair<uint32_t, StringRef> vendors[] = {
    {0x1002, "AMD"},          {0x106b, "Apple"},
    {0x13b5, "Arm"},          {0x14e4, "Broadcom"},
    {0x1ae0, "Google"},       {0x19e5, "Huawei"},
    {0x1010, "Imagination"},  {0x8086, "Intel"},
    {0x10005, "Mesa"},        {0x1414, "Microsoft"},
    {0x10de, "NVIDIA"},       {0x5143, "Qualcomm"},
    {0x4d4f4351, "Qualcomm"}, {0x144d, "Samsung"},
    {0x10002, "VeriSilicon"}, {0, "unknown"}};

std::string Fleet::Member::getVendor() const {
  for (auto [id, name] : vendors)
    if (id == device.getVendorID())
      return name.str();
  return "0x" + utohexstr(device.getVendorID(), /*LowerCase=*/true);
}

Fleet::Member gpu_validation::makeMember(StringRef model, StringRef system,
                                         const Device &device) {
  Fleet::Member member{json::isUTF8(model) ? model.str() : json::fixUTF8(model),
                       system.str(), device};
  cantFail(member.device.set(
      "name", system == "unknown" ? member.model
                                  : member.model + " on " + member.system));
  return member;
}

namespace {
struct Filter {
  static Expected<Filter> parse(StringRef text);
  bool accepts(const Fleet::Member &member) const;

  SmallVector<std::string> systems, vendors;
  Version least;
};
} // namespace

Expected<Filter> Filter::parse(StringRef text) {
  Filter filter;
  SmallVector<std::string> known;
  for (StringRef name : make_second_range(::vendors))
    if (!is_contained(known, name.lower()))
      known.push_back(name.lower());
  SmallVector<StringRef> words;
  SplitString(text, words, ", ");
  for (StringRef written : words) {
    std::string word = written.lower();
    if (is_contained(systemNames, word))
      filter.systems.push_back(word);
    else if (is_contained(known, word) || StringRef(word).starts_with("0x"))
      filter.vendors.push_back(word);
    else if (std::optional<Numbers> version = parseVersion(word))
      filter.least = {1, (*version)[1]};
    else
      return makeError("'" + written +
                       "' cannot filter a fleet; expected a system (" +
                       join(ArrayRef(systemNames), ", ") + "), a vendor (" +
                       join(ArrayRef(known).drop_back(), ", ") +
                       ", or an identifier such as 0x1002) or the least "
                       "version of Vulkan, such as 1.1");
  }
  return filter;
}

bool Filter::accepts(const Fleet::Member &member) const {
  std::string id =
      "0x" + utohexstr(member.device.getVendorID(), /*LowerCase=*/true);
  return (systems.empty() || is_contained(systems, member.system)) &&
         (vendors.empty() || is_contained(vendors, id) ||
          is_contained(vendors, StringRef(member.getVendor()).lower())) &&
         !(member.device.getVulkanVersion() < least);
}

/// The path and the filter. A folder's own name may hold a '#'.
static std::pair<StringRef, StringRef> splitDescription(StringRef description) {
  if (sys::fs::exists(description))
    return {description, ""};
  return description.rsplit('#');
}

bool Fleet::isDescribedBy(StringRef description) {
  StringRef path = splitDescription(description).first;
  if (findProfile(description))
    return false;
  if (!sys::fs::is_regular_file(path))
    return sys::fs::is_directory(path);
  auto file = expectedToOptional(readTextFile(path, maxCondensedBytes));
  return file &&
         (*file)->getBuffer().contains(("\"" + condensedFleetKey + "\"").str());
}

static Expected<Fleet> readFleet(StringRef path, Fleet::ForEach forEach) {
  if (sys::fs::is_directory(path))
    return readFleetFolder(path, forEach);
  Expected<std::unique_ptr<MemoryBuffer>> file =
      readTextFile(path, maxCondensedBytes);
  if (!file)
    return file.takeError();
  Expected<Fleet> fleet = readCondensedFleet((*file)->getBuffer());
  if (!fleet)
    return makeError(path + ": " + toString(fleet.takeError()));
  return fleet;
}

Expected<Fleet> Fleet::load(StringRef description, ForEach forEach) {
  auto [path, words] = splitDescription(description);
  Expected<Filter> filter = Filter::parse(words);
  if (!filter)
    return filter.takeError();
  Expected<Fleet> fleet = readFleet(path, forEach);
  if (!fleet)
    return fleet;
  fleet->path = path;
  size_t count = fleet->members.size();
  erase_if(fleet->members,
           [&](const Member &member) { return !filter->accepts(member); });
  if (fleet->members.empty())
    return makeError(path + ": none of its " + Twine(count) +
                     " devices matches '" + words + "'");
  return fleet;
}
