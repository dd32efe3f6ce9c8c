//===- FileCode.cpp - What the entry points of a WGSL file share ----------===//

#include "FileCode.h"
#include "Readers/Common/Limits.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;
using program::Scope;
using program::Space;
using readers::FunctionEffects;

Space wgsl::getSpace(AddressSpace space) {
  switch (space) {
  case AddressSpace::Function:
  case AddressSpace::Private:
    return Space::Private;
  case AddressSpace::Workgroup:
    return Space::Workgroup;
  case AddressSpace::Storage:
    return Space::Buffer;
  case AddressSpace::Uniform:
  case AddressSpace::Immediate:
    return Space::Constant;
  }
  llvm_unreachable("unknown address space");
}

/// Follows "Synchronization Built-in Functions" in the WGSL specification.
std::optional<program::Barrier> wgsl::getBarrier(Builtin builtin) {
  constexpr program::Spaces workgroup{true, false}, buffers{false, true},
      images{false, false, true};
  switch (builtin) {
  case Builtin::WorkgroupBarrier:
    return program::Barrier{Scope::Workgroup, workgroup};
  case Builtin::WorkgroupUniformLoad:
    return program::Barrier{Scope::Workgroup, workgroup, Scope::Workgroup,
                            "'workgroupUniformLoad'"};
  case Builtin::StorageBarrier:
    return program::Barrier{Scope::Workgroup, buffers};
  case Builtin::TextureBarrier:
    return program::Barrier{Scope::Workgroup, images};
  // This extension of wgpu is taken to mean what GLSL's function does.
  case Builtin::SubgroupBarrier:
    return program::Barrier{
        Scope::Subgroup, {true, true, true}, Scope::Subgroup};
  default:
    return std::nullopt;
  }
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

/// The shape of the handles with this name, if they are textures.
static std::optional<readers::ImageShape> getTextureShape(StringRef name) {
  if (!name.starts_with("tex"))
    return std::nullopt;
  readers::ImageShape shape;
  if (name.contains("1d") || name == "texel_buffer")
    shape.axes = 1;
  else if (name.contains("3d"))
    shape.axes = 3;
  shape.isArrayed = name.ends_with("array");
  shape.isCube = name.contains("cube");
  shape.isMultisampled = name.contains("multisampled");
  return shape;
}

const readers::DataType &FileCode::makeType(const DataType &type) {
  uint64_t length = type.getLength().value_or(0);
  budget.spend(type.length.defaults.count());
  switch (type.kind) {
  case DataType::Kind::Scalar:
    if (isFloat(type.scalar))
      return types.addFloat(getWidth(type.scalar));
    return types.addInteger(getWidth(type.scalar), isSigned(type.scalar));
  case DataType::Kind::Vector:
    return types.addVector(lower(type.element), length);
  case DataType::Kind::Matrix:
  case DataType::Kind::Array:
    return types.addArray(lower(type.element), length, type.getStride(),
                          type.length.defaults);
  case DataType::Kind::Struct: {
    std::vector<readers::DataType::Member> members;
    members.reserve(type.members.size());
    for (const DataType::Member &member : type.members)
      members.push_back({abbreviate(member.name).str(), &lower(member.type),
                         member.offsetBytes});
    return types.addStruct(std::move(members), type.getBytes().value_or(0),
                           abbreviate(type.name));
  }
  case DataType::Kind::Buffer:
    // Its bytes are no integers, or each would become a host value.
    return types.addArray(types.addFloat(8), length, /*strideBytes=*/1,
                          type.length.defaults);
  case DataType::Kind::SubgroupMatrix:
    return types.addSharedMatrix(
        type.holdsBytes ? types.addInteger(8, isSigned(type.element->scalar))
                        : lower(type.element),
        type.rows, type.columns);
  case DataType::Kind::Pointer:
    return types.addHandle();
  case DataType::Kind::Handle:
    return types.addHandle(getTextureShape(type.name));
  }
  llvm_unreachable("unknown kind of type");
}

const readers::DataType &FileCode::lowerDescriptors(const DataType &array) {
  return types.addArray(lower(array.element), array.length.value.value_or(0),
                        {}, array.length.defaults);
}

const readers::DataType &FileCode::lower(const DataType *type) {
  if (!type)
    return types.getVoid();
  if (const readers::DataType *known = lowered.lookup(type))
    return *known;
  const readers::DataType &made = makeType(*type);
  lowered[type] = &made;
  return made;
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

/// Whether `pointer` certainly points within a variable of its own function.
static bool isLocal(const Expression *pointer) {
  while (pointer->kind == Expression::Kind::Member)
    pointer = pointer->operands.front();
  return pointer->kind == Expression::Kind::Address &&
         pointer->variable->space == AddressSpace::Function;
}

static void addAccess(const Expression *pointer, FunctionEffects &effects) {
  if (pointer->type->kind == DataType::Kind::Pointer && !isLocal(pointer))
    effects.addAccess(getSpace(pointer->type->space));
}

void FileCode::survey(const Expression *expression, FunctionEffects &effects) {
  if (!expression)
    return;
  ++effects.size;
  for (const Expression *operand : expression->operands)
    survey(operand, effects);
  switch (expression->kind) {
  case Expression::Kind::Load:
    return addAccess(expression->operands.front(), effects);
  case Expression::Kind::ShortCircuit:
    effects.branches = true;
    return;
  case Expression::Kind::Call:
    return effects.addCallee(getEffects(*expression->function));
  case Expression::Kind::BuiltinCall: {
    Builtin builtin = expression->builtin;
    if (!expression->operands.empty() && builtin >= Builtin::AtomicLoad)
      addAccess(expression->operands.front(), effects);
    if (std::optional<program::Barrier> barrier = getBarrier(builtin))
      effects.addBarrier(*barrier, expression->offset);
    if (accessesTexels(builtin))
      effects.addAccess(Space::Image);
    effects.varies |= builtin == Builtin::Varying;
    effects.usesSubgroup |= builtin >= Builtin::SubgroupBarrier;
    return;
  }
  default:
    return;
  }
}

void FileCode::survey(Statements statements, FunctionEffects &effects) {
  for (const Statement *statement : statements) {
    effects.size += 1 + statement->cases.size();
    effects.branches |= llvm::is_contained(
        {Statement::Kind::If, Statement::Kind::Switch, Statement::Kind::Loop},
        statement->kind);
    survey(statement->value, effects);
    survey(statement->target, effects);
    if (statement->target)
      addAccess(statement->target, effects);
    for (Statements list :
         {statement->body, statement->otherwise, statement->continuing})
      survey(list, effects);
    for (const SwitchCase &choice : statement->cases)
      survey(choice.body, effects);
  }
}

FunctionEffects FileCode::getEffects(const Function &function) {
  if (auto found = surveyed.find(&function); found != surveyed.end())
    return found->second;
  FunctionEffects effects;
  survey(function.body, effects);
  if (function.unread)
    effects.addUnread();
  return surveyed[&function] = effects;
}
