//===- PrintTrace.cpp - A trace as text -----------------------------------===//

#include "Trace.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using llvm::raw_ostream;

namespace {
/// Prints each symbol once, before the first event that needs it.
class TracePrinter {
public:
  TracePrinter(Trace &trace, raw_ostream &out) : trace(trace), out(out) {}
  void print(const Event &event);

private:
  void print(Lanes numbers);
  void print(Expr value);
  void define(ArrayRef<Expr> values);

  Trace &trace;
  raw_ostream &out;
  llvm::SmallPtrSet<const Symbol *, 32> defined;
};
} // namespace

/// Numbers that differ between lanes read as `(0, 1, 2, ..., 63)`.
void TracePrinter::print(Lanes numbers) {
  if (numbers.isUniform()) {
    if (isBounded(numbers.offset))
      out << numbers.offset;
    else
      out << (numbers.offset < 0 ? "-infinity" : "infinity");
    return;
  }
  unsigned count = trace.algebra.lanes.size(),
           shown = count > 8 ? 3 : count - 1;
  out << "(";
  for (unsigned lane = 0; lane != shown; ++lane)
    out << numbers[lane] << ", ";
  out << (shown + 1 != count ? "..., " : "") << numbers[count - 1] << ")";
}

void TracePrinter::print(Expr value) {
  llvm::ListSeparator plus(" + ");
  for (const auto &[symbol, factor] : value.getTerms()) {
    out << plus;
    if (factor != 1) {
      print(factor);
      out << " * ";
    }
    out << "s" << symbol->id;
  }
  if (value.isConcrete() || value.rest != 0) {
    out << plus;
    print(value.rest);
  }
}

void TracePrinter::define(ArrayRef<Expr> values) {
  static constexpr llvm::StringLiteral kinds[] = {
      "host",    "group_count", "group",    "counter",       "carried",
      "escaped", "product",     "quotient", "remainder",     "minimum",
      "maximum", "power",       "divides",  "at_least_zero", "is_zero",
      "both",    "choice",      "wrapped",  "bits",          "opaque",
      "unknown", "undefined",   "load",     "shuffled",      "collective",
      "elected"};
  static_assert(std::size(kinds) == size_t(Symbol::Kind::Elected) + 1);
  SmallVector<const Symbol *> symbols;
  walkSymbols(values, [&](const Symbol &symbol) {
    bool isNew = defined.insert(&symbol).second;
    if (isNew)
      symbols.push_back(&symbol);
    return isNew;
  });
  llvm::sort(symbols,
             [](auto *left, auto *right) { return left->id < right->id; });
  for (const Symbol *symbol : symbols) {
    out << "  s" << symbol->id << " = " << kinds[size_t(symbol->kind)] << "."
        << symbol->datum << "(";
    llvm::interleaveComma(symbol->operands, out,
                          [&](Expr operand) { print(operand); });
    out << ") from ";
    print(symbol->range.low);
    out << " to ";
    print(symbol->range.high);
    for (Expr axiom : symbol->axioms) {
      out << ", with 0 <= ";
      print(axiom);
    }
    out << "\n";
  }
}

void TracePrinter::print(const Event &event) {
  static constexpr llvm::StringLiteral kinds[] = {
      "access", "barrier", "sync",        "division", "shift",
      "poison", "premise", "cooperation", "shuffle",  "ballot",
      "claim",  "step",    "loop",        "stall",    "wide_index",
      "use",    "carry",   "forget",      "unread"};
  static_assert(std::size(kinds) == size_t(Event::Kind::Unread) + 1);
  SmallVector<Expr> conditions = getConditions(event.guard.facts);
  define(event.value);
  define(conditions);
  if (event.kind == Event::Kind::Access) {
    out << (trace.getAccess(event).writes() ? "write '" : "read '");
    out.write_escaped(trace.getObject(event).name) << "' at ";
    print(event.value);
  } else {
    out << kinds[size_t(event.kind)];
    if (event.value != 0) {
      out << " ";
      print(event.value);
    }
    out << (event.kind == Event::Kind::Premise ? " <= 0" : "");
  }
  if (event.guard.mask != 1) {
    out << ", in lanes ";
    print(event.guard.mask);
  }
  llvm::ListSeparator separator(" and ", ", if ");
  for (Expr condition : conditions) {
    out << separator;
    print(condition);
  }
  if (event.iteration)
    out << (event.isEcho() ? ", in a later iteration s" : ", in iteration s")
        << event.iteration->counter.getSymbol()->id;
  out << "\n";
}

void Trace::print(raw_ostream &out) {
  TracePrinter printer(*this, out);
  for (const Event &event : events)
    printer.print(event);
  if (!isComplete)
    out << "the budget ends the trace here\n";
}
