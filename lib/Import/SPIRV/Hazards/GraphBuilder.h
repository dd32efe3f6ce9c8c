//===- GraphBuilder.h - Building the graph of an entry point --------------===//
//
// GraphBuilder.cpp lays out the blocks, Translation.cpp turns instructions into
// nodes, and Variables.cpp puts variables into SSA form.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_GRAPHBUILDER_H
#define GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_GRAPHBUILDER_H

#include "SPIRV/Hazards/Graph.h"

#include <deque>

namespace mlir::gpu_validation::import {

class GraphBuilder {
public:
  GraphBuilder(const Module &module, const EntryPoint &entry,
               const Survey &survey, Budget &budget)
      : module(module), binary(module.binary), types(module.types),
        entry(entry), survey(survey), budget(budget) {}

  std::optional<Graph> build();

private:
  using Nodes = SmallVector<NodeId, 4>;
  using Kind = Node::Kind;

  /// What an id stands for. A variable that one invocation owns is a row of
  /// cells, each of which holds a node.
  struct Operand {
    /// For a pointer, what its address depends on.
    Nodes nodes = {};
    /// The cells that a pointer may reach.
    uint32_t firstCell = 0;
    uint32_t cellCount = 0;
    /// The type of those cells, if the pointer covers exactly them, or 0.
    Id exactType = 0;
    /// For a pointer with no cells, the writable memory that it may reach.
    MemoryId memory = anyMemory;
  };

  /// One call that is being expanded.
  struct Frame {
    /// What is left of its function.
    ArrayRef<Instruction> rest;
    const Instruction *call = nullptr;
    BlockId continuation = none;
    ConstructId construct = none;
    Operand result = {};
    /// The label of the block that is being read.
    Id label = 0;
    /// These are keyed by id.
    DenseMap<uint64_t, Operand> operands = DenseMap<uint64_t, Operand>();
    DenseMap<uint64_t, BlockId> firstBlocks = DenseMap<uint64_t, BlockId>();
    DenseMap<uint64_t, BlockId> lastBlocks = DenseMap<uint64_t, BlockId>();
    SmallVector<const Instruction *, 0> phis = {};
  };

  // GraphBuilder.cpp
  void visit(const Instruction &instruction);
  BlockId addBlock();
  BlockId getBlock(Id label);
  void enterBlock(BlockId block);
  void enclose(BlockId block, ConstructId construct);
  void openConstruct(BlockId end);
  void terminate(const Instruction &terminator, ArrayRef<BlockId> successors);
  void visitSwitch(const Instruction &instruction);
  void visitCall(const Instruction &call);
  void skipCall(const Instruction &call, const Function &callee);
  void enterFunction(const Function &function, const Instruction *call);
  void leaveFunction();
  void connectPhi(const Instruction &phi);

  // Translation.cpp
  NodeId addNode(Node node);
  NodeId addOpaque(ArrayRef<NodeId> operands, const Instruction *source);
  NodeId addArithmetic(Opcode opcode, ArrayRef<NodeId> operands, unsigned width,
                       const Instruction *source);
  Operand get(Id id);
  Nodes getNodes(Id id, size_t count);
  Nodes fit(Nodes nodes, size_t count);
  size_t countCells(Id type) const { return types.get(type).cellCount; }
  void define(const Instruction &instruction, Operand operand);
  Operand translateGlobal(const Instruction &global);
  NodeId translateInput(const Instruction &variable, unsigned component);
  void noteSite(const Instruction &instruction);
  Operand translate(const Instruction &instruction);
  Operand translateAccessChain(const Instruction &chain);
  std::optional<Nodes> translateComposite(const Instruction &instruction);
  Nodes translateArithmetic(const Instruction &instruction, Opcode opcode,
                            ArrayRef<Id> operands);
  Nodes translateOther(const Instruction &instruction, bool isVarying);
  std::optional<unsigned> findPart(Id composite, ArrayRef<uint32_t> indices);

  // Variables.cpp
  MemoryId getMemory(const Instruction &variable) const;
  NodeId addRead(MemoryId memory, ArrayRef<NodeId> address,
                 const Instruction *source);
  void noteEffect(ArrayRef<NodeId> values);
  Operand allocate(Id type, ArrayRef<NodeId> initial);
  NodeId read(uint32_t cell, BlockId block);
  Nodes load(const Operand &pointer, size_t count, const Instruction *source);
  void store(const Operand &pointer, const Nodes &value);
  void forEachRoot(function_ref<void(NodeId &)> visit);
  std::vector<NodeId> resolveUsedNodes();
  void resolvePending(NodeId id);
  NodeId skipAliases(NodeId id);
  void removeTrivialPhis(ArrayRef<NodeId> used);
  void finishNodes();

  const Module &module;
  const Binary &binary;
  const Types &types;
  const EntryPoint &entry;
  const Survey &survey;
  Budget &budget;

  Graph graph;
  std::deque<Frame> frames;
  BlockId current = 0;
  BlockId exit = none;
  size_t instructionCount = 0;
  /// A value that is the same everywhere, and of which nothing else is known.
  NodeId unknown = none;
  DenseMap<uint64_t, Operand> globals;
  /// What each cell holds at first.
  std::vector<NodeId> initialValues;
  /// What a cell holds at the end of a block, as far as that has been read.
  DenseMap<std::pair<uint32_t, BlockId>, NodeId> lastValues;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPIRV_HAZARDS_GRAPHBUILDER_H
