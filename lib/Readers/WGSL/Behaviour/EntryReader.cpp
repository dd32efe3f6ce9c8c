//===- EntryReader.cpp - The variables, inputs and calls of WGSL ----------===//

#include "EntryReader.h"
#include "Readers/Common/Limits.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;
using program::Opcode;
using program::Position;
using program::Space;

/// Pays for making or moving one value. Once the budget is spent, the program
/// is thrown away, so the walk only has to end soon.
bool EntryReader::spendOn(const readers::DataType &type) {
  return code.budget.spend(1 + type.widths.size() +
                           (type.runs.empty() ? 0 : type.runs.front().count));
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

EntryReader::Pointer EntryReader::declare(const Variable &variable) {
  Space space = getSpace(variable.space);
  readers::Declaration declaration{{space, abbreviate(variable.name).str()},
                                   &code.lower(variable.type)};
  // WebGPU refuses a dispatch in which a writable buffer overlaps another, so
  // no object may alias.
  if (space == Space::Buffer || variable.space == AddressSpace::Uniform)
    declaration.object.binding = variable.binding;
  declaration.object.isZeroed =
      space == Space::Private || space == Space::Workgroup;
  if (variable.type->kind == DataType::Kind::Struct)
    declaration.block = declaration.object.name;
  builder.setPlace(variable.offset);
  return {objects.declare(std::move(declaration))};
}

void EntryReader::declareGlobal(const Variable &variable) {
  if (!spendOn(code.lower(variable.type)))
    return;
  Pointer pointer = declare(variable);
  code.budget.spend(builder.getObject(pointer.address.object).members.size());
  if (variable.initializer && variable.space == AddressSpace::Private)
    readers::store(builder, pointer,
                   readers::conform(builder, *pointer.type,
                                    evaluate(*variable.initializer)));
  bindings[&variable] = {{}, std::move(pointer)};
}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

static Scalars getAxes(program::Builder &builder, Position x) {
  Scalars axes;
  for (unsigned axis = 0; axis != 3; ++axis)
    axes.push_back(
        builder.position(static_cast<Position>(llvm::to_underlying(x) + axis)));
  return axes;
}

/// The number of `id` in a grid of `extent`, in which x varies fastest.
static NodeId linearize(program::Builder &builder, ArrayRef<NodeId> id,
                        ArrayRef<NodeId> extent) {
  NodeId index = id[2];
  for (unsigned axis : {1, 0})
    index = builder.binary(Opcode::Add,
                           builder.binary(Opcode::Mul, index, extent[axis]),
                           id[axis]);
  return index;
}

/// Nothing for a builtin value that is not followed.
static Scalars getBuiltInValue(program::Builder &builder, StringRef name) {
  if (auto position = llvm::StringSwitch<std::optional<Position>>(name)
                          .Case("local_invocation_id", Position::LocalX)
                          .Case("workgroup_id", Position::GroupX)
                          .Case("num_workgroups", Position::GroupCountX)
                          .Case("subgroup_id", Position::Subgroup)
                          .Case("num_subgroups", Position::SubgroupCount)
                          .Case("subgroup_size", Position::SubgroupSize)
                          .Case("subgroup_invocation_id", Position::Lane)
                          .Default(std::nullopt))
    return *position < Position::Subgroup
               ? getAxes(builder, *position)
               : Scalars{builder.position(*position)};
  if (name == "local_invocation_index")
    return {builder.localIndex()};
  if (name == "workgroup_index")
    return {linearize(builder, getAxes(builder, Position::GroupX),
                      getAxes(builder, Position::GroupCountX))};
  if (name != "global_invocation_id" && name != "global_invocation_index")
    return {};
  Scalars id{builder.globalId(0), builder.globalId(1), builder.globalId(2)};
  if (name == "global_invocation_id")
    return id;
  Scalars extent = getAxes(builder, Position::GroupCountX);
  for (auto [count, size] :
       llvm::zip(extent, getAxes(builder, Position::SizeX)))
    count = builder.binary(Opcode::Mul, count, size);
  return {linearize(builder, id, extent)};
}

/// The value of a parameter of the entry point, or of one of its members.
Scalars EntryReader::getInput(const DataType &type, StringRef builtIn) {
  const readers::DataType &lowered = code.lower(&type);
  if (!spendOn(lowered))
    return {};
  Scalars scalars = getBuiltInValue(builder, builtIn);
  if (!lowered.isLarge)
    for (const DataType::Member &member : type.members)
      scalars.append(getInput(*member.type, member.builtIn));
  return readers::conform(builder, lowered, std::move(scalars));
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// Lets a call that is not followed write whatever private memory it can reach.
/// The builder would otherwise carry the values in that memory past the call.
void EntryReader::forgetPrivate(ArrayRef<Binding> arguments) {
  auto forget = [&](const Pointer &pointer) {
    if (pointer.kind == Pointer::Kind::Object &&
        pointer.space == Space::Private && spendOn(*pointer.type))
      readers::store(builder, pointer,
                     readers::getUnknown(builder, *pointer.type));
  };
  for (const Binding &argument : arguments)
    forget(argument.pointer);
  if (code.budget.spend(entry.globals.size()))
    for (const Variable *global : entry.globals)
      forget(bindings[global].pointer);
}

void EntryReader::readBody(const Function &function) {
  if (!function.unread)
    return read(function.body);
  builder.setPlace(function.unread->offset);
  program::Unread body{program::Unread::Cause::NotUnderstood,
                       abbreviate(function.name).str()};
  body.complaint = function.unread->reason;
  builder.unread(std::move(body));
}

Scalars EntryReader::readCall(const Expression &call) {
  const Function &callee = *call.function;
  const readers::DataType &type = code.lower(call.type);
  SmallVector<Binding, 0> arguments;
  for (const Expression *operand : call.operands) {
    arguments.push_back(bind(*operand));
    if (code.budget.isSpent())
      return {};
  }
  builder.setPlace(call.offset);
  readers::FunctionEffects effects = code.getEffects(callee);
  if (!inliner.enter(abbreviate(callee.name), effects)) {
    Scalars inputs;
    for (const Binding &argument : arguments) {
      inputs.append(argument.scalars);
      for (const program::Index &index : argument.pointer.address.path)
        inputs.push_back(index.value);
    }
    NodeId summary = inliner.summarize(callee.name, effects, inputs);
    builder.setPlace(call.offset);
    if (effects.touchesPrivate)
      forgetPrivate(arguments);
    return inliner.getResult(summary, type);
  }

  for (auto [parameter, argument] : llvm::zip(callee.parameters, arguments))
    bindings[parameter] = argument;
  readers::Carrier result(builder, type);
  llvm::SaveAndRestore inCallee(targets,
                                {{}, {}, builder.beginBlock(), &result});
  readBody(callee);
  builder.end();
  inliner.leave();
  if (!callee.unread)
    return result.get(builder);
  forgetPrivate(arguments);
  return readers::getUnknown(builder, type);
}

program::Program EntryReader::read() && {
  const Function &function = *entry.function;
  builder.addConstants(entry.sizeDefaults);
  for (const Variable *global : entry.globals)
    declareGlobal(*global);
  for (const Variable *parameter : function.parameters) {
    builder.setPlace(parameter->offset);
    bindings[parameter] = {getInput(*parameter->type, parameter->builtIn)};
  }
  targets.returnTo = builder.getBody();
  readBody(function);
  if (!code.budget.isSpent())
    return std::move(builder).finish();

  program::Builder empty;
  empty.addConstants(entry.sizeDefaults);
  empty.setPlace(function.offset);
  empty.unread({program::Unread::Cause::TooLarge});
  return std::move(empty).finish();
}
