//===- ChipAttributes.cpp - What only CUDA and ROCm read ------------------===//

#include "ChipAttributes.h"
#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// What MLIR's translation to LLVM gives a ROCm kernel that states no bound.
static constexpr int64_t defaultROCmInvocations = 256;

static std::optional<Extent> getExtent(Operation *function, StringRef name) {
  auto size = function->getAttrOfType<DenseI32ArrayAttr>(name);
  if (!size || size.empty())
    return std::nullopt;
  return makeExtent(llvm::to_vector_of<int64_t>(size.asArrayRef()));
}

static std::optional<int64_t> getCount(Operation *function, StringRef name) {
  auto count = function->getAttrOfType<IntegerAttr>(name);
  if (!count)
    return std::nullopt;
  return count.getValue().getLimitedValue(INT64_MAX);
}

static bool addExactBound(Kernel &kernel, StringLiteral name, bool isForCUDA) {
  LaunchBound bound{name, isForCUDA};
  bound.exactSize = getExtent(kernel.op, name);
  if (bound.exactSize)
    kernel.bounds.push_back(bound);
  return bound.exactSize.has_value();
}

static void readCUDABounds(Kernel &kernel) {
  addExactBound(kernel, "nvvm.reqntid", /*isForCUDA=*/true);
  // Only the product counts (PTX ISA, ".maxntid").
  constexpr StringLiteral most = "nvvm.maxntid";
  if (std::optional<Extent> size = getExtent(kernel.op, most))
    kernel.bounds.push_back({most, /*isForCUDA=*/true, 1,
                             ((*size)[0] * (*size)[1] * (*size)[2]).getMax()});
}

/// The branches are in the order in which MLIR's lowering lets one attribute
/// replace another.
static void readROCmBounds(Kernel &kernel) {
  Operation *function = kernel.op;
  auto add = [&](StringRef origin, int64_t least, int64_t most) {
    kernel.bounds.push_back({origin, /*isForCUDA=*/false, least, most});
  };
  bool isExact = addExactBound(kernel, "rocdl.reqd_work_group_size",
                               /*isForCUDA=*/false) ||
                 function->hasAttr("known_block_size");
  constexpr StringLiteral highest = "rocdl.max_flat_work_group_size",
                          range = "rocdl.flat_work_group_size";
  if (std::optional<int64_t> most = getCount(function, highest))
    return add(highest, 1, *most);
  if (isExact)
    return;
  auto text = function->getAttrOfType<StringAttr>(range);
  if (!text)
    return add("", 1, defaultROCmInvocations);
  auto [first, second] = text.getValue().split(',');
  int64_t least = 0, most = 0;
  if (!first.trim().getAsInteger(10, least) &&
      !second.trim().getAsInteger(10, most))
    add(range, least, most);
}

static void readClusters(Kernel &kernel) {
  for (StringRef name :
       {"nvvm.cluster_dim", "known_cluster_size", "gpu.known_cluster_size"})
    // A size of zero leaves the size to the launch.
    if (std::optional<Extent> size = getExtent(kernel.op, name);
        size && !kernel.clusters.size && size->front().getMin() != 0)
      kernel.clusters.size = {*size, kernel.location, name};
  kernel.clusters.mostGroups = getCount(kernel.op, "nvvm.cluster_max_blocks");
  kernel.clusters.isGridOfClusters =
      kernel.op->hasAttr("nvvm.blocksareclusters");
}

void gpu_validation::readChipAttributes(Kernel &kernel) {
  readCUDABounds(kernel);
  readROCmBounds(kernel);
  readClusters(kernel);
}

void gpu_validation::takeSizeFromBounds(Kernel &kernel) {
  if (llvm::any_of(kernel.launches, [](const Launch &launch) {
        return launch.workgroupSize.has_value();
      }))
    return;
  for (const LaunchBound &bound : kernel.bounds)
    if (bound.exactSize && kernel.sizes.empty())
      kernel.sizes.push_back({*bound.exactSize, kernel.location, bound.origin});
}

bool gpu_validation::usesClusters(Operation *op) {
  static constexpr StringLiteral prefixes[] = {"gpu.cluster_",
                                               "nvvm.cluster",
                                               "nvvm.mapa",
                                               "nvvm.read.ptx.sreg.cluster",
                                               "nvvm.read.ptx.sreg.ncluster",
                                               "rocdl.cluster."};
  return llvm::any_of(prefixes,
                      [name = op->getName().getStringRef()](StringRef prefix) {
                        return name.starts_with(prefix);
                      });
}
