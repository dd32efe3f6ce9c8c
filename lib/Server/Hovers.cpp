//===- Hovers.cpp - What is shown over kernels, buffers and structs -------===//

#include "Hovers.h"
#include "Report/Causes.h"
#include "gpu-validation/Kernel/DataBlock.h"
#include "gpu-validation/Kernel/Locations.h"
#include "gpu-validation/Report/Terminal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;

/// A text names no more of the variants or the devices that it holds for.
static constexpr size_t maxSharersNamed = 6;

static std::string formatLayout(const Twine &title, const Field &type) {
  std::string text = title.str();
  for (const std::string &line : describeLayout(type))
    text += "\n  " + makePrintable(line);
  return text;
}

/// The words that stand for a struct.
static std::vector<std::string> getWords(const Field &type) {
  std::vector<std::string> words{type.structName};
  for (const Field &member : type.parts)
    words.push_back(member.name);
  return words;
}

/// Adds a text for each struct in `type`.
static void addStructs(const Field &type, std::vector<HoverText> &texts) {
  for (const Field &part : type.parts) {
    if (part.kind == Field::Kind::Struct) {
      std::string title =
          llvm::formatv("struct '{0}' of {1} bytes",
                        makePrintable(part.structName), part.bytes);
      if (type.isSequence())
        title += llvm::formatv(", with a stride of {0}", type.strideBytes);
      texts.push_back({getWords(part), formatLayout(title, part)});
    }
    addStructs(part, texts);
  }
}

static void addBlock(const DataBlock &block, std::vector<HoverText> &texts) {
  static constexpr StringLiteral kinds[] = {"storage buffer", "uniform buffer",
                                            "push constants"};
  std::string title =
      llvm::formatv("{0} '{1}'", kinds[llvm::to_underlying(block.kind)],
                    makePrintable(block.name));
  if (block.binding)
    title += llvm::formatv(" (set {0}, binding {1})", block.binding->first,
                           block.binding->second);
  texts.push_back({getWords(block.type), formatLayout(title, block.type)});
  llvm::append_values(texts.back().words, block.name, block.qualifier);
  addStructs(block.type, texts);
}

void HoverCollector::inspect(const Job &job, const Input &input) {
  if (!isSameFile(job.file, task.path))
    return;
  Kernels kernels = input.analyze(job.entry->settings.getAnalysisOptions());
  std::scoped_lock lock(mutex);
  Layouts &own = layouts[&job] = {job.file, job.variant};
  for (const Kernel &kernel : kernels.getKernels()) {
    // The places in what a build wrote are not those of the document.
    if (job.entry->settings.build.empty() &&
        kernel.form != Kernel::Form::SPIRVBinary)
      kernelPlaces[kernel.name] = getSourceLocation(kernel.location);
    for (const DataBlock *block : getBlocks(kernel))
      addBlock(*block, own.texts);
  }
}

static std::string describeNeeds(const Result &result) {
  const Requirements &needs = result.requirements;
  std::vector<std::string> phrases;
  if (needs.invocations)
    phrases.push_back(
        "a workgroup of " +
        llvm::join(llvm::map_range(needs.workgroupSize,
                                   [](std::optional<int64_t> axis) {
                                     return axis ? std::to_string(*axis) : "?";
                                   }),
                   " x "));
  if (needs.workgroupMemoryBytes.value_or(0) != 0)
    phrases.push_back(llvm::formatv("{0} bytes of workgroup memory",
                                    *needs.workgroupMemoryBytes));
  if (needs.pushConstantBytes.value_or(0) != 0)
    phrases.push_back(
        llvm::formatv("{0} bytes of push constants", *needs.pushConstantBytes));
  for (SubgroupFeature feature : getSubgroupFeatures(needs.subgroupFeatureMask))
    phrases.push_back(llvm::formatv("subgroup operations of the class '{0}'",
                                    getName(feature)));
  if (result.requiredSubgroupSize)
    phrases.push_back(llvm::formatv("the host to require subgroups of {0}",
                                    *result.requiredSubgroupSize));
  llvm::append_range(phrases, needs.features);
  for (const Requirements::Binding &binding : needs.bindings)
    phrases.push_back(llvm::formatv(
        "{0}{1} at {2}:{3}", llvm::join(llvm::split(binding.kind, '_'), " "),
        binding.name.empty() ? "" : " '" + binding.name + "'", binding.set,
        binding.binding));
  std::string text = phrases.empty() ? "" : "\nneeds";
  for (const std::string &phrase : phrases)
    text += "\n  " + makePrintable(phrase);
  return text;
}

static std::string describeProofs(const Result &result) {
  if (!result.proofs)
    return "";
  std::string text = "\nproofs";
  for (Property property : allProperties) {
    text += llvm::formatv("\n  {0}: {1}", getName(property),
                          getName((*result.proofs)[property]));
    for (auto [lead, caveats] : {std::pair("as long as ", &result.conditions),
                                 {"because ", &result.gaps}})
      for (const Caveat &caveat : *caveats)
        if (caveat.property == property)
          text += "\n    " + (lead + makePrintable(caveat.message));
  }
  return text;
}

namespace {
/// A text, with the variants and the devices for which it is the same.
struct SharedText {
  HoverText hover;
  std::vector<std::string> variants, devices;
};
} // namespace

static void addName(std::vector<std::string> &names, StringRef name) {
  if (!name.empty() && !llvm::is_contained(names, makePrintable(name)))
    names.push_back(makePrintable(name));
}

std::vector<HoverText> HoverCollector::finish(const Report &report,
                                              Spans &spans) {
  VariantNames names(report.results);
  OrderedMap<SharedText> shared;
  auto add = [&](const HoverText &hover, StringRef file,
                 const Variant &variant) -> SharedText & {
    SharedText &known = shared[hover.text];
    known.hover = hover;
    addName(known.variants, StringRef(names.getSuffix(file, variant)).trim());
    return known;
  };
  for (const Result &result : report.results) {
    if (!result.kernel)
      continue;
    HoverText hover{
        {*result.kernel},
        llvm::formatv("kernel '{0}': {1}", makePrintable(*result.kernel),
                      result.isPassedOver ? "not chosen"
                                          : getName(result.verdict))};
    hover.text += describeNeeds(result) + describeProofs(result);
    if (const SourceLocation &place = kernelPlaces[*result.kernel];
        place.line != 0)
      hover.declaration = spans.get(place);
    addName(add(hover, result.file, result.variant).devices,
            "'" + result.device + "'");
  }
  for (const Layouts &own : llvm::make_second_range(layouts))
    for (const HoverText &hover : own.texts)
      add(hover, own.file, own.variant);

  std::vector<HoverText> hovers;
  for (auto &[hover, variants, devices] : llvm::make_second_range(shared)) {
    std::string sharers;
    if (!devices.empty())
      sharers += " on " + formatSome(devices, maxSharersNamed);
    if (!variants.empty() && variants.size() != layouts.size())
      sharers += " in " + formatSome(variants, maxSharersNamed);
    hover.text.insert(std::min(hover.text.find('\n'), hover.text.size()),
                      sharers);
    hovers.push_back(std::move(hover));
  }
  return hovers;
}
