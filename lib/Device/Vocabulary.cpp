//===- Vocabulary.cpp - Vulkan's names for things -------------------------===//

#include "gpu-validation/Device/Vocabulary.h"

#include "Fields.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

// Both lists are in the order of Vulkan's bits.
static constexpr StringRef operationNames[] = {
    "basic",           "vote",
    "arithmetic",      "ballot",
    "shuffle",         "shuffle_relative",
    "clustered",       "quad",
    "partitioned",     "rotate",
    "rotate_clustered"};
static constexpr StringRef stageNames[] = {"vertex",
                                           "tessellation_control",
                                           "tessellation_evaluation",
                                           "geometry",
                                           "fragment",
                                           "compute",
                                           "task",
                                           "mesh",
                                           "ray_generation",
                                           "any_hit",
                                           "closest_hit",
                                           "miss",
                                           "intersection",
                                           "callable"};

static ArrayRef<StringRef> getAllNames(FieldKind kind) {
  if (kind == FieldKind::Operations)
    return operationNames;
  return stageNames;
}

SmallVector<StringRef> gpu_validation::getFlagNames(FieldKind kind,
                                                    uint32_t mask) {
  SmallVector<StringRef> names;
  for (auto [bit, name] : enumerate(getAllNames(kind)))
    if (mask >> bit & 1)
      names.push_back(name);
  return names;
}

std::optional<uint32_t> gpu_validation::parseFlag(FieldKind kind,
                                                  StringRef name) {
  for (auto [bit, candidate] : enumerate(getAllNames(kind)))
    if (name == candidate)
      return 1u << bit;
  return std::nullopt;
}

StringRef gpu_validation::getName(Limit limit) {
  return getField(getSlot(limit)).name;
}

StringRef gpu_validation::getName(Feature feature) {
  return getField(getSlot(feature)).name;
}

StringRef gpu_validation::getName(SubgroupFeature feature) {
  return operationNames[countr_zero(uint32_t(feature))];
}

StringRef gpu_validation::getName(Stage stage) {
  return stageNames[countr_zero(uint32_t(stage))];
}

std::optional<Feature> gpu_validation::parseFeature(StringRef name) {
  std::optional<Slot> index = findField(name);
  if (!index || *index < slot::firstFeature)
    return std::nullopt;
  return Feature(*index - slot::firstFeature);
}

std::optional<SubgroupFeature>
gpu_validation::parseSubgroupFeature(StringRef name) {
  if (std::optional<uint32_t> bit = parseFlag(FieldKind::Operations, name))
    return SubgroupFeature(*bit);
  return std::nullopt;
}

std::optional<Stage> gpu_validation::parseStage(StringRef name) {
  if (std::optional<uint32_t> bit = parseFlag(FieldKind::Stages, name))
    return Stage(*bit);
  return std::nullopt;
}

SmallVector<SubgroupFeature>
gpu_validation::getSubgroupFeatures(uint32_t mask) {
  SmallVector<SubgroupFeature> features;
  for (unsigned bit = 0; bit < std::size(operationNames); ++bit)
    if (mask >> bit & 1)
      features.push_back(SubgroupFeature(1u << bit));
  return features;
}

std::string gpu_validation::suggestName(StringRef name,
                                        ArrayRef<StringRef> candidates) {
  StringRef nearest = findNearestName(name, candidates);
  return nearest.empty() ? "" : "; did you mean '" + nearest.str() + "'?";
}
