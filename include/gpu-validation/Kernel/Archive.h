//===- Archive.h - Values as bytes, for caches ----------------------------===//
//
// A cache is wrong as soon as its key or its entry leaves out a field. So these
// classes take structs apart by themselves, and a new field is either included
// or does not compile. Only the build that wrote the bytes can read them.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_ARCHIVE_H
#define GPU_VALIDATION_KERNEL_ARCHIVE_H

#include "gpu-validation/Kernel/DataBlock.h"
#include "gpu-validation/Kernel/Finding.h"
#include "gpu-validation/Support/Fields.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

namespace mlir::gpu_validation {

/// A hash of content, for which no collision is to be expected or found.
using Digest = std::array<uint8_t, 20>;
Digest getDigest(llvm::StringRef bytes);

/// Changes each place of a program on its way.
using PlaceMap = llvm::function_ref<uint64_t(uint64_t)>;

namespace detail {
template <typename Value, template <typename...> typename Template>
constexpr bool isInstance = false;
template <template <typename...> typename Template, typename... Arguments>
constexpr bool isInstance<Template<Arguments...>, Template> = true;

template <typename Value>
using TupleSize = decltype(std::tuple_size<Value>::value);
template <typename Value>
using OwnFields = decltype(Value::getFields(std::declval<Value &>()));
template <typename Value>
using Begin = decltype(std::declval<Value &>().begin());

template <typename Value>
constexpr bool isNumber = std::is_integral_v<Value> || std::is_enum_v<Value>;
template <typename Value>
constexpr bool isRange = llvm::is_detected<Begin, Value>::value &&
                         !llvm::is_detected<TupleSize, Value>::value;

/// Calls `visit` once, with the parts of a tuple, an array or a struct. A class
/// gives its private ones in a static `getFields`.
template <typename Value, typename Visit>
void visitParts(Value &value, Visit &visit) {
  using Plain = std::remove_const_t<Value>;
  if constexpr (llvm::is_detected<TupleSize, Plain>::value) {
    std::apply(visit, value);
  } else if constexpr (llvm::is_detected<OwnFields, Plain>::value) {
    std::apply(visit, Plain::getFields(value));
  } else {
    static_assert(std::is_aggregate_v<Plain>,
                  "a cache holds this type or is keyed by it, so it must be a "
                  "plain struct or have getFields");
    visitFields(value, visit);
  }
}
} // namespace detail

/// Appends values to `bytes`. Values of one type that differ give other bytes.
class ArchiveWriter {
public:
  explicit ArchiveWriter(PlaceMap mapPlace = nullptr) : mapPlace(mapPlace) {}

  template <typename... Values>
  void operator()(const Values &...values) {
    (write(values), ...);
  }

  std::string bytes;

private:
  void writeNumber(uint64_t number);
  void write(llvm::StringRef text);
  void write(const std::string &text) { write(llvm::StringRef(text)); }
  void write(const program::Origin &origin);
  void write(const DataBlock &block);
  void write(const Formula &formula);
  void write(const Proofs &proofs);

  template <typename Value>
  void write(const Value &value) {
    if constexpr (detail::isNumber<Value>) {
      writeNumber(uint64_t(value));
    } else if constexpr (detail::isInstance<Value, std::optional> ||
                         detail::isInstance<Value, std::shared_ptr>) {
      write(bool(value));
      if (value)
        write(*value);
    } else if constexpr (detail::isInstance<Value, std::variant>) {
      write(value.index());
      std::visit(*this, value);
    } else if constexpr (detail::isRange<Value>) {
      write(value.size());
      for (const auto &item : value)
        write(item);
    } else {
      detail::visitParts(value, *this);
    }
  }

  PlaceMap mapPlace;
};

/// Reads what an `ArchiveWriter` wrote, into values that are still empty.
class ArchiveReader {
public:
  explicit ArchiveReader(llvm::StringRef bytes) : rest(bytes) {}

  template <typename... Values>
  void operator()(Values &...values) {
    (read(values), ...);
  }
  /// Whether the values took all the bytes, and lacked none.
  bool isDone() const { return rest.empty() && !isShort; }

private:
  uint64_t readNumber();
  /// A count of things that each take at least a byte.
  size_t readCount();
  void read(std::string &text);
  void read(Formula &formula);
  void read(Proofs &proofs);

  template <typename Value>
  void read(std::optional<Value> &value) {
    if (readNumber() != 0)
      read(*(value = Value()));
  }
  template <typename Value>
  void read(std::shared_ptr<Value> &value) {
    if (readNumber() == 0)
      return;
    auto fresh = std::make_shared<std::remove_const_t<Value>>();
    read(*fresh);
    value = std::move(fresh);
  }
  template <typename... Choices>
  void read(std::variant<Choices...> &value) {
    uint64_t chosen = readNumber(), index = 0;
    ((index++ == chosen ? read(value.template emplace<Choices>()) : void()),
     ...);
  }
  template <typename Key, typename Value, typename... Rest>
  void read(std::map<Key, Value, Rest...> &map) {
    std::vector<std::pair<Key, Value>> items;
    read(items);
    map = {items.begin(), items.end()};
  }

  template <typename Value>
  void read(Value &value) {
    if constexpr (detail::isNumber<Value>) {
      value = Value(readNumber());
    } else if constexpr (detail::isRange<Value>) {
      value.clear();
      for (size_t left = readCount(); left != 0; --left) {
        auto item = typename Value::value_type();
        read(item);
        value.insert(value.end(), std::move(item));
      }
    } else {
      detail::visitParts(value, *this);
    }
  }

  llvm::StringRef rest;
  bool isShort = false;
};

template <typename... Values>
std::string toBytes(const Values &...values) {
  ArchiveWriter writer;
  writer(values...);
  return std::move(writer.bytes);
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_ARCHIVE_H
