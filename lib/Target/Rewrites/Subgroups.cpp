//===- Subgroups.cpp - Builtins, barriers and group operations ------------===//
//
// Upstream's barrier orders only workgroup memory. Its `uniform` and workgroup
// reductions are not valid in Vulkan, its `maximumf` drops a NaN, it has no
// bitwise reduction and no broadcast, and its shuffles must be exactly as wide
// as the subgroup and call a missing lane valid.
//
//===----------------------------------------------------------------------===//

#include "Target/Lowering.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using Kind = gpu::AllReduceOperation;
using spirv::BuiltIn;

constexpr spirv::Scope subgroup = spirv::Scope::Subgroup;

static Value loadScalar(BuiltIn builtIn, Lowering &b) {
  return b.variables.loadBuiltIn(b, builtIn, b.getI32Type());
}

static Value getLane(Lowering &b) {
  return loadScalar(BuiltIn::SubgroupLocalInvocationId, b);
}

/// The value of a builtin op, or null.
static Value lowerBuiltIn(Operation *op, Lowering &b) {
  auto axisOf = [&](BuiltIn builtIn, auto op) {
    Value axes =
        b.variables.loadBuiltIn(b, builtIn, VectorType::get(3, b.getI32Type()));
    return b.element(axes, int64_t(op.getDimension()));
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](gpu::ThreadIdOp op) {
        return axisOf(BuiltIn::LocalInvocationId, op);
      })
      .Case([&](gpu::BlockIdOp op) { return axisOf(BuiltIn::WorkgroupId, op); })
      .Case([&](gpu::GlobalIdOp op) {
        return axisOf(BuiltIn::GlobalInvocationId, op);
      })
      .Case(
          [&](gpu::GridDimOp op) { return axisOf(BuiltIn::NumWorkgroups, op); })
      .Case([&](gpu::BlockDimOp op) {
        return b.integer(b.workgroupSize[unsigned(op.getDimension())]);
      })
      .Case([&](gpu::LaneIdOp) { return getLane(b); })
      .Case(
          [&](gpu::SubgroupIdOp) { return loadScalar(BuiltIn::SubgroupId, b); })
      .Case([&](gpu::SubgroupSizeOp) {
        return loadScalar(BuiltIn::SubgroupSize, b);
      })
      .Case([&](gpu::NumSubgroupsOp) {
        return loadScalar(BuiltIn::NumSubgroups, b);
      })
      .Default(Value());
}

/// Applies `move` to each element of `value`. An `i1` travels as an `i32`.
static Value mapElements(Value value, Lowering &b,
                         function_ref<Value(Value)> move,
                         bool isSigned = false) {
  return b.generate(value.getType(), [&](Coordinates at) {
    Value element = b.element(value, at);
    if (!element.getType().isInteger(1))
      return move(element);
    return b.resize(move(b.resize(element, b.getI32Type(), isSigned)),
                    b.getI1Type());
  });
}

namespace {
/// A reduction of scalars over a subgroup, or over clusters of its lanes.
class Reduction {
public:
  Reduction(gpu::SubgroupReduceOp op, Lowering &b)
      : b(b), size(op.getClusterSize()), stride(op.getClusterStride()) {}
  Value reduce(Kind kind, Value value);

private:
  template <typename Op>
  Value emit(Value value, Value identity);
  Value reduceExtremum(Value value, bool isMaximum, bool keepsNaN);

  Lowering &b;
  std::optional<uint32_t> size;
  uint32_t stride;
};
} // namespace

template <typename Op>
Value Reduction::emit(Value value, Value identity) {
  if (!size)
    return b.emit<Op>(value.getType(), subgroup, spirv::GroupOperation::Reduce,
                      value, nullptr);
  auto reduceSpan = [&](Value operand) {
    return b.emit<Op>(value.getType(), subgroup,
                      spirv::GroupOperation::ClusteredReduce, operand,
                      b.integer(*size * stride));
  };
  if (stride == 1)
    return reduceSpan(value);
  // SPIR-V's clusters are contiguous, so interleaved ones take turns.
  Value turn = b.emit<arith::AndIOp>(getLane(b), b.integer(stride - 1));
  Value result = value;
  for (uint32_t index : llvm::seq(stride)) {
    Value isOurs = b.compare(IntPredicate::eq, turn, index);
    result =
        b.select(isOurs, reduceSpan(b.select(isOurs, value, identity)), result);
  }
  return result;
}

/// SPIR-V skips a NaN, leaves the result of only NaNs undefined, and does not
/// order the zeros. A second reduction finds out which of these were met.
Value Reduction::reduceExtremum(Value value, bool isMaximum, bool keepsNaN) {
  enum Met : uint8_t { NaN = 1, Positive = 2, Negative = 4 };
  Type type = value.getType();
  Value isNaN = b.emit<math::IsNaNOp>(value);
  Value sign =
      b.select(b.hasSignBit(value), b.integer(Negative), b.integer(Positive));
  Value met = reduce(Kind::OR, b.select(isNaN, b.integer(NaN), sign));
  auto hasMet = [&](Met bit) {
    return b.compare(IntPredicate::ne,
                     b.emit<arith::AndIOp>(met, b.integer(bit)), 0);
  };

  Value identity = b.real(isMaximum ? -INFINITY : INFINITY, type);
  Value number = b.select(isNaN, identity, value);
  Value found = isMaximum
                    ? emit<spirv::GroupNonUniformFMaxOp>(number, identity)
                    : emit<spirv::GroupNonUniformFMinOp>(number, identity);
  if (!keepsNaN)
    return b.select(b.compare(IntPredicate::eq, met, NaN), value, found);
  Value preferred = b.emit<math::AbsFOp>(found);
  if (!isMaximum)
    preferred = b.emit<arith::NegFOp>(preferred);
  found = b.select(hasMet(isMaximum ? Positive : Negative), preferred, found);
  return b.select(hasMet(NaN), b.real(NAN, type), found);
}

Value Reduction::reduce(Kind kind, Value value) {
  Type type = value.getType();
  unsigned bits = type.getIntOrFloatBitWidth();
  bool isFloat = isa<FloatType>(type);
  auto integer = [&](int64_t identity) { return b.integer(identity, type); };
  switch (kind) {
  case Kind::ADD:
    return isFloat
               ? emit<spirv::GroupNonUniformFAddOp>(value, b.real(-0.0, type))
               : emit<spirv::GroupNonUniformIAddOp>(value, integer(0));
  case Kind::MUL:
    return isFloat ? emit<spirv::GroupNonUniformFMulOp>(value, b.real(1, type))
                   : emit<spirv::GroupNonUniformIMulOp>(value, integer(1));
  case Kind::MINUI:
    return emit<spirv::GroupNonUniformUMinOp>(value, integer(-1));
  case Kind::MAXUI:
    return emit<spirv::GroupNonUniformUMaxOp>(value, integer(0));
  case Kind::MINSI:
    return emit<spirv::GroupNonUniformSMinOp>(value,
                                              integer(llvm::maxIntN(bits)));
  case Kind::MAXSI:
    return emit<spirv::GroupNonUniformSMaxOp>(value,
                                              integer(llvm::minIntN(bits)));
  case Kind::AND:
    return emit<spirv::GroupNonUniformBitwiseAndOp>(value, integer(-1));
  case Kind::OR:
    return emit<spirv::GroupNonUniformBitwiseOrOp>(value, integer(0));
  case Kind::XOR:
    return emit<spirv::GroupNonUniformBitwiseXorOp>(value, integer(0));
  case Kind::MINNUMF:
  case Kind::MAXNUMF:
    return reduceExtremum(value, kind == Kind::MAXNUMF, /*keepsNaN=*/false);
  case Kind::MINIMUMF:
  case Kind::MAXIMUMF:
    return reduceExtremum(value, kind == Kind::MAXIMUMF, /*keepsNaN=*/true);
  }
  llvm_unreachable("unknown reduction");
}

static Value reduceSubgroup(gpu::SubgroupReduceOp op, Lowering &b) {
  Kind kind = op.getOp();
  return mapElements(
      op.getValue(), b,
      [&](Value element) { return Reduction(op, b).reduce(kind, element); },
      /*isSigned=*/kind == Kind::MINSI || kind == Kind::MAXSI);
}

/// Leaves in slot 0 the combination of all `count` slots, by a tree in which
/// each invocation owns the slot of its `index`.
static void combineInTree(gpu::AllReduceOp op, const View &slots, Value index,
                          Value count, Lowering &b) {
  Type type = op.getType();
  b.loop(
      b.integer(1),
      [&](ValueRange gap) {
        return b.compare(IntPredicate::ult, gap[0], count);
      },
      [&](ValueRange gap) {
        Value next = b.add(gap[0], gap[0]), other = b.add(index, gap[0]);
        Value below = b.emit<arith::AndIOp>(index, b.add(next, b.integer(-1)));
        b.when(b.both(b.compare(IntPredicate::eq, below, 0),
                      b.compare(IntPredicate::ult, other, count)),
               [&] {
                 Values pair{b.load(slots, index, type),
                             b.load(slots, other, type)};
                 b.store(b.inlineBlock(op.getBody().front(), pair)[0], slots,
                         index);
               });
        gpu::BarrierOp::create(b);
        return Values{next};
      });
}

/// The same by the subgroup that holds invocation 0. It counts its own lanes,
/// since it may not be full, and since Mesa 22 gets `SubgroupId` and
/// `NumSubgroups` wrong unless x is a multiple of the subgroup size.
static void combineInSubgroup(Kind kind, Type type, const View &slots,
                              Value index, Value count, Lowering &b) {
  auto reduce = [&](Value value, Kind how) {
    return b.emit<gpu::SubgroupReduceOp>(value, how, /*uniform=*/false);
  };
  b.when(b.compare(IntPredicate::eq, reduce(index, Kind::MINUI), 0), [&] {
    Value lanes = reduce(b.integer(1), Kind::ADD);
    Value rank = b.emit<spirv::GroupNonUniformIAddOp>(
        b.getI32Type(), subgroup, spirv::GroupOperation::ExclusiveScan,
        b.integer(1), nullptr);
    // Every lane goes round equally often, so that they stay together.
    Values last = b.loop(
        {lanes, b.load(slots, rank, type)},
        [&](ValueRange state) {
          return b.compare(IntPredicate::ult, state[0], count);
        },
        [&](ValueRange state) {
          Value slot = b.add(state[0], rank);
          Value exists = b.compare(IntPredicate::ult, slot, count);
          Value combined = vector::makeArithReduction(
              b, b.getLoc(), gpu::convertReductionKind(kind), state[1],
              b.load(slots, b.select(exists, slot, rank), type));
          return Values{b.add(state[0], lanes),
                        b.select(exists, combined, state[1])};
        });
    Value total = reduce(last[1], kind);
    b.when(b.compare(IntPredicate::eq, rank, 0),
           [&] { b.store(total, slots, rank); });
  });
  gpu::BarrierOp::create(b);
}

/// Each invocation puts its value in a slot of workgroup memory.
static Value reduceWorkgroup(gpu::AllReduceOp op, Lowering &b) {
  Type type = op.getType();
  int64_t invocations = llvm::product_of(b.workgroupSize);
  View slots = b.makeView(
      b.variables.getMemory(type.getAsOpaquePointer(), "all_reduce",
                            spirv::StorageClass::Workgroup, type, invocations),
      MemRefType::get(invocations, type), {});
  Value index = loadScalar(BuiltIn::LocalInvocationIndex, b);
  b.store(op.getValue(), slots, index);
  gpu::BarrierOp::create(b);
  if (std::optional<Kind> kind = op.getOp())
    combineInSubgroup(*kind, type, slots, index, b.integer(invocations), b);
  else
    combineInTree(op, slots, index, b.integer(invocations), b);
  Value total = b.load(slots, b.integer(0), type);
  // The next reduction of this type reuses the slots.
  gpu::BarrierOp::create(b);
  return total;
}

/// Whether this lane and the one that it reads are among the first `width`.
static Value isValid(gpu::ShuffleOp op, Lowering &b) {
  Value lane = getLane(b), from = op.getOffset();
  if (op.getMode() == gpu::ShuffleMode::XOR)
    from = b.emit<arith::XOrIOp>(lane, from);
  else if (op.getMode() == gpu::ShuffleMode::UP)
    from = b.emit<arith::SubIOp>(lane, from);
  else if (op.getMode() == gpu::ShuffleMode::DOWN)
    from = b.add(lane, from);
  Value width = b.emit<arith::MinUIOp>(op.getWidth(),
                                       loadScalar(BuiltIn::SubgroupSize, b));
  return b.compare(IntPredicate::ult, b.emit<arith::MaxUIOp>(lane, from),
                   width);
}

static bool shuffle(gpu::ShuffleOp op, Lowering &b) {
  Value result = mapElements(op.getValue(), b, [&](Value element) {
    Value offset = op.getOffset();
    switch (op.getMode()) {
    case gpu::ShuffleMode::XOR:
      return b.emit<spirv::GroupNonUniformShuffleXorOp>(subgroup, element,
                                                        offset);
    case gpu::ShuffleMode::UP:
      return b.emit<spirv::GroupNonUniformShuffleUpOp>(subgroup, element,
                                                       offset);
    case gpu::ShuffleMode::DOWN:
      return b.emit<spirv::GroupNonUniformShuffleDownOp>(subgroup, element,
                                                         offset);
    case gpu::ShuffleMode::IDX:
      return b.emit<spirv::GroupNonUniformShuffleOp>(subgroup, element, offset);
    }
    llvm_unreachable("unknown shuffle");
  });
  return b.replace(
      op, {result, op.getValid().use_empty() ? nullptr : isValid(op, b)});
}

static bool rotate(gpu::RotateOp op, Lowering &b) {
  Value width = b.integer(op.getWidth()), offset = b.integer(op.getOffset());
  Value result = mapElements(op.getValue(), b, [&](Value element) {
    return b.emit<spirv::GroupNonUniformRotateKHROp>(subgroup, element, offset,
                                                     width);
  });
  return b.replace(op,
                   {result, b.compare(IntPredicate::ult, getLane(b), width)});
}

/// An undefined lane stands for the first active one; see `repairBroadcasts`.
static Value broadcast(gpu::SubgroupBroadcastOp op, Lowering &b) {
  Value lane = op.getLane();
  if (!lane)
    lane = b.emit<spirv::UndefOp>(b.getI32Type());
  return mapElements(op.getSrc(), b, [&](Value element) {
    return b.emit<spirv::GroupNonUniformBroadcastOp>(subgroup, element, lane);
  });
}

bool gpu_validation::rewriteSubgroup(Operation *op, Lowering &b) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](gpu::BarrierOp) {
        spirv::ControlBarrierOp::create(
            b, spirv::Scope::Workgroup, spirv::Scope::Workgroup,
            b.synchronize(spirv::MemorySemantics::UniformMemory |
                          spirv::MemorySemantics::WorkgroupMemory));
        return b.replace(op);
      })
      .Case([&](gpu::SubgroupReduceOp op) {
        return b.replace(op, reduceSubgroup(op, b));
      })
      .Case([&](gpu::AllReduceOp op) {
        return b.replace(op, reduceWorkgroup(op, b));
      })
      .Case([&](gpu::ShuffleOp op) { return shuffle(op, b); })
      .Case([&](gpu::RotateOp op) { return rotate(op, b); })
      .Case([&](gpu::SubgroupBroadcastOp op) {
        return b.replace(op, broadcast(op, b));
      })
      .Default([&](Operation *) {
        Value builtIn = lowerBuiltIn(op, b);
        return builtIn && b.replace(op, builtIn);
      });
}
