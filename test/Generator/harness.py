"""Compiles kernels, has outside tools judge the binaries, and runs them in batches."""
from __future__ import annotations

import dataclasses
import json
import os
import pathlib
import struct
import subprocess
import sys
from typing import Any, Sequence

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "Runner"))
import runner as runner  # noqa: E402

OP_EXTENSION, OP_CAPABILITY = 10, 17
SHADER, INT64, INT64_ATOMICS, GROUP_NON_UNIFORM = 1, 11, 12, 61
NARROW_TYPES = [({39}, {4448, 4450}), ({9, 22}, {4433, 4435})]

# From "Vulkan Environment for SPIR-V": any one of the features enables the capability.
FEATURES = {9: {"shaderFloat16"}, 10: {"shaderFloat64"}, 11: {"shaderInt64"},
            12: {"shaderBufferInt64Atomics", "shaderSharedInt64Atomics"}, 22: {"shaderInt16"},
            39: {"shaderInt8"}, 4433: {"storageBuffer16BitAccess"}, 4435: {"storagePushConstant16"},
            4448: {"storageBuffer8BitAccess"}, 4450: {"storagePushConstant8"},
            5345: {"vulkanMemoryModel"}, 6022: {"cooperativeMatrix"},
            6026: {"shaderSubgroupRotate"}, 4441: {"variablePointersStorageBuffer"},
            6033: {"shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"}}
FEATURES_WITHOUT_CAPABILITY = {"shaderSubgroupExtendedTypes", "shaderSubgroupRotateClustered",
                               "subgroupBroadcastDynamicId", "subgroupSizeControl"}
SUBGROUP_CLASSES = {61: "basic", 62: "vote", 63: "arithmetic", 64: "ballot", 65: "shuffle",
                    66: "shuffle_relative", 67: "clustered", 68: "quad", 6026: "rotate"}
ENVIRONMENTS = {0: "vulkan1.0", 1: "vulkan1.1", 2: "vulkan1.1", 3: "vulkan1.1",
                4: "vulkan1.1spv1.4", 5: "vulkan1.2", 6: "vulkan1.3"}

# The newer lavapipe has more than the built-in profile, which describes Debian's.
NEWER_LAVAPIPE = ["--device=lavapipe", "--set=subgroupSupportedOperations=basic,vote,arithmetic,"
                  "ballot,shuffle,shuffle_relative,clustered,quad,rotate,rotate_clustered"]
# At 16 lanes, Mesa 26's own compiler crashes in lp_build_pack on some subgroup ops.
NEWER_LANES = (4, 8)


class Failure(Exception):
    """The compiler broke a promise."""


def has_judges() -> bool:
    return bool(os.environ.get("GPU_VALIDATION_JUDGES"))


def split_instructions(binary: bytes) -> list[bytes]:
    """The header, and then each instruction."""
    parts, start = [binary[:20]], 20
    while start < len(binary):
        end = start + 4 * struct.unpack_from("<HH", binary, start)[1]
        parts.append(binary[start:end])
        start = end
    return parts


def get_opcode(instruction: bytes) -> int:
    return int.from_bytes(instruction[:2], "little")


def get_capabilities(binary: bytes) -> set[int]:
    return {int.from_bytes(part[4:], "little") for part in split_instructions(binary)[1:]
            if get_opcode(part) == OP_CAPABILITY}


def list_validators(binary: bytes) -> list[str]:
    """The newest comes last. Debian 12's does not know cooperative matrices."""
    tools = [] if 6022 in get_capabilities(binary) else ["spirv-val"]
    if has_judges():
        tools.append(os.environ["GPU_VALIDATION_JUDGES"] + "/bin/spirv-val")
    return tools


def validate(tool: str, binary: bytes) -> str:
    """What spirv-val holds against a binary, on the oldest Vulkan that loads its version."""
    done = subprocess.run([tool, "--target-env", ENVIRONMENTS[binary[5]], "-"], input=binary,
                          capture_output=True)
    return (done.stderr + done.stdout).decode(errors="replace") if done.returncode else ""


def check_minimal(binary: bytes) -> None:
    """Without any one of its capabilities and extensions, the binary must be invalid."""
    declared = get_capabilities(binary)
    implied = {SHADER}
    if len(declared & SUBGROUP_CLASSES.keys()) > 1:
        implied.add(GROUP_NON_UNIFORM)
    if INT64_ATOMICS in declared:
        implied.add(INT64)
    # spirv-val lets arithmetic on a narrow type and its storage stand in for each other.
    for arithmetic, storage in NARROW_TYPES:
        if declared & arithmetic and declared & storage:
            implied |= arithmetic | storage
    parts = split_instructions(binary)
    for tool in list_validators(binary)[-1:]:
        for part in parts[1:]:
            number = int.from_bytes(part[4:], "little")
            if get_opcode(part) in (OP_EXTENSION, OP_CAPABILITY) and number not in implied:
                if not validate(tool, b"".join(other for other in parts if other is not part)):
                    what = number if get_opcode(part) == OP_CAPABILITY else repr(part[4:])
                    raise Failure(f"it declares {what} without need")


def check_agreement(binary: bytes, entry: dict[str, Any], needs: dict[str, Any]) -> None:
    """The binary's capabilities, the manifest and `check` must say the same."""
    capabilities = get_capabilities(binary)
    listed = set(entry["features"]) - FEATURES_WITHOUT_CAPABILITY
    enablers = [FEATURES[number] for number in capabilities & FEATURES.keys()]
    if not all(listed & choices for choices in enablers) or listed - set().union(*enablers):
        raise Failure(f"features {entry['features']} do not match capabilities {capabilities}")
    extra = {"shaderSubgroupRotate", "shaderSubgroupRotateClustered", "subgroupSizeControl"}
    if set(entry["features"]) - extra != set(needs["features"]) - extra:
        raise Failure(f"check needs {needs['features']}, but the manifest {entry['features']}")
    classes = {SUBGROUP_CLASSES[number] for number in capabilities & SUBGROUP_CLASSES.keys()}
    if 6022 not in capabilities and classes != set(needs["subgroup_features"]) - {
            "rotate_clustered"}:
        raise Failure(f"check needs {needs['subgroup_features']}, but the binary {classes}")


def compile_and_judge(source: pathlib.Path, folder: pathlib.Path, options: Sequence[str],
                      minimal: bool = False) -> tuple[dict[str, Any], dict[str, str]]:
    """The manifest's entries by name, and what is wrong with each kernel that has a fault."""
    tool = runner.find_tool("gpu-validate")
    checked, compiled = (
        subprocess.run([tool, *command, str(source), *options], capture_output=True, text=True)
        for command in (["check", "--format=json"], ["compile", "-o", str(folder)]))
    if checked.returncode or compiled.returncode:
        raise Failure(f"check exits with {checked.returncode} and compile with "
                      f"{compiled.returncode}\n{compiled.stderr[:4000]}")
    needs = {r["kernel"]: r["requirements"] for r in json.loads(checked.stdout)["results"]}
    entries = {k["name"]: k for k in json.loads((folder / "manifest.json").read_text())["kernels"]}
    faults = {name: "it is not in the manifest" for name in needs.keys() - entries.keys()}
    for name, entry in entries.items():
        binary = (folder / entry["binary"]).read_bytes()
        try:
            for validator in list_validators(binary):
                if complaint := validate(validator, binary):
                    raise Failure(f"{validator}: {complaint}")
            check_agreement(binary, entry, needs[name])
            if minimal:
                check_minimal(binary)
        except Failure as failure:
            faults[name] = str(failure)
    return entries, faults


@dataclasses.dataclass
class Case:
    """A kernel whose arguments are all buffers, with what each must hold afterwards."""

    name: str
    buffers: list[runner.Argument]
    expected: list[list[Any]]
    groups: int = 1
    tolerance: float = 0


def run_cases(folder: pathlib.Path, entries: dict[str, Any], cases: Sequence[Case],
              driver: runner.Driver) -> dict[str, str]:
    """Runs the cases in one process, and gives what is wrong with each that fails."""
    cases = [case for case in cases if not runner.excuse_if_unsupported(entries[case.name], driver)]
    jobs = []
    for case in cases:
        jobs.append(runner.describe_job(folder, entries[case.name], [case.groups]))
        for index, buffer in enumerate(case.buffers):
            path = folder / f"{case.name}-{index}"
            path.write_bytes(runner.pad(runner.pack(buffer.type, buffer.values)))
            jobs[-1].append(f"--buffer=0,{index},{path}")
    try:
        outcomes = driver.run(jobs)
    except runner.RunError as error:
        if len(cases) == 1:
            return {cases[0].name: str(error)}
        # The driver died. Find out on which.
        half = len(cases) // 2
        return {**run_cases(folder, entries, cases[:half], driver),
                **run_cases(folder, entries, cases[half:], driver)}

    faults = {}
    for case, outcome in zip(cases, outcomes):
        if outcome.complaints:
            faults[case.name] = str(outcome.complaints[0])
            continue
        for index, (buffer, expected) in enumerate(zip(case.buffers, case.expected)):
            actual = struct.unpack_from(f"<{len(expected)}{runner.CODES[buffer.type]}",
                                        (folder / f"{case.name}-{index}.out").read_bytes())
            if difference := runner.find_difference(actual, expected, case.tolerance):
                faults.setdefault(case.name, f"argument {index}: {difference}")
    return faults


def report(faults: dict[str, str], total: int) -> int:
    """Prints the faults and returns the exit status."""
    for name, fault in faults.items():
        print(f"{name}: {fault}")
    print(f"{total - len(faults)} of {total} kernels are correct"
          + (", but for what is excused" if runner.EXCUSED else ""))
    return 1 if faults or not total else 0
