//===- LoopSurvey.cpp - What the body of a loop holds ---------------------===//

#include "Engine/Budgets.h"
#include "Survey.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir::gpu_validation::engine;

/// What `next` adds to `part` or takes from it, or none.
static NodeId findStep(const Program &program, NodeId part, NodeId next) {
  const Node *node = &program[next];
  // Unrolled code adds several times.
  while (node->opcode == Opcode::Add || node->opcode == Opcode::Sub) {
    if (node->operands[0] == part)
      return node->operands[1];
    if (node->operands[1] == part && node->opcode == Opcode::Add)
      return node->operands[0];
    node = &program[node->operands[0]];
  }
  return noNode;
}

/// The number of buffers in a ring that `node` may choose among, or zero.
static unsigned getRingSize(const Program &program, const Node &node,
                            unsigned most) {
  if (node.opcode != Opcode::And && !isDivision(node.opcode))
    return 0;
  const Node &right = program[node.operands[1]];
  uint64_t size = right.datum + (node.opcode == Opcode::And ? 1 : 0);
  bool isQuotient = node.opcode == Opcode::DivU || node.opcode == Opcode::DivS;
  return right.opcode == Opcode::Constant && node.width != 1 && size >= 2 &&
                 size <= (isQuotient ? 2 : most)
             ? size
             : 0;
}

const LoopSurvey &Survey::getLoop(NodeId loop) {
  auto [entry, isNew] = loops.try_emplace(loop);
  LoopSurvey &survey = entry->second;
  if (!isNew)
    return survey;

  for (NodeId id = loop + 1; program[id].opcode == Opcode::Part; ++id) {
    LoopSurvey::Part &part = survey.parts.emplace_back(LoopSurvey::Part{id});
    auto getNext = [&](NodeId exit) {
      return program[exit].operands[program[id].datum];
    };
    if (!getExits(loop).empty() &&
        llvm::all_equal(llvm::map_range(getExits(loop), getNext)))
      part.next = getNext(getExits(loop).front());
    part.step = findStep(program, id, part.next);
  }

  bool hasSync = llvm::any_of(
      llvm::ArrayRef(program.nodes).slice(loop, program[loop].datum - loop),
      [](const Node &node) { return node.opcode == Opcode::Sync; });
  survey.hasBarrier = survey.isLocal = hasSync;
  survey.longestPeriod = hasSync ? budget::copyPeriod : budget::period;

  // These are computed from the loop's parts and from constants alone.
  llvm::BitVector counts(program.nodes.size());
  for (NodeId id = loop + 1; id != program[loop].datum; ++id) {
    const Node &node = program[id];
    auto isCount = [&](NodeId input) { return input == loop || counts[input]; };
    counts[id] = llvm::any_of(node.operands, isCount) &&
                 llvm::all_of(node.operands, [&](NodeId input) {
                   return isCount(input) || isConstant(input);
                 });
    survey.hasBarrier |= node.opcode == Opcode::Barrier;
    survey.usesOtherLanes |= usesOtherLanes(node);
    survey.hasUnreadCode |= node.opcode == Opcode::Unread;
    survey.isLocal |=
        node.opcode == Opcode::Barrier || node.opcode == Opcode::Shuffle;
    if (unsigned size = slice.getCore()[id]
                            ? getRingSize(program, node, survey.longestPeriod)
                            : 0;
        size == 2 || counts[id])
      survey.ring = std::max(survey.ring, size);
    if (node.opcode != Opcode::Access)
      continue;
    const Access &access = program.getAccess(node);
    Space space = program.objects[access.object].space;
    survey.isLocal |= space == Space::Private || space == Space::Workgroup;
    survey.writesSharedMemory |= access.writes() && space != Space::Private;
    if (access.writes())
      survey.written.push_back(access.object);
  }
  llvm::sort(survey.written);
  survey.written.erase(llvm::unique(survey.written), survey.written.end());
  findInputs(loop, survey);
  findTests(loop, survey);
  return survey;
}

void Survey::findInputs(NodeId loop, LoopSurvey &survey) const {
  for (NodeId id = loop; id != program[loop].datum && survey.isQuiet; ++id) {
    const Node &node = program[id];
    ArrayRef<NodeId> operands = node.operands;
    if (node.opcode == Opcode::Access) {
      const Access &access = program.getAccess(node);
      survey.isQuiet = program.objects[access.object].space == Space::Private &&
                       !slice.follows(access.object) && !isReset(program, node);
      if (!llvm::is_contained(survey.scratch, access.object))
        survey.scratch.push_back(access.object);
      operands = AccessOperands(node, access).getAddress();
    } else {
      survey.isQuiet = !usesOtherLanes(node) &&
                       (!slice.contains(id) || isPure(node.opcode) ||
                        node.opcode >= Opcode::If) &&
                       !getDivider(id);
    }
    for (NodeId operand : operands)
      if (slice.contains(id) && slice.contains(operand) && operand < loop &&
          !isLeaf(program[operand].opcode))
        survey.inputs.push_back(operand);
  }
}

void Survey::findTests(NodeId loop, LoopSurvey &survey) {
  SmallVector<NodeId> conditions;
  llvm::BitVector changes(program[loop].datum - loop);
  for (NodeId id = loop + 1; id != program[loop].datum; ++id) {
    const Node &node = program[id];
    auto isChanging = [&](NodeId operand) {
      return operand == loop || (operand > loop && changes[operand - loop]);
    };
    changes[id - loop] = llvm::any_of(node.operands, isChanging);
    if (node.opcode == Opcode::Part && node.operands.front() != loop &&
        program[node.operands.front()].opcode == Opcode::Block)
      forEachSource(node, [&](NodeId source) {
        changes[id - loop] = changes[id - loop] || isChanging(source);
      });
    if (node.opcode != Opcode::If)
      continue;
    // An `if` that skips an exit from the loop decides as much as one that
    // takes it.
    NodeId target = program[node.datum - 1].datum;
    if (reaches[id] > loop && reaches[target] > loop)
      continue;
    conditions.push_back(node.operands.front());
    NodeId otherwise = program[program[parents[id]].datum - 1].datum;
    bool leaves = departures[id] < loop || otherwise < loop ||
                  (target > loop && departures[target] < loop);
    if (leaves && (changes[id - loop] || conditions.size() == 1))
      testedLoops[id] = loop;
  }
  followTests(loop, std::move(conditions), survey);
}

/// Finds what in the loop the conditions in `pending` depend on.
void Survey::followTests(NodeId loop, SmallVector<NodeId> pending,
                         LoopSurvey &survey) {
  llvm::DenseSet<NodeId> seen;
  auto follow = [&](NodeId id) { pending.push_back(id); };
  auto followConditionsOf = [&](NodeId id, NodeId outermost) {
    for (id = parents[id]; id > outermost; id = parents[id])
      if (program[id].opcode == Opcode::If)
        follow(program[id].operands.front());
  };
  while (!pending.empty()) {
    NodeId id = pending.pop_back_val();
    if (id <= loop || id > program[loop].datum || !seen.insert(id).second)
      continue;
    const Node &node = program[id];
    if (node.opcode == Opcode::Part &&
        program[node.operands.front()].opcode != Opcode::Access) {
      NodeId owner = node.operands.front();
      if (owner == loop)
        survey.parts[id - loop - 1].isTested = true;
      forEachSource(node, follow);
      for (NodeId exit : getExits(owner))
        followConditionsOf(exit, owner);
      continue;
    }
    llvm::for_each(node.operands, follow);
    survey.isSelfContained &=
        node.opcode != Opcode::Unknown && !usesOtherLanes(node);
    if (node.opcode != Opcode::Access || !program.getAccess(node).reads())
      continue;

    const Access &access = program.getAccess(node);
    Space space = program.objects[access.object].space;
    survey.testedReads.push_back(id);
    survey.isSelfContained &=
        !access.isAtomic() && !survey.hasUnreadCode &&
        (space == Space::Private
             ? !llvm::is_contained(survey.written, access.object)
             : !isWritten(access.object));
    for (NodeId write : writes[access.object]) {
      if (isResource(space) || write < loop || write > program[loop].datum)
        continue;
      follow(write);
      followConditionsOf(write, loop);
    }
  }
}
