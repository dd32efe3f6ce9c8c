//===- Locations.cpp - Findings at MLIR's locations -----------------------===//

#include "gpu-validation/Kernel/Locations.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

using namespace mlir::gpu_validation;
using namespace mlir;

/// Nested locations past this many are not looked into.
static constexpr unsigned maxLocationsVisited = 64;

SourceLocation gpu_validation::getSourceLocation(Location location) {
  SourceLocation found;
  SmallVector<Location> pending{location};
  for (unsigned visited = 0; !pending.empty() && visited < maxLocationsVisited;
       ++visited) {
    LocationAttr next = pending.pop_back_val();
    if (auto file = dyn_cast<FileLineColRange>(next)) {
      bool hasLine = file.getStartLine() != 0;
      return {file.getFilename().str(), file.getStartLine(),
              file.getStartColumn(), hasLine ? "" : found.name};
    }
    if (auto named = dyn_cast<NameLoc>(next)) {
      if (found.name.empty())
        found.name = named.getName().str();
      pending.push_back(named.getChildLoc());
    } else if (auto call = dyn_cast<CallSiteLoc>(next)) {
      pending.append({call.getCaller(), call.getCallee()});
    } else if (auto fused = dyn_cast<FusedLoc>(next)) {
      llvm::append_range(pending, llvm::reverse(fused.getLocations()));
    } else if (auto opaque = dyn_cast<OpaqueLoc>(next)) {
      pending.push_back(opaque.getFallbackLocation());
    }
  }
  return found;
}

static std::string printLine(Operation *op) {
  constexpr size_t maxBytes = 200;
  std::string text;
  llvm::raw_string_ostream os(text);
  op->print(os, OpPrintingFlags()
                    .assumeVerified()
                    .useLocalScope()
                    .skipRegions()
                    .elideLargeElementsAttrs()
                    .enableDebugInfo(false));
  StringRef line = StringRef(text).split('\n').first;
  if (line.size() <= maxBytes)
    return line.str();
  return (line.take_front(maxBytes) + "...").str();
}

std::vector<std::string>
gpu_validation::printCoincidentOps(ArrayRef<Operation *> ops) {
  auto getKey = [](Operation *op) {
    SourceLocation at = getSourceLocation(op->getLoc());
    return std::tuple(at.line, at.column, at.file, at.name);
  };
  std::vector<std::string> texts;
  for (Operation *op : ops) {
    bool isShared =
        op && llvm::any_of(ops, [&](Operation *other) {
          return other && other != op && getKey(other) == getKey(op);
        });
    texts.push_back(isShared ? printLine(op) : "");
  }
  return texts;
}

void gpu_validation::addNote(Finding &finding, Location location,
                             const Twine &message) {
  finding.notes.push_back({getSourceLocation(location), message.str()});
}

Location gpu_validation::toLocation(const SourceLocation &source,
                                    MLIRContext *context) {
  Location location = UnknownLoc::get(context);
  if (!source.file.empty())
    location =
        FileLineColLoc::get(context, source.file, source.line, source.column);
  return source.name.empty()
             ? location
             : NameLoc::get(StringAttr::get(context, source.name), location);
}

/// A note at each call in `location`, from the innermost out, but for the first
/// `skipped` of its places.
static std::vector<Note> noteCalls(Location location, unsigned skipped) {
  std::vector<Note> notes;
  SmallVector<Location> pending{location};
  for (unsigned visited = 0, leaves = 0;
       !pending.empty() && visited < maxLocationsVisited; ++visited) {
    Location next = pending.pop_back_val();
    if (auto call = dyn_cast<CallSiteLoc>(next))
      pending.append({call.getCaller(), call.getCallee()});
    else if (leaves++ >= skipped)
      notes.push_back({getSourceLocation(next), "called from here"});
  }
  return notes;
}

Finding gpu_validation::makeFinding(Rule rule, Location location,
                                    const Twine &message, Certainty certainty,
                                    StringRef vuid) {
  Finding finding{rule,
                  Severity::Error,
                  /*undecided=*/false,
                  message.str(),
                  getSourceLocation(location),
                  noteCalls(location, /*skipped=*/1)};
  finding.callNotes = finding.notes.size();
  finding.setCertainty(certainty);
  finding.vuid = vuid;
  return finding;
}

void gpu_validation::addCalls(Finding &finding, Location calls) {
  std::vector<Note> notes = noteCalls(calls, /*skipped=*/0);
  finding.notes.insert(finding.notes.begin() + finding.callNotes, notes.begin(),
                       notes.end());
  finding.callNotes += notes.size();
}
