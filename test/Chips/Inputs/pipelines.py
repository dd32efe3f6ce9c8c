#!/usr/bin/env python3
"""Takes a tiled linalg.matmul through stock transforms to each chip, and judges the results.

The tiles go through workgroup memory. See removals.py for what is demanded of each kernel.
"""
from __future__ import annotations

import re
import sys
from typing import NamedTuple

import removals

ANY = "!transform.any_op"
SHARED = "#gpu.address_space<workgroup>"
# A workgroup of four subgroups computes 32 x 32 results, and takes 32 steps of K at a time.
TILE, SIDE, DEPTH = 32, 64, 256


class Pipeline(NamedTuple):
    name: str
    chip: str
    # How the product is computed: "scalar", "mma" or "wmma".
    product: str = "scalar"
    # How the tiles are copied: "plain", "async" or "tma".
    copies: str = "plain"
    buffers: int = 1
    # The depth of the software pipeline, if there is one.
    stages: int = 0


PIPELINES = [
    Pipeline("sm_80-plain", "sm_80"),
    Pipeline("sm_80-two-buffers", "sm_80", buffers=2),
    Pipeline("sm_80-async", "sm_80", copies="async"),
    Pipeline("sm_80-wmma", "sm_80", "wmma"),
    Pipeline("sm_80-mma", "sm_80", "mma", "async"),
    Pipeline("sm_80-two-stages", "sm_80", "mma", "async", buffers=2, stages=2),
    Pipeline("sm_80-three-stages", "sm_80", "mma", "async", buffers=3, stages=3),
    Pipeline("sm_90-four-stages", "sm_90", "mma", "async", buffers=4, stages=4),
    Pipeline("sm_90-tma", "sm_90", copies="tma"),
    Pipeline("gfx942-plain", "gfx942"),
    Pipeline("gfx942-two-buffers", "gfx942", buffers=2),
    Pipeline("gfx942-two-stages", "gfx942", buffers=2, stages=2),
]


def write_whole_payload() -> str:
    """The stock rewrite for TMA takes only copies of whole memrefs."""
    whole, tile = f"memref<{TILE}x{TILE}xf16>", f"memref<{TILE}x{TILE}xf16, {SHARED}>"
    return f"""
        func.func @matmul(%a: {whole}, %b: {whole}, %c: {whole}) {{
          scf.forall (%x) in (1) {{
            %at = memref.alloc() : {tile}
            %bt = memref.alloc() : {tile}
            linalg.copy ins(%a : {whole}) outs(%at : {tile})
            linalg.copy ins(%b : {whole}) outs(%bt : {tile})
            linalg.matmul ins(%at, %bt : {tile}, {tile}) outs(%c : {whole})
          }} {{mapping = [#gpu.block<x>]}}
          return
        }}"""


def write_payload() -> str:
    def view(width: int) -> str:
        return f"memref<{TILE}x{TILE}xf16, strided<[{width}, 1], offset: ?>>"

    def take(name: str, rows: int, width: int, at: str) -> str:
        return (f"%{name}s = memref.subview %{name}[{at}] [{TILE}, {TILE}] [1, 1] "
                f": memref<{rows}x{width}xf16> to {view(width)}")

    tile = f"memref<{TILE}x{TILE}xf16, {SHARED}>"
    return f"""
        func.func @matmul(%a: memref<{SIDE}x{DEPTH}xf16>, %b: memref<{DEPTH}x{SIDE}xf16>,
                          %c: memref<{SIDE}x{SIDE}xf16>) {{
          scf.forall (%y, %x) in ({SIDE // TILE}, {SIDE // TILE}) {{
            %i = affine.apply affine_map<(d) -> (d * {TILE})>(%y)
            %j = affine.apply affine_map<(d) -> (d * {TILE})>(%x)
            %at = memref.alloc() : {tile}
            %bt = memref.alloc() : {tile}
            %first = arith.constant 0 : index
            %step = arith.constant {TILE} : index
            %end = arith.constant {DEPTH} : index
            scf.for %k = %first to %end step %step {{
              {take("a", SIDE, DEPTH, "%i, %k")}
              {take("b", DEPTH, SIDE, "%k, %j")}
              {take("c", SIDE, SIDE, "%i, %j")}
              linalg.copy ins(%as : {view(DEPTH)}) outs(%at : {tile})
              linalg.copy ins(%bs : {view(SIDE)}) outs(%bt : {tile})
              linalg.matmul ins(%at, %bt : {tile}, {tile}) outs(%cs : {view(SIDE)})
            }}
          }} {{mapping = [#gpu.block<y>, #gpu.block<x>]}}
          return
        }}"""


class Script:
    """The lines of a transform script."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, op: str, results: int = 1, operand: str = ANY) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{f'{name}:{results} = ' if results else ''}transform.{op} "
                          f": ({operand}) -> ({', '.join([ANY] * results)})")
        return f"{name}#0"

    def find(self, op: str, handle: str = ANY) -> str:
        name = f"%v{len(self.lines)}"
        only = 'attributes {sym_name = "matmul"}' if op == "func.func" else ""
        self.lines.append(f'{name} = transform.structured.match ops{{["{op}"]}} {only} in '
                          f"%root : ({ANY}) -> {handle}")
        return name

    def apply(self, *patterns: str) -> None:
        body = " ".join(f"transform.apply_patterns.{name}" for name in patterns)
        self.lines.append(f"transform.apply_patterns to {self.find('func.func')} {{ {body} }} "
                          f"{{apply_cse}} : {ANY}")

    def run(self, name: str, options: str = "") -> None:
        self.add(f'apply_registered_pass "{name}" with options = {{{options}}} '
                 f"to {self.find('func.func')}")

    def spread(self, op: str, counts: str, unit: str) -> str:
        return self.add(f"structured.tile_using_forall {self.find(op)} num_threads {counts} "
                        f"(mapping = [#gpu.{unit}<linear_dim_1>, #gpu.{unit}<linear_dim_0>])", 2)

    def vectorize(self, op: str) -> None:
        self.lines.append(f"transform.structured.vectorize {op} : {ANY}")


def write_script(pipeline: Pipeline) -> list[str]:
    script = Script()
    if pipeline.buffers > 1:
        handle = '!transform.op<"memref.alloc">'
        script.add(f"memref.multibuffer {script.find('memref.alloc', handle)} "
                   f"{{factor = {pipeline.buffers} : i64, skip_analysis}}", operand=handle)
    if pipeline.copies != "tma":
        script.vectorize(script.spread("linalg.copy", "[32, 4]", "thread"))
    if pipeline.product == "scalar":
        thread = script.spread("linalg.matmul", "[16, 8]", "thread")
        if pipeline.stages:
            # The pipeliner takes no loop that holds another, but it takes a call.
            loop = script.add(f"structured.tile_using_for {thread} tile_sizes [1]", 2)
            script.add(f'loop.outline {loop[:-1]}1 {{func_name = "product"}}', 2)
    else:
        warp = script.spread("linalg.matmul", "[2, 2]", "warp")
        sizes, loops = ([0, 8, 16], 2) if pipeline.product == "mma" else ([0, 0, 16], 1)
        tiled = script.add(f"structured.tile_using_for {warp} tile_sizes {sizes}", 1 + loops)
        # The pipeliner takes no loop that holds another.
        for inner in range(loops, 0, -1):
            script.lines.append(f"transform.loop.unroll {tiled[:-1]}{inner} {{factor = 2}} : {ANY}")
    script.apply("canonicalization")
    launch = script.add(f"gpu.map_forall_to_blocks {script.find('func.func')} generate_gpu_launch")
    script.add(f"gpu.map_nested_forall_to_threads {launch} block_dims = [128, 1, 1]")
    if pipeline.product != "scalar":
        script.add(f"structured.vectorize_children_and_apply_patterns {script.find('func.func')}")
    script.apply("memref.fold_memref_alias_ops", "vector.cast_away_vector_leading_one_dim",
                 "canonicalization")
    if pipeline.product != "scalar":
        script.run("convert-vector-to-gpu",
                   f'"use-nvgpu" = {str(pipeline.product == "mma").lower()}')
    if pipeline.copies == "async":
        script.add(f"nvgpu.create_async_groups {script.find('func.func')}")
    if pipeline.copies == "tma":
        script.add(f"nvgpu.rewrite_copy_as_tma {script.find('linalg.copy')}", 0)
    if pipeline.stages:
        script.apply("canonicalization")
        loop = script.add(f"get_parent_op {script.find('gpu.barrier')} "
                          '{op_name = "scf.for", deduplicate}')
        script.add(f"nvgpu.pipeline_shared_memory_copies failures(propagate) {loop} "
                   f"{{depth = {pipeline.stages}, peel_epilogue}}")
    script.apply("canonicalization")
    # Lowering would turn a memref.alloc into a call of malloc.
    script.run("promote-buffers-to-stack", '"max-alloc-size-in-bytes" = 65536')
    handle = '!transform.op<"memref.alloca">'
    script.add(f"memref.alloca_to_global {script.find('memref.alloca', handle)}", 2, handle)
    return script.lines


def build(pipeline: Pipeline) -> str:
    text = removals.run(
        ["mlir-opt", "--transform-interpreter", "--test-transform-dialect-erase-schedule"],
        "\n".join(["module attributes {transform.with_named_sequence} {",
                   write_whole_payload() if pipeline.copies == "tma" else write_payload(),
                   "transform.named_sequence @__transform_main("
                   f"%root: {ANY} {{transform.readonly}}) {{",
                   *write_script(pipeline), "transform.yield } }"]))
    # The stock rewrite for TMA lets every thread initialize the mbarrier, which gets a warning.
    return re.sub(r"(nvgpu\.mbarrier\.init [^:]*):",
                  r"%id = gpu.thread_id x\n%leads = arith.cmpi eq, %id, %c0 : index\n"
                  r"\1, predicate = %leads :", text)


def main() -> int:
    options = removals.make_parser(__doc__).parse_args()
    results = []
    for each in PIPELINES:
        # Stock lowering fails on a tensor map among the arguments of a kernel.
        lines = removals.judge(each.name, build(each), each.chip, options.keep,
                               lowers=each.copies != "tma")
        results.append(removals.holds(lines))
        errors = sum(not line.endswith(": right") for line in lines)
        print(f"{lines[0]}; {errors} of {len(lines) - 1} removals get an error" if results[-1]
              else "\n".join(lines))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
