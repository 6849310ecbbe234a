#include "follow/lattice/method.h"

#include "base/error.h"
#include "follow/lattice/estimate.h"
#include "follow/lattice/sent_notes.h"
#include "follow/resampler.h"
#include "gpu/lattice/step.h"
#include "gpu/tracker/tracker.h"

#include <math.h>
#include <stdlib.h>

// Variances of the opening stretch. Tempo marks are often off by a factor of two.
static const float HINTED_VARIANCE = 0.06F;
static const float WRITTEN_VARIANCE = 0.25F;
static const float UNWRITTEN_VARIANCE = 0.4F;
static const float MAX_STRETCH = 2; // A hint counts for no more than 7 times the written tempo

// An estimate does not say how long the player has gone on, so they are taken to be performing.
static const float TAKEN_UP_RUN_HOPS = 60 * CP_HOPS_PER_S;

enum {
  MAX_BLIND_HOPS = CP_MAX_BLIND_S * CP_HOPS_PER_S
};

typedef struct {
  CpFollower base;
  CpEvents events;
  CpResampler resampler;
  CpTracker* tracker;
  CpBelief belief;
  CpState state;
  uint64_t frame;
  uint64_t skipped_frames; // Not yet made up for, in hundredths
  CpSentNotes sent_notes;
} Follower;

static size_t frames(const CpFollower* follower, size_t n_hops) {
  return cp_resampler_frames(&((const Follower*)follower)->resampler, n_hops);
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

// A GPU works on the first hops while the later ones are still being resampled.
static CpStatus hear_batch(CpFollower* follower, const float* samples, size_t n_hops,
                           CpEstimate* estimates, CpError* error) {
  Follower* const self = (Follower*)follower;
  CpStatus status = catch_up(self, error);
  if (status != CP_OK) {
    return status;
  }
  for (size_t i = 0; i < n_hops; ++i) {
    const size_t n_frames = cp_resampler_frames(&self->resampler, 1);
    float hop[CP_NET_HOP];
    estimates[i] = (CpEstimate){.frame = self->frame += n_frames,
                                .level_db = cp_resampler_hop(&self->resampler, samples, hop)};
    self->tracker->submit(self->tracker, hop, cp_sent_notes_hop(&self->sent_notes, self->frame));
    samples += n_frames;
  }
  const CpBelief* beliefs = NULL;
  status = self->tracker->collect(self->tracker, &beliefs, error);
  for (size_t i = 0; i < n_hops && status == CP_OK; ++i) {
    self->belief = beliefs[i];
    cp_estimate_from_belief(&self->events, &self->belief, self->state, self->resampler.delay_s,
                            &estimates[i]);
    self->state = estimates[i].state;
  }
  return status;
}

static CpStretch as_written(const CpScore* score) {
  return (CpStretch){0, score->has_tempo ? WRITTEN_VARIANCE : UNWRITTEN_VARIANCE};
}

static void locate(CpFollower* follower, size_t index, double quarter, double bpm) {
  Follower* const self = (Follower*)follower;
  const CpPieceEvents* const present = cp_events_piece(&self->events, self->belief.place);
  const CpPieceEvents* const piece =
      index < self->events.n_pieces ? &self->events.pieces[index] : present;
  const int event = cp_events_find(&self->events, piece, quarter);
  CpStretch usual = piece == present ? self->belief.usual : as_written(piece->score);
  if (bpm > 0) {
    const double written = cp_score_bpm(piece->score, self->events.quarters[event]);
    usual.mean = cp_clamp((float)log(written / bpm), -MAX_STRETCH, MAX_STRETCH);
    usual.variance = HINTED_VARIANCE;
  }
  self->belief = cp_belief_waiting(event, usual, self->belief.tuning);
  self->tracker->restart(self->tracker, &self->belief);
}

/// Starts again with the player at the belief's place, unless they are `lost`.
static void plant(Follower* self, float lost) {
  self->belief.lost = lost;
  self->belief.scale = 1;
  self->belief.is_planted = true;
  self->tracker->restart(self->tracker, &self->belief);
}

static void take_up(CpFollower* follower, const CpEstimate* estimate) {
  Follower* const self = (Follower*)follower;
  CpBelief* const belief = &self->belief;
  const float age_hops = (float)(estimate->onset_age_s * CP_HOPS_PER_S);
  const bool is_lost = estimate->state == CP_SEARCHING;
  belief->started = true;
  belief->settled_hops = TAKEN_UP_RUN_HOPS;
  belief->age_hops = belief->quiet_hops = cp_max(age_hops - 1, 0);
  belief->confidence = cp_clamp((float)estimate->confidence, 0, 1);
  belief->doubt = is_lost ? 0 : -CP_DOUBT_LEAST;
  self->state = estimate->state;
  self->skipped_frames = 0;
  plant(self, is_lost ? 1 - belief->confidence : 0);
}

static void miss(CpFollower* follower, double seconds) {
  Follower* const self = (Follower*)follower;
  CpBelief* const belief = &self->belief;
  if (!belief->started) {
    return;
  }
  const CpPieceEvents* const piece = cp_events_piece(&self->events, belief->place);
  const double written_s = cp_score_seconds(piece->score, self->events.quarters[belief->place]) +
                           seconds * exp(-(double)belief->usual.mean);
  belief->ahead = cp_events_find(&self->events, piece, cp_score_quarter(piece->score, written_s));
  belief->ahead_hops = CP_GAP_HOPS;
  belief->halt_hops = CP_HALT_HOPS;
  belief->settled_hops = 0;
  plant(self, CP_GAP_LOST);
}

static void discount(CpFollower* follower, const CpMidiMessage* message) {
  cp_sent_notes_add(&((Follower*)follower)->sent_notes, message);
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
    status = cp_tracker_new(self->events.list, self->events.count, (float)(tuning - round(tuning)),
                            options->device, &self->tracker, error);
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
                            .free = free_follower,
                            .batch_hops = CP_BATCH_HOPS,
                            .device = self->tracker->device};
  self->belief.usual = as_written(scores[0]);
  locate(&self->base, 0, options->from_quarter, options->bpm);
  *follower = &self->base;
  return CP_OK;
}

CpLatticeParts cp_lattice_method_parts(CpFollower* follower) {
  if (follower->free != free_follower) {
    return (CpLatticeParts){0};
  }
  const Follower* const self = (Follower*)follower;
  return (CpLatticeParts){&self->events, self->tracker, self->resampler.delay_s};
}
