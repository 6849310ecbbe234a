// `collaparte replay` and `collaparte align`
#include "offline/replay.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/offline/archive.h"
#include "cli/offline/exports.h"
#include "cli/options/advice.h"
#include "cli/scores/findings.h"
#include "cli/scores/following.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/message.h"
#include "cli/terminal/progress.h"
#include "io/cost.h"

#include <unistd.h>

static bool show_progress(void* progress, double step_s) {
  if (step_s > 0) {
    cp_progress_advance(progress, step_s);
  } else { // An alignment's rows are about to come
    cp_progress_clear(progress);
  }
  return !cp_interrupt_is_pending();
}

static const char* find_audio(const CpOptions* options, const CpReplay* replay) {
  const CpRemasFile* const file = replay->repertoire.scores[0]->remas;
  return options->audio_path || !file ? options->audio_path : file->audio_path;
}

static CpStatus open_audio(const CpOptions* options, CpReplay* replay, CpError* error) {
  const char* const path = find_audio(options, replay);
  if (!path) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "AUDIO is missing from `%s SCORE AUDIO`",
                   options->aligns ? "align" : "replay");
  }
  const CpStatus status = cp_exports_are_wanted(options)
                              ? cp_exports_check(options, &replay->repertoire, path, error)
                              : CP_OK;
  return status == CP_OK ? cp_replay_open_audio(replay, path, options->channel, error) : status;
}

static CpStatus open_osc(const CpOptions* options, CpReplay* replay, CpError* error) {
  if (options->realtime) {
    const CpRepertoire* const repertoire = &replay->repertoire;
    const CpStatus status = cp_following_load_cues(options, repertoire, &replay->cues, error);
    return status == CP_OK ? cp_following_new_osc(options, repertoire, &replay->osc, error)
                           : status;
  }
  const CpRemasFile* const file = replay->repertoire.scores[0]->remas;
  if (file && file->n_destinations > 0) {
    cp_message("the parameter file's OSC destinations get nothing without --realtime");
  }
  return CP_OK;
}

/// At the recording's pace, the library chooses as it does live.
static CpDeviceKind cheapest_device(const CpOptions* options, const CpReplay* replay) {
  if (cp_exports_need_cpu(options)) {
    return CP_DEVICE_CPU;
  }
  return options->realtime
             ? CP_DEVICE_AUTO
             : cp_cheapest_device(&replay->repertoire, cp_audio_file_seconds(replay->audio),
                                  cp_audio_file_rate(replay->audio));
}

/// Opens all that a replay needs. The engine, which is slowest to make, comes last.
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
  status = open_osc(options, replay, error);
  if (status == CP_OK && replay->journal.count &&
      (options->journal_path || options->exports[CP_EXPORT_CLICKS])) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: --journal and --clicks need a recording, not MIDI",
                   options->audio_path);
  }
  if (status == CP_OK && options->journal_path) {
    status = cp_journal_load(options->journal_path, repertoire, &replay->journal, error);
  }
  replay->cheapest_device = cheapest_device(options, replay);
  return status ? status : cp_following_start_replay(options, replay, error);
}

/// Opens the exports and makes the aligner, if they are wanted.
static CpStatus attach_listeners(const CpOptions* options, CpReplay* replay, CpError* error) {
  CpObserver* observer = NULL;
  if (cp_exports_are_wanted(options)) {
    const CpExportPlan plan = {options->exports,
                               &replay->repertoire,
                               find_audio(options, replay),
                               cp_audio_file_seconds(replay->audio),
                               cp_engine_follower(replay->engine),
                               options->aligns,
                               cp_audio_file_rate(replay->audio)};
    cp_interrupt_remove_drafts();
    const CpStatus status = cp_exports_open(&plan, &replay->exports, error);
    if (status != CP_OK) {
      return status;
    }
    observer = cp_exports_observer(replay->exports);
  }
  if (options->aligns) {
    return cp_aligner_new(cp_engine_follower(replay->engine), observer, &replay->aligner, error);
  }
  return observer ? cp_follower_observe(cp_engine_follower(replay->engine), observer, error)
                  : CP_OK;
}

static CpStatus run_with_progress(CpReplay replay, const char* audio_path, CpError* error) {
  // Rows on the terminal show the progress themselves, and would tear the bar.
  CpProgressBar progress = {.is_shown =
                                isatty(STDERR_FILENO) && (replay.aligner || !isatty(STDOUT_FILENO)),
                            .total_s = cp_audio_file_seconds(replay.audio)};
  replay.on_progress = show_progress;
  replay.progress_context = &progress;
  cp_progress_advance(&progress, 0);
  CpFinding finding;
  CpStatus status = cp_replay_run(&replay, &finding, error);
  cp_progress_clear(&progress);
  if (cp_interrupt_is_pending()) {
    return CP_FAIL(error, CP_ERR_IO, "interrupted");
  }
  if (status == CP_OK && replay.aligner) {
    cp_findings_say(replay.aligner, &replay.repertoire, audio_path);
  }
  CpError advice;
  if (status == CP_OK && cp_advise_on_finding(finding, audio_path, &advice)) {
    cp_message(advice.message);
  }
  if (replay.exports && status == CP_OK) {
    status = cp_exports_write(replay.exports, replay.aligner, cp_finding_fits(finding),
                              cp_progress_start(&progress), error);
    cp_progress_clear(&progress);
  }
  return status;
}

CpStatus cp_replay_command(const CpOptions* options, CpError* error) {
  if (options->list_path) {
    if (cp_exports_are_wanted(options)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT,
                     "--list writes only rows; other outputs need one SCORE and AUDIO");
    }
    return cp_archive_replay(options, error);
  }
  // Whoever asks for a file does not want thousands of rows to scroll past.
  if (cp_exports_are_wanted(options) && !options->realtime && isatty(STDOUT_FILENO) &&
      !freopen("/dev/null", "we", stdout)) {
    return CP_FAIL(error, CP_ERR_IO, "/dev/null: %m");
  }
  CpReplay replay = {.csv = stdout, .realtime = options->realtime};
  CpStatus status = prepare(options, &replay, error);
  if (status == CP_OK) {
    status = attach_listeners(options, &replay, error);
  }
  if (status == CP_OK) {
    if (options->osc_style == CP_OSC_MUSESCORE) { // It must not be left playing
      cp_interrupt_defer();
    }
    cp_following_announce(cp_follower_device(cp_engine_follower(replay.engine)),
                          &replay.repertoire);
    status = run_with_progress(replay, find_audio(options, &replay), error);
  }
  status = cp_exports_close(replay.exports, status, error);
  cp_replay_clear(&replay);
  cp_interrupt_resume();
  return status;
}

CpStatus cp_align_command(const CpOptions* options, CpError* error) {
  if (options->device.kind == CP_DEVICE_GPU) {
    cp_message("align needs the lattice's cells at every hop, so it leaves the GPU unused");
  }
  CpOptions aligning = *options;
  aligning.aligns = true;
  aligning.device = (CpDevice){.kind = CP_DEVICE_CPU};
  return cp_replay_command(&aligning, error);
}
