//===- Output.cpp - Writing binaries and their manifest -------------------===//
//
// Everything is first written to a hidden folder, and then renamed into place.
// The old manifest goes before the first binary is replaced, and the new one
// comes last, so a manifest always describes the files beside it. A run
// holds a lock on the output folder meanwhile, so any other hidden folder that
// it finds there was left by a run that was killed.
//
//===----------------------------------------------------------------------===//

#include "Manifest.h"
#include "gpu-validation/Support/Interrupts.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <sys/file.h>

using namespace mlir;
using namespace mlir::gpu_validation;
namespace fs = llvm::sys::fs;

static constexpr StringLiteral stagingPrefix = ".unfinished-";

static std::string join(StringRef folder, const Twine &name) {
  SmallString<128> path(folder);
  llvm::sys::path::append(path, name);
  return path.str().str();
}

static std::error_code writeFile(StringRef path,
                                 function_ref<void(raw_ostream &)> print) {
  std::error_code error;
  llvm::raw_fd_ostream os(path, error);
  if (error)
    return error;
  print(os);
  os.close();
  error = os.error();
  os.clear_error();
  return error;
}

bool gpu_validation::isStagingFolder(StringRef path) {
  StringRef name = llvm::sys::path::filename(path);
  unsigned number = 0;
  return name.consume_front(stagingPrefix) && !name.getAsInteger(10, number) &&
         fs::get_file_type(path, /*Follow=*/false) ==
             fs::file_type::directory_file;
}

static void removeStagingFolders(StringRef directory) {
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error))
    if (isStagingFolder(entry->path()))
      std::ignore = fs::remove_directories(entry->path());
}

/// Creates a folder in `directory` that no other run uses.
static std::error_code createStagingFolder(StringRef directory,
                                           std::string &staging) {
  for (unsigned number = 0;; ++number) {
    staging = join(directory, stagingPrefix + Twine(number));
    std::error_code error =
        fs::create_directory(staging, /*IgnoreExisting=*/false);
    if (error != std::errc::file_exists)
      return error;
  }
}

std::vector<std::string>
gpu_validation::getOutputPaths(ArrayRef<Binary> binaries, StringRef directory) {
  std::vector<std::string> paths;
  for (const Binary &binary : binaries)
    paths.push_back(join(directory, binary.fileName));
  paths.push_back(join(directory, "manifest.json"));
  return paths;
}

llvm::Error gpu_validation::writeOutput(ArrayRef<Binary> binaries,
                                        StringRef directory) {
  auto fail = [](const Twine &path, std::error_code error) {
    return llvm::createStringError(error, "cannot write '" + path +
                                              "': " + error.message());
  };
  std::error_code error = fs::create_directories(directory);
  if (error)
    return fail(directory, error);

  // LLVM locks only files that are open for writing, which a folder cannot be.
  // Where the file system has no such lock, the run goes on without one.
  fs::file_t folder = fs::kInvalidFile;
  if (!fs::openFileForRead(directory, folder) &&
      llvm::sys::RetryAfterSignal(-1, ::flock, folder, LOCK_EX) == 0)
    removeStagingFolders(directory);
  llvm::scope_exit unlock([&] {
    if (folder != fs::kInvalidFile)
      std::ignore = fs::closeFile(folder);
  });

  InterruptHold hold;
  std::string staging;
  error = createStagingFolder(directory, staging);
  if (error)
    return fail(directory, error);
  llvm::scope_exit cleanUp(
      [&] { std::ignore = fs::remove_directories(staging); });

  std::vector<std::string> paths = getOutputPaths(binaries, directory);
  for (size_t index : llvm::seq(paths.size())) {
    error = fs::is_directory(paths[index])
                ? std::make_error_code(std::errc::is_a_directory)
                : writeFile(join(staging, Twine(index)), [&](raw_ostream &os) {
                    if (index == binaries.size())
                      return printManifest(binaries, os);
                    llvm::support::endian::write_array(
                        os, ArrayRef(binaries[index].words),
                        llvm::endianness::little);
                  });
    if (error)
      return fail(paths[index], error);
  }

  // Renaming also works where the old manifest is not a regular file.
  error = fs::rename(paths.back(), join(staging, "old"));
  if (error && error != std::errc::no_such_file_or_directory)
    return fail(paths.back(), error);
  for (auto [index, path] : llvm::enumerate(paths))
    if (std::error_code error = fs::rename(join(staging, Twine(index)), path))
      return fail(path, error);
  return llvm::Error::success();
}
