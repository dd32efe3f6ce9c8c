//===- GLSL.cpp - Compiling GLSL with the user's compiler -----------------===//

#include "Workspace.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static constexpr StringLiteral glslc = "glslc";
static constexpr StringLiteral glslang = "glslangValidator";

StringRef mlir::gpu_validation::findGLSLCompiler() {
  static const StringRef found =
      sys::findProgramByName(glslc)     ? StringRef(glslc)
      : sys::findProgramByName(glslang) ? StringRef(glslang)
                                        : StringRef();
  return found;
}

/// `text` with the extension that `glslc` enables of itself, and that
/// `glslangValidator` must be asked for. Each line keeps its number.
static std::string enableIncludes(StringRef text) {
  // Only blanks and comments may stand before `#version`.
  StringRef rest = text.ltrim();
  while (rest.starts_with("//") || rest.starts_with("/*"))
    rest =
        rest.drop_front(2).split(rest[1] == '/' ? "\n" : "*/").second.ltrim();
  unsigned version = 0;
  auto consume = [&](StringRef word) {
    bool isNext = rest.consume_front(word);
    rest = rest.ltrim();
    return isNext;
  };
  if (!consume("#") || !consume("version") || rest.consumeInteger(10, version))
    return text.str();
  // A comment may carry the directive's line on.
  while (!rest.empty() && !rest.consume_front("\n"))
    rest = rest.consume_front("/*") ? rest.split("*/").second
           : rest.starts_with("//") ? rest.substr(rest.find('\n'))
                                    : rest.drop_front();
  StringRef head = text.drop_back(rest.size());
  // In old versions, `#line` gives the number of its own line.
  size_t line = head.count('\n') + (version >= 300 ? 1 : 0);
  return (head + "#extension GL_GOOGLE_include_directive : enable\n#line " +
          Twine(line) + "\n" + rest)
      .str();
}

/// Whether a compiler that opens `path` finds `text`. It does not on standard
/// input, or if the file was decoded.
static bool isOnDisk(StringRef path, StringRef text) {
  if (!sys::fs::is_regular_file(path))
    return false;
  auto file = MemoryBuffer::getFile(path);
  return file && (*file)->getBuffer() == text;
}

/// The stage that a `#pragma shader_stage` gives in preprocessed text, or "".
static Expected<StringRef> readStagePragma(StringRef text) {
  static constexpr std::pair<StringLiteral, StringLiteral> stages[] = {
      {"compute", "comp"},      {"vertex", "vert"},      {"fragment", "frag"},
      {"geometry", "geom"},     {"tesscontrol", "tesc"}, {"tesseval", "tese"},
      {"mesh", "mesh"},         {"task", "task"},        {"raygen", "rgen"},
      {"intersection", "rint"}, {"anyhit", "rahit"},     {"closest", "rchit"},
      {"miss", "rmiss"},        {"callable", "rcall"}};
  StringRef stage;
  for (StringRef line : split(text, '\n')) {
    // A preprocessor prints a directive in one form, whatever its blanks were.
    line = line.ltrim();
    if (!line.consume_front("#pragma shader_stage("))
      continue;
    StringRef name = line.split(')').first;
    const auto *found =
        find_if(stages, [&](const auto &row) { return row.first == name; });
    if (found == std::end(stages))
      return createStringError(
          "'#pragma shader_stage' has the unknown stage '" + name + "'");
    if (!stage.empty() && stage != found->second)
      return createStringError("'#pragma shader_stage' gives two stages");
    stage = found->second;
  }
  return stage;
}

/// The target to try after a compiler has printed `log` for `target`, or "".
static StringRef getNextTarget(StringRef target, StringRef log) {
  if (!log.contains("requires SPIR-V") && !log.contains("targeted SPIR-V"))
    return "";
  return llvm::StringSwitch<StringRef>(target)
      .Case("vulkan1.0", "vulkan1.1")
      .Case("vulkan1.1", "vulkan1.2")
      .Case("vulkan1.2", "vulkan1.3")
      .Default("");
}

/// A sentence on the first no-break space that no `//` precedes, or "". The
/// compilers call one a syntax error, and an editor does not show it.
static std::string explainNoBreakSpace(StringRef text) {
  size_t number = 0;
  for (StringRef line : split(text, '\n')) {
    ++number;
    if (line.split("//").first.contains("\u00a0"))
      return "\nLine " + utostr(number) +
             " has a no-break space (U+00A0), which GLSL allows only in a "
             "comment.";
  }
  return "";
}

namespace {
/// The runs of the compiler on one file with one set of macros.
class GLSLBuild {
public:
  GLSLBuild(const Source &source, const BuildOptions &options)
      : path(source.getPath()), text(source.bytes->getBuffer()),
        options(options) {
    workspace.limitsPrograms = true;
  }
  Expected<Product> run();

private:
  /// The file that the compiler is given.
  StringRef getInput() const {
    return copies.input.empty() ? path : StringRef(copies.input);
  }
  Error prepareInput();
  bool mayHaveStagePragma() const;
  Error findStage();
  Error compile(StringRef output);
  std::vector<std::string> getCommand(ArrayRef<std::string> flags) const;

  StringRef path, text;
  BuildOptions options;
  bool isGlslc = findGLSLCompiler() == glslc;
  Workspace workspace;
  CopyPaths copies;
  /// Empty if the compiler tells the stage by itself.
  StringRef stage;
  bool isStageGuessed = false;
};
} // namespace

Error GLSLBuild::prepareInput() {
  if (Error error = workspace.create())
    return error;
  std::string wanted =
      !isGlslc && text.contains("include") ? enableIncludes(text) : text.str();
  if (options.copies.empty() && isOnDisk(path, wanted))
    return Error::success();
  return workspace.writeCopies(path, wanted, options).moveInto(copies);
}

/// Preprocessing takes as long as compiling, so most files should be spared it.
bool GLSLBuild::mayHaveStagePragma() const {
  constexpr StringLiteral word = "shader_stage";
  return text.contains(word) ||
         any_of(findIncludes(getInput(), text, options.includes),
                [&](StringRef include) {
                  auto file = MemoryBuffer::getFile(include);
                  return file && (*file)->getBuffer().contains(word);
                });
}

/// `glslc` knows the pragma, but not a name such as `a.frag.glsl`, and a flag
/// would override the pragma. `glslangValidator` does not know the pragma.
Error GLSLBuild::findStage() {
  StringRef named = getGLSLStage(path);
  if (isGlslc && !named.empty() && path.ends_with(named))
    return Error::success();
  isStageGuessed = named.empty();
  stage = isStageGuessed ? "comp" : named;
  if (!mayHaveStagePragma())
    return Error::success();

  std::string output = workspace.getPath("preprocessed");
  // `glslangValidator` takes no target with -E, so it lacks the macro.
  if (Error error = workspace.run(
          getCommand({"-E", isGlslc ? "--target-env=" + options.targetEnv
                                    : "-DVULKAN=100"}),
          /*folder=*/"", output))
    return error;
  auto preprocessed = readFile(output);
  if (!preprocessed)
    return preprocessed.takeError();
  Expected<StringRef> stated = readStagePragma((*preprocessed)->getBuffer());
  if (stated && !stated->empty()) {
    stage = *stated;
    isStageGuessed = false;
  }
  return stated.takeError();
}

std::vector<std::string>
GLSLBuild::getCommand(ArrayRef<std::string> flags) const {
  std::vector<std::string> command{findGLSLCompiler().str()};
  append_range(command, flags);
  if (!isGlslc)
    append_values(command, "-S", stage.str());
  else if (!stage.empty())
    command.push_back("-fshader-stage=" + stage.str());
  append_range(command, getDefineFlags(options));
  for (const std::string &folder : options.includes)
    command.push_back("-I" + folder);
  command.push_back((getInput().front() == '-' ? "./" : "") + getInput().str());
  return command;
}

Error GLSLBuild::compile(StringRef output) {
  for (std::string target = options.targetEnv;;) {
    std::vector<std::string> flags{"-g", "-o", output.str()};
    if (isGlslc)
      flags.push_back("--target-env=" + target);
    else
      append_values(flags, "-V", "--target-env", target);
    Error error = workspace.run(getCommand(flags));
    if (!error)
      return error;
    std::string log = toString(std::move(error));
    target = options.mayRaiseTarget ? getNextTarget(target, log) : "";
    if (!target.empty())
      continue;
    if (isStageGuessed)
      log += "\nThe file was compiled as a compute shader, since neither its "
             "name nor a '#pragma shader_stage' gives a stage.";
    return createStringError(log);
  }
}

Expected<Product> GLSLBuild::run() {
  auto explain = [&](Error error) {
    return createStringError(
        path + ": " + nameOriginals(toString(std::move(error)), copies, path) +
        explainNoBreakSpace(text));
  };
  if (Error error = prepareInput())
    return explain(std::move(error));
  if (Error error = findStage())
    return explain(std::move(error));
  std::string output = workspace.getPath("output.spv");
  if (Error error = compile(output))
    return explain(std::move(error));
  Expected<Source> binary = readProduct(output, path, findGLSLCompiler());
  if (!binary)
    return binary.takeError();
  return Product{std::move(*binary), copies};
}

Expected<Product>
mlir::gpu_validation::compileGLSL(const Source &source,
                                  const BuildOptions &options) {
  if (findGLSLCompiler().empty())
    return createStringError(
        source.getPath() +
        ": this is GLSL source, and neither glslc nor glslangValidator "
        "is on the PATH; install the Vulkan SDK, or the package glslc or "
        "glslang-tools");
  return GLSLBuild(source, options).run();
}
