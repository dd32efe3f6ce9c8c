//===- Structs.cpp - A block as a struct of C -----------------------------===//
//
// The structs are packed and spell out their padding, so that no compiler's own
// rules of alignment matter.
//
//===----------------------------------------------------------------------===//

#include "CSource.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::gpu_validation::c_source {

using llvm::formatv;

/// No device binds a larger block, and compilers refuse one far larger.
static constexpr int64_t maxStructBytes = int64_t{1} << 30;

namespace {
class StructWriter {
public:
  StructWriter(StringRef name, raw_ostream &os) : name(name), os(os) {}
  void write(const Field &block);

private:
  /// These fill exactly `bytes`. `path` leads to them from the outermost
  /// struct, where they start at `start`.
  void writeMembers(ArrayRef<Field> members, int64_t bytes,
                    const std::string &path, int64_t start, unsigned depth);
  void writeMember(const Field &field, const std::string &declarator,
                   const std::string &path, int64_t start, unsigned depth);
  void writeNested(ArrayRef<Field> members, int64_t bytes, StringRef declarator,
                   const std::string &path, int64_t start, unsigned depth);

  StringRef name;
  raw_ostream &os;
  std::vector<std::string> claims;
};
} // namespace

/// The size of the declaration of `field`, in which an array has all its
/// padding.
static int64_t getDeclaredBytes(const Field &field) {
  if (!field.isSequence())
    return field.bytes;
  return int64_t(std::min<uint64_t>(
      llvm::SaturatingMultiply<uint64_t>(field.length, field.strideBytes),
      INT64_MAX));
}

void StructWriter::writeNested(ArrayRef<Field> members, int64_t bytes,
                               StringRef declarator, const std::string &path,
                               int64_t start, unsigned depth) {
  os.indent(2 * depth) << "struct {\n";
  writeMembers(members, bytes, path + ".", start, depth + 1);
  os.indent(2 * depth) << "} " << declarator << ";\n";
}

void StructWriter::writeMember(const Field &field,
                               const std::string &declarator,
                               const std::string &path, int64_t start,
                               unsigned depth) {
  if (field.kind == Field::Kind::Struct)
    return writeNested(field.parts, field.bytes, declarator, path, start,
                       depth);
  if (field.isSequence()) {
    Field element = field.parts.front();
    std::string array = formatv("{0}[{1}]", declarator, field.length);
    if (element.kind == Field::Kind::Struct)
      element.bytes = field.strideBytes;
    if (getDeclaredBytes(element) == field.strideBytes)
      return writeMember(element, array, path + "[0]", start, depth);
    element.name = "value";
    return writeNested(element, field.strideBytes, array, path + "[0]", start,
                       depth);
  }
  os.indent(2 * depth);
  if (field.kind == Field::Kind::Opaque ||
      !llvm::has_single_bit(uint64_t(field.bytes)))
    os << formatv("uint8_t {0}[{1}];\n", declarator, field.bytes);
  else if (field.kind == Field::Kind::Float && field.bytes >= 4)
    os << (field.bytes == 4 ? "float " : "double ") << declarator << ";\n";
  else
    os << getIntegerType(field.kind == Field::Kind::Signed, 8 * field.bytes)
       << ' ' << declarator << ';'
       << (field.kind == Field::Kind::Float ? " /* The bits of a float. */"
                                            : "")
       << '\n';
}

void StructWriter::writeMembers(ArrayRef<Field> members, int64_t bytes,
                                const std::string &path, int64_t start,
                                unsigned depth) {
  Identifiers identifiers;
  std::vector<std::string> names;
  for (const Field &member : members)
    names.push_back(member.name);
  names = identifiers.addAll(names);
  int64_t end = 0;
  auto padTo = [&](int64_t next) {
    if (next > end)
      os.indent(2 * depth) << formatv("uint8_t {0}[{1}];\n",
                                      identifiers.add("padding"), next - end);
  };
  for (auto [index, member] : llvm::enumerate(members)) {
    int64_t limit = index + 1 == members.size()
                        ? bytes
                        : std::min(bytes, members[index + 1].offsetBytes);
    int64_t size =
        std::min(getDeclaredBytes(member), limit - member.offsetBytes);
    if (size <= 0)
      continue;
    padTo(member.offsetBytes);
    end = member.offsetBytes + size;
    claims.push_back(formatv("GPU_VALIDATION_OFFSET({0}, {1}{2}) == {3}", name,
                             path, names[index], start + member.offsetBytes));
    // If the next member lies within this one, only its bytes can be declared.
    writeMember(size == getDeclaredBytes(member)
                    ? member
                    : Field{Field::Kind::Opaque, "", 0, size},
                names[index], path + names[index], start + member.offsetBytes,
                depth);
  }
  padTo(bytes);
}

void StructWriter::write(const Field &block) {
  ArrayRef<Field> members =
      block.kind == Field::Kind::Struct ? ArrayRef(block.parts) : block;
  int64_t bytes = block.bytes;
  if (bytes == 0 || bytes > maxStructBytes)
    return;
  if (!members.empty() && getDeclaredBytes(members.back()) <= maxStructBytes)
    bytes = std::max(bytes, members.back().offsetBytes +
                                getDeclaredBytes(members.back()));
  os << "#pragma pack(push, 1)\nstruct " << name << " {\n";
  writeMembers(members, bytes, "", 0, 1);
  os << "};\n#pragma pack(pop)\n";
  claims.push_back(formatv("sizeof(struct {0}) == {1}", name, bytes));
  for (const std::string &claim : claims)
    os << "GPU_VALIDATION_ASSERT(" << claim << ");\n";
  os << '\n';
}

void writeStruct(const DataBlock &block, StringRef name, raw_ostream &os) {
  Field type = block.type;
  type.name = block.name;
  StructWriter(name, os).write(type);
}

} // namespace mlir::gpu_validation::c_source
