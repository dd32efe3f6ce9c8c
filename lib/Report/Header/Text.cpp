//===- Text.cpp - The input's names and messages, made safe for C ---------===//

#include "CSource.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace mlir::gpu_validation::c_source {

/// C99 promises literals of 4,095 characters, and a name is cut well before.
static constexpr size_t maxLiteralBytes = 4000, maxIdentifierBytes = 200;

/// The keywords of C and C++, and the macros that a host is likely to have.
static constexpr StringLiteral reservedWords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch"
    " char class co_await co_return co_yield compl complex concept const"
    " const_cast consteval constexpr constinit continue contract_assert"
    " decltype default delete do double dynamic_cast else enum errno explicit"
    " export extern false far float for friend goto i386 if imaginary inline"
    " int interface linux long mutable namespace near new noexcept noreturn not"
    " not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof small"
    " static static_assert static_cast stderr stdin stdout struct switch"
    " template this thread_local throw true try typedef typeid typename typeof"
    " typeof_unqual union unix unsigned using virtual void volatile while xor"
    " xor_eq math_errhandling BIG_ENDIAN BUFSIZ BYTE_ORDER CHAR_BIT"
    " CLOCKS_PER_SEC DECIMAL_DIG EDOM EILSEQ EINVAL ENOMEM EOF ERANGE"
    " EXIT_FAILURE EXIT_SUCCESS FALSE FD_SETSIZE INFINITY LITTLE_ENDIAN "
    "L_tmpnam"
    " M_1_PI M_2_PI M_2_SQRTPI M_E M_LN10 M_LN2 M_LOG10E M_LOG2E M_PI M_PI_2"
    " M_PI_4 M_SQRT1_2 M_SQRT2 NAN NDEBUG NULL SIGABRT SIGFPE SIGILL SIGINT"
    " SIGSEGV SIGTERM TIME_UTC TRUE WEOF ";

/// Whether `word` may be a keyword, or a type or a macro of C's library.
static bool isReservedWord(StringRef word) {
  if (reservedWords.contains((" " + word + " ").str()))
    return true;
  auto startsWithAny = [&](ArrayRef<StringLiteral> starts) {
    return llvm::any_of(
        starts, [&](StringRef start) { return word.starts_with(start); });
  };
  if (word.ends_with("_t"))
    return startsWithAny({"int", "uint", "char", "wchar"});
  if (llvm::any_of(word, llvm::isLower))
    return false;
  if (word.ends_with("_WIDTH"))
    return startsWithAny({"INT", "UINT", "SIZE_", "PTRDIFF_", "SIG_ATOMIC_",
                          "WCHAR_", "WINT_", "BOOL_", "CHAR_", "SCHAR_",
                          "UCHAR_", "SHRT_", "USHRT_", "LONG_", "ULONG_",
                          "LLONG_", "ULLONG_"});
  return word.ends_with("_MAX") || word.ends_with("_MIN") ||
         startsWithAny({"FLT_", "DBL_", "LDBL_", "FE_", "FP_", "HUGE_VAL",
                        "LC_", "MATH_ERR", "SEEK_", "SIG_"});
}

static std::string toIdentifier(StringRef name) {
  // An underscore at the start, or two in a row, would make it reserved.
  std::string word;
  for (char letter : name.take_front(maxIdentifierBytes))
    if (llvm::isAlnum(letter))
      word += letter;
    else if (!word.empty() && word.back() != '_')
      word += '_';
  if (!name.ends_with("_"))
    word = StringRef(word).rtrim('_');
  if (word.empty() || llvm::isDigit(word.front()) ||
      StringRef(word).starts_with_insensitive("gpu_validation"))
    word.insert(0, "x");
  return isReservedWord(word) ? word + "_" : word;
}

std::string Identifiers::add(StringRef name) {
  std::string word = toIdentifier(name);
  std::string stem = StringRef(word).rtrim('_').str();
  while (!taken.insert(word).second)
    word = stem + "_" + std::to_string(++numbers[stem] + 1);
  return word;
}

std::vector<std::string> Identifiers::addAll(ArrayRef<std::string> names) {
  std::vector<std::string> words(names.size());
  for (bool isExact : {true, false})
    for (auto [name, word] : llvm::zip_equal(names, words))
      if (word.empty() &&
          (!isExact || (toIdentifier(name) == name && !taken.contains(name))))
        word = add(name);
  return words;
}

/// Nothing in the result can end a literal, a comment or a line, or be a
/// trigraph.
static std::string escapeForC(StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream os(escaped);
  char last = 0;
  for (char letter : text.take_front(maxLiteralBytes)) {
    if (!llvm::isPrint(letter) || letter == '"' || letter == '\\' ||
        (last == '?' && letter == '?') || (last == '*' && letter == '/') ||
        (last == '/' && letter == '*'))
      os << llvm::format("\\%03o", static_cast<unsigned char>(letter));
    else
      os << letter;
    last = letter;
  }
  return text.size() > maxLiteralBytes ? escaped + "..." : escaped;
}

std::string quote(StringRef text) { return '"' + escapeForC(text) + '"'; }

std::string toComment(StringRef text) {
  return "/* " + escapeForC(text) + " */";
}

std::string getIntegerType(bool isSigned, unsigned bits) {
  return (isSigned ? "int" : "uint") +
         std::to_string(std::max(llvm::bit_ceil(bits), 8U)) + "_t";
}

} // namespace mlir::gpu_validation::c_source
