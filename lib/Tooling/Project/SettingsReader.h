//===- SettingsReader.h - The values of a project file's keys -------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_SETTINGSREADER_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_SETTINGSREADER_H

#include "YAML.h"
#include "gpu-validation/Tooling/Settings.h"

namespace mlir::gpu_validation {

/// Reads the values of keys. After an error it goes on with empty values, and
/// keeps only that first error.
class SettingsReader {
public:
  /// A key of a map, and what reads its value.
  struct Key {
    StringRef name;
    std::function<void(const YAMLNode &)> read;
  };

  /// Paths are relative to `folder`.
  explicit SettingsReader(StringRef folder) : folder(folder) {}

  /// The keys that fill `settings`.
  std::vector<Key> getKeys(Settings &settings);
  /// Reads each key of the map `node`, which a message calls `what`.
  void readMap(const YAMLNode &node, const Twine &what, ArrayRef<Key> keys);

  /// These read the value of the key that `readMap` has come to.
  std::string getText(const YAMLNode &node);
  /// The items of a list. Anything else stands for a list of itself.
  std::vector<const YAMLNode *> getItems(const YAMLNode &node);
  std::optional<PathPattern> getPattern(const YAMLNode &node);
  /// A map as "KEY=VALUE" settings. A list of values is joined with commas.
  std::vector<Note> getSettings(const YAMLNode &node);

  void fail(const SourceLocation &location, const Twine &message);
  void check(const SourceLocation &location, llvm::Error error);
  llvm::Error takeError() const;

private:
  /// Fails unless `node` is of `kind`, which a message calls `wanted`.
  bool expect(const YAMLNode &node, YAMLNode::Kind kind, StringRef wanted);
  std::vector<std::string> getTexts(const YAMLNode &node);
  bool getBool(const YAMLNode &node);
  Combinations getCombinations(const YAMLNode &node, bool areMacros);
  void readAssumptions(const YAMLNode &node, bool areSizes,
                       Assumptions &assumptions);
  std::shared_ptr<Exception> getException(const YAMLNode &node);

  StringRef folder;
  /// The key whose value is being read, in quotes.
  std::string current;
  std::optional<Note> failure;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_SETTINGSREADER_H
