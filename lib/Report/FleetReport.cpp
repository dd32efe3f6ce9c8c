//===- FleetReport.cpp - The share of a fleet that passes -----------------===//

#include "gpu-validation/Report/FleetReport.h"
#include "gpu-validation/Report/JSONParts.h"
#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Report/Variants.h"
#include "gpu-validation/Support/JSON.h"
#include "gpu-validation/Support/RuleTable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

using Share = FleetReport::Share;

//===----------------------------------------------------------------------===//
// Text
//===----------------------------------------------------------------------===//

/// How many causes and unreadable files a report shows unless it is verbose.
static constexpr size_t maxListed = 10;

static std::string formatCount(size_t number, StringRef noun) {
  return (Twine(number) + " " + noun + (number == 1 ? "" : "s")).str();
}

/// It is rounded down, so that only a whole fleet reads as 100%.
static std::string formatShare(const Share &share) {
  size_t tenths = 1000 * share.pass / share.getTotal();
  return formatv("{0}.{1}%", tenths / 10, tenths % 10);
}

static void printShares(StringRef title, ArrayRef<Share> shares,
                        raw_ostream &os) {
  constexpr const char *row = "{0,-14}{1,8}{2,7}{3,7}{4,11}{5,9}\n";
  os << '\n'
     << formatv(row, title, "devices", "pass", "fail", "undecided", "share");
  for (const Share &share : shares)
    os << formatv(row, share.name, share.getTotal(), share.pass, share.fail,
                  share.undecided, formatShare(share));
}

/// Such as "1024 invocations" or "shaderFloat16".
static std::string describeCause(const Finding &finding) {
  if (const auto *actual = std::get_if<int64_t>(&finding.actual);
      actual && !finding.unit.empty())
    return std::to_string(*actual) + " " + finding.unit;
  if (finding.rule == Rule::SubgroupFeature)
    return "subgroup feature '" + finding.feature + "'";
  if (!finding.feature.empty() || !finding.limitName.empty())
    return finding.feature + finding.limitName;
  StringRef summary = getSummary(finding.rule);
  return summary.take_front().lower() + summary.drop_front().str();
}

static void printFleetCause(const FleetReport::Cause &cause, raw_ostream &os) {
  constexpr StringRef indent = "                ";
  const Finding &finding = cause.finding;
  os << formatv("{0,6}{1,8}  {2}{3} [{4}]\n", cause.alone, cause.total,
                describeCause(finding), finding.undecided ? ", undecided" : "",
                getName(finding.rule));
  os << indent << "such as " << makePrintable(join(cause.examples, "; "))
     << '\n';
  for (auto [amount, devices] : cause.gains)
    os << indent << amount << ' ' << finding.unit << " in place of "
       << std::get<int64_t>(finding.actual) << " gains "
       << formatCount(devices, "device") << '\n';
}

static void printFleetChoices(ArrayRef<FleetReport::Choice> choices,
                              raw_ostream &os) {
  VariantNames names;
  for (const FleetReport::Choice &choice : choices)
    names.add(choice.file, choice.variant);
  for (auto [index, choice] : enumerate(choices)) {
    bool isFallback = index != 0 && choices[index - 1].group == choice.group;
    if (!isFallback)
      os << "\nvariants of '" << makePrintable(choice.group) << "':\n";
    os << "  " << makePrintable(names.get(choice.file, choice.variant))
       << (isFallback ? " gains " : " runs on ")
       << formatCount(choice.devices, "device") << '\n';
  }
}

template <typename Item>
static void printSome(ArrayRef<Item> items, bool verbose,
                      function_ref<void(const Item &)> print, raw_ostream &os) {
  for (const Item &item : verbose ? items : items.take_front(maxListed))
    print(item);
  if (!verbose && items.size() > maxListed)
    os << "  --verbose shows " << items.size() - maxListed << " more\n";
}

void gpu_validation::printFleetReport(const FleetReport &report, bool verbose,
                                      raw_ostream &os) {
  const Share &all = report.all;
  os << formatv("fleet '{0}': {1} of {2} pass ({3}), {4} fail, {5} undecided\n",
                makePrintable(report.path), all.pass,
                formatCount(all.getTotal(), "device"), formatShare(all),
                all.fail, all.undecided)
     << "These are models, not users: each GPU counts once for each system, by "
        "the newest of its files ("
     << report.fileCount << " in all).\n";
  printShares("system", report.systems, os);
  printShares("vendor", report.vendors, os);
  if (!report.causes.empty())
    os << "\n alone  in all  devices lost to\n";
  printSome<FleetReport::Cause>(
      report.causes, verbose,
      [&](const auto &cause) { printFleetCause(cause, os); }, os);
  printFleetChoices(report.choices, os);
  if (!report.unreadable.empty())
    os << '\n'
       << formatCount(report.unreadable.size(), "file")
       << " could not be read:\n";
  printSome<std::string>(
      report.unreadable, verbose,
      [&](StringRef message) { os << "  " << makePrintable(message) << '\n'; },
      os);
}

//===----------------------------------------------------------------------===//
// JSON
//===----------------------------------------------------------------------===//

static void writeCounts(const Share &share, json::OStream &out) {
  out.attribute("devices", share.getTotal());
  out.attribute("pass", share.pass);
  out.attribute("fail", share.fail);
  out.attribute("undecided", share.undecided);
}

template <typename Item>
static void writeObjects(StringRef key, const std::vector<Item> &items,
                         json::OStream &out,
                         void (*write)(const Item &, json::OStream &)) {
  out.attributeArray(key, [&] {
    for (const Item &item : items)
      out.object([&] { write(item, out); });
  });
}

static void writeShare(const Share &share, json::OStream &out) {
  out.attribute("name", share.name);
  writeCounts(share, out);
}

static void writeGain(const FleetReport::Gain &gain, json::OStream &out) {
  out.attribute("value", gain.amount);
  out.attribute("devices", gain.devices);
}

static void writeCause(const FleetReport::Cause &cause, json::OStream &out) {
  const Finding &finding = cause.finding;
  auto orNull = [](StringRef text) {
    return text.empty() ? nullptr : json::Value(text);
  };
  const auto *actual = std::get_if<int64_t>(&finding.actual);
  out.attribute("rule", getName(finding.rule));
  out.attribute("undecided", finding.undecided);
  out.attribute("limit", orNull(finding.limitName));
  out.attribute("axis",
                finding.axis
                    ? json::Value(StringRef("xyz").substr(*finding.axis, 1))
                    : nullptr);
  out.attribute("feature", orNull(finding.feature));
  out.attribute("actual", actual ? json::Value(*actual) : nullptr);
  out.attribute("alone", cause.alone);
  out.attribute("devices", cause.total);
  out.attribute("examples", json::Array(cause.examples));
  writeObjects("gains", cause.gains, out, writeGain);
}

static void writeChoice(const FleetReport::Choice &choice, json::OStream &out) {
  out.attribute("group", toJSONText(choice.group));
  out.attribute("file", toJSONText(choice.file));
  writeVariant(out, choice.variant);
  out.attribute("devices", choice.devices);
}

void gpu_validation::writeFleetReport(const FleetReport &report,
                                      json::OStream &out) {
  writeCounts(report.all, out);
  out.attribute("files", report.fileCount);
  out.attribute("unreadable",
                json::Array(map_range(report.unreadable, toJSONText)));
  writeObjects("systems", report.systems, out, writeShare);
  writeObjects("vendors", report.vendors, out, writeShare);
  writeObjects("causes", report.causes, out, writeCause);
  writeObjects("choices", report.choices, out, writeChoice);
}
