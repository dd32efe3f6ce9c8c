//===- Analysis.cpp - What is known of an open document -------------------===//

#include "Analysis.h"
#include "Hovers.h"
#include "Report/Causes.h"
#include "Text.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;

struct Spans::File {
  explicit File(std::unique_ptr<llvm::MemoryBuffer> contents)
      : buffer(std::move(contents)), text(buffer ? buffer->getBuffer() : "") {}

  std::unique_ptr<llvm::MemoryBuffer> buffer;
  Text text;
};

Spans::Spans(const Task &task) : document(getRealPath(task.path)), task(task) {}
Spans::~Spans() = default;

Spans::File &Spans::getFile(const std::string &path) {
  std::unique_ptr<File> &file = files[path];
  if (!file)
    file = std::make_unique<File>(task.unsaved.readText(path));
  return *file;
}

Span Spans::get(const SourceLocation &location) {
  std::string path =
      location.file.empty() ? document : getRealPath(location.file);
  const File &file = getFile(path);
  if (!file.buffer && path != document)
    return get({});
  auto [start, end] = file.text.getRange(location);
  return {path, {start.line, start.character, end.line, end.character}};
}

Span Spans::getInclusion(StringRef file) {
  const Text &text = getFile(document).text;
  StringRef name = llvm::sys::path::filename(file);
  unsigned found = 0, lines = text.getPosition(text.bytes.size()).line + 1;
  for (unsigned index = lines; index-- != 0;)
    if (StringRef line = text.getLine(index);
        line.contains("include") && line.contains(name))
      found = index + 1;
  return get({"", found, 1});
}

/// Adds `problem`. If it lies in another file, the document gets one as well,
/// where it leads there.
static void addProblem(Problem problem, ArrayRef<Note> notes, Spans &spans,
                       Analysis &analysis) {
  for (const Note &note : notes)
    problem.related.emplace_back(spans.get(note.location), note.message);
  analysis.problems.push_back(problem);
  if (problem.span.file == spans.document)
    return;
  auto own = llvm::find_if(problem.related, [&](const auto &note) {
    return note.first.file == spans.document;
  });
  Span elsewhere =
      std::exchange(problem.span, own == problem.related.end()
                                      ? spans.getInclusion(problem.span.file)
                                      : own->first);
  problem.message = "in " + llvm::sys::path::filename(elsewhere.file).str() +
                    ": " + problem.message;
  problem.related.insert(problem.related.begin(), {elsewhere, "it is here"});
  analysis.problems.push_back(std::move(problem));
}

/// The place in the document that a compiler or a reader names in `message`.
static SourceLocation findNamedPlace(StringRef message, StringRef document) {
  std::string mark = llvm::sys::path::filename(document).str() + ":";
  SourceLocation place;
  while (!(message = message.split(mark).second).empty()) {
    if (message.consumeInteger(10, place.line))
      continue;
    if (message.consume_front(":"))
      message.consumeInteger(10, place.column);
    break;
  }
  return place;
}

/// The user's usual server tells of faults in the syntax, so this only warns.
static void addFailure(ArrayRef<Note> messages, Spans &spans,
                       Analysis &analysis) {
  const auto &[location, message] = messages.front();
  addProblem(
      {spans.get(location.file.empty() ? findNamedPlace(message, spans.document)
                                       : location),
       Severity::Warning, std::nullopt,
       "the shader is not checked: " + message},
      messages.drop_front(), spans, analysis);
}

static void addFindings(const Report &report, Spans &spans,
                        Analysis &analysis) {
  Names names(report);
  for (const Cause &cause : findCauses(report, names)) {
    const Finding &finding = cause.getFirst();
    std::string message = finding.message;
    for (const std::string &sentence :
         cause.describeSharers(names, /*verbose=*/false))
      message += "\n" + sentence;
    SourceLocation location = finding.location;
    if (location.line == 0 && location.name.empty())
      location.name = cause.occurrences.front().result->kernel.value_or("");
    addProblem({spans.get(location), finding.severity, finding.rule, message},
               finding.notes, spans, analysis);
  }
}

Analysis server::analyzeDocument(const Task &task) {
  HoverCollector hovers(task);
  DocumentRun run =
      checkDocument(task, [&](const Job &job, const Input &input) {
        hovers.inspect(job, input);
      });
  Analysis analysis;
  Spans spans(task);
  for (ArrayRef<Note> messages : run.failures)
    addFailure(messages, spans, analysis);
  addFindings(run.report, spans, analysis);
  analysis.hovers = hovers.finish(run.report, spans);
  for (StringRef file : run.dependencies)
    analysis.dependencies.insert(getRealPath(file));
  analysis.isPartial = !run.failures.empty();
  return analysis;
}
