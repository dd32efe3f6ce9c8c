//===- DataBlockTest.cpp - The layouts that readers give ------------------===//

#include "gpu-validation/Kernel/DataBlock.h"
#include "gpu-validation/Readers/WGSL/ReadWGSL.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

using namespace mlir::gpu_validation;

TEST(DataBlock, ShowsOffsetsStridesAndPadding) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  ParsedShaders parsed = cantFail(parseWGSL({R"(
    struct Marker { label: u32, place: vec3f }
    struct Scene { count: i32, turn: mat2x3f, markers: array<Marker> }
    @group(0) @binding(2) var<storage, read_write> scene: Scene;
    @compute @workgroup_size(1) fn main() { scene.count = 1; })",
                                             "scene.wgsl"}));
  ShaderFile file = cantFail(parsed({}, context));
  std::vector<const DataBlock *> blocks = getBlocks(file.kernels.front());
  ASSERT_EQ(blocks.size(), 1U);
  EXPECT_EQ(blocks[0]->name, "scene");
  EXPECT_EQ(blocks[0]->kind, DataBlock::Kind::Storage);
  EXPECT_EQ(blocks[0]->binding, std::pair(0U, 2U));
  EXPECT_EQ(llvm::join(describeLayout(*blocks[0]), "\n"),
            R"(bytes 0 to 3: count, i32
bytes 4 to 15: padding
bytes 16 to 47: turn, array<vec3<f32>, 2> with a stride of 16
  bytes 0 to 11: vec3<f32>
  bytes 12 to 15: padding
bytes from 48: markers, array<struct> with a stride of 32
  bytes 0 to 3: label, u32
  bytes 4 to 15: padding
  bytes 16 to 27: place, vec3<f32>
  bytes 28 to 31: padding)");
}
