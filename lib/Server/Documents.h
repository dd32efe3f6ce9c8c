//===- Documents.h - The open documents and their analyses ----------------===//

#ifndef GPU_VALIDATION_LIB_SERVER_DOCUMENTS_H
#define GPU_VALIDATION_LIB_SERVER_DOCUMENTS_H

#include "Analysis.h"

namespace mlir::gpu_validation::server {

struct Document {
  llvm::lsp::URIForFile uri;
  std::string language, text;
  int64_t version = 0;
  Analysis analysis = {};
  /// Zero while `analysis` is up to date. The highest is checked first.
  uint64_t urgency = 0;
};

/// Every file here goes by its real path.
class Documents {
public:
  Document *find(const std::string &file);
  void open(Document document);
  /// Returns the files whose problems have changed.
  std::set<std::string> close(const std::string &file);
  std::set<std::string> setAnalysis(const std::string &file, Analysis analysis);

  /// Makes the analyses stale that rest on `file`. If it changed on disk, that
  /// includes those which may have failed for want of it. Returns whether there
  /// are any.
  bool invalidate(const std::string &file, bool isOnDisk);
  /// The stale document to check next, or "". Given a `file`, it is one that
  /// reads it.
  std::string getNext(const std::string &file) const;
  /// The document `file` itself, and the others that read it.
  std::vector<const Document *> getReaders(const std::string &file) const;
  UnsavedFiles getUnsaved() const;

  /// The parameters of `publishDiagnostics` for `file`.
  llvm::json::Value getDiagnostics(const std::string &file) const;
  llvm::json::Value toDiagnostic(const Problem &problem) const;
  /// The result of `hover`.
  llvm::json::Value getHover(const std::string &file,
                             llvm::lsp::Position position) const;

private:
  std::string getURI(const std::string &file) const;

  std::map<std::string, Document> documents;
  uint64_t clock = 0;
};

} // namespace mlir::gpu_validation::server

#endif // GPU_VALIDATION_LIB_SERVER_DOCUMENTS_H
