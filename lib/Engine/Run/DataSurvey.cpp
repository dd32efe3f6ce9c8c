//===- DataSurvey.cpp - The data that steers a kernel ---------------------===//

#include "Engine/Values/Algebra.h"
#include "Footprints.h"
#include "Survey.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// The operands of `node` with which its value rises and falls.
static ArrayRef<NodeId> getSteadyOperands(const Node &node) {
  switch (node.opcode) {
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Mul:
  case Opcode::MinU:
  case Opcode::MinS:
  case Opcode::MaxU:
  case Opcode::MaxS:
  case Opcode::ExtendU:
  case Opcode::ExtendS:
  case Opcode::Truncate:
    return node.operands;
  case Opcode::DivU:
  case Opcode::DivS:
  case Opcode::Shl:
  case Opcode::ShrU:
  case Opcode::ShrS:
    return node.operands.front();
  case Opcode::Select:
    return ArrayRef(node.operands).drop_front();
  default:
    return {};
  }
}

/// Adds the values that were stored where `part` is read from private memory,
/// as happens when a struct is copied out of a buffer.
static void addCopied(const Survey &survey, const Node &part,
                      SmallVectorImpl<NodeId> &values) {
  const Program &program = survey.program;
  const Access &read = program.getAccess(program[part.operands.front()]);
  std::optional<Footprint> places =
      getFootprint(program, part.operands.front());
  if (program.objects[read.object].space != Space::Private || !places)
    return;
  int64_t first = read.offsetBytes + part.datum * read.partBytes;
  for (NodeId id : survey.getAccesses(read.object)) {
    const Access &write = program.getAccess(program[id]);
    if (write.kind != Access::Kind::Write || !write.indices.empty() ||
        write.partBytes != read.partBytes)
      continue;
    for (auto [position, stored] : llvm::enumerate(program[id].operands))
      if (int64_t lead = write.offsetBytes + position * write.partBytes - first;
          lead == 0 ||
          (lead > 0 && places->stride != 0 && lead % places->stride == 0 &&
           lead / places->stride < places->count))
        values.push_back(stored);
  }
}

void DataSurvey::findIndices(const Survey &survey) {
  const Program &program = survey.program;
  SmallVector<NodeId> pending;
  auto markPending = [&] {
    while (!pending.empty()) {
      NodeId id = pending.pop_back_val();
      const Node &node = program[id];
      if (indices[id] || isLeaf(node.opcode))
        continue;
      indices.set(id);
      llvm::append_range(pending, getSteadyOperands(node));
      if (node.opcode != Opcode::Part)
        continue;
      const Node &owner = program[node.operands.front()];
      if (owner.opcode != Opcode::Access) {
        survey.forEachSource(node,
                             [&](NodeId from) { pending.push_back(from); });
        continue;
      }
      addCopied(survey, node, pending);
      const Access &read = program.getAccess(owner);
      if (program.objects[read.object].space != Space::Workgroup ||
          read.writes() || holders.test(read.object))
        continue;
      // All that is stored in this workgroup object counts as an index too.
      holders.set(read.object);
      for (NodeId other : survey.getAccesses(read.object))
        llvm::append_range(
            pending,
            AccessOperands(program[other], program.getAccess(program[other]))
                .getValues());
    }
  };
  for (const Node &node : program.nodes)
    if (node.opcode == Opcode::Access &&
        program.objects[program.getAccess(node).object].space != Space::Image)
      llvm::append_range(
          pending, AccessOperands(node, program.getAccess(node)).getAddress());
  markPending();
  inAddresses = indices;
  // A ticket that is compared elects one invocation.
  auto isTicket = [&](NodeId id) {
    const Node &node = program[id];
    return node.opcode == Opcode::Part &&
           program[node.operands.front()].opcode == Opcode::Access &&
           drawsTicket(program.getAccess(program[node.operands.front()]));
  };
  for (const Node &node : program.nodes)
    if (isComparison(node.opcode) &&
        llvm::any_of(node.operands,
                     [&](NodeId id) { return isIndex(id) || isTicket(id); }))
      llvm::append_range(pending, node.operands);
  markPending();
}

static bool mayBeWritten(const Survey &survey, NodeId read) {
  const Program &program = survey.program;
  return llvm::any_of(
      survey.getWrites(program.getAccess(program[read]).object),
      [&](NodeId write) { return mayShareBytes(program, read, write); });
}

DataSurvey::DataSurvey(const Survey &survey)
    : indices(survey.program.nodes.size()),
      holders(survey.program.objects.size()), unchanged(indices.size()),
      firstDatum(survey.program.hostValues.size()) {
  using Kind = Formula::Kind;
  const Program &program = survey.program;
  findIndices(survey);
  for (auto [id, object] : llvm::enumerate(program.objects))
    if (object.space == Space::Image)
      terms.push_back({Kind::Robust, ObjectId(id), {}, {0, 1}});
  for (NodeId id : indices.set_bits()) {
    const Node &part = program[id];
    if (part.opcode != Opcode::Part ||
        program[part.operands.front()].opcode != Opcode::Access)
      continue;
    const Access &access = program.getAccess(program[part.operands.front()]);
    if (drawsTicket(access))
      holders.set(access.object);

    if (access.member.empty() || part.width != 8 * access.partBytes ||
        program.objects[access.object].isDescriptorArray ||
        (mayBeWritten(survey, part.operands.front()) && !drawsTicket(access)) ||
        findTerm(Kind::Highest, access.object, access.member))
      continue;
    // Through a pointer, the same bytes may be read as numbers of another kind.
    if (llvm::any_of(survey.getAccesses(access.object), [&](NodeId node) {
          const Access &other = program.getAccess(program[node]);
          return other.member == access.member &&
                 (other.partBytes != access.partBytes ||
                  other.isMemberSigned != access.isMemberSigned ||
                  other.offsetBytes % other.partBytes != 0);
        }))
      continue;
    auto [low, high] =
        Algebra::getRangeOfWidth(part.width, access.isMemberSigned);
    for (Kind kind : {Kind::Highest, Kind::Lowest})
      terms.push_back(
          {kind, access.object, access.member, {low.offset, high.offset}});
    terms.push_back({Kind::Distinct, access.object, access.member, {0, 1}});
    for (NodeId read : survey.getAccesses(access.object))
      if (program.getAccess(program[read]).member == access.member &&
          !mayBeWritten(survey, read))
        unchanged.set(read);
  }
}

std::optional<int64_t> DataSurvey::findTerm(Formula::Kind kind, ObjectId object,
                                            StringRef member) const {
  for (auto [index, term] : llvm::enumerate(terms))
    if (term.kind == kind && term.object == object && term.member == member)
      return firstDatum + index;
  return std::nullopt;
}
