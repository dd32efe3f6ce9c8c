/* Prints the nanoseconds of processor time that one generated check takes, and
 * those of the same tests by hand, in arithmetic that wraps. */

#include "blend.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef const char *(*Check)(const struct blend_main_dispatch *);

static const char *check_by_hand(const struct blend_main_dispatch *d) {
  uint64_t width = d->values.width, rows = d->values.height - 1;
  int holds = width <= d->values.outPitch && d->groups[2] == 1 &&
              d->buffers.out.bytes >= 4 * (width + rows * d->values.outPitch) &&
              d->buffers.left.bytes >= 4 * (width + rows * d->values.leftPitch) &&
              d->buffers.right.bytes >= 4 * (width + rows * d->values.rightPitch) &&
              d->buffers.weights.bytes >= 4 * width &&
              d->groups[0] == (width + 7) / 8 && d->groups[1] == rows / 8 + 1 &&
              d->values.leftPitch % 16 == 0 && d->values.rightPitch % 16 == 0 &&
              d->buffers.params.bytes >= 20 && d->groups[0] <= 65535 &&
              d->groups[1] <= 65535 && d->buffers.out.bytes <= 1 << 27 &&
              d->buffers.left.bytes <= 1 << 27 &&
              d->buffers.right.bytes <= 1 << 27 &&
              d->buffers.weights.bytes <= 1 << 27;
  return holds ? NULL : "a condition is broken";
}

enum { SHAPES = 256, CALLS = 20000000 };
static struct blend_main_dispatch dispatches[SHAPES];

/* The pointer is volatile, so that no call is inlined or hoisted. */
static double measure(volatile Check check) {
  clock_t start = clock();
  for (int call = 0; call != CALLS; ++call)
    if (check(&dispatches[call % SHAPES]))
      abort();
  return 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / CALLS;
}

int main(void) {
  for (uint32_t shape = 0; shape != SHAPES; ++shape) {
    uint32_t width = 1 + 7 * shape, height = 1 + 5 * shape;
    uint32_t pitch = (width + 15) / 16 * 16;
    struct gpu_validation_buffer image = {.bytes = 4 * pitch * height};
    dispatches[shape] = (struct blend_main_dispatch){
        .groups = {(width + 7) / 8, (height + 7) / 8, 1},
        .values = {width, height, pitch, pitch, pitch},
        .buffers = {.params = {.bytes = 20},
                    .left = image, .right = image, .weights = image, .out = image}};
  }
  double generated = measure(blend_main_check);
  printf("%f %f\n", generated, measure(check_by_hand));
}
