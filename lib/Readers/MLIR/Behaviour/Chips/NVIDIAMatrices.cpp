//===- NVIDIAMatrices.cpp - ldmatrix, wmma and wgmma ----------------------===//

#include "Chips.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Position;
using program::Queue;
using program::Scope;
using readers::Scalars;
using AccessKind = program::Access::Kind;
using Place = Pointers::Place;

/// Matrices move in rows of this many bytes, and eight rows make a tile.
static constexpr uint32_t rowBytes = 16, tileRows = 8;
static constexpr uint32_t warpLanes = 32;

//===----------------------------------------------------------------------===//
// ldmatrix, stmatrix and wmma
//===----------------------------------------------------------------------===//

/// The warp meets for the op, but no document says that this orders its
/// accesses.
void gpu_validation::moveTiles(KernelReader &reader, Operation *op,
                               const Place &row, uint64_t tiles,
                               AccessKind kind, ValueRange stored) {
  program::Builder &builder = reader.builder;
  program::Barrier meeting{Scope::Subgroup,
                           {},
                           Scope::Subgroup,
                           ("'" + op->getName().getStringRef() + "'").str()};
  meeting.mayOrder = sharedMemory;
  builder.cooperate(Scope::Subgroup);
  builder.barrier(meeting);
  program::Access form{kind};
  form.alignmentBytes = rowBytes;
  NodeId namesRow = readers::combineWith(
      builder, Opcode::LessU, builder.position(Position::Lane),
      std::min<uint64_t>(tiles * tileRows, warpLanes));
  // A row holds the values of several lanes.
  Scalars values;
  if (!stored.empty())
    values = {builder.add(Opcode::Unknown, 32,
                          readers::blend(builder, reader.getInputs(stored)))};
  defineUnknown(reader, op, readIf(reader, namesRow, builder.constant(0), [&] {
                  return Scalars{builder.add(
                      Opcode::Unknown, 32,
                      readers::blend(builder, accessBytes(reader, row, rowBytes,
                                                          form, values)))};
                }));
  builder.barrier(meeting);
}

static void readMemRefTiles(KernelReader &reader, nvgpu::LdMatrixOp op) {
  if (!hasWholeBytes(op.getSrcMemref()))
    return reader.skipOp(op);
  const MemRefView &view = reader.getView(op.getSrcMemref());
  moveTiles(
      reader, op,
      reader.pointers.locate(view, reader.getIndices(op.getIndices()),
                             llvm::divideCeil(rowBytes, view.elementBytes)),
      op.getNumTiles(), AccessKind::Read, {});
}

template <typename Op>
static void movePointedTiles(KernelReader &reader, Op op, uint64_t tiles,
                             AccessKind kind, ValueRange stored) {
  if (op.getEltType() != NVVM::LdStMatrixEltType::B16)
    return reader.skipOp(op);
  moveTiles(reader, op, reader.pointers.locate(op.getPtr()), tiles, kind,
            stored);
}

/// Stores `value`, or loads a fragment if that is none.
template <typename Op>
static void moveFragment(KernelReader &reader, Op op, uint64_t rows,
                         uint64_t columns, NodeId value) {
  using Types = NVVM::MMATypes;
  program::Builder &builder = reader.builder;
  unsigned width = 0;
  for (auto [type, bits] :
       {std::pair(Types::s8, 8), std::pair(Types::u8, 8),
        std::pair(Types::f16, 16), std::pair(Types::bf16, 16),
        std::pair(Types::f32, 32), std::pair(Types::tf32, 32),
        std::pair(Types::s32, 32), std::pair(Types::f64, 64)})
    if (type == op.getEltype())
      width = bits;
  if (width == 0)
    return reader.skipOp(op);
  const readers::DataType &element =
      reader.getType(IntegerType::get(op.getContext(), width));
  const readers::DataType &matrix =
      reader.types.addSharedMatrix(element, rows, columns);
  Place place = reader.pointers.locate(op.getPtr())
                    .after({builder.constant(0), noNode,
                            builder.constant(element.bytes)});
  uint8_t widths[] = {32};
  Scalars read = reader.pointers.reach(
      place, widths, [&](const readers::Reference &start) {
        readers::MatrixAddress address{start};
        address.start.type = &element;
        address.steppedIndex = address.spannedIndex =
            start.address.path.size() - 1;
        address.step = reader.getScalar(op.getStride());
        address.isColumnMajor = op.getLayout() == NVVM::MMALayout::col;
        return Scalars{
            readers::accessMatrix(builder, matrix, std::move(address), value)};
      });
  defineUnknown(reader, op, read);
}

//===----------------------------------------------------------------------===//
// The products of a warpgroup, in the nvgpu dialect
//===----------------------------------------------------------------------===//

static void gatherWarpgroup(KernelReader &reader) {
  reader.builder.cooperate(Scope::Subgroup);
  reader.builder.cooperate(Scope::Workgroup,
                           reader.builder.constant(4 * warpLanes));
}

static void readProduct(KernelReader &reader, nvgpu::WarpgroupMmaOp op) {
  SmallVector<std::pair<const MemRefView *, uint64_t>, 2> tiles;
  for (auto descriptor : {op.getDescriptorA(), op.getDescriptorB()}) {
    const MemRefView *view = reader.get(descriptor).view;
    MemRefType type = descriptor.getType().getTensor();
    std::optional<int64_t> count =
        getSpan(MemRefType::get(type.getShape(), type.getElementType()));
    if (!view || !count)
      return reader.skipOp(op);
    tiles.emplace_back(
        view, llvm::SaturatingMultiply<uint64_t>(*count, view->elementBytes));
  }
  gatherWarpgroup(reader);
  for (auto [view, bytes] : tiles)
    accessBytes(reader, reader.pointers.locateRun(*view), bytes,
                getQueuedForm(AccessKind::Read, Queue::Products));
  reader.builder.sync({program::Sync::Kind::Commit, Queue::Products});
  await(reader, Queue::Products, op.getWaitGroup());
  defineUnknown(reader, op, reader.getScalars(op.getMatrixC()));
}

/// Lowering gives each warp 16 rows of every 64, and each lane two neighbours
/// in every eighth row and column (PTX ISA, "Register Fragments" of wgmma).
static void readProductStore(KernelReader &reader,
                             nvgpu::WarpgroupMmaStoreOp op) {
  constexpr int64_t maxSide = 256;
  program::Builder &builder = reader.builder;
  VectorType type = op.getMatrixD().getType().getFragmented();
  if (type.getRank() != 2 || type.getDimSize(0) > 2 * maxSide ||
      type.getDimSize(1) > maxSide ||
      op.getDstMemref().getType().getRank() != 2 ||
      !op.getDstMemref().getType().getElementType().isF32())
    return reader.skipOp(op);
  // The assembler was seen to wait before it used a result that was in flight.
  await(reader, Queue::Products, 0, /*isPromised=*/false);
  auto with = [&](Opcode opcode, NodeId left, uint64_t right) {
    return readers::combineWith(builder, opcode, left, right);
  };
  NodeId id = builder.position(Position::LocalX);
  NodeId firstRow = builder.binary(
      Opcode::Add, with(Opcode::Mul, with(Opcode::DivU, id, warpLanes), 16),
      with(Opcode::DivU, with(Opcode::RemU, id, warpLanes), 4));
  NodeId firstColumn = with(Opcode::Mul, with(Opcode::RemU, id, 4), 2);
  NodeId value =
      builder.add(Opcode::Unknown, 32, reader.getScalars(op.getMatrixD()));
  for (int64_t band = 0; band < type.getDimSize(0); band += 64)
    for (int64_t row : {band, band + 8})
      for (int64_t column = 0; column < type.getDimSize(1); column += 8)
        reader.access(op.getDstMemref(),
                      {with(Opcode::Add, firstRow, row),
                       with(Opcode::Add, firstColumn, column)},
                      {AccessKind::Write}, value, /*count=*/2);
}

//===----------------------------------------------------------------------===//
// The same in the nvvm dialect
//===----------------------------------------------------------------------===//

namespace {
/// The fields of a descriptor, in bytes (PTX ISA, "Matrix Descriptor Format").
struct TileDescriptor {
  Value pointer;
  uint64_t start, leading, stride;
  /// The length of the rows whose pieces are swizzled, or of one piece.
  uint64_t lineBytes;
};
} // namespace

/// Takes apart `constant + (address >> 4)`, of which 14 bits hold the address.
static std::optional<TileDescriptor> decodeDescriptor(KernelReader &reader,
                                                      Value value) {
  auto getBits = [&](Value operand) {
    return reader.builder.getLiteral(reader.getScalar(operand));
  };
  // Moves `value` to the other operand of an `Op` whose constant is `bits`.
  auto peel = [&](auto kind, uint64_t bits) {
    auto op = value.getDefiningOp<decltype(kind)>();
    if (!op || getBits(op.getRhs()) != bits)
      return false;
    value = op.getLhs();
    return true;
  };
  uint64_t constant = 0;
  while (isa_and_present<LLVM::AddOp, LLVM::OrOp>(value.getDefiningOp())) {
    Operation *op = value.getDefiningOp();
    bool isFirst = getBits(op->getOperand(0)).has_value();
    std::optional<uint64_t> bits = getBits(op->getOperand(!isFirst));
    if (!bits || (isa<LLVM::OrOp>(op) && (*bits & (constant | 0xffff)) != 0))
      return std::nullopt;
    constant += *bits;
    value = op->getOperand(isFirst);
  }
  peel(LLVM::ShlOp(), 0);
  bool isMasked = peel(LLVM::AndOp(), 0x3fff);
  if (!(peel(LLVM::LShrOp(), 50) && peel(LLVM::ShlOp(), 46)) &&
      !(peel(LLVM::LShrOp(), 4) && (isMasked || peel(LLVM::AndOp(), 0x3ffff))))
    return std::nullopt;
  auto address = value.getDefiningOp<LLVM::PtrToIntOp>();
  auto field = [&](unsigned first) {
    return (constant >> first & 0x3fff) * 16;
  };
  // A base offset shifts the pattern of the swizzle.
  if (!address || (constant >> 49 & 7) != 0 ||
      cast<LLVM::LLVMPointerType>(address.getArg().getType())
              .getAddressSpace() != SharedSpace)
    return std::nullopt;
  constexpr uint64_t lines[] = {rowBytes, 128, 64, 32};
  return TileDescriptor{address.getArg(), field(0), field(16), field(32),
                        lines[constant >> 62]};
}

/// Reads `length` rows or columns of 32 bytes each (PTX ISA, "Canonical
/// Layouts"). Each warp reads them all, 16 bytes for each lane at a time.
static void readOperand(KernelReader &reader, const TileDescriptor &tile,
                        uint64_t length, bool isTransposed) {
  program::Builder &builder = reader.builder;
  auto with = [&](Opcode opcode, NodeId left, uint64_t right) {
    return readers::combineWith(builder, opcode, left, right);
  };
  auto add = [&](NodeId sum, NodeId index, uint64_t bytes) {
    return builder.binary(Opcode::Add, sum, with(Opcode::Mul, index, bytes));
  };
  bool isSwizzled = tile.lineBytes != rowBytes;
  uint64_t piecesInLine = tile.lineBytes / rowBytes, pieces = 2 * length;
  Place origin = reader.pointers.locate(tile.pointer);
  for (uint64_t first = 0; first < pieces; first += warpLanes) {
    NodeId piece = with(
        Opcode::RemU,
        with(Opcode::Add, builder.position(Position::Lane), first), pieces);
    // Eight lines, two halves along K, and then the rest.
    NodeId half = with(Opcode::RemU, with(Opcode::DivU, piece, tileRows), 2);
    NodeId rest = with(Opcode::DivU, piece, 2 * tileRows);
    NodeId at = add(builder.constant(tile.start),
                    with(Opcode::RemU, piece, tileRows), tile.lineBytes);
    if (isSwizzled && isTransposed)
      at = add(add(add(at, half, tile.stride),
                   with(Opcode::RemU, rest, piecesInLine), rowBytes),
               with(Opcode::DivU, rest, piecesInLine), tile.leading);
    else
      at = add(add(at, half, isSwizzled ? rowBytes : tile.leading), rest,
               tile.stride);
    // The tile starts where the pattern does, as a base offset of zero
    // promises.
    at = builder.binary(Opcode::Xor, at,
                        with(Opcode::And, with(Opcode::ShrU, at, 3),
                             tile.lineBytes - rowBytes));
    accessBytes(reader, origin.after({at, noNode, builder.constant(1)}),
                rowBytes, getQueuedForm(AccessKind::Read, Queue::Products));
  }
}

bool gpu_validation::multiplyTiles(KernelReader &reader, Value a,
                                   bool transposesA, Value b, bool transposesB,
                                   uint64_t rows, uint64_t columns) {
  std::optional<TileDescriptor> left = decodeDescriptor(reader, a);
  std::optional<TileDescriptor> right = decodeDescriptor(reader, b);
  if (!left || !right)
    return false;
  gatherWarpgroup(reader);
  readOperand(reader, *left, rows, transposesA);
  readOperand(reader, *right, columns, transposesB);
  return true;
}

static void readLoweredProduct(KernelReader &reader, NVVM::WgmmaMmaAsyncOp op) {
  if (!multiplyTiles(
          reader, op.getDescriptorA(), op.getLayoutA() == NVVM::MMALayout::col,
          op.getDescriptorB(), op.getLayoutB() == NVVM::MMALayout::row,
          op.getShape().getM(), op.getShape().getN()))
    return reader.skipOp(op);
  defineUnknown(reader, op,
                op.getScaleD() == NVVM::WGMMAScaleOut::zero
                    ? Scalars()
                    : reader.getScalars(op.getInouts()));
}

/// A function that never waits for its last product leaves that to the
/// assembler, and it is not known where that one waits.
static void readProductWait(KernelReader &reader,
                            NVVM::WgmmaWaitGroupSyncOp op) {
  reader.builder.cooperate(Scope::Subgroup);
  await(reader, Queue::Products, op.getGroup());
  Operation *function = op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
  WalkResult search = function->walk([](NVVM::WgmmaWaitGroupSyncOp wait) {
    return wait.getGroup() == 0 ? WalkResult::interrupt()
                                : WalkResult::advance();
  });
  if (!search.wasInterrupted())
    await(reader, Queue::Products, 0, /*isPromised=*/false);
}

void gpu_validation::addNVIDIAMatrices(OpTable &table) {
  constexpr bool anyType = true;
  table.add<nvgpu::LdMatrixOp>(readMemRefTiles);
  table.add<NVVM::LdMatrixOp>([](KernelReader &reader, auto op) {
    movePointedTiles(reader, op, op.getNum(), AccessKind::Read, {});
  });
  table.add<NVVM::StMatrixOp>([](KernelReader &reader, auto op) {
    movePointedTiles(reader, op, op.getSources().size(), AccessKind::Write,
                     op.getSources());
  });
  table.add<NVVM::WMMALoadOp>([](KernelReader &reader, auto op) {
    moveFragment(
        reader, op, op.getFrag() == NVVM::MMAFrag::b ? op.getK() : op.getM(),
        op.getFrag() == NVVM::MMAFrag::a ? op.getK() : op.getN(), noNode);
  });
  table.add<NVVM::WMMAStoreOp>([](KernelReader &reader, auto op) {
    moveFragment(reader, op, op.getM(), op.getN(),
                 reader.builder.add(Opcode::Unknown, 32,
                                    reader.getInputs(op.getArgs())));
  });
  table.add<nvgpu::WarpgroupGenerateDescriptorOp>(
      [](KernelReader &reader, auto op) {
        if (!hasWholeBytes(op.getTensor()))
          return reader.skipOp(op);
        reader.define(op, reader.getView(op.getTensor()));
      },
      anyType);
  table.add<nvgpu::WarpgroupMmaOp>(readProduct, anyType);
  table.add<nvgpu::WarpgroupMmaStoreOp>(readProductStore, anyType);
  table.add<NVVM::WgmmaMmaAsyncOp>(readLoweredProduct, anyType);
  table.add<NVVM::WgmmaGroupSyncAlignedOp>([](KernelReader &reader, auto) {
    reader.builder.cooperate(Scope::Subgroup);
    reader.builder.sync({program::Sync::Kind::Commit, Queue::Products});
  });
  table.add<NVVM::WgmmaWaitGroupSyncOp>(readProductWait);
}
