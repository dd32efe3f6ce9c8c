//===- Diagnostics.cpp - Findings as a compiler prints them ---------------===//

#include "gpu-validation/Report/Terminal.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace mlir::gpu_validation;

/// A longer line, as a minifier writes, is not shown.
static constexpr size_t maxLineBytes = 400;

/// Whether `letter` can steer a terminal, break a line or reorder one.
static bool isControlCharacter(UTF32 letter) {
  // Unicode's categories Cc, Zl and Zp, and its property Bidi_Control.
  static constexpr std::pair<UTF32, UTF32> ranges[] = {
      {0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},
      {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}};
  return any_of(ranges, [&](std::pair<UTF32, UTF32> range) {
    return range.first <= letter && letter <= range.second;
  });
}

std::string mlir::gpu_validation::makePrintable(StringRef text,
                                                bool keepNewlines) {
  std::string printable;
  printable.reserve(text.size());
  for (const UTF8 *next = text.bytes_begin(); next != text.bytes_end();) {
    if (isPrint(*next) || *next == '\t' || (keepNewlines && *next == '\n')) {
      printable += *next++;
      continue;
    }
    const UTF8 *end = next;
    UTF32 letter = 0;
    bool isValid = convertUTF8Sequence(&end, text.bytes_end(), &letter,
                                       strictConversion) == conversionOK;
    if (isValid && !isControlCharacter(letter))
      printable.append(next, end);
    else
      printable += '?';
    next = isValid ? end : next + 1;
  }
  return printable;
}

std::string mlir::gpu_validation::formatMessage(const Finding &finding) {
  return finding.message + " [" + getName(finding.rule).str() + "]";
}

bool FindingFilter::isNew(const Finding &finding) {
  const SourceLocation &at = finding.location;
  SmallString<256> key;
  return seen
      .insert((at.file + ":" + Twine(at.line) + ":" + Twine(at.column) + ":" +
               at.name + ":" + getName(finding.severity) + finding.message)
                  .toStringRef(key))
      .second;
}

void DiagnosticPrinter::print(const SourceLocation &location,
                              SourceMgr::DiagKind kind, StringRef message) {
  static constexpr std::pair<StringLiteral, raw_ostream::Colors> labels[] = {
      {"error: ", raw_ostream::RED},
      {"warning: ", raw_ostream::MAGENTA},
      {"remark: ", raw_ostream::BLUE},
      {"note: ", raw_ostream::CYAN}};
  os.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true);
  os << (location.file.empty() ? "gpu-validate" : makePrintable(location.file));
  if (location.line != 0)
    os << ':' << location.line;
  if (location.line != 0 && location.column != 0)
    os << ':' << location.column;
  if (!location.name.empty())
    os << ": '" << makePrintable(location.name) << "'";
  os << ": ";
  os.changeColor(labels[kind].second, /*Bold=*/true) << labels[kind].first;
  os.resetColor() << makePrintable(message,
                                   /*keepNewlines=*/location.file.empty())
                  << '\n';

  StringRef line = sources.getLine(location, maxLineBytes + 1);
  if (line.empty() || line.size() > maxLineBytes)
    return;
  os << makePrintable(line) << '\n';
  if (location.column == 0)
    return;
  for (char letter : line.take_front(location.column - 1))
    if (bool continuesLetter = (letter & 0xc0) == 0x80; !continuesLetter)
      os << (letter == '\t' ? '\t' : ' ');
  os.changeColor(raw_ostream::GREEN, /*Bold=*/true) << '^';
  os.resetColor() << '\n';
}

void DiagnosticPrinter::print(const Finding &finding) {
  static constexpr SourceMgr::DiagKind kinds[] = {
      SourceMgr::DK_Remark, SourceMgr::DK_Warning, SourceMgr::DK_Error};
  print(finding.location, kinds[to_underlying(finding.severity)],
        formatMessage(finding));
  for (const Note &note : finding.notes)
    print(note.location, SourceMgr::DK_Note, note.message);
}

const Finding *mlir::gpu_validation::findLimitingFinding(const Result &result) {
  if (result.verdict == Verdict::Pass || result.findings.empty())
    return nullptr;
  // Under --report-only an error shows as a warning that is not undecided.
  auto weigh = [&](const Finding &finding) {
    return std::pair(finding.undecided ==
                         (result.verdict == Verdict::Undecided),
                     finding.severity);
  };
  return &*max_element(
      result.findings,
      [&](const Finding &a, const Finding &b) { return weigh(a) < weigh(b); });
}
