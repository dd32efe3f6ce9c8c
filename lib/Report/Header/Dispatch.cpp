//===- Dispatch.cpp - What a host knows of a dispatch, as a struct of C ---===//
//
// Every host value, buffer and image has a member, whether or not a condition
// needs it. So a host's code still compiles when the conditions change.
//
//===----------------------------------------------------------------------===//

#include "CSource.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::gpu_validation::c_source {

using llvm::formatv;
using Term = Formula::Kind;

/// Of an array of descriptors, only so many elements can be described.
static constexpr uint64_t maxDescribedElements = 1 << 16;

namespace {
/// One nested struct, such as `buffers`.
class Section {
public:
  Section(StringRef title, StringRef type) : title(title), type(type) {}
  /// `name` may end in a subscript, which makes its member an array.
  void add(StringRef name, std::string ownType = {});
  bool has(StringRef name) const {
    return members.contains(splitSubscript(name).first.str());
  }
  void write(raw_ostream &os);
  /// Once it is written, the expression for `name`.
  std::string get(StringRef name) const;

private:
  struct Member {
    std::string type, identifier = {};
    uint64_t length = 0;
  };
  std::pair<StringRef, std::optional<uint64_t>>
  splitSubscript(StringRef name) const;

  StringRef title, type;
  llvm::MapVector<std::string, Member, llvm::StringMap<unsigned>> members;
};
} // namespace

std::pair<StringRef, std::optional<uint64_t>>
Section::splitSubscript(StringRef name) const {
  auto [array, subscript] = name.rsplit('[');
  // The elements of an array of host values are members of their own.
  if (uint64_t index = 0; !type.empty() && subscript.consume_back("]") &&
                          !subscript.getAsInteger(10, index) &&
                          index < maxDescribedElements)
    return {array, index};
  return {name, std::nullopt};
}

void Section::add(StringRef name, std::string ownType) {
  auto [key, index] = splitSubscript(name);
  Member &member = members[key.str()];
  if (member.type.empty())
    member.type = ownType.empty() ? type.str() : std::move(ownType);
  if (index)
    member.length = std::max(member.length, *index + 1);
}

void Section::write(raw_ostream &os) {
  if (members.empty())
    return;
  std::vector<std::string> identifiers =
      Identifiers().addAll(llvm::to_vector(members.keys()));
  os << "  struct {\n";
  for (auto [entry, identifier] : llvm::zip_equal(members, identifiers)) {
    auto &[name, member] = entry;
    member.identifier = identifier;
    os << "    " << member.type << ' ' << identifier;
    if (member.length != 0)
      os << '[' << member.length << ']';
    os << ';' << (name == identifier ? "" : " " + toComment(name)) << '\n';
  }
  os << "  } " << title << ";\n";
}

std::string Section::get(StringRef name) const {
  auto [key, index] = splitSubscript(name);
  const Member &member = members.find(key.str())->second;
  return formatv(
      "dispatch->{0}.{1}{2}", title, member.identifier,
      member.length == 0 ? "" : "[" + std::to_string(index.value_or(0)) + "]");
}

namespace {
struct DispatchWriter {
  void addOwnMembers();
  void addMembers(const Formula &term);
  Operand getOperand(const Formula &term) const;
  Operand comparePair(const Formula &term) const;

  const HostScope &scope;
  Section values{"values", ""};
  Section buffers{"buffers", "struct gpu_validation_buffer"};
  Section images{"images", "struct gpu_validation_image"};
  Section lengths{"lengths", "uint32_t"};
  Section contents{"contents", "struct gpu_validation_contents"};
  Section constants{"constants", "struct gpu_validation_constant"};
};
} // namespace

void DispatchWriter::addOwnMembers() {
  for (auto [id, value] : llvm::enumerate(scope.program.hostValues))
    if (const Formula &term = scope.getTerm(id); term.getKind() == Term::Value)
      values.add(term.getNames().front(),
                 getIntegerType(ValueType(value).isSigned, value.width));
  for (auto [id, object] : llvm::enumerate(scope.program.objects)) {
    std::string name = scope.getSize(id).getNames().front();
    if (object.space == program::Space::Image)
      images.add(name);
    else if (object.space == program::Space::Buffer || object.binding)
      buffers.add(name);
  }
}

/// A constant is called by its name if it has one.
static const std::string &getSubject(const Formula &term) {
  ArrayRef<std::string> names = term.getNames();
  return term.getKind() == Term::Spec && !names.back().empty() ? names.back()
                                                               : names.front();
}

void DispatchWriter::addMembers(const Formula &term) {
  switch (term.getKind()) {
  case Term::Groups:
    return;
  case Term::Spec:
    return constants.add(getSubject(term));
  case Term::Bytes:
    return buffers.add(getSubject(term));
  case Term::Length:
    return lengths.add(getSubject(term));
  case Term::Width:
  case Term::Height:
  case Term::Depth:
  case Term::Robust:
    return images.add(getSubject(term));
  case Term::Highest:
  case Term::Lowest:
  case Term::Distinct:
    return contents.add(getSubject(term));
  case Term::Apart:
  case Term::Same:
    for (const std::string &name : term.getNames())
      (images.has(name) && !buffers.has(name) ? images : buffers).add(name);
    return;
  default:
    return values.add(getSubject(term), "int64_t");
  }
}

Operand DispatchWriter::comparePair(const Formula &term) const {
  ArrayRef<std::string> names = term.getNames();
  bool isSame = term.getKind() == Term::Same;
  if (buffers.has(names[0]) && buffers.has(names[1]))
    return {formatv("gpu_validation_{0}({1}, {2})", isSame ? "same" : "apart",
                    buffers.get(names[0]), buffers.get(names[1]))};
  auto getId = [&](StringRef name) {
    return (buffers.has(name) ? buffers : images).get(name) + ".id";
  };
  return {formatv("({0} {1} {2})", getId(names[0]),
                  isSame ? "==" : "!=", getId(names[1]))};
}

Operand DispatchWriter::getOperand(const Formula &term) const {
  if (term.getKind() == Term::Groups)
    return {formatv("dispatch->groups[{0}]", term.getNumber()), false, 32};
  const std::string &name = getSubject(term);
  auto getContents = [&](const char *form) -> Operand {
    return {formatv(form, contents.get(name)), true, 64,
            contents.get(name) + ".known"};
  };
  switch (term.getKind()) {
  case Term::Spec:
    return {formatv("({0}.set ? {0}.value : (int64_t)UINT64_C({1}))",
                    constants.get(name),
                    uint64_t(scope.findDefault(term).value_or(0))),
            true};
  case Term::Bytes:
    return {buffers.get(name) + ".bytes"};
  case Term::Length:
    return {lengths.get(name), false, 32};
  case Term::Width:
    return {images.get(name) + ".width", false, 32};
  case Term::Height:
    return {images.get(name) + ".height", false, 32};
  case Term::Depth:
    return {images.get(name) + ".depth", false, 32};
  case Term::Robust:
    return {"(" + images.get(name) + ".robust != 0)"};
  case Term::Highest:
    return getContents("{0}.highest");
  case Term::Lowest:
    return getContents("{0}.lowest");
  case Term::Distinct:
    return getContents("({0}.distinct != 0)");
  case Term::Apart:
  case Term::Same:
    return comparePair(term);
  default:
    break;
  }
  std::optional<program::HostValueId> id = scope.findValue(term);
  if (!id)
    return {values.get(name), true};
  const program::HostValue &value = scope.program.hostValues[*id];
  return {values.get(name), ValueType(value).isSigned,
          std::max(llvm::bit_ceil<unsigned>(value.width), 8U)};
}

static bool hasCeiling(const program::Object &object) {
  return llvm::any_of(object.floats, [](const program::Object::Float &member) {
    return !member.isConverted;
  });
}

std::map<Formula, Operand> writeDispatch(const HostScope &scope,
                                         const std::set<Formula> &terms,
                                         StringRef name, raw_ostream &os) {
  DispatchWriter writer{scope};
  writer.addOwnMembers();
  for (const Formula &term : terms)
    writer.addMembers(term);
  if (llvm::any_of(scope.program.objects, hasCeiling))
    os << "/* For ceil(x), pass INT32_MAX if x is NaN, denormal or beyond the "
          "range of int32_t. */\n";
  os << "struct " << name << " {\n  uint32_t groups[3];\n";
  for (Section *section :
       {&writer.values, &writer.buffers, &writer.images, &writer.lengths,
        &writer.contents, &writer.constants})
    section->write(os);
  os << "};\n\n";
  std::map<Formula, Operand> operands;
  for (const Formula &term : terms)
    operands.emplace(term, writer.getOperand(term));
  return operands;
}

} // namespace mlir::gpu_validation::c_source
