//===- ControlOps.cpp - The control flow and builtins that compile --------===//

#include "Readers/MLIR/Vocabulary.h"
#include "Types.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// What a loop carries need not be among its results.
static Refusal refuseCarried(Operation *op, const Catalog &) {
  for (Type type : op->getOperandTypes())
    if (Refusal refusal = refuseValueType(type, /*opaque=*/true))
      return refusal;
  return std::nullopt;
}

static Refusal refuseCases(Operation *op, const Catalog &) {
  for (int64_t value :
       op->getAttrOfType<DenseI64ArrayAttr>("cases").asArrayRef())
    if (!llvm::isInt<indexBits>(value))
      return "case " + std::to_string(value) +
             " does not fit 'index', which has 32 bits; compare an i64 instead";
  return std::nullopt;
}

static Refusal refuseAffineExpression(AffineExpr expression) {
  Refusal refusal;
  expression.walk([&](AffineExpr part) {
    if (auto constant = dyn_cast<AffineConstantExpr>(part);
        constant && !llvm::isInt<indexBits>(constant.getValue()))
      refusal = "a constant in its map does not fit 'index', which has 32 "
                "bits; compute with i64";
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (!binary || part.getKind() == AffineExprKind::Add ||
        part.getKind() == AffineExprKind::Mul)
      return;
    if (auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
        divisor && divisor.getValue() <= 0)
      refusal = "its map divides by a number that is not positive; use "
                "'arith.floordivsi'";
  });
  return refusal;
}

static Refusal refuseAffineMaps(Operation *op, const Catalog &) {
  if (auto step = op->getAttrOfType<IntegerAttr>("step");
      step && !step.getValue().isSignedIntN(indexBits))
    return "its step does not fit 'index', which has 32 bits; use a smaller "
           "one";
  for (NamedAttribute attribute : op->getAttrs()) {
    ArrayRef<AffineExpr> expressions;
    if (auto map = dyn_cast<AffineMapAttr>(attribute.getValue()))
      expressions = map.getValue().getResults();
    else if (auto set = dyn_cast<IntegerSetAttr>(attribute.getValue()))
      expressions = set.getValue().getConstraints();
    for (AffineExpr expression : expressions)
      if (Refusal refusal = refuseAffineExpression(expression))
        return refusal;
  }
  return std::nullopt;
}

static Refusal refuseAffineVector(Operation *op, const Catalog &catalog) {
  Refusal refusal = refuseVectorAccess(op, catalog);
  return refusal ? refusal : refuseAffineMaps(op, catalog);
}

static void addBuiltInNeeds(Operation *op, Needs &needs, const Catalog &) {
  needs.require(vulkan::restrictToWorkgroups(quote(op)), op->getLoc());
}

static void addBarrierNeeds(Operation *op, Needs &needs, const Catalog &) {
  needs.require(vulkan::restrictWorkgroupBarrier(quote(op)), op->getLoc());
}

ArrayRef<OpGroup> gpu_validation::getControlOps() {
  static constexpr OpGroup groups[] = {
      {"affine", "apply for if max min", "Constant divisors are positive",
       refuseAffineMaps, nullptr, OpGroup::GivesOpaque},
      {"affine", "load store", "Constant divisors are positive",
       refuseAffineMaps, addStoreNeeds, OpGroup::MovesData},
      {"affine", "vector_load vector_store", "The same, on a memref of scalars",
       refuseAffineVector},
      {"affine", "delinearize_index linearize_index yield"},
      {"func", "call return", "", nullptr, nullptr, OpGroup::GivesOpaque},
      {"gpu", "return terminator yield"},
      {"gpu", "block_dim block_id global_id grid_dim thread_id", "", nullptr,
       addBuiltInNeeds},
      {"gpu", "barrier", "Orders buffer and workgroup memory", nullptr,
       addBarrierNeeds},
      {"scf", "condition execute_region for if yield", "", nullptr, nullptr,
       OpGroup::GivesOpaque},
      {"scf", "while", "", refuseCarried, nullptr, OpGroup::GivesOpaque},
      {"scf", "index_switch", "Cases fit in 32 bits", refuseCases, nullptr,
       OpGroup::GivesOpaque},
  };
  return groups;
}
