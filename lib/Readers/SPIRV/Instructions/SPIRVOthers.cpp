//===- SPIRVOthers.cpp - Instructions that are harmless, or unread --------===//

#include "SPIRVNumbers.h"
#include "SPIRVTranslator.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using Cause = program::Unread::Cause;

/// Runs of the instructions that may stand in a function and are read. Those
/// that have no model only compute a value, or act on what no property covers,
/// such as the outputs of a stage. The plain numbers are newer than the
/// headers.
static constexpr std::pair<Op, Op> readInstructions[] = {
    // Structure, variables and memory.
    {Op::OpNop, Op::OpUndef},
    {Op::OpLine, Op::OpLine},
    {Op::OpNoLine, Op::OpNoLine},
    {Op::OpFunction, Op::OpCopyMemory},
    {Op::OpAccessChain, Op::OpArrayLength},
    {Op::OpInBoundsPtrAccessChain, Op::OpInBoundsPtrAccessChain},
    {Op::OpPhi, Op::OpLifetimeStop},
    {Op::OpCopyLogical, Op::OpPtrDiff},
    {Op::OpTerminateInvocation, Op::OpTerminateInvocation},
    {Op{4418}, Op{4420}}, // Untyped variables and chains.
    {Op{4423}, Op{4425}}, // More chains, and the length of an array.
    {Op{4433}, Op{4433}}, // Debug information with forward references.
    {Op{5119}, Op{5119}}, // A pointer to a buffer in a descriptor heap.
    {Op::OpAssumeTrueKHR, Op::OpExpectKHR},
    // Atomics and barriers.
    {Op::OpControlBarrier, Op::OpAtomicXor},
    {Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT},
    {Op::OpAtomicFAddEXT, Op::OpAtomicFAddEXT},
    {Op::OpControlBarrierArriveINTEL, Op::OpControlBarrierWaitINTEL},
    // Composites, images and arithmetic.
    {Op::OpVectorExtractDynamic, Op::OpConvertUToPtr},
    {Op::OpBitcast, Op::OpFwidthCoarse},
    {Op::OpImageSparseSampleImplicitLod, Op::OpImageSparseTexelsResident},
    {Op::OpImageSparseRead, Op::OpSizeOf},
    {Op{4160}, Op{4162}}, // Reads of attachments.
    {Op{4427}, Op{4427}}, // OpFmaKHR.
    {Op::OpSDot, Op::OpSUDotAccSat},
    {spirv_reader::newer::constantCompositeReplicate,
     spirv_reader::newer::constantCompositeReplicate},
    {newer::compositeConstructReplicate, newer::compositeConstructReplicate},
    {Op{4480}, Op{4483}}, // Qualcomm's image processing.
    {Op{4500}, Op{4503}},
    {Op::OpFragmentMaskFetchAMD, Op::OpFragmentFetchAMD},
    {Op::OpReadClockKHR, Op::OpReadClockKHR},
    {Op::OpImageSampleFootprintNV, Op::OpImageSampleFootprintNV},
    {Op::OpConvertUToImageNV, Op::OpConvertSampledImageToUNV},
    {Op::OpUCountLeadingZerosINTEL, Op::OpUMul32x16INTEL},
    {Op{6116}, Op{6117}}, // Intel's conversions of bf16.
    {Op{6426}, Op{6426}}, // Intel's rounding to tf32.
    // Subgroups.
    {Op::OpGroupAll, Op::OpGroupSMax},
    {Op::OpGroupNonUniformElect, Op::OpGroupNonUniformQuadSwap},
    {Op::OpSubgroupBallotKHR, Op::OpSubgroupFirstInvocationKHR},
    {Op::OpSubgroupAllKHR, Op::OpSubgroupReadInvocationKHR},
    {Op::OpGroupIAddNonUniformAMD, Op::OpGroupSMaxNonUniformAMD},
    {spirv_reader::newer::quadAll, spirv_reader::newer::quadAny},
    {Op::OpGroupNonUniformPartitionNV, Op::OpGroupNonUniformPartitionNV},
    {Op::OpGroupIMulKHR, Op::OpGroupFMulKHR},
    // Cooperative matrices.
    {newer::cooperativeMatrixLoad, newer::cooperativeMatrixLength},
    {newer::cooperativeMatrixConvert, newer::cooperativeMatrixConvert},
    {Op::OpCooperativeMatrixLoadNV, Op::OpCooperativeMatrixLengthNV},
    {newer::cooperativeMatrixLoadTensor, newer::cooperativeMatrixStoreTensor},
    {Op{5372}, Op{5379}}, // Tensor layouts and views.
    {Op{5382}, Op{5382}},
    {Op{5384}, Op{5384}},
    {newer::cooperativeMatrixTranspose, newer::cooperativeMatrixTranspose},
    // The stages of drawing.
    {Op::OpEmitVertex, Op::OpEndStreamPrimitive},
    {Op::OpEmitMeshTasksEXT, Op::OpSetMeshOutputsEXT},
    {Op::OpWritePackedPrimitiveIndices4x8NV,
     Op::OpWritePackedPrimitiveIndices4x8NV},
    {Op::OpBeginInvocationInterlockEXT, Op::OpEndInvocationInterlockEXT},
    {Op::OpDemoteToHelperInvocation, Op::OpIsHelperInvocationEXT},
    // Rays. The shaders that a ray starts are kernels of their own.
    {Op::OpTraceRayKHR, Op::OpTerminateRayKHR},
    {Op::OpRayQueryInitializeKHR, Op::OpRayQueryGetIntersectionTypeKHR},
    {Op::OpHitObjectRecordHitMotionNV, Op::OpReorderThreadWithHintNV},
    {Op::OpReportIntersectionKHR, Op{5340}}, // To a triangle's positions.
    {Op::OpExecuteCallableNV, Op::OpExecuteCallableNV},
    {Op::OpRayQueryGetRayTMinKHR,
     Op::OpRayQueryGetIntersectionWorldToObjectKHR}};

bool readers::isSPIRVInstructionRead(uint32_t opcode, uint32_t extended) {
  if (Op{opcode} == Op::OpExtInst)
    return extended != 0;
  return llvm::any_of(readInstructions, [&](std::pair<Op, Op> run) {
    return isBetween(Op{opcode}, run.first, run.second);
  });
}

/// Whether the result follows from the operands alone.
static bool followsFromOperands(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  if (opcode == Op::OpExtInst)
    return operation.extended != 0;
  return isBetween(opcode, Op::OpVectorTimesMatrix, Op::OpDot) ||
         isBetween(opcode, Op::OpSampledImage, Op::OpImageQuerySamples) ||
         isBetween(opcode, Op::OpImageSparseSampleImplicitLod,
                   Op::OpImageSparseTexelsResident) ||
         isBetween(opcode, Op::OpSDot, Op::OpSUDotAccSat) ||
         opcode == Op::OpConvertUToAccelerationStructureKHR;
}

/// Why the memory behind a pointer that `opcode` takes is not followed.
static Cause getPointerCause(Op opcode) {
  if (isBetween(opcode, newer::cooperativeMatrixLoadTensor,
                newer::cooperativeMatrixStoreTensor))
    return Cause::TensorLayout;
  if (isBetween(opcode, newer::cooperativeMatrixLoad,
                newer::cooperativeMatrixStore) ||
      isBetween(opcode, Op::OpCooperativeMatrixLoadNV,
                Op::OpCooperativeMatrixStoreNV))
    return Cause::MatrixElements;
  return Cause::ChosenPointer;
}

/// Says that all who hold a matrix must run `operation`, unless it works on
/// each element alone.
static void cooperateOn(Builder &builder, const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  if (!isBetween(opcode, newer::cooperativeMatrixLoad,
                 newer::cooperativeMatrixMulAdd) &&
      !isBetween(opcode, Op::OpCooperativeMatrixLoadNV,
                 Op::OpCooperativeMatrixMulAddNV) &&
      !isBetween(opcode, newer::cooperativeMatrixReduce,
                 newer::cooperativeMatrixPerElement) &&
      opcode != newer::cooperativeMatrixConvert &&
      opcode != newer::cooperativeMatrixTranspose)
    return;
  bool isStore =
      operation.type->widths.empty() && operation.operands.size() > 1;
  builder.cooperate(
      (isStore ? operation.operands[1].type : operation.type)->sharedBy);
}

/// The scalars of all the operands. What these point at stays in memory.
static Scalars takeOperands(Builder &builder, const SPIRVOperation &operation) {
  Scalars inputs;
  for (const Term &operand : operation.operands) {
    inputs.append(operand.scalars);
    expose(builder, operand);
    if (operand.pointee)
      inputs.append(getAddressInputs(*operand.pointee));
  }
  return inputs;
}

/// The inputs of a load of a tensor, whose operands are a pointer, an old
/// matrix, a layout and perhaps a view. The load keeps only those elements of
/// the old matrix that a view clips.
static Scalars takeTensorOperands(Builder &builder, SPIRVOperation load) {
  Scalars &old = load.operands[1].scalars;
  bool hasView = load.operands.size() > 3 + size_t(load.takesFunction);
  old = hasView ? Scalars{blend(builder, old)} : Scalars();
  return takeOperands(builder, load);
}

Scalars SPIRVTranslator::translateUnread(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  Scalars inputs = takeOperands(builder, operation);
  builder.unread(
      {Cause::UnknownOperation, opcode == newer::cooperativeMatrixPerElement
                                    ? "OpCooperativeMatrixPerElementOpNV"
                                    : spirv_reader::getName(opcode)},
      inputs);
  return getUnknown(builder, *operation.type, inputs);
}

/// A harmless instruction depends on all its operands, and may read or write
/// whatever they point at.
Scalars SPIRVTranslator::translateOther(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  cooperateOn(builder, operation);
  if (!isSPIRVInstructionRead(operation.opcode, operation.extended))
    return translateUnread(operation);
  if ((opcode == Op::OpCooperativeMatrixLengthNV ||
       opcode == newer::cooperativeMatrixLength) &&
      !operation.operands.empty())
    return {getMatrixLength(builder, *operation.operands[0].type)};

  bool loadsTensor = opcode == newer::cooperativeMatrixLoadTensor &&
                     operation.operands.size() >= 3;
  Scalars inputs = loadsTensor ? takeTensorOperands(builder, operation)
                               : takeOperands(builder, operation);
  bool takesPointer = false;
  for (const Term &operand : operation.operands) {
    if (operand.type->kind != DataType::Kind::Pointer)
      continue;
    takesPointer = true;
    Pointee pointee = getPointee(operand);
    if (operand.type->space && (pointee.type->startsUnwritten() ||
                                pointee.space != program::Space::Private))
      touchUnread(builder, pointee.space, getPointerCause(opcode), inputs);
  }
  // The function that decodes a tensor may look anything up.
  if (operation.takesFunction)
    builder.unread({Cause::TensorLayout,
                    {},
                    {/*workgroup=*/true, /*buffers=*/true, /*images=*/true},
                    /*touchesPrivate=*/true,
                    /*mayHoldHazards=*/false});
  if (operation.type->widths.empty()) {
    if (!inputs.empty())
      builder.add(program::Opcode::Use, 0, inputs);
    return {};
  }
  if (followsFromOperands(operation) && !takesPointer)
    return getOpaque(builder, *operation.type, getFunction(operation), inputs);
  return getUnknown(builder, *operation.type, inputs);
}
