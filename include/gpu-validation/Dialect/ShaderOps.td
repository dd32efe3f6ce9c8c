//===- ShaderOps.td - Interfaces of imported shaders ----------------------===//
//
// People save this IR, as text and as bytecode. Bytecode encodes an op's
// arguments by position, so they must not change: give a new fact a new op.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_DIALECT_SHADEROPS_TD
#define GPU_VALIDATION_DIALECT_SHADEROPS_TD

include "gpu-validation/Dialect/Dialect.td"
include "mlir/IR/SymbolInterfaces.td"

//===----------------------------------------------------------------------===//
// Building blocks
//===----------------------------------------------------------------------===//

class GPUValidation_Choice<list<string> words> : StringBasedAttr<
    And<[StrAttr.predicate, Or<!foreach(word, words, CPred<
        "::llvm::cast<::mlir::StringAttr>($_self) == \"" # word # "\"">)>]>,
    "one of " # !interleave(words, ", ")>;

def GPUValidation_Stage : GPUValidation_Choice<[
    "vertex", "tessellation_control", "tessellation_evaluation", "geometry",
    "fragment", "compute", "task", "mesh", "ray_generation", "any_hit",
    "closest_hit", "miss", "intersection", "callable"]>;

defvar GPUValidation_Number = OptionalAttr<I64Attr>;
defvar GPUValidation_Size =
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>;
defvar GPUValidation_Constants = OptionalAttr<StrArrayAttr>;
defvar GPUValidation_Word =
    ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<4294967295>]>;

// The syntax of the number `name`, or `?`.
class GPUValidation_NumberSyntax<string name> {
  string text = " ($" # name # "^):(`?`)? ";
}

// The same, followed by the constants that the number rests on.
class GPUValidation_QuantitySyntax<string name> {
  string text = GPUValidation_NumberSyntax<name>.text #
                "(`unless` $" # name # "_constants^)? ";
}

class GPUValidation_FactOp<string mnemonic, list<Trait> traits = []>
    : GPUValidation_Op<mnemonic, traits # [HasParent<"ShaderOp">]>;

defvar GPUValidation_ListTraits =
    [NoRegionArguments, NoTerminator, SingleBlock];

//===----------------------------------------------------------------------===//
// The shader
//===----------------------------------------------------------------------===//

def GPUValidation_ShaderOp : GPUValidation_Op<"shader",
    GPUValidation_ListTraits # [IsolatedFromAbove, Symbol]> {
  let summary = "An entry point of a SPIR-V binary or a WGSL file";
  let description = [{
    The body lists what the entry point needs, one fact to an op, each at the
    location that causes it. It holds no code and names no device. `entry` gives
    the entry point's name where the symbol cannot, as when two stages share one.

    A number in a fact has one of three forms:

    | Form | Meaning |
    |---|---|
    | `64` | known |
    | `64 unless ["ROWS (id 0)"]` | holds unless the host sets those constants |
    | `?`, `? unless ["ROWS"]` | unknown, unless the host sets those constants |

    ```mlir
    gpu_validation.shader @main "compute" from "spirv" {
      gpu_validation.workgroup_size x 64 y 1 z 1 by "LocalSize"
      gpu_validation.spirv_version 1, 3
    }
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    GPUValidation_Stage:$stage,
    GPUValidation_Choice<["spirv", "wgsl"]>:$language,
    OptionalAttr<StrAttr>:$entry);
  let regions = (region MaxSizedRegion<1>:$facts);
  let assemblyFormat = [{
    $sym_name $stage `from` $language (`entry` $entry^)? attr-dict-with-keyword
    $facts
  }];
  let hasRegionVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Sizes and resources
//===----------------------------------------------------------------------===//

def GPUValidation_WorkgroupSizeOp : GPUValidation_FactOp<"workgroup_size"> {
  let summary = "The workgroup size that a shader runs with";
  let description = [{
    `by` names the declaration, for messages. A shader has at most one size.

    ```mlir
    gpu_validation.workgroup_size x 1 unless ["id 0"] y 8 z 1 by "LocalSizeId"
    ```
  }];
  let arguments = (ins
    GPUValidation_Number:$x, GPUValidation_Constants:$x_constants,
    GPUValidation_Number:$y, GPUValidation_Constants:$y_constants,
    GPUValidation_Number:$z, GPUValidation_Constants:$z_constants,
    StrAttr:$origin);
  let assemblyFormat = "`x`" # GPUValidation_QuantitySyntax<"x">.text #
                       "`y`" # GPUValidation_QuantitySyntax<"y">.text #
                       "`z`" # GPUValidation_QuantitySyntax<"z">.text #
                       "`by` $origin attr-dict";
}

def GPUValidation_SubgroupSizeOp : GPUValidation_FactOp<"subgroup_size"> {
  let summary = "The subgroup size that a shader asks for";
  let description = [{
    A shader asks for at most one.

    ```mlir
    gpu_validation.subgroup_size 32
    ```
  }];
  let arguments = (ins
    GPUValidation_Number:$size, GPUValidation_Constants:$size_constants);
  let assemblyFormat = GPUValidation_QuantitySyntax<"size">.text # "attr-dict";
}

def GPUValidation_WorkgroupVariableOp
    : GPUValidation_FactOp<"workgroup_variable"> {
  let summary = "A variable in workgroup memory";
  let description = [{
    Its size in bytes is given with no padding and in the std430 layout, which is
    also WGSL's. All the `aliased` variables of a shader share their memory. The
    name may be empty.

    ```mlir
    gpu_validation.workgroup_variable "tile" packed 3072 std430 4096
        unless ["SIDE"] align 16
    ```
  }];
  let arguments = (ins
    StrAttr:$label,
    GPUValidation_Size:$packed, GPUValidation_Size:$std430,
    GPUValidation_Constants:$std430_constants,
    ConfinedAttr<I64Attr, [IntPositive]>:$alignment,
    UnitAttr:$aliased);
  let assemblyFormat =
      "$label `packed`" # GPUValidation_NumberSyntax<"packed">.text #
      "`std430`" # GPUValidation_QuantitySyntax<"std430">.text #
      "`align` $alignment (`aliased` $aliased^)? attr-dict";
}

def GPUValidation_PrivateVariableOp : GPUValidation_FactOp<"private_variable"> {
  let summary = "A variable of which each invocation has its own";
  let description = [{
    Its size in bytes is that of the std430 layout, which is also WGSL's. `in`
    names the function that declares it, and is absent for a variable at module
    scope. The name may be empty.

    ```mlir
    gpu_validation.private_variable "table" bytes 4096
    gpu_validation.private_variable "stack" bytes 256 unless ["DEPTH"] in "trace"
    ```
  }];
  let arguments = (ins
    StrAttr:$label,
    GPUValidation_Size:$bytes, GPUValidation_Constants:$bytes_constants,
    OptionalAttr<StrAttr>:$function);
  let assemblyFormat =
      "$label `bytes`" # GPUValidation_QuantitySyntax<"bytes">.text #
      "(`in` $function^)? attr-dict";
}

def GPUValidation_BindingOp : GPUValidation_FactOp<"binding"> {
  let summary = "A descriptor, or an array of them";
  let description = [{
    `bytes` is the size of a buffer's fixed part. The name may be empty.

    ```mlir
    gpu_validation.binding "weights" "storage_buffer" at 0, 2 count 1 bytes 16
    gpu_validation.binding "textures" "sampled_image" at 1, 0 count ? bytes 0
    ```
  }];
  let arguments = (ins
    StrAttr:$label,
    GPUValidation_Choice<[
        "storage_buffer", "uniform_buffer", "storage_image", "sampled_image",
        "sampler", "combined_image_sampler", "storage_texel_buffer",
        "uniform_texel_buffer", "input_attachment", "acceleration_structure",
        "external_texture"]>:$kind,
    GPUValidation_Word:$set, GPUValidation_Word:$binding,
    GPUValidation_Size:$count, GPUValidation_Constants:$count_constants,
    GPUValidation_Size:$bytes, GPUValidation_Constants:$bytes_constants);
  let assemblyFormat = "$label $kind `at` $set `,` $binding " #
      "`count`" # GPUValidation_QuantitySyntax<"count">.text #
      "`bytes`" # GPUValidation_QuantitySyntax<"bytes">.text # "attr-dict";
}

def GPUValidation_PushConstantsOp : GPUValidation_FactOp<"push_constants"> {
  let summary = "A block of push constants";
  let description = [{
    Its size in bytes is the offset of the last member plus that member's size.

    ```mlir
    gpu_validation.push_constants 72
    ```
  }];
  let arguments = (ins
    GPUValidation_Size:$bytes, GPUValidation_Constants:$bytes_constants);
  let assemblyFormat = GPUValidation_QuantitySyntax<"bytes">.text # "attr-dict";
}

//===----------------------------------------------------------------------===//
// Declarations and uses
//===----------------------------------------------------------------------===//

def GPUValidation_SPIRVVersionOp : GPUValidation_FactOp<"spirv_version"> {
  let summary = "The version in a binary's header";
  let description = [{
    ```mlir
    gpu_validation.spirv_version 1, 3
    ```
  }];
  let arguments = (ins
    GPUValidation_Word:$major_number, GPUValidation_Word:$minor_number);
  let assemblyFormat = "$major_number `,` $minor_number attr-dict";
}

def GPUValidation_CapabilityOp : GPUValidation_FactOp<"capability"> {
  let summary = "A capability that a binary declares";
  let description = [{
    The number identifies it. The name is only for people who read the IR.

    ```mlir
    gpu_validation.capability 9 named "Float16"
    ```
  }];
  let arguments = (ins GPUValidation_Word:$number, OptionalAttr<StrAttr>:$label);
  let assemblyFormat = "$number (`named` $label^)? attr-dict";
}

def GPUValidation_ExtensionOp : GPUValidation_FactOp<"extension"> {
  let summary = "An extension that a binary declares";
  let description = [{
    ```mlir
    gpu_validation.extension "SPV_KHR_8bit_storage"
    ```
  }];
  let arguments = (ins StrAttr:$extension);
  let assemblyFormat = "$extension attr-dict";
}

def GPUValidation_BuiltInOp : GPUValidation_FactOp<"built_in"> {
  let summary = "A SPIR-V builtin variable that the entry point uses";
  let description = [{
    The number identifies it. The name is only for people who read the IR.

    ```mlir
    gpu_validation.built_in 28 named "GlobalInvocationId"
    ```
  }];
  let arguments = (ins GPUValidation_Word:$number, OptionalAttr<StrAttr>:$label);
  let assemblyFormat = "$number (`named` $label^)? attr-dict";
}

def GPUValidation_FeatureOp : GPUValidation_FactOp<"feature"> {
  let summary = "A need for any one of some device features";
  let description = [{
    Features have Vulkan's names. One that the checker does not know leaves the
    need undecided.

    ```mlir
    gpu_validation.feature ["maintenance4"] for "the LocalSizeId execution mode"
        vuid "VUID-RuntimeSpirv-LocalSizeId-06434"
    ```
  }];
  let arguments = (ins
    ConfinedAttr<StrArrayAttr, [ArrayMinCount<1>]>:$any_of,
    StrAttr:$purpose, OptionalAttr<StrAttr>:$vuid);
  let assemblyFormat = "$any_of `for` $purpose (`vuid` $vuid^)? attr-dict";
}

def GPUValidation_SubgroupUseOp : GPUValidation_FactOp<"subgroup_use"> {
  let summary = "A need for a class of subgroup operations";
  let description = [{
    `declared` marks a need of the whole file, which says nothing of the stage
    that the operations run in.

    ```mlir
    gpu_validation.subgroup_use "arithmetic" for "'subgroupAdd'"
    gpu_validation.subgroup_use "basic" for "'enable subgroups'" declared
    ```
  }];
  let arguments = (ins
    GPUValidation_Choice<[
        "basic", "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative",
        "clustered", "quad", "partitioned", "rotate",
        "rotate_clustered"]>:$kind,
    StrAttr:$purpose, UnitAttr:$declared);
  let assemblyFormat = "$kind `for` $purpose (`declared` $declared^)? attr-dict";
}

def GPUValidation_LaneUseOp : GPUValidation_FactOp<"lane_use"> {
  let summary = "A cluster size or lane index that the subgroup must hold";
  let description = [{
    ```mlir
    gpu_validation.lane_use "cluster_size" 16
    ```
  }];
  let arguments = (ins
    GPUValidation_Choice<["cluster_size", "lane_index"]>:$kind,
    GPUValidation_Size:$value, GPUValidation_Constants:$value_constants);
  let assemblyFormat =
      "$kind" # GPUValidation_QuantitySyntax<"value">.text # "attr-dict";
}

def GPUValidation_MatrixUseOp : GPUValidation_FactOp<"matrix_use"> {
  let summary = "A cooperative matrix type or product";
  let description = [{
    The shape is M, N and K, and the components are those of A, B, C and the
    result. A lone type leaves what it does not fix zero or empty. `workgroup`
    marks workgroup scope.

    ```mlir
    gpu_validation.matrix_use [16, 16, 16] of ["f16", "f16", "f32", "f32"]
    gpu_validation.matrix_use [16, 0, 8] unless ["TM (id 4)"] of ["f16", "", "", ""]
    ```
  }];
  let arguments = (ins
    ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<3>]>:$shape,
    GPUValidation_Constants:$shape_constants,
    ConfinedAttr<StrArrayAttr, [ArrayCount<4>]>:$components,
    UnitAttr:$workgroup);
  let assemblyFormat = [{
    $shape (`unless` $shape_constants^)? `of` $components
    (`workgroup` $workgroup^)? attr-dict
  }];
  let hasVerifier = 1;
}

def GPUValidation_StageUseOp : GPUValidation_FactOp<"stage_use"> {
  let summary = "Something that only some stages may do";
  let description = [{
    ```mlir
    gpu_validation.stage_use "workgroup memory" in ["compute", "task", "mesh"]
        vuid "VUID-StandaloneSpirv-None-04645"
    ```
  }];
  let arguments = (ins
    StrAttr:$subject,
    ConfinedAttr<TypedArrayAttrBase<GPUValidation_Stage, "list of stages">,
                 [ArrayMinCount<1>]>:$stages,
    OptionalAttr<StrAttr>:$vuid);
  let assemblyFormat = "$subject `in` $stages (`vuid` $vuid^)? attr-dict";
}

def GPUValidation_AmountOp : GPUValidation_FactOp<"amount"> {
  let summary = "How much a stage uses of something that devices limit";
  let description = [{
    | Kind | Number |
    |---|---|
    | `input_locations`, `output_locations` | One more than the highest location |
    | `inter_stage_variables` | What WebGPU counts between the stages, with the builtins that take a slot |
    | `vertex_attributes` | The inputs of a vertex shader, with `vertex_index` and `instance_index` |
    | `texel_offset`, `gather_offset` | A constant offset, which may be negative |
    | `texture_sampler_pairs` | What WebGPU's compatibility mode counts |
    | `mesh_vertices`, `mesh_primitives` | The most that a mesh shader puts out |
    | `payload_bytes` | The size of a task payload, with no padding |

    ```mlir
    gpu_validation.amount "output_locations" 24
    ```
  }];
  let arguments = (ins
    GPUValidation_Choice<[
        "input_locations", "output_locations", "inter_stage_variables",
        "vertex_attributes", "texel_offset", "gather_offset",
        "texture_sampler_pairs", "mesh_vertices", "mesh_primitives",
        "payload_bytes"]>:$kind,
    GPUValidation_Number:$value, GPUValidation_Constants:$value_constants);
  let assemblyFormat =
      "$kind" # GPUValidation_QuantitySyntax<"value">.text # "attr-dict";
}

//===----------------------------------------------------------------------===//
// Faults
//===----------------------------------------------------------------------===//

def GPUValidation_FaultOp
    : GPUValidation_FactOp<"fault", GPUValidation_ListTraits> {
  let summary = "A defect in a shader's code that needs no device to show";
  let description = [{
    It is reported under the rule that it names: as an error if it is `certain`,
    a warning if `likely`, an undecided warning if `undecided`, or as a `remark`.
    Its clues become notes.

    ```mlir
    gpu_validation.fault "divergent-barrier" "certain"
        "only 32 of the 64 invocations can reach this barrier" {
      gpu_validation.clue "the invocations part at this branch"
    }
    ```
  }];
  let arguments = (ins
    StrAttr:$rule,
    GPUValidation_Choice<["certain", "likely", "undecided",
                          "remark"]>:$certainty,
    StrAttr:$message, OptionalAttr<StrAttr>:$vuid);
  let regions = (region MaxSizedRegion<1>:$clues);
  let assemblyFormat = [{
    $rule $certainty $message (`vuid` $vuid^)? attr-dict-with-keyword ($clues^)?
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def GPUValidation_ClueOp : GPUValidation_Op<"clue", [HasParent<"FaultOp">]> {
  let summary = "A place that helps to explain a fault";
  let description = [{
    ```mlir
    gpu_validation.clue "the invocations part at this branch" loc("a.comp":7:3)
    ```
  }];
  let arguments = (ins StrAttr:$message);
  let assemblyFormat = "$message attr-dict";
}

#endif // GPU_VALIDATION_DIALECT_SHADEROPS_TD
