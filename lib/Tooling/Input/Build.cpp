//===- Build.cpp - Running a program that makes an input ------------------===//

#include "Workspace.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Tooling/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace mlir::gpu_validation;

/// No more of what a failed program printed is shown.
static constexpr size_t maxLogBytes = 16 << 10;
static constexpr rlimit maxDataBytes = {2U << 30, 2U << 30};
static constexpr rlimit maxProcessorSeconds = {120, 120};

Workspace::~Workspace() {
  if (!path.empty())
    std::ignore = sys::fs::remove_directories(path);
}

Error Workspace::create() {
  SmallString<128> created;
  if (std::error_code error =
          sys::fs::createUniqueDirectory("gpu-validate", created))
    return createStringError("cannot make a temporary folder: " +
                             error.message());
  path = getAbsolutePath(created);
  return Error::success();
}

/// Gives the status of `waitpid`. LLVM's `ExecuteAndWait` cannot choose the
/// folder in which the program runs.
static ErrorOr<int> execute(std::vector<std::string> arguments,
                            const std::string &folder,
                            const std::string &output, const std::string &log,
                            bool isLimited) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  scope_exit destroy([&] { posix_spawn_file_actions_destroy(&actions); });
  constexpr int appending = O_WRONLY | O_CREAT | O_APPEND;
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                   O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                   appending, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(),
                                   appending, 0600);
  if (!folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  std::vector<char *> words(arguments.size() + 1);
  transform(arguments, words.begin(),
            [](std::string &argument) { return argument.data(); });
  pid_t child = 0;
  if (int error = posix_spawnp(&child, words.front(), &actions, nullptr,
                               words.data(), environ))
    return std::error_code(error, std::generic_category());
  if (isLimited) {
    prlimit(child, RLIMIT_DATA, &maxDataBytes, nullptr);
    prlimit(child, RLIMIT_CPU, &maxProcessorSeconds, nullptr);
  }
  int status = 0;
  if (sys::RetryAfterSignal(-1, waitpid, child, &status, 0) == -1)
    return errnoAsErrorCode();
  return status;
}

Error Workspace::run(ArrayRef<std::string> arguments, StringRef folder,
                     StringRef product) const {
  const std::string &program = arguments.front();
  std::string log = getPath("log");
  std::ignore = sys::fs::remove(log);
  ErrorOr<int> status =
      execute(arguments.vec(), folder.str(),
              product.empty() ? log : product.str(), log, limitsPrograms);
  if (!status)
    return createStringError("cannot run '" + program +
                             "': " + status.getError().message());
  if (*status == 0)
    return Error::success();

  std::string message =
      "'" + program + "' " +
      (WIFEXITED(*status)
           ? "failed with status " + std::to_string(WEXITSTATUS(*status))
           : "was stopped by signal " + std::to_string(WTERMSIG(*status)));
  if (auto printed = MemoryBuffer::getFile(log)) {
    StringRef text = (*printed)->getBuffer().trim();
    if (!text.empty())
      message += ":\n" + text.take_front(maxLogBytes).str() +
                 (text.size() > maxLogBytes ? "\n..." : "");
  }
  return createStringError(message);
}

Expected<Source> mlir::gpu_validation::readProduct(StringRef product,
                                                   StringRef input,
                                                   StringRef program) {
  sys::fs::file_status status;
  if (sys::fs::status(product, status) || !sys::fs::is_regular_file(status) ||
      status.getSize() == 0)
    return createStringError(input + ": '" + program +
                             "' succeeded, but wrote no output");
  Expected<std::unique_ptr<MemoryBuffer>> bytes = readFile(product);
  if (!bytes)
    return createFileError(input, bytes.takeError());
  return identifySource(
      MemoryBuffer::getMemBufferCopy((*bytes)->getBuffer(), input));
}

std::vector<std::string>
mlir::gpu_validation::getDefineFlags(const BuildOptions &options) {
  std::vector<std::string> flags;
  for (const auto &[name, value] : options.defines)
    flags.push_back("-D" + name + (value.empty() ? "" : "=") + value);
  return flags;
}

std::string mlir::gpu_validation::substitute(
    StringRef text, const StringMap<std::string> &values, StringSet<> &used) {
  std::string result;
  while (!text.empty()) {
    size_t end =
        text.starts_with("{") ? text.find_first_of("{}", 1) : StringRef::npos;
    auto value = end != StringRef::npos && text[end] == '}'
                     ? values.find(text.slice(1, end))
                     : values.end();
    if (value == values.end()) {
      result += text.front();
      text = text.drop_front();
      continue;
    }
    result += value->second;
    used.insert(value->first());
    text = text.drop_front(end + 1);
  }
  return result;
}

Expected<Source>
mlir::gpu_validation::runBuildCommand(StringRef path,
                                      const BuildOptions &options) {
  Workspace workspace;
  if (Error error = workspace.create())
    return error;
  std::string output = workspace.getPath("output.spv");
  StringMap<std::string> values;
  for (const auto &[name, value] : options.defines)
    values[name] = value;
  // An absolute path holds in any folder, and is never taken for a flag.
  values["input"] = getAbsolutePath(path);
  values["output"] = output;

  std::vector<std::string> arguments;
  StringSet<> used;
  for (StringRef word : options.command) {
    if (word == "{defines}" && !arguments.empty())
      append_range(arguments, getDefineFlags(options));
    else if (word == "{includes}" && !arguments.empty())
      for (StringRef folder : options.includes)
        arguments.push_back("-I" + getAbsolutePath(folder));
    else
      arguments.push_back(substitute(word, values, used));
  }
  if (Error error =
          workspace.run(arguments, options.folder,
                        used.contains("output") ? StringRef() : output))
    return createStringError(path + ": " + toString(std::move(error)));
  return readProduct(output, path, arguments.front());
}
