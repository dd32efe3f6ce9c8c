//===- Scenario.cpp - One concrete case of a trace ------------------------===//

#include "Scenario.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Reach.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

constexpr Evaluation unknown = {Truth::Unknown};

void Scenario::set(const Symbol &symbol, int64_t number) {
  numbers[&symbol] = number;
  evaluations.clear();
  sharedFacts.clear();
  fingerprints.clear();
  footprints.clear();
  writesSeen = 0;
}

Scenario Scenario::with(const Symbol &symbol, int64_t number) const {
  Scenario other(*trace, sizes);
  other.numbers = numbers;
  other.numbers[&symbol] = number;
  other.leastGroups = leastGroups;
  other.datum = datum;
  other.freeTests = freeTests;
  other.avoidsLargeSize = avoidsLargeSize;
  return other;
}

Scenario Scenario::withoutHost() const {
  Scenario other(*trace, Sizes::Unknown);
  for (auto entry : numbers)
    if (entry.first->kind != Kind::Host)
      other.numbers.insert(entry);
  return other;
}

std::array<int64_t, 3> Scenario::getGroup() {
  std::array<int64_t, 3> group = {};
  for (unsigned axis = 0; axis != 3; ++axis)
    group[axis] = evaluate(trace->getGroup(axis), 0).number;
  return group;
}

Evaluation Scenario::evaluate(Expr value, unsigned lane) {
  if (!value.sum)
    return {Truth::Yes, value.rest[lane]};
  trace->steps += value.sum->terms.size();
  if (getUnknownLanes(*trace, value)[lane])
    return unknown;
  Evaluation total = evaluate(*value.sum, lane);
  total.number = addBounds(total.number, value.rest[lane]);
  return total && !isBounded(total.number) ? unknown : total;
}

Evaluation Scenario::evaluate(const Sum &sum, unsigned lane) {
  const Symbol *symbol = Expr(&sum, 0).getSymbol();
  if (symbol && symbol->range.low[lane] == symbol->range.high[lane])
    return {Truth::Yes, symbol->range.low[lane]};
  bool isKept = symbol || isShared(sum.traits);
  std::pair key(&sum, isShared(sum.traits) ? 0 : lane);
  if (auto known = isKept ? evaluations.find(key) : evaluations.end();
      known != evaluations.end())
    return known->second;
  if (depth == budget::evaluationDepth)
    return unknown;
  Evaluation result;
  if (symbol) {
    llvm::SaveAndRestore nesting(depth, depth + 1);
    result = compute(*symbol, lane);
    if (result && (result.number < symbol->range.low[lane] ||
                   result.number > symbol->range.high[lane]))
      result = unknown;
  } else {
    result = addTerms(sum, lane);
  }
  if (isKept)
    evaluations[key] = result;
  return result;
}

Evaluation Scenario::addTerms(const Sum &sum, unsigned lane) {
  Evaluation total;
  for (const auto &[symbol, factor] : sum.terms) {
    if (factor[lane] == 0)
      continue;
    Evaluation term = evaluate(*symbol->expr.sum, lane);
    if (term.truth == Truth::Unknown)
      return unknown;
    total = {
        std::min(total.truth, term.truth),
        addBounds(total.number, multiplyBounds(term.number, factor[lane]))};
  }
  return total;
}

std::optional<bool> Scenario::decideByRange(const Symbol &test, unsigned lane) {
  if (test.kind != Kind::AtLeastZero)
    return std::nullopt;
  Expr value = test.operands.front();
  Range total = {value.rest[lane], value.rest[lane]};
  for (const auto &[symbol, factor] : value.getTerms()) {
    if (factor[lane] == 0)
      continue;
    Range range = {symbol->range.low[lane], symbol->range.high[lane]};
    if (Evaluation known = evaluate(symbol->expr, lane))
      range = {known.number, known.number};
    if (factor[lane] < 0)
      std::swap(range.low, range.high);
    total = {addBounds(total.low, multiplyBounds(range.low, factor[lane])),
             addBounds(total.high, multiplyBounds(range.high, factor[lane]))};
  }
  if (total.low < 0 && total.high >= 0)
    return std::nullopt;
  return total.low >= 0;
}

Evaluation Scenario::evaluateLeaf(const Symbol &symbol) {
  auto found = numbers.find(&symbol);
  bool isSet = found != numbers.end();
  if (!isSet && (sizes == Sizes::Unknown || symbol.kind == Kind::Counter))
    return unknown;
  int64_t number = isSet ? found->second : 0;
  if (symbol.kind == Kind::GroupCount && !isSet)
    number = std::max(leastGroups[symbol.datum],
                      evaluate(trace->getGroup(symbol.datum), 0).number + 1);
  if (symbol.kind != Kind::Host)
    return {Truth::Yes, number};

  if (!isSet) {
    // Ragged sizes are odd, and far enough apart not to meet by chance.
    number = sizes == Sizes::Round ? 4096 : 4099 + 1226 * (symbol.datum % 16);
    if (!trace->survey.data.getTerm(symbol.datum) &&
        trace->program.hostValues[symbol.datum].kind ==
            program::HostValue::Kind::Bytes)
      number *= 64;
    if ((symbol.traits.sources & FromRange) != 0)
      number = symbol.range.high.offset;
    number = std::min(number, symbol.range.high.offset);
  }
  hostValuesRead[&symbol] = number;
  return {Truth::Yes, number};
}

std::optional<unsigned> Scenario::getSourceLane(const Symbol &shuffled,
                                                unsigned lane) {
  Evaluation source = evaluate(shuffled.operands[1], lane);
  int64_t size = shuffled.datum, base = lane - lane % size;
  if (!source || source.number < 0 || source.number >= size ||
      base + source.number >= trace->algebra.lanes.size())
    return std::nullopt;
  return base + source.number;
}

/// The value of a function of known operands.
static Evaluation apply(const Symbol &symbol, ArrayRef<int64_t> operands) {
  auto known = [](int64_t number) { return Evaluation{Truth::Yes, number}; };
  if (symbol.kind == Kind::Product)
    return known(llvm::accumulate(operands, int64_t(1), multiplyBounds));
  if (symbol.kind == Kind::Wrapped) {
    unsigned width = std::abs(symbol.datum);
    return known(symbol.datum < 0 ? llvm::SignExtend64(operands[0], width)
                                  : operands[0] & llvm::maxUIntN(width));
  }
  if (symbol.kind == Kind::Bits) {
    uint64_t mask = llvm::maxUIntN(operands[3]);
    std::optional<uint64_t> bits =
        program::fold(static_cast<Opcode>(symbol.datum), operands[2],
                      operands[3], operands[0] & mask, operands[1] & mask);
    return bits ? known(*bits) : unknown;
  }
  switch (symbol.kind) {
  case Kind::Quotient:
    return operands[1] > 0
               ? known(llvm::divideFloorSigned(operands[0], operands[1]))
               : unknown;
  case Kind::Remainder:
    return operands[1] > 0 ? known(llvm::mod(operands[0], operands[1]))
                           : unknown;
  case Kind::Minimum:
    return known(std::min(operands[0], operands[1]));
  case Kind::Maximum:
    return known(std::max(operands[0], operands[1]));
  case Kind::Power:
    return operands[0] >= 0 && operands[0] < 32
               ? known(int64_t(1) << operands[0])
               : unknown;
  case Kind::AtLeastZero:
    return known(operands[0] >= 0);
  case Kind::IsZero:
    return known(operands[0] == 0);
  default:
    // Floats that all lanes share are as good as data from the host.
    return {symbol.traits.level == Level::Lane ? Truth::Unknown
                                               : Truth::WithSomeData};
  }
}

void Scenario::noteTest(const Symbol &test, bool isOperandZero) {
  bool isOfSize = policy::isTestOfSize(test);
  needsSpecialValue |= test.kind == Kind::IsZero && isOperandZero;
  if (!tests.insert(&test).second)
    return;
  walkSymbols(test.operands, [&](const Symbol &symbol) {
    if (symbol.kind == Kind::Host && (symbol.traits.sources & FromHost) != 0)
      (isOfSize ? testedAsSize : testedAsMode).insert(&symbol);
    return (symbol.traits.sources & FromHost) != 0;
  });
}

bool Scenario::needsMode() const {
  return needsSpecialValue || avoidsLargeSize ||
         llvm::any_of(testedAsMode, [&](const Symbol *host) {
           return numbers.contains(host) || !testedAsSize.contains(host);
         });
}

void Scenario::addReadings(const Scenario &other) {
  for (auto read : other.hostValuesRead)
    hostValuesRead.insert(read);
  testedAsSize.insert_range(other.testedAsSize);
  testedAsMode.insert_range(other.testedAsMode);
  needsSpecialValue |= other.needsSpecialValue;
}

Evaluation Scenario::compute(const Symbol &symbol, unsigned lane) {
  ArrayRef<Expr> operands = symbol.operands;
  switch (symbol.kind) {
  case Kind::Host:
  case Kind::GroupCount:
  case Kind::Group:
  case Kind::Counter:
    return evaluateLeaf(symbol);
  case Kind::Carried: {
    Evaluation counter = evaluate(operands[0], lane);
    return counter && counter.number == 0 ? evaluate(operands[1], lane)
                                          : unknown;
  }
  case Kind::Both: {
    Truth left = holds(operands[0], lane);
    Truth both =
        left == Truth::No ? left : std::min(left, holds(operands[1], lane));
    return both == Truth::No ? Evaluation() : Evaluation{both, 1};
  }
  case Kind::Choice: {
    Evaluation condition = evaluate(operands[0], lane);
    return condition ? evaluate(operands[condition.number ? 1 : 2], lane)
                     : condition;
  }
  case Kind::Load:
    return evaluateLoad(symbol, lane);
  case Kind::Shuffled: {
    std::optional<unsigned> source = getSourceLane(symbol, lane);
    return source ? evaluate(operands[0], *source) : unknown;
  }
  default:
    break;
  }
  Truth truth = Truth::Yes;
  SmallVector<int64_t, 4> known;
  for (Expr operand : operands) {
    Evaluation evaluation = evaluate(operand, lane);
    truth = std::min(truth, evaluation.truth);
    known.push_back(evaluation.number);
  }
  // One bit of a host value is its own test.
  bool isFlag = symbol.kind == Kind::Remainder && operands[1] == 2 &&
                symbol.traits.level == Level::Dispatch;
  if ((symbol.traits.sources & FromHost) != 0 &&
      (symbol.kind == Kind::IsZero || symbol.kind == Kind::AtLeastZero ||
       isFlag))
    noteTest(symbol, truth == Truth::Yes && known.front() == 0);
  // No data makes `i < word % 4` true in the fifth turn.
  if (truth == Truth::WithSomeData)
    if (std::optional<bool> result = decideByRange(symbol, lane))
      return {Truth::Yes, *result};
  if (symbol.kind == Kind::Opaque && (symbol.traits.sources & FromData) != 0)
    return {Truth::WithSomeData};
  if (truth != Truth::Yes)
    return {truth};
  // The trace takes these operands not to wrap, and here they would.
  for (auto [operand, number] : llvm::zip_equal(operands, known)) {
    if (std::abs(number) <= INT32_MAX || operand.getTypical() > INT32_MAX ||
        llvm::is_contained({Kind::Product, Kind::Wrapped, Kind::Bits},
                           symbol.kind))
      continue;
    walkSymbols(operand, [&](const Symbol &inner) {
      if (inner.kind == Kind::Product)
        for (Expr factor : inner.operands)
          if (factor.getSymbol()->kind == Kind::Host &&
              factor.dependsOn(FromHost))
            tooLarge.insert(factor.getSymbol());
      return inner.isFunction();
    });
    return unknown;
  }
  return apply(symbol, known);
}

Truth Scenario::holds(Expr condition, unsigned lane) {
  Evaluation value = evaluate(condition, lane);
  return value && value.number == 0 ? Truth::No : value.truth;
}

Mask Scenario::findLanes(Expr condition, Truth least) {
  // An evaluation may use the table of lanes, so it cannot run within
  // `generate`.
  LaneTable &lanes = trace->algebra.lanes;
  std::vector<bool> isFound(lanes.size());
  for (unsigned lane = 0; lane != lanes.size(); ++lane)
    isFound[lane] = holds(condition, lane) >= least;
  return lanes.generate([&](unsigned lane) { return isFound[lane]; });
}

Truth Scenario::holdsAsFact(Expr condition, unsigned lane) {
  Truth truth = holds(condition, lane);
  bool isFree = truth == Truth::Unknown &&
                ((sizes != Sizes::Unknown && isLeftToData(condition)) ||
                 condition.dependsOn(freeTests));
  return isFree ? Truth::WithSomeData : truth;
}

Truth Scenario::holds(Guard guard, unsigned lane) {
  if (!guard.mask[lane] || !guard.facts)
    return guard.mask[lane] ? Truth::Yes : Truth::No;
  auto holdAll = [&](bool areShared) {
    Truth truth = Truth::Yes;
    for (const Fact *fact = guard.facts;
         fact && truth != Truth::No && (areShared || !isShared(fact->traits));
         fact = fact->previous)
      if (isShared(fact->condition.getTraits()) == areShared)
        truth = std::min(truth, holdsAsFact(fact->condition, lane));
      else
        ++trace->steps;
    return truth;
  };
  auto known = sharedFacts.find(guard.facts);
  Truth shared = known != sharedFacts.end()
                     ? known->second
                     : sharedFacts[guard.facts] = holdAll(/*areShared=*/true);
  return shared == Truth::No ? shared
                             : std::min(shared, holdAll(/*areShared=*/false));
}

/// Whether `lane` runs all the iterations before the one that the counter
/// names.
Truth Scenario::reaches(const Iteration &iteration, unsigned lane) {
  const Symbol &counter = *iteration.counter.getSymbol();
  int64_t turn = numbers.lookup(&counter);
  if (turn == 0)
    return Truth::Yes;
  if (!iteration.next.mask[lane])
    return Truth::No;
  // A linear test that passes at both ends passes between them.
  Truth truth = Truth::Yes;
  for (const Fact *fact = iteration.next.facts;
       fact && fact != iteration.entry.facts; fact = fact->previous) {
    auto [test, isPositive] = Algebra::getLiteral(fact->condition);
    if (!test || test->kind != Kind::AtLeastZero)
      return Truth::Unknown;
    auto [step, first] =
        trace->algebra.factorOut(test->operands.front(), counter);
    if (std::max(step.getTraits().birth, first.getTraits().birth) >= counter.id)
      return Truth::Unknown;
    Evaluation slope = evaluate(step, lane), start = evaluate(first, lane);
    truth = std::min({truth, slope.truth, start.truth});
    for (int64_t end : {int64_t(0), turn - 1})
      if (slope && start &&
          (addBounds(start.number, multiplyBounds(slope.number, end)) >= 0) !=
              isPositive)
        return Truth::No;
  }
  return truth;
}

Truth Scenario::runs(const Event &event, unsigned lane) {
  ++trace->steps;
  Truth truth = holds(event.guard, lane);
  for (const Iteration *loop = event.iteration; loop && truth != Truth::No;
       loop = loop->outer)
    truth = std::min(truth, reaches(*loop, lane));
  return truth;
}

bool Scenario::isOutOfBounds(const Event &access, unsigned lane) {
  bool isImage = trace->getObject(access).space == Space::Image;
  for (auto [position, form] :
       llvm::enumerate(trace->getAccess(access).indices)) {
    std::optional<Expr> extent = trace->getExtent(access, position);
    Expr index = trace->getIndex(access, position, Reading::Plain);
    if (index.dependsOn(FromHost) && !isImage)
      continue;
    int64_t end =
        extent && extent->isConstant() ? extent->rest.offset : INT64_MAX;
    if (Evaluation side = isImage && extent ? evaluate(*extent, lane) : unknown)
      end = side.number;
    if (Evaluation start = evaluate(index, lane);
        start && (start.number < 0 || start.number + form.span > end))
      return true;
  }
  return false;
}
