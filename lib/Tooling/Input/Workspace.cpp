//===- Workspace.cpp - A temporary folder in which a program writes -------===//

#include "Workspace.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <fcntl.h>
#include <future>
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

Expected<CopyPaths> Workspace::writeCopies(StringRef input, StringRef text,
                                           BuildOptions &options) const {
  // A copy lies as deep as its file, so no `#include` climbs out to a
  // stranger's file in the folder for temporary files.
  std::string root = getPath("copy");
  auto write = [&](StringRef file, StringRef contents) {
    std::string copy = root + getAbsolutePath(file);
    std::error_code error =
        sys::fs::create_directories(sys::path::parent_path(copy));
    return error ? errorCodeToError(error)
                 : replaceFile(copy, [&](raw_ostream &os) { os << contents; });
  };
  for (const auto &[file, contents] : options.copies)
    if (Error error = write(file, contents))
      return error;
  if (Error error = write(input, text))
    return error;

  std::vector<std::string> first;
  if (!options.copies.empty())
    for (StringRef folder : options.includes)
      if (std::string copy = root + getAbsolutePath(folder);
          !sys::fs::create_directories(copy))
        first.push_back(copy);
  first.push_back(resolvePath(sys::path::parent_path(input), "."));
  options.includes.insert(options.includes.begin(), first.begin(), first.end());
  return CopyPaths{root + getAbsolutePath(input), root};
}

std::string mlir::gpu_validation::nameOriginals(StringRef log,
                                                const CopyPaths &copies,
                                                StringRef input) {
  if (copies.root.empty())
    return log.str();
  std::string named = join(split(log, copies.input), input);
  return join(split(named, copies.root), "");
}

/// Gives the status of `waitpid` for the leader of a process group. A signal
/// that `hold` gets is passed on to the group, which has a second to tidy up.
static ErrorOr<int> waitForGroup(pid_t leader, const InterruptHold &hold) {
  using namespace std::chrono_literals;
  auto status = std::async(std::launch::async, [=]() -> ErrorOr<int> {
    int status = 0;
    if (sys::RetryAfterSignal(-1, waitpid, leader, &status, 0) == -1)
      return errnoAsErrorCode();
    return status;
  });
  bool hasEnded = false;
  while (!hasEnded && hold.getSignal() == 0)
    hasEnded = status.wait_for(50ms) == std::future_status::ready;
  if (int signal = hold.getSignal()) {
    killpg(leader, signal);
    status.wait_for(1s);
    killpg(leader, SIGKILL);
  }
  return status.get();
}

/// Starts a program as the leader of a process group. LLVM's `ExecuteNoWait`
/// cannot choose the folder in which the program runs.
static ErrorOr<pid_t> spawn(std::vector<std::string> arguments,
                            const std::string &folder,
                            const std::string &output, const std::string &log) {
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

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  scope_exit release([&] { posix_spawnattr_destroy(&attributes); });
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<char *> words(arguments.size() + 1);
  transform(arguments, words.begin(),
            [](std::string &argument) { return argument.data(); });
  pid_t child = 0;
  if (int error = posix_spawnp(&child, words.front(), &actions, &attributes,
                               words.data(), environ))
    return std::error_code(error, std::generic_category());
  return child;
}

Error Workspace::run(ArrayRef<std::string> arguments, StringRef folder,
                     StringRef product) const {
  const std::string &program = arguments.front();
  std::string log = getPath("log");
  std::ignore = sys::fs::remove(log);
  ErrorOr<pid_t> child = spawn(arguments.vec(), folder.str(),
                               product.empty() ? log : product.str(), log);
  if (child && limitsPrograms) {
    prlimit(*child, RLIMIT_DATA, &maxDataBytes, nullptr);
    prlimit(*child, RLIMIT_CPU, &maxProcessorSeconds, nullptr);
  }
  ErrorOr<int> status = child ? waitForGroup(*child, hold) : child.getError();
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
