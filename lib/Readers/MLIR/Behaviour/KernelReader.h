//===- KernelReader.h - One MLIR kernel as a program ----------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_KERNELREADER_H
#define GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_KERNELREADER_H

#include "Chips/Pointers.h"
#include "MemRefView.h"
#include "ModuleFacts.h"
#include "Readers/SPIRV/Instructions/SPIRVTranslator.h"
#include "gpu-validation/Kernel/Kernel.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::gpu_validation {

class KernelReader;

/// What a value of the IR stands for.
struct Meaning : readers::Term {
  /// Set for a ranked memref, which has no scalars, and for a value of the
  /// nvgpu dialect that stands for one.
  const MemRefView *view = nullptr;
};
using Meanings = SmallVector<Meaning, 2>;

/// The function that reads each kind of op.
class OpTable {
public:
  struct Entry {
    std::function<void(KernelReader &, Operation *)> read;
    /// The op may have operands and results that are no numbers or memrefs.
    bool takesAnyType = false;
  };

  /// `read` takes the reader and an op of any of the types.
  template <typename... Ops, typename Function>
  void add(Function read, bool takesAnyType = false) {
    (addEntry(TypeID::get<Ops>(), {[read](KernelReader &reader, Operation *op) {
                                     read(reader, cast<Ops>(op));
                                   },
                                   takesAnyType}),
     ...);
  }
  /// The same for a function that needs to know no more than `Operation`.
  template <typename... Ops>
  void addPlain(const decltype(Entry::read) &read, bool takesAnyType = false) {
    for (TypeID id : {TypeID::get<Ops>()...})
      addEntry(id, {read, takesAnyType});
  }
  /// For an op whose dialect need not be linked, and so may be malformed.
  void addNamed(StringRef name, const decltype(Entry::read) &read) {
    namedEntries[name] = {read, /*takesAnyType=*/true};
  }
  /// Null if no reader is made for such an op.
  static const Entry *find(OperationName name);

private:
  void addEntry(TypeID id, Entry entry);

  DenseMap<TypeID, Entry> entries;
  llvm::StringMap<Entry> namedEntries;
};

/// A reader for the table that passes `argument` on to `read`.
template <typename Argument>
auto readWith(void (*read)(KernelReader &, Operation *, Argument),
              Argument argument) {
  return
      [=](KernelReader &reader, Operation *op) { read(reader, op, argument); };
}

// Each is in the file of its name.
void addAffineOps(OpTable &table);
void addAllocationOps(OpTable &table);
void addArithmeticOps(OpTable &table);
void addChipOps(OpTable &table);
void addControlOps(OpTable &table);
void addFloatOps(OpTable &table);
void addGPUOps(OpTable &table);
void addDemands(OpTable &table);
void addLinalgOps(OpTable &table);
void addLoweredOps(OpTable &table);
void addMappedOps(OpTable &table);
void addMemoryOps(OpTable &table);
void addSPIRVOps(OpTable &table);
void addVectorOps(OpTable &table);
void addViewOps(OpTable &table);

/// Reads an op that is `opcode` on each element of two operands.
void readBinaryOp(KernelReader &reader, Operation *op, program::Opcode opcode);
/// The same for one operand.
void readUnaryOp(KernelReader &reader, Operation *op, program::Opcode opcode);
/// Whether the targets around `op` are chips, if it has any.
std::optional<bool> isBuiltForChips(Operation *op);
program::NodeId toIndex(program::Builder &builder, program::NodeId value,
                        bool isSigned);
void readResizeOp(KernelReader &reader, Operation *op, bool isSigned);
void readSelectOp(KernelReader &reader, Operation *op);
/// Each of these returns whether it knows what it is given, and has read it.
bool readInlinePTX(KernelReader &reader, Operation *op);
bool readLibraryCall(KernelReader &reader, Operation *call);
bool readLLVMArgument(KernelReader &reader, Value argument,
                      const std::string &name, DictionaryAttr attributes);
/// Reads an op on floats. Unless it `isExact`, a compiler may approximate it.
void readFloatOp(KernelReader &reader, Operation *op,
                 program::FloatFunction function, bool isExact);
/// The order that a predicate such as "olt" tests, if it tests one.
std::optional<program::FloatFunction> getFloatComparison(StringRef predicate);
/// The mask that a `vector.mask` around `op` gives it, or null.
Value getEnclosingMask(Operation *op);
/// The barrier that an op of the gpu dialect is or holds.
std::optional<program::Barrier> getGPUBarrier(Operation *op);
/// The barrier that `op` is, if it is inline assembly.
std::optional<program::Barrier> getAssemblyBarrier(Operation *op);
/// The barrier that ends `op`, if it is an `scf.forall` over threads.
std::optional<program::Barrier> getForallBarrier(Operation *op);
program::Barrier getDescribedBarrier(OpMeaning meaning);
/// Adds a barrier or a fence that AMD's back end may put a wait before.
void addFencedBarrier(KernelReader &reader, program::Barrier barrier);

/// Values that reach a point by several ways, such as the results of an `if`.
class Carriers {
public:
  Carriers(KernelReader &reader, TypeRange types);
  void set(ArrayRef<Meaning> values) const;
  Meanings get() const;

private:
  KernelReader &reader;
  SmallVector<std::pair<Type, readers::Carrier>, 2> carriers;
};

/// The state of one translation. Its functions are spread over this folder.
class KernelReader {
public:
  using Cause = program::Unread::Cause;
  using NodeId = program::NodeId;
  using Scalars = readers::Scalars;

  KernelReader(const Kernel &kernel, ModuleFacts &facts);
  Behaviour read() &&;

  // Places and values, in KernelReader.cpp.
  void setPlace(Operation *op);
  void setPlace(Location location);
  uint64_t getPlace(Operation *op);
  const readers::DataType &getType(Type type);
  /// The reference is valid until the next value is defined.
  const Meaning &get(Value value);
  Meanings getAll(ValueRange values);
  Scalars getScalars(Value value) { return get(value).scalars; }
  NodeId getScalar(Value value);
  /// The first scalar of each value.
  Scalars getIndices(ValueRange values);
  NodeId getIndex(OpFoldResult value);
  /// All the scalars of `values`.
  Scalars getInputs(ValueRange values);
  const MemRefView &getView(Value memref) { return *get(memref).view; }
  void define(Value value, Scalars scalars);
  void define(Value value, NodeId scalar) { define(value, Scalars{scalar}); }
  void define(Value value, MemRefView view);
  void define(ValueRange values, ArrayRef<Meaning> meanings);
  /// A value that is made of `scalars`, or that is unknown if they do not fit
  /// its type. A memref is then a view of no known object.
  Meaning makeValue(Type type, Scalars scalars);
  /// Tells pure functions apart, by the name and the attributes of their ops.
  int64_t getFunction(Operation *op);
  int64_t addFunction();
  /// Defines each element of the one result by `function` of the operands' same
  /// elements. An operand that is a scalar serves for all.
  void mapElements(Operation *op,
                   function_ref<NodeId(const Scalars &)> function,
                   unsigned result = 0);
  /// Whether all the operands and results are numbers or memrefs of them.
  bool isFollowed(Operation *op);
  void readOp(Operation *op);

  // Constants and maps, in ArithmeticOps.cpp and AffineOps.cpp.
  Scalars getConstant(Attribute value, const readers::DataType &type);
  Scalars applyMap(AffineMap map, ArrayRef<NodeId> operands);
  Scalars applyMap(AffineMap map, ValueRange operands) {
    return applyMap(map, getIndices(operands));
  }

  // The kernel's inputs, in KernelInputs.cpp.
  void readInputs();

  // Regions and calls, in Regions.cpp.
  /// Returns the operands of the terminator that leaves `region`.
  Meanings readRegion(Region &region, ArrayRef<Meaning> arguments,
                      TypeRange resultTypes);
  void readCall(Operation *call);
  /// What a function or a `gpu.launch` and all that it calls may do.
  readers::FunctionEffects getEffects(Operation *function);
  /// Stands in for code in `region` that is not read.
  void skipRegion(Region &region);
  /// Leaves the current function from within any of its regions.
  void readReturn(ValueRange results);
  /// Emits a loop that counts from `first` while it is below `end`.
  void emitLoop(NodeId first, NodeId end, NodeId step, bool isSigned,
                bool isIndex, function_ref<void(NodeId)> emitBody);

  // The ops with regions of several dialects, in ControlOps.cpp.
  void readIf(Operation *op, NodeId condition);
  void readFor(Operation *op, NodeId first, NodeId end, NodeId step,
               bool isSigned, ValueRange initial);
  void readOnce(Operation *op);

  // Ops that no table lists, in OtherOps.cpp, DescribedOps.cpp and
  // SPIRVOps.cpp.
  void readOtherOp(Operation *op);
  /// Leaves `op` and its regions unread, as code that may do anything.
  void skipOp(Operation *op, Cause cause = Cause::UnknownOperation);
  /// `meaning` is not `Pure`.
  void readDescribedOp(Operation *op, OpMeaning meaning);
  bool readSPIRVOp(Operation *op);
  /// The pointer to a `spirv.GlobalVariable`.
  const readers::Term &getGlobal(Operation *global);

  // Memory, in AllocationOps.cpp and MemoryOps.cpp.
  /// Makes an object at the current place. The host chooses the sizes that
  /// `dynamicSizes` lacks, for the kernel's `argument` if it is one.
  MemRefView allocate(program::Object object, MemRefType type,
                      ArrayRef<NodeId> dynamicSizes,
                      std::optional<unsigned> argument = {});
  /// Defines `memref` as new workgroup or private memory.
  void readAllocation(Value memref, ValueRange dynamicSizes);
  /// The one object for the workgroup memory whose size the launch gives.
  program::ObjectId getDynamicMemory(StringRef name);
  MemRefView makeUntrackedView(MemRefType type, program::Space space,
                               std::optional<int64_t> elementBytes = {});
  /// The name that a user knows `value` by, or else `prefix` and a number.
  std::string getName(Value value, StringRef prefix);
  /// Reads or writes `count` neighbouring elements of a memref.
  Scalars access(Value memref, ArrayRef<NodeId> indices, program::Access form,
                 ArrayRef<NodeId> values = {}, uint32_t count = 1);
  /// Emits loops over the indices of a memref, or over those below `sizes`.
  void forEachElement(Value memref, function_ref<void(ArrayRef<NodeId>)> visit);
  void forEachIndex(ArrayRef<NodeId> sizes,
                    function_ref<void(ArrayRef<NodeId>)> visit);
  /// Says that code which is not read gets `values`, and with them any memory.
  void expose(ValueRange values);
  /// Records that code which is not followed may touch the memory of `view`.
  void touchUnread(const MemRefView &view, Cause cause, ArrayRef<NodeId> inputs,
                   StringRef subject = {});

  const Kernel &kernel;
  ModuleFacts &facts;
  program::Builder builder;
  readers::DataTypes types;
  readers::Inliner inliner{builder, facts.kernelCount};
  readers::SPIRVTranslator translator{builder};
  Pointers pointers{*this};
  /// The objects of the LLVM dialect's globals.
  DenseMap<Operation *, program::ObjectId> globalObjects;
  /// The memory that lasts as long as the kernel, by the op that declares it.
  DenseMap<const void *, const MemRefView *> staticViews;
  /// The workgroup memory whose size the launch gives, once it is used.
  std::optional<program::ObjectId> dynamicMemory;
  /// The buffers that described ops give, by their identities and types.
  DenseMap<std::pair<const void *, Type>, const MemRefView *> boundViews;
  DenseMap<OperationName, std::pair<uint32_t, uint32_t>> spirvOpcodes;

private:
  /// Where a return from within a region goes.
  struct Frame {
    program::Builder::Label end;
    const Carriers *results = nullptr;
  };

  const readers::DataType &convertType(Type type);
  const readers::DataType &convertSPIRVType(Type type);
  void readUnknownRegions(Operation *op);
  uint64_t addPlace(Location location, Operation *op);

  std::vector<Location> places;
  std::vector<Operation *> ops;
  /// The places of the ops that are come back to, such as those of callees.
  DenseMap<Operation *, uint64_t> knownPlaces;
  DenseMap<Type, const readers::DataType *> convertedTypes;
  DenseMap<Value, Meaning> meanings;
  DenseMap<Operation *, readers::Term> globals;
  std::deque<MemRefView> views;
  DenseMap<std::tuple<OperationName, Attribute, uint64_t>, int64_t> functions;
  int64_t functionCount = 0;
  unsigned unnamedCount = 0;
  /// How deeply the regions or types that are being read are nested.
  unsigned depth = 0;
  Frame frame = {builder.getBody()};
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_KERNELREADER_H
