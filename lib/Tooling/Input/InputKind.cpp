//===- InputKind.cpp - What a file holds ----------------------------------===//

#include "InputKind.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static StringRef skipLineComments(StringRef text) {
  while ((text = text.ltrim()).starts_with("//"))
    text = text.drop_until(
        [](char letter) { return letter == '\n' || letter == '\r'; });
  return text;
}

static bool containsAny(StringRef text, ArrayRef<StringRef> marks) {
  return any_of(marks, [&](StringRef mark) { return text.contains(mark); });
}

/// Whether `code` opens with an op, a value or the definition of an alias.
static bool opensLikeMLIR(StringRef code) {
  StringRef word = code.drop_front().take_while([](char letter) {
    return isAlnum(letter) || StringRef("_.$-").contains(letter);
  });
  if (code.starts_with("#") || code.starts_with("!"))
    return code.drop_front(word.size() + 1).ltrim().starts_with("=");
  return code.starts_with("\"") || code.starts_with("%") ||
         code.starts_with("{-#") ||
         (isAlpha(code.front()) &&
          (word.contains('.') || code.starts_with("module")));
}

static bool hasWGSLAttribute(StringRef code) {
  return containsAny(
      code, {"@compute", "@workgroup_size", "@vertex", "@fragment", "@group"});
}

static bool isCExtension(StringRef extension) {
  return is_contained({".h", ".hpp", ".c", ".cc", ".cpp"}, extension);
}

static bool isGLSL(StringRef code, StringRef name, StringRef extension) {
  if (isCExtension(extension) || extension == ".hlsl" || extension == ".slang")
    return false;
  return code.starts_with("#version") ||
         (!hasWGSLAttribute(code) &&
          (containsAny(code, {"#version ", "layout(", "layout ("}) ||
           extension == ".glsl" || !getGLSLStage(name).empty()));
}

/// Why `code`, which is neither MLIR nor GLSL, cannot be read, or "" if it may
/// be WGSL.
static StringRef explainForeign(StringRef code, StringRef extension) {
  bool isWGSL = hasWGSLAttribute(code);
  if (code.starts_with("import ") ||
      (extension == ".wesl" && containsAny(code, {"\nimport ", "::", "@if"})))
    return "this is WESL; link it into one WGSL file and check that";
  if (isCExtension(extension) ||
      (!isWGSL && code.contains("0x07230203") && extension != ".wgsl"))
    return "this is C or C++ source; if it embeds a shader, check the .spv or "
           ".wgsl file that it was made from";
  if (isWGSL)
    return "";
  if (containsAny(code, {"numthreads", "SV_", "register("}) ||
      extension == ".hlsl" || extension == ".slang")
    return "this is HLSL or Slang source; compile it with 'dxc -spirv' or "
           "slangc and check the .spv, or give that command as the 'build' of "
           "a project file";
  if (containsAny(code, {"OpCapability", "OpMemoryModel"}) ||
      code.starts_with("; SPIR-V"))
    return "this is SPIR-V assembly; assemble it with spirv-as and check the "
           ".spv";
  if (code.contains("VULKANINFO") && !code.contains("VP_VULKANINFO"))
    return "this is vulkaninfo's text; run 'vulkaninfo --json -o device.json' "
           "and give that with --device";
  if (code.starts_with("{") || code.contains("VP_VULKANINFO") ||
      extension == ".json")
    return "this is JSON, not a kernel; a device file goes with --device";
  if (extension == ".spv")
    return "this is not SPIR-V: it lacks the magic number";
  return "";
}

Expected<Source::Kind>
mlir::gpu_validation::identifyText(MemoryBufferRef text) {
  StringRef name = text.getBufferIdentifier();
  StringRef code = skipLineComments(text.getBuffer());
  if (code.empty())
    return createStringError(
        name + ": the file is empty, apart from blanks and comments");
  if (opensLikeMLIR(code))
    return Source::Kind::MLIR;
  std::string extension = sys::path::extension(name).lower();
  if (isGLSL(code, name, extension))
    return Source::Kind::GLSL;
  if (extension == ".yaml" || extension == ".yml")
    return createStringError(
        name +
        ": this is YAML, not a kernel; a project file goes with --project");
  if (StringRef reason = explainForeign(code, extension); !reason.empty())
    return createStringError(name + ": " + reason);

  StringRef word = code.take_while(
      [](char letter) { return isAlnum(letter) || letter == '_'; });
  bool opensLikeWGSL =
      code.starts_with("@") || code.starts_with("/*") ||
      code.starts_with("#") ||
      is_contained({"alias", "const", "const_assert", "diagnostic", "enable",
                    "fn", "override", "requires", "struct", "var"},
                   word);
  return opensLikeWGSL || extension == ".wgsl" ? Source::Kind::WGSL
                                               : Source::Kind::MLIR;
}
