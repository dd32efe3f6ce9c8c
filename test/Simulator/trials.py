"""The inputs on which the simulator runs a kernel."""
from __future__ import annotations

from simulator import Trial, simulate
from tree import Given, Kernel, Language, leaves


def uses_host_value(kernel: Kernel) -> bool:
    return Given("n") in leaves(kernel.body)


def usual_trials(kernel: Kernel) -> list[Trial]:
    """Inputs for which the kernel is made."""
    workgroups = tuple((x, 0, 0) for x in range(kernel.groups))
    values = (3, kernel.size + 1) if uses_host_value(kernel) else (3, 3)
    return [Trial(workgroups, n, data) for data, n in enumerate(values)]


def size_trials(kernel: Kernel) -> list[Trial]:
    """The least values of `n`, and those on both sides of the largest that a table holds."""
    workgroups = usual_trials(kernel)[0].workgroups
    values = (0, 1, 2 * kernel.size, 2 * kernel.size + 1) if uses_host_value(kernel) else ()
    return [Trial(workgroups, n, n) for n in values]


def launch_trials(kernel: Kernel) -> list[Trial]:
    """Workgroups for which the kernel is not made, where `check` is not told of the launch."""
    others = () if kernel.states_groups else ((kernel.groups, 0, 0), (0, 1, 0))
    return [Trial(((0, 0, 0), other), 3, 4) for other in others]


def broken_rules(kernel: Kernel, language: Language) -> set[str]:
    return {fault.rule for trial in usual_trials(kernel)
            for fault in simulate(kernel, language, trial) if fault.is_firm}
