"""Generates shaders of every stage that stand on or just past the limits of a device."""
from __future__ import annotations

import dataclasses
import random
from typing import Any, Callable

MESH = "#extension GL_EXT_mesh_shader : require\n"
PLAIN_VERTEX = "void main() { gl_Position = vec4(0); }"
# Each is a type, the locations that it takes, and a value.
VARYINGS = [("vec4", 1, "vec4(1)"), ("mat2x4", 2, "mat2x4(1)"), ("mat4", 4, "mat4(1)")]
# glslang has limits of its own, which must not get in the way.
RAISED_LIMITS = {"MinProgramTexelOffset": -1000, "MaxProgramTexelOffset": 1000,
                 "MaxMeshOutputVerticesEXT": 9999, "MaxMeshOutputPrimitivesEXT": 9999,
                 **{f"Max{stage}WorkGroupSize{axis}_EXT": 9999
                    for stage in ("Mesh", "Task") for axis in "XYZ"}}


@dataclasses.dataclass
class Pipeline:
    """The GLSL of each stage by glslang's name for it, without the version."""

    stages: dict[str, str]
    # More arguments of vulkan-runner.
    job: list[str] = dataclasses.field(default_factory=list)
    topic: str = ""


def write_mesh(size: list[int], declarations: str = "", body: str = "", vertices: int = 3,
               primitives: int = 1) -> str:
    return (f"{MESH}{write_size(size)}\n"
            f"layout(triangles, max_vertices = {vertices}, max_primitives = {primitives}) out;\n"
            f"{declarations}\nvoid main() {{ SetMeshOutputsEXT(3, 1); {body} }}")


def write_task(size: list[int], declarations: str = "", body: str = "") -> str:
    return (f"{MESH}{write_size(size)}\n{declarations}\n"
            f"void main() {{ {body} EmitMeshTasksEXT(1, 1, 1); }}")


def write_size(size: list[int]) -> str:
    axes = ", ".join(f"local_size_{axis} = {length}" for axis, length in zip("xyz", size))
    return f"layout({axes}) in;"


class StageGenerator:
    """Each `near_` method gives a pipeline on one side or the other of one limit."""

    def __init__(self, seed: int, device: dict[str, Any]) -> None:
        self.random = random.Random(seed)
        self.device = device

    def around(self, limit: int) -> int:
        return limit + self.random.choice([-1, 0, 0, 1, 1, 2])

    def place_varying(self, limit: str) -> tuple[str, str, str]:
        """A layout, a type and a value, for a variable that ends near the limit."""
        type_name, count, value = self.random.choice(VARYINGS)
        location = self.around(self.device[limit] // 4) - count
        return f"layout(location = {location})", type_name, value

    def near_vertex_inputs(self) -> Pipeline:
        location = self.around(self.device["maxVertexInputAttributes"]) - 1
        source = f"layout(location = {location}) in vec4 p;\nvoid main() {{ gl_Position = p; }}"
        return Pipeline({"vert": source}, [f"--attribute={location}"])

    def near_varyings(self) -> Pipeline:
        layout, name, value = self.place_varying("maxVertexOutputComponents")
        stages = {"vert": f"{layout} out {name} v;\nvoid main() {{ v = {value}; }}"}
        if self.random.random() < 0.5:
            stages["frag"] = (f"{layout} in {name} v;\n"
                              f"void main() {{ if (v == {value}) discard; }}")
        return Pipeline(stages)

    def near_geometry_outputs(self) -> Pipeline:
        layout, name, value = self.place_varying("maxGeometryOutputComponents")
        return Pipeline({"vert": PLAIN_VERTEX, "geom": (
            f"layout(triangles) in;\nlayout(points, max_vertices = 1) out;\n{layout} out {name} v;"
            f"\nvoid main() {{ v = {value}; gl_PointSize = 1; EmitVertex(); }}")})

    def near_tessellation_outputs(self) -> Pipeline:
        layout, name, value = self.place_varying("maxTessellationControlPerVertexOutputComponents")
        return Pipeline({
            "vert": PLAIN_VERTEX,
            "tesc": (f"layout(vertices = 3) out;\n{layout} out {name} v[];\n"
                     f"void main() {{ v[gl_InvocationID] = {value}; }}"),
            "tese": "layout(triangles) in;\n" + PLAIN_VERTEX})

    def near_colour_outputs(self) -> Pipeline:
        location = self.around(self.device["maxFragmentOutputAttachments"]) - 1
        return Pipeline({"vert": PLAIN_VERTEX, "frag": (
            f"layout(location = {location}) out vec4 c;\nvoid main() {{ c = vec4(1); }}")})

    def near_input_attachments(self) -> Pipeline:
        count = self.around(min(self.device["maxPerStageDescriptorInputAttachments"], 64))
        source = ("layout(binding = 0, input_attachment_index = 0)\n"
                  f"uniform subpassInput a[{count}];\n"
                  "void main() { if (subpassLoad(a[0]).x > 0) discard; }")
        return Pipeline({"frag": source}, [f"--attachments=0,{count}", "--layout-only"])

    def sample(self, call: str, lowest: str, highest: str) -> Pipeline:
        offset = self.random.choice([-self.around(-self.device[lowest]),
                                     self.around(self.device[highest])])
        axes = self.random.sample([offset, 0], 2)
        source = ("layout(binding = 0) uniform sampler2D t;\n"
                  "layout(binding = 1) buffer B { vec4 b; };\n"
                  f"void main() {{ b = {call}, ivec2({axes[0]}, {axes[1]})); }}")
        return Pipeline({"comp": source}, ["--textures=0,1", "--scratch=0,1,16"])

    def near_texel_offset(self) -> Pipeline:
        call = self.random.choice(["textureLodOffset(t, b.xy, 0",
                                   "textureGradOffset(t, b.xy, b.xy, b.zw"])
        return self.sample(call, "minTexelOffset", "maxTexelOffset")

    def near_gather_offset(self) -> Pipeline:
        return self.sample("textureGatherOffset(t, b.xy", "minTexelGatherOffset",
                           "maxTexelGatherOffset")

    def near_unused_memory(self) -> Pipeline:
        length = self.around(self.device["maxComputeSharedMemorySize"] // 4)
        return Pipeline({"comp": f"shared float spare[{length}];\nvoid main() {{}}"})

    def near_subgroups_in_a_vertex_shader(self) -> Pipeline:
        value = self.random.choice(["gl_SubgroupSize", "subgroupElect()"])
        return Pipeline({"vert": "#extension GL_KHR_shader_subgroup_basic : require\n"
                                 f"void main() {{ gl_Position = vec4({value}); }}"})

    def choose_size(self, stage: str) -> list[int]:
        size = [1, 1, 1]
        axis = self.random.randrange(3)
        size[axis] = self.around(self.device[f"max{stage}WorkGroupSize"][axis])
        if self.random.random() < 0.5:
            size = [self.around(self.device[f"max{stage}WorkGroupInvocations"] // 8), 4, 2]
        return size

    def near_mesh_size(self) -> Pipeline:
        return Pipeline({"mesh": write_mesh(self.choose_size("Mesh"))})

    def near_task_size(self) -> Pipeline:
        return Pipeline({"task": write_task(self.choose_size("Task")), "mesh": write_mesh([1])})

    def near_mesh_memory(self) -> Pipeline:
        length = self.around(self.device["maxMeshSharedMemorySize"] // 4)
        return Pipeline({"mesh": write_mesh([1], f"shared float w[{length}];", "w[0] = 1;")})

    def near_task_memory(self) -> Pipeline:
        limit, storage = self.random.choice([("maxTaskSharedMemorySize", "shared"),
                                             ("maxTaskPayloadSize", "taskPayloadSharedEXT")])
        variable = f"{storage} float w[{self.around(self.device[limit] // 4)}];"
        return Pipeline({"task": write_task([1], variable, "w[0] = 1;"), "mesh": write_mesh([1])})

    def near_mesh_outputs(self) -> Pipeline:
        counts = [3, 1]
        which = self.random.randrange(2)
        limit = ("maxMeshOutputVertices", "maxMeshOutputPrimitives")[which]
        counts[which] = self.around(self.device[limit])
        return Pipeline({"mesh": write_mesh([1], "", "", *counts)})

    def generate(self, index: int) -> Pipeline:
        """Every topic that the device has takes its turn."""
        turns: list[Callable[[], Pipeline]] = [
            self.near_vertex_inputs, self.near_varyings, self.near_geometry_outputs,
            self.near_tessellation_outputs, self.near_colour_outputs, self.near_input_attachments,
            self.near_texel_offset, self.near_gather_offset, self.near_unused_memory,
            self.near_subgroups_in_a_vertex_shader]
        if self.device["VK_EXT_mesh_shader"]:
            turns += [self.near_mesh_size, self.near_task_size, self.near_mesh_memory,
                      self.near_task_memory, self.near_mesh_outputs]
        step = turns[index % len(turns)]
        topic = step.__name__.removeprefix("near_").replace("_", " ")
        return dataclasses.replace(step(), topic=topic)
