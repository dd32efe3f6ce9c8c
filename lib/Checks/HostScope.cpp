//===- HostScope.cpp - What the terms of formulas mean for one kernel -----===//

#include "gpu-validation/Checks/HostScope.h"
#include "Dispatches.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::HostValue;
using Term = Formula::Kind;

ValueType::ValueType(const HostValue &value)
    : isSigned(value.kind == HostValue::Kind::Scalar && value.isSigned &&
               value.width != 1),
      // An extent is passed as a signed number, and is not negative.
      width(value.width - (value.kind == HostValue::Kind::Extent ? 1 : 0)) {}

std::optional<ValueType> ValueType::parse(StringRef name) {
  ValueType type;
  type.isSigned = name.consume_front("i");
  if ((!type.isSigned && !name.consume_front("u")) ||
      name.getAsInteger(10, type.width) || type.width < 1 || type.width > 64)
    return std::nullopt;
  return type;
}

std::string ValueType::getName() const {
  return (isSigned ? "i" : "u") + std::to_string(width);
}

Formula ValueType::getLowerLimit(const Formula &term) const {
  return Formula::get(Term::AtLeast,
                      {term, isSigned ? llvm::minIntN(width) : 0});
}

Formula ValueType::getUpperLimit(const Formula &term) const {
  return Formula::get(
      Term::Less,
      {term, Formula::get(Term::ShiftLeft, {1, width - (isSigned ? 1 : 0)})});
}

Formula
gpu_validation::replaceTerms(const Formula &formula,
                             function_ref<Formula(const Formula &)> replace) {
  if (formula.getOperands().empty())
    return formula.isTerm() ? replace(formula) : formula;
  std::vector<Formula> operands;
  for (const Formula &operand : formula.getOperands())
    operands.push_back(replaceTerms(operand, replace));
  return Formula::get(formula.getKind(), std::move(operands));
}

std::set<Formula> gpu_validation::getTerms(ArrayRef<Formula> formulas) {
  std::set<Formula> terms;
  for (const Formula &formula : formulas)
    formula.forEachTerm([&](const Formula &term) { terms.insert(term); });
  return terms;
}

static Formula getSizeTerm(std::string name) {
  return Formula::getTerm(Term::Bytes, {std::move(name)});
}

/// An element of an array of descriptors is known by the name of its array. Its
/// index may have a subscript too, as in `tiles[slots[2]]`.
static StringRef dropSubscript(StringRef name) {
  return name.ends_with("]") ? name.split('[').first : name;
}

HostScope::HostScope(const Kernel &kernel, const Specialization &constants)
    : kernel(kernel), program(kernel.behaviour->program) {
  addObjects();
  addValues();
  addConstants(constants);
  for (const DataBlock *block : getBlocks(kernel)) {
    SmallVector<std::string> names = {block->name};
    if (!block->qualifier.empty())
      names.push_back(block->qualifier);
    if (block->binding)
      names.push_back(
          formatBinding(block->binding->first, block->binding->second));
    addPlacements(block->type, names, 0,
                  kernel.behaviour->locate(block->place));
  }
}

void HostScope::addName(Sort sort, StringRef name, const Formula &meaning) {
  auto [entry, isNew] = meanings.try_emplace({sort, name.str()}, meaning);
  if (!isNew && entry->second != meaning)
    entry->second.reset();
}

void HostScope::addObjects() {
  // The engine, too, numbers only buffers that share a name within a space.
  std::map<std::pair<program::Space, StringRef>, unsigned> uses;
  auto isBound = [&](const program::Object &object) {
    return program::isResource(object.space) || object.binding ||
           object.isDescriptorArray ||
           program[object.bytes].opcode == program::Opcode::HostValue;
  };
  for (const program::Object &object : program.objects)
    uses[{object.space, object.name}] += isBound(object) ? 1 : 0;
  for (const program::Object &object : program.objects) {
    std::string &own = objectNames.emplace_back();
    if (!isBound(object))
      continue;
    own = object.binding &&
                  (object.name.empty() || uses[{object.space, object.name}] > 1)
              ? formatBinding(object.binding->first, object.binding->second)
              : object.name;
    SmallVector<std::string, 3> names = getNames(object, kernel);
    names.push_back(own);
    llvm::append_range(names, object.aliases);
    for (const std::string &name : names)
      addName(Sort::Resource, dropSubscript(name),
              getSizeTerm(dropSubscript(own).str()));
    if (const Argument *memref = findArgument(own))
      addPlacement(Sort::Stride, names,
                   {memref->elementBytes, nullptr, memref->location});
  }
  // A resource that the kernel binds and never touches may have no object.
  for (const Binding &binding : kernel.needs.bindings) {
    std::string number = formatBinding(binding.set, binding.binding);
    if (meanings.count({Sort::Resource, number}) != 0)
      continue;
    const Formula *named = lookup({Sort::Resource, binding.name});
    Formula own =
        named ? *named
              : getSizeTerm(binding.name.empty() ? number : binding.name);
    addName(Sort::Resource, number, own);
    if (!binding.name.empty())
      addName(Sort::Resource, binding.name, own);
  }
  for (const program::Access &access : program.accesses)
    if (!access.member.empty())
      addName(Sort::Contents, access.member, getSizeTerm(access.member));
}

void HostScope::addValues() {
  for (const HostValue &value : program.hostValues) {
    Term kind = Term::Value;
    if (value.kind == HostValue::Kind::Bytes)
      kind = Term::Bytes;
    else if (value.measure == HostValue::Measure::Descriptors)
      kind = Term::Length;
    else if (value.measure == HostValue::Measure::Texels)
      kind =
          std::array{Term::Width, Term::Height, Term::Depth}[value.dimension];
    if (kind == Term::Value) {
      terms.push_back(Formula::getTerm(kind, {value.uniqueName}));
      continue;
    }
    if (meanings.count({Sort::Resource, value.name}) == 0)
      addName(Sort::Resource, value.name, getSizeTerm(value.name));
    terms.push_back(bindTerm(Formula::getTerm(kind, {value.name})));
  }
  for (auto [id, object] : llvm::enumerate(program.objects))
    if (const program::Node &size = program[object.bytes];
        size.opcode == program::Opcode::HostValue &&
        program.hostValues[size.datum].kind == HostValue::Kind::Bytes)
      terms[size.datum] = getSize(id);
  for (auto [id, value] : llvm::enumerate(program.hostValues)) {
    values.emplace(terms[id], id);
    for (const std::string &name : value.getNames())
      addName(Sort::Value, name, terms[id]);
  }
}

void HostScope::addConstants(const Specialization &constants) {
  for (const auto &[key, text] : constants)
    if (int64_t number = 0; llvm::to_integer(text, number, 10))
      addName(Sort::Constant, key, number);
  for (const SpecConstant &constant : program.constants) {
    std::string key =
        constant.id ? std::to_string(*constant.id) : constant.name;
    Formula term = Formula::getTerm(Term::Spec, {key, constant.name});
    addName(Sort::Constant, key, term);
    if (!constant.name.empty())
      addName(Sort::Constant, constant.name, term);
  }
}

void HostScope::addPlacement(Sort sort, ArrayRef<std::string> names,
                             const Placement &placement) {
  for (const std::string &name : names) {
    addName(sort, name, placement.bytes);
    placements.emplace(Name(sort, name), placement);
  }
}

/// `offsetBytes` counts from the start of the block, or of an array's element.
void HostScope::addPlacements(const Field &field, ArrayRef<std::string> names,
                              int64_t offsetBytes, Location location) {
  if (field.kind == Field::Kind::Array) {
    addPlacement(Sort::Stride, names, {field.strideBytes, &field, location});
    if (field.parts.front().kind == Field::Kind::Struct)
      addPlacements(field.parts.front(), names, 0, location);
  }
  if (field.kind != Field::Kind::Struct)
    return;
  for (const Field &member : field.parts) {
    SmallVector<std::string> paths = {member.name};
    for (const std::string &name : names)
      paths.push_back(name + "." + member.name);
    addPlacement(Sort::Offset, paths,
                 {offsetBytes + member.offsetBytes, &field, location});
    // A buffer stands for the array that fills it.
    if (member.kind == Field::Kind::Array &&
        (member.length == 0 || field.parts.size() == 1))
      llvm::append_range(paths, names);
    llvm::sort(paths);
    paths.erase(llvm::unique(paths), paths.end());
    addPlacements(member, paths, offsetBytes + member.offsetBytes, location);
  }
}

SmallVector<HostScope::Name, 2> HostScope::getNeededNames(const Formula &term) {
  Sort sort = Sort::Resource;
  switch (term.getKind()) {
  case Term::Spec:
    return {{Sort::Constant, term.getNames().front()}};
  case Term::Value:
    sort = Sort::Value;
    break;
  case Term::Highest:
  case Term::Lowest:
  case Term::Distinct:
    sort = Sort::Contents;
    break;
  case Term::Offset:
    sort = Sort::Offset;
    break;
  case Term::Stride:
    sort = Sort::Stride;
    break;
  default:
    break;
  }
  SmallVector<Name, 2> names;
  for (StringRef name : term.getNames())
    names.emplace_back(sort,
                       sort == Sort::Resource ? dropSubscript(name) : name);
  return names;
}

std::vector<HostScope::Name> HostScope::getKnownNames() const {
  std::vector<Name> names;
  for (const auto &[name, meaning] : meanings) {
    if (meaning)
      names.push_back(name);
    if (meaning && name.first == Sort::Resource)
      names.emplace_back(Sort::Contents, name.second);
  }
  return names;
}

const Formula *HostScope::lookup(const Name &name) const {
  auto found = meanings.find(name);
  if (found == meanings.end() && name.first == Sort::Contents)
    return lookup({Sort::Resource, name.second});
  return found != meanings.end() && found->second ? &*found->second : nullptr;
}

bool HostScope::knows(const Formula &formula) const {
  return llvm::all_of(getTerms(formula), [&](const Formula &term) {
    return llvm::all_of(getNeededNames(term),
                        [&](const Name &name) { return lookup(name); });
  });
}

Formula HostScope::bindTerm(const Formula &term) const {
  std::vector<std::string> names;
  for (auto [name, given] : llvm::zip(getNeededNames(term), term.getNames())) {
    const Formula *meaning = lookup(name);
    if (name.first != Sort::Resource && name.first != Sort::Contents)
      return meaning ? *meaning : term;
    names.push_back(meaning ? meaning->getNames().front() +
                                  given.substr(name.second.size())
                            : given);
  }
  llvm::sort(names);
  return names.empty() ? term : Formula::getTerm(term.getKind(), names);
}

Formula HostScope::bind(const Formula &formula) const {
  return replaceTerms(formula,
                      [&](const Formula &term) { return bindTerm(term); });
}

Formula HostScope::bindPositions(const Formula &formula) const {
  return replaceTerms(formula, [&](const Formula &term) {
    if (term.getKind() == Term::Groups)
      return term;
    std::vector<std::string> names;
    for (const std::string &name : term.getNames()) {
      for (auto [id, value] : llvm::enumerate(program.hostValues))
        if (value.argument && value.getNames().back() == name)
          return terms[id];
      // What the kernel does not have is the host's own.
      names.push_back("%" + name);
      for (const std::string &own : objectNames)
        if (const Argument *buffer = findArgument(own);
            buffer && name == "arg" + std::to_string(buffer->index))
          names.back() = own;
    }
    llvm::sort(names);
    return Formula::getTerm(term.getKind(), names);
  });
}

std::optional<program::HostValueId>
HostScope::findValue(const Formula &term) const {
  auto found = values.find(term);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::optional<program::ObjectId> HostScope::findObject(StringRef name) const {
  auto found = llvm::find(objectNames, name);
  if (found == objectNames.end() || name.empty())
    return std::nullopt;
  return found - objectNames.begin();
}

const Argument *HostScope::findArgument(StringRef name) const {
  if (std::optional<program::ObjectId> id = findObject(name))
    for (const Argument &argument : kernel.arguments)
      if (argument.kind == Argument::Kind::Buffer &&
          program.objects[*id].binding ==
              std::pair(argument.set, argument.binding))
        return &argument;
  return nullptr;
}

std::optional<int64_t> HostScope::findDefault(const Formula &term) const {
  if (term.getKind() == Term::Spec)
    for (const SpecConstant &constant : program.constants)
      if (term.getNames().front() ==
          (constant.id ? std::to_string(*constant.id) : constant.name))
        return constant.value;
  return std::nullopt;
}

Formula HostScope::getSize(program::ObjectId id) const {
  return getSizeTerm(objectNames[id]);
}

const HostScope::Placement *
HostScope::findPlacement(const Formula &term) const {
  if (term.getKind() != Term::Offset && term.getKind() != Term::Stride)
    return nullptr;
  Name name = getNeededNames(term).front();
  return lookup(name) ? &placements.at(name) : nullptr;
}
