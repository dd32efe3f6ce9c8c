//===- Rules.cpp - The manual of rules ------------------------------------===//

#include "Guides.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace mlir::gpu_validation;

const RuleGuide &mlir::gpu_validation::getGuide(Rule rule) {
  for (ArrayRef<RuleGuide> guides : {getDeviceGuides(), getProgramGuides(),
                                     getMemoryGuides(), getProjectGuides()})
    for (const RuleGuide &guide : guides)
      if (guide.rule == rule)
        return guide;
  llvm_unreachable("every rule has a guide");
}

/// `text` as the failing or the passing example has it.
static std::string getVariant(const RuleGuide &guide, StringRef text,
                              bool passing) {
  text = text.trim();
  return passing ? join(split(text, guide.fault), guide.mend) : text.str();
}

/// The table has each new rule at its end, whatever its family.
static SmallVector<Rule> getRulesByFamily() {
  SmallVector<Rule> rules(getRules());
  sort(rules, [](Rule left, Rule right) {
    return std::pair(getFamily(left), left) <
           std::pair(getFamily(right), right);
  });
  return rules;
}

void mlir::gpu_validation::printRuleList(raw_ostream &os) {
  for (Rule rule : getRulesByFamily())
    os << left_justify(getName(rule), 27)
       << left_justify(getFamilyName(rule), 12) << getSummary(rule) << '\n';
}

void mlir::gpu_validation::printRule(Rule rule, raw_ostream &os) {
  const RuleGuide &guide = getGuide(rule);
  os << "### " << getName(rule) << "\n\n"
     << getSummary(rule) << ".\n\n"
     << guide.explanation.trim() << "\n";
  for (bool passing : {false, true}) {
    os << (passing ? "\nThis passes" : "\nThis fails");
    if (!guide.options.empty())
      os << " with `" << getVariant(guide, guide.options, passing) << "`";
    os << ":\n\n```" << guide.language << "\n"
       << getVariant(guide, guide.example, passing) << "\n```\n";
  }
}

void mlir::gpu_validation::printRulesAsJSON(ArrayRef<Rule> rules,
                                            raw_ostream &os) {
  json::Array entries;
  for (Rule rule : rules) {
    const RuleGuide &guide = getGuide(rule);
    auto example = [&](bool passing) {
      return json::Object{
          {"options", getVariant(guide, guide.options, passing)},
          {"input", getVariant(guide, guide.example, passing)}};
    };
    entries.push_back(json::Object{{"id", getName(rule)},
                                   {"family", getFamilyName(rule)},
                                   {"summary", getSummary(rule)},
                                   {"explanation", guide.explanation.trim()},
                                   {"failing", example(false)},
                                   {"passing", example(true)}});
  }
  json::OStream(os, /*IndentSize=*/2)
      .value(json::Object{{"version", 1}, {"rules", std::move(entries)}});
  os << '\n';
}

void mlir::gpu_validation::printRuleReference(raw_ostream &os) {
  SmallVector<Rule> rules = getRulesByFamily();
  os << "# Rules\n\n`gpu-validate rules RULE` prints an entry of this page. "
        "Its examples run as tests,\nwith `--strict`.\n\n"
     << "| Rule | Family | Raised when |\n|---|---|---|\n";
  for (Rule rule : rules)
    os << "| [`" << getName(rule) << "`](#" << getName(rule) << ") | "
       << getFamilyName(rule) << " | " << getSummary(rule) << " |\n";
  std::string family;
  for (Rule rule : rules) {
    if (std::exchange(family, getFamilyName(rule)) != getFamilyName(rule))
      os << "\n## The " << family << " family\n";
    printRule(rule, os << '\n');
  }
}
