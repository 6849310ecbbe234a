#include "follow/remas/method.h"

#include "base/error.h"
#include "follow/remas/chords.h"
#include "follow/remas/estimate.h"
#include "follow/remas/harmonic.h"
#include "follow/remas/start.h"
#include "follow/resampler.h"

#include <stdlib.h>
#include <sys/param.h>

static const double LEAST_BETA = -2, MOST_BETA = 100; // Beyond these, powers overflow a float
static const double SAME_BETA = 1e-3; // This near 0 or 1, the general formula is mostly rounding

enum {
  MAX_BLIND_HOPS = CP_MAX_BLIND_S * CP_REMAS_RATE / CP_REMAS_HOP
};

typedef struct {
  CpFollower base;
  CpRemasModel own_model; // Empty if the score came with one
  CpResampler resampler;
  CpRemasStart start;
  CpRemasEstimator estimator;
  CpWarper* warper;
  bool started;
  uint64_t frame;
  double skipped_hops; // Not yet made up for
} Follower;

static size_t frames(const CpFollower* follower, size_t n_hops) {
  return cp_resampler_frames(&((const Follower*)follower)->resampler, n_hops);
}

// Lets the paths spread, at no cost, through the audio that was lost.
static CpStatus catch_up(Follower* self, CpError* error) {
  double hops = 0;
  self->skipped_hops = modf(self->skipped_hops, &hops);
  CpStatus status = CP_OK;
  for (int i = 0; self->started && i < hops && i < MAX_BLIND_HOPS && !status; ++i) {
    const CpPathEnd* ends = NULL;
    self->warper->submit(self->warper, NULL);
    status = self->warper->collect(self->warper, &ends, error);
    ++self->estimator.hop;
  }
  return status;
}

/// Paths start just before the expected onset. ReMAS starts them before any opening rest too.
static int origin(const CpRemasEstimator* estimator) {
  const int frame = estimator->onsets[estimator->onset].state->first_frame;
  return frame == 0 || (estimator->score->remas && estimator->onset == 0) ? 0 : frame - 1;
}

static CpStatus hear_batch(CpFollower* follower, const float* samples, size_t n_hops,
                           CpEstimate* estimates, CpError* error) {
  Follower* const self = (Follower*)follower;
  CpStatus status = catch_up(self, error);
  if (status != CP_OK) {
    return status;
  }
  size_t n_waiting = 0;
  for (size_t i = 0; i < n_hops; ++i) {
    const size_t n_frames = cp_resampler_frames(&self->resampler, 1);
    float hop[CP_REMAS_HOP];
    estimates[i] = (CpEstimate){.frame = self->frame += n_frames,
                                .level_db = cp_resampler_hop(&self->resampler, samples, hop)};
    samples += n_frames;
    if (!self->started && cp_remas_start_hear(&self->start, hop)) {
      self->started = true;
      self->warper->restart(self->warper, origin(&self->estimator), self->start.window);
    }
    if (self->started) {
      self->warper->submit(self->warper, hop);
    } else {
      ++n_waiting;
    }
  }
  const CpPathEnd* ends = NULL;
  status = self->warper->collect(self->warper, &ends, error);
  for (size_t i = 0; i < n_hops && status == CP_OK; ++i) {
    cp_remas_read(&self->estimator, i < n_waiting ? NULL : &ends[i - n_waiting], &estimates[i]);
  }
  return status;
}

static void locate(CpFollower* follower, size_t piece, double quarter, double bpm) {
  (void)piece; // It has only one
  Follower* const self = (Follower*)follower;
  CpRemasEstimator* const estimator = &self->estimator;
  cp_remas_estimator_locate(estimator, quarter, bpm);
  const int basis = estimator->onsets[estimator->onset].state->basis;
  cp_remas_start_expect(&self->start, estimator->model->bases[basis]);
  self->started = false;
}

static void take_up(CpFollower* follower, const CpEstimate* estimate) {
  Follower* const self = (Follower*)follower;
  CpRemasEstimator* const estimator = &self->estimator;
  const int frame = cp_remas_frame_at(estimator->score, estimate->quarter);
  estimator->state = estimate->state;
  estimator->onset_hop =
      estimator->hop - lround((estimate->onset_age_s - estimator->delay_s) / CP_REMAS_HOP_S);
  self->started = true;
  self->skipped_hops = 0;
  self->warper->restart(self->warper, MIN(frame, cp_remas_frames(estimator->model) - 1),
                        self->start.window);
}

static void skip(CpFollower* follower, uint64_t n_frames) {
  Follower* const self = (Follower*)follower;
  self->frame += n_frames;
  self->skipped_hops +=
      (double)n_frames * CP_REMAS_RATE / (double)(self->resampler.input_rate * CP_REMAS_HOP);
}

static void free_follower(CpFollower* follower) {
  Follower* const self = (Follower*)follower;
  if (self->warper) {
    self->warper->free(self->warper);
  }
  cp_remas_estimator_clear(&self->estimator);
  cp_remas_start_clear(&self->start);
  cp_resampler_clear(&self->resampler);
  cp_remas_model_clear(&self->own_model);
  free(self);
}

static CpStatus set_up(Follower* self, const CpScore* score, const CpFollowerOptions* options,
                       CpError* error) {
  if (!(options->beta >= LEAST_BETA && options->beta <= MOST_BETA)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a beta of %g is outside %g to %g", options->beta,
                   LEAST_BETA, MOST_BETA);
  }
  const double whole = round(options->beta);
  const float beta = (float)(fabs(options->beta - whole) < SAME_BETA ? whole : options->beta);
  const double semitones =
      options->transpose + (options->tuning_hz > 0 ? 12 * log2(options->tuning_hz / 440) : 0);
  if (score->remas && semitones != 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "a ReMAS parameter file holds spectra, which cannot be transposed or tuned");
  }
  CpStatus status =
      cp_resampler_init(&self->resampler, options->sample_rate, CP_REMAS_RATE, CP_REMAS_HOP, error);
  if (status == CP_OK && !score->remas) {
    status = cp_remas_model_notes(score, semitones, &self->own_model, error);
  }
  if (status != CP_OK) {
    return status;
  }
  const CpRemasModel* const model = score->remas ? score->remas->model : &self->own_model;
  if (!cp_remas_start_init(&self->start, model, beta) ||
      !cp_remas_estimator_init(&self->estimator, score, model, beta, self->resampler.delay_s)) {
    return CP_OUT_OF_MEMORY(error);
  }
  return cp_warper_new(model, beta, options->device, &self->warper, error);
}

CpStatus cp_remas_method_new(const CpScore* score, const CpFollowerOptions* options,
                             CpFollower** follower, CpError* error) {
  Follower* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  const CpStatus status = set_up(self, score, options, error);
  if (status != CP_OK) {
    free_follower(&self->base);
    return status;
  }
  self->base = (CpFollower){frames,
                            hear_batch,
                            locate,
                            skip,
                            free_follower,
                            CP_WARPER_BATCH_HOPS,
                            .device = self->warper->device,
                            .take_up = take_up};
  locate(&self->base, 0, options->from_quarter, options->bpm);
  *follower = &self->base;
  return CP_OK;
}
