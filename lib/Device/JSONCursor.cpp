//===- JSONCursor.cpp - One pass over JSON, skipping most of it -----------===//

#include "JSONCursor.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static bool isBlank(char c) {
  return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/// The quote that closes the string which opens at `at`, or `end`.
static const char *findClosingQuote(const char *at, const char *end) {
  for (++at; at != end && *at != '"'; ++at)
    if (*at == '\\' && at + 1 != end)
      ++at;
  return at;
}

/// The bracket that closes the one at `at`, or `end`.
static const char *findClosingBracket(const char *at, const char *end) {
  for (size_t depth = 0; at != end; ++at) {
    if (*at == '"') {
      at = findClosingQuote(at, end);
      if (at == end)
        break;
    } else if (*at == '{' || *at == '[') {
      ++depth;
    } else if ((*at == '}' || *at == ']') && --depth == 0) {
      break;
    }
  }
  return at;
}

char JSONCursor::peek() {
  const char *at = rest.begin(), *end = rest.end();
  while (at != end && isBlank(*at))
    ++at;
  rest = StringRef(at, end - at);
  return at == end ? 0 : *at;
}

void JSONCursor::fail() {
  failed = true;
  rest = {};
}

bool JSONCursor::consume(char symbol) {
  if (peek() != symbol)
    return false;
  rest = rest.drop_front();
  return true;
}

StringRef JSONCursor::skip() {
  char first = peek();
  const char *at = rest.begin(), *end = rest.end();
  if (first == '"' || first == '{' || first == '[') {
    at = first == '"' ? findClosingQuote(at, end) : findClosingBracket(at, end);
    at = at == end ? rest.begin() : at + 1;
  } else {
    while (at != end && *at != ',' && *at != '}' && *at != ']' && !isBlank(*at))
      ++at;
  }
  StringRef value = rest.take_front(at - rest.begin());
  rest = rest.drop_front(value.size());
  if (value.empty())
    fail();
  return value;
}

StringRef JSONCursor::readString() {
  StringRef value = skip();
  return value.starts_with("\"") ? value.drop_front().drop_back() : "";
}

void JSONCursor::readList(char open, char close, function_ref<void()> visit) {
  if (!consume(open)) {
    skip();
    return;
  }
  while (!failed && !consume(close)) {
    visit();
    if (!consume(',') && peek() != close)
      fail();
  }
}

void JSONCursor::readArray(function_ref<void()> visit) {
  readList('[', ']', visit);
}

void JSONCursor::readObject(function_ref<void(StringRef)> visit) {
  readList('{', '}', [&] {
    bool hasKey = peek() == '"';
    StringRef key = readString();
    if (hasKey && consume(':'))
      visit(key);
    else
      fail();
  });
}
