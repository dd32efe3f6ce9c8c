//===- LLVMObjects.cpp - What the LLVM dialect's pointers point at --------===//

#include "Chips.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Demangle/Demangle.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::HostValue;
using program::NodeId;
using program::ObjectId;
using program::Space;
using readers::Scalars;

/// Defines `pointer` as the start of `object`.
static void definePointer(KernelReader &reader, Value pointer,
                          ObjectId object) {
  reader.define(pointer,
                reader.pointers.convert(pointer.getType(),
                                        reader.pointers.pointAt(object)));
}

/// A value that the host passes, in which each integer and each pointer is a
/// host value.
static Scalars declareFields(KernelReader &reader, Type type,
                             const std::string &name) {
  program::Builder &builder = reader.builder;
  const readers::DataType &whole = reader.getType(type);
  bool isPointer = isa<LLVM::LLVMPointerType>(type);
  if (isPointer || whole.kind == readers::DataType::Kind::Integer) {
    HostValue field{HostValue::Kind::Scalar, name};
    field.isSigned = !isPointer && whole.isSigned;
    field.width = whole.widths.back();
    NodeId value = builder.hostValue(builder.addHostValue(std::move(field)));
    return isPointer ? reader.pointers.pointAtAddress(type, value)
                     : Scalars{value};
  }
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  auto record = dyn_cast<LLVM::LLVMStructType>(type);
  if (whole.isLarge || (!array && !record) || whole.widths.empty())
    return readers::getOpaque(builder, whole, reader.addFunction(), {});
  Scalars fields;
  for (uint64_t index = 0; whole.getPart(index); ++index)
    fields.append(
        array ? declareFields(reader, array.getElementType(),
                              name + "[" + std::to_string(index) + "]")
              : declareFields(reader, record.getBody()[index],
                              name + ".member" + std::to_string(index)));
  return fields;
}

/// A struct that is passed by value. The kernel may change its own copy.
static ObjectId declareParameter(KernelReader &reader, Type type,
                                 const std::string &name) {
  program::Builder &builder = reader.builder;
  int64_t bytes = *reader.pointers.getBytes(type);
  program::Object object{Space::Private, name};
  object.bytes = readers::getSizeConstant(builder, bytes);
  // A copy of the whole may read its padding.
  object.isZeroed = true;
  ObjectId id = builder.addObject(std::move(object));
  Pointers::Place start{reader.pointers.pointAt(id)};
  if (isStorable(reader, type))
    accessValue(reader, start, type, {program::Access::Kind::Write},
                declareFields(reader, type, name));
  else
    accessBytes(reader, start, bytes, {program::Access::Kind::Write});
  return id;
}

bool gpu_validation::readLLVMArgument(KernelReader &reader, Value argument,
                                      const std::string &name,
                                      DictionaryAttr attributes) {
  if (isa<LLVM::LLVMArrayType, LLVM::LLVMStructType>(argument.getType())) {
    reader.define(argument, declareFields(reader, argument.getType(), name));
    return true;
  }
  auto type = dyn_cast<LLVM::LLVMPointerType>(argument.getType());
  if (!type || type.getAddressSpace() > ConstantSpace)
    return false;
  program::Builder &builder = reader.builder;
  auto find = [&](StringRef key) {
    return attributes ? attributes.get(key) : Attribute();
  };
  for (StringRef key : {"llvm.byval", "llvm.byref"}) {
    auto whole = dyn_cast_if_present<TypeAttr>(find(key));
    if (!whole || !reader.pointers.getBytes(whole.getValue()))
      continue;
    definePointer(reader, argument,
                  declareParameter(reader, whole.getValue(), name));
    return true;
  }
  program::Object object{
      type.getAddressSpace() == SharedSpace ? Space::Workgroup : Space::Buffer,
      name};
  object.mayAlias = object.space == Space::Buffer && !find("llvm.noalias");
  // What lowering made of a memref starts where its memory does.
  object.mayStartEarlier =
      !argument.getParentRegion()->getParentOp()->hasAttr("gpu.kernel");
  object.bytes =
      builder.hostValue(builder.addHostValue({HostValue::Kind::Bytes, name}));
  definePointer(reader, argument, builder.addObject(std::move(object)));
  return true;
}

/// The name that a variable has in its source, without the function's.
static std::string getSourceName(StringRef symbol) {
  std::string name = llvm::demangle(symbol);
  StringRef last = StringRef(name).rsplit("::").second;
  return last.empty() ? name : last.str();
}

static ObjectId declareGlobal(KernelReader &reader, LLVM::GlobalOp global,
                              int64_t bytes) {
  std::string name = getSourceName(global.getSymName());
  bool isShared = global.getAddrSpace() == SharedSpace;
  if (isShared && bytes == 0)
    return reader.getDynamicMemory(name);
  bool isConstant =
      global.getConstant() || global.getAddrSpace() == ConstantSpace;
  program::Object object{isShared     ? Space::Workgroup
                         : isConstant ? Space::Constant
                                      : Space::Buffer,
                         std::move(name)};
  // The host can ask for the address of a variable, and pass it.
  object.mayAlias = object.space == Space::Buffer;
  if (bytes != 0)
    object.bytes = readers::getSizeConstant(reader.builder, bytes);
  reader.setPlace(global.getLoc());
  return reader.builder.addObject(std::move(object));
}

static void readAddressOf(KernelReader &reader, LLVM::AddressOfOp op) {
  auto global = reader.facts.symbols.lookupNearestSymbolFrom<LLVM::GlobalOp>(
      op, op.getGlobalNameAttr());
  std::optional<int64_t> bytes =
      global ? reader.pointers.getBytes(global.getGlobalType()) : std::nullopt;
  if (!bytes || global.getAddrSpace() > ConstantSpace)
    return reader.define(op, Scalars());
  auto [entry, isNew] = reader.globalObjects.try_emplace(global);
  if (isNew)
    entry->second = declareGlobal(reader, global, *bytes);
  definePointer(reader, op, entry->second);
}

static void readAlloca(KernelReader &reader, LLVM::AllocaOp op) {
  program::Builder &builder = reader.builder;
  program::Object object{Space::Private, reader.getName(op, "private")};
  std::optional<uint64_t> count =
      builder.getLiteral(reader.getScalar(op.getArraySize()));
  std::optional<int64_t> bytes = reader.pointers.getBytes(op.getElemType());
  if (count && bytes)
    object.bytes = readers::getSizeConstant(
        builder,
        std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(*count, *bytes),
                           INT64_MAX));
  ObjectId id = builder.addObject(std::move(object));
  builder.reset(id);
  definePointer(reader, op, id);
}

static void readStep(KernelReader &reader, LLVM::GEPOp op) {
  Pointers::Place place{reader.getScalars(op.getBase())};
  if (!reader.pointers.addSteps(op, place.address))
    return reader.readOtherOp(op);
  place.base[Pointers::Offset] = reader.pointers.getOffset(place);
  reader.define(op, std::move(place.base));
}

static void readPointerCast(KernelReader &reader, Operation *op) {
  Value result = op->getResult(0);
  if (!isa<LLVM::LLVMPointerType>(result.getType()))
    return reader.readOtherOp(op);
  reader.define(result,
                reader.pointers.convert(result.getType(),
                                        reader.getScalars(op->getOperand(0))));
}

static void readPointerToInteger(KernelReader &reader, LLVM::PtrToIntOp op) {
  if (!op.getType().isInteger())
    return reader.readOtherOp(op);
  Scalars pointer = reader.getScalars(op.getArg());
  reader.pointers.release(op.getArg().getType(), pointer);
  NodeId address = reader.pointers.getAddress(pointer);
  // A pointer into shared or private memory has another number than the generic
  // pointer to the same byte.
  unsigned space =
      cast<LLVM::LLVMPointerType>(op.getArg().getType()).getAddressSpace();
  if (space >= SharedSpace && space != ConstantSpace)
    address = reader.builder.binary(
        program::Opcode::Add, address,
        reader.builder.add(program::Opcode::Opaque, 64,
                           reader.builder.constant(space), INT64_MIN + 3));
  defineResized(reader, op, address);
}

static void readIntegerToPointer(KernelReader &reader, LLVM::IntToPtrOp op) {
  if (!op.getArg().getType().isInteger())
    return reader.readOtherOp(op);
  Pointers &pointers = reader.pointers;
  if (std::optional<Pointers::Place> place = pointers.locateNumber(
          op.getArg(),
          cast<LLVM::LLVMPointerType>(op.getType()).getAddressSpace())) {
    place->base[Pointers::Offset] = pointers.getOffset(*place);
    return reader.define(op, std::move(place->base));
  }
  reader.define(
      op, pointers.pointAtAddress(op.getType(), reader.getScalar(op.getArg())));
}

/// At either end of its life, a variable holds nothing.
static void readLifetimeMarker(KernelReader &reader, Operation *op) {
  std::optional<ObjectId> object = reader.pointers.getObject(op->getOperand(0));
  if (object && reader.builder.getObject(*object).space == Space::Private)
    reader.builder.reset(*object);
}

void gpu_validation::addLLVMObjects(OpTable &table) {
  table.add<LLVM::AddressOfOp>(readAddressOf);
  table.add<LLVM::AllocaOp>(readAlloca);
  table.add<LLVM::GEPOp>(readStep);
  table.addPlain<LLVM::AddrSpaceCastOp, LLVM::LaunderInvariantGroupOp,
                 LLVM::StripInvariantGroupOp>(readPointerCast);
  table.add<LLVM::PtrToIntOp>(readPointerToInteger);
  table.add<LLVM::IntToPtrOp>(readIntegerToPointer);
  table.addPlain<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp>(
      readLifetimeMarker);
  table.addPlain<LLVM::Prefetch, LLVM::DbgDeclareOp, LLVM::DbgValueOp>(
      [](KernelReader &, Operation *) {});
}
