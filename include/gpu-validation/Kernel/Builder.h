//===- Builder.h - How readers make a program -----------------------------===//
//
// A reader emits what the source says, in order, and keeps whatever changes in
// variables. It never passes a value to an exit: `finish` turns variables into
// values, folds constants and drops what is never used.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_BUILDER_H
#define GPU_VALIDATION_KERNEL_BUILDER_H

#include "gpu-validation/Kernel/Floats.h"
#include "gpu-validation/Kernel/Program.h"
#include "gpu-validation/Support/Quantity.h"

#include <functional>
#include <memory>

namespace mlir::gpu_validation::program {

/// One step of an address.
struct Index {
  NodeId value = noNode;
  NodeId extent = noNode;
  NodeId strideBytes = noNode;
  IndexForm form = {};
};

/// What a pointer, a reference or a view's element points at.
struct Address {
  ObjectId object = 0;
  llvm::SmallVector<Index, 2> path = {};
  int64_t offsetBytes = 0;
  /// As in `Access`.
  uint32_t variable = 0;
  /// If this is set, the path starts at that device address of 64 bits, and
  /// `finish` looks for the object. An `Access::member` then starts with a `*`,
  /// which stands for the object's name.
  NodeId base = noNode;
};

/// The scalar that lies at a byte of an object, if there is one.
using ScalarFinder = std::function<std::optional<HostValue>(int64_t offset)>;

class Builder {
public:
  /// Opens the block that is the kernel's body.
  Builder();
  ~Builder();

  /// The place of the nodes that follow, within the current call.
  void setPlace(uint64_t place);
  /// Brackets the inlined body of a call that stands at the current place.
  void enterCall(llvm::StringRef callee);
  void leaveCall();
  /// Whether the program has grown so large that no more should be inlined.
  bool isFull() const;

  /// Notes that the kernel leaves these constants at their defaults, and
  /// returns their indices in `Program::constants`.
  llvm::SmallVector<uint32_t, 2> addConstants(const Defaults &defaults);
  HostValueId addHostValue(HostValue value);
  /// An object with no origin gets the current place.
  ObjectId addObject(Object object);
  Object &getObject(ObjectId object);
  /// If the kernel never writes the buffer, the integers that it reads at
  /// constant places become host values. So do those that it makes of the
  /// floats in a uniform block. `finish` calls `find` for their names.
  void describeScalars(ObjectId buffer, ScalarFinder find);
  /// The size or an extent of the element at `index` in an array of
  /// descriptors. `measure` says which, and needs no name.
  NodeId measureElement(ObjectId array, NodeId index, HostValue measure);

  // These leaves may be used anywhere, wherever they were asked for.
  NodeId constant(uint64_t bits, unsigned width = 32);
  /// A constant of MLIR's `index`, which may need more than its 32 bits.
  NodeId indexConstant(int64_t value);
  /// A value that is computed from `defaults`, or a constant if there are none.
  NodeId defaultOf(const Defaults &defaults, uint64_t bits, unsigned width);
  NodeId position(Position position);
  NodeId hostValue(HostValueId value);
  NodeId undefined(unsigned width);
  /// What an optimizer leaves of a variable that was read before any write.
  NodeId unwritten(unsigned width);

  NodeId globalId(unsigned axis);
  NodeId localIndex();

  /// Any opcode from `Unknown` to `Cooperate` but `Reduce`, or `Use` or
  /// `ForwardStep`. The result may be an earlier node, or a constant.
  NodeId add(Opcode opcode, unsigned width, llvm::ArrayRef<NodeId> operands,
             int64_t datum = 0, bool isIndex = false);
  /// An opcode from `Add` to `LessS`, whose width follows from its operands.
  NodeId binary(Opcode opcode, NodeId left, NodeId right, bool isIndex = false);
  NodeId select(NodeId condition, NodeId ifTrue, NodeId ifFalse);
  /// An `Opaque` node for `function`, a number below 2^48, whose range `finish`
  /// follows to where it becomes an integer or a comparison.
  NodeId addFloat(FloatOperation operation, unsigned width,
                  llvm::ArrayRef<NodeId> operands, int64_t function);
  /// Counts `value` as used, if it is the result of an operation that some
  /// operands leave undefined: a division or a shuffle.
  void useIfPartial(NodeId value);
  /// Flips every bit, and so negates a boolean.
  NodeId invert(NodeId value);
  /// Extends or truncates `value`, or returns it if it has the width.
  NodeId resize(NodeId value, unsigned width, bool isSigned);
  NodeId reduce(Reduction reduction, NodeId value, NodeId cluster = noNode);

  unsigned getWidth(NodeId value) const;
  /// The bits of a value that is known by now to be constant. A default counts.
  std::optional<uint64_t> getConstant(NodeId value) const;
  /// The same for a value that rests on no default.
  std::optional<uint64_t> getLiteral(NodeId value) const;

  /// Makes the access that `form` describes, whose object, indices and offset
  /// come from `address`. Returns what it reads, each part of `width` bits, and
  /// then the success of a weak exchange.
  llvm::SmallVector<NodeId, 4> access(const Address &address, Access form,
                                      unsigned width,
                                      llvm::ArrayRef<NodeId> values = {});
  /// Demands that an index which leads to no memory is below its extent. It is
  /// one into an array of `descriptors`, or else into a value such as a vector.
  /// This becomes a read whose result is used.
  void checkIndex(Index index, std::optional<ObjectId> descriptors = {});
  void barrier(Barrier barrier);
  /// A step that needs no memory. `id` names the barrier, if there is one.
  void sync(Sync step, NodeId number = noNode, NodeId id = noNode);
  /// A step on the mbarrier at `address`. It also writes or reads those eight
  /// bytes, so that their bounds and their initialization are checked.
  void sync(Sync step, NodeId number, const Address &address);
  void cooperate(Scope scope) { add(Opcode::Cooperate, 0, {}, int64_t(scope)); }
  void cooperate(Scope scope, NodeId team) {
    add(Opcode::Cooperate, 0, team, int64_t(scope));
  }
  /// A reader gives the results of such code as `Unknown`.
  void unread(Unread code, llvm::ArrayRef<NodeId> inputs = {});

  /// A scalar that the source has no name for, such as a phi or the result of a
  /// call. It is `Undefined` until it is set.
  struct Variable {
    uint32_t id = 0;
  };
  Variable addVariable(unsigned width);
  NodeId get(Variable variable);
  void set(Variable variable, NodeId value);
  /// Gives a private object its first state again, as at its declaration in a
  /// loop: zeros if it `isZeroed`, and otherwise nothing written.
  void reset(ObjectId object);

  /// Names a block or a loop that is open.
  struct Label {
    NodeId node = noNode;
  };
  /// Control may fall out of each of these bodies, and then goes on after the
  /// `end`; out of a loop's body, it starts the next iteration. A loop is left
  /// by an exit to a block around it. A value may be used after the `end` of
  /// the body that defines it, if its definition dominates that use.
  void beginIf(NodeId condition);
  void beginElse();
  Label beginBlock();
  Label beginLoop();
  void end();
  /// What follows in the same body never runs, and is dropped.
  void exit(Label target);
  void exitIf(NodeId condition, Label target);
  /// An exit to this block returns from the kernel.
  Label getBody() const;

  /// Private objects that only constants index become values, and so do reads
  /// of the `members` of an object. An array of descriptors that only constants
  /// index becomes an object for each element.
  Program finish() &&;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_KERNEL_BUILDER_H
