//===- YAML.h - A YAML document as a tree ---------------------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_YAML_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_YAML_H

#include "gpu-validation/Tooling/Source.h"

namespace mlir::gpu_validation {

/// LLVM's nodes can be read only once, and its traits know no aliases.
struct YAMLNode {
  enum class Kind : uint8_t { Null, Scalar, List, Map };
  using Pointer = std::shared_ptr<const YAMLNode>;

  Kind kind = Kind::Null;
  SourceLocation location;
  std::string text;
  /// The items of a list, or the values of a map.
  std::vector<Pointer> items;
  /// For a map, a scalar for each value. No two are the same.
  std::vector<Pointer> keys;
  /// How many nodes it has, with each alias expanded.
  size_t weight = 1;
};

/// Parses the only document of `text`, with its aliases and merge keys.
llvm::Expected<YAMLNode::Pointer> parseYAML(llvm::MemoryBufferRef text);

/// `text` with quoted scalars in place of the block scalars that state their
/// indentation, as `|2` does. Every other line stays where it is.
std::string quoteIndentedBlocks(llvm::StringRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_YAML_H
