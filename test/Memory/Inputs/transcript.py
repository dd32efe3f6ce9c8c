#!/usr/bin/env python3
"""Runs the checks that a test file lists, and compares each report with the one that it pins.

    --- NAME        starts a kernel's file, which ends at a line of three dashes
    $ FLAG...       checks the latest file; -D flags go to the GLSL compiler, or in MLIR
                    fill in each {{NAME=default}}
    > TEXT          a line of that check's report: every finding, and the chosen proofs

All other lines are prose. After a deliberate change, run this with --update and read the diff.
"""
from __future__ import annotations

import argparse
import difflib
import json
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile
from typing import Any, Iterator

# It has subgroups of 32 lanes only.
DEFAULT_DEVICE = "--device=nvidia-rtx5090"


def run(command: list[str], folder: pathlib.Path, statuses: tuple[int, ...]) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in statuses:
        sys.exit(f"exit {done.returncode} from {shlex.join(command)}\n{done.stdout}{done.stderr}")
    return done.stdout


def check(file: pathlib.Path, words: list[str]) -> list[dict[str, Any]]:
    name, flags = file.name, [word for word in words if not word.startswith("-D")]
    defines = [word for word in words if word.startswith("-D")]
    if file.suffix == ".mlir" and "{{" in file.read_text():
        values = dict(word[2:].split("=", 1) for word in defines)
        name = f"filled-{name}"
        file.with_name(name).write_text(re.sub(
            r"\{\{(\w+)=(.*?)\}\}", lambda hole: values.get(hole[1], hole[2]), file.read_text()))
    elif file.suffix == ".comp":
        run(["glslangValidator", "--target-env", "vulkan1.2", "-g", *defines, name,
             "-o", f"{name}.spv"], file.parent, (0,))
        name += ".spv"
    if not any(flag.startswith("--device") for flag in flags):
        flags.append(DEFAULT_DEVICE)
    report = run(["gpu-validate", "check", name, *flags, "--format=json"], file.parent, (0, 1))
    results: list[dict[str, Any]] = json.loads(report)["results"]
    return results


def line_of(entry: dict[str, Any]) -> str:
    return f"line {entry['location']['line']}"


def describe(result: dict[str, Any], proofs: list[str]) -> Iterator[str]:
    states = ", ".join(f"{proof} {result['proofs'][proof]}" for proof in proofs)
    yield f"{result['kernel']}: {result['verdict']}; {states}".rstrip("; ")
    for finding in result["findings"]:
        yield "  {line}: {severity}: {message} [{rule}]".format(line=line_of(finding), **finding)
        for note in finding.get("notes", []):
            yield f"    {line_of(note)}: {note['message']}"
    for kind in ("condition", "gap"):
        for entry in result[f"{kind}s"]:
            if entry["proof"] in proofs:
                yield f"  {line_of(entry)}: {kind}: {entry['message']}"


def replay(lines: list[str], proofs: list[str], folder: pathlib.Path) -> Iterator[str]:
    """The test file, with the reports as they are now."""
    file = folder
    for number, line in enumerate(lines):
        if not line.startswith(">"):
            yield line
        if line.startswith("--- "):
            file = folder / line.removeprefix("--- ")
            file.write_text("\n".join(lines[number + 1:lines.index("---", number)]) + "\n")
        elif line.startswith("$"):
            for result in check(file, shlex.split(line[1:])):
                yield from (f"> {text}" for text in describe(result, proofs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("test", type=pathlib.Path)
    parser.add_argument("--update", action="store_true", help="pin the present reports")
    options = parser.parse_args()
    pinned = options.test.read_text().splitlines()
    proofs = next(line for line in pinned if line.startswith("PROOFS:")).split()[1:]
    with tempfile.TemporaryDirectory() as folder:
        found = list(replay(pinned, proofs, pathlib.Path(folder)))
    if options.update:
        options.test.write_text("\n".join(found) + "\n")
    elif found != pinned:
        print(*difflib.unified_diff(pinned, found, "pinned", "found", lineterm=""), sep="\n")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
