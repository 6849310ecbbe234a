// The remas method, a hop at a time, on scores of the sizes that ReMAS's authors tested.
//
// The method fills each row of its table from the first cell to the furthest that a path can have
// reached. So the player starts near the end, and hops are timed only once rows have every cell.
#include "bench/speed/remas_case.h"
#include "bench/speed/rows.h"
#include "bench/speed/trial.h"

static bool time_remas(const CpBench* bench, const char* name, CpRemasSize size) {
  if (bench->small) {
    size = (CpRemasSize){size.seconds / 10, size.n_bases / 10, size.n_states / 10};
  }
  const CpRemasCase data = cp_remas_case(size, bench->small ? 3 : 12);
  const CpScore* const scores[] = {data.score};
  CpTrial trial = {
      .name = name,
      .scores = scores,
      .n_scores = 1,
      .options = {.device = bench->device,
                  .from_quarter = data.from_quarter,
                  .method = CP_METHOD_REMAS,
                  .beta = CP_DEFAULT_BETA},
      .recording = data.recording,
  };
  const bool is_right = cp_trial_report(&trial, data.filling_hops, "us");
  cp_recording_clear(&trial.recording);
  cp_score_free(data.score);
  return is_right;
}

bool cp_bench_remas_150(const CpBench* bench) {
  return time_remas(bench, "remas_150s", (CpRemasSize){150, 713, 1528});
}

bool cp_bench_remas_1800(const CpBench* bench) {
  return time_remas(bench, "remas_1800s", (CpRemasSize){1800, 5241, 19496});
}

// The authors stop at 30 minutes; these sizes are extrapolated.
bool cp_bench_remas_7200(const CpBench* bench) {
  return time_remas(bench, "remas_7200s", (CpRemasSize){7200, 17300, 78000});
}
