//===- Encoder.h - Ops of the spirv dialect as instructions ---------------===//
//
// MLIR's serializer cannot serve here. It takes only a whole, valid
// spirv.module that declares its capabilities, and forgets which op became
// which instruction. This encoder takes any verified ops, and writes only what
// needs are read from: types, variables, decorations, and each op with its
// operands. It leaves out control flow, so its output is no valid binary.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_ENCODER_H
#define GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_ENCODER_H

#include "DialectFacts.h"
#include "Readers/SPIRV/Binary.h"
#include "mlir/IR/Value.h"
#include "llvm/Support/Allocator.h"

namespace mlir::gpu_validation::spirv_reader {

class Encoder {
public:
  explicit Encoder(SymbolTableCollection &symbols) : symbols(symbols) {}

  /// Encodes the variables of a `spirv.module`, and its memory model.
  void addGlobals(Operation *module);
  void addFunction(const SPIRVCode &code);
  /// Encodes the execution modes of a `spirv.module`, after its functions.
  void addModes(Operation *module);
  /// The encoder must outlive `binary`.
  void finish(Binary &binary);

  /// What an instruction was made from: an op, or an argument that is bound.
  struct Origin {
    Operation *op = nullptr;
    BlockArgument argument = {};
  };
  const Origin &getOrigin(const Instruction &instruction) const {
    return origins[instruction.offset];
  }
  /// The id of a function or a `spirv.GlobalVariable`, or 0.
  Id lookup(Operation *op) const { return symbolIds.lookup(op); }
  /// The id of the variable for an argument of an entry point, or 0.
  Id lookup(BlockArgument argument) const {
    return argumentIds.lookup(argument);
  }

private:
  /// The globals come before all functions.
  struct Section {
    std::vector<Instruction> instructions;
    std::vector<Origin> origins;
  };

  Id emit(Section &section, Opcode opcode, Id type, Id result,
          ArrayRef<uint32_t> operands);
  Id newId() { return bound++; }
  void decorate(Id target, spv::Decoration kind, uint32_t value = 0);

  // These are in EncodeTypes.cpp.
  Id getType(Type type);
  std::pair<Opcode, SmallVector<uint32_t>> encodeType(Type type, Id id);
  SmallVector<uint32_t> encodeStruct(Type type, Id id);
  Id getNumber(uint32_t value);
  Id getConstant(Type type, Attribute value);

  Id getGlobal(Operation *global);
  Id addVariable(Type type, Id initializer);
  void addArguments(Operation *function);
  Id getValue(Value value);
  SmallVector<uint32_t> getOperands(Operation *op, Opcode opcode);
  void addOp(Operation *op);

  SymbolTableCollection &symbols;
  llvm::BumpPtrAllocator operandWords;
  Section globals, functions;
  /// What is being encoded.
  Origin current;
  /// By offset, once the sections are joined.
  std::vector<Origin> origins;
  Id bound = 1;
  DenseMap<Type, Id> typeIds;
  DenseMap<uint64_t, Id> numberIds;
  DenseMap<Operation *, Id> symbolIds;
  DenseMap<Value, Id> argumentIds;
  /// Of the function that is being encoded.
  DenseMap<Value, Id> valueIds;
  DenseMap<OperationName, Opcode> opcodes;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_ENCODER_H
