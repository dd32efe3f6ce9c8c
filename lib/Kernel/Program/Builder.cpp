//===- Builder.cpp - How readers make a program ---------------------------===//
//
// The builder checks what a reader gives it, and writes it down as a draft.
//
//===----------------------------------------------------------------------===//

#include "BuilderState.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation::program;
using llvm::ArrayRef;
using mlir::gpu_validation::Defaults;

/// The number of nodes and calls from which no more should be inlined.
constexpr size_t fullSize = 200'000;

Builder::Builder() : state(std::make_unique<State>()) {
  state->draft.program.nodes.reserve(256);
  state->append(Opcode::None);
  beginBlock();
}

Builder::~Builder() = default;

void Builder::setPlace(uint64_t place) { state->origin.place = place; }

void Builder::enterCall(llvm::StringRef callee) {
  std::vector<Call> &calls = state->draft.program.calls;
  calls.push_back({state->origin, callee.str()});
  state->origin.call = calls.size();
}

void Builder::leaveCall() {
  if (state->origin.call != 0)
    state->origin = state->draft.program.calls[state->origin.call - 1].origin;
}

bool Builder::isFull() const {
  const Program &program = state->draft.program;
  return program.nodes.size() + program.calls.size() + program.objects.size() +
             state->folded >=
         fullSize;
}

HostValueId Builder::addHostValue(HostValue value) {
  value.width = getLegalWidth(value.width);
  state->draft.program.hostValues.push_back(std::move(value));
  return state->draft.program.hostValues.size() - 1;
}

ObjectId Builder::addObject(Object object) {
  if (object.origin == Origin())
    object.origin = state->origin;
  state->draft.program.objects.push_back(std::move(object));
  return state->draft.program.objects.size() - 1;
}

Object &Builder::getObject(ObjectId object) {
  return state->draft.program.objects[object];
}

void Builder::describeScalars(ObjectId buffer, ScalarFinder find) {
  state->draft.scalarFinders.try_emplace(buffer, std::move(find));
}

NodeId Builder::measureElement(ObjectId array, NodeId index,
                               HostValue measure) {
  auto &measures = state->draft.measures;
  auto [entry, isNew] = state->measures.try_emplace(
      {array, measure.kind, measure.dimension}, measures.size());
  if (isNew)
    measures.emplace_back(array, std::move(measure));
  return add(Opcode::Opaque, 32, index, drafted::firstMeasure + entry->second);
}

NodeId Builder::constant(uint64_t bits, unsigned width) {
  return state->draft.getConstant(bits, getLegalWidth(width));
}

NodeId Builder::indexConstant(int64_t value) {
  return state->draft.getLeaf(Opcode::Constant, 32, value, /*isIndex=*/true);
}

llvm::SmallVector<uint32_t, 2> Builder::addConstants(const Defaults &defaults) {
  std::vector<SpecConstant> &constants = state->draft.program.constants;
  llvm::SmallVector<uint32_t, 2> indices;
  for (SpecConstant &constant : defaults.getConstants()) {
    auto [entry, isNew] = state->constantIndices.try_emplace(
        constant.spell() + "=" + std::to_string(constant.value),
        constants.size());
    if (isNew)
      constants.push_back(std::move(constant));
    indices.push_back(entry->second);
  }
  return indices;
}

NodeId Builder::defaultOf(const Defaults &defaults, uint64_t bits,
                          unsigned width) {
  NodeId value = constant(bits, width);
  if (defaults.none())
    return value;
  llvm::SmallVector<uint32_t, 2> indices = addConstants(defaults);
  NodeId &known = state->defaults[indices];
  if (known != noNode && state->draft[known].operands[0] == value)
    return known;
  auto &sets = state->draft.program.defaults;
  if (known == noNode)
    sets.push_back(std::move(indices));
  int64_t index = known == noNode ? sets.size() - 1 : state->draft[known].datum;
  known = state->append(Opcode::Default, getWidth(value), value, index);
  state->defaultBits[known] = state->draft[value].datum;
  return known;
}

NodeId Builder::position(Position position) {
  return state->draft.getLeaf(Opcode::Position, 32, int64_t(position));
}

NodeId Builder::hostValue(HostValueId value) {
  const std::vector<HostValue> &values = state->draft.program.hostValues;
  if (value >= values.size())
    return state->unknown(32);
  return state->draft.getLeaf(Opcode::HostValue, values[value].width, value);
}

NodeId Builder::undefined(unsigned width) {
  return state->draft.getLeaf(Opcode::Undefined, getLegalWidth(width), -1);
}

NodeId Builder::unwritten(unsigned width) {
  if (!state->lostVariable)
    state->lostVariable = addObject({Space::Private, ""});
  return state->draft.getLeaf(Opcode::Undefined, getLegalWidth(width),
                              *state->lostVariable);
}

NodeId Builder::globalId(unsigned axis) {
  if (axis > 2)
    return state->unknown(32);
  auto along = [&](Position x) {
    return position(Position(uint8_t(x) + axis));
  };
  NodeId group = along(Position::GroupX);
  NodeId first = binary(Opcode::Mul, group, along(Position::SizeX));
  return binary(Opcode::Add, first, along(Position::LocalX));
}

NodeId Builder::localIndex() {
  NodeId index = position(Position::LocalZ);
  for (auto [size, id] : {std::pair(Position::SizeY, Position::LocalY),
                          std::pair(Position::SizeX, Position::LocalX)}) {
    index = binary(Opcode::Mul, index, position(size));
    index = binary(Opcode::Add, index, position(id));
  }
  return index;
}

/// The bits of `node`, if they follow from constants and defaults.
static std::optional<uint64_t> foldDefaults(const Builder &builder,
                                            const Node &node) {
  if (node.opcode == Opcode::Opaque || !isPure(node.opcode))
    return std::nullopt;
  std::optional<uint64_t> first = builder.getConstant(node.operands.front());
  if (!first)
    return std::nullopt;
  if (node.opcode == Opcode::Select)
    return builder.getConstant(node.operands[*first ? 1 : 2]);
  std::optional<uint64_t> last = builder.getConstant(node.operands.back());
  if (!last || isPoison(node, *first, *last))
    return std::nullopt;
  return fold(node.opcode, node.width, builder.getWidth(node.operands[0]),
              *first, *last);
}

NodeId Builder::add(Opcode opcode, unsigned width, ArrayRef<NodeId> operands,
                    int64_t datum, bool isIndex) {
  bool isResize = opcode == Opcode::ExtendU || opcode == Opcode::ExtendS ||
                  opcode == Opcode::Truncate;
  if (isResize && operands.size() == 1 && state->isValue(operands[0]) &&
      getWidth(operands[0]) == width)
    return operands[0];

  Node node = {opcode, uint8_t(width), isIndex, {}, datum, state->origin};
  if (opcode == Opcode::Unknown || opcode == Opcode::Use)
    node.operands = state->keepValues(operands);
  else
    node.operands.assign(operands.begin(), operands.end());
  if (opcode == Opcode::Use || opcode == Opcode::ForwardStep ||
      opcode == Opcode::ClaimLanes || opcode == Opcode::Cooperate)
    node.width = 0;
  if (width > 64 || !isWellFormedOperation(state->draft.program, node))
    return state->unknown(width, operands);

  if (NodeId simpler = findSimpler(state->draft, node)) {
    ++state->folded;
    return simpler;
  }
  if (!state->defaultBits.empty())
    if (std::optional<uint64_t> bits = foldDefaults(*this, node))
      state->defaultBits[state->draft.size()] = *bits;
  return state->draft.append(std::move(node));
}

NodeId Builder::binary(Opcode opcode, NodeId left, NodeId right, bool isIndex) {
  unsigned width = getWidth(state->isValue(left) ? left : right);
  return add(opcode, isComparison(opcode) ? 1 : width, {left, right}, 0,
             isIndex);
}

NodeId Builder::select(NodeId condition, NodeId ifTrue, NodeId ifFalse) {
  return add(Opcode::Select, getWidth(ifTrue), {condition, ifTrue, ifFalse});
}

void Builder::useIfPartial(NodeId value) {
  if (!state->isValue(value))
    return;
  const Node node = state->draft[value];
  // The dividend is of no account unless its sign is.
  if (isDivision(node.opcode) && !needsNonNegativeOperands(node))
    value = binary(node.opcode, constant(1, node.width), node.operands[1],
                   node.isIndex);
  if (isDivision(node.opcode) || node.opcode == Opcode::Shuffle)
    add(Opcode::Use, 0, value);
}

NodeId Builder::invert(NodeId value) {
  return binary(Opcode::Xor, value, constant(UINT64_MAX, getWidth(value)));
}

NodeId Builder::resize(NodeId value, unsigned width, bool isSigned) {
  Opcode extension = isSigned ? Opcode::ExtendS : Opcode::ExtendU;
  return add(width < getWidth(value) ? Opcode::Truncate : extension, width,
             value);
}

NodeId Builder::reduce(Reduction reduction, NodeId value, NodeId cluster) {
  value = state->orUnknown(value);
  if (cluster != noNode)
    cluster = state->orUnknown(cluster);
  std::vector<Reduction> &reductions = state->draft.program.reductions;
  reductions.push_back(reduction);
  return state->append(Opcode::Reduce, getWidth(value), {value, cluster},
                       reductions.size() - 1);
}

unsigned Builder::getWidth(NodeId value) const {
  return state->isValue(value) ? state->draft[value].width : 0;
}

std::optional<uint64_t> Builder::getConstant(NodeId value) const {
  if (!state->isValue(value))
    return std::nullopt;
  const Node &node = state->draft[value];
  if (node.opcode == Opcode::Constant)
    return node.datum & llvm::maskTrailingOnes<uint64_t>(node.width);
  auto found = state->defaultBits.find(value);
  if (found == state->defaultBits.end())
    return std::nullopt;
  return found->second;
}

std::optional<uint64_t> Builder::getLiteral(NodeId value) const {
  return state->isValue(value) ? state->draft.getBits(value) : std::nullopt;
}

llvm::SmallVector<NodeId, 4> Builder::access(const Address &address,
                                             Access form, unsigned width,
                                             ArrayRef<NodeId> values) {
  Program &program = state->draft.program;
  llvm::SmallVector<NodeId, 4> results;
  uint32_t resultCount = (form.reads() ? form.parts : 0) + form.isWeak;
  if (form.parts == 0)
    return results;
  bool isIndirect = address.base != noNode;
  if ((!isIndirect && address.object >= program.objects.size()) ||
      form.partBytes == 0) {
    unread({Unread::Cause::Malformed}, values);
    results.assign(resultCount, state->unknown(width));
    return results;
  }

  form.object = address.object;
  form.offsetBytes = address.offsetBytes;
  form.variable = address.variable;
  form.indices.clear();
  llvm::SmallVector<NodeId, 8> operands;
  if (isIndirect) {
    form.indices.emplace_back();
    operands = {state->orUnknown(address.base, 64), noNode, constant(1)};
  }
  for (const Index &index : address.path) {
    form.indices.push_back(index.form);
    bool lacksStride = index.form.isCheckOnly && index.strideBytes == noNode;
    operands.append(
        {state->orUnknown(index.value),
         index.extent ? state->orUnknown(index.extent) : noNode,
         lacksStride ? noNode : state->orUnknown(index.strideBytes)});
  }
  if (takesValues(form, values.size()))
    for (NodeId value : values)
      operands.push_back(state->isValue(value) ? value : state->unknown(width));
  else if (form.writes())
    operands.append(form.kind == Access::Kind::AtomicCompareExchange ? 2 : 1,
                    state->unknown(width, values));

  NodeId id = state->append(isIndirect ? drafted::indirect : Opcode::Access, 0,
                            operands, program.accesses.size());
  for (uint32_t index = 0; index < resultCount; ++index)
    results.push_back(state->append(
        Opcode::Part, index < form.parts ? getLegalWidth(width) : 1, id,
        index));
  program.accesses.push_back(std::move(form));
  return results;
}

void Builder::checkIndex(Index index, std::optional<ObjectId> descriptors) {
  if (std::optional<uint64_t> bits = getLiteral(index.value)) {
    if (index.form.isSigned)
      bits = llvm::SignExtend64(*bits, getWidth(index.value));
    if (*bits < getLiteral(index.extent).value_or(0))
      return;
  }
  if (!descriptors && !state->indexedValue) {
    state->indexedValue = addObject({Space::Private, ""});
    getObject(*state->indexedValue).isZeroed = true;
  }
  if (index.strideBytes == noNode)
    index.strideBytes = constant(4);
  Address address{descriptors ? *descriptors : *state->indexedValue, {index}};
  add(Opcode::Use, 0, access(address, {Access::Kind::Read}, 32));
}

void Builder::barrier(Barrier barrier) {
  std::vector<Barrier> &barriers = state->draft.program.barriers;
  state->append(Opcode::Barrier, 0, {}, barriers.size());
  barriers.push_back(std::move(barrier));
}

void Builder::sync(Sync step, NodeId number, NodeId id) {
  std::vector<Sync> &syncs = state->draft.program.syncs;
  auto toWord = [&](NodeId value) {
    return value == noNode ? noNode : resize(value, 32, /*isSigned=*/false);
  };
  state->append(Opcode::Sync, 0, {toWord(id), toWord(number)}, syncs.size());
  syncs.push_back(step);
}

void Builder::sync(Sync step, NodeId number, const Address &address) {
  Access form = {Access::Kind::Read};
  form.partBytes = form.alignmentBytes = 8;
  if (step.kind == Sync::Kind::Initialize) {
    form.kind = Access::Kind::Write;
    access(address, form, 64, constant(0, 64));
  } else {
    add(Opcode::Use, 0, access(address, form, 64));
  }
  NodeId offset = constant(address.offsetBytes);
  for (const Index &index : address.path)
    if (!index.form.isCheckOnly)
      offset = binary(
          Opcode::Add, offset,
          binary(Opcode::Mul, resize(index.value, 32, index.form.isSigned),
                 resize(index.strideBytes, 32, /*isSigned=*/false)));
  step.object = address.object;
  sync(step, number, offset);
}

void Builder::unread(Unread code, ArrayRef<NodeId> inputs) {
  std::vector<Unread> &unread = state->draft.program.unread;
  state->append(Opcode::Unread, 0, state->keepValues(inputs), unread.size());
  unread.push_back(std::move(code));
}

Builder::Variable Builder::addVariable(unsigned width) {
  state->draft.variables.push_back({getLegalWidth(width)});
  return {uint32_t(state->draft.variables.size() - 1)};
}

NodeId Builder::get(Variable variable) {
  const std::vector<DraftVariable> &variables = state->draft.variables;
  if (variable.id >= variables.size())
    return state->unknown(32);
  return state->append(drafted::get, variables[variable.id].width, {},
                       variable.id);
}

void Builder::set(Variable variable, NodeId value) {
  if (variable.id >= state->draft.variables.size())
    return;
  DraftVariable &target = state->draft.variables[variable.id];
  value = state->orUnknown(value, target.width);
  // The empty node gives the store a position.
  target.stores.push_back({state->append(Opcode::None), value});
}

void Builder::reset(ObjectId object) {
  const std::vector<Object> &objects = state->draft.program.objects;
  if (object < objects.size() && objects[object].space == Space::Private)
    state->append(drafted::reset, 0, {}, object);
}
