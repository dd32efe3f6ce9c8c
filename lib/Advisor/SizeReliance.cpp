//===- SizeReliance.cpp - Whether a kernel is written for its size --------===//
//
// A kernel is free to change its size if its invocations do not cooperate, and
// see their position only as `group id * workgroup size + local id`.
//
//===----------------------------------------------------------------------===//

#include "SizeReliance.h"

#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Kernel/LinearForm.h"
#include "gpu-validation/Kernel/Opcodes.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

namespace {
/// Looks at the positions along one axis.
class AxisReader {
public:
  /// A global index may have the number `spelledSize` in place of the size.
  AxisReader(const Program &program, ArrayRef<LinearForm> forms, unsigned axis,
             std::optional<uint64_t> spelledSize)
      : program(program), forms(forms), axis(axis), spelledSize(spelledSize) {}

  /// Why the operands of a node show more than a global index, if they do.
  std::optional<StringRef> findReliance(NodeId id) const;

private:
  bool is(NodeId atom, Position x) const {
    return getAxis(program[atom], x) == axis;
  }
  /// Whether `atom` is the group id times the workgroup size.
  bool isGroupStart(NodeId atom) const;
  std::optional<StringRef> findReliance(const LinearForm &form) const;

  const Program &program;
  ArrayRef<LinearForm> forms;
  unsigned axis;
  std::optional<uint64_t> spelledSize;
};
} // namespace

bool AxisReader::isGroupStart(NodeId atom) const {
  const Node &node = program[atom];
  if (node.opcode != Opcode::Mul)
    return false;
  NodeId left = forms[node.operands[0]].getAtom();
  NodeId right = forms[node.operands[1]].getAtom();
  return (is(left, Position::GroupX) && is(right, Position::SizeX)) ||
         (is(right, Position::GroupX) && is(left, Position::SizeX));
}

std::optional<StringRef>
AxisReader::findReliance(const LinearForm &form) const {
  // The coefficients wrap, as the integers that they describe do.
  uint64_t localIds = 0, groupIds = 0, groupStarts = 0;
  for (auto [atom, coefficient] : form.terms) {
    if (is(atom, Position::GroupCountX))
      return "it uses the number of workgroups";
    if (is(atom, Position::SizeX))
      return "it uses the workgroup size";
    if (is(atom, Position::LocalX))
      localIds += coefficient;
    if (is(atom, Position::GroupX))
      groupIds += coefficient;
    if (isGroupStart(atom))
      groupStarts += coefficient;
  }
  uint64_t unmatched = localIds - groupStarts;
  if (spelledSize ? groupIds == unmatched * *spelledSize
                  : groupIds == 0 && unmatched == 0)
    return std::nullopt;
  if (localIds == 0)
    return "it uses the id of its workgroup";
  return groupIds == 0 ? "it uses its position within the workgroup"
                       : "it multiplies the id of its workgroup by a constant";
}

std::optional<StringRef> AxisReader::findReliance(NodeId id) const {
  // A sum is judged as a whole, where something else uses it.
  if (forms[id].getAtom() != id || isGroupStart(id))
    return std::nullopt;
  for (NodeId operand : program[id].operands)
    if (std::optional<StringRef> reason = findReliance(forms[operand]))
      return reason;
  return std::nullopt;
}

/// Why `node` may make invocations depend on each other, if it may.
static std::optional<StringRef> findCooperation(const Program &program,
                                                const Node &node) {
  if ((node.opcode == Opcode::Barrier &&
       program.barriers[node.datum].waitsFor != Scope::Invocation) ||
      (node.opcode == Opcode::Sync && program.syncs[node.datum].usesBarrier()))
    return "its invocations wait for each other";
  if (node.opcode == Opcode::Unread &&
      program.unread[node.datum].mayHoldHazards)
    return "part of it could not be read";
  return std::nullopt;
}

/// Whether the program writes to a buffer and never asks where it runs.
static bool runsOnce(const Program &program) {
  return llvm::any_of(program.accesses,
                      [&](const Access &access) {
                        return access.writes() &&
                               program.objects[access.object].space ==
                                   Space::Buffer;
                      }) &&
         llvm::none_of(program.nodes, [](const Node &node) {
           return node.opcode == Opcode::Position;
         });
}

std::optional<Clue>
gpu_validation::findSizeReliance(const Kernel &kernel, WorkgroupSize own,
                                 WorkgroupSize other,
                                 std::array<bool, 3> isRewritten) {
  for (const WorkgroupVariable &variable : kernel.needs.workgroupVariables)
    if (!variable.perInvocation)
      return Clue{variable.location, "its invocations share workgroup memory"};
  if (!kernel.needs.subgroups.empty())
    return Clue{kernel.needs.subgroups.front().location,
                "it depends on how invocations form subgroups"};
  if (!kernel.behaviour && kernel.form == Kernel::Form::Source)
    return Clue{kernel.location, "its code could not be read"};
  if (!kernel.behaviour)
    return std::nullopt;

  const Program &program = kernel.behaviour->program;
  if (own.getTotal() == 1 && runsOnce(program))
    return Clue{kernel.location,
                "it has one invocation, whose work any others would repeat"};
  std::vector<LinearForm> forms = matchLinearForms(program);
  SmallVector<AxisReader, 3> axes;
  for (unsigned axis = 0; axis < 3; ++axis)
    if (own[axis] != other[axis])
      axes.emplace_back(program, forms, axis,
                        isRewritten[axis] ? std::optional(own[axis])
                                          : std::nullopt);
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    std::optional<StringRef> reason = findCooperation(program, node);
    for (const AxisReader &axis : axes)
      if (!reason)
        reason = axis.findReliance(id);
    if (reason)
      return Clue{kernel.behaviour->locate(node.origin.place), reason->str()};
  }
  return std::nullopt;
}
