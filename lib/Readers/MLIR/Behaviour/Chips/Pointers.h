//===- Pointers.h - The pointers of the LLVM dialect ----------------------===//
//
// A pointer is two scalars: a tag that names its object, and an offset in
// bytes. So it passes through selects, blocks and structs as any numbers do.
// The tag zero names no object, and the offset is then an address. A pointer
// into one of AMD's buffer resources has two more scalars, for the start and
// the size of the window outside which an access does nothing.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_CHIPS_POINTERS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_CHIPS_POINTERS_H

#include "Readers/Common/Memory.h"
#include "mlir/IR/Value.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::gpu_validation {

class KernelReader;
struct MemRefView;

class Pointers {
public:
  using NodeId = program::NodeId;
  using Scalars = readers::Scalars;

  /// The positions of a pointer's scalars.
  enum Part : uint8_t { Tag, Offset, WindowStart, WindowBytes };

  /// Where a pointer or an element of a memref lies.
  struct Place {
    Place after(program::Index step) const;
    Place after(int64_t bytes) const;

    /// The pointer that `address` counts from.
    Scalars base;
    /// It has no object.
    program::Address address = {};
    /// As LLVM numbers them.
    unsigned addressSpace = 0;
  };

  explicit Pointers(KernelReader &reader) : reader(reader) {}

  /// What a value of `type` holds, or null if that is no type of these
  /// dialects.
  const readers::DataType *convertType(Type type);
  /// Whether `type` is a pointer, or a struct or an array with one.
  bool holdsPointers(Type type);
  /// The distance between two values of `type` in memory, if it has one.
  std::optional<int64_t> getBytes(Type type);
  /// The offset of a member in a struct that has a size.
  int64_t getMemberOffset(Type record, unsigned member);

  Scalars pointAt(program::ObjectId object);
  /// The pointer of `type` that has this address and no object.
  Scalars pointAtAddress(Type type, NodeId address);
  /// The pointer of `type` to the same byte. It drops or lacks the window.
  Scalars convert(Type type, ArrayRef<NodeId> pointer);
  NodeId getAddress(ArrayRef<NodeId> pointer);
  /// Adds the steps of an `llvm.getelementptr`, if they can be followed.
  bool addSteps(Operation *step, program::Address &address);
  /// The offset of `place` in its object, in 64 bits.
  NodeId getOffset(const Place &place);
  Place locate(Value pointer);
  /// The place of a pointer, or of an integer that is the address of one in
  /// `addressSpace` plus other numbers.
  std::optional<Place> locateNumber(Value address, unsigned addressSpace);
  /// The memory that `pointer` points into, if that is known by now.
  std::optional<program::Space> getSpace(Value pointer);
  /// The object into which `pointer` surely points.
  std::optional<program::ObjectId> getObject(Value pointer);
  /// The place of `count` neighbouring elements of a memref.
  Place locate(const MemRefView &view, ArrayRef<NodeId> indices,
               uint32_t count = 1);
  /// The same for a run that may go on past the end of its row and its view.
  Place locateRun(const MemRefView &view, ArrayRef<NodeId> indices = {});

  /// Notes that the pointers in a value may be chosen among at run time.
  void choose(Type type, ArrayRef<NodeId> scalars);
  /// Notes which objects the result of a select may lie in, if it is a pointer.
  void noteSelect(Operation *select);
  /// Notes that pointers go where they are not followed.
  void release(Type type, ArrayRef<NodeId> scalars);

  /// Runs `use` on the memory at `place`, whichever object that is in, and
  /// returns its results, which have `widths`. `miss` runs if the object is not
  /// known.
  using Use = function_ref<Scalars(const readers::Reference &)>;
  Scalars reach(const Place &place, ArrayRef<uint8_t> widths, Use use,
                function_ref<void()> miss = {});
  /// Makes the access `form`, and returns what it reads.
  Scalars access(const Place &place, const program::Access &form,
                 unsigned width, ArrayRef<NodeId> values = {});

private:
  struct Layout {
    int64_t bytes;
    int64_t alignment;
    SmallVector<int64_t, 0> offsets = {};
  };
  std::optional<Layout> layOut(Type type, unsigned depth);
  const std::optional<Layout> &measure(Type type, unsigned depth = 0);
  void forEachTag(Type type, ArrayRef<NodeId> scalars,
                  function_ref<void(NodeId)> visit);
  Scalars reachTag(const Place &place, std::optional<uint32_t> tag,
                   ArrayRef<uint8_t> widths, Use use,
                   function_ref<void()> miss);
  Scalars accessWindow(const Place &place, program::Access form, unsigned width,
                       ArrayRef<NodeId> values);

  KernelReader &reader;
  std::map<const void *, std::optional<Layout>> layouts;
  DenseSet<Type> typesWithPointers;
  /// The tags that a pointer may have if its own is no constant.
  llvm::SetVector<uint32_t> chosen;
  /// All the values of a tag that is selected from constants.
  DenseMap<NodeId, llvm::SmallSetVector<uint32_t, 2>> selected;
  /// An address may lie in workgroup or private memory.
  bool hasReleasedLocal = false;
  /// An address was taken to lie in a buffer, because none could lie elsewhere.
  bool hasTrustedAddress = false;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_CHIPS_POINTERS_H
