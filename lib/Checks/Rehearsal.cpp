//===- Rehearsal.cpp - One dispatch of the host, run on plain numbers -----===//

#include "Rehearsal.h"
#include "Engine/Prove/Bounds.h"
#include "Engine/Refute/Incidents.h"
#include "Engine/Refute/Testimony.h"
#include "Engine/Run/Influence.h"

using namespace mlir::gpu_validation;
using engine::Experiment;
using engine::Incident;
using engine::Influence;
using program::HostValue;
using program::NodeId;

/// The steps of one rehearsal, which take some tens of milliseconds, and those
/// that it gets once the budget is spent.
static constexpr size_t maxRehearsalSteps = 6'000'000,
                        leastRehearsalSteps = 200'000;
/// A size or an extent that the dispatch leaves open.
static constexpr int64_t roomySize = int64_t{1} << 30;

namespace {
class Rehearser {
public:
  Rehearser(const program::Program &program, const engine::Dispatch &dispatch);
  /// Whether `incident` happens whatever the dispatch leaves open.
  bool isSettled(const Incident &incident) const;
  Finding describe(const Incident &incident) const;
  bool involvesSubgroups(const Incident &incident) const;

  Experiment experiment;

private:
  std::optional<int64_t> findNumber(program::HostValueId id) const;
  bool isOpen(const program::Node &node) const;
  void chooseGroups();

  const program::Program &program;
  const engine::Dispatch &dispatch;
  engine::Survey survey;
  engine::Influences influences;
  /// The one cause is a number that the dispatch leaves open.
  Influence openNumbers;
};
} // namespace

std::optional<int64_t> Rehearser::findNumber(program::HostValueId id) const {
  auto stated = dispatch.hostValues.find(id);
  if (stated == dispatch.hostValues.end() || !stated->second.isPoint())
    return std::nullopt;
  return stated->second.low;
}

bool Rehearser::isOpen(const program::Node &node) const {
  if (node.opcode == program::Opcode::HostValue)
    return !findNumber(node.datum);
  std::optional<unsigned> axis = getAxis(node, program::Position::GroupCountX);
  return axis && !dispatch.groups[*axis];
}

/// The last workgroup is the likeliest to overrun, and the neighbours of the
/// first to race with it.
void Rehearser::chooseGroups() {
  std::array<int64_t, 3> last = {};
  for (auto [count, id, stated] :
       llvm::zip_equal(experiment.groupCounts, last, dispatch.groups))
    id = (count = stated.value_or(1)) - 1;
  experiment.groups = {last};
  for (const std::array<int64_t, 3> &group :
       {std::array<int64_t, 3>{},
        {std::min<int64_t>(last[0], 1), 0, 0},
        {0, std::min<int64_t>(last[1], 1), 0},
        {0, 0, std::min<int64_t>(last[2], 1)}})
    if (!llvm::is_contained(experiment.groups, group))
      experiment.groups.push_back(group);
}

Rehearser::Rehearser(const program::Program &program,
                     const engine::Dispatch &dispatch)
    : program(program), dispatch(dispatch), survey(program),
      influences(survey, dispatch),
      openNumbers(survey, [&](NodeId id) { return isOpen(program[id]); }) {
  experiment.workgroupSize = *dispatch.workgroupSize;
  experiment.subgroupSize = dispatch.subgroupSize;
  experiment.definesNegativeRemainders = dispatch.definesNegativeRemainders;
  for (auto [id, value] : llvm::enumerate(program.hostValues)) {
    int64_t usual = value.kind == HostValue::Kind::Scalar ? 1 : roomySize;
    if (auto stated = dispatch.hostValues.find(id);
        stated != dispatch.hostValues.end())
      usual = std::clamp(usual, stated->second.low, stated->second.high);
    experiment.hostValues.push_back(usual);
  }
  chooseGroups();
}

bool Rehearser::isSettled(const Incident &incident) const {
  bool isOverrun = incident.kind == Incident::Kind::OutOfBounds;
  if (incident.restsOnGuess || (isOverrun && incident.limit == roomySize))
    return false;
  // Zeros make any scatter race, and are no index that counts from one. But an
  // access that they take past the end is suspect.
  if (incident.restsOnData &&
      (!isOverrun || !llvm::isUInt<31>(incident.number)))
    return false;
  for (NodeId id : {incident.actor.node, incident.other.node}) {
    if (id == program::noNode)
      continue;
    const program::Access &access = program.getAccess(program[id]);
    program::AccessOperands operands(program[id], access);
    Influence::Set open = openNumbers.ofPath(id);
    for (size_t position = 0; position != access.indices.size(); ++position) {
      open |= openNumbers.ofValue(operands.getIndex(position)) |
              openNumbers.ofValue(operands.getStride(position));
      if (NodeId extent = operands.getExtent(position);
          program[extent].opcode != program::Opcode::HostValue)
        open |= openNumbers.ofValue(extent);
    }
    if (open != 0)
      return false;
  }
  return true;
}

bool Rehearser::involvesSubgroups(const Incident &incident) const {
  return llvm::any_of(std::array{incident.actor.node, incident.other.node},
                      [&](NodeId id) {
                        return id != program::noNode &&
                               influences.subgroups.ofAddress(program, id) != 0;
                      });
}

Finding Rehearser::describe(const Incident &incident) const {
  const program::Node &node = program[incident.actor.node];
  const program::Access &access = program.getAccess(node);
  const program::Object &object = program.objects[access.object];
  bool isRace = incident.kind == Incident::Kind::Race;
  Witness witness = {isRace ? Witness::Kind::Race : Witness::Kind::OutOfBounds};
  Influence::Set defaults = 0;
  for (const Incident::Actor &actor : {incident.actor, incident.other}) {
    if (actor.node == program::noNode)
      continue;
    witness.parties.push_back(
        engine::makeParty(program, dispatch, actor.node, actor.lane,
                          experiment.groups[actor.group]));
    defaults |= influences.defaults.ofAddress(program, actor.node);
  }
  witness.defaults = influences.getConstants(defaults);
  witness.variable = engine::getVariable(program, access);
  witness.element = incident.element;
  witness.needsData = incident.restsOnData;
  witness.involvesSubgroups = involvesSubgroups(incident);
  if (!isRace) {
    witness.number = incident.number;
    witness.limit = incident.limit;
    witness.measure =
        incident.isInBytes ? Witness::Measure::Bytes : Witness::Measure::Index;
  } else if (incident.other.node != incident.actor.node) {
    witness.hints = {
        {Hint::Kind::OtherAccess, program[incident.other.node].origin}};
  }

  Finding finding = {isRace ? Rule::DataRace : Rule::OutOfBounds};
  finding.origin = node.origin;
  finding.property = isRace ? engine::getRaceProperty(object.space)
                            : engine::getBoundsProperty(object.space);
  if (witness.needsData || !witness.defaults.empty())
    finding.setCertainty(Certainty::Possible);
  finding.witness = std::make_shared<const Witness>(std::move(witness));
  return finding;
}

static bool mayBreak(const program::Program &program, const Incident &incident,
                     Property property) {
  if (incident.kind == Incident::Kind::Uninitialized)
    return property == Property::Initialization;
  if (incident.kind != Incident::Kind::Race)
    return true;
  const program::Access &access =
      program.getAccess(program[incident.actor.node]);
  return property ==
         engine::getRaceProperty(program.objects[access.object].space);
}

Rehearsal mlir::gpu_validation::rehearse(
    const program::Program &program, const engine::Dispatch &dispatch,
    llvm::ArrayRef<program::ObjectId> fragileImages, Budget &steps) {
  if (!dispatch.workgroupSize)
    return {};
  Rehearser rehearser(program, dispatch);
  rehearser.experiment.steps =
      steps.isSpent() ? leastRehearsalSteps : maxRehearsalSteps;
  // The machine lets any image be robust, and holds a buffer to its extents.
  std::optional<program::Program> strict;
  if (!fragileImages.empty())
    strict = program;
  for (program::ObjectId id : fragileImages)
    strict->objects[id].space = program::Space::Buffer;
  engine::Run run =
      engine::execute(strict ? *strict : program, rehearser.experiment);
  steps.spend(run.steps);

  Rehearsal rehearsal;
  if (run.isComplete)
    llvm::append_range(rehearsal.kept, allProperties);
  for (const Incident &incident : run.incidents) {
    bool isOverrun = incident.kind == Incident::Kind::OutOfBounds;
    bool doesHarm = engine::doesHarm(program, incident);
    if (doesHarm || isOverrun)
      llvm::erase_if(rehearsal.kept, [&](Property property) {
        return mayBreak(program, incident, property);
      });
    if (!doesHarm || (!isOverrun && incident.kind != Incident::Kind::Race) ||
        !rehearser.isSettled(incident))
      continue;
    rehearsal.findings.push_back(rehearser.describe(incident));
    rehearsal.dependsOnSubgroupSize |= rehearser.involvesSubgroups(incident);
  }
  return rehearsal;
}

llvm::BitVector
mlir::gpu_validation::findSteeringValues(const program::Program &program,
                                         const Finding &finding) {
  engine::Survey survey(program);
  Influence values(survey, [&](NodeId id) {
    return program[id].opcode == program::Opcode::HostValue
               ? Influence::getBit(program[id].datum)
               : 0;
  });
  Influence::Set steering = 0;
  for (auto [id, node] : llvm::enumerate(program.nodes))
    if (node.origin == finding.origin ||
        llvm::any_of(finding.witness->parties,
                     [&, &node = node](const Party &party) {
                       return party.origin == node.origin;
                     }))
      steering |= node.opcode == program::Opcode::Access
                      ? values.ofAddress(program, id)
                      : values.ofExecution(id);
  llvm::BitVector steers;
  for (size_t id = 0; id != program.hostValues.size(); ++id)
    steers.push_back((steering & Influence::getBit(id)) != 0);
  return steers;
}
