//===- ReadTextures.cpp - WGSL's textures and samplers --------------------===//

#include "EntryReader.h"
#include "Readers/Common/Images.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;
using program::noNode;

EntryReader::Pointer EntryReader::locateHandle(const Expression &handle) {
  code.budget.spend();
  if (handle.isConstant()) {
    auto [entry, isNew] = resources.try_emplace(handle.name);
    if (!isNew)
      return {entry->second};
    // WebGPU refuses a dispatch in which a writable texture overlaps another,
    // and keeps each access within its texture ("textureLoad", "textureStore").
    program::Object object{program::Space::Image,
                           abbreviate(handle.name).str()};
    object.isRobust = true;
    builder.setPlace(handle.offset);
    entry->second = objects.declareResource(
        std::move(object), handle.type->isDescriptorArray
                               ? code.lowerDescriptors(*handle.type)
                               : code.lower(handle.type));
    return {entry->second};
  }

  Pointer result;
  Scalars inputs;
  if (handle.kind == Expression::Kind::Named) {
    result = bindings[handle.variable].pointer;
  } else if (handle.name == "[") {
    result = locateHandle(*handle.operands.front());
    const Expression &index = *handle.operands.back();
    inputs = evaluate(index);
    builder.setPlace(handle.offset);
    if (result.descriptorCount == noNode)
      result = {};
    else
      readers::selectElement(builder, result, inputs.front(),
                             isSigned(index.type->scalar));
    readers::checkDescriptor(builder, result);
  } else {
    inputs = compute(handle);
  }
  if (!result.type) {
    result.type = &code.lower(handle.type);
    result.selector = builder.add(program::Opcode::Opaque, 32, inputs);
  }
  return result;
}

Scalars EntryReader::readTextureQuery(const Expression &call,
                                      const Pointer &texture, NodeId level) {
  if (call.name == "textureNumLevels")
    return {readers::countLevels(builder, texture)};
  if (call.name == "textureNumSamples")
    return {readers::countSamples(builder, texture)};
  Scalars size = readers::getImageSize(builder, texture, level);
  if (size.empty() || !texture.type->image->isArrayed)
    return size;
  NodeId layers = size.pop_back_val();
  return call.name == "textureNumLayers" ? Scalars{layers} : size;
}

Scalars EntryReader::readTextureBuiltin(const Expression &call) {
  // The typer has made sure of a handle, and the first one is the texture.
  std::optional<Pointer> texture;
  Scalars inputs, selectors;
  for (const Expression *operand : call.operands) {
    Binding argument = bind(*operand);
    if (code.budget.isSpent())
      return {};
    inputs.append(argument.scalars);
    if (operand->type->kind != DataType::Kind::Handle)
      continue;
    selectors.push_back(argument.pointer.selector);
    if (!texture)
      texture = std::move(argument.pointer);
  }
  builder.setPlace(call.offset);
  const readers::DataType &type = code.lower(call.type);
  NodeId last = inputs.empty() ? noNode : inputs.back();
  if (call.builtin == Builtin::TextureQuery)
    return readTextureQuery(call, *texture, last);
  if (call.builtin == Builtin::TextureSample) {
    readers::sampleImage(builder, *texture);
    inputs.append(selectors);
    // These need a derivative.
    if (llvm::is_contained(
            {"textureSample", "textureSampleBias", "textureSampleCompare"},
            call.name))
      return readers::getUnknown(builder, type, inputs);
    return readers::getOpaque(builder, type, llvm::xxh3_64bits(call.name) >> 16,
                              inputs);
  }

  readers::TexelPlace place{inputs};
  if (call.builtin == Builtin::TextureLoad) {
    const std::optional<readers::ImageShape> &shape = texture->type->image;
    if (shape && inputs.size() > shape->countCoordinates())
      (shape->isMultisampled ? place.sample : place.level) = last;
    return readers::readTexel(builder, *texture, place, type);
  }
  const readers::DataType &stored = code.lower(call.operands.back()->type);
  ArrayRef<NodeId> values = ArrayRef(inputs).take_back(stored.widths.size());
  if (call.builtin == Builtin::TextureStore)
    readers::writeTexel(builder, *texture, place, stored, values);
  else
    readers::accessAtomically(
        builder,
        readers::locateTexel(builder, *texture, place, stored, /*writes=*/true),
        getAtomicUpdate(call.name, stored), values);
  return {};
}
