//===- JSONCursor.h - One pass over JSON, skipping most of it -------------===//

#ifndef GPU_VALIDATION_LIB_DEVICE_JSONCURSOR_H
#define GPU_VALIDATION_LIB_DEVICE_JSONCURSOR_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::gpu_validation {

/// Walks JSON text without building its values, which is many times faster than
/// `llvm::json::parse` when few of them are wanted. Of what it skips, it checks
/// only that strings and brackets close. Commas may trail.
class JSONCursor {
public:
  explicit JSONCursor(llvm::StringRef text) : rest(text) {}

  /// Calls `visit` with each key of the object that comes next, and `visit`
  /// must pass that member's value. Any other value is skipped.
  void readObject(llvm::function_ref<void(llvm::StringRef key)> visit);
  /// The same for each item of an array.
  void readArray(llvm::function_ref<void()> visit);
  /// Passes the next value, and returns its text.
  llvm::StringRef skip();
  /// Passes the next value. If that is a string, returns what stands between
  /// its quotes, with escapes as they are.
  llvm::StringRef readString();

  /// The first character of the next value, or 0 at the end.
  char peek();
  /// Ends the walk, as malformed text does.
  void fail();
  /// Whether all the text has been passed, and was well formed.
  bool isComplete() { return peek() == 0 && rest.empty() && !failed; }

private:
  bool consume(char symbol);
  void readList(char open, char close, llvm::function_ref<void()> visit);

  llvm::StringRef rest;
  bool failed = false;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DEVICE_JSONCURSOR_H
