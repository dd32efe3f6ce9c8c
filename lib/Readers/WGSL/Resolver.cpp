//===- Resolver.cpp - What the declarations of a WGSL file mean -----------===//

#include "Resolver.h"
#include "Readers/Common/Limits.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

/// The attributes of a declaration whose arguments are kept.
static constexpr StringLiteral keptAttributes[] = {
    "group", "binding", "id", "workgroup_size", "subgroup_size"};

llvm::Error Resolver::run() {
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
    if (llvm::Error error = resolve(*declaration))
      return error;
  return llvm::Error::success();
}

ArrayRef<Entity> Resolver::getArguments(const Declaration &declaration,
                                        StringRef attribute) const {
  for (const auto &[name, arguments] :
       results[unit.getIndex(declaration)].attributes)
    if (name == attribute)
      return arguments;
  return {};
}

void Resolver::resolveLocation(const Named &named) {
  const Annotation *attribute = named.find("location");
  if (!attribute)
    return;
  Constant number = getConstant(terms.getValue(attribute->arguments.front()));
  terms.takeProblem();
  locations[&named] = number.isInteger() ? number.integer : Quantity();
}

llvm::Error Resolver::resolve(const Declaration &declaration) {
  terms.resolve(declaration.terms);
  Result &result = results[unit.getIndex(declaration)];
  for (StringRef name : keptAttributes) {
    if (const Annotation *attribute = declaration.find(name)) {
      result.attributes.push_back({name, {}});
      for (TermId id : attribute->arguments)
        result.attributes.back().second.push_back({terms.get(id).type,
                                                   terms.getValue(id), false,
                                                   terms.takeProblem()});
    }
  }
  for (const Named &member : declaration.members)
    resolveLocation(member);
  resolveLocation(declaration.result);

  typer.setPlace(declaration.name);
  switch (declaration.kind) {
  case Declaration::Kind::Function:
    resolveSignature(declaration);
    return llvm::Error::success();
  case Declaration::Kind::Var:
    result.entity = resolveVariable(declaration);
    return llvm::Error::success();
  case Declaration::Kind::Struct:
    result.entity = resolveStruct(declaration);
    break;
  case Declaration::Kind::Alias:
    result.entity = resolveType(*declaration.type);
    break;
  case Declaration::Kind::Const:
  case Declaration::Kind::Override:
    result.entity = resolveValue(declaration);
  }
  if (declaration.kind == Declaration::Kind::Override)
    if (llvm::Error error = specialize(declaration, result.entity))
      return error;
  meanings[unit.getIndex(declaration)].entity = result.entity;
  return llvm::Error::success();
}

Entity Resolver::resolveType(TermId id) {
  terms.getType(id);
  return {terms.get(id).type, nullptr, false, terms.takeProblem()};
}

/// The initializer, in the type that the declaration states.
Entity Resolver::resolveValue(const Declaration &declaration) {
  if (!declaration.initializer)
    return {};
  const Expression *value = terms.getValue(*declaration.initializer);
  if (const DataType *type =
          declaration.type ? terms.get(*declaration.type).type : nullptr)
    value = typer.coerce(value, type);
  if (value && !value->isConstant())
    value =
        typer.fail("'" + abbreviate(declaration.name) + "' is not constant");
  return {nullptr, value, false, terms.takeProblem()};
}

Entity Resolver::resolveStruct(const Declaration &declaration) {
  // The positive argument of one of the member's attributes, if it has that.
  auto read = [&](const Named &member, StringRef name) {
    const Annotation *attribute = member.find(name);
    if (!attribute)
      return std::optional<int64_t>();
    Constant value = getConstant(terms.getValue(attribute->arguments.front()));
    if (value.isInteger() && value.integer > 0)
      return std::optional(value.integer);
    typer.setPlace(attribute->name);
    typer.fail("'@" + name + "' needs a positive integer constant",
               Problem::Kind::Invalid);
    return std::optional<int64_t>();
  };
  SmallVector<MemberDeclaration, 0> members;
  for (const Named &member : declaration.members) {
    const DataType *type = terms.getType(*member.type);
    vulkan::MemoryLayout layout = type->layout;
    layout.alignment = read(member, "align").value_or(layout.alignment);
    if (std::optional<int64_t> bytes = read(member, "size"))
      layout.bytes = *bytes;
    members.push_back({member.name, type, layout, member.builtIn});
  }
  return {typer.types.makeStruct(declaration.name, members), nullptr, false,
          terms.takeProblem()};
}

/// Gives the variable's name its meaning, and returns its type.
Entity Resolver::resolveVariable(const Declaration &declaration) {
  Entity type = declaration.type ? resolveType(*declaration.type) : Entity();
  Entity value = resolveValue(declaration);
  const Expression *initializer = typer.concretize(value.expression);
  if (!declaration.type && initializer)
    type.type = initializer->type;

  Meaning &meaning = meanings[unit.getIndex(declaration)];
  meaning.isMutable = true;
  typer.setPlace(declaration.name);
  std::optional<AddressSpace> space =
      findAddressSpace(declaration.addressSpace);
  if (type.type && type.type->kind == DataType::Kind::Handle) {
    meaning.entity.expression = typer.makeConstant(type.type, {});
  } else if (type.type && space > AddressSpace::Function) {
    auto *variable = new (allocator)
        Variable{declaration.name, source.getOffset(declaration.name),
                 type.type, *space, initializer};
    variable->isWritable = declaration.accessMode.ends_with("write");
    ArrayRef<Entity> group = getArguments(declaration, "group");
    ArrayRef<Entity> binding = getArguments(declaration, "binding");
    if (!group.empty() && !binding.empty())
      variable->binding = {getConstant(group.front().expression).integer,
                           getConstant(binding.front().expression).integer};
    meaning.variable = variable;
  } else {
    typer.fail("the type or the address space of '" +
               abbreviate(declaration.name) + "' is not known");
  }
  meaning.entity.problem = Problem::choose(
      Problem::choose(type.problem, value.problem), terms.takeProblem());
  return type;
}

void Resolver::resolveSignature(const Declaration &declaration) {
  Function &function = functions.emplace_back(
      Function{declaration.name, source.getOffset(declaration.name)});
  results[unit.getIndex(declaration)].function = &function;
  auto getType = [&](TermId id, bool isResult) {
    const DataType *type = terms.getType(id);
    if (!type->isUsable ||
        (!type->scalarCount &&
         (isResult || type->kind != DataType::Kind::Pointer)))
      typer.fail("'" + abbreviate(declaration.name) + "' cannot " +
                 (isResult ? "return" : "take") + " this '" + describe(type) +
                 "'");
    return type;
  };
  for (const Named &member : declaration.members) {
    auto *parameter =
        new (allocator) Variable{member.name, source.getOffset(member.name),
                                 getType(*member.type, false)};
    parameter->builtIn = member.builtIn;
    function.parameters.push_back(parameter);
  }
  if (declaration.type)
    function.result = getType(*declaration.type, /*isResult=*/true);
  if (const Problem *problem = terms.takeProblem()) {
    meanings[unit.getIndex(declaration)].entity.problem = problem;
    function.unread = {source.getOffset(problem->place), problem->message};
    function.parameters.clear();
    function.result = nullptr;
  }
}

EntryPoint Resolver::resolveEntryPoint(const Declaration &function,
                                       const Dependencies &reach) {
  typer.isAtModuleScope = false;
  EntryPoint entry{results[unit.getIndex(function)].function};
  for (const Entity &size : getArguments(function, "workgroup_size"))
    if (size.expression && size.expression->value.bits)
      entry.sizeDefaults |= size.expression->defaults;
  for (const Declaration *declaration : reach.order) {
    Result &result = results[unit.getIndex(*declaration)];
    Meaning &meaning = meanings[unit.getIndex(*declaration)];
    if (meaning.variable && meaning.variable->type->isUsable)
      entry.globals.push_back(meaning.variable);
    if (!result.function)
      continue;
    entry.functions.push_back(result.function);
    if (meaning.function || meaning.entity.problem)
      continue;
    result.entity.problem =
        readBody(source, declaration->body, *result.function, terms, allocator);
    meaning.function = result.function;
  }
  auto isEarlier = [](const auto *a, const auto *b) {
    return a->offset < b->offset;
  };
  llvm::sort(entry.functions, isEarlier);
  llvm::sort(entry.globals, isEarlier);
  return entry;
}

llvm::Expected<Constant> Resolver::readOverride(unsigned index,
                                                ScalarType type) const {
  auto wrap = [](auto value, auto make) -> llvm::Expected<Constant> {
    if (!value)
      return value.takeError();
    return make(*value);
  };
  if (type == ScalarType::Bool)
    return wrap(specializer.readBool(index), Constant::ofBool);
  if (isFloat(type))
    return wrap(specializer.readFloat(index),
                [&](double value) { return Constant::ofFloat(type, value); });
  return wrap(specializer.readInteger(index, getWidth(type), isSigned(type)),
              [&](uint64_t value) { return Constant::ofInteger(type, value); });
}

/// Gives an override the user's value, or marks its own as a default.
llvm::Error Resolver::specialize(const Declaration &declaration,
                                 Entity &value) {
  std::optional<uint32_t> id;
  for (const Entity &argument : getArguments(declaration, "id")) {
    Constant number = getConstant(argument.expression);
    if (!number.isInteger() || !llvm::isUInt<16>(number.integer))
      return source.refuse(declaration.find("id")->name,
                           "'@id' needs a constant from 0 to 65535");
    id = number.integer;
  }
  auto index = specializer.declare(abbreviate(declaration.name), id);
  if (!index)
    return source.refuse(declaration.name, toString(index.takeError()));

  // An override is never abstract. If its type is not stated and its default is
  // unknown, it takes any integer.
  const Expression *initial = typer.concretize(value.expression);
  const DataType *type = initial ? initial->type : nullptr;
  if (declaration.type)
    type = terms.get(*declaration.type).type;
  bool isTyped = type && type->kind == DataType::Kind::Scalar && type->isUsable;
  ScalarType scalar = isTyped ? type->scalar : ScalarType::AbstractInt;
  if (!specializer.isSet(*index)) {
    bool hasValue = isTyped && initial;
    uint64_t bits = hasValue ? initial->value.bits.value_or(0) : 0;
    int64_t number = isInteger(scalar) && isSigned(scalar)
                         ? llvm::SignExtend64(bits, getWidth(scalar))
                         : bits;
    value.expression = typer.makeConstant(
        typer.types.getScalar(scalar),
        hasValue ? initial->value : ConstantValue(),
        (initial ? initial->defaults : Defaults()) |
            specializer.keepDefault(*index, number,
                                    isFloat(scalar) ? getWidth(scalar) : 0));
    return llvm::Error::success();
  }
  llvm::Expected<Constant> constant = readOverride(*index, scalar);
  if (!constant)
    return source.refuse(declaration.name, toString(constant.takeError()));
  value = {nullptr, typer.makeConstant(typer.types.getScalar(scalar),
                                       {constant->getBits()})};
  return llvm::Error::success();
}
