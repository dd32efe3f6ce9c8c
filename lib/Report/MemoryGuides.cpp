//===- MemoryGuides.cpp - Guides to the rules of the memory family --------===//

#include "Guides.h"

using namespace mlir::gpu_validation;

static constexpr RuleGuide memoryGuides[] = {
    {Rule::DataRace, R"(
Two invocations race if they use the same memory, at least one of them writes
it, and nothing puts one access before the other. Within a workgroup, a barrier
orders accesses if it waits for the whole workgroup and covers that kind of
memory. A fence does not, and neither does being in the same subgroup. No barrier
orders two workgroups, so they must use separate parts of a buffer, or atomics.
An atomic hands other memory to a workgroup only if that memory is coherent, with
a fence before the atomic and one after it. Images count as buffers do.

The finding names both invocations, both accesses and the element. It is only a
warning if all the writers store the same value.)",
     "", R"(
gpu.module @m {
  gpu.func @k(%out: memref<64xindex>)
      workgroup(%tile: memref<64xindex, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>,
                  known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    memref.store %id, %tile[%id] : memref<64xindex, #gpu.address_space<workgroup>>
    // Nothing waits for the stores.
    %last = arith.constant 63 : index
    %mirror = arith.subi %last, %id : index
    %value = memref.load %tile[%mirror] : memref<64xindex, #gpu.address_space<workgroup>>
    memref.store %value, %out[%id] : memref<64xindex>
    gpu.return
  }
})",
     "// Nothing waits for the stores.", "gpu.barrier"},

    {Rule::OutOfBounds, R"(
Each index must be below the extent of its array, and each access must lie
within its buffer. The finding names the invocation, the index and the extent.

Where the answer depends on a number that the host chooses, such as the size of
a buffer, there is no finding, and the report lists a condition that the host
must keep. State the number with `--assume`, `--buffer-size` or `--groups` to
have the condition checked. An access may pass the edge of an image if the host
makes it robust.)",
     "--groups=4 --buffer-size=out=1020", R"(
gpu.module @m {
  gpu.func @k(%out: memref<?xf32> {gpu_validation.name = "out"}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.global_id x
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %out[%id] : memref<?xf32>
    gpu.return
  }
})",
     "1020", "1024"},

    {Rule::UninitializedRead, R"(
Workgroup and private memory hold arbitrary values until they are written. It is
an error if such a value reaches a store to a buffer, an address or a branch.
WGSL fills both kinds of memory with zeros, so the rule does not arise there.)",
     "", R"(
gpu.module @m {
  gpu.func @k(%out: memref<64xindex>)
      workgroup(%tile: memref<128xindex, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>,
                  known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    memref.store %id, %tile[%id] : memref<128xindex, #gpu.address_space<workgroup>>
    gpu.barrier
    %slot = arith.constant 64 : index
    %value = memref.load %tile[%slot] : memref<128xindex, #gpu.address_space<workgroup>>
    memref.store %value, %out[%id] : memref<64xindex>
    gpu.return
  }
})",
     "constant 64", "constant 63"},

    {Rule::IndexOverflow, R"(
Addresses are computed with 32 bits, and so is MLIR's `index`. The rule reports
arithmetic for an address that wraps around within the stated launch, since the
access then goes to another element than the source means. A hash that wraps on
purpose, and is then masked, is fine.)",
     "--groups=65535", R"(
gpu.module @m {
  gpu.func @k(%out: memref<?xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.global_id x
    %pitch = arith.constant 4096 : index
    %start = arith.muli %id, %pitch : index
    %zero = arith.constant 0 : i32
    memref.store %zero, %out[%start] : memref<?xi32>
    gpu.return
  }
})",
     "65535", "64"},

    {Rule::SpinWait, R"(
No device promises to run one workgroup while another waits for it, so a loop
that only another workgroup can end may never end. Split the work into two
dispatches, or give the loop a fallback after some number of tries. A
compare-and-exchange loop is fine, since one of its contenders always succeeds.)",
     "--groups=4096", R"(
gpu.module @m {
  gpu.func @k(%flags: memref<4097xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %group = gpu.block_id x
    %c1 = arith.constant 1 : index
    %next = arith.addi %group, %c1 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    scf.while : () -> () {
      %flag = memref.atomic_rmw addi %zero, %flags[%group] : (i32, memref<4097xi32>) -> i32
      %again = arith.cmpi eq, %flag, %zero : i32
      scf.condition(%again)
    } do {
      scf.yield
    }
    %old = memref.atomic_rmw addi %one, %flags[%next] : (i32, memref<4097xi32>) -> i32
    gpu.return
  }
})",
     "arith.cmpi eq, %flag, %zero : i32", "arith.constant false"},

    {Rule::Deadlock, R"(
A phase of a named barrier or of an mbarrier ends when enough invocations have
arrived, and when the copies have brought all the bytes that it expects. If
either number is never reached, those who wait for the phase wait forever. Make
the barrier's count that of the invocations that really arrive.)",
     "", R"(
gpu.module @m [#nvvm.target<chip = "sm_80">] {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = arith.constant 1 : i32
    %count = arith.constant 128 : i32
    nvvm.barrier id = %id number_of_threads = %count
    gpu.return
  }
})",
     "128 : i32", "64 : i32"},

    {Rule::InactiveLane, R"(
A shuffle gives an undefined value if the lane that it reads has returned, or is
on another side of a branch. It is a fault if that value is used. A cooperative
matrix operation is undefined unless all the invocations of its scope run it.

Let every lane take part, and give those that have no work a neutral value.)",
     "--device=nvidia-rtx5090", R"(
gpu.module @m {
  gpu.func @k(%out: memref<32xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>,
                  known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %count = arith.constant 20 : index
    %offset = arith.constant 16 : i32
    %width = arith.constant 32 : i32
    %hasWork = arith.cmpi ult, %id, %count : index
    scf.if %hasWork {
      %own = arith.index_cast %id : index to i32
      %other, %valid = gpu.shuffle xor %own, %offset, %width : i32
      memref.store %other, %out[%id] : memref<32xi32>
    }
    gpu.return
  }
})",
     "20 : index", "32 : index"},

    {Rule::NegativeRemainder, R"(
In SPIR-V for Vulkan, a signed remainder is undefined if either operand is
negative, unless the device has `maintenance8`. GLSL's and HLSL's `%` are that
instruction. WGSL defines the case, and so does the code that `compile` writes.

Add the divisor first, as in `(i - 1 + n) % n`, or use unsigned numbers.)",
     "", R"(
gpu.module @m {
  gpu.func @k(%out: memref<64xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>,
                  known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %own = arith.index_cast %id : index to i32
    %step = arith.constant -1 : i32
    %size = arith.constant 64 : i32
    %before = arith.addi %own, %step : i32
    %left = spirv.SMod %before, %size : i32
    memref.store %left, %out[%id] : memref<64xi32>
    gpu.return
  }
})",
     "-1 : i32", "63 : i32"},

    {Rule::MisalignedAccess, R"(
Each access through a device address claims an alignment, and is undefined if
the address lacks it. GLSL claims 16 bytes unless `buffer_reference_align` says
otherwise. The alignment of the host's own address is a condition.)",
     "--device=nvidia-rtx5090", R"(
#version 460
#pragma shader_stage(compute)
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 16) buffer Cell { uint value; };
layout(push_constant) uniform Job { uint64_t base; };
void main() { Cell(base + 4 * gl_GlobalInvocationID.x).value = 1; })",
     "align = 16", "align = 4", "glsl"},

    {Rule::UnorderedAtomic, R"(
Atomics never race. But if one invocation clears or reads a counter while another
of its workgroup adds to it, the result depends on which comes first. Put a
barrier between the two. A load in a loop that waits is not reported, nor is one
that only decides whether to update.)",
     "--device=webgpu", R"(
@group(0) @binding(0) var<storage, read_write> totals: array<u32, 64>;
var<workgroup> total: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32) {
  atomicAdd(&total, id);
  // Nothing waits for the sums.
  totals[id] = atomicLoad(&total);
})",
     "// Nothing waits for the sums.", "workgroupBarrier();", "wgsl"},

    {Rule::UncheckedExchange, R"(
WGSL's `atomicCompareExchangeWeak` may fail although the old value is the
expected one. Test its `exchanged` member, and try again if that is false.)",
     "--device=webgpu", R"(
@group(0) @binding(0) var<storage, read_write> product: atomic<u32>;

@compute @workgroup_size(64)
fn main() {
  loop {
    let seen = atomicLoad(&product);
    let attempt = atomicCompareExchangeWeak(&product, seen, 3 * seen);
    if (attempt.old_value == seen) { break; }
  }
})",
     "attempt.old_value == seen", "attempt.exchanged", "wgsl"},

    {Rule::UnreadCode, R"(
Part of a compute kernel was not read: an op whose effects are not known, inline
assembly, or a function with no body. That code may race, overrun or hold a
barrier, so the verdict is undecided, and the finding names the op.

Say what an op of your own does with `--describe-op`. To accept the code as it
is, use `--silence=unread-code`; the properties that it could break stay
unproved.)",
     "--device=sm_80", R"(
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    llvm.inline_asm has_side_effects "call helper;", "" : () -> ()
    gpu.return
  }
})",
     "call helper;", "bar.sync 0;"},

    {Rule::Unproved, R"(
This rule is raised only with `--prove`. Each property that could be neither
proved nor refuted is then an undecided warning, which says what stands in the
way. Each condition that the host must keep is a remark. docs/memory.md explains
the properties.)",
     "--prove", R"(
gpu.module @m {
  gpu.func @k(%targets: memref<64xindex>, %out: memref<64xindex>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>,
                  known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %target = memref.load %targets[%id] : memref<64xindex>
    memref.store %id, %targets[%id] : memref<64xindex>
    memref.store %id, %out[%target] : memref<64xindex>
    gpu.return
  }
})",
     "%id, %out[%target]", "%target, %out[%id]"},
};

llvm::ArrayRef<RuleGuide> mlir::gpu_validation::getMemoryGuides() {
  return memoryGuides;
}
