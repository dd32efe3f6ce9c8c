//===- Draft.h - A program while it is being made -------------------------===//
//
// A draft has the control flow of a program, but is looser about values: one
// may be used wherever its definition dominates, and a merge holds the values
// that the exits will pass. The steps of `finish` change a draft in place, so a
// node keeps its id, which is also its position. A removed node becomes `None`.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_KERNEL_PROGRAM_DRAFT_H
#define GPU_VALIDATION_LIB_KERNEL_PROGRAM_DRAFT_H

#include "gpu-validation/Kernel/Builder.h"
#include "gpu-validation/Kernel/Opcodes.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::gpu_validation::program {

/// The opcodes that only a draft has.
namespace drafted {
constexpr Opcode afterLast(uint8_t distance) {
  return Opcode(uint8_t(Opcode::Part) + distance);
}
/// Datum: an index into `Draft::variables`.
constexpr Opcode get = afterLast(1);
/// Datum: an `ObjectId`.
constexpr Opcode reset = afterLast(2);
/// Datum: the node that has replaced this one.
constexpr Opcode alias = afterLast(3);
/// (a value for each entry of a region). Datum: that region.
constexpr Opcode merge = afterLast(4);
/// An `Access` with no object yet, whose first index is a device address.
constexpr Opcode indirect = afterLast(5);

// The builder's own `Opaque` functions have data from these numbers on.
/// (address...). What is read at an address that has no object.
constexpr int64_t firstAddressed = int64_t(1) << 59;
/// (index). The rest of the datum is an index into `Draft::measures`.
constexpr int64_t firstMeasure = int64_t(1) << 60;
constexpr int64_t firstFloatFunction = int64_t(1) << 61;
} // namespace drafted

using RegionId = uint32_t;

/// An `If`, a `Block` or a `Loop`. In a draft, the datum of those nodes, of
/// their `End` and of an `Exit` to them is the region's id.
struct Region {
  NodeId begin = noNode;
  /// None while the region is open.
  NodeId end = noNode;
  /// The nodes from which control comes to the merges: the exits to the region,
  /// after the `Loop` itself if it is one. Removed exits stay in the list.
  llvm::SmallVector<NodeId, 2> entries = {};
  llvm::SmallVector<NodeId, 2> merges = {};

  // `Draft::link` sets these.
  RegionId parent = 0;
  /// A farther ancestor, chosen so that a search upwards is logarithmic (Myers,
  /// "An applicative random-access stack").
  RegionId ancestor = 0;
  uint32_t depth = 0;
  /// The innermost loop that holds the region or is it, or zero.
  RegionId loop = 0;
};

/// A scalar that changes: a reader's variable, or a cell of a private object.
struct DraftVariable {
  struct Store {
    NodeId position;
    /// None gives the variable its first value again.
    NodeId value;
  };
  uint8_t width = 0;
  std::optional<ObjectId> object = {};
  /// In order of position.
  llvm::SmallVector<Store, 2> stores = {};
};

struct Draft {
  /// Holds the nodes and the tables.
  Program program;
  /// The first is the kernel's body.
  std::vector<Region> regions;
  /// The variables that have not become values yet.
  std::vector<DraftVariable> variables;
  /// The nodes from this id on have no position. They are merges and leaves.
  NodeId positioned = 0;
  /// The innermost region around each node that has a position.
  std::vector<RegionId> regionOf;
  llvm::DenseMap<ObjectId, ScalarFinder> scalarFinders;
  /// What `Builder::measureElement` was asked about each array.
  std::vector<std::pair<ObjectId, HostValue>> measures;

  Node &operator[](NodeId id) { return program.nodes[id]; }
  const Node &operator[](NodeId id) const { return program.nodes[id]; }
  NodeId size() const { return program.nodes.size(); }

  /// Like all that may add a node, this invalidates references to nodes.
  NodeId append(Node node);
  /// The one leaf with these fields.
  NodeId getLeaf(Opcode opcode, unsigned width, int64_t datum,
                 bool isIndex = false);
  NodeId getConstant(uint64_t bits, unsigned width);
  /// The leaf of a new host value.
  NodeId addHostValue(HostValue value);
  /// A value that stands in for one that is used where it is not defined.
  NodeId addUnknown(unsigned width);
  /// A merge whose operands are still none.
  NodeId addMerge(RegionId region, unsigned width);

  bool isRemoved(NodeId id) const { return (*this)[id].opcode == Opcode::None; }
  void remove(NodeId id) { (*this)[id].opcode = Opcode::None; }
  void replace(NodeId id, NodeId replacement);
  /// The node that stands for `id` by now.
  NodeId resolve(NodeId id) {
    return (*this)[id].opcode == drafted::alias ? followAliases(id) : id;
  }
  /// Whether `id` may be used anywhere.
  bool floats(NodeId id) const {
    Opcode opcode = (*this)[id].opcode;
    return isLeaf(opcode) || (id >= positioned && opcode == Opcode::Unknown);
  }
  /// The bits of a `Constant`. An index that needs more than 32 has none.
  std::optional<uint64_t> getBits(NodeId id) const;

  /// Works out how the regions that remain are nested.
  void link();
  /// The outermost region that is or holds `region` and ends before `position`,
  /// or zero if there is none.
  RegionId findClosed(RegionId region, NodeId position) const;

  /// Some inputs need a number of parts that is quadratic in their size. This
  /// counts such work, and is false once there has been too much of it.
  bool spend(size_t steps) {
    spent += steps;
    return !isExhausted();
  }
  bool isExhausted() const { return spent > maxSteps; }

private:
  static constexpr size_t maxSteps = 2'000'000;

  NodeId followAliases(NodeId id);

  llvm::DenseMap<std::pair<int64_t, unsigned>, NodeId> leaves;
  size_t spent = 0;
};

/// Whether `node` may be poison for operands with these bits.
inline bool isPoison(const Node &node, uint64_t left, uint64_t right) {
  return needsNonNegativeOperands(node) &&
         (((left | right) >> (node.width - 1)) & 1) != 0;
}

/// A constant or an earlier node that equals the pure `node`, or none.
NodeId findSimpler(Draft &draft, const Node &node);

/// The byte at which an access starts, if that is constant and the access is
/// known to be in range. If `trustsHost`, a range that is no constant will do.
std::optional<int64_t> getConstantOffset(Draft &draft, NodeId id,
                                         bool trustsHost = false);

// The steps of `finish`. Each returns whether it has left work for `simplify`.

/// Turns private objects into variables, and members into host values.
bool promoteObjects(Draft &draft);
/// Replaces each read of a variable with a value or a merge.
bool resolveVariables(Draft &draft);
/// Folds and shares values, and removes unreachable code and needless blocks.
bool simplify(Draft &draft);
/// Removes the values and the control flow on which no effect depends.
bool prune(Draft &draft);
/// Makes an object of each element of the arrays that only constants and host
/// values index.
bool splitDescriptorArrays(Draft &draft);
/// Turns integers at constant places in unwritten buffers into host values.
bool readBufferScalars(Draft &draft);
/// Clamps the integers that are made of floats, and decides comparisons.
bool boundFloats(Draft &draft);
/// Gives host values to the floats in uniform blocks that bear on integers.
bool nameHostFloats(Draft &draft);
/// Gives each indirect access its object, or leaves it unread.
bool resolveAddresses(Draft &draft);

/// Sets the `uniqueName` of each value.
void nameHostValues(llvm::MutableArrayRef<HostValue> values);

/// Runs those steps on a draft whose regions are all closed.
Program finishDraft(Draft &draft);

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_LIB_KERNEL_PROGRAM_DRAFT_H
