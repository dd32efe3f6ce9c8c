"""Large MLIR modules, for the benchmark and for tests of scale.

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


SHAPES: dict[str, Callable[[int], str]] = {
    "kernels": kernels,
    "chain": lambda count: calls(count, 1),
    "diamonds": lambda count: calls(count, 2),
    "nested": nested,
}

if __name__ == "__main__":
    sys.stdout.write(SHAPES[sys.argv[1]](int(sys.argv[2])))
