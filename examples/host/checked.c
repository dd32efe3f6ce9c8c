/* Tests a dispatch of fill.wgsl, as a host would before it records one:
 *
 *   checked COUNT BYTES
 */

#include "fill.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: checked COUNT BYTES\n", stderr);
    return 2;
  }
  /* These are the bytes that the host would copy to the uniform buffer. */
  struct fill_main_params params = {.count = strtoul(argv[1], NULL, 10)};

  struct fill_main_dispatch dispatch = {
      .groups = {params.count / 64 + (params.count % 64 != 0), 1, 1},
      .values = {.count = params.count, .value = params.value},
      .buffers = {.params = {.id = 1, .bytes = sizeof params},
                  .words = {.id = 2, .bytes = strtoull(argv[2], NULL, 10)}}};
  const char *need = fill_main_check(&dispatch);
  if (need) {
    fprintf(stderr, "fill.wgsl needs that %s\n", need);
    return 1;
  }
  return 0;
}
