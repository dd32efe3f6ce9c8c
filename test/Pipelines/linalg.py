#!/usr/bin/env python3
"""Drives linalg ops through stock mlir-opt, and runs the unedited results on lavapipe.

Each op is lowered in each of several ways, with shapes that its tiles divide and with shapes that
they do not. `gpu-validate compile` must take the result, and the kernel must give the numbers that
Python computes.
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
from typing import Callable, Sequence

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "Runner"))
import runner  # noqa: E402

Shape = tuple[int, ...]
Numbers = Sequence[float]
ANY = "!transform.any_op"


@dataclasses.dataclass
class Problem:
    """A function of tensors. The last is its output, which starts as zeros."""

    name: str
    shapes: list[Shape]
    # It defines %result from %a0, %a1 and so on, whose types stand as {0}, {1} and so on.
    body: str
    # The op that is tiled, and how many of its loops are parallel and how many reduce.
    op: str
    parallel: int
    reduced: list[int]
    compute: Callable[..., Numbers]


def matmul(m: int, n: int, k: int) -> Problem:
    return Problem(
        "matmul", [(m, k), (k, n), (m, n)],
        "%result = linalg.matmul ins(%a0, %a1 : {0}, {1}) outs(%a2 : {2}) -> {2}",
        "linalg.matmul", 2, [4],
        lambda a, b: [sum(a[i * k + x] * b[x * n + j] for x in range(k))
                      for i in range(m) for j in range(n)])


def reduction(m: int, n: int, k: int) -> Problem:
    return Problem(
        "reduction", [(m, n, k), (m, n)],
        "%result = linalg.reduce {{ arith.addf }} ins(%a0 : {0}) outs(%a1 : {1}) dimensions = [2]",
        "linalg.reduce", 2, [4],
        lambda a: [sum(a[row * k:row * k + k]) for row in range(m * n)])


def softmax(m: int, n: int, k: int) -> Problem:
    def compute(a: Numbers) -> Numbers:
        rows = [[math.exp(x) for x in a[row * k:row * k + k]] for row in range(m * n)]
        return [x / sum(row) for row in rows for x in row]

    return Problem(
        "softmax", [(m, n, k), (m, n, k)],
        "%result = linalg.softmax dimension(2) ins(%a0 : {0}) outs(%a1 : {1}) -> {1}",
        "linalg.softmax", 2, [], compute)


def convolution(m: int, n: int, _: int) -> Problem:
    return Problem(
        "convolution", [(m + 2, n + 2), (3, 3), (m, n)],
        "%result = linalg.conv_2d ins(%a0, %a1 : {0}, {1}) outs(%a2 : {2}) -> {2}",
        "linalg.conv_2d", 2, [1, 1],
        lambda a, w: [sum(a[(i + y) * (n + 2) + j + x] * w[3 * y + x]
                          for y in range(3) for x in range(3))
                      for i in range(m) for j in range(n)])


@dataclasses.dataclass
class Way:
    """How a problem is lowered, beyond tiling it over workgroups and invocations."""

    name: str
    # Arguments keep bufferization's default layout, whose strides and offset are dynamic.
    is_strided: bool = False
    # Each workgroup copies its part of the first input to workgroup memory. All its invocations
    # store the same values there, which is a warning.
    promotes: bool = False
    vectorizes: bool = False
    # Without canonicalization, promotion leaves an array of bytes and a view of it.
    is_canonical: bool = True
    # The passes that follow the transform script.
    passes: tuple[str, ...] = ()


WAYS = [
    Way("tiled"),
    Way("bufferized", is_strided=True),
    Way("promoted", promotes=True),
    Way("viewed", promotes=True, is_canonical=False),
    Way("vectorized", vectorizes=True),
    Way("unmasked", vectorizes=True, passes=("--lower-vector-mask",)),
    Way("scf", vectorizes=True, passes=("--lower-vector-mask", "--convert-vector-to-scf")),
    Way("outlined", is_strided=True, vectorizes=True,
        passes=("--gpu-launch-sink-index-computations", "--gpu-kernel-outlining")),
]


def match(name: str, op: str, within: str = "%root") -> str:
    return f'%{name} = transform.structured.match ops{{["{op}"]}} in {within} : ({ANY}) -> {ANY}'


def tile(name: str, op: str, unit: str) -> str:
    """A workgroup takes 8 x 8 elements, and has 4 x 4 invocations."""
    sizes = "tile_sizes [8, 8]" if unit == "block" else "num_threads [4, 4]"
    return (f"%{name}, %{name}_loop = transform.structured.tile_using_forall {op} "
            f"{sizes} (mapping = [#gpu.{unit}<y>, #gpu.{unit}<x>]) "
            f": ({ANY}) -> ({ANY}, {ANY})")


def bufferize(way: Way) -> list[str]:
    layout = "" if way.is_strided else "layout{IdentityLayoutMap}"
    return [f"%module = transform.bufferization.one_shot_bufferize {layout} %root "
            f"{{bufferize_function_boundaries = true}} : ({ANY}) -> {ANY}",
            match("function", "func.func", "%module"),
            "transform.apply_patterns to %function { transform.apply_patterns.canonicalization } "
            f"{{apply_cse}} : {ANY}"]


def vectorize(problem: Problem, name: str) -> list[str]:
    """Each invocation's 2 x 2 tile becomes vectors, with masks where the tile is ragged."""
    if not problem.reduced:
        return [f"transform.foreach %parts : {ANY} {{ ^bb0(%part: {ANY}):",
                "transform.sequence %part : " + ANY + " failures(suppress) {",
                f"^bb0(%each: {ANY}): transform.structured.vectorize %each : {ANY} }} }}"]
    loops = ", ".join([ANY] * (1 + len(problem.reduced)))
    return [f"%step, %steps:{len(problem.reduced)} = transform.structured.tile_using_for {name} "
            f"tile_sizes {[0, 0] + problem.reduced} : ({ANY}) -> ({loops})",
            f"%generic = transform.structured.generalize %step : ({ANY}) -> {ANY}",
            "transform.sequence %generic : " + ANY + " failures(suppress) {",
            f"^bb0(%each: {ANY}): transform.structured.vectorize %each "
            f"vector_sizes {[2, 2] + problem.reduced} : {ANY} }}"]


def write_script(problem: Problem, way: Way) -> list[str]:
    lines = [match("op", problem.op), tile("block", "%op", "block")]
    if way.promotes:
        lines += bufferize(way) + [
            match("buffered", problem.op, "%function"),
            "%promoted = transform.structured.promote %buffered {operands_to_promote = [0], "
            f"mapping = [#gpu.memory_space<workgroup>]}} : ({ANY}) -> {ANY}",
            tile("thread", "%promoted", "thread")]
    else:
        lines.append(tile("thread", "%block", "thread"))
        if problem.op == "linalg.softmax":
            # With one row at a time, its temporaries have a fixed size.
            lines += ["%row, %rows:2 = transform.structured.tile_using_for %thread "
                      f"tile_sizes [1, 1] : ({ANY}) -> ({ANY}, {ANY}, {ANY})",
                      f"%parts = transform.structured.decompose_interface %row : ({ANY}) -> {ANY}"]
        lines += vectorize(problem, "%thread") * way.vectorizes + bufferize(way)
    return lines + [
        "%launch = transform.gpu.map_forall_to_blocks %function generate_gpu_launch "
        f": ({ANY}) -> {ANY}",
        "transform.gpu.map_nested_forall_to_threads %launch block_dims = [4, 4, 1] "
        f": ({ANY}) -> {ANY}"]


def write_input(problem: Problem, way: Way) -> str:
    types = [f"tensor<{'x'.join(map(str, shape))}xf32>" for shape in problem.shapes]
    arguments = ", ".join(f"%a{index}: {name}" for index, name in enumerate(types))
    return "\n".join([
        "module attributes {transform.with_named_sequence} {",
        f"func.func @run({arguments}) -> {types[-1]} {{",
        problem.body.format(*types), f"return %result : {types[-1]} }}",
        f"transform.named_sequence @__transform_main(%root: {ANY} {{transform.consumed}}) {{",
        *write_script(problem, way), "transform.yield } }\n"])


def run(command: list[object]) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode != 0:
        raise runner.RunError(done.stderr[:2000])


def make_argument(shape: Shape, values: Numbers, is_strided: bool) -> runner.Argument:
    """A strided argument starts after three other numbers, and has one between any two."""
    if not is_strided:
        return runner.Argument("f32", values, shape)
    strides = [2 * math.prod(shape[axis + 1:]) for axis in range(len(shape))]
    return runner.Argument("f32", [99.0] * 3 + [y for x in values for y in (x, 99.0)], shape, 3,
                           strides)


def find_captures(folder: pathlib.Path, count: int) -> list[int]:
    """Which of the function's arguments each of the kernel's is, in order of first use."""
    text = (folder / "lowered.mlir").read_text()
    start = re.search(r"gpu\.launch blocks|gpu\.launch_func", text)
    used = re.findall(r"%arg(\d+)\b", text[start.start():] if start else "")
    return list(dict.fromkeys(int(number) for number in used if int(number) < count))[:count]


def try_one(problem: Problem, way: Way, folder: pathlib.Path) -> None:
    source, lowered = folder / "linalg.mlir", folder / "lowered.mlir"
    source.write_text(write_input(problem, way))
    run(["mlir-opt", source, "--transform-interpreter", *["--canonicalize"] * way.is_canonical,
         *["--promote-buffers-to-stack"] * (problem.op == "linalg.softmax"),
         "--convert-linalg-to-loops", *way.passes, "-o", lowered])
    run([runner.find_tool("gpu-validate"), "compile", lowered, "--device=lavapipe", "-o", folder,
         "--scalar-arguments=push-constants", *["--strict"] * (not way.promotes)])
    run(["spirv-val", "--target-env", "vulkan1.1", *folder.glob("*.spv")])

    numbers = random.Random(1)
    values = [[numbers.randint(-16, 16) / 8 for _ in range(math.prod(shape))]
              for shape in problem.shapes[:-1]] + [[0.0] * math.prod(problem.shapes[-1])]
    arguments = [make_argument(shape, each, way.is_strided)
                 for shape, each in zip(problem.shapes, values)]
    order = find_captures(folder, len(arguments))
    results = runner.run_kernel(folder, [arguments[index] for index in order])
    wanted = make_argument(problem.shapes[-1], problem.compute(*values[:-1]), way.is_strided)
    if difference := runner.find_difference(results[order.index(len(order) - 1)], wanted.values):
        raise runner.RunError(difference)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=pathlib.Path, help="leave the files in this folder")
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for make, way, (fit, sizes) in itertools.product(
                (matmul, reduction, softmax, convolution), WAYS,
                (("even", (16, 8, 8)), ("ragged", (13, 11, 7)))):
            problem = make(*sizes)
            # Upstream promotes the operands of structured ops only.
            if way.promotes and not problem.reduced:
                continue
            name = f"{problem.name}-{way.name}-{fit}"
            folder = (options.keep or pathlib.Path(scratch)) / name
            folder.mkdir(parents=True, exist_ok=True)
            try:
                try_one(problem, way, folder)
                print(f"{name}: ok")
            except runner.RunError as error:
                print(f"{name}: {error}")
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
