//===- Passes.td - The passes ---------------------------------------------===//

#ifndef GPU_VALIDATION_PASSES_PASSES_TD
#define GPU_VALIDATION_PASSES_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar deviceOption = ListOption<"devices", "device", "std::string",
    "One profile name, FILE.json or FILE.json#PROFILE">;
defvar setOption = ListOption<"overrides", "set", "std::string",
    "FIELD=VALUE overrides of the device; put braces around one that has commas">;
defvar scalarsOption = Option<"pushConstants", "push-constants", "bool", "false",
    "Count scalar arguments as push constants, not as storage buffers">;
defvar devicesOption = ListOption<"devices", "device", "std::string",
    "Profile names, FILE.json, FILE.json#PROFILE or 'all'">;
defvar reportOnlyOption = Option<"reportOnly", "report-only", "bool", "false",
    "Turn errors into warnings">;
defvar assumeOption = ListOption<"assume", "assume", "std::string",
    "NAME=VALUE or NAME=LOW..HIGH for a scalar argument, or a member of a push-constant or uniform block">;
defvar bufferSizeOption = ListOption<"bufferSizes", "buffer-size", "std::string",
    "BINDING=BYTES, where BINDING is a buffer's name or SET:BINDING">;
defvar policyOptions = [
    ListOption<"silenced", "silence", "std::string",
        "RULE or RULE@KERNEL, whose findings are dropped">,
    ListOption<"raised", "raise", "std::string",
        "RULE or RULE@KERNEL, whose warnings become errors">,
    ListOption<"allowedOps", "allow-op", "std::string",
        "Ops, or 'dialect.*', to take as supported">,
    ListOption<"deniedOps", "deny-op", "std::string", "Ops, or 'dialect.*', to refuse">,
    ListOption<"describedOps", "describe-op", "std::string",
        "OP=MEANING, which allows an op and says what it is">,
    Option<"strictHelpers", "strict-helpers", "bool", "false",
        "Allow a called function one result and no gpu op">,
    ListOption<"reservedLabels", "reserved-label", "std::string",
        "Binding names that the host resolves itself">,
    ListOption<"reservedSuffixes", "reserved-suffix", "std::string",
        "Suffixes that the host strips from binding names">];
defvar verifyOptions = [devicesOption, setOption, scalarsOption, reportOnlyOption,
    Option<"strict", "strict", "bool", "false",
        "Fail on warnings and undecided verdicts too">,
    Option<"reportFile", "report", "std::string", [{""}],
        "Write a report to this file: SARIF if it ends in .sarif, and otherwise JSON">,
    ListOption<"spec", "spec", "std::string",
        "ID=VALUE for specialization constants; the value subgroup-size tries each size of the device">,
    assumeOption,
    bufferSizeOption,
    Option<"prove", "prove", "bool", "false",
        "Show the conditions of the proofs as remarks, and their gaps as warnings">]
    # policyOptions;

def AttachDevicePass : Pass<"gpu-validation-attach-device", "ModuleOp"> {
  let summary = "Put a device on the module";
  let description = [{
    A device file becomes the core profile of its Vulkan version plus overrides,
    so the module no longer needs the file.

    ```sh
    gpu-validation-opt --gpu-validation-attach-device=device=desktop in.mlir
    ```
  }];
  let options = [deviceOption, setOption];
  let dependentDialects = ["GPUValidationDialect"];
}

def DeriveRequirementsPass : Pass<"gpu-validation-derive-requirements"> {
  let summary = "Write each kernel's needs on it";
  let description = [{
    The `gpu_validation.requirements` dictionary has the keys of the JSON
    report's `requirements`, less those whose value is unknown. Nothing reads it
    back, since it goes stale.

    ```sh
    gpu-validation-opt --gpu-validation-derive-requirements in.mlir
    ```
  }];
  let options = [scalarsOption];
  let dependentDialects = ["GPUValidationDialect"];
}

class VerifyPass<string family, string subject>
    : Pass<"gpu-validation-verify-" # family> {
  let summary = "Check " # subject;
  let description = "Applies the rules of the " # family # " family." # [{

```sh
gpu-validation-opt --gpu-validation-verify-}] # family # [{=device=desktop in.mlir
```
}];
  let options = verifyOptions;
  let dependentDialects = ["GPUValidationDialect"];
}

def VerifyStructurePass : VerifyPass<"structure", "that kernels can become SPIR-V">;
def VerifyWorkgroupsPass : VerifyPass<"workgroups", "workgroup sizes">;
def VerifySubgroupsPass : VerifyPass<"subgroups", "subgroup operations and sizes">;
def VerifyResourcesPass : VerifyPass<"resources", "memory, bindings, group counts and features">;
def VerifyContractsPass : VerifyPass<"contracts", "that kernels and their hosts agree">;
def VerifyHazardsPass : VerifyPass<"hazards", "for divergent barriers and zero steps">;
def VerifyMemoryPass : VerifyPass<"memory", "for data races, out-of-bounds accesses and uninitialized reads">;

def FitWorkgroupsPass : Pass<"gpu-validation-fit-workgroups"> {
  let summary = "Resize the kernels that are too large and can safely be resized";
  let description = [{
    Launches are rewritten to match, and each change is reported as a remark. A
    kernel that cannot be resized is an error, with a note at the op that
    prevents it.

    ```sh
    gpu-validation-opt --gpu-validation-fit-workgroups=device=vulkan1.1 in.mlir
    ```
  }];
  let options = [deviceOption, setOption, scalarsOption, reportOnlyOption];
  let dependentDialects = ["arith::ArithDialect", "GPUValidationDialect", "gpu::GPUDialect",
                           "scf::SCFDialect"];
}

def PlaceBarriersPass : Pass<"gpu-validation-place-barriers"> {
  let summary = "Insert the barriers that kernels lack, and remove those that they do not need";
  let description = [{
    Each edit is a remark with its reason. A race that no barrier mends is an
    error. [The guide](../embedding.md#placing-barriers) says what is left alone.

    ```sh
    gpu-validation-opt --gpu-validation-place-barriers=device=desktop in.mlir
    ```
  }];
  let options = [
      Option<"inserts", "insert", "bool", "true", "Insert barriers that mend races">,
      Option<"removes", "remove", "bool", "true", "Remove barriers that no proof needs">,
      devicesOption, setOption, scalarsOption, reportOnlyOption, assumeOption,
      bufferSizeOption] # policyOptions;
  let dependentDialects = ["GPUValidationDialect", "gpu::GPUDialect"];
}

def AssertConditionsPass : Pass<"gpu-validation-assert-conditions", "ModuleOp"> {
  let summary = "Assert each kernel's conditions before its launches";
  let description = [{
    Puts a `cf.assert` before a launch for each condition that the host's code
    does not already show.

    ```sh
    gpu-validation-opt --gpu-validation-assert-conditions=device=desktop in.mlir
    ```
  }];
  let options = [deviceOption, setOption, scalarsOption, assumeOption];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "memref::MemRefDialect"];
}

def PipelinePass : Pass<"gpu-validation-pipeline"> {
  let summary = "Apply every rule";
  let description = [{
    It is one pass, since a pass manager stops at the first pass that fails and
    would hide the other families' findings.

    ```sh
    gpu-validation-opt --gpu-validation-pipeline=device=desktop in.mlir
    ```
  }];
  let options = verifyOptions;
  let dependentDialects = ["GPUValidationDialect"];
}

def CompilePass : Pass<"gpu-validation-compile", "ModuleOp"> {
  let summary = "Apply every rule, and replace the kernels with their SPIR-V";
  let description = [{
    Each binary that `gpu-validate compile` would write becomes a `gpu.binary`.
    Its table of kernels has each kernel's entry of the manifest, as JSON under
    the key `gpu_validation.manifest`. Every launch becomes a `gpu.launch_func`
    that names the binary, and that passes each scalar in a memref of one
    element unless it is a push constant. The pass takes one device. If a
    finding is an error, it fails and replaces no kernel.

    ```sh
    gpu-validation-opt --gpu-validation-compile=device=desktop in.mlir
    ```
  }];
  let options = verifyOptions # [Option<"fit", "fit", "bool", "false",
      "Resize workgroups that are too large, where that is safe">];
}

#endif // GPU_VALIDATION_PASSES_PASSES_TD
