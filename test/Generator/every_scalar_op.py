#!/usr/bin/env python3
"""Compiles each scalar op with each type, alone and on vectors, and runs it on edge values."""
from __future__ import annotations

import argparse
import functools
import itertools
import math
import pathlib
import re
import sys
import tempfile
from typing import Any, Callable, Iterator

import excuses
import harness
from harness import runner
from semantics import BITS, FLOATS, OPS, Evaluate, Op, Undefined, cast, fit, list_casts

TOLERANCES = {"f16": 4e-3, "f32": 5e-4, "f64": 1e-6}
Kernel = tuple[str, harness.Case]


def list_edges(type_name: str, special: bool) -> list[Any]:
    if type_name in FLOATS:
        numbers = [0.0, 1.0, -1.0, 0.5, -2.5, 3.5, 0.1, -0.29, 2.0, -3.0, 0.999, 7.3, -0.001]
        return [fit(x, type_name) for x in numbers + [math.inf, -math.inf, math.nan] * special]
    bits = BITS[type_name]
    numbers = [0, 1, -1, 2, -7, 5, bits - 1, 1 << bits - 1, (1 << bits - 1) - 1, 1 << bits // 2,
               0x6A09E667F3BCC908]
    return sorted({fit(x, type_name) for x in numbers})


def make_kernel(name: str, source: str, result: str, arity: int, width: int,
                spell: Callable[[list[str], str, str], str], evaluate: Callable[..., Any],
                exact: bool) -> Kernel:
    """One workgroup for each `width` combinations of operands."""
    rows = list(itertools.product(list_edges(source, exact), repeat=arity))[::7 if arity > 2 else 1]
    defined = []
    for row in rows:
        try:
            defined.append((row, evaluate(*row)))
        except Undefined:
            pass
    defined += defined[:1] * (-len(defined) % max(width, 1))

    def shaped(type_name: str) -> str:
        return f"vector<{width}x{type_name}>" if width else type_name

    def access(op: str, buffer: str, type_name: str) -> str:
        place = f"{buffer}[%i] : memref<?x{type_name}>"
        return f"vector.{op} {place}, {shaped(type_name)}" if width else f"memref.{op} {place}"

    def stored(type_name: str, values: list[Any]) -> runner.Argument:
        if type_name == "i1":
            return runner.Argument("i8", [-value for value in values])
        return runner.Argument(type_name, values)

    operands = [f"%x{n}" for n in range(arity)]
    parameters = [f"%a{n}: memref<?x{source}>" for n in range(arity)]
    lines = [f"gpu.func @{name}({', '.join(parameters)}, %out: memref<?x{result}>) kernel",
             "attributes {known_block_size = array<i32: 1, 1, 1>} {", "%group = gpu.block_id x",
             f"%width = arith.constant {width or 1} : index", "%i = index.mul %group, %width",
             *(f"%x{n} = {access('load', f'%a{n}', source)}" for n in range(arity)),
             f"%r = {spell(operands, shaped(source), shaped(result))}",
             access("store %r,", "%out", result), "gpu.return", "}"]
    inputs = [stored(source, [row[n] for row, _ in defined]) for n in range(arity)]
    expected = stored(result, [value for _, value in defined])
    case = harness.Case(name, inputs + [runner.Argument(expected.type, [0] * len(defined))],
                        [[]] * arity + [list(expected.values)], len(defined) // (width or 1),
                        0 if exact else TOLERANCES[source])
    return "\n".join(lines) + "\n", case


def make_name(*parts: Any) -> str:
    return re.sub(r"\W+", "_", " ".join(map(str, parts)))


def make_op_kernel(op: Op, type_name: str, width: int, evaluate: Evaluate) -> Kernel:
    return make_kernel(make_name(op.text, type_name, width), type_name, op.result_type(type_name),
                       op.arity, width, lambda operands, source, _: op.spell(operands, source),
                       lambda *row: evaluate(op, type_name, *row), op.is_exact)


def make_cast_kernel(name: str, source: str, result: str, width: int, _: Evaluate) -> Kernel:
    return make_kernel(make_name(name, source, result, width), source, result, 1, width,
                       lambda operands, a, b: f"{name} {operands[0]} : {a} to {b}",
                       lambda value: cast(name, value, source, result), True)


def list_makers() -> Iterator[tuple[str, Callable[[Evaluate], Kernel]]]:
    """Every op and type as scalars, and every third pair also as vectors, by kernel name."""
    widths = itertools.cycle([4, 0, 0, 5, 0, 0, 2, 0, 0, 1, 0, 0, 0])

    def list_widths(name: str) -> list[int]:
        return [0] if name.startswith("index.") else sorted({0, next(widths)})

    for op in OPS:
        for type_name in op.types:
            for width in list_widths(op.name):
                yield (make_name(op.text, type_name, width),
                       functools.partial(make_op_kernel, op, type_name, width))
    for source, result in itertools.permutations(BITS, 2):
        for name in list_casts(source, result):
            for width in list_widths(name):
                yield (make_name(name, source, result, width),
                       functools.partial(make_cast_kernel, name, source, result, width))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="", help="a regular expression for kernel names")
    parser.add_argument("--judges", action="store_true",
                        help="run on the lavapipe under GPU_VALIDATION_JUDGES")
    parser.add_argument("--lanes", type=int, choices=(4, 8, 16), default=8,
                        help="lavapipe's subgroup size")
    parser.add_argument("--no-run", action="store_true", help="only compile and validate")
    parser.add_argument("--print", action="store_true", help="only print the kernels")
    options = parser.parse_args()
    makers = {name: make for name, make in list_makers() if re.search(options.filter, name)}
    kernels = [kernel for make in makers.values() if (kernel := make(Op.evaluate))[1].groups]
    text = "gpu.module @ops {\n" + "".join(text for text, _ in kernels) + "}\n"
    if options.print:
        print(text, end="")
        return 0

    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch)
        (folder / "ops.mlir").write_text(text)
        entries, faults = harness.compile_and_judge(folder / "ops.mlir", folder,
                                                    ["--device=lavapipe"], minimal=True)
        if not options.no_run:
            cases = [case for _, case in kernels if case.name not in faults]
            faults.update(excuses.run_cases(
                folder, entries, cases, runner.Driver(judges=options.judges, lanes=options.lanes),
                lambda name, evaluate: makers[name](evaluate)[1].expected))
    return harness.report(faults, len(kernels))


if __name__ == "__main__":
    sys.exit(main())
