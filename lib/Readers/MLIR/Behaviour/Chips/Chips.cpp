//===- Chips.cpp - What the readers of the lower dialects share -----------===//

#include "Chips.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::Access;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Queue;
using readers::Scalars;

void gpu_validation::addChipOps(OpTable &table) {
  for (auto *add :
       {addAMDMemory, addAMDWaves, addLLVMMemory, addLLVMObjects, addLLVMValues,
        addNVIDIABarriers, addNVIDIACopies, addNVIDIAMatrices, addNVIDIAWarps})
    add(table);
}

bool gpu_validation::hasSignature(Operation *op, StringRef operands,
                                  StringRef results) {
  auto suits = [](char letter, Type type) {
    if (letter == '*' || letter == 'p')
      return letter == '*' || isa<LLVM::LLVMPointerType>(type);
    return (letter == 'i' ? type.isInteger() : type.isIntOrFloat()) &&
           type.getIntOrFloatBitWidth() - 1 < 64;
  };
  return llvm::all_of_zip(operands, op->getOperandTypes(), suits) &&
         llvm::all_of_zip(results, op->getResultTypes(), suits);
}

void gpu_validation::defineResized(KernelReader &reader, Operation *op,
                                   NodeId value) {
  Value result = op->getResult(0);
  reader.define(result,
                reader.builder.resize(
                    value, reader.getType(result.getType()).widths.front(),
                    /*isSigned=*/false));
}

void gpu_validation::addProxyFence(KernelReader &reader, bool fencesBuffers) {
  program::Sync fence{program::Sync::Kind::ProxyFence};
  fence.fencesBuffers = fencesBuffers;
  reader.builder.sync(fence);
}

void gpu_validation::defineUnknown(KernelReader &reader, Operation *op,
                                   ArrayRef<NodeId> inputs) {
  for (Value result : op->getResults())
    reader.define(result, readers::getUnknown(reader.builder,
                                              reader.getType(result.getType()),
                                              inputs));
}

void gpu_validation::emitIf(KernelReader &reader, Value predicate,
                            function_ref<void()> body) {
  if (!predicate)
    return body();
  reader.builder.beginIf(reader.getScalar(predicate));
  body();
  reader.builder.end();
}

Scalars gpu_validation::readIf(KernelReader &reader, NodeId condition,
                               ArrayRef<NodeId> otherwise,
                               function_ref<Scalars()> read) {
  program::Builder &builder = reader.builder;
  SmallVector<program::Builder::Variable> variables;
  for (NodeId value : otherwise) {
    variables.push_back(builder.addVariable(builder.getWidth(value)));
    builder.set(variables.back(), value);
  }
  builder.beginIf(condition);
  for (auto [variable, value] : llvm::zip(variables, read()))
    builder.set(variable, value);
  builder.end();
  Scalars results;
  for (program::Builder::Variable variable : variables)
    results.push_back(builder.get(variable));
  return results;
}

bool gpu_validation::hasWholeBytes(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  return type && type.getElementType().isIntOrFloat() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, type.getElementTypeBitWidth());
}

Scalars gpu_validation::accessBytes(KernelReader &reader,
                                    const Pointers::Place &place,
                                    uint64_t bytes, Access form,
                                    ArrayRef<NodeId> inputs) {
  // A read has a node for each part, so a long run is one part.
  constexpr uint64_t maxParts = 4096;
  bytes = std::min<uint64_t>(bytes, UINT32_MAX);
  form.partBytes = llvm::MinAlign(bytes, 4);
  unsigned width = 8 * form.partBytes;
  if (form.reads() && bytes / form.partBytes > maxParts)
    form.partBytes = bytes;
  form.parts = bytes / form.partBytes;
  Scalars stored;
  if (form.writes())
    stored = {reader.builder.add(Opcode::Unknown, width, inputs)};
  Scalars read = reader.pointers.access(place, form, width, stored);
  if (form.isAsynchronous() && !read.empty())
    reader.builder.add(Opcode::Use, 0, read.front());
  return read;
}

void gpu_validation::accessRun(KernelReader &reader,
                               const Pointers::Place &place, NodeId count,
                               uint32_t unit, const Access &form) {
  program::Builder &builder = reader.builder;
  if (std::optional<uint64_t> known = builder.getLiteral(count)) {
    accessBytes(reader, place, llvm::SaturatingMultiply<uint64_t>(*known, unit),
                form);
    return;
  }
  Access each = form;
  each.alignmentBytes = 0;
  unsigned width = builder.getWidth(count);
  reader.emitLoop(
      builder.constant(0, width), count, builder.constant(1, width),
      /*isSigned=*/false, /*isIndex=*/false, [&](NodeId index) {
        accessBytes(
            reader,
            place.after(
                {index, noNode, builder.constant(unit), {/*isSigned=*/false}}),
            unit, each);
      });
}

Access gpu_validation::getQueuedForm(Access::Kind kind, Queue queue) {
  Access form{kind};
  form.queue = queue;
  form.usesAsyncProxy = queue != Queue::Copies && queue != Queue::Loads;
  return form;
}

void gpu_validation::await(KernelReader &reader, Queue queue, uint64_t newest,
                           bool isPromised) {
  program::Sync step{program::Sync::Kind::Await, queue};
  step.isPromised = isPromised;
  reader.builder.sync(
      step, reader.builder.constant(std::min<uint64_t>(newest, INT32_MAX)));
}

void gpu_validation::stepBarrier(KernelReader &reader, Operation *op,
                                 const Pointers::Place &place,
                                 program::Sync step, NodeId number) {
  auto skip = [&] {
    reader.builder.unread({KernelReader::Cause::UnknownOperation,
                           op->getName().getStringRef().str()});
  };
  reader.pointers.reach(
      place, /*widths=*/{},
      [&](const readers::Reference &barrier) {
        if (barrier.space == program::Space::Workgroup)
          reader.builder.sync(step, number, barrier.address);
        else
          skip();
        return Scalars();
      },
      skip);
}
