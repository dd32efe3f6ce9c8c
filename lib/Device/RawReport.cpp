//===- RawReport.cpp - Reading a raw report of gpuinfo.org ----------------===//
//
// A fleet has tens of thousands of these, and most of each is about formats and
// other things that no field holds. So they are read in one pass over the text.
//
//===----------------------------------------------------------------------===//

#include "DeviceFile.h"
#include "JSONCursor.h"
#include "gpu-validation/Support/JSON.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
class ReportReader {
public:
  explicit ReportReader(StringRef text) : cursor(text) {}
  Expected<std::optional<Statements>> read();

private:
  void readPart(StringRef key);
  void readStructure(StringRef structure, bool isNested = false);
  void readExtension();
  void readExtendedRow();
  Error readMember(StringRef structure, StringRef member, StringRef text);

  JSONCursor cursor;
  Statements statements;
  bool hasLimits = false;
  /// The message for the first value that could not be read.
  std::string problem;
};
} // namespace

Error ReportReader::readMember(StringRef structure, StringRef member,
                               StringRef text) {
  if (!Statements::isWanted(structure, member))
    return Error::success();
  Expected<json::Value> value = parseJSON(text);
  if (!value)
    return makeError("in '" + member + "': " + toString(value.takeError()));
  return statements.readMember(structure, member, *value);
}

void ReportReader::readStructure(StringRef structure, bool isNested) {
  cursor.readObject([&](StringRef member) {
    if (!isNested && (member == "limits" || member == "subgroupProperties")) {
      hasLimits |= member == "limits" && cursor.peek() == '{';
      return readStructure(member, /*isNested=*/true);
    }
    std::string message =
        toString(readMember(structure, member, cursor.skip()));
    if (problem.empty())
      problem = std::move(message);
  });
}

void ReportReader::readExtension() {
  if (cursor.peek() == '"')
    return statements.addExtension(cursor.readString());
  cursor.readObject([&](StringRef key) {
    if (StringRef name = cursor.readString(); key == "extensionName")
      statements.addExtension(name);
  });
}

/// Reads `{"extension": ..., "name": ..., "supported": ...}`. A property has a
/// `value` instead, as text in no fixed format, so one that cannot be read
/// stays unstated.
void ReportReader::readExtendedRow() {
  StringRef extension, name, value;
  cursor.readObject([&](StringRef key) {
    if (key == "extension")
      extension = cursor.readString();
    else if (key == "name")
      name = cursor.readString();
    else if (key == "supported" || key == "value")
      value = cursor.skip();
    else
      cursor.skip();
  });
  consumeError(readMember(extension, name, value));
}

void ReportReader::readPart(StringRef key) {
  if (key == "features" || key == "properties") {
    readStructure(key);
  } else if (key.starts_with("core1")) {
    cursor.readObject([&](StringRef part) { readStructure(part); });
  } else if (key == "extensions") {
    cursor.readArray([&] { readExtension(); });
  } else if (key == "extended") {
    cursor.readObject(
        [&](StringRef) { cursor.readArray([&] { readExtendedRow(); }); });
  } else if (key == "environment") {
    cursor.readObject([&](StringRef member) {
      if (StringRef text = cursor.readString(); member == "name")
        statements.identity.system = text;
    });
  } else if (key == "capabilities") {
    // This is a Vulkan Profiles file.
    cursor.fail();
  } else {
    cursor.skip();
  }
}

Expected<std::optional<Statements>> ReportReader::read() {
  cursor.readObject([&](StringRef key) { readPart(key); });
  if (!cursor.isComplete() || !hasLimits)
    return std::nullopt;
  if (!problem.empty())
    return makeError(problem);
  statements.markReal();
  return std::move(statements);
}

Expected<std::optional<Statements>>
gpu_validation::readRawReport(StringRef text) {
  return ReportReader(text).read();
}
