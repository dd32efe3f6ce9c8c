"""Runs cases, and excuses the wrong results that a probe shows to be the driver's fault."""
from __future__ import annotations

import dataclasses
import pathlib
from typing import Any, Callable, Sequence

import harness
from harness import runner
from probes import Probe
from semantics import Evaluate, Undefined

# Gives a case's expected buffers by its name, with each scalar op evaluated by the function.
Predict = Callable[[str, Evaluate], list[list[Any]]]


def explain(folder: pathlib.Path, entries: dict[str, Any], case: harness.Case,
            driver: runner.Driver, predict: Predict) -> str | None:
    """The driver's faults, if they account for every number that the case computes."""
    probe = Probe(driver)
    try:
        faulty = dataclasses.replace(case, expected=predict(case.name, probe.evaluate))
    except Undefined:
        return None
    if not probe.faults or harness.run_cases(folder, entries, [faulty], driver):
        return None
    return "; ".join(sorted(probe.faults))


def run_cases(folder: pathlib.Path, entries: dict[str, Any], cases: Sequence[harness.Case],
              driver: runner.Driver, predict: Predict) -> dict[str, str]:
    """Like harness.run_cases. What is excused on Debian's lavapipe runs on the newer one too."""
    faults = harness.run_cases(folder, entries, cases, driver)
    excused = []
    for case in cases:
        if case.name in faults and (reason := explain(folder, entries, case, driver, predict)):
            where = "the newer lavapipe" if driver.judges else "lavapipe"
            runner.excuse(f"{case.name} on {where} at {driver.lanes} lanes", reason)
            del faults[case.name]
            excused.append(case)
    if excused and harness.has_judges() and not driver.judges and (
            driver.lanes in harness.NEWER_LANES):
        newer = dataclasses.replace(driver, judges=True)
        faults.update(run_cases(folder, entries, excused, newer, predict))
    return faults
