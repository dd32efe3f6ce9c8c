//===- Blocks.cpp - The layouts of the variables that a host fills --------===//

#include "Blocks.h"
#include "gpu-validation/Kernel/DataBlock.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;

/// What lies beyond these limits in one block is opaque.
static constexpr size_t maxBlockMembers = 1024;
static constexpr unsigned maxBlockDepth = 16;

static Field::Kind getScalarKind(const DataType &type) {
  if (type.kind == DataType::Kind::Float)
    return Field::Kind::Float;
  if (type.kind == DataType::Kind::Integer)
    return type.isSigned ? Field::Kind::Signed : Field::Kind::Unsigned;
  return type.isPhysical ? Field::Kind::Address : Field::Kind::Opaque;
}

/// The columns of a row-major matrix interleave, but its rows do not.
static void transposeIfRowMajor(Field &matrix) {
  Field &vector = matrix.parts.front();
  if (vector.kind != Field::Kind::Vector ||
      vector.strideBytes <= matrix.strideBytes)
    return;
  std::swap(matrix.length, vector.length);
  std::swap(matrix.strideBytes, vector.strideBytes);
  vector.bytes = int64_t(vector.length) * vector.strideBytes;
}

/// `room` is the number of members that may still be read.
static Field readField(const DataType &type, unsigned depth, size_t &room) {
  Field field{getScalarKind(type)};
  field.bytes = type.bytes;
  if (depth == maxBlockDepth || type.members.size() > room)
    return field;
  if (type.isSequence()) {
    field.kind = type.kind == DataType::Kind::Vector ? Field::Kind::Vector
                                                     : Field::Kind::Array;
    field.length = type.length;
    field.strideBytes = type.strideBytes;
    field.parts.push_back(readField(*type.element, depth + 1, room));
    transposeIfRowMajor(field);
  } else if (type.kind == DataType::Kind::Struct) {
    field.kind = Field::Kind::Struct;
    field.structName = type.name;
    room -= type.members.size();
    for (const DataType::Member &member : type.members) {
      Field &part =
          field.parts.emplace_back(readField(*member.type, depth + 1, room));
      part.name = member.name;
      part.offsetBytes = *member.offsetBytes;
    }
    llvm::sort(field.parts, [](const Field &left, const Field &right) {
      return std::tie(left.offsetBytes, left.name) <
             std::tie(right.offsetBytes, right.name);
    });
  }
  return field;
}

void readers::addBlock(program::Object &object,
                       const Declaration &declaration) {
  const program::Object &declared = declaration.object;
  DataBlock::Kind kind = DataBlock::Kind::Storage;
  if (declared.space == program::Space::Constant)
    kind = declared.binding ? DataBlock::Kind::Uniform
                            : DataBlock::Kind::PushConstants;
  else if (declared.space != program::Space::Buffer)
    return;
  const DataType &type = declared.isDescriptorArray ? *declaration.type->element
                                                    : *declaration.type;
  size_t room = maxBlockMembers;
  object.blocks.push_back(std::make_shared<const DataBlock>(
      DataBlock{kind, declared.name, declaration.block, declared.binding,
                object.origin.place, readField(type, 0, room)}));
}
