//===- JSONWriter.cpp - Writing a report as JSON --------------------------===//

#include "gpu-validation/Device/Vocabulary.h"
#include "gpu-validation/Report/FleetReport.h"
#include "gpu-validation/Report/JSONParts.h"
#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Support/JSON.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static json::Value textOrNull(StringRef text) {
  return text.empty() ? nullptr : toJSONText(text);
}

static void write(json::OStream &out, const SourceLocation &location) {
  auto numberOrNull = [](unsigned number) {
    return number ? json::Value(number) : nullptr;
  };
  out.attributeObject("location", [&] {
    out.attribute("file", textOrNull(location.file));
    out.attribute("line", numberOrNull(location.line));
    out.attribute("column", numberOrNull(location.column));
    if (!location.name.empty())
      out.attribute("name", toJSONText(location.name));
  });
}

static void write(json::OStream &out, StringRef key, const Figure &figure) {
  if (const auto *number = std::get_if<int64_t>(&figure))
    out.attribute(key, *number);
  else if (const auto *size = std::get_if<std::array<int64_t, 3>>(&figure))
    out.attribute(key, json::Array(*size));
}

static void write(json::OStream &out, const Witness &witness) {
  out.attribute("kind", getName(witness.kind));
  // An object has no order for a reader to keep, so its keys are sorted.
  json::Object values;
  for (const auto &[term, number] : witness.values)
    values[toJSONText(term.str()).getAsString()->str()] = number;
  out.attribute("values", std::move(values));
  out.attribute("needs_data", witness.needsData);
  if (witness.subgroupSize)
    out.attribute("subgroup_size", *witness.subgroupSize);
  if (witness.variable)
    out.attribute("object", textOrNull(witness.variable->name));
  if (witness.kind == Witness::Kind::OutOfBounds &&
      witness.measure == Witness::Measure::Bytes)
    out.attribute("object_bytes", witness.limit);
  if (witness.element)
    out.attribute("element", json::Array(*witness.element));
  out.attributeArray("parties", [&] {
    for (const Party &party : witness.parties) {
      out.object([&] {
        out.attribute("invocation",
                      party.invocation
                          ? json::Value(json::Array(*party.invocation))
                          : nullptr);
        out.attribute("workgroup", json::Array(party.workgroup));
        out.attribute("action", getName(party.action));
        write(out, party.location);
      });
    }
  });
}

static void write(json::OStream &out, const Finding &finding) {
  out.attribute("rule", getName(finding.rule));
  out.attribute("severity", getName(finding.severity));
  if (finding.undecided)
    out.attribute("undecided", true);
  out.attribute("message", toJSONText(finding.message));
  if (finding.axis)
    out.attribute("axis", StringRef("xyz").substr(*finding.axis, 1));
  write(out, "actual", finding.actual);
  write(out, "limit", finding.limit);
  if (!finding.feature.empty())
    out.attribute("feature", toJSONText(finding.feature));
  if (!finding.vuid.empty())
    out.attribute("vuid", toJSONText(finding.vuid));
  if (const Formula *formula = finding.getFormula())
    out.attribute("formula", toJSONText(formula->str()));
  if (finding.witness)
    out.attributeObject("witness", [&] { write(out, *finding.witness); });
  if (!finding.fingerprint.empty())
    out.attribute("fingerprint", toJSONText(finding.fingerprint));
  if (finding.isInBaseline)
    out.attribute("in_baseline", true);
  write(out, finding.location);
  out.attributeArray("notes", [&] {
    for (const Note &note : finding.notes) {
      out.object([&] {
        out.attribute("message", toJSONText(note.message));
        write(out, note.location);
      });
    }
  });
}

static void write(json::OStream &out, const Requirements &needs) {
  bool isSized = any_of(needs.workgroupSize, [](std::optional<int64_t> axis) {
    return axis.has_value();
  });
  out.attribute("workgroup_size",
                isSized ? json::Value(json::Array(needs.workgroupSize))
                        : nullptr);
  out.attribute("invocations", needs.invocations);
  out.attribute("workgroup_memory_bytes", needs.workgroupMemoryBytes);
  out.attribute("push_constant_bytes", needs.pushConstantBytes);
  out.attributeArray("subgroup_features", [&] {
    for (SubgroupFeature feature :
         getSubgroupFeatures(needs.subgroupFeatureMask))
      out.value(getName(feature));
  });
  out.attribute("subgroup_feature_mask", needs.subgroupFeatureMask);
  out.attribute("features", json::Array(map_range(needs.features, toJSONText)));
  out.attributeArray("bindings", [&] {
    for (const Requirements::Binding &binding : needs.bindings) {
      out.object([&] {
        out.attribute("set", binding.set);
        out.attribute("binding", binding.binding);
        out.attribute("kind", toJSONText(binding.kind));
        out.attribute("name", textOrNull(binding.name));
      });
    }
  });
}

void mlir::gpu_validation::writeCaveats(json::OStream &out, StringRef key,
                                        ArrayRef<Caveat> caveats) {
  out.attributeArray(key, [&] {
    for (const Caveat &caveat : caveats) {
      out.object([&] {
        out.attribute("proof", getName(caveat.property));
        if (caveat.formula)
          out.attribute("formula", toJSONText(caveat.formula->str()));
        if (caveat.gap)
          out.attribute("reason", getName(caveat.gap->reason));
        out.attribute("message", toJSONText(caveat.message));
        write(out, caveat.location);
      });
    }
  });
}

void mlir::gpu_validation::writeProofs(json::OStream &out,
                                       const Result &result) {
  out.attributeObject("proofs", [&] {
    for (Property property : allProperties)
      out.attribute(getName(property), getName((*result.proofs)[property]));
  });
  writeCaveats(out, "conditions", result.conditions);
  writeCaveats(out, "gaps", result.gaps);
}

void mlir::gpu_validation::writeVariant(json::OStream &out,
                                        const Variant &variant) {
  if (variant.empty())
    return out.attribute("variant", nullptr);
  auto writeValues = [&](StringRef key, const Variant::Values &values) {
    out.attributeObject(key, [&] {
      for (const auto &[name, value] : values)
        out.attribute(*toJSONText(name).getAsString(), toJSONText(value));
    });
  };
  out.attributeObject("variant", [&] {
    writeValues("defines", variant.defines);
    writeValues("spec", variant.spec);
  });
}

static void write(json::OStream &out, const Choice &choice) {
  out.attribute("group", toJSONText(choice.group));
  out.attribute("device", toJSONText(choice.device));
  out.attribute("file", textOrNull(choice.file.value_or("")));
  writeVariant(out, choice.variant);
}

static void write(json::OStream &out, const Result &result) {
  out.attribute("file", textOrNull(result.file));
  writeVariant(out, result.variant);
  if (!result.group.empty()) {
    out.attribute("group", toJSONText(result.group));
    out.attribute("passed_over", result.isPassedOver);
  }
  out.attribute("module", textOrNull(result.module));
  out.attribute("kernel", result.kernel ? toJSONText(*result.kernel) : nullptr);
  out.attribute("stage", textOrNull(result.stage));
  out.attribute("device", toJSONText(result.device));
  out.attribute("verdict", getName(result.verdict));
  out.attribute("required_subgroup_size", result.requiredSubgroupSize);
  if (result.kernel)
    out.attributeObject("requirements",
                        [&] { write(out, result.requirements); });
  else
    out.attribute("requirements", nullptr);
  out.attributeArray("findings", [&] {
    for (const Finding &finding : result.findings)
      out.object([&] { write(out, finding); });
  });
  if (result.proofs)
    writeProofs(out, result);
  if (result.statements) {
    out.attributeArray("statements", [&] {
      for (const Formula &statement : *result.statements)
        out.value(toJSONText(statement.str()));
    });
    out.attributeObject("value_types", [&] {
      for (const auto &[name, type] : result.valueTypes)
        out.attribute(*toJSONText(name).getAsString(), toJSONText(type));
    });
  }
  if (!result.fingerprint.empty())
    out.attribute("fingerprint", toJSONText(result.fingerprint));
}

void mlir::gpu_validation::writeJSON(const Report &report, raw_ostream &os) {
  json::OStream out(os, /*IndentSize=*/2);
  out.object([&] {
    out.attribute("version", 1);
    out.attributeArray("results", [&] {
      for (const Result &result : report.results)
        out.object([&] { write(out, result); });
    });
    out.attributeArray("choices", [&] {
      for (const Choice &choice : report.choices)
        out.object([&] { write(out, choice); });
    });
    out.attributeArray("findings", [&] {
      for (const Result &result : report.project) {
        out.object([&] {
          out.attribute("device", textOrNull(result.device));
          write(out, result.findings.front());
        });
      }
    });
    if (report.fleet)
      out.attributeObject("fleet",
                          [&] { writeFleetReport(*report.fleet, out); });
    out.attributeArray("errors", [&] {
      for (const InputError &error : report.errors)
        out.value(json::Object{{"file", toJSONText(error.file)},
                               {"message", toJSONText(error.message)}});
    });
  });
  os << '\n';
}
