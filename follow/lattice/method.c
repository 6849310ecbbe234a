#include "follow/lattice/method.h"

#include "base/error.h"
#include "follow/chords.h"
#include "follow/lattice/estimate.h"
#include "follow/lattice/played_notes.h"
#include "follow/lattice/sent_notes.h"
#include "follow/resampler.h"
#include "gpu/lattice/hop.h"
#include "gpu/tracker/tracker.h"

#include <math.h>
#include <stdlib.h>

// Variances of the opening stretch. Tempo marks are often off by a factor of two.
static const float HINTED_VARIANCE = 0.06F;
static const float WRITTEN_VARIANCE = 0.25F;
static const float UNWRITTEN_VARIANCE = 0.4F;
static const float MAX_STRETCH = 2; // A hint counts for no more than 7 times the written tempo

static const float HINTED_OTHER_KEYS = 0.01F; // A factor on their chances

// An estimate does not say how long the player has gone on, so they are taken to be performing.
static const float TAKEN_UP_RUN_HOPS = 60 * CP_HOPS_PER_S;

// A live microphone in a still room is louder. It is heard again once a keyboard has been idle for
// a while, since a violinist may only have taken an A from that.
static const double DEAD_DB = -85;

enum {
  MAX_BLIND_HOPS = CP_MAX_BLIND_S * CP_HOPS_PER_S,
  IDLE_HOPS = 3 * CP_HOPS_PER_S,
};

typedef struct {
  CpFollower base;
  CpEvents events;
  CpResampler resampler;
  CpTracker* tracker;
  CpBelief belief;
  CpFindings findings[CP_BATCH_HOPS]; // A ring
  size_t latest;                      // Of those
  double hinted_semitones;            // From which offsets count
  uint64_t frame;
  uint64_t skipped_frames; // Not yet made up for, in hundredths
  CpSentNotes sent_notes;
  CpSentNotes played_notes;
  bool is_played;   // The notes come by MIDI
  size_t idle_hops; // Since the keyboard held any
} Follower;

static size_t frames(const CpFollower* follower, size_t n_hops) {
  return cp_resampler_frames(&((const Follower*)follower)->resampler, n_hops);
}

static double delay_s(const Follower* self) {
  return self->is_played ? 0 : self->resampler.delay_s;
}

// Lets the lattice run on at its tempi through the audio that was lost.
static CpStatus catch_up(Follower* self, CpError* error) {
  const uint64_t hops = self->skipped_frames / self->resampler.input_rate;
  self->skipped_frames %= self->resampler.input_rate;
  CpStatus status = CP_OK;
  for (uint64_t i = 0; self->belief.started && i < hops && i < MAX_BLIND_HOPS && !status; ++i) {
    self->tracker->submit(self->tracker, NULL, NULL);
    const CpBelief* beliefs = NULL;
    status = self->tracker->collect(self->tracker, &beliefs, error);
    self->belief = status == CP_OK ? *beliefs : self->belief;
  }
  return status;
}

static void note_findings(Follower* self) {
  const int semitones = self->findings[self->latest].semitones;
  self->latest = (self->latest + 1) % CP_BATCH_HOPS;
  self->findings[self->latest] =
      cp_findings_from_belief(&self->belief, self->hinted_semitones, semitones);
}

static void submit(Follower* self, const float* hop) {
  const CpSent* const sent = cp_sent_notes_hop(&self->sent_notes, self->frame);
  if (self->is_played) {
    CpPitchEvidence pitches;
    cp_played_notes_hop(&self->played_notes, self->frame, &pitches);
    self->tracker->submit_pitches(self->tracker, &pitches);
    self->idle_hops = cp_sent_notes_held(&self->played_notes, true) ? 0 : self->idle_hops + 1;
  } else {
    self->tracker->submit(self->tracker, hop, sent);
  }
}

static CpStatus collect(Follower* self, CpEstimate* estimates, size_t n_hops, CpError* error) {
  const CpBelief* beliefs = NULL;
  const CpStatus status = self->tracker->collect(self->tracker, &beliefs, error);
  for (size_t i = 0; i < n_hops && status == CP_OK; ++i) {
    self->belief = beliefs[i];
    cp_estimate_from_belief(&self->events, &self->belief, delay_s(self), &estimates[i]);
    note_findings(self);
  }
  return status;
}

// A GPU works on the first hops while the later ones are still being resampled.
static CpStatus hear_batch(CpFollower* follower, const float* samples, size_t n_hops,
                           CpEstimate* estimates, CpError* error) {
  Follower* const self = (Follower*)follower;
  CpStatus status = catch_up(self, error);
  for (size_t i = 0, first = 0; i < n_hops && status == CP_OK; ++i) {
    const size_t n_frames = cp_resampler_frames(&self->resampler, 1);
    float hop[CP_NET_HOP];
    estimates[i] = (CpEstimate){.frame = self->frame += n_frames,
                                .level_db = cp_resampler_hop(&self->resampler, samples, hop)};
    submit(self, hop);
    samples += n_frames;
    const bool turns_to_sound =
        self->is_played && self->idle_hops >= IDLE_HOPS && estimates[i].level_db > DEAD_DB;
    if (turns_to_sound || i + 1 == n_hops) { // A tracker's batch is of one kind
      status = collect(self, estimates + first, i + 1 - first, error);
      first = i + 1;
      self->is_played &= !turns_to_sound;
    }
  }
  return status;
}

static CpStretch as_written(const CpScore* score) {
  return (CpStretch){0, score->has_tempo ? WRITTEN_VARIANCE : UNWRITTEN_VARIANCE};
}

// What was found of the player's key and part holds on, and in the same piece their tempo too.
static void locate(CpFollower* follower, size_t index, double quarter, double bpm) {
  Follower* const self = (Follower*)follower;
  const CpEvents* const events = &self->events;
  const size_t present = cp_events_chain(events, self->belief.place)->piece;
  const size_t piece = index < events->n_pieces ? index : present;
  const CpScore* const score = events->chains[piece].score;
  CpPlayerModel player = self->belief.player;
  if (piece != present) {
    player.stretch = as_written(score);
  }
  const CpEntrances entrances = cp_events_entrances(events, piece, player.part, quarter);
  player.part = events->list[entrances.events[0]].part;
  player.key =
      CP_WRITTEN_KEY + (int)cp_clamp(roundf(player.offset), -CP_WRITTEN_KEY, CP_WRITTEN_KEY);
  player.trust = 0;
  if (bpm > 0) {
    const double written = cp_score_bpm(score, events->quarters[entrances.events[0]]);
    player.stretch = (CpStretch){cp_clamp((float)log(written / bpm), -MAX_STRETCH, MAX_STRETCH),
                                 HINTED_VARIANCE};
  }
  self->belief =
      (CpBelief){.lost = 1, .scale = 1, .narrowing = 1, .expected = entrances, .player = player};
  // The last notes before a command fit no longer, and must not hold the start back.
  self->belief.credit = self->frame > 0 ? CP_PROVING_NOTES : 0;
  cp_belief_wait(&self->belief, events->list);
  note_findings(self);
  self->tracker->restart(self->tracker, &self->belief);
}

/// Starts again with the player at the belief's place, unless they are `lost`.
static void plant(Follower* self, float lost) {
  self->belief.lost = lost;
  self->belief.scale = 1;
  self->belief.is_planted = true;
  self->belief.unproven_notes = 0;
  self->belief.expected = (CpEntrances){{self->belief.place}, 1};
  self->tracker->restart(self->tracker, &self->belief);
}

static void take_up(CpFollower* follower, const CpEstimate* estimate) {
  Follower* const self = (Follower*)follower;
  CpBelief* const belief = &self->belief;
  const float age_hops = (float)(estimate->onset_age_s * CP_HOPS_PER_S);
  const bool is_lost = estimate->state == CP_SEARCHING;
  belief->started = true;
  belief->is_sure = !is_lost;
  belief->settled_hops = TAKEN_UP_RUN_HOPS;
  belief->age_hops = belief->quiet_hops = cp_max(age_hops - 1, 0);
  belief->confidence = cp_clamp((float)estimate->confidence, 0, 1);
  belief->doubt = is_lost ? 0 : -cp_fitted.doubt_least;
  self->skipped_frames = 0;
  plant(self, is_lost ? 1 - belief->confidence : 0);
}

static void miss(CpFollower* follower, double seconds) {
  Follower* const self = (Follower*)follower;
  CpBelief* const belief = &self->belief;
  if (!belief->started) {
    return;
  }
  const CpChain* const piece = cp_events_chain(&self->events, belief->chord);
  const double written_s = cp_score_seconds(piece->score, self->events.quarters[belief->place]) +
                           seconds * exp(-(double)belief->player.stretch.mean);
  belief->ahead = cp_events_find(&self->events, piece, cp_score_quarter(piece->score, written_s));
  belief->ahead_hops = CP_GAP_HOPS;
  belief->halt = 1;
  belief->settled_hops = 0;
  plant(self, CP_GAP_LOST);
}

static void discount(CpFollower* follower, const CpMidiMessage* message) {
  cp_sent_notes_add(&((Follower*)follower)->sent_notes, message);
}

static void play(CpFollower* follower, const CpMidiMessage* message) {
  Follower* const self = (Follower*)follower;
  if (cp_midi_starts_note(message->midi)) {
    self->is_played = true;
    self->idle_hops = 0;
  }
  cp_sent_notes_add(&self->played_notes, message);
}

static CpFindings findings(const CpFollower* follower, size_t hops_ago) {
  const Follower* const self = (const Follower*)follower;
  return self->findings[(self->latest + CP_BATCH_HOPS - hops_ago) % CP_BATCH_HOPS];
}

static void adopt(CpFollower* follower, const CpFindings* found) {
  Follower* const self = (Follower*)follower;
  CpPlayerModel* const player = &self->belief.player;
  const double offset = found->semitones + found->cents / 100 - self->hinted_semitones;
  player->offset = cp_clamp((float)offset, -CP_WRITTEN_KEY, CP_WRITTEN_KEY);
  player->part = found->part < 0 ? CP_ALL_PARTS : cp_part_code(found->part, found->staff);
}

static void skip(CpFollower* follower, uint64_t n_frames) {
  Follower* const self = (Follower*)follower;
  self->frame += n_frames;
  self->skipped_frames += n_frames * CP_HOPS_PER_S;
}

static void free_follower(CpFollower* follower) {
  Follower* const self = (Follower*)follower;
  if (self->tracker) {
    self->tracker->free(self->tracker);
  }
  cp_events_clear(&self->events);
  cp_resampler_clear(&self->resampler);
  free(self);
}

CpStatus cp_lattice_method_new(const CpScore* const* scores, size_t n_scores,
                               const CpFollowerOptions* options, CpFollower** follower,
                               CpError* error) {
  Follower* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory for the follower");
  }
  // Whole semitones of tuning move the score, and the rest moves the pitch network.
  const double tuning = options->tuning_hz > 0 ? 12 * log2(options->tuning_hz / 440) : 0;
  const int transpose = options->transpose + (int)round(tuning);
  CpStatus status =
      cp_resampler_init(&self->resampler, options->sample_rate, CP_NET_RATE, CP_NET_HOP, error);
  if (status == CP_OK) {
    status = cp_events_init(&self->events, scores, n_scores, transpose, error);
  }
  if (status == CP_OK) {
    const CpLattice lattice =
        cp_lattice_plan(self->events.list, self->events.count, self->events.n_chords);
    status = cp_tracker_new(&lattice, (float)(tuning - round(tuning)), options->device,
                            &self->tracker, error);
  }
  if (status != CP_OK) {
    free_follower(&self->base);
    return status;
  }
  self->base = (CpFollower){.frames = frames,
                            .hear_batch = hear_batch,
                            .locate = locate,
                            .take_up = take_up,
                            .skip = skip,
                            .miss = miss,
                            .discount = discount,
                            .play = play,
                            .findings = findings,
                            .adopt = adopt,
                            .free = free_follower,
                            .batch_hops = CP_BATCH_HOPS,
                            .device = self->tracker->device};
  self->sent_notes.semitones = self->played_notes.semitones = (int)round(tuning);
  self->hinted_semitones = options->transpose + tuning;
  self->belief.player = cp_new_player(as_written(scores[0]), transpose ? HINTED_OTHER_KEYS : 1);
  locate(&self->base, 0, options->from_quarter, options->bpm);
  *follower = &self->base;
  return CP_OK;
}

CpLatticeParts cp_lattice_method_parts(CpFollower* follower) {
  if (follower->free != free_follower) {
    return (CpLatticeParts){0};
  }
  const Follower* const self = (Follower*)follower;
  return (CpLatticeParts){&self->events, self->tracker, delay_s(self), self->hinted_semitones};
}
