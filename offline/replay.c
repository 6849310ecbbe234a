#include "offline/replay.h"

#include "base/error.h"
#include "base/monotonic.h"
#include "io/cost.h"
#include "io/engine_setup.h"
#include "io/takes/midi_take.h"
#include "io/takes/played_notes.h"
#include "io/takes/position.h"
#include "io/takes/position_csv.h"
#include "offline/backing.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
  MAX_RING_S = 5, // The last chord gets this long to die away
};

typedef struct {
  const CpReplay* replay;
  double sample_rate;
  double start_s; ///< On the monotonic clock
  size_t block_frames;
  float* samples;
  uint64_t frame;                      ///< Heard or skipped so far
  size_t n_commands;                   ///< Of the journal, that the engine has had
  CpAccompanimentFiles* accompaniment; ///< NULL if it is not wanted
  bool is_settled;
  CpPhase phase;
  bool has_ended;

  CpSubscription* hops;
  double reported_s;
  CpFinding finding;
  CpStatus status; ///< Of the rows
  CpError error;
} Run;

static size_t block_frames(const CpReplay* replay) {
  const size_t rate = (size_t)cp_audio_file_rate(replay->audio);
  return rate * (replay->realtime ? 1 : CP_REPLAY_BATCH_HOPS) / CP_HOPS_PER_S;
}

CpStatus cp_replay_open_audio(CpReplay* replay, const char* path, int channel, CpError* error) {
  if (cp_is_midi_take(path)) {
    return cp_midi_take_load(path, &replay->audio, &replay->journal, error);
  }
  const CpStatus status = cp_audio_file_open(path, channel, &replay->audio, error);
  if (status != CP_OK) {
    return status;
  }
  const int rate = cp_audio_file_rate(replay->audio);
  if (rate < CP_MIN_SAMPLE_RATE || rate > CP_MAX_SAMPLE_RATE) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%s: its sample rate, %d Hz, is not within %d to %d Hz",
                   path, rate, CP_MIN_SAMPLE_RATE, CP_MAX_SAMPLE_RATE);
  }
  return CP_OK;
}

CpStatus cp_replay_start(CpReplay* replay, const CpEngineOptions* options, CpError* error) {
  CpEngineOptions offline = *options;
  offline.work = CP_WORK_OFFLINE;
  offline.max_frames = (uint32_t)block_frames(replay);
  offline.follower.sample_rate = cp_audio_file_rate(replay->audio);
  const CpStatus status = cp_engine_new_on_cheapest(
      &replay->repertoire, &offline, replay->cheapest_device, &replay->engine, error);
  return status == CP_OK && replay->osc ? cp_osc_subscriber_start(&replay->subscriber, replay->osc,
                                                                  replay->engine, &offline, error)
                                        : status;
}

static CpStatus put_row(Run* run, const CpEstimate* estimate, const CpPhase* phase,
                        CpError* error) {
  const CpReplay* const replay = run->replay;
  const double heard_s = (double)estimate->frame / run->sample_rate;
  const bool is_followed = estimate->state == CP_FOLLOWING && estimate->confidence > 0.5;
  run->finding.following_s += is_followed ? heard_s - run->reported_s : 0;
  // Without a journal to locate it, a follower waits again only after a false start.
  const bool has_given_up =
      estimate->state == CP_WAITING && run->finding.following_s > 0 && !replay->journal.count;
  run->finding.searching_s +=
      estimate->state == CP_SEARCHING || has_given_up ? heard_s - run->reported_s : 0;
  run->reported_s = heard_s;
  if (replay->learner) {
    cp_rehearsals_hear(replay->learner, estimate, heard_s);
    return CP_OK;
  }
  cp_position_csv_row(replay->csv, &replay->repertoire, heard_s, estimate, phase);
  if (replay->realtime) {
    fflush(replay->csv);
  }
  if (ferror(replay->csv)) {
    return CP_FAIL(error, CP_ERR_IO, "cannot write the output: %m");
  }
  return replay->exports ? cp_exports_add(replay->exports, estimate, heard_s, error) : CP_OK;
}

static CpStatus report_alignment(Run* run, CpError* error) {
  const CpReplay* const replay = run->replay;
  float* const chances = replay->exports ? cp_exports_chances(replay->exports) : NULL;
  CpStatus status = cp_aligner_finish(replay->aligner, error);
  for (CpEstimate estimate; !status && cp_aligner_next(replay->aligner, &estimate, chances);) {
    const CpPhase phase = cp_phase_in_hindsight(&estimate);
    status = put_row(run, &estimate, &phase, error);
  }
  return status;
}

static void put_rows(void* context) {
  Run* const run = context;
  for (const CpEvent* hop = NULL; (hop = cp_subscription_next(run->hops));) {
    if (run->status == CP_OK && !run->has_ended) {
      run->status = put_row(run, &hop->estimate, &hop->phase, &run->error);
    }
  }
}

static void process(Run* run, const float* samples, size_t n_frames, uint64_t n_missed) {
  const CpReplay* const replay = run->replay;
  CpBlock block = {sizeof block, (uint32_t)n_frames, n_missed, .audio_in = samples};
  run->frame += n_missed + n_frames;
  if (replay->realtime) {
    cp_sleep_until(run->start_s + (double)run->frame / run->sample_rate);
  }
  if (run->accompaniment) {
    cp_accompaniment_process(run->accompaniment, replay->engine, &block);
  } else {
    cp_engine_process(replay->engine, &block);
  }
  run->is_settled = block.is_settled;
  run->phase = block.phase;
}

/// Passes over the silence that stands for lost audio. A fault shows again at the next read.
static void pass_over(Run* run, uint64_t n_lost) {
  uint64_t n_left = n_lost;
  for (size_t n_read = 1; n_left > 0 && n_read > 0; n_left -= n_read) {
    (void)cp_audio_file_read(run->replay->audio, run->samples, MIN(n_left, run->block_frames),
                             &n_read, NULL);
  }
  process(run, NULL, 0, n_lost - n_left);
}

/// Gives the engine the journal's commands that are due. Returns the frames up to the next.
static uint64_t play_journal(Run* run) {
  const CpJournal* const journal = &run->replay->journal;
  for (; run->n_commands < journal->count; ++run->n_commands) {
    const CpCommand* const command = &journal->commands[run->n_commands];
    if (command->frame > run->frame) {
      return command->frame - run->frame;
    }
    if (command->kind == CP_COMMAND_LOST) {
      pass_over(run, command->n_lost);
    } else {
      cp_engine_command(run->replay->engine, command);
      process(run, NULL, 0, 0); // So that the engine's queue never fills
    }
  }
  return UINT64_MAX;
}

static CpStatus hear_block(Run* run, CpError* error) {
  const CpReplay* const replay = run->replay;
  const uint64_t n_free = play_journal(run);
  const size_t n_wanted = MIN(n_free, run->block_frames);
  size_t n_read = 0;
  const CpStatus fault = cp_audio_file_read(replay->audio, run->samples, n_wanted, &n_read, error);
  process(run, run->samples, n_read, 0);
  const double read_s = (double)n_read / run->sample_rate;
  run->has_ended = !replay->on_progress(replay->progress_context, read_s) || n_read < n_wanted;
  if (replay->exports && run->status == CP_OK) {
    run->status = cp_exports_hear(replay->exports, run->samples, n_read, &run->error);
  }
  if (run->status != CP_OK) {
    return CP_FAIL(error, run->status, "%s", run->error.message);
  }
  CpEngineStatus engine = {.size = sizeof engine};
  const CpStatus status = cp_engine_status(replay->engine, &engine, error);
  return status == CP_OK ? fault : status;
}

/// As in a live run, the accompaniment plays on while the clock moves, and then ends its notes.
static void play_ending(Run* run) {
  const CpReplay* const replay = run->replay;
  const size_t n_frames = (size_t)run->sample_rate;
  for (double quarter = -INFINITY; run->phase.rolling && run->phase.quarter > quarter &&
                                   replay->on_progress(replay->progress_context, 0);) {
    quarter = run->phase.quarter;
    process(run, NULL, n_frames, 0);
  }
  cp_engine_command(replay->engine, &(CpCommand){.kind = CP_COMMAND_FINISH});
  for (int i = 0; i == 0 || (i < MAX_RING_S && !run->is_settled); ++i) {
    process(run, NULL, n_frames, 0);
  }
}

CpStatus cp_replay_run(const CpReplay* replay, CpFinding* finding, CpError* error) {
  Run run = {.replay = replay,
             .sample_rate = cp_audio_file_rate(replay->audio),
             .start_s = cp_now_s(),
             .block_frames = block_frames(replay),
             .samples = calloc(block_frames(replay), sizeof *run.samples),
             .accompaniment = replay->exports ? cp_exports_accompaniment(replay->exports) : NULL};
  CpStatus status = run.samples ? CP_OK : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK && !replay->aligner) {
    const CpSubscriptionOptions rows = {sizeof rows, CP_EVENT_HOP, .capacity = 1, .wake = put_rows,
                                        .context = &run};
    status = cp_engine_subscribe(replay->engine, &rows, &run.hops, error);
  }
  if (status == CP_OK && !replay->learner) {
    cp_position_csv_header(replay->csv, &replay->repertoire);
  }
  while (status == CP_OK && !run.has_ended) {
    status = hear_block(&run, error);
  }
  if (status == CP_OK && run.accompaniment) {
    play_ending(&run);
  }
  if (replay->aligner && run.has_ended && replay->on_progress(replay->progress_context, 0)) {
    const CpStatus reported = report_alignment(&run, status == CP_OK ? error : NULL);
    status = status == CP_OK ? reported : status;
  }
  *finding = run.finding;
  free(run.samples);
  return status;
}

void cp_replay_clear(CpReplay* replay) {
  cp_aligner_free(replay->aligner);
  cp_engine_free(replay->engine);
  cp_backing_clear(&replay->backing);
  cp_osc_free(replay->osc);
  cp_journal_clear(&replay->journal);
  cp_cue_sheet_clear(&replay->cues);
  cp_audio_file_free(replay->audio);
  cp_repertoire_clear(&replay->repertoire);
  *replay = (CpReplay){0};
}
