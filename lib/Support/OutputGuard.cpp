//===- OutputGuard.cpp - Keeping outputs off the files that are read ------===//

#include "gpu-validation/Support/OutputGuard.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace mlir::gpu_validation;

Error OutputGuard::verify(StringRef output, StringRef subject) const {
  if (output == "-" || !sys::fs::is_regular_file(output))
    return Error::success();
  // Of several names for the file, the shortest is the plainest.
  std::optional<std::pair<size_t, StringRef>> found;
  for (StringRef input : inputs.keys())
    if (std::pair name(input.size(), input);
        sys::fs::equivalent(input == "-" ? "/dev/stdin" : input, output))
      found = std::min(found.value_or(name), name);
  if (!found)
    return Error::success();
  return createStringError(subject + " would overwrite the input '" +
                           found->second + "'");
}

Error OutputGuard::verifyKind(StringRef output, StringRef subject,
                              ArrayRef<StringRef> suffixes) const {
  if (Error error = verify(output, subject))
    return error;
  std::string suffix = sys::path::extension(followLinks(output)).lower();
  if (is_contained(suffixes, suffix))
    return Error::success();
  if (is_contained<StringRef>({".spv", ".yaml", ".yml"}, suffix) &&
      sys::fs::is_regular_file(output))
    return createStringError(
        subject + " would overwrite '" + output +
        "', whose name is that of a binary or a project file");
  if (!isSourceFile(output))
    return Error::success();
  return createStringError(subject + " would overwrite the source file '" +
                           output + "'");
}
