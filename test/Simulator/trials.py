"""The inputs on which the simulator runs a kernel."""
from __future__ import annotations

from simulator import Fault, Trial, simulate
from tree import Access, Constant, For, Given, Kernel, Language, Name, leaves, walk


def uses_host_value(kernel: Kernel) -> bool:
    return Given("n") in leaves(kernel.body)


def usual_values(kernel: Kernel) -> tuple[int, int]:
    if kernel.assumed is not None:
        return kernel.assumed, kernel.assumed
    return 3, min(kernel.size, 16) + 1 if uses_host_value(kernel) else 3


def usual_trials(kernel: Kernel) -> list[Trial]:
    """Inputs for which the kernel is made."""
    workgroups = tuple((x, y, 0) for x in range(kernel.groups) for y in range(kernel.layers))
    return [Trial(workgroups, n, data) for data, n in enumerate(usual_values(kernel))]


def size_trials(kernel: Kernel) -> list[Trial]:
    """The least `n`, those around the length of a table, and a large one.

    None makes a sum wrap, since the proofs take it that the host's values do not.
    """
    if kernel.assumed is not None or not uses_host_value(kernel):
        return []
    # A loop up to a large `n` would take most of a run's time.
    steps = [s.step for s in walk(kernel.body) if isinstance(s, For) and s.stop == Name("n")]
    values = [0, 1]
    if Constant(1) not in steps:
        values += [2 * kernel.size, 2 * kernel.size + 1]
    if not any(isinstance(s, For) and Name("n") in leaves(s.stop) for s in walk(kernel.body)):
        values += [1001]
    return [Trial(usual_trials(kernel)[0].workgroups, n, n) for n in values]


def launch_trials(kernel: Kernel) -> list[Trial]:
    """Workgroups for which the kernel is not made, where `check` is not told of the launch."""
    others = () if kernel.states_groups else ((kernel.groups, 0, 0), (0, 1, 0))
    return [Trial(((0, 0, 0), other), usual_values(kernel)[0], 4) for other in others]


def is_kernels_fault(fault: Fault) -> bool:
    """False if the host is to blame, for a buffer of open length that is too short."""
    statement = fault.statements[0]
    return fault.is_firm and not (fault.rule == "out-of-bounds" and isinstance(statement, Access)
                                  and not statement.array.is_sized)


def broken_rules(kernel: Kernel, language: Language) -> set[str]:
    return {fault.rule for trial in usual_trials(kernel)
            for fault in simulate(kernel, language, trial) if is_kernels_fault(fault)}
