//===- YAML.cpp - A YAML document as a tree -------------------------------===//

#include "YAML.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static constexpr unsigned maxDepth = 32;
static constexpr size_t maxWeight = 1 << 20;

/// What is wrong with a line that looks right, or "".
static StringRef explainLookalike(StringRef line) {
  if (line.starts_with("```"))
    return "this is a Markdown fence; keep only the YAML inside it";
  if (line.ltrim(' ').starts_with("\t"))
    return "this line is indented with a tab, and YAML allows only spaces";
  // Within a value, one may be meant.
  constexpr StringLiteral noBreakSpace = "\u00a0";
  if (StringRef before = line.split(noBreakSpace).first.rtrim(' ');
      line.contains(noBreakSpace) &&
      (before.empty() || StringRef(":-,").contains(before.back())))
    return "a no-break space (U+00A0) stands here in place of a space";
  return "";
}

/// The last word of `text` that is in no comment.
static StringRef getLastWord(StringRef text) {
  while (!text.empty()) {
    StringRef line = text.substr(text.find_last_of("\r\n") + 1);
    text = text.drop_back(line.size()).rtrim();
    line = line.split(" #").first.split("\t#").first.trim();
    if (!line.empty() && !line.starts_with("#"))
      return line.substr(line.find_last_of(" \t") + 1);
  }
  return "";
}

/// Whether `word` is a tag or an anchor that was more likely meant as text.
static bool isMistakenForProperty(StringRef word) {
  if (word.starts_with("!"))
    return !is_contained(
        {"!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map"},
        word);
  return word.consume_front("&") && !word.empty() && isPunct(word.front()) &&
         word.front() != '_' && word.front() != '.';
}

namespace {
/// Each step gives null or false after an error, of which the first is kept.
class TreeBuilder {
public:
  explicit TreeBuilder(MemoryBufferRef text) : text(text) {}
  Expected<YAMLNode::Pointer> run();

private:
  YAMLNode::Pointer convert(yaml::Node *node, unsigned depth);
  bool fillList(yaml::SequenceNode &list, unsigned depth, YAMLNode &result);
  bool fillMap(yaml::MappingNode &map, unsigned depth, YAMLNode &result);
  bool verifyProperties(const yaml::Node &node);
  bool fail(const SourceLocation &location, const Twine &message);
  SourceLocation locate(SMLoc place) const;

  MemoryBufferRef text;
  SourceMgr sources;
  StringMap<YAMLNode::Pointer> anchors;
  std::optional<Note> failure;
};
} // namespace

bool TreeBuilder::fail(const SourceLocation &location, const Twine &message) {
  if (!failure)
    failure = {location, message.str()};
  return false;
}

SourceLocation TreeBuilder::locate(SMLoc place) const {
  SourceLocation location{text.getBufferIdentifier().str()};
  if (sources.FindBufferContainingLoc(place) != 0)
    std::tie(location.line, location.column) = sources.getLineAndColumn(place);
  return location;
}

/// YAML would drop the start of a value such as `!(a < b)`.
bool TreeBuilder::verifyProperties(const yaml::Node &node) {
  StringRef tag = node.getRawTag(), anchor = node.getAnchor();
  if (!anchor.empty())
    anchor = StringRef(anchor.data() - 1, anchor.size() + 1);
  // LLVM keeps neither of them for a node that has nothing else.
  if (const char *start = node.getSourceRange().Start.getPointer();
      isa<yaml::NullNode>(node) && start >= text.getBufferStart() &&
      start <= text.getBufferEnd())
    tag =
        getLastWord(text.getBuffer().take_front(start - text.getBufferStart()));
  for (StringRef word : {tag, anchor})
    if (isMistakenForProperty(word))
      return fail(locate(SMLoc::getFromPointer(word.begin())),
                  "YAML takes '" + word + "' for " +
                      (word.front() == '!' ? "a tag" : "an anchor") +
                      " and drops it; put the whole value in quotes");
  return true;
}

bool TreeBuilder::fillList(yaml::SequenceNode &list, unsigned depth,
                           YAMLNode &result) {
  result.kind = YAMLNode::Kind::List;
  for (yaml::Node &item : list)
    if (!result.items.emplace_back(convert(&item, depth + 1)))
      return false;
  return true;
}

bool TreeBuilder::fillMap(yaml::MappingNode &map, unsigned depth,
                          YAMLNode &result) {
  result.kind = YAMLNode::Kind::Map;
  llvm::StringSet<> names;
  auto add = [&](const YAMLNode::Pointer &key, const YAMLNode::Pointer &value) {
    bool isNew = names.insert(key->text).second;
    if (isNew) {
      result.keys.push_back(key);
      result.items.push_back(value);
    }
    return isNew;
  };
  std::vector<YAMLNode::Pointer> bases;
  for (yaml::KeyValueNode &pair : map) {
    YAMLNode::Pointer key = convert(pair.getKey(), depth + 1);
    YAMLNode::Pointer value =
        key ? convert(pair.getValue(), depth + 1) : nullptr;
    if (!value)
      return false;
    if (key->kind != YAMLNode::Kind::Scalar)
      return fail(key->location, "a key must be a name or a number");
    // A missing value has the place of whatever follows it.
    if (value->kind == YAMLNode::Kind::Null)
      value = std::make_shared<YAMLNode>(YAMLNode{value->kind, key->location});
    if (key->text == "<<")
      append_range(bases, value->kind == YAMLNode::Kind::List
                              ? ArrayRef(value->items)
                              : ArrayRef(value));
    else if (!add(key, value))
      return fail(key->location, "the key '" + key->text + "' is given twice");
  }
  for (const YAMLNode::Pointer &base : bases) {
    if (base->kind != YAMLNode::Kind::Map)
      return fail(base->location, "'<<' takes a map, or a list of maps");
    for (auto [key, value] : zip_equal(base->keys, base->items))
      add(key, value);
  }
  return true;
}

YAMLNode::Pointer TreeBuilder::convert(yaml::Node *node, unsigned depth) {
  if (!node || failure || !verifyProperties(*node))
    return nullptr;
  auto result = std::make_shared<YAMLNode>();
  result->location = locate(node->getSourceRange().Start);
  SmallString<64> storage;
  if (depth > maxDepth) {
    fail(result->location, "the file is nested more than " + Twine(maxDepth) +
                               " deep, which is the limit");
  } else if (auto *alias = dyn_cast<yaml::AliasNode>(node)) {
    if (YAMLNode::Pointer target = anchors.lookup(alias->getName()))
      return target;
    fail(result->location,
         "'*" + alias->getName() +
             "' names no anchor; a pattern that starts with '*' needs quotes");
  } else if (auto *scalar = dyn_cast<yaml::ScalarNode>(node)) {
    StringRef raw = scalar->getRawValue();
    bool isQuoted = raw.starts_with("\"") || raw.starts_with("'");
    if (StringRef fault = explainLookalike(raw); !isQuoted && !fault.empty()) {
      fail(result->location, fault);
    } else if (raw != "~" && raw != "null") {
      result->kind = YAMLNode::Kind::Scalar;
      result->text = scalar->getValue(storage);
    }
  } else if (auto *block = dyn_cast<yaml::BlockScalarNode>(node)) {
    result->kind = YAMLNode::Kind::Scalar;
    result->text = block->getValue();
  } else if (auto *list = dyn_cast<yaml::SequenceNode>(node)) {
    fillList(*list, depth, *result);
  } else if (auto *map = dyn_cast<yaml::MappingNode>(node)) {
    fillMap(*map, depth, *result);
  }
  if (failure)
    return nullptr;
  for (const YAMLNode::Pointer &item : result->items)
    result->weight += item->weight;
  if (result->weight > maxWeight)
    fail(result->location, "this has more than " + Twine(maxWeight) +
                               " parts, which is the limit");
  if (StringRef(result->text).contains('\0'))
    fail(result->location, "this text holds a null character");
  if (!node->getAnchor().empty())
    anchors[node->getAnchor()] = result;
  return failure ? nullptr : result;
}

Expected<YAMLNode::Pointer> TreeBuilder::run() {
  sources.setDiagHandler(
      [](const SMDiagnostic &diagnostic, void *context) {
        auto &builder = *static_cast<TreeBuilder *>(context);
        StringRef fault = explainLookalike(diagnostic.getLineContents());
        builder.fail(builder.locate(diagnostic.getLoc()),
                     "this is not valid YAML: " +
                         (fault.empty() ? diagnostic.getMessage() : fault));
      },
      this);
  yaml::Stream stream(text, sources, /*ShowColors=*/false);
  yaml::document_iterator document = stream.begin();
  YAMLNode::Pointer root = convert(document->getRoot(), 0);
  if (root && ++document != stream.end())
    if (yaml::Node *next = document->getRoot();
        next && !isa<yaml::NullNode>(next))
      fail(locate(next->getSourceRange().Start),
           "this lies outside the file's first YAML document; check its "
           "indentation");
  if (!root)
    fail(locate(SMLoc()), "this is not valid YAML");
  if (failure)
    return makeErrorAt(failure->location, failure->message);
  return root;
}

Expected<YAMLNode::Pointer>
mlir::gpu_validation::parseYAML(MemoryBufferRef text) {
  StringRef bytes = text.getBuffer();
  if (const UTF8 *next = bytes.bytes_begin();
      !isLegalUTF8String(&next, bytes.bytes_end())) {
    StringRef before = bytes.take_front(next - bytes.bytes_begin());
    return makeErrorAt(
        {text.getBufferIdentifier().str(),
         static_cast<unsigned>(before.count('\n') + 1),
         static_cast<unsigned>(before.size() - before.rfind('\n'))},
        "the byte 0x" + utohexstr(*next) +
            " is not UTF-8, and may be Latin-1; save the file as UTF-8");
  }
  std::string quoted = quoteIndentedBlocks(bytes);
  return TreeBuilder({quoted, text.getBufferIdentifier()}).run();
}
