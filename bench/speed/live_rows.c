// The default method, a hop at a time. The player jumps, since searching costs more than following.
#include "bench/speed/measure.h"
#include "bench/speed/rows.h"
#include "bench/speed/trial.h"

enum {
  WARM_UP_HOPS = 50, // The room noise before the first note
  REPERTOIRE_PIECES = 1000,
  PIECE_EVENTS = 2800,
  PIECE_S = 360,
  // The CPU is slower than real time on this much, so it hears only until the piece is found.
  REPERTOIRE_COMPARED_HOPS = 300,
};

static CpScore* compose_long_score(const CpBench* bench) {
  return bench->small ? cp_compose(1400, 180, 1) : cp_compose(14000, 1800, 1);
}

bool cp_bench_follow(const CpBench* bench) {
  CpScore* const score = compose_long_score(bench);
  const CpScore* const scores[] = {score};
  const double seconds = bench->small ? 5 : 15;
  const CpExcerpt excerpts[] = {{0, 0, seconds}, {0, 0.8, seconds}, {0, 0.3, seconds}};
  CpTrial trial = {"follow",
                   scores,
                   1,
                   {.device = bench->device},
                   .recording = cp_record(scores, excerpts, 3, 1)};
  const bool is_right = cp_trial_report(&trial, WARM_UP_HOPS, "us");
  cp_recording_clear(&trial.recording);
  cp_score_free(score);
  return is_right;
}

bool cp_bench_follow_paced(const CpBench* bench) {
  CpScore* const score = compose_long_score(bench);
  const CpScore* const scores[] = {score};
  const CpExcerpt excerpts[] = {{0, 0, 5}, {0, 0.6, 5}};
  CpTrial trial = {"follow_paced",
                   scores,
                   1,
                   {.device = bench->device},
                   .recording = cp_record(scores, excerpts, 2, 2)};
  const double period_s = (bench->small ? 0.05 : 1) / CP_HOPS_PER_S;
  CpHopTimes times;
  const bool is_right = cp_trial_time(&trial, WARM_UP_HOPS, period_s, &times);
  if (is_right) {
    cp_print_row(1e6 * times.p99_s, "follow_paced_p99_us");
    cp_print_row(1e6 * times.median_s, "follow_paced_median_us");
    cp_print_row(1e6 * times.mean_s, "follow_paced_mean_us");
    cp_print_row(1e6 * times.worst_s, "follow_paced_worst_us");
  }
  cp_recording_clear(&trial.recording);
  cp_score_free(score);
  return is_right;
}

static void compose_piece(void* scores, size_t index) {
  ((CpScore**)scores)[index] = cp_compose(PIECE_EVENTS, PIECE_S, (unsigned)index);
}

bool cp_bench_repertoire(const CpBench* bench) {
  CpScore* owned[REPERTOIRE_PIECES];
  const size_t n_scores = bench->small ? 4 : REPERTOIRE_PIECES;
  cp_run_jobs(compose_piece, owned, n_scores, 0);
  const CpScore* const* const scores = (const CpScore* const*)owned;
  const CpExcerpt excerpts[] = {{n_scores * 3 / 4, 0.5, 5}, {n_scores / 4, 0.2, 6}};
  CpTrial trial = {"repertoire",
                   scores,
                   n_scores,
                   {.device = bench->device},
                   cp_record(scores, excerpts, 2, 3),
                   REPERTOIRE_COMPARED_HOPS};
  const bool is_right = cp_trial_report(&trial, WARM_UP_HOPS, "ms");
  cp_recording_clear(&trial.recording);
  for (size_t i = 0; i < n_scores; ++i) {
    cp_score_free(owned[i]);
  }
  return is_right;
}
