#!/usr/bin/env python3
"""Runs the pipelines that `check` proves on an NVIDIA GPU, which must give the simulator's numbers.

    pipelines_on_gpu.py build --keep=FOLDER   lowers them with stock MLIR, for sm_90a
    pipelines_on_gpu.py run --keep=FOLDER     launches them, and needs only the CUDA driver

A kernel that hangs may take the device with it. So none is built whose named barriers or mbarriers
are not as designed, whatever `check` says. To show that a race can be seen this way, faulty rings
of copies whose barriers all invocations reach are launched too. Stock MLIR cannot lower a kernel
with a tensor map.
"""
from __future__ import annotations

import argparse
import collections
import ctypes
import json
import pathlib
import subprocess
import sys
from typing import Any

import checking
import pipeline_designs
import pipeline_steps
import pipelines
from pipeline_simulator import Run, datum, search
from tree import Kernel

LOWERING = ("builtin.module(convert-nvgpu-to-nvvm,convert-scf-to-cf,convert-nvvm-to-llvm,"
            "gpu.module(convert-gpu-to-nvvm{use-bare-ptr-memref-call-conv},"
            "reconcile-unrealized-casts),gpu-module-to-binary{format=isa})")
LAUNCHES = 200
Job = dict[str, Any]


def lower(text: str) -> str:
    binary = subprocess.run(["mlir-opt-22", f"--pass-pipeline={LOWERING}"], input=text, text=True,
                            stdout=subprocess.PIPE, check=True).stdout
    first, *escaped = binary.partition('assembly = "')[2].partition('"')[0].split("\\")
    return first + "".join(chr(int(part[:2], 16)) + part[2:] for part in escaped)


def make_job(kernel: Kernel, is_changed: bool, folder: pathlib.Path) -> Job | None:
    """None if the kernel must not be launched, or would show nothing."""
    n, is_plain = pipeline_designs.TRIPS[-1], set(kernel.topics) == {"copy ring"}
    if (pipeline_steps.mapped_rings_of(kernel) or (is_changed and not is_plain)
            or search(kernel, n, lambda fault: fault.rule in ("deadlock", "out-of-bounds"))):
        return None
    path = folder / f"{kernel.name}.mlir"
    path.write_text(pipeline_steps.write(kernel).text())
    result, = checking.validate("check", path)
    is_proved = pipelines.is_proved(result) and pipelines.keeps(result, kernel, n)
    if not is_proved and not (is_plain and search(kernel, n)):
        return None
    memory, (source, results) = Run(kernel, n, 0, lambda _: False).memory, kernel.arrays[:2]
    return {"name": kernel.name, "kind": "proved" if is_proved else "faulty", "n": n,
            "ptx": lower(path.read_text()), "length": source.shape[0],
            "results": [memory[results, (at,)] for at in range(kernel.size)]}


def build(options: argparse.Namespace) -> None:
    with checking.folder_for(None) as folder:
        jobs = [make_job(kernel, bool(change), folder) for kernel, change in (
            pipeline_designs.generate(options.seed, number)
            for number in range(options.first, options.first + options.count))]
    options.keep.mkdir(parents=True, exist_ok=True)
    (options.keep / "jobs.json").write_text(json.dumps(list(filter(None, jobs))))


class Device:
    def __init__(self, length: int) -> None:
        self.library, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.source, self.results = ctypes.c_uint64(), ctypes.c_uint64()
        self.numbers = (ctypes.c_uint32 * length)(*map(datum, range(length)))
        self.bytes = ctypes.c_size_t(4 * length)
        for buffer in (self.source, self.results):
            self.call("cuMemAlloc_v2", ctypes.byref(buffer), self.bytes)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            sys.exit(f"{name} fails with status {status}")

    def is_right(self, job: Job) -> bool:
        module, function = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoadData", ctypes.byref(module), job["ptx"].encode())
        self.call("cuModuleGetFunction", ctypes.byref(function), module, job["name"].encode())
        values = self.source, self.results, ctypes.c_int32(job["n"])
        arguments = (ctypes.c_void_p * 3)(*map(ctypes.addressof, values))
        found = (ctypes.c_uint32 * len(job["results"]))()
        for _ in range(LAUNCHES):
            self.call("cuMemcpyHtoD_v2", self.source, self.numbers, self.bytes)
            self.call("cuMemsetD8_v2", self.results, 0, self.bytes)
            self.call("cuLaunchKernel", function, 1, 1, 1, len(found), 1, 1, 0, None, arguments,
                      None)
            self.call("cuMemcpyDtoH_v2", found, self.results, ctypes.c_size_t(4 * len(found)))
            if list(found) != job["results"]:
                return False
        return True


def run(folder: pathlib.Path) -> int:
    jobs: list[Job] = json.loads((folder / "jobs.json").read_text())
    device = Device(max(job["length"] for job in jobs))
    table = {kind: collections.Counter[str]() for kind in ("proved", "faulty")}
    for job in jobs:
        is_right = device.is_right(job)
        table[job["kind"]]["always right" if is_right else "wrong"] += 1
        if not is_right and job["kind"] == "proved":
            print(f"{job['name']} is proved, and gives a wrong number", flush=True)
    checking.print_table(["always right", "wrong"], table)
    return int(table["proved"]["wrong"] != 0)


def main() -> int:
    parser = checking.make_parser(__doc__)
    parser.add_argument("step", choices=("build", "run"))
    parser.set_defaults(keep=pathlib.Path("out"))
    options = parser.parse_args()
    if options.step == "run":
        return run(options.keep)
    build(options)
    return 0


if __name__ == "__main__":
    sys.exit(main())
