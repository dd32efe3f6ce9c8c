//===- Printer.cpp - A program as text ------------------------------------===//
//
// The text is for tests and for people, and nothing reads it back. A leaf is
// spelled out where it is used, and a width of 32 bits is left unsaid.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Kernel/Opcodes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

// clang-format off
constexpr const char *opcodeNames[] = {
    "none", "constant", "default", "position", "host_value", "undefined",
    "unknown", "opaque", "add", "sub", "mul", "div_u", "div_s", "rem_u",
    "rem_s", "mod_s", "and", "or", "xor", "shl", "shr_u", "shr_s", "min_u",
    "min_s", "max_u", "max_s", "equal", "less_u", "less_s", "select",
    "extend_u", "extend_s", "truncate", "count_ones", "count_leading_zeros",
    "count_trailing_zeros", "reverse_bits", "elect", "ballot", "shuffle",
    "broadcast_first", "reduce", "claim_lanes", "cooperate", "access", "barrier",
    "sync", "use", "forward_step", "unread", "if", "block", "loop", "exit",
    "end", "part"};
constexpr const char *syncNames[] = {
    "commit", "await", "proxy_fence", "signal", "meet", "initialize", "arrive",
    "expect", "deliver", "track", "wait"};
constexpr const char *queueNames[] = {
    "none", "copies", "bulk_reads", "bulk_writes", "products", "loads",
    "deliveries"};
constexpr const char *positionNames[] = {
    "local.x", "local.y", "local.z", "group.x", "group.y", "group.z",
    "groups.x", "groups.y", "groups.z", "size.x", "size.y", "size.z",
    "subgroup", "subgroups", "subgroup_size", "lane"};
constexpr const char *accessNames[] = {
    "read", "write", "atomic_read", "atomic_write", "atomic_update",
    "atomic_exchange", "atomic_compare_exchange"};
constexpr const char *shuffleNames[] = {"index", "xor", "up", "down", "rotate"};
constexpr const char *claimNames[] = {"shuffle", "rotate", "cluster"};
constexpr const char *scanNames[] = {"whole", "inclusive", "exclusive"};
constexpr const char *scopeNames[] = {
    "invocation", "subgroup", "workgroup", "device"};
constexpr const char *spaceNames[] = {
    "private", "workgroup", "buffer", "constant", "image"};
constexpr const char *causeNames[] = {
    "unknown_operation", "inline_assembly", "missing_body", "not_understood",
    "too_many_calls", "malformed", "unstructured", "too_deep", "too_large",
    "too_many_variables", "image", "device_address", "tensor_layout",
    "chosen_pointer", "chosen_memref", "matrix_elements", "unknown_size"};
// clang-format on
static_assert(std::size(causeNames) == size_t(Unread::Cause::UnknownSize) + 1);
static_assert(std::size(opcodeNames) == size_t(Opcode::Part) + 1);
static_assert(std::size(positionNames) == size_t(Position::Lane) + 1);

/// Bodies that are nested deeper than this are indented no further.
constexpr unsigned maxIndentedDepth = 40;

namespace {
class Printer {
public:
  Printer(const Program &program, llvm::raw_ostream &out)
      : program(program), out(out), numbers(program.nodes.size()) {}

  void run();

private:
  void printObject(const Object &object);
  void printValue(NodeId id);
  void printValues(llvm::ArrayRef<NodeId> ids, const char *before,
                   const char *after = "");
  void printSpaces(const char *before, Spaces spaces);
  void printAccess(const Node &node);
  void printBarrier(const Barrier &barrier);
  void printDatum(const Node &node);
  void printNode(NodeId id);

  const Program &program;
  llvm::raw_ostream &out;
  /// Only the nodes that others can name are counted.
  std::vector<unsigned> numbers;
  unsigned nextNumber = 0;
};
} // namespace

void Printer::printValue(NodeId id) {
  const Node &node = program[id];
  switch (node.opcode) {
  case Opcode::None:
    out << "none";
    return;
  case Opcode::Constant:
    if (node.width == 1)
      out << (node.datum ? "true" : "false");
    else
      out << node.datum;
    return;
  case Opcode::Default:
    out << "default(";
    llvm::interleave(
        program.defaults[node.datum], out,
        [&](uint32_t index) { out << program.constants[index].spell(); },
        " and ");
    return printValues(node.operands, " = ", ")");
  case Opcode::Position:
    out << positionNames[node.datum];
    return;
  case Opcode::HostValue: {
    const HostValue &value = program.hostValues[node.datum];
    out << "host(" << (value.uniqueName.empty() ? value.name : value.uniqueName)
        << ")";
    return;
  }
  case Opcode::Undefined:
    out << "undefined";
    if (node.datum >= 0)
      out << "(" << program.objects[node.datum].name << ")";
    return;
  default:
    out << "%" << numbers[id];
  }
}

void Printer::printValues(llvm::ArrayRef<NodeId> ids, const char *before,
                          const char *after) {
  if (ids.empty())
    return;
  out << before;
  llvm::interleaveComma(ids, out, [&](NodeId id) { printValue(id); });
  out << after;
}

static bool isEmpty(Spaces spaces) {
  return !spaces.workgroup && !spaces.buffers && !spaces.images;
}

void Printer::printSpaces(const char *before, Spaces spaces) {
  if (!isEmpty(spaces))
    out << before << (spaces.workgroup ? " workgroup" : "")
        << (spaces.buffers ? " buffers" : "")
        << (spaces.images ? " images" : "");
}

void Printer::printObject(const Object &object) {
  out << spaceNames[size_t(object.space)] << " @" << object.name;
  if (object.bytes != noNode)
    printValues(object.bytes, ", ", " bytes");
  if (object.binding)
    out << ", binding " << object.binding->first << ":"
        << object.binding->second;
  if (object.address)
    out << ", at host(" << program.hostValues[*object.address].uniqueName
        << ")";
  out << (object.isZeroed ? ", zeroed" : "")
      << (object.isRobust ? ", robust" : "")
      << (object.isDescriptorArray ? ", descriptors" : "")
      << (object.mayAlias ? ", may alias" : "");
  for (const std::string &alias : object.aliases)
    out << ", also @" << alias;
  out << "\n";
}

void Printer::printAccess(const Node &node) {
  const Access &access = program.getAccess(node);
  AccessOperands operands(node, access);
  out << accessNames[size_t(access.kind)] << (access.isWeak ? ".weak" : "");
  if (access.combiner != Opcode::Opaque)
    out << "." << opcodeNames[size_t(access.combiner)];
  out << " @" << program.getName(access);
  for (auto [position, form] : llvm::enumerate(access.indices)) {
    printValues(operands.getIndex(position),
                form.isSigned ? "[" : "[unsigned ");
    if (form.span != 1)
      out << " span " << form.span;
    if (NodeId extent = operands.getExtent(position))
      printValues(extent, " of ");
    if (!form.isCheckOnly)
      printValues(operands.getStride(position), " by ");
    out << "]";
  }
  if (access.offsetBytes != 0)
    out << " + " << access.offsetBytes;
  if (access.parts != 1 || access.partBytes != 4)
    out << ", " << access.parts << " x " << access.partBytes << " bytes";
  if (access.vectorBytes != 0)
    out << ", in a vector of " << access.vectorBytes << " bytes";
  if (access.alignmentBytes != 0)
    out << ", aligned to " << access.alignmentBytes;
  if (!access.member.empty())
    out << (access.isMemberSigned ? ", as signed " : ", as ") << access.member;
  if (access.isAsynchronous())
    out << ", in " << queueNames[size_t(access.queue)];
  if (access.usesAsyncProxy)
    out << ", async proxy";
  if (access.isCooperative())
    out << ", by " << scopeNames[size_t(access.madeBy)];
  if (access.isPrivate)
    out << ", private";
  else if (!access.isCoherent)
    out << ", not coherent";
  if (access.isAtomic() || access.scope != Scope::Device)
    out << ", scope " << scopeNames[size_t(access.scope)];
  printSpaces(", orders", access.orders);
  if (!isEmpty(access.orders))
    out << (access.releases ? "" : ", no release")
        << (access.acquires ? "" : ", no acquire");
  printValues(operands.getValues(), " (", ")");
}

void Printer::printBarrier(const Barrier &barrier) {
  out << "." << scopeNames[size_t(barrier.waitsFor)];
  if (barrier.half != Barrier::Half::Both)
    out << (barrier.half == Barrier::Half::Arrival ? ".arrive" : ".wait");
  printSpaces(", orders", barrier.orders);
  printSpaces(", may order", barrier.mayOrder);
  if (barrier.visibleTo != Scope::Workgroup)
    out << ", visible to " << scopeNames[size_t(barrier.visibleTo)];
  if (isEmpty(barrier.orders))
    return;
  if (!barrier.releases)
    out << ", no release";
  else if (!barrier.makesAvailable)
    out << ", releases if coherent";
  if (!barrier.acquires)
    out << ", no acquire";
  else if (!barrier.makesVisible)
    out << ", acquires if coherent";
}

void Printer::printDatum(const Node &node) {
  switch (node.opcode) {
  case Opcode::RemS:
  case Opcode::ModS:
    out << (needsNonNegativeOperands(node) ? ".nonnegative" : "");
    return;
  case Opcode::Opaque:
  case Opcode::Ballot:
    out << "." << node.datum;
    return;
  case Opcode::Shuffle:
    out << "." << shuffleNames[node.datum];
    return;
  case Opcode::ClaimLanes:
    out << "." << claimNames[node.datum];
    return;
  case Opcode::Cooperate:
    out << "." << scopeNames[node.datum];
    return;
  case Opcode::Reduce: {
    const Reduction &reduction = program.reductions[node.datum];
    out << "." << opcodeNames[size_t(reduction.combiner)] << "."
        << scanNames[size_t(reduction.kind)] << "."
        << scopeNames[size_t(reduction.scope)];
    return;
  }
  case Opcode::Barrier:
    return printBarrier(program.barriers[node.datum]);
  case Opcode::Sync: {
    const Sync &step = program.syncs[node.datum];
    out << "." << syncNames[size_t(step.kind)];
    if (step.queue != Queue::None)
      out << "." << queueNames[size_t(step.queue)];
    out << (step.releases ? "" : ".relaxed")
        << (step.isPromised ? "" : ".unpromised")
        << (step.fencesBuffers ? ".buffers" : "");
    if (step.usesMemory())
      out << " @" << program.objects[step.object].name;
    return;
  }
  case Opcode::Unread: {
    const Unread &code = program.unread[node.datum];
    out << "." << causeNames[size_t(code.cause)];
    for (const std::string &text : {code.subject, code.complaint})
      if (!text.empty())
        out << " \"" << text << "\"";
    return;
  }
  case Opcode::Exit:
    return printValues(NodeId(node.datum), " ");
  default:
    return;
  }
}

void Printer::printNode(NodeId id) {
  const Node &node = program[id];
  bool isAccess = node.opcode == Opcode::Access;
  bool isLoop = node.opcode == Opcode::Loop;
  if (node.width != 0 || isLoop || node.opcode == Opcode::Block ||
      (isAccess && program.getAccess(node).reads())) {
    numbers[id] = nextNumber++;
    out << "%" << numbers[id] << " = ";
  }
  if (isAccess)
    return printAccess(node);
  out << opcodeNames[size_t(node.opcode)] << (node.isIndex ? ".index" : "");
  printDatum(node);
  if (isLoop || node.opcode == Opcode::Exit)
    printValues(node.operands, " (", ")");
  else
    printValues(node.operands, " ");
  if (node.opcode == Opcode::Part)
    out << ", " << node.datum;
  if (node.width != 0 && node.width != 32 && !isComparison(node.opcode))
    out << " : i" << unsigned(node.width);
}

void Printer::run() {
  for (const Object &object : program.objects)
    printObject(object);
  unsigned depth = 0;
  for (NodeId id = 1; id < program.nodes.size(); ++id) {
    Opcode opcode = program[id].opcode;
    if (isLeaf(opcode))
      continue;
    if (opcode == Opcode::End)
      --depth;
    out.indent(2 * std::min(depth, maxIndentedDepth));
    printNode(id);
    out << "\n";
    if (opensBody(opcode))
      ++depth;
  }
}

void program::print(const Program &program, llvm::raw_ostream &out) {
  Printer(program, out).run();
}
