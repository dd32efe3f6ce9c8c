//===- Documents.cpp - The open documents and their analyses --------------===//

#include "Documents.h"
#include "Text.h"
#include "gpu-validation/Support/JSON.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;

/// A hover shows no more than this of the ways in which variants differ.
static constexpr size_t maxHoverTexts = 6;

Document *Documents::find(const std::string &file) {
  auto found = documents.find(file);
  return found == documents.end() ? nullptr : &found->second;
}

void Documents::open(Document document) {
  std::string file = getRealPath(document.uri.file());
  // Its old problems are withdrawn when it has new ones.
  document.analysis = std::move(documents[file].analysis);
  documents[file] = std::move(document);
}

std::set<std::string> Documents::setAnalysis(const std::string &file,
                                             Analysis analysis) {
  Document &document = documents.at(file);
  std::set<std::string> changed{file};
  for (const Problem &problem :
       concat<const Problem>(document.analysis.problems, analysis.problems))
    changed.insert(problem.span.file);
  document.analysis = std::move(analysis);
  document.urgency = 0;
  return changed;
}

std::set<std::string> Documents::close(const std::string &file) {
  std::set<std::string> changed = setAnalysis(file, {});
  documents.erase(file);
  return changed;
}

bool Documents::invalidate(const std::string &file, bool isOnDisk) {
  bool isProject = sys::path::filename(file) == defaultProjectFile;
  bool isAffected = false;
  clock += 2;
  for (auto &[path, document] : documents) {
    const Analysis &analysis = document.analysis;
    if (path != file && analysis.dependencies.count(file) == 0 &&
        !(isOnDisk && (isProject || analysis.isPartial)))
      continue;
    document.urgency = clock + (path == file);
    isAffected = true;
  }
  return isAffected;
}

std::string Documents::getNext(const std::string &file) const {
  std::string next;
  uint64_t highest = 0;
  for (const auto &[path, document] : documents) {
    if (document.urgency > highest &&
        (file.empty() || path == file ||
         document.analysis.dependencies.count(file) != 0)) {
      next = path;
      highest = document.urgency;
    }
  }
  return next;
}

std::vector<const Document *>
Documents::getReaders(const std::string &file) const {
  std::vector<const Document *> readers;
  for (const auto &[path, document] : documents)
    if (path == file || document.analysis.dependencies.count(file) != 0)
      readers.push_back(&document);
  return readers;
}

UnsavedFiles Documents::getUnsaved() const {
  UnsavedFiles unsaved;
  for (const auto &[path, document] : documents)
    unsaved.set(path, document.text);
  return unsaved;
}

std::string Documents::getURI(const std::string &file) const {
  if (auto found = documents.find(file); found != documents.end())
    return found->second.uri.uri().str();
  auto uri = expectedToOptional(lsp::URIForFile::fromFile(file));
  return uri ? uri->uri().str() : "";
}

/// LLVM's own `Diagnostic` has no code.
json::Value Documents::toDiagnostic(const Problem &problem) const {
  static constexpr lsp::DiagnosticSeverity severities[] = {
      lsp::DiagnosticSeverity::Information, lsp::DiagnosticSeverity::Warning,
      lsp::DiagnosticSeverity::Error};
  json::Array related;
  for (const auto &[span, message] : problem.related)
    related.push_back(
        json::Object{{"location", json::Object{{"uri", getURI(span.file)},
                                               {"range", span.getRange()}}},
                     {"message", toJSONText(message)}});
  json::Object diagnostic{
      {"range", problem.span.getRange()},
      {"severity", int(severities[to_underlying(problem.severity)])},
      {"source", "gpu-validation"},
      {"message", toJSONText(problem.message)},
      {"relatedInformation", std::move(related)}};
  if (problem.rule)
    diagnostic["code"] = getName(*problem.rule);
  return diagnostic;
}

json::Value Documents::getDiagnostics(const std::string &file) const {
  json::Array diagnostics;
  // Several shaders may have the same problem in a file that they include.
  StringSet<> seen;
  for (const Document &document : make_second_range(documents))
    for (const Problem &problem : document.analysis.problems)
      if (problem.span.file == file &&
          seen.insert(toBytes(problem.span,
                              StringRef(problem.message).split('\n').first))
              .second)
        diagnostics.push_back(toDiagnostic(problem));
  json::Object parameters{{"uri", getURI(file)},
                          {"diagnostics", std::move(diagnostics)}};
  if (auto found = documents.find(file); found != documents.end())
    parameters["version"] = found->second.version;
  return parameters;
}

json::Value Documents::getHover(const std::string &file,
                                lsp::Position position) const {
  Text text(documents.at(file).text);
  StringRef word = text.getWord(text.getOffset(position));
  SetVector<StringRef> named, declared;
  for (const Document *reader : getReaders(file)) {
    for (const HoverText &hover : reader->analysis.hovers) {
      if (!word.empty() && is_contained(hover.words, word))
        named.insert(hover.text);
      else if (hover.declaration.file == file &&
               hover.declaration.getRange().start.line == position.line)
        declared.insert(hover.text);
    }
  }
  ArrayRef<StringRef> texts = (named.empty() ? declared : named).getArrayRef();
  if (texts.empty())
    return nullptr;
  std::string shown = join(texts.take_front(maxHoverTexts), "\n\n");
  if (texts.size() > maxHoverTexts)
    shown += formatv("\n\nand {0} more", texts.size() - maxHoverTexts);
  // No name can end a fence that is longer than all its backquotes.
  std::string fence = "```";
  while (StringRef(shown).contains(fence))
    fence += fence;
  size_t start = word.begin() - text.bytes.begin();
  lsp::Hover hover(
      {text.getPosition(start), text.getPosition(start + word.size())});
  hover.contents.value = fence + "text\n" + shown + "\n" + fence;
  return hover;
}
