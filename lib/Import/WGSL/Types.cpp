//===- Types.cpp - WGSL's types and their sizes ---------------------------===//
//
// Sizes follow "Alignment and Size" in the WGSL specification.
//
//===----------------------------------------------------------------------===//

#include "WGSL/Evaluator.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

using Kind = DataType::Kind;

/// The type of this name or, as in "vec3f", of this suffix. Null if none.
static const DataType *findScalar(StringRef name, bool isSuffix) {
  auto scalar = [](ScalarType type, int64_t bytes) {
    return DataType{Kind::Scalar, Layout::scalar(bytes), type};
  };
  static const std::tuple<StringRef, StringRef, DataType> scalars[] = {
      {"u32", "u", scalar(ScalarType::U32, 4)},
      {"i32", "i", scalar(ScalarType::I32, 4)},
      {"f32", "f", scalar(ScalarType::F32, 4)},
      {"f16", "h", scalar(ScalarType::F16, 2)},
      {"bool", "", scalar(ScalarType::Bool, 4)},
      {"u64", "", scalar(ScalarType::U64, 8)},
      {"i64", "", scalar(ScalarType::I64, 8)},
      {"f64", "", scalar(ScalarType::F64, 8)}};
  for (const auto &[fullName, suffix, type] : scalars)
    if (!name.empty() && name == (isSuffix ? suffix : fullName))
      return &type;
  return nullptr;
}

static StringRef getDescriptorKind(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Cases({"sampler", "sampler_comparison"}, "sampler")
      .Case("texture_external", "external_texture")
      .StartsWith("texture_storage_", "storage_image")
      .Cases({"texture_1d", "texture_2d", "texture_2d_array", "texture_3d",
              "texture_cube", "texture_cube_array", "texture_multisampled_2d"},
             "sampled_image")
      .StartsWith("texture_depth_", "sampled_image")
      .Case("texel_buffer", "storage_texel_buffer")
      .Case("acceleration_structure", "acceleration_structure")
      .Default("");
}

/// Takes a length of 2, 3 or 4 from the front of `text`, or returns 0.
static int64_t consumeLength(StringRef &text) {
  if (text.empty() || text.front() < '2' || text.front() > '4')
    return 0;
  return std::exchange(text, text.drop_front()).front() - '0';
}

static const DataType *getTypeArgument(ArrayRef<Entity> arguments) {
  return !arguments.empty() && arguments[0].isType ? arguments[0].type
                                                   : nullptr;
}

Entity Evaluator::makeType(DataType type) {
  return {&types.emplace_back(std::move(type)), /*isType=*/true};
}

Entity Evaluator::makeVector(const DataType *element, int64_t length) {
  if (!element || element->kind != Kind::Scalar)
    return makeType({Kind::Vector, {}, ScalarType::None, nullptr, length});
  return makeType({Kind::Vector, element->layout.vector(length),
                   element->scalar, element, length});
}

Entity Evaluator::makeMatrix(const DataType *element, int64_t columns,
                             int64_t rows) {
  const DataType *column = makeVector(element, rows).type;
  return makeType({Kind::Matrix, column->layout.array(columns),
                   ScalarType::None, column, columns});
}

Entity Evaluator::makeArray(StringRef name, ArrayRef<Entity> arguments) {
  DataType array{Kind::Array};
  array.element = getTypeArgument(arguments);
  array.isDescriptorArray = name == "binding_array";
  array.length = {};
  if (arguments.size() > 1) {
    const Entity &count = arguments[1];
    array.length.defaults = count.defaults;
    if (count.constant.isInteger() && count.constant.integer > 0)
      array.length.value = count.constant.integer;
    else if (count.constant.isKnown() && count.defaults.none())
      return makeProblem(
          {Problem::Kind::Invalid, name,
           "the length of this array is not a positive integer"});
  }
  // A runtime-sized array adds nothing to the fixed part of its buffer.
  if (array.element)
    array.layout =
        array.element->layout.array(arguments.size() > 1 ? array.length : 0);
  return makeType(std::move(array));
}

std::optional<Entity> Evaluator::findBuiltInType(StringRef name,
                                                 ArrayRef<Entity> arguments) {
  if (const DataType *scalar = findScalar(name, /*isSuffix=*/false))
    return Entity{scalar, /*isType=*/true};
  if (name == "atomic")
    return Entity{getTypeArgument(arguments),
                  getTypeArgument(arguments) != nullptr};
  if (name == "array" || name == "binding_array")
    return makeArray(name, arguments);
  if (StringRef kind = getDescriptorKind(name); !kind.empty()) {
    DataType handle{Kind::Handle};
    handle.descriptorKind = kind;
    return makeType(std::move(handle));
  }

  bool isMatrix = name.consume_front("mat");
  if (!isMatrix && !name.consume_front("vec"))
    return std::nullopt;
  int64_t length = consumeLength(name);
  int64_t rows = isMatrix && name.consume_front("x") ? consumeLength(name) : 0;
  const DataType *element = findScalar(name, /*isSuffix=*/true);
  if (length == 0 || isMatrix != (rows != 0) || (!element && !name.empty()))
    return std::nullopt;
  element = element ? element : getTypeArgument(arguments);
  return isMatrix ? makeMatrix(element, length, rows)
                  : makeVector(element, length);
}

Entity Evaluator::makeStruct(const Declaration &declaration) {
  DataType type{Kind::Struct, Layout::emptyStruct()};
  Entity causes;
  // The positive argument of one of the member's attributes, if it has that.
  auto read = [&](const Named &member, StringRef name) {
    const Annotation *attribute = member.find(name);
    if (!attribute)
      return std::optional<int64_t>();
    const Entity &value = values[attribute->arguments.front()];
    causes.dependOn(value);
    if (value.constant.isInteger() && value.constant.integer > 0)
      return std::optional(value.constant.integer);
    causes.dependOn(makeProblem(
        {Problem::Kind::Invalid, attribute->name,
         "'@" + name.str() + "' needs a positive integer constant"}));
    return std::optional<int64_t>();
  };
  for (const Named &member : declaration.members) {
    const Entity &memberType = values[*member.type];
    causes.dependOn(memberType);
    Layout layout = memberType.isType ? memberType.type->layout : Layout();
    layout.alignment = read(member, "align").value_or(layout.alignment);
    if (std::optional<int64_t> bytes = read(member, "size"))
      layout.bytes = *bytes;
    type.layout.addMember(layout);
    type.memberIndices[member.name] = type.members.size();
    type.members.push_back(getTypeArgument(memberType));
  }
  type.layout.pad();
  Entity result = makeType(std::move(type));
  result.dependOn(causes);
  return result;
}
