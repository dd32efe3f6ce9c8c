//===- StageFacts.cpp - A WGSL stage's inputs and outputs -----------------===//
//
// From "validating inter-stage interfaces" and the parts on compatibility mode
// in the WebGPU specification.
//
//===----------------------------------------------------------------------===//

#include "StageFacts.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

namespace {
/// An input or an output of a stage.
struct Port {
  const Named *named;
  /// Null if it could not be resolved.
  const DataType *type;
  StringRef place;
};
} // namespace

/// Adds `port`, or its members if it is a struct.
static void addPorts(const TranslationUnit &unit, const Port &port,
                     SmallVectorImpl<Port> &ports) {
  const Declaration *record =
      port.type && port.type->kind == DataType::Kind::Struct
          ? unit.lookup(port.type->name)
          : nullptr;
  if (!record)
    return ports.push_back(port);
  for (auto [member, resolved] : llvm::zip(record->members, port.type->members))
    ports.push_back({&member, resolved.type, member.name});
}

/// The way of interpolating `named` that compatibility mode lacks, or "".
static StringRef findCoreInterpolation(const Named &named) {
  const Annotation *attribute = named.find("interpolate");
  auto has = [&](StringRef word) {
    return attribute && llvm::any_of(attribute->words, [&](const Token &token) {
             return token.is(word);
           });
  };
  if (has("linear"))
    return "linear interpolation";
  if (has("sample"))
    return "interpolation for each sample";
  return has("flat") && !has("either") ? "flat interpolation without 'either'"
                                       : "";
}

/// The slots that a builtin takes beside the user's variables.
static int64_t countSlots(const Port &port, bool isVertex, bool isInput) {
  StringRef builtIn = port.named->builtIn;
  if (isVertex && isInput)
    return builtIn == "vertex_index" || builtIn == "instance_index";
  if (builtIn == "clip_distances" && port.type)
    return llvm::divideCeilSigned(port.type->getLength().value_or(1), 4);
  return isInput &&
         llvm::is_contained({"front_facing", "sample_index", "sample_mask",
                             "primitive_index", "subgroup_invocation_id",
                             "subgroup_size"},
                            builtIn);
}

void StageFacts::addInterface(const Declaration &function,
                              const Function &resolved, bool isVertex,
                              bool isInput) const {
  SmallVector<Port> ports;
  if (!isInput)
    addPorts(unit, {&function.result, resolved.result, function.name}, ports);
  for (auto [index, named] : llvm::enumerate(function.members))
    if (isInput)
      addPorts(unit,
               {&named,
                index < resolved.parameters.size()
                    ? resolved.parameters[index]->type
                    : nullptr,
                named.name},
               ports);
  budget.spend(ports.size());

  bool isInterStage = isVertex != isInput;
  Quantity end = 0;
  int64_t variables = 0, slots = 0;
  StringRef last = function.name;
  for (const Port &port : ports) {
    slots += countSlots(port, isVertex, isInput);
    if (StringRef builtIn = port.named->builtIn;
        builtIn == "sample_index" || builtIn == "sample_mask")
      requireCore(locate(builtIn), "'" + builtIn + "'");
    std::optional<Quantity> location = resolver.getLocation(*port.named);
    if (!location)
      continue;
    ++variables;
    if (location->getMax() >= end.getMax())
      last = port.place;
    end = Quantity::larger(end, *location + 1);
    if (StringRef way = findCoreInterpolation(*port.named);
        isInterStage && !way.empty())
      requireCore(locate(port.place), way);
  }
  if (variables != 0)
    needs.amounts.push_back({isInput ? StageAmount::Kind::InputLocations
                                     : StageAmount::Kind::OutputLocations,
                             end, locate(last)});
  // Clip distances take the highest locations, and other builtins any.
  if (slots != 0)
    needs.amounts.push_back(
        {isInterStage ? StageAmount::Kind::InterStageVariables
                      : StageAmount::Kind::VertexAttributes,
         (isInput ? Quantity(variables) : end) + slots, locate(last)});
}

void StageFacts::addNames(const Declaration &declaration) const {
  bool hasStorageTexture =
      llvm::any_of(declaration.otherNames, [](StringRef name) {
        return name.starts_with("texture_storage_");
      });
  for (StringRef name : declaration.otherNames)
    if (llvm::is_contained({"dpdxFine", "dpdyFine", "fwidthFine",
                            "texture_cube_array", "texture_depth_cube_array"},
                           name) ||
        (hasStorageTexture &&
         llvm::is_contained({"rg32uint", "rg32sint", "rg32float"}, name)))
      requireCore(locate(name), "'" + name + "'");
}

void StageFacts::add(const Declaration &function, const EntryPoint &entry,
                     const Dependencies &reach) const {
  if (bool isVertex = function.find("vertex");
      isVertex || function.find("fragment"))
    for (bool isInput : {true, false})
      addInterface(function, *entry.function, isVertex, isInput);

  bool hasTextures = false;
  for (const Declaration *declaration : reach.order) {
    addNames(*declaration);
    hasTextures |= declaration->kind == Declaration::Kind::Var &&
                   declaration->addressSpace.empty();
  }
  if (hasTextures)
    addTextureUses(entry);
}
