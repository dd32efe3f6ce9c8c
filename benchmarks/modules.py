"""Large inputs, for the benchmark and for tests of scale.

    modules.py SHAPE COUNT
"""
from __future__ import annotations

import sys
from collections.abc import Callable

BUFFER = "memref<1024xf32>"
# With a target environment and an ABI attribute, stock MLIR can lower these too.
TARGET = ("#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], "
          "[SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>")
KERNEL = ("kernel attributes {spirv.entry_point_abi = "
          "#spirv.entry_point_abi<workgroup_size = [64, 1, 1]>}")


def wrap(device: str, host: str = "") -> str:
    return (f"module attributes {{gpu.container_module, spirv.target_env = {TARGET}}} {{\n"
            f"gpu.module @m {{\n{device}}}\n{host}}}\n")


def write_kernel(index: int) -> str:
    """A hundred ops: float arithmetic, a barrier, a subgroup sum and a guarded store."""
    steps = "".join(
        f"  %x{n + 1} = arith.{('addf', 'mulf', 'subf')[n % 3]} "
        f"%x{n}, %{('x0', 'f')[n % 2]} : f32\n"
        for n in range(86))
    return f"""gpu.func @k{index}(%in: {BUFFER}, %out: {BUFFER}) {KERNEL} {{
  %local = gpu.thread_id x
  %group = gpu.block_id x
  %size = arith.constant 64 : index
  %first = arith.muli %group, %size : index
  %id = arith.addi %first, %local : index
  %f = arith.constant {index}.25 : f32
  %x0 = memref.load %in[%id] : {BUFFER}
{steps}  gpu.barrier
  %sum = gpu.subgroup_reduce add %x86 : (f32) -> f32
  %inside = arith.cmpi ult, %local, %size : index
  scf.if %inside {{
    memref.store %sum, %out[%id] : {BUFFER}
  }}
  gpu.return
}}
"""


def kernels(count: int) -> str:
    launches = "".join(
        f"  gpu.launch_func @m::@k{index} blocks in (%one, %one, %one) "
        f"threads in (%size, %one, %one) args(%in : {BUFFER}, %out : {BUFFER})\n"
        for index in range(count))
    return wrap("".join(map(write_kernel, range(count))),
                f"func.func @host(%in: {BUFFER}, %out: {BUFFER}) {{\n"
                "  %one = arith.constant 1 : index\n  %size = arith.constant 64 : index\n"
                f"{launches}  return\n}}\n")


def calls(count: int, ways: int) -> str:
    """Each function calls the next `ways` times, and the last holds a guarded barrier."""
    def call(callee: int) -> str:
        return f"  func.call @f{callee}(%p) : (i1) -> ()\n"

    return wrap(f"gpu.func @k(%p: i1) {KERNEL} {{\n{call(0)}  gpu.return\n}}\n"
                + "".join(f"func.func @f{n}(%p: i1) {{\n{call(n + 1) * ways}  return\n}}\n"
                          for n in range(count))
                + f"func.func @f{count}(%p: i1) {{\n  scf.if %p {{ gpu.barrier }}\n  return\n}}\n")


def nested(count: int) -> str:
    return wrap(f"gpu.func @k(%p: i1) {KERNEL} {{\n" + "scf.if %p {\n" * count + "gpu.barrier\n"
                + "}\n" * count + "gpu.return\n}\n")


def shared_helpers(count: int) -> str:
    """Each of `count` kernels calls one chain of `count` helpers, whose last needs a feature."""
    def call(callee: int) -> str:
        return f"  func.call @f{callee}(%x) : (f32) -> ()\n"

    return wrap("".join(f"gpu.func @k{n}(%x: f32) {KERNEL} {{\n{call(0)}  gpu.return\n}}\n"
                        f"func.func @f{n}(%x: f32) {{\n{call(n + 1)}  return\n}}\n"
                        for n in range(count))
                + f"func.func @f{count}(%x: f32) {{\n"
                "  %sum = gpu.subgroup_reduce add %x : (f32) -> f32\n  return\n}\n")


def allocations(count: int) -> str:
    """One kernel with `count` bytes of workgroup memory, each a variable of its own."""
    return wrap(f"gpu.func @k() {KERNEL} {{\n"
                + "".join(f"  %a{n} = memref.alloc() : memref<1xi8, 3>\n" for n in range(count))
                + "  gpu.return\n}\n")


def dispatches(count: int) -> str:
    """Half state a count, and half only a problem size."""
    return wrap(f"gpu.func @k() {KERNEL} {{ gpu.return }}\n", "".join(
        f"gpu_validation.dispatch @m::@k {f'groups [{n}] ' * (n % 2)}problem_size [{64 * n}]\n"
        for n in range(1, count + 1)))


def returns(count: int) -> str:
    """A kernel of the spirv dialect in which a uniform return comes before each barrier."""
    pointer = "!spirv.ptr<vector<3xi32>, Input>"
    steps = "".join(f"""  %n{n} = spirv.Constant {n} : i32
  %is{n} = spirv.IEqual %x, %n{n} : i32
  spirv.mlir.selection {{
    spirv.BranchConditional %is{n}, ^leave, ^merge
  ^leave:
    spirv.Return
  ^merge:
    spirv.mlir.merge
  }}
  spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
""" for n in range(count))
    return f"""spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {{
spirv.GlobalVariable @group built_in("WorkgroupId") : {pointer}
spirv.func @k() "None" {{
  %address = spirv.mlir.addressof @group : {pointer}
  %group = spirv.Load "Input" %address : vector<3xi32>
  %x = spirv.CompositeExtract %group[0 : i32] : vector<3xi32>
{steps}  spirv.Return
}}
spirv.EntryPoint "GLCompute" @k, @group
spirv.ExecutionMode @k "LocalSize", 64, 1, 1
}}
"""


def wgsl(lines: int) -> str:
    """One entry point, which calls a function for each ten of its file's `lines`."""
    count = lines // 10
    functions = "".join(f"""fn stage{n}(id: u32, value: vec4f) -> vec4f {{
  let slot = (id * {2 * n + 1} + {n}) % 64;
  var mixed = value * tile[slot] + vec4({n}.5);
  if (slot & 1) == 0 && mixed.x > 0 {{
    mixed = normalize(mixed.wzyx) * f32(slot);
  }}
  return clamp(mixed, vec4(0), value);
}}

""" for n in range(count))
    return ("@group(0) @binding(0) var<storage, read_write> data: array<vec4f>;\n"
            f"var<workgroup> tile: array<vec4f, 64>;\n{functions}"
            "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) id: u32,\n"
            "                                     @builtin(global_invocation_id) at: vec3u) {\n"
            "  var value = data[at.x];\n  tile[id] = value;\n  workgroupBarrier();\n"
            + "".join(f"  value = stage{n}(id, value);\n" for n in range(count))
            + "  data[at.x] = value;\n}\n")


SHAPES: dict[str, Callable[[int], str]] = {
    "kernels": kernels,
    "chain": lambda count: calls(count, 1),
    "diamonds": lambda count: calls(count, 2),
    "nested": nested,
    "shared-helpers": shared_helpers,
    "allocations": allocations,
    "dispatches": dispatches,
    "returns": returns,
    "wgsl": wgsl,
}

if __name__ == "__main__":
    sys.stdout.write(SHAPES[sys.argv[1]](int(sys.argv[2])))
