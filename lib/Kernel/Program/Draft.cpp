//===- Draft.cpp - A program while it is being made -----------------------===//

#include "Draft.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation::program;

NodeId Draft::append(Node node) {
  program.nodes.push_back(std::move(node));
  return size() - 1;
}

NodeId Draft::getLeaf(Opcode opcode, unsigned width, int64_t datum,
                      bool isIndex) {
  unsigned kind = unsigned(opcode) << 16 | unsigned(isIndex) << 8 | width;
  NodeId &leaf = leaves[{datum, kind}];
  if (leaf == noNode)
    leaf = append({opcode, uint8_t(width), isIndex, {}, datum});
  return leaf;
}

NodeId Draft::getConstant(uint64_t bits, unsigned width) {
  return getLeaf(Opcode::Constant, width,
                 bits & llvm::maskTrailingOnes<uint64_t>(width));
}

NodeId Draft::addHostValue(HostValue value) {
  unsigned width = value.width;
  program.hostValues.push_back(std::move(value));
  return getLeaf(Opcode::HostValue, width, program.hostValues.size() - 1);
}

NodeId Draft::addUnknown(unsigned width) {
  return append({Opcode::Unknown, uint8_t(width)});
}

NodeId Draft::addMerge(RegionId region, unsigned width) {
  NodeId id = append({drafted::merge, uint8_t(width), false, {}, region});
  (*this)[id].operands.resize(regions[region].entries.size(), noNode);
  regions[region].merges.push_back(id);
  spend(regions[region].entries.size());
  return id;
}

void Draft::replace(NodeId id, NodeId replacement) {
  (*this)[id].opcode = drafted::alias;
  (*this)[id].datum = replacement;
}

NodeId Draft::followAliases(NodeId id) {
  NodeId last = id;
  while ((*this)[last].opcode == drafted::alias)
    last = (*this)[last].datum;
  while (id != last)
    id = std::exchange((*this)[id].datum, last);
  return last;
}

std::optional<uint64_t> Draft::getBits(NodeId id) const {
  const Node &node = (*this)[id];
  if (node.opcode != Opcode::Constant)
    return std::nullopt;
  if (node.isIndex && !fitsIndex(node.datum))
    return std::nullopt;
  return node.datum & llvm::maskTrailingOnes<uint64_t>(node.width);
}

void Draft::link() {
  regionOf.assign(positioned, 0);
  RegionId current = 0;
  for (NodeId id = regions[0].begin + 1; id < positioned; ++id) {
    const Node &node = (*this)[id];
    regionOf[id] = current;
    if (node.opcode == Opcode::End)
      current = regions[current].parent;
    if (!opensBody(node.opcode))
      continue;
    const Region &parent = regions[current];
    const Region &above = regions[parent.ancestor];
    bool isBalanced = parent.depth - above.depth ==
                      above.depth - regions[above.ancestor].depth;
    Region &region = regions[node.datum];
    region.parent = current;
    region.ancestor = isBalanced ? above.ancestor : current;
    region.depth = parent.depth + 1;
    region.loop = node.opcode == Opcode::Loop ? node.datum : parent.loop;
    current = node.datum;
  }
}

RegionId Draft::findClosed(RegionId region, NodeId position) const {
  auto isClosed = [&](RegionId id) { return regions[id].end < position; };
  if (!isClosed(region))
    return 0;
  while (isClosed(regions[region].parent)) {
    const Region &inner = regions[region];
    region = isClosed(inner.ancestor) ? inner.ancestor : inner.parent;
  }
  return region;
}
