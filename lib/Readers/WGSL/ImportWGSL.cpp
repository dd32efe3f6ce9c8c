//===- ImportWGSL.cpp - WGSL files as shader ops --------------------------===//

#include "Readers/Common/Limits.h"
#include "Readers/Common/ShaderBuilder.h"
#include "Readers/WGSL/Behaviour/EntryReader.h"
#include "Resolver.h"
#include "StageFacts.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;
using namespace mlir::gpu_validation::import::wgsl;

/// The stage of an entry point, or "" for any other declaration.
static StringRef getStage(const Declaration &declaration) {
  if (declaration.kind == Declaration::Kind::Function)
    for (StringRef stage : {"compute", "vertex", "fragment", "task", "mesh"})
      if (declaration.find(stage))
        return stage;
  return "";
}

/// The Vulkan class of a subgroup function, or "".
static StringRef getSubgroupClass(StringRef function) {
  if (llvm::is_contained(
          {"quadBroadcast", "quadSwapX", "quadSwapY", "quadSwapDiagonal"},
          function))
    return "quad";
  if (!function.consume_front("subgroup"))
    return "";
  return llvm::StringSwitch<StringRef>(function)
      .Cases({"Elect", "Barrier"}, "basic")
      .Cases({"All", "Any"}, "vote")
      .Cases({"Add", "Mul", "Min", "Max", "And", "Or", "Xor", "InclusiveAdd",
              "InclusiveMul", "ExclusiveAdd", "ExclusiveMul"},
             "arithmetic")
      .Cases({"Ballot", "Broadcast", "BroadcastFirst"}, "ballot")
      .Cases({"Shuffle", "ShuffleXor"}, "shuffle")
      .Cases({"ShuffleUp", "ShuffleDown"}, "shuffle_relative")
      .Default("");
}

/// The feature that a predeclared type, or a literal, needs, or "".
static StringRef getTypeFeature(StringRef name) {
  bool isHalf = (name.size() == 5 && name.starts_with("vec")) ||
                (name.size() == 7 && name.starts_with("mat")) ||
                llvm::isDigit(name.front()) || name.front() == '.';
  if (isHalf && name.ends_with("h"))
    return "shaderFloat16";
  return llvm::StringSwitch<StringRef>(name)
      .Case("f16", "shaderFloat16")
      .Case("f64", "shaderFloat64")
      .Cases({"i64", "u64"}, "shaderInt64")
      .Case("ray_query", "rayQuery")
      .Default("");
}

/// The feature that an `enable` directive needs, or "".
static StringRef getExtensionFeature(StringRef extension) {
  return llvm::StringSwitch<StringRef>(extension)
      .Case("f16", "shaderFloat16")
      .Case("subgroup_size_control", "subgroupSizeControl")
      .Case("clip_distances", "shaderClipDistance")
      .Case("dual_source_blending", "dualSrcBlend")
      .Case("primitive_index", "geometryShader")
      .Default("");
}

/// The language extensions that ask nothing of a device, only of the compiler.
static constexpr StringLiteral languageExtensions[] = {
    "buffer_view",
    "fragment_depth",
    "immediate_address_space",
    "linear_indexing",
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "subgroup_id",
    "subgroup_uniformity",
    "swizzle_assignment",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters"};

/// Whether WebGPU allows such a storage texture with no optional feature.
static bool isCoreStorageFormat(StringRef format, StringRef access) {
  if (llvm::is_contained({"r32uint", "r32sint", "r32float"}, format))
    return true;
  return access != "read_write" &&
         llvm::is_contained({"rgba8unorm", "rgba8snorm", "rgba8uint",
                             "rgba8sint", "rgba16uint", "rgba16sint",
                             "rgba16float", "rg32uint", "rg32sint", "rg32float",
                             "rgba32uint", "rgba32sint", "rgba32float"},
                            format);
}

/// What a buffer or the immediate data in an address space is in Vulkan.
static vulkan::Storage getStorage(StringRef space) {
  return llvm::StringSwitch<vulkan::Storage>(space)
      .Case("storage", vulkan::Storage::StorageBuffer)
      .Case("uniform", vulkan::Storage::UniformBuffer)
      .Default(vulkan::Storage::PushConstants);
}

namespace {
/// Writes the shader op of one entry point.
class EntryPointWriter {
public:
  EntryPointWriter(const Source &source, Resolver &resolver, FileCode &code,
                   ShaderBuilder &builder, MLIRContext &context)
      : source(source), resolver(resolver), code(code), builder(builder),
        context(context) {}

  llvm::Error write(const TranslationUnit &unit, const Declaration &function,
                    Budget &budget, Budget &locals);

private:
  Location locate(StringRef place) const {
    return source.locate(place, context);
  }
  bool isFirst(StringRef kind) { return seenKinds.insert(kind).second; }
  void noteProblem(const Entity &entity);
  void refuse(StringRef place, const Twine &message);
  Quantity getInteger(const Declaration &declaration, StringRef attribute,
                      size_t index = 0);

  void addSizes(const Declaration &function);
  void addVariable(const Declaration &variable);
  void addFunctionVariables(const EntryPoint &entry, Budget &budget);
  void addResource(const Declaration &variable, const DataType &type);
  void addName(StringRef name);
  void addBuiltInValue(StringRef name);
  void addExtension(StringRef name);
  void addStorageFormat(const Declaration &declaration);
  void addUnknown(StringRef place, const Twine &subject);
  void addWorkgroupUse(StringRef place, StringRef subject);
  void addZeroDivisor(const Problem &problem);

  const Source &source;
  Resolver &resolver;
  FileCode &code;
  ShaderBuilder &builder;
  MLIRContext &context;
  bool hasWorkgroups = false;
  llvm::SmallDenseSet<StringRef, 8> seenKinds;
  llvm::SmallSetVector<const Problem *, 4> zeroDivisors;
  /// The first reason to refuse the file.
  std::optional<Problem> refusal;
};
} // namespace

llvm::Error EntryPointWriter::write(const TranslationUnit &unit,
                                    const Declaration &function, Budget &budget,
                                    Budget &locals) {
  StringRef stage = getStage(function);
  builder.beginShader(locate(function.name), function.name, stage, "wgsl");
  hasWorkgroups = stage != "vertex" && stage != "fragment";
  addSizes(function);

  Dependencies reach = findDependencies(&function);
  EntryPoint entry = resolver.resolveEntryPoint(function, reach);
  llvm::sort(reach.order);
  for (const Declaration *declaration : reach.order) {
    budget.spend(
        1 + declaration->references.size() + declaration->otherNames.size() +
        declaration->builtInValues.size() + declaration->attributes.size());
    if (declaration->kind == Declaration::Kind::Var)
      addVariable(*declaration);
    addStorageFormat(*declaration);
    // Other problems matter only in a size, or else are for a compiler to find.
    const Problem *problem = resolver.get(*declaration).problem;
    if (problem && problem->kind == Problem::Kind::ZeroDivisor)
      zeroDivisors.insert(problem);
    for (StringRef name : declaration->otherNames)
      addName(name);
    for (StringRef name : declaration->builtInValues)
      addBuiltInValue(name);
  }
  addFunctionVariables(entry, locals);
  StageFacts{source, unit, resolver, builder, context, budget}.add(
      function, entry, reach);
  // A device refuses the whole file for an extension that it lacks.
  for (StringRef extension : unit.enables)
    addExtension(extension);
  for (StringRef name : unit.requirements)
    if (!llvm::is_contained(languageExtensions, name))
      addUnknown(name, "'requires " + abbreviate(name) + "'");
  budget.spend(unit.enables.size() + unit.requirements.size());

  for (const Problem *problem : zeroDivisors)
    addZeroDivisor(*problem);
  if (!reach.cycle.empty())
    builder.addFault(
        locate(reach.cycle), Rule::Recursion, "certain",
        "this call to '" + abbreviate(reach.cycle) +
            "' is recursive, which WGSL does not allow; use a loop");
  if (refusal)
    return source.refuse(refusal->place, refusal->message);
  builder.setBehaviour(std::make_shared<Behaviour>(
      Behaviour{EntryReader(code, entry, hasWorkgroups).read(),
                source.getLocator(context)}));
  return llvm::Error::success();
}

void EntryPointWriter::refuse(StringRef place, const Twine &message) {
  if (!refusal)
    refusal = {Problem::Kind::Invalid, place, message.str()};
}

void EntryPointWriter::noteProblem(const Entity &entity) {
  if (!entity.problem)
    return;
  if (entity.problem->kind == Problem::Kind::ZeroDivisor)
    zeroDivisors.insert(entity.problem);
  else if (entity.problem->kind == Problem::Kind::Invalid)
    refuse(entity.problem->place, entity.problem->message);
}

/// An argument of an attribute, or 1 if it has fewer.
Quantity EntryPointWriter::getInteger(const Declaration &declaration,
                                      StringRef attribute, size_t index) {
  ArrayRef<Entity> arguments = resolver.getArguments(declaration, attribute);
  if (index >= arguments.size())
    return 1;
  const Entity &value = arguments[index];
  noteProblem(value);
  Defaults defaults =
      value.expression ? value.expression->defaults : Defaults();
  Constant constant = getConstant(value.expression);
  if (constant.isInteger())
    return {constant.integer, defaults};
  if (constant.isKnown() || value.type ||
      (value.expression && !value.expression->value.parts.empty()))
    refuse(declaration.find(attribute)->name,
           "'@" + attribute + "' takes only integers");
  return {std::nullopt, defaults};
}

void EntryPointWriter::addSizes(const Declaration &function) {
  if (const Annotation *size = function.find("workgroup_size")) {
    auto getAxis = [&](size_t i) {
      return getInteger(function, size->name, i);
    };
    if (hasWorkgroups)
      builder.addWorkgroupSize(locate(size->name),
                               {getAxis(0), getAxis(1), getAxis(2)},
                               "@workgroup_size");
    else
      addWorkgroupUse(size->name, "'@workgroup_size'");
  } else if (hasWorkgroups) {
    builder.addFault(locate(function.name), Rule::EntrySignature, "certain",
                     "entry point '" + abbreviate(function.name) +
                         "' has no workgroup size; add '@workgroup_size'");
  }
  if (const Annotation *size = function.find("subgroup_size"))
    builder.addSubgroupSize(locate(size->name),
                            getInteger(function, size->name));
}

void EntryPointWriter::addVariable(const Declaration &variable) {
  StringRef space = variable.addressSpace;
  bool isImmediate = space == "immediate" || space == "push_constant";
  bool isResource = space.empty() || space == "storage" || space == "uniform";
  const Entity &type = resolver.get(variable);
  if (space == "private" && type.type && type.type->getBytes())
    builder.addPrivateVariable(locate(variable.name), abbreviate(variable.name),
                               type.type->layout.bytes);
  if (space != "workgroup" && !isImmediate && !isResource)
    return;
  noteProblem(type);
  if (!type.type)
    return refuse(variable.name, "'" + abbreviate(variable.name) +
                                     "' needs a type that has a size or is a "
                                     "texture or a sampler");
  if (space != "workgroup" && type.type->layout.has16BitElements)
    builder.addFeature(locate(variable.name),
                       vulkan::forNarrowStorage(getStorage(space), 16));
  if (isResource)
    return addResource(variable, *type.type);
  Location location = locate(variable.name);
  if (isImmediate)
    return builder.addPushConstants(location, type.type->layout.bytes);
  builder.addWorkgroupVariable(location, abbreviate(variable.name),
                               type.type->layout);
  addWorkgroupUse(variable.name, "workgroup memory");
}

void EntryPointWriter::addFunctionVariables(const EntryPoint &entry,
                                            Budget &budget) {
  for (const Function *function : entry.functions) {
    for (const Variable *variable : function->variables) {
      // One of unknown size stands for all that there is no room to list.
      bool isListed = budget.spend();
      builder.addPrivateVariable(
          source.locate(variable->offset, context), abbreviate(variable->name),
          isListed ? variable->type->layout.bytes : Quantity(),
          abbreviate(function->name));
      if (!isListed)
        return;
    }
  }
}

void EntryPointWriter::addResource(const Declaration &variable,
                                   const DataType &type) {
  Resource resource{locate(variable.name), abbreviate(variable.name)};
  const DataType *element = &type;
  if (type.isDescriptorArray && type.element) {
    resource.count = type.length;
    element = type.element;
  }
  resource.kind = element->descriptorKind;
  if (!variable.addressSpace.empty()) {
    resource.kind = variable.addressSpace == "storage" ? "storage_buffer"
                                                       : "uniform_buffer";
    resource.bytes = element->layout.bytes;
  }
  if (resource.kind.empty())
    return refuse(variable.name,
                  "'" + resource.name + "' needs an address space");

  for (auto [attribute, field] :
       {std::pair("group", &resource.set), {"binding", &resource.binding}}) {
    Quantity number = getInteger(variable, attribute);
    if (!variable.find(attribute) || !number.value || number.defaults.any() ||
        !llvm::isUInt<32>(*number.value))
      return refuse(variable.name,
                    "'" + resource.name + "' needs '@" + attribute +
                        "' with a constant that is not negative");
    *field = *number.value;
  }
  builder.addBinding(resource);
}

void EntryPointWriter::addWorkgroupUse(StringRef place, StringRef subject) {
  if (!hasWorkgroups && isFirst(subject))
    builder.addStageUse(locate(place), subject, {"compute"});
}

void EntryPointWriter::addName(StringRef name) {
  if (StringRef kind = getSubgroupClass(name); !kind.empty() && isFirst(kind))
    builder.add<SubgroupUseOp>(locate(name), kind, ("'" + name + "'").str());
  if (StringRef feature = getTypeFeature(name);
      !feature.empty() && isFirst(feature))
    builder.addFeature(locate(name), feature, "'" + abbreviate(name) + "'");
  if (llvm::is_contained({"workgroupBarrier", "storageBarrier",
                          "textureBarrier", "workgroupUniformLoad"},
                         name))
    addWorkgroupUse(name, "a workgroup barrier");
}

void EntryPointWriter::addBuiltInValue(StringRef name) {
  if (llvm::is_contained({"subgroup_size", "subgroup_invocation_id",
                          "subgroup_id", "num_subgroups"},
                         name) &&
      isFirst("basic"))
    builder.add<SubgroupUseOp>(locate(name), "basic", ("'" + name + "'").str());
}

void EntryPointWriter::addExtension(StringRef name) {
  std::string directive = ("'enable " + abbreviate(name) + "'").str();
  bool isSubgroups = name == "subgroups" || name == "subgroup_size_control";
  if (isSubgroups && isFirst("basic"))
    builder.add<SubgroupUseOp>(locate(name), "basic", directive,
                               /*declared=*/true);
  StringRef feature = getExtensionFeature(name);
  if (!feature.empty() && isFirst(feature))
    builder.addFeature(locate(name), feature, directive);
  if (feature.empty() && !isSubgroups)
    addUnknown(name, directive);
}

/// Looks at the type that a variable or an alias spells out.
void EntryPointWriter::addStorageFormat(const Declaration &declaration) {
  if (!declaration.type)
    return;
  ArrayRef<Term> terms = declaration.terms;
  const Term *type = &terms[*declaration.type];
  if (type->text == "binding_array" && !type->operands.empty())
    type = &terms[type->operands[0]];
  if (!type->text.starts_with("texture_storage_") || type->operands.size() != 2)
    return;
  StringRef format = terms[type->operands[0]].text;
  StringRef access = terms[type->operands[1]].text;
  if (!isCoreStorageFormat(format, access))
    addUnknown(format, "'" + abbreviate(format) + "' storage textures with '" +
                           abbreviate(access) +
                           "' access, which WebGPU does not guarantee");
}

void EntryPointWriter::addUnknown(StringRef place, const Twine &subject) {
  builder.addFault(locate(place), Rule::DeviceFeature, "undecided",
                   "cannot tell which devices offer " + subject);
}

void EntryPointWriter::addZeroDivisor(const Problem &problem) {
  if (problem.defaults.none())
    builder.addFault(locate(problem.place), Rule::ZeroStep, "certain",
                     "the divisor is zero");
  else
    builder.addFault(locate(problem.place), Rule::ZeroStep, "undecided",
                     "the divisor is zero with " +
                         builder.describe(problem.defaults) +
                         "; give the host's values with --spec");
}

namespace {
/// What the variants of a file share.
struct ParsedFile {
  explicit ParsedFile(llvm::MemoryBufferRef text) : source(text) {}

  Source source;
  std::vector<Token> tokens;
  TranslationUnit unit;
};
} // namespace

static llvm::Expected<ImportedShaders>
importUnit(StringRef file, const Source &source, const TranslationUnit &unit,
           const Specialization &specialization, MLIRContext &context) {
  Specializer specializer(specialization);
  Resolver resolver(source, unit, specializer);
  if (llvm::Error error = resolver.run())
    return error;

  ShaderBuilder builder(context, file, specializer);
  Budget budget(maxReachSteps), locals(maxFunctionVariables);
  SmallVector<const Declaration *> entries;
  for (const Declaration &declaration : unit.declarations)
    if (!getStage(declaration).empty())
      entries.push_back(&declaration);
  FileCode code(entries.size());
  for (const Declaration *function : entries) {
    if (llvm::Error error =
            EntryPointWriter(source, resolver, code, builder, context)
                .write(unit, *function, budget, locals))
      return error;
    if (budget.isSpent() || builder.isFull())
      return builder.refuseAsTooLarge();
  }
  return builder.finish();
}

llvm::Expected<ParsedShaders>
gpu_validation::parseWGSL(llvm::MemoryBufferRef text) {
  if (text.getBufferSize() > maxWGSLBytes)
    return makeError(text.getBufferIdentifier(),
                     "the file is larger than WGSL's limit of " +
                         Twine(maxWGSLBytes >> 20) + " MiB");
  auto file = std::make_shared<ParsedFile>(text);
  if (llvm::Error error = tokenize(file->source).moveInto(file->tokens))
    return error;
  if (llvm::Error error =
          parse(file->source, file->tokens).moveInto(file->unit))
    return error;
  if (llvm::Error error = resolveNames(file->source, file->unit))
    return error;
  return [=](const Specialization &values, MLIRContext &context) {
    return importUnit(text.getBufferIdentifier(), file->source, file->unit,
                      values, context);
  };
}

llvm::Expected<ImportedShaders>
gpu_validation::importWGSL(llvm::MemoryBufferRef text,
                           const Specialization &specialization,
                           MLIRContext &context) {
  llvm::Expected<ParsedShaders> parsed = parseWGSL(text);
  if (!parsed)
    return parsed.takeError();
  return (*parsed)(specialization, context);
}
