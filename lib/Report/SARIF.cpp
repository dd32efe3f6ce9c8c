//===- SARIF.cpp - Writing a report as SARIF 2.1.0 ------------------------===//

#include "gpu-validation/Report/Fingerprint.h"
#include "gpu-validation/Report/JSONParts.h"
#include "gpu-validation/Report/Rules.h"
#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Report/Variants.h"
#include "gpu-validation/Support/JSON.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static json::Object getArtifact(StringRef file, StringRef root) {
  std::string absolute = getAbsolutePath(file);
  StringRef path = absolute;
  bool isInside =
      !root.empty() && path.consume_front((root.rtrim('/') + "/").str());

  std::string uri = isInside ? "" : "file://";
  for (char letter : path) {
    if (isAlnum(letter) || StringRef("-._~/").contains(letter))
      uri += letter;
    else
      uri += "%" + toHex(StringRef(&letter, 1));
  }
  json::Object artifact{{"uri", std::move(uri)}};
  if (isInside)
    artifact["uriBaseId"] = "%SRCROOT%";
  return artifact;
}

static json::Object getText(StringRef text) {
  return json::Object{{"text", toJSONText(text)}};
}

/// SARIF reads `{0}` in a message as a placeholder (section 3.11.5), and
/// `[a](b)` as a link (section 3.11.6).
static json::Object getMessage(StringRef text) {
  StringRef special = text.contains("](") ? "[]\\" : "";
  std::string escaped;
  for (char letter : text) {
    if (letter == '{' || letter == '}')
      escaped += letter;
    else if (special.contains(letter))
      escaped += '\\';
    escaped += letter;
  }
  return getText(escaped);
}

static json::Value describeRule(Rule rule) {
  std::string manual;
  raw_string_ostream os(manual);
  printRule(rule, os);
  StringRef explanation = getGuide(rule).explanation;
  return json::Object{
      {"id", getName(rule)},
      {"shortDescription", getText(getSummary(rule))},
      {"fullDescription", getText(explanation)},
      {"help",
       json::Object{{"text", explanation}, {"markdown", std::move(manual)}}},
      {"properties", json::Object{{"tags", json::Array{getFamilyName(rule)}}}}};
}

namespace {
/// Writes one finding at a time, so that no more than one is held as JSON.
class RunWriter {
public:
  RunWriter(const Report &report, json::OStream &out, StringRef root,
            StringRef mainFile, SourceLines &lines)
      : report(report), names(report.results), out(out), root(root),
        mainFile(mainFile), lines(lines) {}
  void write();

private:
  json::Object getLocation(const SourceLocation &location, StringRef fallback);
  std::string getFingerprint(const Finding &finding, const Result &result);
  json::Object describe(const Finding &finding, const Result &result);
  json::Object describeInvocation(ArrayRef<InputError> errors);
  void writeFindings();
  void writeKernels(ArrayRef<Result> results);

  const Report &report;
  VariantNames names;
  json::OStream &out;
  StringRef root, mainFile;
  SourceLines &lines;
  /// How many findings so far had each hash.
  StringMap<unsigned> occurrences;
};
} // namespace

/// A code-scanning service wants a file and a region even where we know none.
json::Object RunWriter::getLocation(const SourceLocation &location,
                                    StringRef fallback) {
  if (fallback.empty())
    fallback = mainFile;
  // Debug information may name a source that is not here. The binary is.
  bool isMissing = location.file.empty() || (location.file != fallback &&
                                             !sys::fs::exists(location.file) &&
                                             sys::fs::exists(fallback));
  json::Object physical{
      {"artifactLocation",
       getArtifact(isMissing ? fallback : location.file, root)}};
  physical["region"] = json::Object{{"startLine", 1}, {"startColumn", 1}};
  std::string name = location.name;
  if (location.line != 0 && isMissing)
    name = location.file + ":" + std::to_string(location.line);
  else if (location.line != 0)
    physical["region"] =
        json::Object{{"startLine", location.line},
                     {"startColumn", lines.getUTF16Column(location)}};
  json::Object result{{"physicalLocation", std::move(physical)}};
  if (!name.empty())
    result["logicalLocations"] =
        json::Array{json::Object{{"name", toJSONText(name)}}};
  return result;
}

/// It stays the same when lines are added or removed around the finding.
std::string RunWriter::getFingerprint(const Finding &finding,
                                      const Result &result) {
  std::string hash = finding.fingerprint.empty()
                         ? Fingerprinter(root.str(), lines).get(finding, result)
                         : finding.fingerprint;
  return hash + ":" + std::to_string(++occurrences[hash]);
}

static json::Object toJSON(const Variant::Values &values) {
  json::Object object;
  for (const auto &[name, value] : values)
    object[toJSONText(name).getAsString()->str()] = toJSONText(value);
  return object;
}

json::Object RunWriter::describe(const Finding &finding, const Result &result) {
  json::Array related;
  for (auto [index, note] : enumerate(finding.notes)) {
    json::Object location = getLocation(note.location, result.file);
    location["id"] = index;
    location["message"] = getMessage(note.message);
    related.push_back(std::move(location));
  }
  json::Object properties{{"device", toJSONText(result.device)},
                          {"undecided", finding.undecided}};
  if (result.kernel)
    properties["kernel"] = toJSONText(*result.kernel);
  if (!finding.vuid.empty())
    properties["vuid"] = toJSONText(finding.vuid);
  if (const Formula *formula = finding.getFormula())
    properties["formula"] = toJSONText(formula->str());
  if (!result.variant.empty())
    properties["variant"] =
        json::Object{{"defines", toJSON(result.variant.defines)},
                     {"spec", toJSON(result.variant.spec)}};

  std::string message = finding.message;
  std::string variant = names.getSuffix(result.file, result.variant);
  if (!result.file.empty() &&
      (!variant.empty() || (!finding.location.file.empty() &&
                            finding.location.file != result.file)))
    message += "; this is in " + getRelativePath(result.file, root) + variant;
  json::Object described{
      {"ruleId", getName(finding.rule)},
      {"ruleIndex", to_underlying(finding.rule)},
      {"level", finding.severity == Severity::Remark
                    ? "note"
                    : getName(finding.severity)},
      {"message", getMessage(message)},
      {"locations", json::Array{getLocation(finding.location, result.file)}},
      {"relatedLocations", std::move(related)},
      {"partialFingerprints",
       json::Object{{"gpuValidation/v1", getFingerprint(finding, result)}}},
      {"properties", std::move(properties)}};
  if (!result.file.empty())
    described["analysisTarget"] = getArtifact(result.file, root);
  if (report.goneFromBaseline)
    described["baselineState"] = finding.isInBaseline ? "unchanged" : "new";
  return described;
}

json::Object RunWriter::describeInvocation(ArrayRef<InputError> errors) {
  json::Array notifications;
  for (const InputError &error : errors)
    notifications.push_back(
        json::Object{{"level", "error"},
                     {"message", getMessage(error.message)},
                     {"locations", json::Array{getLocation({}, error.file)}}});
  return json::Object{{"executionSuccessful", errors.empty()},
                      {"toolExecutionNotifications", std::move(notifications)}};
}

void RunWriter::writeFindings() {
  StringMap<FindingFilter> filters;
  for (const Result &result :
       concat<const Result>(report.results, report.project)) {
    if (result.isPassedOver || result.findings.empty())
      continue;
    FindingFilter &filter = filters[names.get(result.file, result.variant)];
    for (const Finding &finding : result.findings)
      if (filter.isNew(finding))
        out.value(describe(finding, result));
  }
}

void RunWriter::writeKernels(ArrayRef<Result> results) {
  for (const Result &result : results) {
    if (!result.proofs)
      continue;
    out.object([&] {
      out.attribute("file", toJSONText(result.file));
      writeVariant(out, result.variant);
      out.attribute("kernel", toJSONText(result.kernel.value_or("")));
      out.attribute("device", toJSONText(result.device));
      writeProofs(out, result);
    });
  }
}

void RunWriter::write() {
  json::Object driver{
      {"name", "gpu-validate"},
      {"version", GPU_VALIDATION_VERSION},
      {"rules", json::Array(map_range(getRules(), describeRule))}};
  out.attribute("tool", json::Object{{"driver", std::move(driver)}});
  out.attribute("columnKind", "utf16CodeUnits");
  out.attribute("invocations", json::Array{describeInvocation(report.errors)});
  out.attributeArray("results", [&] { writeFindings(); });
  out.attributeObject("properties", [&] {
    out.attributeArray("kernels", [&] { writeKernels(report.results); });
  });
}

void mlir::gpu_validation::writeSARIF(const Report &report, StringRef root,
                                      StringRef mainFile, SourceLines &lines,
                                      raw_ostream &os) {
  json::OStream out(os, /*IndentSize=*/2);
  out.object([&] {
    out.attribute("$schema",
                  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/"
                  "os/schemas/sarif-schema-2.1.0.json");
    out.attribute("version", "2.1.0");
    out.attributeArray("runs", [&] {
      out.object(
          [&] { RunWriter(report, out, root, mainFile, lines).write(); });
    });
  });
  os << '\n';
}

void mlir::gpu_validation::writeSARIF(const Report &report, StringRef root,
                                      raw_ostream &os) {
  SourceLines lines;
  StringRef mainFile = "<unknown>";
  for (const Result &result : reverse(report.results)) {
    lines.allow(result.file);
    if (!result.file.empty())
      mainFile = result.file;
  }
  writeSARIF(report, root, mainFile, lines, os);
}
