//===- AssertConditions.cpp - Conditions as assertions in the host --------===//
//
// Each number is computed in an integer type that holds whatever its operands
// can give, so nothing wraps. The reader of launches understands these ops, and
// so a later check takes the conditions as shown.
//
//===----------------------------------------------------------------------===//

#include "AssertConditions.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Checks/HostScope.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Kernel/Reasoner.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "gpu-validation/Report/Wording.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// Emits the code for claims about one launch, just before it.
class ClaimEmitter {
  using Kind = Formula::Kind;
  using Predicate = arith::CmpIPredicate;

public:
  ClaimEmitter(const HostScope &scope, Operation *launch);
  /// These take bound claims.
  bool canEmit(const Formula &claim) const;
  void emitAssertion(const Formula &claim, StringRef message);

private:
  struct Number {
    Value value;
    /// It fits so many bits, with its sign.
    unsigned bits;
    /// Whether it has a value. Null if it always has.
    Value isValid = {};
  };
  /// The first byte of a memref, and the one after its last.
  struct Span {
    Number start, end;
  };

  TypedValue<MemRefType> findMemRef(StringRef name) const;
  Value getConstant(int64_t number, Type type) {
    return arith::ConstantOp::create(builder,
                                     builder.getIntegerAttr(type, number));
  }
  Value both(Value left, Value right) {
    return left && right ? builder.createOrFold<arith::AndIOp>(left, right)
           : left        ? left
                         : right;
  }
  Value negate(Value test) {
    return builder.createOrFold<arith::XOrIOp>(test,
                                               getConstant(-1, test.getType()));
  }
  Number fromHost(Value value, bool isSigned = true);
  Value widen(const Number &number, unsigned bits);
  Number apply(Kind kind, const Number &left, const Number &right);
  Number emitShift(const Number &left, const Number &right);
  Number emitChain(const Formula &chain);
  Span emitSpan(StringRef buffer);
  Number emitTerm(const Formula &term);
  Number emit(const Formula &formula);

  const HostScope &scope;
  ImplicitLocOpBuilder builder;
  DataLayout layout;
  SmallVector<Value> arguments, grid;
  Value dynamicBytes;
  std::map<Formula, Number> emitted;
};
} // namespace

ClaimEmitter::ClaimEmitter(const HostScope &scope, Operation *launch)
    : scope(scope), builder(launch->getLoc(), launch),
      layout(DataLayout::closest(launch)) {
  auto read = [&](auto op) {
    gpu::KernelDim3 counts = op.getGridSizeOperandValues();
    grid = {counts.x, counts.y, counts.z};
    dynamicBytes = op.getDynamicSharedMemorySize();
  };
  if (auto call = dyn_cast<gpu::LaunchFuncOp>(launch)) {
    read(call);
    arguments = call.getKernelOperands();
  } else {
    read(cast<gpu::LaunchOp>(launch));
    arguments = KernelInputs(launch).arguments;
  }
}

/// Null unless the host can find where the buffer lies.
TypedValue<MemRefType> ClaimEmitter::findMemRef(StringRef name) const {
  const Argument *buffer = scope.findArgument(name);
  if (!buffer || buffer->index >= arguments.size())
    return nullptr;
  auto type = dyn_cast<MemRefType>(arguments[buffer->index].getType());
  if (!type || !type.isStrided() ||
      !getElementTypeOrSelf(type.getElementType()).isIntOrIndexOrFloat())
    return nullptr;
  return cast<TypedValue<MemRefType>>(arguments[buffer->index]);
}

bool ClaimEmitter::canEmit(const Formula &claim) const {
  return llvm::all_of(getTerms(claim), [&](const Formula &term) {
    if (term.getKind() == Kind::Groups)
      return true;
    if (term.getKind() == Kind::Value) {
      std::optional<program::HostValueId> id = scope.findValue(term);
      const program::HostValue *host =
          id ? &scope.program.hostValues[*id] : nullptr;
      if (!host || !host->argument || *host->argument >= arguments.size())
        return false;
      Type type = arguments[*host->argument].getType();
      return host->kind == program::HostValue::Kind::Scalar
                 ? type.isSignlessIntOrIndex()
                 : isa<MemRefType>(type) &&
                       (host->measure == program::HostValue::Measure::Length ||
                        cast<MemRefType>(type).isStrided());
    }
    if (term.getKind() == Kind::Bytes)
      if (auto id = scope.findObject(term.getNames().front());
          id && scope.program.objects[*id].space == program::Space::Workgroup)
        return bool(dynamicBytes);
    return llvm::is_contained({Kind::Bytes, Kind::Apart, Kind::Same},
                              term.getKind()) &&
           llvm::all_of(term.getNames(),
                        [&](StringRef name) { return bool(findMemRef(name)); });
  });
}

ClaimEmitter::Number ClaimEmitter::fromHost(Value value, bool isSigned) {
  if (value.getType().isIndex())
    value =
        builder.createOrFold<arith::IndexCastOp>(builder.getI64Type(), value);
  unsigned width = value.getType().getIntOrFloatBitWidth();
  if (isSigned && width > 1)
    return {value, width};
  Type wider = builder.getIntegerType(llvm::alignTo(width + 1, 64));
  return {builder.createOrFold<arith::ExtUIOp>(wider, value), width + 1};
}

/// `number` in the least multiple of 64 bits that has `bits`.
Value ClaimEmitter::widen(const Number &number, unsigned bits) {
  Type own = number.value.getType();
  Type type = builder.getIntegerType(llvm::alignTo(bits, 64));
  if (own.isInteger(1))
    return builder.createOrFold<arith::ExtUIOp>(type, number.value);
  if (own.getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth())
    return builder.createOrFold<arith::TruncIOp>(type, number.value);
  return own == type ? number.value
                     : builder.createOrFold<arith::ExtSIOp>(type, number.value);
}

/// A shift by an amount that is not constant has a value only up to 64.
ClaimEmitter::Number ClaimEmitter::emitShift(const Number &left,
                                             const Number &right) {
  APInt known;
  bool isKnown = matchPattern(right.value, m_ConstantInt(&known)) &&
                 known.ule(Formula::maxBits);
  unsigned most = isKnown ? known.getZExtValue() : 64;
  unsigned bits = std::max(left.bits + most, right.bits);
  Value amount = widen(right, bits);
  Value limit = getConstant(most, amount.getType());
  Value isValid =
      builder.createOrFold<arith::CmpIOp>(Predicate::ule, amount, limit);
  amount = builder.createOrFold<arith::MinUIOp>(amount, limit);
  return {builder.createOrFold<arith::ShLIOp>(widen(left, bits), amount,
                                              arith::IntegerOverflowFlags::nsw),
          bits, both(both(left.isValid, right.isValid), isValid)};
}

ClaimEmitter::Number ClaimEmitter::apply(Kind kind, const Number &left,
                                         const Number &right) {
  if (kind == Kind::ShiftLeft)
    return emitShift(left, right);
  unsigned bits = std::max(left.bits, right.bits);
  if (kind == Kind::Multiply)
    bits = left.bits + right.bits;
  else if (kind <= Kind::Remainder || kind == Kind::CeilDivide)
    ++bits;
  Value a = widen(left, bits), b = widen(right, bits);
  Value isValid = both(left.isValid, right.isValid);
  if (kind == Kind::Divide || kind == Kind::Remainder ||
      kind == Kind::CeilDivide) {
    Value divides = builder.createOrFold<arith::CmpIOp>(
        Predicate::ne, b, getConstant(0, b.getType()));
    b = builder.createOrFold<arith::SelectOp>(divides, b,
                                              getConstant(1, b.getType()));
    isValid = both(isValid, divides);
  }
  constexpr auto exact = arith::IntegerOverflowFlags::nsw;
  auto give = [&](Value value) { return Number{value, bits, isValid}; };
  switch (kind) {
  case Kind::Add:
    return give(builder.createOrFold<arith::AddIOp>(a, b, exact));
  case Kind::Subtract:
    return give(builder.createOrFold<arith::SubIOp>(a, b, exact));
  case Kind::Multiply:
    return give(builder.createOrFold<arith::MulIOp>(a, b, exact));
  case Kind::Divide:
    return give(builder.createOrFold<arith::FloorDivSIOp>(a, b));
  case Kind::Remainder: {
    Value quotient = builder.createOrFold<arith::FloorDivSIOp>(a, b);
    return give(builder.createOrFold<arith::SubIOp>(
        a, builder.createOrFold<arith::MulIOp>(quotient, b, exact), exact));
  }
  case Kind::CeilDivide:
    return give(builder.createOrFold<arith::CeilDivSIOp>(a, b));
  case Kind::Minimum:
    return give(builder.createOrFold<arith::MinSIOp>(a, b));
  case Kind::Maximum:
    return give(builder.createOrFold<arith::MaxSIOp>(a, b));
  default:
    break;
  }
  // In the order of the kinds.
  static constexpr Predicate predicates[] = {Predicate::slt, Predicate::sle,
                                             Predicate::sgt, Predicate::sge,
                                             Predicate::eq,  Predicate::ne};
  return {builder.createOrFold<arith::CmpIOp>(
              predicates[size_t(kind) - size_t(Kind::Less)], a, b),
          2, isValid};
}

/// An operand needs a value only if those before it do not settle the chain.
ClaimEmitter::Number ClaimEmitter::emitChain(const Formula &chain) {
  bool isAnd = chain.getKind() == Kind::And;
  Number whole = emit(chain.getOperands().front());
  for (const Formula &operand : chain.getOperands().drop_front()) {
    Number next = emit(operand);
    if (next.isValid)
      whole.isValid =
          both(whole.isValid,
               builder.createOrFold<arith::OrIOp>(
                   isAnd ? negate(whole.value) : whole.value, next.isValid));
    whole.value =
        isAnd ? both(whole.value, next.value)
              : builder.createOrFold<arith::OrIOp>(whole.value, next.value);
  }
  return whole;
}

ClaimEmitter::Span ClaimEmitter::emitSpan(StringRef buffer) {
  TypedValue<MemRefType> memref = findMemRef(buffer);
  auto shape = memref::ExtractStridedMetadataOp::create(builder, memref);
  Number zero = emit(0), one = emit(1);
  Number first = fromHost(shape.getOffset()), last = first, isFull = one;
  for (auto [size, stride] : llvm::zip(shape.getSizes(), shape.getStrides())) {
    Number reach = apply(Kind::Multiply, fromHost(stride),
                         apply(Kind::Subtract, fromHost(size), one));
    first = apply(Kind::Add, first, apply(Kind::Minimum, reach, zero));
    last = apply(Kind::Add, last, apply(Kind::Maximum, reach, zero));
    isFull = apply(Kind::Minimum, isFull, fromHost(size));
  }
  Type element = memref.getType().getElementType();
  Number step = emit(int64_t(llvm::alignTo(
      layout.getTypeSize(element), layout.getTypeABIAlignment(element))));
  Number base =
      fromHost(memref::ExtractAlignedPointerAsIndexOp::create(builder, memref),
               /*isSigned=*/false);
  Number count =
      apply(Kind::Multiply, isFull,
            apply(Kind::Add, apply(Kind::Subtract, last, first), one));
  Number start = apply(Kind::Add, base, apply(Kind::Multiply, first, step));
  return {start, apply(Kind::Add, start, apply(Kind::Multiply, count, step))};
}

ClaimEmitter::Number ClaimEmitter::emitTerm(const Formula &term) {
  using Measure = program::HostValue::Measure;
  if (term.getKind() == Kind::Groups)
    return fromHost(grid[term.getNumber()]);
  if (term.getKind() == Kind::Value) {
    const program::HostValue &host =
        scope.program.hostValues[*scope.findValue(term)];
    Value argument = arguments[*host.argument];
    if (host.kind == program::HostValue::Kind::Scalar)
      return fromHost(argument);
    if (host.measure == Measure::Length)
      return fromHost(
          builder.createOrFold<memref::DimOp>(argument, host.dimension));
    auto shape = memref::ExtractStridedMetadataOp::create(builder, argument);
    return fromHost(host.measure == Measure::Offset
                        ? Value(shape.getOffset())
                        : shape.getStrides()[host.dimension]);
  }
  if (!findMemRef(term.getNames().front()))
    return fromHost(dynamicBytes);
  Span one = emitSpan(term.getNames().front());
  if (term.getKind() == Kind::Bytes)
    return apply(Kind::Subtract, one.end, one.start);
  Span other = emitSpan(term.getNames().back());
  if (term.getKind() == Kind::Apart)
    return apply(Kind::AtLeast, apply(Kind::Maximum, one.start, other.start),
                 apply(Kind::Minimum, one.end, other.end));
  Value starts = apply(Kind::Equal, one.start, other.start).value;
  return {both(starts, apply(Kind::Equal, one.end, other.end).value), 2};
}

ClaimEmitter::Number ClaimEmitter::emit(const Formula &formula) {
  ArrayRef<Formula> operands = formula.getOperands();
  Kind kind = formula.getKind();
  if (kind == Kind::Number)
    return {getConstant(formula.getNumber(), builder.getI64Type()),
            APInt(64, formula.getNumber(), true).getSignificantBits()};
  if (formula.isTerm()) {
    auto known = emitted.find(formula);
    return known != emitted.end() ? known->second
                                  : emitted[formula] = emitTerm(formula);
  }
  if (kind == Kind::And || kind == Kind::Or)
    return emitChain(formula);
  Number first = emit(operands.front());
  if (kind == Kind::Not)
    return {negate(first.value), 2, first.isValid};
  if (kind == Kind::Negate)
    return apply(Kind::Subtract, emit(0), first);
  return apply(kind, first, emit(operands.back()));
}

void ClaimEmitter::emitAssertion(const Formula &claim, StringRef message) {
  Number truth = emit(claim);
  Value holds = both(truth.isValid, truth.value);
  // A launch with no workgroups runs nothing, so it needs nothing.
  for (Value count : grid)
    holds = builder.createOrFold<arith::OrIOp>(
        holds, builder.createOrFold<arith::CmpIOp>(
                   Predicate::eq, count, getConstant(0, count.getType())));
  if (!matchPattern(holds, m_One()))
    cf::AssertOp::create(builder, holds, message);
}

/// Erases the ops after `last` and before `launch` that folding left unused.
static void eraseUnusedOps(Operation *last, Operation *launch) {
  for (Operation *op = launch->getPrevNode(); op != last;) {
    Operation *earlier = op->getPrevNode();
    if (isOpTriviallyDead(op))
      op->erase();
    op = earlier;
  }
}

void gpu_validation::assertConditions(const Kernel &kernel,
                                      const Device &device,
                                      CheckOptions options) {
  if (!kernel.behaviour)
    return;
  AssessmentCache assessments;
  options.assessments = &assessments;
  options.family = Family::Memory;
  options.listRequirements = false;
  HostScope scope(kernel);
  Kernel launched = kernel;
  for (const Launch &launch : kernel.launches) {
    if (launch.isStated || !launch.groups)
      continue;
    launched.launches = {launch};
    // Where the host may break a condition, it is asserted and is no finding.
    launched.launches.front().hasAllRelations = false;
    Result result = checkKernel(launched, device, options);
    std::vector<Formula> claims;
    for (const Caveat &condition : result.conditions)
      llvm::append_range(claims, getConjuncts(*condition.formula));
    if (result.statements)
      llvm::append_range(claims, *result.statements);

    Operation *last = launch.op->getPrevNode();
    ClaimEmitter emitter(scope, launch.op);
    std::set<Formula> seen;
    for (const Formula &claim : claims) {
      Formula bound = scope.bind(claim);
      if (!seen.insert(bound).second)
        continue;
      std::string need =
          "kernel '" + kernel.name + "' needs that " + describe(claim);
      if (emitter.canEmit(bound))
        emitter.emitAssertion(bound, need);
      else
        emitWarning(launch.location) << need << ", which no assertion can test";
    }
    eraseUnusedOps(last, launch.op);
    if (llvm::any_of(result.findings, std::mem_fn(&Finding::isHarmful)))
      emitWarning(launch.location)
          << "kernel '" << kernel.name
          << "' may have a fault that no assertion prevents; "
             "gpu-validation-pipeline shows it";
  }
}
