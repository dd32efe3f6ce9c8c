//===- SubgroupOps.cpp - The subgroup and matrix ops that compile ---------===//

#include "Readers/MLIR/Vocabulary.h"
#include "Types.h"
#include "gpu-validation/Readers/MLIR/Allocations.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static void requireClass(Operation *op, SubgroupFeature feature, Needs &needs) {
  StringRef name = op->getName().getStringRef();
  needs.require(feature, op->getLoc(), "'" + name + "'");
  needs.require(Version{1, 3}, op->getLoc(), "'" + name + "'");
}

/// For an op that moves its first operand between lanes.
static void requireGroupOp(Operation *op, SubgroupFeature feature,
                           Needs &needs) {
  requireClass(op, feature, needs);
  needs.require(vulkan::forSubgroupType(
                    getNumberType(op->getOperand(0).getType()), quote(op)),
                op->getLoc());
}

static void addSubgroupBuiltInNeeds(Operation *op, Needs &needs,
                                    const Catalog &) {
  needs.requireAvailable(SubgroupFeature::Basic, op->getLoc(), quote(op));
  needs.require(Version{1, 3}, op->getLoc(), quote(op));
  if (isa<gpu::SubgroupIdOp, gpu::NumSubgroupsOp>(op))
    needs.require(vulkan::restrictToWorkgroups(quote(op)), op->getLoc());
}

static Refusal refuseCluster(Operation *op, const Catalog &) {
  auto reduce = cast<gpu::SubgroupReduceOp>(op);
  if (uint64_t(reduce.getClusterSize().value_or(1)) *
          reduce.getClusterStride() <=
      128)
    return std::nullopt;
  return "its cluster spans more lanes than any subgroup has; use "
         "'gpu.all_reduce' or workgroup memory";
}

static void addReduceNeeds(Operation *op, Needs &needs, const Catalog &) {
  auto reduce = cast<gpu::SubgroupReduceOp>(op);
  std::optional<uint32_t> size = reduce.getClusterSize();
  requireGroupOp(
      op, size ? SubgroupFeature::Clustered : SubgroupFeature::Arithmetic,
      needs);
}

/// The reductions of one type share an array with a slot for each invocation.
static void addAllReduceNeeds(Operation *op, Needs &needs, const Catalog &) {
  if (cast<gpu::AllReduceOp>(op).getOp())
    requireGroupOp(op, SubgroupFeature::Arithmetic, needs);
  needs.require(vulkan::restrictWorkgroupBarrier(quote(op)), op->getLoc());
  Type type = op->getResult(0).getType();
  WorkgroupVariable scratch =
      describeWorkgroupArray(type, Quantity::known(1), op->getLoc());
  scratch.perInvocation = true;
  // Upstream's lowering keeps one value for each of up to 32 warps.
  scratch.chipBytes = getChipBytes(type) * 32;
  scratch.identity = type.getAsOpaquePointer();
  needs.workgroupVariables.push_back(std::move(scratch));
}

static void addShuffleNeeds(Operation *op, Needs &needs, const Catalog &) {
  auto shuffle = cast<gpu::ShuffleOp>(op);
  gpu::ShuffleMode mode = shuffle.getMode();
  requireGroupOp(op,
                 mode == gpu::ShuffleMode::UP || mode == gpu::ShuffleMode::DOWN
                     ? SubgroupFeature::ShuffleRelative
                     : SubgroupFeature::Shuffle,
                 needs);
}

static void addRotateNeeds(Operation *op, Needs &needs, const Catalog &) {
  requireGroupOp(op, SubgroupFeature::Rotate, needs);
  requireClass(op, SubgroupFeature::RotateClustered, needs);
}

static void addBroadcastNeeds(Operation *op, Needs &needs, const Catalog &) {
  requireGroupOp(op, SubgroupFeature::Ballot, needs);
  Value lane = cast<gpu::SubgroupBroadcastOp>(op).getLane();
  if (!lane || getConstantIntValue(skipIndexCasts(lane)))
    return;
  vulkan::FeatureRequirement requirement =
      vulkan::forDynamicBroadcast("a broadcast");
  needs.require(requirement, op->getLoc());
  needs.require(Version{1, 5}, op->getLoc(), requirement.purpose);
}

static std::string getComponentName(gpu::MMAMatrixType type) {
  return StringRef(quote(type.getElementType())).trim('\'').str();
}

/// Fills in the part of `shape` that a matrix fixes.
static void describeMatrix(gpu::MMAMatrixType type, MatrixShape &shape) {
  auto size = [&](unsigned axis) {
    return uint32_t(std::clamp<int64_t>(type.getShape()[axis], 0, UINT32_MAX));
  };
  bool isA = type.getOperand() == "AOp", isB = type.getOperand() == "BOp";
  (isB ? shape.k : shape.m) = size(0);
  (isA ? shape.k : shape.n) = size(1);
  (isA ? shape.a : isB ? shape.b : shape.c) = getComponentName(type);
}

static void addMatrixNeeds(Operation *op, Needs &needs, const Catalog &) {
  constexpr StringLiteral purpose = "a cooperative matrix";
  needs.require(Feature::cooperativeMatrix, op->getLoc(), purpose);
  needs.require(Feature::vulkanMemoryModel, op->getLoc(), purpose);
  needs.require(SubgroupFeature::Basic, op->getLoc(), purpose);
  // Before SPIR-V 1.6 the host would have to ask for full subgroups.
  needs.require(Version{1, 6}, op->getLoc(), purpose);
  needs.require(vulkan::restrictMatrix(purpose), op->getLoc());

  MatrixShape shape;
  if (isa<gpu::SubgroupMmaComputeOp>(op)) {
    for (Type type : op->getOperandTypes())
      describeMatrix(cast<gpu::MMAMatrixType>(type), shape);
    shape.result = shape.c;
  } else if (op->getNumResults() == 1 &&
             isa<gpu::MMAMatrixType>(op->getResult(0).getType()) &&
             !llvm::is_contained(op->getOperandTypes(),
                                 op->getResult(0).getType())) {
    describeMatrix(cast<gpu::MMAMatrixType>(op->getResult(0).getType()), shape);
  } else {
    return;
  }
  needs.matrices.push_back({shape, op->getLoc()});
}

static Refusal refuseMatrixShape(Operation *op, const Catalog &) {
  auto type = cast<gpu::MMAMatrixType>(op->getResult(0).getType());
  if (llvm::all_of(type.getShape(),
                   [](int64_t size) { return size > 0 && size <= INT32_MAX; }))
    return std::nullopt;
  return quote(type) + " has no usable shape; use one that the device lists";
}

static Refusal refuseMatrixAccess(Operation *op, const Catalog &catalog) {
  bool isLoad = isa<gpu::SubgroupMmaLoadMatrixOp>(op);
  Value memref = op->getOperand(isLoad ? 0 : 1);
  auto type = cast<MemRefType>(memref.getType());
  if (llvm::is_contained(findMemorySpaces(memref, op), MemorySpace::Private))
    return "a subgroup cannot share private memory; use a buffer or workgroup "
           "memory";
  if (op->getNumOperands() != type.getRank() + (isLoad ? 1 : 2))
    return "it needs one index for each dimension of the memref";
  return isLoad ? refuseMatrixShape(op, catalog) : std::nullopt;
}

static Refusal refuseMatrixProduct(Operation *op, const Catalog &) {
  auto product = cast<gpu::SubgroupMmaComputeOp>(op);
  if (product.getATranspose() || product.getBTranspose())
    return "SPIR-V cannot transpose here; set 'transpose' on the load instead";
  auto isFloat = [](Type type) {
    return isa<FloatType>(cast<gpu::MMAMatrixType>(type).getElementType());
  };
  if (!llvm::all_equal(llvm::map_range(op->getOperandTypes(), isFloat)))
    return "it mixes integers and floats; use one kind";
  return std::nullopt;
}

static Refusal refuseMatrixArithmetic(Operation *op, const Catalog &) {
  using Kind = gpu::MMAElementwiseOp;
  Kind kind = cast<gpu::SubgroupMmaElementwiseOp>(op).getOpType();
  if (kind == Kind::MAXF || kind == Kind::MINF)
    return "SPIR-V has no minimum or maximum of matrices; apply it to the "
           "elements through 'gpu.subgroup_mma_extract_thread_local'";
  auto result = cast<gpu::MMAMatrixType>(op->getResult(0).getType());
  bool unary =
      llvm::is_contained({Kind::NEGATEF, Kind::NEGATES, Kind::EXTF}, kind);
  bool onFloats = stringifyMMAElementwiseOp(kind).ends_with("f");
  auto fits = [&](Type type) {
    auto operand = cast<gpu::MMAMatrixType>(type);
    if (kind != Kind::EXTF)
      return operand == result;
    return operand.getElementType().isF16() &&
           result.getElementType().isF32() &&
           operand.getShape() == result.getShape() &&
           operand.getOperand() == result.getOperand();
  };
  if (op->getNumOperands() == (unary ? 1 : 2) &&
      onFloats == isa<FloatType>(result.getElementType()) &&
      llvm::all_of(op->getOperandTypes(), fits))
    return std::nullopt;
  return "the number or the types of its matrices do not suit '" +
         stringifyMMAElementwiseOp(kind).str() + "'";
}

static Refusal refuseMatrixElement(Operation *op, const Catalog &) {
  bool extracts = isa<gpu::SubgroupMmaExtractThreadLocalOp>(op);
  if (op->getNumOperands() == (extracts ? 2 : 3))
    return std::nullopt;
  return "an invocation's elements form a list; give one index";
}

ArrayRef<OpGroup> gpu_validation::getSubgroupOps() {
  constexpr unsigned matrix = OpGroup::GivesOpaque;
  static constexpr OpGroup groups[] = {
      {"gpu", "lane_id num_subgroups subgroup_id subgroup_size",
       "Class `basic`", nullptr, addSubgroupBuiltInNeeds},
      {"gpu", "subgroup_reduce",
       "Class `arithmetic`, or `clustered` with a cluster of up to 128 lanes",
       refuseCluster, addReduceNeeds},
      {"gpu", "all_reduce",
       "One element of workgroup memory per invocation and type; class "
       "`arithmetic` unless it has a region",
       nullptr, addAllReduceNeeds},
      {"gpu", "shuffle",
       "Class `shuffle`, or `shuffle_relative` for `up` and `down`", nullptr,
       addShuffleNeeds},
      {"gpu", "rotate", "Classes `rotate` and `rotate_clustered`", nullptr,
       addRotateNeeds},
      {"gpu", "subgroup_broadcast",
       "Class `ballot`; SPIR-V 1.5 for a lane that is not constant", nullptr,
       addBroadcastNeeds},
      {"gpu", "subgroup_mma_load_matrix subgroup_mma_store_matrix",
       "In a buffer or workgroup memory", refuseMatrixAccess, addMatrixNeeds,
       matrix},
      {"gpu", "subgroup_mma_constant_matrix", "", refuseMatrixShape,
       addMatrixNeeds, matrix},
      {"gpu", "subgroup_mma_compute", "No transposed operand",
       refuseMatrixProduct, addMatrixNeeds, matrix},
      {"gpu", "subgroup_mma_elementwise", "Not `maxf` or `minf`",
       refuseMatrixArithmetic, addMatrixNeeds, matrix},
      {"gpu",
       "subgroup_mma_extract_thread_local subgroup_mma_insert_thread_local",
       "One index", refuseMatrixElement, addMatrixNeeds, matrix},
  };
  return groups;
}
