"""Chooses precompiled headers that cannot hide a missing include.

The build's precompiled headers give a file more than it includes. A preamble holds only headers of
LLVM and MLIR that each of its users includes anyway, directly or not.
"""
from __future__ import annotations

import collections
import dataclasses
import itertools
import os
import pathlib
from typing import Iterator

from units import Unit

# Writing a preamble takes about this many times as long as only parsing its headers.
WRITING_COST = 1.5


@dataclasses.dataclass
class Preamble:
    flags: list[str]
    # As #include spells them.
    headers: list[str]
    users: list[Unit]


def choose_among(units: list[Unit], spellings: dict[str, str]) -> Iterator[Preamble]:
    """Takes the set of headers that saves the most bytes of parsing, until none saves any."""
    paths = sorted({path for unit in units for path in unit.inputs if path in spellings})
    sizes = [os.path.getsize(path) for path in paths]
    # A set of headers is an integer with a bit for each.
    bits = {path: 1 << index for index, path in enumerate(paths)}
    by_set = collections.defaultdict(list)
    for unit in units:
        by_set[sum(bits.get(path, 0) for path in set(unit.inputs))].append(unit)

    candidates = sorted({a & b for a, b in itertools.combinations_with_replacement(by_set, 2)})
    weights = {c: sum(itertools.compress(sizes, map(int, bin(c)[:1:-1]))) for c in candidates}
    supersets = {c: [s for s in by_set if s & c == c] for c in candidates}
    chosen: dict[int, int] = {}
    saved = dict.fromkeys(by_set, 0)

    def get_gain(candidate: int) -> float:
        weight = weights[candidate]
        return sum((weight - saved[s]) * len(by_set[s]) for s in supersets[candidate]
                   if weight > saved[s]) - WRITING_COST * weight

    while get_gain(best := max(candidates, key=get_gain)) > 0:
        for superset in supersets[best]:
            if weights[best] > saved[superset]:
                chosen[superset], saved[superset] = best, weights[best]

    for headers in sorted(set(chosen.values()), key=weights.__getitem__, reverse=True):
        users = [unit for s in chosen if chosen[s] == headers for unit in by_set[s]]
        if len(users) > 1:
            yield Preamble(users[0].flags, [
                spellings[path] for path in users[0].inputs
                if bits.get(path, 0) & headers and path.endswith(".h")], users)


def choose_preambles(units: list[Unit], include_folder: pathlib.Path) -> list[Preamble]:
    """Preambles of headers under `include_folder`. Each unit uses at most one."""
    # Debian makes one of these folders a link, and the units' inputs are real paths.
    spellings = {os.path.realpath(path): str(path.relative_to(include_folder))
                 for name in ("llvm", "mlir") for path in (include_folder / name).rglob("*.*")}
    groups = collections.defaultdict(list)
    for unit in units:
        # Files can share a preamble if their flags differ only in search paths.
        groups[tuple(flag for flag in unit.flags
                     if not flag.startswith(("-I", "-isystem", "/")))].append(unit)
    return [preamble for group in groups.values() for preamble in choose_among(group, spellings)]
