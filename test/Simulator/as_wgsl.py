"""Prints a kernel in WGSL."""
from __future__ import annotations

import tree
from as_shader import ShaderPrinter
from tree import Array, Kernel, Listing, Space

BARRIERS = {Space.BUFFER: "storageBarrier();", Space.WORKGROUP: "workgroupBarrier();",
            Space.IMAGE: "textureBarrier();"}
SPACES = {Space.BUFFER: "<storage, read_write>", Space.WORKGROUP: "<workgroup>",
          Space.PRIVATE: "<private>", Space.IMAGE: ""}
# By the number of axes.
IMAGES = {1: "1d", 2: "2d", 3: "2d_array"}
# The builtin that gives each value, with its type and the component.
BUILTINS = {"x": ("local_invocation_id", "vec3u", ".x"),
            "y": ("local_invocation_id", "vec3u", ".y"),
            "global": ("global_invocation_id", "vec3u", ".x"),
            "group": ("workgroup_id", "vec3u", ".x"),
            "group_y": ("workgroup_id", "vec3u", ".y"),
            "groups": ("num_workgroups", "vec3u", ".x"),
            "groups_y": ("num_workgroups", "vec3u", ".y"),
            "lane": ("subgroup_invocation_id", "u32", ""),
            "lanes": ("subgroup_size", "u32", ""),
            "subgroup": ("subgroup_id", "u32", "")}


class WGSLPrinter(ShaderPrinter):
    types, suffix = ("u32", "i32"), "i"
    select, low_bits = "select({2}, {1}, {0})", "extractBits({}, 0u, {}u)"
    do_while = "loop {", "continuing {{ break if !{}; }} }}"
    float_type, from_bits, to_bits = "f32", "bitcast<f32>({})", "bitcast<u32>({})"

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel)
        self.atomics = tree.atomic_arrays_of(kernel.body)
        self.builtins: set[tuple[str, str]] = set()

    def given(self, name: str) -> str:
        if name == "width":
            return f"{self.kernel.width}u"
        builtin, kind, component = BUILTINS[name]
        self.builtins.add((builtin, kind))
        return builtin + component

    def declare(self, name: str, is_variable: bool) -> str:
        return f"{'var' if is_variable else 'let'} {name}"

    def barrier(self, barrier: tree.Barrier) -> str:
        return " ".join(BARRIERS[space] for space in barrier.orders)

    def length(self, length: tree.Length) -> str:
        array = length.array
        if array.space != Space.IMAGE:
            return f"arrayLength(&{array.name})"
        if length.axis == 2:
            return f"textureNumLayers({array.name})"
        component = "" if len(array.shape) == 1 else "." + "xy"[length.axis]
        return f"textureDimensions({array.name}){component}"

    def texel(self, access: tree.Access) -> str:
        x, *others = map(self.value, access.indices)
        return ", ".join([access.array.name, f"vec2({x}, {others[0]})" if others else x,
                          *others[1:]])

    def load(self, access: tree.Access) -> str:
        if access.array.space == Space.IMAGE:
            return f"textureLoad({self.texel(access)}).x"
        if access.array in self.atomics:
            return f"atomicLoad(&{self.element(access)})"
        return super().load(access)

    def store(self, access: tree.Access, value: str) -> str:
        if access.array.space == Space.IMAGE:
            return f"textureStore({self.texel(access)}, vec4u({value}));"
        if access.array in self.atomics:
            return f"atomicStore(&{self.element(access)}, {value});"
        return super().store(access, value)

    def add(self, access: tree.Access, value: str) -> str:
        return f"atomicAdd(&{self.element(access)}, {value})"

    def type_of(self, array: Array) -> str:
        if array.space == Space.IMAGE:
            return f"texture_storage_{IMAGES[len(array.shape)]}<r32uint, read_write>"
        element = "atomic<u32>" if array in self.atomics else self.types[array.has_sign]
        for extent in [] if array.is_scalar else reversed(array.shape):
            element = f"array<{element}, {extent}>" if array.is_sized else f"array<{element}>"
        return element

    def declarations(self) -> None:
        add = self.listing.add
        members = (f"{name}: {self.host_type(name)}" for name in self.kernel.host_values)
        add(0, f"struct Host {{ {', '.join(members)} }}")
        add(0, "@group(0) @binding(0) var<uniform> host: Host;")
        for binding, array in enumerate(tree.arrays_of(self.kernel.body), 1):
            place = f"@group(0) @binding({binding}) " if array.space.is_bound else ""
            space = SPACES[array.space]
            add(0, f"{place}var{space} {array.name}: {self.type_of(array)};")

    def shader(self) -> Listing:
        kernel, add, lines = self.kernel, self.listing.add, self.listing.lines
        number = self.types[self.is_signed]
        # This line and the entry point's are known only once the code has been printed.
        add(0, "")
        self.declarations()
        for call in tree.walk(kernel.body):
            if isinstance(call, tree.Call):
                parameters = ", ".join(f"{name}: {number}" for name in call.parameters)
                add(0, f"fn find_{call.name}({parameters}) -> {number} {{")
                self.block(call.body, 1)
                add(1, f"return {self.value(call.result)};")
                add(0, "}")
        add(0, f"@compute @workgroup_size({kernel.width}, {kernel.height})")
        head = len(lines)
        add(0, "")
        self.block(kernel.body, 1)
        add(0, "}")
        parameters = ", ".join(f"@builtin({name}) {name}: {kind}"
                               for name, kind in sorted(self.builtins))
        lines[head] = f"fn {kernel.name}({parameters}) {{"
        if "subgroup" in self.listing.text():
            lines[0] = "enable subgroups;"
        return self.listing


def write(kernel: Kernel) -> Listing:
    return WGSLPrinter(kernel).shader()
