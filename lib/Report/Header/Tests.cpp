//===- Tests.cpp - A claim as statements of C -----------------------------===//
//
// A claim is computed in 64 bits, with a test for overflow wherever the types
// of its terms allow one. Only if that test fails does the prelude's exact
// arithmetic run, on a second copy of the claim.
//
//===----------------------------------------------------------------------===//

#include "CSource.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::gpu_validation::c_source {

using llvm::formatv;
using Operation = Formula::Kind;

/// The magnitude of each number in the quick arithmetic is at most two to this.
static constexpr unsigned quickBits = 61;
/// C99 promises 63 levels of parentheses, and literals of 4,095 characters.
static constexpr unsigned maxQuickDepth = 24;
static constexpr size_t maxCodeInLiteral = 4000;

namespace {
struct TestWriter {
  /// An `int64_t`, or an `int` for a claim, that needs no parentheses.
  struct Quick {
    std::string text;
    unsigned bits = 0;
  };
  Quick getQuick(const Formula &formula, unsigned depth);
  Quick getQuickNumber(Operation operation, const Quick &a, const Quick &b);
  Quick call(StringRef function, const Twine &arguments, unsigned bits) {
    mayBeHard = true;
    return {
        formatv("gpu_validation_{0}({1}, &hard)", function, arguments.str()),
        bits};
  }
  void addExact(const Formula &formula);

  const std::map<Formula, Operand> &operands;
  bool mayBeHard = false;
  std::string code = {};
  std::vector<std::string> inputs = {};
};
} // namespace

TestWriter::Quick TestWriter::getQuickNumber(Operation operation,
                                             const Quick &a, const Quick &b) {
  std::string both = a.text + ", " + b.text;
  unsigned larger = std::max(a.bits, b.bits);
  switch (operation) {
  case Operation::Add:
  case Operation::Subtract: {
    std::string sum =
        a.text + (operation == Operation::Add ? " + " : " - ") + b.text;
    return larger < quickBits ? Quick{"(" + sum + ")", larger + 1}
                              : call("signed", sum, quickBits);
  }
  case Operation::Multiply:
    return a.bits + b.bits <= quickBits
               ? Quick{"(" + a.text + " * " + b.text + ")", a.bits + b.bits}
               : call("times", both, quickBits);
  case Operation::Divide:
    return call("floor_div", both, a.bits);
  case Operation::CeilDivide:
    return call("ceil_div", both, a.bits);
  case Operation::Remainder:
    return call("modulo", both, larger);
  case Operation::ShiftLeft:
    return call("shift", both, quickBits);
  default:
    return {formatv("gpu_validation_{0}({1})",
                    operation == Operation::Minimum ? "min" : "max", both),
            larger};
  }
}

TestWriter::Quick TestWriter::getQuick(const Formula &formula, unsigned depth) {
  Operation kind = formula.getKind();
  int64_t number = formula.getNumber();
  if (depth == maxQuickDepth ||
      (kind == Operation::Number && !llvm::isInt<quickBits>(number)))
    return call("unsigned", "UINT64_MAX", 0);
  if (kind == Operation::Number)
    return {formatv(number < 0 ? "(-INT64_C({0}))" : "INT64_C({0})",
                    std::abs(number)),
            number == 0 ? 0 : llvm::Log2_64_Ceil(std::abs(number))};
  if (formula.isTerm()) {
    const Operand &operand = operands.at(formula);
    if (formula.isClaim())
      return {operand.text};
    if (operand.bits <= quickBits)
      return {"(int64_t)" + operand.text, operand.bits};
    return call(operand.isSigned ? "signed" : "unsigned", operand.text,
                quickBits);
  }

  SmallVector<Quick, 2> parts;
  SmallVector<std::string, 2> texts;
  for (const Formula &operand : formula.getOperands()) {
    parts.push_back(getQuick(operand, depth + 1));
    if (operand.isClaim() && kind < Operation::Not)
      parts.back().text.insert(0, "(int64_t)");
    texts.push_back(parts.back().text);
  }
  if (kind == Operation::Negate || kind == Operation::Not)
    return {formatv("({0}{1})", kind == Operation::Not ? '!' : '-', texts[0]),
            parts[0].bits};
  if (kind < Operation::Less)
    return getQuickNumber(kind, parts[0], parts[1]);
  if (kind > Operation::Not)
    return {"(" + llvm::join(texts, kind == Operation::And ? " && " : " || ") +
            ")"};
  // Compilers warn of a comparison that the types decide, but not in a call.
  static constexpr StringLiteral signs[] = {"<", "<=", ">", ">=", "==", "!="};
  return {formatv("(gpu_validation_order({0}, {1}) {2} 0)", texts[0], texts[1],
                  signs[size_t(kind) - size_t(Operation::Less)])};
}

void TestWriter::addExact(const Formula &formula) {
  Operation kind = formula.getKind();
  if (kind == Operation::Number) {
    code += 's';
    return inputs.push_back(
        formatv("UINT64_C({0})", uint64_t(formula.getNumber())));
  }
  if (formula.isTerm()) {
    const Operand &operand = operands.at(formula);
    code += operand.isSigned ? 's' : 'u';
    return inputs.push_back("(uint64_t)" + operand.text);
  }
  // In the order of the kinds. `ceil_div(a, b)` is `-(-a / b)`.
  static constexpr StringLiteral codes[] = {
      "~", "+",  "-", "*",  "/", "%",  "L", "m", "M", "~/~",
      "<", "!>", ">", "!<", "=", "!=", "!", "&", "|"};
  static_assert(std::size(codes) ==
                size_t(Operation::Or) - size_t(Operation::Negate) + 1);
  code += codes[size_t(kind) - size_t(Operation::Negate)];
  for (const Formula &operand : formula.getOperands())
    addExact(operand);
  if (kind == Operation::And || kind == Operation::Or)
    code += ')';
}

void writeTest(const Formula &claim, StringRef message,
               const std::map<Formula, Operand> &operands, raw_ostream &os) {
  TestWriter writer{operands};
  std::string quick = writer.getQuick(claim, 0).text;
  std::set<std::string> guards;
  for (const Formula &term : getTerms(claim))
    if (const std::string &guard = operands.at(term).isKnown; !guard.empty())
      guards.insert(guard);
  std::string guard = llvm::join(guards, " && ");

  os << "  " << toComment(claim.str()) << '\n';
  if (!writer.mayBeHard) {
    os << "  if (" << (guard.empty() ? "" : guard + " && ") << '!' << quick
       << ")\n    return " << quote(message) << ";\n";
    return;
  }
  writer.addExact(claim);
  os << (guard.empty() ? "  {\n" : "  if (" + guard + ") {\n")
     << "    int hard = 0, holds;\n    holds = " << quick
     << " != 0;\n    if (hard) {\n      static const char code[] = ";
  if (writer.code.size() <= maxCodeInLiteral) {
    os << '"' << writer.code << '"';
  } else {
    os << '{';
    for (char letter : writer.code)
      os << int(letter) << ", ";
    os << "0}";
  }
  os << ";\n      const uint64_t inputs[] = {"
     << llvm::join(writer.inputs, ", ")
     << "};\n      holds = gpu_validation_holds(code, inputs);\n    }\n"
     << "    if (!holds)\n      return " << quote(message) << ";\n  }\n";
}

} // namespace mlir::gpu_validation::c_source
