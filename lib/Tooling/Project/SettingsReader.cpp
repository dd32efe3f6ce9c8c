//===- SettingsReader.cpp - The values of a project file's keys -----------===//

#include "SettingsReader.h"
#include "gpu-validation/Support/Spelling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/YAMLParser.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using Kind = YAMLNode::Kind;

void SettingsReader::fail(const SourceLocation &location,
                          const Twine &message) {
  if (!failure)
    failure = {location, message.str()};
}

void SettingsReader::check(const SourceLocation &location, llvm::Error error) {
  if (error)
    fail(location, toString(std::move(error)));
}

llvm::Error SettingsReader::takeError() const {
  return failure ? makeErrorAt(failure->location, failure->message)
                 : llvm::Error::success();
}

static std::string describe(const YAMLNode &node) {
  if (node.kind == Kind::Scalar)
    return "'" + node.text + "'";
  if (node.kind == Kind::List)
    return "a list";
  if (node.kind == Kind::Null)
    return "an empty value";
  // This is how YAML reads a bare {input}.
  if (node.items.size() == 1 && node.items.front()->kind == Kind::Null)
    return "a map; if {" + node.keys.front()->text +
           "} is meant as text, put it in quotes";
  return "a map";
}

bool SettingsReader::expect(const YAMLNode &node, Kind kind, StringRef wanted) {
  if (node.kind != kind)
    fail(node.location,
         current + " takes " + wanted + ", not " + describe(node));
  return node.kind == kind;
}

void SettingsReader::readMap(const YAMLNode &node, const Twine &what,
                             ArrayRef<Key> keys) {
  if (node.kind != Kind::Map)
    return fail(node.location, what + " is a map with keys such as '" +
                                   keys.front().name + "', not " +
                                   describe(node));
  std::string outer = current;
  for (auto [key, value] : llvm::zip_equal(node.keys, node.items)) {
    StringRef name = key->text;
    const Key *known =
        llvm::find_if(keys, [&](const Key &each) { return each.name == name; });
    current = "'" + key->text + "'";
    if (known != keys.end()) {
      known->read(*value);
    } else if (!name.starts_with("x-")) {
      SmallVector<StringRef> names;
      for (const Key &each : keys)
        names.push_back(each.name);
      fail(key->location, what + " has no key " + current + "; did you mean '" +
                              findNearestName(name, names) + "'?");
    }
  }
  current = outer;
}

std::string SettingsReader::getText(const YAMLNode &node) {
  if (expect(node, Kind::Scalar, "text") && node.text.empty())
    fail(node.location, current + " cannot be empty");
  return node.text;
}

std::vector<const YAMLNode *> SettingsReader::getItems(const YAMLNode &node) {
  if (node.kind != Kind::List)
    return {&node};
  std::vector<const YAMLNode *> items;
  for (const YAMLNode::Pointer &item : node.items)
    items.push_back(item.get());
  return items;
}

std::vector<std::string> SettingsReader::getTexts(const YAMLNode &node) {
  std::vector<std::string> texts;
  for (const YAMLNode *item : getItems(node))
    texts.push_back(getText(*item));
  return texts;
}

bool SettingsReader::getBool(const YAMLNode &node) {
  std::optional<bool> value = llvm::yaml::parseBool(node.text);
  if (!value)
    fail(node.location,
         current + " takes true or false, not " + describe(node));
  return value.value_or(false);
}

std::optional<PathPattern> SettingsReader::getPattern(const YAMLNode &node) {
  std::optional<PathPattern> pattern;
  check(node.location, PathPattern::create(getText(node)).moveInto(pattern));
  return pattern;
}

std::vector<Note> SettingsReader::getSettings(const YAMLNode &node) {
  std::vector<Note> settings;
  if (expect(node, Kind::Map, "a map of names to values"))
    for (auto [key, value] : llvm::zip_equal(node.keys, node.items))
      settings.push_back(
          {key->location, key->text + "=" + llvm::join(getTexts(*value), ",")});
  return settings;
}

Combinations SettingsReader::getCombinations(const YAMLNode &node,
                                             bool areMacros) {
  Combinations combinations{{}};
  for (const YAMLNode *map : getItems(node)) {
    Combinations::Grid &grid = combinations.grids.emplace_back();
    if (!expect(*map, Kind::Map,
                "a map of names to values, or a list of such maps"))
      continue;
    for (auto [key, values] : llvm::zip_equal(map->keys, map->items)) {
      Combinations::Axis &axis =
          grid.emplace_back(Combinations::Axis{key->text, {}, key->location});
      if (areMacros)
        check(key->location, verifyMacroName(key->text, current));
      for (const YAMLNode *value : getItems(*values)) {
        // A macro may be defined as nothing.
        bool isBare =
            areMacros && value->kind <= Kind::Scalar && value->text.empty();
        axis.values.push_back(isBare ? "" : getText(*value));
      }
      if (axis.values.empty())
        fail(values->location,
             "the list of values for '" + key->text + "' is empty");
    }
  }
  if (combinations.grids.empty())
    fail(node.location, current + " cannot be an empty list");
  return combinations;
}

void SettingsReader::readAssumptions(const YAMLNode &node, bool areSizes,
                                     Assumptions &assumptions) {
  std::vector<Note> statements;
  for (const YAMLNode *item : areSizes ? std::vector{&node} : getItems(node))
    if (areSizes || item->kind != Kind::Scalar)
      llvm::append_range(statements, getSettings(*item));
    else
      statements.push_back({item->location, getText(*item)});
  for (const auto &[location, text] : statements) {
    ArrayRef<std::string> none, one(text);
    llvm::Expected<Assumptions> parsed =
        Assumptions::parse(areSizes ? none : one, areSizes ? one : none);
    if (!parsed)
      return check(location, parsed.takeError());
    std::string place =
        location.file + ":" + std::to_string(location.line) + ": ";
    auto take = [&](auto &from, auto &to) {
      for (auto &statement : from)
        to.emplace_back(std::move(statement)).spelling.insert(0, place);
    };
    take(parsed->values, assumptions.values);
    take(parsed->bufferBytes, assumptions.bufferBytes);
    take(parsed->relations, assumptions.relations);
  }
}

std::shared_ptr<Exception> SettingsReader::getException(const YAMLNode &node) {
  auto exception = std::make_shared<Exception>();
  exception->location = node.location;
  if (!expect(node, Kind::Map,
              "maps such as {rule: workgroup-memory, reason: TEXT}"))
    return exception;
  std::optional<Rule> rule;
  std::string reason;
  readMap(
      node, "an exception",
      {{"rule",
        [&](const YAMLNode &value) {
          check(value.location, verifyRuleId(getText(value)));
          rule = parseRule(value.text);
        }},
       {"reason", [&](const YAMLNode &value) { reason = getText(value); }},
       {"kernel",
        [&](const YAMLNode &value) { exception->kernel = getText(value); }},
       {"file",
        [&](const YAMLNode &value) { exception->file = getPattern(value); }},
       {"line", [&](const YAMLNode &value) {
          if (!llvm::to_integer(value.text, exception->line, 10) ||
              exception->line == 0)
            fail(value.location,
                 "'line' takes the number of a line, not " + describe(value));
        }}});
  if (!rule || reason.empty())
    fail(node.location,
         Twine("an exception needs a '") + (rule ? "reason" : "rule") + "'");
  exception->rule = rule.value_or(Rule());
  return exception;
}

std::vector<SettingsReader::Key> SettingsReader::getKeys(Settings &settings) {
  using Reader = std::function<void(const YAMLNode &)>;
  auto texts = [this](std::vector<std::string> &list) -> Reader {
    return [this, &list](const YAMLNode &node) { list = getTexts(node); };
  };
  auto flag = [this](std::optional<bool> &value) -> Reader {
    return [this, &value](const YAMLNode &node) { value = getBool(node); };
  };
  auto size = [this](SmallVectorImpl<int64_t> &axes, int64_t least) -> Reader {
    return [this, &axes, least](const YAMLNode &node) {
      check(node.location,
            parseSize(llvm::join(getTexts(node), ","), current, least, axes));
    };
  };
  HostOptions &host = settings.host;
  Policy &policy = settings.policy;
  return {
      {"defines",
       [&](const YAMLNode &node) {
         settings.defines = getCombinations(node, /*areMacros=*/true);
       }},
      {"spec",
       [&](const YAMLNode &node) {
         settings.spec = getCombinations(node, /*areMacros=*/false);
       }},
      {"one-of", [&](const YAMLNode &node) { settings.group = getText(node); }},
      {"include",
       [&](const YAMLNode &node) {
         for (const YAMLNode *item : getItems(node))
           if (!llvm::sys::fs::is_directory(settings.includes.emplace_back(
                   resolvePath(folder, getText(*item)))))
             fail(item->location,
                  "there is no folder '" + settings.includes.back() + "'");
       }},
      {"target-env",
       [&](const YAMLNode &node) {
         settings.targetEnv = getText(node);
         check(node.location, verifyTargetEnv(settings.targetEnv, current));
       }},
      {"build",
       [&](const YAMLNode &node) {
         if (expect(node, Kind::List,
                    "a list of arguments, since no shell is run") &&
             node.items.empty())
           fail(node.location, "'build' needs a program to run");
         for (const YAMLNode::Pointer &word : node.items)
           if (expect(*word, Kind::Scalar, "text for each argument"))
             settings.build.push_back(word->text);
       }},
      {"set",
       [&](const YAMLNode &node) {
         for (const Note &setting : getSettings(node))
           settings.deviceOverrides.push_back(setting.message);
       }},
      {"workgroup-size", size(host.workgroupSize, INT64_MIN)},
      {"groups", size(host.groups, INT64_MIN)},
      {"problem-size", size(host.problemSize, 0)},
      {"buffer-label", texts(host.bufferLabels)},
      {"assume",
       [&](const YAMLNode &node) {
         readAssumptions(node, /*areSizes=*/false, settings.assumptions);
       }},
      {"buffer-size",
       [&](const YAMLNode &node) {
         readAssumptions(node, /*areSizes=*/true, settings.assumptions);
       }},
      {"scalar-arguments",
       [&](const YAMLNode &node) {
         if (node.text != "buffers" && node.text != "push-constants")
           fail(node.location,
                current + " takes 'buffers' or 'push-constants', not " +
                    describe(node));
         settings.scalarArguments = node.text == "buffers"
                                        ? ScalarArguments::Buffers
                                        : ScalarArguments::PushConstants;
       }},
      {"silence",
       [&](const YAMLNode &node) {
         for (const YAMLNode *item : getItems(node))
           settings.exceptions.add(getException(*item));
       }},
      {"raise",
       [&](const YAMLNode &node) {
         policy.raisedRules = getTexts(node);
         for (const YAMLNode *item : getItems(node))
           check(item->location,
                 verifyRuleId(StringRef(item->text).split('@').first));
       }},
      {"allow-op", texts(policy.allowedOps)},
      {"describe-op",
       [&](const YAMLNode &node) {
         policy.describedOps = getTexts(node);
         for (const YAMLNode *item : getItems(node))
           check(item->location, verifyOpDescription(item->text));
       }},
      {"split-input-file", flag(settings.splitsInput)},
      {"deny-op", texts(policy.deniedOps)},
      {"reserved-label", texts(policy.reservedLabels)},
      {"reserved-suffix", texts(policy.reservedSuffixes)},
      {"strict-helpers",
       [&](const YAMLNode &node) { policy.strictHelpers = getBool(node); }},
      {"strict", flag(settings.strict)},
      {"prove", flag(settings.prove)},
      {"report-only", flag(settings.reportOnly)}};
}
