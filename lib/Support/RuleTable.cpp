//===- RuleTable.cpp - What the table says of each rule -------------------===//

#include "gpu-validation/Support/RuleTable.h"
#include "gpu-validation/Support/Spelling.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
struct RuleRow {
  StringLiteral id;
  Family family;
  StringLiteral familyName;
  StringLiteral summary;
};
} // namespace

static const RuleRow &getRow(Rule rule) {
  static constexpr RuleRow rows[] = {
#define RULE(name, id, family, summary) {id, Family::family, #family, summary},
#include "gpu-validation/Support/Rules.def"
  };
  return rows[to_underlying(rule)];
}

ArrayRef<Rule> gpu_validation::getRules() {
  static constexpr Rule rules[] = {
#define RULE(name, ...) Rule::name,
#include "gpu-validation/Support/Rules.def"
  };
  return rules;
}

StringRef gpu_validation::getName(Rule rule) { return getRow(rule).id; }

Family gpu_validation::getFamily(Rule rule) { return getRow(rule).family; }

std::string gpu_validation::getFamilyName(Rule rule) {
  return getRow(rule).familyName.lower();
}

StringRef gpu_validation::getSummary(Rule rule) { return getRow(rule).summary; }

std::optional<Rule> gpu_validation::parseRule(StringRef name) {
  for (Rule rule : getRules())
    if (getName(rule) == name)
      return rule;
  return std::nullopt;
}

Error gpu_validation::verifyRuleId(StringRef id) {
  if (parseRule(id))
    return Error::success();
  StringRef nearest = findNearestName(
      id, map_to_vector(getRules(), [](Rule rule) { return getName(rule); }));
  return createStringError("unknown rule '" + id + "'; did you mean '" +
                           nearest + "'?");
}
