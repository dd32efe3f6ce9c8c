//===- SARIF.cpp - Writing a report as SARIF 2.1.0 ------------------------===//

#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Report/Rules.h"
#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Support/JSON.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static json::Object getArtifact(StringRef file, StringRef root) {
  SmallString<256> absolute(file);
  if (!sys::fs::make_absolute(absolute))
    sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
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

static json::Object getLocation(const SourceLocation &location,
                                StringRef fallback, StringRef root) {
  json::Object physical{
      {"artifactLocation",
       getArtifact(location.file.empty() ? fallback : location.file, root)}};
  if (location.line != 0)
    physical["region"] =
        json::Object{{"startLine", location.line},
                     {"startColumn", std::max(location.column, 1U)}};
  json::Object result{{"physicalLocation", std::move(physical)}};
  if (!location.name.empty())
    result["logicalLocations"] =
        json::Array{json::Object{{"name", toJSONText(location.name)}}};
  return result;
}

static json::Object getText(StringRef text) {
  return json::Object{{"text", toJSONText(text)}};
}

static json::Object describe(Rule rule) {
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

static json::Object describe(const Finding &finding, const Result &result,
                             StringRef root) {
  json::Array related;
  for (auto [index, note] : enumerate(finding.notes)) {
    json::Object location = getLocation(note.location, result.file, root);
    location["id"] = index;
    location["message"] = getText(note.message);
    related.push_back(std::move(location));
  }
  json::Object properties{{"device", toJSONText(result.device)},
                          {"undecided", finding.undecided}};
  if (result.kernel)
    properties["kernel"] = toJSONText(*result.kernel);
  if (!finding.vuid.empty())
    properties["vuid"] = toJSONText(finding.vuid);
  return json::Object{{"ruleId", getName(finding.rule)},
                      {"ruleIndex", to_underlying(finding.rule)},
                      {"level", finding.severity == Severity::Remark
                                    ? "note"
                                    : getName(finding.severity)},
                      {"message", getText(finding.message)},
                      {"locations", json::Array{getLocation(
                                        finding.location, result.file, root)}},
                      {"relatedLocations", std::move(related)},
                      {"properties", std::move(properties)}};
}

void mlir::gpu_validation::writeSARIF(const Report &report, StringRef root,
                                      raw_ostream &os) {
  json::Array rules, results, notifications;
  for (Rule rule : getRules())
    rules.push_back(describe(rule));
  FindingFilter filter;
  for (const Result &result : report.results)
    for (const Finding &finding : result.findings)
      if (filter.isNew(finding))
        results.push_back(describe(finding, result, root));
  for (const InputError &error : report.errors)
    notifications.push_back(json::Object{
        {"level", "error"},
        {"message", getText(error.message)},
        {"locations", json::Array{getLocation({}, error.file, root)}}});

  json::Object driver{{"name", "gpu-validate"},
                      {"version", GPU_VALIDATION_VERSION},
                      {"rules", std::move(rules)}};
  json::Object invocation{
      {"executionSuccessful", report.errors.empty()},
      {"toolExecutionNotifications", std::move(notifications)}};
  json::Object run{{"tool", json::Object{{"driver", std::move(driver)}}},
                   {"invocations", json::Array{std::move(invocation)}},
                   {"results", std::move(results)}};
  json::OStream(os, /*IndentSize=*/2)
      .value(json::Object{
          {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/"
                      "os/schemas/sarif-schema-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", json::Array{std::move(run)}}});
  os << '\n';
}
