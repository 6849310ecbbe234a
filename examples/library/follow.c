// Usage: follow SCORE < SAMPLES. Prints each bar as it is reached in mono float32 audio at 48 kHz.
#include <collaparte/collaparte.h>

#include <stdio.h>

int main(int argc, char** argv) {
  CpError error = {"usage: follow SCORE < SAMPLES"};
  CpScore* score = NULL;
  CpFollower* follower = NULL;
  const CpFollowerOptions options = {.sample_rate = 48000};
  bool ok = argc == 2 && cp_score_load(argv[1], &score, &error) == CP_OK &&
            cp_follower_new(score, &options, &follower, &error) == CP_OK;

  float hop[CP_MAX_HOP_FRAMES];
  int bar = -1;
  while (ok && fread(hop, sizeof *hop * cp_follower_hop_frames(follower), 1, stdin) == 1) {
    CpEstimate now;
    ok = cp_follower_hear(follower, hop, &now, &error) == CP_OK;
    if (ok && now.state == CP_FOLLOWING && cp_score_place(score, now.quarter).bar != bar) {
      bar = cp_score_place(score, now.quarter).bar;
      printf("bar %d at %.2f s, %.0f bpm\n", bar, (double)now.frame / 48000, now.bpm);
    }
  }
  if (!ok) {
    fprintf(stderr, "%s\n", error.message);
  }
  cp_follower_free(follower);
  cp_score_free(score);
  return !ok;
}
