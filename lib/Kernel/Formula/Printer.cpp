//===- Printer.cpp - Writing a formula ------------------------------------===//
//
// Beyond the parentheses that C needs, a claim that serves as a number has
// them, and so has `&&` inside `||`. Python then reads the text as C does.
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir::gpu_validation;

static void printFormulaName(llvm::raw_ostream &os, llvm::StringRef name,
                             Formula::Kind term) {
  if (!name.empty() && syntax::takeBareName(name, term) == name &&
      (term != Formula::Kind::Value || !syntax::isReserved(name))) {
    os << name;
    return;
  }
  os << '`';
  for (char c : name)
    os << (c == '`' ? "`" : "") << c;
  os << '`';
}

static llvm::StringRef findSpelling(llvm::ArrayRef<syntax::Spelling> table,
                                    Formula::Kind kind) {
  for (const syntax::Spelling &entry : table)
    if (entry.kind == kind)
      return entry.text;
  llvm_unreachable("the table lacks this kind");
}

static bool needsParentheses(Formula::Kind outer, const Formula &operand,
                             bool isFirst) {
  using Precedence = Formula::Precedence;
  Precedence around = Formula::getPrecedence(outer);
  Precedence inner = Formula::getPrecedence(operand.getKind());
  if (outer == Formula::Kind::Not)
    return !operand.isTerm() && operand.getKind() != Formula::Kind::Not;
  if (around <= Precedence::And)
    return inner <= Precedence::And;
  if (operand.isClaim())
    return true;
  if (around == Precedence::Primary)
    return false;
  return isFirst ? inner < around : inner <= around;
}

static void printFormula(llvm::raw_ostream &os, const Formula &formula) {
  using Kind = Formula::Kind;
  Kind kind = formula.getKind();
  auto printOperands = [&](const llvm::Twine &separator) {
    for (auto [position, operand] : llvm::enumerate(formula.getOperands())) {
      if (position != 0)
        os << separator;
      bool isEnclosed = needsParentheses(kind, operand, position == 0);
      os << (isEnclosed ? "(" : "");
      printFormula(os, operand);
      os << (isEnclosed ? ")" : "");
    }
  };

  if (kind == Kind::Number) {
    os << formula.getNumber();
  } else if (kind == Kind::Value) {
    printFormulaName(os, formula.getNames()[0], kind);
  } else if (kind == Kind::Groups) {
    os << "groups." << "xyz"[formula.getNumber()];
  } else if (formula.isTerm()) {
    os << findSpelling(syntax::functions, kind) << '(';
    printFormulaName(os, formula.getNames()[0], kind);
    if (kind >= Kind::Apart)
      printFormulaName(os << ", ", formula.getNames()[1], kind);
    os << ')';
  } else if (kind == Kind::Negate || kind == Kind::Not) {
    os << (kind == Kind::Not ? '!' : '-');
    printOperands("");
  } else if (Formula::getPrecedence(kind) == Formula::Precedence::Primary) {
    os << findSpelling(syntax::functions, kind) << '(';
    printOperands(", ");
    os << ')';
  } else {
    printOperands(" " + findSpelling(syntax::operators, kind) + " ");
  }
}

std::string Formula::str() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  printFormula(os, *this);
  return text;
}
