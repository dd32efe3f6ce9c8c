//===- Objects.cpp - Variables as objects and host values -----------------===//

#include "Blocks.h"
#include "Images.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using program::HostValue;
using program::Space;

namespace {
/// Declares the integers and the device addresses of a uniform or push-constant
/// block as host values.
struct HostValueFinder {
  void visit(const DataType &type, const std::string &name, int64_t offset);

  static constexpr uint64_t maxElements = 16;
  static constexpr unsigned maxDepth = 16;

  Builder &builder;
  program::ObjectId object;
  const std::string &block;
  /// How many more it may declare.
  unsigned room = 1024;
};
} // namespace

static std::string nameMember(const std::string &whole,
                              const DataType::Member &member) {
  return whole.empty() ? member.name : whole + "." + member.name;
}

static std::string nameElement(const std::string &whole, const DataType &type,
                               uint64_t index) {
  if (type.kind == DataType::Kind::Vector && type.length <= 4)
    return whole + "." + "xyzw"[index];
  return whole + "[" + std::to_string(index) + "]";
}

/// The scalar of this `kind` at `offset` in a variable of `type`, for which
/// `value` has the name so far.
static std::optional<HostValue> findScalar(const DataType *type,
                                           DataType::Kind kind, HostValue value,
                                           int64_t offset) {
  while (type->isSequence() || type->kind == DataType::Kind::Struct) {
    if (type->isSequence()) {
      uint64_t index = offset / std::max<int64_t>(type->strideBytes, 1);
      if (!type->isUnbounded && index >= type->length)
        return std::nullopt;
      value.name = nameElement(value.name, *type, index);
      offset -= index * type->strideBytes;
      type = type->element;
      continue;
    }
    auto member = llvm::find_if(type->members, [&](const auto &each) {
      int64_t within = offset - *each.offsetBytes;
      return within >= 0 &&
             (within < each.type->bytes || each.type->isUnbounded);
    });
    if (member == type->members.end())
      return std::nullopt;
    value.name = nameMember(value.name, *member);
    offset -= *member->offsetBytes;
    type = member->type;
  }
  if (type->kind != kind || offset != 0)
    return std::nullopt;
  value.width = type->widths.front();
  value.isSigned = type->isSigned;
  return value;
}

void HostValueFinder::visit(const DataType &type, const std::string &name,
                            int64_t offset) {
  if (!(type.holdsIntegers || type.holdsAddresses) || room == 0)
    return;
  if (type.depth > maxDepth && type.kind != DataType::Kind::Struct)
    return;
  if (type.kind == DataType::Kind::Integer || type.isPhysical) {
    HostValue member{HostValue::Kind::Scalar, name, block, type.widths.front(),
                     type.isSigned};
    member.buffer = object;
    program::HostValueId value = builder.addHostValue(std::move(member));
    builder.getObject(object).members.emplace_back(offset, value);
    --room;
    return;
  }
  for (const DataType::Member &member : type.members)
    if (member.type->depth <= maxDepth)
      visit(*member.type, nameMember(name, member),
            offset + *member.offsetBytes);
  for (uint64_t index = 0; index < std::min(type.length, maxElements); ++index)
    visit(*type.element, nameElement(name, type, index),
          offset + (index * type.strideBytes));
}

/// Makes the object large enough for one more of its variables.
void ObjectTable::setSize(program::ObjectId object,
                          const Declaration &declaration) {
  NodeId bytes = builder.getObject(object).bytes;
  std::optional<uint64_t> known =
      bytes == noNode ? 0 : builder.getConstant(bytes);
  const DataType &type = *declaration.type;
  if (!known || declaration.object.isDescriptorArray)
    return;
  if (!type.isUnbounded)
    bytes = getSizeConstant(builder, std::max<uint64_t>(*known, type.bytes));
  else if (declaration.object.binding)
    bytes = builder.hostValue(builder.addHostValue(
        {HostValue::Kind::Bytes, builder.getObject(object).name}));
  builder.getObject(object).bytes = bytes;
}

program::ObjectId ObjectTable::findOrAdd(const Declaration &declaration) {
  const program::Object &object = declaration.object;
  if (!object.binding && !declaration.isOverlaid)
    return builder.addObject(object);
  auto getKey = [&](bool isArray) {
    return std::tuple(object.space, object.binding.value_or(std::pair(0, 0)),
                      isArray);
  };
  auto [entry, isNew] = shared.try_emplace(getKey(object.isDescriptorArray));
  if (isNew)
    entry->second = builder.addObject(object);
  program::Object &common = builder.getObject(entry->second);
  common.isZeroed |= object.isZeroed;
  common.mayAlias |= object.mayAlias;
  // A buffer is the first element of an array of buffers at the same binding.
  if (auto other = shared.find(getKey(!object.isDescriptorArray));
      other != shared.end() && object.space == Space::Buffer)
    common.mayAlias = builder.getObject(other->second).mayAlias = true;
  return entry->second;
}

NodeId ObjectTable::countDescriptors(program::ObjectId object,
                                     const DataType &array) {
  if (!array.isUnbounded)
    return getExtent(builder, array);
  NodeId &count = descriptorCounts[object];
  if (count == noNode) {
    HostValue length{HostValue::Kind::Extent, builder.getObject(object).name};
    length.measure = HostValue::Measure::Descriptors;
    count = builder.hostValue(builder.addHostValue(std::move(length)));
  }
  return count;
}

Reference ObjectTable::declare(Declaration declaration) {
  const DataType &type = *declaration.type;
  program::Object &object = declaration.object;
  object.isZeroed |= !type.startsUnwritten();

  program::ObjectId id = findOrAdd(declaration);
  setSize(id, declaration);
  addBlock(builder.getObject(id), declaration);
  std::string root = type.kind == DataType::Kind::Struct ? "" : object.name;
  if (object.space == Space::Constant && !object.isDescriptorArray)
    HostValueFinder{builder, id, declaration.block}.visit(type, root, 0);
  if ((object.space == Space::Buffer || object.space == Space::Constant) &&
      !object.isDescriptorArray) {
    auto kind = object.space == Space::Buffer ? DataType::Kind::Integer
                                              : DataType::Kind::Float;
    HostValue whole{HostValue::Kind::Scalar, root, declaration.block};
    builder.describeScalars(id, [&type, kind, whole](int64_t offset) {
      return findScalar(&type, kind, whole, offset);
    });
  }

  Reference reference{Reference::Kind::Object, &type, {id}, object.space};
  if (object.space == Space::Buffer)
    reference.member = object.name;
  reference.isBlock = true;
  if (object.isDescriptorArray)
    reference.descriptorCount = countDescriptors(id, type);
  reference.address.variable = findVariable(id, object.name);
  return reference;
}

/// What an access through the variable `name` has as its `variable`.
uint32_t ObjectTable::findVariable(program::ObjectId object,
                                   const std::string &name) {
  program::Object &common = builder.getObject(object);
  if (common.name == name)
    return 0;
  common.aliases.push_back(name);
  return common.aliases.size();
}

void ObjectTable::declareImage(Reference &image, program::Object object,
                               const ImageShape &shape) {
  object.space = image.space = Space::Image;
  // Such arrays space their elements differently, and so cannot be one object.
  if (object.isDescriptorArray && shape.hasThirdAxis())
    image.address.object = builder.addObject(object);
  else
    image.address.object = findOrAdd({object});
  image.address.variable = findVariable(image.address.object, object.name);
  if (object.isDescriptorArray)
    return;
  std::array<NodeId, 3> &extents = texels[image.address.object];
  for (unsigned axis = 0; axis != 3; ++axis) {
    bool isChosen = axis < shape.axes || (axis == 2 && shape.isArrayed);
    if (!isChosen || extents[axis] != noNode)
      continue;
    HostValue extent = getTexelExtent(axis);
    extent.name = builder.getObject(image.address.object).name;
    extents[axis] = builder.hostValue(builder.addHostValue(std::move(extent)));
  }
  image.texels = extents;
}

Reference ObjectTable::declareResource(program::Object object,
                                       const DataType &type) {
  Reference resource{Reference::Kind::Resource, &type};
  resource.selector = builder.constant(resourceCount++);
  object.isDescriptorArray = type.kind == DataType::Kind::Array;
  if (object.isDescriptorArray) {
    program::Object array{Space::Constant, object.name};
    array.isDescriptorArray = true;
    resource.descriptors = builder.addObject(std::move(array));
    resource.descriptorCount = countDescriptors(*resource.descriptors, type);
  }
  const DataType &each = object.isDescriptorArray ? *type.element : type;
  if (each.image)
    declareImage(resource, std::move(object), *each.image);
  return resource;
}
