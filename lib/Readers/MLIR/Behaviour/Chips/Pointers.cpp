//===- Pointers.cpp - The pointers of the LLVM dialect --------------------===//

#include "Chips.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Space;
using readers::DataType;
using readers::Reference;
using readers::Scalars;
using Place = Pointers::Place;

/// An access is followed into at most this many objects.
static constexpr size_t maxChoices = 32;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Place Place::after(program::Index step) const {
  Place moved = *this;
  moved.address.path.push_back(step);
  return moved;
}

Place Place::after(int64_t bytes) const {
  Place moved = *this;
  moved.address.offsetBytes += bytes;
  return moved;
}

Scalars Pointers::pointAt(program::ObjectId object) {
  return {reader.builder.constant(object + 1), reader.builder.constant(0, 64)};
}

Scalars Pointers::pointAtAddress(Type type, NodeId address) {
  Scalars pointer = readers::getZeros(reader.builder, reader.getType(type));
  pointer[Offset] = reader.builder.resize(address, 64, /*isSigned=*/false);
  if (pointer.size() > WindowBytes)
    pointer[WindowBytes] = reader.builder.constant(UINT64_MAX, 64);
  return pointer;
}

Scalars Pointers::convert(Type type, ArrayRef<NodeId> pointer) {
  Scalars converted = pointAtAddress(type, reader.builder.constant(0));
  llvm::copy(pointer.take_front(converted.size()), converted.begin());
  return converted;
}

NodeId Pointers::getAddress(ArrayRef<NodeId> pointer) {
  program::Builder &builder = reader.builder;
  // The host may pass any address, and null too.
  NodeId start = builder.select(
      readers::isNonZero(builder, pointer[Tag]),
      builder.add(Opcode::Opaque, 64, pointer[Tag], INT64_MIN + 2),
      builder.constant(0, 64));
  return builder.binary(Opcode::Add, start, pointer[Offset]);
}

bool Pointers::addSteps(Operation *step, program::Address &address) {
  auto op = cast<LLVM::GEPOp>(step);
  program::Builder &builder = reader.builder;
  Type type = op.getElemType();
  if (!isa<LLVM::LLVMPointerType>(op.getBase().getType()) ||
      !isa<LLVM::LLVMPointerType>(op.getType()) || !getBytes(type))
    return false;
  bool isFirst = true;
  for (auto index : op.getIndices()) {
    auto literal = dyn_cast<IntegerAttr>(index);
    if (std::exchange(isFirst, false)) {
      // The first index counts whole elements.
    } else if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
      address.offsetBytes += getMemberOffset(record, literal.getInt());
      type = record.getBody()[literal.getInt()];
      continue;
    } else if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
      type = array.getElementType();
    } else {
      return false;
    }
    program::Index each{noNode, noNode,
                        readers::getSizeConstant(builder, *getBytes(type))};
    if (literal) {
      each.value = builder.constant(literal.getInt(), 64);
    } else {
      // The engine knows more about the index before it is extended.
      Value value = cast<Value>(index);
      Operation *source = value.getDefiningOp();
      if (isa_and_present<LLVM::SExtOp, LLVM::ZExtOp>(source) &&
          source->getOperand(0).getType().isInteger(32))
        value = source->getOperand(0);
      each.form.isSigned =
          value == cast<Value>(index) || isa<LLVM::SExtOp>(source);
      each.value = reader.getScalar(value);
    }
    std::optional<uint64_t> bits = builder.getLiteral(each.value);
    int64_t count =
        bits && each.form.isSigned
            ? llvm::SignExtend64(*bits, builder.getWidth(each.value))
            : int64_t(bits.value_or(0));
    if (bits && llvm::isInt<22>(count) && llvm::isInt<40>(address.offsetBytes))
      address.offsetBytes += count * *getBytes(type);
    else
      address.path.push_back(each);
  }
  return true;
}

NodeId Pointers::getOffset(const Place &place) {
  program::Builder &builder = reader.builder;
  NodeId sum = place.base[Offset];
  for (const program::Index &index : place.address.path)
    if (!index.form.isCheckOnly)
      sum = builder.binary(
          Opcode::Add, sum,
          builder.binary(
              Opcode::Mul, builder.resize(index.value, 64, index.form.isSigned),
              builder.resize(index.strideBytes, 64, /*isSigned=*/false)));
  return readers::combineWith(builder, Opcode::Add, sum,
                              place.address.offsetBytes);
}

Place Pointers::locate(Value pointer) {
  // The last steps stay apart, so that each has its own index and stride.
  constexpr unsigned maxSteps = 8;
  Place place;
  place.addressSpace =
      cast<LLVM::LLVMPointerType>(pointer.getType()).getAddressSpace();
  for (unsigned count = 0; count != maxSteps; ++count) {
    // A cast changes nothing, unless it drops or adds a window.
    if (auto cast = pointer.getDefiningOp<LLVM::AddrSpaceCastOp>();
        cast && reader.getScalars(cast.getArg()).size() ==
                    reader.getScalars(pointer).size()) {
      pointer = cast.getArg();
      continue;
    }
    auto step = pointer.getDefiningOp<LLVM::GEPOp>();
    program::Address earlier;
    if (!step || !addSteps(step, earlier) ||
        !llvm::isInt<40>(earlier.offsetBytes))
      break;
    place.address.offsetBytes += earlier.offsetBytes;
    earlier.path.append(place.address.path);
    place.address.path = std::move(earlier.path);
    pointer = step.getBase();
  }
  place.base = reader.getScalars(pointer);
  return place;
}

/// The pointer whose address `sum` adds `terms` to, or null. Only an address in
/// workgroup memory fits in 32 bits.
static Value findAddressed(Value sum, bool isShared,
                           SmallVectorImpl<Value> &terms, unsigned depth = 0) {
  constexpr unsigned maxDepth = 8;
  Operation *op = sum.getDefiningOp();
  if (depth == maxDepth || !(sum.getType().isInteger(64) ||
                             (isShared && sum.getType().isInteger(32))))
    return nullptr;
  if (isa_and_present<LLVM::PtrToIntOp>(op))
    return op->getOperand(0);
  if (!isa_and_present<LLVM::AddOp, LLVM::TruncOp, LLVM::ZExtOp>(op))
    return nullptr;
  for (auto [index, operand] : llvm::enumerate(op->getOperands()))
    if (Value pointer = findAddressed(operand, isShared, terms, depth + 1)) {
      if (isa<LLVM::AddOp>(op))
        terms.push_back(op->getOperand(1 - index));
      return pointer;
    }
  return nullptr;
}

std::optional<Place> Pointers::locateNumber(Value address,
                                            unsigned addressSpace) {
  bool isShared = addressSpace == SharedSpace;
  SmallVector<Value> terms;
  Value pointer = isa<LLVM::LLVMPointerType>(address.getType())
                      ? address
                      : findAddressed(address, isShared, terms);
  if (!pointer)
    return std::nullopt;
  // A global address is the same as a generic one, but no other is.
  Place place = locate(pointer);
  if (place.addressSpace != addressSpace &&
      std::max(place.addressSpace, addressSpace) > GlobalSpace)
    return std::nullopt;
  for (Value term : terms)
    place = place.after(
        {reader.getScalar(term), noNode, reader.builder.constant(1)});
  return place;
}

Place Pointers::locate(const MemRefView &view, ArrayRef<NodeId> indices,
                       uint32_t count) {
  program::Builder &builder = reader.builder;
  Place place{pointAt(view.object.value_or(0)),
              view.getAddress(builder, indices, count),
              view.space == Space::Workgroup ? SharedSpace : GenericSpace};
  if (!view.object)
    place.base[Tag] = builder.add(Opcode::Unknown, 32, {});
  if (view.windowBytes != noNode) {
    program::Address start;
    start.path.append(view.prefix);
    place.base.append({getOffset({place.base, start}), view.windowBytes});
  }
  return place;
}

Place Pointers::locateRun(const MemRefView &view, ArrayRef<NodeId> indices) {
  Place place = locate(view, indices);
  auto &path = place.address.path;
  llvm::erase_if(
      path, [](const program::Index &index) { return index.form.isCheckOnly; });
  for (program::Index &index : path)
    index.extent = noNode;
  return place;
}

//===----------------------------------------------------------------------===//
// Objects
//===----------------------------------------------------------------------===//

std::optional<program::ObjectId> Pointers::getObject(Value pointer) {
  uint64_t tag =
      reader.builder.getLiteral(reader.getScalars(pointer)[Tag]).value_or(0);
  return tag == 0 ? std::nullopt : std::optional<program::ObjectId>(tag - 1);
}

std::optional<Space> Pointers::getSpace(Value pointer) {
  std::optional<uint64_t> tag =
      reader.builder.getLiteral(reader.getScalars(pointer)[Tag]);
  if (!tag)
    return std::nullopt;
  return tag == 0U ? Space::Buffer : reader.builder.getObject(*tag - 1).space;
}

void Pointers::forEachTag(Type type, ArrayRef<NodeId> scalars,
                          function_ref<void(NodeId)> visit) {
  if (!holdsPointers(type))
    return;
  const DataType &whole = reader.getType(type);
  if (whole.isLarge || scalars.empty() || scalars.size() != whole.widths.size())
    return;
  if (isa<LLVM::LLVMPointerType>(type))
    return visit(scalars[Tag]);
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  for (uint64_t index = 0; whole.getPart(index); ++index)
    forEachTag(array ? array.getElementType()
                     : cast<LLVM::LLVMStructType>(type).getBody()[index],
               readers::extractPart(reader.builder, whole, scalars, index),
               visit);
}

void Pointers::choose(Type type, ArrayRef<NodeId> scalars) {
  forEachTag(type, scalars, [&](NodeId node) {
    std::optional<uint64_t> tag = reader.builder.getLiteral(node);
    if (!tag || !chosen.insert(*tag) || *tag == 0)
      return;
    // An access may turn out to be unread, and must then find it in memory.
    program::Object &object = reader.builder.getObject(*tag - 1);
    object.isExposed |= object.space == Space::Private;
  });
}

void Pointers::noteSelect(Operation *select) {
  Value result = select->getResult(0);
  if (!isa<LLVM::LLVMPointerType>(result.getType()))
    return;
  llvm::SmallSetVector<uint32_t, 2> tags;
  for (Value choice : select->getOperands().drop_front()) {
    NodeId tag = reader.getScalars(choice)[Tag];
    if (std::optional<uint64_t> known = reader.builder.getLiteral(tag))
      tags.insert(*known);
    else if (auto found = selected.find(tag); found != selected.end())
      tags.insert_range(found->second);
    else
      return;
  }
  if (tags.size() <= maxChoices)
    selected[reader.getScalars(result)[Tag]] = std::move(tags);
}

void Pointers::release(Type type, ArrayRef<NodeId> scalars) {
  auto releaseTag = [&](uint32_t tag) {
    if (tag == 0)
      return;
    program::Object &object = reader.builder.getObject(tag - 1);
    object.isExposed = true;
    if (object.space != Space::Private && object.space != Space::Workgroup)
      return;
    hasReleasedLocal = true;
    // A loop may take the address to an access that was read before.
    if (std::exchange(hasTrustedAddress, false))
      readers::touchUnread(reader.builder, object.space,
                           KernelReader::Cause::ChosenPointer);
  };
  forEachTag(type, scalars, [&](NodeId node) {
    if (std::optional<uint64_t> tag = reader.builder.getLiteral(node))
      releaseTag(*tag);
    else
      llvm::for_each(chosen, releaseTag);
  });
}

/// Runs `use` for a pointer that has `tag`, or that has none which is known.
Scalars Pointers::reachTag(const Place &place, std::optional<uint32_t> tag,
                           ArrayRef<uint8_t> widths, Use use,
                           function_ref<void()> miss) {
  program::Builder &builder = reader.builder;
  bool isLocal =
      place.addressSpace == SharedSpace || place.addressSpace == LocalSpace;
  bool isGlobal = place.addressSpace == GlobalSpace;
  if (!tag || (tag == 0U && (isLocal || (hasReleasedLocal && !isGlobal)))) {
    NodeId offset = getOffset(place);
    if (miss)
      miss();
    else
      builder.unread(
          {KernelReader::Cause::ChosenPointer,
           {},
           {/*workgroup=*/!isGlobal, /*buffers=*/!isLocal},
           /*touchesPrivate=*/place.addressSpace != SharedSpace && !isGlobal,
           /*mayHoldHazards=*/false},
          offset);
    Scalars results;
    for (unsigned width : widths)
      results.push_back(builder.add(Opcode::Unknown, width, offset));
    return results;
  }

  Reference target{Reference::Kind::Object, nullptr, place.address,
                   Space::Buffer};
  auto &path = target.address.path;
  if (tag == 0U) {
    hasTrustedAddress |= !isGlobal;
    target.address.base = place.base[Offset];
    target.member = "*";
    return use(target);
  }
  target.address.object = *tag - 1;
  const program::Object &object = builder.getObject(*tag - 1);
  target.space = object.space;
  if (object.space == Space::Buffer)
    target.member = object.name;
  // It takes an index without an extent to have the object's size checked.
  if (builder.getLiteral(place.base[Offset]) != 0U || path.empty())
    path.insert(path.begin(),
                {place.base[Offset], noNode, builder.constant(1)});
  return use(target);
}

/// A tag that is chosen at run time gets a case for each of its values. Where
/// it has only one, as for a pointer that a loop advances, `finish` drops the
/// rest.
Scalars Pointers::reach(const Place &place, ArrayRef<uint8_t> widths, Use use,
                        function_ref<void()> miss) {
  program::Builder &builder = reader.builder;
  std::optional<uint32_t> known = builder.getLiteral(place.base[Tag]);
  if (known || builder.isFull())
    return reachTag(place, known, widths, use, miss);

  SmallVector<program::Builder::Variable> variables;
  for (unsigned width : widths)
    variables.push_back(builder.addVariable(width));
  auto emitCase = [&](std::optional<uint32_t> tag) {
    for (auto [variable, result] :
         llvm::zip(variables, reachTag(place, tag, widths, use, miss)))
      builder.set(variable, result);
  };
  program::Builder::Label done = builder.beginBlock();
  auto tags = llvm::to_vector(chosen.getArrayRef().take_back(maxChoices));
  std::optional<uint32_t> last;
  if (auto found = selected.find(place.base[Tag]); found != selected.end()) {
    tags.assign(found->second.begin(), found->second.end());
    last = tags.pop_back_val();
  }
  for (uint32_t tag : tags) {
    builder.beginIf(
        readers::combineWith(builder, Opcode::Equal, place.base[Tag], tag));
    emitCase(tag);
    builder.exit(done);
    builder.end();
  }
  emitCase(last);
  builder.end();
  Scalars results;
  for (program::Builder::Variable variable : variables)
    results.push_back(builder.get(variable));
  return results;
}

/// The offset into a window has 32 bits. A part outside it reads as zero.
Scalars Pointers::accessWindow(const Place &place, program::Access form,
                               unsigned width, ArrayRef<NodeId> values) {
  program::Builder &builder = reader.builder;
  auto narrow = [&](NodeId value, bool isSigned = false) {
    return builder.resize(value, 32, isSigned);
  };
  NodeId first = readers::combineWith(
      builder, Opcode::Add,
      narrow(builder.binary(Opcode::Sub, place.base[Offset],
                            place.base[WindowStart])),
      place.address.offsetBytes);
  for (const program::Index &index : place.address.path)
    if (!index.form.isCheckOnly)
      first = builder.binary(
          Opcode::Add, first,
          builder.binary(Opcode::Mul, narrow(index.value, index.form.isSigned),
                         narrow(index.strideBytes)));

  Place start{{place.base[Tag], place.base[WindowStart]}, {}, GlobalSpace};
  uint32_t parts = std::exchange(form.parts, 1);
  Scalars read, zero(form.reads(), builder.constant(0, width));
  for (uint32_t part = 0; part != parts; ++part) {
    NodeId at = readers::combineWith(builder, Opcode::Add, first,
                                     uint64_t{part} * form.partBytes);
    NodeId end = readers::combineWith(
        builder, Opcode::Add, builder.resize(at, 64, /*isSigned=*/false),
        form.partBytes - 1);
    read.append(readIf(
        reader, builder.binary(Opcode::LessU, end, place.base[WindowBytes]),
        zero, [&] {
          return access(
              start.after(
                  {at, noNode, builder.constant(1), {/*isSigned=*/false}}),
              form, width,
              parts > 1 && values.size() == parts ? values[part] : values);
        }));
  }
  return read;
}

Scalars Pointers::access(const Place &place, const program::Access &form,
                         unsigned width, ArrayRef<NodeId> values) {
  program::Builder &builder = reader.builder;
  if (place.base.size() > WindowBytes &&
      builder.getLiteral(place.base[WindowBytes]) != UINT64_MAX)
    return accessWindow(place, form, width, values);
  SmallVector<uint8_t> widths(form.reads() ? form.parts : 0, width);
  return reach(place, widths, [&](const Reference &target) {
    if (target.space == Space::Constant && form.writes())
      return reachTag(place, std::nullopt, widths, {}, {});
    program::Access own = form;
    own.member = form.isMemberSigned ? target.member : "";
    own.isMemberSigned = !own.member.empty();
    return builder.access(target.address, own, width, values);
  });
}
