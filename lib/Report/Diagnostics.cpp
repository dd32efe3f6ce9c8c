//===- Diagnostics.cpp - Findings as a compiler prints them ---------------===//

#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace mlir::gpu_validation;

/// A longer line, as a minifier writes, is not shown.
static constexpr size_t maxLineBytes = 400;

std::string mlir::gpu_validation::makePrintable(StringRef text,
                                                bool keepNewlines) {
  std::string printable;
  printable.reserve(text.size());
  for (const UTF8 *next = text.bytes_begin(); next != text.bytes_end();) {
    unsigned length =
        *next < 0x80 ? 1 : getUTF8SequenceSize(next, text.bytes_end());
    bool isBlank = *next == '\t' || (keepNewlines && *next == '\n');
    // U+0080 to U+009F are controls too.
    bool isControl = *next < ' ' || *next == 0x7f ||
                     (length == 2 && *next == 0xc2 && next[1] < 0xa0);
    if (length == 0 || (isControl && !isBlank))
      printable += '?';
    else
      printable.append(next, next + length);
    next += std::max(length, 1U);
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

void DiagnosticPrinter::addSource(std::unique_ptr<MemoryBuffer> text) {
  unsigned &buffer = buffers[text->getBufferIdentifier()];
  buffer = sources.AddNewSourceBuffer(std::move(text), SMLoc());
}

StringRef DiagnosticPrinter::getLine(const SourceLocation &location) {
  if (location.line == 0)
    return {};
  // Debug information may name any file, so only a regular one is opened.
  if (buffers.try_emplace(location.file, 0).second &&
      sys::fs::is_regular_file(location.file)) {
    Expected<std::unique_ptr<MemoryBuffer>> text =
        readFile(location.file, /*maxBytes=*/64 << 20);
    if (text)
      text = decodeText(std::move(*text));
    if (text)
      addSource(std::move(*text));
    else
      consumeError(text.takeError());
  }
  unsigned buffer = buffers.lookup(location.file);
  const char *start =
      buffer ? sources.FindLocForLineAndColumn(buffer, location.line, 0)
                   .getPointer()
             : nullptr;
  if (!start)
    return {};
  StringRef rest(start,
                 sources.getMemoryBuffer(buffer)->getBufferEnd() - start);
  StringRef line =
      rest.take_front(maxLineBytes + 1).take_until([](char letter) {
        return letter == '\n' || letter == '\r';
      });
  return line.size() > maxLineBytes ? StringRef() : line;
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

  StringRef line = getLine(location);
  if (line.empty())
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
