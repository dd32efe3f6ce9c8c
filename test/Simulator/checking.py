"""What the tests on generated kernels share: their options, and running gpu-validate on many."""
from __future__ import annotations

import argparse
import collections
import json
import pathlib
import subprocess
import sys
import tempfile
from typing import Any, Iterator

import as_mlir
import as_wgsl
import planting
from tree import Kernel, Language, Listing

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "Runner"))
import runner  # noqa: E402

# Each has one subgroup size.
DEVICES = {8: "lavapipe", 32: "nvidia-rtx5090"}
WRITERS = {Language.MLIR: as_mlir.write, Language.WGSL: as_wgsl.write}
BATCH = 200

# One entry of "results" in a JSON report.
Result = dict[str, Any]


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=100, help="the number of kernels")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first kernel")
    parser.add_argument("--keep", type=pathlib.Path, help="a folder in which to leave the files")
    parser.add_argument("--verbose", action="store_true", help="also list what is no failure")
    return parser.parse_args()


def batches(options: argparse.Namespace) -> Iterator[tuple[list[Kernel], pathlib.Path]]:
    """The kernels that the options ask for, a few at a time, with a folder for their files."""
    end = options.first + options.count
    for start in range(options.first, end, BATCH):
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.keep or pathlib.Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            numbers = range(start, min(start + BATCH, end))
            yield [planting.generate(options.seed, n) for n in numbers], folder


def flags_of(kernel: Kernel, is_binary: bool = False) -> tuple[str, ...]:
    groups = [f"--groups={kernel.groups},{kernel.layers}"] if kernel.states_groups else []
    # `compile` gives the members of the push constants no names.
    name = "member0" if is_binary else "n"
    assumed = [] if kernel.assumed is None else [f"--assume={name}={kernel.assumed}"]
    return (f"--device={DEVICES[kernel.lanes]}", *groups, *assumed)


def write(kernel: Kernel, language: Language, folder: pathlib.Path) -> tuple[pathlib.Path, Listing]:
    path, listing = folder / f"{kernel.name}.{language.value}", WRITERS[language](kernel)
    path.write_text(listing.text())
    return path, listing


def validate(*arguments: object) -> list[Result]:
    command = [runner.find_tool("gpu-validate"), *map(str, arguments), "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"exit {done.returncode} from {' '.join(command)}\n{done.stderr}")
    results: list[Result] = json.loads(done.stdout)["results"]
    return results


def check(files: dict[Kernel, pathlib.Path]) -> dict[Kernel, Result]:
    """Checks all files that need the same flags in one process."""
    alike = collections.defaultdict(list)
    for kernel, path in files.items():
        alike[flags_of(kernel, path.suffix == ".spv")].append(path)
    results = {result["file"]: result for flags, paths in alike.items()
               for result in validate("check", *paths, *flags)}
    return {kernel: results[str(path)] for kernel, path in files.items()}


def findings_of(result: Result) -> list[dict[str, Any]]:
    return [finding for finding in result["findings"] if finding["severity"] != "remark"]


def print_table(columns: list[str], rows: dict[str, collections.Counter[str]]) -> None:
    print("| | " + " | ".join(columns) + " |")
    print("|---|" + "--:|" * len(columns))
    for name, counts in rows.items():
        print(f"| {name} | " + " | ".join(str(counts[column]) for column in columns) + " |")
