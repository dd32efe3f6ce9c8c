//===- Demands.cpp - What the dispatch in an example must keep ------------===//

#include "Demands.h"
#include "Engine/Policy.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// The number of elements in the outermost array of `access`.
static Formula countElements(const Program &program, const HostTerms &terms,
                             const Node &access) {
  auto getNumber = [&](NodeId id) {
    return program[id].opcode == Opcode::HostValue
               ? terms.getValue(program[id].datum)
               : Formula(program[id].opcode == Opcode::Constant
                             ? program[id].datum
                             : 1);
  };
  AccessOperands operands(access, program.getAccess(access));
  if (NodeId extent = operands.getExtent(0); extent != noNode)
    return getNumber(extent);
  return Formula::get(
      Formula::Kind::Divide,
      {getNumber(program.objects[program.getAccess(access).object].bytes),
       getNumber(operands.getStride(0))});
}

/// Adds to `claims` that no buffer is empty, unless the host states that it is,
/// and that the numbers of a buffer have room to be distinct where they must.
static void addLeastSizes(std::vector<Formula> &claims, const Program &program,
                          const HostTerms &terms) {
  using Kind = Formula::Kind;
  for (const Node &node : program.nodes) {
    if (node.opcode != Opcode::Access)
      continue;
    const Access &access = program.getAccess(node);
    if (!access.indices.empty() &&
        llvm::is_contained(claims,
                           Formula::getTerm(Kind::Distinct, {access.member})))
      claims.push_back(Formula::get(
          Kind::AtMost,
          {countElements(program, terms, node),
           Formula::get(
               Kind::Add,
               {Formula::getTerm(Kind::Highest, {access.member}), 1})}));
  }
  for (auto [id, host] : llvm::enumerate(program.hostValues))
    if (const Formula &term = terms.getValue(id);
        host.isMemrefLength() && terms.getRange(term).high > 0)
      claims.push_back(Formula::get(Kind::AtLeast, {term, 1}));
}

/// Adds to `claims` that two elements of an array of descriptors are not one,
/// since a run gives each its own memory.
static void addDistinctElements(std::vector<Formula> &claims,
                                const Program &program,
                                const HostTerms &terms) {
  auto getIndex = [&](const program::Object::Element &element) {
    return Formula::get(
        Formula::Kind::Add,
        {element.base ? terms.getValue(*element.base) : Formula(0),
         element.offset});
  };
  for (auto [id, object] : llvm::enumerate(program.objects))
    for (const program::Object &other :
         ArrayRef(program.objects).take_front(id))
      if (object.element && other.element &&
          object.element->array == other.element->array &&
          object.element->base != other.element->base)
        claims.push_back(
            Formula::get(Formula::Kind::Unequal, {getIndex(*object.element),
                                                  getIndex(*other.element)}));
}

std::vector<Formula> engine::getDemands(std::vector<Formula> conditions,
                                        const Program &program,
                                        const HostTerms &terms) {
  addLeastSizes(conditions, program, terms);
  addDistinctElements(conditions, program, terms);
  return conditions;
}

/// The sizes that the host has not stated to be larger than modest.
static SmallVector<Formula> getOpenSizes(const Program &program,
                                         const HostTerms &terms) {
  SmallVector<Formula> sizes;
  for (auto [id, host] : llvm::enumerate(program.hostValues))
    if (const Formula &term = terms.getValue(id);
        host.kind != program::HostValue::Kind::Scalar &&
        terms.getRange(term).low <= policy::getModestSize(term))
      sizes.push_back(term);
  return sizes;
}

std::vector<Formula> engine::addModestSizes(std::vector<Formula> claims,
                                            const Program &program,
                                            const HostTerms &terms) {
  for (const Formula &size : getOpenSizes(program, terms))
    claims.push_back(Formula::get(Formula::Kind::AtMost,
                                  {size, policy::getModestSize(size)}));
  return claims;
}

HostValues engine::cutToModestSizes(HostValues values, const Program &program,
                                    const HostTerms &terms) {
  for (const Formula &size : getOpenSizes(program, terms))
    values.set(size, std::min(values.get(size), policy::getModestSize(size)));
  return values;
}
