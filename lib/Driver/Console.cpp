//===- Console.cpp - What the commands print ------------------------------===//

#include "Console.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace std::chrono_literals;

static constexpr int standardError = 2;

static void enableColorsOnTerminal(llvm::raw_fd_ostream &os) {
  os.enable_colors(os.has_colors() &&
                   llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty());
}

Console::Console()
    : errors(standardError, /*shouldClose=*/false), printer(errors),
      nextProgress(std::chrono::steady_clock::now() + 1s) {
  enableColorsOnTerminal(errors);
  enableColorsOnTerminal(llvm::outs());
}

Console::~Console() {
  errors.flush();
  errors.clear_error();
}

ExitStatus Console::fail(llvm::Error error) {
  clearProgress();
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
    printer.addSource(std::move(source.bytes));
}

void Console::showProgress(size_t done, size_t total) {
  std::scoped_lock guard(progressLock);
  auto now = std::chrono::steady_clock::now();
  if (now < nextProgress || !errors.is_displayed())
    return;
  nextProgress = now + 100ms;
  isProgressShown = true;
  (errors << "\rchecked " << done << " of " << total << " files").flush();
}

void Console::clearProgress() {
  constexpr unsigned width = 48;
  if (std::exchange(isProgressShown, false))
    (errors << '\r').indent(width) << '\r';
}

ExitStatus Console::writeTo(StringRef path,
                            function_ref<void(raw_ostream &)> write) {
  clearProgress();
  errors.flush();
  if (!path.empty() && path != "-") {
    std::string text;
    llvm::raw_string_ostream os(text);
    write(os);
    llvm::Error error = replaceFile(path, text);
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
  clearProgress();
  FindingFilter filter;
  for (const Result &result : results)
    for (const Finding &finding : result.findings)
      if (filter.isNew(finding))
        printer.print(finding);
}

bool gpu_validation::isFailure(ArrayRef<Result> results,
                               const Options &options) {
  Severity least = options.strict ? Severity::Warning : Severity::Error;
  return !options.checks.reportOnly &&
         llvm::any_of(results, [&](const Result &result) {
           return llvm::any_of(result.findings, [&](const Finding &finding) {
             return finding.severity >= least;
           });
         });
}

ExitStatus Console::report(std::vector<Result> results, const Options &options,
                           StringRef path) {
  ExitStatus status =
      isFailure(results, options) ? ExitStatus::Findings : ExitStatus::Success;
  if (!inputErrors.empty())
    status = ExitStatus::Unusable;
  Report report{std::move(results), std::move(inputErrors)};
  if (options.format == Format::Text)
    diagnose(report.results);

  size_t devices = options.devices.size();
  return std::max(status, writeTo(path, [&](raw_ostream &os) {
                    if (options.format == Format::JSON) {
                      writeJSON(report, os);
                    } else if (options.format == Format::SARIF) {
                      writeSARIF(report, findRepositoryRoot(), os);
                    } else if (!options.quiet && !report.results.empty()) {
                      if (devices > 1)
                        printMatrix(report.results, devices, os);
                      printSummary(report.results, devices, os);
                    }
                  }));
}
