//===- Types.cpp - WGSL's types and their sizes ---------------------------===//
//
// Sizes follow "Alignment and Size" in the WGSL specification.
//
//===----------------------------------------------------------------------===//

#include "Types.h"
#include "Readers/Common/Limits.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

using TypeKind = DataType::Kind;

/// In the order of `ScalarType`.
static constexpr StringLiteral scalarNames[] = {
    "?",   "bool", "abstract-int", "abstract-float", "i32", "u32", "i64", "u64",
    "f16", "f32",  "f64"};

ScalarType wgsl::findScalar(StringRef name) {
  const auto *found = llvm::find(scalarNames, name);
  return static_cast<ScalarType>((found - scalarNames) %
                                 std::size(scalarNames));
}

static std::optional<Binding::Kind> getDescriptorKind(StringRef name) {
  using Kind = Binding::Kind;
  return llvm::StringSwitch<std::optional<Kind>>(name)
      .Cases({"sampler", "sampler_comparison"}, Kind::Sampler)
      .Case("texture_external", Kind::ExternalTexture)
      .StartsWith("texture_storage_", Kind::StorageImage)
      .Cases({"texture_1d", "texture_2d", "texture_2d_array", "texture_3d",
              "texture_cube", "texture_cube_array", "texture_multisampled_2d",
              "texture_multisampled_2d_array"},
             Kind::SampledImage)
      .StartsWith("texture_depth_", Kind::SampledImage)
      .Case("texel_buffer", Kind::StorageTexelBuffer)
      .Case("acceleration_structure", Kind::AccelerationStructure)
      .Default(std::nullopt);
}

std::optional<int64_t> DataType::getBytes() const { return layout.bytes.value; }

std::optional<int64_t> DataType::getLength() const { return length.value; }

int64_t DataType::getStride() const {
  return llvm::alignTo(element->getBytes().value_or(0),
                       element->layout.alignment);
}

const DataType *TypeTable::add(DataType type) {
  if (type.element) {
    type.depth = type.element->depth + 1;
    type.isUsable &= type.element->isUsable;
  }
  type.isUsable &=
      type.depth <= maxNesting && type.getBytes().value_or(0) <= maxTypeBytes;
  return new (allocator.Allocate()) DataType(std::move(type));
}

const DataType *TypeTable::intern(DataType type, int64_t number) {
  const DataType *&known =
      interned[{type.kind, type.element, type.name, number}];
  return known ? known : known = add(std::move(type));
}

const DataType *TypeTable::getScalar(ScalarType scalar) {
  const DataType *&known = vectors[static_cast<size_t>(scalar)][0];
  if (known)
    return known;
  DataType type{TypeKind::Scalar, {}, scalar};
  type.isUsable = scalar != ScalarType::None;
  type.scalarCount = 1;
  if (type.isUsable)
    type.layout = vulkan::MemoryLayout::scalar(
        scalar == ScalarType::Bool ? 4 : getWidth(scalar) / 8);
  return known = add(std::move(type));
}

const DataType *TypeTable::getList(TypeKind kind, const DataType *element,
                                   const std::optional<Quantity> &length) {
  DataType list{
      kind, {}, element->scalar, element, length.value_or(Quantity())};
  list.isRuntimeSized = !length;
  // A runtime-sized array adds nothing to the fixed part of its buffer.
  list.layout = kind == TypeKind::Vector
                    ? element->layout.vector(*length->value)
                    : element->layout.array(length.value_or(0));
  list.isUsable = element->scalarCount.has_value();
  if (element->scalarCount && list.length.value)
    list.scalarCount = (list.length * *element->scalarCount).value;
  if (length && !length->isKnown())
    return add(std::move(list));
  return intern(std::move(list), length ? *length->value : 0);
}

const DataType *TypeTable::getVector(ScalarType scalar, int64_t length) {
  if (length == 1)
    return getScalar(scalar);
  const DataType *&known = vectors[static_cast<size_t>(scalar)][length - 1];
  return known ? known
               : known = getList(TypeKind::Vector, getScalar(scalar), length);
}

const DataType *TypeTable::getMatrix(ScalarType scalar, int64_t columns,
                                     int64_t rows) {
  return getList(TypeKind::Matrix, getVector(scalar, rows), columns);
}

const DataType *TypeTable::getArray(const DataType *element,
                                    const std::optional<Quantity> &length) {
  return getList(TypeKind::Array, element, length);
}

const DataType *TypeTable::getBuffer(const std::optional<Quantity> &length) {
  DataType buffer{TypeKind::Buffer};
  buffer.length = length.value_or(Quantity());
  buffer.isRuntimeSized = !length;
  buffer.layout = {length.value_or(0), length.value_or(0)};
  buffer.name = "buffer";
  return add(std::move(buffer));
}

const DataType *
TypeTable::getDescriptorArray(const DataType *element,
                              const std::optional<Quantity> &length) {
  DataType array{TypeKind::Handle, element->layout.array(length.value_or(0))};
  array.element = element;
  array.length = length.value_or(Quantity());
  array.scalarCount = 0;
  array.name = "binding_array";
  array.isDescriptorArray = true;
  array.isUsable = element->kind == TypeKind::Handle;
  return add(std::move(array));
}

const DataType *TypeTable::getPointer(AddressSpace space,
                                      const DataType *element) {
  auto number = static_cast<int64_t>(space);
  if (const DataType *known =
          interned.lookup({TypeKind::Pointer, element, "", number}))
    return known;
  DataType pointer{TypeKind::Pointer, {}, ScalarType::None, element};
  pointer.space = space;
  pointer.isUsable = element->kind != TypeKind::Pointer;
  return intern(std::move(pointer), number);
}

const DataType *TypeTable::getHandle(StringRef name, ScalarType texel,
                                     bool isReadWrite) {
  DataType handle{TypeKind::Handle, {}, ScalarType::None, getScalar(texel)};
  handle.name = name;
  handle.descriptorKind = getDescriptorKind(name);
  handle.scalarCount = 0;
  handle.isReadWrite = isReadWrite;
  return handle.descriptorKind ? intern(std::move(handle), isReadWrite)
                               : nullptr;
}

const DataType *TypeTable::getSubgroupMatrix(StringRef name,
                                             const DataType *element,
                                             int64_t columns, int64_t rows,
                                             bool holdsBytes) {
  // An invocation's share is not known, so it counts as one element.
  DataType matrix{TypeKind::SubgroupMatrix, element->layout, ScalarType::None,
                  element};
  matrix.name = name;
  matrix.scalarCount = 0;
  matrix.columns = columns;
  matrix.rows = rows;
  matrix.holdsBytes = holdsBytes;
  return intern(std::move(matrix),
                llvm::Make_64(columns, (2 * rows) + holdsBytes));
}

/// A struct that has taken its `members`.
static DataType layOut(StringRef name, ArrayRef<MemberDeclaration> members) {
  DataType type{TypeKind::Struct, vulkan::MemoryLayout::emptyStruct()};
  type.name = name;
  Quantity scalars = 0;
  for (const MemberDeclaration &member : members) {
    std::optional<int64_t> offset =
        type.layout.bytes.alignTo(member.layout.alignment).value;
    type.memberIndices[member.name] = type.members.size();
    type.members.push_back(
        {member.name, member.type, offset.value_or(0), member.builtIn});
    type.layout.addMember(member.layout);
    type.isUsable &= member.type->isUsable && offset &&
                     member.layout.bytes.value >= member.type->getBytes();
    type.depth = std::max(type.depth, member.type->depth + 1);
    scalars = scalars + Quantity(member.type->scalarCount, {});
  }
  type.layout.pad();
  type.scalarCount = scalars.value;
  return type;
}

const DataType *TypeTable::makeStruct(StringRef name,
                                      ArrayRef<MemberDeclaration> members) {
  return add(layOut(name, members));
}

const DataType *TypeTable::getResultStruct(StringRef function,
                                           const DataType *value) {
  if (const DataType *known =
          interned.lookup({TypeKind::Struct, value, function, 0}))
    return known;
  MemberDeclaration members[] = {{"fract", value}, {"whole", value}};
  if (function == "frexp") {
    members[1] = {"exp", withScalar(value, isAbstract(value->scalar)
                                               ? ScalarType::AbstractInt
                                               : ScalarType::I32)};
  } else if (function != "modf") {
    members[0].name = "old_value";
    members[1] = {"exchanged", getScalar(ScalarType::Bool)};
  }
  DataType type = layOut(function, members);
  // Such a struct may be abstract, and is then converted like a number.
  type.scalar = value->scalar;
  return interned[{TypeKind::Struct, value, function, 0}] =
             add(std::move(type));
}

const DataType *TypeTable::withScalar(const DataType *type, ScalarType scalar) {
  if (type->scalar == scalar || type->scalar == ScalarType::None ||
      scalar == ScalarType::None || !type->isUsable)
    return type;
  if (type->isScalarOrVector())
    return getVector(scalar, *type->getLength());
  if (type->kind == TypeKind::Struct)
    return getResultStruct(type->name, withScalar(&type->getPart(0), scalar));
  return getList(type->kind, withScalar(type->element, scalar), type->length);
}

bool wgsl::isCompatible(const DataType *from, const DataType *to) {
  if (from == to || from->kind != to->kind || !to->isUsable)
    return from == to;
  if (from->kind == TypeKind::Pointer)
    return from->space == to->space && isCompatible(from->element, to->element);
  if (from->kind == TypeKind::Array || from->isDescriptorArray)
    return from->element == to->element && from->getLength() == to->getLength();
  return from->kind == TypeKind::Buffer;
}

std::string wgsl::describe(const DataType *type) {
  StringRef scalar = scalarNames[static_cast<size_t>(type->scalar)];
  std::string length = std::to_string(type->getLength().value_or(0));
  switch (type->kind) {
  case TypeKind::Scalar:
    return scalar.str();
  case TypeKind::Vector:
    return ("vec" + length + "<" + scalar + ">").str();
  case TypeKind::Matrix:
    return ("mat" + length + "x" + Twine(*type->element->getLength()) + "<" +
            scalar + ">")
        .str();
  case TypeKind::Array:
    return "array";
  case TypeKind::Pointer:
    return "ptr";
  default:
    return abbreviate(type->name).str();
  }
}
