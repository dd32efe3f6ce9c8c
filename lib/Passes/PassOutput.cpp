//===- PassOutput.cpp - Results as diagnostics and attributes -------------===//

#include "PassOutput.h"
#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Tooling/Check.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::gpu_validation;

LogicalResult gpu_validation::emitFindings(ArrayRef<Result> results,
                                           const CheckOptions &options,
                                           MLIRContext *context) {
  static constexpr DiagnosticSeverity severities[] = {
      DiagnosticSeverity::Remark, DiagnosticSeverity::Warning,
      DiagnosticSeverity::Error};
  FindingFilter filter;
  bool hasFailed = false;
  for (const Result &result : results) {
    for (const Finding &finding : result.findings) {
      if (!filter.isNew(finding))
        continue;
      hasFailed |= failsRun(finding, options.strict, options.reportOnly);
      InFlightDiagnostic diagnostic = context->getDiagEngine().emit(
          toLocation(finding.location, context),
          severities[llvm::to_underlying(finding.severity)]);
      diagnostic << makePrintable(formatMessage(finding));
      for (const Note &note : finding.notes)
        diagnostic.attachNote(toLocation(note.location, context))
            << makePrintable(note.message);
    }
  }
  return failure(hasFailed);
}

llvm::Error gpu_validation::writeReport(std::vector<Result> results,
                                        Operation *root,
                                        ArrayRef<DeviceSelector> devices,
                                        StringRef path) {
  std::string input = getSourceLocation(root->getLoc()).file;
  OutputGuard guard;
  guard.protect(input == "<stdin>" ? "-" : StringRef(input));
  protectPlaces(results, guard);
  for (const DeviceSelector &device : devices)
    guard.protectAll(device.getFiles());
  if (llvm::Error error = guard.verifyKind(path, "the report"))
    return error;
  Report report{std::move(results), {}};
  for (Result &result : report.results)
    result.file = input;
  return replaceFile(path, [&](raw_ostream &os) {
    if (path.ends_with_insensitive(".sarif"))
      writeSARIF(report, findRepositoryRoot(), os);
    else
      writeJSON(report, os);
  });
}

DictionaryAttr gpu_validation::toAttribute(const Requirements &needs,
                                           Builder builder) {
  NamedAttrList fields;
  auto addNumber = [&](StringRef key, std::optional<int64_t> value) {
    if (value)
      fields.append(key, builder.getI64IntegerAttr(*value));
  };
  if (auto [x, y, z] = needs.workgroupSize; x && y && z)
    fields.append("workgroup_size", builder.getI64ArrayAttr({*x, *y, *z}));
  addNumber("invocations", needs.invocations);
  addNumber("workgroup_memory_bytes", needs.workgroupMemoryBytes);
  addNumber("push_constant_bytes", needs.pushConstantBytes);
  addNumber("subgroup_feature_mask", needs.subgroupFeatureMask);
  fields.append("subgroup_features",
                builder.getStrArrayAttr(llvm::map_to_vector(
                    getSubgroupFeatures(needs.subgroupFeatureMask),
                    [](SubgroupFeature feature) { return getName(feature); })));
  fields.append("features", builder.getStrArrayAttr(
                                llvm::to_vector_of<StringRef>(needs.features)));
  SmallVector<Attribute> bindings;
  for (const Requirements::Binding &binding : needs.bindings) {
    NamedAttrList entry;
    entry.append("set", builder.getI64IntegerAttr(binding.set));
    entry.append("binding", builder.getI64IntegerAttr(binding.binding));
    entry.append("kind", builder.getStringAttr(binding.kind));
    if (!binding.name.empty())
      entry.append("name", builder.getStringAttr(binding.name));
    bindings.push_back(entry.getDictionary(builder.getContext()));
  }
  fields.append("bindings", builder.getArrayAttr(bindings));
  return fields.getDictionary(builder.getContext());
}
