//===- Causes.cpp - Findings that have one cause --------------------------===//

#include "Causes.h"
#include "gpu-validation/Support/Prose.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;

Names::Names(const Report &report) : variants(report.results) {
  for (const Result &result : report.results) {
    if (result.deviceIndex >= devices.size())
      devices.resize(result.deviceIndex + 1);
    if (devices[result.deviceIndex].empty())
      devices[result.deviceIndex] = result.device;
  }
}

std::string mlir::gpu_validation::formatSome(ArrayRef<std::string> items,
                                             size_t most) {
  if (items.size() <= most)
    return formatList(items);
  return join(items.take_front(most), ", ") + " and " +
         std::to_string(items.size() - most) + " more";
}

StringRef mlir::gpu_validation::dropDeviceClause(StringRef message,
                                                 StringRef device) {
  size_t name = message.rfind(("'" + device + "'").str());
  if (name == StringRef::npos)
    return message;
  StringRef head = message.take_front(name);
  for (StringRef turn : {", but ", ", and "})
    if (size_t at = head.rfind(turn); at != StringRef::npos)
      return head.take_front(at);
  return head;
}

/// `text` with each number replaced, unless it is part of a name.
static std::string maskNumbers(StringRef text) {
  std::string masked;
  while (!text.empty()) {
    StringRef word = text.take_while(
        [](char letter) { return isAlnum(letter) || letter == '_'; });
    if (word.empty())
      word = text.take_front();
    masked += all_of(word, isDigit) ? "#" : word;
    text = text.drop_front(word.size());
  }
  return masked;
}

static std::string getKey(const Finding &finding, const Result &result) {
  const SourceLocation &at = finding.location;
  bool namesKernel =
      result.kernel &&
      StringRef(finding.message).contains("'" + *result.kernel + "'");
  return join_items(
      '\n', getName(finding.rule), getName(finding.severity),
      finding.undecided ? "?" : "", at.file, std::to_string(at.line),
      std::to_string(at.column), at.name, namesKernel ? *result.kernel : "",
      finding.feature,
      maskNumbers(dropDeviceClause(finding.message, result.device)));
}

std::vector<Cause> mlir::gpu_validation::findCauses(const Report &report,
                                                    const Names &names) {
  std::vector<Cause> causes;
  StringMap<size_t> positions;
  // Different findings of one input on one device never share a cause, so each
  // gets an ordinal among those with its key.
  StringMap<StringMap<size_t>> ordinals;
  for (const Result &result :
       concat<const Result>(report.results, report.project)) {
    for (const Finding &finding : result.findings) {
      if (!isInForce(finding, result))
        continue;
      std::string key = getKey(finding, result);
      StringMap<size_t> &messages =
          ordinals[join_items('\n', key, names.getInput(result),
                              std::to_string(result.deviceIndex))];
      size_t ordinal =
          messages.try_emplace(finding.message, messages.size()).first->second;
      auto [position, isNew] = positions.try_emplace(
          key + '\n' + std::to_string(ordinal), causes.size());
      (isNew ? causes.emplace_back() : causes[position->second])
          .occurrences.push_back({&result, &finding});
    }
  }
  return causes;
}

/// Such as " (limit 256)", if `figure` is not the one that is `shown`.
static std::string describeOther(StringRef what, const Figure &figure,
                                 const Figure &shown) {
  const auto *number = std::get_if<int64_t>(&figure);
  return number && figure != shown
             ? (" (" + what + " " + Twine(*number) + ")").str()
             : "";
}

namespace {
/// The devices on which one input has a cause.
struct Sharer {
  std::string describeDevices(const Names &names, bool verbose) const;

  std::string input;
  /// One for each device, by its index.
  std::map<unsigned, Cause::Occurrence> devices;
  /// The limit that the printed finding gives.
  Figure shownLimit;
};
} // namespace

std::string Sharer::describeDevices(const Names &names, bool verbose) const {
  constexpr size_t few = 4;
  OrderedMap<std::vector<std::string>> byLimit;
  for (const auto &[result, finding] : make_second_range(devices))
    byLimit[describeOther("limit", finding->limit, shownLimit)].push_back(
        "'" + result->device + "'");
  std::string text;
  for (const auto &[limit, listed] : byLimit) {
    text += text.empty() ? " on " : "; on ";
    text +=
        !verbose && listed.size() > few && listed.size() == names.devices.size()
            ? "all " + std::to_string(listed.size()) + " devices"
            : formatSome(listed, verbose ? SIZE_MAX : maxDevicesNamed);
    text += limit;
  }
  return text;
}

std::vector<std::string> Cause::describeSharers(const Names &names,
                                                bool verbose) const {
  const Finding &first = getFirst();
  const Result &firstResult = *occurrences.front().result;
  OrderedMap<Sharer> sharers;
  for (const auto &[result, finding] : occurrences) {
    std::string input = names.getInput(*result);
    Sharer &sharer = sharers[input];
    if (sharer.devices.empty())
      sharer.input =
          input + describeOther("with", finding->actual, first.actual);
    sharer.shownLimit = first.limit;
    sharer.devices.try_emplace(result->deviceIndex,
                               Occurrence{result, finding});
  }

  bool namesDevice =
      dropDeviceClause(first.message, firstResult.device) != first.message;
  bool isInputPlain =
      sharers.size() == 1 && (firstResult.file.empty() ||
                              sharers.front().first == first.location.file);
  OrderedMap<std::vector<std::string>> inputsByDevices;
  for (const Sharer &sharer : make_second_range(sharers)) {
    bool areDevicesPlain =
        firstResult.device.empty() || names.devices.size() == 1 ||
        (namesDevice ? isInputPlain && sharer.devices.size() == 1
                     : sharer.devices.size() == names.devices.size());
    if (!isInputPlain || !areDevicesPlain)
      inputsByDevices[areDevicesPlain ? ""
                                      : sharer.describeDevices(names, verbose)]
          .push_back(sharer.input);
  }

  constexpr size_t maxSentences = 4, maxInputs = 8;
  std::vector<std::string> sentences;
  size_t leftOut = 0;
  for (const auto &[devices, inputs] : inputsByDevices) {
    if (!verbose && sentences.size() == maxSentences)
      leftOut += inputs.size();
    else
      sentences.push_back(
          "this arises" +
          (isInputPlain
               ? ""
               : " in " + formatSome(inputs, verbose ? SIZE_MAX : maxInputs)) +
          devices);
  }
  if (leftOut != 0)
    sentences.push_back("it arises in " + std::to_string(leftOut) +
                        " more, which --verbose lists");
  return sentences;
}
