//===- Unpack.cpp - From gpu.binary ops to files --------------------------===//
//
// `unpack FILE FOLDER` writes the SPIR-V that gpu-validation-compile has left
// in FILE, and a manifest. A compiler would hand both to its own runtime. FILE
// is in generic form, so that this needs only the gpu and spirv dialects.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
namespace json = llvm::json;

static llvm::Error write(const Twine &path, const Twine &bytes) {
  return llvm::writeToOutput(path.str(), [&](raw_ostream &os) {
    os << bytes;
    return llvm::Error::success();
  });
}

int main(int argc, char **argv) {
  llvm::ExitOnError check("unpack: ");
  if (argc != 3)
    check(llvm::createStringError("usage: unpack FILE FOLDER"));
  MLIRContext context;
  context.loadDialect<gpu::GPUDialect, spirv::SPIRVDialect>();
  context.allowUnregisteredDialects();
  auto module = parseSourceFile<ModuleOp>(
      argv[1], ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module)
    return 1;

  json::Array entries;
  for (auto binary : module->getOps<gpu::BinaryOp>()) {
    auto object = cast<gpu::ObjectAttr>(binary.getObjects()[0]);
    for (gpu::KernelMetadataAttr kernel : object.getKernels()) {
      entries.push_back(check(
          json::parse(kernel.getAttr<StringAttr>("gpu_validation.manifest"))));
      StringRef name = *entries.back().getAsObject()->getString("binary");
      check(write(Twine(argv[2]) + "/" + name, object.getObject().getValue()));
    }
  }
  json::Value manifest =
      json::Object{{"version", 1}, {"kernels", std::move(entries)}};
  check(
      write(Twine(argv[2]) + "/manifest.json", llvm::formatv("{0}", manifest)));
  return 0;
}
