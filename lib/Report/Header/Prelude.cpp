//===- Prelude.cpp - What every generated header starts with --------------===//
//
// Several headers may meet in one program, so the guard has a number. Raise it
// with any change.
//
//===----------------------------------------------------------------------===//

#include "CSource.h"

constexpr llvm::StringLiteral mlir::gpu_validation::c_source::prelude = R"c(
#include <stdint.h>

#ifndef GPU_VALIDATION_PRELUDE_1
#define GPU_VALIDATION_PRELUDE_1

/* A range of memory. Equal ids mean one allocation. */
struct gpu_validation_buffer { uint64_t id, offset, bytes; };
/* Layers count as depth. If it is robust, an access past its edge is harmless. */
struct gpu_validation_image { uint64_t id; uint32_t width, height, depth; int robust; };
/* The numbers in a buffer. Conditions on them are tested only if `known` is set. */
struct gpu_validation_contents { int known; int64_t lowest, highest; int distinct; };
/* A specialization constant. It has its default unless `set` is set. */
struct gpu_validation_constant { int set; int64_t value; };

#if defined(__cplusplus) && __cplusplus >= 201103L
#define GPU_VALIDATION_ASSERT(claim) static_assert(claim, #claim)
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define GPU_VALIDATION_ASSERT(claim) _Static_assert(claim, #claim)
#else
#define GPU_VALIDATION_ASSERT(claim) extern char gpu_validation_layout_is_exact[(claim) ? 1 : -1]
#endif
#if defined(__GNUC__) || defined(__clang__)
#define GPU_VALIDATION_OFFSET(type, member) __builtin_offsetof(struct type, member)
#else
#define GPU_VALIDATION_OFFSET(type, member) ((uintptr_t)&((struct type *)0)->member)
#endif

static inline int gpu_validation_apart(struct gpu_validation_buffer a, struct gpu_validation_buffer b) {
  if (a.id != b.id || a.bytes == 0 || b.bytes == 0) return 1;
  return a.offset <= b.offset ? b.offset - a.offset >= a.bytes : a.offset - b.offset >= b.bytes;
}
static inline int gpu_validation_same(struct gpu_validation_buffer a, struct gpu_validation_buffer b) {
  return a.id == b.id && a.offset == b.offset && a.bytes == b.bytes;
}

/* Quick arithmetic, on numbers whose magnitude is at most 2^61. Where a result
   is larger or has no value, it sets `hard`, and the exact arithmetic decides. */
static inline int64_t gpu_validation_signed(int64_t a, int *hard) {
  if (a <= INT64_C(1) << 61 && a >= -(INT64_C(1) << 61)) return a;
  return *hard = 1;
}
static inline int64_t gpu_validation_unsigned(uint64_t a, int *hard) {
  if (a <= UINT64_C(1) << 61) return (int64_t)a;
  return *hard = 1;
}
static inline int64_t gpu_validation_times(int64_t a, int64_t b, int *hard) {
  double estimate = (double)a * (double)b;
  if (estimate < 2e18 && estimate > -2e18) return a * b;
  return *hard = 1;
}
static inline int64_t gpu_validation_shift(int64_t a, int64_t b, int *hard) {
  if (b >= 0 && b <= 61) return gpu_validation_times(a, INT64_C(1) << b, hard);
  return *hard = 1;
}
static inline int64_t gpu_validation_floor_div(int64_t a, int64_t b, int *hard) {
  if (b != 0) return a / b - (a % b != 0 && (a < 0) != (b < 0));
  return *hard = 1;
}
static inline int64_t gpu_validation_ceil_div(int64_t a, int64_t b, int *hard) {
  return -gpu_validation_floor_div(-a, b, hard);
}
static inline int64_t gpu_validation_modulo(int64_t a, int64_t b, int *hard) {
  return a - gpu_validation_floor_div(a, b, hard) * b;
}
static inline int gpu_validation_order(int64_t a, int64_t b) { return (a > b) - (a < b); }
static inline int64_t gpu_validation_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t gpu_validation_max(int64_t a, int64_t b) { return a < b ? b : a; }

/* Exact arithmetic, in two's complement. A number of more than 1,024 bits has no
   value, and the limbs hold the product of two that have. */
enum { gpu_validation_limbs = 65 };
struct gpu_validation_number { uint32_t limb[gpu_validation_limbs]; };

static inline void gpu_validation_set(struct gpu_validation_number *a, uint64_t bits, int negative) {
  int i;
  for (i = 0; i != gpu_validation_limbs; ++i)
    a->limb[i] = i < 2 ? (uint32_t)(bits >> 32 * i) : negative ? UINT32_MAX : 0;
}
static inline int gpu_validation_sign(const struct gpu_validation_number *a) {
  int i = gpu_validation_limbs - 1;
  if (a->limb[i] >> 31) return -1;
  while (i >= 0 && a->limb[i] == 0) --i;
  return i >= 0;
}
/* Adds `b` to `a`, or subtracts it. */
static inline void gpu_validation_add(struct gpu_validation_number *a, const struct gpu_validation_number *b, int subtracts) {
  uint64_t carry = subtracts ? 1 : 0;
  int i;
  for (i = 0; i != gpu_validation_limbs; ++i, carry >>= 32) {
    carry += (uint64_t)a->limb[i] + (subtracts ? ~b->limb[i] : b->limb[i]);
    a->limb[i] = (uint32_t)carry;
  }
}
static inline void gpu_validation_negate(struct gpu_validation_number *a) {
  struct gpu_validation_number old = *a;
  gpu_validation_set(a, 0, 0);
  gpu_validation_add(a, &old, 1);
}
static inline void gpu_validation_multiply(struct gpu_validation_number *a, const struct gpu_validation_number *b) {
  struct gpu_validation_number old = *a;
  int i, j;
  gpu_validation_set(a, 0, 0);
  for (i = 0; i != gpu_validation_limbs; ++i) {
    uint64_t carry = 0;
    for (j = 0; old.limb[i] != 0 && i + j != gpu_validation_limbs; ++j, carry >>= 32) {
      carry += (uint64_t)old.limb[i] * b->limb[j] + a->limb[i + j];
      a->limb[i + j] = (uint32_t)carry;
    }
  }
}
/* Divides `a` by `b`, rounding down, and leaves the remainder in `b`. */
static inline void gpu_validation_divide(struct gpu_validation_number *a, struct gpu_validation_number *b) {
  struct gpu_validation_number rest, divisor = *b;
  int flips = gpu_validation_sign(b) < 0, negative, i;
  if (flips) gpu_validation_negate(a), gpu_validation_negate(&divisor);
  negative = gpu_validation_sign(a) < 0;
  /* Above its highest bit, a negative number leaves a remainder of -1. */
  gpu_validation_set(&rest, negative ? UINT64_MAX : 0, negative);
  if (negative) gpu_validation_add(&rest, &divisor, 0);
  for (i = gpu_validation_limbs - 1; i > 0 && a->limb[i] == (negative ? UINT32_MAX : 0);) --i;
  for (i = 32 * i + 31; i >= 0; --i) {
    uint32_t bit = UINT32_C(1) << i % 32;
    gpu_validation_add(&rest, &rest, 0);
    rest.limb[0] |= (a->limb[i / 32] & bit) != 0;
    gpu_validation_add(&rest, &divisor, 1);
    a->limb[i / 32] |= bit;
    if (gpu_validation_sign(&rest) < 0) gpu_validation_add(&rest, &divisor, 0), a->limb[i / 32] ^= bit;
  }
  if (flips) gpu_validation_negate(&rest);
  *b = rest;
}
/* Applies an operation of two operands to `a`. Returns whether it has a value. */
static inline int gpu_validation_apply(char operation, struct gpu_validation_number *a, struct gpu_validation_number *b) {
  struct gpu_validation_number other = *a;
  int order, i;
  gpu_validation_add(&other, b, 1);
  order = gpu_validation_sign(&other);
  switch (operation) {
  case '+': case '-': gpu_validation_add(a, b, operation == '-'); break;
  case '*': gpu_validation_multiply(a, b); break;
  case 'm': case 'M': if ((order > 0) == (operation == 'm')) *a = *b; break;
  case '<': case '>': case '=': gpu_validation_set(a, order == operation - '=', 0); break;
  case 'L':
    for (i = 1; i != gpu_validation_limbs; ++i) if (b->limb[i] != 0) return 0;
    if (b->limb[0] > 1024) return 0;
    gpu_validation_set(&other, 0, 0);
    other.limb[b->limb[0] / 32] = UINT32_C(1) << b->limb[0] % 32;
    gpu_validation_multiply(a, &other);
    break;
  default:
    if (gpu_validation_sign(b) == 0) return 0;
    gpu_validation_divide(a, b);
    if (operation == '%') *a = *b;
  }
  other = *a;
  if (gpu_validation_sign(a) < 0) gpu_validation_negate(&other);
  for (i = 32; i != gpu_validation_limbs; ++i) if (other.limb[i] != 0) return 0;
  return 1;
}
/* Reads one formula of `*code`, in which each operation stands before its operands.
   Returns whether it has a value. */
static inline int gpu_validation_read(const char **code, const uint64_t **inputs, struct gpu_validation_number *a) {
  struct gpu_validation_number b;
  char operation = *(*code)++;
  int valid;
  if (operation == 'u' || operation == 's') {
    uint64_t bits = *(*inputs)++;
    gpu_validation_set(a, bits, operation == 's' && bits >> 63 != 0);
    return 1;
  }
  valid = gpu_validation_read(code, inputs, a);
  if (operation == '~' || operation == '!') {
    if (operation == '~') gpu_validation_negate(a);
    else gpu_validation_set(a, gpu_validation_sign(a) == 0, 0);
    return valid;
  }
  if (operation != '&' && operation != '|')
    return gpu_validation_read(code, inputs, &b) && valid && gpu_validation_apply(operation, a, &b);
  while (**code != ')') {
    int next = gpu_validation_read(code, inputs, &b);
    if (valid && (gpu_validation_sign(a) != 0) == (operation == '&')) *a = b, valid = next;
  }
  ++*code;
  return valid;
}
static inline int gpu_validation_holds(const char *code, const uint64_t *inputs) {
  struct gpu_validation_number truth;
  return gpu_validation_read(&code, &inputs, &truth) && gpu_validation_sign(&truth) != 0;
}

#endif /* GPU_VALIDATION_PRELUDE_1 */
)c";
