"""The inputs on which the simulator runs a kernel."""
from __future__ import annotations

from simulator import WORD, Trial, simulate
from tree import For, Given, Kernel, Language, Name, leaves, walk


def uses_host_value(kernel: Kernel) -> bool:
    return Given("n") in leaves(kernel.body)


def usual_trials(kernel: Kernel) -> list[Trial]:
    """Inputs for which the kernel is made."""
    workgroups = tuple((x, 0, 0) for x in range(kernel.groups))
    values = (3, kernel.size + 1) if uses_host_value(kernel) else (3, 3)
    return [Trial(workgroups, n, data) for data, n in enumerate(values)]


def size_trials(kernel: Kernel) -> list[Trial]:
    """The least `n`, those around the length of a table, and some that make arithmetic wrap."""
    if not uses_host_value(kernel):
        return []
    values = [0, 1, 2 * kernel.size, 2 * kernel.size + 1]
    if not any(isinstance(s, For) and Name("n") in leaves(s.stop) for s in walk(kernel.body)):
        values += [WORD // 2, WORD - 1]
    return [Trial(usual_trials(kernel)[0].workgroups, n, n) for n in values]


def launch_trials(kernel: Kernel) -> list[Trial]:
    """Workgroups for which the kernel is not made, where `check` is not told of the launch."""
    others = () if kernel.states_groups else ((kernel.groups, 0, 0), (0, 1, 0))
    return [Trial(((0, 0, 0), other), 3, 4) for other in others]


def broken_rules(kernel: Kernel, language: Language) -> set[str]:
    return {fault.rule for trial in usual_trials(kernel)
            for fault in simulate(kernel, language, trial) if fault.is_firm}
