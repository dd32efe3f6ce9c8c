//===- HostNames.cpp - What assumptions may name --------------------------===//

#include "gpu-validation/Checks/HostNames.h"
#include "Dispatches.h"
#include "Judge.h"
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

HostNames::HostNames(ArrayRef<Kernel> kernels) {
  for (const Kernel &kernel : kernels) {
    hasStoredImport |= isStoredImport(kernel);
    if (!kernel.behaviour)
      continue;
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
  hasStoredImport |= other.hasStoredImport;
}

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
  SmallVector<StringRef> names;
  for (const IntegerName &value : values)
    names.push_back(value.name);
  return refuseName(assumption,
                    "an integer argument, push constant or uniform named",
                    names, hasStoredImport);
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
  return llvm::Error::success();
}

llvm::Error gpu_validation::verifyAssumptions(const Assumptions &assumptions,
                                              ArrayRef<Kernel> kernels) {
  if (assumptions.empty())
    return llvm::Error::success();
  return HostNames(kernels).verify(assumptions);
}
