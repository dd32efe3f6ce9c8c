"""The inputs on which the simulator runs a kernel that is made of patterns."""
from __future__ import annotations

import functools
import random

from arithmetic import WORD
from simulator import Fault, Point, Trial, simulate
from tree import Access, Constant, For, Given, Kernel, Language, Name, leaves, walk


@functools.cache
def contents(data: int) -> list[int]:
    """What a buffer holds at first: small numbers, or for an odd seed any."""
    return [random.Random(f"{data}/{(element,)}").randrange(WORD if data % 2 else 16)
            for element in range(256)]


def make_trial(kernel: Kernel, workgroups: tuple[Point, ...], n: int, data: int) -> Trial:
    """The smallest dispatch that has these workgroups, on buffers of their intended length."""
    x, y, z = (max(ids) + 1 for ids in zip(*workgroups))
    return Trial((x, y, z), workgroups, {"n": n}, {a.name: a.shape[0] for a in kernel.arrays},
                 {a.name: contents(data) for a in kernel.arrays})


def uses_host_value(kernel: Kernel) -> bool:
    return Given("n") in leaves(kernel.body)


def usual_values(kernel: Kernel) -> tuple[int, int]:
    if kernel.assumed is not None:
        return kernel.assumed, kernel.assumed
    return 3, min(kernel.size, 16) + 1 if uses_host_value(kernel) else 3


def usual_workgroups(kernel: Kernel) -> tuple[Point, ...]:
    return tuple((x, y, 0) for x in range(kernel.groups) for y in range(kernel.layers))


def usual_trials(kernel: Kernel) -> list[Trial]:
    """Inputs for which the kernel is made."""
    return [make_trial(kernel, usual_workgroups(kernel), n, data)
            for data, n in enumerate(usual_values(kernel))]


def size_trials(kernel: Kernel) -> list[Trial]:
    """The least `n`, those around the length of a table, and a large one."""
    if kernel.assumed is not None or not uses_host_value(kernel):
        return []
    # A loop up to a large `n` would take most of a run's time.
    steps = [s.step for s in walk(kernel.body) if isinstance(s, For) and s.stop == Name("n")]
    values = [0, 1]
    if Constant(1) not in steps:
        values += [2 * kernel.size, 2 * kernel.size + 1]
    if not any(isinstance(s, For) and Name("n") in leaves(s.stop) for s in walk(kernel.body)):
        values += [1001]
    return [make_trial(kernel, usual_workgroups(kernel), n, n) for n in values]


def launch_trials(kernel: Kernel) -> list[Trial]:
    """Workgroups for which the kernel is not made, where `check` is not told of the launch."""
    others = () if kernel.states_groups else ((kernel.groups, 0, 0), (0, 1, 0))
    return [make_trial(kernel, ((0, 0, 0), other), usual_values(kernel)[0], 4) for other in others]


@functools.lru_cache(maxsize=1024)
def usual_faults(kernel: Kernel, language: Language) -> set[Fault]:
    return {fault for trial in usual_trials(kernel) for fault in simulate(kernel, language, trial)}


@functools.lru_cache(maxsize=1024)
def size_faults(kernel: Kernel, language: Language) -> set[Fault]:
    return {fault for trial in size_trials(kernel) for fault in simulate(kernel, language, trial)}


def is_kernels_fault(fault: Fault) -> bool:
    """False if the host is to blame, for a buffer of open length that is too short."""
    statement = fault.statements[0]
    return fault.is_firm and not (fault.rule == "out-of-bounds" and isinstance(statement, Access)
                                  and not statement.array.is_sized)


def broken_rules(kernel: Kernel, language: Language) -> set[str]:
    """A lane that is missing counts as one rule, whether or not it exists."""
    return {"subgroup-size" if fault.rule == "inactive-lane" else fault.rule
            for fault in usual_faults(kernel, language) if is_kernels_fault(fault)}
