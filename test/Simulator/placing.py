#!/usr/bin/env python3
"""Runs gpu-validation-place-barriers on generated kernels, and simulates what it makes of them.

Each kernel is placed as it is, and with its barriers stripped. On inputs on which the kernel had no
fault, the result must have none and must compute the same. The only excuse is a stripped kernel
that still has a race on inputs for which `check` proves nothing. A second run must edit nothing.
"""
from __future__ import annotations

import collections
import copy
import itertools
import math
import pathlib
import random
import re
import subprocess
import sys

import as_mlir
import checking
import planting
import topics
import tree
import trials
from checking import runner
from dispatches import DEVICES, Dispatches
from simulator import Run, Trial, run_quickly
from tree import Barrier, Kernel, Language, Listing, Space

REMARK = re.compile(r"^<stdin>:(\d+):\d+: remark: (inserted|removed) a barrier", re.MULTILINE)
# The simulator keeps only what is touched, but a driver needs each buffer whole.
MOST_ELEMENTS = 1 << 20


def place(text: str, lanes: int) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [runner.find_tool("gpu-validation-opt"),
         f"--gpu-validation-place-barriers=device={DEVICES[lanes].name} report-only=true"],
        input=text, capture_output=True, text=True)
    if done.returncode != 0:
        raise checking.ToolError(done.stderr[-2000:])
    return done


def edit(kernel: Kernel, listing: Listing, line: int, action: str) -> None:
    """Makes in the tree the edit that a remark tells of."""
    owner, text = listing.owner_of(line), listing.lines[line - 1].strip()
    block = next(block for block, each in tree.places(kernel.body) if each is owner)
    assert owner
    if action == "removed":
        block.remove(owner)
        return
    # A barrier before the test of a loop runs on entry, and after each iteration.
    if text.startswith(("scf.yield", "scf.condition")):
        tree.inner_blocks(owner)[0].append(Barrier())
    if not text.startswith("scf.yield"):
        block.insert(block.index(owner), Barrier())


def place_all(kernels: list[Kernel], counts: collections.Counter[str]) -> None:
    """Edits kernels that share a subgroup size."""
    listings = [as_mlir.write(kernel) for kernel in kernels]
    places = [(kernel, listing, line) for kernel, listing in zip(kernels, listings)
              for line in range(1, len(listing.lines) + 1)]
    text = "".join(listing.text() for listing in listings)
    done = place(text, kernels[0].lanes)
    edits = REMARK.findall(done.stderr)
    for line, action in edits:
        edit(*places[int(line) - 1], action)
        counts[action] += 1
    if done.stdout.count("gpu.barrier") - text.count("gpu.barrier") != sum(
            1 if action == "inserted" else -1 for _, action in edits):
        raise checking.ToolError("the remarks do not tell of the edits")
    if again := REMARK.search(place(done.stdout, kernels[0].lanes).stderr):
        before = done.stdout.splitlines()[:int(again[1])]
        name = re.findall(r"@module_(\w+)", "".join(before))[-1]
        raise checking.ToolError(f"a second run {again[2]} a barrier in {name}")


def make_version(kernel: Kernel, name: str) -> Kernel:
    version = copy.deepcopy(kernel)
    version.name += f"_{name}"
    for block, statement in list(tree.places(version.body)):
        if name == "stripped" and isinstance(statement, Barrier):
            block.remove(statement)
    return version


def list_trials(kernel: Kernel, is_drawn: bool) -> list[Trial]:
    if not is_drawn:
        return trials.usual_trials(kernel)
    names = [array.name for array in tree.arrays_of(kernel.body)]
    return [Trial((2, 1, 1), ((0, 0, 0), (1, 0, 0)), {"n": n, "m": 3}, dict.fromkeys(names, 4096),
                  dict.fromkeys(names, trials.contents(0)), turns=200) for n in (2, 9)]


def get_numbers(run: Run) -> object:
    """None if they may differ from run to run, by the order of atomic operations."""
    read = set(tree.leaves(run.kernel.body))
    if any(isinstance(s, tree.AtomicAdd) and tree.Name(s.name) in read
           for s in tree.walk(run.kernel.body)):
        return None
    return {(array.name, element): value for (array, _, element), value in run.memory.items()
            if array.space == Space.BUFFER}


def claims_no_race(kernel: Kernel, trial: Trial, folder: pathlib.Path) -> bool:
    path, _ = checking.write(kernel, Language.MLIR, folder)
    result = checking.validate("check", path, checking.flags_of(kernel)[0])[0]
    formulas = [condition["formula"] for condition in result["conditions"]]
    return ({result["proofs"][key] for key in ("workgroup_races", "buffer_races")}
            <= {"proved", "conditional"}
            and Dispatches(kernel, Language.MLIR, formulas, random.Random(0)).keeps(trial))


def judge(version: Kernel, originals: list[Run], folder: pathlib.Path) -> str:
    for original in originals:
        run = run_quickly(version, Language.MLIR, original.trial)
        rules = {fault.rule for fault in run.faults}
        if ("data-race" in rules and "divergent-barrier" not in rules
                and version.name.endswith("stripped")
                and not claims_no_race(version, original.trial, folder)):
            checking.write(version, Language.MLIR, folder)
            return "not mended"
        if rules or get_numbers(run) != get_numbers(original):
            print(f"{version.name}: {', '.join(sorted(rules)) or 'the numbers change'}")
            checking.write(version, Language.MLIR, folder)
            return "wrong"
    return "right" if originals else "not run"


def run_on_lavapipe(kernel: Kernel, trial: Trial, folder: pathlib.Path) -> object:
    path, _ = checking.write(kernel, Language.MLIR, folder)
    compiled = folder / kernel.name
    checking.validate("compile", path, "--device=lavapipe", "--report-only", "-o", compiled)
    arguments = [
        runner.Argument("u32", list(itertools.islice(itertools.cycle(trial.contents[array.name]),
                                                     math.prod(array.shape))))
        for array in tree.arrays_of(kernel.body) if array.space == Space.BUFFER]
    arguments += [runner.Argument("i32", [trial.host[name]]) for name in kernel.host_values]
    return runner.run_kernel(compiled, arguments, groups=trial.groups,
                             driver=runner.Driver(validate=False))


def compare_on_lavapipe(original: Run, versions: list[Kernel], folder: pathlib.Path) -> str:
    """Runs the kernel, and each version of it that has other barriers."""
    kernel = original.kernel
    lines = as_mlir.write(kernel).lines
    edited = [version for version in versions
              if as_mlir.write(version).lines != [line.replace(kernel.name, version.name)
                                                  for line in lines]]
    if (not edited or DEVICES[kernel.lanes].name != "lavapipe" or get_numbers(original) is None
            or any(math.prod(each.shape) > MOST_ELEMENTS for each in tree.arrays_of(kernel.body))):
        return "not run"
    expected = run_on_lavapipe(kernel, original.trial, folder)
    for version in edited:
        if run_on_lavapipe(version, original.trial, folder) != expected:
            print(f"{version.name}: the numbers change on lavapipe")
            return "wrong"
    return "right"


def main() -> int:
    parser = checking.make_parser(__doc__)
    parser.add_argument("--drawn", action="store_true", help="use kernels that have no patterns")
    parser.add_argument("--lavapipe", action="store_true",
                        help="also run the edited kernels that are made for its subgroups")
    options = parser.parse_args()
    on_driver = collections.Counter[str]()
    table = {name: collections.Counter[str]() for name in ("given", "stripped")}
    numbers = range(options.first, options.first + options.count)
    with checking.folder_for(options.keep) as folder:
        for start in range(0, options.count, checking.BATCH):
            # The patterned kernels with even numbers are correct.
            kernels = [topics.generate(options.seed, n, Language.MLIR, topics.PLAIN)
                       if options.drawn else planting.generate(options.seed, 2 * n)
                       for n in numbers[start:start + checking.BATCH]]
            originals = [[run for trial in list_trials(kernel, options.drawn)
                          if not (run := run_quickly(kernel, Language.MLIR, trial)).faults
                          and not run.is_cut_off] for kernel in kernels]
            # A version that keeps a race has no numbers to compare.
            sound: list[list[Kernel]] = [[] for _ in kernels]
            for name, counts in table.items():
                versions = [make_version(kernel, name) for kernel in kernels]
                for lanes in {kernel.lanes for kernel in kernels}:
                    place_all([each for each in versions if each.lanes == lanes], counts)
                for version, runs, kept in zip(versions, originals, sound):
                    verdict = judge(version, runs, folder)
                    counts[verdict] += 1
                    if verdict == "right":
                        kept.append(version)
            if options.lavapipe:
                on_driver.update(compare_on_lavapipe(runs[0], versions, folder)
                                 for runs, versions in zip(originals, sound) if runs)
    if options.lavapipe:
        table["on lavapipe"] = on_driver
    checking.print_table(["inserted", "removed", "right", "not mended", "not run", "wrong"], table)
    return 1 if any(counts["wrong"] or not counts["right"] for counts in table.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
