"""What the tests on generated kernels share: their options, and running gpu-validate on many."""
from __future__ import annotations

import argparse
import collections
import contextlib
import json
import pathlib
import subprocess
import sys
import tempfile
from typing import Any, Iterator

import as_glsl
import as_mlir
import as_wgsl
import planting
from dispatches import DEVICES
from tree import Kernel, Language, Listing

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "Runner"))
import runner as runner  # noqa: E402

WRITERS = {Language.WGSL: as_wgsl.write, Language.GLSL: as_glsl.write,
           Language.MLIR: as_mlir.write}
BATCH = 200
# A process that takes longer than this, and one second more for each file, is taken to hang.
PATIENCE_SECONDS = 60

# One entry of "results" in a JSON report.
Result = dict[str, Any]


class ToolError(Exception):
    """gpu-validate refused its input, crashed or hung."""


def make_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=100, help="the number of kernels")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first kernel")
    parser.add_argument("--keep", type=pathlib.Path, help="a folder in which to leave the files")
    parser.add_argument("--verbose", action="store_true", help="also list what is no failure")
    return parser


@contextlib.contextmanager
def folder_for(keep: pathlib.Path | None) -> Iterator[pathlib.Path]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or pathlib.Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def batches(options: argparse.Namespace) -> Iterator[tuple[list[Kernel], pathlib.Path]]:
    """The patterned kernels that the options ask for, a few at a time, with a folder for them."""
    end = options.first + options.count
    for start in range(options.first, end, BATCH):
        with folder_for(options.keep) as folder:
            numbers = range(start, min(start + BATCH, end))
            yield [planting.generate(options.seed, n) for n in numbers], folder


def flags_of(kernel: Kernel, is_compiled: bool = False) -> tuple[str, ...]:
    groups = [f"--groups={kernel.groups},{kernel.layers}"] if kernel.states_groups else []
    # `compile` gives the members of the push constants no names.
    name = "member0" if is_compiled else "n"
    assumed = [] if kernel.assumed is None else [f"--assume={name}={kernel.assumed}"]
    return (f"--device={DEVICES[kernel.lanes].name}", *groups, *assumed)


def write(kernel: Kernel, language: Language, folder: pathlib.Path) -> tuple[pathlib.Path, Listing]:
    path, listing = folder / f"{kernel.name}.{language.value}", WRITERS[language](kernel)
    path.write_text(listing.text())
    return path, listing


def validate(*arguments: object) -> list[Result]:
    command = [runner.find_tool("gpu-validate"), *map(str, arguments), "--format=json"]
    try:
        done = subprocess.run(command, capture_output=True, text=True,
                              timeout=PATIENCE_SECONDS + len(arguments))
    except subprocess.TimeoutExpired:
        raise ToolError("it does not end") from None
    if done.returncode not in (0, 1):
        raise ToolError(f"exit {done.returncode}: {done.stderr[:600].strip()}")
    results: list[Result] = json.loads(done.stdout)["results"]
    return results


def check_alike(paths: list[pathlib.Path], flags: tuple[str, ...]) -> list[Result]:
    """A file that the tool fails on is singled out, and gets a result with only a "failure"."""
    try:
        return validate("check", *paths, *flags, "--jobs=1")
    except ToolError as error:
        if len(paths) == 1:
            return [{"file": str(paths[0]), "failure": str(error)}]
        half = len(paths) // 2
        return check_alike(paths[:half], flags) + check_alike(paths[half:], flags)


def check(files: dict[Kernel, pathlib.Path]) -> dict[Kernel, Result]:
    """Checks all files that need the same flags in one process. They share a folder if GLSL."""
    # gpu-validate would start the compiler once for each file, which costs more than all the rest.
    shaders = [path for path in files.values() if path.suffix == ".comp"]
    if shaders:
        subprocess.run(["glslc", "-c", "-g", "-w", "--target-env=vulkan1.1",
                        *(path.name for path in shaders)], cwd=shaders[0].parent)
    inputs = {kernel: path.with_suffix(".comp.spv") if path.suffix == ".comp" else path
              for kernel, path in files.items()}
    alike = collections.defaultdict(list)
    for kernel, path in inputs.items():
        alike[flags_of(kernel, files[kernel].suffix == ".spv")].append(path)
    results = {result["file"]: result for flags, paths in alike.items()
               for result in check_alike(paths, flags)}
    return {kernel: results[str(path)] for kernel, path in inputs.items()}


def check_or_exit(files: dict[Kernel, pathlib.Path]) -> dict[Kernel, Result]:
    results = check(files)
    for result in results.values():
        if "failure" in result:
            sys.exit(f"gpu-validate fails on {result['file']}: {result['failure']}")
    return results


def findings_of(result: Result) -> list[dict[str, Any]]:
    return [finding for finding in result["findings"] if finding["severity"] != "remark"]


def print_table(columns: list[str], rows: dict[str, collections.Counter[str]]) -> None:
    print("| | " + " | ".join(columns) + " |")
    print("|---|" + "--:|" * len(columns))
    for name, counts in rows.items():
        print(f"| {name} | " + " | ".join(str(counts[column]) for column in columns) + " |")
