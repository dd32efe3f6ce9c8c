#!/usr/bin/env python3
"""Compares gpu-validation-place-barriers with stock MLIR's elimination, on 30 kernels.

Stock transforms make 24 of them from linalg ops, and put a barrier after each distributed loop. The
rest are in Inputs. Each kernel is placed as it is, and with its barriers stripped. Every result
must be proved, must not change in a second run, and must give the same numbers on lavapipe.
"""
from __future__ import annotations

import argparse
import dataclasses
import itertools
import math
import pathlib
import random
import re
import subprocess
import sys
import tempfile
from typing import Iterator

HERE = pathlib.Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "Runner"))
import runner  # noqa: E402

STOCK = "mlir-opt-22"
ANY = "!transform.any_op"
WAYS = ("inputs", "all", "looped")


@dataclasses.dataclass
class Problem:
    name: str
    op: str
    # The output is last. The op's first two loops are parallel.
    shapes: list[tuple[int, ...]]
    # What stands between the op's name and its operands, and what follows those.
    head: str = ""
    tail: str = ""
    # The tile of the loop within a workgroup, which has 16 x 16 elements of the output.
    steps: tuple[int, ...] = (8,)


def list_problems(n: int) -> list[Problem]:
    transposed = ("indexing_maps = [affine_map<(i, j, k) -> (i, k)>, "
                  "affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]")
    return [
        Problem("matmul", "matmul", [(n, n)] * 3, steps=(0, 0, 8)),
        Problem("gram", "matmul", [(n, n)] * 3, transposed, steps=(0, 0, 8)),
        Problem("convolution", "conv_2d", [(n + 2, n + 2), (3, 3), (n, n)]),
        Problem("reduction", "reduce", [(n, n, 8), (n, n)], "{ arith.addf }", "dimensions = [2]",
                (0, 0, 4)),
        Problem("transpose", "transpose", [(n, n)] * 2, tail="permutation = [1, 0]"),
        Problem("broadcast", "broadcast", [(n,), (n, n)], tail="dimensions = [0]"),
        Problem("add", "add", [(n, n)] * 3),
        Problem("square", "square", [(n, n)] * 2),
    ]


def write_linalg(problem: Problem, way: str) -> str:
    """The inputs or all operands go through workgroup memory, perhaps in several rounds."""
    types = [f"memref<{'x'.join(map(str, shape))}xf32>" for shape in problem.shapes]
    names = [f"%a{index}" for index in range(len(types))]
    promoted = list(range(len(types) - (way != "all")))

    def tile(result: str, target: str, sizes: str, unit: str) -> str:
        axes = ", ".join(f"#gpu.{unit}<{axis}>" for axis in "yx"[-len(sizes.split(",")):])
        return (f"%{result}:2 = transform.structured.tile_using_forall {target} {sizes} "
                f"(mapping = [{axes}]) : ({ANY}) -> ({ANY}, {ANY})")

    script = [f'%op = transform.structured.match ops{{["linalg.{problem.op}"]}} in %root '
              f": ({ANY}) -> {ANY}", tile("block", "%op", "tile_sizes [16, 16]", "block")]
    if way == "looped":
        script.append(f"%step:2 = transform.structured.tile_using_for %block#0 tile_sizes "
                      f"{list(problem.steps)} : ({ANY}) -> ({ANY}, {ANY})")
    script += [
        f"%promoted = transform.structured.promote %{'step' if way == 'looped' else 'block'}#0 "
        f"{{operands_to_promote = {promoted}, memory_space = #gpu.address_space<workgroup>}} "
        f": ({ANY}) -> {ANY}",
        f'%copies = transform.structured.match ops{{["linalg.copy"]}} in %root : ({ANY}) -> {ANY}',
        f"%copy:{len(promoted) + (way == 'all')} = transform.split_handle %copies : ({ANY}) -> "
        f"({', '.join([ANY] * (len(promoted) + (way == 'all')))})"]
    for index, operand in enumerate(promoted + promoted[-1:] * (way == "all")):
        threads = "[8, 8]" if len(problem.shapes[operand]) > 1 else "[8]"
        script.append(tile(f"tiled{index}", f"%copy#{index}", f"num_threads {threads}", "thread"))
    script += [
        tile("thread", "%promoted", "num_threads [8, 8]", "thread"),
        f'%run = transform.structured.match ops{{["func.func"]}} in %root : ({ANY}) -> {ANY}',
        "transform.apply_patterns to %run { transform.apply_patterns.canonicalization } "
        f"{{apply_cse}} : {ANY}",
        "%launch = transform.gpu.map_forall_to_blocks %run generate_gpu_launch "
        f": ({ANY}) -> {ANY}",
        "transform.gpu.map_nested_forall_to_threads %launch block_dims = [8, 8, 1] "
        f": ({ANY}) -> {ANY}"]
    return "\n".join([
        "module attributes {transform.with_named_sequence} {",
        f"func.func @run({', '.join(map(': '.join, zip(names, types)))}) {{",
        f"linalg.{problem.op} {problem.head} ins({', '.join(names[:-1])} : "
        f"{', '.join(types[:-1])}) outs({names[-1]} : {types[-1]}) {problem.tail}", "return }",
        f"transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{",
        *script, "transform.yield } }\n"])


def run(*command: object, text: str | None = None) -> str:
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True)
    if done.returncode != 0:
        raise runner.RunError(done.stderr[:2000])
    return done.stdout


def list_kernels(size: int = 32, pattern: str = "") -> Iterator[tuple[str, str]]:
    """The name and the text of each kernel whose name has `pattern`."""
    for problem, way in itertools.product(list_problems(size), WAYS):
        if re.search(pattern, name := f"{problem.name}-{way}"):
            yield name, run(
                STOCK, "--transform-interpreter", "--canonicalize", "--convert-linalg-to-loops",
                "--fold-memref-alias-ops", "--canonicalize", "--cse",
                text=write_linalg(problem, way))
    for path in sorted((HERE / "Inputs").glob("*.mlir")):
        if re.search(pattern, path.stem):
            yield path.stem, run(STOCK, path)


def eliminate(text: str) -> str:
    """The stock pass skips a gpu.func, so there its patterns are applied by a script."""
    if "gpu.func" not in text:
        return run(STOCK, "--gpu-eliminate-barriers", text=text)
    return run(STOCK, "--transform-interpreter", text=f"""
        module attributes {{transform.with_named_sequence}} {{ {text}
        transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
          %k = transform.structured.match ops{{["gpu.func"]}} in %root : ({ANY}) -> {ANY}
          transform.apply_patterns to %k {{ transform.apply_patterns.gpu.eliminate_barriers }}
              : {ANY}
          transform.yield }} }}""")


def place(text: str, device: str = "lavapipe") -> str:
    return run(runner.find_tool("gpu-validation-opt"),
               f"--gpu-validation-place-barriers=device={device}", text=text)


def build(text: str, folder: pathlib.Path, device: str = "lavapipe") -> None:
    """Compiles a kernel, all of whose properties must be decided."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernel.mlir").write_text(text)
    run(runner.find_tool("gpu-validate"), "compile", folder / "kernel.mlir", f"--device={device}",
        "--prove", "--strict", "-o", folder)


def compute(text: str, folder: pathlib.Path) -> list[list[runner.Number]]:
    count = max(math.prod(map(int, shape.split("x")))
                for shape in re.findall(r"memref<([\dx]+)xf32", text))
    dice = random.Random(1)
    arguments = [runner.Argument("f32", [dice.randint(1, 16) / 8 for _ in range(count)])
                 for _ in runner.read_manifest(folder)["arguments"]]
    results = runner.run_kernel(folder, arguments, driver=runner.Driver(validate=False))
    if results == [argument.values for argument in arguments]:
        raise runner.RunError("the kernel computes nothing")
    return results


def compare(text: str, folder: pathlib.Path) -> list[int]:
    """The barriers that a kernel has, that stock MLIR leaves, that we leave and that we insert."""
    stock, kept = eliminate(text), place(text)
    inserted = place(text.replace("gpu.barrier", ""))
    if any(place(result) != result for result in (kept, inserted)):
        raise runner.RunError("a second run changes the kernel")
    numbers = []
    for name, version in (("given", text), ("kept", kept), ("inserted", inserted)):
        build(version, folder / name)
        numbers.append(compute(version, folder / name))
    if any(each != numbers[0] for each in numbers):
        raise runner.RunError("the numbers change")
    counts = [version.count("gpu.barrier") for version in (text, stock, kept, inserted)]
    if max(counts[2:]) > counts[1]:
        raise runner.RunError(f"more barriers are left than by the stock pass: {counts}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=pathlib.Path, help="leave the binaries in this folder")
    parser.add_argument("--only", default="", help="a pattern for the kernels' names")
    options = parser.parse_args()
    rows, failures = [], 0
    print(f"{'':20} given stock kept inserted")
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in list_kernels(pattern=options.only):
            try:
                rows.append(compare(text, (options.keep or pathlib.Path(scratch)) / name))
                print(f"{name:20}", *(f"{count:5}" for count in rows[-1]))
            except runner.RunError as error:
                print(f"{name}: {error}")
                failures += 1
    given, stock, kept, inserted = map(sum, zip(*rows))
    print(f"{len(rows)} kernels with {given} barriers: the stock pass removes {given - stock}, "
          f"and we remove {given - kept}; from none we insert {inserted}")
    return 1 if failures or given - kept < 2 * (given - stock) else 0


if __name__ == "__main__":
    sys.exit(main())
