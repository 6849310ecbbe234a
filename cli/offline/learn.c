// `collaparte learn`
#include "base/error.h"
#include "cli/commands.h"
#include "cli/scores/following.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/message.h"
#include "cli/terminal/progress.h"
#include "io/takes/rehearsals_file.h"

#include <sys/param.h>
#include <unistd.h>

enum {
  LEAST_NOTES = 4, // Fewer may be found in any music
};

static bool show_progress(void* progress, double step_s) {
  cp_progress_advance(progress, step_s);
  return true;
}

/// Aligns a take, and lets the repertoire's rehearsals hear it.
static CpStatus hear_take(const CpOptions* options, const CpRepertoire* repertoire,
                          const char* path, CpError* error) {
  CpProgressBar progress = {.is_shown = isatty(STDERR_FILENO)};
  CpReplay replay = {*repertoire, .learner = repertoire->rehearsals[0],
                     .on_progress = show_progress, .progress_context = &progress};
  CpStatus status = cp_replay_open_audio(&replay, path, options->channel, error);
  if (status == CP_OK) {
    progress.total_s = cp_audio_file_seconds(replay.audio);
    status = cp_following_start_replay(options, &replay, error);
  }
  if (status == CP_OK) {
    status = cp_aligner_new(cp_engine_follower(replay.engine), NULL, &replay.aligner, error);
  }
  if (status == CP_OK) {
    status = cp_replay_run(&replay, &(CpFinding){0}, error);
  }
  cp_progress_clear(&progress);
  replay.repertoire = (CpRepertoire){0}; // It was only lent
  cp_replay_clear(&replay);
  return status;
}

static CpStatus learn_take(const CpOptions* options, const CpRepertoire* repertoire,
                           const char* path, CpError* error) {
  const CpStatus status = hear_take(options, repertoire, path, error);
  if (status != CP_OK) {
    return status;
  }
  size_t n_notes = 0;
  cp_rehearsals_onsets(repertoire->rehearsals[0], &n_notes);
  const size_t n_timed = cp_rehearsals_end_take(repertoire->rehearsals[0]);
  if (n_timed < MIN(LEAST_NOTES, n_notes / 2)) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "%s: this music was not heard in it, so nothing was saved; check the score and "
                   "--follow",
                   path);
  }
  CpError said;
  cp_explain(&said, "%s: timed %zu of %zu notes", path, n_timed, n_notes - 1);
  cp_message(said.message);
  return CP_OK;
}

CpStatus cp_learn_command(const CpOptions* options, CpError* error) {
  if (options->n_operands < 2 || !options->rehearsals_path) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "%s is missing from `learn SCORE TAKE... --rehearsals FILE`",
                   options->n_operands < 2 ? "TAKE" : "--rehearsals");
  }
  CpOptions aligning = *options;
  aligning.aligns = true;
  aligning.device = (CpDevice){.kind = CP_DEVICE_CPU};
  aligning.rehearsals_path = NULL;
  CpRepertoire repertoire;
  CpStatus status =
      cp_following_load(&aligning, options->operands, 1, cp_message_left_out, &repertoire, error);
  if (status == CP_OK && repertoire.count > 1) {
    status = CP_FAIL(error, CP_ERR_ARGUMENT, "%s: a rehearsals file is of one score; name that",
                     options->operands[0]);
  }
  if (status == CP_OK) {
    status = cp_rehearsals_file_load(options->rehearsals_path, true, &repertoire, error);
  }
  for (size_t i = 1; i < options->n_operands && status == CP_OK; ++i) {
    status = learn_take(&aligning, &repertoire, options->operands[i], error);
  }
  if (status == CP_OK) {
    cp_interrupt_remove_drafts();
    status = cp_rehearsals_file_save(options->rehearsals_path, repertoire.rehearsals[0], error);
  }
  cp_repertoire_clear(&repertoire);
  return status;
}
