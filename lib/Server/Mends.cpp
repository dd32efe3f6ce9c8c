//===- Mends.cpp - Barriers that mend races -------------------------------===//

#include "Mends.h"
#include "Text.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;

/// Each try is a whole check. These bound the places for one barrier, the
/// barriers for one race, as a loop needs two, and the races of one request.
static constexpr size_t maxPlacesTried = 4, maxBarriers = 2, maxRacesMended = 4;

/// The starts of the statement at `offset` and of those around it, from the
/// inside out. With `after`, each gives way to the first statement of its block
/// that starts later than that. It need only be right for tidy code, since a
/// check follows.
static SmallVector<size_t> findStatementStarts(StringRef text, size_t offset,
                                               bool endsWithLine,
                                               size_t after = StringRef::npos) {
  struct Level {
    size_t start = StringRef::npos, previous = StringRef::npos;
    size_t first = StringRef::npos;
    unsigned brackets = 0;
  };
  SmallVector<Level> levels(1);
  for (size_t at = 0; at <= offset && at < text.size(); ++at) {
    StringRef rest = text.substr(at);
    Level &level = levels.back();
    if (rest.starts_with("//") || (!endsWithLine && rest.front() == '#')) {
      at += rest.split('\n').first.size() - 1;
      continue;
    }
    if (rest.starts_with("/*")) {
      at += rest.split("*/").first.size() + 1;
      continue;
    }
    char letter = rest.front();
    if (level.start == StringRef::npos && !llvm::isSpace(letter))
      level.start = rest.starts_with("else") ? level.previous : at;
    if (level.start > after)
      level.first = std::min(level.first, level.start);
    level.brackets += letter == '(';
    level.brackets -= letter == ')' && level.brackets != 0;
    bool ends = letter == (endsWithLine ? '\n' : ';');
    if (letter == '{') {
      levels.emplace_back();
    } else if (letter == '}' && levels.size() > 1) {
      levels.pop_back();
      ends = !endsWithLine;
    }
    if (Level &now = levels.back();
        ends && now.brackets == 0 && now.start != StringRef::npos)
      now.previous = std::exchange(now.start, StringRef::npos);
  }
  SmallVector<size_t> starts;
  for (const Level &level : llvm::reverse(llvm::drop_begin(levels)))
    if (level.start != StringRef::npos)
      starts.push_back(std::min(level.first, level.start));
  return starts;
}

/// The race is within a workgroup, and not one that needs an atomic.
static bool mayNeedBarrier(const Finding &finding) {
  if (finding.rule != Rule::DataRace || !finding.witness ||
      !finding.witness->variable)
    return false;
  ArrayRef<Party> parties = finding.witness->parties;
  return parties.size() == 2 && parties[0].workgroup == parties[1].workgroup &&
         llvm::none_of(finding.witness->hints, [](const Hint &hint) {
           return hint.kind >= Hint::Kind::NeedsAtomic &&
                  hint.kind <= Hint::Kind::NeedsMatchingAtomics;
         });
}

static std::vector<const Finding *> getFaults(const Report &report) {
  std::vector<const Finding *> faults;
  for (const Result &result :
       llvm::concat<const Result>(report.results, report.project))
    for (const Finding &finding : result.findings)
      if (finding.severity != Severity::Remark &&
          finding.rule != Rule::Unproved && !result.isPassedOver)
        faults.push_back(&finding);
  return faults;
}

namespace {
using Insertions = std::map<size_t, std::string>;

/// Tries barriers in one file, for one race.
class Mender {
public:
  Mender(const Task &task, std::string file, StringRef original,
         const Report &before, const Finding &race)
      : task(task), file(std::move(file)), text(original), before(before),
        race(race) {}

  /// Adds barriers to `insertions` until the race is gone. `left` is what
  /// remains of it with those that are there.
  std::optional<Insertions> mend(const Finding &left,
                                 const Insertions &insertions) const;
  StringRef getBarrier() const;

private:
  /// A file, and a line of its original text.
  using Line = std::pair<std::string, unsigned>;

  bool isMLIR() const {
    return task.language == "mlir" ||
           llvm::sys::path::extension(file) == ".mlir";
  }
  Line getLine(const SourceLocation &location,
               const Insertions &insertions) const;
  std::set<Line> getParties(const Finding &finding,
                            const Insertions &insertions) const;
  llvm::SmallSetVector<size_t, 4>
  findPlaces(const Finding &left, const Insertions &insertions) const;
  std::string getInsertion(size_t offset) const;
  std::optional<Insertions> tryOut(const Insertions &insertions) const;

  const Task &task;
  std::string file;
  Text text;
  const Report &before;
  const Finding &race;
};
} // namespace

StringRef Mender::getBarrier() const {
  if (isMLIR())
    return "gpu.barrier";
  bool isWGSL =
      task.language == "wgsl" || llvm::sys::path::extension(file) == ".wgsl";
  switch (race.witness->variable->space) {
  case program::Space::Buffer:
    return isWGSL ? "storageBarrier();" : "memoryBarrierBuffer(); barrier();";
  case program::Space::Image:
    return isWGSL ? "textureBarrier();" : "memoryBarrierImage(); barrier();";
  default:
    return isWGSL ? "workgroupBarrier();" : "barrier();";
  }
}

/// A line of its own, if the statement at `offset` starts one.
std::string Mender::getInsertion(size_t offset) const {
  StringRef line = text.getLine(text.getPosition(offset).line);
  StringRef lead = line.take_front(text.bytes.begin() + offset - line.begin());
  if (!lead.ltrim().empty())
    return (getBarrier() + " ").str();
  return (getBarrier() + text.bytes.detectEOL() + lead).str();
}

Mender::Line Mender::getLine(const SourceLocation &location,
                             const Insertions &insertions) const {
  Line line{getRealPath(location.file), location.line};
  for (const auto &[offset, added] : insertions)
    if (line.first == file &&
        !StringRef(added).rtrim(" \t").ends_with(getBarrier()) &&
        line.second > text.getPosition(offset).line + 1U)
      --line.second;
  return line;
}

std::set<Mender::Line> Mender::getParties(const Finding &finding,
                                          const Insertions &insertions) const {
  std::set<Line> lines;
  if (finding.witness)
    for (const Party &party : finding.witness->parties)
      lines.insert(getLine(party.location, insertions));
  return lines;
}

/// The engine's own hint comes first. Then come the later access, and the calls
/// that lead to it.
llvm::SmallSetVector<size_t, 4>
Mender::findPlaces(const Finding &left, const Insertions &insertions) const {
  std::vector<SourceLocation> anchors;
  for (const Hint &hint : left.witness->hints)
    if (hint.kind == Hint::Kind::NeedsBarrier)
      anchors.push_back(hint.location);
  anchors.push_back(left.location);
  for (const Note &call : ArrayRef(left.notes).take_front(left.callNotes))
    anchors.push_back(call.location);

  llvm::SmallSetVector<size_t, 4> places;
  for (SourceLocation &anchor : anchors) {
    std::tie(anchor.file, anchor.line) = getLine(anchor, insertions);
    if (anchor.file != file || anchor.line == 0)
      continue;
    for (size_t start :
         findStatementStarts(text.bytes, text.getOffset(anchor), isMLIR()))
      if (insertions.count(start) == 0 && places.size() != maxPlacesTried)
        places.insert(start);
  }

  // Not all may reach those, as after a `return`. So the statement that follows
  // the earlier access comes last.
  SmallVector<size_t, 2> accesses;
  for (const Party &party : left.witness->parties) {
    SourceLocation access = party.location;
    std::tie(access.file, access.line) = getLine(access, insertions);
    if (access.file == file && access.line != 0)
      accesses.push_back(text.getOffset(access));
  }
  llvm::sort(accesses);
  if (accesses.size() == 2)
    for (size_t start : llvm::reverse(findStatementStarts(
             text.bytes, accesses.back(), isMLIR(), accesses.front())))
      if (start > accesses.front() && insertions.count(start) == 0) {
        places.insert(start);
        break;
      }
  return places;
}

/// Counts the gaps that `race` or a divergent barrier could hide in.
static size_t countGaps(const Report &report, const Finding &race) {
  size_t count = 0;
  for (const Result &result : report.results)
    count += llvm::count_if(result.gaps, [&](const Caveat &caveat) {
      if (!caveat.gap || caveat.gap->reason == Gap::Reason::Premise)
        return false;
      return caveat.property == Property::Barriers ||
             (caveat.property == race.property &&
              caveat.gap->reason != Gap::Reason::OpenWarning &&
              caveat.gap->reason != Gap::Reason::FaultAtSomeSizes &&
              (!caveat.gap->variable ||
               caveat.gap->variable == race.witness->variable));
    });
  return count;
}

std::optional<Insertions> Mender::tryOut(const Insertions &insertions) const {
  std::string edited = text.bytes.str();
  for (const auto &[offset, added] : llvm::reverse(insertions))
    edited.insert(offset, added);
  Task trial = task;
  trial.unsaved.set(file, std::move(edited));
  DocumentRun run = checkDocument(trial);
  if (!run.failures.empty())
    return std::nullopt;

  std::set<std::pair<Rule, Line>> known;
  for (const Finding *fault : getFaults(before))
    known.emplace(fault->rule, getLine(fault->location, {}));
  const Finding *left = nullptr;
  for (const Finding *fault : getFaults(run.report)) {
    bool isSameRace = fault->rule == Rule::DataRace &&
                      getParties(*fault, insertions) == getParties(race, {});
    if (!isSameRace &&
        known.count({fault->rule, getLine(fault->location, insertions)}) != 0)
      continue;
    if (!mayNeedBarrier(*fault) || insertions.size() == maxBarriers)
      return std::nullopt;
    left = fault;
  }
  if (left)
    return mend(*left, insertions);
  // A race that is no longer found must not merely have become unproved.
  return countGaps(run.report, race) == 0 ? std::optional(insertions)
                                          : std::nullopt;
}

std::optional<Insertions> Mender::mend(const Finding &left,
                                       const Insertions &insertions) const {
  for (size_t place : findPlaces(left, insertions)) {
    Insertions more = insertions;
    more[place] = getInsertion(place);
    std::optional<Insertions> whole = tryOut(more);
    if (!whole)
      continue;
    // The second barrier may do the work of both.
    if (insertions.empty() && whole->size() > 1) {
      Insertions rest = *whole;
      rest.erase(place);
      if (tryOut(rest) == rest)
        return rest;
    }
    return whole;
  }
  return std::nullopt;
}

std::vector<Mend> server::findMends(const Task &task, ArrayRef<Problem> races) {
  DocumentRun run = checkDocument(task);
  std::vector<const Finding *> faults = getFaults(run.report);
  Spans spans(task);
  std::vector<Mend> mends;
  std::set<std::pair<std::string, Insertions>> offered;
  for (auto [index, problem] :
       llvm::enumerate(races.take_front(maxRacesMended))) {
    const Span &span = problem.span;
    auto race = llvm::find_if(faults, [&](const Finding *fault) {
      // A race in an include is also shown where the document leads there.
      auto isHere = [&](const SourceLocation &location) {
        Span own = spans.get(location);
        return own.file == span.file && own.numbers == span.numbers;
      };
      return mayNeedBarrier(*fault) &&
             (isHere(fault->location) ||
              (getRealPath(fault->location.file) != span.file &&
               llvm::any_of(fault->notes, [&](const Note &note) {
                 return isHere(note.location);
               })));
    });
    std::unique_ptr<llvm::MemoryBuffer> text = task.unsaved.readText(span.file);
    if (race == faults.end() || !text)
      continue;
    Mender mender(task, span.file, text->getBuffer(), run.report, **race);
    // One edit may mend several races.
    if (std::optional<Insertions> insertions = mender.mend(**race, {});
        insertions && offered.emplace(span.file, *insertions).second)
      mends.push_back({index,
                       "Insert '" + mender.getBarrier().str() +
                           (insertions->size() == 1 ? "'" : "' twice"),
                       std::move(*insertions)});
  }
  return mends;
}
