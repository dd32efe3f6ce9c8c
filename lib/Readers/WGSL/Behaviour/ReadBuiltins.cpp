//===- ReadBuiltins.cpp - WGSL's builtins that touch or order memory ------===//

#include "EntryReader.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;
using program::Access;
using program::noNode;
using program::Opcode;
using program::Scope;
using readers::combineWith;

void EntryReader::addBarrier(Builtin builtin) {
  program::Barrier barrier = *getBarrier(builtin);
  if (!hasWorkgroups && barrier.waitsFor == Scope::Workgroup)
    barrier.waitsFor = Scope::Invocation;
  builder.barrier(std::move(barrier));
}

/// The number of elements of an array, or of bytes of a buffer.
NodeId EntryReader::getLength(const Pointer &array) {
  if (array.viewLength != noNode)
    return array.viewLength;
  return readers::getArrayLength(builder, array);
}

/// `left - right`, or zero if that would be negative.
static NodeId getExcess(program::Builder &builder, NodeId left, NodeId right) {
  if (builder.getConstant(right) == 0U)
    return left;
  return builder.binary(Opcode::Sub, builder.binary(Opcode::MaxU, left, right),
                        right);
}

EntryReader::Pointer EntryReader::readView(const Expression &call) {
  Pointer view = locate(*call.operands.front());
  NodeId offset = evaluateScalar(*call.operands[1]);
  NodeId bytes = call.builtin == Builtin::BufferArrayView
                     ? evaluateScalar(*call.operands[2])
                     : noNode;
  builder.setPlace(call.offset);
  const DataType &type = *call.type->element;
  NodeId alignment = builder.constant(
      std::clamp<int64_t>(type.layout.alignment, 1, INT32_MAX));
  NodeId index = builder.binary(Opcode::DivU, offset, alignment);
  if (bytes == noNode)
    bytes = getExcess(builder, getLength(view),
                      builder.binary(Opcode::Mul, index, alignment));
  view.address.path.push_back({index, noNode, alignment, {/*isSigned=*/false}});
  view.type = &code.lower(&type);

  const readers::DataType *array = view.type;
  if (!array->members.empty()) {
    bytes = getExcess(builder, bytes,
                      builder.constant(*array->members.back().offsetBytes));
    array = array->members.back().type;
  }
  view.viewLength =
      array->isUnbounded && array->strideBytes != 0
          ? combineWith(builder, Opcode::DivU, bytes, array->strideBytes)
          : noNode;
  return view;
}

/// How the atomic builtin `name` combines two integers of `type`.
static Opcode getCombiner(StringRef name, const readers::DataType &type) {
  if (type.kind != readers::DataType::Kind::Integer)
    return Opcode::Opaque;
  return llvm::StringSwitch<Opcode>(name)
      .EndsWith("Add", Opcode::Add)
      .EndsWith("Sub", Opcode::Add)
      .EndsWith("Min", type.isSigned ? Opcode::MinS : Opcode::MinU)
      .EndsWith("Max", type.isSigned ? Opcode::MaxS : Opcode::MaxU)
      .EndsWith("And", Opcode::And)
      .EndsWith("Or", Opcode::Or)
      .EndsWith("Xor", Opcode::Xor)
      .Default(Opcode::Opaque);
}

/// WGSL's atomics are relaxed, and so order no other access.
static Access getRelaxed(Access::Kind kind) {
  Access form{kind};
  form.releases = form.acquires = false;
  return form;
}

Access wgsl::getAtomicUpdate(StringRef name, const readers::DataType &type) {
  Access form = getRelaxed(Access::Kind::AtomicUpdate);
  form.combiner = getCombiner(name, type);
  return form;
}

Scalars EntryReader::readAtomic(const Expression &call, const Pointer &pointer,
                                ArrayRef<Scalars> values) {
  auto access = [&](const Access &form, ArrayRef<NodeId> stored) {
    return readers::accessAtomically(builder, pointer, form, stored);
  };
  // No rule follows what is stored in each component of an atomic vector.
  auto getValue = [&](size_t position) {
    return values[position].size() == 1
               ? values[position].front()
               : builder.add(Opcode::Unknown, 32, values[position]);
  };
  if (call.builtin == Builtin::AtomicLoad)
    return access(getRelaxed(Access::Kind::AtomicRead), {});
  if (call.builtin == Builtin::AtomicStore)
    return access(getRelaxed(Access::Kind::AtomicWrite), getValue(0));
  if (call.name == "atomicExchange")
    return access(getRelaxed(Access::Kind::AtomicExchange), getValue(0));
  if (call.builtin != Builtin::AtomicCompareExchange) {
    NodeId value = getValue(0);
    if (call.name == "atomicSub" && pointer.type->holdsIntegers)
      value = readers::negate(builder, value);
    Scalars old = access(getAtomicUpdate(call.name, *pointer.type), value);
    return call.type ? old : Scalars();
  }
  NodeId expected = getValue(0);
  Access form = getRelaxed(Access::Kind::AtomicCompareExchange);
  form.isWeak = true;
  Scalars result = access(form, {getValue(1), expected});
  NodeId succeeds = result.size() == 2 ? result.pop_back_val()
                                       : builder.add(Opcode::Unknown, 1, {});
  // A weak exchange may fail though it finds what it expects.
  NodeId isEqual =
      readers::combine(builder, Opcode::Equal, result.front(), expected);
  result.push_back(builder.binary(Opcode::And, isEqual, succeeds));
  return result;
}

NodeId EntryReader::readMatrixAccess(const Expression &call, Pointer array,
                                     ArrayRef<Scalars> values) {
  bool isStore = call.builtin == Builtin::SubgroupMatrixStore;
  const DataType *matrix = isStore ? call.operands[2]->type : call.type;
  readers::selectElement(builder, array, values.front().front(),
                         /*isSigned=*/false);
  size_t last = array.address.path.size() - 1;
  return readers::accessMatrix(
      builder, code.lower(matrix),
      {array, last, values.back().front(), last, call.isColumnMajor},
      isStore ? values[1].front() : noNode);
}

Scalars EntryReader::readMemoryBuiltin(const Expression &call) {
  if (call.operands.empty()) {
    builder.setPlace(call.offset);
    addBarrier(call.builtin);
    return {};
  }
  Pointer pointer = locate(*call.operands.front());
  SmallVector<Scalars, 3> values;
  for (const Expression *operand : call.operands.drop_front())
    values.push_back(evaluate(*operand));
  builder.setPlace(call.offset);

  switch (call.builtin) {
  case Builtin::ArrayLength:
  case Builtin::BufferLength:
    return {getLength(pointer)};
  case Builtin::WorkgroupUniformLoad: {
    addBarrier(call.builtin);
    Scalars value = readers::load(builder, pointer);
    addBarrier(call.builtin);
    return value;
  }
  case Builtin::SubgroupMatrixLoad:
  case Builtin::SubgroupMatrixStore: {
    const DataType &matrix = call.type ? *call.type : *call.operands[2]->type;
    if (!code.budget.spend(std::min<int64_t>(matrix.rows, 256) *
                           std::min<int64_t>(matrix.columns, 256)))
      return {};
    NodeId loaded = readMatrixAccess(call, std::move(pointer), values);
    return call.type ? Scalars{loaded} : Scalars();
  }
  default:
    return readAtomic(call, pointer, values);
  }
}
