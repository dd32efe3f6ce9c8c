//===- Console.cpp - What the commands print ------------------------------===//

#include "Console.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

#include <sys/ioctl.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::gpu_validation;

static void enableColorsOnTerminal(llvm::raw_fd_ostream &os) {
  os.enable_colors(os.has_colors() &&
                   llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty());
}

/// Zero if standard output is no terminal. LLVM's `StandardOutColumns` reads
/// only the variable COLUMNS, which shells do not export.
static size_t getTerminalWidth() {
  winsize size = {};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

Console::Console()
    : errors(STDERR_FILENO, /*shouldClose=*/false), printer(errors),
      progress(errors) {
  enableColorsOnTerminal(errors);
  enableColorsOnTerminal(llvm::outs());
}

Console::~Console() {
  errors.flush();
  errors.clear_error();
}

ExitStatus Console::fail(llvm::Error error) {
  progress.clear();
  failed = true;
  llvm::handleAllErrors(
      std::move(error),
      [&](const LocatedError &located) {
        for (auto [index, note] : llvm::enumerate(located.messages))
          printer.print(note.location,
                        index == 0 ? llvm::SourceMgr::DK_Error
                                   : llvm::SourceMgr::DK_Note,
                        note.message);
      },
      [&](const llvm::ErrorInfoBase &other) {
        printer.print({}, llvm::SourceMgr::DK_Error, other.message());
      });
  return ExitStatus::Unusable;
}

void Console::warn(StringRef message) {
  progress.clear();
  printer.print({}, llvm::SourceMgr::DK_Warning, message);
}

void Console::reportUnusable(StringRef file, llvm::Error error) {
  inputErrors.push_back({file.str(), llvm::toStringWithoutConsuming(error)});
  fail(std::move(error));
}

size_t Console::getWidth(StringRef path) const {
  constexpr size_t leastWidth = 40;
  size_t width = 0;
  if (!llvm::to_integer(llvm::sys::Process::GetEnv("COLUMNS").value_or(""),
                        width) &&
      (path.empty() || path == "-"))
    width = getTerminalWidth();
  return width == 0 ? TextOptions().width : std::max(width, leastWidth);
}

ExitStatus Console::writeTo(StringRef path,
                            function_ref<void(raw_ostream &)> write) {
  progress.clear();
  errors.flush();
  if (!path.empty() && path != "-") {
    if (llvm::Error error = getGuard().verify(path, "-o"))
      return fail(std::move(error));
    llvm::Error error = replaceFile(path, write);
    return error ? fail("cannot write " + path + ": " +
                        toString(std::move(error)))
                 : ExitStatus::Success;
  }
  write(llvm::outs());
  llvm::outs().flush();
  std::error_code error = llvm::outs().error();
  llvm::outs().clear_error();
  return error ? fail("cannot write to standard output: " + error.message())
               : ExitStatus::Success;
}

void Console::diagnose(const TextReport &report) {
  progress.clear();
  report.printDiagnostics(printer);
}
