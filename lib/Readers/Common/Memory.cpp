//===- Memory.cpp - Variables, and references into them -------------------===//

#include "gpu-validation/Readers/Common/Memory.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::reading;
using llvm::ArrayRef;
using program::Access;
using program::HostValue;
using program::Opcode;
using program::Space;
using Cause = program::Unread::Cause;

/// No buffer is so large, so the buffers of an array never overlap.
static constexpr uint64_t descriptorStrideBytes = uint64_t{1} << 40;
/// A cooperative matrix with more rows or columns is not followed.
static constexpr uint64_t maxMatrixSide = 256;

NodeId reading::getSizeConstant(Builder &builder, uint64_t size) {
  return builder.constant(size, size > INT32_MAX ? 64 : 32);
}

//===----------------------------------------------------------------------===//
// Declarations
//===----------------------------------------------------------------------===//

namespace {
/// Declares the integers of a uniform or push-constant block as host values.
struct HostValueFinder {
  void visit(const DataType &type, const std::string &name, int64_t offset);

  static constexpr uint64_t maxElements = 16;
  static constexpr unsigned maxDepth = 16;

  Builder &builder;
  program::ObjectId object;
  const std::string &block;
  /// How many more it may declare.
  unsigned room = 1024;
};
} // namespace

void HostValueFinder::visit(const DataType &type, const std::string &name,
                            int64_t offset) {
  if (!type.holdsIntegers || room == 0)
    return;
  if (type.depth > maxDepth && type.kind != DataType::Kind::Struct)
    return;
  if (type.kind == DataType::Kind::Integer) {
    program::HostValueId value =
        builder.addHostValue({HostValue::Kind::Scalar, name, block,
                              type.widths.front(), type.isSigned});
    builder.getObject(object).members.emplace_back(offset, value);
    --room;
    return;
  }
  for (const DataType::Member &member : type.members)
    if (member.type->depth <= maxDepth)
      visit(*member.type, name.empty() ? member.name : name + "." + member.name,
            offset + *member.offsetBytes);
  bool isSwizzled = type.kind == DataType::Kind::Vector && type.length <= 4;
  for (uint64_t index = 0; index < std::min(type.length, maxElements); ++index)
    visit(*type.element,
          isSwizzled ? name + "." + "xyzw"[index]
                     : name + "[" + std::to_string(index) + "]",
          offset + (index * type.strideBytes));
}

/// Makes the object large enough for one more of its variables.
void ObjectTable::setSize(program::ObjectId object,
                          const Declaration &declaration) {
  NodeId bytes = builder.getObject(object).bytes;
  std::optional<uint64_t> known =
      bytes == noNode ? 0 : builder.getConstant(bytes);
  const DataType &type = *declaration.type;
  if (!known || declaration.isDescriptorArray)
    return;
  if (!type.isUnbounded)
    bytes = getSizeConstant(builder, std::max<uint64_t>(*known, type.bytes));
  else if (declaration.object.binding)
    bytes = builder.hostValue(builder.addHostValue(
        {HostValue::Kind::Bytes, builder.getObject(object).name}));
  builder.getObject(object).bytes = bytes;
}

Reference ObjectTable::declare(Declaration declaration) {
  const DataType &type = *declaration.type;
  program::Object &object = declaration.object;
  // Handles and matrices are set by instructions that are no stores.
  object.isZeroed |= !type.holdsNumbers;

  program::ObjectId id = 0;
  if (object.binding || declaration.isOverlaid) {
    auto [entry, isNew] = shared.try_emplace(
        {object.space, object.binding.value_or(std::pair(0, 0))});
    if (isNew)
      entry->second = builder.addObject(object);
    id = entry->second;
    builder.getObject(id).isZeroed |= object.isZeroed;
    builder.getObject(id).mayAlias |= object.mayAlias;
  } else {
    id = builder.addObject(object);
  }
  setSize(id, declaration);
  if (object.space == Space::Constant && !declaration.isDescriptorArray)
    HostValueFinder{builder, id, declaration.block}.visit(
        type, type.kind == DataType::Kind::Struct ? "" : object.name, 0);

  Reference reference{Reference::Kind::Object, &type, {id}, object.space};
  reference.isDescriptorArray = declaration.isDescriptorArray;
  return reference;
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

/// Lets the selector of a reference that is no object depend on `step` too.
static void refineSelector(Builder &builder, Reference &reference,
                           NodeId step) {
  Scalars inputs{step};
  if (reference.selector != noNode)
    inputs.push_back(reference.selector);
  // The negative numbers are free for the functions of this file.
  reference.selector =
      builder.add(Opcode::Opaque, 64, inputs, -1 - reference.type->strideBytes);
}

void reading::selectMember(Builder &builder, Reference &reference,
                           unsigned index) {
  const DataType::Member &member = reference.type->members[index];
  if (reference.kind == Reference::Kind::Physical)
    refineSelector(builder, reference,
                   getSizeConstant(builder, *member.offsetBytes));
  reference.address.offsetBytes += *member.offsetBytes;
  reference.isCoherent |= member.isCoherent;
  reference.type = member.type;
}

static NodeId getExtent(Builder &builder, const DataType &type) {
  if (type.length == 0)
    return noNode;
  return builder.defaultOf(type.lengthDefaults, type.length,
                           type.length > INT32_MAX ? 64 : 32);
}

void reading::selectElement(Builder &builder, Reference &reference,
                            NodeId index, bool isSigned) {
  const DataType &type = *reference.type;
  if (reference.kind != Reference::Kind::Object) {
    refineSelector(builder, reference, index);
  } else if (type.kind == DataType::Kind::SharedMatrix) {
    // Which elements an invocation holds is up to the device.
    reference.kind = Reference::Kind::External;
  } else if (std::optional<uint64_t> component = builder.getConstant(index);
             type.kind == DataType::Kind::Vector && component &&
             *component < type.length) {
    reference.address.offsetBytes += *component * type.strideBytes;
  } else {
    uint64_t stride = std::exchange(reference.isDescriptorArray, false)
                          ? descriptorStrideBytes
                          : type.strideBytes;
    reference.address.path.push_back({index,
                                      getExtent(builder, type),
                                      getSizeConstant(builder, stride),
                                      {isSigned}});
  }
  reference.type = type.element;
}

NodeId reading::getArrayLength(Builder &builder, const Reference &array) {
  const program::Address &address = array.address;
  if (array.kind != Reference::Kind::Object)
    return builder.add(Opcode::Unknown, 32, {});
  NodeId bytes = builder.getObject(address.object).bytes;
  if (bytes == noNode || !address.path.empty() ||
      array.type->strideBytes == 0) {
    Scalars inputs{builder.constant(address.object)};
    for (const program::Index &index : address.path)
      inputs.push_back(index.value);
    return builder.add(Opcode::Opaque, 32, inputs, INT64_MIN);
  }
  // A host that binds less than the members before the array has no elements.
  if (address.offsetBytes != 0)
    bytes = combineWith(
        builder, Opcode::Sub,
        combineWith(builder, Opcode::MaxU, bytes, address.offsetBytes),
        address.offsetBytes);
  return builder.resize(
      combineWith(builder, Opcode::DivU, bytes, array.type->strideBytes), 32,
      /*isSigned=*/false);
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

void reading::touchUnread(Builder &builder, Space space, Cause cause,
                          ArrayRef<NodeId> inputs, std::string subject) {
  if (space == Space::Constant)
    return;
  builder.unread({cause,
                  std::move(subject),
                  {space == Space::Workgroup, space == Space::Buffer},
                  /*touchesPrivate=*/space == Space::Private,
                  /*mayHoldHazards=*/false},
                 inputs);
}

void reading::writeImage(Builder &builder, ArrayRef<NodeId> inputs) {
  builder.add(Opcode::Use, 0, inputs);
  touchUnread(builder, Space::Buffer, Cause::Image);
}

/// Records an access that is not to an object, and returns its inputs.
static Scalars accessElsewhere(Builder &builder, const Reference &reference,
                               ArrayRef<NodeId> values) {
  Scalars inputs(values);
  if (reference.selector != noNode)
    inputs.push_back(reference.selector);
  if (reference.kind == Reference::Kind::Physical)
    touchUnread(builder, Space::Buffer, Cause::DeviceAddress, inputs);
  else if (reference.kind == Reference::Kind::Untracked)
    touchUnread(builder, reference.space, Cause::ChosenPointer, inputs);
  else if (reference.kind == Reference::Kind::Texel && !values.empty())
    writeImage(builder, inputs);
  else if (!values.empty())
    builder.add(Opcode::Use, 0, inputs);
  return inputs;
}

/// Only memory that invocations share can lack coherence.
static bool isCoherent(const Reference &reference) {
  return reference.isCoherent || (reference.space != Space::Buffer &&
                                  reference.space != Space::Workgroup);
}

/// Makes the access `form` to each run of the reference's type, and returns
/// all that it reads.
static Scalars accessRuns(Builder &builder, const Reference &reference,
                          Access form, ArrayRef<NodeId> values) {
  const DataType &type = *reference.type;
  program::Address address = reference.address;
  form.isCoherent = isCoherent(reference);
  form.vectorBytes = form.writes() ? reference.vectorBytes : 0;
  Scalars read;
  for (const DataType::Run &run : type.runs) {
    address.offsetBytes = reference.address.offsetBytes + run.offsetBytes;
    form.partBytes = run.scalarBytes;
    form.parts = run.count;
    size_t count = std::min<size_t>(values.size(), run.count);
    read.append(
        builder.access(address, form, run.width, values.take_front(count)));
    values = values.drop_front(count);
  }
  return read;
}

Scalars reading::load(Builder &builder, const Reference &reference) {
  const DataType &type = *reference.type;
  if (reference.kind == Reference::Kind::Object) {
    Scalars read = accessRuns(builder, reference, {Access::Kind::Read}, {});
    if (type.isLarge)
      return getUnknown(builder, type, read);
    return read;
  }
  Scalars inputs = accessElsewhere(builder, reference, {});
  if (reference.kind == Reference::Kind::Physical ||
      reference.kind == Reference::Kind::Resource)
    return getOpaque(builder, type, /*function=*/0, inputs);
  return getUnknown(builder, type, inputs);
}

void reading::store(Builder &builder, const Reference &reference,
                    ArrayRef<NodeId> scalars) {
  if (reference.kind == Reference::Kind::Object &&
      reference.space != Space::Constant)
    accessRuns(builder, reference, {Access::Kind::Write}, scalars);
  else
    accessElsewhere(builder, reference, scalars);
}

Scalars reading::accessAtomically(Builder &builder, const Reference &reference,
                                  const Access &form, ArrayRef<NodeId> values) {
  const DataType &type = *reference.type;
  if (reference.kind != Reference::Kind::Object ||
      reference.space == Space::Constant || type.isLarge)
    return getUnknown(builder, type,
                      accessElsewhere(builder, reference, values));
  Scalars read;
  program::Address address = reference.address;
  Access each = form;
  // An atomic on a vector is atomic for each component.
  for (const DataType::Run &run : type.runs) {
    each.partBytes = run.scalarBytes;
    for (uint32_t part = 0; part != run.count; ++part) {
      address.offsetBytes = reference.address.offsetBytes + run.offsetBytes +
                            (part * run.scalarBytes);
      Scalars operands;
      for (NodeId value : values)
        operands.push_back(
            builder.resize(value, run.width, /*isSigned=*/false));
      read.append(builder.access(address, each, run.width, operands));
    }
  }
  return read;
}

NodeId reading::accessMatrix(Builder &builder, const DataType &matrix,
                             MatrixAddress address, NodeId value) {
  Reference &line = address.start;
  uint64_t lines = address.isColumnMajor ? matrix.columns : matrix.length;
  uint64_t length = address.isColumnMajor ? matrix.length : matrix.columns;
  Scalars values(value == noNode ? 0 : 1, value);
  if (line.kind != Reference::Kind::Object)
    return builder.add(Opcode::Unknown, 32,
                       accessElsewhere(builder, line, values));
  if (line.address.path.empty() || std::min(lines, length) == 0 ||
      std::max(lines, length) > maxMatrixSide ||
      !matrix.element->holdsNumbers || line.type->bytes == 0 ||
      (value != noNode && line.space == Space::Constant)) {
    touchUnread(builder, line.space, Cause::MatrixElements, values);
    return builder.add(Opcode::Unknown, 32, {});
  }

  DataType::Run element = matrix.element->runs.front();
  Access form{value == noNode ? Access::Kind::Read : Access::Kind::Write};
  form.partBytes = element.scalarBytes;
  form.parts = length;
  form.madeBy = matrix.sharedBy;
  form.isCoherent = isCoherent(line);
  if (value != noNode)
    values = {builder.add(Opcode::Unknown, element.width, value)};
  auto &path = line.address.path;
  path[address.spannedIndex].form.span =
      llvm::divideCeil(length * element.scalarBytes, line.type->bytes);
  NodeId first = path[address.steppedIndex].value;
  Scalars read;
  for (uint64_t index = 0; index != lines; ++index) {
    path[address.steppedIndex].value =
        combine(builder, Opcode::Add, first,
                combineWith(builder, Opcode::Mul, address.step, index));
    form.startsMatrix = index == 0;
    read.append(builder.access(line.address, form, element.width, values));
  }
  return builder.add(Opcode::Unknown, 32, read);
}
