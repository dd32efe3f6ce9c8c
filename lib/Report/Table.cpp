//===- Table.cpp - Tables that fit a terminal -----------------------------===//

#include "Table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"

#include <numeric>

using namespace llvm;
using namespace mlir::gpu_validation;

/// A column is not squeezed to less than this.
static constexpr size_t minColumnWidth = 20;

size_t mlir::gpu_validation::getWidth(StringRef text) {
  int width = sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

static std::vector<size_t> getColumnWidths(const Table &table) {
  std::vector<size_t> widths(table.front().size());
  for (const std::vector<Cell> &row : table)
    for (auto [cell, width] : zip_equal(row, widths))
      width = std::max(width, getWidth(cell.text));
  return widths;
}

static size_t sum(ArrayRef<size_t> widths, size_t gap) {
  return std::accumulate(widths.begin(), widths.end(), gap * widths.size());
}

size_t mlir::gpu_validation::getWidth(const Table &table, size_t gap) {
  return sum(getColumnWidths(table), gap) - gap;
}

Table mlir::gpu_validation::transpose(const Table &table) {
  Table turned(table.front().size());
  for (const std::vector<Cell> &row : table)
    for (auto [cell, column] : zip_equal(row, turned))
      column.push_back(cell);
  return turned;
}

void mlir::gpu_validation::printWrapped(StringRef text, size_t start,
                                        size_t indent, size_t width,
                                        raw_ostream &os) {
  for (size_t column = start;; column = indent) {
    size_t room = std::max<size_t>(width - std::min(width, column), 8);
    size_t end = text.size();
    if (getWidth(text) > room) {
      end = text.take_front(room + 1).rfind(' ');
      // A long word is cut, between two characters of UTF-8.
      if (end == StringRef::npos || end == 0)
        for (end = room; end > 1 && (text[end] & 0xc0) == 0x80;)
          --end;
    }
    os << text.take_front(end) << '\n';
    text = text.drop_front(end).ltrim(' ');
    if (text.empty())
      return;
    os.indent(indent);
  }
}

void mlir::gpu_validation::printTable(const Table &table, size_t width,
                                      raw_ostream &os, size_t gap) {
  static constexpr raw_ostream::Colors colors[] = {
      raw_ostream::GREEN, raw_ostream::YELLOW, raw_ostream::RED};
  std::vector<size_t> widths = getColumnWidths(table);
  size_t rest = sum(ArrayRef(widths).drop_front().drop_back(), gap) + gap +
                std::min(widths.back(), 2 * minColumnWidth);
  widths.front() = std::min(
      widths.front(), std::max(width - std::min(width, rest), minColumnWidth));

  for (const std::vector<Cell> &row : table) {
    size_t column = 0;
    for (auto [index, cell] : enumerate(row)) {
      bool isLast = index + 1 == row.size();
      if (cell.verdict)
        os.changeColor(colors[to_underlying(*cell.verdict)]);
      size_t used = getWidth(cell.text);
      if (isLast) {
        printWrapped(cell.text, column, column,
                     std::max(width, column + minColumnWidth), os);
      } else if (used > widths[index]) {
        printWrapped(cell.text, 0, 2, width, os);
        used = 0;
      } else {
        os << cell.text;
      }
      if (cell.verdict)
        os.resetColor();
      if (!isLast)
        os.indent(widths[index] + gap - used);
      column += widths[index] + gap;
    }
  }
}
