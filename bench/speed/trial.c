#include "bench/speed/trial.h"

#include "bench/speed/measure.h"
#include "tests/support/require.h"

#include <string.h>

static const double NEAR_PLAYER_S = 0.3;
static const double MIN_FOLLOWED = 0.9;
// Rounding differs between back ends, and may move an onset or a jump by a hop.
static const double NEAR_CPU_QUARTERS = 0.01;
static const double NEAR_CPU_CONFIDENCE = 0.05;
static const int64_t NEAR_CPU_FRAMES = 4; // Cells within one state of ReMAS nearly tie
static const double MIN_AGREED = 0.98;

CpFollower* cp_trial_follower(const CpTrial* trial) {
  CpFollowerOptions options = trial->options;
  options.sample_rate = trial->recording.sound.sample_rate;
  CpFollower* follower = NULL;
  CpError error;
  const CpStatus status =
      cp_follower_new_repertoire(trial->scores, trial->n_scores, &options, &follower, &error);
  cp_require(status == CP_OK, error.message);
  cp_require(cp_follower_device(follower).kind == options.device.kind, "the wrong device is used");
  return follower;
}

void cp_trial_hear(const CpTrial* trial, CpFollower* follower, size_t n_hops,
                   CpEstimate* estimates) {
  CpError error;
  const CpStatus status =
      cp_follower_hear_many(follower, trial->recording.sound.samples, n_hops, estimates, &error);
  cp_require(status == CP_OK, error.message);
}

static size_t count_compared_hops(const CpTrial* trial) {
  return trial->compared_hops ? trial->compared_hops : trial->recording.n_hops;
}

CpEstimate* cp_trial_expect(const CpTrial* trial) {
  if (trial->options.device.kind == CP_DEVICE_CPU) {
    return NULL;
  }
  CpTrial on_cpu = *trial;
  on_cpu.options.device = (CpDevice){CP_DEVICE_CPU, 0};
  const size_t n_hops = count_compared_hops(trial);
  CpEstimate* const expected = cp_allocate(n_hops, sizeof *expected);
  CpFollower* const follower = cp_trial_follower(&on_cpu);
  cp_trial_hear(&on_cpu, follower, n_hops, expected);
  cp_follower_free(follower);
  return expected;
}

static bool check_share(const CpTrial* trial, const char* of_whom, size_t n_good, size_t n_all,
                        double share) {
  const bool is_enough = n_all > 0 && (double)n_good >= share * (double)n_all;
  if (!is_enough) {
    warnx("%s: only %zu of %zu hops agree with %s, and %g%% must", trial->name, n_good, n_all,
          of_whom, 100 * share);
  }
  return is_enough;
}

static bool check_against_player(const CpTrial* trial, const CpEstimate* estimates) {
  size_t n_judged = 0;
  size_t n_followed = 0;
  for (size_t i = 0; i < trial->recording.n_hops; ++i) {
    const CpTruth* const truth = &trial->recording.truths[i];
    n_judged += truth->is_judged;
    n_followed += truth->is_judged && estimates[i].piece == truth->piece &&
                  fabs(estimates[i].quarter - truth->quarter) <= NEAR_PLAYER_S * truth->bpm / 60;
  }
  return check_share(trial, "the player", n_followed, n_judged, MIN_FOLLOWED);
}

static bool agree(CpMethod method, const CpEstimate* a, const CpEstimate* b) {
  if (a->state != b->state || a->piece != b->piece) {
    return false;
  }
  return method == CP_METHOD_REMAS ? llabs(a->score_frame - b->score_frame) <= NEAR_CPU_FRAMES
                                   : fabs(a->quarter - b->quarter) <= NEAR_CPU_QUARTERS &&
                                         fabs(a->confidence - b->confidence) <= NEAR_CPU_CONFIDENCE;
}

static bool check_against_cpu(const CpTrial* trial, const CpEstimate* estimates,
                              const CpEstimate* expected) {
  const size_t n_hops = count_compared_hops(trial);
  size_t n_agreed = 0;
  for (size_t i = 0; i < n_hops; ++i) {
    n_agreed += agree(trial->options.method, &estimates[i], &expected[i]);
  }
  return check_share(trial, "the CPU", n_agreed, n_hops, MIN_AGREED);
}

bool cp_trial_check(const CpTrial* trial, const CpEstimate* estimates, const CpEstimate* expected) {
  return (!expected || check_against_cpu(trial, estimates, expected)) &&
         check_against_player(trial, estimates);
}

static CpHopTimes summarise(double setup_s, double* times_s, size_t count) {
  CpHopTimes times = {.setup_s = setup_s};
  for (size_t i = 0; i < count; ++i) {
    times.mean_s += times_s[i] / (double)count;
  }
  times.median_s = cp_quantile(times_s, count, 0.5);
  times.p99_s = cp_quantile(times_s, count, 0.99);
  times.worst_s = cp_quantile(times_s, count, 1);
  return times;
}

typedef struct {
  const CpTrial* trial;
  size_t warm_up_hops;
  double period_s;
  CpEstimate *estimates, *expected;
  CpHopTimes times;
} Run;

static void time_hops(Run* run) {
  const CpTrial* const trial = run->trial;
  const size_t n_hops = trial->recording.n_hops;
  double* const times_s = cp_allocate(n_hops, sizeof *times_s);
  const double begun_s = cp_now_s();
  CpFollower* const follower = cp_trial_follower(trial);
  const double setup_s = cp_now_s() - begun_s;

  const float* samples = trial->recording.sound.samples;
  double due_s = 0;
  for (size_t i = 0; i < n_hops; ++i) {
    if (run->period_s > 0 && i >= run->warm_up_hops) {
      due_s = (i == run->warm_up_hops ? cp_now_s() : due_s) + run->period_s;
      cp_sleep_until(due_s);
    }
    const size_t n_frames = cp_follower_hop_frames(follower);
    CpEstimate estimate;
    CpError error;
    const double start_s = cp_now_s();
    const CpStatus status = cp_follower_hear(follower, samples, &estimate, &error);
    const double time_s = cp_now_s() - start_s;
    cp_require(status == CP_OK, error.message);
    times_s[i] = time_s;
    run->estimates[i] = estimate;
    samples += n_frames;
  }
  cp_follower_free(follower);
  run->times = summarise(setup_s, times_s + run->warm_up_hops, n_hops - run->warm_up_hops);
  free(times_s);
}

// The CPU's answer can take seconds, so another core works it out meanwhile.
static void time_or_expect(void* context, size_t index) {
  Run* const run = context;
  if (index == 0) {
    time_hops(run);
  } else {
    run->expected = cp_trial_expect(run->trial);
  }
}

bool cp_trial_time(const CpTrial* trial, size_t warm_up_hops, double period_s, CpHopTimes* times) {
  Run run = {trial, warm_up_hops, period_s,
             .estimates = cp_allocate(trial->recording.n_hops, sizeof(CpEstimate))};
  cp_run_jobs(time_or_expect, &run, 2, 2);
  const bool is_right = cp_trial_check(trial, run.estimates, run.expected);
  free(run.estimates);
  free(run.expected);
  *times = run.times;
  return is_right;
}

bool cp_trial_report(const CpTrial* trial, size_t warm_up_hops, const char* unit) {
  CpHopTimes times;
  if (!cp_trial_time(trial, warm_up_hops, 0, &times)) {
    return false;
  }
  const double scale = strcmp(unit, "ms") == 0 ? 1e3 : 1e6;
  cp_print_row(scale * times.median_s, "%s_hop_%s", trial->name, unit);
  cp_print_row(scale * times.mean_s, "%s_hop_mean_%s", trial->name, unit);
  cp_print_row(scale * times.p99_s, "%s_hop_p99_%s", trial->name, unit);
  cp_print_row(scale * times.worst_s, "%s_hop_worst_%s", trial->name, unit);
  cp_print_row(1e3 * times.setup_s, "%s_setup_ms", trial->name);
  return true;
}
