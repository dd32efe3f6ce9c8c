//===- HostRelations.cpp - The arithmetic of a launch, as formulas --------===//
//
// Each integer of the host becomes a term, which stands for its signed reading,
// and each op an equation. Arithmetic wraps as the op says, and an `index` has
// 64 bits on the host.
//
//===----------------------------------------------------------------------===//

#include "HostRelations.h"
#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// What lies beyond these limits of one launch is a number that is not known.
static constexpr unsigned maxHostOps = 512, maxHostDepth = 48;
/// Assertions are sought among so many ops before a launch, and so many of its
/// memrefs are compared.
static constexpr unsigned maxOpsSearched = 1024, maxMemRefsCompared = 16;

namespace {
class RelationReader {
  using Kind = Formula::Kind;

public:
  RelationReader(Launch &launch, HostRanges &ranges)
      : launch(launch), ranges(ranges) {}
  void read(ArrayRef<Value> grid, ValueRange arguments);

private:
  /// An integer, or with a dimension the extent of a memref.
  using Number = std::pair<Value, int>;

  static Formula get(Kind kind, Formula left, Formula right) {
    return Formula::get(kind, {std::move(left), std::move(right)});
  }
  static Formula raiseTwo(unsigned exponent) {
    return get(Kind::ShiftLeft, 1, exponent);
  }
  static unsigned getWidth(Value value) {
    return value.getType().isIndex() ? 64
                                     : value.getType().getIntOrFloatBitWidth();
  }
  static Formula wrap(Formula number, unsigned width) {
    Formula raised = get(Kind::Add, std::move(number), raiseTwo(width - 1));
    return get(Kind::Subtract, get(Kind::Remainder, raised, raiseTwo(width)),
               raiseTwo(width - 1));
  }

  void relate(Formula relation) {
    launch.relations.push_back(std::move(relation));
    hasLearned = true;
  }
  Formula name(Number number);
  Formula readUnknown(Value value);
  Formula readSigned(Value value);
  Formula readUnsigned(Value value) {
    return get(Kind::Remainder, readSigned(value), raiseTwo(getWidth(value)));
  }
  Formula readExtent(Value memref, unsigned dimension);
  std::optional<Formula> readOperation(Operation *op);
  std::optional<Formula> readArithmetic(Operation *op);
  std::optional<Formula> readAffine(Operation *op, AffineMap map);
  Formula readAffine(AffineExpr expression, unsigned dimensions,
                     ValueRange operands);
  Formula readTest(Value test);
  Formula readComparison(Operation *op, arith::CmpIPredicate predicate);
  void readGuards();
  void readAliases(ValueRange arguments);
  bool mayDescend() { return depth < maxHostDepth && ++ops < maxHostOps; }

  Launch &launch;
  HostRanges &ranges;
  /// The terms of what the kernel gets, and of what has been read.
  DenseMap<Number, Formula> given, known;
  unsigned ops = 0, depth = 0;
  /// Some relation says more than the range of a type.
  bool hasLearned = false;
};
} // namespace

Formula RelationReader::name(Number number) {
  auto passed = given.find(number);
  return known[number] =
             passed != given.end()
                 ? passed->second
                 : Formula::getTerm(Kind::Value,
                                    {"%" + std::to_string(known.size())});
}

/// Whether the code at hand says nothing of `value`: it comes from memory, from
/// an op with no operands, or from callers that are not known.
static bool isArbitrary(Value value) {
  if (Operation *op = value.getDefiningOp())
    return isa<memref::LoadOp>(op) ||
           (op->getNumOperands() == 0 && op->getNumRegions() == 0 &&
            !isa<CallOpInterface>(op));
  auto function =
      dyn_cast<FunctionOpInterface>(value.getParentBlock()->getParentOp());
  return function && value.getParentBlock()->isEntryBlock() &&
         function.isPublic();
}

Formula RelationReader::readUnknown(Value value) {
  Formula term = name({value, -1});
  Quantity range = ranges.getQuantity(value);
  unsigned width = getWidth(value);
  launch.hasAllRelations &= isArbitrary(value);
  if (width > 64)
    return term;
  for (auto [kind, end, widest] :
       {std::tuple(Kind::AtLeast, range.getMin(), llvm::minIntN(width)),
        {Kind::AtMost, range.getMax(), llvm::maxIntN(width)}}) {
    bool isNarrower = width > 1 && (kind == Kind::AtLeast ? end > widest + 1
                                                          : end < widest - 1);
    launch.relations.push_back(get(kind, term, isNarrower ? end : widest));
    hasLearned |= isNarrower;
    launch.hasAllRelations &= !isNarrower;
  }
  return term;
}

Formula RelationReader::readSigned(Value value) {
  if (auto found = known.find({value, -1}); found != known.end())
    return found->second;
  if (std::optional<APInt> constant = ranges.getConstant(value))
    if (std::optional<int64_t> number = constant->trySExtValue())
      return *number;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Operation *op = value.getDefiningOp();
  std::optional<Formula> result =
      op && mayDescend() ? readOperation(op) : std::nullopt;
  if (!result)
    return readUnknown(value);
  if (result->getOperands().empty())
    return known[{value, -1}] = *result;
  Formula term = name({value, -1});
  relate(get(Kind::Equal, term, *result));
  return term;
}

Formula RelationReader::readExtent(Value memref, unsigned dimension) {
  if (auto found = known.find({memref, dimension}); found != known.end())
    return found->second;
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dimension))
    return type.getDimSize(dimension);
  if (std::optional<int64_t> extent = ranges.getExtent(memref, dimension))
    return *extent;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  unsigned position = type.getDynamicDimIndex(dimension);
  Operation *op = mayDescend() ? memref.getDefiningOp() : nullptr;
  if (isa_and_present<memref::AllocOp, memref::AllocaOp>(op))
    return readSigned(op->getOperand(position));
  if (auto allocation = dyn_cast_if_present<gpu::AllocOp>(op))
    return readSigned(allocation.getDynamicSizes()[position]);
  if (auto view = dyn_cast_if_present<memref::ViewOp>(op))
    return readSigned(view.getSizes()[position]);
  if (isa_and_present<memref::SubViewOp, memref::ReinterpretCastOp>(op))
    if (auto view = cast<OffsetSizeAndStrideOpInterface>(op);
        view.getSizes().size() == size_t(type.getNumDynamicDims()) &&
        (isa<memref::SubViewOp>(op) || view.isDynamicSize(dimension)))
      return readSigned(view.getSizes()[position]);
  if (isa_and_present<memref::CastOp, memref::MemorySpaceCastOp>(op) &&
      isa<MemRefType>(op->getOperand(0).getType()))
    return readExtent(op->getOperand(0), dimension);

  launch.hasAllRelations &= isArbitrary(memref);
  Formula term = name({memref, dimension});
  launch.relations.push_back(get(Kind::AtLeast, term, 0));
  launch.relations.push_back(get(Kind::AtMost, term, INT64_MAX));
  return term;
}

Formula RelationReader::readAffine(AffineExpr expression, unsigned dimensions,
                                   ValueRange operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return constant.getValue();
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return readSigned(operands[dimension.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return readSigned(operands[dimensions + symbol.getPosition()]);
  // In the order of `AffineExprKind`.
  static constexpr Kind kinds[] = {Kind::Add, Kind::Multiply, Kind::Remainder,
                                   Kind::Divide, Kind::CeilDivide};
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Formula left = readAffine(binary.getLHS(), dimensions, operands);
  return get(kinds[size_t(binary.getKind())], left,
             readAffine(binary.getRHS(), dimensions, operands));
}

/// Affine arithmetic is lowered to ops that may not wrap.
std::optional<Formula> RelationReader::readAffine(Operation *op,
                                                  AffineMap map) {
  unsigned size = 0;
  for (AffineExpr expression : map.getResults())
    expression.walk([&](AffineExpr) { ++size; });
  if (size > maxHostDepth)
    return std::nullopt;
  std::optional<Formula> result;
  for (AffineExpr expression : map.getResults()) {
    Formula next = readAffine(expression, map.getNumDims(), op->getOperands());
    result = !result ? next
                     : get(isa<affine::AffineMinOp>(op) ? Kind::Minimum
                                                        : Kind::Maximum,
                           *result, next);
  }
  return result;
}

/// The result of an op with two operands, before it wraps.
std::optional<Formula> RelationReader::readArithmetic(Operation *op) {
  auto apply = [&](Kind kind, bool isSigned = true) {
    auto read = [&](Value value) {
      return isSigned ? readSigned(value) : readUnsigned(value);
    };
    Formula left = read(op->getOperand(0));
    return get(kind, left, read(op->getOperand(1)));
  };
  // A shift that is not constant may give poison, which no formula describes.
  APInt amount;
  bool isShiftKnown = matchPattern(op->getOperand(1), m_ConstantInt(&amount)) &&
                      amount.ult(getWidth(op->getOperand(0)));
  auto shift = [&](Kind kind, Formula number) {
    return get(kind, std::move(number), raiseTwo(amount.getZExtValue()));
  };
  if (isa<arith::AddIOp, index::AddOp>(op))
    return apply(Kind::Add);
  if (isa<arith::SubIOp, index::SubOp>(op))
    return apply(Kind::Subtract);
  if (isa<arith::MulIOp, index::MulOp>(op))
    return apply(Kind::Multiply);
  if (isa<arith::DivUIOp, index::DivUOp>(op))
    return apply(Kind::Divide, /*isSigned=*/false);
  if (isa<arith::RemUIOp, index::RemUOp>(op))
    return apply(Kind::Remainder, /*isSigned=*/false);
  if (isa<arith::CeilDivUIOp, index::CeilDivUOp>(op))
    return apply(Kind::CeilDivide, /*isSigned=*/false);
  if (isa<arith::CeilDivSIOp, index::CeilDivSOp>(op))
    return apply(Kind::CeilDivide);
  if (isa<arith::FloorDivSIOp, index::FloorDivSOp>(op))
    return apply(Kind::Divide);
  if (isa<arith::MinSIOp, index::MinSOp, arith::MinUIOp, index::MinUOp>(op))
    return apply(Kind::Minimum, isa<arith::MinSIOp, index::MinSOp>(op));
  if (isa<arith::MaxSIOp, index::MaxSOp, arith::MaxUIOp, index::MaxUOp>(op))
    return apply(Kind::Maximum, isa<arith::MaxSIOp, index::MaxSOp>(op));
  if (isa<arith::ShLIOp, index::ShlOp>(op) && isShiftKnown)
    return shift(Kind::Multiply, readSigned(op->getOperand(0)));
  if (isa<arith::ShRSIOp, index::ShrSOp>(op) && isShiftKnown)
    return shift(Kind::Divide, readSigned(op->getOperand(0)));
  if (isa<arith::ShRUIOp, index::ShrUOp>(op) && isShiftKnown)
    return shift(Kind::Divide, readUnsigned(op->getOperand(0)));
  if (!isa<arith::DivSIOp, index::DivSOp, arith::RemSIOp, index::RemSOp>(op) ||
      ranges.getQuantity(op->getOperand(1)).getMin() < 1)
    return std::nullopt;
  // These round towards zero.
  Formula dividend = readSigned(op->getOperand(0));
  Formula divisor = readSigned(op->getOperand(1));
  Formula quotient = get(
      Kind::Add, get(Kind::Divide, get(Kind::Maximum, dividend, 0), divisor),
      get(Kind::CeilDivide, get(Kind::Minimum, dividend, 0), divisor));
  return isa<arith::DivSIOp, index::DivSOp>(op)
             ? quotient
             : get(Kind::Subtract, dividend,
                   get(Kind::Multiply, quotient, divisor));
}

std::optional<Formula> RelationReader::readOperation(Operation *op) {
  if (auto size = dyn_cast<memref::DimOp>(op)) {
    auto type = dyn_cast<MemRefType>(size.getSource().getType());
    std::optional<int64_t> dimension = size.getConstantIndex();
    if (type && dimension && *dimension >= 0 && *dimension < type.getRank())
      return readExtent(size.getSource(), *dimension);
    return std::nullopt;
  }
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return readAffine(op, op->getAttrOfType<AffineMapAttr>("map").getValue());
  if (op->getNumResults() != 1)
    return std::nullopt;
  unsigned width = getWidth(op->getResult(0));
  if (width == 1)
    return std::nullopt;
  if (auto choice = dyn_cast<arith::SelectOp>(op)) {
    Formula test = readTest(choice.getCondition());
    Formula yes = readSigned(choice.getTrueValue());
    Formula no = readSigned(choice.getFalseValue());
    return get(Kind::Add, no,
               get(Kind::Multiply, test, get(Kind::Subtract, yes, no)));
  }
  bool keepsSign =
      isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp, index::CastSOp>(
          op);
  if (keepsSign ||
      isa<arith::IndexCastUIOp, arith::ExtUIOp, index::CastUOp>(op)) {
    Value source = op->getOperand(0);
    if (getWidth(source) > width)
      return wrap(readSigned(source), width);
    return keepsSign || getWidth(source) == width ? readSigned(source)
                                                  : readUnsigned(source);
  }
  std::optional<Formula> exact =
      op->getNumOperands() == 2 && op->getOperand(0).getType().isIntOrIndex()
          ? readArithmetic(op)
          : std::nullopt;
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (!exact || (flags && flags.hasNoSignedWrap()))
    return exact;
  return wrap(*exact, width);
}

Formula RelationReader::readComparison(Operation *op,
                                       arith::CmpIPredicate predicate) {
  // In the order of the predicates, whose unsigned ones repeat the last four.
  static constexpr Kind kinds[] = {Kind::Equal,  Kind::Unequal, Kind::Less,
                                   Kind::AtMost, Kind::Greater, Kind::AtLeast};
  bool isSigned = predicate <= arith::CmpIPredicate::sge;
  auto read = [&](Value value) {
    return isSigned ? readSigned(value) : readUnsigned(value);
  };
  Formula left = read(op->getOperand(0));
  return get(kinds[size_t(predicate) - (isSigned ? 0 : 4)], left,
             read(op->getOperand(1)));
}

Formula RelationReader::readTest(Value test) {
  if (std::optional<APInt> constant = ranges.getConstant(test))
    return get(Kind::Unequal, int64_t(constant->getZExtValue()), 0);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Operation *op = mayDescend() ? test.getDefiningOp() : nullptr;
  if (auto comparison = dyn_cast_if_present<arith::CmpIOp>(op))
    return readComparison(op, comparison.getPredicate());
  if (auto comparison = dyn_cast_if_present<index::CmpOp>(op))
    return readComparison(op, arith::CmpIPredicate(comparison.getPred()));
  if (!isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return get(Kind::Unequal, readSigned(test), 0);
  Formula left = readTest(op->getOperand(0));
  return get(isa<arith::AndIOp>(op)  ? Kind::And
             : isa<arith::OrIOp>(op) ? Kind::Or
                                     : Kind::Unequal,
             left, readTest(op->getOperand(1)));
}

/// Reads the tests that the host has passed when it comes to the launch.
void RelationReader::readGuards() {
  unsigned searched = 0;
  for (Operation *op = launch.op; op->getBlock(); op = op->getParentOp()) {
    for (Operation *earlier = op->getPrevNode(); earlier;
         earlier = earlier->getPrevNode()) {
      if (++searched > maxOpsSearched) {
        launch.hasAllRelations = false;
        break;
      }
      if (auto assertion = dyn_cast<cf::AssertOp>(earlier))
        relate(readTest(assertion.getArg()));
    }
    Operation *parent = op->getParentOp();
    launch.hasAllRelations &=
        op->getBlock()->isEntryBlock() &&
        isa_and_present<scf::IfOp, scf::ForOp, affine::AffineForOp,
                        FunctionOpInterface>(parent);
    if (auto branch = dyn_cast_if_present<scf::IfOp>(parent)) {
      Formula test = readTest(branch.getCondition());
      relate(op->getParentRegion() == &branch.getThenRegion()
                 ? test
                 : Formula::get(Kind::Not, {test}));
    }
    if (!parent || isa<FunctionOpInterface>(parent))
      return;
  }
}

void RelationReader::readAliases(ValueRange arguments) {
  SmallVector<std::pair<std::string, Value>> earlier;
  auto stripCasts = [](Value memref) {
    while (auto cast = memref.getDefiningOp<memref::CastOp>())
      memref = cast.getSource();
    return memref;
  };
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (!isa<MemRefType>(argument.getType()) ||
        earlier.size() == maxMemRefsCompared)
      continue;
    std::string own = "arg" + std::to_string(index);
    for (auto &[other, memref] : earlier) {
      if (stripCasts(memref) == stripCasts(argument))
        relate(Formula::getTerm(Kind::Same, {other, own}));
      else if (LocalAliasAnalysis().alias(memref, argument).isNo())
        relate(Formula::getTerm(Kind::Apart, {other, own}));
    }
    earlier.emplace_back(own, argument);
  }
}

void RelationReader::read(ArrayRef<Value> grid, ValueRange arguments) {
  std::vector<std::pair<Number, Formula>> passed;
  auto pass = [&](Number number, const Twine &name) {
    passed.emplace_back(number, Formula::getTerm(Kind::Value, {name.str()}));
    given.insert(passed.back());
  };
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    // The kernel reads any other integer without a sign.
    Type type = argument.getType();
    if (type.isSignlessIntOrIndex() && !type.isInteger(1))
      pass({argument, -1}, "arg" + Twine(index));
    if (auto memref = dyn_cast<MemRefType>(type))
      for (int dimension : llvm::seq<int>(memref.getRank()))
        if (memref.isDynamicDim(dimension))
          pass({argument, dimension},
               "arg" + Twine(index) + ".dim" + Twine(dimension));
  }
  for (auto [axis, count] : llvm::enumerate(grid))
    passed.emplace_back(Number(count, -1), Formula::getGroups(axis));

  launch.hasAllRelations = true;
  for (const auto &[number, term] : passed) {
    auto [value, dimension] = number;
    Formula meaning =
        dimension < 0 ? readSigned(value) : readExtent(value, dimension);
    // `Launch` has the constants already.
    if (meaning != term && meaning.getKind() != Kind::Number)
      relate(get(Kind::Equal, term, meaning));
  }
  readGuards();
  readAliases(arguments);
  if (!hasLearned)
    launch.relations.clear();
}

void gpu_validation::addRelations(Launch &launch, ArrayRef<Value> grid,
                                  ValueRange arguments, HostRanges &ranges) {
  RelationReader(launch, ranges).read(grid, arguments);
}
