#!/usr/bin/env python3
"""Times gpu-validation-place-barriers beside the check, and its results beside stock MLIR's.

    barriers.py pass                    the pass, on the kernels of test/Barriers/compare.py
    barriers.py build FOLDER            compiles five of those kernels, for a real device
    barriers.py run FOLDER              times them there, and needs only vulkan-runner
"""
from __future__ import annotations

import argparse
import math
import os
import pathlib
import re
import statistics
import subprocess
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "test/Barriers"))
import compare  # noqa: E402
import runner  # noqa: E402

# The generated kernels that are timed on a device, with the side of their matrices.
TIMED = {"matmul-looped": 2048, "convolution-all": 4096, "reduction-looped": 2048,
         "transpose-all": 4096, "add-all": 4096}
VERSIONS = ("given", "stock", "placed")
ROUNDS = 9


def count_seconds(text: str, *passes: str) -> float:
    """The processor time of gpu-validation-opt."""
    command = [runner.find_tool("gpu-validation-opt"), "--mlir-disable-threading",
               "--split-input-file", *passes]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL, text=True)
    assert process.stdin
    process.stdin.write(text)
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"exit status {process.returncode} from {' '.join(command)}")
    return float(usage.ru_utime + usage.ru_stime)


def time_pass(what: str, text: str) -> None:
    """Each figure is the least of its runs. The last is without the time to start and to parse."""
    passes = [f"--gpu-validation-{name}=device=desktop report-only=true"
              for name in ("pipeline", "place-barriers")]
    rounds = [(count_seconds(text), *(count_seconds(text, each) for each in passes))
              for _ in range(ROUNDS)]
    idle, check, placing = (1000 * min(seconds) for seconds in zip(*rounds))
    print(f"| {what} | {idle:,.0f} ms | {check:,.0f} ms | {placing:,.0f} ms "
          f"| {placing / check:.1f} | {(placing - idle) / (check - idle):.1f} |", flush=True)


def write_rounds(count: int) -> str:
    """A kernel with `count` barriers, of which every third is needless."""
    tile = "memref<64xindex, #gpu.address_space<workgroup>>"
    rounds = "".join(f"""
        memref.store %v{n}, %tile[%t] : {tile}
        gpu.barrier
        %own{n} = memref.load %tile[%t] : {tile}
        gpu.barrier
        %other{n} = memref.load %tile[%mirror] : {tile}
        gpu.barrier
        %v{n + 1} = arith.xori %own{n}, %other{n} : index""" for n in range(count // 3))
    return f"""gpu.module @m {{
      gpu.func @k(%out: memref<64xindex>) workgroup(%tile: {tile}) kernel attributes {{
          known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
        %t = gpu.thread_id x
        %v0 = gpu.block_id x
        %mirror = affine.apply affine_map<(t) -> (63 - t)>(%t) {rounds}
        memref.store %v{count // 3}, %out[%t] : memref<64xindex>
        gpu.return }} }}"""


def time_passes() -> None:
    print("| Input | No pass | Check | Placing | Ratio | Of the passes alone |\n|---|" + "--:|" * 5)
    kernels = "// -----\n".join(text for _, text in compare.list_kernels())
    time_pass("30 kernels", kernels)
    time_pass("The same, stripped", kernels.replace("gpu.barrier", ""))
    for count in (2400, 9600):
        time_pass(f"{count:,} barriers", write_rounds(count))
    for count in (75, 300):
        time_pass(f"{count} barriers, stripped", write_rounds(count).replace("gpu.barrier", ""))


def build(folder: pathlib.Path, device: str) -> None:
    for name, size in TIMED.items():
        (_, text), = compare.list_kernels(size, name)
        versions = text, compare.eliminate(text), compare.place(text, device)
        for version, each in zip(VERSIONS, versions):
            compare.build(each, folder / name / version, device)


def describe(folder: pathlib.Path) -> list[str]:
    kernel = runner.read_manifest(folder)
    shapes = re.findall(r"memref<([\dx]+)xf32", (folder / "kernel.mlir").read_text())
    size = 4 * max(math.prod(map(int, shape.split("x"))) for shape in shapes)
    return [*runner.describe_job(folder, kernel), "--time=50",
            *(f"--scratch={slot['set']},{slot['binding']},{size}" for slot in kernel["arguments"])]


def time_kernels(folder: pathlib.Path, device: str) -> None:
    """The versions take turns. Each figure is the median of the rounds, with their range."""
    print("| Kernel | " + " | ".join(VERSIONS) + " |\n|---|" + "--:|" * len(VERSIONS))
    for name in TIMED:
        folders = [folder / name / version for version in VERSIONS]
        outcomes = runner.Driver(device, validate=False).run(list(map(describe, folders)) * ROUNDS)
        cells = []
        for at, each in enumerate(folders):
            times = [outcome.microseconds or math.nan for outcome in outcomes[at::len(folders)]]
            barriers = (each / "kernel.mlir").read_text().count("gpu.barrier")
            cells.append(f"{barriers} barriers, {statistics.median(times):,.1f} us "
                         f"({min(times):,.1f} to {max(times):,.1f})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("pass", "build", "run"))
    parser.add_argument("folder", type=pathlib.Path, nargs="?", default=pathlib.Path("out"))
    parser.add_argument("--device", help="a profile to build for, or vulkan-runner's device")
    options = parser.parse_args()
    if options.step == "pass":
        time_passes()
    elif options.step == "build":
        build(options.folder, options.device or "nvidia-rtx5090")
    else:
        time_kernels(options.folder, options.device or "gpu")


if __name__ == "__main__":
    main()
