//===- Worker.cpp - Work in a process of its own --------------------------===//

#include "Worker.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;

bool server::readSome(int descriptor, std::string &bytes) {
  std::array<char, 1 << 16> chunk;
  size_t count = expectedToOptional(sys::fs::readNativeFile(descriptor, chunk))
                     .value_or(0);
  bytes.append(chunk.data(), count);
  return count != 0;
}

static int waitForChild(pid_t child) {
  int status = 0;
  sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  return status;
}

[[noreturn]] static void runChild(Worker::Work work, int output) {
  std::signal(SIGTERM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  // Nothing here may take a message from the client, or garble one to it.
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  raw_fd_ostream os(output, /*shouldClose=*/false);
  os << work();
  os.flush();
  std::_Exit(os.has_error() ? 1 : 0);
}

void Worker::start(Work work, Done whenDone) {
  erase_if(dying,
           [](pid_t old) { return waitpid(old, nullptr, WNOHANG) != 0; });
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return whenDone(errorCodeToError(errnoAsErrorCode()));
  child = fork();
  std::error_code error = errnoAsErrorCode();
  close(child == 0 ? ends[0] : ends[1]);
  if (child == 0)
    runChild(work, ends[1]);
  if (child < 0) {
    close(ends[0]);
    return whenDone(errorCodeToError(error));
  }
  output = ends[0];
  bytes.clear();
  done = std::move(whenDone);
}

void Worker::receive() {
  if (readSome(output, bytes))
    return;
  close(std::exchange(output, -1));
  int status = waitForChild(child);
  Done finish = std::move(done);
  if (status == 0)
    return finish(std::move(bytes));
  finish(createStringError(
      WIFEXITED(status)
          ? "the check failed with status " + Twine(WEXITSTATUS(status))
          : "the check was stopped by signal " + Twine(WTERMSIG(status))));
}

void Worker::cancel() {
  if (!isBusy())
    return;
  kill(child, SIGTERM);
  close(std::exchange(output, -1));
  dying.push_back(child);
  done = nullptr;
}

Worker::~Worker() {
  cancel();
  for (pid_t old : dying)
    waitForChild(old);
}
