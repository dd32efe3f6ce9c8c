//===- BuilderState.h - What a builder holds ------------------------------===//

#ifndef GPU_VALIDATION_LIB_KERNEL_PROGRAM_BUILDERSTATE_H
#define GPU_VALIDATION_LIB_KERNEL_PROGRAM_BUILDERSTATE_H

#include "Draft.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace mlir::gpu_validation::program {

/// A width that a node can have, whatever a reader asked for.
inline uint8_t getLegalWidth(unsigned width) {
  return width == 0 ? 32 : std::min(width, 64U);
}

struct Builder::State {
  /// A body that a reader has begun. An `if` is a block that holds an `If` and
  /// then the `else` branch.
  struct OpenBody {
    RegionId region;
    /// The `If`, until its `else` begins.
    std::optional<RegionId> branch = {};
  };

  Draft draft;
  Origin origin;
  llvm::SmallVector<OpenBody> open;
  std::optional<ObjectId> lostVariable;
  /// Stands for all the values into which an index is checked.
  std::optional<ObjectId> indexedValue;
  llvm::StringMap<uint32_t> constantIndices;
  std::map<llvm::SmallVector<uint32_t, 2>, NodeId> defaults;
  /// The values that follow from constants and defaults, but are no constants.
  llvm::DenseMap<NodeId, uint64_t> defaultBits;
  /// Indices into `Draft::measures`, by the array, the kind and the dimension.
  std::map<std::tuple<ObjectId, HostValue::Kind, unsigned>, size_t> measures;
  /// How many operations were folded and left no node.
  size_t folded = 0;

  NodeId append(Opcode opcode, unsigned width = 0,
                llvm::ArrayRef<NodeId> operands = {}, int64_t datum = 0) {
    return draft.append({opcode, uint8_t(width), false,
                         llvm::SmallVector<NodeId, 2>(operands), datum,
                         origin});
  }

  bool isValue(NodeId id) const {
    return id < draft.size() && draft[id].width != 0;
  }
  llvm::SmallVector<NodeId, 2> keepValues(llvm::ArrayRef<NodeId> ids) const {
    return llvm::to_vector<2>(
        llvm::make_filter_range(ids, [&](NodeId id) { return isValue(id); }));
  }
  NodeId unknown(unsigned width, llvm::ArrayRef<NodeId> inputs = {}) {
    return append(Opcode::Unknown, getLegalWidth(width), keepValues(inputs));
  }
  NodeId orUnknown(NodeId id) { return isValue(id) ? id : unknown(32); }
  NodeId orUnknown(NodeId id, unsigned width) {
    return isValue(id) && draft[id].width == width ? id : unknown(width, id);
  }

  RegionId begin(Opcode opcode, llvm::ArrayRef<NodeId> operands = {}) {
    RegionId region = draft.regions.size();
    draft.regions.push_back({append(opcode, 0, operands, region)});
    return region;
  }
  void exit(RegionId target) {
    if (draft.program.nodes.back().opcode != Opcode::Exit)
      draft.regions[target].entries.push_back(
          append(Opcode::Exit, 0, {}, target));
  }
  /// Ends a body, and sends those who would fall out of it to `target`.
  void close(RegionId region, RegionId target) {
    exit(target);
    draft.regions[region].end = append(Opcode::End, 0, {}, region);
  }
  void closeInnermost();
};

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_LIB_KERNEL_PROGRAM_BUILDERSTATE_H
