//===- LLVMMemory.cpp - Loads, stores and atomics of the LLVM dialect -----===//

#include "Chips.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using LLVM::AtomicOrdering;
using program::Access;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Scope;
using readers::DataType;
using readers::Scalars;
using Place = Pointers::Place;

bool gpu_validation::isStorable(KernelReader &reader, Type type) {
  if (reader.getType(type).isLarge || !reader.pointers.getBytes(type))
    return false;
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return array.getNumElements() != 0 &&
           isStorable(reader, array.getElementType());
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return !record.getBody().empty() &&
           llvm::all_of(record.getBody(), [&](Type member) {
             return isStorable(reader, member);
           });
  Type scalar = getElementTypeOrSelf(type);
  if (!scalar.isIntOrFloat())
    return scalar == type;
  unsigned width = scalar.getIntOrFloatBitWidth();
  return width <= 64 && (scalar == type || width % 8 == 0);
}

static Scalars accessAggregate(KernelReader &reader, const Place &place,
                               Type type, const Access &form,
                               ArrayRef<NodeId> scalars) {
  const DataType &whole = reader.getType(type);
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  Scalars read;
  for (uint64_t index = 0; whole.getPart(index); ++index) {
    Type part = array ? array.getElementType()
                      : cast<LLVM::LLVMStructType>(type).getBody()[index];
    int64_t offset = array ? index * *reader.pointers.getBytes(part)
                           : reader.pointers.getMemberOffset(type, index);
    Access own = form;
    own.alignmentBytes = offset == 0 ? form.alignmentBytes : 0;
    read.append(accessValue(
        reader, place.after(offset), part, own,
        scalars.empty()
            ? Scalars()
            : readers::extractPart(reader.builder, whole, scalars, index)));
  }
  return read;
}

Scalars gpu_validation::accessValue(KernelReader &reader, Place place,
                                    Type type, const Access &form,
                                    ArrayRef<NodeId> scalars) {
  if (isa<LLVM::LLVMArrayType, LLVM::LLVMStructType>(type))
    return accessAggregate(reader, place, type, form, scalars);
  Pointers &pointers = reader.pointers;
  Access own = form;
  if (isa<LLVM::LLVMPointerType>(type)) {
    // Memory holds only the address, which has forgotten its object.
    own.partBytes = *pointers.getBytes(type);
    Scalars stored;
    for (size_t size = reader.getType(type).widths.size(); !scalars.empty();
         scalars = scalars.drop_front(size)) {
      pointers.release(type, scalars.take_front(size));
      stored.push_back(pointers.getAddress(scalars));
    }
    Scalars read = pointers.access(place, own, 64, stored);
    return read.empty() ? read : pointers.pointAtAddress(type, read.front());
  }

  const DataType &value = reader.getType(type);
  own.partBytes = llvm::divideCeil(value.widths.front(), 8);
  own.parts = value.widths.size();
  // A formula can name the integers of a buffer that holds nothing else.
  own.isMemberSigned =
      form.kind == Access::Kind::Read && value.holdsIntegers &&
      llvm::all_of(place.address.path, [&](const program::Index &index) {
        return reader.builder.getLiteral(index.strideBytes) == own.partBytes;
      });
  return pointers.access(place, own, value.widths.front(), scalars);
}

//===----------------------------------------------------------------------===//
// Order
//===----------------------------------------------------------------------===//

static Scope getSyncScope(KernelReader &reader, std::optional<StringRef> name) {
  // A cluster lies between a workgroup and the device, and has no `Scope`.
  if (name && name->starts_with("cluster"))
    readers::touchUnread(reader.builder, program::Space::Buffer,
                         KernelReader::Cause::UnknownOperation, {},
                         "syncscope(cluster)");
  return llvm::StringSwitch<Scope>(name.value_or(""))
      .StartsWith("singlethread", Scope::Invocation)
      .StartsWith("wavefront", Scope::Subgroup)
      .StartsWith("workgroup", Scope::Workgroup)
      .Case("block", Scope::Workgroup)
      .Default(Scope::Device);
}

static bool isRelease(AtomicOrdering order) {
  return order >= AtomicOrdering::release;
}

static bool isAcquire(AtomicOrdering order) {
  return order == AtomicOrdering::acquire || order >= AtomicOrdering::acq_rel;
}

static Access getAtomicForm(KernelReader &reader, Access::Kind kind,
                            AtomicOrdering order,
                            std::optional<StringRef> scope) {
  Access form{kind};
  form.scope = getSyncScope(reader, scope);
  form.releases = isRelease(order);
  form.acquires = isAcquire(order);
  if (form.releases || form.acquires)
    form.orders = chipMemory;
  return form;
}

/// AMD's fences may name the memory that they order (AMDGPUUsage, "Fence and
/// Address Spaces").
static program::Spaces getFencedMemory(Operation *fence) {
  Attribute tags = fence->getAttr("llvm.mmra");
  auto list = dyn_cast_if_present<ArrayAttr>(tags);
  program::Spaces named;
  for (Attribute each : list ? list.getValue() : ArrayRef(tags))
    if (auto tag = dyn_cast_if_present<LLVM::MMRATagAttr>(each);
        tag && tag.getPrefix() == "amdgpu-synchronize-as") {
      named.workgroup |= tag.getSuffix() == "local";
      named.buffers |= tag.getSuffix() == "global";
    }
  return named.workgroup || named.buffers ? named : chipMemory;
}

static void readFence(KernelReader &reader, LLVM::FenceOp op) {
  program::Barrier fence{Scope::Invocation, getFencedMemory(op),
                         getSyncScope(reader, op.getSyncscope())};
  fence.releases = isRelease(op.getOrdering());
  fence.acquires = isAcquire(op.getOrdering());
  addFencedBarrier(reader, std::move(fence));
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// Makes an access of `op` to a `type`, or leaves the op unread.
static std::optional<Scalars> accessFor(KernelReader &reader, Operation *op,
                                        Value pointer, Type type,
                                        const Access &form,
                                        ArrayRef<NodeId> scalars = {}) {
  if (isStorable(reader, type)) {
    Access own = form;
    // An op that states no alignment has at least that of its scalars.
    if (auto stated = op->getAttrOfType<IntegerAttr>("alignment"))
      own.alignmentBytes = stated.getValue().getLimitedValue(UINT16_MAX + 1);
    else if (Type scalar = getElementTypeOrSelf(type); scalar.isIntOrFloat())
      own.alignmentBytes = llvm::bit_floor(scalar.getIntOrFloatBitWidth() / 8);
    return accessValue(reader, reader.pointers.locate(pointer), type, own,
                       scalars);
  }
  reader.readOtherOp(op);
  return std::nullopt;
}

/// A volatile access is a relaxed atomic (PTX ISA, "ld"), and passes flags
/// between workgroups. In workgroup memory it stands for lanes in lockstep,
/// which no chip promises any more, so there it stays plain.
template <typename Op>
static Access getPlainForm(KernelReader &reader, Op op, Access::Kind plain,
                           Access::Kind atomic) {
  bool isFlag = op.getVolatile_() && reader.pointers.getSpace(op.getAddr()) ==
                                         program::Space::Buffer;
  if (op.getOrdering() == AtomicOrdering::not_atomic && !isFlag)
    return {plain};
  return getAtomicForm(reader, atomic, op.getOrdering(), op.getSyncscope());
}

static void readLLVMLoad(KernelReader &reader, LLVM::LoadOp op) {
  if (std::optional<Scalars> read =
          accessFor(reader, op, op.getAddr(), op.getType(),
                    getPlainForm(reader, op, Access::Kind::Read,
                                 Access::Kind::AtomicRead)))
    reader.define(op, std::move(*read));
}

static void readLLVMStore(KernelReader &reader, LLVM::StoreOp op) {
  program::Builder &builder = reader.builder;
  auto store = [&](const Access &form) {
    accessFor(reader, op, op.getAddr(), op.getValue().getType(), form,
              reader.getScalars(op.getValue()));
  };
  Access form =
      getPlainForm(reader, op, Access::Kind::Write, Access::Kind::AtomicWrite);
  if (!form.isAtomic() || op.getOrdering() != AtomicOrdering::not_atomic)
    return store(form);
  // To CUDA a volatile store is still a plain one. It may be either here, so
  // that a race on it is neither ruled out nor an error.
  builder.beginIf(builder.add(Opcode::Unknown, 1, {}));
  store(form);
  builder.beginElse();
  store({Access::Kind::Write});
  builder.end();
}

static Opcode getUpdateCombiner(LLVM::AtomicBinOp kind) {
  using Kind = LLVM::AtomicBinOp;
  static constexpr std::pair<Kind, Opcode> combiners[] = {
      {Kind::add, Opcode::Add},  {Kind::sub, Opcode::Add},
      {Kind::_and, Opcode::And}, {Kind::_or, Opcode::Or},
      {Kind::_xor, Opcode::Xor}, {Kind::max, Opcode::MaxS},
      {Kind::min, Opcode::MinS}, {Kind::umax, Opcode::MaxU},
      {Kind::umin, Opcode::MinU}};
  for (auto [known, opcode] : combiners)
    if (known == kind)
      return opcode;
  return Opcode::Opaque;
}

static void readUpdate(KernelReader &reader, LLVM::AtomicRMWOp op) {
  Access form = getAtomicForm(reader,
                              op.getBinOp() == LLVM::AtomicBinOp::xchg
                                  ? Access::Kind::AtomicExchange
                                  : Access::Kind::AtomicUpdate,
                              op.getOrdering(), op.getSyncscope());
  form.combiner = getUpdateCombiner(op.getBinOp());
  Scalars values = reader.getScalars(op.getVal());
  if (op.getBinOp() == LLVM::AtomicBinOp::sub)
    values.front() = readers::negate(reader.builder, values.front());
  if (std::optional<Scalars> read =
          accessFor(reader, op, op.getPtr(), op.getType(), form, values))
    reader.define(op, std::move(*read));
}

static void readCompareExchange(KernelReader &reader,
                                LLVM::AtomicCmpXchgOp op) {
  program::Builder &builder = reader.builder;
  if (!op.getVal().getType().isInteger())
    return reader.readOtherOp(op);
  NodeId expected = reader.getScalar(op.getCmp());
  std::optional<Scalars> result =
      accessFor(reader, op, op.getPtr(), op.getVal().getType(),
                getAtomicForm(reader, Access::Kind::AtomicCompareExchange,
                              op.getSuccessOrdering(), op.getSyncscope()),
                {reader.getScalar(op.getVal()), expected});
  if (!result)
    return;
  NodeId succeeds = builder.binary(Opcode::Equal, result->front(), expected);
  if (op.getWeak())
    succeeds = builder.binary(Opcode::And, succeeds,
                              builder.add(Opcode::Unknown, 1, {}));
  result->push_back(succeeds);
  reader.define(op, std::move(*result));
}

/// Accesses each element of a vector whose bit in `mask` is set. `elements` are
/// stored, or else stand where nothing is read.
static Scalars accessMasked(KernelReader &reader, Value pointer,
                            VectorType type, Value mask, Access::Kind kind,
                            Scalars elements) {
  Place place = reader.pointers.locate(pointer);
  for (auto [element, isActive] :
       llvm::zip(elements, reader.getScalars(mask))) {
    Scalars stored(kind != Access::Kind::Read, element);
    element = readIf(reader, isActive, element, [&] {
                return accessValue(reader, place, type.getElementType(), {kind},
                                   stored);
              }).front();
    place.address.offsetBytes += type.getElementTypeBitWidth() / 8;
  }
  return elements;
}

static void readMaskedLoad(KernelReader &reader, LLVM::MaskedLoadOp op) {
  if (!isStorable(reader, op.getType()))
    return reader.readOtherOp(op);
  Scalars fallback =
      op.getPassThru()
          ? reader.getScalars(op.getPassThru())
          : readers::getUndefined(reader.builder, reader.getType(op.getType()));
  reader.define(op, accessMasked(reader, op.getData(),
                                 cast<VectorType>(op.getType()), op.getMask(),
                                 Access::Kind::Read, std::move(fallback)));
}

static void readMaskedStore(KernelReader &reader, LLVM::MaskedStoreOp op) {
  auto type = cast<VectorType>(op.getValue().getType());
  if (!isStorable(reader, type))
    return reader.readOtherOp(op);
  accessMasked(reader, op.getData(), type, op.getMask(), Access::Kind::Write,
               reader.getScalars(op.getValue()));
}

//===----------------------------------------------------------------------===//
// Runs of bytes
//===----------------------------------------------------------------------===//

/// The operands are the target, the source or the byte, and the length, which
/// the inline forms have as an attribute.
static void readBytes(KernelReader &reader, Operation *op) {
  constexpr uint64_t maxParts = 256;
  program::Builder &builder = reader.builder;
  auto stated = op->getAttrOfType<IntegerAttr>("len");
  NodeId length =
      stated ? builder.constant(stated.getValue().getLimitedValue(), 64)
             : reader.getScalar(op->getOperand(2));
  std::optional<uint64_t> bytes = builder.getLiteral(length);
  Access form;
  form.partBytes = llvm::MinAlign(bytes.value_or(1), 4);
  unsigned width = 8 * form.partBytes;
  Value from = op->getOperand(1);
  bool mayCopyPadding =
      !from.getType().isInteger() &&
      reader.pointers.getSpace(from) != program::Space::Buffer &&
      reader.pointers.getSpace(op->getOperand(0)) != program::Space::Private;

  auto access = [&](Value pointer, NodeId index, Access::Kind kind,
                    ArrayRef<NodeId> values) {
    Place place = reader.pointers.locate(pointer);
    if (index != noNode)
      place = place.after({index, noNode, builder.constant(form.partBytes)});
    form.kind = kind;
    return reader.pointers.access(place, form, width, values);
  };
  auto read = [&](NodeId index) {
    return from.getType().isInteger()
               ? readers::repack(
                     builder, Scalars(form.partBytes, reader.getScalar(from)),
                     width)
               : access(from, index, Access::Kind::Read, {});
  };
  auto write = [&](NodeId index, Scalars values) {
    // The bytes may be a struct's padding, which nothing needs to have written.
    if (mayCopyPadding)
      for (NodeId &value : values)
        value = builder.select(builder.add(Opcode::Unknown, 1, {}), value,
                               builder.add(Opcode::Unknown, width, {}));
    access(op->getOperand(0), index, Access::Kind::Write, values);
  };
  if (bytes && *bytes / form.partBytes <= maxParts) {
    form.parts = *bytes / form.partBytes;
    if (form.parts != 0)
      write(noNode, read(noNode));
    return;
  }
  auto forEachPart = [&](function_ref<void(NodeId)> visit) {
    unsigned counter = builder.getWidth(length);
    reader.emitLoop(
        builder.constant(0, counter),
        readers::combineWith(builder, Opcode::DivU, length, form.partBytes),
        builder.constant(1, counter), /*isSigned=*/false, /*isIndex=*/false,
        visit);
  };
  if (!isa<LLVM::MemmoveOp>(op))
    return forEachPart([&](NodeId index) { write(index, read(index)); });
  // A move reads everything before it writes anything.
  program::Builder::Variable all = builder.addVariable(64);
  builder.set(all, builder.constant(0, 64));
  forEachPart([&](NodeId index) {
    builder.set(
        all, readers::blend(builder, {builder.get(all), read(index).front()}));
  });
  forEachPart([&](NodeId index) {
    write(index, {builder.add(Opcode::Unknown, width, builder.get(all))});
  });
}

void gpu_validation::addLLVMMemory(OpTable &table) {
  constexpr bool anyType = true;
  table.add<LLVM::LoadOp>(readLLVMLoad, anyType);
  table.add<LLVM::StoreOp>(readLLVMStore, anyType);
  table.add<LLVM::AtomicRMWOp>(readUpdate, anyType);
  table.add<LLVM::AtomicCmpXchgOp>(readCompareExchange, anyType);
  table.add<LLVM::FenceOp>(readFence);
  table.add<LLVM::MaskedLoadOp>(readMaskedLoad);
  table.add<LLVM::MaskedStoreOp>(readMaskedStore);
  table.addPlain<LLVM::MemcpyOp, LLVM::MemcpyInlineOp, LLVM::MemmoveOp,
                 LLVM::MemsetOp, LLVM::MemsetInlineOp>(readBytes);
}
