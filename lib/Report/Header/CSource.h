//===- CSource.h - The parts of a generated header ------------------------===//

#ifndef GPU_VALIDATION_LIB_REPORT_HEADER_CSOURCE_H
#define GPU_VALIDATION_LIB_REPORT_HEADER_CSOURCE_H

#include "gpu-validation/Checks/HostScope.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::gpu_validation::c_source {

/// The types, macros and functions that every header has.
extern const llvm::StringLiteral prelude;

/// Makes identifiers that are safe in C and C++, and that differ.
class Identifiers {
public:
  std::string add(StringRef name);
  /// One for each of `names`. A name that needs no change keeps its spelling.
  std::vector<std::string> addAll(ArrayRef<std::string> names);

private:
  llvm::StringSet<> taken;
  /// The last number that each stem was given.
  llvm::StringMap<unsigned> numbers;
};

/// A string literal, and a comment, that hold `text` as text.
std::string quote(StringRef text);
std::string toComment(StringRef text);
/// Such as "uint32_t": the least type that has `bits`.
std::string getIntegerType(bool isSigned, unsigned bits);

/// The expression that gives a term.
struct Operand {
  std::string text;
  bool isSigned = false;
  /// Its magnitude is at most two to this power.
  unsigned bits = 64;
  /// If not empty, the term has a value only where this is true.
  std::string isKnown = {};
};

/// Writes statements that return `message` unless `claim` holds.
void writeTest(const Formula &claim, StringRef message,
               const std::map<Formula, Operand> &operands, raw_ostream &os);

/// Writes `struct name` with the layout of `block`, and assertions of that.
void writeStruct(const DataBlock &block, StringRef name, raw_ostream &os);

/// Writes `struct name` with what a host knows of a dispatch. Returns how a
/// function that gets it as `dispatch` reads each of `terms`, which are bound.
std::map<Formula, Operand> writeDispatch(const HostScope &scope,
                                         const std::set<Formula> &terms,
                                         StringRef name, raw_ostream &os);

} // namespace mlir::gpu_validation::c_source

#endif // GPU_VALIDATION_LIB_REPORT_HEADER_CSOURCE_H
