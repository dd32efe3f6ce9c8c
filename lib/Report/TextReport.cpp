//===- TextReport.cpp - A whole run, for people to read -------------------===//

#include "gpu-validation/Report/TextReport.h"
#include "Matrix.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace mlir::gpu_validation;

/// The lines of a screenful. The true height would make the report differ from
/// one terminal to the next.
static constexpr size_t screenful = 50;

struct TextReport::Contents {
  Contents(const Report &report, const TextOptions &options);

  const Report &report;
  TextOptions options;
  Names names;
  std::vector<Cause> causes;
  std::vector<Topic> topics;
  std::vector<Row> rows;
  bool isLong = false;
  /// Of each topic that many files share, only the first cause is shown.
  bool folds = false;
};

TextReport::Contents::Contents(const Report &report, const TextOptions &options)
    : report(report), options(options), names(report),
      causes(findCauses(report, names)), topics(findTopics(causes)),
      rows(findRows(report.results)) {
  // A message comes with its source line and a caret.
  size_t lines = names.devices.size() > 1 ? rows.size() : 0;
  for (const Cause &cause : causes)
    lines += 3 * (1 + cause.getFirst().notes.size());
  isLong = lines > screenful;
  folds = isLong && !options.verbose && any_of(rows, [&](Row row) {
            return row.front().file != rows.front().front().file;
          });
}

TextReport::TextReport(const Report &report, const TextOptions &options)
    : contents(std::make_unique<Contents>(report, options)) {}

TextReport::~TextReport() = default;

void TextReport::printOverview(raw_ostream &os) const {
  if (!contents->isLong || contents->topics.empty())
    return;
  printTopics(contents->topics, contents->names, contents->options.width, os);
  os << '\n';
}

/// Names the files of all but the first cause of `topic`.
static std::string describeFolded(const Topic &topic) {
  constexpr size_t maxFiles = 12;
  SetVector<StringRef> files;
  for (const Cause *cause : drop_begin(topic.causes))
    for (const auto &[result, finding] : cause->occurrences)
      files.insert(result->file.empty() ? finding->location.file
                                        : result->file);
  files.remove("");
  return "--verbose shows " + std::to_string(topic.causes.size() - 1) +
         " more like this" +
         (files.empty() ? ""
                        : ", in " + formatSome(to_vector_of<std::string>(files),
                                               maxFiles));
}

void TextReport::printDiagnostics(DiagnosticPrinter &printer) const {
  DenseMap<const Cause *, const Topic *> foldedIn;
  for (const Topic &topic : contents->topics)
    if (contents->folds && topic.causes.size() > 2 && topic.isFoldable())
      for (const Cause *cause : topic.causes)
        foldedIn[cause] = &topic;

  for (const Cause &cause : contents->causes) {
    const Topic *topic = foldedIn.lookup(&cause);
    if (topic && topic->causes.front() != &cause)
      continue;
    printer.print(cause.getFirst());
    std::vector<std::string> notes =
        cause.describeSharers(contents->names, contents->options.verbose);
    if (topic)
      notes.push_back(describeFolded(*topic));
    for (const std::string &note : notes)
      printer.print({cause.getFirst().location.file}, SourceMgr::DK_Note,
                    makePrintable(note));
  }
}

/// One line that counts the verdicts.
static void printVerdicts(ArrayRef<Result> results, ArrayRef<Row> rows,
                          const Names &names, raw_ostream &os) {
  auto count = [&](Verdict verdict) {
    return count_if(results, [&](const Result &result) {
      return result.kernel && !result.isPassedOver && result.verdict == verdict;
    });
  };
  size_t kernels =
      count_if(rows, [](Row row) { return row.front().kernel.has_value(); });
  os << kernels << (kernels == 1 ? " kernel" : " kernels");
  if (all_of(results,
             [&](const Result &result) {
               return result.device == results.front().device;
             }) &&
      names.devices.size() == 1)
    os << " on '" << makePrintable(results.front().device) << "'";
  else if (names.devices.size() > 1)
    os << " on " << names.devices.size() << " devices";
  os << ": " << count(Verdict::Pass) << " pass, " << count(Verdict::Fail)
     << " fail, " << count(Verdict::Undecided) << " undecided";
  if (size_t others = count_if(results, [](const Result &result) {
        return result.kernel && result.isPassedOver;
      }))
    os << ", " << others << " not chosen";
  if (any_of(results, [](const Result &result) {
        return !result.kernel && !result.isPassedOver &&
               result.verdict == Verdict::Fail;
      }))
    os << "; errors outside any kernel";
  os << '\n';
}

/// One line that counts the results by their weakest proof, if any has proofs.
static void printProofs(ArrayRef<Result> results, bool offersProve,
                        raw_ostream &os) {
  auto isCounted = [](const Result &result) {
    return result.proofs && !result.isPassedOver;
  };
  if (none_of(results, isCounted))
    return;
  auto count = [&](Proof proof) {
    return count_if(results, [&](const Result &result) {
      return isCounted(result) && result.proofs->getWorst() == proof;
    });
  };
  os << "barriers and memory: " << count(Proof::Proved) << " proved, "
     << count(Proof::Conditional) << " conditional, " << count(Proof::Unproved)
     << " unproved";
  if (count(Proof::Violated) != 0)
    os << ", " << count(Proof::Violated) << " violated";
  if (offersProve && count(Proof::Conditional) + count(Proof::Unproved) != 0)
    os << "; --prove says more";
  os << '\n';
}

static void printBaseline(const Report &report, raw_ostream &os) {
  size_t known = 0, added = 0;
  for (const Result &result :
       concat<const Result>(report.results, report.project))
    for (const Finding &finding : result.findings)
      if (finding.severity != Severity::Remark && !result.isPassedOver)
        ++(finding.isInBaseline ? known : added);
  os << "against the baseline: " << added << " new, " << known
     << " known and not shown, " << *report.goneFromBaseline << " gone\n";
}

void TextReport::printTables(raw_ostream &os) const {
  const auto &[report, options, names, causes, topics, rows, isLong, folds] =
      *contents;
  if (rows.empty())
    return;
  std::vector<Row> shown = rows;
  if (isLong && !options.verbose)
    erase_if(shown, [](Row row) {
      return all_of(row, [](const Result &result) {
        return result.verdict == Verdict::Pass ||
               none_of(result.findings, [&](const Finding &finding) {
                 return finding.severity != Severity::Remark &&
                        isInForce(finding, result);
               });
      });
    });
  if (!shown.empty() && (names.devices.size() > 1 || folds))
    printMatrix(shown, names, options.width, os);
  if (!report.choices.empty()) {
    if (!shown.empty() && (names.devices.size() > 1 || folds))
      os << '\n';
    printChoices(report.choices, names, options.width, os);
    os << '\n';
  }
  printVerdicts(report.results, rows, names, os);
  printProofs(report.results, options.offersProve, os);
  if (report.goneFromBaseline)
    printBaseline(report, os);
}
