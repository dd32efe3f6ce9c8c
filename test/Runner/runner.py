#!/usr/bin/env python3
"""Runs a compiled kernel on lavapipe, bound as manifest.json says, and checks its numbers.

    runner.py OUT --groups 4 --arg 'f32:range(256)' --arg 'f32:[0] * 256' \\
        --expect '1=[2 * x for x in a0]'

Each --arg is one argument of the kernel, in order: a type, a colon and a Python expression. A
memref with several dimensions, some of them dynamic, gives its shape: 'f32[4x8]:range(32)'.
Expressions may use the math module's names, the earlier arguments as a0, a1 and so on, and the
subgroup size as `lanes`. As a module, this file gives the same to Python tests.
"""
from __future__ import annotations

import argparse
import dataclasses
import functools
import json
import math
import os
import pathlib
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from typing import Any, Iterable, Sequence

Number = int | float

# The struct module's code for each type. Signless integers may be given with either sign, and
# are read back signed; use the types that start with "u" to read them back unsigned.
CODES = {"f16": "e", "f32": "f", "f64": "d", "i8": "b", "i16": "h", "i32": "i", "i64": "q",
         "u8": "B", "u16": "H", "u32": "I", "u64": "Q", "index": "i"}

# lavapipe has these features only on some processors: halves need x86's F16C.
HOST_FEATURES = ("shaderFloat16",)
# What this process has excused so far.
EXCUSED: list[str] = []


class RunError(Exception):
    """The runner, the driver or the validation layer refused a job."""


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What became of one job of vulkan-runner."""

    # Pairs of a VUID and a message.
    complaints: list[tuple[str, str]]
    microseconds: float | None


@dataclasses.dataclass(frozen=True)
class Driver:
    """The Vulkan implementation to run on."""

    # As vulkan-runner's --device takes it.
    device: str = "cpu"
    # Use the newer lavapipe and validation layer under GPU_VALIDATION_JUDGES.
    judges: bool = False
    # lavapipe's subgroup size: 4, 8 or 16.
    lanes: int = 8
    validate: bool = True
    # The path of vulkan-runner, if it is neither on PATH nor in build/bin.
    tool: str | None = None

    def environment(self) -> dict[str, str]:
        """The variables that make the Vulkan loader pick this driver."""
        variables = dict(
            os.environ, LP_NATIVE_VECTOR_WIDTH=str(32 * self.lanes), NODEVICE_SELECT="1",
            # Judge every job afresh, however often its fault has been seen.
            VK_LAYER_DISABLES="VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT",
            VK_LAYER_ENABLE_MESSAGE_LIMIT="false", MESA_SHADER_CACHE_DISABLE="true")
        variables.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())
        if self.judges:
            if not variables.get("GPU_VALIDATION_JUDGES"):
                raise RunError("GPU_VALIDATION_JUDGES is not set")
            prefix = pathlib.Path(variables["GPU_VALIDATION_JUDGES"])
            drivers = prefix.glob("share/vulkan/icd.d/lvp_icd*.json")
            variables["VK_ICD_FILENAMES"] = os.pathsep.join(map(str, drivers))
            variables["VK_LAYER_PATH"] = str(prefix / "share/vulkan/explicit_layer.d")
            variables["LD_LIBRARY_PATH"] = str(prefix / "lib")
        return variables

    def describe(self, path: pathlib.Path) -> str:
        """Writes `vulkaninfo --json` for this lavapipe to `path`, and returns its summary."""
        def ask(*arguments: str) -> str:
            return subprocess.run(["vulkaninfo", *arguments], env=self.environment(), check=True,
                                  capture_output=True, text=True).stdout

        for index, summary in enumerate(re.split(r"\nGPU\d+:", ask("--summary"))[1:]):
            if "llvmpipe" in summary:
                ask(f"--json={index}", "-o", str(path))
                return str(summary)
        raise RunError("vulkaninfo does not list lavapipe")

    def run(self, jobs: Sequence[Sequence[str]],
            folder: pathlib.Path | None = None) -> list[Outcome]:
        """Runs jobs, each a list of vulkan-runner's arguments, in one process in `folder`."""
        command = [self.tool or find_tool("vulkan-runner"), f"--device={self.device}", "--batch"]
        if not self.validate:
            command.append("--no-validation")
        done = subprocess.run(command, input="".join("\t".join(job) + "\n" for job in jobs),
                              capture_output=True, text=True, errors="replace", cwd=folder,
                              env=self.environment())
        lines = [json.loads(line) for line in done.stdout.splitlines()
                 if line.startswith('{"complaints"')]
        if done.returncode not in (0, 1) or len(lines) != len(jobs):
            raise RunError(f"vulkan-runner ended with status {done.returncode} after "
                           f"{len(lines)} of {len(jobs)} jobs\n{done.stderr}")
        return [Outcome([(item["id"], item["text"]) for item in line["complaints"]],
                        line.get("microseconds")) for line in lines]


@dataclasses.dataclass(frozen=True)
class Argument:
    """The elements of a buffer, or the one value of a scalar."""

    type: str
    values: Sequence[Number]
    # Needed only where a dynamic dimension is not the number of elements.
    shape: Sequence[int] | None = None
    # For a memref whose layout is dynamic. The strides are row-major unless they are given.
    offset: int = 0
    strides: Sequence[int] | None = None


def excuse(subject: str, reason: str) -> None:
    """Names a result that the driver cannot judge. lit repeats the line after its summary."""
    line = f"excused: {subject}: {reason}"
    EXCUSED.append(line)
    print(line, file=sys.stderr)
    if path := os.environ.get("GPU_VALIDATION_EXCUSES"):
        with open(path, "a") as file:
            print(line, file=file)


@functools.cache
def list_missing_features(driver: Driver) -> list[str]:
    """Those of HOST_FEATURES that lavapipe denies having on this processor."""
    if driver.device != "cpu":
        return []
    with tempfile.TemporaryDirectory() as scratch:
        path = pathlib.Path(scratch, "device.json")
        driver.describe(path)
        return [name for name in HOST_FEATURES if re.search(f'"{name}": *false', path.read_text())]


def excuse_if_unsupported(kernel: dict[str, Any], driver: Driver) -> bool:
    """Whether a manifest's entry needs a feature that lavapipe lacks on this processor."""
    for name in HOST_FEATURES:
        if name in kernel["features"] and name in list_missing_features(driver):
            excuse(kernel["name"], f"vulkaninfo says that lavapipe has no {name} on this processor")
            return True
    return False


def find_tool(name: str) -> str:
    """One of the project's tools, on PATH or in the checkout's build folder."""
    built = pathlib.Path(__file__).resolve().parents[2] / "build" / "bin"
    path = shutil.which(name) or shutil.which(name, path=built)
    if path is None:
        raise RunError(f"{name} is neither on PATH nor in {built}")
    return os.path.abspath(path)


def pack(type_name: str, values: Sequence[Number]) -> bytes:
    code = CODES[type_name]
    if code in "efd":
        return struct.pack(f"<{len(values)}{code}", *values)
    modulus = 1 << 8 * struct.calcsize(code)
    return struct.pack(f"<{len(values)}{code.upper()}", *(int(v) % modulus for v in values))


def pad(data: bytes) -> bytes:
    """Whole words, and at least one: a shader may reach narrow elements through words."""
    return data.ljust(max(4, -(-len(data) // 4) * 4), b"\0")


def read_manifest(folder: pathlib.Path, name: str | None = None) -> dict[str, Any]:
    """The entry for the kernel KERNEL or MODULE.KERNEL, or for the only one."""
    kernels: list[dict[str, Any]] = json.loads((folder / "manifest.json").read_text())["kernels"]
    found = [k for k in kernels if name in (None, k["name"], f"{k['module']}.{k['name']}")]
    if len(found) != 1:
        raise RunError(f"name one kernel among {[k['name'] for k in kernels]}")
    return found[0]


def describe_job(folder: pathlib.Path, kernel: dict[str, Any],
                 groups: Sequence[int] | None = None) -> list[str]:
    """vulkan-runner's arguments for a manifest's entry, but for its buffers."""
    counts = groups or kernel["groups"] or [1]
    job = [str(folder / kernel["binary"]), kernel["entry_point"],
           "--groups=" + ",".join(map(str, counts))]
    if kernel.get("required_subgroup_size"):
        job.append(f"--subgroup-size={kernel['required_subgroup_size']}")
    return job


def encode(slot: dict[str, Any], argument: Argument) -> bytes:
    """The bytes for one of a manifest's arguments."""
    if slot["kind"] not in ("extent", "offset", "stride"):
        return pack(argument.type, argument.values)
    if slot["kind"] == "offset":
        return pack(slot["type"], [argument.offset])
    shape = argument.shape or [len(argument.values)]
    strides = argument.strides or [math.prod(shape[axis + 1:]) for axis in range(len(shape))]
    return pack(slot["type"], [(shape if slot["kind"] == "extent" else strides)[slot["dimension"]]])


def run_kernel(folder: pathlib.Path, arguments: Sequence[Argument], name: str | None = None,
               groups: Sequence[int] | None = None, driver: Driver = Driver(),
               options: Sequence[str] = ()) -> list[list[Number]]:
    """Runs a kernel that was compiled into `folder`, and returns each argument's new values.

    `groups` defaults to the manifest's count, or else to one workgroup. `options` are passed on
    to vulkan-runner. Any complaint of the validation layer raises a RunError.
    """
    kernel = read_manifest(folder, name)
    job = describe_job(folder, kernel, groups) + list(options)
    results = [list(argument.values) for argument in arguments]
    with tempfile.TemporaryDirectory() as scratch:
        push = bytearray()
        outputs: dict[int, pathlib.Path] = {}
        for position, slot in enumerate(kernel["arguments"]):
            if slot["argument"] >= len(arguments):
                raise RunError(f"argument {slot['argument']} is missing")
            data = encode(slot, arguments[slot["argument"]])
            if slot.get("offset") is not None:
                push = push.ljust(slot["offset"], b"\0")
                push[slot["offset"]:slot["offset"] + len(data)] = data
                continue
            path = pathlib.Path(scratch, str(position))
            path.write_bytes(pad(data))
            job.append(f"--buffer={slot['set']},{slot['binding']},{path}")
            if slot["kind"] == "buffer":
                outputs[slot["argument"]] = path.with_suffix(".out")
        if push:
            pathlib.Path(scratch, "push").write_bytes(pad(bytes(push)))
            job.append(f"--push={scratch}/push")

        complaints = driver.run([job])[0].complaints
        if complaints:
            raise RunError("\n".join(f"{vuid}: {text}" for vuid, text in complaints))
        for index, path in outputs.items():
            if path.exists():
                layout = f"<{len(results[index])}{CODES[arguments[index].type]}"
                results[index] = list(struct.unpack_from(layout, path.read_bytes()))
    return results


def find_difference(actual: Sequence[Number], expected: Sequence[Number | None],
                    tolerance: float = 1e-4) -> str | None:
    """Describes the first element that is wrong. Integers must be equal; None matches all."""
    if len(actual) != len(expected):
        return f"there are {len(actual)} elements, but {len(expected)} are expected"
    for index, (got, wanted) in enumerate(zip(actual, expected)):
        if wanted is None or got == wanted or (math.isnan(got) and math.isnan(wanted)):
            continue
        if isinstance(got, int) or not math.isclose(got, wanted, rel_tol=tolerance,
                                                    abs_tol=tolerance):
            return f"element {index} is {got}, but {wanted} is expected"
    return None


def evaluate(expression: str, arguments: Sequence[Argument], lanes: int) -> list[Any]:
    """The values of an expression from a test's own command line."""
    names = {name: value for name, value in vars(math).items() if name != "pow"}
    names.update({f"a{index}": a.values for index, a in enumerate(arguments)}, lanes=lanes)
    value = eval(expression, names)
    return list(value) if isinstance(value, Iterable) else [value]


def parse_arguments(texts: Sequence[str], lanes: int) -> list[Argument]:
    arguments: list[Argument] = []
    for text in texts:
        match = re.fullmatch(r"(\w+)(?:\[([\dx]+)\])?:(.*)", text, re.DOTALL)
        if not match or match[1] not in CODES:
            raise RunError(f"expected TYPE:VALUES with a type among {list(CODES)}, not '{text}'")
        shape = [int(size) for size in match[2].split("x")] if match[2] else None
        arguments.append(Argument(match[1], evaluate(match[3], arguments, lanes), shape))
    return arguments


def parse_command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("folder", type=pathlib.Path, help="what gpu-validate compile wrote")
    add("--kernel", help="KERNEL or MODULE.KERNEL, if there are several")
    add("--groups", type=lambda text: [int(count) for count in text.split(",")], metavar="X,Y,Z")
    add("--arg", action="append", default=[], metavar="TYPE:VALUES")
    add("--expect", action="append", default=[], metavar="N=VALUES",
        help="what argument N holds afterwards")
    add("--print", action="append", default=[], type=int, metavar="N", help="print argument N")
    add("--tolerance", type=float, default=1e-4, help="relative and absolute, for floats")
    add("--lanes", action="append", type=int, default=[],
        help="the subgroup size, which lavapipe is set to: 4, 8 (default) or 16; may repeat")
    add("--judges", action="store_true", help="use the lavapipe under GPU_VALIDATION_JUDGES")
    add("--device", default="cpu", help="cpu, gpu, an index, or part of a name")
    add("--no-validation", action="store_true", help="run without the validation layer")
    add("--full-subgroups", action="store_true", help="require full subgroups")
    return parser.parse_args()


def run_and_check(options: argparse.Namespace, lanes: int) -> None:
    arguments = parse_arguments(options.arg, lanes)
    driver = Driver(options.device, options.judges, lanes, not options.no_validation)
    if excuse_if_unsupported(read_manifest(options.folder, options.kernel), driver):
        return
    results = run_kernel(options.folder, arguments, options.kernel, options.groups, driver,
                         ["--full-subgroups"] if options.full_subgroups else [])
    for index in options.print:
        print(f"argument {index}: {results[index]}")
    for text in options.expect:
        number, _, expression = text.partition("=")
        expected = evaluate(expression, arguments, lanes)
        difference = find_difference(results[int(number)], expected, options.tolerance)
        if difference:
            raise RunError(f"argument {number}, with {lanes} lanes: {difference}")


def main() -> int:
    options = parse_command_line()
    try:
        for lanes in options.lanes or [8]:
            run_and_check(options, lanes)
    except (RunError, OSError) as error:
        print(f"runner.py: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
