//===- Analysis.h - What is known of an open document ---------------------===//

#ifndef GPU_VALIDATION_LIB_SERVER_ANALYSIS_H
#define GPU_VALIDATION_LIB_SERVER_ANALYSIS_H

#include "gpu-validation/Tooling/Check.h"
#include "llvm/Support/LSP/Protocol.h"

#include <map>

namespace mlir::gpu_validation::server {

/// What the client said when it started the server. Its paths are absolute.
struct ClientOptions {
  /// The folders that the user has opened.
  std::vector<std::string> folders;
  bool allowsBuildCommands = false;
  /// These are as the flags `--project`, `--generated` and `--device`.
  std::string projectFile, generatedFolder;
  std::vector<std::string> devices;
};

/// A document to check, with all that bears on it.
struct Task {
  const DialectRegistry &registry;
  const ClientOptions &options;
  std::string path, language;
  UnsavedFiles unsaved = {};
};

/// A range in a file, which goes by its real path.
struct Span {
  llvm::lsp::Range getRange() const {
    return {{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
  }

  std::string file;
  std::array<int, 4> numbers = {};
};

/// A finding, or the reason why the document is not checked.
struct Problem {
  Span span;
  Severity severity = Severity::Warning;
  std::optional<Rule> rule;
  std::string message;
  std::vector<std::pair<Span, std::string>> related = {};
};

/// What is shown when the pointer is over one of `words`, or else on the line
/// of `declaration`.
struct HoverText {
  std::vector<std::string> words;
  std::string text;
  Span declaration = {};
};

struct Analysis {
  std::vector<Problem> problems;
  std::vector<HoverText> hovers;
  /// The real paths of the files that were read.
  std::set<std::string> dependencies;
  /// The check failed, perhaps for want of a file that is not among those.
  bool isPartial = false;
};

/// Finds the spans of locations, and reads each file once to do so.
class Spans {
public:
  explicit Spans(const Task &task);
  ~Spans();
  /// A place in no file that can be read is at the top of the document.
  Span get(const SourceLocation &location);
  /// The directive of the document that includes `file`, or else its top.
  Span getInclusion(StringRef file);

  /// The real path of the document.
  const std::string document;

private:
  struct File;
  File &getFile(const std::string &path);

  const Task &task;
  std::map<std::string, std::unique_ptr<File>> files;
};

/// One run of the checks on a document.
struct DocumentRun {
  /// It has only the document's own results.
  Report report;
  /// Each is a reason why something was not checked, with its notes.
  std::vector<std::vector<Note>> failures = {};
  std::vector<std::string> dependencies = {};
};

/// These change the current folder, and so are for a process of their own.
DocumentRun checkDocument(const Task &task, InspectFn inspect = nullptr);
Analysis analyzeDocument(const Task &task);

} // namespace mlir::gpu_validation::server

#endif // GPU_VALIDATION_LIB_SERVER_ANALYSIS_H
