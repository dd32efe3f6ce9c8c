//===- Testimony.cpp - The parts of a witness -----------------------------===//

#include "Testimony.h"
#include "Machine.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

Party engine::makeParty(const Program &program, const Dispatch &dispatch,
                        NodeId node, unsigned lane,
                        std::array<int64_t, 3> workgroup,
                        Party::Action action) {
  Party party = {action};
  party.lane = lane;
  party.workgroup = workgroup;
  party.origin = program[node].origin;
  if (const auto &size = dispatch.workgroupSize) {
    auto [x, y, z] = *size;
    party.invocation = {lane % x, lane / x % y, lane / x / y};
  }
  if (program[node].opcode == Opcode::Access && action == Party::Action::Run) {
    const Access &access = program.getAccess(program[node]);
    party.action = access.writes() ? Party::Action::Write : Party::Action::Read;
    party.isAtomic = access.isAtomic();
  }
  return party;
}

Party engine::makeParty(Scenario &scenario, NodeId node, unsigned lane,
                        Party::Action action) {
  Trace &trace = scenario.getTrace();
  return makeParty(trace.program, trace.dispatch, node, lane,
                   scenario.getGroup(), action);
}

NamedObject engine::getVariable(const program::Object &object) {
  return {object.name, object.space, object.binding};
}

NamedObject engine::getVariable(const Program &program, const Access &access) {
  NamedObject variable = getVariable(program.objects[access.object]);
  variable.name = program.getName(access);
  return variable;
}

void engine::setElement(Witness &witness, Scenario &scenario,
                        const Event &event, unsigned lane, int64_t bytesIn) {
  Trace &trace = scenario.getTrace();
  const Access &access = trace.getAccess(event);
  witness.variable = getVariable(trace.program, access);
  SmallVector<int64_t, 2> element;
  // A copy leaves out of the witness the values that only an index reads.
  auto evaluate = [&](Expr index) {
    Scenario copy = scenario;
    Evaluation result = copy.evaluate(index, lane);
    return copy.hostValuesRead.size() == scenario.hostValuesRead.size()
               ? result
               : Evaluation{Truth::Unknown};
  };
  if (isFlat(trace.program, trace.program[event.node])) {
    if (Evaluation byte = evaluate(event.value))
      witness.element = {llvm::divideFloorSigned(
          byte.number +
              std::min<int64_t>(bytesIn, (access.parts - 1) * access.partBytes),
          int64_t(access.partBytes))};
    return;
  }
  for (auto [position, form] : llvm::enumerate(access.indices)) {
    if (form.isCheckOnly)
      continue;
    Reading reading = form.isSigned ? Reading::Signed : Reading::Unsigned;
    Evaluation index = evaluate(trace.getIndex(event, position, reading));
    if (!index)
      return;
    if (Expr stride = event.operands[3 * position + 2];
        form.span > 1 && stride.isConstant() && stride.rest.offset > 0)
      index.number +=
          std::min<int64_t>(bytesIn / stride.rest.offset, form.span - 1);
    element.push_back(index.number);
  }
  witness.element = std::move(element);
}

void engine::setValues(Witness &witness, Scenario &scenario,
                       const HostTerms &terms) {
  auto read = llvm::to_vector(scenario.hostValuesRead);
  llvm::sort(read, [](auto &left, auto &right) {
    return left.first->datum < right.first->datum;
  });
  for (auto [symbol, number] : read)
    witness.values.emplace_back(terms.getTerm(*symbol), number);
  std::array<int64_t, 3> group = scenario.getGroup();
  for (unsigned axis = 0; axis != 3; ++axis)
    if (!scenario.getTrace().dispatch.groups[axis])
      witness.values.emplace_back(
          Formula::getGroups(axis),
          std::max(group[axis] + 1, scenario.leastGroups[axis]));
}
