//===- Matrix.cpp - Kernels against devices -------------------------------===//

#include "Matrix.h"
#include "Table.h"
#include "gpu-validation/Report/Terminal.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;

std::vector<Row> mlir::gpu_validation::findRows(ArrayRef<Result> results) {
  auto identify = [](const Result &result) {
    return std::tie(result.kernel, result.module, result.file, result.variant);
  };
  std::vector<Row> rows;
  while (!results.empty()) {
    size_t count = 1;
    while (count != results.size() &&
           results[count].deviceIndex > results[count - 1].deviceIndex &&
           identify(results[count]) == identify(results.front()))
      ++count;
    rows.push_back(results.take_front(count));
    results = results.drop_front(count);
  }
  return rows;
}

static Cell getCell(const Result &result) {
  const Finding *limiting = findLimitingFinding(result);
  std::string text = limiting ? getName(limiting->rule).str() : "pass";
  if (result.verdict == Verdict::Undecided)
    text += '?';
  if (result.isPassedOver)
    return {"(" + text + ")"};
  return {text, result.verdict};
}

/// The length of the folder that all the files share, or of the only file's
/// path.
static size_t getSharedLength(ArrayRef<Row> rows) {
  StringRef shared = rows.front().front().file;
  if (all_of(rows, [&](Row row) { return row.front().file == shared; }))
    return shared.size();
  for (Row row : rows)
    while (!shared.empty() &&
           !(shared.ends_with("/") &&
             StringRef(row.front().file).starts_with(shared)))
      shared = shared.drop_back();
  return shared.size();
}

static std::string getRowName(const Result &result, size_t sharedLength,
                              const Names &names) {
  std::string name = result.file.substr(sharedLength);
  if (!name.empty())
    name += ":";
  if (!result.module.empty())
    name += result.module + "::";
  return makePrintable(name + result.kernel.value_or("(no kernel)") +
                       names.variants.getSuffix(result.file, result.variant));
}

/// Replaces the rule in each cell by a letter, and returns what they mean.
static std::string abbreviateCells(Table &table) {
  static constexpr StringLiteral letters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  StringMap<char> letterOf{{"pass", '.'}, {"-", '-'}};
  std::string legend = ".=pass";
  for (std::vector<Cell> &row : drop_begin(table)) {
    for (Cell &cell : drop_begin(row)) {
      StringRef rule = StringRef(cell.text).trim("(?)");
      auto [letter, isNew] = letterOf.try_emplace(
          rule, letters[(letterOf.size() - 2) % letters.size()]);
      if (isNew)
        legend += (Twine("  ") + Twine(letter->second) + "=" + rule).str();
      cell.text.replace(rule.data() - cell.text.data(), rule.size(), 1,
                        letter->second);
    }
  }
  return legend;
}

/// Devices with the same results share a column, which has a number. Columns
/// that still do not fit go on in another table.
static void printCompact(Table table, size_t width, raw_ostream &os) {
  std::string legend = abbreviateCells(table);
  Table all = transpose(table), columns;
  OrderedMap<std::vector<std::string>> devices;
  for (std::vector<Cell> &column : drop_begin(all)) {
    std::string key;
    for (const Cell &cell : drop_begin(column))
      key += cell.text + ' ';
    std::vector<std::string> &same = devices[key];
    same.push_back(column.front().text);
    column.front().text = std::to_string(devices.size());
    if (same.size() == 1)
      columns.push_back(std::move(column));
  }

  Table key;
  for (auto [index, same] : enumerate(make_second_range(devices)))
    key.push_back(
        {{std::to_string(index + 1)}, {formatSome(same, maxDevicesNamed)}});
  printTable(key, width, os);
  printWrapped(legend, 0, 0, width, os);

  constexpr size_t nameWidth = 24;
  for (ArrayRef<std::vector<Cell>> rest = columns; !rest.empty();) {
    Table part{all.front()};
    for (size_t used = nameWidth; !rest.empty(); rest = rest.drop_front()) {
      used += getWidth(transpose({rest.front()})) + 1;
      if (used > width && part.size() > 1)
        break;
      part.push_back(rest.front());
    }
    printTable(transpose(part), width, os, /*gap=*/1);
  }
}

void mlir::gpu_validation::printMatrix(ArrayRef<Row> rows, const Names &names,
                                       size_t width, raw_ostream &os) {
  size_t sharedLength = getSharedLength(rows);
  Table table{{{"kernel"}}};
  for (const std::string &device : names.devices)
    table.front().push_back({makePrintable(device)});
  for (Row row : rows) {
    std::vector<Cell> &cells =
        table.emplace_back(names.devices.size() + 1, Cell{"-"});
    cells.front().text = getRowName(row.front(), sharedLength, names);
    for (const Result &result : row)
      cells[result.deviceIndex + 1] = getCell(result);
  }

  // The longer side runs down the page.
  bool fits = getWidth(table) <= width;
  if (rows.size() < names.devices.size() &&
      (names.devices.size() > 6 || !fits)) {
    Table turned = transpose(table);
    turned.front().front().text = "device";
    if (getWidth(turned) <= width)
      return printTable(turned, width, os);
  }
  if (fits || names.devices.size() == 1)
    return printTable(table, width, os);
  printCompact(std::move(table), width, os);
}

void mlir::gpu_validation::printChoices(ArrayRef<Choice> choices,
                                        const Names &names, size_t width,
                                        raw_ostream &os) {
  Table table{{{"choice"}, {"devices"}}};
  while (!choices.empty()) {
    const std::string &group = choices.front().group;
    OrderedMap<std::vector<std::string>> devices;
    for (; !choices.empty() && choices.front().group == group;
         choices = choices.drop_front()) {
      const Choice &choice = choices.front();
      std::string chosen =
          choice.file ? names.variants.get(*choice.file, choice.variant)
                      : "no variant";
      devices[choice.file == group ? chosen : group + ": " + chosen].push_back(
          choice.device);
    }
    for (const auto &[variant, choosers] : devices)
      table.push_back({{makePrintable(variant)},
                       {makePrintable(formatSome(choosers, maxDevicesNamed))}});
  }
  printTable(table, width, os);
}
