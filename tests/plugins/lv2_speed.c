// sox AUDIO -t f32 -r 24000 -c 1 - | lv2-speed SCORE: the plugin's share of a core, with its worker
// and the loading of the score, in blocks of 128 frames.
#include "tests/plugins/lv2_host.h"
#include "tests/support/require.h"

#include <time.h>

enum {
  BLOCK_FRAMES = 128
};

int main(int argc, char** argv) {
  cp_require(argc == 2, "give a score");
  CpLv2Host* const host = cp_lv2_host_new();
  cp_lv2_set_file(host, "score", argv[1]);
  const clock_t start = clock();
  double seconds = 0;
  for (float block[BLOCK_FRAMES]; fread(block, sizeof block, 1, stdin);) {
    cp_lv2_run_block(host, block, BLOCK_FRAMES);
    seconds += (double)BLOCK_FRAMES / CP_LV2_RATE;
  }
  printf("%.2f%% of a core, to bar %.0f in %.0f s\n",
         100.0 * (double)(clock() - start) / CLOCKS_PER_SEC / seconds, *cp_lv2_control(host, "bar"),
         seconds);
  cp_lv2_host_free(host);
  return 0;
}
