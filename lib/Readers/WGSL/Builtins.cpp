//===- Builtins.cpp - The types of WGSL's calls ---------------------------===//
//
// Follows "Built-in Functions" in the WGSL specification, and the proposals for
// buffer views and subgroup matrices. It checks what the tree promises, and no
// more: a texture's coordinates, for example, may have any type.
//
//===----------------------------------------------------------------------===//

#include "Readers/Common/Limits.h"
#include "Typer.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

using Kind = Expression::Kind;
using TypeKind = DataType::Kind;

const Expression *Typer::call(const Function &function, Operands arguments) {
  if (llvm::is_contained(arguments, nullptr))
    return nullptr;
  if (arguments.size() != function.parameters.size())
    return failOn(function.name, arguments);
  SmallVector<const Expression *> operands;
  for (auto [argument, parameter] : llvm::zip(arguments, function.parameters))
    operands.push_back(coerce(argument, parameter->type));
  Expression call{Kind::Call, function.result};
  call.function = &function;
  call.depth = function.depth + 1;
  return add(std::move(call), operands, /*isFoldable=*/false);
}

const Expression *Typer::addBuiltin(Builtin builtin, StringRef name,
                                    const DataType *result, Operands arguments,
                                    bool isFoldable) {
  Expression call{Kind::BuiltinCall, result};
  call.builtin = builtin;
  call.name = name;
  return add(std::move(call), arguments, isFoldable);
}

/// What the first argument points at, or null.
static const DataType *getPointee(Typer::Operands arguments) {
  if (arguments.empty() || arguments.front()->type->kind != TypeKind::Pointer)
    return nullptr;
  return arguments.front()->type->element;
}

/// Whether `builtin` can work on a `pointee`, which may be null.
static bool takesPointee(Builtin builtin, const DataType *pointee) {
  if (!pointee)
    return false;
  if (builtin == Builtin::ArrayLength)
    return pointee->kind == TypeKind::Array && pointee->isRuntimeSized;
  if (builtin == Builtin::BufferLength)
    return pointee->kind == TypeKind::Buffer;
  if (builtin == Builtin::WorkgroupUniformLoad)
    return pointee->scalarCount.has_value();
  return pointee->isScalarOrVector();
}

static bool isGeneric(char letter) {
  return StringRef("TNFIB").contains(letter);
}

/// The scalar that a generic `letter` makes of `scalar`, or `None`.
static ScalarType constrain(char letter, ScalarType scalar) {
  if (letter == 'F' && scalar == ScalarType::AbstractInt)
    return ScalarType::AbstractFloat;
  if (letter == 'I')
    return isInteger(scalar) ? getConcrete(scalar) : ScalarType::None;
  bool isTaken =
      letter == 'F'
          ? isFloat(scalar)
          : letter == 'T' || (letter == 'B') == (scalar == ScalarType::Bool);
  return isTaken ? scalar : ScalarType::None;
}

/// The type for which `letter` stands, unless that depends on its own argument.
const DataType *Typer::getListedType(char letter, const DataType *common,
                                     Operands arguments, StringRef name) {
  switch (letter) {
  case 's':
    return types.getScalar(common->scalar);
  case 'c':
    return types.withScalar(common, ScalarType::Bool);
  case 'e':
    return getPointee(arguments);
  case 'p':
    return arguments.front()->type;
  case 'r':
    return types.getResultStruct(name, common ? common : getPointee(arguments));
  case 'b':
    return types.getScalar(ScalarType::Bool);
  case 'u':
  case 'U':
    return types.getVector(ScalarType::U32, letter == 'u' ? 1 : 4);
  case 'i':
  case 'S':
    return types.getVector(ScalarType::I32, letter == 'i' ? 1 : 4);
  case '2':
  case '4':
    return types.getVector(ScalarType::F32, letter - '0');
  default:
    return common;
  }
}

const Expression *Typer::callListed(StringRef name, Builtin builtin,
                                    StringRef signature, Operands arguments) {
  auto [parameters, result] = signature.split(':');
  if (arguments.size() != parameters.size() ||
      (parameters.starts_with("p") &&
       !takesPointee(builtin, getPointee(arguments))))
    return failOn(name, arguments);
  bool isPure = builtin == Builtin::Opaque ||
                (builtin >= Builtin::Abs && builtin <= Builtin::Unpack4x8);
  bool isFolded = isPure && areConstant(arguments);

  const DataType *common = nullptr;
  if (Operands generic =
          arguments.take_front(llvm::count_if(parameters, isGeneric));
      !generic.empty()) {
    ScalarType scalar = constrain(parameters.front(), getCommonScalar(generic));
    common = generic.front()->type;
    if (scalar == ScalarType::None || !common->isScalarOrVector())
      return failOn(name, arguments);
    common = types.withScalar(common, isFolded ? scalar : getConcrete(scalar));
  }

  SmallVector<const Expression *, 4> operands;
  for (auto [letter, argument] : llvm::zip(parameters, arguments)) {
    const DataType *type = nullptr;
    if (letter == 'x' || letter == 'n') {
      if (!isInteger(argument->type->scalar))
        return failOn(name, arguments);
      type = types.getVector(getConcrete(argument->type->scalar),
                             letter == 'x' ? *common->getLength() : 1);
    } else {
      type = getListedType(letter, common, arguments, name);
    }
    const Expression *operand = argument;
    if (type->kind == TypeKind::Vector)
      operand = splat(operand, type);
    operands.push_back(coerce(operand, type));
  }
  return addBuiltin(
      builtin, name,
      result.empty() ? nullptr
                     : getListedType(result.front(), common, arguments, name),
      operands, isFolded);
}

const Expression *Typer::callTexture(StringRef name, Operands arguments) {
  // `textureGather` may take a component before its texture.
  const auto *found = llvm::find_if(arguments, [](const Expression *argument) {
    return argument->type->kind == TypeKind::Handle;
  });
  if (found == arguments.end())
    return failOn(name, arguments);
  const DataType &texture = *(*found)->type;
  SmallVector<const Expression *> operands;
  for (const Expression *argument : arguments)
    operands.push_back(concretize(argument));

  if (name == "textureStore")
    return addBuiltin(Builtin::TextureStore, name, nullptr, operands);
  if (name.starts_with("textureAtomic"))
    return addBuiltin(Builtin::TextureAtomic, name, nullptr, operands);
  if (name.starts_with("textureNum") || name == "textureDimensions") {
    int64_t axes = texture.name.contains("3d") ? 3 : 2;
    if (name != "textureDimensions" || texture.name.contains("1d") ||
        texture.name == "texel_buffer")
      axes = 1;
    return addBuiltin(Builtin::TextureQuery, name,
                      types.getVector(ScalarType::U32, axes), operands);
  }
  bool isGather = name.starts_with("textureGather");
  if (!isGather && !name.starts_with("textureSample") && name != "textureLoad")
    return failOn(name, arguments);
  bool isDepth = texture.name.contains("depth") && !isGather;
  return addBuiltin(
      name == "textureLoad" ? Builtin::TextureLoad : Builtin::TextureSample,
      name, types.getVector(texture.element->scalar, isDepth ? 1 : 4),
      operands);
}

/// The order of a load or a store is its last template argument. An older draft
/// gives the order before the stride, and counts the matrix's own components.
const Expression *Typer::callSubgroupMatrix(StringRef name,
                                            TemplateArguments templates,
                                            Operands arguments) {
  auto isMatrix = [](const DataType *type) {
    return type && type->kind == TypeKind::SubgroupMatrix;
  };
  SmallVector<const Expression *> operands(arguments);
  bool isLoad = name == "subgroupMatrixLoad";
  if (!isLoad && name != "subgroupMatrixStore") {
    if (arguments.size() < 2 || !isMatrix(arguments[0]->type))
      return failOn(name, arguments);
    const DataType *result =
        arguments[name.ends_with("Accumulate") ? arguments.size() - 1 : 0]
            ->type;
    if (const DataType *stated = templates.type)
      result = isMatrix(stated)
                   ? stated
                   : types.getSubgroupMatrix(
                         "subgroup_matrix_result", stated,
                         arguments[1]->type->columns, arguments[0]->type->rows,
                         /*holdsBytes=*/templates.word == "u8" ||
                             templates.word == "i8");
    for (const Expression *&operand : operands)
      operand = concretize(operand);
    if (!isMatrix(result))
      return failOn(name, arguments);
    return addBuiltin(Builtin::SubgroupMatrixArithmetic, name, result,
                      operands);
  }

  Expression call{Kind::BuiltinCall, isLoad ? templates.type : nullptr};
  call.builtin =
      isLoad ? Builtin::SubgroupMatrixLoad : Builtin::SubgroupMatrixStore;
  call.name = name;
  call.isColumnMajor = templates.word == "col_major";
  size_t count = isLoad ? 3 : 4;
  bool isOldDraft = operands.size() == count + 1 &&
                    getConstant(operands[count - 1]).isKnown();
  if (isOldDraft) {
    call.isColumnMajor = getConstant(operands[count - 1]).integer;
    operands.erase(&operands[count - 1]);
  }
  const DataType *array = getPointee(arguments);
  if (operands.size() != count || !array || array->kind != TypeKind::Array ||
      !isMatrix(isLoad ? templates.type : operands[2]->type))
    return failOn(name, arguments);
  bool countsBytes =
      isOldDraft && (isLoad ? call.type : operands[2]->type)->holdsBytes;
  for (size_t i : {size_t{1}, count - 1}) {
    operands[i] = construct(types.getScalar(ScalarType::U32), operands[i]);
    if (countsBytes)
      operands[i] =
          applyBinary("/", operands[i],
                      makeConstant(Constant::ofInteger(ScalarType::U32, 4)));
  }
  return add(std::move(call), operands, /*isFoldable=*/false);
}

/// Zero for a type whose bits cannot be cast.
static int64_t countBits(const DataType *type) {
  return type->isScalarOrVector() && type->scalar != ScalarType::Bool
             ? getWidth(type->scalar) * *type->scalarCount
             : 0;
}

const Expression *Typer::castBits(const DataType *type,
                                  const Expression *value) {
  const Expression *bits = value;
  ScalarType scalar = value->type->scalar;
  if (isAbstract(scalar) && countBits(type) == 16 * *value->type->scalarCount)
    bits = coerce(value, ScalarType::F16);
  // An abstract integer may be negative, or too large for `i32`.
  else if (scalar == ScalarType::AbstractInt)
    bits = construct(types.withScalar(value->type, ScalarType::U32),
                     coerce(value, ScalarType::I64));
  bits = concretize(bits);
  if (!bits || countBits(type) == 0 || countBits(type) != countBits(bits->type))
    return failOn("bitcast", value);
  return add({Kind::Bitcast, type}, bits);
}

/// The other functions whose template argument is a `type`.
const Expression *Typer::callTemplate(StringRef name, const DataType *type,
                                      Operands arguments) {
  if (!type || !type->isUsable || arguments.empty())
    return failOn(name, arguments);
  if (name == "bitcast" && arguments.size() == 1)
    return castBits(type, arguments.front());
  // These look into Dawn's table of textures.
  if (name.ends_with("Resource") && type->kind == TypeKind::Handle)
    return addBuiltin(Builtin::Opaque, name,
                      name == "getResource" ? type
                                            : types.getScalar(ScalarType::Bool),
                      concretize(arguments.front()));

  bool isArray = name == "bufferArrayView";
  if (!name.starts_with("buffer") || arguments.size() != (isArray ? 3 : 2) ||
      !takesPointee(Builtin::BufferLength, getPointee(arguments)))
    return failOn(name, arguments);
  SmallVector<const Expression *, 3> operands(arguments);
  for (const Expression *&operand : llvm::drop_begin(operands))
    operand = construct(types.getScalar(ScalarType::U32), operand);
  return addBuiltin(isArray ? Builtin::BufferArrayView : Builtin::BufferView,
                    name, types.getPointer(operands[0]->type->space, type),
                    operands);
}

const Expression *Typer::callBuiltin(StringRef name,
                                     TemplateArguments templates,
                                     Operands arguments) {
  static const DenseMap<StringRef, std::pair<Builtin, StringRef>> listed = {
#define BUILTIN(name, builtin, signature)                                      \
  {#name, {Builtin::builtin, signature}},
#include "Builtins.def"
  };
  if (llvm::is_contained(arguments, nullptr))
    return nullptr;
  // wgpu lets the predicate be left out.
  if (name == "subgroupBallot" && arguments.empty())
    return callBuiltin(name, templates, makeConstant(Constant::ofBool(true)));
  if (auto found = listed.find(name); found != listed.end())
    return callListed(name, found->second.first, found->second.second,
                      arguments);
  if (name.starts_with("texture"))
    return callTexture(name, arguments);
  if (name.starts_with("subgroupMatrix"))
    return callSubgroupMatrix(name, templates, arguments);
  if (llvm::is_contained({"bitcast", "bufferView", "bufferArrayView",
                          "getResource", "hasResource"},
                         name))
    return callTemplate(name, templates.type, arguments);
  if (name != "transpose" && name != "determinant")
    return fail("'" + abbreviate(name) + "' is not a function that is known");

  if (arguments.size() != 1 || arguments[0]->type->kind != TypeKind::Matrix)
    return failOn(name, arguments);
  const DataType &matrix = *arguments[0]->type;
  int64_t columns = *matrix.getLength(), rows = *matrix.element->getLength();
  if (name == "determinant" && columns != rows)
    return failOn(name, arguments);
  return addBuiltin(Builtin::Opaque, name,
                    name == "transpose"
                        ? types.getMatrix(matrix.scalar, rows, columns)
                        : types.getScalar(matrix.scalar),
                    arguments, /*isFoldable=*/true);
}
