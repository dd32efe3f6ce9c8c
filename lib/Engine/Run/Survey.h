//===- Survey.h - What a program shows without running --------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_SURVEY_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_SURVEY_H

#include "DataSurvey.h"
#include "Slice.h"
#include "gpu-validation/Kernel/Opcodes.h"
#include "llvm/ADT/BitVector.h"

#include <map>

namespace mlir::gpu_validation::engine {

using program::Access;
using program::AccessOperands;
using program::Node;
using program::NodeId;
using program::noNode;
using program::ObjectId;
using program::Opcode;
using program::Program;
using program::Space;

/// Whether `node` is the access with which a variable starts anew, unwritten.
bool isReset(const Program &program, const Node &node);
/// Whether `opcode` reads its operands with a sign.
inline bool isSigned(Opcode opcode) {
  return llvm::is_contained({Opcode::DivS, Opcode::RemS, Opcode::ModS,
                             Opcode::ShrS, Opcode::MinS, Opcode::MaxS,
                             Opcode::LessS, Opcode::ExtendS},
                            opcode);
}
/// Whether the result depends on more than the low bits of the operands.
bool readsHighBits(const Program &program, const Node &node);

/// Whether `node` exchanges something between the lanes of a subgroup.
bool usesOtherLanes(const Node &node);

/// What the body of one loop holds.
struct LoopSurvey {
  struct Part {
    NodeId node;
    /// Its value for the next iteration, if one node gives that.
    NodeId next = noNode;
    /// What each iteration adds to it or takes from it, if it is a counter.
    NodeId step = noNode;
    /// The end of the loop depends on it.
    bool isTested = false;
  };
  SmallVector<Part, 2> parts;
  SmallVector<ObjectId, 2> written;
  /// The reads in the loop on which its end depends.
  SmallVector<NodeId, 1> testedReads;
  /// Its end depends on nothing that changes but the tested parts.
  bool isSelfContained = true;
  bool hasBarrier = false;
  bool hasUnreadCode = false;
  bool usesOtherLanes = false;
  bool writesSharedMemory = false;
  /// It uses workgroup or private memory, or other lanes.
  bool isLocal = false;
  /// All that the slice has of it is arithmetic on `inputs`, and accesses to
  /// the private `scratch` objects, whose contents no rule follows.
  bool isQuiet = true;
  SmallVector<NodeId, 2> inputs;
  SmallVector<ObjectId, 2> scratch;
  /// If not zero, it takes a number that changes modulo this, as a ring of so
  /// many buffers does.
  unsigned ring = 0;
  /// The most iterations that one summary of it may cover.
  unsigned longestPeriod = 0;
};

/// The inputs of a quotient that is computed with a multiplier and a shift.
struct Divider {
  NodeId dividend, multiplier, shift;
  bool addsDividend;
  /// The divisor is their product.
  SmallVector<NodeId, 4> divisors = {};
};

class Survey {
public:
  explicit Survey(const Program &program);

  /// The `If`, `Block` or `Loop` whose body holds `node`.
  NodeId getParent(NodeId node) const { return parents[node]; }
  /// The exits that go to a block or a loop.
  ArrayRef<NodeId> getExits(NodeId target) const;
  /// The outermost target of any exit in a body.
  NodeId getReach(NodeId owner) const { return reaches[owner]; }
  bool isUsed(NodeId node) const { return used[node]; }
  bool isUsedOnce(NodeId node) const { return used[node] && !usedAgain[node]; }
  ArrayRef<NodeId> getAccesses(ObjectId object) const {
    return accesses[object];
  }
  ArrayRef<NodeId> getWrites(ObjectId object) const { return writes[object]; }
  bool isWritten(ObjectId object) const { return !writes[object].empty(); }
  /// Whether the host may bind the object's memory to one that is written.
  bool mayBeOverwritten(ObjectId object) const {
    return program.objects[object].mayAlias && writesAlias;
  }
  /// Whether another invocation may write the object, also through an alias.
  bool mayChange(ObjectId object) const;
  /// Whether the host passes a bare pointer to the object. Unlike a binding,
  /// such memory may hold more than 32 bits can count.
  bool isBehindPointer(ObjectId object) const;
  /// Whether `node` is computed from constants and the workgroup size alone.
  bool isConstant(NodeId node) const { return constant[node]; }
  /// Whether `node` is computed from a lane's id or from the subgroup size.
  bool countsLanes(NodeId node) const { return ofLanes[node]; }
  /// Whether the program reads its workgroup id along an axis, and whether it
  /// does so other than for a global id.
  bool readsGroup(unsigned axis) const { return groupsRead[axis]; }
  bool namesGroup(unsigned axis) const { return groupsNamed[axis]; }
  /// The size of the parts of every access to `object`, or zero if they differ.
  uint32_t getPartBytes(ObjectId object) const { return partBytes[object]; }

  /// Null unless `node` is a quotient of that kind.
  const Divider *getDivider(NodeId node) const {
    auto found = dividers.find(node);
    return found == dividers.end() ? nullptr : &found->second;
  }

  const LoopSurvey &getLoop(NodeId loop);
  /// The loop that the `If` may end by testing a counter, or none. It is known
  /// once `getLoop` has seen that loop.
  NodeId getTestedLoop(NodeId test) const { return testedLoops.lookup(test); }

  /// Calls `visit` for the nodes that give the value of a `Part` of a block or
  /// a loop.
  void forEachSource(const Node &part,
                     llvm::function_ref<void(NodeId)> visit) const;

  const Program &program;
  const bool hasCountingBarriers;
  /// Some operation needs more than a subgroup to run it together.
  bool cooperatesInWorkgroup = false;
  DataSurvey data;
  Slice slice;

private:
  void findDividers();
  void noteOperands(NodeId id);

  void findInputs(NodeId loop, LoopSurvey &survey) const;
  void findTests(NodeId loop, LoopSurvey &survey);
  void followTests(NodeId loop, SmallVector<NodeId> pending,
                   LoopSurvey &survey);

  std::vector<NodeId> parents, reaches;
  /// The same as `reaches`, without the exits that follow a loop and never run.
  std::vector<NodeId> departures;
  DenseMap<NodeId, SmallVector<NodeId, 2>> exits;
  std::vector<SmallVector<NodeId, 2>> accesses, writes;
  std::vector<uint32_t> partBytes;
  llvm::BitVector used, usedAgain, constant, ofLanes;
  std::array<bool, 3> groupsRead = {}, groupsNamed = {};
  bool writesAlias = false;
  DenseMap<NodeId, Divider> dividers;
  std::map<NodeId, LoopSurvey> loops;
  DenseMap<NodeId, NodeId> testedLoops;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_SURVEY_H
