//===- Cases.cpp - A proof for each number of one host value --------------===//

#include "Cases.h"
#include "Engine/Budgets.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static Formula getSingleGroup(unsigned axis) {
  return Formula::get(Formula::Kind::Equal, {Formula::getGroups(axis), 1});
}

std::optional<Cases> Cases::find(const Ledger &ledger, const Survey &survey,
                                 const HostTerms &terms) {
  const Program &program = survey.program;
  Cases fewest;
  for (const Condition &condition : ledger.conditions) {
    for (unsigned axis = 0; axis != 3; ++axis) {
      if (condition.formula != getSingleGroup(axis) || !survey.readsGroup(axis))
        continue;
      fewest.singleAxes.push_back(axis);
      fewest.origin = condition.origin;
    }
    if (llvm::none_of(condition.goals, [](Goal goal) {
          return goal.property == Property::LocalBounds;
        }))
      continue;
    ArrayRef<Formula> sides = condition.formula.getOperands();
    if (condition.formula.getKind() != Formula::Kind::AtMost ||
        sides[1].getKind() != Formula::Kind::Number)
      continue;
    int64_t last = sides[1].getNumber();
    for (size_t id = 0; id != program.hostValues.size(); ++id)
      if (terms.getValue(id) == sides[0] && last > 0 &&
          last <= (fewest.value ? fewest.last : budget::lastCase))
        std::tie(fewest.value, fewest.last, fewest.origin) =
            std::tuple(id, last, condition.origin);
  }
  if (!fewest.value && fewest.singleAxes.empty())
    return std::nullopt;
  return fewest;
}

/// Whether `address` is cut by a mask or a divisor that is no number.
static bool hasOpenMask(Expr address) {
  bool has = false;
  walkSymbols(address, [&](const Symbol &symbol) {
    has |= (symbol.kind == Symbol::Kind::Bits ||
            symbol.kind == Symbol::Kind::Remainder) &&
           symbol.operands[0].isUniform() != symbol.operands[1].isUniform() &&
           symbol.operands[0].isConcrete() != symbol.operands[1].isConcrete() &&
           !symbol.operands[1].isConstant();
    return symbol.isFunction();
  });
  return has;
}

/// Whether `program` has `x & (n - 1)`, which shows that `n` is meant to be a
/// power of two.
static bool masksByPowers(const Program &program) {
  auto isPredecessor = [&](NodeId id) {
    const Node &node = program[id];
    if (node.opcode != Opcode::Sub && node.opcode != Opcode::Add)
      return false;
    const Node &amount = program[node.operands[1]];
    return amount.opcode == Opcode::Constant &&
           llvm::SignExtend64(amount.datum, amount.width) ==
               (node.opcode == Opcode::Sub ? 1 : -1);
  };
  return llvm::any_of(program.nodes, [&](const Node &node) {
    return node.opcode == Opcode::And &&
           llvm::any_of(node.operands, isPredecessor);
  });
}

std::optional<Cases> Cases::findNetwork(Trace &trace) {
  if (!masksByPowers(trace.program))
    return std::nullopt;
  Cases cases;
  llvm::SmallSetVector<const Symbol *, 2> sizes;
  for (const Event &event : trace.events) {
    if (event.kind != Event::Kind::Access ||
        trace.getObject(event).space != Space::Workgroup ||
        event.value.dependsOn(FromData | FromLocal) ||
        !hasOpenMask(event.value))
      continue;
    cases.origin = trace.program[event.node].origin;
    // The size may appear only in the test of a loop around the access. A test
    // of another host value, such as a mode, makes this give up, since other
    // modes may need other sizes.
    SmallVector<Expr> inputs = {event.value};
    for (Expr test : engine::getConditions(event.guard.facts))
      if (test.getTraits().level == Level::Dispatch)
        inputs.push_back(test);
    walkSymbols(inputs, [&](const Symbol &symbol) {
      if (symbol.kind == Symbol::Kind::Host && symbol.expr.dependsOn(FromHost))
        sizes.insert(&symbol);
      return symbol.isFunction() || symbol.kind == Symbol::Kind::Carried;
    });
  }
  if (sizes.size() != 1 || trace.survey.data.getTerm(sizes.front()->datum))
    return std::nullopt;
  cases.value = sizes.front()->datum;
  cases.arePowersOfTwo = true;
  cases.last = llvm::bit_floor(uint64_t(
      std::min<int64_t>(budget::elementsOfLane * trace.algebra.lanes.size(),
                        sizes.front()->range.high.offset)));
  return cases;
}

void Cases::state(int64_t number, Dispatch &dispatch) const {
  if (value)
    dispatch.hostValues[*value] = {number, number};
  for (unsigned axis : singleAxes)
    dispatch.groups[axis] = 1;
}

void Cases::add(int64_t number, Property property, const Ledger &ledger) {
  for (const Condition *condition : ledger.getConditions(property))
    needs[{property, condition->formula}].push_back(number);
}

void Cases::addFault(int64_t number, Ledger::Entry fault,
                     const HostTerms &terms) {
  Witness witness = *fault.finding.witness;
  witness.values.emplace_back(terms.getValue(*value), number);
  fault.finding.witness = std::make_shared<const Witness>(std::move(witness));
  if (fault.finding.getCertainty() == Certainty::Certain)
    fault.finding.setCertainty(Certainty::Possible);
  faults.push_back(std::move(fault));
}

std::vector<Condition> Cases::getConditions(Property property,
                                            const HostTerms &terms) const {
  std::vector<Condition> conditions;
  auto need = [&](Formula claim) {
    conditions.push_back({std::move(claim), origin, {{property}}});
  };
  auto compare = [&](Formula::Kind relation, int64_t number) {
    return Formula::get(relation, {terms.getValue(*value), number});
  };
  for (unsigned axis : singleAxes)
    need(getSingleGroup(axis));
  if (value)
    need(compare(Formula::Kind::AtMost, last));
  if (value && terms.getRange(terms.getValue(*value)).low < first)
    need(compare(Formula::Kind::AtLeast, first));
  if (arePowersOfTwo)
    need(Formula::get(Formula::Kind::Equal,
                      {Formula::get(Formula::Kind::Remainder,
                                    {int64_t(1) << 31, terms.getValue(*value)}),
                       0}));
  for (const auto &[key, numbers] : needs) {
    if (key.first != property)
      continue;
    // What several cases need is asked of all, which keeps the list short.
    need(numbers.size() > 1 || !value
             ? key.second
             : Formula::get(Formula::Kind::Or,
                            {compare(Formula::Kind::Unequal, numbers.front()),
                             key.second}));
  }
  return conditions;
}
