//===- Ops.td - Operations of the dialect ---------------------------------===//

#ifndef GPU_VALIDATION_DIALECT_OPS_TD
#define GPU_VALIDATION_DIALECT_OPS_TD

include "gpu-validation/Dialect/Attributes.td"
include "gpu-validation/Dialect/ShaderOps.td"

def GPUValidation_DispatchOp : GPUValidation_Op<"dispatch"> {
  let summary = "How a host that is not written in MLIR runs a kernel";
  let description = [{
    Each clause is optional, and missing axes are 1. The problem size is the
    number of invocations needed. `buffers` are the labels of the host's
    buffers, against which named bindings are resolved. With no kernel named,
    the op stands for every compute kernel in the module that holds it.

    ```mlir
    gpu.module @kernels {
      gpu.func @blur() kernel { gpu.return }
    }
    gpu_validation.dispatch @kernels::@blur workgroup_size [8, 8]
        groups [240, 135] problem_size [1920, 1080] buffers ["image"]
    ```
  }];
  let arguments = (ins
    OptionalAttr<SymbolRefAttr>:$kernel,
    OptionalAttr<DenseI64ArrayAttr>:$workgroup_size,
    OptionalAttr<DenseI64ArrayAttr>:$groups,
    OptionalAttr<DenseI64ArrayAttr>:$problem_size,
    OptionalAttr<StrArrayAttr>:$buffers);
  let assemblyFormat = [{
    ($kernel^)? oilist(`workgroup_size` custom<Axes>($workgroup_size) |
                       `groups` custom<Axes>($groups) |
                       `problem_size` custom<Axes>($problem_size) |
                       `buffers` $buffers)
    attr-dict
  }];
  let hasVerifier = 1;
}

#endif // GPU_VALIDATION_DIALECT_OPS_TD
