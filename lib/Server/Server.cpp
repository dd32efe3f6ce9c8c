//===- Server.cpp - The language server -----------------------------------===//

#include "gpu-validation/Server/Server.h"
#include "Documents.h"
#include "Inbox.h"
#include "Mends.h"
#include "Text.h"

#include <chrono>
#include <deque>
#include <poll.h>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;
namespace json = llvm::json;
namespace lsp = llvm::lsp;

namespace {
/// The parameters of a message, of which LLVM's types leave out too much.
struct RawParams {
  /// The value at the end of `keys`, or null.
  const json::Value &get(ArrayRef<StringRef> keys) const {
    static const json::Value null = nullptr;
    const json::Value *at = &value;
    for (StringRef key : keys)
      at = at && at->getAsObject() ? at->getAsObject()->get(key) : nullptr;
    return at ? *at : null;
  }
  std::vector<RawParams> getItems(ArrayRef<StringRef> keys) const {
    std::vector<RawParams> items;
    if (const json::Array *array = get(keys).getAsArray())
      for (const json::Value &item : *array)
        items.push_back({item});
    return items;
  }
  StringRef getText(ArrayRef<StringRef> keys) const {
    return get(keys).getAsString().value_or("");
  }
  /// The path of a URI, or "".
  std::string getPath(ArrayRef<StringRef> keys) const {
    auto uri =
        llvm::expectedToOptional(lsp::URIForFile::fromURI(getText(keys)));
    return uri ? uri->file().str() : "";
  }

  json::Value value = nullptr;
};
bool fromJSON(const json::Value &value, RawParams &out, json::Path) {
  out.value = value;
  return true;
}

using Reply = lsp::Callback<json::Value>;

/// A request that waits until the analyses of its file are up to date.
struct PendingRequest {
  std::string file;
  lsp::Range range;
  bool isHover;
  Reply reply;
};

class Server {
public:
  explicit Server(const DialectRegistry &registry);
  bool run();

private:
  void initialize(const RawParams &params, Reply reply);
  void watchFiles(const lsp::NoParams &);
  void shutDown(const lsp::NoParams &, Reply reply);
  void open(const lsp::DidOpenTextDocumentParams &params);
  void change(const lsp::DidChangeTextDocumentParams &params);
  void close(const lsp::DidCloseTextDocumentParams &params);
  void noteSaved(const RawParams &params);
  void hover(const lsp::TextDocumentPositionParams &params, Reply reply);
  void offerActions(const lsp::CodeActionParams &params, Reply reply);

  void invalidate(const std::string &file, bool isOnDisk);
  void publish(const std::set<std::string> &files);
  Task makeTask(const Document &document) const;
  /// Answers what it can, and gives the worker the next thing to do, if any.
  void startWork();
  void startCheck(const std::string &file);
  /// Answers the first of `pending`, or has the worker do so.
  void startMends();
  void answer(json::Value result);

  const DialectRegistry &registry;
  ClientOptions options;
  bool canWatchFiles = false, isShutDown = false;
  Documents documents;
  std::deque<PendingRequest> pending;
  Worker worker;
  lsp::JSONTransport transport;
  lsp::MessageHandler handler;
};
} // namespace

Server::Server(const DialectRegistry &registry)
    : registry(registry),
      transport(std::make_unique<Inbox>(
                    worker, [this] { startWork(); },
                    [this](json::Value id, llvm::Error error) {
                      transport.reply(std::move(id), std::move(error));
                    }),
                llvm::outs()),
      handler(transport) {
  handler.method("initialize", this, &Server::initialize);
  handler.notification("initialized", this, &Server::watchFiles);
  handler.method("shutdown", this, &Server::shutDown);
  handler.notification("textDocument/didOpen", this, &Server::open);
  handler.notification("textDocument/didChange", this, &Server::change);
  handler.notification("textDocument/didClose", this, &Server::close);
  handler.notification("textDocument/didSave", this, &Server::noteSaved);
  handler.notification("workspace/didChangeWatchedFiles", this,
                       &Server::noteSaved);
  handler.method("textDocument/hover", this, &Server::hover);
  handler.method("textDocument/codeAction", this, &Server::offerActions);
}

bool Server::run() {
  // The only error is the end of the input.
  llvm::consumeError(transport.run(handler));
  llvm::outs().clear_error();
  return isShutDown;
}

void Server::initialize(const RawParams &params, Reply reply) {
  options = {};
  for (const RawParams &folder : params.getItems({"workspaceFolders"}))
    options.folders.push_back(folder.getPath({"uri"}));
  options.folders.push_back(params.getPath({"rootUri"}));
  llvm::erase(options.folders, "");
  std::string root =
      getAbsolutePath(options.folders.empty() ? "." : options.folders.front());
  RawParams stated{params.get({"initializationOptions"})};
  options.allowsBuildCommands =
      stated.get({"allowBuildCommands"}).getAsBoolean().value_or(false);
  for (auto [key, path] : {std::pair("project", &options.projectFile),
                           {"generated", &options.generatedFolder}})
    if (StringRef text = stated.getText({key}); !text.empty())
      *path = resolvePath(root, text);
  for (const RawParams &device : stated.getItems({"devices"}))
    options.devices.emplace_back(device.getText({}));
  canWatchFiles =
      params.get({"capabilities", "workspace", "didChangeWatchedFiles",
                  "dynamicRegistration"}) == true;

  json::Object sync{{"openClose", true},
                    {"change", int(lsp::TextDocumentSyncKind::Full)},
                    {"save", true}};
  reply(json::Object{
      {"serverInfo", json::Object{{"name", "gpu-validate"}}},
      {"capabilities", json::Object{{"textDocumentSync", std::move(sync)},
                                    {"hoverProvider", true},
                                    {"codeActionProvider", true}}}});
}

void Server::watchFiles(const lsp::NoParams &) {
  if (!canWatchFiles)
    return;
  json::Array watchers{
      json::Object{{"globPattern", "**/*.{yaml,json,glsl,comp,h,hlsli,inc}"}}};
  json::Array registrations{json::Object{
      {"id", "files"},
      {"method", "workspace/didChangeWatchedFiles"},
      {"registerOptions", json::Object{{"watchers", std::move(watchers)}}}}};
  handler.outgoingRequest<json::Value, RawParams>(
      "client/registerCapability",
      [](const json::Value &, llvm::Expected<RawParams> result) {
        llvm::consumeError(result.takeError());
      })(json::Object{{"registrations", std::move(registrations)}}, "watch");
}

/// A script may send all its messages at once, so the work in hand gets a
/// moment in which to end.
void Server::shutDown(const lsp::NoParams &, Reply reply) {
  using namespace std::chrono;
  steady_clock::time_point deadline = steady_clock::now() + 2s;
  for (startWork(); worker.isBusy(); startWork()) {
    pollfd source{worker.getDescriptor(), POLLIN, 0};
    int left =
        duration_cast<milliseconds>(deadline - steady_clock::now()).count();
    if (left <= 0 || poll(&source, 1, left) <= 0)
      break;
    worker.receive();
  }
  worker.cancel();
  while (!pending.empty())
    answer(nullptr);
  isShutDown = true;
  reply(nullptr);
}

void Server::open(const lsp::DidOpenTextDocumentParams &params) {
  const lsp::TextDocumentItem &item = params.textDocument;
  documents.open({item.uri, item.languageId, item.text, item.version});
  invalidate(getRealPath(item.uri.file()), /*isOnDisk=*/false);
}

void Server::change(const lsp::DidChangeTextDocumentParams &params) {
  std::string file = getRealPath(params.textDocument.uri.file());
  Document *document = documents.find(file);
  if (!document)
    return;
  // LLVM's `applyTo` takes columns to count bytes.
  for (const lsp::TextDocumentContentChangeEvent &edit :
       params.contentChanges) {
    Text text(document->text);
    size_t start = edit.range ? text.getOffset(edit.range->start) : 0;
    size_t end =
        edit.range ? text.getOffset(edit.range->end) : text.bytes.size();
    document->text.replace(start, std::max(start, end) - start, edit.text);
  }
  document->version = params.textDocument.version;
  invalidate(file, /*isOnDisk=*/false);
}

void Server::close(const lsp::DidCloseTextDocumentParams &params) {
  std::string file = getRealPath(params.textDocument.uri.file());
  if (!documents.find(file))
    return;
  invalidate(file, /*isOnDisk=*/false);
  std::set<std::string> changed = documents.close(file);
  // The client knows the file by this name, which may not be its real one.
  json::Value own = documents.getDiagnostics(file);
  (*own.getAsObject())["uri"] = params.textDocument.uri;
  transport.notify("textDocument/publishDiagnostics", std::move(own));
  changed.erase(file);
  publish(changed);
}

void Server::noteSaved(const RawParams &params) {
  std::vector<RawParams> files = params.getItems({"changes"});
  files.push_back({params.get({"textDocument"})});
  for (const RawParams &file : files)
    if (std::string path = file.getPath({"uri"}); !path.empty())
      invalidate(getRealPath(path), /*isOnDisk=*/true);
}

void Server::invalidate(const std::string &file, bool isOnDisk) {
  // What the check in hand includes is not known until it ends.
  if (documents.invalidate(file, isOnDisk))
    worker.cancel();
  if (isOnDisk)
    return;
  std::deque<PendingRequest> others;
  for (PendingRequest &request : std::exchange(pending, {})) {
    if (request.file == file)
      request.reply(llvm::make_error<lsp::LSPError>(
          "the text has changed", lsp::ErrorCode::ContentModified));
    else
      others.push_back(std::move(request));
  }
  pending = std::move(others);
}

void Server::hover(const lsp::TextDocumentPositionParams &params, Reply reply) {
  pending.push_back({getRealPath(params.textDocument.uri.file()),
                     params.position, /*isHover=*/true, std::move(reply)});
}

void Server::offerActions(const lsp::CodeActionParams &params, Reply reply) {
  if (!params.context.only.empty() &&
      !llvm::is_contained(params.context.only, lsp::CodeAction::kQuickFix))
    return reply(json::Array());
  pending.push_back({getRealPath(params.textDocument.uri.file()), params.range,
                     /*isHover=*/false, std::move(reply)});
}

void Server::answer(json::Value result) {
  pending.front().reply(std::move(result));
  pending.pop_front();
}

void Server::publish(const std::set<std::string> &files) {
  for (const std::string &file : files)
    transport.notify("textDocument/publishDiagnostics",
                     documents.getDiagnostics(file));
}

Task Server::makeTask(const Document &document) const {
  return {registry, options, document.uri.file().str(), document.language,
          documents.getUnsaved()};
}

void Server::startWork() {
  while (!worker.isBusy() && !isShutDown) {
    std::string next =
        documents.getNext(pending.empty() ? "" : pending.front().file);
    if (!next.empty())
      startCheck(next);
    else if (pending.empty())
      return;
    else if (!documents.find(pending.front().file))
      answer(nullptr);
    else if (pending.front().isHover)
      answer(documents.getHover(pending.front().file,
                                pending.front().range.start));
    else
      startMends();
  }
}

template <typename Value>
static Value readWork(StringRef bytes) {
  Value value;
  ArchiveReader reader(bytes);
  reader(value);
  return value;
}

void Server::startCheck(const std::string &file) {
  worker.start(
      [&] { return toBytes(analyzeDocument(makeTask(*documents.find(file)))); },
      [this, file](llvm::Expected<std::string> bytes) {
        Analysis analysis;
        if (bytes) {
          analysis = readWork<Analysis>(*bytes);
        } else {
          analysis.problems.push_back(
              {{file},
               Severity::Warning,
               std::nullopt,
               "the shader is not checked: " + toString(bytes.takeError())});
          analysis.isPartial = true;
        }
        publish(documents.setAnalysis(file, std::move(analysis)));
      });
}

void Server::startMends() {
  const PendingRequest &request = pending.front();
  const Document *owner = nullptr;
  std::vector<Problem> races;
  for (const Document *reader : documents.getReaders(request.file)) {
    for (const Problem &problem : reader->analysis.problems) {
      lsp::Range range = problem.span.getRange();
      if (problem.rule == Rule::DataRace && problem.span.file == request.file &&
          (!owner || owner == reader) &&
          range.start.line <= request.range.end.line &&
          request.range.start.line <= range.end.line) {
        owner = reader;
        races.push_back(problem);
      }
    }
  }
  if (!owner)
    return answer(json::Array());

  auto toActions = [this, races,
                    file = request.file](llvm::Expected<std::string> bytes) {
    const Document &document = *documents.find(file);
    Text text(document.text);
    json::Array actions;
    for (const Mend &mend : readWork<std::vector<Mend>>(
             llvm::expectedToOptional(std::move(bytes)).value_or(""))) {
      lsp::WorkspaceEdit edit;
      for (const auto &[offset, added] : mend.insertions)
        edit.changes[document.uri.uri().str()].push_back(
            {text.getPosition(offset), added});
      actions.push_back(
          json::Object{{"title", mend.title},
                       {"kind", lsp::CodeAction::kQuickFix},
                       {"isPreferred", true},
                       {"diagnostics",
                        json::Array{documents.toDiagnostic(races[mend.race])}},
                       {"edit", edit}});
    }
    answer(std::move(actions));
  };
  worker.start([&] { return toBytes(findMends(makeTask(*owner), races)); },
               std::move(toActions));
}

bool gpu_validation::runServer(const DialectRegistry &registry) {
  return Server(registry).run();
}
