//===- Matrices.cpp - Cooperative matrices --------------------------------===//
//
// Upstream's matrices come without the Vulkan memory model that they need, and
// without the signs of their integers. It loads none through a view.
//
//===----------------------------------------------------------------------===//

#include "Target/Lowering.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;

template <typename Op>
static spirv::CooperativeMatrixLayoutKHR getLayout(Op op) {
  return op.getTranspose().value_or(false)
             ? spirv::CooperativeMatrixLayoutKHR::ColumnMajor
             : spirv::CooperativeMatrixLayoutKHR::RowMajor;
}

static Value load(gpu::SubgroupMmaLoadMatrixOp op, Lowering &b) {
  const View &view = b.views[op.getSrcMemref()];
  Value pointer = b.address(view, op.getIndices());
  return b.emit<spirv::KHRCooperativeMatrixLoadOp>(
      op.getType(), pointer, getLayout(op),
      b.constant(op.getLeadDimensionAttr()), b.getMemoryAccess(*view.memory),
      nullptr);
}

static void store(gpu::SubgroupMmaStoreMatrixOp op, Lowering &b) {
  const View &view = b.views[op.getDstMemref()];
  Value pointer = b.address(view, op.getIndices());
  spirv::KHRCooperativeMatrixStoreOp::create(
      b, pointer, op.getSrc(), getLayout(op),
      b.constant(op.getLeadDimensionAttr()), b.getMemoryAccess(*view.memory),
      nullptr);
}

static Value multiply(gpu::SubgroupMmaComputeOp op, Lowering &b) {
  using Signs = spirv::CooperativeMatrixOperandsKHR;
  auto isSigned = [](Value matrix) {
    Type element = cast<gpu::MMAMatrixType>(matrix.getType()).getElementType();
    return element.isInteger() && !element.isUnsignedInteger();
  };
  Signs signs = Signs::None;
  if (isSigned(op.getOpA()))
    signs = signs | Signs::ASigned;
  if (isSigned(op.getOpB()))
    signs = signs | Signs::BSigned;
  // The accumulator is signless, and takes its sign from the factors.
  spirv::CooperativeMatrixOperandsKHRAttr operands;
  if (signs != Signs::None)
    operands = b.getAttr<spirv::CooperativeMatrixOperandsKHRAttr>(
        signs | Signs::CSigned | Signs::ResultSigned);
  return b.emit<spirv::KHRCooperativeMatrixMulAddOp>(
      op.getType(), op.getOpA(), op.getOpB(), op.getOpC(), operands);
}

static Value applyElementwise(gpu::SubgroupMmaElementwiseOp op, Lowering &b) {
  using Kind = gpu::MMAElementwiseOp;
  static constexpr std::pair<Kind, StringLiteral> instructions[] = {
      {Kind::ADDF, spirv::FAddOp::getOperationName()},
      {Kind::ADDI, spirv::IAddOp::getOperationName()},
      {Kind::DIVF, spirv::FDivOp::getOperationName()},
      {Kind::DIVS, spirv::SDivOp::getOperationName()},
      {Kind::DIVU, spirv::UDivOp::getOperationName()},
      {Kind::EXTF, spirv::FConvertOp::getOperationName()},
      {Kind::MULF, spirv::FMulOp::getOperationName()},
      {Kind::MULI, spirv::IMulOp::getOperationName()},
      {Kind::NEGATEF, spirv::FNegateOp::getOperationName()},
      {Kind::NEGATES, spirv::SNegateOp::getOperationName()},
      {Kind::SUBF, spirv::FSubOp::getOperationName()},
      {Kind::SUBI, spirv::ISubOp::getOperationName()}};
  const auto *found = llvm::find_if(instructions, [&](const auto &entry) {
    return entry.first == op.getOpType();
  });
  return b
      .OpBuilder::create(b.getLoc(), b.getStringAttr(found->second),
                         op.getArgs(), op->getResultTypes())
      ->getResult(0);
}

/// A variable that holds `matrix`, and a pointer to this invocation's element
/// `index` of it, which need not be constant.
static std::pair<Value, Value> spill(Value matrix, Value index, Lowering &b) {
  constexpr auto storage = spirv::StorageClass::Function;
  auto type = cast<spirv::CooperativeMatrixType>(lowerType(matrix.getType()));
  Value variable = b.emit<spirv::VariableOp>(
      spirv::PointerType::get(type, storage), storage, nullptr);
  spirv::StoreOp::create(b, variable, matrix);
  return {variable, b.emit<spirv::AccessChainOp>(
                        spirv::PointerType::get(type.getElementType(), storage),
                        variable, index)};
}

bool gpu_validation::rewriteMatrix(Operation *op, Lowering &b) {
  auto loadResult = [&](Value pointer) {
    return b.replace(op, b.emit<spirv::LoadOp>(op->getResult(0).getType(),
                                               pointer, nullptr, nullptr));
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](gpu::SubgroupMmaLoadMatrixOp op) {
        return b.replace(op, load(op, b));
      })
      .Case([&](gpu::SubgroupMmaStoreMatrixOp op) {
        store(op, b);
        return b.replace(op);
      })
      .Case([&](gpu::SubgroupMmaComputeOp op) {
        return b.replace(op, multiply(op, b));
      })
      .Case([&](gpu::SubgroupMmaConstantMatrixOp op) {
        return b.replace(op, b.emit<spirv::CompositeConstructOp>(
                                 op.getType(), op.getValue()));
      })
      .Case([&](gpu::SubgroupMmaElementwiseOp op) {
        return b.replace(op, applyElementwise(op, b));
      })
      .Case([&](gpu::SubgroupMmaExtractThreadLocalOp op) {
        return loadResult(spill(op.getMatrix(), op.getIndices()[0], b).second);
      })
      .Case([&](gpu::SubgroupMmaInsertThreadLocalOp op) {
        auto [variable, element] = spill(op.getMatrix(), op.getIndices()[0], b);
        spirv::StoreOp::create(b, element, op.getValue());
        return loadResult(variable);
      })
      .Default(false);
}
