//===- DataBlock.cpp - Where a kernel expects the host's data -------------===//

#include "gpu-validation/Kernel/DataBlock.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Kernel/Kernel.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using llvm::formatv;

std::string Field::getTypeName() const {
  switch (kind) {
  case Kind::Signed:
    return formatv("i{0}", 8 * bytes);
  case Kind::Unsigned:
    return formatv("u{0}", 8 * bytes);
  case Kind::Float:
    return formatv("f{0}", 8 * bytes);
  case Kind::Address:
    return "address";
  case Kind::Vector:
    return formatv("vec{0}<{1}>", length, parts.front().getTypeName());
  case Kind::Array:
    return formatv("array<{0}{1}>", parts.front().getTypeName(),
                   length == 0 ? "" : ", " + std::to_string(length));
  case Kind::Struct:
    return "struct";
  case Kind::Opaque:
    return "bytes";
  }
  llvm_unreachable("every kind is handled");
}

std::vector<const DataBlock *> gpu_validation::getBlocks(const Kernel &kernel) {
  std::vector<const DataBlock *> blocks;
  if (kernel.behaviour)
    for (const program::Object &object : kernel.behaviour->program.objects)
      for (const std::shared_ptr<const DataBlock> &block : object.blocks)
        blocks.push_back(block.get());
  return blocks;
}

static void addLayoutLine(std::vector<std::string> &lines, unsigned depth,
                          int64_t start, int64_t bytes, StringRef text) {
  std::string span =
      bytes == 0   ? formatv("bytes from {0}", start).str()
      : bytes == 1 ? formatv("byte {0}", start).str()
                   : formatv("bytes {0} to {1}", start, start + bytes - 1);
  lines.push_back(std::string(size_t{2} * depth, ' ') + span + ": " +
                  text.str());
}

/// Describes `fields`, which share a space of `bytes`.
static void addLayoutLines(std::vector<std::string> &lines, unsigned depth,
                           ArrayRef<Field> fields, int64_t bytes) {
  int64_t end = 0;
  auto padTo = [&](int64_t next) {
    if (next > end)
      addLayoutLine(lines, depth, end, next - end, "padding");
  };
  for (const Field &field : fields) {
    padTo(field.offsetBytes);
    end = std::max(end, field.offsetBytes + field.bytes);
    std::string text =
        (field.name.empty() ? "" : field.name + ", ") + field.getTypeName();
    bool isArray = field.kind == Field::Kind::Array;
    if (isArray)
      text += formatv(" with a stride of {0}", field.strideBytes);
    addLayoutLine(lines, depth, field.offsetBytes, field.bytes, text);

    const Field &inner = isArray ? field.parts.front() : field;
    int64_t room = isArray ? field.strideBytes : field.bytes;
    if (inner.kind == Field::Kind::Struct)
      addLayoutLines(lines, depth + 1, inner.parts, room);
    else if (isArray &&
             (inner.kind == Field::Kind::Array || inner.bytes < room))
      addLayoutLines(lines, depth + 1, inner, room);
  }
  padTo(bytes);
}

std::vector<std::string> gpu_validation::describeLayout(const Field &type) {
  std::vector<std::string> lines;
  addLayoutLines(lines, 0,
                 type.kind == Field::Kind::Struct ? ArrayRef(type.parts)
                                                  : ArrayRef(type),
                 type.bytes);
  return lines;
}
