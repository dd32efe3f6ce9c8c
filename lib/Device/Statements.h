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

/// The fields that a block, a profile or a whole file states.
class Statements {
public:
  /// Reads the members that name fields, and skips all others. Members are
  /// matched by name, since most have homes in several structures.
  llvm::Error readStructure(llvm::StringRef structure,
                            const llvm::json::Object &members);
  llvm::Error readMember(llvm::StringRef structure, llvm::StringRef member,
                         const llvm::json::Value &value);
  /// Reads `{"VK_X": 1}`, `["VK_X"]` or `[{"extensionName": "VK_X"}]`.
  llvm::Error readExtensions(const llvm::json::Value &list);

  /// Adds what `other` states: the stronger limit and the union of flags.
  void join(const Statements &other);
  /// Keeps only what `other` guarantees too.
  void intersect(const Statements &other);

  /// Says that the statements describe one device rather than many.
  void markReal() { real = true; }

  DeviceFields finish() const;

private:
  void state(Slot index, Numbers value);
  void finishPortable(DeviceFields &fields) const;
  void finishReal(DeviceFields &fields) const;

  Stated stated;
  /// Every extension listed, whether or not it is a field.
  llvm::StringSet<> extensions;
  bool real = false;
};

/// The name that Vulkan gives the bit `name` of a mask of `kind`.
std::string getVulkanFlagName(FieldKind kind, llvm::StringRef name);

/// The names of the members of `object`, sorted so that messages are stable.
llvm::SmallVector<llvm::StringRef>
getSortedKeys(const llvm::json::Object &object);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_STATEMENTS_H
