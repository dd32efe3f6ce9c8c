//===- DataType.cpp - Types, and values as lists of scalars ---------------===//
//
// Each type is measured from its parts when it is made, so that nothing here
// recurses on deeply nested types.
//
//===----------------------------------------------------------------------===//

#include "DataType.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using llvm::ArrayRef;
using program::Opcode;
using Kind = DataType::Kind;

/// A composite with more scalars is large. MLIR's vectors may be longer.
static constexpr uint64_t maxScalars = 256, maxVectorScalars = 1024;
/// A read has a node for each part, so a type with more words is one part.
static constexpr uint32_t maxWords = 4096;
/// Matrices in arrays that nest more deeply keep a packed layout.
static constexpr unsigned maxMatrixDepth = 8;
/// Sizes and offsets saturate here, far above any memory.
static constexpr uint64_t maxBytes = uint64_t{1} << 40;

static int64_t saturate(uint64_t bytes) { return std::min(bytes, maxBytes); }

const DataType *DataType::getPart(uint64_t index) const {
  if (kind == Kind::Struct)
    return index < members.size() ? members[index].type : nullptr;
  return isSequence() && index < length ? element : nullptr;
}

size_t DataType::getFirstScalar(uint64_t index) const {
  return kind == Kind::Struct ? members[index].firstScalar
                              : index * element->widths.size();
}

/// Appends the scalars of `part`, which lies at `offsetBytes`, to `whole`.
static void appendPart(DataType &whole, const DataType &part,
                       int64_t offsetBytes) {
  whole.widths.append(part.widths);
  for (DataType::Run run : part.runs) {
    run.offsetBytes += offsetBytes;
    DataType::Run *last = whole.runs.empty() ? nullptr : &whole.runs.back();
    if (last && last->width == run.width &&
        last->offsetBytes + int64_t{last->count} * last->scalarBytes ==
            run.offsetBytes)
      last->count += run.count;
    else
      whole.runs.push_back(run);
  }
}

/// Lets one scalar stand for all those of `type`, whose size is known.
static void makeLarge(DataType &type) {
  uint32_t bytes = std::min<int64_t>(type.bytes, UINT32_MAX);
  uint32_t unit = bytes % 4 == 0 && bytes / 4 <= maxWords ? 4 : bytes;
  type.isLarge = true;
  type.widths = {32};
  type.runs.clear();
  if (bytes != 0)
    type.runs.push_back({0, bytes / unit, 32, unit});
}

DataType &DataTypes::addScalar(Kind kind, unsigned width) {
  DataType &type = types.emplace_back();
  type.kind = kind;
  type.holdsNumbers = kind == Kind::Integer || kind == Kind::Float;
  type.holdsIntegers = kind == Kind::Integer;
  type.widths = {static_cast<uint8_t>(std::clamp(width, 1U, 64U))};
  // A boolean takes four bytes (Vulkan, "Workgroup" storage size).
  type.bytes = width == 1 ? 4 : llvm::divideCeil(type.widths.front(), 8);
  type.runs = {{0, 1, type.widths.front(), static_cast<uint32_t>(type.bytes)}};
  return type;
}

const DataType &DataTypes::addInteger(unsigned width, bool isSigned) {
  DataType &type = addScalar(Kind::Integer, width);
  type.isSigned = isSigned;
  return type;
}

const DataType &DataTypes::addFloat(unsigned width, uint8_t encoding) {
  DataType &type = addScalar(Kind::Float, width);
  type.encoding = encoding;
  return type;
}

const DataType &DataTypes::addHandle(std::optional<ImageShape> image) {
  DataType &type = addScalar(Kind::Handle, 32);
  type.image = image;
  return type;
}

const DataType &DataTypes::addSharedMatrix(const DataType &element,
                                           uint64_t rows, uint64_t columns,
                                           program::Scope sharedBy) {
  DataType &type = addScalar(Kind::SharedMatrix, 32);
  type.holdsMatrices = true;
  type.sharedBy = sharedBy;
  type.element = &element;
  type.length = rows;
  type.columns = columns;
  type.serial = ++matrixCount;
  return type;
}

DataType &DataTypes::addPointer(std::optional<program::Space> space,
                                bool isPhysical) {
  DataType &type = addScalar(Kind::Pointer, 64);
  type.space = space;
  type.isPhysical = isPhysical;
  type.holdsNumbers = type.holdsAddresses = isPhysical;
  return type;
}

DataType &DataTypes::addSequence(Kind kind, const DataType &element,
                                 uint64_t length,
                                 std::optional<int64_t> strideBytes) {
  DataType &type = types.emplace_back();
  type.kind = kind;
  type.isSigned = element.isSigned;
  type.encoding = element.encoding;
  type.holdsNumbers = element.holdsNumbers;
  type.holdsIntegers = element.holdsIntegers;
  type.holdsMatrices = element.holdsMatrices;
  type.holdsAddresses = element.holdsAddresses;
  type.isUnbounded = length == 0;
  type.depth = element.depth + 1;
  type.element = &element;
  type.length = length;
  type.strideBytes = saturate(strideBytes.value_or(element.bytes));
  if (length != 0)
    type.bytes = saturate(llvm::SaturatingMultiplyAdd<uint64_t>(
        length - 1, type.strideBytes,
        std::max(element.bytes, kind == Kind::Array ? type.strideBytes : 0)));

  uint64_t limit = kind == Kind::Vector ? maxVectorScalars : maxScalars;
  if (length == 0 || length > limit || element.isLarge ||
      length * element.widths.size() > limit)
    makeLarge(type);
  else
    for (uint64_t index = 0; index != length; ++index)
      appendPart(type, element, index * type.strideBytes);
  return type;
}

const DataType &DataTypes::addVector(const DataType &element, uint64_t length,
                                     std::optional<int64_t> strideBytes) {
  return addSequence(Kind::Vector, element, length, strideBytes);
}

const DataType &DataTypes::addArray(const DataType &element, uint64_t length,
                                    std::optional<int64_t> strideBytes,
                                    Defaults lengthDefaults) {
  DataType &type = addSequence(Kind::Array, element, length, strideBytes);
  type.lengthDefaults = std::move(lengthDefaults);
  return type;
}

const DataType &DataTypes::layOutMatrices(const DataType &type,
                                          int64_t strideBytes,
                                          bool isRowMajor) {
  if (type.kind != Kind::Array || type.depth > maxMatrixDepth)
    return type; // NOLINT(bugprone-return-const-ref-from-parameter): we own it.
  const DataType &part = *type.element;
  if (part.kind != Kind::Vector)
    return addArray(layOutMatrices(part, strideBytes, isRowMajor), type.length,
                    type.strideBytes, type.lengthDefaults);
  if (!isRowMajor)
    return addArray(part, type.length, strideBytes);
  // The columns interleave, so each is one scalar after the last.
  return addArray(addVector(*part.element, part.length, strideBytes),
                  type.length, part.element->bytes);
}

const DataType &DataTypes::addStruct(std::vector<DataType::Member> members,
                                     int64_t bytes, llvm::StringRef name) {
  DataType &type = types.emplace_back();
  type.kind = Kind::Struct;
  type.name = name;
  for (DataType::Member &member : members) {
    const DataType &part = *member.type;
    member.offsetBytes = saturate(member.offsetBytes.value_or(type.bytes));
    member.firstScalar = type.widths.size();
    type.bytes =
        std::max(type.bytes, saturate(*member.offsetBytes + part.bytes));
    type.holdsNumbers |= part.holdsNumbers;
    type.holdsIntegers |= part.holdsIntegers;
    type.holdsMatrices |= part.holdsMatrices;
    type.holdsAddresses |= part.holdsAddresses;
    type.isUnbounded |= part.isUnbounded;
    type.depth = std::max(type.depth, part.depth + 1);
    type.isLarge |=
        part.isLarge || type.widths.size() + part.widths.size() > maxScalars;
    if (!type.isLarge)
      appendPart(type, part, *member.offsetBytes);
  }
  type.members = std::move(members);
  type.bytes = std::max(type.bytes, saturate(bytes));
  if (type.isLarge)
    makeLarge(type);
  return type;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Scalars readers::getZeros(Builder &builder, const DataType &type) {
  Scalars scalars;
  for (unsigned width : type.widths)
    scalars.push_back(builder.constant(0, width));
  return scalars;
}

Scalars readers::getUndefined(Builder &builder, const DataType &type) {
  Scalars scalars;
  for (unsigned width : type.widths)
    scalars.push_back(builder.undefined(width));
  return scalars;
}

Scalars readers::getUnwritten(Builder &builder, const DataType &type) {
  if (!type.startsUnwritten())
    return getUndefined(builder, type);
  Scalars scalars;
  for (unsigned width : type.widths)
    scalars.push_back(builder.unwritten(width));
  return scalars;
}

/// Makes a node for each scalar. Many inputs are first joined in one node, so
/// that the number of operands stays linear. The join also says that a
/// component of a cross product, or a byte of a packed word, need not use them
/// all.
static Scalars derive(Builder &builder, Opcode opcode, const DataType &type,
                      int64_t function, ArrayRef<NodeId> inputs) {
  auto getDatum = [&](int64_t part) {
    return opcode == Opcode::Opaque ? function + (part << 48) : 0;
  };
  NodeId joined = noNode;
  bool hasParts = type.widths.size() > 1 || type.isLarge ||
                  type.kind == DataType::Kind::Handle ||
                  (opcode == Opcode::Opaque && type.holdsIntegers);
  if (hasParts && inputs.size() > 1) {
    joined = builder.add(Opcode::Opaque, 64, inputs,
                         program::partialFunction | function);
    inputs = joined;
  }
  Scalars scalars;
  for (auto [part, width] : llvm::enumerate(type.widths))
    scalars.push_back(builder.add(opcode, width, inputs, getDatum(part)));
  return scalars;
}

Scalars readers::getUnknown(Builder &builder, const DataType &type,
                            ArrayRef<NodeId> inputs) {
  return derive(builder, Opcode::Unknown, type, 0, inputs);
}

Scalars readers::getOpaque(Builder &builder, const DataType &type,
                           int64_t function, ArrayRef<NodeId> inputs) {
  return derive(builder, type.isLarge ? Opcode::Unknown : Opcode::Opaque, type,
                function, inputs);
}

Scalars readers::conform(Builder &builder, const DataType &type,
                         Scalars scalars) {
  bool conforms = scalars.size() == type.widths.size();
  for (size_t part = 0; conforms && part != scalars.size(); ++part)
    conforms = builder.getWidth(scalars[part]) == type.widths[part];
  if (conforms)
    return scalars;
  return getUnknown(builder, type, scalars);
}

Scalars readers::extractPart(Builder &builder, const DataType &type,
                             ArrayRef<NodeId> scalars, uint64_t index) {
  const DataType &part = *type.getPart(index);
  if (type.isLarge)
    return getUnknown(builder, part, scalars);
  return Scalars(scalars.slice(type.getFirstScalar(index), part.widths.size()));
}

Scalars readers::pickElement(Builder &builder, const DataType &type,
                             ArrayRef<NodeId> scalars, NodeId index) {
  if (type.isLarge)
    return getUnknown(builder, *type.element, {scalars.front(), index});
  Scalars element;
  size_t size = type.element->widths.size();
  for (size_t part = 0; part != size; ++part) {
    Scalars candidates;
    for (size_t next = part; next < scalars.size(); next += size)
      candidates.push_back(scalars[next]);
    element.push_back(pick(builder, candidates, index));
  }
  return element;
}

Carrier::Carrier(Builder &builder, const DataType &type) {
  for (unsigned width : type.widths)
    variables.push_back(builder.addVariable(width));
}

void Carrier::set(Builder &builder, ArrayRef<NodeId> scalars) const {
  for (auto [variable, scalar] : llvm::zip_equal(variables, scalars))
    builder.set(variable, scalar);
}

Scalars Carrier::get(Builder &builder) const {
  Scalars scalars;
  for (Builder::Variable variable : variables)
    scalars.push_back(builder.get(variable));
  return scalars;
}
