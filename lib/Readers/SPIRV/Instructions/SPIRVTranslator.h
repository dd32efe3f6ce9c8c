//===- SPIRVTranslator.h - What SPIR-V's instructions mean ----------------===//
//
// The readers of binaries and of the spirv dialect both decode their input into
// the plain structs of this header. Enumerations are given by SPIR-V's numbers.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVTRANSLATOR_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVTRANSLATOR_H

#include "Readers/Common/Inliner.h"
#include "Readers/Common/Memory.h"

namespace mlir::gpu_validation::readers {

/// What a pointer of SPIR-V points at.
struct Pointee : Reference {
  /// An input that tells an invocation where it is, and which component of it.
  std::optional<uint32_t> builtIn = {};
  NodeId component = noNode;
};

/// A value of the source.
struct Term {
  const DataType *type = nullptr;
  /// A pointer has none if its pointee is known.
  Scalars scalars = {};
  /// For an image or a sampler, this is the variable that it was loaded from.
  const Pointee *pointee = nullptr;
};

/// Says that code which is not read gets `term`, which may be a pointer.
inline void expose(Builder &builder, const Term &term) {
  if (term.pointee && term.pointee->kind == Reference::Kind::Object)
    builder.getObject(term.pointee->address.object).isExposed = true;
}

/// A mask of memory operands.
struct MemoryOperand {
  uint32_t mask = 0;
  /// The scopes of `MakePointerAvailable` and of `MakePointerVisible`. Zero is
  /// the widest, and serves where the input names none.
  uint32_t availableTo = 0, visibleFrom = 0;
  uint32_t alignmentBytes = 0;
};

/// An instruction in a function, other than a call, a phi or a terminator.
struct SPIRVOperation {
  uint32_t opcode = 0;
  /// For `OpExtInst`, the number in GLSL.std.450, or zero for another set.
  uint32_t extended = 0;
  /// Of the result. It is void if there is none.
  const DataType *type = nullptr;
  /// The operands that are ids, scopes included, in the order of a binary.
  llvm::SmallVector<Term, 3> operands = {};
  /// The others, such as indices or a group operation.
  llvm::ArrayRef<uint32_t> literals = {};
  /// `OpCopyMemory` may have a second, for its source.
  llvm::SmallVector<MemoryOperand, 2> memoryOperands = {};
  /// One of its operands is a function, which the device calls.
  bool takesFunction = false;
};

struct SPIRVVariable {
  uint32_t storageClass = 0;
  const DataType *pointerType = nullptr;
  /// What it holds.
  const DataType *type = nullptr;
  std::string name = {};
  std::optional<uint32_t> builtIn = {};
  std::optional<std::pair<uint32_t, uint32_t>> binding = {};
  /// What qualifies the names of its members.
  std::string block = {};
  /// Its type, or the type of its elements, has the decoration of that name.
  bool isBlock = false;
  bool isBufferBlock = false;
  bool isCoherent = false;
  bool isRestrict = false;
  bool hasInitializer = false;
};

/// The memory that a storage class names. It is absent for inputs, outputs and
/// handles.
std::optional<program::Space> getSPIRVSpace(uint32_t storageClass);
DataType &addSPIRVPointer(DataTypes &types, uint32_t storageClass);
/// The shape of an image with this `Dim` and `ImageFormat`, unless it is an
/// attachment.
std::optional<ImageShape> getSPIRVImageShape(uint32_t dim, uint32_t format,
                                             bool isArrayed,
                                             bool isMultisampled);
/// A fence has the execution scope `Invocation`.
program::Barrier getSPIRVBarrier(uint32_t executionScope, uint32_t memoryScope,
                                 uint32_t semantics,
                                 bool usesVulkanMemoryModel);
/// Whether an instruction is modelled, or is listed as harmless. Any other is
/// unread code. `extended` is as in `SPIRVOperation`.
bool isSPIRVInstructionRead(uint32_t opcode, uint32_t extended = 0);
/// Whether it reads or writes the texels of an image.
bool accessesSPIRVImage(uint32_t opcode);
bool isSPIRVSplitBarrier(uint32_t opcode);
/// Whether the result depends on which lanes of the subgroup are active.
bool isSPIRVSubgroupOperation(uint32_t opcode);
/// Whether a group operation follows the execution scope among its operands.
bool takesSPIRVGroupOperation(uint32_t opcode);
/// Whether a builtin input is the same in all invocations of a workgroup.
bool isSPIRVUniformBuiltIn(uint32_t builtIn);
/// The number of an instruction of GLSL.std.450, or zero.
uint32_t findGLSLInstruction(llvm::StringRef name);

class SPIRVTranslator {
public:
  explicit SPIRVTranslator(Builder &builder)
      : builder(builder), objects(builder) {}

  /// Makes the variable at the current place, and returns the pointer to it.
  Term declare(const SPIRVVariable &variable);
  /// Gives a private variable `value`, or else its undefined first state.
  void initialize(const Term &pointer, const Term *value);
  Term translate(const SPIRVOperation &operation);

  /// The scalars of `term` as a value of `type`.
  Scalars getScalars(const Term &term, const DataType &type);
  /// The first scalar of `term`.
  NodeId getScalar(const Term &term);
  /// The same pointer, taken to point at `type`.
  Term retype(const Term &pointer, const DataType &type);

  /// In the Vulkan memory model, each access says whether it is coherent.
  bool usesVulkanMemoryModel = false;
  /// A float may have fewer bits than its type says, so none has a range.
  bool hasRelaxedPrecision = false;
  /// The stage has workgroups, for which a barrier can wait.
  bool hasWorkgroups = true;
  /// It is a task shader, whose payload is workgroup memory.
  bool writesTaskPayload = false;

private:
  using Result = std::optional<Scalars>;

  // In SPIRVValues.cpp.
  Result translateInteger(const SPIRVOperation &operation);
  Result translateExtended(const SPIRVOperation &operation);
  Result translateComposite(const SPIRVOperation &operation);
  Scalars translateWide(const SPIRVOperation &operation);
  void checkComponent(const Term &index, size_t count);
  /// Applies `function` to each component of the operands from `first` on. An
  /// operand that is a scalar serves for all components.
  Scalars mapComponents(const SPIRVOperation &operation, size_t count,
                        llvm::function_ref<NodeId(const Scalars &)> function,
                        size_t first = 0);
  /// Tells the pure functions of SPIR-V apart.
  static int64_t getFunction(const SPIRVOperation &operation);
  NodeId getOperand(const SPIRVOperation &operation, size_t position);
  uint32_t getEnumerator(const SPIRVOperation &operation, size_t position);

  // In SPIRVFloats.cpp.
  Scalars mapOpaque(const SPIRVOperation &operation);
  Result translatePacking(const SPIRVOperation &operation);

  // In SPIRVMemory.cpp.
  std::optional<Term> translateMemory(const SPIRVOperation &operation);
  Pointee getPointee(const SPIRVOperation &operation, size_t position);
  Pointee getPointee(const Term &pointer);
  /// An untyped pointer points at whatever is loaded or stored through it.
  static void applyType(Pointee &pointee, const SPIRVOperation &operation,
                        const DataType &type);
  Term makePointer(const DataType &type, Pointee pointee);
  Term translateChain(const SPIRVOperation &operation, bool hasElement);
  Term translateLoad(const SPIRVOperation &operation);
  NodeId translateMatrixAccess(const SPIRVOperation &operation, bool isStore,
                               bool isNV);

  // In SPIRVImages.cpp.
  struct ImageOperands;
  std::optional<Term> translateImage(const SPIRVOperation &operation);
  ImageOperands getImageOperands(const SPIRVOperation &operation, size_t first);
  Scalars translateTexel(const SPIRVOperation &operation, bool writes);
  Term translateTexelPointer(const SPIRVOperation &operation);

  // In SPIRVOrdering.cpp.
  /// `scope` is that to which the access makes itself available or visible.
  static void applyVisibility(Reference &reference, bool isNonPrivate,
                              std::optional<uint32_t> scope);
  /// `position` counts the pointers of the instruction.
  void applyMemoryOperands(Pointee &pointee, const SPIRVOperation &operation,
                           bool writes, size_t position = 0) const;
  Scalars translateAtomic(const SPIRVOperation &operation,
                          program::Access::Kind kind);
  void translateBarrier(const SPIRVOperation &operation);
  std::optional<Term> translateOrdering(const SPIRVOperation &operation);

  // In SPIRVOthers.cpp.
  Scalars translateOther(const SPIRVOperation &operation);
  Scalars translateUnread(const SPIRVOperation &operation);

  // In SPIRVGroups.cpp.
  Result translateGroup(const SPIRVOperation &operation);
  Result translateLaneSet(const SPIRVOperation &operation);
  Scalars translateReduction(const SPIRVOperation &operation,
                             program::Opcode combiner);
  Scalars loadBuiltIn(const Pointee &input);

  Builder &builder;
  ObjectTable objects;
  std::deque<Pointee> pointees;
};

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVTRANSLATOR_H
