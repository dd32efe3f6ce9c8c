//===- Exception.h - A rule that the user has silenced --------------------===//

#ifndef GPU_VALIDATION_TOOLING_EXCEPTION_H
#define GPU_VALIDATION_TOOLING_EXCEPTION_H

#include "gpu-validation/Checks/Finding.h"
#include "gpu-validation/Tooling/Paths.h"
#include "llvm/ADT/StringMap.h"

#include <atomic>

namespace mlir::gpu_validation {

/// Drops the findings of a rule. What is empty or zero does not narrow it.
class Exception {
public:
  /// Reads `RULE`, `RULE@KERNEL`, `RULE@FILE` or `RULE@FILE:LINE`.
  static llvm::Expected<std::shared_ptr<Exception>>
  parseFlag(llvm::StringRef text);

  /// Where a finding is, once its place points at the user's source.
  struct Place {
    std::string input = {};
    SourceLocation location = {};
    /// The place is in a file that the input includes.
    bool isIncluded = false;
  };
  /// Whether the exception covers a finding, which it then remembers. The paths
  /// of `place` are absolute. Several threads may call this at once.
  bool covers(Rule broken, llvm::StringRef inKernel, const Place &place);
  bool isUsed() const { return used; }
  /// Such as "'data-race' in kernel 'sum'".
  std::string describe() const;

  Rule rule = {};
  std::string kernel;
  /// The input, or the source file in which the finding lies.
  std::optional<PathPattern> file;
  unsigned line = 0;
  /// Where the project file states it.
  SourceLocation location;

private:
  friend class ExceptionList;

  /// A flag's word is in both `kernel` and `file`, and either may match.
  bool isAmbiguous = false;
  std::atomic<bool> used = false;
};

/// Exceptions, filed so that a finding meets only those that may cover it. A
/// copy shares them, and so is cheap.
class ExceptionList {
public:
  void add(std::shared_ptr<Exception> exception);
  void append(const ExceptionList &later) {
    llvm::append_range(groups, later.groups);
  }
  /// Whether any exception covers a finding. All that do remember it.
  bool covers(Rule rule, llvm::StringRef kernel,
              llvm::function_ref<Exception::Place()> getPlace = nullptr) const;
  bool empty() const { return groups.empty(); }
  std::vector<const Exception *> getAll() const;

  /// None of it belongs in a key, since a cache asks `covers` anew.
  static std::tuple<> getFields(const ExceptionList &) { return {}; }

private:
  struct Group {
    std::vector<std::shared_ptr<Exception>> exceptions;
    /// By a word that each finding which they cover has: its kernel, its line,
    /// a part of a path, or else "".
    llvm::StringMap<std::vector<Exception *>> byWord;
  };
  std::vector<std::shared_ptr<Group>> groups;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_EXCEPTION_H
