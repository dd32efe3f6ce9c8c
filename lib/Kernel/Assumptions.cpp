//===- Assumptions.cpp - What the user states of the host's numbers -------===//

#include "gpu-validation/Kernel/Assumptions.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;

/// Reads a decimal or hexadecimal integer. A leading zero does not mean octal.
static std::optional<int64_t> parseInteger(StringRef text) {
  int64_t value = 0;
  if (!to_integer(text, value, text.contains_insensitive('x') ? 0 : 10))
    return std::nullopt;
  return value;
}

static constexpr StringLiteral expectedForms =
    ": expected NAME=VALUE or NAME=LOW..HIGH with integers, such as "
    "rows=1..256, or a claim, such as 'pitch >= width'";

bool Assumptions::isFormula(StringRef text) {
  size_t sign = text.rfind('=');
  return sign == StringRef::npos ||
         text.find_first_of(" \t`", sign) != StringRef::npos ||
         (sign != 0 && StringRef("<>=! ").contains(text[sign - 1]));
}

static Expected<Relation> parseRelation(StringRef text, StringRef dashes) {
  /// A message shows no more of a formula than this.
  constexpr size_t maxBytesShown = 200;
  std::string spelling = (dashes + "assume=" + text.take_front(maxBytesShown) +
                          (text.size() > maxBytesShown ? "..." : ""))
                             .str();
  if (text.empty())
    return createStringError(spelling + expectedForms);
  Expected<Formula> formula = Formula::parse(text);
  if (!formula)
    return createStringError(spelling + ": " + toString(formula.takeError()));
  if (!formula->isClaim())
    return createStringError(spelling + expectedForms);
  return Relation{std::move(*formula), spelling};
}

static Expected<Assumption> parseValue(StringRef setting, StringRef dashes) {
  std::string spelling = (dashes + "assume=" + setting).str();
  auto [name, range] = setting.rsplit('=');
  auto [first, last] = range.split("..");
  std::optional<int64_t> low = parseInteger(first);
  std::optional<int64_t> high = range.contains("..") ? parseInteger(last) : low;
  if (name.empty() || !low || !high)
    return createStringError(spelling + expectedForms);
  if (*low > *high)
    return createStringError(spelling + ": the range is empty, since " + first +
                             " is greater than " + last);
  return Assumption{name.trim('`').str(), *low, *high, spelling};
}

static Expected<Assumption> parseSize(StringRef setting, StringRef dashes) {
  std::string spelling = (dashes + "buffer-size=" + setting).str();
  auto [name, text] = setting.rsplit('=');
  std::optional<int64_t> bytes = parseInteger(text);
  if (name.empty() || !bytes || *bytes < 0)
    return createStringError(spelling +
                             ": expected NAME=BYTES or SET:BINDING=BYTES, such "
                             "as 0:1=4096");
  return Assumption{name.str(), *bytes, *bytes, spelling};
}

Expected<Assumptions> Assumptions::parse(ArrayRef<std::string> assume,
                                         ArrayRef<std::string> bufferSizes,
                                         StringRef dashes) {
  Assumptions parsed;
  for (StringRef setting : assume)
    if (Error error = isFormula(setting)
                          ? parseRelation(setting, dashes)
                                .moveInto(parsed.relations.emplace_back())
                          : parseValue(setting, dashes)
                                .moveInto(parsed.values.emplace_back()))
      return error;
  for (StringRef setting : bufferSizes)
    if (Error error = parseSize(setting, dashes)
                          .moveInto(parsed.bufferBytes.emplace_back()))
      return error;
  return parsed;
}
