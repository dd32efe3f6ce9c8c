//===- Attributes.td - Attributes of the dialect --------------------------===//

#ifndef GPU_VALIDATION_DIALECT_ATTRIBUTES_TD
#define GPU_VALIDATION_DIALECT_ATTRIBUTES_TD

include "gpu-validation/Dialect/Dialect.td"

def GPUValidation_DeviceAttr : GPUValidation_Attr<"Device", "device"> {
  let summary = "A built-in profile and overrides of its fields";
  let description = [{
    Fields have Vulkan's names, which `gpu-validate devices NAME` lists. A value
    is a number, a boolean, a string, or a list of numbers or strings. An
    unknown profile or field, a zero limit or a size without three axes is
    refused.

    ```mlir
    module attributes {gpu_validation.device = #gpu_validation.device<"vulkan1.1",
        maxComputeWorkGroupSize = [256, 256, 64], shaderFloat16 = true,
        subgroupSupportedOperations = ["basic", "shuffle"]>} {}
    ```
  }];
  let parameters = (ins "StringAttr":$profile, "DictionaryAttr":$overrides);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    /// The attribute that stands for exactly `device`.
    static DeviceAttr get(::mlir::MLIRContext *context, const Device &device);
    Device getDevice() const;
  }];
  let genVerifyDecl = 1;
}

def GPUValidation_PolicyAttr : GPUValidation_Attr<"Policy", "policy"> {
  let summary = "A project's own rules";
  let description = [{
    | Key | Meaning |
    |---|---|
    | `strict_helpers` | A called function has at most one result and no `gpu.*` op |
    | `allow_ops`, `deny_ops` | Op names, or `dialect.*`, to add to the catalog or take from it |
    | `describe_ops` | What a compiler's own ops are, as in `"my.sync=barrier"`. They are then allowed too |
    | `reserved_labels`, `reserved_suffixes` | Binding names that the host resolves by itself |
    | `silence` | Rules whose findings are dropped |
    | `raise` | Rules whose warnings become errors |

    ```mlir
    module attributes {gpu_validation.policy = #gpu_validation.policy<
        strict_helpers = true, allow_ops = ["my.fma"], raise = ["subgroup-size"]>} {}
    ```
  }];
  let parameters = (ins
    DefaultValuedParameter<"bool", "false">:$strict_helpers,
    OptionalParameter<"ArrayAttr">:$allow_ops,
    OptionalParameter<"ArrayAttr">:$deny_ops,
    OptionalParameter<"ArrayAttr">:$reserved_labels,
    OptionalParameter<"ArrayAttr">:$reserved_suffixes,
    OptionalParameter<"ArrayAttr">:$silence,
    OptionalParameter<"ArrayAttr">:$raise,
    OptionalParameter<"ArrayAttr">:$describe_ops);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

#endif // GPU_VALIDATION_DIALECT_ATTRIBUTES_TD
