//===- LayoutChecks.cpp - The host's layouts against the kernel's ---------===//

#include "Judge.h"
#include "Statements.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// A note shows no more members and stretches of padding than this.
static constexpr size_t maxLayoutLinesShown = 32;

/// Notes the members of the struct, or of the array's element, with `term`.
static void noteLayout(Finding &finding, const Formula &term,
                       const HostScope::Placement &placement) {
  bool isStride = term.getKind() == Formula::Kind::Stride;
  Field shown = *placement.field;
  if (isStride) {
    // An element is shown as a struct that is as large as the stride.
    const Field &element = placement.field->parts.front();
    if (element.kind == Field::Kind::Struct)
      shown = element;
    shown.kind = Field::Kind::Struct;
    shown.bytes = placement.bytes;
  }
  std::vector<std::string> lines = describeLayout(shown);
  llvm::erase_if(lines, [](StringRef line) { return line.starts_with(" "); });
  if (lines.size() > maxLayoutLinesShown) {
    lines.resize(maxLayoutLinesShown);
    lines.emplace_back("and more");
  }
  addNote(finding, placement.location,
          Twine(isStride ? "each element of '" : "the struct with '") +
              term.getNames().front() + "' has " + llvm::join(lines, "; "));
}

static void checkLayout(Judge &judge, const HostScope &scope,
                        const Formula &claim) {
  if (!isAboutLayouts(claim) || !scope.knows(claim) ||
      holds(scope.bind(claim), {}))
    return;
  std::set<Formula> terms = getTerms(claim);
  std::vector<std::string> facts;
  for (const Formula &term : terms)
    facts.push_back(
        (term.getKind() == Formula::Kind::Stride ? "the elements of '" : "'") +
        term.getNames().front() +
        (term.getKind() == Formula::Kind::Stride ? "' at a stride of "
                                                 : "' at an offset of ") +
        std::to_string(scope.findPlacement(term)->bytes) + " bytes");
  const HostScope::Placement &first = *scope.findPlacement(*terms.begin());
  Finding &finding =
      judge.report(Rule::LayoutMismatch, first.location,
                   "the host states " + claim.str() + ", but " +
                       judge.getSubject() + " expects " + formatList(facts));
  if (ArrayRef<Formula> sides = claim.getOperands();
      claim.getKind() == Formula::Kind::Equal && sides[0].isTerm() &&
      sides[1].getKind() == Formula::Kind::Number) {
    finding.actual = first.bytes;
    finding.limit = sides[1].getNumber();
  }
  for (const Formula &term : terms)
    if (const HostScope::Placement &placement = *scope.findPlacement(term);
        placement.field)
      noteLayout(finding, term, placement);
}

void gpu_validation::checkLayouts(Judge &judge) {
  const Assumptions &assumptions = judge.options.assumptions;
  if (assumptions.relations.empty() || !judge.kernel.behaviour)
    return;
  HostScope scope(judge.kernel);
  for (const Relation &relation : assumptions.relations)
    for (const Formula &claim : getConjuncts(relation.formula))
      checkLayout(judge, scope, claim);
}
