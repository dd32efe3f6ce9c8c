//===- GLSL.cpp - Compiling GLSL with the user's compiler -----------------===//

#include "InputKind.h"
#include "Workspace.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Tooling/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static constexpr StringLiteral glslc = "glslc";
static constexpr StringLiteral glslang = "glslangValidator";

/// The name of the compiler on the PATH, or "".
static StringRef findCompiler() {
  static const StringRef found =
      sys::findProgramByName(glslc)     ? StringRef(glslc)
      : sys::findProgramByName(glslang) ? StringRef(glslang)
                                        : StringRef();
  return found;
}

/// The stage that the file's name or its `#pragma shader_stage` gives, or "".
static StringRef findStage(const Source &source) {
  StringRef pragma =
      source.bytes->getBuffer().split("#pragma shader_stage(").second;
  return llvm::StringSwitch<StringRef>(pragma.split(')').first.trim())
      .Case("compute", "comp")
      .Case("vertex", "vert")
      .Case("fragment", "frag")
      .Case("geometry", "geom")
      .Case("tesscontrol", "tesc")
      .Case("tesseval", "tese")
      .Case("mesh", "mesh")
      .Case("task", "task")
      .Default(getGLSLStage(source.getPath()));
}

/// Whether a compiler that opens the path of `source` finds the same text. It
/// does not on standard input, or if the file was decoded.
static bool isOnDisk(const Source &source) {
  if (!sys::fs::is_regular_file(source.getPath()))
    return false;
  auto file = MemoryBuffer::getFile(source.getPath());
  return file && (*file)->getBuffer() == source.bytes->getBuffer();
}

static std::vector<std::string> getCommand(StringRef input, StringRef output,
                                           StringRef stage,
                                           const std::string &target,
                                           const BuildOptions &options) {
  std::vector<std::string> command{findCompiler().str(), "-g"};
  if (findCompiler() == glslc)
    append_values(command, "-fshader-stage=" + stage.str(),
                  "--target-env=" + target);
  else
    append_values(command, "-V", "-S", stage.str(), "--target-env", target);
  append_range(command, getDefineFlags(options));
  for (const std::string &folder : options.includes)
    command.push_back("-I" + folder);
  append_values(command, (input.starts_with("-") ? "./" : "") + input.str(),
                "-o", output.str());
  return command;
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

Expected<Product> mlir::gpu_validation::compileGLSL(const Source &source,
                                                    const BuildOptions &given) {
  StringRef path = source.getPath();
  if (findCompiler().empty())
    return createStringError(
        path +
        ": this is GLSL source, and neither glslc nor glslangValidator "
        "is on the PATH; install the Vulkan SDK, or the package glslc or "
        "glslang-tools");
  Workspace workspace;
  workspace.limitsPrograms = true;
  if (Error error = workspace.create())
    return error;

  Product product;
  BuildOptions options = given;
  std::string input = path.str(), output = workspace.getPath("output.spv");
  if (!isOnDisk(source)) {
    input = product.copyPath = workspace.getPath("input.glsl");
    options.includes.insert(options.includes.begin(),
                            resolvePath(sys::path::parent_path(path), "."));
    if (Error error = replaceFile(
            input, [&](raw_ostream &os) { os << source.bytes->getBuffer(); }))
      return createFileError(input, std::move(error));
  }

  StringRef stage = findStage(source);
  std::string target = options.targetEnv;
  while (Error error = workspace.run(getCommand(
             input, output, stage.empty() ? "comp" : stage, target, options))) {
    std::string log = toString(std::move(error));
    target = options.mayRaiseTarget ? getNextTarget(target, log) : "";
    if (target.empty())
      return createStringError(
          path + ": " + join(split(log, input), path) +
          (stage.empty()
               ? "\nThe file was compiled as a compute shader, since "
                 "neither its name nor a '#pragma shader_stage' gives a stage."
               : ""));
  }
  if (Error error =
          readProduct(output, path, findCompiler()).moveInto(product.source))
    return error;
  return product;
}
