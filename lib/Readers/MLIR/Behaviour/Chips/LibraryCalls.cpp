//===- LibraryCalls.cpp - Intrinsics, and the vendors' libraries ----------===//

#include "Chips.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using readers::Scalars;

/// The functions of libdevice and of NVVM on integers that make indices.
static bool readIntegerCall(KernelReader &reader, Operation *call,
                            StringRef name) {
  program::Builder &builder = reader.builder;
  if (hasSignature(call, "i", "i")) {
    NodeId value = reader.getScalar(call->getOperand(0));
    if (name == "abs" || name == "llabs")
      value = readers::absolute(builder, value);
    else if (name == "popc" || name == "popcll")
      value = builder.add(Opcode::CountOnes, builder.getWidth(value), value);
    else if (name == "clz" || name == "clzll")
      value = builder.add(Opcode::CountLeadingZeros, builder.getWidth(value),
                          value);
    else
      return false;
    defineResized(reader, call, value);
    return true;
  }
  if (!hasSignature(call, "ii", "i"))
    return false;
  Scalars operands = reader.getInputs(call->getOperands());
  Opcode opcode =
      llvm::StringSwitch<Opcode>(name)
          .Cases({"min", "llmin"}, Opcode::MinS)
          .Cases({"umin", "ullmin"}, Opcode::MinU)
          .Cases({"max", "llmax"}, Opcode::MaxS)
          .Cases({"umax", "ullmax"}, Opcode::MaxU)
          .Cases({"mul24", "mul24.i", "umul24", "mul24.ui"}, Opcode::Mul)
          .Default(Opcode::None);
  if (opcode == Opcode::None)
    return false;
  if (opcode == Opcode::Mul)
    for (NodeId &factor : operands)
      factor = readers::extractBits(
          builder, factor, builder.constant(0), builder.constant(24),
          /*isSigned=*/name == "mul24" || name == "mul24.i");
  defineResized(reader, call, readers::combineAll(builder, opcode, operands));
  return true;
}

/// Whether the declaration of `name` says that it computes its result from its
/// operands alone.
static bool isDeclaredPure(KernelReader &reader, Operation *call,
                           StringAttr name) {
  auto callee = reader.facts.symbols.lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(
      call, name);
  LLVM::MemoryEffectsAttr effects =
      callee ? callee.getMemoryEffectsAttr() : nullptr;
  return effects && effects.getArgMem() == LLVM::ModRefInfo::NoModRef &&
         effects.getInaccessibleMem() == LLVM::ModRefInfo::NoModRef &&
         effects.getOther() == LLVM::ModRefInfo::NoModRef &&
         !callee.getConvergent();
}

/// Reads a pure function of numbers, and returns whether `call` can be one.
static bool readPureCall(KernelReader &reader, Operation *call) {
  if (call->getNumResults() != 1)
    return false;
  auto isPointer = [&](Type type) {
    return reader.pointers.holdsPointers(type);
  };
  if (llvm::any_of(call->getOperandTypes(), isPointer) ||
      !reader.isFollowed(call))
    return false;
  Value result = call->getResult(0);
  const readers::DataType &type = reader.getType(result.getType());
  Scalars inputs = reader.getInputs(call->getOperands());
  // A function with no operand, such as an id, may differ between invocations.
  reader.define(result,
                inputs.empty()
                    ? readers::getUnknown(reader.builder, type)
                    : readers::getOpaque(reader.builder, type,
                                         reader.getFunction(call), inputs));
  return true;
}

bool gpu_validation::readLibraryCall(KernelReader &reader, Operation *call) {
  StringAttr symbol;
  if (auto intrinsic = dyn_cast<LLVM::CallIntrinsicOp>(call))
    symbol = intrinsic.getIntrinAttr();
  else if (auto plain = dyn_cast<LLVM::CallOp>(call);
           plain && plain.getCallee())
    symbol = plain.getCalleeAttr().getAttr();
  if (!symbol)
    return false;

  StringRef name = symbol.getValue();
  bool isMathematical = false;
  if (name.consume_front("llvm.nvvm.")) {
    if (readNVIDIABarrierCall(reader, call, name) ||
        readNVIDIACopyCall(reader, call, name) ||
        readNVIDIAWarpCall(reader, call, name) ||
        readIntegerCall(reader, call, name))
      return true;
  } else if (name.consume_front("llvm.amdgcn.") ||
             name.consume_front("__ockl_")) {
    if (readAMDCall(reader, call, name))
      return true;
  } else if (name.consume_front("__nv_") || name.consume_front("__ocml_")) {
    if (readIntegerCall(reader, call, name))
      return true;
    // The functions of CUDA's runtime that share the prefix end in "_impl".
    isMathematical = !name.ends_with("_impl");
  } else if (name == "vprintf" || name == "__assertfail") {
    reader.builder.add(Opcode::Use, 0, reader.getInputs(call->getOperands()));
    defineUnknown(reader, call, {});
    if (name == "__assertfail")
      reader.builder.exit(reader.builder.getBody());
    return true;
  }
  return (isMathematical || isDeclaredPure(reader, call, symbol)) &&
         readPureCall(reader, call);
}
