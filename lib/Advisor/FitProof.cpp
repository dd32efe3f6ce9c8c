//===- FitProof.cpp - Proving that a kernel can be resized ----------------===//
//
// Follows every local id, group id and workgroup size through sums and products
// with constants. A kernel is independent of its size if these reach other ops
// only in the combination `group id * workgroup size + local id`.
//
//===----------------------------------------------------------------------===//

#include "Positions.h"
#include "Resizing.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// The terms of a sum that depend on the workgroup size, as their coefficients
/// on each axis. The rest of the sum does not matter. Coefficients wrap, as the
/// integers that they describe do.
struct Terms {
  enum Kind : uint8_t {
    LocalId,
    GroupId,
    WorkgroupSize,
    /// The group id times the workgroup size.
    Origin,
    NumKinds
  };
  std::array<std::array<uint64_t, NumKinds>, 3> coefficients = {};
  /// Whether the sum has further terms.
  bool hasRest = false;

  static Terms single(unsigned axis, Kind kind) {
    Terms terms;
    terms.coefficients[axis][kind] = 1;
    return terms;
  }
  static Terms rest() { return {{}, true}; }
  bool empty() const { return coefficients == Terms().coefficients; }
  bool is(unsigned axis, Kind kind) const {
    return !hasRest && coefficients == single(axis, kind).coefficients;
  }
  /// This sum plus `factor` times `other`.
  Terms plus(const Terms &other, uint64_t factor) const {
    Terms sum = *this;
    for (auto [mine, theirs] : llvm::zip(sum.coefficients, other.coefficients))
      for (auto [left, right] : llvm::zip(mine, theirs))
        left += factor * right;
    sum.hasRest |= other.hasRest;
    return sum;
  }
};

/// The proof for one function or launch body.
class PositionProof {
public:
  /// A constant may stand for the workgroup size only if the body
  /// `isRewritten`.
  PositionProof(WorkgroupSize size, bool isRewritten)
      : size(size), isRewritten(isRewritten) {}

  std::optional<Clue> run(Operation *body);

private:
  std::optional<Clue> addRead(const PositionRead &read);
  std::optional<Clue> visit(Operation *op);
  std::optional<Terms> evaluate(Operation *op);
  std::optional<Terms> evaluate(AffineExpr expression,
                                affine::AffineApplyOp apply);
  Terms get(Value value) const { return open.lookup_or(value, Terms::rest()); }
  /// Drops the terms of each axis on which they add up to a global index.
  Terms simplify(Terms terms) const;

  WorkgroupSize size;
  bool isRewritten;
  /// The values that depend on the workgroup size.
  DenseMap<Value, Terms> open;
};
} // namespace

Terms PositionProof::simplify(Terms terms) const {
  for (auto [axis, c] : llvm::enumerate(terms.coefficients)) {
    uint64_t local = c[Terms::LocalId], group = c[Terms::GroupId],
             origin = c[Terms::Origin];
    bool balanced = isRewritten
                        ? group + origin * size[axis] == local * size[axis]
                        : group == 0 && origin == local;
    if (balanced && local != 0 && c[Terms::WorkgroupSize] == 0) {
      c = {};
      terms.hasRest = true;
    }
  }
  return terms;
}

/// The product of two sums, neither of them a constant.
static std::optional<Terms> multiply(const Terms &a, const Terms &b) {
  if (a.empty() && b.empty())
    return Terms::rest();
  for (unsigned axis = 0; axis < 3; ++axis)
    if ((a.is(axis, Terms::GroupId) && b.is(axis, Terms::WorkgroupSize)) ||
        (b.is(axis, Terms::GroupId) && a.is(axis, Terms::WorkgroupSize)))
      return Terms::single(axis, Terms::Origin);
  return std::nullopt;
}

std::optional<Terms> PositionProof::evaluate(AffineExpr expression,
                                             affine::AffineApplyOp apply) {
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return get(apply.getDimOperands()[dimension.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return get(apply.getSymbolOperands()[symbol.getPosition()]);
  auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
  if (!binary)
    return Terms::rest();
  std::optional<Terms> left = evaluate(binary.getLHS(), apply);
  std::optional<Terms> right = evaluate(binary.getRHS(), apply);
  if (!left || !right)
    return std::nullopt;
  if (binary.getKind() == AffineExprKind::Add)
    return simplify(left->plus(*right, 1));
  if (binary.getKind() != AffineExprKind::Mul)
    return left->empty() && right->empty() ? left : std::nullopt;
  if (auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS()))
    return Terms().plus(*left, constant.getValue());
  return multiply(*left, *right);
}

/// The terms of the result of `op`, or nullopt if it is no sum of them.
std::optional<Terms> PositionProof::evaluate(Operation *op) {
  if (isWideCast(op))
    return get(op->getOperand(0));
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return evaluate(apply.getAffineMap().getResult(0), apply);
  if (op->getNumOperands() != 2)
    return std::nullopt;

  Value left = op->getOperand(0), right = op->getOperand(1);
  if (isa<arith::AddIOp, index::AddOp>(op))
    return simplify(get(left).plus(get(right), 1));
  if (isa<arith::SubIOp, index::SubOp>(op))
    return simplify(get(left).plus(get(right), -1));
  std::optional<int64_t> constant = getConstant(right);
  if (isa<arith::ShLIOp, index::ShlOp>(op) && constant &&
      llvm::isUInt<5>(*constant))
    return Terms().plus(get(left), uint64_t(1) << *constant);
  if (!isa<arith::MulIOp, index::MulOp>(op))
    return std::nullopt;
  if (constant)
    return Terms().plus(get(left), *constant);
  if (auto factor = getConstant(left))
    return Terms().plus(get(right), *factor);
  return multiply(get(left), get(right));
}

static std::string quoteName(Operation *op) {
  return ("'" + op->getName().getStringRef() + "'").str();
}

/// Names what `terms` reveal.
static StringRef describe(const Terms &terms) {
  for (const auto &c : terms.coefficients) {
    if (c[Terms::LocalId])
      return "the position within the workgroup";
    if (c[Terms::GroupId] || c[Terms::Origin])
      return "the position of the workgroup";
  }
  return "the workgroup size";
}

std::optional<Clue> PositionProof::visit(Operation *op) {
  auto operand = llvm::find_if(
      op->getOperands(), [&](Value value) { return open.contains(value); });
  if (operand == op->getOperands().end())
    return std::nullopt;
  std::optional<Terms> terms = evaluate(op);
  if (!terms)
    return Clue{op->getLoc(),
                (quoteName(op) + " uses " + describe(get(*operand)) +
                 ", and not just a global index")
                    .str()};
  if (!terms->empty())
    open[op->getResult(0)] = *terms;
  return std::nullopt;
}

std::optional<Clue> PositionProof::addRead(const PositionRead &read) {
  using Kind = PositionRead::Kind;
  // An axis of size 1 stays as it is, and its group id is its global index.
  if (read.kind == Kind::GlobalId || size[read.axis] == 1 ||
      read.value.use_empty())
    return std::nullopt;
  Operation *op = read.value.getDefiningOp();
  if (read.kind == Kind::GroupCount)
    return Clue{(op ? op : *read.value.user_begin())->getLoc(),
                "the number of workgroups is used here"};
  if (!isRewritten && read.kind == Kind::GroupId && op->hasAttr("upper_bound"))
    return Clue{op->getLoc(),
                "a called function bounds the number of workgroups"};
  open[read.value] = Terms::single(
      read.axis, read.kind == Kind::LocalId   ? Terms::LocalId
                 : read.kind == Kind::GroupId ? Terms::GroupId
                                              : Terms::WorkgroupSize);
  return std::nullopt;
}

/// Why `op` may make invocations depend on each other; nullopt if it cannot.
static std::optional<Clue> findCooperation(Operation *op) {
  static constexpr StringRef independent[] = {
      "affine", "arith",  "cf",  "func", "index",
      "math",   "memref", "scf", "ub",   "vector"};
  if (isa<CallOpInterface>(op) && !getCallee(op))
    return Clue{op->getLoc(), "what the called function does is not known"};
  if (isa<gpu::BarrierOp, gpu::AllReduceOp>(op))
    return Clue{
        op->getLoc(),
        quoteName(op) +
            " makes the invocations of a workgroup wait for each other"};
  if (llvm::is_contained(independent, op->getName().getDialectNamespace()) ||
      isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp,
          gpu::GlobalIdOp, gpu::ReturnOp, gpu::TerminatorOp, gpu::PrintfOp>(op))
    return std::nullopt;
  return Clue{op->getLoc(),
              quoteName(op) + " may depend on the workgroup size"};
}

std::optional<Clue> PositionProof::run(Operation *body) {
  if (!body->getRegion(0).hasOneBlock())
    return Clue{body->getLoc(), "this function does not consist of one block"};
  for (StringRef name : {"gpu.known_block_size", "gpu.known_grid_size"})
    if (!isRewritten && body->hasAttr(name))
      return Clue{body->getLoc(),
                  ("a called function has the attribute " + name).str()};

  std::optional<Clue> clue;
  for (const PositionRead &read : findPositionReads(body))
    if (!clue)
      clue = addRead(read);
  body->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    // Only within a block does a definition surely come before its uses.
    if (!clue && !op->getParentRegion()->hasOneBlock())
      clue = {op->getParentOp()->getLoc(),
              "this region does not consist of one block"};
    if (!clue)
      clue = visit(op);
  });
  return clue;
}

std::optional<Clue> gpu_validation::findSizeDependence(const Kernel &kernel,
                                                       WorkgroupSize size) {
  if (kernel.form != Kernel::Form::Source)
    return Clue{kernel.getWorkgroupSize().location,
                "only kernels in the gpu dialect are resized; change the size "
                "in the shader's source"};
  for (const WorkgroupVariable &variable : kernel.needs.workgroupVariables)
    if (!variable.perInvocation)
      return Clue{variable.location,
                  "the invocations of a workgroup share this memory"};
  if (!kernel.needs.subgroups.empty()) {
    const SubgroupNeed &need = kernel.needs.subgroups.front();
    return Clue{need.location,
                need.purpose + " depends on how invocations form subgroups"};
  }

  SetVector<Operation *> bodies;
  bodies.insert(kernel.op);
  std::optional<Clue> clue;
  for (size_t index = 0; index < bodies.size(); ++index) {
    bodies[index]->getRegion(0).walk([&](Operation *op) {
      if (!clue)
        clue = findCooperation(op);
      if (Operation *callee = getCallee(op))
        bodies.insert(callee);
    });
  }
  // Other kernels may call the same functions, so those are left as they are.
  for (Operation *body : bodies)
    if (!clue)
      clue = PositionProof(size, /*isRewritten=*/body == kernel.op).run(body);
  return clue;
}
