//===- Bytecode.cpp - Trying MLIR bytecode in a child process -------------===//
//
// Upstream's reader trusts a file. It allocates whatever a count asks for, and
// may write out of bounds even where it seems to succeed. So only a child reads
// the user's bytes, and this process reads what the child writes of the module
// once that is verified.
//
//===----------------------------------------------------------------------===//

#include "ParseMLIR.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <csignal>
#include <deque>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// A child process, and the file in memory to which it writes its answer.
struct Trial {
  /// The statuses of a child that came to its end, by what it has written.
  enum Status : uint8_t { WroteModule = 0, WroteMessages = 3 };

  size_t index;
  pid_t child;
  int answer;
};
} // namespace

/// Gives this process far more memory and time than a sound file takes, and
/// lets it die without a trace.
static void confine(size_t fileBytes) {
  constexpr uint64_t fixedBytes = 128 << 20, bytesPerByte = 512;
  constexpr uint64_t fixedSeconds = 10, bytesPerSecond = 100 << 10;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  uint64_t usedKilobytes = 0;
  if (auto status = llvm::MemoryBuffer::getFileAsStream("/proc/self/status"))
    (*status)
        ->getBuffer()
        .split("\nVmData:")
        .second.ltrim()
        .consumeInteger(10, usedKilobytes);
  auto limit = [](auto resource, rlim_t value) {
    rlimit both = {value, value};
    setrlimit(resource, &both);
  };
  limit(RLIMIT_DATA,
        (1024 * usedKilobytes) + fixedBytes + (bytesPerByte * fileBytes));
  limit(RLIMIT_CPU, fixedSeconds + (fileBytes / bytesPerSecond));
  prctl(PR_SET_DUMPABLE, 0);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

/// Each field of each message ends with a null.
static void writeMessages(ArrayRef<Note> messages, raw_ostream &os) {
  for (const auto &[at, message] : messages)
    for (StringRef field : {at.file, llvm::utostr(at.line),
                            llvm::utostr(at.column), at.name, message})
      os << field.split('\0').first << '\0';
}

static std::vector<Note> readMessages(StringRef text) {
  auto next = [&] {
    StringRef field;
    std::tie(field, text) = text.split('\0');
    return field;
  };
  std::vector<Note> messages;
  while (!text.empty()) {
    auto &[at, message] = messages.emplace_back();
    at.file = next();
    llvm::to_integer(next(), at.line);
    llvm::to_integer(next(), at.column);
    at.name = next();
    message = next();
  }
  return messages;
}

[[noreturn]] static void runChild(const Source &source,
                                  const DialectRegistry &registry, int answer) {
  confine(source.bytes->getBufferSize());
  ParsedSource parsed;
  parsed.context = createContext(registry);
  std::vector<Note> messages =
      takeMessages(parseMLIR(source, /*pool=*/nullptr, parsed));
  llvm::raw_fd_ostream os(answer, /*shouldClose=*/false);
  writeMessages(messages, os);
  if (parsed.module && failed(writeBytecodeToFile(*parsed.module, os)))
    _exit(EXIT_FAILURE);
  os.flush();
  if (os.has_error())
    _exit(EXIT_FAILURE);
  _exit(parsed.module ? Trial::WroteModule : Trial::WroteMessages);
}

static llvm::Error refuseTrial(const Source &source, std::error_code error) {
  return llvm::createStringError(
      source.getPath() +
      ": cannot try the MLIR bytecode in a child process: " + error.message());
}

static llvm::Error finishTrial(const Trial &trial, Source &source) {
  llvm::scope_exit release([&] { close(trial.answer); });
  int status = 0;
  if (llvm::sys::RetryAfterSignal(-1, waitpid, trial.child, &status, 0) == -1)
    return refuseTrial(source, llvm::errnoAsErrorCode());
  auto answer = llvm::MemoryBuffer::getOpenFile(trial.answer, source.getPath(),
                                                /*FileSize=*/-1);
  if (!answer)
    return refuseTrial(source, answer.getError());
  int code = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
  if (code == Trial::WroteMessages && (*answer)->getBufferSize() != 0)
    return llvm::make_error<LocatedError>(readMessages((*answer)->getBuffer()));
  if (code != Trial::WroteModule)
    return llvm::createStringError(source.getPath() +
                                   ": the MLIR bytecode is damaged");
  source.bytes = std::move(*answer);
  return llvm::Error::success();
}

void Loader::tryBytecode(ArrayRef<Source *> sources,
                         function_ref<void(size_t, llvm::Error)> fail) {
  std::deque<Trial> running;
  auto finishOldest = [&] {
    const Trial &trial = running.front();
    if (llvm::Error error = finishTrial(trial, *sources[trial.index]))
      fail(trial.index, std::move(error));
    running.pop_front();
  };
  for (auto [index, source] : llvm::enumerate(sources)) {
    if (running.size() == pool.getMaxConcurrency())
      finishOldest();
    int answer = memfd_create("bytecode", MFD_CLOEXEC);
    pid_t child = answer == -1 ? -1 : fork();
    if (child == 0)
      runChild(*source, registry, answer);
    if (child != -1) {
      running.push_back({index, child, answer});
      continue;
    }
    fail(index, refuseTrial(*source, llvm::errnoAsErrorCode()));
    close(answer);
  }
  while (!running.empty())
    finishOldest();
}
