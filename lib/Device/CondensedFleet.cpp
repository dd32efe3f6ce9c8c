//===- CondensedFleet.cpp - A fleet as one small file ---------------------===//
//
// Devices share their rows of limits and of features, since many have the same
// driver. The file names its fields, so it stays readable when some are added.
//
//===----------------------------------------------------------------------===//

#include "FleetSources.h"
#include "Statements.h"
#include "gpu-validation/Support/JSON.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

static constexpr int64_t formatVersion = 1;
static constexpr StringRef credit =
    "If these figures come from vulkan.gpuinfo.org, they are by Sascha Willems "
    "and its contributors, under CC BY 4.0, and reduced to the fields named "
    "here.";

/// A feature is unstated, absent or present, and three of them make one letter.
static constexpr StringRef letters = "-abcdefghijklmnopqrstuvwxyz";
static constexpr size_t featuresPerLetter = 3;
static constexpr unsigned weights[featuresPerLetter] = {1, 3, 9};

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

namespace {
/// Distinct lines of JSON, each with its position.
class Table {
public:
  size_t add(const json::Value &row) {
    auto [place, isNew] =
        positions.try_emplace(formatv("{0}", row), rows.size());
    if (isNew)
      rows.push_back(place->first);
    return place->second;
  }
  void write(StringRef name, raw_ostream &os) const {
    os << ",\n\"" << name << "\": [\n" << join(rows, ",\n") << "\n]";
  }

private:
  std::map<std::string, size_t> positions;
  std::vector<StringRef> rows;
};
} // namespace

static json::Array getFieldNames(Slot first, Slot end) {
  json::Array names;
  for (Slot index = first; index != end; ++index)
    names.push_back(getField(index).name);
  return names;
}

static json::Array encodeLimits(const DeviceFields &fields) {
  json::Array row;
  for (Slot index = 0; index != slot::firstFeature; ++index) {
    FieldKind kind = getField(index).kind;
    if (!fields.stated[index])
      row.push_back(nullptr);
    else if (kind == FieldKind::Operations || kind == FieldKind::Stages)
      row.push_back(fields.get(index)[0]);
    else
      row.push_back(getJSONValue(fields, index));
  }
  return row;
}

static std::string encodeFeatures(const DeviceFields &fields) {
  SmallVector<unsigned> digits(
      divideCeil(slot::count - slot::firstFeature, featuresPerLetter));
  for (auto [position, value] :
       enumerate(ArrayRef(fields.stated).drop_front(slot::firstFeature)))
    if (value)
      digits[position / featuresPerLetter] +=
          (1 + (*value)[0]) * weights[position % featuresPerLetter];
  std::string text;
  for (unsigned digit : digits)
    text += letters[digit];
  return text;
}

void Fleet::write(raw_ostream &os) const {
  Table limits, features, devices;
  for (const Member &member : members) {
    const DeviceFields &fields = DeviceFields::of(member.device);
    devices.add(json::Array{member.model, member.system,
                            limits.add(encodeLimits(fields)),
                            features.add(encodeFeatures(fields)),
                            fields.portable, member.fileCount});
  }
  os << formatv("{{\"{0}\": {1},\n\"credit\": {2},\n"
                "\"limit_names\": {3},\n\"feature_names\": {4}",
                condensedFleetKey, formatVersion, json::Value(credit),
                json::Value(getFieldNames(0, slot::firstFeature)),
                json::Value(getFieldNames(slot::firstFeature, slot::count)));
  devices.write("devices", os);
  limits.write("limits", os);
  features.write("features", os);
  os << "}\n";
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

namespace {
class CondensedReader {
public:
  explicit CondensedReader(const json::Object &root)
      : root(root), limitSlots(findSlots("limit_names", /*areFeatures=*/false)),
        featureSlots(findSlots("feature_names", /*areFeatures=*/true)) {}
  /// Nullopt if the row, or what it refers to, is damaged.
  std::optional<Fleet::Member> readMember(const json::Value &row) const;

  ArrayRef<json::Value> getList(StringRef key) const {
    return asList(root.get(key));
  }

private:
  static ArrayRef<json::Value> asList(const json::Value *value) {
    const json::Array *items = value ? value->getAsArray() : nullptr;
    return items ? ArrayRef(items->data(), items->size())
                 : ArrayRef<json::Value>();
  }
  /// A field that a later release added has no slot, and is skipped.
  std::vector<std::optional<Slot>> findSlots(StringRef key,
                                             bool areFeatures) const;
  const json::Value *getRow(StringRef table, const json::Value &position) const;
  bool readLimits(ArrayRef<json::Value> row, Stated &stated) const;
  bool readFeatures(StringRef text, Stated &stated) const;

  const json::Object &root;
  std::vector<std::optional<Slot>> limitSlots, featureSlots;
};
} // namespace

std::vector<std::optional<Slot>>
CondensedReader::findSlots(StringRef key, bool areFeatures) const {
  std::vector<std::optional<Slot>> slots;
  for (const json::Value &name : getList(key)) {
    std::optional<Slot> index = findField(name.getAsString().value_or(""));
    slots.push_back(index && getField(*index).isBoolean() == areFeatures
                        ? index
                        : std::nullopt);
  }
  return slots;
}

const json::Value *CondensedReader::getRow(StringRef table,
                                           const json::Value &position) const {
  uint64_t index = position.getAsUINT64().value_or(UINT64_MAX);
  return index < getList(table).size() ? &getList(table)[index] : nullptr;
}

bool CondensedReader::readLimits(ArrayRef<json::Value> row,
                                 Stated &stated) const {
  if (row.size() != limitSlots.size())
    return false;
  for (auto [index, value] : zip_equal(limitSlots, row)) {
    if (!index || value.getAsNull())
      continue;
    FieldKind kind = getField(*index).kind;
    std::optional<Numbers> numbers =
        expectedToOptional(readJSONValue(kind, value));
    if (!numbers || isUnqueried(kind, *numbers) ||
        (isSubgroupSize(*index) &&
         errorToBool(verifySubgroupSize((*numbers)[0]))))
      return false;
    stated[*index] = numbers;
  }
  return true;
}

bool CondensedReader::readFeatures(StringRef text, Stated &stated) const {
  if (text.size() != divideCeil(featureSlots.size(), featuresPerLetter) ||
      text.find_first_not_of(letters) != StringRef::npos)
    return false;
  for (auto [position, index] : enumerate(featureSlots)) {
    size_t digit = letters.find(text[position / featuresPerLetter]);
    if (uint32_t state = digit / weights[position % featuresPerLetter] % 3;
        index && state != 0)
      stated[*index] = Numbers{state - 1};
  }
  return true;
}

std::optional<Fleet::Member>
CondensedReader::readMember(const json::Value &row) const {
  ArrayRef<json::Value> cells = asList(&row);
  if (cells.size() != 6)
    return std::nullopt;
  StringRef model = cells[0].getAsString().value_or("");
  StringRef system = cells[1].getAsString().value_or("");
  const json::Value *features = getRow("features", cells[3]);
  DeviceFields fields;
  fields.portable = cells[4] == true;
  if (model.empty() || !is_contained(systemNames, system) || !features ||
      !readLimits(asList(getRow("limits", cells[2])), fields.stated) ||
      !readFeatures(features->getAsString().value_or(""), fields.stated) ||
      fields.get(slot::subgroupSize) < fields.get(slot::minSubgroupSize) ||
      fields.get(slot::subgroupSize) > fields.get(slot::maxSubgroupSize))
    return std::nullopt;
  Fleet::Member member = makeMember(model, system, fields.takeDevice());
  member.fileCount = cells[5].getAsUINT64().value_or(1);
  return member;
}

Expected<Fleet> gpu_validation::readCondensedFleet(StringRef text) {
  Expected<json::Value> parsed = parseJSON(text);
  if (!parsed)
    return parsed.takeError();
  const json::Object *root = parsed->getAsObject();
  if (!root || root->getInteger(condensedFleetKey) != formatVersion)
    return makeError("this is not a fleet in version " + Twine(formatVersion) +
                     " of the format; condense its folder again");
  CondensedReader reader(*root);
  Fleet fleet;
  for (const json::Value &row : reader.getList("devices")) {
    std::optional<Fleet::Member> member = reader.readMember(row);
    if (!member)
      return makeError("device " + Twine(fleet.members.size() + 1) +
                       " of the fleet is damaged; condense its folder again");
    fleet.members.push_back(std::move(*member));
  }
  if (fleet.members.empty())
    return makeError("the fleet has no devices");
  return fleet;
}
