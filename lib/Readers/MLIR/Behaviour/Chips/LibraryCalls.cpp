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

/// The functions of CUDA's runtime that share libdevice's prefix end in
/// "_impl".
static bool isLibraryName(StringRef name) {
  return name.starts_with("__ocml_") ||
         (name.starts_with("__nv_") && !name.ends_with("_impl"));
}

/// Whether the declaration of `callee` says that it touches no memory but the
/// copies that it is passed by value.
static bool isDeclaredPure(LLVM::LLVMFuncOp callee) {
  LLVM::MemoryEffectsAttr effects = callee.getMemoryEffectsAttr();
  if (!effects || effects.getInaccessibleMem() != LLVM::ModRefInfo::NoModRef ||
      effects.getOther() != LLVM::ModRefInfo::NoModRef)
    return false;
  return effects.getArgMem() == LLVM::ModRefInfo::NoModRef ||
         llvm::all_of(llvm::enumerate(callee.getArgumentTypes()),
                      [&](auto each) {
                        return each.value().isIntOrFloat() ||
                               callee.getArgAttr(each.index(), "llvm.byval");
                      });
}

/// Reads a call of a pure function, and returns whether it can be one. `callee`
/// is its declaration, or null.
static bool readPureCall(KernelReader &reader, Operation *call,
                         LLVM::LLVMFuncOp callee) {
  if (call->getNumResults() != 1 || !reader.isFollowed(call) ||
      (callee && callee.getNumArguments() != call->getNumOperands()))
    return false;
  Scalars inputs;
  for (auto [index, operand] : llvm::enumerate(call->getOperands())) {
    auto copied = callee
                      ? callee.getArgAttrOfType<TypeAttr>(index, "llvm.byval")
                      : nullptr;
    if (!copied) {
      reader.expose(operand);
      inputs.append(reader.getScalars(operand));
    } else if (isa<LLVM::LLVMPointerType>(operand.getType()) &&
               isStorable(reader, copied.getValue())) {
      inputs.append(accessValue(reader, reader.pointers.locate(operand),
                                copied.getValue(),
                                {program::Access::Kind::Read}));
    } else {
      return false;
    }
  }
  // A function with no operand, such as an id, may differ between invocations,
  // and so may one that involves other lanes.
  Value result = call->getResult(0);
  if (inputs.empty() ||
      (callee && callee.getConvergent() && !isLibraryName(callee.getName())))
    defineUnknown(reader, call, inputs);
  else
    reader.define(result, readers::getOpaque(reader.builder,
                                             reader.getType(result.getType()),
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
  } else if (name.consume_front("__nv_")) {
    if (readIntegerCall(reader, call, name))
      return true;
  } else if (name == "vprintf" || name == "__assertfail") {
    reader.builder.add(Opcode::Use, 0, reader.getInputs(call->getOperands()));
    defineUnknown(reader, call, {});
    if (name == "__assertfail")
      reader.builder.exit(reader.builder.getBody());
    return true;
  }

  auto callee = reader.facts.symbols.lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(
      call, symbol);
  bool takesNumbers = llvm::none_of(call->getOperandTypes(), [&](Type type) {
    return reader.pointers.holdsPointers(type);
  });
  // An intrinsic that involves other lanes may be a barrier.
  bool isPure =
      callee && isDeclaredPure(callee) &&
      !(callee.getConvergent() && symbol.getValue().starts_with("llvm."));
  return (isPure || (isLibraryName(symbol) && takesNumbers)) &&
         readPureCall(reader, call, callee);
}
