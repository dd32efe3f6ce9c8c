//===- Limits.cpp - Limits on what is read --------------------------------===//

#include "Limits.h"
#include "gpu-validation/Kernel/Kernel.h"

using namespace mlir::gpu_validation;
using llvm::Twine;

llvm::StringRef mlir::gpu_validation::abbreviate(llvm::StringRef name) {
  size_t length = 1024;
  // Cut between two characters of UTF-8.
  while (length > 0 && length < name.size() && (name[length] & 0xC0) == 0x80)
    --length;
  return name.take_front(length);
}

llvm::Error mlir::gpu_validation::makeError(const Twine &place,
                                            const Twine &message) {
  return llvm::createStringError(place + ": " + message);
}

/// Each constant that a number rests on counts as a fact, since reports and
/// stored imports name it there.
static size_t countFacts(const Kernel &kernel) {
  const Needs &needs = kernel.needs;
  size_t count = 1 + kernel.declarations.size() + needs.faults.size() +
                 needs.features.size() + needs.subgroups.size() +
                 needs.versions.size() + needs.stageUses.size();
  auto add = [&](const auto &facts, auto... numbers) {
    for (const auto &fact : facts)
      count += (1 + ... + (fact.*numbers).defaults.count());
  };
  add(needs.workgroupVariables, &WorkgroupVariable::std430Bytes);
  add(needs.privateVariables, &PrivateVariable::bytes);
  add(needs.bindings, &Binding::count, &Binding::bytes);
  add(needs.pushConstants, &PushConstants::bytes);
  add(needs.amounts, &StageAmount::value);
  for (const MatrixUse &use : needs.matrices)
    count += 1 + use.constants.size();
  return count + kernel.getInvocations().defaults.count();
}

llvm::Error FileLimits::admit(const Kernel &kernel) {
  factCount += countFacts(kernel);
  if (!reach.isSpent() && factCount <= maxFacts)
    return llvm::Error::success();
  return makeError(file, "the entry points together are over the limit of " +
                             Twine(maxFacts) + " facts or " +
                             Twine(maxReachSteps) +
                             " references; split them among several files");
}
