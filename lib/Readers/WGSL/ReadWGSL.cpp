//===- ReadWGSL.cpp - The reader of WGSL ----------------------------------===//

#include "gpu-validation/Readers/WGSL/ReadWGSL.h"
#include "Readers/Common/Limits.h"
#include "Readers/WGSL/Behaviour/EntryReader.h"
#include "Resolver.h"
#include "StageFacts.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Vulkan/Features.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

/// The stage of an entry point, or nullopt for any other declaration.
static std::optional<Stage> getStage(const Declaration &declaration) {
  if (declaration.kind == Declaration::Kind::Function)
    for (Stage stage : {Stage::Compute, Stage::Vertex, Stage::Fragment,
                        Stage::Task, Stage::Mesh})
      if (declaration.find(getName(stage)))
        return stage;
  return std::nullopt;
}

/// The Vulkan class of a subgroup function, if any.
static std::optional<SubgroupFeature> getSubgroupClass(StringRef function) {
  if (llvm::is_contained(
          {"quadBroadcast", "quadSwapX", "quadSwapY", "quadSwapDiagonal"},
          function))
    return SubgroupFeature::Quad;
  if (!function.consume_front("subgroup"))
    return std::nullopt;
  return llvm::StringSwitch<std::optional<SubgroupFeature>>(function)
      .Cases({"Elect", "Barrier"}, SubgroupFeature::Basic)
      .Cases({"All", "Any"}, SubgroupFeature::Vote)
      .Cases({"Add", "Mul", "Min", "Max", "And", "Or", "Xor", "InclusiveAdd",
              "InclusiveMul", "ExclusiveAdd", "ExclusiveMul"},
             SubgroupFeature::Arithmetic)
      .Cases({"Ballot", "Broadcast", "BroadcastFirst"}, SubgroupFeature::Ballot)
      .Cases({"Shuffle", "ShuffleXor"}, SubgroupFeature::Shuffle)
      .Cases({"ShuffleUp", "ShuffleDown"}, SubgroupFeature::ShuffleRelative)
      .Default(std::nullopt);
}

/// The feature that a predeclared type, or a literal, needs, if any.
static std::optional<Feature> getTypeFeature(StringRef name) {
  bool isHalf = (name.size() == 5 && name.starts_with("vec")) ||
                (name.size() == 7 && name.starts_with("mat")) ||
                llvm::isDigit(name.front()) || name.front() == '.';
  if (isHalf && name.ends_with("h"))
    return Feature::shaderFloat16;
  return llvm::StringSwitch<std::optional<Feature>>(name)
      .Case("f16", Feature::shaderFloat16)
      .Case("f64", Feature::shaderFloat64)
      .Cases({"i64", "u64"}, Feature::shaderInt64)
      .Case("ray_query", Feature::rayQuery)
      .Default(std::nullopt);
}

/// The feature that an `enable` directive needs, if any.
static std::optional<Feature> getExtensionFeature(StringRef extension) {
  return llvm::StringSwitch<std::optional<Feature>>(extension)
      .Case("f16", Feature::shaderFloat16)
      .Case("subgroup_size_control", Feature::subgroupSizeControl)
      .Case("clip_distances", Feature::shaderClipDistance)
      .Case("dual_source_blending", Feature::dualSrcBlend)
      .Case("primitive_index", Feature::geometryShader)
      .Default(std::nullopt);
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
/// Fills the kernel of one entry point.
class EntryPointWriter {
public:
  EntryPointWriter(const Source &source, Resolver &resolver, FileCode &code,
                   Kernel &kernel, MLIRContext &context)
      : source(source), resolver(resolver), code(code), kernel(kernel),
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
  Kernel &kernel;
  Needs &needs = kernel.needs;
  MLIRContext &context;
  bool hasWorkgroups = gpu_validation::hasWorkgroups(kernel.stage);
  llvm::SmallDenseSet<StringRef, 8> seenKinds;
  llvm::SmallSetVector<const Problem *, 4> zeroDivisors;
  /// The first reason to refuse the file.
  std::optional<Problem> refusal;
};
} // namespace

llvm::Error EntryPointWriter::write(const TranslationUnit &unit,
                                    const Declaration &function, Budget &budget,
                                    Budget &locals) {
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
  StageFacts{source, unit, resolver, needs, context, budget}.add(function,
                                                                 entry, reach);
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
    needs.faults.push_back(makeFinding(
        Rule::Recursion, locate(reach.cycle),
        "this call to '" + abbreviate(reach.cycle) +
            "' is recursive, which WGSL does not allow; use a loop"));
  if (refusal)
    return source.refuse(refusal->place, refusal->message);
  kernel.behaviour = std::make_shared<Behaviour>(
      Behaviour{EntryReader(code, entry, hasWorkgroups).read(),
                source.getLocator(context)});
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
      kernel.sizes.push_back({{getAxis(0), getAxis(1), getAxis(2)},
                              locate(size->name),
                              "@workgroup_size"});
    else
      addWorkgroupUse(size->name, "'@workgroup_size'");
  } else if (hasWorkgroups) {
    needs.faults.push_back(
        makeFinding(Rule::EntrySignature, locate(function.name),
                    "entry point '" + abbreviate(function.name) +
                        "' has no workgroup size; add '@workgroup_size'"));
  }
  if (const Annotation *size = function.find("subgroup_size"))
    kernel.requiredSubgroupSize = getInteger(function, size->name);
}

void EntryPointWriter::addVariable(const Declaration &variable) {
  StringRef space = variable.addressSpace;
  bool isImmediate = space == "immediate" || space == "push_constant";
  bool isResource = space.empty() || space == "storage" || space == "uniform";
  const Entity &type = resolver.get(variable);
  if (space == "private" && type.type && type.type->getBytes())
    needs.privateVariables.push_back({locate(variable.name),
                                      abbreviate(variable.name).str(),
                                      type.type->layout.bytes});
  if (space != "workgroup" && !isImmediate && !isResource)
    return;
  noteProblem(type);
  if (!type.type)
    return refuse(variable.name, "'" + abbreviate(variable.name) +
                                     "' needs a type that has a size or is a "
                                     "texture or a sampler");
  if (space != "workgroup" && type.type->layout.has16BitElements)
    needs.require(vulkan::forNarrowStorage(getStorage(space), 16),
                  locate(variable.name));
  if (isResource)
    return addResource(variable, *type.type);
  Location location = locate(variable.name);
  const vulkan::MemoryLayout &layout = type.type->layout;
  if (isImmediate)
    return needs.pushConstants.push_back({location, layout.bytes});
  needs.workgroupVariables.push_back({location, abbreviate(variable.name).str(),
                                      layout.packedBytes, layout.bytes,
                                      layout.alignment});
  addWorkgroupUse(variable.name, "workgroup memory");
}

void EntryPointWriter::addFunctionVariables(const EntryPoint &entry,
                                            Budget &budget) {
  for (const Function *function : entry.functions) {
    for (const Variable *variable : function->variables) {
      // One of unknown size stands for all that there is no room to list.
      bool isListed = budget.spend();
      needs.privateVariables.push_back(
          {source.locate(variable->offset, context),
           abbreviate(variable->name).str(),
           isListed ? variable->type->layout.bytes : Quantity(),
           abbreviate(function->name).str()});
      if (!isListed)
        return;
    }
  }
}

void EntryPointWriter::addResource(const Declaration &variable,
                                   const DataType &type) {
  Binding resource{variable.addressSpace == "storage"
                       ? Binding::Kind::StorageBuffer
                       : Binding::Kind::UniformBuffer,
                   locate(variable.name)};
  resource.name = abbreviate(variable.name);
  const DataType *element = &type;
  if (type.isDescriptorArray && type.element) {
    resource.count = type.length;
    element = type.element;
  }
  if (!variable.addressSpace.empty())
    resource.bytes = element->layout.bytes;
  else if (element->descriptorKind)
    resource.kind = *element->descriptorKind;
  else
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
  needs.bindings.push_back(std::move(resource));
}

void EntryPointWriter::addWorkgroupUse(StringRef place, StringRef subject) {
  if (!hasWorkgroups && isFirst(subject))
    needs.stageUses.push_back(
        {vulkan::maskOf(Stage::Compute), locate(place), subject.str()});
}

void EntryPointWriter::addName(StringRef name) {
  if (std::optional<SubgroupFeature> kind = getSubgroupClass(name);
      kind && isFirst(getName(*kind)))
    needs.require(*kind, locate(name), "'" + name + "'");
  if (std::optional<Feature> feature = getTypeFeature(name);
      feature && isFirst(getName(*feature)))
    needs.require(*feature, locate(name), "'" + abbreviate(name) + "'");
  if (llvm::is_contained({"workgroupBarrier", "storageBarrier",
                          "textureBarrier", "workgroupUniformLoad"},
                         name))
    addWorkgroupUse(name, "a workgroup barrier");
}

void EntryPointWriter::addBuiltInValue(StringRef name) {
  if (llvm::is_contained({"subgroup_size", "subgroup_invocation_id",
                          "subgroup_id", "num_subgroups"},
                         name))
    needs.require(SubgroupFeature::Basic, locate(name), "'" + name + "'");
}

void EntryPointWriter::addExtension(StringRef name) {
  std::string directive = ("'enable " + abbreviate(name) + "'").str();
  bool isSubgroups = name == "subgroups" || name == "subgroup_size_control";
  if (isSubgroups)
    needs.requireAvailable(SubgroupFeature::Basic, locate(name), directive);
  if (std::optional<Feature> feature = getExtensionFeature(name))
    needs.require(*feature, locate(name), directive);
  else if (!isSubgroups)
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
  needs.faults.push_back(makeFinding(
      Rule::DeviceFeature, locate(place),
      "cannot tell which devices offer " + subject, Certainty::Possible));
}

void EntryPointWriter::addZeroDivisor(const Problem &problem) {
  Finding fault =
      makeFinding(Rule::ZeroStep, locate(problem.place), "the divisor is zero");
  if (problem.defaults.any()) {
    fault.setCertainty(Certainty::Possible);
    fault.message += " with " + describe(problem.defaults) +
                     "; give the host's values with --spec";
  }
  needs.faults.push_back(std::move(fault));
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

static llvm::Expected<ShaderFile> readUnit(StringRef file, const Source &source,
                                           const TranslationUnit &unit,
                                           const Specialization &specialization,
                                           MLIRContext &context) {
  Specializer specializer(specialization);
  Resolver resolver(source, unit, specializer);
  if (llvm::Error error = resolver.run())
    return error;

  ShaderFile shaders{FileLineColLoc::get(&context, file, 0, 0)};
  SmallVector<const Declaration *> entries;
  for (const Declaration &declaration : unit.declarations) {
    std::optional<Stage> stage = getStage(declaration);
    if (!stage)
      continue;
    entries.push_back(&declaration);
    shaders.kernels.push_back(
        {nullptr, source.locate(declaration.name, context), Kernel::Form::WGSL,
         *stage, declaration.name.str()});
  }
  FileLimits limits(file);
  Budget locals(maxFunctionVariables);
  FileCode code(entries.size());
  for (auto [function, kernel] : llvm::zip_equal(entries, shaders.kernels)) {
    if (llvm::Error error =
            EntryPointWriter(source, resolver, code, kernel, context)
                .write(unit, *function, limits.reach, locals))
      return error;
    if (llvm::Error error = limits.admit(kernel))
      return error;
  }
  shaders.constants = specializer.getConstants();
  return shaders;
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
    return readUnit(text.getBufferIdentifier(), file->source, file->unit,
                    values, context);
  };
}
