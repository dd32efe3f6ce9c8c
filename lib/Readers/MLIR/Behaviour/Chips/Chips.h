//===- Chips.h - What the readers of the lower dialects share -------------===//
//
// An op of the nvgpu or the amdgpu dialect and the ops that it is lowered to
// are read by one function, which takes its memory as a `Pointers::Place`.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_CHIPS_CHIPS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_CHIPS_CHIPS_H

#include "Readers/MLIR/Behaviour/KernelReader.h"

namespace mlir::gpu_validation {

/// The numbers that the back ends of NVIDIA and of AMD give to memory.
enum AddressSpace : uint8_t {
  GenericSpace = 0,
  GlobalSpace = 1,
  SharedSpace = 3,
  ConstantSpace = 4,
  LocalSpace = 5,
  FatBufferSpace = 7,
  BufferResourceSpace = 8,
};

/// The memory that a barrier or a fence of a chip orders.
constexpr program::Spaces chipMemory = {/*workgroup=*/true, /*buffers=*/true};
constexpr program::Spaces sharedMemory = {/*workgroup=*/true};

// Each is in the file of its name.
void addAMDMemory(OpTable &table);
void addAMDWaves(OpTable &table);
void addLLVMMemory(OpTable &table);
void addLLVMObjects(OpTable &table);
void addLLVMValues(OpTable &table);
void addNVIDIABarriers(OpTable &table);
void addNVIDIACopies(OpTable &table);
void addNVIDIAMatrices(OpTable &table);
void addNVIDIAWarps(OpTable &table);

// Each of these reads a call of the intrinsic `name`, which has lost its
// vendor's prefix, and returns whether it knows that function.
bool readNVIDIABarrierCall(KernelReader &reader, Operation *call,
                           StringRef name);
bool readNVIDIACopyCall(KernelReader &reader, Operation *call, StringRef name);
bool readNVIDIAWarpCall(KernelReader &reader, Operation *call, StringRef name);
bool readAMDCall(KernelReader &reader, Operation *call, StringRef name);

/// Whether `op` has an operand for each letter of `operands`, and a result for
/// each of `results`: "i" is an integer of up to 64 bits, "n" is such an
/// integer or a float, "p" is a pointer, and "*" is anything. Nothing else
/// verifies a call of an intrinsic.
bool hasSignature(Operation *op, StringRef operands, StringRef results = "");

/// Defines the one result of `op`, of which `value` is the low bits.
void defineResized(KernelReader &reader, Operation *op, program::NodeId value);
void addProxyFence(KernelReader &reader, bool fencesBuffers);
/// Defines each result of `op` as a value that only depends on `inputs`.
void defineUnknown(KernelReader &reader, Operation *op,
                   ArrayRef<program::NodeId> inputs);
/// Emits `body` for the invocations in which `predicate`, if any, holds.
void emitIf(KernelReader &reader, Value predicate, function_ref<void()> body);
/// Emits `read` where `condition` holds. Elsewhere the result is `otherwise`.
readers::Scalars readIf(KernelReader &reader, program::NodeId condition,
                        ArrayRef<program::NodeId> otherwise,
                        function_ref<readers::Scalars()> read);

/// Whether `memref` is ranked, and holds scalars that each fill whole bytes and
/// have one size on all targets.
bool hasWholeBytes(Value memref);
/// Whether a value of `type` is made of numbers and pointers that each fill
/// whole bytes.
bool isStorable(KernelReader &reader, Type type);
/// Loads or stores a value of such a type. `form` gives the kind and the order.
readers::Scalars accessValue(KernelReader &reader, Pointers::Place place,
                             Type type, const program::Access &form,
                             ArrayRef<program::NodeId> scalars = {});
/// Reads `bytes` bytes, or fills them with values that follow from `inputs`.
readers::Scalars accessBytes(KernelReader &reader, const Pointers::Place &place,
                             uint64_t bytes, program::Access form,
                             ArrayRef<program::NodeId> inputs = {});
/// The same for a count of `unit` bytes that may be known only at run time.
void accessRun(KernelReader &reader, const Pointers::Place &place,
               program::NodeId count, uint32_t unit,
               const program::Access &form);
program::Access getQueuedForm(program::Access::Kind kind, program::Queue queue);

/// Copies `count` units of `unit` bytes. If `present` is not none, only that
/// many are read, from `firstUnit` on, and the rest become zeros.
void copyAsynchronously(KernelReader &reader, const Pointers::Place &target,
                        const Pointers::Place &source,
                        const Pointers::Place &firstUnit, uint64_t count,
                        uint32_t unit, program::NodeId present);
/// An `ldmatrix` or an `stmatrix`, for which each of the first lanes names a
/// row.
void moveTiles(KernelReader &reader, Operation *op, const Pointers::Place &row,
               uint64_t tiles, program::Access::Kind kind, ValueRange stored);
/// Reads what a `wgmma` does, if its descriptors `a` and `b` can be followed.
bool multiplyTiles(KernelReader &reader, Value a, bool transposesA, Value b,
                   bool transposesB, uint64_t rows, uint64_t columns);

/// A step on a named barrier. With no `count`, it is for all the warps.
void meetAtBarrier(KernelReader &reader, program::Sync::Kind kind,
                   program::NodeId id, program::NodeId count, bool isAligned);
/// Waits until at most the `newest` groups of `queue` are in flight.
void await(KernelReader &reader, program::Queue queue, uint64_t newest,
           bool isPromised = true);
/// The mbarrier `id` of a group of the nvgpu dialect.
Pointers::Place locateBarrier(KernelReader &reader, Value group, Value id);
/// Makes `step` on the mbarrier at `place`, for `op`.
void stepBarrier(KernelReader &reader, Operation *op,
                 const Pointers::Place &place, program::Sync step,
                 program::NodeId number);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_CHIPS_CHIPS_H
