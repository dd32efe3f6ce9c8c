//===- Formulas.cpp - Between expressions and formulas --------------------===//

#include "Formulas.h"
#include "Engine/Policy.h"
#include "gpu-validation/Kernel/FastDivision.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::HostValue;
using Kind = Symbol::Kind;
using Operation = Formula::Kind;

HostTerms::HostTerms(const Survey &survey, const Dispatch &dispatch)
    : program(survey.program) {
  static constexpr Operation sides[] = {Operation::Width, Operation::Height,
                                        Operation::Depth};
  for (const HostValue &host : program.hostValues) {
    if (host.kind == HostValue::Kind::Bytes)
      values.push_back(Formula::getTerm(Operation::Bytes, {host.name}));
    else if (host.kind == HostValue::Kind::Extent &&
             host.measure == HostValue::Measure::Descriptors)
      values.push_back(Formula::getTerm(Operation::Length, {host.name}));
    else if (host.measure == HostValue::Measure::Texels)
      values.push_back(Formula::getTerm(sides[host.dimension], {host.name}));
    else
      values.push_back(Formula::getTerm(Operation::Value, {host.uniqueName}));
  }
  for (auto [id, object] : llvm::enumerate(program.objects))
    if (const Node &size = program[object.bytes];
        size.opcode == Opcode::HostValue &&
        program.hostValues[size.datum].kind == HostValue::Kind::Bytes)
      values[size.datum] = Formula::getTerm(Operation::Bytes, {getName(id)});

  for (size_t id = 0; id != program.hostValues.size(); ++id) {
    auto stated = dispatch.hostValues.find(id);
    LaneRange type = getRangeOfType(survey, id);
    ranges[values[id]] = stated != dispatch.hostValues.end()
                             ? stated->second
                             : Range{type.low.offset, type.high.offset};
  }
  for (const ResourceTerm &term : survey.data.getTerms()) {
    values.push_back(Formula::getTerm(
        term.kind,
        {term.member.empty() ? getName(term.object) : term.member.str()}));
    ranges[values.back()] = term.range;
  }
  for (auto [axis, count] : llvm::enumerate(dispatch.groups))
    ranges[Formula::getGroups(axis)] = {count.value_or(1),
                                        count.value_or(UINT32_MAX)};
  for (const SpecConstant &constant : program.constants)
    ranges[getTerm(constant)] = {constant.value, constant.value};
}

Formula HostTerms::getTerm(const Symbol &symbol) const {
  assert((symbol.kind == Kind::Host || symbol.kind == Kind::GroupCount) &&
         "no other symbol is a term");
  return symbol.kind == Kind::Host ? values[symbol.datum]
                                   : Formula::getGroups(symbol.datum);
}

Formula HostTerms::getTerm(const SpecConstant &constant) {
  if (!constant.id)
    return Formula::getTerm(Operation::Spec, {constant.name});
  return Formula::getTerm(Operation::Spec,
                          {std::to_string(*constant.id), constant.name});
}

std::string HostTerms::getName(ObjectId id) const {
  const program::Object &object = program.objects[id];
  auto hasSameName = [&](const program::Object &other) {
    return other.space == object.space && other.name == object.name;
  };
  if (!object.binding || (!object.name.empty() &&
                          llvm::count_if(program.objects, hasSameName) == 1))
    return object.name;
  return (Twine(object.binding->first) + ":" + Twine(object.binding->second))
      .str();
}

bool HostTerms::isSameElement(ObjectId one, ObjectId other) const {
  auto getIndices = [&](const program::Object::Element &element) {
    Range base = element.base ? getRange(values[*element.base]) : Range{0, 0};
    return Range{addBounds(base.low, element.offset),
                 addBounds(base.high, element.offset)};
  };
  const auto &left = program.objects[one].element,
             &right = program.objects[other].element;
  return left && right && left->array == right->array &&
         getIndices(*left).isPoint() && getIndices(*left) == getIndices(*right);
}

Range HostTerms::getRange(const Formula &term) const {
  auto found = ranges.find(term);
  assert((found != ranges.end() || term.isClaim()) &&
         "the term is not this kernel's");
  return found == ranges.end() ? Range{0, 1} : found->second;
}

bool HostTerms::isClaim(const Symbol &symbol) const {
  return symbol.kind == Kind::Divides ||
         (symbol.kind == Kind::Host && values[symbol.datum].isClaim());
}

Formula HostTerms::toFactor(const Symbol &symbol) const {
  auto apply = [&](Operation operation) {
    return Formula::get(operation, {toNumber(symbol.operands[0]),
                                    toNumber(symbol.operands[1])});
  };
  switch (symbol.kind) {
  case Kind::Quotient:
    return apply(Operation::Divide);
  case Kind::Remainder:
    return apply(Operation::Remainder);
  case Kind::Minimum:
    return apply(Operation::Minimum);
  case Kind::Maximum:
    return apply(Operation::Maximum);
  case Kind::Power:
    return Formula::get(Operation::ShiftLeft,
                        {1, toNumber(symbol.operands[0])});
  case Kind::Divides:
    return FastDivision{toNumber(symbol.operands[0]),
                        toNumber(symbol.operands[1]),
                        toNumber(symbol.operands[2]), symbol.datum != 0}
        .getClaim();
  case Kind::Wrapped: {
    int64_t width = std::abs(symbol.datum);
    auto getPower = [](int64_t bits) {
      return bits < 63 ? Formula(int64_t(1) << bits)
                       : Formula::get(Operation::ShiftLeft, {1, bits});
    };
    Formula value = toNumber(symbol.operands[0]);
    if (symbol.datum > 0)
      return Formula::get(Operation::Remainder, {value, getPower(width)});
    value = Formula::get(Operation::Add, {value, getPower(width - 1)});
    value = Formula::get(Operation::Remainder, {value, getPower(width)});
    return Formula::get(Operation::Subtract, {value, getPower(width - 1)});
  }
  default:
    return getTerm(symbol);
  }
}

static Formula multiply(Formula left, Formula right) {
  if (left == 1)
    return right;
  return Formula::get(Operation::Multiply, {std::move(left), std::move(right)});
}

Formula HostTerms::toProduct(int64_t factor, ArrayRef<Expr> factors) const {
  Formula product = factor;
  for (Expr each : factors)
    product = multiply(std::move(product), toFactor(*each.getSymbol()));
  return product;
}

/// The term of `value` with which `term` reads as in `(rows - 1) * pitch`.
static const Term *findPartner(Expr value, const Term &term) {
  const Term *partner = llvm::find_if(value.getTerms(), [&](const Term &other) {
    const Term &product = term.factor.offset > 0 ? term : other;
    const Term &pitch = term.factor.offset > 0 ? other : term;
    return other.factor.offset == -term.factor.offset &&
           product.symbol->kind == Kind::Product &&
           llvm::is_contained(product.symbol->operands, pitch.symbol->expr);
  });
  return partner == value.getTerms().end() ? nullptr : partner;
}

static bool isPaired(Expr value, const Term &term) {
  const Term *partner = findPartner(value, term);
  return partner && findPartner(value, *partner) == &term;
}

Formula HostTerms::toNumber(Expr value) const {
  assert(value.isUniform() && "a formula has one value for all invocations");
  std::optional<Formula> sum;
  auto append = [&](bool isNegative, Formula part) {
    if (sum)
      sum = Formula::get(isNegative ? Operation::Subtract : Operation::Add,
                         {std::move(*sum), std::move(part)});
    else
      sum = isNegative ? Formula::get(Operation::Negate, {std::move(part)})
                       : std::move(part);
  };
  for (const Term &term : value.getTerms()) {
    if (term.factor.offset < 0)
      continue;
    if (!isPaired(value, term)) {
      append(false, toProduct(term.factor.offset, term.symbol->getFactors()));
      continue;
    }
    const Symbol &pitch = *findPartner(value, term)->symbol;
    SmallVector<Expr> others(term.symbol->operands);
    others.erase(llvm::find(others, pitch.expr));
    Formula fewer =
        Formula::get(Operation::Subtract, {toProduct(1, others), 1});
    append(false,
           multiply(multiply(term.factor.offset, fewer), toFactor(pitch)));
  }
  // `256 - n` reads better than `-n + 256`.
  int64_t rest = value.rest.offset;
  if (!sum && (rest > 0 || value.isConcrete()))
    sum = std::exchange(rest, 0);
  for (const Term &term : value.getTerms())
    if (term.factor.offset < 0 && !isPaired(value, term))
      append(true, toProduct(-term.factor.offset, term.symbol->getFactors()));
  if (rest != 0)
    append(rest < 0, std::abs(rest));
  return *sum;
}

Formula HostTerms::toLimit(Algebra &algebra, Expr excess) const {
  assert(excess.sum && excess.isOfHost() && "no limit on the host");
  if (auto [test, holds] = Algebra::getLiteral(excess); test && isClaim(*test))
    return *toClaim(algebra, algebra.negate(excess));
  // The size of a buffer is the natural subject.
  for (const auto &[symbol, factor] : excess.getTerms()) {
    if (symbol->kind != Kind::Host || factor.offset > 0 ||
        size_t(symbol->datum) >= program.hostValues.size() ||
        program.hostValues[symbol->datum].kind == HostValue::Kind::Scalar)
      continue;
    Expr needed =
        algebra.add(excess, algebra.multiply(symbol->expr, -factor[0]));
    return Formula::get(
        Operation::AtLeast,
        {getTerm(*symbol),
         toNumber(algebra.quotient(needed.plus(-factor[0] - 1), -factor[0]))});
  }

  int64_t divisor = excess.sum->divisor;
  excess = algebra.factorOut(excess.plus(divisor - 1), divisor).first;
  SmallVector<Term> above, below;
  for (const Term &term : excess.getTerms())
    if (term.factor.offset > 0 || isPaired(excess, term))
      above.push_back(term);
    else
      below.push_back({term.symbol, -term.factor.offset});
  if (above.empty()) {
    Expr subject = algebra.makeSum(below, 0);
    if (excess.rest == 1 && algebra.getRange(subject).low == 0)
      return Formula::get(Operation::Unequal, {toNumber(subject), 0});
    return Formula::get(Operation::AtLeast,
                        {toNumber(subject), excess.rest.offset});
  }
  Formula subject = toNumber(algebra.makeSum(above, 0));
  Expr bound = algebra.makeSum(below, -excess.rest.offset);
  if (bound.sum && bound.rest == -1)
    return Formula::get(Operation::Less, {subject, toNumber(bound.plus(1))});
  bool isLeast = subject.isTerm()
                     ? bound == getRange(subject).low
                     : subject.getKind() == Operation::Remainder && bound == 0;
  return Formula::get(isLeast ? Operation::Equal : Operation::AtMost,
                      {subject, toNumber(bound)});
}

std::optional<Formula> HostTerms::toClaim(Algebra &algebra,
                                          Expr condition) const {
  auto [test, holds] = Algebra::getLiteral(condition);
  if (!test)
    return std::nullopt;
  if (isClaim(*test))
    return holds ? toFactor(*test)
                 : Formula::get(Operation::Not, {toFactor(*test)});
  if (test->kind == Kind::Both) {
    std::vector<Formula> parts;
    for (Expr part : test->operands) {
      std::optional<Formula> claim =
          toClaim(algebra, holds ? part : algebra.negate(part));
      if (!claim)
        return std::nullopt;
      parts.push_back(std::move(*claim));
    }
    return Formula::get(holds ? Operation::And : Operation::Or,
                        std::move(parts));
  }
  bool isComparison =
      test->kind == Kind::AtLeastZero || test->kind == Kind::IsZero;
  Expr value = isComparison ? test->operands.front() : test->expr;
  if (!Prover::isSettledByHost(value))
    return std::nullopt;
  if (test->kind == Kind::AtLeastZero)
    return toLimit(algebra,
                   holds ? algebra.multiply(value, -1) : value.plus(1));
  return Formula::get(holds == isComparison ? Operation::Equal
                                            : Operation::Unequal,
                      {toNumber({value.sum, 0}), -value.rest.offset});
}

Expr FormulaReader::getSymbol(const Formula &formula, Range range) {
  auto [entry, isNew] = symbols.try_emplace(formula);
  if (isNew)
    entry->second = algebra.getSymbol(
        Kind::Host, symbols.size(), {}, {range.low, range.high},
        {Level::Dispatch, FromHost}, policy::typicalSize);
  return entry->second;
}

Expr FormulaReader::read(const Formula &formula) {
  if (formula.isTerm())
    return getSymbol(formula, getRange(formula));
  SmallVector<Expr, 2> operands;
  for (const Formula &operand : formula.getOperands())
    operands.push_back(read(operand));
  Expr left = operands.empty() ? 0 : operands.front();
  Expr right = operands.empty() ? 0 : operands.back();
  bool divides = algebra.getRange(right).low >= 1;
  switch (formula.getKind()) {
  case Operation::Number:
    if (formula.getNumber() >= -largestNumber &&
        formula.getNumber() <= largestNumber)
      return formula.getNumber();
    break;
  case Operation::Negate:
    return algebra.multiply(left, -1);
  case Operation::Add:
    return algebra.add(left, right);
  case Operation::Subtract:
    return algebra.subtract(left, right);
  case Operation::Multiply:
    return algebra.multiply(left, right);
  case Operation::Divide:
    if (divides)
      return algebra.quotient(left, right);
    break;
  case Operation::CeilDivide:
    if (divides)
      return algebra.quotient(algebra.add(left, right).plus(-1), right);
    break;
  case Operation::Remainder:
    if (divides)
      return algebra.remainder(left, right);
    break;
  case Operation::Minimum:
    return algebra.minimum(left, right);
  case Operation::Maximum:
    return algebra.maximum(left, right);
  case Operation::Less:
    return algebra.less(left, right);
  case Operation::AtMost:
    return algebra.less(left, right.plus(1));
  case Operation::Greater:
    return algebra.less(right, left);
  case Operation::AtLeast:
    return algebra.less(right, left.plus(1));
  case Operation::Equal:
    return algebra.isZero(algebra.subtract(left, right));
  case Operation::Unequal:
    return algebra.negate(algebra.isZero(algebra.subtract(left, right)));
  case Operation::Not:
    return algebra.negate(left);
  case Operation::And:
  case Operation::Or:
    for (Expr operand : llvm::drop_begin(operands))
      left = formula.getKind() == Operation::And
                 ? algebra.both(left, operand)
                 : algebra.either(left, operand);
    return left;
  default:
    break;
  }
  // Of any other number it is known only that it equals itself.
  return getSymbol(formula, {-unbounded, unbounded});
}
