#include "offline/replay.h"

#include "base/error.h"
#include "base/monotonic.h"
#include "io/takes/position_csv.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
  const CpReplay* replay;
  double sample_rate;
  double start_s; ///< On the monotonic clock
  size_t batch_hops;
  float* samples;
  CpEstimate* estimates;
  uint64_t frame; ///< Heard or skipped so far
  size_t n_told;  ///< Of the journal's incidents
  bool has_ended;
  double reported_s;
  CpFinding finding;
} Run;

CpStatus cp_replay_open_audio(CpReplay* replay, const char* path, int channel, CpError* error) {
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

static void send_cues(const CpReplay* replay, uint64_t frame) {
  for (CpCueEvent cue; cp_prompter_advance(replay->prompter, frame, &cue);) {
    cp_osc_send_cue(replay->osc, &cue);
  }
}

static CpStatus put_row(Run* run, const CpEstimate* estimate, const CpPhase* phase,
                        CpError* error) {
  const CpReplay* const replay = run->replay;
  const double heard_s = (double)estimate->frame / run->sample_rate;
  run->finding.following_s += estimate->state == CP_FOLLOWING ? heard_s - run->reported_s : 0;
  run->finding.searching_s += estimate->state == CP_SEARCHING ? heard_s - run->reported_s : 0;
  run->reported_s = heard_s;
  cp_position_csv_row(replay->csv, &replay->repertoire, heard_s, estimate, phase);
  if (replay->realtime) {
    fflush(replay->csv);
  }
  if (ferror(replay->csv)) {
    return CP_FAIL(error, CP_ERR_IO, "cannot write the output: %m");
  }
  return replay->exports ? cp_exports_add(replay->exports, estimate, heard_s, error) : CP_OK;
}

/// With hindsight there is nothing for a clock to predict, so it is the position itself.
static CpStatus report_alignment(Run* run, CpError* error) {
  const CpReplay* const replay = run->replay;
  float* const chances = replay->exports ? cp_exports_chances(replay->exports) : NULL;
  CpStatus status = cp_aligner_finish(replay->aligner, error);
  for (CpEstimate estimate; !status && cp_aligner_next(replay->aligner, &estimate, chances);) {
    const CpPhase phase = {.started = estimate.state != CP_WAITING, .quarter = estimate.quarter};
    status = put_row(run, &estimate, &phase, error);
  }
  return status;
}

static void conduct(const CpReplay* replay, uint64_t frame) {
  for (CpClockEvent event; cp_conductor_advance(replay->conductor, frame, &event);) {
    if (replay->osc) {
      send_cues(replay, event.frame);
      cp_prompter_hear(replay->prompter, &event);
      cp_osc_send_event(replay->osc, &event);
    }
  }
}

static CpStatus report(Run* run, const CpEstimate* estimate, CpError* error) {
  const CpReplay* const replay = run->replay;
  const double heard_s = (double)estimate->frame / run->sample_rate;
  if (replay->realtime) {
    cp_sleep_until(run->start_s + heard_s);
  }
  conduct(replay, estimate->frame);
  cp_conductor_hear(replay->conductor, estimate);
  const CpPhase phase = cp_conductor_phase(replay->conductor);
  if (replay->osc) {
    send_cues(replay, estimate->frame);
    cp_osc_send_estimate(replay->osc, estimate, heard_s);
    cp_osc_send_phase(replay->osc, &phase, heard_s);
  }
  return put_row(run, estimate, &phase, error);
}

/// Passes over the silence that stands for lost audio. A fault shows again at the next read.
static bool pass_over(Run* run, uint64_t n_frames) {
  for (size_t n_read = 1; n_frames > 0 && n_read > 0; n_frames -= n_read) {
    (void)cp_audio_file_read(run->replay->audio, run->samples, MIN(n_frames, CP_MAX_HOP_FRAMES),
                             &n_read, NULL);
    run->frame += n_read;
  }
  return n_frames == 0;
}

/// Tells the incidents that come before the next hop's end. Returns how many hops can be heard
/// before another is due.
static size_t tell_incidents(Run* run) {
  const CpReplay* const replay = run->replay;
  for (; run->n_told < replay->journal.count; ++run->n_told) {
    const CpIncident* const incident = &replay->journal.incidents[run->n_told];
    size_t n_hops = 0;
    while (n_hops < run->batch_hops &&
           run->frame + cp_follower_frames(replay->follower, n_hops + 1) <= incident->frame) {
      ++n_hops;
    }
    if (n_hops > 0) {
      return n_hops;
    }
    if (incident->kind == CP_INCIDENT_LOST && !pass_over(run, incident->n_lost)) {
      break;
    }
    conduct(replay, incident->frame);
    cp_incident_tell_conductor(incident, replay->conductor, replay->prompter);
    cp_incident_tell_follower(incident, replay->follower);
  }
  return run->batch_hops;
}

static CpStatus hear_batch(Run* run, CpError* error) {
  const CpReplay* const replay = run->replay;
  const size_t n_wanted = tell_incidents(run);
  size_t n_hops = n_wanted;
  size_t n_read = 0;
  const CpStatus fault = cp_audio_file_read(
      replay->audio, run->samples, cp_follower_frames(replay->follower, n_hops), &n_read, error);
  while (n_hops > 0 && cp_follower_frames(replay->follower, n_hops) > n_read) {
    --n_hops;
  }
  CpStatus status =
      n_hops ? cp_follower_hear_many(replay->follower, run->samples, n_hops, run->estimates, error)
             : CP_OK;
  for (size_t i = 0; i < n_hops && status == CP_OK && !replay->aligner; ++i) {
    status = report(run, &run->estimates[i], error);
  }
  run->frame += n_read;
  run->has_ended =
      !replay->on_progress(replay->progress_context, (double)n_read / run->sample_rate) ||
      n_hops < n_wanted;
  return status == CP_OK ? fault : status;
}

CpStatus cp_replay_run(const CpReplay* replay, CpFinding* finding, CpError* error) {
  const size_t n_hops = replay->realtime ? 1 : CP_REPLAY_BATCH_HOPS;
  const size_t max_frames = cp_follower_frames(replay->follower, n_hops) + CP_MAX_HOP_FRAMES;
  Run run = {.replay = replay,
             .sample_rate = cp_audio_file_rate(replay->audio),
             .batch_hops = n_hops,
             .samples = calloc(max_frames, sizeof *run.samples),
             .estimates = calloc(n_hops, sizeof *run.estimates)};
  CpStatus status = CP_OK;
  if (run.samples && run.estimates) {
    run.start_s = cp_now_s();
    cp_position_csv_header(replay->csv, &replay->repertoire);
  } else {
    status = CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the audio");
  }
  while (status == CP_OK && !run.has_ended) {
    status = hear_batch(&run, error);
  }
  if (replay->aligner && run.has_ended && replay->on_progress(replay->progress_context, 0)) {
    const CpStatus reported = report_alignment(&run, status == CP_OK ? error : NULL);
    status = status == CP_OK ? reported : status;
  }
  *finding = run.finding;
  free(run.samples);
  free(run.estimates);
  return status;
}

void cp_replay_clear(CpReplay* replay) {
  cp_osc_free(replay->osc);
  cp_prompter_free(replay->prompter);
  cp_journal_clear(&replay->journal);
  cp_cue_sheet_clear(&replay->cues);
  cp_aligner_free(replay->aligner);
  cp_follower_free(replay->follower);
  cp_conductor_free(replay->conductor);
  cp_audio_file_free(replay->audio);
  cp_repertoire_clear(&replay->repertoire);
  *replay = (CpReplay){0};
}
