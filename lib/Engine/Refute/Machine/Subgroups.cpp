//===- Subgroups.cpp - Operations of several invocations ------------------===//

#include "Interpreter.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::engine::machine {

void Interpreter::forEachTeam(
    Scope scope, llvm::function_ref<void(Lanes, unsigned, unsigned)> visit) {
  unsigned size = scope == Scope::Invocation ? 1
                  : scope == Scope::Subgroup ? experiment.subgroupSize
                                             : laneCount;
  for (Lanes rest = active; !rest.empty();) {
    unsigned begin = rest.front() / size * size;
    unsigned end = begin + std::min(size, laneCount - begin);
    Lanes team = rest.take_while([&](unsigned lane) { return lane < end; });
    visit(team, begin, end);
    rest = rest.drop_front(team.size());
  }
}

unsigned Interpreter::findAbsent(Lanes team, unsigned begin) {
  for (unsigned lane : team) {
    if (lane != begin)
      break;
    ++begin;
  }
  return begin;
}

void Interpreter::checkCooperation(NodeId id, Scope scope) {
  forEachTeam(scope, [&](Lanes team, unsigned begin, unsigned end) {
    if (team.size() != end - begin)
      ledger.report(makeAbsence(Kind::PartialCooperation, id, team.front(),
                                findAbsent(team, begin)));
  });
}

void Interpreter::runClaim(NodeId id) {
  const Node &node = program[id];
  NodeId operand = node.operands[0];
  bool isCluster = node.datum == int64_t(program::LaneClaim::ClusterSize);
  uint64_t size = experiment.subgroupSize;
  for (unsigned lane : active) {
    const Value &value = rows[operand][lane];
    uint64_t claimed = value.getBits(program[operand].width);
    if (isCluster ? claimed > size : claimed != size)
      ledger.report(makeIncident(Kind::WrongLaneCount, id, lane,
                                 value.getBasis(), claimed, size));
  }
}

static int64_t getSourceLane(program::ShuffleKind kind, int64_t lane,
                             int64_t amount, int64_t size) {
  switch (kind) {
  case program::ShuffleKind::Index:
    return amount;
  case program::ShuffleKind::Xor:
    return lane ^ amount;
  case program::ShuffleKind::Up:
    return lane - amount;
  case program::ShuffleKind::Down:
    return lane + amount;
  case program::ShuffleKind::Rotate:
    return (lane + amount) % size;
  }
  llvm_unreachable("unknown kind of shuffle");
}

void Interpreter::runShuffle(NodeId id, Lanes team, unsigned begin,
                             unsigned end) {
  const Node &node = program[id];
  for (unsigned lane : team) {
    const Value &amount = rows[node.operands[1]][lane];
    int64_t source =
        getSourceLane(program::ShuffleKind(node.datum), lane - begin,
                      uint32_t(amount.number), experiment.subgroupSize);
    Value result;
    if (source < 0 || source >= end - begin) {
      result.mark = ledger.spoil(makeIncident(
          Kind::MissingLane, id, lane, amount.getBasis(), source, end - begin));
    } else if (team.size() != end - begin &&
               !llvm::binary_search(team, begin + source)) {
      Occurrence absence =
          makeAbsence(Kind::InactiveLane, id, lane, begin + source);
      absence.incident.number = source;
      absence.basis |= amount.getBasis();
      result.mark = ledger.spoil(absence);
    } else {
      result = rows[node.operands[0]][begin + source];
      restOn(result, amount.getBasis() | paths[begin + source].basis);
    }
    result.basis |= amount.basis;
    result.mark = ledger.unite(result.mark, amount.mark);
    rows[id][lane] = result;
  }
}

static uint64_t getIdentity(Opcode combiner, unsigned width) {
  switch (combiner) {
  case Opcode::Mul:
    return 1;
  case Opcode::And:
  case Opcode::MinU:
    return UINT64_MAX;
  case Opcode::MinS:
    return llvm::maxIntN(width);
  case Opcode::MaxS:
    return llvm::minIntN(width);
  default:
    return 0;
  }
}

void Interpreter::runReduce(NodeId id, Lanes team, unsigned begin) {
  using Reduction = program::Reduction;
  const Node &node = program[id];
  const Reduction &reduction = program.reductions[node.datum];
  uint64_t cluster = laneCount;
  Basis basis = 0;
  if (NodeId operand = node.operands[1]; program[operand].width != 0) {
    const Value &size = rows[operand][team.front()];
    basis = size.getBasis();
    if (size.number < 1 || size.number > experiment.subgroupSize)
      basis |= onDoubt;
    else
      cluster = size.number;
  }

  Row inputs = rows[node.operands[0]], results = rows[id];
  while (!team.empty()) {
    uint64_t end = begin + (((team.front() - begin) / cluster + 1) * cluster);
    Lanes members = team.take_while([&](unsigned lane) { return lane < end; });
    team = team.drop_front(members.size());
    Value total = Value::fromBits(getIdentity(reduction.combiner, node.width),
                                  node.width);
    total.basis = reduction.combiner == Opcode::Opaque ? onGuess : 0;
    for (unsigned lane : members) {
      Value before = total;
      total = apply(reduction.combiner, node.width, node.width, before,
                    inputs[lane]);
      results[lane] =
          reduction.kind == Reduction::Kind::ExclusiveScan ? before : total;
    }
    for (unsigned lane : members) {
      if (reduction.kind == Reduction::Kind::Whole)
        results[lane] = total;
      restOn(results[lane], basis);
    }
  }
}

void Interpreter::runSubgroupOperation(NodeId id) {
  const Node &node = program[id];
  Scope scope = node.opcode == Opcode::Reduce
                    ? program.reductions[node.datum].scope
                    : Scope::Subgroup;
  forEachTeam(scope, [&](Lanes team, unsigned begin, unsigned end) {
    if (node.opcode == Opcode::Shuffle)
      return runShuffle(id, team, begin, end);

    Value common;
    if (node.opcode == Opcode::Reduce) {
      runReduce(id, team, begin);
    } else if (node.opcode == Opcode::BroadcastFirst) {
      common = rows[node.operands[0]][team.front()];
    } else if (node.opcode == Opcode::Ballot) {
      for (unsigned lane : team) {
        if ((lane - begin) / 32 != node.datum)
          continue;
        Value vote = rows[node.operands[0]][lane];
        vote.number <<= (lane - begin) % 32;
        common = apply(Opcode::Or, 32, 32, common, vote);
      }
    }

    // The result also depends on who takes part.
    Basis basis = 0;
    for (unsigned lane = begin; pathsBasis != 0 && lane != end; ++lane)
      basis |= paths[lane].basis;
    for (unsigned lane : team) {
      Value &result = rows[id][lane];
      if (node.opcode == Opcode::Elect)
        result = {lane == team.front()};
      else if (node.opcode != Opcode::Reduce)
        result = common;
      restOn(result, basis);
    }
  });
}

} // namespace mlir::gpu_validation::engine::machine
