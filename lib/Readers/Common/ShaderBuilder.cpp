//===- ShaderBuilder.cpp - Writing shader ops -----------------------------===//

#include "ShaderBuilder.h"
#include "Limits.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

StringRef import::abbreviate(StringRef name) {
  size_t length = 1024;
  // Cut between two characters of UTF-8.
  while (length > 0 && length < name.size() && (name[length] & 0xC0) == 0x80)
    --length;
  return name.take_front(length);
}

ShaderBuilder::ShaderBuilder(MLIRContext &context, StringRef file,
                             const Specializer &specializer)
    : builder(&context), file(file), specializer(specializer),
      module(ModuleOp::create(FileLineColLoc::get(&context, file, 0, 0))) {}

void ShaderBuilder::beginShader(Location location, StringRef name,
                                StringRef stage, StringRef language) {
  std::string symbol = name.empty() ? "unnamed" : name.str();
  unsigned &derived = symbols[symbol];
  for (std::string base = symbol; derived && symbols.contains(symbol);)
    symbol = base + "_" + std::to_string(derived++);
  symbols[symbol] = 1;

  builder.setInsertionPointToEnd(module->getBody());
  auto shader =
      add<ShaderOp>(location, symbol, stage, language,
                    symbol == name ? nullptr : builder.getStringAttr(name));
  builder.createBlock(&shader.getFacts());
}

void ShaderBuilder::setBehaviour(std::shared_ptr<const Behaviour> behaviour) {
  behaviours[builder.getBlock()->getParentOp()] = std::move(behaviour);
}

ImportedShaders ShaderBuilder::finish() {
  ImportedShaders shaders = specializer.finish(std::move(module));
  shaders.behaviours = std::move(behaviours);
  return shaders;
}

StringAttr ShaderBuilder::getOptionalString(StringRef text) {
  return text.empty() ? nullptr : builder.getStringAttr(text);
}

IntegerAttr ShaderBuilder::getValue(const Quantity &number) {
  return number.value ? builder.getI64IntegerAttr(*number.value) : nullptr;
}

ArrayAttr ShaderBuilder::getConstants(const Defaults &defaults) {
  if (defaults.none())
    return nullptr;
  factCount += defaults.count();
  return builder.getStrArrayAttr(
      llvm::to_vector_of<StringRef>(defaults.getNames()));
}

void ShaderBuilder::addWorkgroupSize(Location location,
                                     const std::array<Quantity, 3> &size,
                                     StringRef origin) {
  auto &[x, y, z] = size;
  add<WorkgroupSizeOp>(location, getValue(x), getConstants(x.defaults),
                       getValue(y), getConstants(y.defaults), getValue(z),
                       getConstants(z.defaults), origin);
}

void ShaderBuilder::addSubgroupSize(Location location, const Quantity &size) {
  add<SubgroupSizeOp>(location, getValue(size), getConstants(size.defaults));
}

void ShaderBuilder::addWorkgroupVariable(Location location, StringRef name,
                                         const vulkan::MemoryLayout &layout,
                                         bool aliased) {
  add<WorkgroupVariableOp>(location, name, getValue(layout.packedBytes),
                           getValue(layout.bytes),
                           getConstants(layout.bytes.defaults),
                           static_cast<uint64_t>(layout.alignment), aliased);
}

void ShaderBuilder::addPrivateVariable(Location location, StringRef name,
                                       const Quantity &bytes,
                                       StringRef function) {
  add<PrivateVariableOp>(location, name, getValue(bytes),
                         getConstants(bytes.defaults),
                         getOptionalString(function));
}

void ShaderBuilder::addBinding(const Resource &resource) {
  add<BindingOp>(
      resource.location, resource.name, resource.kind, uint64_t{resource.set},
      uint64_t{resource.binding}, getValue(resource.count),
      getConstants(resource.count.defaults), getValue(resource.bytes),
      getConstants(resource.bytes.defaults));
}

void ShaderBuilder::addPushConstants(Location location, const Quantity &bytes) {
  add<PushConstantsOp>(location, getValue(bytes), getConstants(bytes.defaults));
}

void ShaderBuilder::addFeature(Location location, ArrayRef<StringRef> anyOf,
                               const Twine &purpose, StringRef vuid) {
  add<FeatureOp>(location, builder.getStrArrayAttr(anyOf),
                 builder.getStringAttr(purpose), getOptionalString(vuid));
}

void ShaderBuilder::addFeature(Location location,
                               const vulkan::FeatureRequirement &requirement) {
  SmallVector<StringRef, 2> names;
  for (Feature feature : requirement.anyOf)
    names.push_back(getName(feature));
  if (!names.empty())
    addFeature(location, names, requirement.purpose, requirement.vuid);
}

void ShaderBuilder::addAmount(Location location, StringRef kind,
                              const Quantity &value) {
  add<AmountOp>(location, kind, getValue(value), getConstants(value.defaults));
}

void ShaderBuilder::addMatrixUse(Location location,
                                 const std::array<Quantity, 3> &shape,
                                 ArrayRef<StringRef> components,
                                 bool workgroupScope) {
  SmallVector<int64_t, 3> extents;
  Defaults defaults;
  for (const Quantity &extent : shape) {
    extents.push_back(
        std::clamp<int64_t>(extent.value.value_or(0), 0, UINT32_MAX));
    defaults |= extent.defaults;
  }
  add<MatrixUseOp>(location, ArrayRef(extents), getConstants(defaults),
                   builder.getStrArrayAttr(components), workgroupScope);
}

void ShaderBuilder::addStageUse(Location location, StringRef subject,
                                ArrayRef<StringRef> stages, StringRef vuid) {
  add<StageUseOp>(location, subject, builder.getStrArrayAttr(stages),
                  getOptionalString(vuid));
}

void ShaderBuilder::addStageUse(Location location,
                                const vulkan::StageRestriction &restriction) {
  SmallVector<StringRef> names;
  for (uint32_t bit = 1; bit <= vulkan::maskOf(Stage::Callable); bit *= 2)
    if (restriction.allows(Stage{bit}))
      names.push_back(getName(Stage{bit}));
  addStageUse(location, restriction.subject, names, restriction.vuid);
}

FaultOp ShaderBuilder::addFault(Location location, Rule rule,
                                StringRef certainty, const Twine &message,
                                StringRef vuid) {
  return add<FaultOp>(location, getName(rule), certainty, message.str(),
                      getOptionalString(vuid));
}

void ShaderBuilder::addClue(FaultOp fault, Location location,
                            const Twine &message) {
  OpBuilder::InsertionGuard guard(builder);
  if (fault.getClues().empty())
    fault.getClues().emplaceBlock();
  builder.setInsertionPointToEnd(&fault.getClues().front());
  add<ClueOp>(location, builder.getStringAttr(message));
}

std::string ShaderBuilder::describe(const Defaults &defaults) const {
  constexpr size_t maxShown = 8;
  std::vector<std::string> names = defaults.getNames();
  if (names.size() == 1)
    return "the default of " + names.front();
  std::string last = names.size() > maxShown
                         ? std::to_string(names.size() - maxShown + 1) + " more"
                         : names.back();
  names.resize(std::min(names.size(), maxShown) - 1);
  return "the defaults of " + llvm::join(names, ", ") + " and " + last;
}

bool ShaderBuilder::isFull() const { return factCount > maxFacts; }

llvm::Error ShaderBuilder::refuseAsTooLarge() const {
  return makeError(file, "the entry points together are over the limit of " +
                             Twine(maxFacts) + " facts or " +
                             Twine(maxReachSteps) +
                             " references; split them among several files");
}
