// `collaparte replay`
#include "offline/replay.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/following.h"
#include "cli/progress.h"

#include <unistd.h>

static void show_progress(void* progress, double heard_s) {
  cp_progress_show(progress, heard_s);
}

/// Opens all that a replay needs. The follower, which is slowest to make, comes last.
static CpStatus prepare(const CpOptions* options, CpReplay* replay, CpError* error) {
  CpStatus status =
      cp_audio_file_open(options->audio_path, options->channel, &replay->audio, error);
  if (status != CP_OK) {
    return status;
  }
  const int rate = cp_audio_file_rate(replay->audio);
  if (rate < CP_MIN_SAMPLE_RATE || rate > CP_MAX_SAMPLE_RATE) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%s: its sample rate, %d Hz, is not within %d to %d Hz",
                   options->audio_path, rate, CP_MIN_SAMPLE_RATE, CP_MAX_SAMPLE_RATE);
  }
  status = cp_osc_new(options->osc.items, options->osc.count, &replay->osc, error);
  if (status == CP_OK) {
    const CpConductorOptions settings = {.sample_rate = rate, .smoothness = options->smoothness};
    status = cp_conductor_new(replay->score, &settings, &replay->conductor, error);
  }
  if (status == CP_OK) {
    status = cp_following_start(options, replay->score, rate, &replay->follower, error);
  }
  return status;
}

static CpStatus run_with_progress(CpReplay replay, CpError* error) {
  CpProgress progress = {
      .terminal = stderr,
      .total_s = (double)cp_audio_file_frames(replay.audio) / cp_audio_file_rate(replay.audio),
  };
  // Rows on the terminal show the progress themselves, and would tear the bar.
  if (isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO)) {
    replay.on_progress = show_progress;
    replay.progress_context = &progress;
  }
  const CpStatus status = cp_replay_run(&replay, error);
  cp_progress_clear(&progress);
  return status;
}

CpStatus cp_replay_command(const CpOptions* options, CpError* error) {
  CpScore* score = NULL;
  CpStatus status = cp_score_load(options->score_path, &score, error);
  if (status != CP_OK) {
    return status;
  }
  CpReplay replay = {.score = score, .csv = stdout, .realtime = options->realtime};
  status = prepare(options, &replay, error);
  if (status == CP_OK) {
    status = run_with_progress(replay, error);
  }
  cp_follower_free(replay.follower);
  cp_conductor_free(replay.conductor);
  cp_osc_free(replay.osc);
  cp_audio_file_free(replay.audio);
  cp_score_free(score);
  return status;
}
