#include "bench/speed/trial.h"

#include "bench/speed/measure.h"
#include "tests/support/require.h"

#include <string.h>

static const double NEAR_PLAYER_S = 0.3;
static const double MIN_FOLLOWED = 0.9;
// Rounding differs between back ends, and may move an onset or a jump by a hop.
static const double NEAR_CPU_QUARTERS = 0.01;
static const double NEAR_CPU_CONFIDENCE = 0.05;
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

static void require_share(const CpTrial* trial, const char* of_whom, size_t n_good, size_t n_all,
                          double share) {
  if (n_all == 0 || (double)n_good < share * (double)n_all) {
    errx(EXIT_FAILURE, "%s: only %zu of %zu hops agree with %s, and %g%% must", trial->name, n_good,
         n_all, of_whom, 100 * share);
  }
}

static void check_against_player(const CpTrial* trial, const CpEstimate* estimates) {
  size_t n_judged = 0;
  size_t n_followed = 0;
  for (size_t i = 0; i < trial->recording.n_hops; ++i) {
    const CpTruth* const truth = &trial->recording.truths[i];
    n_judged += truth->is_judged;
    n_followed += truth->is_judged && estimates[i].piece == truth->piece &&
                  fabs(estimates[i].quarter - truth->quarter) <= NEAR_PLAYER_S * truth->bpm / 60;
  }
  require_share(trial, "the player", n_followed, n_judged, MIN_FOLLOWED);
}

static void check_against_cpu(const CpTrial* trial, const CpEstimate* estimates) {
  CpTrial on_cpu = *trial;
  on_cpu.options.device = (CpDevice){CP_DEVICE_CPU, 0};
  const size_t n_hops = trial->compared_hops ? trial->compared_hops : trial->recording.n_hops;
  CpEstimate* const expected = cp_allocate(n_hops, sizeof *expected);
  CpFollower* const follower = cp_trial_follower(&on_cpu);
  cp_trial_hear(&on_cpu, follower, n_hops, expected);
  cp_follower_free(follower);

  size_t n_agreed = 0;
  for (size_t i = 0; i < n_hops; ++i) {
    n_agreed += estimates[i].state == expected[i].state &&
                estimates[i].piece == expected[i].piece &&
                fabs(estimates[i].quarter - expected[i].quarter) <= NEAR_CPU_QUARTERS &&
                fabs(estimates[i].confidence - expected[i].confidence) <= NEAR_CPU_CONFIDENCE;
  }
  free(expected);
  require_share(trial, "the CPU", n_agreed, n_hops, MIN_AGREED);
}

void cp_trial_check(const CpTrial* trial, const CpEstimate* estimates) {
  check_against_player(trial, estimates);
  if (trial->options.device.kind == CP_DEVICE_GPU) {
    check_against_cpu(trial, estimates);
  }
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

CpHopTimes cp_trial_time(const CpTrial* trial, size_t warm_up_hops, double period_s) {
  const size_t n_hops = trial->recording.n_hops;
  CpEstimate* const estimates = cp_allocate(n_hops, sizeof *estimates);
  double* const times_s = cp_allocate(n_hops, sizeof *times_s);
  const double begun_s = cp_now_s();
  CpFollower* const follower = cp_trial_follower(trial);
  const double setup_s = cp_now_s() - begun_s;

  const float* samples = trial->recording.sound.samples;
  double due_s = 0;
  for (size_t i = 0; i < n_hops; ++i) {
    if (period_s > 0 && i >= warm_up_hops) {
      due_s = (i == warm_up_hops ? cp_now_s() : due_s) + period_s;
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
    estimates[i] = estimate;
    samples += n_frames;
  }
  cp_follower_free(follower);
  cp_trial_check(trial, estimates);
  const CpHopTimes times = summarise(setup_s, times_s + warm_up_hops, n_hops - warm_up_hops);
  free(estimates);
  free(times_s);
  return times;
}

void cp_trial_print(const CpTrial* trial, CpHopTimes times, const char* unit) {
  const double scale = strcmp(unit, "ms") == 0 ? 1e3 : 1e6;
  cp_print_row(scale * times.median_s, "%s_hop_%s", trial->name, unit);
  cp_print_row(scale * times.mean_s, "%s_hop_mean_%s", trial->name, unit);
  cp_print_row(scale * times.p99_s, "%s_hop_p99_%s", trial->name, unit);
  cp_print_row(scale * times.worst_s, "%s_hop_worst_%s", trial->name, unit);
  cp_print_row(1e3 * times.setup_s, "%s_setup_ms", trial->name);
}
