//===- Exception.cpp - A rule that the user has silenced ------------------===//

#include "gpu-validation/Tooling/Exception.h"
#include "gpu-validation/Support/RuleTable.h"
#include "llvm/ADT/StringExtras.h"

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

bool Exception::covers(Rule broken, StringRef inKernel, const Place &place) {
  if (broken != rule)
    return false;
  auto isAtPlace = [&] {
    if (!file && line == 0)
      return !isAmbiguous;
    auto isNamed = [&](StringRef path) {
      return !path.empty() && file->matchesEnd(path);
    };
    if (line == 0)
      return isNamed(place.input) || isNamed(place.location.file);
    return place.location.line == line &&
           (file ? isNamed(place.location.file) : !place.isIncluded);
  };
  bool isInKernel = kernel.empty() || kernel == inKernel;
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

void ExceptionList::add(std::shared_ptr<Exception> exception) {
  if (groups.empty() || groups.back().use_count() != 1)
    groups.push_back(std::make_shared<Group>());
  Group &group = *groups.back();
  SmallVector<std::string> words;
  if (exception->file)
    append_range(words, exception->file->getPlainParts());
  if (exception->line != 0)
    words.push_back(utostr(exception->line));
  if (exception->isAmbiguous)
    group.byWord[exception->kernel].push_back(exception.get());
  else if (!exception->kernel.empty())
    words.push_back(exception->kernel);
  auto *rarest = min_element(words, [&](StringRef left, StringRef right) {
    size_t uses = group.byWord[left].size();
    return uses < group.byWord[right].size();
  });
  group.byWord[words.empty() ? "" : *rarest].push_back(exception.get());
  group.exceptions.push_back(std::move(exception));
}

bool ExceptionList::covers(Rule rule, StringRef kernel,
                           function_ref<Exception::Place()> getPlace) const {
  if (empty())
    return false;
  Exception::Place place = getPlace ? getPlace() : Exception::Place();
  std::string line = utostr(place.location.line);
  SmallVector<StringRef, 32> words{"", kernel, line};
  for (std::string *path : {&place.input, &place.location.file})
    if (!path->empty())
      StringRef(*path = getAbsolutePath(*path))
          .split(words, '/', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  bool isCovered = false;
  for (const std::shared_ptr<Group> &group : groups)
    for (StringRef word : words)
      if (auto found = group->byWord.find(word); found != group->byWord.end())
        for (Exception *exception : found->second)
          isCovered |= exception->covers(rule, kernel, place);
  return isCovered;
}

std::vector<const Exception *> ExceptionList::getAll() const {
  std::vector<const Exception *> all;
  for (const std::shared_ptr<Group> &group : groups)
    for (const std::shared_ptr<Exception> &exception : group->exceptions)
      all.push_back(exception.get());
  return all;
}
