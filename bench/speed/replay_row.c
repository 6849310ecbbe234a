// An archive: recordings that are already decoded, each with a score, a follower and a thread.
#include "bench/speed/measure.h"
#include "bench/speed/rows.h"
#include "bench/speed/trial.h"
#include "tests/support/require.h"

enum {
  N_RECORDINGS = 12,
  EVENTS_PER_S = 8,
  GPU_ROUNDS = 3, // The median leaves out a cold first one
};

typedef struct {
  CpScore* score;
  CpTrial trial;
  CpFollower* follower;
  CpEstimate* estimates;
  bool is_right;
} Item;

typedef struct {
  CpDevice device;
  size_t seconds;
  Item items[N_RECORDINGS];
} Archive;

static void make(void* context, size_t index) {
  Archive* const archive = context;
  Item* const item = &archive->items[index];
  const double seconds = (double)archive->seconds;
  item->score = cp_compose(EVENTS_PER_S * archive->seconds, seconds, (unsigned)index);
  const CpScore* const* const scores = (const CpScore* const*)&item->score;
  item->trial =
      (CpTrial){"replay",
                scores,
                1,
                {.device = archive->device},
                .recording = cp_record(scores, &(CpExcerpt){0, 0, seconds}, 1, (unsigned)index)};
  item->estimates = cp_allocate(item->trial.recording.n_hops, sizeof *item->estimates);
}

static void set_up(void* items, size_t index) {
  Item* const item = (Item*)items + index;
  item->follower = cp_trial_follower(&item->trial);
}

static void follow(void* items, size_t index) {
  Item* const item = (Item*)items + index;
  cp_trial_hear(&item->trial, item->follower, item->trial.recording.n_hops, item->estimates);
}

static void check_and_free(void* items, size_t index) {
  Item* const item = (Item*)items + index;
  CpEstimate* const expected = cp_trial_expect(&item->trial);
  item->is_right = cp_trial_check(&item->trial, item->estimates, expected);
  free(expected);
  free(item->estimates);
  cp_recording_clear(&item->trial.recording);
  cp_score_free(item->score);
}

static double time_all_ms(CpJob* job, Item* items, size_t n_items) {
  const double start_s = cp_now_s();
  cp_run_jobs(job, items, n_items, n_items);
  return 1e3 * (cp_now_s() - start_s);
}

bool cp_bench_replay(const CpBench* bench) {
  Archive archive = {.device = bench->device, .seconds = bench->small ? 10 : 300};
  const size_t n_items = bench->small ? 3 : N_RECORDINGS;
  cp_run_jobs(make, &archive, n_items, 0);

  const size_t n_rounds = bench->device.kind == CP_DEVICE_GPU ? GPU_ROUNDS : 1;
  double setup_ms[GPU_ROUNDS];
  double follow_ms[GPU_ROUNDS];
  for (size_t round = 0; round < n_rounds; ++round) {
    setup_ms[round] = time_all_ms(set_up, archive.items, n_items);
    follow_ms[round] = time_all_ms(follow, archive.items, n_items);
    for (size_t i = 0; i < n_items; ++i) {
      cp_follower_free(archive.items[i].follower);
    }
  }
  cp_run_jobs(check_and_free, archive.items, n_items, 0);
  for (size_t i = 0; i < n_items; ++i) {
    if (!archive.items[i].is_right) {
      return false;
    }
  }
  cp_print_row(cp_quantile(follow_ms, n_rounds, 0.5), "replay_hour_ms");
  cp_print_row(cp_quantile(setup_ms, n_rounds, 0.5), "replay_setup_ms");
  return true;
}
