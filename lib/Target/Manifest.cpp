//===- Manifest.cpp - What a host is told about a kernel ------------------===//

#include "Manifest.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Report/JSONParts.h"
#include "gpu-validation/Support/JSON.h"
#include "mlir/IR/Operation.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::gpu_validation;
namespace json = llvm::json;

StringRef gpu_validation::getEntryPointName(const Kernel &kernel) {
  StringRef name = kernel.name;
  bool usable = !name.empty() && name.size() <= 4096 && !name.contains('\0') &&
                json::isUTF8(name);
  return usable || kernel.form != Kernel::Form::Source ? name : "main";
}

SmallVector<Feature> gpu_validation::getFeatures(const CompileJob &job) {
  const Needs &needs = job.kernel->needs;
  SmallVector<Feature> features;
  for (const FeatureNeed &need : needs.features) {
    const Feature *offered = llvm::find_if(need.anyOf, [&](Feature feature) {
      return job.device->supports(feature) == Support::Yes;
    });
    features.push_back(offered == need.anyOf.end() ? need.anyOf.front()
                                                   : *offered);
  }
  for (const SubgroupNeed &need : needs.subgroups) {
    if (need.feature == SubgroupFeature::Rotate)
      features.push_back(Feature::shaderSubgroupRotate);
    if (need.feature == SubgroupFeature::RotateClustered)
      features.push_back(Feature::shaderSubgroupRotateClustered);
  }
  if (job.requiredSubgroupSize)
    features.push_back(Feature::subgroupSizeControl);
  llvm::sort(features,
             [](Feature a, Feature b) { return getName(a) < getName(b); });
  features.erase(llvm::unique(features), features.end());
  return features;
}

std::optional<int64_t>
gpu_validation::getDynamicWorkgroupBytes(const CompileJob &job) {
  Quantity unsized = 0;
  for (const WorkgroupVariable &variable : job.kernel->needs.workgroupVariables)
    if (!variable.packedBytes.getValue())
      unsized = unsized + variable.copies;
  int64_t count = unsized.getMin();
  if (count == 0 || job.kernel->form != Kernel::Form::Source)
    return std::nullopt;
  const WorkgroupMemory &memory = job.kernel->memory;
  int64_t used = std::max(
      {int64_t(0), memory.std430Bytes.getMin(), memory.webgpuBytes.getMin()});
  for (const WorkgroupVariable &variable : job.kernel->needs.workgroupVariables)
    if (!variable.packedBytes.getValue())
      used -= std::clamp<int64_t>(variable.packedBytes.getMin(), 0, used);
  int64_t limit = std::min<uint64_t>(
      job.device->get(Limit::maxComputeSharedMemorySize), INT32_MAX);
  // No type has a larger alignment, so no share is padded.
  constexpr int64_t alignment = 32;
  return llvm::alignDown(std::max<int64_t>(limit - used, 0) / count, alignment);
}

static json::Value toTextOrNull(StringRef text) {
  return text.empty() ? nullptr : toJSONText(text);
}

static json::Value toAxes(std::optional<std::array<int64_t, 3>> axes) {
  return axes ? json::Value(json::Array(*axes)) : nullptr;
}

static void printType(json::OStream &out, StringRef key, Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  out.attribute(key, text);
}

static void printLocation(json::OStream &out, Location location) {
  auto place = location->findInstanceOf<FileLineColLoc>();
  if (!place)
    return out.attribute("location", nullptr);
  out.attributeObject("location", [&] {
    out.attribute("file", toJSONText(place.getFilename()));
    out.attribute("line", place.getLine());
    out.attribute("column", place.getColumn());
  });
}

static void printBinding(json::OStream &out, const Binding &binding) {
  out.attribute("set", binding.set);
  out.attribute("binding", binding.binding);
  if (!binding.name.empty())
    out.attribute("name", toJSONText(binding.name));
}

/// The arguments that are not push constants have a binding each, in order.
static void printArguments(json::OStream &out, const Kernel &kernel) {
  static constexpr StringLiteral kinds[] = {"buffer", "scalar", "extent",
                                            "offset", "stride"};
  auto binding = kernel.needs.bindings.begin();
  for (const Argument &argument : kernel.arguments)
    out.object([&] {
      out.attribute("kind", kinds[llvm::to_underlying(argument.kind)]);
      out.attribute("argument", argument.index);
      if (argument.kind == Argument::Kind::Extent ||
          argument.kind == Argument::Kind::Stride)
        out.attribute("dimension", argument.dimension);
      if (argument.kind != Argument::Kind::Buffer)
        printType(out, "type", getHostType(argument.type));
      if (argument.offset)
        out.attribute("offset", *argument.offset);
      else
        printBinding(out, *binding++);
      if (kernel.op->getName().getStringRef() == "gpu.launch")
        printLocation(out, argument.location);
    });
}

/// The resources of an entry point that is written in the spirv dialect.
static void printResources(json::OStream &out, const Kernel &kernel) {
  auto bindings =
      llvm::to_vector(llvm::make_pointer_range(kernel.needs.bindings));
  llvm::sort(bindings, [](const Binding *a, const Binding *b) {
    return std::tie(a->set, a->binding, a->name) <
           std::tie(b->set, b->binding, b->name);
  });
  for (size_t index : llvm::seq(bindings.size()))
    out.object([&] {
      const Binding &binding = *bindings[index];
      out.attribute("kind", binding.kind == Binding::Kind::StorageBuffer
                                ? "buffer"
                                : getName(binding.kind));
      out.attribute("argument", index);
      printBinding(out, binding);
      if (binding.count.getValue() != 1)
        out.attribute("count", binding.count.getValue());
    });
}

static void printKernel(json::OStream &out, const CompileJob &job,
                        StringRef fileName) {
  const Kernel &kernel = *job.kernel;
  out.attribute("module", toTextOrNull(kernel.moduleName));
  out.attribute("name", toJSONText(kernel.name));
  out.attribute("binary", fileName);
  out.attribute("entry_point", toJSONText(getEntryPointName(kernel)));
  out.attribute("workgroup_size",
                toAxes(getValues(kernel.getWorkgroupSize().size)));
  if (job.resizedFrom)
    out.attribute("resized_from", toAxes(job.resizedFrom));
  out.attribute("groups", toAxes(kernel.getConstantGroups()));
  out.attribute("required_subgroup_size", job.requiredSubgroupSize);
  out.attributeArray("features", [&] {
    for (Feature feature : getFeatures(job))
      out.value(getName(feature));
  });
  int64_t pushed = 0;
  for (const PushConstants &block : kernel.needs.pushConstants)
    pushed = std::max(pushed, block.bytes.getValue().value_or(0));
  out.attribute("push_constant_bytes", llvm::alignTo(pushed, 4));
  if (std::optional<int64_t> bytes = getDynamicWorkgroupBytes(job))
    out.attribute("dynamic_workgroup_memory_bytes", *bytes);
  out.attributeArray("arguments", [&] {
    if (kernel.form == Kernel::Form::Source)
      printArguments(out, kernel);
    else
      printResources(out, kernel);
  });
  writeCaveats(out, "conditions", job.conditions);
}

std::string gpu_validation::getManifestEntry(const CompileJob &job,
                                             const Binary &binary) {
  std::string text;
  llvm::raw_string_ostream os(text);
  json::OStream out(os);
  out.object([&] { printKernel(out, job, binary.fileName); });
  return text;
}

void gpu_validation::printManifest(ArrayRef<Binary> binaries, raw_ostream &os) {
  json::OStream out(os, /*IndentSize=*/2);
  out.object([&] {
    out.attribute("version", 1);
    out.attributeArray("kernels", [&] {
      for (const Binary &binary : binaries)
        for (const CompileJob &job : binary.jobs)
          out.object([&] { printKernel(out, job, binary.fileName); });
    });
  });
  os << '\n';
}
