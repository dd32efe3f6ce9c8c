//===- Depfile.cpp - The files of a run, as a rule for Make ---------------===//

#include "Commands.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Whether GNU Make reads `path` as something else, however it is escaped: as
/// a recipe, an assignment, a member of an archive or a group of targets.
static bool isBeyondMake(StringRef path) {
  return path.find_first_of("\t\n\v\f\r;=") != StringRef::npos ||
         path.ends_with(" ") || path.ends_with("&") || path.ends_with("\\") ||
         (path.contains('(') && path.ends_with(")")) ||
         // A backslash goes through two rounds if the path has a wildcard.
         (path.contains('\\') && path.find_first_of("*?[") != StringRef::npos);
}

static std::string escapeForMake(StringRef path, bool isTarget) {
  StringRef special = isTarget ? " #:*?[%" : " #:*?[|";
  std::string escaped;
  size_t backslashes = 0;
  for (char letter : path) {
    // Backslashes are doubled only where they stand before an escape.
    if (special.contains(letter))
      escaped.append(backslashes + 1, '\\');
    escaped.append(letter == '$' ? 2 : 1, letter);
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  return escaped;
}

ExitStatus gpu_validation::writeDepfile(Session &session,
                                        const Workload &workload,
                                        StringRef path) {
  if (session.keepsFile(path, workload))
    return ExitStatus::Success;
  std::string target(path.drop_back(llvm::sys::path::extension(path).size()));
  std::vector<std::string> dependencies = workload.getDependencies();
  for (const std::string &file :
       llvm::concat<const std::string>(ArrayRef(target), dependencies))
    if (isBeyondMake(file))
      return session.console.fail(
          "--depfile cannot name '" + file +
          "', since Make has no way to spell that path");
  return session.console.writeTo(path, [&](raw_ostream &os) {
    os << escapeForMake(target, /*isTarget=*/true) << ':';
    for (StringRef file : dependencies)
      os << " \\\n  " << escapeForMake(file, /*isTarget=*/false);
    os << '\n';
    // With these, Make goes on when a file has been deleted.
    for (StringRef file : dependencies)
      os << '\n' << escapeForMake(file, /*isTarget=*/true) << ":\n";
  });
}
