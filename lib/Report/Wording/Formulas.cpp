//===- Formulas.cpp - Formulas in English ---------------------------------===//

#include "Phrases.h"
#include "gpu-validation/Kernel/FastDivision.h"
#include "gpu-validation/Report/Wording.h"
#include "gpu-validation/Support/Prose.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::gpu_validation;
using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringRef;

namespace {

/// The phrases for the parts of a formula.
class FormulaWording {
  using Kind = Formula::Kind;
  using Precedence = Formula::Precedence;

public:
  static std::string describeClaim(const Formula &claim) {
    ArrayRef<Formula> operands = claim.getOperands();
    if (claim.getKind() == Kind::And)
      return describeConjunction(operands);
    if (std::optional<FastDivision> division = FastDivision::match(claim))
      return formatv("the multiplier {0} and the shift {1} divide by {2}",
                     describeSubject(division->multiplier),
                     describeSubject(division->shift),
                     describeSubject(division->divisor));
    if (isApartOrSame(claim))
      return describeApartOrSame(claim);
    if (claim.getKind() == Kind::Or) {
      std::vector<std::string> clauses;
      for (auto [index, operand] : llvm::enumerate(operands))
        if (index != 0 && areApartAndSame(operands[index - 1], operand))
          clauses.emplace_back("they are the very same range");
        else if (operand.getKind() == Kind::Apart)
          clauses.push_back(describeFact(operand, true));
        else
          clauses.push_back(describeClause(operand));
      return formatList(clauses, "or");
    }
    if (claim.getKind() == Kind::Not)
      return operands[0].isTerm() && operands[0].isClaim()
                 ? describeFact(operands[0], false)
                 : "it is not so that " + describeClause(operands[0]);
    if (claim.getKind() == Kind::Apart)
      return describeApart(claim);
    if (!claim.isClaim())
      return describeSubject(claim) + " is not zero";
    return claim.isTerm() ? describeFact(claim, true)
                          : describeComparisons(claim);
  }

  /// A term that is a number.
  static std::string describeTerm(const Formula &term) {
    if (term.getKind() == Kind::Groups)
      return formatv("the group count along {0}", "xyz"[term.getNumber()]);
    ArrayRef<std::string> names = term.getNames();
    auto qualify = [&](StringRef property, StringRef noun) -> std::string {
      return formatv("the {0} {1}", property, describeResource(names[0], noun));
    };
    switch (term.getKind()) {
    case Kind::Spec:
      if (!isNumeral(names[0]))
        return names[0];
      if (names.size() > 1 && !names[1].empty())
        return names[1] + " (id " + names[0] + ")";
      return "constant " + names[0];
    case Kind::Bytes:
      return qualify("size of", "buffer");
    case Kind::Width:
      return qualify("width of", "image");
    case Kind::Height:
      return qualify("height of", "image");
    case Kind::Depth:
      return qualify("depth of", "image");
    case Kind::Length:
      return qualify("number of descriptors in", "array");
    case Kind::Highest:
      return qualify("highest number in", "buffer");
    case Kind::Lowest:
      return qualify("lowest number in", "buffer");
    case Kind::Offset:
      return qualify("offset of", "buffer");
    case Kind::Stride:
      return qualify("stride of", "buffer");
    default:
      return names[0];
    }
  }

private:
  static bool isNumeral(StringRef text) {
    return !text.empty() && llvm::all_of(text, llvm::isDigit);
  }

  static std::string describeResource(StringRef name, StringRef noun) {
    auto [set, binding] = name.take_front(name.find_first_of("[.")).split(':');
    if (isNumeral(set) && isNumeral(binding))
      return formatv("the {0} at binding {1}", noun, name);
    return formatv("'{0}'", name);
  }

  static bool areApartAndSame(const Formula &first, const Formula &second) {
    return first.getKind() == Kind::Apart && second.getKind() == Kind::Same &&
           first.getNames() == second.getNames();
  }

  /// Whether it is `apart(a, b) || same(a, b)`.
  static bool isApartOrSame(const Formula &claim) {
    ArrayRef<Formula> operands = claim.getOperands();
    return claim.getKind() == Kind::Or && operands.size() == 2 &&
           areApartAndSame(operands[0], operands[1]);
  }

  static std::string describeApartOrSame(ArrayRef<Formula> claims) {
    auto getName = [](const Formula &claim, size_t side) {
      return describeResource(claim.getOperands()[0].getNames()[side],
                              "buffer");
    };
    std::vector<std::string> others;
    for (const Formula &claim : claims)
      others.push_back(getName(claim, 1));
    return formatv("{0} overlaps {1} only as the very same range",
                   getName(claims[0], 0), formatList(others, "or"));
  }

  /// A term that is a claim, or its opposite.
  static std::string describeFact(const Formula &term, bool holds) {
    ArrayRef<std::string> names = term.getNames();
    StringRef negation = holds ? "" : "not ";
    std::string first = describeResource(names[0], "buffer");
    if (term.getKind() == Kind::Distinct)
      return formatv("the numbers in {0} are {1}all different", first,
                     negation);
    if (term.getKind() == Kind::Robust)
      return formatv("accesses beyond {0} are {1}robust",
                     describeResource(names[0], "resource"), negation);
    std::string both = first + " and " + describeResource(names[1], "buffer");
    if (term.getKind() == Kind::Same)
      return formatv("{0} are {1}the same range", both, negation);
    return both + (holds ? " do not overlap" : " overlap");
  }

  /// `number` as an operand of an operation that binds as tightly as `around`.
  static std::string describeNumber(const Formula &number,
                                    Precedence around = Precedence::Or) {
    Kind kind = number.getKind();
    if (kind == Kind::Number)
      return std::to_string(number.getNumber());
    if (number.isClaim())
      return "(1 if " + describeClaim(number) + ", else 0)";
    if (number.isTerm()) {
      std::string text = describeTerm(number);
      return StringRef(text).contains(' ') ? "(" + text + ")" : text;
    }

    ArrayRef<Formula> operands = number.getOperands();
    auto join = [&](Precedence left, StringRef sign, Precedence right) {
      return describeNumber(operands[0], left) + sign.str() +
             describeNumber(operands[1], right);
    };
    auto enclose = [&](const std::string &text) {
      return Formula::getPrecedence(kind) < around ? "(" + text + ")" : text;
    };
    switch (kind) {
    case Kind::Negate:
      return enclose("-" + describeNumber(operands[0], Precedence::Primary));
    case Kind::Add:
      return enclose(join(Precedence::Sum, " + ", Precedence::Sum));
    case Kind::Subtract:
      return enclose(join(Precedence::Sum, " - ", Precedence::Product));
    case Kind::Multiply:
      return enclose(join(Precedence::Product, " x ", Precedence::Product));
    case Kind::Divide:
      return "(" + join(Precedence::Product, " / ", Precedence::Prefix) + ")";
    case Kind::Remainder:
      return "(" + join(Precedence::Product, " % ", Precedence::Prefix) + ")";
    case Kind::ShiftLeft:
      return "(" + join(Precedence::Prefix, " << ", Precedence::Prefix) + ")";
    case Kind::CeilDivide:
      return "(" + join(Precedence::Product, " / ", Precedence::Prefix) +
             ", rounded up)";
    default:
      return (kind == Kind::Minimum ? "min(" : "max(") +
             join(Precedence::Or, ", ", Precedence::Or) + ")";
    }
  }

  static std::string describeSubject(const Formula &number) {
    if (number.getKind() == Kind::Value)
      return "'" + number.getNames()[0] + "'";
    return number.isTerm() && !number.isClaim() ? describeTerm(number)
                                                : describeNumber(number);
  }

  /// What stands before the bound, as in "at most 4". An equality needs none.
  static StringRef describeRelation(Kind comparison) {
    switch (comparison) {
    case Kind::Less:
      return "less than ";
    case Kind::AtMost:
      return "at most ";
    case Kind::Greater:
      return "more than ";
    case Kind::AtLeast:
      return "at least ";
    case Kind::Unequal:
      return "not ";
    default:
      return "";
    }
  }

  /// Comparisons that share a sentence, or a single comparison.
  static std::string describeComparisons(ArrayRef<Formula> comparisons) {
    Kind relation = comparisons[0].getKind();
    const Formula &bound = comparisons[0].getOperands()[1];
    Kind kind = comparisons[0].getOperands()[0].getKind();
    if (kind == Kind::Remainder && bound == 0 &&
        (relation == Kind::Equal || relation == Kind::Unequal)) {
      ArrayRef<Formula> division =
          comparisons[0].getOperands()[0].getOperands();
      // These are the divisors of the largest power of two that 32 bits hold.
      if (division[0] == int64_t(1) << 31)
        return formatv("{0} is {1}a power of two", describeSubject(division[1]),
                       describeRelation(relation));
      return formatv("{0} is {1}a multiple of {2}",
                     describeSubject(division[0]), describeRelation(relation),
                     describeNumber(division[1]));
    }
    bool isCount = relation != Kind::Unequal &&
                   (kind == Kind::Groups || kind == Kind::Bytes);
    std::vector<std::string> subjects;
    for (const Formula &comparison : comparisons) {
      const Formula &subject = comparison.getOperands()[0];
      if (!isCount)
        subjects.push_back(describeSubject(subject));
      else if (kind == Kind::Groups)
        subjects.emplace_back(1, "xyz"[subject.getNumber()]);
      else
        subjects.push_back(describeResource(subject.getNames()[0], "buffer"));
    }
    std::string list = formatList(subjects);
    std::string words = describeRelation(relation).str();
    bool isNamed = !isCount && bound.getKind() >= Kind::Width &&
                   bound.getKind() <= Kind::Depth;
    std::string amount =
        words + (isNamed ? describeTerm(bound) : describeNumber(bound));
    bool isPlural = subjects.size() > 1;

    if (isCount && kind == Kind::Groups)
      return formatv(
          "the dispatch has {0} along {1}",
          bound == 1 ? words + "one workgroup" : amount + " workgroups", list);
    if (isCount)
      return formatv("{0} {1} {2} {3}", list, isPlural ? "each hold" : "holds",
                     amount, bound == 1 ? "byte" : "bytes");
    // The formula of a float's default has its bits, and the term its number.
    if (ArrayRef<std::string> names =
            comparisons[0].getOperands()[0].getNames();
        kind == Kind::Spec && relation == Kind::Equal && names.size() > 2)
      amount = names[2];
    else if (bound == 0 && relation == Kind::AtLeast)
      amount = "not negative";
    else if (bound == 0 && kind != Kind::Spec &&
             (relation == Kind::Equal || relation == Kind::Unequal))
      amount = words + "zero";
    return list + (isPlural ? " are " : " is ") + amount;
  }

  static bool canShareSentence(const Formula &first, const Formula &second) {
    if (first.getKind() != second.getKind())
      return false;
    if (first.getKind() == Kind::Apart)
      return true;
    if (isApartOrSame(first) && isApartOrSame(second))
      return first.getOperands()[0].getNames()[0] ==
             second.getOperands()[0].getNames()[0];
    if (Formula::getPrecedence(first.getKind()) != Precedence::Comparison)
      return false;
    ArrayRef<Formula> a = first.getOperands(), b = second.getOperands();
    return a[0].isTerm() && a[0].getKind() != Kind::Spec &&
           a[0].getKind() == b[0].getKind() && a[1] == b[1];
  }

  static std::string describeApart(ArrayRef<Formula> terms) {
    std::vector<std::string> buffers;
    for (const Formula &term : terms)
      if (std::string name = describeResource(term.getNames()[0], "buffer");
          !llvm::is_contained(buffers, name))
        buffers.push_back(name);
    return "no other buffer overlaps " + formatList(buffers, "or");
  }

  static std::string describeConjunction(ArrayRef<Formula> claims) {
    std::vector<std::string> clauses;
    while (!claims.empty()) {
      size_t count = 1;
      while (count != claims.size() &&
             canShareSentence(claims[0], claims[count]))
        ++count;
      ArrayRef<Formula> run = claims.take_front(count);
      claims = claims.drop_front(count);
      if (count == 1)
        clauses.push_back(describeClause(run[0]));
      else if (run[0].getKind() == Kind::Apart)
        clauses.push_back(describeApart(run));
      else if (isApartOrSame(run[0]))
        clauses.push_back(describeApartOrSame(run));
      else
        clauses.push_back(describeComparisons(run));
    }
    return formatList(clauses);
  }

  /// A claim inside another. One with several clauses stands in parentheses.
  static std::string describeClause(const Formula &claim) {
    ArrayRef<Formula> operands = claim.getOperands();
    bool isCompound = (claim.getKind() == Kind::Or && !isApartOrSame(claim)) ||
                      (claim.getKind() == Kind::And &&
                       !llvm::all_of(operands, [&](const Formula &operand) {
                         return canShareSentence(operands[0], operand);
                       }));
    std::string text = describeClaim(claim);
    return isCompound ? "(" + text + ")" : text;
  }
};

} // namespace

std::string mlir::gpu_validation::describe(const Formula &formula) {
  return FormulaWording::describeClaim(formula);
}

std::string mlir::gpu_validation::describeTerm(const Formula &term) {
  return FormulaWording::describeTerm(term);
}
