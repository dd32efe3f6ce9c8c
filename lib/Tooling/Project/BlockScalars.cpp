//===- BlockScalars.cpp - YAML's blocks that state their indentation ------===//
//
// The number in a header such as `|2` counts from the column of the key or the
// dash that owns the block (YAML 1.2, section 8.1.1.1), but LLVM's parser
// counts it from the margin. So each such block is moved to the margin and
// parsed alone.
//
//===----------------------------------------------------------------------===//

#include "YAML.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/YAMLParser.h"

using llvm::StringRef;

/// Removes the last word of `code`, and the blanks before it.
static StringRef takeLastWord(StringRef &code) {
  StringRef word = code.substr(code.find_last_of(" \t") + 1);
  code = code.drop_back(word.size()).rtrim();
  return word;
}

/// The column of the key on a line, or else of its last dash. Nullopt if
/// `code`, which is what stands before a value, ends in neither.
static std::optional<size_t> findParentColumn(StringRef code) {
  StringRef key = code.ltrim(' ');
  while (key.consume_front("- "))
    key = key.ltrim(' ');
  if (key != "-" && !key.ends_with(":"))
    return std::nullopt;
  return code.size() - key.size();
}

/// The value of a document that is one block scalar, or nullopt.
static std::optional<std::string> readBlockScalar(StringRef document) {
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
  llvm::yaml::Stream stream(document, sources);
  auto *block = llvm::dyn_cast_if_present<llvm::yaml::BlockScalarNode>(
      stream.begin()->getRoot());
  if (!block || stream.failed())
    return std::nullopt;
  return block->getValue().str();
}

std::string mlir::gpu_validation::quoteIndentedBlocks(StringRef text) {
  std::string result;
  std::optional<size_t> parent;
  while (!text.empty()) {
    StringRef start = text, line;
    std::tie(line, text) = text.split('\n');
    StringRef code =
        line.ltrim().starts_with("#") ? "" : line.split(" #").first.rtrim();
    StringRef header;
    if (StringRef rest = code, word = takeLastWord(rest);
        (word.starts_with("|") || word.starts_with(">")) &&
        word.find_first_not_of("+-123456789", 1) == StringRef::npos) {
      header = word;
      code = rest;
    }
    // An anchor and a tag may stand between a key and its value.
    for (StringRef rest = code;
         !rest.empty() && StringRef("&!").contains(takeLastWord(rest).front());)
      code = rest;
    if (!code.empty())
      parent = findParentColumn(code);

    std::string document = header.str() + '\n';
    while (!header.empty() && parent && !text.empty()) {
      auto [next, rest] = text.split('\n');
      if (!next.trim().empty() && next.find_first_not_of(' ') <= *parent)
        break;
      document += next.substr(*parent).str() + '\n';
      text = rest;
    }
    StringRef whole = start.drop_back(text.size());
    std::optional<std::string> value;
    if (parent && llvm::any_of(header, llvm::isDigit))
      value = readBlockScalar(document);
    if (value)
      result += line.take_front(header.begin() - line.begin()).str() + '"' +
                llvm::yaml::escape(*value, /*EscapePrintable=*/false) + '"' +
                std::string(whole.count('\n'), '\n');
    else
      result += whole;
  }
  return result;
}
