module {
  gpu_validation.shader @main "compute" from "spirv" {
    gpu_validation.workgroup_size x 64 y 1 z 1 by "the WorkgroupSize builtin" loc("lanes.comp":5:11)
    gpu_validation.built_in 29 named "LocalInvocationIndex" loc("gl_LocalInvocationIndex"("lanes.spv":0:0))
    gpu_validation.built_in 36 named "SubgroupSize" loc("gl_SubgroupSize"("lanes.spv":0:0))
    gpu_validation.built_in 28 named "GlobalInvocationId" loc("gl_GlobalInvocationID"("lanes.spv":0:0))
    gpu_validation.binding "Data" "storage_buffer" at 0, 0 count 1 bytes 0 loc("Data"("lanes.spv":0:0))
    gpu_validation.subgroup_use "shuffle" for "'OpGroupNonUniformShuffleXor'" loc("lanes.comp":8:1)
    gpu_validation.spirv_version 1, 3 loc("lanes.comp":5:11)
    gpu_validation.capability 1 named "Shader" loc("lanes.comp":5:11)
    gpu_validation.capability 61 named "GroupNonUniform" loc("lanes.comp":5:11)
    gpu_validation.capability 65 named "GroupNonUniformShuffle" loc("lanes.comp":5:11)
    gpu_validation.fault "zero-step" "certain" "this divisor is zero, so the result is undefined" attributes {subgroup_sizes = 15 : i64} {
      gpu_validation.clue "this 'OpUDiv' gives zero" loc("lanes.comp":7:1)
    } loc("lanes.comp":7:1)
    gpu_validation.lane_use "lane_index" 16 loc("lanes.comp":8:1)
    gpu_validation.fault "divergent-barrier" "likely" "whether an invocation reaches this barrier depends on a value that may differ within the workgroup; the workgroup may hang unless all reach it together" {
      gpu_validation.clue "the value of 'GlobalInvocationId' differs between invocations" loc("lanes.comp":9:1)
      gpu_validation.clue "the invocations part at this branch" loc("lanes.comp":9:1)
    } loc("lanes.comp":10:1)
  } loc("lanes.comp":5:11)
} loc("lanes.spv":0:0)
