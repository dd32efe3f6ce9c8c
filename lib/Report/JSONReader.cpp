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

  /// The three, with zero for null.
  std::optional<std::array<int64_t, 3>> getAxes() const {
    if (!three)
      return std::nullopt;
    const auto &[x, y, z] = *three;
    return std::array{x.value_or(0), y.value_or(0), z.value_or(0)};
  }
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

/// Parses the name of any value from the first up to `last`.
template <typename Enum>
static auto upTo(Enum last) {
  return [last](StringRef name) -> std::optional<Enum> {
    for (unsigned index = 0; index <= to_underlying(last); ++index)
      if (getName(Enum(index)) == name)
        return Enum(index);
    return std::nullopt;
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
  if (std::optional<std::array<int64_t, 3>> size = numbers.getAxes())
    return *size;
  return numbers.one ? Figure(*numbers.one) : Figure();
}

static bool fromJSON(const Value &value, Formula &out, Path path) {
  std::optional<Formula> formula =
      expectedToOptional(Formula::parse(value.getAsString().value_or("")));
  if (formula)
    out = std::move(*formula);
  else
    path.report("expected a formula");
  return formula.has_value();
}

static bool fromJSON(const Value &value, Party &out, Path path) {
  Numbers invocation, workgroup;
  bool isValid = Fields(value, path)
                     .map("invocation", invocation)
                     .map("workgroup", workgroup)
                     .mapName("action", out.action, upTo(Party::Action::Skip))
                     .map("location", out.location);
  out.invocation = invocation.getAxes();
  out.workgroup = workgroup.getAxes().value_or(out.workgroup);
  return isValid;
}

static bool fromJSON(const Value &value, Witness &out, Path path) {
  std::map<std::string, int64_t> values;
  std::string object;
  std::optional<int64_t> bytes;
  std::optional<std::vector<int64_t>> element;
  std::vector<Party> parties;
  if (!Fields(value, path)
           .mapName("kind", out.kind, upTo(Witness::Kind::UnreadCode))
           .map("values", values)
           .map("needs_data", out.needsData)
           .map("subgroup_size", out.subgroupSize)
           .map("object", object)
           .map("object_bytes", bytes)
           .map("element", element)
           .map("parties", parties))
    return false;
  // An object that has no name is null.
  if (value.getAsObject()->get("object"))
    out.variable = NamedObject{object};
  if (bytes) {
    out.measure = Witness::Measure::Bytes;
    out.limit = *bytes;
  }
  if (element)
    out.element.emplace(element->begin(), element->end());
  out.parties.assign(parties.begin(), parties.end());
  for (const auto &[term, number] : values)
    if (!fromJSON(term, out.values.emplace_back(Formula(), number).first,
                  path.field("values")))
      return false;
  return true;
}

static bool fromJSON(const Value &value, Finding &out, Path path) {
  std::string axis;
  std::optional<Formula> formula;
  std::optional<Witness> witness;
  Numbers actual, limit;
  bool isValid = Fields(value, path)
                     .mapName("rule", out.rule, parseRule)
                     .mapName("severity", out.severity, upTo(Severity::Error))
                     .map("undecided", out.undecided)
                     .map("message", out.message)
                     .map("axis", axis)
                     .map("actual", actual)
                     .map("limit", limit)
                     .map("feature", out.feature)
                     .map("vuid", out.vuid)
                     .map("formula", formula)
                     .map("witness", witness)
                     .map("fingerprint", out.fingerprint)
                     .map("in_baseline", out.isInBaseline)
                     .map("location", out.location)
                     .map("notes", out.notes);
  if (axis == "x" || axis == "y" || axis == "z")
    out.axis = axis[0] - 'x';
  out.actual = toFigure(actual);
  out.limit = toFigure(limit);
  if (formula)
    out.caveats.emplace_back().formula = std::move(formula);
  if (witness)
    out.witness = std::make_shared<const Witness>(std::move(*witness));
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
  std::string reason;
  bool isValid = Fields(value, path)
                     .mapName("proof", out.property, parseProperty)
                     .map("formula", out.formula)
                     .map("reason", reason)
                     .map("message", out.message)
                     .map("location", out.location);
  if (std::optional<Gap::Reason> known = parseGapReason(reason))
    out.gap = Gap{*known};
  return isValid;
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

/// A finding states only the formula of its condition. The result's
/// `conditions` say which properties rest on that formula.
static void completeCaveats(Finding &finding, ArrayRef<Caveat> conditions) {
  std::vector<Caveat> whole;
  for (const Caveat &stated : finding.caveats)
    copy_if(conditions, std::back_inserter(whole),
            [&](const Caveat &other) { return other.hasSameCause(stated); });
  if (!whole.empty())
    finding.caveats = std::move(whole);
}

static bool fromJSON(const Value &value, Result &out, Path path) {
  bool isValid = Fields(value, path)
                     .map("file", out.file)
                     .map("variant", out.variant)
                     .map("group", out.group)
                     .map("passed_over", out.isPassedOver)
                     .map("module", out.module)
                     .map("kernel", out.kernel)
                     .map("stage", out.stage)
                     .map("device", out.device)
                     .mapName("verdict", out.verdict, upTo(Verdict::Fail))
                     .map("required_subgroup_size", out.requiredSubgroupSize)
                     .map("requirements", out.requirements)
                     .map("findings", out.findings)
                     .map("proofs", out.proofs)
                     .map("conditions", out.conditions)
                     .map("gaps", out.gaps)
                     .map("statements", out.statements)
                     .map("value_types", out.valueTypes)
                     .map("fingerprint", out.fingerprint);
  for (Finding &finding : out.findings)
    completeCaveats(finding, out.conditions);
  return isValid;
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
