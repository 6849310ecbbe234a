#include "offline/replay.h"

#include "base/error.h"
#include "offline/position_csv.h"

#include <errno.h>
#include <time.h>

/// Waits for an absolute time, so that a late hop does not delay those after it.
static void sleep_until(struct timespec start, double seconds) {
  const int64_t ns_per_s = 1000000000;
  const int64_t ns = start.tv_nsec + (int64_t)(seconds * (double)ns_per_s);
  const struct timespec due = {.tv_sec = start.tv_sec + ns / ns_per_s, .tv_nsec = ns % ns_per_s};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR) {
  }
}

static CpStatus report(const CpReplay* replay, const CpEstimate* estimate, double heard_s,
                       CpError* error) {
  CpClockEvent event;
  while (cp_conductor_advance(replay->conductor, estimate->frame, &event)) {
    cp_osc_send_event(replay->osc, &event);
  }
  cp_conductor_hear(replay->conductor, estimate);
  cp_osc_send_estimate(replay->osc, replay->score, estimate);

  const CpPhase phase = cp_conductor_phase(replay->conductor);
  cp_position_csv_row(replay->csv, replay->score, heard_s, estimate, &phase);
  if (replay->realtime) {
    fflush(replay->csv);
  }
  if (ferror(replay->csv)) {
    return CP_FAIL(error, CP_ERR_IO, "cannot write the output: %m");
  }
  return CP_OK;
}

CpStatus cp_replay_run(const CpReplay* replay, CpError* error) {
  const double sample_rate = cp_audio_file_rate(replay->audio);
  struct timespec start;
  clock_gettime(CLOCK_MONOTONIC, &start);
  cp_position_csv_header(replay->csv);

  CpStatus status = CP_OK;
  for (uint64_t hop = 0; status == CP_OK; ++hop) {
    float samples[CP_MAX_HOP_FRAMES];
    const size_t hop_frames = cp_follower_hop_frames(replay->follower);
    size_t n_read = 0;
    status = cp_audio_file_read(replay->audio, samples, hop_frames, &n_read, error);
    if (n_read < hop_frames) {
      break;
    }
    CpEstimate estimate;
    status = cp_follower_hear(replay->follower, samples, &estimate, error);
    if (status != CP_OK) {
      break;
    }
    const double heard_s = (double)estimate.frame / sample_rate;
    if (replay->realtime) {
      sleep_until(start, heard_s);
    }
    status = report(replay, &estimate, heard_s, error);
    if (replay->on_progress && hop % CP_HOPS_PER_S == 0) {
      replay->on_progress(replay->progress_context, heard_s);
    }
  }
  return status;
}
