//===- FormulaFuzzer.cpp - Fuzzes formulas --------------------------------===//
//
// Whatever parses must print as text that parses to an equal formula, with the
// same value. Seeds: the code in docs/contracts.md.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Kernel/Formula.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace mlir::gpu_validation;

/// Gives each term a value of its own, which may be awkward or unknown.
static std::optional<DynamicAPInt> lookUp(const Formula &term) {
  static constexpr std::optional<int64_t> values[] = {
      0, 1, -1, 7, 64, INT64_MAX, INT64_MIN, std::nullopt};
  std::optional<int64_t> value =
      values[xxh3_64bits(term.str()) % std::size(values)];
  if (!value)
    return std::nullopt;
  return DynamicAPInt(term.isClaim() ? *value & 1 : *value);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::optional<Formula> formula =
      expectedToOptional(Formula::parse(toStringRef(ArrayRef(data, size))));
  if (!formula)
    return 0;
  std::optional<DynamicAPInt> value = formula->evaluate(lookUp);
  if (value && formula->isClaim() && *value != 0 && *value != 1)
    report_fatal_error("a claim is neither true nor false");
  // The printer's blanks may take a text past the limit.
  std::string printed = formula->str();
  if (printed.size() > Formula::maxBytes)
    return 0;
  std::optional<Formula> again = expectedToOptional(Formula::parse(printed));
  if (again != formula || again->evaluate(lookUp) != value)
    report_fatal_error("the printed formula parses to another");
  return 0;
}
