//===- Images.cpp - Accesses to the texels of images ----------------------===//

#include "Images.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using llvm::ArrayRef;
using program::Access;
using program::HostValue;
using program::Opcode;
using program::Space;
using program::texelStrideBytes;

static constexpr unsigned cubeFaces = 6;

namespace {
/// The data of this file's `Opaque` nodes.
enum ImageFunction : int64_t {
  FirstExtent = INT64_MIN + 16,
  LevelCount = FirstExtent + 3,
  SampleCount,
  FirstComponent,
};
} // namespace

HostValue readers::getTexelExtent(unsigned axis) {
  HostValue extent{HostValue::Kind::Extent, {}};
  extent.measure = HostValue::Measure::Texels;
  extent.dimension = axis;
  return extent;
}

static bool isKnownImage(const Reference &image) {
  return image.kind == Reference::Kind::Resource &&
         image.space == Space::Image && image.type->image;
}

static NodeId askImage(Builder &builder, const Reference &image,
                       int64_t function) {
  return builder.add(Opcode::Opaque, 32, image.selector, function);
}

/// The extent of a level along `axis`. The depth of a cube counts its faces.
static NodeId getLevelExtent(Builder &builder, const Reference &image,
                             unsigned axis, NodeId level) {
  const ImageShape &shape = *image.type->image;
  if (axis == 2 && shape.isCube && !shape.isArrayed)
    return builder.constant(cubeFaces);
  NodeId extent = image.texels[axis];
  if (!isKnownImage(image))
    extent = askImage(builder, image, FirstExtent + axis);
  else if (!image.address.path.empty())
    extent = builder.measureElement(image.address.object,
                                    image.address.path.front().value,
                                    getTexelExtent(axis));
  if (level == noNode || builder.getLiteral(level) == 0U || axis >= shape.axes)
    return extent;
  NodeId halvings = combineWith(builder, Opcode::MinU, level, 31);
  return combineWith(builder, Opcode::MaxU,
                     combine(builder, Opcode::ShrU, extent, halvings), 1);
}

Scalars readers::getImageSize(Builder &builder, const Reference &image,
                              NodeId level) {
  Scalars size;
  const std::optional<ImageShape> &shape = image.type->image;
  if (!shape)
    return size;
  for (unsigned axis = 0; axis != shape->axes; ++axis)
    size.push_back(getLevelExtent(builder, image, axis, level));
  if (shape->isArrayed)
    size.push_back(combineWith(builder, Opcode::DivU,
                               getLevelExtent(builder, image, 2, level),
                               shape->isCube ? cubeFaces : 1));
  return size;
}

NodeId readers::countLevels(Builder &builder, const Reference &image) {
  return combineWith(builder, Opcode::MaxU,
                     askImage(builder, image, LevelCount), 1);
}

NodeId readers::countSamples(Builder &builder, const Reference &image) {
  return combineWith(builder, Opcode::MaxU,
                     askImage(builder, image, SampleCount), 1);
}

/// The first texel of an image that is known.
static Reference locateImage(Builder &builder, Reference image) {
  image.kind = Reference::Kind::Object;
  // The images of an array lie beyond one another's last coordinate.
  if (!image.address.path.empty())
    image.address.path.front().strideBytes = builder.constant(
        texelStrideBytes[2] << (image.type->image->hasThirdAxis() ? 14 : 0),
        64);
  return image;
}

Reference readers::locateTexel(Builder &builder, const Reference &image,
                               const TexelPlace &place, const DataType &type,
                               bool writes) {
  const std::optional<ImageShape> &shape = image.type->image;
  bool hasLevel =
      place.level != noNode && builder.getLiteral(place.level) != 0U;
  // The addresses keep neither samples nor levels apart.
  if (!isKnownImage(image) || type.widths.empty() || type.isLarge ||
      place.coordinates.size() < shape->countCoordinates() ||
      (writes && (hasLevel || shape->isMultisampled))) {
    Reference texel{Reference::Kind::Untracked, &type, {}, Space::Image};
    Scalars inputs = place.coordinates;
    for (NodeId input : {place.level, place.sample})
      if (input != noNode)
        inputs.push_back(input);
    texel.selector = builder.add(Opcode::Unknown, 64, inputs);
    return texel;
  }

  Reference texel = locateImage(builder, image);
  texel.type = &type;
  auto &path = texel.address.path;
  constexpr program::IndexForm check{/*isSigned=*/true, 1,
                                     /*isCheckOnly=*/true};
  if (hasLevel)
    path.push_back({place.level, countLevels(builder, image), noNode, check});
  if (place.sample != noNode && shape->isMultisampled)
    path.push_back({place.sample, countSamples(builder, image), noNode, check});
  for (unsigned next = shape->countCoordinates(); next-- != 0;) {
    unsigned axis = next < shape->axes ? next : 2;
    path.push_back({place.coordinates[next],
                    getLevelExtent(builder, image, axis, place.level),
                    builder.constant(texelStrideBytes[axis], 64)});
  }
  return texel;
}

/// The form of a plain access to as many components as a texel has room for.
static Access getTexelForm(const Reference &texel, Access::Kind kind) {
  Access form{kind};
  form.partBytes = texel.type->widths.back() > 32 ? 8 : 4;
  form.parts = std::min<size_t>(texel.type->widths.size(),
                                texelStrideBytes[0] / form.partBytes);
  form.isCoherent = texel.isCoherent;
  form.isPrivate = texel.isPrivate;
  form.scope = texel.scope;
  return form;
}

Scalars readers::readTexel(Builder &builder, const Reference &image,
                           const TexelPlace &place, const DataType &type) {
  Reference texel = locateTexel(builder, image, place, type, /*writes=*/false);
  if (texel.kind != Reference::Kind::Object)
    return load(builder, texel);
  Scalars read =
      builder.access(texel.address, getTexelForm(texel, Access::Kind::Read),
                     type.widths.back());
  // The image's format stands between what was written and what is read.
  Scalars result;
  // A sparse read first gives whether the texel is resident.
  if (type.kind == DataType::Kind::Struct)
    read.insert(read.begin(), NodeId(read.front()));
  // The address tells neither levels nor samples apart.
  Scalars inputs = {noNode};
  for (NodeId choice : {place.level, place.sample})
    inputs.push_back(choice == noNode ? builder.constant(0) : choice);
  if (llvm::all_of(llvm::drop_begin(inputs), [&](NodeId choice) {
        return builder.getLiteral(choice) == 0U;
      }))
    inputs.truncate(1);
  for (auto [index, width] : llvm::enumerate(type.widths)) {
    inputs.front() = read[index % read.size()];
    result.push_back(builder.add(Opcode::Opaque, width, inputs,
                                 FirstComponent + int64_t(index)));
  }
  return result;
}

void readers::writeTexel(Builder &builder, const Reference &image,
                         const TexelPlace &place, const DataType &type,
                         ArrayRef<NodeId> values) {
  // What the format has no room for is dropped, and so need not be written.
  Scalars kept(values);
  unsigned components = image.type->image.value_or(ImageShape()).components;
  for (size_t index = std::max(components, 1U); index < kept.size(); ++index)
    kept[index] = components == 0
                      ? builder.add(Opcode::Opaque, type.widths.back(),
                                    kept[index], program::partialFunction)
                      : builder.constant(0, type.widths.back());
  Reference texel = locateTexel(builder, image, place, type, /*writes=*/true);
  if (texel.kind != Reference::Kind::Object)
    return store(builder, texel, kept);
  Access form = getTexelForm(texel, Access::Kind::Write);
  builder.access(texel.address, form, type.widths.back(),
                 ArrayRef(kept).take_front(form.parts));
}

void readers::sampleImage(Builder &builder, const Reference &image) {
  if (isKnownImage(image))
    builder.access(locateImage(builder, image).address, {Access::Kind::Read},
                   32);
  else
    touchUnread(builder, Space::Image, program::Unread::Cause::Image);
}
