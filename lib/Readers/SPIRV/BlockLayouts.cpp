//===- BlockLayouts.cpp - The offsets and strides of a binary's types -----===//
//
// Types are read in the order of the binary, each from those before it.
//
//===----------------------------------------------------------------------===//

#include "BlockLayouts.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using spv::Decoration;
using vulkan::BlockLayout;

BlockLayouts::BlockLayouts(const Module &module)
    : module(module), binary(module.binary) {
  for (const Instruction &type : binary.getGlobals())
    if (type.isNumberType() || type.isAggregateType() ||
        (type.isAnyOf(Opcode::OpTypeVector, Opcode::OpTypeMatrix) &&
         binary.get(type[0]).opcode != Opcode::OpTypeBool))
      layouts.insert({binary.getIndex(type.result), read(type)});
}

const BlockLayout &BlockLayouts::get(Id type) const {
  static const BlockLayout unknown, pointer = BlockLayout::scalar(8),
                                    boolean = BlockLayout::boolean();
  auto found = layouts.find(binary.getIndex(type));
  if (found != layouts.end())
    return found->second;
  if (binary.getScalarType(type).opcode == Opcode::OpTypeBool)
    return boolean;
  return binary.get(type).opcode == Opcode::OpTypePointer ? pointer : unknown;
}

BlockLayout BlockLayouts::read(const Instruction &type) const {
  auto getScalarBytes = [&](Id id) {
    return getWidth(binary.getScalarType(id)) / 8;
  };
  uint32_t stride =
      binary.getDecoration(type.result, Decoration::ArrayStride).value_or(0);
  switch (type.opcode) {
  case Opcode::OpTypeStruct:
    return readStruct(type);
  case Opcode::OpTypeArray:
    return BlockLayout::array(get(type[0]), stride,
                              module.constants.getNumber(type[1]));
  case Opcode::OpTypeRuntimeArray:
    return BlockLayout::runtimeArray(get(type[0]), stride);
  case Opcode::OpTypeMatrix:
    return BlockLayout::matrix(getScalarBytes(type[0]), type[1],
                               binary.get(type[0])[1]);
  case Opcode::OpTypeVector:
    return BlockLayout::vector(getScalarBytes(type.result), type[1]);
  default:
    return BlockLayout::scalar(getScalarBytes(type.result));
  }
}

BlockLayout BlockLayouts::readStruct(const Instruction &type) const {
  SmallVector<BlockLayout::Member> members;
  for (auto [index, id] : llvm::enumerate(type.operands)) {
    auto getDecoration = [&, index = index](Decoration kind) {
      return binary.getDecoration(type.result, kind, index);
    };
    members.push_back({&get(id), getDecoration(Decoration::Offset),
                       getDecoration(Decoration::MatrixStride).value_or(0),
                       getDecoration(Decoration::RowMajor).has_value(),
                       getDecoration(Decoration::ColMajor).has_value()});
  }
  return BlockLayout::structure(members);
}
