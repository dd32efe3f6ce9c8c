#!/usr/bin/env python3
"""Compares gpu-validate's verdicts with the Khronos validation layer's, on lavapipe.

Each generated kernel is checked against the device that `vulkaninfo --json` describes. It is then
built whatever the verdict, made a pipeline and recorded in a dispatch with the layer on. The run
fails on a miss, a false alarm or an undecided verdict.
"""
from __future__ import annotations

import argparse
import collections
import dataclasses
import json
import pathlib
import re
import subprocess
import sys
import tempfile
from typing import Any

from kernels import BYTES, Case, Generator, write_glsl, write_mlir

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "Runner"))
import runner  # noqa: E402

ACCEPT, REJECT, DEPARTURE = "both accept", "both reject", "layer departs"
FAILURES = ("miss", "false alarm", "undecided")
BATCH = 200


@dataclasses.dataclass
class Trial:
    case: Case
    # The result of `gpu-validate check`.
    result: dict[str, Any]
    # vulkan-runner's arguments.
    job: list[str]

    def errors(self) -> set[str]:
        return {f["rule"] for f in self.result["findings"] if f["severity"] == "error"}


class Comparison:
    def __init__(self, work: pathlib.Path, driver: runner.Driver) -> None:
        self.work, self.driver = work, driver
        self.device = f"--device={work / 'device.json'}"
        driver.describe(work / "device.json")

    def validate(self, *arguments: object) -> Any:
        command = [runner.find_tool("gpu-validate"), *map(str, arguments), "--format=json"]
        done = subprocess.run(command + [self.device], capture_output=True, text=True)
        if done.returncode not in (0, 1):
            raise runner.RunError(done.stderr)
        return json.loads(done.stdout)

    def describe_resources(self, case: Case, entry: dict[str, Any]) -> list[str]:
        job = []
        for slot in entry["arguments"]:
            if slot["kind"] == "buffer":
                element, length = case.buffers[slot["argument"]]
                job.append(f"--scratch={slot['set']},{slot['binding']},{BYTES[element] * length}")
        if case.scalars:
            push = self.work / f"push{case.scalars}"
            push.write_bytes(bytes(4 * case.scalars))
            job.append(f"--push={push}")
        return job

    def prepare_mlir(self, cases: list[Case]) -> list[Trial]:
        source, out = self.work / "kernels.mlir", self.work / "out"
        source.write_text("".join(map(write_mlir, cases)))
        flag = "--scalar-arguments=push-constants"
        results = {r["kernel"]: r for r in self.validate("check", source, flag)["results"]}
        self.validate("compile", source, flag, "--report-only", "-o", out)
        entries = {k["name"]: k for k in json.loads((out / "manifest.json").read_text())["kernels"]}
        trials = []
        for case in cases:
            if case.name not in entries:
                raise runner.RunError(f"this kernel was not compiled:\n{write_mlir(case)}")
            job = runner.describe_job(out, entries[case.name], case.groups)
            job += self.describe_resources(case, entries[case.name])
            trials.append(Trial(case, results[case.name], job))
        return trials

    def prepare_glsl(self, case: Case) -> Trial:
        binary, x = self.work / f"{case.name}.spv", case.specialized_x
        subprocess.run(["glslangValidator", "--target-env", "vulkan1.1", "--stdin", "-S", "comp",
                        "-o", binary], input=write_glsl(case), text=True, check=True,
                       stdout=subprocess.DEVNULL)
        job = [str(binary), "main", f"--spec=0,{x}", f"--scratch={case.last_set},0,4"]
        job += [f"--uniform=0,{i + 1},{size}" for i, size in enumerate(case.uniforms)]
        return Trial(case, self.validate("check", binary, f"--spec=0={x}")["results"][0], job)

    def compare(self, cases: list[Case]) -> list[tuple[Case, str]]:
        trials = self.prepare_mlir([case for case in cases if not case.is_glsl])
        trials += [self.prepare_glsl(case) for case in cases if case.is_glsl]
        outcomes = self.driver.run([trial.job + ["--record-only"] for trial in trials])
        judged = []
        for trial, outcome in zip(trials, outcomes):
            verdict = judge(trial, outcome)
            if verdict in FAILURES:
                write = write_glsl if trial.case.is_glsl else write_mlir
                print(f"{verdict}: {trial.result['findings']}\nlayer: {outcome.complaints}\n"
                      f"{write(trial.case)}", file=sys.stderr)
            judged.append((trial.case, verdict))
        return judged


def judge(trial: Trial, outcome: runner.Outcome) -> str:
    if trial.result["verdict"] == "undecided":
        return "undecided"
    # A call that merely failed is the driver's doing, and no judgement of the layer's.
    if any(re.match("vk[A-Z]", vuid) for vuid, _ in outcome.complaints):
        raise runner.RunError(f"{trial.case}: {outcome.complaints}")
    if outcome.complaints:
        return REJECT if trial.errors() else "miss"
    # docs/differential.md explains the departures.
    if trial.errors() == {"workgroup-zero"} and trial.case.specialized_x == 0:
        return DEPARTURE
    return "false alarm" if trial.errors() else ACCEPT


def print_table(judged: list[tuple[Case, str]]) -> None:
    columns = (ACCEPT, REJECT, DEPARTURE, *FAILURES)
    rows: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for case, verdict in judged:
        rows[case.topics[0]][verdict] += 1
    rows["all"].update(verdict for _, verdict in judged)
    print(f"| Limit | {' | '.join(name.capitalize() for name in columns)} |")
    print("|---|" + "--:|" * len(columns))
    for topic, counts in rows.items():
        print(f"| {topic} | {' | '.join(str(counts[name]) for name in columns)} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kernels", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--judges", action="store_true",
                        help="use the lavapipe and the layer under GPU_VALIDATION_JUDGES")
    options = parser.parse_args()
    judged = []
    try:
        with tempfile.TemporaryDirectory() as work:
            comparison = Comparison(pathlib.Path(work), runner.Driver(judges=options.judges))
            generator = Generator(options.seed, comparison.validate("devices")["devices"][0])
            cases = [generator.generate(index) for index in range(options.kernels)]
            for start in range(0, len(cases), BATCH):
                judged += comparison.compare(cases[start:start + BATCH])
    except (runner.RunError, OSError, subprocess.CalledProcessError) as error:
        print(f"differential.py: {error}", file=sys.stderr)
        return 2
    print_table(judged)
    return 1 if any(verdict in FAILURES for _, verdict in judged) else 0


if __name__ == "__main__":
    sys.exit(main())
