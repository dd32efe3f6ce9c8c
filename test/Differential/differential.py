#!/usr/bin/env python3
"""Compares gpu-validate's verdicts with the Khronos validation layer's, on lavapipe.

Each generated kernel is checked against the device that `vulkaninfo --json` describes. It is then
built whatever the verdict, made a pipeline and recorded in a dispatch with the layer on. Shaders of
the other stages are only made a pipeline. The run fails on a miss, a false alarm or an undecided
verdict.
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
from stages import RAISED_LIMITS, Pipeline, StageGenerator

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "Runner"))
import runner  # noqa: E402

ACCEPT, REJECT, DEPARTURE = "both accept", "both reject", "layer departs"
FAILURES = ("miss", "false alarm", "undecided")
BATCH = 200


@dataclasses.dataclass
class Trial:
    topic: str
    source: str
    # What `gpu-validate check` gives for each stage.
    results: list[dict[str, Any]]
    # vulkan-runner's arguments.
    job: list[str]

    def findings(self) -> list[dict[str, Any]]:
        return [finding for result in self.results for finding in result["findings"]]

    def errors(self) -> set[str]:
        return {f["rule"] for f in self.findings() if f["severity"] == "error"}


class Comparison:
    def __init__(self, work: pathlib.Path, driver: runner.Driver) -> None:
        self.work, self.driver = work, driver
        self.device = f"--device={work / 'device.json'}"
        driver.describe(work / "device.json")
        defaults = subprocess.check_output(["glslangValidator", "-c"], text=True)
        (work / "limits.conf").write_text(
            defaults + "".join(f"{name} {value}\n" for name, value in RAISED_LIMITS.items()))

    def validate(self, *arguments: object) -> Any:
        command = [runner.find_tool("gpu-validate"), *map(str, arguments), "--format=json"]
        if arguments[0] != "devices":
            # The layer sees no hazards, and these kernels compute nothing of use.
            command.append("--silence=data-race,uninitialized-read")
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
            trials.append(Trial(case.topics[0], write_mlir(case), [results[case.name]],
                                job + ["--record-only"]))
        return trials

    def prepare_glsl(self, case: Case) -> Trial:
        binary, x = self.work / f"{case.name}.spv", case.specialized_x
        subprocess.run(["glslangValidator", "--target-env", "vulkan1.1", "--stdin", "-S", "comp",
                        "-o", binary], input=write_glsl(case), text=True, check=True,
                       stdout=subprocess.DEVNULL)
        job = [str(binary), "main", f"--spec=0,{x}", f"--scratch={case.last_set},0,4"]
        job += [f"--uniform=0,{i + 1},{size}" for i, size in enumerate(case.uniforms)]
        results = self.validate("check", binary, f"--spec=0={x}")["results"]
        return Trial(case.topics[0], write_glsl(case), results, job + ["--record-only"])

    def prepare_pipeline(self, pipeline: Pipeline, name: str) -> Trial:
        job, binaries = ["main", "--pipeline-only", *pipeline.job], []
        for stage, text in pipeline.stages.items():
            source, binary = self.work / f"{name}.{stage}", self.work / f"{name}.{stage}.spv"
            source.write_text(f"#version 460\n{text}\n")
            subprocess.run(["glslangValidator", "--target-env", "vulkan1.2", source, "-o", binary,
                            self.work / "limits.conf"], check=True, stdout=subprocess.DEVNULL)
            job.insert(0, str(binary) if stage == "comp" else f"--stage={stage},{binary}")
            binaries.append(binary)
        return Trial(pipeline.topic, "\n".join(pipeline.stages.values()),
                     self.validate("check", *binaries)["results"], job)

    def prepare(self, cases: list[Case]) -> list[Trial]:
        trials = self.prepare_mlir([case for case in cases if not case.is_glsl])
        return trials + [self.prepare_glsl(case) for case in cases if case.is_glsl]

    def compare(self, trials: list[Trial]) -> list[tuple[str, str]]:
        """The topic and the verdict of each trial."""
        judged = []
        for trial, outcome in zip(trials, self.driver.run([trial.job for trial in trials])):
            verdict = judge(trial, outcome, self.driver.judges)
            if verdict in FAILURES:
                print(f"{verdict}: {trial.findings()}\nlayer: {outcome.complaints}\n"
                      f"{trial.source}", file=sys.stderr)
            judged.append((trial.topic, verdict))
        return judged


def judge(trial: Trial, outcome: runner.Outcome, is_new_layer: bool) -> str:
    if any(result["verdict"] == "undecided" for result in trial.results):
        return "undecided"
    # README.md explains the departures.
    refused_by_driver = any(re.match("vk[A-Z]", vuid) for vuid, _ in outcome.complaints)
    unjudged_topic = "tessellation outputs" if is_new_layer else "colour outputs"
    if (trial.errors() == {"stage-limit"} and trial.topic == unjudged_topic
            and (refused_by_driver or not outcome.complaints)):
        return DEPARTURE
    # A call that merely failed is the driver's doing, and no judgement of the layer's.
    if refused_by_driver:
        raise runner.RunError(f"{trial.source}: {outcome.complaints}")
    if outcome.complaints and trial.errors():
        return REJECT
    if outcome.complaints:
        adds_built_ins = all("built-in components" in text for _, text in outcome.complaints)
        return DEPARTURE if adds_built_ins and trial.topic == "geometry outputs" else "miss"
    if trial.errors() == {"workgroup-zero"} and not is_new_layer:
        return DEPARTURE
    return "false alarm" if trial.errors() else ACCEPT


def print_table(judged: list[tuple[str, str]]) -> None:
    columns = (ACCEPT, REJECT, DEPARTURE, *FAILURES)
    rows: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for topic, verdict in judged:
        rows[topic][verdict] += 1
    rows["all"].update(verdict for _, verdict in judged)
    print(f"| Limit | {' | '.join(name.capitalize() for name in columns)} |")
    print("|---|" + "--:|" * len(columns))
    for topic, counts in rows.items():
        print(f"| {topic} | {' | '.join(str(counts[name]) for name in columns)} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kernels", type=int, default=2000)
    parser.add_argument("--pipelines", type=int, default=600,
                        help="how many pipelines to make for the limits of the other stages")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--judges", action="store_true",
                        help="use the lavapipe and the layer under GPU_VALIDATION_JUDGES")
    options = parser.parse_args()
    judged = []
    try:
        with tempfile.TemporaryDirectory() as work:
            comparison = Comparison(pathlib.Path(work), runner.Driver(judges=options.judges))
            device = comparison.validate("devices")["devices"][0]
            generator = Generator(options.seed, device)
            cases = [generator.generate(index) for index in range(options.kernels)]
            for start in range(0, len(cases), BATCH):
                judged += comparison.compare(comparison.prepare(cases[start:start + BATCH]))
            stages = StageGenerator(options.seed, device)
            judged += comparison.compare([
                comparison.prepare_pipeline(stages.generate(index), f"p{index}")
                for index in range(options.pipelines)])
    except (runner.RunError, OSError, subprocess.CalledProcessError) as error:
        print(f"differential.py: {error}", file=sys.stderr)
        return 2
    print_table(judged)
    return 1 if any(verdict in FAILURES for _, verdict in judged) else 0


if __name__ == "__main__":
    sys.exit(main())
