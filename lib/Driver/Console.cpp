//===- Console.cpp - What the commands print ------------------------------===//

#include "Console.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static constexpr int standardError = 2;

static void enableColorsOnTerminal(llvm::raw_fd_ostream &os) {
  os.enable_colors(os.has_colors() &&
                   llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty());
}

Console::Console()
    : errors(standardError, /*shouldClose=*/false), printer(errors),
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

ExitStatus Console::failInput(StringRef file, llvm::Error error) {
  inputErrors.push_back({file.str(), llvm::toStringWithoutConsuming(error)});
  return fail(std::move(error));
}

void Console::addSource(Source source) {
  if (source.bytes && source.isText())
    getSources().add(std::move(source.bytes));
}

ExitStatus Console::writeTo(StringRef path,
                            function_ref<void(raw_ostream &)> write) {
  progress.clear();
  errors.flush();
  if (!path.empty() && path != "-") {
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

void Console::diagnose(ArrayRef<Result> results) {
  progress.clear();
  FindingFilter filter;
  for (const Result &result : results)
    for (const Finding &finding : result.findings)
      if (filter.isNew(finding))
        printer.print(finding);
}
