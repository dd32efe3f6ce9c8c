//===- SPIRVImages.cpp - SPIR-V's instructions on images ------------------===//

#include "Readers/Common/Images.h"
#include "SPIRVNumbers.h"
#include "SPIRVTranslator.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using llvm::ArrayRef;
using program::Opcode;

static unsigned countComponents(spv::ImageFormat format) {
  using Format = spv::ImageFormat;
  switch (format) {
  case Format::Unknown:
    return 0;
  case Format::R32f:
  case Format::R16f:
  case Format::R16:
  case Format::R8:
  case Format::R16Snorm:
  case Format::R8Snorm:
  case Format::R32i:
  case Format::R16i:
  case Format::R8i:
  case Format::R32ui:
  case Format::R16ui:
  case Format::R8ui:
  case Format::R64ui:
  case Format::R64i:
    return 1;
  case Format::Rg32f:
  case Format::Rg16f:
  case Format::Rg16:
  case Format::Rg8:
  case Format::Rg16Snorm:
  case Format::Rg8Snorm:
  case Format::Rg32i:
  case Format::Rg16i:
  case Format::Rg8i:
  case Format::Rg32ui:
  case Format::Rg16ui:
  case Format::Rg8ui:
    return 2;
  case Format::R11fG11fB10f:
    return 3;
  default:
    return 4;
  }
}

std::optional<ImageShape> readers::getSPIRVImageShape(uint32_t dim,
                                                      uint32_t format,
                                                      bool isArrayed,
                                                      bool isMultisampled) {
  ImageShape shape{2, isArrayed, spv::Dim{dim} == spv::Dim::Cube,
                   isMultisampled, countComponents(spv::ImageFormat{format})};
  switch (spv::Dim{dim}) {
  case spv::Dim::Dim1D:
  case spv::Dim::Buffer:
    shape.axes = 1;
    return shape;
  case spv::Dim::Dim2D:
  case spv::Dim::Rect:
  case spv::Dim::Cube:
    return shape;
  case spv::Dim::Dim3D:
    shape.axes = 3;
    shape.isArrayed = false;
    return shape;
  default:
    return std::nullopt;
  }
}

static bool readsOneTexel(Op opcode) {
  return opcode == Op::OpImageRead || opcode == Op::OpImageSparseRead ||
         opcode == Op::OpImageFetch || opcode == Op::OpImageSparseFetch;
}

bool readers::accessesSPIRVImage(uint32_t number) {
  Op opcode{number};
  return isBetween(opcode, Op::OpImageSampleImplicitLod, Op::OpImageWrite) ||
         isBetween(opcode, Op::OpImageSparseSampleImplicitLod,
                   Op::OpImageSparseDrefGather) ||
         isBetween(opcode, Op::OpFragmentMaskFetchAMD,
                   Op::OpFragmentFetchAMD) ||
         // Qualcomm's image processing.
         isBetween(opcode, Op{4480}, Op{4483}) ||
         isBetween(opcode, Op{4500}, Op{4503}) ||
         opcode == Op::OpImageSparseRead || opcode == Op::OpImageTexelPointer;
}

/// The optional operands of an access to one texel.
struct SPIRVTranslator::ImageOperands {
  NodeId level = noNode, sample = noNode;
  ArrayRef<NodeId> offset;
  /// The scope to which it makes itself available or visible.
  std::optional<uint32_t> scope;
  bool isNonPrivate = false;
};

SPIRVTranslator::ImageOperands
SPIRVTranslator::getImageOperands(const SPIRVOperation &operation,
                                  size_t first) {
  using Mask = spv::ImageOperandsMask;
  ImageOperands found;
  uint32_t mask = operation.literals.empty() ? 0 : operation.literals[0];
  found.isNonPrivate = (mask & llvm::to_underlying(Mask::NonPrivateTexel)) != 0;
  // Each bit below that one has an operand, and they come in order.
  for (uint32_t bit = 1; Mask{bit} != Mask::NonPrivateTexel; bit <<= 1) {
    if ((mask & bit) == 0 || first >= operation.operands.size())
      continue;
    if (Mask{bit} == Mask::Lod)
      found.level = getOperand(operation, first);
    else if (Mask{bit} == Mask::Sample)
      found.sample = getOperand(operation, first);
    else if (Mask{bit} == Mask::ConstOffset || Mask{bit} == Mask::Offset)
      found.offset = operation.operands[first].scalars;
    else if (Mask{bit} >= Mask::MakeTexelAvailable)
      found.scope = getEnumerator(operation, first);
    first += Mask{bit} == Mask::Grad ? 2 : 1;
  }
  return found;
}

/// The image that a value is, or that a pointer points at.
static Reference getImage(const Term &term) {
  if (term.pointee && term.pointee->kind == Reference::Kind::Resource)
    return *term.pointee;
  Reference image{Reference::Kind::Untracked,
                  term.type->element ? term.type->element : term.type};
  if (!term.scalars.empty())
    image.selector = term.scalars.front();
  return image;
}

Scalars SPIRVTranslator::translateTexel(const SPIRVOperation &operation,
                                        bool writes) {
  Op opcode{operation.opcode};
  Reference image = getImage(operation.operands[0]);
  ImageOperands options = getImageOperands(operation, writes ? 3 : 2);
  if (opcode == Op::OpImageFetch || opcode == Op::OpImageSparseFetch)
    image.isCoherent = true;
  else if (usesVulkanMemoryModel)
    applyVisibility(image, options.isNonPrivate, options.scope);

  TexelPlace place{operation.operands[1].scalars, options.level,
                   options.sample};
  for (auto [coordinate, step] : llvm::zip(place.coordinates, options.offset))
    coordinate = combine(builder, Opcode::Add, coordinate, step);
  if (!writes)
    return readTexel(builder, image, place, *operation.type);
  const Term &value = operation.operands[2];
  writeTexel(builder, image, place, *value.type, value.scalars);
  return {};
}

Term SPIRVTranslator::translateTexelPointer(const SPIRVOperation &operation) {
  const DataType &pointer = *operation.type;
  Reference image = getImage(operation.operands[0]);
  checkDescriptor(builder, image);
  return makePointer(pointer,
                     {locateTexel(builder, image,
                                  {operation.operands[1].scalars, noNode,
                                   getOperand(operation, 2)},
                                  pointer.element ? *pointer.element : pointer,
                                  /*writes=*/true)});
}

std::optional<Term>
SPIRVTranslator::translateImage(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  const DataType &type = *operation.type;
  ArrayRef<Term> operands = operation.operands;
  auto makeValue = [&](Scalars scalars) {
    for (auto [scalar, width] : llvm::zip(scalars, type.widths))
      scalar = builder.resize(scalar, width, /*isSigned=*/false);
    return Term{&type, conform(builder, type, std::move(scalars))};
  };
  bool writes = opcode == Op::OpImageWrite;
  if (accessesSPIRVImage(operation.opcode) && operands.size() < 2U + writes)
    return makeValue(translateUnread(operation));
  if (opcode == Op::OpImageTexelPointer)
    return translateTexelPointer(operation);
  if (writes)
    return makeValue(translateTexel(operation, writes));
  if (operands.empty() || operands[0].type->kind != DataType::Kind::Handle)
    return std::nullopt;
  // Each fragment reads its own texel of an attachment.
  if (!operands[0].type->image && readsOneTexel(opcode))
    return makeValue(getUnknown(builder, type, operands[1].scalars));
  if (readsOneTexel(opcode))
    return makeValue(translateTexel(operation, writes));

  switch (opcode) {
  case Op::OpSampledImage:
  case Op::OpImage: {
    Term image = makeValue(translateOther(operation));
    image.pointee = operands[0].pointee;
    return image;
  }
  case Op::OpImageQuerySize:
    return makeValue(
        getImageSize(builder, getImage(operation.operands[0]), noNode));
  case Op::OpImageQuerySizeLod:
    return makeValue(getImageSize(builder, getImage(operation.operands[0]),
                                  getOperand(operation, 1)));
  case Op::OpImageQueryLevels:
    return makeValue({countLevels(builder, getImage(operation.operands[0]))});
  case Op::OpImageQuerySamples:
    return makeValue({countSamples(builder, getImage(operation.operands[0]))});
  default:
    if (accessesSPIRVImage(operation.opcode))
      for (const Term &operand : operands)
        if (operand.type->image)
          sampleImage(builder, getImage(operand));
    return std::nullopt;
  }
}
