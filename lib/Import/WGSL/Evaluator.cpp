//===- Evaluator.cpp - The values and types of WGSL declarations ----------===//
//
// The evaluator does not check types. What it cannot work out is unknown.
//
//===----------------------------------------------------------------------===//

#include "WGSL/Evaluator.h"
#include "ShaderBuilder.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

static constexpr size_t maxComponents = 4;

/// The attributes of a declaration whose arguments are kept.
static constexpr StringLiteral keptAttributes[] = {
    "group", "binding", "id", "workgroup_size", "subgroup_size"};

llvm::Error Evaluator::run() {
  SmallVector<const Declaration *> roots, functions;
  for (const Declaration &declaration : unit.declarations)
    (declaration.kind == Declaration::Kind::Function ? functions : roots)
        .push_back(&declaration);
  // Functions may be recursive, which is a finding, and nothing needs their
  // values.
  Dependencies dependencies = findDependencies(roots);
  if (!dependencies.cycle.empty())
    return source.refuse(dependencies.cycle,
                         "'" + abbreviate(dependencies.cycle) +
                             "' is defined in terms of itself");
  llvm::erase_if(dependencies.order, [](const Declaration *declaration) {
    return declaration->kind == Declaration::Kind::Function;
  });
  llvm::append_range(dependencies.order, functions);
  for (const Declaration *declaration : dependencies.order)
    if (llvm::Error error = evaluate(*declaration))
      return error;
  return llvm::Error::success();
}

ArrayRef<Entity> Evaluator::getArguments(const Declaration &declaration,
                                         StringRef attribute) const {
  for (const auto &[name, arguments] :
       results[unit.getIndex(declaration)].attributes)
    if (name == attribute)
      return arguments;
  return {};
}

llvm::Error Evaluator::evaluate(const Declaration &declaration) {
  values.clear();
  for (const Expression &expression : declaration.expressions)
    values.push_back(evaluate(expression));

  Result &result = results[unit.getIndex(declaration)];
  for (StringRef name : keptAttributes) {
    if (const Annotation *attribute = declaration.find(name)) {
      result.attributes.push_back({name, {}});
      for (ExpressionId argument : attribute->arguments)
        result.attributes.back().second.push_back(values[argument]);
    }
  }

  Entity type = declaration.type ? values[*declaration.type] : Entity();
  if (declaration.kind == Declaration::Kind::Struct)
    result.entity = makeStruct(declaration);
  else if (declaration.kind == Declaration::Kind::Alias ||
           declaration.kind == Declaration::Kind::Var)
    result.entity = type;
  else if (declaration.initializer)
    result.entity = convert(values[*declaration.initializer], type.type);
  if (declaration.kind != Declaration::Kind::Override)
    return llvm::Error::success();
  result.entity.type = type.type;
  return specialize(declaration, result.entity);
}

llvm::Expected<Constant> Evaluator::readOverride(unsigned index,
                                                 ScalarType type) const {
  auto wrap = [](auto value, auto make) -> llvm::Expected<Constant> {
    if (!value)
      return value.takeError();
    return make(*value);
  };
  if (type == ScalarType::Bool)
    return wrap(specializer.readBool(index), Constant::ofBool);
  if (Constant{type}.isFloat())
    return wrap(specializer.readFloat(index),
                [&](double value) { return Constant::ofFloat(type, value); });
  bool isNarrow = type == ScalarType::I32 || type == ScalarType::U32;
  bool isSigned = type != ScalarType::U32 && type != ScalarType::U64;
  return wrap(specializer.readInteger(index, isNarrow ? 32 : 64, isSigned),
              [&](uint64_t value) { return Constant::ofInteger(type, value); });
}

/// Gives an override the user's value, or marks its own as a default.
llvm::Error Evaluator::specialize(const Declaration &declaration,
                                  Entity &value) {
  std::optional<uint32_t> id;
  for (const Entity &argument : getArguments(declaration, "id")) {
    if (!argument.constant.isInteger() ||
        !llvm::isUInt<16>(argument.constant.integer))
      return source.refuse(declaration.find("id")->name,
                           "'@id' needs a constant from 0 to 65535");
    id = argument.constant.integer;
  }
  auto index = specializer.declare(abbreviate(declaration.name), id);
  if (!index)
    return source.refuse(declaration.name, toString(index.takeError()));

  // An override is never abstract. If its type is not stated and its default is
  // unknown, it takes any integer.
  ScalarType type = value.type ? value.type->scalar : value.constant.type;
  if (type == ScalarType::AbstractInt || type == ScalarType::AbstractFloat)
    type = type == ScalarType::AbstractInt ? ScalarType::I32 : ScalarType::F32;
  if (!specializer.isSet(*index)) {
    value.constant = value.constant.convert(type);
    value.defaults |= specializer.getDefault(*index);
    return llvm::Error::success();
  }
  llvm::Expected<Constant> constant = readOverride(
      *index, type == ScalarType::None ? ScalarType::AbstractInt : type);
  if (!constant)
    return source.refuse(declaration.name, toString(constant.takeError()));
  value = {};
  value.constant = *constant;
  return llvm::Error::success();
}

Entity Evaluator::makeProblem(Problem problem) {
  Entity result;
  result.problem = &problems.emplace_back(std::move(problem));
  return result;
}

Entity Evaluator::makeComposite(std::vector<Entity> parts, bool isVector) {
  Entity result;
  for (const Entity &part : parts)
    result.dependOn(part);
  result.parts = composites.emplace_back(std::move(parts));
  result.isVector = isVector;
  return result;
}

Entity Evaluator::evaluate(const Expression &expression) {
  SmallVector<Entity, 3> operands;
  for (ExpressionId id : expression.operands)
    operands.push_back(values[id]);
  StringRef text = expression.text;
  // A builtin function looks like a name that is not declared.
  if (expression.kind == Expression::Kind::Call && !operands[0].isType &&
      !unit.lookup(text) && operands[0].problem &&
      operands[0].problem->place.data() == text.data())
    return evaluateCall(text, ArrayRef(operands).drop_front());
  // `&&` and `||` may leave their second operand aside.
  if (expression.kind == Expression::Kind::Operator &&
      operands[0].constant.isKnown() &&
      text == (operands[0].constant.integer ? "||" : "&&"))
    return operands[0];

  Entity result;
  switch (expression.kind) {
  case Expression::Kind::Literal:
    result.constant = parseLiteral(text);
    if (!result.constant.isKnown())
      return makeProblem({Problem::Kind::Invalid, text,
                          "'" + abbreviate(text).str() +
                              "' is not a number that its type can hold"});
    break;
  case Expression::Kind::Name:
    result = evaluateName(text, operands);
    // The arguments of a texture are words such as `rgba8unorm`.
    if (result.isType && result.type->kind == DataType::Kind::Handle)
      return result;
    break;
  case Expression::Kind::Call:
    if (operands[0].isType)
      result = construct(*operands[0].type, ArrayRef(operands).drop_front());
    break;
  case Expression::Kind::Operator:
    return applyToComponents(text, operands);
  case Expression::Kind::Member:
    result = getMember(operands[0], text);
    break;
  case Expression::Kind::Index:
    if (operands[1].constant.isInteger())
      result = getPart(operands[0], operands[1].constant.integer);
    break;
  }
  for (const Entity &operand : operands)
    result.dependOn(operand);
  return result;
}

Entity Evaluator::evaluateName(StringRef name, ArrayRef<Entity> arguments) {
  auto refuse = [&](const Twine &reason) {
    return makeProblem({Problem::Kind::Invalid, name,
                        ("'" + abbreviate(name) + "' " + reason).str()});
  };
  if (const Declaration *declaration = unit.lookup(name)) {
    if (declaration->kind == Declaration::Kind::Var ||
        declaration->kind == Declaration::Kind::Function)
      return refuse("is not a constant, an override or a type");
    return get(*declaration);
  }
  if (std::optional<Entity> type = findBuiltInType(name, arguments))
    return *type;
  return refuse("is not declared; if the host adds or replaces it, " +
                preprocessorAdvice);
}

Entity Evaluator::evaluateCall(StringRef name, ArrayRef<Entity> arguments) {
  auto reduce = [&](StringRef symbol, const Entity &vector) {
    Entity result = vector.isVector ? getPart(vector, 0) : vector;
    for (size_t i = 1; vector.isVector && i < vector.parts.size(); ++i)
      result = applyToComponents(symbol, {result, vector.parts[i]});
    return result;
  };
  if (name == "dot")
    return reduce("+", applyToComponents("*", arguments));
  if ((name == "all" || name == "any") && arguments.size() == 1)
    return reduce(name == "all" ? "&" : "|", arguments.front());
  return applyToComponents(name, arguments);
}

Entity Evaluator::applyToComponents(StringRef name, ArrayRef<Entity> operands) {
  auto applyAt = [&](size_t component) {
    Entity result;
    SmallVector<Constant, 3> constants;
    for (const Entity &operand : operands) {
      result.dependOn(operand);
      constants.push_back(operand.isVector
                              ? getPart(operand, component).constant
                              : operand.constant);
    }
    result.constant = apply(name, constants);
    if ((name == "/" || name == "%") && constants[1].isInteger() &&
        constants[1].integer == 0 && !constants[0].isFloat())
      result.dependOn(makeProblem(
          {Problem::Kind::ZeroDivisor, name, "", operands[1].defaults}));
    return result;
  };
  const auto *vector = llvm::find_if(operands, std::mem_fn(&Entity::isVector));
  if (vector == operands.end())
    return applyAt(0);
  std::vector<Entity> components;
  for (size_t i = 0; i < vector->parts.size(); ++i)
    components.push_back(applyAt(i));
  return makeComposite(std::move(components), /*isVector=*/true);
}

Entity Evaluator::construct(const DataType &type, ArrayRef<Entity> arguments) {
  Entity zero;
  zero.constant.type = ScalarType::AbstractInt;
  if (type.kind == DataType::Kind::Scalar)
    return convert(arguments.empty() ? zero : arguments.front(), &type);
  if (type.kind != DataType::Kind::Vector) {
    Entity result = makeComposite(arguments.vec(), /*isVector=*/false);
    result.isZero = arguments.empty();
    return convert(result, &type);
  }
  std::vector<Entity> components;
  for (const Entity &argument : arguments.take_front(maxComponents))
    llvm::append_range(components,
                       argument.isVector ? argument.parts : ArrayRef(argument));
  size_t length = type.length.value.value_or(0);
  if (components.size() <= 1)
    components.assign(length,
                      components.empty() ? zero : Entity(components[0]));
  if (components.size() != length)
    return {};
  return convert(makeComposite(std::move(components), /*isVector=*/true),
                 &type);
}

/// The parts of an array or a struct are converted when they are read.
Entity Evaluator::convert(Entity value, const DataType *type) {
  if (!type || value.isType)
    return value;
  if (value.isVector) {
    std::vector<Entity> components = value.parts.vec();
    for (Entity &component : components)
      component.constant = component.constant.convert(type->scalar);
    value.parts = composites.emplace_back(std::move(components));
  }
  value.constant = value.constant.convert(type->scalar);
  value.type = type;
  return value;
}

Entity Evaluator::getPart(const Entity &whole, int64_t index) {
  const DataType *type = whole.type ? whole.type->element : nullptr;
  auto isIn = [&](const auto &list) {
    return static_cast<uint64_t>(index) < list.size();
  };
  if (whole.type && isIn(whole.type->members))
    type = whole.type->members[index];
  if (whole.isZero && type)
    return construct(*type, {});
  return isIn(whole.parts) ? convert(whole.parts[index], type) : Entity();
}

Entity Evaluator::getMember(const Entity &whole, StringRef name) {
  if (whole.type && whole.type->memberIndices.contains(name))
    return getPart(whole, whole.type->memberIndices.lookup(name));
  if (!whole.isVector || name.size() > maxComponents)
    return {};
  std::vector<Entity> components;
  for (char letter : name) {
    size_t index = StringRef("xyzwrgba").find(letter);
    if (index == StringRef::npos)
      return {};
    components.push_back(getPart(whole, index % maxComponents));
  }
  return name.size() == 1 ? components.front()
                          : makeComposite(components, /*isVector=*/true);
}
