"""Generates kernels that stand on or just past the limits of a device."""
from __future__ import annotations

import dataclasses
import random
from typing import Any, Callable

BYTES = {"i8": 1, "i16": 2, "f16": 2, "i32": 4, "f32": 4, "i64": 8, "f64": 8}


@dataclasses.dataclass
class Case:
    """A kernel in the making. With nothing changed, it runs on any device."""

    name: str
    # The limits that it is brought near to.
    topics: list[str] = dataclasses.field(default_factory=list)
    size: list[int] = dataclasses.field(default_factory=lambda: [8, 1, 1])
    groups: list[int] = dataclasses.field(default_factory=lambda: [1, 1, 1])
    # Each is an element type and a length. The first holds 32-bit floats.
    buffers: list[tuple[str, int]] = dataclasses.field(default_factory=lambda: [("f32", 4)])
    shared: list[tuple[str, int]] = dataclasses.field(default_factory=list)
    # The 32-bit push constants.
    scalars: int = 0
    subgroup_size: int | None = None
    # An op that takes %v and gives %r, both f32.
    subgroup_op: str = ""

    # These make it a GLSL shader, for what MLIR's gpu dialect cannot say.
    is_glsl: bool = False
    last_set: int = 0
    # The bytes of each uniform buffer.
    uniforms: list[int] = dataclasses.field(default_factory=list)
    # The value of specialization constant 0, which is the workgroup's x.
    specialized_x: int = 8
    shared_vectors: int = 0


class Generator:
    """Each `near_` method brings a case to one side or the other of one limit."""

    def __init__(self, seed: int, device: dict[str, Any]) -> None:
        self.random = random.Random(seed)
        self.device = device

    def around(self, limit: int) -> int:
        step = self.random.choice([-1, 0, 0, 1, 1, self.random.randint(-8, 8)])
        return max(1, limit + step)

    def near_axis(self, case: Case) -> None:
        axis = self.random.randrange(3)
        case.size = [1, 1, 1]
        case.size[axis] = self.around(self.device["maxComputeWorkGroupSize"][axis])

    def near_invocations(self, case: Case) -> None:
        x, y = self.random.randint(1, 40), self.random.randint(2, 12)
        z = self.device["maxComputeWorkGroupInvocations"] // (x * y) + self.random.randint(0, 1)
        case.size = self.random.sample([x, y, z], 3)

    def near_zero(self, case: Case) -> None:
        """By specialization, since `compile` builds no such kernel."""
        case.specialized_x = self.random.randint(0, 1)

    def near_memory(self, case: Case) -> None:
        room = self.device["maxComputeSharedMemorySize"]
        for _ in range(self.random.randint(0, 2)):
            element, length = self.random.choice(list(BYTES)), self.random.randint(1, 1000)
            case.shared.append((element, length))
            room -= BYTES[element] * length
        element = self.random.choice(list(BYTES))
        case.shared.append((element, self.around(room // BYTES[element])))

    def near_groups(self, case: Case) -> None:
        axis = self.random.randrange(3)
        limit = self.device["maxComputeWorkGroupCount"][axis]
        case.groups[axis] = 0 if self.random.random() < 0.1 else self.around(limit)

    def near_bindings(self, case: Case) -> None:
        count = self.around(min(self.device["maxPerStageDescriptorStorageBuffers"], 100))
        case.buffers += [(self.random.choice(list(BYTES)), 4)
                         for _ in range(count - len(case.buffers))]

    def near_push_constants(self, case: Case) -> None:
        case.scalars = self.around(self.device["maxPushConstantsSize"] // 4)

    def near_buffer_range(self, case: Case) -> None:
        element = self.random.choice(["f32", "i32", "f64"])
        limit = min(self.device["maxStorageBufferRange"], 1 << 28)
        case.buffers.append((element, self.around(limit // BYTES[element])))

    def near_subgroup_ops(self, case: Case) -> None:
        case.subgroup_op = self.random.choice([
            "%r = gpu.subgroup_reduce add %v : (f32) -> f32",
            "%r = gpu.subgroup_reduce add %v cluster(size = 2) : (f32) -> f32",
            "%r = gpu.subgroup_broadcast %v, first_active_lane : f32",
            "%r, %valid = gpu.shuffle xor %v, %one, %lanes : f32",
            "%r, %valid = gpu.shuffle down %v, %one, %lanes : f32",
            "%r, %valid = gpu.rotate %v, 1, 4 : f32"])

    def near_subgroup_size(self, case: Case) -> None:
        size = self.device["subgroupSize"]
        case.subgroup_size = self.random.choice([size // 2, size, size, size, size * 2])
        if self.random.random() < 0.5:
            case.size = [self.around(size * self.device["maxComputeWorkgroupSubgroups"]), 1, 1]

    def near_descriptor_sets(self, case: Case) -> None:
        case.last_set = self.around(self.device["maxBoundDescriptorSets"] - 1)

    def near_uniform_count(self, case: Case) -> None:
        limit = min(self.device["maxPerStageDescriptorUniformBuffers"], 100)
        case.uniforms += [16] * self.around(limit)

    def near_uniform_range(self, case: Case) -> None:
        case.uniforms.append(16 * self.around(self.device["maxUniformBufferRange"] // 16))

    def near_specialized_size(self, case: Case) -> None:
        case.specialized_x = self.around(self.device["maxComputeWorkGroupInvocations"])

    def near_padded_memory(self, case: Case) -> None:
        stride = self.random.choice([12, 16])
        case.shared_vectors = self.around(self.device["maxComputeSharedMemorySize"] // stride)

    def generate(self, index: int) -> Case:
        """Every topic takes its turn, and a third of the cases get a second one."""
        Step = Callable[[Case], None]
        mlir: list[Step] = [
            self.near_axis, self.near_invocations, self.near_memory,
            self.near_groups, self.near_bindings, self.near_push_constants,
            self.near_buffer_range, self.near_subgroup_ops, self.near_subgroup_size]
        glsl: list[Step] = [
            self.near_descriptor_sets, self.near_uniform_count, self.near_uniform_range,
            self.near_specialized_size, self.near_padded_memory, self.near_zero]
        turns = mlir * 3 + glsl
        steps = [turns[index % len(turns)]]
        case = Case(f"k{index}", is_glsl=steps[0] in glsl)
        if self.random.random() < 1 / 3:
            others = [step for step in (glsl if case.is_glsl else mlir) if step not in steps]
            steps.append(self.random.choice(others))
        for step in steps:
            case.topics.append(step.__name__.removeprefix("near_").replace("_", " "))
            step(case)
        return case


def write_mlir(case: Case) -> str:
    """A kernel that touches all that it declares, and its dispatch."""
    buffers = [(f"%b{i}", f"memref<{n}x{t}>", t) for i, (t, n) in enumerate(case.buffers)]
    shared = [(f"%w{i}", f"memref<{n}x{t}, #gpu.address_space<workgroup>>", t)
              for i, (t, n) in enumerate(case.shared)]
    first = f"%b0[%i] : {buffers[0][1]}"
    body = ["%i = arith.constant 0 : index", f"%v = memref.load {first}"]
    for name, memref, element in buffers + shared:
        add = "addf" if element.startswith("f") else "addi"
        body += [f"{name}_old = memref.load {name}[%i] : {memref}",
                 f"{name}_new = arith.{add} {name}_old, {name}_old : {element}",
                 f"memref.store {name}_new, {name}[%i] : {memref}"]
    body += [f"memref.store %s{i}, {first}" for i in range(case.scalars)]
    if "%lanes" in case.subgroup_op:
        body += ["%one = arith.constant 1 : i32", "%size = gpu.subgroup_size : index",
                 "%lanes = arith.index_cast %size : index to i32"]
    if case.subgroup_op:
        body.append(case.subgroup_op)
    # A lane that is read may be missing. To store its value is a fault that the layer cannot see.
    if case.subgroup_op and "%valid" not in case.subgroup_op:
        body.append(f"memref.store %r, {first}")

    arguments = [f"{name}: {memref}" for name, memref, _ in buffers]
    arguments += [f"%s{i}: f32" for i in range(case.scalars)]
    attributions = ", ".join(f"{name}: {memref}" for name, memref, _ in shared)
    abi = f"workgroup_size = {case.size}"
    if case.subgroup_size:
        abi += f", subgroup_size = {case.subgroup_size}"
    statements = "\n    ".join(body)
    return f"""gpu.module @m_{case.name} {{
  gpu.func @{case.name}({", ".join(arguments)}) workgroup({attributions}) kernel
      attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<{abi}>}} {{
    {statements}
    gpu.return
  }}
}}
gpu_validation.dispatch @m_{case.name}::@{case.name} groups {case.groups}
"""


def write_glsl(case: Case) -> str:
    lines = ["#version 450", "layout(local_size_x_id = 0) in;",
             f"layout(set = {case.last_set}, binding = 0) buffer B {{ float b; }};"]
    lines += [f"layout(set = 0, binding = {i + 1}) uniform U{i} {{ vec4 u{i}[{size // 16}]; }};"
              for i, size in enumerate(case.uniforms)]
    body = ["b += 1;"] + [f"b += u{i}[0].x;" for i in range(len(case.uniforms))]
    if case.shared_vectors:
        lines.append(f"shared vec3 w[{case.shared_vectors}];")
        body.append("w[0].x = b; b = w[0].y;")
    return "\n".join(lines + ["void main() {"] + body + ["}", ""])
