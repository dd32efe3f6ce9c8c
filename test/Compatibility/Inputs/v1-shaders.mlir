module {
  gpu_validation.shader @empty "vertex" from "wgsl" {
  }
  gpu_validation.shader @main "compute" from "spirv" entry "real name" {
    gpu_validation.workgroup_size x 1 unless ["id 0"] y ? unless ["ROWS"] z 1 by "LocalSizeId"
    gpu_validation.subgroup_size ?
    gpu_validation.workgroup_variable "" packed 9223372036854775807 std430 ? align 9223372036854775807
    gpu_validation.workgroup_variable "tile" packed 3072 std430 4096 unless ["SIDE"] align 16 aliased
    gpu_validation.binding "video" "external_texture" at 4294967295, 4294967295 count ? bytes 0
    gpu_validation.binding "" "uniform_buffer" at 0, 0 count 2 unless ["A"] bytes 16 unless ["B"]
    gpu_validation.push_constants 132
    gpu_validation.spirv_version 1, 4
    gpu_validation.capability 9 named "Float16"
    gpu_validation.capability 4294967295
    gpu_validation.extension "SPV_KHR_8bit_storage"
    gpu_validation.built_in 15 named "FragCoord"
    gpu_validation.feature ["maintenance4", "shaderInt8"] for "a test" vuid "VUID-test"
    gpu_validation.feature ["noSuchFeature"] for "a test"
    gpu_validation.subgroup_use "vote" for "a test"
    gpu_validation.subgroup_use "quad" for "a test" declared
    gpu_validation.lane_use "cluster_size" 0
    gpu_validation.lane_use "lane_index" 9223372036854775807 unless ["A"]
    gpu_validation.matrix_use [16, 0, 8] unless ["A"] of ["f16", "", "", ""] workgroup
    gpu_validation.stage_use "a test" in ["task", "mesh"] vuid "VUID-test"
    gpu_validation.fault "zero-step" "remark" "a remark"
    gpu_validation.fault "divergent-barrier" "likely" "a warning" vuid "VUID-test" {
      gpu_validation.clue "a note"
    }
  }
}

