"""Prints a kernel without helpers or polls in GLSL."""
from __future__ import annotations

import tree
from as_shader import ShaderPrinter
from tree import Kernel, Listing, Space

BUILTINS = {"x": "gl_LocalInvocationID.x", "y": "gl_LocalInvocationID.y",
            "width": "gl_WorkGroupSize.x", "global": "gl_GlobalInvocationID.x",
            "group": "gl_WorkGroupID.x", "group_y": "gl_WorkGroupID.y",
            "groups": "gl_NumWorkGroups.x", "groups_y": "gl_NumWorkGroups.y",
            "lane": "gl_SubgroupInvocationID", "lanes": "gl_SubgroupSize",
            "subgroup": "gl_SubgroupID"}
SUBGROUP_EXTENSIONS = ["arithmetic", "ballot", "shuffle", "shuffle_relative"]


class GLSLPrinter(ShaderPrinter):
    types, suffix = ("uint", "int"), ""
    select, low_bits, length = "({} ? {} : {})", "bitfieldExtract({}, 0, {})", "uint({}.length())"

    def given(self, name: str) -> str:
        return BUILTINS[name]

    def declare(self, name: str, is_variable: bool) -> str:
        return f"{self.types[self.is_signed]} {name}"

    def barrier(self, barrier: tree.Barrier) -> str:
        return ("memoryBarrierBuffer(); " if Space.BUFFER in barrier.orders else "") + "barrier();"

    def shader(self) -> Listing:
        kernel, add = self.kernel, self.listing.add
        add(0, "#version 450")
        for extension in SUBGROUP_EXTENSIONS:
            add(0, f"#extension GL_KHR_shader_subgroup_{extension} : enable")
        add(0, f"layout(local_size_x = {kernel.width}, local_size_y = {kernel.height}) in;")
        members = (f"{self.types[name == 'm']} {name};" for name in kernel.host_values)
        add(0, f"layout(push_constant) uniform Host {{ {' '.join(members)} }} host;")
        for binding, array in enumerate(tree.arrays_of(kernel.body), 1):
            extents = "".join(f"[{extent if array.is_sized else ''}]" for extent in array.shape)
            text = f"uint {array.name}{extents};"
            if array.space == Space.BUFFER:
                text = f"layout(binding = {binding}) coherent buffer Block{binding} {{ {text} }};"
            add(0, f"shared {text}" if array.space == Space.WORKGROUP else text)
        add(0, "void main() {")
        self.block(kernel.body, 1)
        add(0, "}")
        return self.listing


def write(kernel: Kernel) -> Listing:
    return GLSLPrinter(kernel).shader()
