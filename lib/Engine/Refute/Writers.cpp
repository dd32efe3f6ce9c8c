//===- Writers.cpp - What a read finds in a scenario ----------------------===//

#include "Engine/Budgets.h"
#include "Scenario.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

const Scenario::Footprint &Scenario::getFootprint(const Event &write) {
  if (auto known = footprints.find(&write); known != footprints.end())
    return *known->second;
  auto footprint = std::make_shared<Footprint>();
  writesSeen += trace->algebra.lanes.size();
  // A lane whose address is unknown may hide the write of any other.
  for (unsigned lane = 0; lane != trace->algebra.lanes.size() &&
                          footprint->elsewhere != Truth::Unknown;
       ++lane) {
    if (runs(write, lane) == Truth::No)
      continue;
    if (Evaluation address = evaluate(write.value, lane))
      footprint->lanes.emplace_back(address.number, lane);
    else
      footprint->elsewhere = std::min(footprint->elsewhere, address.truth);
  }
  llvm::sort(footprint->lanes);
  return *footprints.try_emplace(&write, std::move(footprint)).first->second;
}

Writer Scenario::findWriter(const Symbol &load, unsigned lane) {
  bool isPrivate = trace->program.objects[load.datum].space == Space::Private;
  Evaluation address = evaluate(load.operands[0], lane);
  Writer writer;
  for (uint32_t index :
       llvm::reverse(ArrayRef(trace->histories[load.datum])
                         .take_front(load.operands[2].rest[0]))) {
    const Event &event = trace->events[index];
    ++trace->steps;
    if (++writesSeen > budget::writesSeen)
      return {Truth::Unknown};
    if (event.kind == Event::Kind::Forget) {
      bool isFirstTurn = trace->program[event.node].opcode == Opcode::Loop &&
                         holds(event.iteration->counter, lane) == Truth::No;
      bool speaksForAll =
          event.guard.hasUniformFacts() && event.guard.mask[lane];
      if (isFirstTurn || ((isPrivate || speaksForAll) &&
                          holds(event.guard, lane) == Truth::No))
        continue;
      return {Truth::Unknown};
    }
    const Access &access = trace->getAccess(event);
    if (isReset(trace->program, trace->program[event.node])) {
      Truth truth = runs(event, lane);
      if (truth == Truth::No)
        continue;
      return {truth == Truth::Yes ? Truth::No : Truth::Unknown};
    }
    if (!access.overwrites()) {
      writer.isUpdated = true;
      continue;
    }
    if (!address)
      return {address.truth};
    const Footprint &footprint = getFootprint(event);
    int64_t bytes = int64_t(access.parts) * access.partBytes;
    for (auto candidate = llvm::lower_bound(
             footprint.lanes, std::pair(address.number - bytes + 1, 0U));
         candidate != footprint.lanes.end() &&
         candidate->first < address.number + load.operands[1].rest[0];
         ++candidate) {
      auto [start, other] = *candidate;
      if (isPrivate && other != lane)
        continue;
      bool isExact = access.partBytes == load.operands[1].rest[0] &&
                     (address.number - start) % access.partBytes == 0;
      return {
          isExact ? runs(event, other) : Truth::Unknown, &event, other,
          static_cast<unsigned>((address.number - start) / access.partBytes),
          writer.isUpdated};
    }
    if (footprint.elsewhere != Truth::Yes)
      return {footprint.elsewhere};
  }
  return writer;
}

bool Scenario::liesOutside(const Symbol &load, unsigned lane) {
  Evaluation address = evaluate(load.operands[0], lane);
  Evaluation size = evaluate(trace->sizes[load.datum].value_or(0), lane);
  return address && size &&
         (address.number < 0 || address.number >= size.number);
}

Evaluation Scenario::evaluateLoad(const Symbol &load, unsigned lane) {
  const program::Object &object = trace->program.objects[load.datum];
  if ((load.traits.sources & FromAtomic) != 0)
    return {Truth::Unknown};
  if (object.space >= Space::Buffer) {
    int64_t low = load.range.low.offset, high = load.range.high.offset;
    if (!datum || trace->survey.isWritten(load.datum) || !isBounded(high))
      return {Truth::WithSomeData};
    if (!datumRead)
      datumRead = &load;
    readsSeveralBuffers |= datumRead->datum != load.datum;
    return {Truth::Yes, low + llvm::mod(*datum - low, high - low + 1)};
  }
  Writer writer = findWriter(load, lane);
  if (writer.isUpdated)
    return {Truth::Unknown};
  if (writer.truth == Truth::No) {
    // What lies outside a variable is not zeroed with it.
    return object.isZeroed && !liesOutside(load, lane)
               ? Evaluation()
               : Evaluation{Truth::Unknown};
  }
  if (writer.truth != Truth::Yes)
    return {writer.truth};
  Evaluation value =
      evaluate(trace->getStored(*writer.event, writer.part), writer.lane);
  // The range of a table's numbers is no mask.
  if (llvm::isMask_64(load.range.high.offset))
    value.number &= load.range.high.offset;
  return value;
}

uint64_t Scenario::getFingerprint(Expr value, unsigned lane, unsigned nesting) {
  uint64_t total = value.rest[lane];
  for (const auto &[symbol, factor] : value.getTerms()) {
    if (factor[lane] == 0)
      continue;
    if (auto known = fingerprints.find({symbol, lane});
        known != fingerprints.end()) {
      total += known->second * factor[lane];
      continue;
    }
    ArrayRef<Expr> operands = symbol->operands;
    auto ofOperand = [&](Expr operand) {
      return getFingerprint(operand, lane, nesting + 1);
    };
    // Unless it is a function of its operands, it belongs to those who share
    // it.
    unsigned sharers = symbol->kind == Kind::Collective      ? symbol->datum
                       : symbol->traits.level == Level::Lane ? 1
                                                             : UINT16_MAX;
    uint64_t print = llvm::hash_combine(symbol->id, lane / sharers);
    if (symbol->traits.level != Level::Dispatch)
      print = llvm::hash_combine(print, llvm::hash_combine_range(getGroup()));
    Space space = symbol->kind == Kind::Load
                      ? trace->program.objects[symbol->datum].space
                      : Space::Private;
    if (Evaluation known = evaluate(symbol->expr, lane)) {
      print = known.number;
    } else if (nesting == budget::evaluationDepth) {
      print = llvm::hash_combine(print, lane);
    } else if (symbol->kind == Kind::Choice && evaluate(operands[0], lane)) {
      print = ofOperand(operands[evaluate(operands[0], lane).number ? 1 : 2]);
    } else if (symbol->kind == Kind::Shuffled && getSourceLane(*symbol, lane)) {
      print = getFingerprint(operands[0], *getSourceLane(*symbol, lane),
                             nesting + 1);
    } else if (symbol->kind == Kind::Load
                   ? space != Space::Private &&
                         (symbol->traits.sources & FromAtomic) == 0
                   : symbol->isFunction()) {
      print = llvm::hash_combine(symbol->kind, symbol->datum);
      for (Expr operand : operands)
        print = llvm::hash_combine(print, ofOperand(operand));
      // What a workgroup reads may be what it has written itself.
      if (symbol->kind == Kind::Load &&
          (space == Space::Workgroup || trace->survey.isWritten(symbol->datum)))
        print = llvm::hash_combine(print, llvm::hash_combine_range(getGroup()));
    }
    total += (fingerprints[{symbol, lane}] = print) * factor[lane];
  }
  return total;
}
