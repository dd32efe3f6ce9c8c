"""The statements that a pipeline of copies and waits adds to the tree, and their text in MLIR."""
from __future__ import annotations

import dataclasses

import as_mlir
import tree
from tree import Access, Array, Expression, Kernel, Listing, Space, Statement

WARP = 32
SHARED = "#gpu.address_space<workgroup>"


@dataclasses.dataclass(eq=False)
class Copy(Access):
    """A `cp.async` of `count` numbers, from `source[start]` on."""
    source: Array
    start: Expression
    count: int


@dataclasses.dataclass(eq=False)
class Commit(Statement):
    """Closes a group of an invocation's copies, or of its bulk stores."""
    is_bulk: bool = False


@dataclasses.dataclass(eq=False)
class Await(Statement):
    """Completes all groups but the newest `count`. Of a bulk store, that is only the reading."""
    count: int
    is_bulk: bool = False


@dataclasses.dataclass(eq=False)
class Named(Statement):
    """A warp arrives at a named barrier, whose phase takes `count` invocations."""
    id: Expression
    count: int
    waits: bool


@dataclasses.dataclass(eq=False)
class Mbarriers:
    name: str
    length: int


@dataclasses.dataclass(eq=False)
class MbarrierStep(Statement):
    mbarriers: Mbarriers
    slot: Expression


@dataclasses.dataclass(eq=False)
class Initialize(MbarrierStep):
    count: int


@dataclasses.dataclass(eq=False)
class Arrive(MbarrierStep):
    """The phase must first also get `count` more bytes."""
    count: int = 0


@dataclasses.dataclass(eq=False)
class Wait(MbarrierStep):
    """Waits until the current phase does not have this parity."""
    parity: Expression


@dataclasses.dataclass(eq=False)
class BulkLoad(MbarrierStep):
    """The TMA fills one row of a ring, and brings its bytes to the mbarrier."""
    ring: Array
    row: Expression
    start: Expression


@dataclasses.dataclass(eq=False)
class BulkStore(Statement):
    ring: Array
    row: Expression
    start: Expression


@dataclasses.dataclass(eq=False)
class ProxyFence(Statement):
    pass


def mbarriers_of(kernel: Kernel) -> list[Mbarriers]:
    return list(dict.fromkeys(s.mbarriers for s in tree.walk(kernel.body)
                              if isinstance(s, MbarrierStep)))


def mapped_rings_of(kernel: Kernel) -> list[Array]:
    """The rings that the TMA uses. Each has a tensor map of its own."""
    return list(dict.fromkeys(s.ring for s in tree.walk(kernel.body)
                              if isinstance(s, (BulkLoad, BulkStore))))


def type_of_mbarriers(mbarriers: Mbarriers) -> str:
    return f"!nvgpu.mbarrier.group<memorySpace = {SHARED}, num_barriers = {mbarriers.length}>"


def type_of_map(ring: Array) -> str:
    return (f"!nvgpu.tensormap.descriptor<tensor = memref<{ring.shape[1]}xi32, {SHARED}>, "
            "swizzle = none, l2promo = none, oob = zero, interleave = none>")


class PipelinePrinter(as_mlir.FunctionPrinter):
    def index(self, node: Expression | int) -> str:
        return self.cast(self.value(tree.lift(node)), self.type, "index")

    def row(self, s: BulkLoad | BulkStore) -> tuple[str, str]:
        """A view of the row, and its type."""
        width = s.ring.shape[1]
        view = f"memref<{width}xi32, strided<[1], offset: ?>, {SHARED}>"
        return self.define(f"memref.subview %{s.ring.name}[{self.index(s.row)}, 0] [1, {width}] "
                           f"[1, 1] : {as_mlir.type_of(s.ring)} to {view}"), view

    def statement(self, s: Statement) -> None:
        match s:
            case Copy():
                self.define(f"nvgpu.device_async_copy %{s.source.name}[{self.index(s.start)}], "
                            f"{self.element(s)}, {s.count} : {as_mlir.type_of(s.source)} to "
                            f"{as_mlir.type_of(s.array)}")
            case Commit(is_bulk=True):
                self.line("nvvm.cp.async.bulk.commit.group")
            case Await(is_bulk=True):
                self.line(f"nvvm.cp.async.bulk.wait_group {s.count} {{read}}")
            case Commit():
                # With no operand, its usual form would swallow the next line's result.
                self.values["token"] = self.define('"nvgpu.device_async_create_group"() : () -> '
                                                   "!nvgpu.device.async.token")
            case Await() if "token" in self.values:
                self.line(f"nvgpu.device_async_wait {self.values['token']} "
                          f"{{numGroups = {s.count} : i32}}")
            case Await():
                self.line(f"nvvm.cp.async.wait.group {s.count}")
            case Named():
                self.line(f"nvvm.barrier{'' if s.waits else '.arrive'} id = {self.word(s.id)} "
                          f"number_of_threads = {self.word(tree.lift(s.count))}")
            case MbarrierStep():
                self.mbarrier_step(s, f"%{s.mbarriers.name}[{self.index(s.slot)}]",
                                   type_of_mbarriers(s.mbarriers))
            case BulkStore():
                row, view = self.row(s)
                self.line(f"nvgpu.tma.async.store {row} to %map_{s.ring.name}"
                          f"[{self.index(s.start)}] : {view} -> {type_of_map(s.ring)}")
            case ProxyFence():
                self.line("nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, "
                          "space = #nvvm.shared_space<cta>}")
            case _:
                super().statement(s)

    def mbarrier_step(self, s: MbarrierStep, mbarrier: str, kind: str) -> None:
        match s:
            case Initialize():
                self.line(f"nvgpu.mbarrier.init {mbarrier}, {self.index(s.count)} : {kind}")
            case Arrive(count=0):
                self.define(f"nvgpu.mbarrier.arrive {mbarrier} : {kind} -> !nvgpu.mbarrier.token")
            case Arrive():
                self.line(f"nvgpu.mbarrier.arrive.expect_tx {mbarrier}, {self.index(s.count)} "
                          f": {kind}")
            case Wait():
                parity = self.value(tree.compare("ne", s.parity, 0))
                self.line(f"nvgpu.mbarrier.try_wait.parity {mbarrier}, {parity}, "
                          f"{self.index(100000)} : {kind}")
            case BulkLoad():
                row, view = self.row(s)
                self.line(f"nvgpu.tma.async.load %map_{s.ring.name}[{self.index(s.start)}], "
                          f"{mbarrier} to {row} : {type_of_map(s.ring)}, {kind} -> {view}")

    def entry_point(self) -> None:
        kernel, add = self.kernel, self.listing.add
        arguments = [as_mlir.declare(a) for a in kernel.arrays if a.space == Space.BUFFER]
        arguments.append('%n: i32 {gpu_validation.name = "n"}')
        arguments += [f"%map_{ring.name}: {type_of_map(ring)}" for ring in mapped_rings_of(kernel)]
        rings = [as_mlir.declare(a).replace("}", ", llvm.align = 128 : i64}")
                 for a in kernel.arrays if a.space == Space.WORKGROUP]
        add(1, f"gpu.func @{kernel.name}({', '.join(arguments)})")
        add(3, f"workgroup({', '.join(rings)})")
        add(3, f"kernel attributes {{known_block_size = array<i32: {kernel.width}, 1, 1>, "
               "known_grid_size = array<i32: 1, 1, 1>} {")
        for each in mbarriers_of(kernel):
            self.line(f"%{each.name} = nvgpu.mbarrier.create -> {type_of_mbarriers(each)}")
        self.block(kernel.body)
        add(2, "gpu.return")
        add(1, "}")


def write(kernel: Kernel) -> Listing:
    listing = Listing()
    listing.add(0, f'gpu.module @module_{kernel.name} [#nvvm.target<chip = "sm_90a", '
                   'features = "+ptx80">] {')
    PipelinePrinter(kernel, listing).entry_point()
    listing.add(0, "}")
    return listing
