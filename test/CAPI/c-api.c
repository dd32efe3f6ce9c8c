//===- c-api.c - The C interface, from C ----------------------------------===//

#include "gpu-validation-c/Validation.h"
#include "mlir-c/Dialect/GPU.h"
#include "mlir-c/Pass.h"

#include <stdio.h>

static const char *const kernel =
    "gpu.module @m attributes {\n"
    "    gpu_validation.device = #gpu_validation.device<\"desktop\">} {\n"
    "  gpu.func @k() kernel attributes {\n"
    "      known_block_size = array<i32: 256, 1, 1>} { gpu.return }\n"
    "}\n";

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void print(MlirStringRef string, void *file) {
  fwrite(string.data, 1, string.length, file);
}

static void check(const char *title, MlirOperation op, const char *options) {
  printf("== %s\n", title);
  printf("status %d\n",
         mlirGPUValidationCheckOperation(op, text(options), print, stdout));
}

static void runPipeline(MlirOperation op, const char *pipeline) {
  MlirPassManager manager = mlirPassManagerCreate(mlirOperationGetContext(op));
  bool isParsed = mlirLogicalResultIsSuccess(mlirParsePassPipeline(
      mlirPassManagerGetAsOpPassManager(manager), text(pipeline), print,
      stdout));
  bool passes = mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, op));
  printf("parsed %d, passes %d\n", isParsed, passes);
  mlirPassManagerDestroy(manager);
}

int main(void) {
  MlirDialectHandle handle = mlirGetDialectHandle__gpu_validation__();
  print(mlirDialectHandleGetNamespace(handle), stdout);
  printf("\n");
  MlirContext context = mlirContextCreate();
  mlirDialectHandleRegisterDialect(handle, context);
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__gpu__(), context);
  MlirModule module = mlirModuleCreateParse(context, text(kernel));
  MlirOperation op = mlirModuleGetOperation(module);

  check("the device of the IR", op, "");
  check("a smaller device", op, "device=android15");
  check("no such device", op, "device=andriod15");
  check("no operation", (MlirOperation){NULL}, "");

  printf("== a buffer, with no report\nstatus %d\n",
         mlirGPUValidationCheckBuffer(text(kernel), text("k.mlir"),
                                      text("device=android15"), NULL, NULL));

  printf("== passes\n");
  mlirRegisterGPUValidationPasses();
  runPipeline(op, "builtin.module(gpu-validation-pipeline)");
  runPipeline(op, "builtin.module(gpu-validation-pipeline{device=android15})");

  mlirOperationSetAttributeByName(op, text("gpu_validation.device"),
                                  mlirAttributeParseGet(context, text("1")));
  check("invalid IR", op, "");

  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return 0;
}
