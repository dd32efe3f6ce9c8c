#!/usr/bin/env python3
"""Checks kernels as they are, and with each barrier, wait and fence removed in turn.

A kernel must be shown to be right. Each removal must then get an error, or leave a kernel that is
still shown to be right. Stock lowering to NVVM or ROCDL must change none of these outcomes.
"""
from __future__ import annotations

import argparse
import collections
import json
import pathlib
import re
import subprocess
import sys
import tempfile
from typing import Any, Iterator

PROPERTIES = ("barriers", "workgroup_races", "initialization")
REMOVABLE = re.compile(
    r"\s*(gpu\.barrier|nvgpu\.device_async_wait|nvgpu\.mbarrier\.try_wait\S*|nvvm\.fence\.proxy"
    r"|nvvm\.barrier0?|nvvm\.bar\.warp\.sync|nvvm\.\S*wait\S*|amdgpu\.lds_barrier"
    r"|amdgpu\.memory_counter_wait|rocdl\.s\.barrier\S*)(\s|$)")
FIRST = ["--convert-linalg-to-loops", "--gpu-launch-sink-index-computations",
         "--gpu-kernel-outlining", "--convert-vector-to-scf", "--expand-strided-metadata",
         "--lower-affine"]
LAST = ["--convert-vector-to-llvm", "--convert-arith-to-llvm", "--convert-ub-to-llvm",
        "--reconcile-unrealized-casts"]


def run(command: list[str], text: str | None = None, statuses: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode not in statuses:
        sys.exit(f"exit {done.returncode} from {' '.join(command)}\n{done.stderr[:3000]}")
    return done.stdout


def lower(texts: list[str], chip: str) -> Iterator[list[str]]:
    """The kernels in the vendor's dialect, and for NVIDIA then with inline assembly."""
    passes = ([f"--convert-gpu-to-rocdl=chipset={chip}"] if chip.startswith("gfx")
              else ["--convert-gpu-to-nvvm"])
    first = [] if chip.startswith("gfx") else ["--convert-nvgpu-to-nvvm"]
    mark = "// -----\n"
    text = run(["mlir-opt", "--split-input-file", *FIRST, *first, "--convert-vector-to-llvm",
                "--convert-scf-to-cf", *passes, *LAST], mark.join(texts))
    yield text.split(mark)
    if not chip.startswith("gfx"):
        yield run(["mlir-opt", "--split-input-file", "--convert-nvvm-to-llvm"], text).split(mark)


def summarize(result: dict[str, Any]) -> str:
    findings = [finding for finding in result["findings"] if finding["severity"] != "remark"]
    errors = {finding["rule"] for finding in findings if finding["severity"] == "error"}
    if errors:
        return " and ".join(sorted(errors))
    doubts = {finding["rule"] for finding in findings}
    doubts |= {name for name in PROPERTIES if result["proofs"][name] == "unproved"}
    return "UNDECIDED " + " and ".join(sorted(doubts)) if doubts else "right"


def check(texts: list[str], chip: str, stem: pathlib.Path) -> list[str]:
    paths = [f"{stem}-{number}.mlir" for number in range(len(texts))]
    for path, text in zip(paths, texts):
        pathlib.Path(path).write_text(text)
    report = run(["gpu-validate", "check", *paths, f"--device={chip}", "--format=json"],
                 statuses=(0, 1))
    outcomes = {result["file"]: summarize(result) for result in json.loads(report)["results"]}
    return [outcomes[path] for path in paths]


def list_forms(name: str, text: str) -> list[tuple[str, str]]:
    """The kernel, then without each op, and then without all the ops of one name."""
    lines = text.splitlines(keepends=True)
    places = collections.defaultdict(list)
    removals = []
    for number, line in enumerate(lines):
        if match := REMOVABLE.match(line):
            places[match[1]].append(number)
            removals.append((match[1], [number]))
    removals += [(f"any {op}", numbers) for op, numbers in places.items() if len(numbers) > 1]
    return [(name, text)] + [
        (f"  without {label}", "".join("\n" if n in gone else line for n, line in enumerate(lines)))
        for label, gone in removals]


def judge(name: str, text: str, chip: str, keep: pathlib.Path | None,
          lowers: bool = True) -> list[str]:
    """A line for each form of a kernel. What is not as it must be stands in capitals."""
    forms = list_forms(name, text)
    texts = [each for _, each in forms]
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or pathlib.Path(scratch)
        outcomes = check(texts, chip, folder / name)
        lowered = outcomes
        for step in lower(texts, chip) if lowers else []:
            if lowered == outcomes:
                lowered = check(step, chip, folder / f"{name}-low")
    return [f"{label}: {outcome}" + ("" if after == outcome else f", but LOWERED {after}")
            for (label, _), outcome, after in zip(forms, outcomes, lowered)]


def holds(lines: list[str]) -> bool:
    return lines[0].endswith(": right") and not re.search("UNDECIDED|LOWERED", "".join(lines))


def make_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=pathlib.Path, help="a folder in which to leave the files")
    return parser


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("file", type=pathlib.Path, help="kernels, with '// -----' between them")
    options = parser.parse_args()
    results = []
    for text in options.file.read_text().split("// -----\n"):
        (name,), (chip,) = re.findall(r"gpu.func @(\w+)", text), re.findall(r'chip = "(\w+)"', text)
        lines = judge(name, text, chip, options.keep, "// Not lowered:" not in text)
        print(*lines, sep="\n")
        results.append(holds(lines))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
