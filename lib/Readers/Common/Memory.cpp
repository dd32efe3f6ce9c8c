//===- Memory.cpp - Variables, and references into them -------------------===//

#include "Memory.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using llvm::ArrayRef;
using program::Access;
using program::Opcode;
using program::Space;
using Cause = program::Unread::Cause;

/// No buffer is so large, so the buffers of an array never overlap.
static constexpr uint64_t descriptorStrideBytes = uint64_t{1} << 40;
/// A cooperative matrix with more rows or columns is not followed.
static constexpr uint64_t maxMatrixSide = 256;

NodeId readers::getSizeConstant(Builder &builder, uint64_t size) {
  return builder.constant(size, size > INT32_MAX ? 64 : 32);
}

Reference readers::referToAddress(NodeId address, const DataType &type) {
  Reference reference{Reference::Kind::Physical, &type, {}, Space::Buffer};
  reference.address.base = address;
  reference.isCoherent = false;
  reference.member = "*";
  reference.isBlock = true;
  return reference;
}

NodeId readers::getDeviceAddress(Builder &builder, const Reference &reference) {
  NodeId sum = reference.address.base;
  for (const program::Index &index : reference.address.path)
    sum = builder.binary(
        Opcode::Add, sum,
        combine(builder, Opcode::Mul,
                builder.resize(index.value, 64, index.form.isSigned),
                index.strideBytes));
  return combineWith(builder, Opcode::Add, sum, reference.address.offsetBytes);
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

/// Lets the selector of a reference that is not followed depend on `step` too.
static void refineSelector(Builder &builder, Reference &reference,
                           NodeId step) {
  Scalars inputs{step};
  if (reference.selector != noNode)
    inputs.push_back(reference.selector);
  // The negative numbers are free for the functions of this file.
  reference.selector =
      builder.add(Opcode::Opaque, 64, inputs, -1 - reference.type->strideBytes);
}

void readers::selectMember(Builder &builder, Reference &reference,
                           unsigned index) {
  const DataType::Member &member = reference.type->members[index];
  reference.address.offsetBytes += *member.offsetBytes;
  reference.isCoherent |= member.isCoherent;
  bool isBlock = std::exchange(reference.isBlock, false);
  if (!reference.member.empty() &&
      !(isBlock && reference.type->members.size() == 1))
    reference.member += "." + member.name;
  reference.type = member.type;
}

NodeId readers::getExtent(Builder &builder, const DataType &type) {
  if (type.length == 0)
    return noNode;
  return builder.defaultOf(type.lengthDefaults, type.length,
                           type.length > INT32_MAX ? 64 : 32);
}

void readers::selectElement(Builder &builder, Reference &reference,
                            NodeId index, bool isSigned) {
  const DataType &type = *reference.type;
  auto addStep = [&](NodeId extent, uint64_t strideBytes) {
    reference.address.path.push_back(
        {index, extent, getSizeConstant(builder, strideBytes), {isSigned}});
  };
  if (!reference.isFollowed())
    refineSelector(builder, reference, index);
  reference.isBlock &= reference.descriptorCount != noNode;
  if (reference.descriptorCount != noNode) {
    addStep(std::exchange(reference.descriptorCount, noNode),
            descriptorStrideBytes);
  } else if (type.kind == DataType::Kind::SharedMatrix) {
    builder.checkIndex(
        {index, getMatrixLength(builder, type), noNode, {isSigned}});
    reference.matrix = &type;
  } else if (std::optional<uint64_t> component = builder.getLiteral(index);
             type.kind == DataType::Kind::Vector && component &&
             *component < type.length) {
    reference.address.offsetBytes += *component * type.strideBytes;
    if (!reference.member.empty() && type.length <= 4)
      reference.member += {'.', "xyzw"[*component]};
  } else if (reference.isFollowed()) {
    addStep(getExtent(builder, type), type.strideBytes);
  }
  reference.type = type.element;
}

void readers::checkDescriptor(Builder &builder, const Reference &resource) {
  if (resource.kind == Reference::Kind::Resource &&
      !resource.address.path.empty())
    builder.checkIndex(resource.address.path.front(), resource.descriptors);
}

NodeId readers::getArrayLength(Builder &builder, const Reference &array) {
  const program::Address &address = array.address;
  if (array.kind != Reference::Kind::Object)
    return builder.add(Opcode::Unknown, 32, {});
  const program::Object &object = builder.getObject(address.object);
  NodeId bytes = address.path.empty() ? object.bytes : noNode;
  if (object.isDescriptorArray && address.path.size() == 1) {
    bytes = builder.measureElement(address.object, address.path.front().value,
                                   {program::HostValue::Kind::Bytes, {}});
    // The length is read from the descriptor, which must exist.
    program::Object descriptors{Space::Constant, object.name};
    descriptors.isDescriptorArray = true;
    builder.checkIndex(address.path.front(),
                       builder.addObject(std::move(descriptors)));
  }
  if (bytes == noNode || array.type->strideBytes == 0) {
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

void readers::touchUnread(Builder &builder, Space space, Cause cause,
                          ArrayRef<NodeId> inputs, std::string subject) {
  if (space == Space::Constant)
    return;
  builder.unread({cause,
                  std::move(subject),
                  {space == Space::Workgroup, space == Space::Buffer,
                   space == Space::Image},
                  /*touchesPrivate=*/space == Space::Private,
                  /*mayHoldHazards=*/false},
                 inputs);
}

/// Records an access that is not to an object, and returns its inputs.
static Scalars accessElsewhere(Builder &builder, const Reference &reference,
                               ArrayRef<NodeId> values) {
  Scalars inputs(values);
  if (reference.selector != noNode)
    inputs.push_back(reference.selector);
  if (reference.kind == Reference::Kind::Untracked)
    touchUnread(builder, reference.space,
                reference.space == Space::Image ? Cause::Image
                                                : Cause::ChosenPointer,
                inputs);
  else if (!values.empty())
    builder.add(Opcode::Use, 0, inputs);
  return inputs;
}

/// Only memory that invocations share can be private or lack coherence.
static void applyCoherence(const Reference &reference, Access &form) {
  if (reference.space != Space::Buffer && reference.space != Space::Workgroup)
    return;
  form.isCoherent = reference.isCoherent;
  form.isPrivate = reference.isPrivate;
  form.scope = reference.scope;
}

/// The cooperative matrix of which `element` is a part.
static Reference getWholeMatrix(Reference element) {
  element.type = std::exchange(element.matrix, nullptr);
  return element;
}

/// Says which numbers of a buffer a read takes, if all are the same integers.
static void applyMember(const Reference &reference, Access &form) {
  const DataType *scalar = reference.type;
  while (scalar->isSequence())
    scalar = scalar->element;
  if (!form.reads() || reference.type->isLarge ||
      scalar->kind != DataType::Kind::Integer)
    return;
  form.member = reference.member;
  form.isMemberSigned = scalar->isSigned && !form.member.empty();
}

/// Makes the access `form` to each run of the reference's type, and returns
/// all that it reads.
static Scalars accessRuns(Builder &builder, const Reference &reference,
                          Access form, ArrayRef<NodeId> values) {
  const DataType &type = *reference.type;
  program::Address address = reference.address;
  applyCoherence(reference, form);
  applyMember(reference, form);
  form.vectorBytes = form.writes() ? reference.vectorBytes : 0;
  Scalars read;
  for (const DataType::Run &run : type.runs) {
    address.offsetBytes = reference.address.offsetBytes + run.offsetBytes;
    form.partBytes = run.scalarBytes;
    form.parts = run.count;
    form.alignmentBytes = run.offsetBytes == 0 ? reference.alignmentBytes : 0;
    // The words of a large value differ, although one scalar stands for them.
    if (type.isLarge && !values.empty() && builder.getLiteral(values[0]) != 0U)
      form.partBytes *= std::exchange(form.parts, 1);
    size_t count = std::min<size_t>(values.size(), run.count);
    read.append(
        builder.access(address, form, run.width, values.take_front(count)));
    values = values.drop_front(count);
  }
  return read;
}

/// Reads each member of a struct in a buffer alone, so that its integers have a
/// name.
static Scalars readMembers(Builder &builder, const Reference &reference) {
  constexpr unsigned maxDepth = 16;
  const DataType &type = *reference.type;
  bool holdsStructs = type.kind == DataType::Kind::Array &&
                      type.element->kind == DataType::Kind::Struct;
  if ((type.kind != DataType::Kind::Struct && !holdsStructs) ||
      reference.member.empty() || !type.holdsIntegers || type.isLarge ||
      type.depth > maxDepth)
    return accessRuns(builder, reference, {Access::Kind::Read}, {});
  Scalars read;
  for (uint64_t index = 0; holdsStructs && index != type.length; ++index) {
    Reference element = reference;
    element.type = type.element;
    element.address.offsetBytes += int64_t(index) * type.strideBytes;
    if (index != 0)
      element.alignmentBytes = 0;
    read.append(readMembers(builder, element));
  }
  for (unsigned index = 0; index != type.members.size(); ++index) {
    Reference member = reference;
    selectMember(builder, member, index);
    if (*type.members[index].offsetBytes != 0)
      member.alignmentBytes = 0;
    read.append(readMembers(builder, member));
  }
  return read;
}

Scalars readers::getAddressInputs(const Reference &reference) {
  Scalars inputs = {reference.selector, reference.address.base};
  for (const program::Index &index : reference.address.path)
    inputs.push_back(index.value);
  llvm::erase(inputs, noNode);
  return inputs;
}

Scalars readers::load(Builder &builder, const Reference &reference) {
  const DataType &type = *reference.type;
  if (reference.matrix)
    return getUnknown(builder, type, load(builder, getWholeMatrix(reference)));
  checkDescriptor(builder, reference);
  if (reference.isFollowed()) {
    Scalars read = readMembers(builder, reference);
    if (type.isLarge)
      return getUnknown(builder, type, read);
    return read;
  }
  Scalars inputs = accessElsewhere(builder, reference, {});
  if (reference.kind == Reference::Kind::Resource)
    return getOpaque(builder, type, /*function=*/0, inputs);
  return getUnknown(builder, type, inputs);
}

void readers::store(Builder &builder, const Reference &reference,
                    ArrayRef<NodeId> scalars) {
  if (reference.matrix) {
    Reference whole = getWholeMatrix(reference);
    NodeId old = load(builder, whole).front();
    return store(builder, whole, replaceMatrixElement(builder, old, scalars));
  }
  if (reference.isFollowed() && reference.space != Space::Constant)
    accessRuns(builder, reference, {Access::Kind::Write}, scalars);
  else
    accessElsewhere(builder, reference, scalars);
}

Scalars readers::accessAtomically(Builder &builder, const Reference &reference,
                                  const Access &form, ArrayRef<NodeId> values) {
  const DataType &type = *reference.type;
  if (!reference.isFollowed() || reference.space == Space::Constant ||
      type.isLarge)
    return getUnknown(builder, type,
                      accessElsewhere(builder, reference, values));
  Scalars read;
  program::Address address = reference.address;
  Access each = form;
  applyMember(reference, each);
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

//===----------------------------------------------------------------------===//
// Cooperative matrices
//===----------------------------------------------------------------------===//

/// The device chooses a number for each type, which is at least 1.
NodeId readers::getMatrixLength(Builder &builder, const DataType &matrix) {
  NodeId chosen = builder.add(Opcode::Opaque, 16,
                              builder.constant(matrix.serial), INT64_MIN + 1);
  return combineWith(builder, Opcode::Add,
                     builder.resize(chosen, 32, /*isSigned=*/false), 1);
}

/// It is not known whether anything of the old matrix is left.
NodeId readers::replaceMatrixElement(Builder &builder, NodeId old,
                                     ArrayRef<NodeId> values) {
  NodeId isPartlyOld = builder.add(Opcode::Unknown, 1, {});
  return builder.select(isPartlyOld, old,
                        builder.add(Opcode::Unknown, 32, values));
}

NodeId readers::accessMatrix(Builder &builder, const DataType &matrix,
                             MatrixAddress address, NodeId value) {
  builder.cooperate(matrix.sharedBy);
  Reference &line = address.start;
  uint64_t lines = address.isColumnMajor ? matrix.columns : matrix.length;
  uint64_t length = address.isColumnMajor ? matrix.length : matrix.columns;
  Scalars values(value == noNode ? 0 : 1, value);
  if (!line.isFollowed())
    return builder.add(Opcode::Unknown, 32,
                       accessElsewhere(builder, line, values));
  if (line.address.path.empty() || std::min(lines, length) == 0 ||
      std::max(lines, length) > maxMatrixSide ||
      !matrix.element->holdsNumbers || line.type->bytes == 0 ||
      (value != noNode && line.space == Space::Constant)) {
    values.append(getAddressInputs(line));
    values.push_back(address.step);
    touchUnread(builder, line.space, Cause::MatrixElements, values);
    return builder.add(Opcode::Unknown, 32, {});
  }

  DataType::Run element = matrix.element->runs.front();
  Access form{value == noNode ? Access::Kind::Read : Access::Kind::Write};
  form.partBytes = element.scalarBytes;
  form.parts = length;
  form.madeBy = matrix.sharedBy;
  applyCoherence(line, form);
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
  return builder.add(Opcode::Unknown, 32, read, program::wholeMatrix);
}
