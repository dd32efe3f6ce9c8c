//===- InlinePTX.cpp - Assembly that is one known instruction -------------===//
//
// CUDA's headers and MLIR's last lowering write as assembly what LLVM has no
// intrinsic for. Only the forms below are read, and each must match whole.
//
//===----------------------------------------------------------------------===//

#include "Chips.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::noNode;
using program::Queue;
using program::Sync;
using AccessKind = program::Access::Kind;
using Place = Pointers::Place;

namespace {
/// A match of one form. Its functions take the number of a group.
class Instruction {
public:
  Instruction(KernelReader &reader, LLVM::InlineAsmOp op)
      : reader(reader), op(op) {
    // Each output comes before the inputs in the numbering.
    for (StringRef constraint : llvm::split(op.getConstraints(), ','))
      outputs += constraint.starts_with("=");
  }

  /// The operand that a group such as "$2" names, or null.
  Value getValue(unsigned group) {
    unsigned number = 0;
    if (StringRef text = groups[group];
        !text.consume_front("$") || text.getAsInteger(10, number) ||
        number < outputs || number - outputs >= op.getNumOperands())
      return nullptr;
    return op.getOperand(number - outputs);
  }
  /// An operand or a literal. It is none if the group is absent.
  NodeId getNumber(unsigned group) {
    uint32_t literal = 0;
    if (groups[group].empty())
      return noNode;
    if (!groups[group].getAsInteger(0, literal))
      return reader.builder.constant(literal);
    Value value = getValue(group);
    isValid &= value && value.getType().isInteger(32);
    return isValid ? reader.getScalar(value) : noNode;
  }
  uint32_t getLiteral(unsigned group) {
    std::optional<uint64_t> bits = reader.builder.getLiteral(getNumber(group));
    isValid &= bits.has_value();
    return bits.value_or(0);
  }
  /// An address is two groups: an operand, and a literal that may be added.
  Place getPlace(unsigned group, unsigned addressSpace) {
    Value value = getValue(group);
    std::optional<Place> place =
        value ? reader.pointers.locateNumber(value, addressSpace)
              : std::nullopt;
    isValid &= place.has_value();
    return isValid ? place->after(
                         groups[group + 1].empty() ? 0 : getLiteral(group + 1))
                   : Place();
  }

  KernelReader &reader;
  LLVM::InlineAsmOp op;
  SmallVector<StringRef> groups;
  /// All the operands that were asked for could be followed.
  bool isValid = true;

private:
  unsigned outputs = 0;
};

struct Form {
  /// See `compileForm` for the signs that it may have.
  StringLiteral pattern;
  /// Emits nothing unless the instruction `isValid`.
  void (*read)(Instruction &);
};
} // namespace

static void readCopyInstruction(Instruction &copy) {
  Place target = copy.getPlace(5, SharedSpace);
  Place source = copy.getPlace(7, GlobalSpace);
  uint32_t bytes = copy.getLiteral(9);
  NodeId present = copy.getNumber(11);
  if (copy.isValid)
    copyAsynchronously(copy.reader, target, source, source, bytes, /*unit=*/1,
                       present);
}

static void readWaitInstruction(Instruction &wait) {
  uint32_t newest = wait.getLiteral(1);
  if (wait.isValid)
    await(wait.reader, Queue::Copies, newest);
}

static void readBarrierInstruction(Instruction &barrier) {
  NodeId id = barrier.getNumber(5), count = barrier.getNumber(7);
  bool isArrival = barrier.groups[3] == "arrive";
  barrier.isValid &= !isArrival || count != noNode;
  if (barrier.isValid)
    meetAtBarrier(barrier.reader,
                  isArrival ? Sync::Kind::Signal : Sync::Kind::Meet, id, count,
                  barrier.groups[1].empty() || !barrier.groups[4].empty());
}

/// The address is group `first`, and a number, which is else one, follows it.
static void stepInstruction(Instruction &step, unsigned first,
                            ArrayRef<Sync::Kind> kinds) {
  Place barrier = step.getPlace(first, SharedSpace);
  NodeId number = step.getNumber(first + 3);
  for (Sync::Kind kind : kinds.take_front(step.isValid ? kinds.size() : 0))
    stepBarrier(step.reader, step.op, barrier, {kind},
                number == noNode ? step.reader.builder.constant(1)
                                 : std::exchange(number, noNode));
}

static void readTileInstruction(Instruction &move, AccessKind kind) {
  Place row = move.getPlace(4, SharedSpace);
  uint32_t tiles = move.getLiteral(1);
  SmallVector<Value> stored;
  if (kind == AccessKind::Write)
    llvm::append_range(stored, move.op.getOperands());
  if (move.isValid)
    moveTiles(move.reader, move.op, row, tiles, kind, stored);
}

static void readProductInstruction(Instruction &product) {
  Value a = product.getValue(2), b = product.getValue(3);
  uint32_t columns = product.getLiteral(1);
  bool isTransposed = !product.groups[7].empty();
  bool transposesA = isTransposed && product.getLiteral(8) != 0;
  bool transposesB = isTransposed && product.getLiteral(9) != 0;
  product.isValid =
      product.isValid && a && b && columns <= 256 &&
      multiplyTiles(product.reader, a, transposesA, b, transposesB,
                    /*rows=*/64, columns);
  defineUnknown(product.reader, product.op,
                product.reader.getInputs(product.op.getOperands()));
}

static constexpr Form forms[] = {
    {"cp.async.c(a|g).shared(::cta)?.global(.L2::(64B|128B|256B))? @,@,#(,#)?;",
     readCopyInstruction},
    {"cp.async.commit_group;",
     [](Instruction &commit) {
       commit.reader.builder.sync({Sync::Kind::Commit, Queue::Copies});
     }},
    {"cp.async.wait_group #;", readWaitInstruction},
    {"cp.async.wait_all;",
     [](Instruction &wait) {
       wait.reader.builder.sync({Sync::Kind::Commit, Queue::Copies});
       await(wait.reader, Queue::Copies, 0);
     }},
    {"bar(rier)?(.cta)?.(sync|arrive)(.aligned)? #(,#)?;",
     readBarrierInstruction},
    {"fence.proxy.async(.shared::cta)?;",
     [](Instruction &fence) {
       addProxyFence(fence.reader, fence.groups[1].empty());
     }},
    {"mbarrier.init.shared(::cta)?.b64 @(,#);",
     [](Instruction &step) {
       stepInstruction(step, 2, Sync::Kind::Initialize);
     }},
    {"mbarrier.arrive.shared(::cta)?.b64 _,@(,#)?;",
     [](Instruction &step) { stepInstruction(step, 2, Sync::Kind::Arrive); }},
    {"mbarrier.arrive.expect_tx.shared(::cta)?.b64 _,@(,#);",
     [](Instruction &step) {
       stepInstruction(step, 2, {Sync::Kind::Expect, Sync::Kind::Arrive});
     }},
    {"[{].reg .pred P1;LAB_WAIT:mbarrier.try_wait.parity.shared(::cta)?.b64 "
     "P1,@(,#)(,#)?;[@]P1 bra(.uni)? DONE;bra(.uni)? LAB_WAIT;DONE:[}]",
     [](Instruction &step) { stepInstruction(step, 2, Sync::Kind::Wait); }},
    {"ldmatrix.sync.aligned.m8n8.x(1|2|4)(.trans)?.shared(::cta)?.b16%,@;",
     [](Instruction &move) { readTileInstruction(move, AccessKind::Read); }},
    {"ldmatrix.sync.aligned.x(1|2|4)(.trans)?.m8n8.shared(::cta)?.b16%,@;",
     [](Instruction &move) { readTileInstruction(move, AccessKind::Read); }},
    {"stmatrix.sync.aligned.m8n8.x(1|2|4)(.trans)?.shared(::cta)?.b16 @,%;",
     [](Instruction &move) { readTileInstruction(move, AccessKind::Write); }},
    {"mma.sync.aligned.[a-z0-9.]+%,%,%,%;",
     [](Instruction &product) {
       product.reader.builder.cooperate(program::Scope::Subgroup);
       defineUnknown(product.reader, product.op,
                     product.reader.getInputs(product.op.getOperands()));
     }},
    {"[{].reg .pred p;setp.ne.b32 p,[$0-9]+,0;"
     "wgmma.mma_async.sync.aligned.m64n([0-9]+)k[a-z0-9.]+%,#,#,p(,#,#(,#,#)?)?"
     ";[}]",
     readProductInstruction},
    {"mov.u32 [$]0,[%]laneid;",
     [](Instruction &move) {
       move.isValid = hasSignature(move.op, "", "i");
       if (move.isValid)
         defineResized(move.reader, move.op,
                       move.reader.builder.position(program::Position::Lane));
     }},
};

/// Outside brackets, "." is itself, "#" is a group for a number, "@" is two for
/// an address, and "%" is a list of registers.
static llvm::Regex compileForm(StringRef pattern) {
  std::string text = "^";
  bool isInBrackets = false;
  for (char sign : pattern) {
    isInBrackets = sign == '[' || (isInBrackets && sign != ']');
    text += isInBrackets  ? std::string(1, sign)
            : sign == '.' ? "[.]"
            : sign == '#' ? "([$]?[0-9]+)"
            : sign == '@' ? "[[]([$][0-9]+)[+]?([0-9]*)[]]"
            : sign == '%' ? "[{][$0-9,]+[}]"
                          : std::string(1, sign);
  }
  return llvm::Regex(text + "$");
}

/// Leaves one blank between words, and none beside punctuation.
static std::string normalize(StringRef code) {
  SmallVector<StringRef> words;
  llvm::SplitString(code, words);
  std::string text;
  for (StringRef word : words) {
    if (!text.empty() && !StringRef(",;:{}+").contains(text.back()) &&
        !StringRef(",;{}+").contains(word.front()))
      text += ' ';
    text += word;
  }
  return text;
}

bool gpu_validation::readInlinePTX(KernelReader &reader, Operation *any) {
  constexpr size_t maxBytes = 4096;
  static const std::vector<llvm::Regex> patterns = [] {
    std::vector<llvm::Regex> all;
    for (const Form &form : forms)
      all.push_back(compileForm(form.pattern));
    return all;
  }();
  auto op = dyn_cast<LLVM::InlineAsmOp>(any);
  // LLVM may move or drop assembly that has neither effects nor results.
  if (!op || op.getAsmString().size() > maxBytes ||
      (!op.getHasSideEffects() && op->getNumResults() == 0))
    return false;
  Instruction instruction(reader, op);
  std::string text = normalize(op.getAsmString());
  StringRef code = text;
  Value predicate;
  if (code.consume_front("@")) {
    instruction.groups = {code.split(' ').first};
    code = code.split(' ').second;
    predicate = instruction.getValue(0);
    if (!predicate || !predicate.getType().isInteger(1) ||
        op->getNumResults() != 0)
      return false;
  }
  for (auto [form, pattern] : llvm::zip_equal(forms, patterns)) {
    if (!pattern.match(code, &instruction.groups))
      continue;
    defineUnknown(reader, op, {});
    emitIf(reader, predicate, [&, read = form.read] { read(instruction); });
    return instruction.isValid;
  }
  return false;
}
