//===- Archive.cpp - Values as bytes, for caches --------------------------===//

#include "gpu-validation/Kernel/Archive.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/LEB128.h"

using namespace mlir::gpu_validation;

Digest mlir::gpu_validation::getDigest(llvm::StringRef bytes) {
  return llvm::BLAKE3::hash<sizeof(Digest)>(llvm::arrayRefFromStringRef(bytes));
}

void ArchiveWriter::writeNumber(uint64_t number) {
  std::array<uint8_t, 10> digits;
  for (uint8_t digit : llvm::ArrayRef(
           digits.data(), llvm::encodeULEB128(number, digits.data())))
    bytes.push_back(char(digit));
}

uint64_t ArchiveReader::readNumber() {
  unsigned length = 0;
  const char *error = nullptr;
  uint64_t number = llvm::decodeULEB128(rest.bytes_begin(), &length,
                                        rest.bytes_end(), &error);
  isShort |= error != nullptr;
  rest = rest.substr(length);
  return number;
}

size_t ArchiveReader::readCount() {
  uint64_t count = readNumber();
  isShort |= count > rest.size();
  return isShort ? 0 : count;
}

void ArchiveWriter::write(llvm::StringRef text) {
  write(text.size());
  bytes += text;
}

void ArchiveReader::read(std::string &text) {
  size_t size = readCount();
  text = rest.take_front(size);
  rest = rest.drop_front(size);
}

void ArchiveWriter::write(const program::Origin &origin) {
  program::Origin mapped = origin;
  if (mapPlace)
    mapped.place = mapPlace(origin.place);
  visitFields(mapped, *this);
}

void ArchiveWriter::write(const DataBlock &block) {
  DataBlock mapped = block;
  if (mapPlace)
    mapped.place = mapPlace(block.place);
  visitFields(mapped, *this);
}

void ArchiveWriter::write(const Formula &formula) {
  (*this)(formula.getKind(), formula.getNumber(), formula.getNames(),
          formula.getOperands());
}

void ArchiveReader::read(Formula &formula) {
  Formula::Kind kind = {};
  int64_t number = 0;
  std::vector<std::string> names;
  std::vector<Formula> operands;
  (*this)(kind, number, names, operands);
  if (!operands.empty())
    formula = Formula::get(kind, std::move(operands));
  else if (!names.empty())
    formula = Formula::getTerm(kind, std::move(names));
  else
    formula = kind == Formula::Kind::Groups ? Formula::getGroups(number)
                                            : Formula(number);
}

void ArchiveWriter::write(const Proofs &proofs) {
  for (Property property : allProperties)
    write(proofs[property]);
}

void ArchiveReader::read(Proofs &proofs) {
  for (Property property : allProperties)
    proofs.weaken(property, Proof(readNumber()));
}
