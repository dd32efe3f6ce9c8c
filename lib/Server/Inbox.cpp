//===- Inbox.cpp - The client's messages ----------------------------------===//

#include "Inbox.h"
#include "gpu-validation/Support/JSON.h"

#include <poll.h>
#include <unistd.h>

using namespace llvm;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;

static constexpr size_t maxHeaderBytes = 4 << 10, maxBodyBytes = 256 << 20;

void Inbox::waitForInput() {
  pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {-1, POLLIN, 0}};
  if (!worker.isBusy() && poll(sources, 1, /*timeout=*/0) == 0)
    startWork();
  sources[1].fd = worker.getDescriptor();
  if (poll(sources, std::size(sources), /*timeout=*/-1) <= 0)
    return;
  if (sources[1].revents != 0)
    worker.receive();
  if (sources[0].revents != 0)
    hasEnded = !readSome(STDIN_FILENO, buffer);
}

std::optional<std::string> Inbox::takeBody() {
  constexpr StringLiteral key = "content-length:";
  while (true) {
    // Whatever stands before a header is what a bad message has left.
    size_t start = StringRef(buffer).find_insensitive(key);
    if (start == StringRef::npos) {
      buffer = StringRef(buffer).take_back(key.size()).str();
      return std::nullopt;
    }
    buffer.erase(0, start);
    StringRef head = StringRef(buffer).take_front(maxHeaderBytes);
    size_t blankLine = std::min(head.find("\n\r\n"), head.find("\n\n"));
    if (blankLine == StringRef::npos && head.size() < maxHeaderBytes)
      return std::nullopt;
    size_t length = 0;
    if (blankLine == StringRef::npos ||
        head.drop_front(key.size())
            .split('\n')
            .first.trim()
            .getAsInteger(10, length) ||
        length > maxBodyBytes) {
      buffer.erase(0, key.size());
      continue;
    }
    size_t body = head.find('\n', blankLine + 1) + 1;
    if (buffer.size() < body + length)
      return std::nullopt;
    std::string taken = buffer.substr(body, length);
    buffer.erase(0, body + length);
    return taken;
  }
}

LogicalResult Inbox::readStandardMessage(std::string &message) {
  std::optional<std::string> body = takeBody();
  if (!body) {
    waitForInput();
    return failure();
  }
  Expected<json::Value> value = parseJSON(*body);
  if (!value) {
    refuse(nullptr, make_error<lsp::LSPError>(toString(value.takeError()),
                                              lsp::ErrorCode::ParseError));
    return failure();
  }
  const json::Object *object = value->getAsObject();
  const json::Value *id = object ? object->get("id") : nullptr;
  if (!object || object->getString("jsonrpc") != "2.0" ||
      !(object->getString("method") || (id && !object->get("method")))) {
    refuse(id ? *id : nullptr,
           make_error<lsp::LSPError>("this is no message of JSON-RPC 2.0",
                                     lsp::ErrorCode::InvalidRequest));
    return failure();
  }
  message = formatv("{0}", *value);
  return success();
}
