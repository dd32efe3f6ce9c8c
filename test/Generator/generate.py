#!/usr/bin/env python3
"""Generates kernels, and holds `check`, `compile`, spirv-val and lavapipe against a reference."""
from __future__ import annotations

import argparse
import itertools
import pathlib
import sys
import tempfile
from typing import Any

import excuses
import harness
from harness import runner
from kernels import GROUPS, Generator
from semantics import Undefined
from statements import CLUSTERED, STATEMENTS

LANES = (4, 8, 16)
BATCH = 50


def generate(seed: int, judges: bool) -> tuple[Generator, dict[int, dict[str, list[Any]]]]:
    """The first kernel of a seed whose results are settled, and those at each subgroup size."""
    for attempt in itertools.count():
        kernel = Generator(f"k{seed}", f"{seed}.{attempt}", STATEMENTS + [CLUSTERED] * judges)
        try:
            return kernel, {lanes: kernel.reference(lanes) for lanes in LANES}
        except Undefined:
            pass
    raise AssertionError


def spell(kernels: list[Generator]) -> str:
    return "gpu.module @generated {\n" + "".join(kernel.text() for kernel in kernels) + "}\n"


def run_batch(seeds: range, judges: bool, folder: pathlib.Path) -> dict[str, str]:
    generated = [generate(seed, judges) for seed in seeds]
    source = folder / "kernels.mlir"
    source.write_text(spell([kernel for kernel, _ in generated]))
    kernels = {kernel.name: kernel for kernel, _ in generated}
    faults: dict[str, str] = {}
    options = harness.NEWER_LAVAPIPE if judges else ["--device=lavapipe"]
    try:
        entries, faults = harness.compile_and_judge(
            source, folder, options + ["--set=minSubgroupSize=4", "--set=maxSubgroupSize=16",
                                       "--set=subgroupSizeControl=false"])
    except harness.Failure as failure:
        return {kernel.name: str(failure) if kernel is generated[0][0] else "its batch failed"
                for kernel, _ in generated}
    for lanes in harness.NEWER_LANES if judges else LANES:
        cases = [harness.Case(kernel.name,
                              [runner.Argument(*item) for item in kernel.initial().items()],
                              list(results[lanes].values()), GROUPS)
                 for kernel, results in generated if kernel.name not in faults]
        found = excuses.run_cases(
            folder, entries, cases, runner.Driver(judges=judges, lanes=lanes),
            lambda name, evaluate: list(kernels[name].reference(lanes, evaluate).values()))
        faults.update({name: f"with {lanes} lanes, {fault}" for name, fault in found.items()})
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first kernel")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--judges", action="store_true",
                        help="run on the lavapipe under GPU_VALIDATION_JUDGES, with clusters")
    parser.add_argument("--print", action="store_true", help="only print the kernels")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.count)
    if options.print:
        print(spell([generate(seed, options.judges)[0] for seed in seeds]), end="")
        return 0

    faults = {}
    for start in range(0, len(seeds), BATCH):
        with tempfile.TemporaryDirectory() as scratch:
            faults.update(run_batch(seeds[start:start + BATCH], options.judges,
                                    pathlib.Path(scratch)))
    return harness.report(faults, len(seeds))


if __name__ == "__main__":
    sys.exit(main())
