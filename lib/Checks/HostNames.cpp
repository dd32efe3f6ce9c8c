//===- HostNames.cpp - What assumptions may name --------------------------===//

#include "gpu-validation/Checks/HostNames.h"
#include "Judge.h"
#include "Statements.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Support/Spelling.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::HostValue;

std::string gpu_validation::formatBinding(uint32_t set, uint32_t binding) {
  return (Twine(set) + ":" + Twine(binding)).str();
}

SmallVector<std::string, 3> gpu_validation::getNames(const HostValue &value) {
  return value.getNames();
}

SmallVector<std::string, 3>
gpu_validation::getNames(const program::Object &object, const Kernel &kernel) {
  SmallVector<std::string, 3> names;
  if (object.space != program::Space::Buffer && !object.binding)
    return names;
  if (!object.name.empty())
    names.push_back(object.name);
  if (!object.binding)
    return names;
  auto [set, number] = *object.binding;
  names.push_back(formatBinding(set, number));
  // The report may call it by the name of its block, or of an alias.
  for (const Binding &binding : kernel.needs.bindings)
    if (binding.set == set && binding.binding == number &&
        !binding.name.empty())
      names.push_back(binding.name);
  return names;
}

void HostNames::addRelations(const Kernel &kernel, const Assumptions &inForce) {
  HostScope scope(kernel, inForce.constants);
  for (HostScope::Name &name : scope.getKnownNames())
    names.insert(std::move(name));
  for (const Relation &relation : inForce.relations)
    for (const Formula &claim : getConjuncts(relation.formula))
      if (scope.knows(claim))
        applied.insert(claim.str());
  if (conflict.empty())
    conflict = findConflict(scope, inForce);
}

HostNames::HostNames(ArrayRef<Kernel> kernels, const Assumptions &inForce) {
  for (const Kernel &kernel : kernels) {
    hasStoredImport |= isStoredImport(kernel);
    if (!kernel.behaviour)
      continue;
    if (!inForce.relations.empty())
      addRelations(kernel, inForce);
    const program::Program &program = kernel.behaviour->program;
    for (const HostValue &value : program.hostValues)
      for (std::string &name : getNames(value))
        values.insert(
            {std::move(name), getRange(value).low, getRange(value).high});
    for (const program::Object &object : program.objects)
      for (std::string &name : getNames(object, kernel))
        buffers.insert(std::move(name));
    // A buffer that the kernel binds and never touches has no object.
    for (const Binding &binding : kernel.needs.bindings) {
      if (binding.kind != Binding::Kind::StorageBuffer &&
          binding.kind != Binding::Kind::UniformBuffer)
        continue;
      buffers.insert(formatBinding(binding.set, binding.binding));
      if (!binding.name.empty())
        buffers.insert(binding.name);
    }
  }
}

void HostNames::append(const HostNames &other) {
  values.insert(other.values.begin(), other.values.end());
  buffers.insert(other.buffers.begin(), other.buffers.end());
  names.insert(other.names.begin(), other.names.end());
  applied.insert(other.applied.begin(), other.applied.end());
  if (conflict.empty())
    conflict = other.conflict;
  hasStoredImport |= other.hasStoredImport;
}

/// Completes "no kernel has", in the order of `HostScope::Sort`.
static constexpr StringLiteral sortNames[] = {
    "an integer argument, push constant or uniform named",
    "the specialization constant",
    "the buffer or image",
    "a buffer or a member of integers named",
    "a member named",
    "an array named"};

/// The error for an assumption that names none of `candidates`.
static llvm::Error refuseName(const Assumption &assumption, StringRef what,
                              ArrayRef<StringRef> candidates,
                              bool hasStoredImport) {
  std::string message = (assumption.spelling + ": no kernel has " + what +
                         " '" + assumption.name + "'")
                            .str();
  if (!candidates.empty())
    message += ("; did you mean '" +
                findNearestName(assumption.name, candidates) + "'?")
                   .str();
  else if (hasStoredImport)
    message += "; a stored import holds no code, so check the shader itself";
  return llvm::createStringError(message);
}

llvm::Error HostNames::verifyValue(const Assumption &assumption) const {
  bool isFound = false;
  for (auto value = values.lower_bound({assumption.name, INT64_MIN, INT64_MIN});
       value != values.end() && value->name == assumption.name; ++value) {
    isFound = true;
    if (assumption.low < value->low || assumption.high > value->high)
      return llvm::createStringError(
          assumption.spelling + ": '" + assumption.name +
          "' holds only the numbers from " + Twine(value->low) + " to " +
          Twine(value->high));
  }
  if (isFound)
    return llvm::Error::success();
  SmallVector<StringRef> candidates;
  for (const IntegerName &value : values)
    candidates.push_back(value.name);
  return refuseName(assumption, sortNames[0], candidates, hasStoredImport);
}

llvm::Error HostNames::verifyClaim(const Formula &claim,
                                   StringRef spelling) const {
  std::set<Formula> terms = getTerms(claim);
  if (terms.empty() || applied.count(claim.str()) != 0)
    return llvm::Error::success();
  for (const Formula &term : terms) {
    for (const HostScope::Name &name : HostScope::getNeededNames(term)) {
      if (names.count(name) != 0)
        continue;
      SmallVector<StringRef> candidates;
      for (const auto &[sort, known] : names)
        if (sort == name.first)
          candidates.push_back(known);
      return refuseName({name.second, 0, 0, spelling.str()},
                        sortNames[llvm::to_underlying(name.first)], candidates,
                        hasStoredImport);
    }
  }
  // A claim about group counts alone needs no kernel.
  if (llvm::all_of(terms, [](const Formula &term) {
        return term.getKind() == Formula::Kind::Groups;
      }))
    return llvm::Error::success();
  return llvm::createStringError(
      spelling + ": no one kernel has all the names in " + claim.str());
}

llvm::Error HostNames::verify(const Assumptions &assumptions) const {
  for (const Assumption &assumption : assumptions.values)
    if (llvm::Error error = verifyValue(assumption))
      return error;
  for (const Assumption &assumption : assumptions.bufferBytes)
    if (buffers.count(assumption.name) == 0)
      return refuseName(assumption, "the buffer",
                        llvm::to_vector_of<StringRef>(buffers),
                        hasStoredImport);
  for (const Relation &relation : assumptions.relations)
    for (const Formula &claim : getConjuncts(relation.formula))
      if (llvm::Error error = verifyClaim(claim, relation.spelling))
        return error;
  if (!conflict.empty())
    return llvm::createStringError(conflict);
  return llvm::Error::success();
}

llvm::Error gpu_validation::verifyAssumptions(const Assumptions &assumptions,
                                              ArrayRef<Kernel> kernels) {
  if (assumptions.empty())
    return llvm::Error::success();
  return HostNames(kernels, assumptions).verify(assumptions);
}
