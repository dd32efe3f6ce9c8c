//===- Memory.cpp - Addresses, loads and stores ---------------------------===//

#include "Interpreter.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using mlir::gpu_validation::program::AccessOperands;

bool mlir::gpu_validation::engine::isFlat(const program::Program &program,
                                          const program::Node &node) {
  const program::Access &access = program.getAccess(node);
  const program::Object &object = program.objects[access.object];
  AccessOperands operands(node, access);
  return object.address ||
         (object.blocks.empty() && !access.indices.empty() &&
          llvm::all_of(llvm::seq(access.indices.size()), [&](size_t position) {
            return operands.getExtent(position) == program::noNode;
          }));
}

namespace mlir::gpu_validation::engine::machine {

PageTable::Page &PageTable::find(Key key, Meter &meter) {
  std::unique_ptr<Page> &page = pages[key];
  if (!page) {
    meter.allocate(sizeof(Page) + (4 * sizeof(Key)));
    page = std::make_unique<Page>();
  }
  lastKey = key;
  lastPage = page.get();
  return *page;
}

PageTable::Page &Interpreter::getPage(const Request &request, uint64_t offset) {
  program::ObjectId object = request.access.object;
  Space space = program.objects[object].space;
  uint64_t owner =
      llvm::Make_64(space == Space::Private ? request.lane : 0, object);
  return (isResource(space) ? buffers : variables).get(owner, offset, meter);
}

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

/// An unsigned number past the signed range saturates.
static int64_t readNumber(const Value &value, unsigned width, bool isSigned) {
  return isSigned
             ? value.getSigned(width)
             : int64_t(std::min<uint64_t>(value.getBits(width), INT64_MAX));
}

static int64_t addSaturating(int64_t left, int64_t right) {
  int64_t sum = 0;
  if (llvm::AddOverflow(left, right, sum) == 0)
    return sum;
  return left < 0 ? INT64_MIN : INT64_MAX;
}

static int64_t multiplySaturating(int64_t left, int64_t right) {
  int64_t product = 0;
  if (llvm::MulOverflow(left, right, product) == 0)
    return product;
  return (left < 0) != (right < 0) ? INT64_MIN : INT64_MAX;
}

Occurrence Interpreter::makeIncident(Kind kind, const Request &request,
                                     Basis basis, int64_t number,
                                     int64_t limit) const {
  const Access &access = request.access;
  basis |= spaces[size_t(program.objects[access.object].space)];
  Occurrence occurrence =
      makeIncident(kind, request.id, request.lane, basis, number, limit);
  if (isFlat(program, program[request.id])) {
    occurrence.incident.element = {llvm::divideFloorSigned(
        int64_t(request.offset), int64_t(access.partBytes))};
    return occurrence;
  }
  AccessOperands operands(program[request.id], access);
  for (auto [position, form] : llvm::enumerate(access.indices))
    if (NodeId index = operands.getIndex(position); !form.isCheckOnly)
      occurrence.incident.element.push_back(readNumber(
          rows[index][request.lane], program[index].width, form.isSigned));
  return occurrence;
}

std::optional<int64_t>
Interpreter::getSize(const program::Object &object) const {
  const Node *size = &program[object.bytes];
  if (size->opcode == Opcode::Default)
    size = &program[size->operands[0]];
  if (size->opcode == Opcode::HostValue)
    return experiment.hostValues[size->datum];
  if (size->opcode == Opcode::Constant && size->datum >= 0)
    return size->datum;
  return std::nullopt;
}

/// Works out the offset, or gives up the access and sets what it reads.
bool Interpreter::locate(Request &request) {
  const Access &access = request.access;
  const program::Object &object = program.objects[access.object];
  AccessOperands operands(program[request.id], access);
  unsigned lane = request.lane;
  auto take = [&](NodeId operand) -> const Value & {
    const Value &value = rows[operand][lane];
    use(value, request.id, lane);
    request.basis |= value.getBasis();
    return value;
  };

  // Each buffer of an array of descriptors starts at its own `base`.
  int64_t base = 0, offset = access.offsetBytes;
  std::optional<Occurrence> fault;
  size_t named = 0;
  for (auto [position, form] : llvm::enumerate(access.indices)) {
    const Node &node = program[operands.getIndex(position)];
    const Value &value = take(operands.getIndex(position));
    int64_t largest =
        node.isIndex && form.isSigned ? int64_t(INT32_MAX) : UINT32_MAX;
    if (node.width == 32 && !value.isInexact &&
        (value.number < INT32_MIN || value.number > largest))
      ledger.report(makeIncident(Kind::IndexOverflow, request, value.getBasis(),
                                 value.number, largest));

    int64_t index = readNumber(value, node.width, form.isSigned);
    if (NodeId id = operands.getExtent(position); id != noNode) {
      const Value &length = take(id);
      int64_t extent = readNumber(length, program[id].width, false);
      int64_t last = addSaturating(index, int64_t(form.span) - 1);
      if (!fault && (index < 0 || last >= extent)) {
        fault = makeIncident(Kind::OutOfBounds, request,
                             value.getBasis() | length.getBasis(),
                             index < 0 ? index : last, extent);
        // Of a vector, it is the last element that is named.
        if (!form.isCheckOnly && !isFlat(program, program[request.id]))
          fault->incident.element[named] = fault->incident.number;
      }
    }
    if (form.isCheckOnly)
      continue;
    ++named;
    // A stride in bytes may pass 32 bits where the one in elements does not.
    int64_t stride = take(operands.getStride(position)).number;
    int64_t &sum = object.isDescriptorArray && position == 0 ? base : offset;
    sum = addSaturating(sum, multiplySaturating(index, stride));
  }

  int64_t end =
      addSaturating(offset, multiplySaturating(access.parts, access.partBytes));
  std::optional<int64_t> size = getSize(object);
  request.offset = offset;
  int64_t floor = program.getFloor(access);
  if (!fault && (base < 0 || offset < floor || (size && end > *size))) {
    fault = makeIncident(Kind::OutOfBounds, request, request.basis,
                         offset < floor ? addSaturating(offset, -floor)
                         : base < 0     ? base
                                        : end - 1,
                         size.value_or(0));
    fault->incident.isInBytes = true;
  }
  if (access.alignmentBytes != 0)
    if (uint64_t residue =
            (uint64_t(object.address ? experiment.hostValues[*object.address]
                                     : 0) +
             offset) %
            access.alignmentBytes)
      ledger.report(makeIncident(Kind::Misaligned, request, request.basis,
                                 residue, access.alignmentBytes));
  // No device binds more than 32 bits can count.
  bool isPossible =
      addSaturating(base, end) != INT64_MAX &&
      (object.space != Space::Buffer || !object.binding || end <= UINT32_MAX);
  if (!fault && isPossible) {
    request.offset = base + offset;
    return true;
  }

  Value result = {0, 0, fault ? request.basis : onDoubt};
  // A robust image drops the access, and the host is asked for one.
  if (object.space == Space::Image)
    result.basis |= onData;
  else if (fault && access.reads())
    result.mark = ledger.spoil(*fault);
  else if (fault)
    ledger.report(*fault);
  // The host values that stand for such a read are then as bad as its parts.
  if (access.givesHostValues)
    spaces.fill(onDoubt);
  for (NodeId id = request.id + 1; program[id].opcode == Opcode::Part; ++id)
    rows[id][lane] = result;
  return false;
}

//===----------------------------------------------------------------------===//
// Contents
//===----------------------------------------------------------------------===//

static unsigned getPartWidth(const Access &access) {
  return 8 * std::min(access.partBytes, 8U);
}

/// What a part holds until it is written.
Value Interpreter::getInitial(const Access &access, uint64_t offset) const {
  const program::Object &object = program.objects[access.object];
  if (object.space < Space::Buffer)
    return {};
  unsigned width = getPartWidth(access);
  Basis basis = onData;
  auto member = llvm::partition_point(object.members, [&](const auto &entry) {
    return entry.first + ((program.hostValues[entry.second].width + 7) / 8) <=
           int64_t(offset);
  });
  if (member != object.members.end() &&
      member->first < int64_t(offset + access.partBytes)) {
    if (member->first == int64_t(offset) &&
        program.hostValues[member->second].width == width)
      return Value::fromBits(experiment.hostValues[member->second], width);
    // A piece of a host value is not free to choose.
    basis = onDoubt;
  }
  return invent(offset / access.partBytes, width, basis);
}

Value Interpreter::load(const Request &request, uint64_t offset) {
  const Access &access = request.access;
  const program::Object &object = program.objects[access.object];
  unsigned count = getPartWidth(access) / 8, unwritten = count;
  uint64_t bits = 0, written = 0;
  Value value;
  if (plan.usages[access.object].isWritten) {
    const PageTable::Page *page = nullptr;
    for (unsigned position = 0; position != count; ++position) {
      unsigned within = (offset + position) % PageTable::pageBytes;
      if (!page || within == 0)
        page = &getPage(request, offset + position);
      const PageTable::Byte &byte = page->bytes[within];
      if (!byte.isWritten)
        continue;
      --unwritten;
      written |= uint64_t(0xff) << (8 * position);
      bits |= uint64_t(byte.bits) << (8 * position);
      value.basis |= byte.basis;
      value.mark = ledger.unite(value.mark, byte.mark);
    }
  }
  Basis basis =
      request.basis | contents[access.object] | spaces[size_t(object.space)];
  if (unwritten != 0) {
    Value initial = getInitial(access, offset);
    bits |= initial.number & ~written;
    value.basis |= initial.basis;
    // A mask may yet keep only the bytes that were written.
    if (object.space < Space::Buffer && !object.isZeroed)
      value.mark = ledger.unite(
          value.mark,
          ledger.spoil(makeIncident(Kind::Uninitialized, request,
                                    basis | (written != 0 ? onDoubt : 0))));
  }
  value.number = bits;
  restOn(value, basis);
  return value;
}

void Interpreter::store(const Request &request, uint64_t offset,
                        const Value &value) {
  const Access &access = request.access;
  // Such a store gives a variable its first state again.
  const Node &source = program[program[request.id].operands.back()];
  bool resets = source.opcode == Opcode::Undefined &&
                source.datum == access.object && access.indices.empty();
  PageTable::Page *page = nullptr;
  for (uint64_t position = 0; position != access.partBytes && !meter.isSpent();
       ++position) {
    unsigned within = (offset + position) % PageTable::pageBytes;
    if (!page || within == 0)
      page = &getPage(request, offset + position);
    uint8_t bits = position < 8 ? value.number >> (8 * position) : 0;
    page->bytes[within] = {bits, value.basis, !resets, value.mark};
  }
}

/// Its `number` holds plain bits. There is none if an exchange fails.
std::optional<Value> Interpreter::getValueToStore(const Request &request,
                                                  uint32_t part,
                                                  const Value &old) {
  const Access &access = request.access;
  llvm::ArrayRef<NodeId> operands =
      AccessOperands(program[request.id], access).getValues();
  bool compares = access.kind == Access::Kind::AtomicCompareExchange;
  NodeId source = operands[compares || operands.size() == 1 ? 0 : part];
  unsigned width = program[source].width;
  Value value = rows[source][request.lane];
  value.number = value.getBits(width);
  // A bad value that has reached its use stays only as a doubt.
  if (access.isAtomic() || isResource(program.objects[access.object].space))
    value = {value.number, 0, value.getBasis()};

  if (compares) {
    const Value &expected = rows[operands[1]][request.lane];
    contents[access.object] |= old.getBasis() | expected.getBasis();
    if (old.getBits(width) != expected.getBits(width))
      return std::nullopt;
  } else if (access.kind == Access::Kind::AtomicUpdate) {
    // The function is not known. A sum gives each invocation a number of its
    // own, as a counter does. With a zero, it may be an `and` that clears.
    bool mayClear =
        program[source].opcode == Opcode::Constant && value.number == 0;
    value = {int64_t(value.getBits(width) + old.getBits(width)),
             mayClear ? 0 : old.mark, Basis(value.basis | old.basis | onDoubt)};
  }
  return value;
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// A mask of the bytes from `begin` to `end` that lie in the word at `word`.
static uint8_t maskBytes(uint64_t word, uint64_t begin, uint64_t end) {
  auto below = [&](uint64_t limit) {
    return (1U << (std::clamp(limit, word, word + 4) - word)) - 1;
  };
  return below(end) & ~below(begin);
}

/// Checks one part, and returns the mark that races give to what it reads. What
/// it has `stored` is in doubt if another write may come after it instead.
Mark Interpreter::findRaces(const Request &request, uint64_t offset,
                            Value *stored, bool isTaken) {
  const Access &access = request.access;
  Space space = program.objects[access.object].space;
  auto *detector = llvm::find_if(detectors, [&](const RaceDetector &each) {
    return each.getSpace() == space;
  });
  if (detector == detectors.end() || !plan.usages[access.object].isWritten ||
      isScouting())
    return 0;

  Mark mark = 0;
  RaceDetector::Touch touch = {request.lane,
                               Basis(request.basis | getBasis(request.lane))};
  if (isTaken) {
    touch.serial = ++lastSerial;
    if (auto entry = foreseen.find(touch.serial); entry != foreseen.end())
      for (const Occurrence &race : entry->second)
        mark = ledger.unite(mark, ledger.spoil(race));
  }
  auto report = [&](const RaceDetector::Race &race) {
    Occurrence occurrence = makeIncident(Kind::Race, request, race.basis);
    occurrence.incident.actor = race.later;
    occurrence.incident.other = race.earlier;
    occurrence.incident.storesSameValue = race.storesSameValue;
    occurrence.incident.lacksWait = race.order == Timeline::Order::InFlight;
    occurrence.incident.lacksProxyFence =
        race.order == Timeline::Order::Unfenced;
    if (stored && race.doesEarlierWrite && !race.storesSameValue)
      stored->basis |= onDoubt;
    if (isTaken && race.doesEarlierWrite)
      mark = ledger.unite(mark, ledger.spoil(occurrence));
    else
      ledger.report(occurrence);
    if (race.spoiled != 0 && !isSecondPass) {
      meter.allocate(2 * sizeof(Occurrence));
      lateRaces[race.spoiled].push_back(std::move(occurrence));
    }
  };

  uint64_t partEnd = offset + access.partBytes, begin = offset, end = partEnd;
  if (stored && access.vectorBytes != 0) {
    begin = llvm::alignDown(offset, llvm::PowerOf2Ceil(access.vectorBytes));
    end = std::max(end, begin + access.vectorBytes);
  }
  for (uint64_t word = llvm::alignDown(begin, 4);
       word < end && !meter.isSpent(); word += 4) {
    if (stored) {
      uint64_t bits = stored->number;
      touch.stored = maskBytes(word, offset, partEnd);
      touch.bits = touch.stored == 0   ? 0
                   : word < offset     ? bits << (8 * (offset - word))
                   : word < offset + 8 ? bits >> (8 * (word - offset))
                                       : 0;
    }
    detector->check(
        getPage(request, word).words[word % PageTable::pageBytes / 4],
        {request.id, &access, maskBytes(word, begin, end), stored != nullptr},
        touch, report);
  }
  return mark;
}

void Interpreter::serve(Request &request) {
  const Access &access = request.access;
  unsigned lane = request.lane;
  if (access.isAtomic() || isResource(program.objects[access.object].space))
    for (NodeId value : AccessOperands(program[request.id], access).getValues())
      use(rows[value][lane], request.id, lane);
  bool isInBounds = locate(request);
  // A store that is out of bounds may land anywhere in its object.
  if (access.writes())
    contents[access.object] |=
        isInBounds || program.objects[access.object].space == Space::Image
            ? request.basis
            : onDoubt;
  if (!isInBounds)
    return;

  NodeId next = request.id + 1;
  for (uint32_t part = 0; part != access.parts && !meter.isSpent(); ++part) {
    uint64_t offset = request.offset + (uint64_t(part) * access.partBytes);
    const Node &node = program[next];
    bool isTaken = node.opcode == Opcode::Part && node.datum == part;
    Value old;
    if (isTaken || (access.writes() && !access.overwrites()))
      old = load(request, offset);
    std::optional<Value> stored;
    if (access.writes())
      stored = getValueToStore(request, part, old);
    Mark races =
        findRaces(request, offset, stored ? &*stored : nullptr, isTaken);
    if (stored)
      store(request, offset, *stored);
    if (!isTaken)
      continue;
    Value &result = rows[next++][lane];
    result = Value::fromBits(old.number, node.width);
    result.basis = old.basis;
    result.mark = ledger.unite(old.mark, races);
  }
  // A weak exchange may always fail.
  if (access.isWeak && program[next].opcode == Opcode::Part)
    rows[next][lane] = invent(1, 1, onDoubt);
}

void Interpreter::runAccess(NodeId id) {
  const Access &access = program.getAccess(program[id]);
  if (access.isAtomic())
    for (RaceDetector &detector : detectors)
      detector.passAtomic(access, program[id + 1].opcode == Opcode::Part);
  size_t cost = llvm::SaturatingMultiply<size_t>(
      access.parts,
      llvm::divideCeil(std::max(access.partBytes, access.vectorBytes), 8));
  auto serveLane = [&](unsigned lane) {
    Request request = {id, access, lane};
    if (meter.spend(cost))
      serve(request);
  };
  if (!access.isCooperative()) {
    llvm::for_each(active, serveLane);
    return;
  }
  checkCooperation(id, access.madeBy);
  forEachTeam(access.madeBy, [&](Lanes team, unsigned, unsigned) {
    serveLane(team.front());
    for (NodeId part = id + 1; program[part].opcode == Opcode::Part; ++part)
      for (unsigned lane : team.drop_front())
        rows[part][lane] = rows[part][team.front()];
  });
}

} // namespace mlir::gpu_validation::engine::machine
