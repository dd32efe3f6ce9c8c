//===- JSONReader.cpp - Reading a report from JSON ------------------------===//

#include "gpu-validation/Device/Vocabulary.h"
#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Support/JSON.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using json::Path;
using json::Value;

namespace {
/// Maps the keys of an object. One that is missing or null keeps its default.
class Fields {
public:
  Fields(const Value &value, Path path)
      : object(value.getAsObject()), path(path), isValid(object != nullptr) {
    if (!object)
      path.report("expected an object");
  }

  template <typename T>
  Fields &map(StringLiteral key, T &out) {
    const Value *value = isValid ? object->get(key) : nullptr;
    if (value && !value->getAsNull())
      isValid = fromJSON(*value, out, path.field(key));
    return *this;
  }

  /// Maps a string to the value that `parse` makes of it.
  template <typename T, typename Parse>
  Fields &mapName(StringRef key, T &out, Parse parse) {
    if (!isValid)
      return *this;
    std::optional<T> parsed = parse(object->getString(key).value_or(""));
    isValid = parsed.has_value();
    if (parsed)
      out = *parsed;
    else
      path.field(key).report("expected a known name");
    return *this;
  }

  operator bool() const { return isValid; }

private:
  const json::Object *object;
  Path path;
  bool isValid;
};

/// A number, or three of which any may be null.
struct Numbers {
  std::optional<int64_t> one;
  std::optional<std::array<std::optional<int64_t>, 3>> three;
};
bool fromJSON(const Value &value, Numbers &out, Path path) {
  const json::Array *axes = value.getAsArray();
  if (!axes || axes->size() != 3)
    return json::fromJSON(value, out.one, path);
  return all_of_zip(*axes, out.three.emplace(),
                    [&](const Value &axis, std::optional<int64_t> &number) {
                      return json::fromJSON(axis, number, path);
                    });
}
} // namespace

// The overloads are found through their argument's namespace.
namespace mlir::gpu_validation {

template <typename Enum>
static auto among(std::initializer_list<Enum> values) {
  return [values = SmallVector<Enum>(values)](
             StringRef name) -> std::optional<Enum> {
    const Enum *found =
        find_if(values, [&](Enum value) { return getName(value) == name; });
    return found == values.end() ? std::nullopt : std::optional(*found);
  };
}

static bool fromJSON(const Value &value, SourceLocation &out, Path path) {
  return Fields(value, path)
      .map("file", out.file)
      .map("line", out.line)
      .map("column", out.column)
      .map("name", out.name);
}

static bool fromJSON(const Value &value, Note &out, Path path) {
  return Fields(value, path)
      .map("message", out.message)
      .map("location", out.location);
}

static Figure toFigure(const Numbers &numbers) {
  if (const auto &size = numbers.three)
    return std::array{(*size)[0].value_or(0), (*size)[1].value_or(0),
                      (*size)[2].value_or(0)};
  return numbers.one ? Figure(*numbers.one) : Figure();
}

static bool fromJSON(const Value &value, Finding &out, Path path) {
  std::string axis;
  Numbers actual, limit;
  bool isValid = Fields(value, path)
                     .mapName("rule", out.rule, parseRule)
                     .mapName("severity", out.severity,
                              among({Severity::Remark, Severity::Warning,
                                     Severity::Error}))
                     .map("undecided", out.undecided)
                     .map("message", out.message)
                     .map("axis", axis)
                     .map("actual", actual)
                     .map("limit", limit)
                     .map("feature", out.feature)
                     .map("vuid", out.vuid)
                     .map("fingerprint", out.fingerprint)
                     .map("in_baseline", out.isInBaseline)
                     .map("location", out.location)
                     .map("notes", out.notes);
  if (axis == "x" || axis == "y" || axis == "z")
    out.axis = axis[0] - 'x';
  out.actual = toFigure(actual);
  out.limit = toFigure(limit);
  return isValid;
}

static bool fromJSON(const Value &value, Requirements::Binding &out,
                     Path path) {
  return Fields(value, path)
      .map("set", out.set)
      .map("binding", out.binding)
      .map("kind", out.kind)
      .map("name", out.name);
}

static bool fromJSON(const Value &value, Requirements &out, Path path) {
  Numbers size;
  bool isValid = Fields(value, path)
                     .map("workgroup_size", size)
                     .map("invocations", out.invocations)
                     .map("workgroup_memory_bytes", out.workgroupMemoryBytes)
                     .map("push_constant_bytes", out.pushConstantBytes)
                     .map("subgroup_feature_mask", out.subgroupFeatureMask)
                     .map("features", out.features)
                     .map("bindings", out.bindings);
  out.workgroupSize = size.three.value_or(out.workgroupSize);
  return isValid;
}

static bool fromJSON(const Value &value, Proofs &out, Path path) {
  Fields fields(value, path);
  for (Property property : allProperties) {
    Proof proof = Proof::Unproved;
    fields.mapName(getName(property), proof, parseProof);
    out.weaken(property, proof);
  }
  return fields;
}

static bool fromJSON(const Value &value, Caveat &out, Path path) {
  std::string formula, reason;
  if (!Fields(value, path)
           .mapName("proof", out.property, parseProperty)
           .map("formula", formula)
           .map("reason", reason)
           .map("message", out.message)
           .map("location", out.location))
    return false;
  if (std::optional<Gap::Reason> known = parseGapReason(reason))
    out.gap = Gap{*known};
  if (formula.empty())
    return true;
  out.formula = expectedToOptional(Formula::parse(formula));
  if (!out.formula)
    path.field("formula").report("expected a formula");
  return out.formula.has_value();
}

static bool fromJSON(const Value &value, Variant &out, Path path) {
  std::map<std::string, std::string> defines, spec;
  bool isValid = Fields(value, path).map("defines", defines).map("spec", spec);
  out = {{defines.begin(), defines.end()}, {spec.begin(), spec.end()}};
  return isValid;
}

static bool fromJSON(const Value &value, Choice &out, Path path) {
  return Fields(value, path)
      .map("group", out.group)
      .map("device", out.device)
      .map("file", out.file)
      .map("variant", out.variant);
}

namespace {
/// One of the report's own `findings`.
struct ProjectResult {
  Result result;
};
bool fromJSON(const Value &value, ProjectResult &out, Path path) {
  Finding &finding = out.result.findings.emplace_back();
  if (!Fields(value, path).map("device", out.result.device) ||
      !gpu_validation::fromJSON(value, finding, path))
    return false;
  // Under --report-only, these are warnings.
  out.result.verdict =
      finding.severity == Severity::Remark ? Verdict::Pass : Verdict::Fail;
  return true;
}
} // namespace

static bool fromJSON(const Value &value, Result &out, Path path) {
  return Fields(value, path)
      .map("file", out.file)
      .map("variant", out.variant)
      .map("group", out.group)
      .map("passed_over", out.isPassedOver)
      .map("module", out.module)
      .map("kernel", out.kernel)
      .map("stage", out.stage)
      .map("device", out.device)
      .mapName("verdict", out.verdict,
               among({Verdict::Pass, Verdict::Undecided, Verdict::Fail}))
      .map("required_subgroup_size", out.requiredSubgroupSize)
      .map("requirements", out.requirements)
      .map("findings", out.findings)
      .map("proofs", out.proofs)
      .map("conditions", out.conditions)
      .map("gaps", out.gaps);
}

static bool fromJSON(const Value &value, InputError &out, Path path) {
  return Fields(value, path).map("file", out.file).map("message", out.message);
}

static bool fromJSON(const Value &value, Report &out, Path path) {
  int64_t version = 0;
  Fields fields(value, path);
  if (fields.map("version", version) && version != 1) {
    path.field("version").report("expected 1");
    return false;
  }
  std::vector<ProjectResult> project;
  fields.map("results", out.results)
      .map("choices", out.choices)
      .map("findings", project)
      .map("errors", out.errors);
  for (ProjectResult &each : project)
    out.project.push_back(std::move(each.result));
  return fields;
}

} // namespace mlir::gpu_validation

Expected<mlir::gpu_validation::Report>
mlir::gpu_validation::readJSON(StringRef text) {

  Expected<Value> value = parseJSON(text);
  if (!value)
    return value.takeError();
  Path::Root root("report");
  Report report;
  if (!fromJSON(*value, report, root))
    return root.getError();
  return report;
}
