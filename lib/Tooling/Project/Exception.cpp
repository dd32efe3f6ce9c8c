//===- Exception.cpp - A rule that the user has silenced ------------------===//

#include "gpu-validation/Tooling/Exception.h"
#include "gpu-validation/Support/RuleTable.h"

using namespace llvm;
using namespace mlir::gpu_validation;

Expected<std::shared_ptr<Exception>> Exception::parseFlag(StringRef text) {
  auto [id, target] = text.split('@');
  if (Error error = verifyRuleId(id))
    return error;
  auto exception = std::make_shared<Exception>();
  exception->rule = *parseRule(id);
  if (target.empty())
    return exception;
  exception->kernel = target;
  auto [path, line] = target.rsplit(':');
  bool hasLine =
      !line.getAsInteger(10, exception->line) && exception->line != 0;
  // A kernel's name need not be a valid pattern.
  exception->file =
      expectedToOptional(PathPattern::create(hasLine ? path : target));
  exception->isAmbiguous = true;
  return exception;
}

bool Exception::covers(const Result &result, const Finding &finding,
                       function_ref<Place()> getPlace) {
  if (finding.rule != rule)
    return false;
  auto isAtPlace = [&] {
    if (!file && line == 0)
      return !isAmbiguous;
    Place place = getPlace();
    auto isNamed = [&](StringRef path) {
      return !path.empty() && file->matchesEnd(getAbsolutePath(path));
    };
    if (line == 0)
      return isNamed(place.input) || isNamed(place.location.file);
    return place.location.line == line &&
           (file ? isNamed(place.location.file) : !place.isIncluded);
  };
  bool isInKernel = kernel.empty() || kernel == result.kernel;
  if (isAmbiguous ? !isInKernel && !isAtPlace() : !isInKernel || !isAtPlace())
    return false;
  used = true;
  return true;
}

std::string Exception::describe() const {
  std::string text = "'" + getName(rule).str() + "'";
  if (isAmbiguous)
    return text + " in '" + kernel + "'";
  if (!kernel.empty())
    text += " in kernel '" + kernel + "'";
  if (line != 0)
    text += " at line " + std::to_string(line);
  if (file)
    text += " in '" + file->str().str() + "'";
  return text;
}

bool mlir::gpu_validation::isExcepted(
    ArrayRef<std::shared_ptr<Exception>> exceptions, const Result &result,
    const Finding &finding, function_ref<Exception::Place()> getPlace) {
  bool isCovered = false;
  for (const std::shared_ptr<Exception> &exception : exceptions)
    isCovered |= exception->covers(result, finding, getPlace);
  return isCovered;
}
