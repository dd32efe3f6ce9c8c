//===- ArithmeticOps.cpp - The arith, math and index ops that compile -----===//

#include "Types.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Refusal refuseConstant(Operation *op, const Catalog &) {
  auto constant = dyn_cast<arith::ConstantOp>(op);
  Attribute value = constant ? constant.getValue() : op->getAttr("value");
  if (auto integer = dyn_cast<IntegerAttr>(value))
    return integer.getType().isIndex() ? refuseIndex(integer.getValue())
                                       : std::nullopt;
  if (isa<FloatAttr>(value))
    return std::nullopt;
  DenseElementsAttr dense = getDenseElements(value);
  if (!dense)
    return "its elements are not listed; use a 'dense' attribute";
  return refuseIndices(dense);
}

static Refusal refuseRoundingMode(Operation *op, const Catalog &) {
  if (!cast<arith::TruncFOp>(op).getRoundingmode())
    return std::nullopt;
  return "Vulkan leaves the rounding to the device; drop the rounding mode";
}

/// GLSL.std.450 defines these functions for 16 and 32 bits alone.
static Refusal refuseDouble(Operation *op, const Catalog &) {
  if (getScalarBits(op->getResult(0).getType()) != 64)
    return std::nullopt;
  return "Vulkan has no such function on f64; compute it in f32";
}

/// A device may store 8- and 16-bit values that it cannot compute with. It can
/// then widen one that it has loaded, and narrow one on its way to a buffer.
static void addConversionNeeds(Operation *op, Needs &needs, const Catalog &) {
  Value result = op->getResult(0);
  if (getScalarBits(result.getType()) >= 32)
    return;
  unsigned sourceBits = getScalarBits(op->getOperand(0).getType());
  bool onlyStored =
      !result.use_empty() &&
      llvm::all_of(result.getUsers(),
                   llvm::IsaPred<affine::AffineStoreOp, memref::StoreOp,
                                 vector::StoreOp>);
  if (isa<VectorType>(result.getType()))
    onlyStored &= result.hasOneUse() && sourceBits >= 32;
  if (!onlyStored || sourceBits == 1)
    addArithmeticNeeds(result.getType(), op->getLoc(), needs);
  if (getScalarBits(result.getType()) == 1)
    addArithmeticNeeds(op->getOperand(0).getType(), op->getLoc(), needs);
}

ArrayRef<OpGroup> gpu_validation::getArithmeticOps() {
  static constexpr OpGroup groups[] = {
      {"arith",
       "addf addi addui_extended andi bitcast ceildivsi ceildivui cmpf cmpi "
       "divf divsi divui floordivsi fptosi fptoui maximumf maxnumf maxsi maxui "
       "minimumf minnumf minsi minui mulf muli mulsi_extended mului_extended "
       "negf ori remf remsi remui select shli shrsi shrui sitofp subf subi "
       "uitofp xori"},
      {"arith", "constant", "An `index` fits in 32 bits", refuseConstant},
      {"arith", "extf extsi extui index_cast index_castui trunci", "", nullptr,
       addConversionNeeds, OpGroup::MovesData},
      {"arith", "truncf", "No rounding mode", refuseRoundingMode,
       addConversionNeeds, OpGroup::MovesData},
      {"index",
       "add and bool.constant casts castu ceildivs ceildivu cmp divs divu "
       "floordivs maxs maxu mins minu mul or rems remu shl shrs shru sizeof "
       "sub xor"},
      {"index", "constant", "Fits in 32 bits", refuseConstant},
      {"math",
       "absf absi ceil clampf copysign ctlz ctpop cttz floor fma fpowi ipowi "
       "isfinite isinf isnan isnormal round roundeven rsqrt sqrt trunc"},
      {"math",
       "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 "
       "expm1 log log10 log1p log2 powf sin sincos sinh tan tanh",
       "Not on `f64`", refuseDouble},
      {"ub", "poison"},
  };
  return groups;
}
