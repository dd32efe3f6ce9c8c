//===- HostPrograms.cpp - A kernel as it runs for one host ----------------===//

#include "HostPrograms.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::HostValueId;
using program::Node;
using program::NodeId;
using program::Opcode;
using Term = Formula::Kind;

/// Definitions may nest, so this limits their number and with it their depth.
static constexpr size_t maxDefinedValues = 64;

std::shared_ptr<const Behaviour>
gpu_validation::joinBuffers(const HostScope &scope, ArrayRef<Formula> claims) {
  llvm::IntEqClasses ranges(scope.program.objects.size());
  auto isPlainBuffer = [&](std::optional<program::ObjectId> id) {
    return id && scope.program.objects[*id].space == program::Space::Buffer &&
           !scope.program.objects[*id].isDescriptorArray;
  };
  for (const Formula &claim : claims) {
    if (claim.getKind() != Term::Same)
      continue;
    auto first = scope.findObject(claim.getNames()[0]);
    auto second = scope.findObject(claim.getNames()[1]);
    if (isPlainBuffer(first) && isPlainBuffer(second))
      ranges.join(*first, *second);
  }

  // A size that the host gives is the range's, and a type's is only its least.
  const program::Program &program = scope.program;
  auto getSize = [&](program::ObjectId id) {
    const Node &size = program[program.objects[id].bytes];
    return std::pair(size.opcode == Opcode::HostValue,
                     size.opcode == Opcode::Constant ? size.datum : INT64_MAX);
  };
  auto largest =
      llvm::to_vector(llvm::seq<program::ObjectId>(program.objects.size()));
  for (program::ObjectId id : llvm::seq(program.objects.size()))
    if (program::ObjectId &best = largest[ranges.findLeader(id)];
        getSize(best) < getSize(id))
      best = id;

  std::shared_ptr<Behaviour> joined;
  for (auto [index, own] : llvm::enumerate(program.accesses)) {
    program::ObjectId kept = largest[ranges.findLeader(own.object)];
    if (kept == own.object)
      continue;
    if (!joined)
      joined = std::make_shared<Behaviour>(*scope.kernel.behaviour);
    std::vector<std::string> &aliases = joined->program.objects[kept].aliases;
    aliases.push_back(scope.program.getName(own));
    joined->program.accesses[index].object = kept;
    joined->program.accesses[index].variable = aliases.size();
    if (NodeId size = program.objects[own.object].bytes;
        program[size].opcode == Opcode::HostValue)
      joined->program.nodes[size] = program[program.objects[kept].bytes];
  }
  return joined ? joined : scope.kernel.behaviour;
}

/// Whether the reader took some number in a buffer never to change.
static bool hasScalarsInBuffers(const program::Program &program) {
  llvm::SmallDenseSet<HostValueId> members;
  for (const program::Object &object : program.objects)
    members.insert_range(llvm::make_second_range(object.members));
  return llvm::any_of(llvm::enumerate(program.hostValues), [&](auto each) {
    return each.value().kind == program::HostValue::Kind::Scalar &&
           !each.value().argument && !members.contains(each.index());
  });
}

namespace {
/// Computes host values from others, at the start of the kernel's body. Sums
/// and products give the right 32 bits even if they wrap on the way.
class Definer {
public:
  Definer(const HostScope &scope, ArrayRef<Formula> claims);
  /// Returns whether that changes `program`.
  bool rewrite(program::Program &program);

private:
  static constexpr unsigned width = 32;
  std::optional<HostValueId> findScalar(const Formula &term) const;
  bool isPolynomial(const Formula &number) const;
  bool propose(const Formula &term, const Formula &value);

  NodeId add(Opcode opcode, ArrayRef<NodeId> operands, int64_t datum = 0) {
    nodes.push_back(
        {opcode, width, false, SmallVector<NodeId, 2>(operands), datum});
    return nodes.size() - 1;
  }
  NodeId emit(const Formula &number);
  NodeId emitValue(HostValueId id);

  const HostScope &scope;
  std::map<HostValueId, Formula> definitions;
  /// The values that leave a known remainder: a positive divisor, and that
  /// rest.
  std::map<HostValueId, std::pair<int64_t, int64_t>> factors;
  std::vector<Node> nodes;
  /// The node that stands for each host value.
  std::map<HostValueId, NodeId> meanings;
};
} // namespace

std::optional<HostValueId> Definer::findScalar(const Formula &term) const {
  std::optional<HostValueId> id = scope.findValue(term);
  if (!id)
    return std::nullopt;
  const program::HostValue &value = scope.program.hostValues[*id];
  return value.kind == program::HostValue::Kind::Scalar && value.width == width
             ? id
             : std::nullopt;
}

bool Definer::isPolynomial(const Formula &number) const {
  Term kind = number.getKind();
  if (kind == Term::Add || kind == Term::Subtract || kind == Term::Multiply)
    return llvm::all_of(number.getOperands(), [&](const Formula &operand) {
      return isPolynomial(operand);
    });
  return kind == Term::Number || findScalar(number);
}

bool Definer::propose(const Formula &term, const Formula &value) {
  std::optional<HostValueId> id = findScalar(term);
  return id && definitions.size() != maxDefinedValues && isPolynomial(value) &&
         !getTerms(value).empty() && definitions.emplace(*id, value).second;
}

Definer::Definer(const HostScope &scope, ArrayRef<Formula> claims)
    : scope(scope) {
  for (const Formula &claim : claims) {
    if (claim.getKind() != Term::Equal)
      continue;
    ArrayRef<Formula> sides = claim.getOperands();
    if (propose(sides[0], sides[1]) || propose(sides[1], sides[0]) ||
        sides[0].getKind() != Term::Remainder ||
        sides[1].getKind() != Term::Number)
      continue;
    // The quotient is taken without a sign.
    std::optional<HostValueId> id = findScalar(sides[0].getOperands()[0]);
    const Formula &factor = sides[0].getOperands()[1];
    if (id && factor.getKind() == Term::Number && factor.getNumber() > 1 &&
        llvm::isUInt<31>(factor.getNumber()) &&
        (!scope.program.hostValues[*id].isSigned ||
         llvm::isPowerOf2_64(factor.getNumber())))
      factors[*id] =
          std::max(factors[*id], {factor.getNumber(), sides[1].getNumber()});
  }
}

NodeId Definer::emit(const Formula &number) {
  if (number.getKind() == Term::Number)
    return add(Opcode::Constant, {}, uint32_t(number.getNumber()));
  if (number.isTerm())
    return emitValue(*findScalar(number));
  NodeId left = emit(number.getOperands()[0]);
  return add(number.getKind() == Term::Add        ? Opcode::Add
             : number.getKind() == Term::Subtract ? Opcode::Sub
                                                  : Opcode::Mul,
             {left, emit(number.getOperands()[1])});
}

NodeId Definer::emitValue(HostValueId id) {
  auto [meaning, isNew] = meanings.try_emplace(id);
  NodeId &node = meaning->second;
  if (!isNew)
    return node;
  // Where values define one another, the first stays what it is.
  node = add(Opcode::HostValue, {}, id);
  if (auto definition = definitions.find(id); definition != definitions.end())
    return node = emit(definition->second);
  if (auto factor = factors.find(id); factor != factors.end()) {
    auto [number, rest] = factor->second;
    NodeId divisor = emit(number);
    node = add(Opcode::Mul, {add(Opcode::DivU, {node, divisor}), divisor});
    if (rest != 0)
      node = add(Opcode::Add, {node, emit(rest)});
  }
  return node;
}

bool Definer::rewrite(program::Program &program) {
  auto isDefined = [&](const Node &node) {
    return node.opcode == Opcode::HostValue && !node.isIndex &&
           (definitions.count(node.datum) != 0 ||
            factors.count(node.datum) != 0);
  };
  if (llvm::none_of(program.nodes, isDefined))
    return false;
  auto body = llvm::find_if(program.nodes, [](const Node &node) {
    return node.opcode == Opcode::Block;
  });
  nodes.assign(program.nodes.begin(), std::next(body));
  size_t start = nodes.size();
  for (const Node &node : program.nodes)
    if (isDefined(node))
      emitValue(node.datum);

  size_t added = nodes.size() - start;
  auto shift = [&](NodeId id) -> NodeId {
    return id < start ? id : id + added;
  };
  for (Node node : llvm::drop_begin(program.nodes, start)) {
    for (NodeId &operand : node.operands)
      operand = isDefined(program[operand]) ? meanings[program[operand].datum]
                                            : shift(operand);
    nodes.push_back(std::move(node));
  }
  for (Node &node : nodes)
    if (node.opcode >= Opcode::If && node.opcode <= Opcode::End)
      node.datum = shift(node.datum);
  for (program::Object &object : program.objects)
    object.bytes = shift(object.bytes);
  program.nodes = std::move(nodes);
  return true;
}

std::shared_ptr<const Behaviour>
gpu_validation::buildInClaims(const HostScope &scope,
                              ArrayRef<Formula> claims) {
  std::shared_ptr<const Behaviour> joined = hasScalarsInBuffers(scope.program)
                                                ? scope.kernel.behaviour
                                                : joinBuffers(scope, claims);
  auto defined = std::make_shared<Behaviour>(*joined);
  if (!Definer(scope, claims).rewrite(defined->program))
    return joined == scope.kernel.behaviour ? nullptr : joined;
  assert(!errorToBool(verify(defined->program)) && "the rewrite broke a rule");
  return defined;
}
