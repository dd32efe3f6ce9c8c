//===- JSON.cpp - JSON that comes from users or holds their text ----------===//

#include "gpu-validation/Support/JSON.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

/// Real files nest about eight deep.
static constexpr unsigned maxNesting = 64;

/// Blanks the trailing commas that some of Khronos's files have, and refuses
/// nesting that would exhaust the parser's stack.
static Error prepareJSON(std::string &text) {
  unsigned depth = 0;
  char *previous = nullptr;
  for (size_t at = 0; at < text.size(); ++at) {
    char &c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\';
    } else if (c == '{' || c == '[') {
      if (++depth > maxNesting)
        return createStringError("the JSON is nested more than " +
                                 Twine(maxNesting) + " deep");
    } else if (c == '}' || c == ']') {
      depth -= depth != 0;
      if (previous && *previous == ',')
        *previous = ' ';
    }
    if (!isSpace(c))
      previous = &c;
  }
  return Error::success();
}

Expected<json::Value> gpu_validation::parseJSON(StringRef source) {
  std::string text = source.str();
  // Drivers' names are not always UTF-8.
  if (!json::isUTF8(text))
    text = json::fixUTF8(text);
  if (Error error = prepareJSON(text))
    return error;
  Expected<json::Value> root = json::parse(text);
  if (!root)
    return createStringError("invalid JSON: " + toString(root.takeError()));
  return root;
}

json::Value gpu_validation::toJSONText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}
