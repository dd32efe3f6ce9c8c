//===- BinaryCode.h - The blocks and effects of a binary's functions ------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYCODE_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYCODE_H

#include "BinaryTypes.h"
#include "Readers/Common/FlowGraph.h"
#include "Readers/SPIRV/Reach.h"

namespace mlir::gpu_validation::spirv_reader {

/// A function, split into its basic blocks.
struct FunctionCode {
  struct BasicBlock {
    /// From the label to the terminator.
    ArrayRef<Instruction> instructions;
    /// The labels of the successors, in the order of the flow graph.
    SmallVector<Id, 2> successors = {};
  };

  const Function *function = nullptr;
  std::string name;
  ArrayRef<Instruction> parameters;
  std::vector<BasicBlock> blocks;
  /// Absent if the function has no body, or branches to what is no label of it.
  std::optional<readers::FlowGraph> graph;
  /// The position of the block with each label.
  DenseMap<uint64_t, uint32_t> blockOfLabel;
  readers::FunctionEffects effects;
};

/// What the entry points of one binary share.
class BinaryCode {
public:
  explicit BinaryCode(const Module &module);

  /// Analyses the functions that `entry`, which is not recursive, reaches.
  void add(const EntryPoint &entry);
  /// `function` must have been added.
  const FunctionCode &get(const Function *function) const {
    return functions[function - module.binary.getFunctions().data()];
  }
  /// The `Origin::place` of an instruction.
  uint64_t getPlace(const Instruction &instruction) const {
    return &instruction - module.binary.getInstructions().data();
  }
  /// How many words each literal of an `OpSwitch` has.
  size_t getCaseWords(const Instruction &branch) const;

  const Module &module;
  BinaryTypes types;
  size_t entryCount = 0;
  bool usesVulkanMemoryModel = false;
  bool hasRelaxedPrecision = false;
  /// A specialization constant divides by zero.
  bool hasZeroDivision = false;

private:
  void findBlocks(FunctionCode &code) const;
  void findEffects(FunctionCode &code) const;

  std::vector<FunctionCode> functions;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYCODE_H
