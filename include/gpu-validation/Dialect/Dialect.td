//===- Dialect.td - The gpu_validation dialect ----------------------------===//

#ifndef GPU_VALIDATION_DIALECT_DIALECT_TD
#define GPU_VALIDATION_DIALECT_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def GPUValidation_Dialect : Dialect {
  let name = "gpu_validation";
  let cppNamespace = "::mlir::gpu_validation";
  let summary = "Devices, policies and host contracts for checking kernels";
  let description = [{
    The dialect states what a kernel is checked against: a device, a project's
    policy, and the way in which a host dispatches it. It also holds the
    interfaces of imported SPIR-V and WGSL shaders.

    These attributes go on other dialects' ops:

    | Name | On | Value |
    |---|---|---|
    | `gpu_validation.device` | a module or a kernel | a `#gpu_validation.device`; the nearest one is used |
    | `gpu_validation.policy` | a module or a kernel | a `#gpu_validation.policy`; all the enclosing ones add up |
    | `gpu_validation.stage` | a function | `"vertex"`, `"fragment"` or `"compute"`, which makes it an entry point |
    | `gpu_validation.name` | a kernel's argument | the binding's name, as a string |
    | `gpu_validation.keep` | a `gpu.barrier` | none; `gpu-validation-place-barriers` does not remove it |
    | `gpu_validation.requirements` | a kernel | a dictionary that the derive pass writes and nothing reads |
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral deviceAttrName = "gpu_validation.device";
    static constexpr ::llvm::StringLiteral policyAttrName = "gpu_validation.policy";
    static constexpr ::llvm::StringLiteral stageAttrName = "gpu_validation.stage";
    static constexpr ::llvm::StringLiteral nameAttrName = "gpu_validation.name";
    static constexpr ::llvm::StringLiteral keepAttrName = "gpu_validation.keep";
    static constexpr ::llvm::StringLiteral requirementsAttrName = "gpu_validation.requirements";

  private:
    void registerAttributes();

  public:
  }];
}

class GPUValidation_Attr<string name, string attrMnemonic>
    : AttrDef<GPUValidation_Dialect, name> {
  let mnemonic = attrMnemonic;
}

class GPUValidation_Op<string mnemonic, list<Trait> traits = []>
    : Op<GPUValidation_Dialect, mnemonic, traits>;

#endif // GPU_VALIDATION_DIALECT_DIALECT_TD
