//===- Wording.cpp - Phrases that messages share --------------------------===//

#include "Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using llvm::formatv;
using program::HostValue;
using Kind = Symbol::Kind;

std::string engine::formatObject(const program::Object &object) {
  if (!object.name.empty())
    return "'" + object.name + "'";
  if (object.binding)
    return formatv("the buffer at binding {0}:{1}", object.binding->first,
                   object.binding->second);
  return object.space == Space::Private     ? "a private variable"
         : object.space == Space::Workgroup ? "a workgroup variable"
                                            : "a buffer";
}

std::string engine::formatInvocation(Scenario &scenario, unsigned lane,
                                     bool withGroup) {
  const auto &size = scenario.getTrace().dispatch.workgroupSize;
  if (!size)
    return formatv("the invocation in lane {0}", lane);
  auto [x, y, z] = *size;
  std::string text = formatv("invocation ({0}, {1}, {2})", lane % x,
                             lane / x % y, lane / x / y);
  std::array<int64_t, 3> group = scenario.getGroup();
  if (withGroup || group != std::array<int64_t, 3>())
    text +=
        formatv(" of workgroup ({0}, {1}, {2})", group[0], group[1], group[2]);
  return text;
}

std::string engine::formatElement(Scenario &scenario, const Event &event,
                                  unsigned lane, int64_t bytesIn) {
  Trace &trace = scenario.getTrace();
  std::string object = formatObject(trace.getObject(event));
  SmallVector<std::string> indices;
  for (auto [position, form] :
       llvm::enumerate(trace.getAccess(event).indices)) {
    if (form.isCheckOnly)
      continue;
    Reading reading = form.isSigned ? Reading::Signed : Reading::Unsigned;
    // A copy leaves out of the witness the values that only this index reads.
    Scenario copy = scenario;
    Evaluation index =
        copy.evaluate(trace.getIndex(event, position, reading), lane);
    if (!index || copy.hostValuesRead.size() != scenario.hostValuesRead.size())
      return "an element of " + object;
    if (Expr stride = event.operands[3 * position + 2];
        form.span > 1 && stride.isConstant() && stride.rest.offset > 0)
      index.number +=
          std::min<int64_t>(bytesIn / stride.rest.offset, form.span - 1);
    indices.push_back(std::to_string(index.number));
  }
  if (indices.empty())
    return object;
  return "element [" + llvm::join(indices, ", ") + "] of " + object;
}

static std::string formatHostValue(const Program &program, const Symbol &symbol,
                                   bool isQuoted) {
  if (symbol.kind == Kind::GroupCount)
    return formatv("the group count along {0}", "xyz"[symbol.datum]);
  const HostValue &host = program.hostValues[symbol.datum];
  return isQuoted && host.kind == HostValue::Kind::Scalar
             ? "'" + host.name + "'"
             : describe(host);
}

std::string engine::formatHostValues(Scenario &scenario) {
  SmallVector<std::string> values;
  Trace &trace = scenario.getTrace();
  auto read = llvm::to_vector(scenario.hostValuesRead);
  llvm::sort(read, [](auto &left, auto &right) {
    return left.first->datum < right.first->datum;
  });
  for (auto [symbol, number] : read)
    values.push_back(formatv(
        "{0} = {1}", formatHostValue(trace.program, *symbol, false), number));
  std::array<int64_t, 3> group = scenario.getGroup();
  for (unsigned axis = 0; axis != 3; ++axis)
    if (int64_t count = std::max(group[axis] + 1, scenario.leastGroups[axis]);
        !trace.dispatch.groups[axis] && count != 1)
      values.push_back(formatv("{0} workgroups along {1}", count, "xyz"[axis]));
  return values.empty() ? "" : "with " + formatList(values) + ", ";
}

static std::string formatSum(const Program &program, Expr value);

static std::string formatFactor(const Program &program, Expr value) {
  const Symbol *symbol = value.getSymbol();
  if (!symbol)
    return value.isConcrete() ? formatSum(program, value)
                              : "(" + formatSum(program, value) + ")";
  ArrayRef<Expr> operands = symbol->operands;
  auto format = [&](Expr operand) { return formatFactor(program, operand); };
  switch (symbol->kind) {
  case Kind::Product:
    return llvm::join(llvm::map_range(operands, format), " x ");
  case Kind::Quotient:
  case Kind::Remainder: {
    const Symbol *divisor = operands[1].getSymbol();
    bool isProduct = divisor && divisor->kind == Kind::Product;
    return formatv(
        isProduct ? "({0} {1} ({2}))" : "({0} {1} {2})", format(operands[0]),
        symbol->kind == Kind::Quotient ? "/" : "%", format(operands[1]));
  }
  case Kind::Minimum:
  case Kind::Maximum:
    return formatv(
        "{0}({1}, {2})", symbol->kind == Kind::Minimum ? "min" : "max",
        formatSum(program, operands[0]), formatSum(program, operands[1]));
  case Kind::Wrapped:
    return formatv("{0}({1})", symbol->datum < 0 ? "signed" : "unsigned",
                   formatSum(program, operands[0]));
  default: {
    std::string name = formatHostValue(program, *symbol, false);
    return StringRef(name).contains(' ') ? "(" + name + ")" : name;
  }
  }
}

/// The term of `value` with which `term` reads as in `(rows - 1) x pitch`.
static const Term *findPartner(Expr value, const Term &term) {
  const Term *partner = llvm::find_if(value.getTerms(), [&](const Term &other) {
    const Term &product = term.factor.offset > 0 ? term : other;
    const Term &pitch = term.factor.offset > 0 ? other : term;
    return other.factor.offset == -term.factor.offset &&
           product.symbol->kind == Kind::Product &&
           llvm::is_contained(product.symbol->operands, pitch.symbol->expr);
  });
  return partner == value.getTerms().end() ? nullptr : partner;
}

static bool isPaired(Expr value, const Term &term) {
  const Term *partner = findPartner(value, term);
  return partner && findPartner(value, *partner) == &term;
}

static std::string formatTerm(const Program &program, Expr value,
                              const Term &term) {
  if (!isPaired(value, term))
    return formatFactor(program, term.symbol->expr);
  Expr pitch = findPartner(value, term)->symbol->expr;
  SmallVector<Expr> factors(term.symbol->operands);
  factors.erase(llvm::find(factors, pitch));
  auto format = [&](Expr factor) { return formatFactor(program, factor); };
  return "(" + llvm::join(llvm::map_range(factors, format), " x ") +
         " - 1) x " + format(pitch);
}

static std::string formatSum(const Program &program, Expr value) {
  std::string text;
  auto append = [&](int64_t factor, const std::string &symbol) {
    if (!text.empty() || factor < 0)
      text += text.empty() ? "-" : factor < 0 ? " - " : " + ";
    if (symbol.empty() || std::abs(factor) != 1)
      text += std::to_string(std::abs(factor)) + (symbol.empty() ? "" : " x ");
    text += symbol;
  };
  for (const Term &term : value.getTerms())
    if (term.factor.offset > 0)
      append(term.factor.offset, formatTerm(program, value, term));
  for (const Term &term : value.getTerms())
    if (term.factor.offset < 0 && !isPaired(value, term))
      append(term.factor.offset, formatFactor(program, term.symbol->expr));
  if (text.empty() || value.rest != 0)
    append(value.rest.offset, "");
  return text;
}

std::string engine::formatNonzero(Trace &trace,
                                  ArrayRef<const Symbol *> values) {
  SmallVector<std::string> names;
  for (const Symbol *value : values)
    names.push_back(value->kind == Kind::Host
                        ? formatHostValue(trace.program, *value, true)
                        : formatFactor(trace.program, value->expr));
  return formatList(names) + (names.size() == 1 ? " is" : " are") + " not zero";
}

std::string engine::formatLimit(Trace &trace, Expr excess) {
  Algebra &algebra = trace.algebra;
  const Program &program = trace.program;
  // The size of a buffer is the natural subject.
  for (const auto &[symbol, factor] : excess.getTerms()) {
    if (symbol->kind != Kind::Host || factor.offset > 0)
      continue;
    const HostValue &host = program.hostValues[symbol->datum];
    if (host.kind == HostValue::Kind::Scalar)
      continue;
    Expr needed =
        algebra.add(excess, algebra.multiply(symbol->expr, -factor[0]));
    std::string amount = formatSum(
        program, algebra.quotient(needed.plus(-factor[0] - 1), -factor[0]));
    if (host.kind == HostValue::Kind::Extent)
      return describe(host) + " is at least " + amount;
    return "'" + host.name + "' holds at least " + amount + " bytes";
  }

  int64_t divisor = excess.sum->divisor;
  excess = algebra.factorOut(excess.plus(divisor - 1), divisor).first;
  SmallVector<Term> above, below;
  for (const Term &term : excess.getTerms())
    if (term.factor.offset > 0 || isPaired(excess, term))
      above.push_back(term);
    else
      below.push_back({term.symbol, -term.factor.offset});
  bool isFloor = above.empty();
  Expr subject = algebra.makeSum(isFloor ? below : above, 0);
  Expr bound =
      isFloor ? Expr(excess.rest) : algebra.makeSum(below, -excess.rest.offset);
  const Symbol *alone = subject.getSymbol();
  StringRef relation = isFloor ? "at least" : "at most";
  if (bound.sum && bound.rest == -1) {
    relation = "less than";
    bound.rest = 0;
  }
  if (alone && alone->kind == Kind::GroupCount)
    return formatv("the dispatch has {0} {1} workgroups along {2}", relation,
                   formatSum(program, bound), "xyz"[alone->datum]);
  std::string text = alone && alone->kind == Kind::Host
                         ? formatHostValue(program, *alone, true)
                         : formatSum(program, subject);
  if (isFloor && bound == 0)
    return text + " is not negative";
  return formatv("{0} is {1} {2}", text, relation, formatSum(program, bound));
}
