#!/usr/bin/env python3
"""Edits shaders in `gpu-validate lsp`, and prints how long findings take and what memory is used.

Each edit waits for its findings. Processor time includes the checks' processes and the compiler.
"""
import argparse
import os
import pathlib
import resource
import statistics
import subprocess
import time

from client import Editor


def get_processor_seconds(pid: int) -> float:
    """Of the process, and of the children that it has waited for."""
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def get_resident_kibibytes(pid: int) -> int:
    pages = int(pathlib.Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() // 1024


def time_compiler(shader: pathlib.Path) -> float:
    def run() -> float:
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(["glslc", "--target-env=vulkan1.1", "-g", shader, "-o", os.devnull],
                       check=True)
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)

    return statistics.mean(run() for _ in range(10))


def measure(shader: pathlib.Path, device: str, edits: int) -> str:
    text = shader.read_text()
    editor = Editor(shader.parent, devices=[device])
    editor.edit(shader.name)
    if None in editor.codes(shader.name):
        raise SystemExit(f"{shader}: {editor.diagnostics(shader.name)[0]['message']}")
    pid = editor.server.pid
    delays, sizes, spent = [], [], -get_processor_seconds(pid)
    for number in range(edits):
        start = time.perf_counter()
        editor.edit(shader.name, f"{text}\n// {number}\n")
        while editor.receive()["params"].get("version") != editor.count:
            pass
        delays.append(time.perf_counter() - start)
        sizes.append(get_resident_kibibytes(pid))
    spent += get_processor_seconds(pid)
    editor.stop()
    compiler = "" if shader.suffix in (".wgsl", ".mlir") else f"{1000 * time_compiler(shader):.0f}"
    return (f"| {shader.name} | {len(text.splitlines())} | {1000 * statistics.median(delays):.0f} "
            f"| {1000 * spent / edits:.0f} | {compiler} | {sizes[edits // 10]} | {sizes[-1]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaders", nargs="+", type=pathlib.Path)
    parser.add_argument("--device", default="desktop")
    parser.add_argument("--edits", type=int, default=30)
    options = parser.parse_args()
    print("| Shader | Lines | Median delay, ms | Processor time, ms | Of that, `glslc` "
          "| KiB after a tenth of the edits | KiB at the end |\n|---|--:|--:|--:|--:|--:|--:|")
    for shader in options.shaders:
        print(measure(shader.resolve(), options.device, options.edits), flush=True)


if __name__ == "__main__":
    main()
