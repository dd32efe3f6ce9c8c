//===- Inbox.h - The client's messages ------------------------------------===//

#ifndef GPU_VALIDATION_LIB_SERVER_INBOX_H
#define GPU_VALIDATION_LIB_SERVER_INBOX_H

#include "Worker.h"
#include "llvm/Support/LSP/Transport.h"

namespace mlir::gpu_validation::server {

/// Reads standard input for LLVM's transport, and serves a worker while it
/// waits. It holds back each message on which that transport would give up.
class Inbox final : public llvm::lsp::JSONTransportInput {
public:
  /// `startWork` is called when the worker is free and no message waits.
  /// `refuse` gets the id of a bad message, which may be null, and its fault.
  Inbox(Worker &worker, llvm::unique_function<void()> startWork,
        llvm::unique_function<void(llvm::json::Value, llvm::Error)> refuse)
      : worker(worker), startWork(std::move(startWork)),
        refuse(std::move(refuse)) {}

  bool hasError() const override { return false; }
  bool isEndOfInput() const override { return hasEnded; }
  llvm::LogicalResult readStandardMessage(std::string &message) override;
  llvm::LogicalResult readDelimitedMessage(std::string &) override {
    return llvm::failure();
  }

private:
  void waitForInput();
  /// Takes the body of the next message from `buffer`, if all of it is there.
  std::optional<std::string> takeBody();

  Worker &worker;
  llvm::unique_function<void()> startWork;
  llvm::unique_function<void(llvm::json::Value, llvm::Error)> refuse;
  std::string buffer;
  bool hasEnded = false;
};

} // namespace mlir::gpu_validation::server

#endif // GPU_VALIDATION_LIB_SERVER_INBOX_H
