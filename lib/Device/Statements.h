//===- Statements.h - What a part of a device file states -----------------===//
//
// Reads Vulkan structures out of JSON, combines them, and makes them a device.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_DEVICE_STATEMENTS_H
#define GPU_VALIDATION_LIB_DEVICE_STATEMENTS_H

#include "Fields.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

namespace mlir::gpu_validation {

/// What a file says of which device it describes. Any part may be missing.
struct Identity {
  /// Such as "Mali-G52 MC2".
  std::string name;
  /// As the file spells it: "windows", "Ubuntu 24.04".
  std::string system;
  /// When the file was made, as "2026-06-22".
  std::string date;
  uint32_t driverVersion = 0;
  /// The other files from which it takes the profiles that it requires.
  std::vector<std::string> requiredFiles;
};

/// The fields that a block, a profile or a whole file states.
class Statements {
public:
  /// Reads the members that name fields, and skips all others. Members are
  /// matched by name, since most have homes in several structures.
  llvm::Error readStructure(llvm::StringRef structure,
                            const llvm::json::Object &members);
  llvm::Error readMember(llvm::StringRef structure, llvm::StringRef member,
                         const llvm::json::Value &value);
  /// Whether `readMember` may have a use for `member`.
  static bool isWanted(llvm::StringRef structure, llvm::StringRef member);
  void addExtension(llvm::StringRef name);
  /// Reads `{"VK_X": 1}`, `["VK_X"]` or `[{"extensionName": "VK_X"}]`.
  llvm::Error readExtensions(const llvm::json::Value &list);

  /// Adds what `other` states: the stronger limit and the union of flags.
  void join(const Statements &other);
  /// Keeps only what `other` guarantees too.
  void intersect(const Statements &other);

  /// Says that the statements describe one device rather than many.
  void markReal() { real = true; }

  /// States the features that the extensions and other features bring.
  void addMandatoryFeatures();
  bool lists(llvm::StringRef extension) const {
    return extensions.contains(extension);
  }

  DeviceFields finish();

  Identity identity;

private:
  void state(Slot index, Numbers value);
  void finishPortable(DeviceFields &fields) const;
  void finishReal(DeviceFields &fields) const;

  Stated stated;
  /// Every extension listed, whether or not it is a field.
  llvm::StringSet<> extensions;
  bool real = false;
};

/// The value of a field as reports show it, and the reverse. On failure, the
/// error says what was expected.
llvm::json::Value getJSONValue(const DeviceFields &fields, Slot index);
llvm::Expected<Numbers> readJSONValue(FieldKind kind,
                                      const llvm::json::Value &value);

/// Tools write zero for a limit that they did not query.
inline bool isUnqueried(FieldKind kind, const Numbers &value) {
  return kind == FieldKind::Axes
             ? llvm::is_contained(value, 0)
             : (kind == FieldKind::Number || kind == FieldKind::Negative) &&
                   value[0] == 0;
}

/// The name that Vulkan gives the bit `name` of a mask of `kind`.
std::string getVulkanFlagName(FieldKind kind, llvm::StringRef name);

/// The names of the members of `object`, sorted so that messages are stable.
llvm::SmallVector<llvm::StringRef>
getSortedKeys(const llvm::json::Object &object);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_STATEMENTS_H
