// `collaparte replay`
#include "offline/replay.h"
#include "base/error.h"
#include "cli/archive.h"
#include "cli/commands.h"
#include "cli/following.h"
#include "cli/interrupt.h"
#include "cli/message.h"
#include "cli/progress.h"
#include "offline/cost.h"

#include <unistd.h>

static bool show_progress(void* progress, double step_s) {
  cp_progress_advance(progress, step_s);
  return !cp_interrupt_is_pending();
}

static CpStatus open_audio(const CpOptions* options, CpReplay* replay, CpError* error) {
  const CpRemasFile* const file = replay->repertoire.scores[0]->remas;
  if (!options->audio_path && !file) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "AUDIO is missing from `replay SCORE AUDIO`");
  }
  return cp_replay_open_audio(replay, options->audio_path ? options->audio_path : file->audio_path,
                              options->channel, error);
}

static CpStatus open_osc(const CpOptions* options, CpReplay* replay, CpError* error) {
  if (options->realtime) {
    const CpRepertoire* const repertoire = &replay->repertoire;
    CpStatus status = cp_following_load_cues(options, repertoire, &replay->cues, error);
    if (status == CP_OK) {
      status =
          cp_following_new_prompter(options, repertoire, &replay->cues,
                                    cp_audio_file_rate(replay->audio), &replay->prompter, error);
    }
    return status == CP_OK ? cp_following_new_osc(options, repertoire, &replay->osc, error)
                           : status;
  }
  const CpRemasFile* const file = replay->repertoire.scores[0]->remas;
  if (file && file->n_destinations > 0) {
    cp_message("the parameter file's OSC destinations get nothing without --realtime");
  }
  return CP_OK;
}

/// At the recording's pace, or with no known length, the library chooses as it does live.
static CpDevice choose_device(const CpOptions* options, const CpReplay* replay) {
  const double audio_s = cp_audio_file_seconds(replay->audio);
  if (options->device.kind != CP_DEVICE_AUTO || options->realtime || audio_s == 0) {
    return options->device;
  }
  CpWorkload workload = {0};
  cp_workload_add(&workload, cp_cost_of_replay(&replay->repertoire, audio_s,
                                               cp_audio_file_rate(replay->audio)));
  return (CpDevice){.kind = cp_workload_device(&workload, 1)};
}

/// Opens all that a replay needs. The follower, which is slowest to make, comes last.
static CpStatus prepare(const CpOptions* options, CpReplay* replay, CpError* error) {
  const CpRepertoire* const repertoire = &replay->repertoire;
  CpStatus status = cp_following_load(options, options->score_paths, options->n_scores,
                                      cp_message_left_out, &replay->repertoire, error);
  if (status == CP_OK) {
    status = open_audio(options, replay, error);
  }
  if (status != CP_OK) {
    return status;
  }
  const int rate = cp_audio_file_rate(replay->audio);
  status = open_osc(options, replay, error);
  if (status == CP_OK) {
    status = cp_following_new_conductor(options, repertoire, rate, &replay->conductor, error);
  }
  if (status == CP_OK) {
    status = cp_following_new_follower(options, repertoire, rate, choose_device(options, replay),
                                       &replay->follower, error);
  }
  return status;
}

static CpStatus run_with_progress(CpReplay replay, CpError* error) {
  // Rows on the terminal show the progress themselves, and would tear the bar.
  CpProgress progress = {.is_shown = isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO),
                         .total_s = cp_audio_file_seconds(replay.audio)};
  replay.on_progress = show_progress;
  replay.progress_context = &progress;
  cp_progress_advance(&progress, 0);
  const CpStatus status = cp_replay_run(&replay, error);
  cp_progress_clear(&progress);
  return status;
}

CpStatus cp_replay_command(const CpOptions* options, CpError* error) {
  if (options->list_path) {
    return cp_archive_replay(options, error);
  }
  CpReplay replay = {.csv = stdout, .realtime = options->realtime};
  CpStatus status = prepare(options, &replay, error);
  if (status == CP_OK) {
    if (options->osc_style == CP_OSC_MUSESCORE) { // It must not be left playing
      cp_interrupt_defer();
    }
    cp_following_announce(cp_follower_device(replay.follower), &replay.repertoire);
    status = run_with_progress(replay, error);
  }
  cp_replay_clear(&replay);
  cp_interrupt_resume();
  return status;
}
