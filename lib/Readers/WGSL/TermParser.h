//===- TermParser.h - WGSL's grammar of expressions and types -------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_TERMPARSER_H
#define GPU_VALIDATION_LIB_READERS_WGSL_TERMPARSER_H

#include "Syntax.h"

namespace mlir::gpu_validation::wgsl {

/// What the parsers of declarations and of statements share. The first error is
/// kept, and moves the parser to the end, where every loop stops.
class TermParser {
protected:
  /// `tokens` are a part of a file's, without its `End`.
  explicit TermParser(ArrayRef<Token> tokens)
      : next(tokens.begin()), end(tokens.end()),
        endToken{Token::Kind::End, end->text.take_front(0)} {}

  bool isAtEnd() const { return next == end; }
  const Token &peek() const { return isAtEnd() ? endToken : *next; }
  StringRef take() { return isAtEnd() ? endToken.text : next++->text; }
  bool consume(StringRef spelling) {
    return peek().is(spelling) && (take(), true);
  }
  bool consume(Token::Kind kind) {
    return peek().kind == kind && (take(), true);
  }
  void expect(StringRef spelling);
  StringRef expectName();
  void fail(StringRef place, const Twine &message);
  void failExpecting(const Twine &what);
  ArrayRef<Token> skipBrackets(StringRef open, StringRef close);

  /// Parses items with commas between, and perhaps after, up to `close`.
  template <typename Close, typename Fn>
  void parseList(Close close, Fn parseItem) {
    while (!consume(close)) {
      parseItem();
      if (consume(close))
        return;
      if (!consume(","))
        return failExpecting("',' or the end of the list");
    }
  }

  // These add to `terms`, and return the last that they added.
  TermId parseExpression(int leastPrecedence = 1);
  TermId parseUnary();
  TermId parseName();

  std::vector<Term> terms;
  StringRef errorPlace;
  std::string errorMessage;

private:
  using Operands = SmallVector<TermId, 2>;
  TermId add(Term::Kind kind, StringRef text, Operands operands);
  TermId parsePrimary();

  const Token *next, *end;
  Token endToken;
  unsigned depth = 0;
};

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_TERMPARSER_H
