//===- Fields.h - The fields of any plain struct --------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_FIELDS_H
#define GPU_VALIDATION_SUPPORT_FIELDS_H

#include <cstddef>
#include <type_traits>
#include <utility>

namespace mlir::gpu_validation {
namespace detail {

constexpr size_t maxFields = 32;

/// Stands for a value of any type, in code that never runs.
struct AnyField {
  template <typename Field>
  operator Field() const;
};

template <typename Struct, typename Indices, typename = void>
constexpr bool takesFields = false;
template <typename Struct, size_t... Index>
constexpr bool
    takesFields<Struct, std::index_sequence<Index...>,
                std::void_t<decltype(Struct{(void(Index), AnyField())...})>> =
        true;

template <typename Struct, size_t Most = maxFields>
constexpr size_t countFields() {
  if constexpr (Most == 0 ||
                takesFields<Struct, std::make_index_sequence<Most>>)
    return Most;
  else
    return countFields<Struct, Most - 1>();
}

} // namespace detail

/// Calls `visit` once, with all the fields of the aggregate `value`. A wrong
/// count of them does not compile, so none can be missed.
template <typename Struct, typename Visit>
void visitFields(Struct &value, Visit &&visit) {
  constexpr size_t count = detail::countFields<std::remove_const_t<Struct>>();
  static_assert(count != 0 || std::is_empty_v<Struct>);
#define FIELDS(number, ...)                                                    \
  if constexpr (count == (number)) {                                           \
    auto &[__VA_ARGS__] = value;                                               \
    visit(__VA_ARGS__);                                                        \
  }
  FIELDS(1, a)
  FIELDS(2, a, b)
  FIELDS(3, a, b, c)
  FIELDS(4, a, b, c, d)
  FIELDS(5, a, b, c, d, e)
  FIELDS(6, a, b, c, d, e, f)
  FIELDS(7, a, b, c, d, e, f, g)
  FIELDS(8, a, b, c, d, e, f, g, h)
  FIELDS(9, a, b, c, d, e, f, g, h, i)
  FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  FIELDS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w)
  FIELDS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x)
  FIELDS(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x, y)
  FIELDS(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x, y, z)
  FIELDS(27, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x, y, z, A)
  FIELDS(28, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x, y, z, A, B)
  FIELDS(29, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x, y, z, A, B, C)
  FIELDS(30, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x, y, z, A, B, C, D)
  FIELDS(31, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x, y, z, A, B, C, D, E)
  FIELDS(32, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v,
         w, x, y, z, A, B, C, D, E, F)
#undef FIELDS
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_FIELDS_H
