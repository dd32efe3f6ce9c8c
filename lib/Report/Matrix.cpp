//===- Matrix.cpp - Kernels against devices -------------------------------===//

#include "gpu-validation/Report/Terminal.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace mlir::gpu_validation;

namespace {
struct Cell {
  std::string text;
  std::optional<Verdict> verdict = {};

  size_t getWidth() const {
    return std::max(sys::unicode::columnWidthUTF8(text), 0);
  }
};
} // namespace

static Cell getCell(const Result &result) {
  if (result.verdict == Verdict::Pass)
    return {"pass", result.verdict};
  // Under --report-only an error shows as a warning that is not undecided.
  auto weigh = [&](const Finding &finding) {
    return std::pair(finding.undecided ==
                         (result.verdict == Verdict::Undecided),
                     finding.severity);
  };
  const Finding &limiting =
      *max_element(result.findings, [&](const Finding &a, const Finding &b) {
        return weigh(a) < weigh(b);
      });
  return {(getName(limiting.rule) +
           (result.verdict == Verdict::Undecided ? "?" : ""))
              .str(),
          result.verdict};
}

/// The length of the folder that all the files share, or of the only file's
/// path.
static size_t getSharedLength(ArrayRef<Result> results) {
  StringRef shared = results.front().file;
  if (all_of(results,
             [&](const Result &result) { return result.file == shared; }))
    return shared.size();
  for (const Result &result : results)
    while (!shared.empty() && !(shared.ends_with("/") &&
                                StringRef(result.file).starts_with(shared)))
      shared = shared.drop_back();
  return shared.size();
}

static std::string getRowName(const Result &result, size_t sharedLength) {
  std::string name = result.file.substr(sharedLength);
  if (!name.empty())
    name += ":";
  if (!result.module.empty())
    name += result.module + "::";
  return makePrintable(name + result.kernel.value_or("(no kernel)"));
}

void mlir::gpu_validation::printMatrix(ArrayRef<Result> results, size_t devices,
                                       raw_ostream &os) {
  if (results.empty())
    return;
  size_t sharedLength = getSharedLength(results);
  std::vector<Cell> cells{{"kernel"}};
  for (const Result &result : results.take_front(devices))
    cells.push_back({makePrintable(result.device)});
  for (auto [index, result] : enumerate(results)) {
    if (index % devices == 0)
      cells.push_back({getRowName(result, sharedLength)});
    cells.push_back(getCell(result));
  }

  // The longer side runs down the page.
  size_t columns = devices + 1, rows = cells.size() / columns;
  bool isTurned = devices > 6 && rows < columns;
  auto at = [&, stride = columns](size_t row, size_t column) -> const Cell & {
    return isTurned ? cells[(column * stride) + row]
                    : cells[(row * stride) + column];
  };
  if (isTurned) {
    std::swap(rows, columns);
    cells.front().text = "device";
  }

  std::vector<size_t> widths(columns);
  for (size_t row = 0; row != rows; ++row)
    for (size_t column = 0; column != columns; ++column)
      widths[column] = std::max(widths[column], at(row, column).getWidth());
  static constexpr raw_ostream::Colors colors[] = {
      raw_ostream::GREEN, raw_ostream::YELLOW, raw_ostream::RED};
  for (size_t row = 0; row != rows; ++row) {
    for (size_t column = 0; column != columns; ++column) {
      const Cell &cell = at(row, column);
      if (cell.verdict)
        os.changeColor(colors[to_underlying(*cell.verdict)]);
      (os << cell.text).resetColor();
      if (column + 1 != columns)
        os.indent(widths[column] + 2 - cell.getWidth());
    }
    os << '\n';
  }
}

void mlir::gpu_validation::printSummary(ArrayRef<Result> results,
                                        size_t devices, raw_ostream &os) {
  auto count = [&](Verdict verdict) {
    return count_if(results, [&](const Result &result) {
      return result.kernel && result.verdict == verdict;
    });
  };
  size_t kernels =
      count_if(results,
               [](const Result &result) { return result.kernel.has_value(); }) /
      devices;
  os << kernels << (kernels == 1 ? " kernel" : " kernels");
  if (devices > 1)
    os << " on " << devices << " devices";
  else if (!results.empty() && all_of(results, [&](const Result &result) {
             return result.device == results.front().device;
           }))
    os << " on '" << makePrintable(results.front().device) << "'";
  os << ": " << count(Verdict::Pass) << " pass, " << count(Verdict::Fail)
     << " fail, " << count(Verdict::Undecided) << " undecided";
  if (any_of(results, [](const Result &result) {
        return !result.kernel && result.verdict == Verdict::Fail;
      }))
    os << "; errors outside any kernel";
  os << '\n';
}

void mlir::gpu_validation::printProofSummary(ArrayRef<Result> results,
                                             bool offersProve,
                                             raw_ostream &os) {
  if (none_of(results, [](const Result &result) { return result.proofs; }))
    return;
  auto count = [&](Proof proof) {
    return count_if(results, [&](const Result &result) {
      return result.proofs && result.proofs->getWorst() == proof;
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
