"""Prints a kernel without helpers or polls in GLSL."""
from __future__ import annotations

import tree
from as_shader import ShaderPrinter
from tree import Array, Kernel, Listing, Space

BUILTINS = {"x": "gl_LocalInvocationID.x", "y": "gl_LocalInvocationID.y",
            "width": "gl_WorkGroupSize.x", "global": "gl_GlobalInvocationID.x",
            "group": "gl_WorkGroupID.x", "group_y": "gl_WorkGroupID.y",
            "groups": "gl_NumWorkGroups.x", "groups_y": "gl_NumWorkGroups.y",
            "lane": "gl_SubgroupInvocationID", "lanes": "gl_SubgroupSize",
            "subgroup": "gl_SubgroupID"}
SUBGROUP_EXTENSIONS = ["arithmetic", "ballot", "shuffle", "shuffle_relative"]
ADDRESS_EXTENSIONS = ["buffer_reference", "shader_explicit_arithmetic_types_int64"]
FENCES = {Space.BUFFER: "memoryBarrierBuffer(); ", Space.IMAGE: "memoryBarrierImage(); "}
# By the number of axes: an image's type, and that of its coordinates.
IMAGES = {1: ("uimageBuffer", "int"), 2: ("uimage2D", "ivec2"), 3: ("uimage2DArray", "ivec3")}
MULHI = "uint mulhi(uint a, uint b) { uint high, low; umulExtended(a, b, high, low); return high; }"


class GLSLPrinter(ShaderPrinter):
    types, suffix = ("uint", "int"), ""
    select, low_bits = "({} ? {} : {})", "bitfieldExtract({}, 0, {})"
    do_while = "do {", "}} while {};"
    float_type, from_bits, to_bits = "float", "uintBitsToFloat({})", "floatBitsToUint({})"

    def given(self, name: str) -> str:
        return BUILTINS[name]

    def declare(self, name: str, is_variable: bool) -> str:
        return f"{self.types[self.is_signed]} {name}"

    def barrier(self, barrier: tree.Barrier) -> str:
        return "".join(FENCES.get(space, "") for space in barrier.orders) + "barrier();"

    def length(self, length: tree.Length) -> str:
        if length.array.space == Space.IMAGE:
            return f"uint(imageSize({length.array.name}).{'xyz'[length.axis]})"
        if length.array.descriptors:
            return f"uint({length.array.name}[{length.axis}].at.length())"
        return f"uint({length.array.name}.length())"

    def element(self, access: tree.Access) -> str:
        array, name = access.array, access.array.name
        if array.space == Space.IMAGE:
            coordinates = ", ".join(self.value(index, True) for index in access.indices)
            return f"{name}, {IMAGES[len(array.shape)][1]}({coordinates})"
        if array.descriptors:
            which, index = map(self.value, access.indices)
            is_constant = isinstance(access.indices[0], tree.Constant)
            return f"{name}[{which if is_constant else f'nonuniformEXT({which})'}].at[{index}]"
        if array.counts_bytes:
            return f"To_{name}(host.{name} + {self.value(access.indices[0], False)}).at"
        if array.alignment:
            return f"host.{name}.at[{self.value(access.indices[0])}]"
        return super().element(access)

    def load(self, access: tree.Access) -> str:
        if access.array.space == Space.IMAGE:
            return f"imageLoad({self.element(access)}).x"
        return super().load(access)

    def store(self, access: tree.Access, value: str) -> str:
        if access.array.space == Space.IMAGE:
            return f"imageStore({self.element(access)}, uvec4({value}));"
        return super().store(access, value)

    def add(self, access: tree.Access, value: str) -> str:
        if access.array.space == Space.IMAGE:
            return f"imageAtomicAdd({self.element(access)}, {value})"
        return super().add(access, value)

    def declaration(self, array: Array, binding: int) -> str:
        if array.space == Space.IMAGE:
            return (f"layout(binding = {binding}, r32ui) coherent uniform "
                    f"{IMAGES[len(array.shape)][0]} {array.name};")
        if array.alignment:
            return (f"layout(buffer_reference, buffer_reference_align = {array.alignment}) "
                    f"coherent buffer To_{array.name} "
                    f"{{ uint at{'' if array.counts_bytes else '[]'}; }};")
        if array.descriptors:
            length, count = (each.shape[0] if each.is_sized else ""
                             for each in (array.descriptors[0], array))
            return (f"layout(binding = {binding}) coherent buffer Block{binding} "
                    f"{{ uint at[{length}]; }} {array.name}[{count}];")
        extents = "".join(f"[{extent if array.is_sized else ''}]" for extent in array.shape)
        text = f"{self.types[array.has_sign]} {array.name}{'' if array.is_scalar else extents};"
        if array.space == Space.BUFFER:
            return f"layout(binding = {binding}) coherent buffer Block{binding} {{ {text} }};"
        return f"shared {text}" if array.space == Space.WORKGROUP else text

    def shader(self) -> Listing:
        kernel, add = self.kernel, self.listing.add
        add(0, "#version 450")
        for extension in SUBGROUP_EXTENSIONS:
            add(0, f"#extension GL_KHR_shader_subgroup_{extension} : enable")
        arrays = tree.arrays_of(kernel.body)
        addressed = [array for array in arrays if array.alignment]
        for extension in ADDRESS_EXTENSIONS if addressed else []:
            add(0, f"#extension GL_EXT_{extension} : require")
        if any(array.descriptors for array in arrays):
            add(0, "#extension GL_EXT_nonuniform_qualifier : require")
        add(0, f"layout(local_size_x = {kernel.width}, local_size_y = {kernel.height}) in;")
        for binding, array in enumerate(arrays, 1):
            add(0, self.declaration(array, binding))
        members = [f"{self.host_type(name)} {name};" for name in kernel.host_values]
        members += [f"{'uint64_t' if a.counts_bytes else 'To_' + a.name} {a.name};"
                    for a in addressed]
        add(0, f"layout(push_constant) uniform Host {{ {' '.join(members)} }} host;")
        if "multiplier" in kernel.host_values:
            add(0, MULHI)
        add(0, "void main() {")
        self.block(kernel.body, 1)
        add(0, "}")
        return self.listing


def write(kernel: Kernel) -> Listing:
    return GLSLPrinter(kernel).shader()
